package view

import (
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"
)

// This file separates the text that an agent wrote from the text that it passes on.

var failureWords = NewWording(`error|fail|timeout|time out|timedout|timed out|unable|cannot|can't|couldn't|could not|closed|abort|cancel|refus|`+
	`reject|denied|invalid|unknown|unsupported|exception|reset|expired|unavailable|interrupt|exceed|terminated|disconnect|offline|unreachable|`+
	`skipped|blocked|declined|missing|unauthori|unauthenticated|forbidden|authentication required|authorization required`, `\b(no such|no longer|(not|lost|[45]\d\d)\b)`)

// Wording matches any of several phrases, in upper or lower case. One regular expression for them all would take
// a second for each megabyte.
type Wording struct {
	pieces []string
	rest   *regexp.Regexp
}

// NewWording takes plain pieces with bars between them, and a pattern for the other ways; both in lower case.
func NewWording(pieces, rest string) Wording {
	return Wording{strings.Split(pieces, "|"), regexp.MustCompile(rest)}
}

// In reports whether the text says it.
func (w Wording) In(text string) bool {
	text = strings.ToLower(text)
	return slices.ContainsFunc(w.pieces, func(piece string) bool { return strings.Contains(text, piece) }) || w.rest.MatchString(text)
}

// Around returns what a text has before the start of a source that it quotes, and what it has after that. The quote may
// be escaped, re-spaced, or cut at its end, its start or in its middle. A text without the source is all before it.
func Around(text, source string) (before, after string) {
	// A shorter source could be a part of any word.
	const shortest, anchor = 3, 16
	if len(source) < shortest {
		return text, ""
	}
	if before, after, found := strings.Cut(text, source); found {
		return before, after
	}
	text = unescape(text)
	have, want := spell(text), spell(unescape(source))
	sample := firstLetters(want, anchor)
	if utf8.RuneCountInString(sample) < shortest {
		return text, ""
	}
	head, rest := strings.Index(have, sample), 0
	if head >= 0 {
		shared := sharedStart(have[head:], want)
		rest, want = head+shared, want[shared:]
		before, after = text[:startOfLetter(text, head)], text[endOfLetters(text, rest):]
	}
	// What is left of the source may follow the cut.
	ending := lastLetters(want, anchor)
	if at := strings.LastIndex(have[rest:], ending); at >= 0 && utf8.RuneCountInString(ending) == anchor {
		to := rest + at + len(ending)
		from := to - sharedEnd(have[rest:to], want)
		if head < 0 {
			return text[:startOfLetter(text, from)], text[endOfLetters(text, to):]
		}
		return before, text[endOfLetters(text, rest):startOfLetter(text, from)] + "\n" + text[endOfLetters(text, to):]
	}
	if head < 0 {
		return text, ""
	}
	return before, after
}

func without(text, source string) string {
	before, after := Around(text, source)
	return before + "\n" + after
}

// Added returns a text that the model was given for the call, without what the server answered.
func (c *ModelCall) Added(text string) string {
	if call := c.Outcome(); call != nil {
		for _, part := range call.Parts {
			text = without(text, part.Text)
		}
	}
	return text
}

// ToldOfFailure reports whether the call's result is marked as a failure, by the API's flag or in words.
// The words of an answer that succeeded do not count.
func (c *ModelCall) ToldOfFailure() bool {
	if c.Result == nil || c.Result.IsError {
		return c.Result != nil
	}
	text := c.Result.AllText()
	if !failureWords.In(edges(text)) {
		return false
	}
	call := c.Outcome()
	return call == nil || call.Failed || failureWords.In(edges(c.Added(text)))
}

// edges returns the ends of a text, where an agent's own words stand: to search megabytes would take seconds.
func edges(text string) string {
	const edge = 1000
	if len(text) > 2*edge {
		return text[:edge] + "\n" + text[len(text)-edge:]
	}
	return text
}

// OwnWords returns the agent's answer without the prompt, the model's texts and the tools' results.
func (r *Run) OwnWords() string {
	if r.Exit == nil {
		return ""
	}
	text := without(r.Exit.Answer, r.Given.Prompt)
	for _, i := range r.Inferences {
		text = without(text, i.Answer.Text())
	}
	for _, asked := range r.ModelCalls {
		text = asked.Added(text)
	}
	return text
}
