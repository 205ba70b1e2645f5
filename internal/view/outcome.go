package view

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
)

// The ways in which a run ends.
const (
	EndTurn   = "end_turn"
	MaxSteps  = "max_steps"
	MaxTokens = "max_tokens"
	Refusal   = "refusal"
	Failed    = "error"
	Killed    = "killed"
	Cancelled = "cancelled"
)

// Stop returns how the run ended: the agent's own word if it gave one of these, else what the wire and the exit code show.
func (r *Run) Stop() string {
	if r.Exit != nil && r.Exit.Killed != "" {
		return Killed
	}
	if stated := r.StatedStop(); slices.Contains([]string{EndTurn, MaxSteps, MaxTokens, Refusal, Failed}, stated) {
		return stated
	}
	if r.StatedStop() == Cancelled && len(r.Transcript.Turns) > 0 {
		return Cancelled
	}
	if stop := r.WireStop(); stop != EndTurn || r.Exit == nil || r.Exit.Code == 0 {
		return stop
	}
	return Failed
}

// WireStop returns the limit or refusal at which the traffic ends, or else end_turn.
func (r *Run) WireStop() string {
	if last := r.LastAttempt(); last != nil && last.Answered() {
		limit := int(r.Given.MaxSteps)
		switch stop := last.Answer.Stop; {
		case stop == llm.MaxTokens || stop == llm.ContextWindow:
			return MaxTokens
		case stop == llm.Refusal || stop == llm.ContentFilter:
			return Refusal
		case len(last.Calls) > 0 && limit > 0 && last.StepInTurn() >= limit:
			return MaxSteps
		}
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

// ClaimsSuccess reports whether a script that ran the agent would conclude that it finished its task.
func (r *Run) ClaimsSuccess() bool {
	if r.Exit == nil || r.Exit.Code != 0 || r.Exit.Killed != "" {
		return false
	}
	return slices.Contains([]string{"", EndTurn, "stop", "completed", "success", "done"}, r.StatedStop())
}

// Silent reports whether the agent ended with nothing on its stdout.
func (r *Run) Silent() bool {
	return r.Exit != nil && r.Exit.Result == nil && strings.TrimSpace(r.Exit.Answer) == ""
}
