package report

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpconform/mcpconform/scenarios"
)

// updated returns a baseline's text after an update, which must make its own run pass and be the last that is needed.
func updated(t *testing.T, text string, r *Report) string {
	t.Helper()
	b := baselineOf(t, text)
	if _, _, err := b.Update(r); err != nil {
		t.Fatal(err)
	}
	text = written(t, b.Write)
	if code := exitWith(t, text, r); code != 0 {
		t.Errorf("exit %d with:\n%s", code, text)
	}
	if added, removed, _ := baselineOf(t, text).Update(r); added+removed > 0 {
		t.Errorf("a second update adds %d and removes %d in:\n%s", added, removed, text)
	}
	return text
}

func exitWith(t *testing.T, baseline string, r *Report) int {
	applied := reportOf(slices.Clone(r.Results)...)
	baselineOf(t, baseline).ApplyAll(applied)
	return applied.ExitCode()
}

func TestUpdateKeepsWhatPeopleWrote(t *testing.T) {
	afterRace := must("expect/stop")
	afterRace.Cause = "mcp/race"
	got := updated(t, `# Ask in the channel before you add one.
version: 1
failures: # by ticket
  - scenario: z/still # since May
    rule: mcp/x
    reason: "déjà vu"

  # Sessions
  - {scenario: a/fixed, provider: anthropic, rule: mcp/x, reason: &proxy the proxy}
  - scenario: a/half-fixed
    providers: [anthropic, openai] # both
    rule: mcp/x
    reason: *proxy

  - {scenario: a/other-shard, rule: mcp/x}
  - {scenario: a/skipped, rule: mcp/x}
  - {scenario: a/race*, rule: mcp/race, flaky: true}
  - {scenario: basics/*, providers: [anthropic, openai], rule: mcp/y, reason: all over}
  - {scenario: paging/two-pages*, provider: anthropic, rule: mcp/y}
# The end.
`, reportOf(
		result("z/still", Fail, must("mcp/x"), should("mcp/y")), result("a/fixed", Pass), result("a/half-fixed", Pass), result("a/skipped", Skip),
		result("a/race-won", Pass), result("a/race-lost", Fail, must("mcp/race"), afterRace), result("basics/chain", Pass), result("paging/two-pages", Pass),
		result("a/slow", Inconclusive), result("a/new", Fail, must("mcp/z")), onOpenAI(result("a/new", Fail, must("mcp/z"))),
	))
	want := `# Ask in the channel before you add one.
version: 1
failures: # by ticket
  - scenario: z/still # since May
    rule: mcp/x
    reason: "déjà vu"

  # Sessions
  - scenario: a/half-fixed
    providers: [openai] # both
    rule: mcp/x
    reason: &proxy the proxy

  - {scenario: a/other-shard, rule: mcp/x}
  - {scenario: a/skipped, rule: mcp/x}
  - {scenario: a/race*, rule: mcp/race, flaky: true}
  - {scenario: basics/*, providers: [anthropic, openai], rule: mcp/y, reason: all over, except: [basics/chain]}
  - scenario: basics/chain
    providers: [openai]
    rule: mcp/y
    reason: all over
  - scenario: a/new
    providers: [anthropic, openai]
    rule: mcp/z
    reason: ""
  - scenario: a/race-lost
    providers: [anthropic]
    rule: expect/stop
    flaky: true
    reason: ""
  - scenario: a/slow
    providers: [anthropic]
    rule: inconclusive
    reason: ""
# The end.
`
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestUpdateOfOtherLayouts(t *testing.T) {
	r := reportOf(result("a/one", Pass), result("a/new", Fail, must("mcp/z")))
	for text, want := range map[string]string{
		"version: 1\n":                        "a/new",
		"version: 1\nfailures: # none\n":      "# none",
		"version: 1\nfailures: [] # none\n":   "# none",
		"version: 1\nfailures:\n# none yet\n": "# none yet",
		"version: 1\nfailures:\n- scenario: a/one\n  rule: mcp/x\n  reason: on every API\n":                     "on every API",
		"version: 1\nfailures:\n# ours\n- scenario: a/one\n  provider: anthropic\n  rule: mcp/x\n":              "# ours",
		`{"version": 1, "failures": [{"scenario": "a/one", "rule": "mcp/x", "reason": "a\/b \ud83d\ude00"}]}`:   "a/b",
		"version: 1\nfailures:\n- &x {scenario: a/one, rule: mcp/x, reason: ours}\n- {<<: *x, scenario: a/two}": "<<",
	} {
		if got := updated(t, text, r); !strings.Contains(got, want) {
			t.Errorf("no %q in:\n%s", want, got)
		}
	}
}

func TestOneEntryForAHabit(t *testing.T) {
	habit, otherBreach := must("mcp/x"), Finding{Level: Must, Message: "another breach"}
	run := func(findings ...Finding) *Report {
		r := reportOf(result("own/untouched", Pass))
		for _, id := range scenarios.BuiltinIDs() {
			if r.Results = append(r.Results, result(id, Pass)); findings != nil {
				r.Results[len(r.Results)-1] = result(id, Fail, findings...)
			}
		}
		return r
	}
	text := updated(t, "version: 1\n", run(habit))
	if want := "version: 1\nfailures:\n  - scenario: '*'\n    providers: [anthropic]\n    rule: mcp/x\n    message: broke mcp/x\n    reason: \"\"\n"; text != want {
		t.Errorf("got:\n%s", text)
	}
	hiding, later := habit, must("expect/stop")
	hiding.Others, later.Cause = []Finding{otherBreach}, habit.Rule
	doubtful := with(result("own/b", Fail, habit), func(r *Result) { r.Doubt = "it ran out of time" })
	for _, tc := range []struct {
		in   Result
		want int
	}{
		{result("own/deep/b", Fail, habit), 0},
		{result("own/b", Fail, habit, must("mcp/y")), 1},
		{result("own/b", Fail, habit, later), 1},
		{result("own/b", Fail, hiding), 1},
		{result("own/b", Fail, Finding{Rule: habit.Rule, Level: Must, Message: otherBreach.Message, Others: []Finding{habit}}), 1},
		{onOpenAI(result("own/b", Fail, habit)), 1},
		{doubtful, 2},
	} {
		r := run(habit)
		r.Results = append(r.Results, tc.in)
		if got := exitWith(t, text, r); got != tc.want {
			t.Errorf("exit %d, want %d, for:\n%s", got, tc.want, tc.in)
		}
		updated(t, text, r)
	}
	if exitWith(t, text, reportOf(result("basics/chain", Pass))) != 0 || exitWith(t, text, run()) != 1 {
		t.Error("a habit is gone if a whole run does not show it, and only then")
	}
	if got := updated(t, text, run()); strings.Contains(got, "mcp/x") {
		t.Errorf("the habit is still listed:\n%s", got)
	}

	r := run(habit)
	r.Results = append(r.Results, result("own/b", Fail, hiding))
	var console strings.Builder
	NewConsole(&console, 0).Summary(r)
	n := len(r.Results)
	for _, shown := range []string{console.String(), written(t, r.WriteMarkdown), written(t, r.WriteHTML)} {
		wantAll(t, strings.ReplaceAll(shown, `\`, ""), fmt.Sprintf("The score is 1/%d, and would be %d/%d without that", n, n-1, n))
	}
}

func TestInconclusiveIsNotGreenInAnyFormat(t *testing.T) {
	r := reportOf(result("a/one", Pass), with(result("a/slow", Inconclusive), func(r *Result) { r.Reason = "too slow" }))
	wantAll(t, written(t, r.WriteJUnit), `errors="1"`, `<error message="too slow" type="inconclusive">`)
	wantAll(t, written(t, r.WriteAnnotations), "::error title=inconclusive")
	wantAll(t, written(t, r.WriteMarkdown), "mcpconform: INCONCLUSIVE")
	wantAll(t, written(t, r.WriteHTML), "<title>INCONCLUSIVE")
	if r.Results[1].Generated = true; r.ExitCode() != 0 {
		t.Error("an inconclusive run fails an exploration")
	}
}

func TestAHabitIsOneWhateverItsNumbers(t *testing.T) {
	header := func(message string) Finding { return Finding{Rule: "mcp/x", Level: Must, Message: message} }
	r := reportOf(result("own/older", Fail, header("no header for 2025-06-18")), result("own/other", Fail, header("no body for 2025-11-25")))
	for n := range 8 {
		r.Results = append(r.Results, result(fmt.Sprint("own/", n), Fail, header("no header for 2025-11-25")))
	}
	wantAll(t, strings.Join(r.withoutHabits(), "\n"), "in 9 results", "would be 9/10 without that")
	// A baseline still lists each breach by its own words.
	wantAll(t, updated(t, "version: 1\n", r), "message: no header for 2025-11-25", "scenario: own/older")
}
