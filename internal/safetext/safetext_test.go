package safetext

import (
	"encoding/json"
	"html"
	"slices"
	"strings"
	"testing"
)

func TestLine(t *testing.T) {
	for in, want := range map[string]string{
		"déjà\tvu 日本 👩‍💻":          "déjà\tvu 日本 👩‍💻",
		"a\x1b[2J\r\n\x00\x7f":     `a\x1b[2J\r\n\x00\x7f`,
		"\u009b\u202e\u2028\uffff": `\u009b\u202e\u2028\uffff`,
		"cut \xe6\x97":             `cut \xe6\x97`,
		" \u00a0::error::x":        " \u00a0\\::error::x",
		"std::string":              "std::string",
		"x ##[group] ##VSO[task]":  `x ##\[group] ##VSO\[task]`,
	} {
		if got := Line(in); got != want {
			t.Errorf("Line(%q) = %q, want %q", in, got, want)
		}
		if again := Line(want); again != want {
			t.Errorf("escaping %q again gives %q", want, again)
		}
	}
}

func TestLines(t *testing.T) {
	if got, want := Lines("a\r\n\n::b\rc\n"), []string{"a", "", `\::b\rc`}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestMarkdownReadsTheSame(t *testing.T) {
	const text = "</code>|`a`*b*[c](https://d) @e #1 :smile: &amp;"
	inside := strings.TrimSuffix(strings.TrimPrefix(Markdown(text), "<code>"), "</code>")
	if html.UnescapeString(inside) != text || strings.ContainsAny(inside, "<>|`*[]@:") {
		t.Errorf("got %q", inside)
	}
}

func TestJSONKeepsTheValue(t *testing.T) {
	const text = "\x1b\x7f\u009b\u202e ##[error] \\##[ é"
	doc, _ := json.Marshal(text)
	safe := string(JSON(doc))
	var got string
	if err := json.Unmarshal([]byte(safe), &got); err != nil || got != text || Line(safe) != safe {
		t.Errorf("%q reads as %q, %v", safe, got, err)
	}
}

func TestCut(t *testing.T) {
	for limit, want := range []string{"", "…", "日…", "日本語", "日本語"} {
		if got := Cut("日本語", limit); got != want {
			t.Errorf("at %d: got %q, want %q", limit, got, want)
		}
	}
}

func TestLastLines(t *testing.T) {
	for log, want := range map[string][]string{
		"":             nil,
		"a\nb\nc\nd\n": {"c", "d"},
		"start\nError: no key\n    at a\n    at b\n\nNode.js v22": {"Error: no key", "…", "", "Node.js v22"},
		"start\nError: no key\n    at a\n    at b":                {"Error: no key", "    at a", "    at b"},
		"Traceback:\n  File a\n  File b\nValueError: x":           {"Traceback:", "…", "  File b", "ValueError: x"},
	} {
		if got := LastLines(log, 2); !slices.Equal(got, want) {
			t.Errorf("%q: got %q, want %q", log, got, want)
		}
	}
}
