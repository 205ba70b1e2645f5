package rules

import (
	"regexp"
	"strings"
	"unicode"

	"github.com/mcpconform/mcpconform/internal/view"
)

var (
	wordPair     = regexp.MustCompile(`([A-Za-z0-9]+)[ \n.,:;/@=-]+([A-Za-z0-9]+)`)
	escapedWide  = regexp.MustCompile(`(?i)\\ud[89ab]|\\U000|\\u\{|\\xf0|&#`)
	innerSpacing = regexp.MustCompile(`\S\n?( {2,})\S`)
	// notation has signs that may go: a bullet or an underline of Markdown, the = before a blanked secret, and an exponent.
	notation = regexp.MustCompile(`(?m)^ *(\+ |=+$)|=$|\d[eE]\+?`)
)

func holdsIntact(seen, text string) bool { return view.Quotes(seen, text) && !garbles(seen, text) }

// garbles reports the damage to a text that [view.Quotes] overlooks, and that no wrapping or escaping explains:
// a replacement character, a lost emoji, capital or sign such as $, or two words run together.
func garbles(seen, text string) bool {
	if strings.Contains(seen, text) {
		return false
	}
	if strings.ContainsRune(seen, '\uFFFD') && !strings.ContainsRune(text, '\uFFFD') {
		return true
	}
	lost := func(r rune) bool { return r > 0xFFFF && !strings.ContainsRune(seen, r) }
	if strings.ContainsFunc(text, lost) && !escapedWide.MatchString(seen) {
		return true
	}
	plain := view.Unescaped(seen)
	if strings.ContainsFunc(notation.ReplaceAllString(view.Unescaped(text), ""), func(r rune) bool {
		return (unicode.In(r, unicode.Upper, unicode.Sc) || strings.ContainsRune("%+=", r)) && !strings.ContainsRune(seen, r) && !strings.ContainsRune(plain, r)
	}) {
		return true
	}
	const mostPairs = 100
	for rest, n := text, 0; n < mostPairs; n++ {
		at := wordPair.FindStringSubmatchIndex(rest)
		if at == nil {
			break
		}
		first, second := rest[at[2]:at[3]], rest[at[4]:at[5]]
		// If the two words also appear separately, the joined form is just another word.
		if strings.Contains(seen, first+second) && !strings.Contains(text, first+second) && !regexp.MustCompile(first+`(\W|\\+n)+`+second).MatchString(seen+" and "+plain) {
			return true
		}
		rest = rest[at[4]:]
	}
	return false
}

// squeezes reports whether a run of spaces inside a text, such as a line's indentation, has become shorter.
func squeezes(seen, text string) bool {
	if !strings.Contains(text, "  ") || strings.Contains(seen, text) {
		return false
	}
	for _, match := range innerSpacing.FindAllStringSubmatch(text, -1) {
		if !strings.Contains(seen, match[1]) {
			return true
		}
	}
	return false
}
