package view

import (
	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/sim"
)

// Compactions returns the first request after each time that the history shrank: after a summary was
// given, or with a result gone that the request before it held.
func (r *Run) Compactions() []*Inference { return r.compactions() }

func (r *Run) findCompactions() []*Inference {
	var compactions []*Inference
	latest := map[Conversation]*Inference{}
	summarized := false
	for _, i := range r.Inferences {
		summarized = summarized || (i.Role == sim.RoleSummary && i.Answered())
		if i.Role != sim.RoleStep || i.Unreadable != nil {
			continue
		}
		// History that was lost because the agent was killed does not count as a compaction.
		before := latest[i.Conversation]
		if before != nil && (summarized || before.Turn == i.Turn || !before.Turn.Interrupted(sim.Kill)) && shrank(before, i, summarized) {
			compactions = append(compactions, i)
		}
		latest[i.Conversation], summarized = i, false
	}
	return compactions
}

func shrank(before, after *Inference, summarized bool) bool {
	held, holds := before.Nonces(), after.Nonces()
	for nonce := range held {
		if !holds[nonce] {
			return true
		}
	}
	// With every result kept, the history was compacted if it now opens with something else.
	return summarized && opening(before.Asked) != opening(after.Asked)
}

// opening returns the text that comes before the first tool call.
func opening(request *llm.Request) string {
	text := ""
	for _, message := range request.Messages {
		for _, block := range message.Blocks {
			if block.Kind == llm.Call {
				return text
			}
			if message.Role != llm.Assistant {
				text += block.AllText()
			}
		}
	}
	return text
}
