package view

import (
	"html"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf16"
)

var (
	jsonEscapes  = regexp.MustCompile(`(?:\\+u[0-9a-fA-F]{4})+|\\+[nrt]`)
	failureWords = regexp.MustCompile(`(?i)error|fail|timed? ?out|unable|cannot|can't|could not|couldn't|\bnot\b|\bno such|closed|abort|` +
		`cancel|refus|reject|denied|invalid|unknown|unsupported|exception|\blost\b|reset|expired|unavailable|interrupt|exceed|terminated|\b[45]\d\d\b`)
)

// Conveys reports whether text holds piece, however an agent has wrapped, escaped or re-spaced it.
func Conveys(text, piece string) bool {
	return strings.Contains(text, piece) || strings.Contains(lettersOf(text), lettersOf(piece)) ||
		strings.Contains(lettersOf(unescape(text)), lettersOf(unescape(piece)))
}

func unescape(text string) string {
	return html.UnescapeString(jsonEscapes.ReplaceAllStringFunc(text, func(escapes string) string {
		var units []uint16
		for _, digits := range strings.Split(strings.ReplaceAll(escapes, `\`, ""), "u")[1:] {
			unit, _ := strconv.ParseUint(digits, 16, 16) // The pattern lets only hex digits through.
			units = append(units, uint16(unit))
		}
		return string(utf16.Decode(units))
	}))
}

// ToldOfFailure reports whether the call's result is marked as a failure, by the API's flag or in words.
func (c *ModelCall) ToldOfFailure() bool {
	if c.Result == nil {
		return false
	}
	// An agent's own words stand at the ends of a result, and to search megabytes would take seconds.
	const edge = 1000
	text := c.Result.AllText()
	if len(text) > 2*edge {
		text = text[:edge] + "\n" + text[len(text)-edge:]
	}
	return c.Result.IsError || failureWords.MatchString(text)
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
