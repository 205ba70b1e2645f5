package responses

import "github.com/mcpconform/mcpconform/internal/llm"

var refuses = map[llm.Ground]string{
	llm.RequiredFields:       "no `model` or `input`; a reasoning item without `summary`; an unknown role; `arguments` that are not a string",
	llm.FieldsSupported:      "a `temperature` or `top_p` out of range; `previous_response_id` with `conversation`",
	llm.CallsAnswered:        "a call without an output, unless it is `async`",
	llm.ResultsHaveCalls:     "an output without a call",
	llm.OneResultPerCall:     "two outputs for one call",
	llm.IDsUnique:            "two items with one id",
	llm.IDsLegal:             "a call id over 64 characters; a call's item id that does not start with `fc`",
	llm.IDsPortable:          "a call id that is empty or repeated",
	llm.ArgumentsAreJSON:     "a past call whose arguments do not parse",
	llm.MessagesNotEmpty:     "`input: []` with no stored history",
	llm.ContentSupported:     "MCP's or Chat's block types; audio or video as a file",
	llm.ContentPortable:      "an image that is not JPEG, PNG, GIF or WebP",
	llm.ToolNameLegal:        "a name outside `[a-zA-Z0-9_-]+`",
	llm.ToolListPortable:     "a forced tool that is absent; a repeated name; a name over 64 characters; over 128 tools",
	llm.ToolChoiceLegal:      "`required` without tools",
	llm.SchemaRootObject:     "a root that is not an object, or has `oneOf`, `anyOf`, `allOf`, `enum`, `const` or `not`",
	llm.SchemaValid:          "`strict` with an optional property, over 5,000 properties or over 1,000 enum values",
	llm.SchemaPortable:       "a strict object that is open; an array without `items`; a root without `properties`; an invalid keyword",
	llm.SchemaRefsResolve:    "a local `$ref` to nothing",
	llm.ToolSearchLegal:      "deferred tools without a search; a hosted search with nothing deferred",
	llm.CallsKeepNamespace:   "a call sent back without its namespace",
	llm.ThinkingSigned:       "altered `encrypted_content`",
	llm.ThinkingReplayed:     "the calls of an open turn without the reasoning that came with them",
	llm.ReasoningItemsPaired: "a reasoning item without the item that followed it, or the reverse; a message after it that has lost its id",
	llm.StoredItemsExist:     "an unknown or unstored `previous_response_id`; such an item (status 404)",
	llm.CompactionLegal:      "an altered compaction item",
}
