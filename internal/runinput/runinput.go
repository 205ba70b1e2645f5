// Package runinput is the run input, the JSON object that tells an agent what to do, as the kit writes and reads it.
// The reference agent has a reader of its own.
package runinput

import (
	"encoding/json"
	"reflect"
	"strings"

	"github.com/tidwall/gjson"
)

// Input is the line of JSON that tells an agent what to do. The first five fields always come. Any other comes only in a
// scenario that needs the feature behind it.
type Input struct {
	// Prompt is the user's message.
	Prompt string `json:"prompt"`
	// Provider is the API to speak.
	Provider string `json:"provider"`
	// Endpoint is the API's base URL.
	Endpoint string `json:"endpoint"`
	// Model is the model to ask for.
	Model string `json:"model"`
	// MCP lists the servers to connect.
	MCP []Server `json:"mcp"`
	// APIKey is the key for the provider, under `--reuse`. It also says that the next line is a run input again.
	APIKey string `json:"apiKey,omitzero"`
	// Host limits what the run may reach and spend.
	Host Host `json:"host,omitzero"`

	// System is the system prompt.
	System string `json:"system,omitzero"`
	// CompactPrompt is the instruction with which to ask for a summary.
	CompactPrompt string `json:"compactPrompt,omitzero"`
	// ReasoningEffort is how much an OpenAI model should reason.
	ReasoningEffort string `json:"reasoningEffort,omitzero"`

	// MaxTokens is the most tokens in one answer.
	MaxTokens Count `json:"maxTokens,omitzero"`
	// MaxSteps is the most requests to the model for one prompt, retries and summaries aside.
	MaxSteps Count `json:"maxSteps,omitzero"`
	// MaxToolCalls is the most tool calls for one prompt.
	MaxToolCalls *Count `json:"maxToolCalls,omitzero"`
	// ContextWindow is the size of the model's window, in tokens.
	ContextWindow Count `json:"contextWindow,omitzero"`
	// CompactAt is the share of the window at which to shorten the history.
	CompactAt Number `json:"compactAt,omitzero"`
	// RequestTimeoutMs is the time limit for an MCP request.
	RequestTimeoutMs Count `json:"requestTimeoutMs,omitzero"`
	// MaxWaitMs is the most that a call's argument `waitMs` or `timeoutMs` may add to that limit.
	MaxWaitMs *Count `json:"maxWaitMs,omitzero"`

	// Messages is the history before the prompt, in the API's own form.
	Messages json.RawMessage `json:"messages,omitzero"`
	// Stream asks for streamed answers, if true.
	Stream json.RawMessage `json:"stream,omitzero"`
	// Compact says who shortens the history: `client`, `server` or `off`.
	Compact json.RawMessage `json:"compact,omitzero"`
	// DynamicMCP lets the model connect servers: true, or a list of allowed URL prefixes.
	DynamicMCP json.RawMessage `json:"dynamicMcp,omitzero"`
	// ToolIndex names the servers whose tools are shown as one-line cards until the model asks for them.
	ToolIndex json.RawMessage `json:"toolIndex,omitzero"`
	// Skills lets the model read and write saved procedures.
	Skills json.RawMessage `json:"skills,omitzero"`
	// Handoffs lists other agents, as `{name, system, provider}`, to which the model may hand the task.
	Handoffs json.RawMessage `json:"handoffs,omitzero"`
}

// Server is an MCP server. It speaks Streamable HTTP at its `url`, unless a feature allows another kind.
type Server struct {
	// Name is the server's name in this run.
	Name string `json:"name,omitempty"`
	// Transport is `sse` for the older HTTP+SSE transport.
	Transport string `json:"transport,omitempty"`
	// Type is `http`, `sse` or `stdio`, in templates and in the servers file only.
	Type string `json:"type,omitempty"`
	// URL is the server's address.
	URL string `json:"url,omitempty"`
	// Headers go with every request to this server.
	Headers map[string]string `json:"headers,omitempty"`
	// Command starts a stdio server.
	Command string `json:"command,omitempty"`
	// Args are that command's arguments.
	Args []string `json:"args,omitzero"`
	// Env holds the variables to give that command.
	Env map[string]string `json:"env,omitempty"`
	// Cwd is the folder in which to start it.
	Cwd string `json:"cwd,omitempty"`
	// OAuth is the client to log in as, for a server at which one was registered beforehand.
	OAuth *Client `json:"oauth,omitempty"`
	// Server may hold the fields above, except the name.
	Server *Server `json:"server,omitempty"`
}

// Client is an OAuth client.
type Client struct {
	// ID is its client id.
	ID string `json:"clientId"`
	// Secret is its secret, if it has one.
	Secret string `json:"clientSecret,omitempty"`
}

// Host says how to reach servers that have no HTTP address, and what a run may spend. Its key `allow` lists the only origins
// that may get traffic.
type Host struct {
	// Hooks gives a route for each server that is named by a hook.
	Hooks map[string]Hook `json:"hooks,omitempty"`
	// Fetchers gives, for a scheme such as `webrtc:`, the URL that takes its requests.
	Fetchers map[string]string `json:"fetchers,omitempty"`
	// Budget limits the run.
	Budget *Budget `json:"budget,omitempty"`
}

// Hook is where a hook's messages go.
type Hook struct {
	// Handler is the handler's name.
	Handler string `json:"handler"`
	// URL takes each message as a POST.
	URL string `json:"url"`
}

// Budget limits a run. Beside the time, `calls` and `events` may limit the work.
type Budget struct {
	// WallMs is the time limit of the run.
	WallMs Count `json:"wallMs,omitzero"`
}

// Count is a whole number, which may be given as a string.
type Count int

// UnmarshalJSON reads what is no number as 0.
func (c *Count) UnmarshalJSON(text []byte) error {
	*c = Count(gjson.ParseBytes(text).Float())
	return nil
}

// Number is [Count] with a fraction.
type Number float64

// UnmarshalJSON reads what is no number as 0.
func (n *Number) UnmarshalJSON(text []byte) error {
	*n = Number(gjson.ParseBytes(text).Float())
	return nil
}

// Read returns what can be read of an input. A scenario may give a field in a form that the agent is meant to refuse,
// and a recording may have no input at all.
func Read(text []byte) (in Input) {
	_ = json.Unmarshal(text, &in) // it passes over a field of the wrong type, and reads the rest
	return in
}

// Keys returns the names of the fields.
func Keys() (keys []string) {
	for field := range reflect.TypeFor[Input]().Fields() {
		key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
		keys = append(keys, key)
	}
	return keys
}
