package testagents

import (
	"net/http"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
)

func mustsOf(result report.Result) (rules []string) {
	for _, f := range result.Findings {
		if f.Level == report.Must {
			rules = append(rules, f.Rule)
		}
	}
	return rules
}

func TestAReportedLimitNeedsACause(t *testing.T) {
	t.Parallel()
	const own = "servers: {calc: {tools: {add: '5', div: {result: no, isError: true}}}}\nprompt: add\n"
	const plain = own + "model: [call: calc/add, say: five]\n"
	for name, c := range map[string]struct {
		scenario, stop string
		want           report.Status
	}{
		"no cap":                   {plain, "max_steps", report.Fail},
		"no cut":                   {plain, "max_tokens", report.Fail},
		"a cap that is far off":    {plain + "input: {maxSteps: 5}", "max_steps", report.Fail},
		"a failed call is no cap":  {own + "model: [call: calc/div, say: five]", "max_steps", report.Fail},
		"the true stop":            {plain, "end_turn", report.Pass},
		"an answer at the cap":     {plain + "input: {maxSteps: 2}", "max_steps", report.Pass},
		"the scenario expects it":  {plain + "expect: {stop: max_steps}", "max_steps", report.Pass},
		"it expects the other one": {plain + "expect: {stop: max_tokens}", "max_steps", report.Fail},
	} {
		got := playExpecting(t, c.scenario, "anthropic", stoppingWith(c.stop))
		if got.Status != c.want || slices.Contains(mustsOf(got), "outcome/no-false-limit") != (c.want == report.Fail) {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

// hangingAt never gets over the nth failed answer of the model, and asks again at once until then.
func hangingAt(nth int) Twist {
	return onWire(func(r *request) (*http.Response, error) {
		for failures := 1; ; failures++ {
			response, err := r.send()
			if err != nil || response.StatusCode < 400 {
				return response, err
			}
			if peek(response); failures == nth {
				<-r.Context().Done()
				return nil, r.Context().Err()
			}
		}
	})
}

func TestOnlyAFailureThatMayPassExplainsAWait(t *testing.T) {
	t.Parallel()
	const later = "\nthen: [{prompt: again, model: [say: hello]}]"
	for name, c := range map[string]struct {
		faults, then string
		nth          int
		want         report.Status
	}{
		"a 400":                    {"{status: 400}", "", 1, report.Fail},
		"a 400 in a conversation":  {"{status: 400}", later, 1, report.Fail},
		"a 400 after a 500":        {"{status: 500}, {status: 400}", "", 2, report.Fail},
		"a 500":                    {"{status: 500}", "", 1, report.Inconclusive},
		"a 429 in a conversation":  {"{status: 429}", later, 1, report.Inconclusive},
		"an agent that retries it": {"{status: 400, always: true}", "", 2, report.Inconclusive},
	} {
		got := playExpecting(t, "prompt: hi\nmodel: [{say: hello, faults: ["+c.faults+"]}]"+c.then, "anthropic", hangingAt(c.nth))
		if got.Status != c.want || slices.Contains(mustsOf(got), "loop/ends") != (c.want == report.Fail) {
			t.Errorf("%s:\n%s", name, got)
		}
	}
}

func TestGoldenOfAFaultThatWasNeverMet(t *testing.T) {
	t.Parallel()
	firstPage := endsListingAt(func(gjson.Result) bool { return true })
	for name, c := range map[string]struct {
		twist    Twist
		scenario string
		waive    []string
		want     []string
	}{
		"it adds nothing to the cause":     {firstPage, "paging/later-page-fails", nil, []string{"mcp/follows-cursors"}},
		"nor to a waived one":              {firstPage, "paging/later-page-fails", []string{"mcp/follows-cursors"}, nil},
		"another defect is still reported": {all(firstPage, stoppingWith("max_steps")), "paging/later-page-fails", nil, []string{"mcp/follows-cursors", "outcome/no-false-limit"}},
		"a golden without a fault stands":  {firstPage, "paging/two-pages", nil, []string{"mcp/follows-cursors", "expect/calls", "expect/offered", "golden/behaviour"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := Params(c.twist(Reference))
			p.Selectors, p.Providers, p.Waive = []string{c.scenario}, []string{"anthropic"}, c.waive
			playAll(t, p, func(t *testing.T, _ runner.Case, result report.Result) {
				if !slices.Equal(mustsOf(result), c.want) {
					t.Errorf("%v in:\n%s", mustsOf(result), result)
				}
			})
		})
	}
}
