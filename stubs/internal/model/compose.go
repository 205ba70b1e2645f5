package model

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

const withoutToolsText = "This is what I have so far."

// composer turns a scripted turn into an answer to one request.
type composer struct {
	progress *progress
	reading  *reading
	turn     *turn
	stamp    stamp
}

// draft is an answer's content, and the stub's account of it.
type draft struct {
	blocks []llm.Block
	stop   llm.Stop
	aims   []sim.Aim
	miss   string
	hidden bool
	form   *sim.Form
	// cutOff says that a call was cut short, and that the API leaves such a call out.
	cutOff bool
	// empty says that for want of tools nothing of the turn is in it.
	empty bool
}

// forbidden reports whether the agent has told the model to call no tool, or at its cap has taken them all away.
func (c *composer) forbidden() bool {
	request := c.reading.request
	// Bedrock requires a tool once the history has calls, so a single placeholder tool counts as no tools.
	placeholder := len(request.Tools) == 1 && !c.reading.tools.marked && c.reading.provider.Traits().Refuses[llm.ToolsStayDefined] != ""
	if (len(request.Tools) == 0 || placeholder) && c.progress.script.atCap(c.stamp.step) && c.stamp.step > c.progress.script.first {
		return true
	}
	return request.ToolChoice == "none" && !c.turn.Insist
}

func (c *composer) compose(parts []scenarios.Block) draft {
	sc, step := c.progress.script, c.stamp.step
	d := draft{stop: llm.Stop(c.turn.Stop)}
	if c.turn.Compaction != nil && c.reading.request.ServerCompaction && !c.reading.justCompacted() {
		d.blocks = append(d.blocks, compactionBlock(sc.fill(*c.turn.Compaction, step), step+1))
	} else if d.stop == llm.Compacted {
		d.stop = ""
	}
	wanted := 0
	for _, part := range parts {
		switch {
		case part.Think != nil:
			d.blocks = append(d.blocks, c.thought(part.Think, len(d.blocks)+1))
		case part.Say != nil:
			d.blocks = append(d.blocks, llm.Block{Kind: llm.Text, Text: sc.fill(*part.Say, step)})
		case part.Call != nil:
			if wanted++; !c.forbidden() {
				c.addCall(&d, part.Call, wanted)
			}
		}
	}
	switch {
	case len(d.aims) > 0, d.cutOff:
		d.stop = cmp.Or(d.stop, llm.ToolUse)
	case d.miss != "":
		d.blocks, d.stop, d.empty = say(missText(d.miss)), llm.EndTurn, true
	case wanted > 0:
		d.stop = llm.EndTurn
		if c.turn.lastText == "" {
			d.blocks = append(d.blocks, say(withoutToolsText)...)
		}
	default:
		d.stop = cmp.Or(d.stop, llm.EndTurn)
	}
	return d
}

func (c *composer) thought(spec *scenarios.Thought, n int) llm.Block {
	block := llm.Block{Kind: llm.Thinking, Redacted: spec.Redacted}
	if !spec.Redacted {
		block.Text = c.progress.script.fill(spec.Text, c.stamp.step)
	}
	block.Signature = llm.Sign(c.stamp.id("thinking", n), block.Text)
	return block
}

func (c *composer) addCall(d *draft, call *scenarios.Call, n int) {
	sc, traits := c.progress.script, c.reading.provider.Traits()
	block := llm.Block{Kind: llm.Call, ID: c.stamp.id(traits.CallPrefix, n), Args: c.argsOf(call)}
	if traits.WholeCalls && call.RawArgs != nil && !gjson.Valid(block.Args) {
		d.cutOff = true
		return
	}
	if len(d.aims) == 0 && slices.Contains(c.turn.quirks, llm.ThoughtSignature) && slices.Contains(traits.Quirks, llm.ThoughtSignature) {
		block.Signature = llm.Sign(block.ID)
	}
	if call.ID != nil {
		block.ID = sc.fill(*call.ID, c.stamp.step)
	}
	var aim sim.Aim
	var miss string
	switch {
	case call.Unknown != "":
		block.Name = c.reading.tools.unusedName(call.Unknown)
	case call.Builtin != "":
		miss = c.nameBuiltin(&block, call)
	default:
		t := sc.targets[call.Tool]
		aim = sim.Aim{Server: t.server, Tool: t.name, Args: block.Args}
		miss = c.nameTarget(d, &block, t, call.Unoffered)
	}
	if miss != "" {
		d.miss = cmp.Or(d.miss, miss)
		return
	}
	d.blocks, d.aims = append(d.blocks, block), append(d.aims, aim)
}

// argsOf returns the arguments that the API can deliver. Outside a stream, some deliver only objects, so an
// agent need not guard against anything else. What a limit or a filter cut off is left to the provider.
func (c *composer) argsOf(call *scenarios.Call) string {
	args, stop := c.progress.script.argsOf(call, c.stamp.step), llm.Stop(c.turn.Stop)
	traits := c.reading.provider.Traits()
	whole := traits.WholeCalls || traits.ObjectArgs && !c.reading.request.Stream
	if call.RawArgs == nil || !whole || slices.Contains([]llm.Stop{llm.MaxTokens, llm.ContextWindow, llm.ContentFilter}, stop) {
		return args
	}
	if !gjson.Valid(args) || !gjson.Parse(args).IsObject() {
		return "{}"
	}
	return args
}

func (c *composer) nameBuiltin(block *llm.Block, call *scenarios.Call) (miss string) {
	block.Name = call.Builtin
	if tool := c.reading.tools.builtin(call.Builtin); tool != nil {
		block.Name, block.Namespace = tool.Name, tool.Namespace
	} else if !call.Unoffered {
		return fmt.Sprintf("the tool %s was not offered", call.Builtin)
	}
	return ""
}

// nameTarget addresses a call to a stub's tool, by whatever way the agent has left open.
func (c *composer) nameTarget(d *draft, block *llm.Block, t *target, unoffered bool) (miss string) {
	tools := &c.reading.tools
	if tool := tools.find(t); tool != nil {
		if tools.needsSearch(tool) && tools.hostedSearch != nil {
			d.blocks = append(d.blocks, c.hostedSearch(tool, len(d.blocks)+1)...)
		}
		block.Name, block.Namespace = tool.Name, tool.Namespace
		return ""
	}
	if name := c.reading.dispatchName(t); name != "" {
		tools.dispatcher.wrap(block, t, name)
		return ""
	}
	if unoffered {
		last, known := c.progress.lastOffered[t.marker]
		if !known {
			last.Name = legalName(t.server + "__" + t.name)
		}
		// The name may since have gone to another tool, which must not be called.
		block.Name, block.Namespace = tools.unusedName(last.Name), last.Namespace
		return ""
	}
	miss, hidden := c.reading.explainMiss(t)
	if d.miss == "" {
		d.hidden = hidden
	}
	return miss
}

func legalName(name string) string {
	return strings.Map(func(r rune) rune {
		if r == '-' || (r < 0x80 && isAlphanumeric(r)) {
			return r
		}
		return '_'
	}, name)
}

func newAnswer(r *reading, s stamp, blocks []llm.Block, stop llm.Stop) *llm.Answer {
	return &llm.Answer{ID: s.id(r.provider.Traits().AnswerPrefix, 0), Blocks: blocks, Stop: stop, Finished: true}
}
