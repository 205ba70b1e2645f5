package reference

import (
	"encoding/json"

	"github.com/mcpconform/mcpconform/reference/oauth"
)

// Input is one run. A zero field takes the default that its comment gives.
type Input struct {
	Prompt   string `json:"prompt"`             // required
	Provider string `json:"provider,omitempty"` // "anthropic"; or "openai", "openai-responses", "gemini", "bedrock"
	Endpoint string `json:"endpoint,omitempty"` // the variable that the provider's SDKs read, else the provider's own
	APIKey   string `json:"apiKey,omitempty"`   // the variable that the provider's SDKs read
	Model    string `json:"model,omitempty"`    // claude-opus-5-5; required for the other providers
	System   string `json:"system,omitempty"`   // none

	// Messages are earlier turns, as [Result.Messages] gave them.
	Messages []json.RawMessage `json:"messages,omitempty"`

	MaxTokens    int  `json:"maxTokens,omitempty"`    // 8192 for Anthropic; otherwise not sent
	MaxSteps     int  `json:"maxSteps,omitempty"`     // 20
	MaxToolCalls *int `json:"maxToolCalls,omitempty"` // no limit
	Stream       bool `json:"stream,omitempty"`

	ReasoningEffort string `json:"reasoningEffort,omitempty"` // for OpenAI; the model's own

	// MCP lists the servers. Nil is one server named mcp, on the hook "mcp.message".
	MCP []Server `json:"mcp,omitzero"`
	// DynamicMCP lists what the model may connect by itself: URL prefixes, hooks, or "url" for any URL.
	DynamicMCP []string `json:"dynamicMcp,omitempty"`
	// ToolIndex names the servers, or "*" for all others, whose tools are mostly shown as one-line cards.
	ToolIndex map[string]Indexing `json:"toolIndex,omitempty"`
	// Skills lets the model read and write skills. Nil does not.
	Skills *Skills `json:"skills,omitempty"`

	Compact       string  `json:"compact,omitempty"`       // "client"; or "server", "off"
	CompactAt     float64 `json:"compactAt,omitempty"`     // 0.8 of the window
	ContextWindow int     `json:"contextWindow,omitempty"` // 200000 tokens
	CompactPrompt string  `json:"compactPrompt,omitempty"` // a general one

	RequestTimeoutMs int  `json:"requestTimeoutMs,omitempty"` // 120000, for each MCP request
	MaxWaitMs        *int `json:"maxWaitMs,omitempty"`        // 600000: the most that a call's waitMs or timeoutMs adds

	// State is a folder, which must exist, that the conversation is saved in after each prompt.
	State string `json:"state,omitempty"`
	// Resume carries on from what State holds, in place of Messages.
	Resume bool `json:"resume,omitempty"`
}

// Server is an MCP server: at a URL, on a hook of the host's, or a command to start.
type Server struct {
	Name string `json:"name"`

	URL       string            `json:"url,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	Transport string            `json:"transport,omitempty"` // Streamable HTTP; or "sse"
	OAuth     oauth.Client      `json:"oauth,omitzero"`      // one that the agent registers when it has to log in

	Hook string `json:"hook,omitempty"` // "mcp.message", if there is no URL or Command either

	Command string            `json:"command,omitempty"`
	Args    []string          `json:"args,omitempty"`
	Env     map[string]string `json:"env,omitempty"`
	Cwd     string            `json:"cwd,omitempty"`
}

// Result is how a run ended.
type Result struct {
	Stop        string             `json:"stop"`  // end_turn, max_steps, max_tokens, refusal, cancelled or error
	Text        string             `json:"text"`  // of the last step
	Steps       int                `json:"steps"` // answered requests, less retries and summaries
	Usage       map[string]float64 `json:"usage"` // summed, under the provider's names
	Compactions int                `json:"compactions"`
	Tools       []string           `json:"tools"` // the names that a next request would offer
	Servers     []ServerStatus     `json:"servers"`
	Messages    []json.RawMessage  `json:"messages"` // the transcript, in the provider's shape
	Graph       []Route            `json:"graph"`
	Error       string             `json:"error,omitempty"` // set when Stop is error
}

// ServerStatus is a server at the end of a run.
type ServerStatus struct {
	Name            string   `json:"name"`
	Phase           string   `json:"phase"` // ready, error or skipped
	Tools           []string `json:"tools"` // under the server's own names
	URL             string   `json:"url,omitempty"`
	Hook            string   `json:"hook,omitempty"`
	Command         string   `json:"command,omitempty"`
	ProtocolVersion string   `json:"protocolVersion,omitempty"`
	Error           string   `json:"error,omitempty"`
	Dynamic         bool     `json:"dynamic,omitempty"` // the model connected it
}

// Route counts the messages that a hook handed to its handler.
type Route struct {
	Hook     string `json:"hook"`
	Handler  string `json:"handler"`
	Messages int    `json:"messages"`
}
