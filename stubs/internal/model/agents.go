package model

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// This file plays several agents: one that a task is handed to, and one that is used as a tool.
// The script has all their steps in one list. Within one agent's part, the history gives the step as usual. This file
// finds it at the seams, where the script passes from one agent to another.

// part is a run of steps by a sub-agent, or by an agent that was handed the task.
type part struct {
	name string
	// named says that the scenario gave the name, which otherwise is that of a handoff's tool.
	named bool
	// entry is its first step, and caller the step whose call began it.
	entry, caller int
	// back is the step at which the caller goes on, or 0 after a handoff.
	back int
}

// cast returns the part of each step of the script's turn. The first agent's steps have none.
func (sc *script) cast() map[int]*part {
	parts, implied := map[int]*part{}, ""
	// open are the parts whose agents have not ended, and ended those that wait to learn who goes on.
	open, ended := []*part{{name: sc.turn(sc.first).Agent}}, []*part(nil)
	for step := sc.first + 1; step <= sc.last; step++ {
		own, top := sc.ownCalls(step-1), open[len(open)-1]
		named := sc.turn(step).Agent != ""
		if at := slices.IndexFunc(own, isHandoff); at >= 0 && !named && !top.named {
			implied = own[at].Builtin
		}
		name := cmp.Or(sc.turn(step).Agent, implied)
		switch at := slices.IndexFunc(open, func(p *part) bool { return p.name == name }); {
		case name == top.name:
		case len(own) > 0:
			open = append(open, &part{name: name, named: named, entry: step, caller: step - 1})
		case at >= 0:
			for _, p := range slices.Concat(open[at+1:], ended) {
				p.back = step
			}
			open, ended = open[:at+1], nil
		case len(open) > 1: // one answer called on both
			ended, open[len(open)-1] = append(ended, top), &part{name: name, named: named, entry: step, caller: top.caller}
		}
		if len(open) > 1 {
			parts[step] = open[len(open)-1]
		}
	}
	return parts
}

func (sc *script) ownCalls(step int) []*scenarios.Call {
	return slices.DeleteFunc(slices.Clone(sc.turn(step).calls), func(call *scenarios.Call) bool { return call.Builtin == "" })
}

// isHandoff knows the names that frameworks give to the tool that hands a task over.
func isHandoff(call *scenarios.Call) bool {
	return strings.HasPrefix(call.Builtin, "transfer_") || strings.HasPrefix(call.Builtin, "handoff")
}

// identify tells agents apart by their tools and their prompts, which may begin alike and may tell the time.
func (r *reading) identify() uint64 {
	sum := maphash.String(seed, strings.Join(strings.FieldsFunc(r.systemText(), unicode.IsDigit), ""))
	for i := range r.request.Tools {
		sum += maphash.String(seed, r.request.Tools[i].Name)
	}
	return sum
}

// isCaller reports whether a request is from the agent that began a part.
func (p *progress) isCaller(r *reading, of *part) bool {
	if p.blind {
		return r.tools.builtin(p.script.ownCalls(of.caller)[0].Builtin) != nil
	}
	return r.identify() == p.peek(of.caller).agent
}

// atSeam returns the step of a request that begins another agent's part, or that resumes the caller after one. Otherwise
// it returns 0.
func (p *progress) atSeam(r *reading) (step int) {
	if len(p.script.parts) == 0 || p.script.scriptedSide(r) != nil {
		return 0
	}
	if next := p.script.parts[r.step]; next != nil && next.entry == r.step && next.back != 0 && r.step == next.caller+1 {
		if here := p.peek(r.step); p.isCaller(r, next) || here.answers > 0 && r.rank >= rankOwnTools && r.identify() != here.agent {
			return next.back
		}
	}
	best := 0
	for entry := r.step + 1; entry <= p.script.last; entry++ {
		if next := p.script.parts[entry]; next != nil && next.entry == entry && r.step <= next.caller {
			if fit := p.fitOf(r, next); fit > best {
				step, best = entry, fit
			}
		}
	}
	return step
}

// fitOf says how well a request whose history lacks the call fits the start of a part; 0 is not at all.
func (p *progress) fitOf(r *reading, next *part) int {
	here, called := p.peek(next.entry), p.script.wasCalledOn(r, next)
	same := len(here.claims) > 0 && r.identify() == here.agent
	switch {
	case p.isCaller(r, next), !called && r.rank < rankOffers && p.script.soundsLikeSide(head(r.systemText(), introduction)):
		return 0
	case p.blind:
		if !called && p.asksForVerdict(r) {
			return 0
		}
	case here.answers >= p.peek(next.caller).answers:
		// Either this is a retry, or the earlier request here was really a side request.
		if len(here.claims) > 0 && len(p.peek(next.entry+1).claims) == 0 && (same || r.rank > here.best.rank) {
			return 1
		}
		return 0
	}
	switch {
	case called:
		return 5
	case same:
		return 4
	case len(here.claims) == 0:
		return 3
	}
	return 2
}

// wasCalledOn reports whether a request holds an argument of the call that names the part's agent.
func (sc *script) wasCalledOn(r *reading, next *part) bool {
	for _, call := range sc.ownCalls(next.caller) {
		args := sc.argsOf(call, next.caller)
		if next.name == "" || !strings.Contains(squash(call.Builtin+args), squash(next.name)) {
			continue
		}
		for _, value := range gjson.Parse(args).ForEach {
			holds := func(it item) bool { return it.Kind == llm.Text && !it.byModel && strings.Contains(it.Text, value.Str) }
			if value.Str != "" && slices.ContainsFunc(r.items, holds) {
				return true
			}
		}
	}
	return false
}

// asksPastItsEnd reports whether an agent that was used as a tool goes on after its last step.
func (p *progress) asksPastItsEnd(r *reading) bool {
	last := p.script.parts[r.step-1]
	return last != nil && last.back != 0 && p.script.parts[r.step] != last && len(p.script.ownCalls(r.step-1)) == 0 &&
		!p.blind && r.identify() == p.peek(r.step-1).agent && !p.isCaller(r, last)
}

// notePart says whose history a step is in, and notes a miss if an agent of the script never got its turn.
func (p *progress) notePart(r *reading, note *sim.Note) {
	if len(p.script.parts) == 0 || p.blind {
		return
	}
	p.at(note.Step).agent = r.identify()
	for step := p.script.first; step < note.Step; step++ {
		if skipped := p.script.parts[step]; skipped != nil && skipped.back == note.Step && len(p.peek(skipped.entry).claims) == 0 {
			note.Miss = fmt.Sprintf("step %d is for the agent %s, which never asked the model", skipped.entry, skipped.name)
		}
	}
	switch own := p.script.parts[note.Step]; {
	case own == nil:
	case p.peek(own.entry).agent != p.peek(own.caller).agent:
		note.Conversation, note.Nested = own.entry, own.back != 0
	case own.named:
		note.Miss = fmt.Sprintf("step %d is for the agent %s, but was asked for with the prompt and the tools of step %d", own.entry, own.name, own.caller)
	}
}

// beginChat starts the script afresh when a client that may hold any number of chats has ended one, and begins the next.
func (p *progress) beginChat(r *reading) {
	first := p.peek(p.script.first)
	if !p.script.anyPrompt || r.marked || p.peek(p.script.last).answers == 0 || r.system != first.best.system || r.rank < min(first.best.rank, rankOffers) {
		return
	}
	for _, here := range p.places {
		*here = place{attempts: here.attempts, step: here.step, summary: here.summary}
	}
	p.owed, p.leadStep = 0, 0
}
