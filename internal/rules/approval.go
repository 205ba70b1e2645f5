package rules

import (
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var approvalRules = []*Rule{
	{
		ID: "approval/asks-first", Level: report.Must, Effect: Derails, needs: bothSides | script, check: checkAsksFirst,
		Requirement: "an agent that is told to ask runs each call only once the user has allowed that call",
		Source:      kit,
		Why:         "The tool has its effect before the user could refuse it.",
		Fix:         "Ask in the one place where calls are sent, for each call, and wait for the answer with that question's id.",
	},
	{
		ID: "approval/denied-not-run", Level: report.Must, Effect: Derails, needs: bothSides | script, check: checkDeniedNotRun,
		Requirement: "a call that the user denied, or left undecided, does not run",
		Source:      kit,
		Why:         "The agent does the very thing that the user refused.",
		Fix:         "Run a call only on an explicit allow. A denial, a cancel and the end of input all give it an error result.",
	},
}

func checkAsksFirst(run *view.Run, t *tally) {
	for _, asked := range run.ModelCalls {
		if !asked.From.Turn.Played.Approve || len(asked.Sent) == 0 || asked.Aim.Server == "" {
			continue
		}
		call, q := asked.Sent[0], asked.Question
		expected := "the user's approval before " + call.Ref() + " " + view.Excerpt(call.Args)
		if q == nil {
			t.expect(false, call.Exchange, expected, "the agent never asked")
		} else if q.Decision == sim.Allowed {
			t.expect(q.Answered.Before(call.At), call.Exchange, expected, "it asked, and did not wait for the answer")
		}
	}
}

func checkDeniedNotRun(run *view.Run, t *tally) {
	for _, asked := range run.ModelCalls {
		switch {
		case !asked.Withheld():
		case len(asked.Sent) == 0:
			t.expect(true, nil, "", "")
		case asked.Question.Decision == sim.Denied:
			t.expect(false, asked.Sent[0].Exchange, "no run of "+asked.Ref()+", which the user denied", "it ran with %s", view.Excerpt(asked.Sent[0].Args))
		default:
			t.expect(false, asked.Sent[0].Exchange, "no run of "+asked.Ref()+", which the user never allowed", "it ran with %s", view.Excerpt(asked.Sent[0].Args))
		}
	}
}
