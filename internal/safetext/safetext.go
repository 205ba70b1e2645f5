// Package safetext keeps an agent's text from acting on what displays it: a terminal, a CI log, XML or Markdown.
// Nothing is dropped. What could act is spelt out, so the reader still sees that it was there.
//
//	fmt.Println("seen", safetext.Line("\x1b[2J")) // seen \x1b[2J
package safetext

import (
	"bytes"
	"fmt"
	"regexp"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// logCommand matches the commands that GitHub Actions, Azure Pipelines and TeamCity obey anywhere in a line.
var logCommand = regexp.MustCompile(`(?i)(##(?:vso|teamcity)?)\[`)

// Line returns s as one inert line: line breaks, control characters, bidi overrides and invalid UTF-8 become
// escapes such as \n and \u202e, and a backslash breaks up any command to a CI log.
func Line(s string) string {
	var b strings.Builder
	for len(s) > 0 {
		r, size := utf8.DecodeRuneInString(s)
		switch {
		case r == utf8.RuneError && size == 1:
			fmt.Fprintf(&b, `\x%02x`, s[0])
		case acts(r):
			b.WriteString(strings.Trim(strconv.QuoteRuneToASCII(r), "'"))
		default:
			b.WriteRune(r)
		}
		s = s[size:]
	}
	line := b.String()
	if strings.Contains(line, "##") {
		line = logCommand.ReplaceAllString(line, `$1\[`)
	}
	// GitHub Actions looks for "::" after any white space.
	if rest := strings.TrimLeftFunc(line, unicode.IsSpace); strings.HasPrefix(rest, "::") {
		return line[:len(line)-len(rest)] + `\` + rest
	}
	return line
}

// Lines splits s at its line breaks, LF or CRLF, and makes each line inert as [Line] does. Empty text has no lines.
func Lines(s string) []string {
	var lines []string
	for line := range strings.Lines(s) {
		line = strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r")
		lines = append(lines, Line(line))
	}
	return lines
}

// LastLines returns the last n of a log's [Lines]. If they start inside an indented block, such as the frames of a stack
// trace, the line that heads the block comes first: Node gives the error there.
func LastLines(log string, n int) []string {
	lines := Lines(strings.TrimSpace(log))
	from := max(0, len(lines)-n)
	head := from
	for head > 0 && (lines[head] == "" || lines[head][0] == ' ' || lines[head][0] == '\t') {
		head--
	}
	if head >= from-1 {
		return lines[head:]
	}
	return append([]string{lines[head], "…"}, lines[from:]...)
}

// Block is [Lines], joined again.
func Block(s string) string { return strings.Join(Lines(s), "\n") }

// Markdown returns s as one line that reads the same in a paragraph or a table cell of GitHub's Markdown.
func Markdown(s string) string {
	// Only code is free of links, mentions and emoji. Markdown is still read inside the tag, but not in entities.
	var b strings.Builder
	b.WriteString("<code>")
	for _, r := range Line(s) {
		if strings.ContainsRune("<>&|\\`*_~[]!$@#:", r) {
			fmt.Fprintf(&b, "&#%d;", r)
		} else {
			b.WriteRune(r)
		}
	}
	return b.String() + "</code>"
}

// JSON returns an encoded JSON document with the same value that is safe to print.
func JSON(doc []byte) []byte {
	var b bytes.Buffer
	b.Grow(len(doc))
	for _, r := range string(doc) {
		// The encoder has escaped the controls below space; those that are left are its layout.
		if r >= ' ' && acts(r) {
			fmt.Fprintf(&b, `\u%04x`, r)
		} else {
			b.WriteRune(r)
		}
	}
	if !bytes.Contains(doc, []byte("##")) {
		return b.Bytes()
	}
	return logCommand.ReplaceAll(b.Bytes(), []byte(`$1\u005b`))
}

// Cut shortens s to at most limit characters, the last of which is then an ellipsis.
func Cut(s string, limit int) string {
	if utf8.RuneCountInString(s) <= limit {
		return s
	}
	if limit < 1 {
		return ""
	}
	return string([]rune(s)[:limit-1]) + "…"
}

// acts reports whether r moves the cursor, reorders text, or cannot stand in XML.
func acts(r rune) bool {
	if r < 0x7f {
		return r < ' ' && r != '\t'
	}
	return unicode.In(r, unicode.Cc, unicode.Bidi_Control, unicode.Zl, unicode.Zp) || r == 0xfeff || r == 0xfffe || r == 0xffff
}
