package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/schemas"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// This file gives a text the form that the request asks for: a value of a schema, or a call.

// valueFor returns a text as a value of a schema. A text that is a JSON object or list was scripted as one, and stays.
func valueFor(schema, text string) schemas.Value {
	if gjson.Valid(text) && gjson.Parse(text).Type == gjson.JSON {
		return schemas.Value{JSON: text, Fits: true}
	}
	return schemas.Fit(schema, text)
}

// inForm puts the text of an answer without calls into a call of the tool, if there is one, or else into the request's schema.
func (r *reading) inForm(d *draft, s stamp, tool *llm.Tool) {
	text, schema := llm.JoinKind(d.blocks, llm.Text), r.request.OutputSchema
	if tool != nil {
		schema = cmp.Or(tool.Schema, llm.AnyObject)
	}
	if text == "" || schema == "" || d.stop == llm.Refusal || d.stop == llm.ContentFilter {
		return
	}
	value := valueFor(schema, text)
	if !value.Fits {
		d.cannot("the model could not make up a value for the schema that the agent asked for; script one, as in say: '" + head(value.JSON, 200) + "'")
	}
	block := llm.Block{Kind: llm.Text, Text: value.JSON}
	d.form = &sim.Form{}
	switch {
	case tool != nil:
		block = r.callOf(tool, s, value.JSON)
		d.form.Tool, d.stop = tool.Name, llm.ToolUse
	case d.stop == llm.MaxTokens || d.stop == llm.ContextWindow:
		block.Text, value.Holds = strings.TrimRight(value.JSON, `"]}`), false
	}
	if value.Holds {
		d.form.Text = text
	}
	d.blocks = append(slices.DeleteFunc(d.blocks, func(b llm.Block) bool { return b.Kind == llm.Text }), block)
}

// cannot notes that the stub, and not the agent, is why the step is not played as it should be.
func (d *draft) cannot(miss string) {
	if d.miss == "" {
		d.miss, d.hidden = miss, true
	}
}

func (r *reading) callOf(tool *llm.Tool, s stamp, args string) llm.Block {
	return llm.Block{Kind: llm.Call, ID: s.id(r.provider.Traits().CallPrefix, 1), Name: tool.Name, Namespace: tool.Namespace, Args: args}
}

// conclude turns a final text into the value or the closing call that the request asks for.
func (c *composer) conclude(d *draft) {
	r := c.reading
	var tool *llm.Tool
	if d.stop == llm.EndTurn {
		tool = r.closingTool(c.progress.script.finish)
		if tool == nil && r.forcesCall() && llm.JoinKind(d.blocks, llm.Text) != "" {
			d.cannot("the request forces a call, and no tool of the agent's own plainly takes the final answer; name that tool with --finish")
		}
	}
	r.inForm(d, c.stamp, tool)
}

func (r *reading) forcesCall() bool {
	return r.request.ToolChoice == "required" || r.request.ToolChoice == "tool"
}

// forcedTool returns the function that the request leaves the model no choice but to call, or nil.
func (r *reading) forcedTool() *llm.Tool {
	for i := range r.request.Tools {
		tool := &r.request.Tools[i]
		if tool.Kind == llm.Function && r.forcesCall() && (tool.Name == r.request.ForcedTool || len(r.request.Tools) == 1) {
			return tool
		}
	}
	return nil
}

// closingTool returns the agent's own tool that is called in place of a final text, or nil.
func (r *reading) closingTool(finish string) *llm.Tool {
	var found []*llm.Tool
	for i := range r.request.Tools {
		tool := &r.request.Tools[i]
		switch {
		case r.request.ToolChoice == "none", r.request.ToolChoice == "tool" && tool.Name != r.request.ForcedTool:
		case tool.Kind != llm.Function || len(mark.Markers(tool.Description)) > 0:
		case tool.Name == finish:
			return tool
		case r.forcesCall() && schemas.TakesAnswer(tool.Name, tool.Description, tool.Schema):
			found = append(found, tool)
		}
	}
	if len(found) != 1 {
		return nil
	}
	return found[0]
}

// obey answers a request that forces a tool which the script does not call here. It calls that tool with harmless
// arguments, and uses up no step.
func (c *composer) obey(out *reply) bool {
	r, sc := c.reading, c.progress.script
	tool := r.forcedTool()
	if tool == nil || r.request.ToolChoice != "tool" || len(c.turn.calls) == 0 && r.closingTool(sc.finish) != nil {
		return false
	}
	isIt := func(call *scenarios.Call) bool {
		t := sc.targets[call.Tool]
		return call.Builtin == tool.Name || t != nil && r.tools.find(t) == tool
	}
	here := c.progress.at(c.stamp.step)
	if slices.ContainsFunc(c.turn.calls, isIt) {
		return false
	}
	if here.searches++; max(here.searches, r.searches+1) > mostReplays {
		out.note.Miss = fmt.Sprintf("step %d was asked for %d times with a call of %s forced", c.stamp.step, mostReplays+1, tool.Name)
		c.progress.giveUp(r, out)
		return true
	}
	s, aim := stamp{ofReach, c.stamp.step, r.searches + 1}, sim.Aim{}
	args := schemas.Fit(cmp.Or(tool.Schema, llm.AnyObject), sideText).JSON
	for _, marker := range mark.Markers(tool.Description) {
		if t := sc.catalog()[marker]; t != nil {
			aim = sim.Aim{Server: t.server, Tool: t.name, Args: args}
		}
	}
	out.note.Role, out.note.Calls = sim.RoleReach, []sim.Aim{aim}
	out.answer = newAnswer(r, s, []llm.Block{r.callOf(tool, s, args)}, llm.ToolUse)
	return true
}
