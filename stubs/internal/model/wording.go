package model

import (
	"regexp"
	"strings"
	"unicode"
)

// Wording is the last evidence that the stub turns to, and it reads only the ends of a text.
const glanceBytes = 1000

// introduction is how much of a prompt's start is read to guess its purpose. The long prompt of a coding agent mentions
// everything sooner or later.
const introduction = 400

var (
	summaryWords = regexp.MustCompile(`\bsummari[sz](e|er|ation)\b|\bcompaction\b|\bcondense\b|` +
		`\b(create|write|provide|produce|generate|give|make|update)\b[^.]{0,80}\bsummary\b`)
	sideWords = regexp.MustCompile(`\b(create|write|provide|produce|generate|give|suggest)\b[^.]{0,60}\btitle\b|` +
		`\btitle generat|\bclassifier\b|\bmemory extract|\bextract[^.]{0,40}\bmemor`)
	verdictWords = regexp.MustCompile(`\bguardrail\b|\bmoderat|\bclassify\b|\b(check|decide|determine) (if|whether)\b|^is th(e|is) `)
)

func (sc *script) soundsLikeSummary(text string) bool {
	return summaryWords.MatchString(sc.glance(text))
}

func (sc *script) soundsLikeSide(text string) bool {
	text = sc.glance(text)
	// Most requests hold none of these, and are spared the slower pattern.
	likely := strings.Contains(text, "title") || strings.Contains(text, "classifier") || strings.Contains(text, "memor")
	return likely && sideWords.MatchString(text)
}

// glance returns the ends of a text in lower case, less the words that the scenario itself put there.
func (sc *script) glance(text string) string {
	for _, own := range []string{sc.prompt, sc.system} {
		if own != "" {
			text = strings.ReplaceAll(text, own, "")
		}
	}
	if len(text) > 2*glanceBytes {
		text = text[:glanceBytes] + "." + text[len(text)-glanceBytes:]
	}
	return strings.ToLower(text)
}

func (sc *script) isPrompt(text string) bool { return strings.TrimSpace(text) == sc.prompt }

// holdsPrompt reports whether the prompt is in the items, however it was quoted or escaped.
func (sc *script) holdsPrompt(items []item) bool {
	clue := ""
	for _, word := range strings.FieldsFunc(sc.prompt, func(r rune) bool { return r > unicode.MaxASCII || !isAlphanumeric(r) && r != ' ' }) {
		if word = strings.TrimSpace(word); len(word) > len(clue) {
			clue = word
		}
	}
	clue = head(clue, glanceBytes/10)
	for _, it := range items {
		if !it.byModel && strings.Contains(it.Text, clue) {
			return true
		}
	}
	return false
}

func isAlphanumeric(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// squash keeps the letters and digits of a name, in lower case: what is left of it after any agent's cleaning.
func squash(text string) string {
	return strings.Map(func(r rune) rune {
		if isAlphanumeric(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, text)
}

func head(text string, size int) string { return text[:min(len(text), size)] }
