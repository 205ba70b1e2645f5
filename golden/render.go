package golden

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/sim/view"
)

var oneLine = strings.NewReplacer("\n", `\n`, "\r", `\r`).Replace

var loopbackPort = regexp.MustCompile(`(127\.0\.0\.1|localhost):\d+`)

func maskPorts(text string) string { return loopbackPort.ReplaceAllString(text, "$1:PORT") }

func hash(text string) string {
	sum := sha256.Sum256([]byte(text))
	return fmt.Sprintf("%x", sum[:4])
}

// shortText gives a long text by its start, its end, its length and its hash.
func shortText(text string) string {
	const longest, kept = 400, 60
	if len(text) <= longest {
		return text
	}
	start, end := strings.ToValidUTF8(text[:kept], ""), strings.ToValidUTF8(text[len(text)-kept:], "")
	return fmt.Sprintf("%s...(%d bytes, sha256 %s)...%s", start, len(text), hash(text), end)
}

const months = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*`

// volatile is what changes from one run of an agent to the next. Protocol revisions look like dates, and are kept.
var volatile = []struct {
	pattern *regexp.Regexp
	standIn string
}{
	{regexp.MustCompile(`(?i)\b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}\b|\b[0-9a-f]{24,}\b`), "<id>"},
	{regexp.MustCompile(`(?:/private)?(?:/tmp|/var/folders|/home|/Users|/root)/[^\s"'<>),;` + "`" + `]*|\b[A-Z]:\\[^\s"'<>]*`), "<path>"},
	{regexp.MustCompile(`(protocolVersion\W+)?\b20\d\d-\d\d-\d\d(?:[T ]\d\d:\d\d[\d:.]*(?:Z|[+-]\d\d:?\d\d)?)?`), "<date>"},
	{regexp.MustCompile(`\b(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?(?:` + months + ` +\d\d?,?|\d\d? ` + months + `|` + months + `) 20\d\d\b|\b\d\d?/\d\d?/20\d\d\b`), "<date>"},
	{regexp.MustCompile(`\b\d\d?:\d\d:\d\d(?:\.\d+)?(?: ?[AP]M)?|\b\d+\.\d+ (?:seconds|ms)\b|\b1[7-9]\d{8}(?:\d{3})?\b`), "<time>"},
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
		text = mask.pattern.ReplaceAllStringFunc(text, func(found string) string {
			if strings.HasPrefix(found, "protocolVersion") {
				return found
			}
			return mask.standIn
		})
	}
	return text
}

var volatileKey = regexp.MustCompile(`(?i)^(command|prompt_cache_key|user_id)$|duration|elapsed|_at(_unix_ms)?$|timestamp|(session|thread|turn|window|request)_?id$`)

// render writes the value of a key as one line: keys sorted, what is volatile masked, long strings shortened.
func render(key string, value gjson.Result) string {
	switch {
	case value.IsArray():
		var elements []string
		for _, element := range value.Array() {
			elements = append(elements, render(key, element))
		}
		return "[" + shortList(elements) + "]"
	case value.IsObject():
		fields := value.Map()
		var members []string
		for _, name := range slices.Sorted(maps.Keys(fields)) {
			members = append(members, strconv.Quote(name)+":"+render(name, fields[name]))
		}
		return "{" + shortList(members) + "}"
	case volatileKey.MatchString(key):
		return `"<varies>"`
	case value.Type != gjson.String:
		return view.Canonical(value.Raw)
	case strings.HasSuffix(key, "protocolVersion"):
		return strconv.Quote(value.Str)
	}
	return strconv.Quote(shortText(maskText(value.Str)))
}

func shortList(elements []string) string {
	const mostListed, kept = 32, 3
	if len(elements) <= mostListed {
		return strings.Join(elements, ",")
	}
	return fmt.Sprintf("%s,...(%d in all, sha256 %s)", strings.Join(elements[:kept], ","), len(elements), hash(strings.Join(elements, ",")))
}
