package model

import (
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
)

// divide returns a script for each of the user's turns. They share the steps, and each plays only its own.
func (sc *script) divide(turns []scenarios.UserTurn) (scripts []*script) {
	own := *sc
	own.last = 0
	for n, t := range turns {
		own.number, own.user, own.first, own.last = n+1, t.User, own.last+1, own.last+t.Steps()
		if own.early = t.At != ""; n > 0 {
			own.prompt = strings.TrimSpace(sc.expand(t.Prompt))
		}
		if t.Switch != nil && t.Switch.Window > 0 {
			own.window, own.crowded = t.Switch.Window, true
		}
		own.parts = own.cast()
		scripts = append(scripts, new(own))
	}
	return scripts
}

// conversation is what the stub remembers of all the turns. It picks a request's turn, whose progress places the request.
type conversation struct {
	turns  []*progress
	events *events.Bus
	// begun are the turns whose prompt has been seen, in that order.
	begun []*progress
}

// newConversation returns one that remembers nothing if the ledger is nil.
func newConversation(scripts []*script, ledger *llm.Ledger, cache *cache, bus *events.Bus) *conversation {
	c := &conversation{events: bus}
	for _, sc := range scripts {
		c.turns = append(c.turns, &progress{script: sc, blind: ledger == nil, ledger: ledger, cache: cache})
	}
	c.begun = []*progress{c.turns[0]}
	return c
}

// turnOf returns the turn of the last prompt in a request's history. That holds however many earlier turns the agent
// has dropped, and whoever else is talking to it.
func (c *conversation) turnOf(sent *llm.Request) *progress {
	if len(c.turns) == 1 {
		return c.turns[0]
	}
	request := c.turns[0].ledger.Resolve(sent)
	items := flatten(request)
	prompted := c.lastPrompted(items)
	// A compaction may have taken the turn's prompt, and left an earlier one or none.
	for _, p := range slices.Backward(c.begun) {
		if p == prompted || prompted != nil && p.script.number < prompted.script.number {
			break
		}
		if (prompted == nil || p.script.user == prompted.script.user) && p.follow(request, items).marked {
			return p
		}
	}
	if prompted == nil {
		return c.begun[len(c.begun)-1]
	}
	c.begin(prompted)
	return prompted
}

// lastPrompted returns the latest turn whose prompt is in a history, of the user whose prompt comes last in it.
func (c *conversation) lastPrompted(items []item) (last *progress) {
	for _, it := range slices.Backward(items) {
		if it.byModel {
			continue
		}
		text := it.AllText()
		for _, p := range slices.Backward(c.turns) {
			later := last == nil || p.script.user == last.script.user && p.script.number > last.script.number
			if later && c.wasSent(p) && p.script.isPromptIn(text, it.Kind) {
				last = p
			}
		}
	}
	return last
}

// wasSent reports whether the agent may have been given a turn's prompt. That is known only when the kit plays the user.
func (c *conversation) wasSent(p *progress) bool {
	return c.events.Fired("prompt "+strconv.Itoa(p.script.number)) || !c.events.Fired("prompt 1")
}

// isPromptIn reports whether a block's text holds the prompt. A short one, such as "ok", must stand as words of its own.
func (sc *script) isPromptIn(text string, kind llm.Kind) bool {
	switch {
	case kind == llm.Result: // a prompt that came early may be added to a result
		return sc.early && strings.Contains(text, sc.prompt)
	case isWorded(sc.prompt):
		return view.Conveys(text, sc.prompt)
	}
	for before, after, found := strings.Cut(text, sc.prompt); found; before, after, found = strings.Cut(after, sc.prompt) {
		if strings.TrimRightFunc(before, isAlphanumeric) == before && strings.TrimLeftFunc(after, isAlphanumeric) == after {
			return true
		}
	}
	return false
}

// isWorded reports whether a prompt has enough letters to be known by them alone, however it was escaped.
func isWorded(prompt string) bool { return len(squash(prompt)) >= 12 }

// begin notes that a turn has begun. Its requests are expected to look like those of the user's turn before it.
func (c *conversation) begin(p *progress) {
	if slices.Contains(c.begun, p) {
		return
	}
	for _, before := range c.begun {
		if before.script.user == p.script.user {
			p.lead, p.leadStep, p.beganHidden, p.lastOffered = before.lead, before.leadStep, before.beganHidden, before.lastOffered
		}
		p.asides = max(p.asides, before.asides)
	}
	c.begun = append(c.begun, p)
}
