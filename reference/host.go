package reference

import (
	"context"
	"encoding/json"
	"io"
	"log/slog"
	"net/http"
	"strings"
	"time"
)

// Host is all that a run may reach. The zero Host uses the network and has no key. One Host can
// serve many runs at once.
type Host struct {
	// Environ is the environment, as KEY=value: base URLs, API keys, and PATH for stdio servers.
	Environ []string
	// Transport carries all HTTP. Nil is the network.
	Transport http.RoundTripper

	// Allow maps each origin that may be reached (or "webrtc://*") to the headers that the host adds
	// there, API keys among them. Nil allows the endpoint, with the key from Environ, and what the
	// input's MCP and DynamicMCP name, and their authorization servers.
	Allow map[string]http.Header
	// Hooks are the in-process servers, by hook.
	Hooks map[string]Hook
	// Fetchers carry HTTP for other schemes, by scheme: "webrtc:".
	Fetchers map[string]http.RoundTripper
	Budget   Budget
	// Skills holds the skills of runs that name no folder. Nil keeps them for one run.
	Skills *SkillMemory

	// DiscoverFirst opens each connection in revision 2026-07-28, and falls back to initialize.
	// Without it the order is the reverse, which costs an older server no request.
	DiscoverFirst bool
	// FallBackToSSE tries the HTTP+SSE transport at a URL that refuses the handshake with 400, 404 or 405.
	FallBackToSSE bool
	// Offers says whether the model may have a server's tool. Nil offers all.
	Offers func(server, tool string) bool
	// Approve gets an answer's calls of servers' tools, and says for each whether it may run. It
	// must return when ctx ends. Nil runs all.
	Approve func(ctx context.Context, calls []Question) (allowed []bool)

	// Browser shows a person the URL at which to log in to a server, and returns at once. Nil has the
	// agent fetch that URL itself, which works where consent is given at once, as in a test.
	Browser func(server, url string)
	// ClientMetadataURL is the https URL of the host's OAuth client ID metadata document. Empty registers a client.
	ClientMetadataURL string

	// Roots are file URIs that servers may ask for. Nil does not declare the capability.
	Roots []string
	// Sampling serves sampling/createMessage. Nil does not declare the capability.
	Sampling Handler
	// FormElicitation and URLElicitation serve the two modes of elicitation/create. Nil does not
	// declare the mode. An accepted form is checked against its schema, and gets its defaults.
	FormElicitation, URLElicitation Handler
	// Progress gets the params of each progress notification. Nil asks for none.
	Progress func(server string, params json.RawMessage)

	// Events gets each effect of the core as a line of JSON. Nil is none. Runs that overlap write to it concurrently.
	Events io.Writer
	// Logger gets the details of failures as warnings, and stdio servers' stderr at debug level. Nil is none.
	Logger *slog.Logger
}

// Hook is an MCP server that is a function.
type Hook struct {
	// Handler names it in [Result.Graph].
	Handler string
	// Handle takes one JSON-RPC message and returns the reply, or nil for a notification. It may be
	// called from several goroutines, and must return when ctx ends.
	Handle func(ctx context.Context, message json.RawMessage) (json.RawMessage, error)
}

// Handler takes the params of a server's request and returns its result, both as MCP defines them.
// It must return when ctx ends.
type Handler func(ctx context.Context, server string, params json.RawMessage) (json.RawMessage, error)

// Question is a call that waits for the user's consent.
type Question struct {
	ID       string          `json:"ask"`
	Tool     string          `json:"tool"` // as the model named it
	Args     json.RawMessage `json:"args"`
	ReadOnly bool            `json:"-"` // its server marks the tool so
}

// Budget stops a run that goes past it. In each field zero is no limit, and less allows nothing.
type Budget struct {
	Calls  int // inference requests, connections and tool calls
	Events int // all effects
	Wall   time.Duration
}

// Run runs the agent to its end, and closes every session that it opened. The error is for bad
// input alone: a run that fails or is interrupted has a result, whose Stop is "error".
func (h Host) Run(ctx context.Context, in Input) (Result, error) {
	conversation, err := h.openInput(in)
	if err != nil {
		return Result{}, err
	}
	defer conversation.Close()
	return conversation.Prompt(ctx, in.Prompt), nil
}

// getenv lets a later entry win, as a process's environment does.
func (h Host) getenv(name string) (value string) {
	for _, entry := range h.Environ {
		if rest, ok := strings.CutPrefix(entry, name+"="); ok {
			value = rest
		}
	}
	return value
}
