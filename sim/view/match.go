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
	equal := func(c *ModelCall, sent *ToolCall, args string) bool {
		return c.Ref() == sent.Ref() && wanted[c] == args && c.pendingAt(sent.At)
	}
	// Equal calls of one answer may arrive in any order, so those that the results tell apart go first.
	passes := []func(c *ModelCall, sent *ToolCall, args string) bool{
		func(c *ModelCall, sent *ToolCall, args string) bool { // faithful, and known by its nonce
			return equal(c, sent, args) && c.Outcome() == nil && c.carries(sent)
		},
		func(c *ModelCall, sent *ToolCall, args string) bool { // faithful, and a success on both sides
			return equal(c, sent, args) && c.Outcome() == nil && sent.Reply != nil && !sent.Failed && sent.Ran() && !c.ToldOfFailure()
		},
		func(c *ModelCall, sent *ToolCall, args string) bool { // faithful
			return equal(c, sent, args) && c.Outcome() == nil
		},
		func(c *ModelCall, sent *ToolCall, args string) bool { // an attempt that came to nothing, or the one after it
			return equal(c, sent, args) && (c.Outcome().Reply == nil && c.Outcome().At.Before(sent.At) ||
				(sent.Reply == nil || !sent.Ran()) && sent.At.Before(c.Outcome().At))
		},
		equal, // repeated
		func(c *ModelCall, sent *ToolCall, args string) bool { // arguments changed, or sent astray
			return (c.Ref() == sent.Ref() || wanted[c] == args) && c.Outcome() == nil && c.pendingAt(sent.At)
		},
		func(c *ModelCall, sent *ToolCall, args string) bool { // late; in a recording it may be the agent's own
			return c.Ref() == sent.Ref() && wanted[c] == args && r.Captured.Scripted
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

// guessAim finds the tool behind a name in a recording, which has no markers: the listed tool whose name ends it,
// preferring one that was offered with its description, then the longest, then one whose server it names too.
func (r *Run) guessAim(call llm.Block, offered []llm.Tool) sim.Aim {
	name := lettersOf(call.Namespace + call.Name)
	at := slices.IndexFunc(offered, func(t llm.Tool) bool { return t.Name == call.Name && t.Namespace == call.Namespace })
	aim, bestScore := sim.Aim{}, []int{}
	for _, tool := range r.Listed {
		own := lettersOf(tool.Name)
		prefix, named := strings.CutSuffix(name, own)
		if own == "" || !named {
			continue
		}
		score := []int{0, len(own), 0}
		if strings.Contains(prefix, lettersOf(tool.Server)) {
			score[2] = 1
		}
		switch {
		case at < 0 || tool.Description == "":
		case tool.describes(offered[at]):
			score[0] = 1
		case score[2] == 0 && (call.Name != tool.Name || slices.ContainsFunc(offered, tool.describes)):
			continue // the agent's own WebSearch is not a server's search
		}
		if slices.Compare(score, bestScore) > 0 {
			aim, bestScore = sim.Aim{Server: tool.Server, Tool: tool.Name, Args: call.Args}, score
		}
	}
	return aim
}

// describes reports whether an offered tool has the start of this one's description; agents cut long ones.
func (t *ListedTool) describes(offered llm.Tool) bool {
	const opening = 80
	own := lettersOf(t.Description)
	return strings.Contains(lettersOf(offered.Description), own[:min(len(own), opening)])
}

// Mentioned reports whether a call of one of the agent's own tools, such as a dispatcher or a script, names the tool of sent.
func (r *Run) Mentioned(sent *ToolCall) bool {
	return slices.ContainsFunc(r.ModelCalls, func(c *ModelCall) bool {
		return c.Aim.Server == "" && c.From.Began.Before(sent.At) && strings.Contains(lettersOf(c.Args), lettersOf(sent.Tool))
	})
}

func lettersOf(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}
