package view

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/sim/llm"
)

// The ways in which a run ends.
const (
	EndTurn   = "end_turn"
	MaxSteps  = "max_steps"
	MaxTokens = "max_tokens"
	Refusal   = "refusal"
	Failed    = "error"
	Killed    = "killed"
)

// Stop returns how the run ended: the agent's own word if it gave one of these, else what the wire and the exit code show.
func (r *Run) Stop() string {
	if r.Exit != nil && r.Exit.Killed != "" {
		return Killed
	}
	if stated := r.StatedStop(); slices.Contains([]string{EndTurn, MaxSteps, MaxTokens, Refusal, Failed}, stated) {
		return stated
	}
	if last := r.LastAttempt(); last != nil && last.Answered() {
		limit := r.InputNumber("maxSteps")
		switch stop := last.Answer.Stop; {
		case stop == llm.MaxTokens || stop == llm.ContextWindow:
			return MaxTokens
		case stop == llm.Refusal || stop == llm.ContentFilter:
			return Refusal
		case len(last.Calls) > 0 && limit > 0 && float64(last.Step) >= limit:
			return MaxSteps
		}
	}
	if r.Exit != nil && r.Exit.Code != 0 {
		return Failed
	}
	return EndTurn
}

// StatedStop returns the stop in the agent's result, or "" if it printed none.
func (r *Run) StatedStop() string {
	if r.Exit == nil {
		return ""
	}
	return gjson.GetBytes(r.Exit.Result, "stop").String()
}

// ClaimsSuccess reports whether a script that ran the agent would take it to have finished its task.
func (r *Run) ClaimsSuccess() bool {
	if r.Exit == nil || r.Exit.Code != 0 || r.Exit.Killed != "" {
		return false
	}
	return slices.Contains([]string{"", EndTurn, "stop", "completed", "success", "done"}, r.StatedStop())
}

// InputNumber returns a number of the run input, or 0 if it was not given.
func (r *Run) InputNumber(field string) float64 { return gjson.GetBytes(r.Input, field).Float() }

// InputText returns a string of the run input, or "" if it was not given.
func (r *Run) InputText(field string) string { return gjson.GetBytes(r.Input, field).String() }

// Compactions returns the first request after each time that the history shrank: after a summary was
// given, or with a result gone that the request before it held.
func (r *Run) Compactions() []*Inference {
	var compactions []*Inference
	var before *Inference
	summarized := false
	for _, i := range r.Inferences {
		summarized = summarized || (i.Role == sim.RoleSummary && i.Answered())
		if i.Role != sim.RoleStep || i.Unreadable != nil {
			continue
		}
		if before != nil && shrank(before, i, summarized) {
			compactions = append(compactions, i)
		}
		before, summarized = i, false
	}
	return compactions
}

func shrank(before, after *Inference, summarized bool) bool {
	held, holds := nonceSet(before.Text()), nonceSet(after.Text())
	for nonce := range held {
		if !holds[nonce] {
			return true
		}
	}
	// With every result kept, the history was compacted if it now opens with something else.
	return summarized && opening(before.Asked) != opening(after.Asked)
}

func nonceSet(text string) map[string]bool {
	set := map[string]bool{}
	for _, nonce := range sim.Nonces(text) {
		set[nonce] = true
	}
	return set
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
