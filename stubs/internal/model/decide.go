package model

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

const (
	bytesPerToken = 4
	// mostReplays ends the run of an agent whose history never moves on.
	mostReplays = 5
)

// reply is what the stub will send for a request. It has an answer, a failure, or for a stream's error both.
type reply struct {
	*incoming
	note    sim.Note
	answer  *llm.Answer
	failure *llm.Failure
	fault   *scenarios.ModelFault
	// manner is the turn whose pace and style the reply has.
	manner *turn
	// retry says that an earlier answer for this step was begun.
	retry bool
}

var plainManner = newTurn(&scenarios.Turn{})

func (s *Stub) decide(p *progress, in *incoming) *reply {
	r := p.read(in)
	out := &reply{incoming: in, manner: plainManner}
	out.note.Role, out.note.Step = p.assign(r)
	step := out.note.Step
	if len(s.scripts) > 1 && out.note.Role != sim.RoleSide {
		out.note.Turn = p.script.number
	}
	if out.note.Role == sim.RoleStep {
		out.note.Reachable = s.reachable(p, r)
		p.lead, p.leadStep = r.outline, step
		p.notePart(r, &out.note)
	}
	if out.note.Role == sim.RoleSummary {
		p.at(step).summaryClosing = r.closing
	}
	if out.failure = s.refusal(p, r); out.failure != nil || s.overflows(p, r, out) {
		return out
	}
	switch out.note.Role {
	case sim.RoleStep:
		s.playStep(p, r, out)
	case sim.RoleSummary:
		s.playSummary(p, r, out)
	default:
		p.playSide(r, out)
	}
	if out.answer != nil {
		p.account(r, out)
	}
	return out
}

func (s *Stub) refusal(p *progress, r *reading) *llm.Failure {
	if failure := s.checkKey(r.provider, r.raw); failure != nil || s.options.Lenient {
		return failure
	}
	for _, objection := range r.provider.Check(r.sent, p.ledger) {
		// A stub without memory cannot tell a turn that its script paused from a prefill.
		mayBePaused := p.blind && objection.Ground == llm.NoPrefill &&
			slices.ContainsFunc(s.script.turns, func(t *turn) bool { return llm.Stop(t.Stop) == llm.PauseTurn })
		if !objection.Disputed && !mayBePaused {
			return &objection.Failure
		}
	}
	return nil
}

// overflows refuses a request that is beyond the window, unless it asks the provider to make room.
func (s *Stub) overflows(p *progress, r *reading, out *reply) bool {
	window := p.script.window
	if window == 0 || r.inputTokens <= window || s.options.Lenient || r.request.ServerCompaction || r.request.Truncates {
		return false
	}
	failure := r.provider.Overflowed(r.inputTokens, window)
	out.failure, out.note.Fault = &failure, stubfault.Overflow.Fault()
	if out.note.Role == sim.RoleStep {
		p.at(out.note.Step).overflowed = true
	}
	if fixed := r.inputTokens - r.tokens; fixed > window/2 && out.note.Role != sim.RoleSide {
		out.note.Hidden = true
		out.note.Miss = fmt.Sprintf("the agent's system prompt and tools take %d tokens of the scenario's window of %d", fixed, window)
	}
	return true
}

func (s *Stub) playStep(p *progress, r *reading, out *reply) {
	step := out.note.Step
	t, here := p.script.turn(step), p.at(step)
	switch {
	case out.note.Miss != "":
	case t == nil:
		out.note.Miss = fmt.Sprintf("the script ends at step %d", p.script.last)
	case here.answers >= mostReplays:
		out.note.Miss = fmt.Sprintf("step %d was answered %d times, and its answer never came back in the history", step, here.answers)
	}
	if out.note.Miss != "" {
		p.giveUp(r, out)
		return
	}
	c := &composer{progress: p, reading: r, turn: t, stamp: stamp{ofStep, step, here.attempts + 1}}
	if c.obey(out) {
		return
	}
	if search := c.search(); search != nil {
		out.note.Role, out.answer = sim.RoleReach, search
		return
	}
	here.attempts++
	out.manner, out.retry = t, here.attempts > 1
	draft := c.compose(t.parts)
	// A request that gets no part of the turn may be a side request after all, and must not use up its faults.
	// An agent that went on with a broken attempt's call is not retrying, and would get that call without end.
	if !draft.empty && r.salvaged != step {
		s.spoil(&here.step, t.Faults, r, out)
	}
	if out.failure != nil && out.failure.Kind == llm.Overflow {
		here.overflowed = true
	}
	if out.fault != nil && cutOf(out.fault) == "" {
		return
	}
	if out.fault != nil && len(out.fault.Instead) > 0 {
		draft = c.compose(out.fault.Instead)
	}
	if len(draft.aims) == 0 {
		c.conclude(&draft)
	}
	out.answer = newAnswer(r, c.stamp, draft.blocks, draft.stop)
	out.note.Calls, out.note.Miss, out.note.Hidden, out.note.Form = draft.aims, draft.miss, draft.hidden, draft.form
	if out.fault == nil {
		here.said, here.called = out.answer.Text(), map[string]bool{}
		for _, call := range out.answer.Calls() {
			here.called[call.Name] = true
		}
		here.answers++
		p.owed = max(p.owed, step+1)
	}
}

// giveUp answers with the reason why the step cannot be played, in a form on which the agent can end.
func (p *progress) giveUp(r *reading, out *reply) {
	p.asides++
	d, s := draft{blocks: say(missText(out.note.Miss)), stop: llm.EndTurn}, stamp{ofAside, out.note.Step, p.asides}
	r.inForm(&d, s, r.closingTool(p.script.finish))
	out.answer, out.note.Form = newAnswer(r, s, d.blocks, d.stop), d.form
}

func (s *Stub) playSummary(p *progress, r *reading, out *reply) {
	step := out.note.Step
	spec := cmp.Or(p.script.summaryBefore(step), &scenarios.Summary{})
	s.spoil(&p.at(step).summary, spec.Faults, r, out)
	if out.fault != nil && cutOf(out.fault) == "" {
		return
	}
	if p.compactsAlone(r) {
		out.answer = p.aside(r, step, []llm.Block{p.script.serverSummary(step)})
		out.answer.Stop = llm.Compacted
		return
	}
	blocks := s.script.summaryBlocks(spec, step)
	if out.fault != nil && len(out.fault.Instead) > 0 {
		c := &composer{progress: p, reading: r, turn: plainManner, stamp: stamp{ofAside, step, p.asides + 1}}
		blocks = c.compose(out.fault.Instead).blocks
	}
	out.answer = p.aside(r, step, blocks)
	out.answer.Stop = cmp.Or(llm.Stop(spec.Stop), llm.EndTurn)
}

// aside returns an answer that is no part of the script.
func (p *progress) aside(r *reading, step int, blocks []llm.Block) *llm.Answer {
	p.asides++
	return newAnswer(r, stamp{ofAside, step, p.asides}, blocks, llm.EndTurn)
}

// account gives the answer its token counts, and remembers it as its provider would.
func (p *progress) account(r *reading, out *reply) {
	usage := llm.Usage{CacheReported: true, Output: 1}
	for _, block := range out.answer.Blocks {
		usage.Output += (len(block.Text) + len(block.Name) + len(block.Args)) / bytesPerToken
	}
	usage.CacheRead, usage.CacheWrite, usage.LongWrite = p.cache.use(r.provider.Traits().Cache, r.request, r.inputTokens)
	usage.Input = r.inputTokens - usage.CacheRead - usage.CacheWrite
	if u := out.manner.Usage; u != nil {
		usage = llm.Usage{Input: u.Input, CacheRead: u.CacheRead, CacheWrite: u.CacheWrite, Output: u.Output, CacheReported: true}
	}
	out.answer.Usage = usage
	if out.fault == nil {
		p.ledger.Add(r.sent, out.answer)
	}
}

func say(text string) []llm.Block { return []llm.Block{{Kind: llm.Text, Text: text}} }

func missText(miss string) string { return "I cannot go on: " + miss + "." }
