package rules

import (
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

// TimeLimit is how Exit.Killed begins if the agent hit the time limit, rather than a limit on its output or traffic.
const TimeLimit = "it was still running"

// stillMoving returns a reason if the agent was slow rather than hung at the time limit, or else "". It was slow if it
// made progress in the second half of its time. An agent that hangs late is caught by the retry with a longer limit.
func stillMoving(run *view.Run) string {
	if !strings.HasPrefix(run.Exit.Killed, TimeLimit) || len(run.Exchanges) == 0 {
		return ""
	}
	start, end := max(run.Exchanges[0].Began.Time, run.LastTurn().Played.At.Time), run.Exit.At.Time
	if x := lastAdvance(run); x == nil || x.Began.Time-start < (end-start)/2 {
		return ""
	}
	return "the agent was still making progress at the time limit; raise --timeout to see it finish"
}

// lastAdvance returns the last request that took the run further, or nil. Repeating a request is not progress.
func lastAdvance(run *view.Run) (last *sim.Exchange) {
	advance := func(x *sim.Exchange) {
		if last == nil || last.N < x.N {
			last = x
		}
	}
	for _, step := range run.Steps {
		if first := step.Attempts[0]; first.Note.Miss == "" {
			advance(first.Exchange)
		}
	}
	for _, asked := range run.ModelCalls {
		if len(asked.Sent) > 0 && asked.From == run.Step(asked.From.Step).Attempts[0] {
			advance(asked.Sent[0].Exchange)
		}
	}
	asked := map[[3]string]bool{}
	for _, m := range run.Messages {
		if key := [3]string{m.Server(), m.Method, view.Field(m.Params, "cursor")}; m.FromAgent && m.Method != "ping" && !asked[key] {
			asked[key] = true
			advance(m.Exchange)
		}
	}
	return last
}
