package chat

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/llm/openai"
	"github.com/mcpconform/mcpconform/internal/wire"
)

var (
	roles = []string{llm.User, llm.Assistant, llm.System, "developer", "tool", "function"}
	// refusesToolImages matches the models that are known to refuse an image in a tool message. Newer ones ignore it.
	refusesToolImages = regexp.MustCompile(`^(gpt-[34]|o[134])`)
)

type checker struct{ openai.Checker }

func (provider API) Check(request *llm.Request, ledger *llm.Ledger) []llm.Objection {
	c := checker{openai.Checker{Checker: codec.NewChecker(provider, request, ledger)}}
	if c.Request.Model == "" {
		c.Missing("model")
	}
	c.CheckSampling()
	c.checkModelSettings()
	c.checkTools()
	c.checkMessages()
	c.checkThoughtSignatures()
	if llm.DropsReasoning(ledger, request) {
		c.ObjectAt(llm.ThinkingReplayed, "messages", "", "Missing `reasoning_content` field in the assistant message that made the calls.")
	}
	return c.FirmFirst()
}

func (c checker) checkTools() {
	list, r := c.Body.Get("tools"), c.Request
	switch {
	case list.Given() && !list.IsArray():
		c.WrongType(llm.RequiredFields, "tools", "an array")
	case list.IsArray() && list.Empty():
		c.EmptyArray(llm.ToolListPortable, "tools")
	case len(r.Tools) > openai.MaxTools:
		c.LongArray(llm.ToolCountLegal, "tools", len(r.Tools))
	}
	for i, tool := range list.Items() {
		switch definition, _ := chatDefinition(tool); {
		case !tool.Get("type").IsString():
			c.Missing(fmt.Sprintf("tools[%d].type", i))
		case tool.Type() == "function" || tool.Type() == "custom":
			c.CheckFunction(func(field string) string { return fmt.Sprintf("tools[%d].%s.%s", i, tool.Type(), field) }, definition, llm.ToolNameLegal)
		}
	}
	c.CheckDistinct(r.Tools)
	if r.ToolChoice != "" && len(r.Tools) == 0 {
		c.ObjectAt(llm.ToolChoiceLegal, "tool_choice", "", "Invalid value for 'tool_choice': 'tool_choice' is only allowed when 'tools' are specified.")
	} else if r.ForcesAbsentTool() {
		c.ObjectAt(llm.ToolListPortable, "tool_choice", "", "Invalid value for 'tool_choice': no function named '%s' was specified in the 'tools' parameter.", r.ForcedTool)
	}
}

func (c checker) checkMessages() {
	messages := c.Body.Get("messages")
	if !messages.IsArray() {
		c.Missing("messages")
	} else if messages.Empty() {
		c.EmptyArray(llm.MessagesNotEmpty, "messages")
	}
	p, used := c.newPairing(), map[string]bool{}
	for m, message := range messages.Items() {
		at := func(field string) string { return fmt.Sprintf("messages[%d].%s", m, field) }
		role := message.Get("role").Str()
		switch role {
		case llm.Assistant:
			p.EndTurn()
			c.checkCalls(m, message.Get("tool_calls"), p, used)
		case "tool":
			if !message.Get("tool_call_id").IsString() {
				c.Missing(at("tool_call_id"))
			}
			p.Result(message.Get("tool_call_id").Str(), codec.Place{Message: m})
		default:
			if p.Interrupt(); !slices.Contains(roles, role) {
				c.WrongValue(llm.RequiredFields, at("role"), role)
			} else if role != llm.User && strings.HasPrefix(c.Request.Model, "o1-mini") {
				c.ObjectAt(llm.FieldsSupported, at("role"), "unsupported_value", "Unsupported value: '%s' does not support '%s' with this model.", at("role"), role)
			}
		}
		c.checkContent(at, role, message)
	}
	p.EndTurn()
}

func (c checker) newPairing() *codec.Pairing {
	param := func(at codec.Place) string { return fmt.Sprintf("messages.[%d].role", at.Message) }
	return &codec.Pairing{
		Unanswered: func(ground llm.Ground, calls codec.Place, ids string) {
			c.ObjectAt(ground, param(calls), "", "An assistant message with 'tool_calls' must be followed by tool messages responding to each "+
				"'tool_call_id'. The following tool_call_ids did not have response messages: %s", ids)
		},
		Stray: func(ground llm.Ground, at codec.Place, id string) {
			if ground == llm.OneResultPerCall {
				c.ObjectAt(ground, param(at), "", "Invalid parameter: Duplicate value for 'tool_call_id' of '%s'.", id)
				return
			}
			// The misspelling is the service's.
			c.ObjectAt(ground, param(at), "", "Invalid parameter: messages with role 'tool' must be a response to a preceeding message "+ //nolint:misspell
				"with 'tool_calls'. No call has the id '%s'.", id)
		},
	}
}

func (c checker) checkCalls(m int, calls wire.Value, p *codec.Pairing, used map[string]bool) {
	if size := calls.Len(); calls.IsArray() && size == 0 {
		c.EmptyArray(llm.MessagesNotEmpty, fmt.Sprintf("messages[%d].tool_calls", m))
	} else if size > openai.MaxTools {
		c.LongArray(llm.ToolCountLegal, fmt.Sprintf("messages[%d].tool_calls", m), size)
	}
	for i, call := range calls.Items() {
		at := func(field string) string { return fmt.Sprintf("messages[%d].tool_calls[%d].%s", m, i, field) }
		definition, kind := chatDefinition(call)
		switch {
		case !call.Get("type").IsString():
			c.Missing(at("type"))
		case !definition.Get("name").IsString():
			c.Missing(at("function.name"))
		case !codec.SpelledWith(definition.Get("name").Str(), "_-"):
			c.IllegalName(at("function.name"), definition.Get("name").Str())
		case kind == llm.Function && !definition.Get("arguments").IsString():
			c.WrongType(llm.RequiredFields, at("function.arguments"), "a string")
		}
		c.CheckCall(at, "id", call.Get("id"), definition.Get("arguments"), used)
		p.Call(call.Get("id").Str(), codec.Place{Message: m, Block: i})
	}
}

func (c checker) checkContent(at openai.Path, role string, message wire.Value) {
	content := message.Get("content")
	switch {
	case content.IsString(), content.IsArray():
	case content.Given():
		c.WrongType(llm.ContentSupported, at("content"), "one of a string or array of objects")
	case role != llm.Assistant || message.Get("tool_calls").Empty() && !message.Get("function_call").Given() && message.Get("refusal").Empty():
		c.ObjectAt(llm.ContentPortable, at("content"), "", "Invalid value for 'content': expected a string, got null.")
	}
	for i, part := range content.Items() {
		partAt := func(field string) string { return at(fmt.Sprintf("content[%d].%s", i, field)) }
		switch kind := part.Type(); {
		case kind == "":
			c.Missing(partAt("type"))
		case kind == "image" || slices.Contains(codec.McpOnlyTypes, kind):
			c.WrongValue(llm.ContentSupported, partAt("type"), kind)
		case kind == "image_url" && role != llm.User:
			ground := llm.ContentPortable
			if refusesToolImages.MatchString(c.Request.Model) {
				ground = llm.ContentSupported
			}
			c.ObjectAt(ground, partAt("type"), "invalid_value",
				"Invalid '%s'. Image URLs are only allowed for messages with role 'user', but this message with role '%s' contains an image URL.", partAt("type"), role)
		case kind == "input_audio" && c.lacks("audio"):
			c.ObjectAt(llm.ContentSupported, at("content"), "invalid_value", "Invalid '%s'. Content blocks are expected to be either text or image_url type.", at("content"))
		case kind == "image_url":
			c.CheckImageType(partAt, part)
		}
	}
}

// checkThoughtSignatures is Gemini's check, on this API, of the calls that it signed. It looks at the latest turn alone.
func (c checker) checkThoughtSignatures() {
	latest := llm.LatestAssistant(c.Request.Messages)
	if latest < 0 {
		return
	}
	for _, b := range c.Request.Messages[latest].Blocks {
		entry, known := c.Ledger.Find(llm.ByCallID, b.ID)
		if _, given := c.Ledger.Find(llm.BySignature, b.Signature); b.Kind != llm.Call || given {
			continue
		}
		if llm.Damaged(b.Signature) || known && entry.Block().Signature != "" {
			c.ObjectAt(llm.ThinkingSigned, "messages", "", "Function call '%s' is missing its thought_signature, or has one that is not valid.", b.Name)
		}
	}
}
