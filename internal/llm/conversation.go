// Package llm is one neutral form of a conversation with a model, and the [Provider] that each API implements.
// Each API has a package below this one, and package registry lists them.
//
//	provider := registry.ForPath(req.URL.Path)
//	request, err := provider.DecodeRequest(llm.HTTPRequest{URL: req.URL, Header: req.Header, Body: body})
//	objections := provider.Check(request, ledger)
//
// Every provider accepts results in any order, a past call of a tool that is no longer offered, and block types that the kit
// does not know.
package llm

import (
	"net/http"
	"time"

	"github.com/mcpconform/mcpconform/internal/wire"
)

// Request is an inference request. Its strings may share memory with the body that it was read from.
type Request struct {
	Model string
	// System is the system prompt: the API's own field, then any leading system or developer messages.
	System []Block
	// Messages keep their order. Chat's tool messages and Responses' outputs are result blocks of user
	// messages; neighbouring Responses items of one role are one message.
	Messages []Message
	// Tools are all that the request defines, wherever: namespaces, tool search outputs and added tools too.
	Tools []Tool
	// ToolChoice is "", "auto", "none", "required" or "tool"; ForcedTool goes with the last.
	ToolChoice string
	ForcedTool string
	Stream     bool
	MaxTokens  int
	// Temperature and TopP are JSON as sent, or empty.
	Temperature, TopP string
	// OutputSchema is the JSON Schema that the answer's text must fit: [AnyObject] in JSON mode, and empty for prose.
	OutputSchema string
	// PreviousID is the answer that the request continues, whose history the provider holds.
	PreviousID string
	// ServerCompaction says that the provider is asked to compact the history itself.
	ServerCompaction bool
	// CompactAt is the input size from which it is to do so; zero means now. PauseAfterCompaction asks
	// for an answer that holds the compaction alone.
	CompactAt            int
	PauseAfterCompaction bool
	// Unstored says that the provider is told not to keep the answer (Responses' store: false).
	Unstored bool
	// Truncates says that the provider is to drop what does not fit the window, and not refuse it.
	Truncates bool
	// AutoCache says that the provider places cache breakpoints itself: always at OpenAI, on request at Anthropic.
	AutoCache bool
	// CacheLife is how long it asks those to last. Here and on a block or a tool, zero means the usual time.
	CacheLife time.Duration
	// StreamUsage asks for token counts at the end of a Chat stream. The other APIs always send them.
	StreamUsage bool

	Origin Origin
}

// AnyObject is the schema of an answer that need only be JSON.
const AnyObject = `{"type":"object"}`

// Origin is what a decoded request keeps of its wire form.
type Origin struct {
	Provider Provider
	Header   http.Header
	Body     wire.Value
	// Framing is how a streamed answer is sent. Nil means as server-sent events.
	Framing *Framing
	// Resolved says that the messages include what the provider holds; partial, that some of that is unknown.
	Resolved, Partial bool
	// Kept says that a [Keeper] has dropped the body.
	Kept bool
}

// traits are those of the API that the request was decoded from, if it was.
func (r *Request) traits() *Traits {
	if r.Origin.Provider == nil {
		return &Traits{}
	}
	return r.Origin.Provider.Traits()
}

// The roles of a message.
const (
	User      = "user"
	Assistant = "assistant"
	System    = "system"
)

// Message is one turn of the history.
type Message struct {
	Role   string
	Blocks []Block
}

// Kind is the type of a block.
type Kind string

// The kinds of block.
const (
	Text       Kind = "text"
	Thinking   Kind = "thinking"
	Call       Kind = "call"
	Result     Kind = "result"
	Image      Kind = "image"
	Compaction Kind = "compaction"
	Reference  Kind = "reference" // stands for the stored item ItemID, until [Ledger.Resolve] replaces it
	Other      Kind = "other"     // Text holds its JSON
)

// Block is one part of a message or an answer.
type Block struct {
	Kind Kind
	// Text is the text, the reasoning, or a compaction's summary.
	Text string
	// ID pairs a call with its result. Where the wire has none, the decoder makes one up.
	ID string
	// ItemID is the id of a Responses item.
	ItemID string
	// Name and Namespace are the tool that a call names.
	Name      string
	Namespace string
	// Via is the kind of tool that a call or result belongs to; empty for a function.
	Via ToolKind
	// Args is a call's arguments as sent, valid JSON or not.
	Args string
	// Async says that the conversation may go on before the call has its result.
	Async bool
	// Content is a result's blocks.
	Content []Block
	// Tools are those that a search's result names. Anthropic gives their names alone.
	Tools []Tool
	// IsError is a result's error flag, or at Gemini its key "error".
	IsError bool
	// Signature is what must come back with reasoning: a signature, encrypted content or redacted data.
	// On a call or a text it is Gemini's thought signature.
	Signature string
	Redacted  bool
	// MediaType and Data (base64 or a URL) are an image's.
	MediaType string
	Data      string
	// CacheMark says that the block carries a cache breakpoint.
	CacheMark bool
	CacheLife time.Duration
}

// ToolKind is the type of a tool.
type ToolKind string

// The kinds of tool.
const (
	Function     ToolKind = ""
	Custom       ToolKind = "custom"        // takes free text
	ClientSearch ToolKind = "client-search" // a tool search that the agent runs
	HostedSearch ToolKind = "hosted-search" // a tool search that the provider runs
	Hosted       ToolKind = "hosted"        // any other tool of the provider's
)

func (k ToolKind) Hosted() bool { return k == Hosted || k == HostedSearch }

// Tool is a tool that a request defines.
type Tool struct {
	Kind        ToolKind
	Name        string
	Namespace   string
	Description string
	// NamespaceDescription is the description of the namespace that holds it.
	NamespaceDescription string
	// Schema is the JSON of its parameters, as sent.
	Schema string
	// Deferred says that the model sees it only after a search.
	Deferred bool
	// Found says that a search's result in the history names it.
	Found     bool
	Strict    bool
	CacheMark bool
	CacheLife time.Duration
}

// Answer is what a provider sent back, or as much of it as arrived.
type Answer struct {
	ID     string
	Model  string
	Blocks []Block
	Stop   Stop
	Usage  Usage
	// Finished says that the body was whole, or that the stream reached its stop reason.
	Finished bool
	// Failure is the error that came in place of the answer, or inside its stream.
	Failure *Failure
}

// Stop is why an answer ended. A value that is not listed is the provider's own word.
type Stop string

// The stop reasons.
const (
	EndTurn       Stop = "end_turn"
	ToolUse       Stop = "tool_use"
	MaxTokens     Stop = "max_tokens"
	Refusal       Stop = "refusal"
	ContentFilter Stop = "content_filter"
	PauseTurn     Stop = "pause_turn"
	StopSequence  Stop = "stop_sequence"
	ContextWindow Stop = "context_window"
	Compacted     Stop = "compaction"
	// MalformedCall says that the model began a call which the provider could not read.
	MalformedCall Stop = "malformed_call"
)

// Usage is an answer's token counts. The whole input is the sum of the first three.
type Usage struct {
	Input, CacheRead, CacheWrite, Output int
	// LongWrite is the part of CacheWrite that is held for longer than usual.
	LongWrite int
	// CacheReported says that the provider gave cache counts, even of zero.
	CacheReported bool
}

// Failure is a provider's error.
type Failure struct {
	// Status is the HTTP status; for an error inside a stream, the one that goes with its kind.
	Status  int
	Kind    FailureKind
	Message string
	// Code and Param are the provider's own, where it has them.
	Code, Param string
	// Wait is the time before a retry, where the API has a way of its own to ask for one.
	Wait time.Duration
}

// FailureKind is the meaning of an error, whatever the provider calls it.
type FailureKind string

// The kinds of failure.
const (
	Invalid    FailureKind = "invalid"
	Auth       FailureKind = "auth"
	Permission FailureKind = "permission"
	NotFound   FailureKind = "not_found"
	TooLarge   FailureKind = "too_large"
	Overflow   FailureKind = "overflow"
	RateLimit  FailureKind = "rate_limit"
	Quota      FailureKind = "quota"
	Server     FailureKind = "server"
	Timeout    FailureKind = "timeout"
	Overloaded FailureKind = "overloaded"
)
