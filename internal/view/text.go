package view

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

var jsonEscapes = regexp.MustCompile(`(?:\\+u[0-9a-fA-F]{4})+|\\+[nrt]`)

// Conveys reports whether text holds piece, however an agent has wrapped, escaped or re-spaced it.
func Conveys(text, piece string) bool {
	return strings.Contains(text, piece) || holdsLetters(text, piece) || holdsLetters(unescape(text), unescape(piece))
}

var anyEscapes = regexp.MustCompile(`\\+["/nrt]`)

// Unescaped returns a text with the escapes of JSON undone, however many times it was encoded.
func Unescaped(text string) string {
	return unescape(anyEscapes.ReplaceAllStringFunc(text, func(escape string) string {
		return strings.NewReplacer("n", "\n", "r", "\r", "t", "\t").Replace(escape[len(escape)-1:])
	}))
}

func unescape(text string) string {
	if !strings.Contains(text, `\`) { // the pattern is slow on a long text
		return html.UnescapeString(text)
	}
	return html.UnescapeString(jsonEscapes.ReplaceAllStringFunc(text, func(escapes string) string {
		var units []uint16
		for _, digits := range strings.Split(strings.ReplaceAll(escapes, `\`, ""), "u")[1:] {
			unit, _ := strconv.ParseUint(digits, 16, 16) // The pattern lets only hex digits through.
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	}))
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
