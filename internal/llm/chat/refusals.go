package chat

import "github.com/mcpconform/mcpconform/internal/llm"

var refuses = map[llm.Ground]string{
	llm.RequiredFields: "no `model` or `messages`; an unknown role; `arguments` that are not a string",
	llm.FieldsSupported: "a `temperature` or `top_p` out of range; tools with a `reasoning_effort` on GPT-5.4 and 5.5, or without `none` " +
		"on 5.6; web search or a system message for a model that has none",
	llm.CallsAnswered:     "a call without a result in the next turn",
	llm.ResultsComeFirst:  "another message before the results",
	llm.ResultsHaveCalls:  "a result without a call in the turn before",
	llm.OneResultPerCall:  "two results for one call",
	llm.IDsLegal:          "a call id over 64 characters",
	llm.IDsPortable:       "a call id that is empty or repeated",
	llm.ArgumentsAreJSON:  "a past call whose arguments do not parse",
	llm.MessagesNotEmpty:  "no messages; `tool_calls: []`",
	llm.ContentSupported:  "MCP's own block types; an image outside a user message, up to GPT-4 and o4; audio for a model that takes none",
	llm.ContentPortable:   "an empty assistant turn; an image that is not JPEG, PNG, GIF or WebP, or is in a tool message to a newer model",
	llm.ToolNameLegal:     "a name outside `[a-zA-Z0-9_-]{1,64}`; such characters in a past call",
	llm.ToolCountLegal:    "over 128 tools, or calls in a message",
	llm.ToolListPortable:  "`tools: []`; a forced tool that is absent; a repeated name",
	llm.ToolChoiceLegal:   "a choice without tools",
	llm.SchemaRootObject:  "a root that is not an object, or has `oneOf`, `anyOf`, `allOf`, `enum`, `const` or `not`",
	llm.SchemaValid:       "`strict` with an optional property, over 5,000 properties or over 1,000 enum values",
	llm.SchemaPortable:    "a strict object that is open; an array without `items`; a root without `properties`; an invalid keyword",
	llm.SchemaRefsResolve: "a local `$ref` to nothing",
	llm.ThinkingSigned:    "a call without the thought signature that it came with",
	llm.ThinkingReplayed:  "the calls of an open turn without the reasoning that came with them",
}
