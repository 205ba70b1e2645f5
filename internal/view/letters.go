package view

import (
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/internal/textdiff"
)

// This file reads a text by its letters and digits alone, which no wrapping or spacing changes. A text may have megabytes.

func isLetter(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r|0x20 && r|0x20 <= 'z' || '0' <= r && r <= '9'
	}
	return unicode.IsLetter(r) || unicode.IsDigit(r)
}

// spell returns the letters and digits of a text.
func spell(text string) string { return spellUpTo(text, math.MaxInt, false) }

// lettersOf is spell in lower case.
func lettersOf(text string) string { return spellUpTo(text, math.MaxInt, true) }

// spellUpTo stops once it has more than so many bytes.
func spellUpTo(text string, most int, lower bool) string {
	var letters strings.Builder
	letters.Grow(min(len(text)-1, most) + 1)
	for _, r := range text {
		if !isLetter(r) {
			continue
		}
		if lower {
			r = unicode.ToLower(r)
		}
		if letters.WriteRune(r); letters.Len() > most {
			break
		}
	}
	return letters.String()
}

// holdsLetters reports whether the letters of a text have those of a piece in a row, in any case.
func holdsLetters(text, piece string) bool {
	have := lettersOf(text)
	return strings.Contains(have, spellUpTo(piece, len(have), true))
}

// startOfLetter returns where in a text the letter is that begins at a byte of its spelling.
func startOfLetter(text string, offset int) int {
	for at, r := range text {
		if isLetter(r) {
			if offset -= utf8.RuneLen(r); offset < 0 {
				return at
			}
		}
	}
	return len(text)
}

// endOfLetters returns where in a text the first bytes of its spelling end.
func endOfLetters(text string, length int) int {
	at := startOfLetter(text, length-1)
	_, size := utf8.DecodeRuneInString(text[at:])
	return at + size
}

func firstLetters(spelling string, count int) string {
	for at := range spelling {
		if count--; count < 0 {
			return spelling[:at]
		}
	}
	return spelling
}

func lastLetters(spelling string, count int) string {
	at := len(spelling)
	for ; count > 0 && at > 0; count-- {
		_, size := utf8.DecodeLastRuneInString(spelling[:at])
		at -= size
	}
	return spelling[at:]
}

// sharedStart returns the length of the whole letters with which two spellings both begin.
func sharedStart(a, b string) int {
	n := textdiff.CommonPrefix(a, b)
	for n < len(a) && !utf8.RuneStart(a[n]) {
		n--
	}
	return n
}

// sharedEnd is the same for their ends.
func sharedEnd(a, b string) (n int) {
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	for n > 0 && !utf8.RuneStart(a[len(a)-n]) {
		n--
	}
	return n
}
