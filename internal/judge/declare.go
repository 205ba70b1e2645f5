package judge

import (
	"fmt"
	"regexp"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/schemas"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
)

// This file tells a user which line to add, where a failure looks like the agent's own design.

// looksMeant has the rules that agents often break on purpose, each with a test for whether this run looks like that.
var looksMeant = map[string]func(*view.Run) bool{
	"calls/arguments-unchanged": onlyAddsArguments,
	"calls/only-asked": func(run *view.Run) bool { // all before the model's first word
		return len(run.Steps) > 0 && !slices.ContainsFunc(run.ToolCalls, func(call *view.ToolCall) bool {
			return call.Cause == nil && run.Steps[0].Attempts[0].Began.Before(call.At)
		})
	},
	"tools/offered": func(run *view.Run) bool { return len(run.Steps) > 0 && len(run.Available(run.Steps[0].Last())) > 0 },
}

func onlyAddsArguments(run *view.Run) bool {
	return !slices.ContainsFunc(run.ToolCalls, func(call *view.ToolCall) bool {
		if call.Cause == nil {
			return false
		}
		sent := gjson.Parse(call.Args).Map()
		for name, value := range gjson.Parse(call.Cause.Aim.Args).Map() {
			if view.Canonical(value.Raw) != view.Canonical(sent[name].Raw) {
				return true
			}
		}
		return false
	})
}

// suggestDeclarations adds to a finding the waive or finish line that would remove it.
func suggestDeclarations(run *view.Run, findings []report.Finding) {
	tool := awaitedTool(run)
	for n := range findings {
		switch f := &findings[n]; {
		case f.Level == report.Note || f.Cause != "":
		case looksMeant[f.Rule] != nil && looksMeant[f.Rule](run):
			f.Declare = fmt.Sprintf("If this is on purpose, add `waive: [{rule: %s, reason: WHY}]` to the launch file, or pass --waive %[1]s.", f.Rule)
		case tool != "" && !isOfMCP(f.Rule):
			f.Declare = fmt.Sprintf("If a run ends with a call of the agent's own tool, add `finish: %s` to the launch file, or pass --finish %[1]s.", tool)
		}
	}
}

// awaitedTool returns the agent's own tool that it names when it asks again after a final text, or "".
func awaitedTool(run *view.Run) string {
	done := run.LastAttempt()
	if done == nil || !done.Answered() || len(done.Sent.Calls()) > 0 || done.Answer.Stop != llm.EndTurn {
		return ""
	}
	at := slices.IndexFunc(run.Inferences, func(i *view.Inference) bool {
		return i.N > done.N && len(i.Asked.Messages) > len(done.Asked.Messages) && len(i.Asked.Tools) > 0
	})
	if at < 0 {
		return ""
	}
	again := run.Inferences[at].Asked
	nudge, best := llm.Block{Content: again.Messages[len(again.Messages)-1].Blocks}.AllText(), ""
	for _, tool := range again.Tools {
		named, _ := regexp.MatchString(`\b`+regexp.QuoteMeta(tool.Name)+`\b`, nudge) // it is quoted
		if named && len(mark.Markers(tool.Description)) == 0 && (best == "" || schemas.TakesAnswer(tool.Name, tool.Description, tool.Schema)) {
			best = tool.Name
		}
	}
	return best
}
