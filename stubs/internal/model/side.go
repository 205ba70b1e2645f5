package model

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/schemas"
	"github.com/mcpconform/mcpconform/scenarios"
)

const sideText = "OK"

// scriptedSide returns the scenario's answer to a side request, or nil. A request that offers one of the loop's tools is
// never a side request.
func (sc *script) scriptedSide(r *reading) *scenarios.Side {
	if len(sc.sides) == 0 || r.tools.marked || slices.ContainsFunc(r.request.Tools, func(tool llm.Tool) bool { return sc.names(tool.Name) }) {
		return nil
	}
	text := r.request.Text() + "\n" + r.request.OutputSchema
	if tool := r.forcedTool(); tool != nil {
		text += "\n" + tool.Name + "\n" + tool.Schema
	}
	if at := slices.IndexFunc(sc.sides, func(side scenarios.Side) bool { return strings.Contains(text, side.When) }); at >= 0 {
		return &sc.sides[at]
	}
	return nil
}

// asksForVerdict recognises a guardrail or a classifier: a request with no usable tools and nothing from the script in it.
// An agent's first step can look the same, so it needs further signs: the request asks for structured output, its system
// prompt reads like a classifier's, or it leaves out tools that the servers have.
func (p *progress) asksForVerdict(r *reading) bool {
	sc, schema := p.script, r.request.OutputSchema
	if tool := r.forcedTool(); tool != nil && len(r.request.Tools) == 1 && !r.tools.marked && !sc.names(tool.Name) {
		schema = tool.Schema
	} else if len(r.request.Tools) > 0 {
		return false
	}
	if r.marked || p.leadStep > 0 && r.sameVoice(p.lead) {
		return false
	}
	worded := verdictWords.MatchString(sc.glance(head(r.systemText(), introduction)))
	if schema == "" {
		return worded && sc.hasTools
	}
	return sc.hasTools || worded || !schemas.Fit(schema, sideText).Holds
}

// names reports whether the user has named a tool of the agent's own, to be called in the loop.
func (sc *script) names(tool string) bool {
	return tool != "" && tool == sc.finish || slices.ContainsFunc(sc.turns, func(t *turn) bool {
		return slices.ContainsFunc(t.calls, func(call *scenarios.Call) bool { return tool != "" && call.Builtin == tool })
	})
}

// playSide answers a side request, in the form that it asks for.
func (p *progress) playSide(r *reading, out *reply) {
	text, tool := sideText, r.forcedTool()
	// An agent may ask for its final answer again, as a value or as a call.
	last := p.script.turn(r.step - 1)
	concluded := last != nil && len(last.calls) == 0 && p.script.turn(r.step) == nil
	if tool == nil && (concluded || r.forcesCall()) {
		tool = r.closingTool(p.script.finish)
	}
	if tool != nil && r.tools.isStubs(tool.Name) {
		tool = nil
	}
	if concluded && last.lastText != "" && (tool != nil && tool == r.closingTool(p.script.finish) || r.request.OutputSchema != "") {
		text = p.script.fill(last.lastText, r.step-1)
	}
	if side := p.script.scriptedSide(r); side != nil {
		text, out.note.Side = p.script.fill(side.Say, r.step), side.When
	}
	p.asides++
	d, s := draft{blocks: say(text), stop: llm.EndTurn}, stamp{ofAside, 0, p.asides}
	r.inForm(&d, s, tool)
	out.answer = newAnswer(r, s, d.blocks, d.stop)
	if d.miss != "" {
		out.note.Miss, out.note.Hidden = d.miss+", under side", true
	}
}
