package model

import (
	"cmp"
	"hash/maphash"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
)

// rank says how much a request looks like a step of the loop. Of two requests at one place, the lesser is a side request.
type rank int

const (
	rankBare     rank = iota // no tools
	rankPrompt               // no tools, and it ends in the very prompt or in tool results
	rankOwnTools             // only the agent's own tools
	rankOffers               // the stubs' tools, or a way to them, and it ends in words of the agent's
	rankPlain                // the same, and it adds nothing
)

// outline is what is remembered of a request. It holds none of the request's memory.
type outline struct {
	rank rank
	// system, opening and closing are hashes: of the start of the system prompt, the first text and the instruction.
	system, opening, closing uint64
	// calls and tokens measure the history.
	calls, tokens int
}

func (o outline) sameVoice(other outline) bool {
	return o.system == other.system && o.opening == other.opening
}

// reading is a request and what can be told from it alone.
type reading struct {
	*incoming
	outline
	trail
	// request is what the model sees: with the history that the provider holds, less what a compaction block covers.
	request *llm.Request
	items   []item
	tools   toolbox
	// instruction is the text that ends the request, unless that is the prompt.
	instruction string
	inputTokens int

	// names and described are filled when they are first needed, which for most agents is never.
	names     map[string]string
	described map[string]surroundings
}

var seed = maphash.MakeSeed()

func (p *progress) read(in *incoming) *reading {
	r := &reading{incoming: in, request: p.ledger.Resolve(in.sent)}
	r.items = flatten(r.request)
	r.trail = p.follow(r.request, r.items)
	r.tools = openToolbox(r.request, p.script.anyPrompt)
	r.inputTokens = r.request.Tokens()
	r.tokens = (&llm.Request{Messages: r.request.Messages}).Tokens()
	for _, it := range r.items {
		if it.Kind == llm.Call {
			r.calls++
		}
	}
	if text := p.script.closingText(r.items); !p.script.isPrompt(text) {
		r.instruction = text
	}
	const voiceBytes = 120
	r.system = maphash.String(seed, head(r.systemText(), voiceBytes))
	r.closing = maphash.String(seed, r.instruction)
	if len(r.items) > 0 {
		r.opening = maphash.String(seed, head(r.items[0].Text, voiceBytes))
	}
	r.rank = r.ranked()
	return r
}

func (r *reading) ranked() rank {
	offers := r.tools.marked || r.tools.hides()
	switch {
	case offers && r.instruction == "":
		return rankPlain
	case offers:
		return rankOffers
	case len(r.request.Tools) > 0:
		return rankOwnTools
	case r.instruction == "":
		return rankPrompt
	}
	return rankBare
}

// systemText returns the longest block of the system prompt; a short one before it may change with each request.
func (r *reading) systemText() (text string) {
	for i := range r.request.System {
		if len(r.request.System[i].Text) > len(text) {
			text = r.request.System[i].Text
		}
	}
	return text
}

// closingText returns the last text that the agent put after the model's last turn and its results. It passes over
// a system message in tags, such as a count of tokens, which an agent adds to every request whatever that asks for.
// A user's text in tags may be such a reminder too, as Gemini has no system messages, so it comes with the text before it.
func (sc *script) closingText(items []item) (closing string) {
	for _, it := range slices.Backward(items) {
		if it.byModel || it.Kind == llm.Result || closing != "" && sc.isPrompt(it.Text) {
			break
		}
		text := strings.TrimSpace(it.Text)
		switch {
		case it.Kind != llm.Text || text == "":
		case text[0] != '<' || sc.isPrompt(text):
			return strings.TrimSuffix(it.Text+"\n"+closing, "\n")
		case !it.bySystem:
			closing = cmp.Or(closing, it.Text)
		}
	}
	return closing
}
