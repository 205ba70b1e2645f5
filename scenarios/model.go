package scenarios

import (
	"encoding/json"
	"time"
)

// Turn is one answer of the model. Its blocks come in the order think, say, calls, unless blocks gives another.
type Turn struct {
	// Agent names the sub-agent that asks for this step, after an earlier step called it as a tool.
	// Absent means the first agent, or the one that a tool named transfer_... handed the task to.
	Agent string `yaml:"agent"`
	// Think is a reasoning block before the rest.
	Think *Thought `yaml:"think"`
	// Say is the answer's text. An empty string is an empty text block.
	Say *string `yaml:"say"`
	// Calls are the tool calls. One alone may be written as `call`.
	Calls []Call `yaml:"calls" singular:"call"`
	// Blocks lists the answer block by block, in place of think, say and calls.
	Blocks []Block `yaml:"blocks"`
	// Stop is the stop reason: end_turn, tool_use, max_tokens, refusal, content_filter, pause_turn,
	// stop_sequence, context_window, compaction or malformed_call. Any other word is sent as it is, unless it looks like one of these misspelt.
	// Absent means the one that fits the answer, such as tool_use after calls.
	Stop string `yaml:"stop"`
	// Usage replaces the token counts that the stub would work out from the request.
	Usage *Usage `yaml:"usage"`
	// Repeat plays the turn this many times, as so many steps; ${step} in its strings is the step's number.
	Repeat int `yaml:"repeat" range:"1 1000"`
	// Summary says how to answer a request for a summary that comes after this turn.
	Summary *Summary `yaml:"summary"`
	// Compaction opens the answer with a server-side compaction block that holds this summary, if the request asked for that.
	Compaction *string `yaml:"compaction"`
	// Faults make the first attempts at this turn fail, in order.
	Faults []ModelFault `yaml:"faults"`
	// Delay holds the answer back.
	Delay time.Duration `yaml:"delay"`
	// Until holds the answer until these events have happened, or for a short time at most. See [Delivery].
	Until []string `yaml:"until"`
	// Insist makes the calls even if the request set tool_choice to none.
	Insist bool `yaml:"insist"`
	// Unstreamed answers with JSON even if the request asked for a stream.
	Unstreamed bool `yaml:"unstreamed"`
	// Stream chooses how a streamed answer is written.
	Stream StreamStyle `yaml:"stream"`
	// Quirks are oddities of real providers' answers, by name.
	Quirks []string `yaml:"quirks" oneof:"interleaved same-index one-chunk late-id late-name repeated-head repeated-call hollow-fragment empty-chunks unknown-events long-events tiny-deltas no-done no-usage no-item-ids no-deltas nested-error failed-response thought-signature reasoning-content"`
}

// Side is the answer to a request outside the agent's loop, as for a title or a guardrail.
type Side struct {
	// When is text in the request: in its prompts, or in the schema or forced tool that it asks for. A request that offers a server's tools never fits.
	When string `yaml:"when" required:"true"`
	// Say is the answer. A JSON object is sent as it is, and other text is put into the schema that was asked for.
	Say string `yaml:"say" required:"true"`
}

// Block is one part of an answer. Exactly one field is set.
type Block struct {
	// Think is a reasoning block.
	Think *Thought `yaml:"think"`
	// Say is a text block.
	Say *string `yaml:"say"`
	// Call is a tool call.
	Call *Call `yaml:"call"`
}

// Thought is a signed reasoning block. A plain string stands for its text.
type Thought struct {
	// Text may be empty, as it is when a provider hides the reasoning.
	Text string `yaml:"text" shorthand:"true"`
	// Redacted sends the block as opaque data.
	Redacted bool `yaml:"redacted"`
}

// Call is a tool call of the model. A plain string stands for its tool. Exactly one of tool, builtin and unknown is set.
type Call struct {
	// Tool is called under whatever name the agent offered it.
	Tool ToolRef `yaml:"tool" shorthand:"true"`
	// Builtin is a tool of the agent's own, by the name under which it is offered, such as transfer_to_billing or mcp_connect.
	Builtin string `yaml:"builtin"`
	// Unknown is a name that nobody offered. It is never sent if the agent happens to offer it.
	Unknown string `yaml:"unknown"`
	// Unoffered makes the call even if the tool is not on offer, under its last known name or else <server>__<tool>.
	Unoffered bool `yaml:"unoffered"`
	// Args is the arguments object, with key order and numbers as written. Absent means {}.
	Args json.RawMessage `yaml:"args"`
	// RawArgs is sent in place of args, valid JSON or not. Outside a stream, Anthropic sends {} for what is no object.
	RawArgs *string `yaml:"rawArgs"`
	// ID replaces the id that the stub would generate. An empty string sends none.
	ID *string `yaml:"id"`
}

// Usage is scripted token counts. The input is the sum of the first three.
type Usage struct {
	// Input counts the tokens that were neither read from nor written to the cache.
	Input int `yaml:"input" range:"0 1000000000"`
	// CacheRead counts the tokens read from the prompt cache.
	CacheRead int `yaml:"cacheRead" range:"0 1000000000"`
	// CacheWrite counts the tokens written to the prompt cache.
	CacheWrite int `yaml:"cacheWrite" range:"0 1000000000"`
	// Output counts the answer's tokens.
	Output int `yaml:"output" range:"0 1000000000"`
}

// Summary scripts a compaction. While it is pending, a request that still holds the old history is answered
// with a summary, and the script resumes once the history has shrunk. A plain string stands for its text.
type Summary struct {
	// Text is the summary, to which a nonce is added. An empty string is an empty answer; absent means a stock text.
	Text *string `yaml:"text" shorthand:"true"`
	// Bare leaves out the <summary> tags.
	Bare bool `yaml:"bare"`
	// Stop is the summary's stop reason.
	Stop string `yaml:"stop"`
	// Faults make the first attempts at the summary fail.
	Faults []ModelFault `yaml:"faults"`
}

// ModelFault makes a request to the model fail. Unless `at` or `cut` is set, it is an HTTP error.
type ModelFault struct {
	// Times is how many attempts fail. Absent means one.
	Times int `yaml:"times" range:"1 1000"`
	// Always makes every attempt fail.
	Always bool `yaml:"always"`
	// Status is the HTTP status. Absent means the one that goes with error.
	Status int `yaml:"status" range:"200 599"`
	// Error is the kind of error, in each provider's own words: invalid, auth, permission, not_found, too_large,
	// overflow, rate_limit, quota, server, timeout or overloaded. Absent means the one that goes with status.
	// An overflow holds until the request has shrunk.
	Error string `yaml:"error" oneof:"invalid auth permission not_found too_large overflow rate_limit quota server timeout overloaded"`
	// Message replaces the error's message.
	Message string `yaml:"message"`
	// Body replaces the whole body, as a proxy's error page would.
	Body *string `yaml:"body"`
	// Headers are added to the answer. In a value, ${NAME.url} and ${NAME.origin} stand for a server's address.
	Headers map[string]string `yaml:"headers"`
	// RetryAfter is the wait that the answer asks for.
	RetryAfter time.Duration `yaml:"retryAfter"`
	// RetryAfterAs is its form: seconds (the default), ms or date.
	RetryAfterAs string `yaml:"retryAfterAs" oneof:"seconds ms date"`
	// Cut breaks the answer off: reset (the connection), close (cleanly), stall (silence) or error (an error event in the stream).
	Cut string `yaml:"cut" oneof:"reset close stall error"`
	// At is where: headers (before any byte), start, thinking (before the signature), text, arguments (before
	// their last byte), call (after the first whole call) or end (before the stop reason). Absent means end.
	At string `yaml:"at" oneof:"headers start thinking text arguments call end"`
	// Instead is the answer that the failing attempt starts to send, if that is not the turn's own.
	Instead []Block `yaml:"instead"`
}
