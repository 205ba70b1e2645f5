package testagents

import (
	"context"
	"io"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

const payTurn = `servers: {bank: {tools: {pay: paid, balance: "120"}}}
prompt: pay the bill
model: [call: bank/pay, say: It is paid.]
`

// These are courses of a conversation that the built-in scenarios do not take.
func TestCoursesOfAConversation(t *testing.T) {
	const balance = "model: [call: bank/balance, say: There is 120 left.]"
	dropsCancelled := onConversation(func(r *llm.Request) {
		if strings.Contains(r.Text(), "what is left") {
			r.Messages = r.Messages[lastPromptIn(r):]
		}
	})
	refusesToResume := refusingIf("resume", `{"stop":"error","error":"the history is of another provider"}`)
	for name, test := range map[string]struct {
		rest  string
		twist Twist
		// want is the status, and then the first finding's rule or a part of the reason.
		want string
	}{
		"a prompt straight after a cancel": {"cancel: called bank/pay\nthen: [{prompt: what is left, at: called bank/pay, " + balance + "}]", all(), "pass"},
		"an early prompt at a question":    {"then: [{prompt: what is left, at: asked bank/pay, " + balance + "}]", all(), "pass"},
		"a cancel of the last turn":        {"cancel: step 2 at text\ninput: {stream: true}\nexpect: {stop: cancelled}", all(), "pass"},
		"the cancelled prompt is dropped":  {"cancel: step 1\nthen: [{prompt: what is left, " + balance + "}]", dropsCancelled, "pass"},
		"a result goes with it":            {"cancel: step 2\nthen: [{prompt: what is left, " + balance + "}]", dropsCancelled, "fail history/keeps-results"},
		"a quit, and a restart":            {"quit: called bank/pay\nthen: [{prompt: what is left, " + balance + "}]", all(), "pass"},
		"two restarts":                     {"then: [{prompt: what is left, restart: true, " + balance + "}, {prompt: thanks, restart: true, model: [say: Welcome.]}]", all(), "pass"},
		"a prompt in the agent's words": {"then: [{prompt: ok, model: [say: Good.]}]\nexpect: {turns: {1: {text: It is paid}}, text: Good}", onConversation(func(r *llm.Request) {
			r.Messages = append(r.Messages, fromUser("<reminder>Few tokens are left, ok?</reminder>"))
		}), "pass"},
		"the cap counts within a turn": {"input: {maxSteps: 3}\nthen: [{prompt: what is left, " + balance + "}]\nexpect: {stop: end_turn}", all(), "pass"},
		"a turn after one that failed": {
			"then: [{prompt: fail now, model: [{say: no, faults: [{status: 400, always: true}]}]}, {prompt: what is left, " + balance + "}]\n" +
				"expect: {turns: {2: {stop: error}}, text: 120 left}", all(), "pass",
		},
		"a switch that is declined":  {"then: [{prompt: what is left, switch: {provider: other}, " + balance + "}]", refusesToResume, "pass"},
		"a restart that is declined": {"then: [{prompt: what is left, restart: true, " + balance + "}]", refusesToResume, "fail turns/prompt-reaches-model"},
		"an earlier turn's ending":   {"then: [{prompt: what is left, " + balance + "}]\nexpect: {turns: {1: {text: refunded}}}", all(), "fail expect/text"},
		"an event that never comes":  {"cancel: summary\nthen: [{prompt: what is left, " + balance + "}]", all(), "inconclusive turn 1 never reached `summary`"},
		"a second user on lines":     {"then: [{prompt: what is left, user: bob, " + balance + "}]", all(), "skip a second user"},
	} {
		t.Run(name, func(t *testing.T) {
			p := Params(test.twist(Reference))
			p.Scenarios, p.Providers = []*scenarios.Scenario{must(scenarios.Parse("talk.yaml", []byte(payTurn+test.rest)))}, []string{"anthropic"}
			playAll(t, p, func(t *testing.T, _ runner.Case, result report.Result) {
				status, detail, _ := strings.Cut(test.want, " ")
				got := result.Reason
				if len(result.Findings) > 0 {
					got = result.Findings[0].Rule
				}
				if string(result.Status) != status || !strings.Contains(got, detail) || detail == "" && got != "" {
					t.Errorf("want %s, got:\n%s", test.want, result)
				}
			})
		})
	}
}

// refusingIf prints a result and fails, in place of a start whose run input has a flag.
func refusingIf(flag, result string) Twist {
	return withRunInput(func(input gjson.Result) Twist {
		if !input.Get(flag).Bool() {
			return all()
		}
		return func(Agent) Agent {
			return func(_ context.Context, p runner.Process) int {
				printLine(p.Stdout, result)
				_, _ = io.Copy(io.Discard, p.Stdin)
				return 1
			}
		}
	})
}
