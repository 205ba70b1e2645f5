package anthropic

import "github.com/mcpconform/mcpconform/internal/llm"

var refuses = map[llm.Ground]string{
	llm.RequiredFields: "no `anthropic-version`, `model`, `max_tokens` or `messages`; an unknown role",
	llm.FieldsSupported: "a thinking budget under 1,024, or not below `max_tokens`; from version 2026-10-21 `temperature`, `top_p`, " +
		"`top_k`, citations on user text or documents in assistant messages; a version that does not exist; a " +
		"`temperature` or `top_p` out of range; thinking `enabled` from Claude 4.7, or `disabled` on Opus 5.5; effort " +
		"`xhigh` before 4.7",
	llm.FieldsKnown:        "an unknown field without a beta header; adaptive thinking before Claude 4.6",
	llm.CallsAnswered:      "a call without a result in the next turn",
	llm.ResultsComeFirst:   "text before the results",
	llm.ResultsHaveCalls:   "a result without a call in the turn before",
	llm.OneResultPerCall:   "two results for one call",
	llm.IDsUnique:          "two calls with one id, in one message or up to the latest",
	llm.IDsPortable:        "a call id that is empty, outside `[a-zA-Z0-9_-]+`, or used in two earlier rounds",
	llm.ArgumentsAreObject: "an `input` that is not an object",
	llm.TextNotEmpty:       "an empty text block; a message that is all white space",
	llm.MessagesNotEmpty:   "no messages; an empty one, except a last assistant message",
	llm.ErrorResultsText:   "an `is_error` result that is empty, or not all text",
	llm.ContentSupported:   "audio; MCP's own block types; an image that is not JPEG, PNG, GIF or WebP",
	llm.ContentPortable:    "an empty assistant turn; a result that is neither text nor blocks; white space beside only a call",
	llm.ToolNameLegal:      "a name outside `[a-zA-Z0-9_-]{1,128}`",
	llm.ToolNamesUnique:    "two tools of one name",
	llm.ToolListPortable:   "`tools` that is null; a forced tool that is absent",
	llm.ToolChoiceLegal:    "a choice other than `none` without tools; a forced call with thinking `enabled`, or on Opus 5.5",
	llm.SchemaRootObject:   "no schema; a root that is not an object, or has `oneOf`, `anyOf` or `allOf`",
	llm.SchemaValid: "a schema that draft 2020-12 rules out; a property name outside `[a-zA-Z0-9_.-]{1,64}`; over 20 `strict` tools, " +
		"or among them recursion, over 24 optional properties or over 16 unions",
	llm.SchemaPortable:    "a strict object that is open; a `$ref` to nothing",
	llm.ToolSearchLegal:   "every tool deferred; a cache mark on a deferred tool; a reference to an undefined tool",
	llm.NoPrefill:         "a last message of the assistant's, from Claude 4.6, unless the turn was paused",
	llm.ThinkingSigned:    "a missing or altered signature",
	llm.ThinkingUnchanged: "the latest turn's thinking edited, reordered, merged or repeated",
	llm.ThinkingReplayed:  "the calls of an open turn without the reasoning that came with them",
	llm.ThinkingBound: "thinking that goes back to Claude 5.1 or later after the system prompt, the tools or the history before it " +
		"changed, unless `drop_block` is asked for",
	llm.CacheMarksLegal: "over four `cache_control` marks, the request's own included",
	llm.CompactionLegal: "a trigger under 50,000 tokens; both kinds of compaction at once; a block that is empty, altered or misplaced",
}
