package view

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/sim"
)

// ModelCall is a tool call in a model's answer, and what became of it.
type ModelCall struct {
	llm.Block
	From *Inference
	// Position is its place among the answer's calls, from 1.
	Position int
	// Aim is the server's tool that it is for; zero for a built-in or unknown tool.
	Aim sim.Aim
	// Question is the one with which the agent asked the user about it, or nil.
	Question *Question
	// Sent are the tools/call requests that carry it out.
	Sent []*ToolCall
	// Next is the first later request that holds its result, or else the first of a later step; nil if none came.
	Next *Inference
	// Replayed and Result are the call and its result as Next has them, or nil.
	Replayed, Result *llm.Block
	beside           beside
}

// beside is what the blocks hold that follow a call in a request and are not results: an agent may put an image there.
type beside struct {
	// text has a line break before the text of each block.
	text   string
	images int
}

// Ref returns server/tool, or else the name that the model used.
func (c *ModelCall) Ref() string {
	if c.Aim.Server == "" {
		return c.Name
	}
	return c.Aim.Server + "/" + c.Aim.Tool
}

// Outcome returns the last request that the server took for this call, or nil.
func (c *ModelCall) Outcome() *ToolCall {
	for _, sent := range slices.Backward(c.Sent) {
		if sent.Ran() {
			return sent
		}
	}
	return nil
}

// Told returns the text that the model was given for the call: its result, and the blocks beside it.
func (c *ModelCall) Told() string {
	if c.Result == nil {
		return c.beside.text
	}
	return c.Result.AllText() + c.beside.text
}

// Delivered reports whether a part of a tool's answer, which has a nonce, reached the model for this call.
// A request that has flattened the history, as one for a summary may, counts as a whole.
func (c *ModelCall) Delivered(part Part) bool {
	if c.Result == nil {
		return c.Next != nil && c.Next.Nonces()[part.Nonce]
	}
	return strings.Contains(c.Result.AllText(), part.Nonce) || strings.Contains(c.beside.text, part.Nonce)
}

// ShowsImage reports whether an image came with the result as an image.
func (c *ModelCall) ShowsImage() bool { return c.Images() > 0 }

// Images counts the images in the result and beside it.
func (c *ModelCall) Images() (count int) {
	if c.Result == nil {
		return 0
	}
	for _, block := range c.Result.Content {
		if block.Kind == llm.Image {
			count++
		}
	}
	return count + c.beside.images
}

func (r *Run) readModelCalls() {
	known := r.knownTools()
	for at, i := range r.Inferences {
		if i.Role != sim.RoleStep && len(i.Note.Calls) == 0 {
			continue
		}
		for _, block := range i.Answer.Calls() {
			if block.Via == llm.HostedSearch || block.Via == llm.Hosted {
				continue
			}
			call := &ModelCall{Block: block, From: i, Position: len(i.Calls) + 1}
			if len(i.Calls) < len(i.Note.Calls) {
				call.Aim = i.Note.Calls[len(i.Calls)]
			} else if !r.Captured.Scripted {
				call.Aim = guessAim(block, i.Asked.Tools, known)
			}
			i.Calls = append(i.Calls, call)
		}
		r.ModelCalls = append(r.ModelCalls, i.Calls...)
		if len(i.Calls) > 0 {
			r.findResults(i, r.Inferences[at+1:])
		}
	}
}

func isJSONObject(text string) bool {
	return strings.HasPrefix(strings.TrimSpace(text), "{") && gjson.Valid(text)
}

// WellFormed reports whether the model's arguments are a JSON object, or nothing at all.
func (c *ModelCall) WellFormed() bool {
	return strings.TrimSpace(c.arguments()) == "" || isJSONObject(c.arguments())
}

// arguments are those meant for the server, which a dispatcher's call wraps.
func (c *ModelCall) arguments() string {
	if c.Aim.Server != "" {
		return c.Aim.Args
	}
	return c.Args
}
