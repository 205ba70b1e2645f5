package user

import (
	"cmp"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/internal/launch"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// asked decides on a question, unless the turn is to be held at it.
func (p *player) asked(t *turn, event launch.Event) {
	q := &sim.Question{ID: event.Question.ID, Tool: event.Question.Tool, Args: event.Question.Args, CallID: event.Question.CallID, At: event.At}
	t.Questions = append(t.Questions, q)
	call := p.callOf(t, q)
	if call == nil {
		p.after(beat, func() { p.answer(t, q, sim.Allowed) })
		return
	}
	// The call may be of another turn than the question: one that was killed, or one whose prompt came early.
	of, tool := p.turns[call.From.Turn.Number-1], p.keyOf(call.Aim)
	decide := sync.OnceFunc(func() {
		decision, until := decisionOn(of.script.Acts, tool, call.Aim.Args)
		go func() {
			p.World.Await(p.ctx, until)
			p.after(beat, func() { p.answer(t, q, decision) })
		}()
	})
	name := "asked " + string(tool)
	p.World.Fire(name)
	if at := slices.IndexFunc(of.stops, func(s *stop) bool { return s.event == name && !s.met }); at >= 0 && of.open() {
		if _, event := of.script.Interruption(); event != name {
			of.stops[at].release = decide
		}
		p.meet(of, of.stops[at])
		return
	}
	decide()
}

// reading is the run as it was decoded for the latest question. An answer may have thousands of calls to ask about.
type reading struct {
	run          *view.Run
	turn         *turn
	modelChanges int
}

// callOf returns the call that a turn's latest question is about, as the judge will find it, or nil.
func (p *player) callOf(t *turn, q *sim.Question) *view.ModelCall {
	changes := p.World.ModelChanges()
	if read := p.read; read.turn == t && t == p.turns[len(p.turns)-1] && read.modelChanges == changes {
		return read.run.ReadQuestion(read.run.LastTurn(), q).Call
	}
	transcript := p.World.SoFar()
	for _, each := range p.turns {
		transcript.Turns = append(transcript.Turns, each.Turn)
	}
	p.read = reading{view.Of(transcript), t, changes}
	questions := p.read.run.Turns[slices.Index(p.turns, t)].Questions
	return questions[len(questions)-1].Call
}

// keyOf returns the name by which the scenario knows a tool.
func (p *player) keyOf(aim sim.Aim) scenarios.ToolRef {
	for _, server := range p.Scenario.Servers {
		for _, tool := range server.Tools {
			if server.Name == aim.Server && cmp.Or(tool.ListedAs, tool.Name) == aim.Tool {
				return scenarios.ToolRef(server.Name + "/" + tool.Name)
			}
		}
	}
	return scenarios.ToolRef(aim.Server + "/" + aim.Tool)
}

func decisionOn(acts scenarios.Acts, tool scenarios.ToolRef, args string) (_ sim.Decision, until []string) {
	picks := func(d scenarios.Decision) bool {
		return d.Tool == tool && (len(d.Args) == 0 || view.Holds(args, string(d.Args)))
	}
	if at := slices.IndexFunc(acts.Deny, picks); at >= 0 {
		return sim.Denied, acts.Deny[at].Until
	}
	if at := slices.IndexFunc(acts.Allow, picks); at >= 0 {
		until = acts.Allow[at].Until
	}
	return sim.Allowed, until
}

// answer gives a decision, unless the question was withdrawn.
func (p *player) answer(t *turn, q *sim.Question, decision sim.Decision) {
	cut := t.Interruption
	if p.ending || t.Exit != nil || q.Decision != "" || cut != nil && cut.Released.Seq == 0 && t.open() || cut != nil && q.At.Before(cut.At) && !t.open() {
		return
	}
	q.Decision, q.Answered = decision, p.World.Now()
	p.session.Answer(q.ID, decision == sim.Allowed)
}

// denyOpen frees an agent that ignored a cancel, and still waits for its answers.
func (p *player) denyOpen(t *turn) {
	for _, q := range t.Questions {
		p.answer(t, q, sim.Denied)
	}
}
