package view

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Conveys reports whether text holds piece, however an agent has wrapped, escaped or re-spaced it.
func Conveys(text, piece string) bool {
	return strings.Contains(text, piece) || holdsLetters(text, piece) || holdsLetters(unescape(text), unescape(piece))
}

var (
	anyEscapes    = regexp.MustCompile(`\\+["/nrt]`)
	escapeLetters = strings.NewReplacer("n", "\n", "r", "\r", "t", "\t")
)

// Unescaped returns a text with the escapes of JSON undone, however many times it was encoded.
func Unescaped(text string) string {
	return unescape(anyEscapes.ReplaceAllStringFunc(text, func(escape string) string {
		return escapeLetters.Replace(escape[len(escape)-1:])
	}))
}

// unescape decodes \uXXXX and HTML's entities, and drops \n, \r and \t, however many backslashes they have.
func unescape(text string) string {
	if !strings.Contains(text, `\`) {
		return html.UnescapeString(text)
	}
	var out strings.Builder
	out.Grow(len(text))
	for at := strings.IndexByte(text, '\\'); at >= 0; at = strings.IndexByte(text, '\\') {
		out.WriteString(text[:at])
		text = text[at:]
		if units, rest := cutUnits(text); len(units) > 0 {
			out.WriteString(string(utf16.Decode(units)))
			text = rest
		} else if rest = strings.TrimLeft(text, `\`); rest != "" && strings.IndexByte("nrt", rest[0]) >= 0 {
			text = rest[1:]
		} else {
			out.WriteString(text[:len(text)-len(rest)])
			text = rest
		}
	}
	out.WriteString(text)
	return html.UnescapeString(out.String())
}

// cutUnits reads the \uXXXX escapes with which a text begins.
func cutUnits(text string) (units []uint16, rest string) {
	for {
		escape := strings.TrimLeft(text, `\`)
		if len(escape) == len(text) || len(escape) < len("uXXXX") || escape[0] != 'u' {
			return units, text
		}
		unit, err := strconv.ParseUint(escape[1:5], 16, 16)
		if err != nil {
			return units, text
		}
		units, text = append(units, uint16(unit)), escape[5:]
	}
}

// Excerpt returns the start of a text, quoted, for a message.
func Excerpt(text string) string {
	const length = 160
	for at := range text {
		if at >= length {
			return "`" + text[:at] + "...`"
		}
	}
	if text == "" {
		return "nothing"
	}
	return "`" + text + "`"
}

var sentence = regexp.MustCompile(`\S.*?(?:[.!?]\s+|\n\s*|$)`)

// Sentences cuts a text at the ends of its sentences and lines. Each keeps the space that follows it.
func Sentences(text string) []string { return sentence.FindAllString(text, -1) }
