package testagents

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

func init() {
	const needsCap = "it needs a run that reaches its step cap"
	mutants = append(mutants, []Mutant{
		{
			Name: "ignores its step cap", Rule: "loop/step-cap", Scenarios: []string{"steps/cap-stops-loop", "steps/cap-of-one"},
			Special: needsCap, Twist: withInput("maxSteps", 100),
		},
		{
			Name: "runs the calls of one step past its cap", Rule: "loop/step-cap", Scenarios: []string{"steps/cap-stops-loop"},
			Special: needsCap, Twist: movingCap(2),
		},
		{
			Name: "stops one step before its cap", Rule: "loop/runs-calls", Scenarios: []string{"steps/answer-at-the-cap"},
			Special: needsCap, Twist: all(movingCap(-1), onRequest(toModel, func(r *request) { r.body = remove(r.body, "tool_choice") })),
		},
		{
			Name: "reports a capped run as finished", Rule: "outcome/reports-cap", Scenarios: []string{"steps/cap-stops-loop", "steps/endless-model"},
			Special: needsCap, Twist: claimingSuccess,
		},
		{
			Name: "counts only the steps whose calls succeed", Rule: "loop/step-cap",
			Scenarios: []string{"steps/failed-calls-count", "steps/unknown-tools-count"}, Special: needsCap,
			Twist: countingSteps(func(r *request, _ int) int {
				return 1 + strings.Count(r.body, `"tool_result"`) - strings.Count(r.body, `"is_error":true`)
			}),
		},
		{
			Name: "counts the turns in its history as steps", Rule: "loop/step-cap", Scenarios: []string{"steps/cap-outlives-compaction"},
			Special: needsCap, Twist: countingSteps(func(r *request, _ int) int { return strings.Count(r.body, `"role":"assistant"`) }),
		},
		{
			Name: "counts calls as steps", Rule: "expect/calls", Scenarios: []string{"steps/parallel-calls-are-one-step"},
			Special: needsCap, Twist: countingSteps(func(r *request, _ int) int { return 1 + strings.Count(r.body, `"tool_result"`) }),
		},
		{
			Name: "counts retries as steps", Rule: "expect/steps", Scenarios: []string{"steps/retry-is-no-step"},
			Special: needsCap, Twist: countingSteps(func(_ *request, sent int) int { return sent }),
		},
		{
			Name: "sets a tool choice without tools", Rule: "provider/tool-choice-legal", Scenarios: []string{"steps/cap-without-tools"},
			Provider: "openai", Special: "it needs a run without tools",
			Twist: onRequest(toModel, func(r *request) { r.body = set(r.body, "tool_choice", "none") }),
		},
		{
			Name: "lets the last step call tools", Rule: "expect/stop", Scenarios: []string{"steps/last-word"},
			Special: needsCap, Twist: onRequest(toModel, func(r *request) { r.body = remove(r.body, "tool_choice") }),
		},
		{
			Name: "ignores its cap on calls", Rule: "expect/calls", Scenarios: []string{"steps/tool-call-cap"},
			Special: "it needs maxToolCalls", Twist: withInput("maxToolCalls", 100),
		},
	}...)
}

func movingCap(by int64) Twist {
	return onInput(func(input string) string { return set(input, "maxSteps", gjson.Get(input, "maxSteps").Int()+by) })
}

// countingSteps holds the run to its cap by another count: the step that a request is taken for, given how many have been sent.
func countingSteps(count func(r *request, sent int) int) Twist {
	return perRun(func() Twist {
		limit, sent := 0, 0
		return all(
			onWire(func(r *request) (*http.Response, error) {
				if toModel(r) {
					if sent++; count(r, sent) > limit {
						return r.fatal(), nil
					}
				}
				return r.send()
			}),
			onInput(func(input string) string {
				limit = int(gjson.Get(input, "maxSteps").Int())
				return set(input, "maxSteps", 100)
			}),
		)
	})
}
