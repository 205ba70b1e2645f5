package report

import (
	"encoding/binary"
	"slices"
	"strings"
	"testing"
	"unicode/utf16"

	"github.com/google/go-cmp/cmp"
)

const knownFailures = `version: 1
failures:
  - scenario: a/one
    providers: [anthropic]
    rule: mcp/x
    reason: déjà vu
`

func baselineOf(t *testing.T, text string) *Baseline {
	t.Helper()
	b, err := LoadBaseline(fileWith(t, "baseline.yaml", text))
	if err != nil {
		t.Fatal(err)
	}
	return b
}

func with(r Result, change func(*Result)) Result {
	change(&r)
	return r
}

func onOpenAI(r Result) Result { return with(r, func(r *Result) { r.Provider = "openai" }) }

func TestBaselineApply(t *testing.T) {
	for _, tc := range []struct {
		name   string
		in     Result
		strict bool
		want   Status
	}{
		{"known", result("a/one", Fail, must("mcp/x")), false, XFail},
		{"known beside a new should", result("a/one", Fail, must("mcp/x"), should("mcp/y")), false, XFail},
		{"the same when strict", result("a/one", Fail, must("mcp/x"), should("mcp/y")), true, Fail},
		{"known beside a new must", result("a/one", Fail, must("mcp/x"), must("mcp/y")), false, Fail},
		{"another rule in its place", result("a/one", Fail, must("mcp/y")), false, Fail},
		{"another scenario", result("a/two", Fail, must("mcp/x")), false, Fail},
		{"another provider", onOpenAI(result("a/one", Fail, must("mcp/x"))), false, Fail},
		{"fixed", result("a/one", Pass), false, XPass},
		{"a listed should, not strict", result("a/one", Pass, should("mcp/x")), false, Pass},
		{"a listed should, strict", result("a/one", Fail, should("mcp/x")), true, XFail},
		{"no evidence", with(result("a/one", Pass), func(r *Result) { r.Unknown = []string{"mcp/x"} }), false, Pass},
		{"skipped", result("a/one", Skip), false, Skip},
		{"inconclusive", result("a/one", Inconclusive), false, Inconclusive},
		{"error", result("a/one", Error, must("mcp/x")), false, Error},
		{"a failure without a finding", result("a/one", Fail), false, Fail},
		{"known to another baseline", result("a/two", XFail, must("mcp/x")), false, Fail},
		{"fixed in another baseline", result("a/two", XPass), false, Pass},
	} {
		t.Run(tc.name, func(t *testing.T) {
			b := baselineOf(t, knownFailures)
			got := b.Apply(tc.in, tc.strict)
			if got.Status != tc.want {
				t.Errorf("got %s, want %s", got.Status, tc.want)
			}
			if diff := cmp.Diff(got, b.Apply(got, tc.strict)); diff != "" {
				t.Errorf("applying it again changed the result:\n%s", diff)
			}
			if slices.ContainsFunc(tc.in.Findings, func(f Finding) bool { return f.Known }) {
				t.Error("the caller's findings were changed")
			}
		})
	}
}

func TestKnownCauseDoesNotHideNewConsequence(t *testing.T) {
	consequence := must("expect/stop")
	consequence.Cause = "mcp/x"
	got := baselineOf(t, knownFailures).Apply(result("a/one", Fail, must("mcp/x"), consequence), false)
	wantAll(t, got.String(), "FAIL a/one (anthropic)\n  must expect/stop: ", "mcp/x (known)")
}

func TestBaselineUpdate(t *testing.T) {
	b := baselineOf(t, knownFailures+`
  - {scenario: a/fixed, provider: anthropic, rule: mcp/x}
  - {scenario: a/half-fixed, rule: mcp/x, reason: everywhere}
  - {scenario: a/other-shard, rule: mcp/x, reason: elsewhere}
  - {scenario: a/skipped, provider: anthropic, rule: mcp/x}
`)
	r := reportOf(
		result("a/one", Fail, must("mcp/x"), should("mcp/y")), result("a/fixed", Pass), result("a/skipped", Skip),
		result("a/new", Fail, must("mcp/z")), onOpenAI(result("a/new", Fail, must("mcp/z"))),
		result("a/half-fixed", Pass), onOpenAI(result("a/half-fixed", Fail, must("mcp/x"))),
	)
	if added, removed := b.Update(r); added != 2 || removed != 2 {
		t.Errorf("%d added and %d removed, want 2 and 2", added, removed)
	}
	want := baselineHeader + `version: 1
failures:
  - scenario: a/half-fixed
    providers: [openai]
    rule: mcp/x
    reason: everywhere
  - scenario: a/new
    providers: [anthropic, openai]
    rule: mcp/z
    reason: ""
  - scenario: a/one
    providers: [anthropic]
    rule: mcp/x
    reason: déjà vu
  - scenario: a/other-shard
    rule: mcp/x
    reason: elsewhere
  - scenario: a/skipped
    providers: [anthropic]
    rule: mcp/x
    reason: ""
`
	if diff := cmp.Diff(want, written(t, b.Write)); diff != "" {
		t.Error(diff)
	}
	if got := b.Unmatched(r); !slices.Equal(got, []string{"a/other-shard"}) {
		t.Errorf("unmatched: %v", got)
	}
}

func TestWrittenBaselineMakesItsRunPass(t *testing.T) {
	odd := reportOf(result("null", Fail, must("1e3")), result("a: [b] #é\n", Fail, must("*x")), Result{Scenario: "x.har", Status: Fail, Findings: []Finding{must("y")}})
	for _, r := range []*Report{largeRun(), odd, reportOf(result("a/b", Pass))} {
		var b Baseline
		b.Update(r)
		loaded := baselineOf(t, written(t, b.Write))
		for i, res := range r.Results {
			r.Results[i] = loaded.Apply(res, false)
		}
		if r.ExitCode() != 0 {
			t.Errorf("got %s", tallyOf(r.Results))
		}
	}
}

// asSaved gives text as editors and shells save it.
func asSaved(text string) map[string]string {
	crlf := strings.ReplaceAll(text, "\n", "\r\n")
	wide := func(order binary.ByteOrder) string {
		data, _ := binary.Append(nil, order, utf16.Encode([]rune("\uFEFF"+crlf)))
		return string(data)
	}
	return map[string]string{
		"plain": text, "BOM": "\uFEFF" + text, "CRLF": crlf, "no last newline": strings.TrimSpace(text),
		"UTF-16LE": wide(binary.LittleEndian), "UTF-16BE": wide(binary.BigEndian),
	}
}

func TestLoadBaselineAsSaved(t *testing.T) {
	texts := asSaved(knownFailures)
	texts["anchors"] = "version: 1\nx-why: &why {rule: mcp/x, reason: déjà vu}\nfailures:\n- {<<: *why, scenario: a/one, provider: anthropic} # ours\n"
	for name, text := range texts {
		t.Run(name, func(t *testing.T) {
			if got := written(t, baselineOf(t, text).Write); got != baselineHeader+knownFailures {
				t.Errorf("got:\n%s", got)
			}
		})
	}
}

func TestLoadBaselineErrors(t *testing.T) {
	for _, tc := range []struct{ name, text, wantErr string }{
		{"empty", "", "baseline.yaml: the file is empty"},
		{"cut off in a list", knownFailures[:strings.Index(knownFailures, "]")], "baseline.yaml:4: "},
		{"cut off before the rule", knownFailures[:strings.Index(knownFailures, "    rule")], `"rule"`},
		{"newer", "version: 2\nentries: {}\n", "version 2"},
		{"a report", written(t, reportOf(lostSession("a/b")).WriteJSON), "this is a report, not a baseline"},
		{"a scenario", "prompt: hi\nmodel: []\n", "this is not a baseline"},
		{"too many values", "a: [" + strings.Repeat("b,", 600_000) + "]", "passes the limit"},
		{"binary", "PK\x03\x04\x00\x00\x00", "binary"},
		{"misspelt", strings.Replace(knownFailures, "reason", "reasn", 1), "baseline.yaml:6: "},
		{"doubled", knownFailures + "  - {scenario: a/one, provider: anthropic, rule: mcp/x}\n", `baseline.yaml:7: "mcp/x" in "a/one (anthropic)" is listed twice`},
		{"blank rule", "version: 1\nfailures: [{scenario: a, rule: ''}]", "baseline.yaml:2: "},
	} {
		t.Run(tc.name, func(t *testing.T) {
			_, err := LoadBaseline(fileWith(t, "baseline.yaml", tc.text))
			wantError(t, err, tc.wantErr)
		})
	}
}
