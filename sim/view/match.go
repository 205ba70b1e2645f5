package view

import (
	"slices"
	"sort"
	"strings"
	"unicode"

	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/sim/llm"
)

// recentCalls is how far back a tools/call is looked for among the model's calls.
const recentCalls = 512

// matchCalls finds the model's call behind each tools/call. The passes go from the sure to the
// doubtful, so that a garbled call cannot take the place of a faithful one.
func (r *Run) matchCalls() {
	wanted := make(map[*ModelCall]string, len(r.ModelCalls))
	for _, c := range r.ModelCalls {
		wanted[c] = CanonicalArgs(c.arguments())
	}
	passes := []func(c *ModelCall, sent *ToolCall, args string) bool{
		func(c *ModelCall, sent *ToolCall, args string) bool { // faithful
			return c.Ref() == sent.Ref() && wanted[c] == args && c.Outcome() == nil && c.pendingAt(sent.At)
		},
		func(c *ModelCall, sent *ToolCall, args string) bool { // repeated
			return c.Ref() == sent.Ref() && wanted[c] == args && c.pendingAt(sent.At)
		},
		func(c *ModelCall, sent *ToolCall, args string) bool { // arguments changed, or sent astray
			return (c.Ref() == sent.Ref() || wanted[c] == args) && c.Outcome() == nil && c.pendingAt(sent.At)
		},
		func(c *ModelCall, sent *ToolCall, args string) bool { // late
			return c.Ref() == sent.Ref() && wanted[c] == args
		},
	}
	for _, matches := range passes {
		for _, sent := range r.ToolCalls {
			if sent.Cause == nil {
				r.match(sent, matches)
			}
		}
	}
	for _, c := range r.ModelCalls {
		slices.SortFunc(c.Sent, func(a, b *ToolCall) int { return a.At.Seq - b.At.Seq })
	}
}

func (r *Run) match(sent *ToolCall, matches func(*ModelCall, *ToolCall, string) bool) {
	args := CanonicalArgs(sent.Args)
	end := sort.Search(len(r.ModelCalls), func(n int) bool { return sent.At.Before(r.ModelCalls[n].From.Began) })
	var best *ModelCall
	for _, c := range slices.Backward(r.ModelCalls[max(0, end-recentCalls):end]) {
		if best != nil && c.From != best.From {
			break
		}
		// Of equal calls in one answer, take the one whose result holds this answer, else the first.
		if matches(c, sent, args) && (best == nil || !best.carries(sent)) {
			best = c
		}
	}
	if best != nil {
		sent.Cause, best.Sent = best, append(best.Sent, sent)
	}
}

// pendingAt reports whether the model had not yet been given a result for the call.
func (c *ModelCall) pendingAt(at sim.Moment) bool { return c.Next == nil || at.Before(c.Next.Began) }

func (c *ModelCall) carries(sent *ToolCall) bool {
	return c.Result != nil && slices.ContainsFunc(sent.Parts, func(p Part) bool {
		return p.Nonce != "" && strings.Contains(c.Result.AllText(), p.Nonce)
	})
}

// guessAim finds the tool behind a name in a recording, which has no markers: the listed tool whose
// name ends it, preferring the longest and then one whose server it names too.
func (r *Run) guessAim(call llm.Block) sim.Aim {
	name := lettersOf(call.Namespace + call.Name)
	aim, bestScore := sim.Aim{}, 0
	for _, tool := range r.Listed {
		own := lettersOf(tool.Name)
		if own == "" || !strings.HasSuffix(name, own) {
			continue
		}
		score := 2 * len(own)
		if strings.Contains(strings.TrimSuffix(name, own), lettersOf(tool.Server)) {
			score++
		}
		if score > bestScore {
			aim, bestScore = sim.Aim{Server: tool.Server, Tool: tool.Name, Args: call.Args}, score
		}
	}
	return aim
}

func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
