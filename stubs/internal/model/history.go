package model

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/scenarios"
)

// item is one block of a history.
type item struct {
	*llm.Block
	byModel bool
	// bySystem says that it is in a system message within the history.
	bySystem bool
}

func flatten(request *llm.Request) []item {
	count := 0
	for _, message := range request.Messages {
		count += len(message.Blocks)
	}
	items := make([]item, 0, count)
	for _, message := range request.Messages {
		for i := range message.Blocks {
			items = append(items, item{&message.Blocks[i], message.Role == llm.Assistant, message.Role == llm.System})
		}
	}
	return items
}

// trail is what a history shows of the script.
type trail struct {
	// step is the step that comes next.
	step int
	// marked says that the history holds something that the stub gave out.
	marked bool
	// resumes is the step before which the latest summary in it was made, or 0.
	resumes int
	// searches is how often the stub has searched for the tools of the next step.
	searches int
	// salvaged is the step at which a call of a broken attempt was kept though the turn has none, or 0.
	salvaged int
	// quotes says that tool results occur in it as plain text.
	quotes bool
}

// follow reads the trail: first by the ids and nonces that the stub gave out, then, for the turns
// that leave none, by what the model is shown to have said after the last of them.
func (p *progress) follow(request *llm.Request, items []item) trail {
	t := trail{step: p.script.first}
	after := -1
	reach := func(step, at int) {
		if step > p.script.last+1 {
			return // it is of a later turn
		}
		if step > t.step {
			t.searches = 0
		}
		if step >= t.step {
			t.step, after, t.marked = step, at, true
		}
	}
	if s, ok := readStamp(request.PreviousID); ok && s.kind != ofAside && p.blind {
		reach(s.next(), -1)
	}
	for i := range request.System {
		if step := p.script.readNonces(&request.System[i], &t); step > 0 {
			reach(step, -1)
		}
	}
	for at, it := range items {
		if it.Kind != llm.Call && it.Kind != llm.Result {
			if step := p.script.readNonces(it.Block, &t); step > 0 {
				reach(step, at)
			}
		} else if s, ok := readStamp(it.ID); ok {
			next := s.next()
			if p.script.isSalvage(s) {
				next, t.salvaged = s.step, s.step
			}
			if s.step >= p.script.first {
				reach(next, at)
			}
			if s.kind == ofReach && s.step == t.step {
				t.searches = max(t.searches, s.attempt)
			}
		}
	}
	if !t.marked {
		// What comes before the prompt is an earlier conversation.
		after = slices.IndexFunc(items, func(it item) bool { return !it.byModel && p.script.isPrompt(it.Text) })
	}
	if after < 0 && !t.marked {
		after = slices.IndexFunc(items, func(it item) bool { return !it.byModel && strings.Contains(it.Text, p.script.prompt) })
	}
	// The calls that follow a summary are a round that was kept, as long as the step after it has had no answer.
	keptRound := t.resumes == t.step && !p.blind && p.peek(t.step).answers == 0
	for rest := items[after+1:]; !keptRound && p.script.turn(t.step) != nil; {
		if beyond, found := p.skipTurn(t.step, rest); found {
			rest, t.step, t.marked, t.searches = beyond, t.step+1, true, 0
		} else if later := p.laterStepIn(rest, t.step); later > 0 {
			t.step = later
		} else {
			break
		}
	}
	return t
}

// laterStepIn returns the first step after one whose call is among the items, or 0. A filter may have dropped those before it.
func (p *progress) laterStepIn(items []item, step int) int {
	for step++; step < p.owed; step++ {
		if slices.ContainsFunc(items, p.peek(step).gave) {
			return step
		}
	}
	return 0
}

// gave reports whether an item is a call of the step's answer that has lost its id, as far as its name tells.
func (here *place) gave(it item) bool {
	if it.Kind != llm.Call || !here.called[it.Name] {
		return false
	}
	_, stamped := readStamp(it.ID)
	return !stamped
}

// isSalvage reports whether a broken attempt made a call in place of a turn without calls, which is then still owed.
func (sc *script) isSalvage(s stamp) bool {
	differs := func(fault scenarios.ModelFault) bool { return len(fault.Instead) > 0 }
	t := sc.turn(s.step)
	return s.kind == ofStep && t != nil && len(t.calls) == 0 && slices.ContainsFunc(t.Faults, differs)
}

// readNonces notes the nonces of a block in the trail, and returns the step at which a summary in it resumes, or 0.
func (sc *script) readNonces(block *llm.Block, t *trail) (step int) {
	if block.Kind == llm.Compaction {
		step = sc.resumptions()[block.Signature]
	}
	for _, nonce := range mark.Nonces(block.Text) {
		resumes := sc.resumptions()[nonce]
		step, t.quotes = max(step, resumes), t.quotes || resumes == 0
	}
	t.resumes = max(t.resumes, step)
	return step
}

// skipTurn returns what follows a step's answer in the items, if they hold that answer.
func (p *progress) skipTurn(step int, items []item) (rest []item, found bool) {
	t := p.script.turn(step)
	switch {
	case len(t.calls) > 0:
		if !p.blind && p.peek(step).attempts == 0 {
			return nil, false
		}
		return p.skipCalls(step, items)
	case !p.blind && p.peek(step).answers == 0:
		// The text of an attempt that broke off may be in the history, and the turn is still owed.
		return nil, false
	case t.lastText == "":
		// An empty answer leaves no trace, so here alone it counts that it was given.
		asksAgain := !p.blind || slices.ContainsFunc(items, func(it item) bool { return it.Kind == llm.Text })
		return items, asksAgain && step < p.script.last
	}
	text, said := p.script.fill(t.lastText, step), p.peek(step).said
	at := slices.IndexFunc(items, func(it item) bool {
		// The text may have been sent inside a value.
		typed := strings.HasPrefix(it.Text, "{") && (it.Text == said || squash(text) != "" && strings.Contains(squash(it.Text), squash(text)))
		return it.byModel && (typed || strings.Contains(it.Text, text))
	})
	return items[at+1:], at >= 0
}

// skipCalls finds a step's calls when their ids are the scenario's or the agent's own.
func (p *progress) skipCalls(step int, items []item) (rest []item, found bool) {
	sc, calls := p.script, p.script.turn(step).calls
	start := slices.IndexFunc(items, func(it item) bool {
		return p.peek(step).gave(it) ||
			it.Kind == llm.Call && slices.ContainsFunc(calls, func(call *scenarios.Call) bool { return sc.resembles(it.Block, call, step) })
	})
	if start < 0 {
		return nil, false
	}
	seen, answered := 0, false
	for at := start; at < len(items); at++ {
		switch it := items[at]; it.Kind {
		case llm.Result:
			answered = true
		case llm.Call:
			// An agent that runs calls one by one may replay each as a round of its own.
			if answered && (seen >= len(calls) || squash(it.Args) != squash(sc.argsOf(calls[seen], step))) {
				return items[at:], true
			}
			seen++
		default:
			if answered && it.byModel && seen >= len(calls) {
				return items[at:], true
			}
		}
	}
	return nil, true
}

func (sc *script) resembles(block *llm.Block, call *scenarios.Call, step int) bool {
	if block.Via != llm.Function || isSearchName(block.Name) {
		return false
	}
	if call.ID != nil {
		return true
	}
	name := call.Builtin + call.Unknown
	if t := sc.targets[call.Tool]; t != nil {
		name = t.name
	}
	args := squash(sc.argsOf(call, step))
	return strings.Contains(squash(block.Name), squash(name)) || (args != "" && strings.Contains(squash(block.Args), args))
}
