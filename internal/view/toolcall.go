package view

import (
	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/mark"
)

// ListedTool is a tool as one tools/list answer gave it.
type ListedTool struct {
	Server, Name, Description string
	// Raw is its whole entry, and Schema its input schema.
	Raw, Schema string
	// Marker is the mark in its description; empty if it is not a stub's.
	Marker string
	// In is the answer.
	In *Message
}

// Ref returns server/name.
func (t *ListedTool) Ref() string { return t.Server + "/" + t.Name }

// ToolCall is a tools/call request of the agent.
type ToolCall struct {
	*Message
	Tool string
	// Args is the arguments' JSON as sent; empty if absent.
	Args string
	// Cause is the model's call that it carries out; nil if the model asked for nothing like it.
	Cause *ModelCall
	// Parts are the pieces of the answer.
	Parts []Part
	// Failed says that the answer is a JSON-RPC error or has isError.
	Failed bool
	// Interim says that the answer asks for more input, so that the call is to be sent again.
	Interim bool
}

// Ref returns server/tool.
func (c *ToolCall) Ref() string { return c.Server() + "/" + c.Tool }

// Ran reports whether the server took the call, so that it may have had its effect.
func (c *ToolCall) Ran() bool { return !c.Refused() && !c.Interim }

// Part is one piece of a tool's answer.
type Part struct {
	// Kind is a content block's type, "structured" or "error".
	Kind string
	// Text is its text, address or JSON; for an image or a sound, its base64 data.
	Text      string
	MediaType string
	// Nonce is the mark by which it is followed; empty if it has none.
	Nonce string
}

func (r *Run) readListings() {
	for _, m := range r.Messages {
		if m.FromAgent || m.Request == nil || m.Request.Method != "tools/list" {
			continue
		}
		for _, entry := range gjson.Get(m.Result, "tools").Array() {
			tool := &ListedTool{
				Server: m.Server(), Name: entry.Get("name").String(), Description: entry.Get("description").String(),
				Raw: entry.Raw, Schema: entry.Get("inputSchema").Raw, In: m,
			}
			if markers := mark.Markers(tool.Description); len(markers) > 0 {
				tool.Marker = markers[0]
				r.byMarker[tool.Marker] = tool
			}
			r.Listed, r.byName[[2]string{tool.Server, tool.Name}] = append(r.Listed, tool), tool
		}
	}
}

// Listing returns how a server last listed a tool, or nil.
func (r *Run) Listing(server, name string) *ListedTool { return r.byName[[2]string{server, name}] }

func (r *Run) readToolCalls() {
	for _, m := range r.Messages {
		if !m.FromAgent || m.Method != "tools/call" {
			continue
		}
		call := &ToolCall{Message: m, Tool: gjson.Get(m.Params, "name").String(), Args: Field(m.Params, "arguments")}
		if m.Reply != nil {
			call.readAnswer()
		}
		r.ToolCalls = append(r.ToolCalls, call)
	}
}

func (c *ToolCall) readAnswer() {
	if c.Reply.Error != "" {
		c.Failed = true
		c.addPart("error", gjson.Get(c.Reply.Error, "message").String(), "")
		return
	}
	result := gjson.Parse(c.Reply.Result)
	c.Failed = result.Get("isError").Bool()
	c.Interim = result.Get("resultType").String() == "input_required"
	for _, block := range result.Get("content").Array() {
		kind, text := block.Get("type").String(), block.Raw
		for _, path := range []string{"text", "data", "resource.text", "resource.uri", "uri"} {
			if value := block.Get(path); value.Exists() {
				text = value.String()
				break
			}
		}
		c.addPart(kind, text, block.Get("mimeType").String())
	}
	if structured := result.Get("structuredContent"); structured.Exists() && structured.Type != gjson.Null {
		c.addPart("structured", structured.Raw, "")
	}
}

func (c *ToolCall) addPart(kind, text, mediaType string) {
	part := Part{Kind: kind, Text: text, MediaType: mediaType}
	// A result that echoes its arguments may hold other nonces first; its own is appended.
	if nonces := mark.Nonces(text); len(nonces) > 0 {
		part.Nonce = nonces[len(nonces)-1]
	}
	c.Parts = append(c.Parts, part)
}
