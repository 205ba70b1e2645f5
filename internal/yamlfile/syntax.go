package yamlfile

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"

	yaml4 "go.yaml.in/yaml/v4"
	"gopkg.in/yaml.v3"

	"github.com/mcpconform/mcpconform/internal/textfile"
)

var (
	parserMessage   = regexp.MustCompile(`(?s)^(?:yaml: )?(?:line (\d+): )?(.*)$`)
	unclosed        = regexp.MustCompile(`end of stream|document indicator|expected '[,:]'`)
	endsInBracket   = regexp.MustCompile(`[{\[]\s*$`)
	noBreakAfterKey = regexp.MustCompile(`^[ -]*[\w-]+:\x{A0}`)
	jsonEscape      = regexp.MustCompile(`\\[\\/]|(?i:\\ud[89ab]..\\ud[c-f]..)`)
)

// noBreakHint is for YAML that was copied from a web page.
const noBreakHint = "indent with plain spaces, not no-break spaces"

// slips explains the parser's errors. The first whose two patterns match the problem and its line applies.
var slips = []struct{ problem, line, hint string }{
	{``, `^(<{7}|={7}|>{7})`, "this is the marker of a merge conflict"},
	{``, "^```", "remove the Markdown fence"},
	{``, `^[ -]*\t`, "indent with spaces, not tabs"},
	{``, `^ *\x{A0}`, noBreakHint},
	{`escape|hexdecimal`, ``, `inside "double quotes" a backslash starts an escape; use 'single quotes'`},
	{`expected ','`, `[^"']\$\{`, "inside { } or [ ], put quotes around text that holds ${...}"},
	{`expected ','|node content`, ``, "close the bracket, and inside { } or [ ] put quotes around text that holds any of , ? [ ] { }"},
	{`end of stream|document indicator`, ``, "a quote is not closed"},
	{`mapping values`, `: .*:( |$)`, `put quotes around text that holds ": "`},
	{`mapping values`, ``, "check the indentation, and that the line before has a colon and a space after its key"},
	{`expected ':'`, ``, "put a colon and a space after the key"},
	{`unknown anchor|alphabetic or numeric`, ``, "an alias needs an &anchor before it; put quotes around text that starts with * or &"},
	{`cannot start any token`, ``, "put quotes around text that starts with @, % or `"},
	{`expected key|'-' indicator`, `: +["'\[{].*["'\]}] *[^ ,\]}]`, "put quotes around the whole text"},
	{`expected key|'-' indicator|sequence entries|document start`, ``, "check the indentation"},
}

// parse returns the root of the file's one document.
func (d *decoder) parse(text []byte) (*yaml.Node, error) {
	if separatorCount(text) > maxSeparators {
		return nil, fmt.Errorf("%s: the file passes the limit of %d line ends and separators such as , [ { -", d.file, maxSeparators)
	}
	text = FromJSON(text)
	roots, err := documents(text)
	switch {
	case err != nil:
		return nil, d.explain(text, err)
	case len(roots) == 0:
		return nil, fmt.Errorf("%s: %w except for comments", d.file, textfile.ErrEmpty)
	case len(roots) > 1:
		return nil, d.errorf(roots[1].Line, "a second YAML document starts here; a file holds only one")
	}
	return roots[0], nil
}

// FromJSON returns a JSON text as the YAML parser can read it, and any other text as it is.
func FromJSON(text []byte) []byte {
	if !json.Valid(text) {
		return text
	}
	return jsonEscape.ReplaceAllFunc(text, yamlEscape)
}

// yamlEscape rewrites the two escapes of JSON that the parser lacks: \/ and surrogate pairs.
func yamlEscape(escape []byte) []byte {
	var text string
	if escape[1] == '\\' || json.Unmarshal(fmt.Appendf(nil, `"%s"`, escape), &text) != nil {
		return escape
	}
	return []byte(text)
}

// documents returns the roots of the first two documents that hold anything.
func documents(text []byte) ([]*yaml.Node, error) {
	var roots []*yaml.Node
	for parser := yaml.NewDecoder(bytes.NewReader(text)); len(roots) < 2; {
		var document yaml.Node
		if err := parser.Decode(&document); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		}
		if len(document.Content) > 0 && !isNull(document.Content[0]) {
			roots = append(roots, document.Content[0])
		}
	}
	return roots, nil
}

// explain finds the line of a syntax error and its likely cause.
func (d *decoder) explain(text []byte, failure error) error {
	parts := parserMessage.FindStringSubmatch(failure.Error())
	line, _ := strconv.Atoi(parts[1])
	problem := parts[2]
	if strings.Contains(problem, "exceeded max depth") {
		return d.tooDeep(max(line, 1))
	}
	lines := bytes.SplitAfter(text, []byte("\n"))
	// Version 3 names the line on which the enclosing block starts, or none. Version 4 marks the fault itself.
	if marked, ok := errors.AsType[*yaml4.LoadError](yaml4.Load(text, new([]yaml4.Node), yaml4.WithAllDocuments())); ok {
		at := marked.Mark
		// What was left open is at fault where it starts, unless it is laid out over many lines, as JSON is.
		if start := marked.ContextMark; unclosed.MatchString(problem) && start.Line > 0 && !endsInBracket.Match(lines[min(start.Line, len(lines))-1]) {
			at = start
		}
		// The mark of a forbidden character has only its offset.
		line = cmp.Or(at.Line, 1+bytes.Count(text[:min(at.Index, len(text))], []byte("\n")))
	}
	line = min(max(line, 1), len(lines))
	// Such a line reads as text, which the parser may object to only further down.
	if at := slices.IndexFunc(lines[:line], noBreakAfterKey.Match); at >= 0 && strings.Contains(problem, "mapping values") || at == line-1 {
		return d.errorf(at+1, "not valid YAML (%s); put a plain space after the colon, not a no-break space", problem)
	}
	source := bytes.TrimSuffix(lines[line-1], []byte("\n"))
	for _, slip := range slips {
		if regexp.MustCompile(slip.problem).MatchString(problem) && regexp.MustCompile(slip.line).Match(source) {
			return d.errorf(line, "not valid YAML (%s); %s", problem, slip.hint)
		}
	}
	return d.errorf(line, "not valid YAML (%s)", problem)
}
