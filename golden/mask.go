package golden

import (
	"os"
	"regexp"
	"slices"
	"strings"
)

var loopbackPort = regexp.MustCompile(`(127\.0\.0\.1|localhost):\d+`)

func maskPorts(text string) string {
	if !holdsAny(text, "127.0.0.1:", "localhost:") {
		return text
	}
	return loopbackPort.ReplaceAllString(text, "$1:PORT")
}

const months = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`

// volatile is what changes from one run of an agent to the next. Protocol revisions look like dates, and are kept.
var volatile = []struct {
	pattern *regexp.Regexp
	standIn string
	// mayMatch is a quick look that spares most texts the pattern, which is far slower.
	mayMatch func(string) bool
}{
	{regexp.MustCompile(`(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{24,}\b`), "<id>", mayHoldID},
	{regexp.MustCompile(`(?:/private)?(?:/tmp|/var/folders|/home|/Users|/root)/[^\s"'<>),;` + "`" + `]*|\b[A-Z]:\\[^\s"'<>]*`), "<path>", mayHoldPath},
	{regexp.MustCompile(`(protocolVersion\W+)?\b20\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?`), "<date>", year.MatchString},
	{regexp.MustCompile(`\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?:` + months + ` +\d\d?,?|\d\d? ` + months + `|` + months + `) 20\d\d\b|\b\d\d?/\d\d?/20\d\d\b`), "<date>", year.MatchString},
	{regexp.MustCompile(`\b\d\d?:\d\d:\d\d(?:\.\d+)?(?: ?[AP]M)?|\b\d+\.\d+ (?:seconds|ms)\b|\b1[7-9]\d{8}(?:\d{3})?\b`), "<time>", mayHoldTime},
}

// longestMasked spares the patterns a payload, which no agent writes a date into.
const longestMasked = 128 << 10

func maskText(text string) string {
	if len(text) > longestMasked {
		return text
	}
	text = maskPorts(text)
	// A short working directory, such as /app, is a common word too.
	if dir, err := os.Getwd(); err == nil && strings.Count(dir, string(os.PathSeparator)) > 1 {
		text = strings.ReplaceAll(text, dir, "/tmp/cwd")
	}
	for _, mask := range volatile {
		if !mask.mayMatch(text) {
			continue
		}
		text = mask.pattern.ReplaceAllStringFunc(text, func(found string) string {
			if strings.HasPrefix(found, "protocolVersion") {
				return found
			}
			return mask.standIn
		})
	}
	return text
}

// These start with plain text, which is found at once.
var year, minutes = regexp.MustCompile(`20\d\d\b`), regexp.MustCompile(`:\d\d:\d\d`)

func mayHoldID(text string) bool { return holdsRun(text, 12, "0123456789abcdefABCDEF") }

func mayHoldPath(text string) bool {
	return holdsAny(text, "/tmp/", "/var/folders/", "/home/", "/Users/", "/root/", `:\`)
}

func mayHoldTime(text string) bool {
	return minutes.MatchString(text) || holdsAny(text, " seconds", " ms") || holdsRun(text, 10, "0123456789")
}

func holdsAny(text string, pieces ...string) bool {
	return slices.ContainsFunc(pieces, func(piece string) bool { return strings.Contains(text, piece) })
}

// holdsRun reports whether so many bytes in a row are from the alphabet.
func holdsRun(text string, length int, alphabet string) bool {
	run := 0
	for i := 0; i < len(text) && run < length; i++ {
		if run++; strings.IndexByte(alphabet, text[i]) < 0 {
			run = 0
		}
	}
	return run == length
}
