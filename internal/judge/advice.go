package judge

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// advised returns a finding with an exchange to look at and a fix, and the agent's own error where that explains it.
func (t *trial) advised(found finding) report.Finding {
	f, rule, s := found.Finding, rules.Find(found.Rule), t.Scenario
	turn := found.turn
	if x := found.exchange; turn == nil && x != nil && t.Run.InferenceOf(x) != nil {
		turn = t.Run.InferenceOf(x).Turn
	}
	turn = cmp.Or(turn, t.Run.LastTurn())
	// These findings say only that something did not happen, so the agent's own error is added as the likely cause.
	missed := rule == nil && f.Rule != "golden/exact"
	if failure := ownError(turn.Run); (missed || found.effect == rules.Symptom) && !strings.Contains(f.Seen, failure) {
		f.Error = failure
	}
	if f.Where == "" && f.Rule != "golden/exact" || missed && f.Error != "" {
		if last := lastSent(turn); last != nil {
			f.Exchange, f.Where = last.N, t.Run.Describe(last)+" (the last thing that the agent was sent)"
		}
	}
	switch {
	case rule != nil:
		if f.Fix = rule.Fix; s != nil && bearsOn(rule, s) {
			f.Advice = s.Advice
		}
	case s != nil && missed:
		f.Fix = s.Advice
	case s != nil && s.ExactOnly:
		f.Advice = s.Advice
	}
	return f
}

// bearsOn reports whether a rule's breach may be what the scenario is about. An agent that sends prompts/list to every
// server breaks a rule in a scenario on paging too, and advice on paging would mislead.
func bearsOn(rule *rules.Rule, s *scenarios.Scenario) bool {
	return rule.Effect != rules.Local && rule.ID != rules.KeepsRunsApart || path.Dir(rule.ID) == path.Dir(s.ID) || slices.Contains(HeldRules(s), rule.ID)
}

// ownError returns the error that an agent which failed gave in its result, or else the last line that it printed.
func ownError(run *view.Run) string {
	if run.Exit == nil || run.Stop() != view.Failed {
		return ""
	}
	if stated := gjson.GetBytes(run.Exit.Result, "error").String(); stated != "" {
		return stated
	}
	lines := strings.Split(cmp.Or(strings.TrimSpace(run.Exit.Stderr), strings.TrimSpace(run.Exit.Answer)), "\n")
	// Python ends a stack trace with the error, and Node begins one with it.
	for _, line := range slices.Backward(lines) {
		if lower := strings.ToLower(line); !strings.HasPrefix(line, " ") && !strings.HasPrefix(line, "\t") &&
			(strings.Contains(lower, "error") || strings.Contains(lower, "exception") || strings.HasPrefix(lower, "panic")) {
			return strings.TrimSpace(line)
		}
	}
	return strings.TrimSpace(lines[len(lines)-1])
}

// lastSent returns the exchange whose answer came last, or did not come, in a turn. Shutting sessions down does not count.
func lastSent(turn *view.Turn) (last *sim.Exchange) {
	var latest sim.Moment
	run := turn.Run
	consider := func(x *sim.Exchange, at sim.Moment) {
		over := turn.After != nil && run.Exit != nil && run.Exit.At.Before(x.Began)
		if !over && (last == nil || latest.Before(at)) {
			last, latest = x, at
		}
	}
	for _, i := range run.Inferences {
		if i.Role != sim.RoleSide {
			consider(i.Exchange, i.Ended)
		}
	}
	for _, m := range run.Messages {
		switch {
		case m.FromAgent && m.Reply != nil:
			consider(m.Exchange, m.Reply.At)
		case m.FromAgent && (m.IsRequest() || m.Refused() || m.Exchange.Note.Fault.Played()), !m.FromAgent && m.Request == nil:
			consider(m.Exchange, m.At)
		}
	}
	for _, x := range run.Exchanges {
		if x.Request.Method != "DELETE" && x.Note.Fault.Played() {
			consider(x, x.Began)
		}
	}
	return last
}
