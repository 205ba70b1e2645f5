package judge

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/golden"
	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// point is the evidence for a pass, or the reason why there is none. At most one field is set.
type point struct {
	// reached says where the run got to.
	reached string
	// quit says that the agent ended before the point, for no reason that the stubs gave it.
	quit bool
	// doubt says why the run shows nothing, though the agent may not be to blame.
	doubt string
}

// findPoint says whether the run got far enough to pass: to the end of the script, or to something at which a correct
// agent may stop, such as a 401 from the model.
func (t *trial) findPoint() point {
	run, s := t.Run, t.Scenario
	if s == nil {
		return pointOfRecording(run)
	}
	if p, settled := t.pointOfConversation(); settled && (p.doubt != "" || t.miss() == "") {
		return p
	}
	miss, last := t.miss(), run.LastAttempt()
	// A golden, a variation or an expectation says which other runs are correct.
	allowed := len(t.Goldens)+len(t.OwnGoldens)+len(s.Varies) > 0 || s.AtMost != "" || t.expectsEarlyEnd()
	// A finding of level should can explain an early end. If it is a rule's, the agent failed on something that a stub sent.
	explains := func(f finding) bool {
		return f.effect != rules.Local && (f.Level != report.Note || f.waived && passesOver[f.Rule] == nil)
	}
	explained := slices.ContainsFunc(t.findings, explains)
	stumbled := slices.ContainsFunc(t.findings, func(f finding) bool { return explains(f) && rules.Find(f.Rule) != nil })
	harm := slices.IndexFunc(t.met, func(i irregularity) bool { return i.harmful })
	// If the scenario scripts a fault or an oddity, a run that never met it has not reached the point.
	short := isScripted(s) && len(t.met) == 0
	switch {
	case len(run.Exchanges) == 0 && run.Exit == nil:
		return point{doubt: "no request came: does the agent use the addresses in the run input?"}
	case t.unaskedSide() != "":
		return point{doubt: "the scenario scripts an answer to a side request with " + view.Excerpt(t.unaskedSide()) + ", but the agent sent no such request"}
	case miss != "" && !allowed && !explained:
		return point{doubt: miss}
	case miss == "" && t.playedToEnd() && harm >= 0:
		return point{reached: t.met[harm].String() + ", and the end of the script"}
	case miss == "" && t.playedToEnd():
		return t.pointOfScript()
	case run.WireStop() != view.EndTurn:
		return point{reached: fmt.Sprintf("the stop %s at step %d", run.WireStop(), last.Step)}
	case run.Exit == nil && (!allowed || harm < 0):
		return point{doubt: cmp.Or(miss, "the traffic ends before the model's last answer")}
	case harm >= 0 && last == nil && t.met[len(t.met)-1].unseen() && !t.blamesDeadServer():
		return point{doubt: "the agent stopped " + t.progress() + ", and nothing shows that it tried to reach " + t.met[harm].String()}
	case harm >= 0:
		return point{reached: t.met[harm].String()}
	case !short && t.expectsEarlyEnd() && (last != nil || t.expectsRefusal() || len(s.Side) > 0):
		return point{reached: "the ending that the scenario expects"}
	case last != nil && miss == "" && !isScripted(s) && (allowed || explained):
		return point{reached: fmt.Sprintf("step %d, at which the agent stopped", last.Step)}
	case len(t.met) > 0 && (explained || allowed && (last != nil || t.mayStopEarly())):
		return point{reached: t.met[0].String()}
	case last != nil || stumbled || len(t.met) > 0 && s.Source == "" || run.Given.Host.Budget != nil:
		// The rules judge why an agent leaves its loop. A generated scenario may list tools that a correct agent refuses, and a
		// budget may run out while the agent connects.
		return point{doubt: cmp.Or(miss, "the agent stopped "+t.progress()+", before it got to what the scenario tests")}
	}
	return point{quit: true}
}

// pointOfScript handles a run that got to the end of the script with no harmful fault. An unplayed fault on an optional
// request, such as prompts/list, still passes. One on tools/call is inconclusive, since the script should have led to it.
func (t *trial) pointOfScript() point {
	if len(t.met) > 0 {
		return point{reached: t.met[0].String() + ", and the end of the script"}
	}
	reached := "the end of the script"
	if turns := len(t.Run.Turns); turns > 1 {
		reached += fmt.Sprintf(", after %d turns", turns)
	}
	for _, server := range t.Scenario.Servers {
		if server.OAuth != nil && !slices.ContainsFunc(t.Run.Exchanges, func(x *sim.Exchange) bool { return x.Peer == server.Name }) {
			return point{doubt: "no request went to server " + server.Name + ", so the agent was never asked to log in"}
		}
		for _, fault := range server.Faults {
			unplayed := fmt.Sprintf("the fault on %s of server %s was never played", fault.On, server.Name)
			if fault.On == "tools/call" {
				return point{doubt: unplayed + ": too few calls went to that server"}
			}
			reached += "; " + unplayed
		}
	}
	return point{reached: reached}
}

// pointOfRecording makes a recording with no model or MCP traffic inconclusive. So is a scenario's transcript in which the
// agent never asked the model, unless a fault explains that.
func pointOfRecording(run *view.Run) point {
	faulted := slices.ContainsFunc(run.Exchanges, func(x *sim.Exchange) bool { return x.Note.Fault.Harmful() })
	switch {
	case len(run.Inferences)+len(run.Messages) == 0 && !faulted:
		return point{doubt: "it has no request to a model and no MCP message"}
	case run.Captured.Scripted && len(run.Steps) == 0 && !faulted:
		return point{doubt: "the agent never asked the model"}
	}
	return point{reached: fmt.Sprintf("the end of the recording (requests to the model: %d, MCP messages: %d)", len(run.Inferences), len(run.Messages))}
}

var connectionWords = regexp.MustCompile(`(?i)refused|connect|unreachable|fetch failed`)

// blamesDeadServer reports whether the agent's output mentions a dead server. A refused connection leaves no other trace.
func (t *trial) blamesDeadServer() bool {
	if t.Run.Exit == nil {
		return false
	}
	words := string(t.Run.Exit.Result) + t.Run.Exit.Answer + t.Run.Exit.Stderr
	return connectionWords.MatchString(words) || slices.ContainsFunc(t.met, func(i irregularity) bool { return strings.Contains(words, i.Peer) })
}

// unaskedSide returns the `when` of a scripted side answer that no request got, or "".
func (t *trial) unaskedSide() string {
	for _, side := range t.Scenario.Side {
		if !slices.ContainsFunc(t.Run.Inferences, func(i *view.Inference) bool { return i.Note.Side == side.When }) {
			return side.When
		}
	}
	return ""
}

// miss says why a step could not be played as scripted, or "".
func (t *trial) miss() string {
	for _, step := range t.Run.Steps {
		if miss := step.Last().Note.Miss; miss != "" {
			return miss
		}
	}
	return ""
}

// slowStart says why the run shows nothing, if the deadline that the scenario gave the agent may have run out while it
// connected to a healthy server, as it does on a busy machine. Otherwise it returns "".
func (t *trial) slowStart() string {
	run := t.Run
	deadline := time.Duration(run.Given.RequestTimeoutMs) * time.Millisecond
	if deadline == 0 || len(t.met) > 0 || len(run.Steps) == 0 {
		return ""
	}
	if first := run.Steps[0].Last(); first.Note.Miss == "" || first.Began.Time < deadline {
		return ""
	}
	for _, server := range t.Scenario.Servers {
		if len(server.Tools) > 0 && !slices.ContainsFunc(run.Listed, func(tool *view.ListedTool) bool { return tool.Server == server.Name }) {
			return fmt.Sprintf("the agent took longer to start than its requestTimeoutMs of %s, and went on without server %s", deadline, server.Name)
		}
	}
	return ""
}

// playedToEnd reports whether the model gave the script's last answer, or an earlier one that ends the task.
func (t *trial) playedToEnd() bool {
	step := t.Run.Step(0)
	if step == nil || !step.Last().Answered() || step.Last().Note.Nested {
		return false
	}
	answer := step.Last().Answer
	return turnAt(t.Scenario, step.Number+1) == nil || answer.Stop == llm.EndTurn && len(answer.Calls()) == 0
}

// expectsEarlyEnd reports whether the scenario expects a failure, a limit, or fewer steps than its script has.
func (t *trial) expectsEarlyEnd() bool {
	return slices.ContainsFunc(tiers(t.Scenario), func(e tier) bool {
		fewer := e.Steps != nil && e.Steps.Max != nil && turnAt(t.Scenario, *e.Steps.Max+1) != nil
		return e.Visible || fewer || slices.ContainsFunc(e.Stop, func(stop string) bool { return stop != view.EndTurn })
	})
}

// expectsRefusal reports whether the scenario tests that the agent rejects its run input.
func (t *trial) expectsRefusal() bool {
	e := t.Scenario.Expect
	return len(t.Scenario.Input) > 0 && !isScripted(t.Scenario) && (e.Visible || slices.Equal(e.Stop, []string{view.Failed}))
}

// mayStopEarly reports whether the scenario lets an agent end before it has asked the model.
func (t *trial) mayStopEarly() bool {
	return t.Scenario.AtMost != "" || t.variationOf(golden.Behaviour, "step 1 is answered") != nil
}

func (t *trial) progress() string {
	switch step := t.Run.Step(0); {
	case step != nil:
		return fmt.Sprintf("at step %d", step.Number)
	case len(t.Run.Exchanges) > 0:
		return "without asking the model"
	}
	return "without any request"
}

// quitting is the finding of an agent that ended before the point.
func (t *trial) quitting() finding {
	expected, seen := "the run to continue until the scenario's scripted fault, or to the end of its script", "it ended "+t.progress()
	seen += fmt.Sprintf(", with exit status %d", t.Run.Exit.Code)
	return finding{Finding: report.Finding{
		Rule: "expect/point", Level: report.Must, Requirement: "the agent gets as far as what the scenario tests",
		Message: message(expected, seen), Expected: expected, Seen: seen,
	}}
}
