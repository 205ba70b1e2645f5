package llm

import "slices"

// GroundInfo describes a ground, for the rule that reports it.
type GroundInfo struct {
	Ground Ground
	// Requirement is a clause with no full stop. Evidence says how the refusal is known, Why what the fault costs, Fix what to change.
	Requirement, Evidence, Why, Fix string
	// Disputed is that of every objection on this ground.
	Disputed bool
}

// Grounds returns every ground.
func Grounds() []GroundInfo { return slices.Clone(grounds) }

// Disputed says that the evidence for a refusal on this ground is weak.
func (g Ground) Disputed() bool {
	return grounds[slices.IndexFunc(grounds, func(info GroundInfo) bool { return info.Ground == g })].Disputed
}

// The grounds.
const (
	RequiredFields       Ground = "required-fields"
	FieldsSupported      Ground = "fields-supported"
	FieldsKnown          Ground = "fields-known"
	CallsAnswered        Ground = "calls-answered"
	ResultsComeFirst     Ground = "results-come-first"
	ResultsHaveCalls     Ground = "results-have-calls"
	CallsFollowUser      Ground = "calls-follow-user"
	OneResultPerCall     Ground = "one-result-per-call"
	IDsUnique            Ground = "ids-unique"
	IDsLegal             Ground = "ids-legal"
	IDsPortable          Ground = "ids-portable"
	ArgumentsAreObject   Ground = "arguments-are-object"
	ArgumentsAreJSON     Ground = "arguments-are-json"
	TextNotEmpty         Ground = "text-not-empty"
	MessagesNotEmpty     Ground = "messages-not-empty"
	ErrorResultsText     Ground = "error-results-text"
	ContentSupported     Ground = "content-supported"
	ContentPortable      Ground = "content-portable"
	ToolNameLegal        Ground = "tool-name-legal"
	ToolNamesUnique      Ground = "tool-names-unique"
	ToolCountLegal       Ground = "tool-count-legal"
	ToolListPortable     Ground = "tool-list-portable"
	ToolsStayDefined     Ground = "tools-stay-defined"
	ToolChoiceLegal      Ground = "tool-choice-legal"
	SchemaRootObject     Ground = "schema-root-object"
	SchemaValid          Ground = "schema-valid"
	SchemaRefsResolve    Ground = "schema-refs-resolve"
	SchemaPortable       Ground = "schema-portable"
	ToolSearchLegal      Ground = "tool-search-legal"
	CallsKeepNamespace   Ground = "calls-keep-namespace"
	NoPrefill            Ground = "no-prefill"
	ThinkingSigned       Ground = "thinking-signed"
	ThinkingUnchanged    Ground = "thinking-unchanged"
	ThinkingReplayed     Ground = "thinking-replayed"
	ThinkingBound        Ground = "thinking-bound"
	CacheMarksLegal      Ground = "cache-marks-legal"
	ReasoningItemsPaired Ground = "reasoning-items-paired"
	StoredItemsExist     Ground = "stored-items-exist"
	CompactionLegal      Ground = "compaction-legal"
)

const (
	oneLog      = "one third party's log of live calls to Anthropic"
	staysBroken = "The mistake stays in the history, so every later request is refused too."
	toolsBroken = "The tools go with every request, so one bad tool makes all of them fail."
)

var grounds = []GroundInfo{
	{
		Ground:      RequiredFields,
		Requirement: "a request has every header and field that its API requires",
		Evidence:    "the request types of the official SDKs",
		Why:         "The provider refuses the request before the model sees it.",
		Fix:         "Send the header or field that the error names.",
	},
	{
		Ground:      FieldsSupported,
		Requirement: "a request uses only fields and values that its API version and its model support",
		Evidence:    "the official SDKs; the vendors' guides to API versions and models; recordings of live refusals",
		Why:         "The provider refuses the request before the model sees it.",
		Fix:         "Drop the field that the error names, or bring its value within range.",
	},
	{
		Ground: FieldsKnown, Disputed: true,
		Requirement: "a request has only fields that the provider and the model know",
		Evidence:    oneLog,
		Why:         "Anthropic has been seen to refuse fields that it does not know.",
		Fix:         "Copy only the provider's own fields from an MCP tool, and send the beta header that a beta field needs.",
	},
	{
		Ground:      CallsAnswered,
		Requirement: "every tool call in the history is followed by its result",
		Evidence:    "Anthropic's documentation; anthropics/claude-code#2697; langchain-ai/open_deep_research#164",
		Why:         staysBroken,
		Fix:         "Answer every call, with an error result if it failed, was unknown or was not run. At Gemini and Bedrock, put a turn's results in one message.",
	},
	{
		Ground:      ResultsComeFirst,
		Requirement: "after a message with tool calls, their results come before any other content",
		Evidence:    "Anthropic's documentation; langchain-ai/open_deep_research#164",
		Why:         staysBroken,
		Fix:         "Send all the results first, then any text or image.",
	},
	{
		Ground:      ResultsHaveCalls,
		Requirement: "every tool result answers a call that is in the history before it",
		Evidence:    "anthropics/claude-code#18947; continuedev/continue#11785; openai/openai-agents-python#270",
		Why:         staysBroken,
		Fix:         "Keep or drop a call and its result together, and send the result under the call's id.",
	},
	{
		Ground:      CallsFollowUser,
		Requirement: "a history that goes to Gemini does not begin with the model's calls",
		Evidence:    "google-gemini/gemini-cli#11814 and #26956; continuedev/continue#11047",
		Why:         staysBroken,
		Fix:         "When you shorten the history, keep a user's message or the summary in front of it.",
	},
	{
		Ground: OneResultPerCall, Disputed: true,
		Requirement: "a tool call has only one result",
		Evidence:    oneLog,
		Why:         "A provider may refuse the second result, and the model cannot tell which one holds.",
		Fix:         "Put all of a tool's content blocks into one result.",
	},
	{
		Ground:      IDsUnique,
		Requirement: "each tool call at Anthropic, and each item at OpenAI's Responses API, has an id of its own",
		Evidence:    "trycua/cua#524; github/copilot-cli#3560",
		Why:         staysBroken,
		Fix:         "Add each answer to the history once, and give a new id to a call whose id was used before.",
	},
	{
		Ground:      IDsLegal,
		Requirement: "call and item ids have the length and the prefix that OpenAI requires",
		Evidence:    "decolua/9router#3167; continuedev/continue#11785",
		Why:         staysBroken,
		Fix:         "Keep call ids within 64 characters, and send an item's id only if the Responses API gave it: not a call_id, nor a placeholder.",
	},
	{
		Ground: IDsPortable, Disputed: true,
		Requirement: "call ids are not empty, are used once, and at Anthropic match ^[a-zA-Z0-9_-]+$",
		Evidence:    oneLog,
		Why:         "Some providers refuse such ids, and a result can be paired with the wrong call.",
		Fix:         "Replace such an id, in the call and in its result.",
	},
	{
		Ground:      ArgumentsAreObject,
		Requirement: "at Anthropic, Gemini and Bedrock, the arguments of a call in the history are an object",
		Evidence:    "Anthropic's API reference; one third party's log of live calls",
		Why:         staysBroken,
		Fix:         "Replay arguments that are not an object as {}, with an error result.",
	},
	{
		Ground: ArgumentsAreJSON, Disputed: true,
		Requirement: "the arguments of an OpenAI tool call in the history are valid JSON",
		Evidence:    "charmbracelet/crush#1169, about other providers of the same API",
		Why:         "Strict providers of this API refuse every later request.",
		Fix:         "Replay arguments that do not parse as {}, with an error result.",
	},
	{
		Ground:      TextNotEmpty,
		Requirement: "no text block at Anthropic or Bedrock is empty, and no message is only white space",
		Evidence:    "anthropics/claude-code#59812 and #23369",
		Why:         staysBroken,
		Fix:         "Leave blank text blocks out, even those that the model sent.",
	},
	{
		Ground:      MessagesNotEmpty,
		Requirement: "a request has messages, and no message or list of calls is empty",
		Evidence:    "danny-avila/LibreChat#3442; the same error in several public projects",
		Why:         staysBroken,
		Fix:         "Leave out a turn that has no content, and a tool_calls list that has no calls.",
	},
	{
		Ground:      ErrorResultsText,
		Requirement: "an Anthropic error result has content, and all of it is text",
		Evidence:    "vellum-ai/vellum-assistant#18387; the same error in several public projects",
		Why:         staysBroken,
		Fix:         "Give an empty error some text, and replace an error's images by a note.",
	},
	{
		Ground:      ContentSupported,
		Requirement: "messages and results hold only content that the API takes in that place",
		Evidence:    "the request types of the official SDKs; OpenHands/OpenHands#7700",
		Why:         staysBroken,
		Fix:         "Convert MCP content to the provider's own blocks, and replace what it cannot take by a note. Send JSON in a result as text.",
	},
	{
		Ground: ContentPortable, Disputed: true,
		Requirement: "messages and results have no content that some models or providers refuse",
		Evidence:    "reports that disagree, or a single one",
		Why:         "Some models or providers refuse such content, and others drop it silently.",
		Fix:         "Send results as text or a list of blocks that are not blank, and leave empty turns out.",
	},
	{
		Ground:      ToolNameLegal,
		Requirement: "a tool's name has only the characters and the length that the provider allows",
		Evidence:    "the official SDKs; netclaw-dev/netclaw#1133; mastra-ai/mastra#6302; openai/codex#8174; microsoft/semantic-kernel#8292",
		Why:         toolsBroken,
		Fix:         "Offer the tool under an alias that matches ^[a-zA-Z][a-zA-Z0-9_-]{0,63}$, and call the server with the real name. Clean the names of calls in the history too, since the model can make one up.",
	},
	{
		Ground:      ToolNamesUnique,
		Requirement: "no two tools offered to Claude or Gemini have the same name",
		Evidence:    "cloudwego/eino#632",
		Why:         toolsBroken,
		Fix:         "Prefix names with the server's, and check for clashes again after cleaning or shortening them.",
	},
	{
		Ground:      ToolCountLegal,
		Requirement: "a Chat Completions request has at most 128 tools, and a message at most 128 calls",
		Evidence:    "zed-industries/zed#32946; openai/openai-dotnet#317",
		Why:         "The provider refuses every request while that many tools are connected.",
		Fix:         "Offer at most 128 tools, and keep the rest behind a search or say that they were left out.",
	},
	{
		Ground: ToolListPortable, Disputed: true,
		Requirement: "the list of tools has nothing that some providers refuse, such as a repeated name",
		Evidence:    "vllm-project/vllm#39780, against local-inference-lab/vllm#195; limits known for another API of the same provider",
		Why:         "A null or empty list, a repeated or long name, over 128 tools and a choice of an absent tool each fail on some provider.",
		Fix:         "Leave out an empty list, and keep names distinct and within 64 characters.",
	},
	{
		Ground:      ToolsStayDefined,
		Requirement: "a request to Bedrock defines tools if its history has calls or results",
		Evidence:    "langgenius/dify#17545; onyx-dot-app/onyx#7842; aws-samples/bedrock-access-gateway#239",
		Why:         "The provider refuses the request, often the one for a summary or a last answer.",
		Fix:         "Keep toolConfig in every request of a conversation, with a placeholder if no tool is left.",
	},
	{
		Ground:      ToolChoiceLegal,
		Requirement: "tool_choice is sent only together with tools, and does not force a call while Anthropic's thinking is on",
		Evidence:    "anthropics/claude-cookbooks#142; dapr/dapr-agents#248; anomalyco/opencode#48857",
		Why:         "The provider refuses the request, often the one for a summary or a last answer.",
		Fix:         "Drop tool_choice when you drop the tools.",
	},
	{
		Ground:      SchemaRootObject,
		Requirement: "the root of a tool's schema has type object and no oneOf, anyOf or allOf (at OpenAI, no enum, const or not either)",
		Evidence:    "the official SDKs; anthropics/claude-code#40075; the same error in several public projects",
		Why:         toolsBroken,
		Fix:         "Merge the branches into one object schema, or leave that tool out.",
	},
	{
		Ground:      SchemaValid,
		Requirement: "a tool's schema is valid JSON Schema, and keeps to the part of it that the provider accepts",
		Evidence:    "the same errors in several public projects; camel-ai/camel#2629",
		Why:         toolsBroken,
		Fix:         "Repair the schema or leave that tool out, and set OpenAI's strict only if every property is required. At Gemini, send it as parametersJsonSchema.",
	},
	{
		Ground:      SchemaRefsResolve,
		Requirement: "every local $ref in a schema sent to OpenAI points at something",
		Evidence:    "n8n-io/n8n#25964; langchain4j/langchain4j#5790",
		Why:         toolsBroken,
		Fix:         "Keep $defs with the schema, or put their targets in place of the references.",
	},
	{
		Ground: SchemaPortable, Disputed: true,
		Requirement: "a tool's schema has nothing that some models refuse, such as an array without items",
		Evidence:    "spacelift-io/spacectl#402 and openai/openai-agents-python#454, from 2025; one third party's log of live calls",
		Why:         "Some models refuse every request that offers such a tool.",
		Fix:         "Add items to each array and properties to the root, keep $defs, and close the objects of a strict schema with additionalProperties: false.",
	},
	{
		Ground:      ToolSearchLegal,
		Requirement: "deferred tools come with a way to find them, and a search names only tools that are defined",
		Evidence:    "Anthropic's documentation; pydantic/pydantic-ai#5230",
		Why:         toolsBroken,
		Fix:         "Offer the search tool exactly when tools are deferred, and put no cache mark on a deferred tool.",
	},
	{
		Ground:      CallsKeepNamespace,
		Requirement: "a call to a tool in a namespace is replayed with its namespace",
		Evidence:    "vercel/ai#15193",
		Why:         staysBroken,
		Fix:         "Keep the namespace field of a function_call item.",
	},
	{
		Ground:      NoPrefill,
		Requirement: "a request to Claude 4.6 or later, or to Gemini 3.6 or later, does not end in an assistant message, unless that turn was paused",
		Evidence:    "Anthropic's SDKs and documentation",
		Why:         "These models refuse to continue an answer that was begun for them.",
		Fix:         "End the request with a user message.",
	},
	{
		Ground:      ThinkingSigned,
		Requirement: "reasoning blocks and Gemini's calls are sent back with the signature or encrypted content that they came with",
		Evidence:    "anthropics/anthropic-sdk-python#1598",
		Why:         staysBroken,
		Fix:         "Keep signatures byte for byte on the part that they came on, and drop a thinking block whose signature never came.",
	},
	{
		Ground:      ThinkingUnchanged,
		Requirement: "the thinking blocks of the latest assistant message are not edited, reordered, merged or repeated",
		Evidence:    "Anthropic's SDKs and documentation",
		Why:         "The provider refuses the request in the middle of a tool round.",
		Fix:         "Replay an answer's blocks as they came, and never join two answers into one message.",
	},
	{
		Ground: ThinkingReplayed, Disputed: true,
		Requirement: "until the model gives its final answer, its reasoning is sent back together with its tool calls",
		Evidence:    "lbjlaq/Antigravity-Manager#139, against one third party's log of live calls",
		Why:         "The provider may refuse the request, and the model loses its reasons for the calls.",
		Fix:         "Keep thinking blocks and reasoning items in the history until the turn is over.",
	},
	{
		Ground: ThinkingBound, Disputed: true,
		Requirement: "thinking is not replayed to Claude 5.1 or later after the system prompt, the tools or the messages before it have changed",
		Evidence:    "Anthropic's SDKs and anomalyco/opencode#48637, for some models",
		Why:         "Some models bind a signature to the conversation, and refuse it in another.",
		Fix:         "Only append to the history. When you rewrite it, or change the tools or the system prompt, drop all thinking blocks.",
	},
	{
		Ground:      CacheMarksLegal,
		Requirement: "an Anthropic request has at most four cache marks",
		Evidence:    "tghamm/Anthropic.SDK#50",
		Why:         "The marks pile up as the history grows, so long runs fail.",
		Fix:         "Remove old marks when you add a new one.",
	},
	{
		Ground:      ReasoningItemsPaired,
		Requirement: "a Responses reasoning item and the item that followed it are replayed together",
		Evidence:    "vercel/ai#7099; TanStack/ai#1212; continuedev/continue#11785",
		Why:         staysBroken,
		Fix:         "Keep both, or drop the reasoning item and the other item's id.",
	},
	{
		Ground:      StoredItemsExist,
		Requirement: "a Responses request refers only to responses and items that the provider stored",
		Evidence:    "langchain-ai/langchain#38372; smg-project/smg#916",
		Why:         "The provider cannot find the earlier messages, and refuses the request.",
		Fix:         "With store: false, send whole items, reasoning with its encrypted_content, and no previous_response_id.",
	},
	{
		Ground:      CompactionLegal,
		Requirement: "a request for server-side compaction has valid settings, and the compaction block is sent back unchanged",
		Evidence:    "Anthropic's SDKs and documentation",
		Why:         "The provider refuses the request, and the block is all that is left of the history.",
		Fix:         "Set a trigger of at least 50000 tokens, and replay the compaction block as it came.",
	},
}
