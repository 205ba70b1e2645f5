package rules

import (
	"fmt"
	"iter"
	"slices"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
)

var promptCaching = Source{"provider", "Anthropic and OpenAI cache a prompt by its exact prefix: tools, then system, then messages"}

var cacheRules = []*Rule{
	{
		ID: "cache/system-stable", Level: report.Note, needs: modelSide | script, check: checkSystemStable,
		Requirement: "the system prompt is the same at every step",
		Source:      promptCaching,
		Why:         "One changed character makes the whole history cost its full price again.",
		Fix:         "Put clocks and counters in the newest message, or fix them at the start of the run.",
		Excuses:     []*Excuse{stepCap, windowFull},
	},
	{
		ID: "cache/tools-stable", Level: report.Note, needs: modelSide | script, check: checkToolsStable,
		Requirement: "the same tools are offered in the same order, with the same schema text",
		Source:      promptCaching,
		Why:         "Tools come first in the prompt, so a new order misses the whole cache.",
		Fix:         "Sort them, or keep their first order; do not iterate over a hash map.",
		Excuses:     []*Excuse{stepCap},
	},
	{
		ID: "cache/history-stable", Level: report.Note, needs: modelSide | script, check: checkHistoryStable,
		Requirement: "until the history is compacted, the messages before the latest calls and results are sent unchanged",
		Source:      promptCaching,
		Why:         "Everything after the edit costs its full price again.",
		Fix:         "Append only, and prune in rare, large steps.",
		Excuses:     []*Excuse{stepCap, windowFull},
	},
	{
		ID: "cache/breakpoint-moves", Level: report.Note, needs: modelSide, check: checkBreakpointMoves,
		Requirement: "an agent that marks its messages for Anthropic's cache keeps a mark within the last 20 blocks",
		Source:      Source{"provider", "Anthropic caches up to the last cache_control mark"},
		Why:         "The growing history behind the last mark is paid for in full at every step.",
		Fix:         "Move a mark to the newest message in each request, and take the old ones off.",
	},
}

// successive yields each request together with the previous one of its conversation, unless a turn was lost or a model
// changed between them.
func successive(run *view.Run) iter.Seq2[*view.Inference, *view.Inference] {
	return func(yield func(before, after *view.Inference) bool) {
		latest := map[view.Conversation]*view.Inference{}
		for i := range attempts(run) {
			before := latest[i.Conversation]
			if before != nil && (before.Turn == i.Turn || !before.Turn.Lost() && before.Provider == i.Provider && before.Asked.Model == i.Asked.Model) && !yield(before, i) {
				return
			}
			latest[i.Conversation] = i
		}
	}
}

// expectSameText shows the two texts from just before their first difference.
func expectSameText(t *tally, i *view.Inference, was, is string) {
	const lead = 24
	at := 0
	for at < len(was) && at < len(is) && was[at] == is[at] {
		at++
	}
	at = max(0, at-lead)
	t.on(ofRequest(i.Exchange)).expect(was == is, i.Exchange, view.Excerpt(was[at:]), "%s", view.Excerpt(is[at:]))
}

func checkSystemStable(run *view.Run, t *tally) {
	for before, after := range successive(run) {
		expectSameText(t, after, llm.Block{Content: before.Asked.System}.AllText(), llm.Block{Content: after.Asked.System}.AllText())
	}
}

func checkToolsStable(run *view.Run, t *tally) {
	for before, after := range successive(run) {
		t := t.on(ofRequest(after.Exchange))
		was := map[[2]string]llm.Tool{}
		for _, tool := range before.Asked.Tools {
			was[[2]string{tool.Namespace, tool.Name}] = tool
		}
		changed := slices.ContainsFunc(after.Asked.Tools, func(tool llm.Tool) bool {
			old, known := was[[2]string{tool.Namespace, tool.Name}]
			return !known || old.Schema != tool.Schema && view.Canonical(old.Schema) != view.Canonical(tool.Schema)
		})
		if changed || len(before.Asked.Tools) != len(after.Asked.Tools) {
			continue
		}
		for n, tool := range after.Asked.Tools {
			if old := before.Asked.Tools[n]; old.Name != tool.Name || old.Schema != tool.Schema {
				expectSameText(t, after, old.Name+" "+old.Schema, tool.Name+" "+tool.Schema)
				break
			}
			t.expect(true, nil, "", "")
		}
	}
}

func checkHistoryStable(run *view.Run, t *tally) {
	for before, after := range successive(run) {
		t := t.on(ofRequest(after.Exchange))
		// A reminder at the end of a request may be dropped from the next at little cost.
		settled := len(before.Asked.Messages) - 2
		if settled <= 0 || len(after.Asked.Messages) < settled {
			continue
		}
		for n, message := range before.Asked.Messages[:settled] {
			if !slices.EqualFunc(message.Blocks, after.Asked.Messages[n].Blocks, sameBlock) {
				expectSameText(t, after, llm.Block{Content: message.Blocks}.AllText(), llm.Block{Content: after.Asked.Messages[n].Blocks}.AllText())
				break
			}
			t.expect(true, nil, "", "")
		}
	}
}

func sameBlock(a, b llm.Block) bool {
	return a.Text == b.Text && a.Args == b.Args && slices.EqualFunc(a.Content, b.Content, sameBlock)
}

func checkBreakpointMoves(run *view.Run, t *tally) {
	const lookBack = 20
	for i := range attempts(run) {
		marked, behind := false, 0
		for _, message := range i.Asked.Messages {
			for _, block := range message.Blocks {
				behind++
				if block.CacheMark || slices.ContainsFunc(block.Content, func(b llm.Block) bool { return b.CacheMark }) {
					marked, behind = true, 0
				}
			}
		}
		if marked && !i.Asked.AutoCache {
			t.expect(behind <= lookBack, i.Exchange, fmt.Sprintf("a mark within the last %d blocks", lookBack), "%d blocks follow the last one", behind)
		}
	}
}
