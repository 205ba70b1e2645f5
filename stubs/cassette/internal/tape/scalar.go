package tape

import (
	"encoding/base64"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Scalars are written here and not by a YAML library, since none can break a one-line JSON body into
// lines and still keep its bytes. FuzzScalar holds them to what two parsers read back.

const (
	shortLine = 120 // a body up to this length stays on one line
	leastLine = 40  // a longer one is not broken into lines shorter than this
)

var (
	plainText = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_./-]*$`)
	keyword   = regexp.MustCompile(`^(?i:y|n|yes|no|on|off|true|false|null)$`)
)

// scalar writes text on one line.
func scalar(text string) string {
	switch {
	case !utf8.ValidString(text):
		return "!!binary " + base64.StdEncoding.EncodeToString([]byte(text))
	case plainText.MatchString(text) && !keyword.MatchString(text):
		return text
	case printable(text, ""):
		return "'" + strings.ReplaceAll(text, "'", "''") + "'"
	}
	return strconv.Quote(text)
}

// block writes a body so that a small change of it is a small change of lines.
func block(text, indent string) string {
	switch {
	case !utf8.ValidString(text):
		return scalar(text)
	case fitsLiteral(text):
		return literal(text, indent)
	case len(text) <= shortLine:
		return scalar(text)
	}
	var out strings.Builder
	out.WriteByte('"')
	for text != "" {
		end := lineEnd(text)
		quoted := strconv.Quote(text[:end])
		out.WriteString("\\\n" + indent)
		if text[0] == ' ' {
			out.WriteByte('\\') // or it would count as indentation
		}
		out.WriteString(quoted[1 : len(quoted)-1])
		text = text[end:]
	}
	out.WriteByte('"')
	return out.String()
}

// lineEnd breaks after a newline, also one that JSON has escaped, and between JSON values.
func lineEnd(text string) int {
	for i := 1; i < len(text); i++ {
		before, c := text[i-1], text[i]
		endsValue := c == ',' && (before == '}' || before == ']' || before == '"')
		if c == '\n' || i >= leastLine && (endsValue || before == '\\' && c == 'n') {
			return i + 1
		}
	}
	return len(text)
}

// fitsLiteral leaves out text with spaces at the end of a line, which editors remove.
func fitsLiteral(text string) bool {
	return strings.Contains(text, "\n") && text[0] != ' ' && text[0] != '\n' &&
		!strings.Contains(text, " \n") && !strings.HasSuffix(text, " ") && printable(text, "\n")
}

func literal(text, indent string) string {
	var out strings.Builder
	text, keep := strings.CutSuffix(text, "\n")
	if keep {
		out.WriteString("|+")
	} else {
		out.WriteString("|-")
	}
	for line := range strings.SplitSeq(text, "\n") {
		if out.WriteByte('\n'); line != "" {
			out.WriteString(indent + line)
		}
	}
	return out.String()
}

func printable(text, also string) bool {
	return !strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) && !strings.ContainsRune(also, r) })
}
