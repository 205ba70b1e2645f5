package judge

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// This file holds what makes a finding weigh less than its rule or expectation says.

func weight(level report.Level) int {
	return slices.Index([]report.Level{report.Note, report.Should, report.Must}, level)
}

func (t *trial) excuse(rule, reason string) {
	if excuse := (report.Excuse{Rule: rule, Reason: reason}); !slices.Contains(t.excused, excuse) {
		t.excused = append(t.excused, excuse)
	}
}

// traceCauses marks what follows from an earlier finding. If a built-in scenario's expectation fails because of a should,
// it is a should too.
func (t *trial) traceCauses() {
	var cause, firstMust *finding
	for n := range t.findings {
		f := &t.findings[n]
		ofScenario := rules.Find(f.Rule) == nil
		switch {
		case f.declared:
		case ofScenario && mustOnly(cause) != nil:
			f.Cause = cause.Rule
		case ofScenario && cause != nil && f.shortfall && f.Level != report.Note:
			if f.Level == report.Must {
				t.excuse(f.Rule, "it follows from "+cause.Rule+", which is a should")
			}
			f.Cause, f.Level = cause.Rule, report.Should
		case ofScenario && firstMust != nil:
			f.Cause = firstMust.Rule
		case f.effect != rules.Local && mustOnly(cause) != nil && (f.effect == rules.Symptom || cause.moment() < f.moment()):
			f.Cause = cause.Rule
		}
		if f.effect != rules.Local && f.Level != report.Note && (cause == nil || weight(f.Level) > weight(cause.Level)) {
			cause = f
		}
		if f.Level == report.Must && !f.isAside() && firstMust == nil {
			firstMust = f
		}
	}
}

func mustOnly(f *finding) *finding {
	if f == nil || f.Level != report.Must {
		return nil
	}
	return f
}

// applyAtMost lowers the findings that came from an irregularity. It skips goldens, for which weigh has done that line by line.
func (t *trial) applyAtMost() {
	if t.Scenario == nil || t.Scenario.AtMost == "" {
		return
	}
	for n := range t.findings {
		f := &t.findings[n]
		if strings.HasPrefix(f.Rule, "golden/") {
			continue
		}
		t.lower(&f.Finding, f.exchange)
		// A breach that is lowered must not hide another of the same rule that is not.
		for k := range f.Others {
			other, x := &f.Others[k], t.exchangeNumbered(f.Others[k].Exchange)
			if t.lower(other, x); weight(other.Level) > weight(f.Level) {
				first := report.Finding{Rule: f.Rule, Level: f.Level, Message: f.Message, Expected: f.Expected, Seen: f.Seen}
				if f.exchange != nil {
					first.Exchange = f.exchange.N
				}
				f.Level, f.Message, f.Expected, f.Seen, f.exchange = other.Level, other.Message, other.Expected, other.Seen, x
				*other = first
			}
		}
	}
}

func (t *trial) lower(f *report.Finding, x *sim.Exchange) {
	most := report.Level(t.Scenario.AtMost)
	at := slices.IndexFunc(t.met, func(i irregularity) bool { return t.cameFrom(f.Rule, x, i) })
	if at >= 0 && weight(f.Level) > weight(most) {
		f.Level = most
		t.excuse(f.Rule, "atMost: "+string(most)+", after "+t.met[at].String())
	}
}

func (t *trial) exchangeNumbered(n int) *sim.Exchange {
	if at := slices.IndexFunc(t.Run.Exchanges, func(x *sim.Exchange) bool { return x.N == n }); at >= 0 {
		return t.Run.Exchanges[at]
	}
	return nil
}

// cameFrom reports whether an irregularity came before the breach of a rule at x, and can have led to it.
func (t *trial) cameFrom(rule string, x *sim.Exchange, i irregularity) bool {
	area, _, _ := strings.Cut(rule, "/")
	switch {
	// An exchange that lasts, such as a process, can show a breach long after it began.
	case x != nil && x != i.Exchange && x.Ending != sim.Open && x.Ended.Before(i.Began):
		return false
	case area == "credentials", rule == "outcome/no-crash", rule == "outcome/says-why":
		return false
	case rule == "outcome/no-false-success":
		return t.tookAtItsWord(i)
	case area == "outcome" && rule != "outcome/no-false-failure":
		last := t.lastOfTurn(i)
		return last != nil && !last.Turn.Silent()
	case i.Side == sim.Model:
		return area != "mcp"
	case x == nil, area == "provider", area == "tools":
		return true
	case x.Side != sim.Model:
		return x.Peer == i.Peer
	}
	return slices.ContainsFunc(t.Run.ModelCalls, func(call *view.ModelCall) bool {
		return call.Aim.Server == i.Peer && (call.From.Exchange == x || call.Next != nil && call.Next.Exchange == x)
	})
}

// tookAtItsWord reports whether the irregularity is a last answer that looks like an ending, and the agent passed its text on.
func (t *trial) tookAtItsWord(i irregularity) bool {
	last := t.lastOfTurn(i)
	return last != nil && last.Response.Status == 200 && last.Ending == sim.Complete &&
		last.Answer.Stop != llm.ToolUse && view.Conveys(last.Turn.Exit.Answer, last.Answer.Text())
}

// lastOfTurn returns the request of an irregularity if it is the last attempt of its turn, or else nil.
func (t *trial) lastOfTurn(i irregularity) *view.Inference {
	if last := t.Run.InferenceOf(i.Exchange); last != nil && last == last.Turn.LastAttempt() {
		return last
	}
	return nil
}

// firstIrregularStep returns the step in whose course the first irregularity came; 0 is before the first.
func (t *trial) firstIrregularStep() (number int) {
	for _, step := range t.Run.Steps {
		if !t.met[0].Began.Before(step.Attempts[0].Began) {
			number = step.Number
		}
	}
	return number
}
