package view

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

var (
	// A dash or a dot belongs to a number only where no word ends before it.
	number = regexp.MustCompile(`(?:(?:^|[\s(\[:=,"'*|\p{Sc}])(-\p{Sc}?\.?|\.))?(\d+(?:\.\d+)*)`)
	// layout is what can come inside a number from a line that wraps, in a box or a quote too, or from Markdown's escapes.
	layout = regexp.MustCompile(`[\s│┃|]*\n[\s│┃|>]*|\\`)
)

// Quotes is [Conveys] for a text whose values count: each number of piece must also keep its sign, point and digits.
func Quotes(text, piece string) bool {
	if strings.Contains(text, piece) {
		return true
	}
	if !Conveys(text, piece) {
		return false
	}
	const mostNumbers = 100
	plain := sync.OnceValue(func() string { return Unescaped(text) })
	unwrapped := sync.OnceValue(func() string { return layout.ReplaceAllString(plain(), "") })
	return !slices.ContainsFunc(number.FindAllStringSubmatch(Unescaped(piece), mostNumbers), func(m []string) bool {
		return !hasNumber(plain(), m[1]+m[2]) && !hasNumber(unwrapped(), m[1]+m[2])
	})
}

// hasNumber reports whether a text has the number, and not only as a part of another. 10.0 is 10.
func hasNumber(text, number string) bool {
	isDigit := func(at int) bool { return 0 <= at && at < len(text) && '0' <= text[at] && text[at] <= '9' }
	goesOn := func(at, step int) bool { return isDigit(at) || isDigit(at+step) && text[at] == '.' }
	for from := 0; ; from++ {
		at := strings.Index(text[from:], number)
		if at < 0 {
			return false
		}
		from += at
		rest := text[from+len(number):]
		if strings.Contains(number, ".") {
			rest = strings.TrimLeft(rest, "0")
		} else if strings.HasPrefix(rest, ".0") {
			rest = strings.TrimLeft(rest[1:], "0")
		}
		if !goesOn(from-1, -1) && !goesOn(len(text)-len(rest), 1) {
			return true
		}
	}
}
