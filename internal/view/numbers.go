package view

import (
	"regexp"
	"slices"
	"strings"
)

var (
	// A dash or a dot belongs to a number only where no word ends before it.
	number = regexp.MustCompile(`(?:(?:^|[\s(\[:=,"])(-\p{Sc}?\.?|\.))?(\d+(?:\.\d+)*)`)
	// layout is what a line that wraps, or Markdown's escapes, can put inside a number.
	layout = regexp.MustCompile(`\s*\n\s*|\\`)
)

// Quotes is [Conveys] for a text whose values count: each number of piece must also keep its sign, point and digits.
func Quotes(text, piece string) bool {
	if strings.Contains(text, piece) {
		return true
	}
	const mostNumbers = 100
	plain := Unescaped(text)
	return Conveys(text, piece) && !slices.ContainsFunc(number.FindAllStringSubmatch(Unescaped(piece), mostNumbers), func(m []string) bool {
		return !hasNumber(plain, m[1]+m[2]) && !hasNumber(layout.ReplaceAllString(plain, ""), m[1]+m[2])
	})
}

// hasNumber reports whether a text has the number, and not only as a part of a longer one.
func hasNumber(text, number string) bool {
	isDigit := func(at int) bool { return 0 <= at && at < len(text) && '0' <= text[at] && text[at] <= '9' }
	goesOn := func(at, step int) bool { return isDigit(at) || isDigit(at+step) && text[at] == '.' }
	for from := 0; ; from++ {
		at := strings.Index(text[from:], number)
		if at < 0 {
			return false
		}
		if from += at; !goesOn(from-1, -1) && !goesOn(from+len(number), 1) {
			return true
		}
	}
}
