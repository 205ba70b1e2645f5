package view

import (
	"iter"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/sim"
)

// This file finds the calls of an answer, and their results, in the requests that follow it.

// lookAhead bounds the search for results in a recording, where other conversations may come between.
const lookAhead = 64

func (r *Run) findResults(from *Inference, later []*Inference) {
	ids, retried := idsOf(from), r.idsOfRetry(from)
	for _, next := range later[:min(len(later), lookAhead)] {
		if next.Role == sim.RoleSide || !next.sameUser(from) {
			continue
		}
		history := historyOf(next)
		// An agent that is handed the task may be given the calls, or not. One that is used as a tool has nothing to do with them.
		if next.Conversation != from.Conversation {
			for _, call := range from.Calls {
				if call.Result == nil && !from.Note.Nested && !next.Note.Nested {
					history.fill(call, history.locate(call, ids, false))
				}
			}
			continue
		}
		// Only the attempt that counts can be known by position: another attempt's calls look just the same.
		counts := r.Captured.Scripted && from.Answered() && from.Role == sim.RoleStep && r.Step(from.Step).Last() == from
		movedOn := next.Step > from.Step
		missing := false
		for _, call := range from.Calls {
			if call.Result == nil && !retried[call.ID] {
				history.fill(call, history.locate(call, ids, counts && movedOn))
			}
			if call.Next == nil && movedOn && r.Captured.Scripted {
				call.Next = next
			}
			missing = missing || call.Result == nil
		}
		if !missing || (movedOn && next.Role == sim.RoleStep && r.Captured.Scripted) {
			return
		}
	}
}

// idsOfRetry returns the ids of the calls in the answer that replaced a broken one. Results with those ids do not belong
// to the broken answer.
func (r *Run) idsOfRetry(broken *Inference) map[string]bool {
	ids := map[string]bool{}
	if step := r.Step(broken.Step); r.Captured.Scripted && step != nil && step.Last() != broken && step.Last().Answered() {
		for _, call := range step.Last().Answer.Calls() {
			ids[call.ID] = true
		}
	}
	return ids
}

// callIDs are the call ids in one request and its answer.
type callIDs struct {
	// answer counts the answer's calls by id, and earlier has the ids in the request's history.
	answer  map[string]int
	earlier map[string]bool
}

func idsOf(i *Inference) callIDs {
	ids := callIDs{map[string]int{}, make(map[string]bool, len(i.Asked.Messages))}
	for _, call := range i.Calls {
		ids.answer[call.ID]++
	}
	for call := range callsIn(i.Asked) {
		ids.earlier[call.ID] = true
	}
	return ids
}

func callsIn(request *llm.Request) iter.Seq[*llm.Block] {
	return func(yield func(*llm.Block) bool) {
		for _, message := range request.Messages {
			for n := range message.Blocks {
				if block := &message.Blocks[n]; block.Kind == llm.Call && !yield(block) {
					return
				}
			}
		}
	}
}

// history is an index of a request's messages, without the model's own text.
type history struct {
	of    *Inference
	calls map[llm.ToolKind][]replay
	// last is the place in calls of the last one of a kind and an id.
	last    map[callKey]int
	results map[string][]*llm.Block
	// others are the blocks that are neither calls nor results.
	others []*llm.Block
	// tails has what the last n of the others hold, as far back as was needed.
	tails []beside
}

type callKey struct {
	via llm.ToolKind
	id  string
}

// replay is a call in a history.
type replay struct {
	*llm.Block
	// result is the place of its own among the results with its id, and others how many other blocks come before it.
	result, others int
}

func historyOf(i *Inference) *history {
	size := len(i.Asked.Messages)
	h := &history{of: i, calls: map[llm.ToolKind][]replay{}, last: make(map[callKey]int, size), results: make(map[string][]*llm.Block, size)}
	// Calls in a row that share an id take its results in order.
	var row map[string]int
	for _, message := range i.Asked.Messages {
		for n := range message.Blocks {
			switch block := &message.Blocks[n]; {
			case block.Kind == llm.Call:
				if row == nil {
					row = map[string]int{}
				}
				h.last[callKey{block.Via, block.ID}] = len(h.calls[block.Via])
				h.calls[block.Via] = append(h.calls[block.Via], replay{block, len(h.results[block.ID]) + row[block.ID], len(h.others)})
				row[block.ID]++
			case message.Role == llm.Assistant:
			case block.Kind == llm.Result:
				h.results[block.ID], row = append(h.results[block.ID], block), nil
			default:
				h.others, row = append(h.others, block), nil
			}
		}
	}
	return h
}

// locate finds a call by its id, or where the agent had to replace that, as one of the last calls. It may return nil.
func (h *history) locate(c *ModelCall, ids callIDs, byPosition bool) *replay {
	calls, shared, reused := h.calls[c.Via], ids.answer[c.ID] > 1, ids.earlier[c.ID]
	if at, found := h.last[callKey{c.Via, c.ID}]; found && c.ID != "" && !shared && !reused {
		return &calls[at]
	}
	at := len(calls) - len(c.From.Calls) + c.Position - 1
	if !byPosition || at < 0 {
		return nil
	}
	switch found := &calls[at]; {
	case found.Name != c.Name || found.ID != c.ID && ids.answer[found.ID] > 0:
	// An agent that merges two identical calls with the same id has fewer calls in its history than the answer had.
	case shared && found.ID != c.ID && ids.earlier[found.ID]:
	case shared || reused || CanonicalArgs(found.Args) == CanonicalArgs(c.Args) || !isJSONObject(c.Args):
		return found
	}
	return nil
}

// fill sets a call's Next, Replayed, Result and beside from the history.
func (h *history) fill(c *ModelCall, found *replay) {
	if found == nil {
		return
	}
	c.Next, c.Replayed, c.beside = h.of, found.Block, h.tail(len(h.others)-found.others)
	if results := h.results[found.ID]; found.result < len(results) {
		c.Result = results[found.result]
	}
}

// tail returns what the last n of the other blocks hold. The calls of an answer share one text.
func (h *history) tail(n int) beside {
	if n == 0 {
		return beside{}
	}
	if n >= len(h.tails) {
		texts := make([]string, n+1) // the first is empty, for the line break before the second
		for at, block := range h.others[len(h.others)-n:] {
			texts[at+1] = block.AllText()
		}
		text := strings.Join(texts, "\n")
		h.tails = make([]beside, n+1)
		for k := 1; k <= n; k++ {
			length := len(h.tails[k-1].text) + len("\n") + len(texts[n+1-k])
			h.tails[k] = beside{text[len(text)-length:], h.tails[k-1].images}
			if h.others[len(h.others)-k].Kind == llm.Image {
				h.tails[k].images++
			}
		}
	}
	return h.tails[n]
}
