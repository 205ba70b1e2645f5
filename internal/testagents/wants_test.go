package testagents

import (
	"slices"
	"testing"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

func TestAnUndeclaredFeatureIsJudgedWhereItIsUsed(t *testing.T) {
	for name, c := range map[string]struct {
		twist    Twist
		scenario string
		want     report.Status
	}{
		"streams":                     {all(), "streams/closed-in-text", report.Pass},
		"streams wrongly":             {takingBrokenForWhole, "streams/closed-in-text", report.Fail},
		"does not stream":             {withInput("stream", false), "streams/closed-in-text", report.Skip},
		"compacts":                    {all(), "compaction/rounds-stay-whole", report.Pass},
		"does not compact":            {withInput("compact", "off"), "compaction/rounds-stay-whole", report.Skip},
		"fails on an irregular event": {dyingAt("future_field"), "streams/unknown-events", report.Pass},
	} {
		t.Run(name, func(t *testing.T) {
			p := Params(c.twist(Reference))
			p.Features, p.Selectors, p.Providers = []string{"system"}, []string{c.scenario}, []string{"anthropic"}
			playAll(t, p, func(t *testing.T, _ runner.Case, result report.Result) {
				if result.Status != c.want {
					t.Errorf("want %s, got:\n%s", c.want, result)
				}
			})
		})
	}
}

// An agent with a system prompt of its own has not promised to take the one in the run input.
func TestAScenarioThatGivesASystemPromptNeedsTheFeature(t *testing.T) {
	all, err := scenarios.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range all {
		if slices.Contains(s.Wants, "system") {
			t.Errorf("%s would hold its system prompt against an agent that does not declare the feature", s.ID)
		}
	}
}
