package view

import (
	"cmp"
	"slices"

	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/sim"
)

// Turn is one prompt and what came of it.
type Turn struct {
	// Run is the turn as a run of its own. Its inferences, steps, calls and run input are the turn's, and its Exit
	// is how the turn ended. The exchanges, messages and sessions, which outlast a turn, are those of the whole run.
	*Run
	// Number is its place in the conversation, from 1.
	Number int
	// Played is what passed between the user and the agent.
	Played    *sim.Turn
	Questions []*Question
	// Before and After are the same user's turns next to it, or nil.
	Before, After *Turn
	// Process is the exit that followed the turn; nil if the agent went on, or its exit was not seen.
	Process *sim.Exit
}

// Question is a request for approval.
type Question struct {
	*sim.Question
	// Call is the model's call that it is about; nil if there is none like it.
	Call *ModelCall
}

// Interrupted reports whether the user broke into the turn in one of these ways.
func (t *Turn) Interrupted(kinds ...sim.InterruptionKind) bool {
	return t.Played.Interruption != nil && slices.Contains(kinds, t.Played.Interruption.Kind)
}

// Lost reports whether a right agent may forget the turn's prompt: it was cancelled or killed, it failed, or the model
// refused it, and would go on refusing while the prompt stayed.
func (t *Turn) Lost() bool {
	return t.Interrupted(sim.Cancel, sim.Kill) || t.Stop() == Failed || t.Stop() == Cancelled || t.WireStop() == Refusal
}

// Unfinished returns the requests whose answers a cancel or a kill may have kept the agent from acting on: the last
// before it, and any after it. An agent may also take a prompt that comes early for a cancel.
func (t *Turn) Unfinished() []*Inference {
	var at sim.Moment
	switch {
	case t.Interrupted(sim.Cancel, sim.Kill):
		at = t.Played.Interruption.At
	case t.Joined() && t.Stop() == Cancelled:
		at = t.After.Played.At
	default:
		return nil
	}
	loop := only(t.Inferences, func(i *Inference) bool { return i.Role != sim.RoleSide })
	begun := only(loop, func(i *Inference) bool { return i.Began.Before(at) })
	return loop[max(0, len(begun)-1):]
}

// Joined reports whether the turn's loop went on with the next prompt, which came early.
func (t *Turn) Joined() bool {
	last := t.LastAttempt()
	return t.After != nil && t.After.Played.Event != "" && len(t.After.Steps) > 0 && last != nil && (len(last.Calls) > 0 || !last.Answered())
}

// EndedAtDenial reports whether the agent ended the turn because the user did not allow one of the model's last calls.
func (t *Turn) EndedAtDenial() bool {
	last := t.LastAttempt()
	return last != nil && slices.ContainsFunc(last.Calls, (*ModelCall).Withheld)
}

// DeclinedSwitch reports whether the agent, started again with another provider or model, ended the turn in an error
// without asking the model.
func (t *Turn) DeclinedSwitch() bool {
	return t.Before != nil && len(t.Steps) == 0 && t.Stop() == Failed &&
		(t.Given.Provider != t.Before.Given.Provider || t.Given.Model != t.Before.Given.Model)
}

// Withheld reports whether the user was asked about the call, and did not allow it.
func (c *ModelCall) Withheld() bool { return c.Question != nil && c.Question.Decision != sim.Allowed }

// LastTurn returns the last turn, which for the run of a turn is that turn.
func (r *Run) LastTurn() *Turn { return r.Turns[len(r.Turns)-1] }

// StepInTurn returns the request's step, counted from the first of its turn.
func (i *Inference) StepInTurn() int {
	if steps := i.Turn.Steps; len(steps) > 0 && i.Turn.Number > 1 {
		return i.Step - steps[0].Number + 1
	}
	return i.Step
}

func (i *Inference) sameUser(other *Inference) bool {
	return i.Turn.Played.User == other.Turn.Played.User
}

// listTurns makes the turns; divide fills in their runs. With only one prompt, that comes from the run input and the
// result from the exit.
func (r *Run) listTurns() {
	played := r.Transcript.Turns
	if len(played) == 0 {
		played = []*sim.Turn{{Prompt: r.Given.Prompt}}
		if exit := r.Exit; exit != nil && (exit.Result != nil || exit.Answer != "") {
			played[0].Results = []sim.Result{{JSON: exit.Result, Answer: exit.Answer, Code: exit.Code, At: exit.At}}
		}
	}
	latest := map[string]*Turn{}
	for n, p := range played {
		t := &Turn{Number: n + 1, Played: p, Before: latest[p.User], Process: p.Exit}
		if t.Before != nil {
			t.Before.After = t
		}
		r.Turns, latest[p.User] = append(r.Turns, t), t
	}
	r.LastTurn().Process = r.Exit
}

// turnOf returns the turn to which the model stub assigned a request, or else the last that had begun by then.
func (r *Run) turnOf(x *sim.Exchange) *Turn {
	if n := x.Note.Turn; n >= 1 && n <= len(r.Turns) {
		return r.Turns[n-1]
	}
	for _, t := range slices.Backward(r.Turns) {
		if t.Played.At.Before(x.Began) {
			return t
		}
	}
	return r.Turns[0]
}

// divide gives each turn its run.
func (r *Run) divide() {
	if len(r.Transcript.Turns) == 0 {
		r.Turns[0].Run = r
		return
	}
	input := r.Input
	for n, t := range r.Turns {
		if t.Played.Input != nil {
			input = t.Played.Input
		}
		own, transcript := *r, *r.Transcript
		transcript.Input, transcript.Exit = input, t.ending(r.Turns[n:])
		own.Transcript, own.Turns, own.Given = &transcript, []*Turn{t}, runinput.Read(input)
		own.Given.Prompt = t.Played.Prompt
		own.Inferences = only(r.Inferences, func(i *Inference) bool { return i.Turn == t })
		own.Steps = only(r.Steps, func(s *Step) bool { return s.Attempts[0].Turn == t })
		own.ModelCalls = only(r.ModelCalls, func(c *ModelCall) bool { return c.From.Turn == t })
		own.ToolCalls = only(r.ToolCalls, func(c *ToolCall) bool {
			return c.Cause != nil && c.Cause.From.Turn == t || c.Cause == nil && r.turnOf(c.Exchange) == t
		})
		own.compactions = func() []*Inference { return only(r.Compactions(), func(i *Inference) bool { return i.Turn == t }) }
		t.Run = &own
		for _, asked := range t.Played.Questions {
			t.Questions = append(t.Questions, r.ReadQuestion(t, asked))
		}
	}
}

func only[T any](all []T, keep func(T) bool) []T {
	return slices.DeleteFunc(slices.Clone(all), func(item T) bool { return !keep(item) })
}

// ending returns how the turn ended, as the exit of an agent that had only this turn. Rest is the turns from it on.
func (t *Turn) ending(rest []*Turn) *sim.Exit {
	at := slices.IndexFunc(rest, func(later *Turn) bool { return later.Process != nil })
	if at < 0 {
		return nil
	}
	exit := *rest[at].Process
	exit.Result, exit.Answer = nil, ""
	if len(t.Played.Results) == 0 {
		return &exit
	}
	result := t.Played.Results[0]
	// The exit status follows the last result.
	if at > 0 || exit.Killed != "" {
		exit.Code, exit.Killed = 0, ""
	}
	exit.Result, exit.Answer, exit.Code, exit.At = result.JSON, result.Answer, cmp.Or(result.Code, exit.Code), result.At
	return &exit
}
