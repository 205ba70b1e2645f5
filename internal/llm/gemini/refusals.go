package gemini

import "github.com/mcpconform/mcpconform/internal/llm"

var refuses = map[llm.Ground]string{
	llm.RequiredFields:     "a role such as `assistant`; a result without a name",
	llm.FieldsSupported:    "a field of another API or of MCP, such as `messages` or `inputSchema`",
	llm.CallsAnswered:      "fewer results than calls in the next turn",
	llm.ResultsHaveCalls:   "more results than calls",
	llm.CallsFollowUser:    "a history that begins with calls",
	llm.IDsPortable:        "a result without its call's id",
	llm.ArgumentsAreObject: "`args` that are no object",
	llm.MessagesNotEmpty:   "no contents; a turn without parts; a part without data",
	llm.ContentSupported:   "a `response` that is no object, or holds a `$ref` that names none of its files; MCP's own block types",
	llm.ContentPortable:    "a result without its call's name",
	llm.ToolNameLegal:      "a name outside `[a-zA-Z_][a-zA-Z0-9_.:-]{0,127}`",
	llm.ToolNamesUnique:    "two declarations of one name",
	llm.ToolListPortable:   "over 512 declarations; an allowed function that is not declared",
	llm.SchemaRootObject:   "a `parametersJsonSchema` of another type",
	llm.SchemaValid: "in `parameters`, a keyword outside Gemini's subset, a list of types, an enum that is not of strings, or a " +
		"required property that is not defined; both kinds of schema at once",
	llm.SchemaPortable: "in `parameters`, an array without `items`, a property without a type, `oneOf` or `allOf`; a `$ref` to nothing",
	llm.NoPrefill:      "a last turn of the model's, from Gemini 3.6 and on 3.5 Flash-Lite",
	llm.ThinkingSigned: "from Gemini 3, a step since the user last spoke whose first call has no signature; an altered signature, or " +
		"another API's",
}
