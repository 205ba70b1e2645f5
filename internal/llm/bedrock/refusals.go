package bedrock

import "github.com/mcpconform/mcpconform/internal/llm"

// asAnthropic marks the grounds on which Claude refuses what Bedrock has let through.
const asAnthropic = "for a Claude model, what Anthropic does"

var refuses = map[llm.Ground]string{
	llm.RequiredFields:     "an unknown role; content that is no list; a tool without `toolSpec`",
	llm.FieldsSupported:    "`tools: []`; an empty `description`",
	llm.CallsAnswered:      "a call without a result in the next message",
	llm.ResultsHaveCalls:   "a result without a call",
	llm.ToolsStayDefined:   "calls or results without `toolConfig`",
	llm.IDsPortable:        "a call id outside `[a-zA-Z0-9_.:-]{1,64}`",
	llm.ArgumentsAreObject: "an `input` that is no object",
	llm.TextNotEmpty:       "an empty text; a blank one that has no other beside it",
	llm.MessagesNotEmpty:   "no messages; one without blocks",
	llm.ContentSupported: "a `json` result that is no object; an image that is not JPEG, PNG, GIF or WebP; MCP's own block types; for " +
		"Claude a video; media in S3 where Claude or Nova cannot take them",
	llm.ContentPortable:   "an error result without content",
	llm.ToolNameLegal:     "a name outside `[a-zA-Z0-9_-]{1,64}`, in a past call too",
	llm.ToolChoiceLegal:   "a choice other than `auto`, `any` or `tool`",
	llm.ResultsComeFirst:  asAnthropic,
	llm.IDsUnique:         asAnthropic,
	llm.ToolNamesUnique:   asAnthropic,
	llm.SchemaRootObject:  "a root without `type: object`; " + asAnthropic,
	llm.SchemaValid:       asAnthropic,
	llm.SchemaPortable:    asAnthropic,
	llm.NoPrefill:         asAnthropic,
	llm.ThinkingSigned:    asAnthropic,
	llm.ThinkingUnchanged: asAnthropic,
	llm.ThinkingReplayed:  asAnthropic,
	llm.ThinkingBound:     asAnthropic,
	llm.CacheMarksLegal:   asAnthropic,
}
