package reference

import (
	"context"
	"encoding/json"
	"errors"
	"maps"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/reference/internal/core"
	"github.com/mcpconform/mcpconform/reference/internal/fetch"
	"github.com/mcpconform/mcpconform/reference/internal/input"
	"github.com/mcpconform/mcpconform/reference/internal/mcpclient"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
	"github.com/mcpconform/mcpconform/reference/oauth"
)

// changeGrace is how long a step waits for a server that was just called to announce new tools.
const changeGrace = 50 * time.Millisecond

// servers holds a conversation's MCP clients. Only connect and call may run at the same time.
type servers struct {
	host Host
	gate *fetch.Gate

	mu      sync.Mutex
	clients map[string]*mcpclient.Client
	logins  map[string]*oauth.Login
	called  map[string]bool // since the last step
	routed  map[string]int  // messages, by hook
}

func newServers(host Host, gate *fetch.Gate) *servers {
	return &servers{
		host: host, gate: gate,
		clients: map[string]*mcpclient.Client{}, logins: map[string]*oauth.Login{},
		called: map[string]bool{}, routed: map[string]int{},
	}
}

func (s *servers) connect(ctx context.Context, effect core.Connect) core.Event {
	name := effect.Server
	transport := s.transport(effect.Descriptor, milliseconds(effect.TimeoutMs))
	dial := s.dialer(effect.Descriptor, transport)
	if dial == nil {
		return core.Connected{Server: name, Unrouted: true, Error: "no handler for hook " + effect.Descriptor.Hook}
	}
	options := mcpclient.Options{
		Dial: dial, Timeout: milliseconds(effect.TimeoutMs), Handlers: s.handlers(name),
		Logger: s.host.Logger.With("server", name), DiscoverFirst: s.host.DiscoverFirst,
	}
	client, err := mcpclient.Connect(ctx, options)
	if server := effect.Descriptor; s.host.FallBackToSSE && server.Transport != "sse" && mcpclient.SuggestsSSE(err) {
		server.Transport = "sse"
		options.Dial = s.dialer(server, transport)
		if older, sseErr := mcpclient.Connect(ctx, options); sseErr == nil {
			client, err = older, nil
		}
	}
	if err != nil {
		return core.Connected{Server: name, Error: s.describe(name, err)}
	}
	tools, err := s.list(ctx, name, client)
	if err != nil {
		client.Close()
		return core.Connected{Server: name, Error: s.describe(name, err)}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.clients[name] = client
	return core.Connected{Server: name, ProtocolVersion: client.ProtocolVersion(), Tools: tools}
}

func (s *servers) list(ctx context.Context, name string, client *mcpclient.Client) ([]json.RawMessage, error) {
	tools, err := client.ListTools(ctx)
	for i, tool := range tools {
		tools[i] = redact(tool, s.secrets(name))
	}
	return slices.DeleteFunc(tools, func(tool json.RawMessage) bool {
		return s.host.Offers != nil && !s.host.Offers(name, rawjson.ParseObject(tool).String("name"))
	}), err
}

// dialer returns nil for a hook that has no handler.
func (s *servers) dialer(server input.Server, transport http.RoundTripper) mcpclient.Dialer {
	switch hook := s.host.Hooks[server.Hook]; {
	case server.Command != "":
		return mcpclient.Stdio(server, s.host.Environ, s.host.Logger.With("server", server.Name))
	case server.Transport == "sse":
		return mcpclient.SSE(server.URL, transport)
	case server.URL != "":
		return mcpclient.Streamable(server.URL, transport)
	case hook.Handle != nil:
		return mcpclient.Hook(func(ctx context.Context, message json.RawMessage) (json.RawMessage, error) {
			s.mu.Lock()
			s.routed[server.Hook]++
			s.mu.Unlock()
			return hook.Handle(ctx, message)
		})
	default:
		return nil
	}
}

func (s *servers) handlers(server string) mcpclient.Handlers {
	bind := func(handler Handler) mcpclient.Handler {
		if handler == nil {
			return nil
		}
		return func(ctx context.Context, params json.RawMessage) (json.RawMessage, error) {
			return handler(ctx, server, params)
		}
	}
	handlers := mcpclient.Handlers{
		Roots: s.host.Roots, Sampling: bind(s.host.Sampling),
		FormElicitation: bind(s.host.FormElicitation), URLElicitation: bind(s.host.URLElicitation),
	}
	if s.host.Progress != nil {
		handlers.Progress = func(params json.RawMessage) { s.host.Progress(server, params) }
	}
	return handlers
}

func (s *servers) call(ctx context.Context, effect core.Call) core.Event {
	s.mu.Lock()
	client := s.clients[effect.Server]
	s.called[effect.Server] = true
	s.mu.Unlock()
	result, err := client.CallTool(ctx, effect.Tool, effect.Arguments, milliseconds(effect.TimeoutMs))
	if errors.Is(err, ErrCancelled) {
		return core.Returned{ID: effect.ID, Error: err.Error() + "; the call may have run"}
	} else if err != nil {
		return core.Returned{ID: effect.ID, Error: s.describe(effect.Server, err)}
	}
	return core.Returned{ID: effect.ID, Result: redact(result, s.secrets(effect.Server))}
}

// nextTurn has every server listed again, since it may have restarted while the user was away.
func (s *servers) nextTurn() {
	for _, client := range s.clients {
		client.MarkChanged()
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	clear(s.routed)
}

// relist returns the tools of each server that announced a change. If a listing fails, the old one stands.
func (s *servers) relist(ctx context.Context) map[string][]json.RawMessage {
	changed := map[string][]json.RawMessage{}
	s.forEach(func(name string, client *mcpclient.Client) {
		var grace time.Duration
		if s.called[name] {
			grace = changeGrace
		}
		if !client.ToolsChanged(grace) {
			return
		}
		tools, err := s.list(ctx, name, client)
		if err != nil {
			s.host.Logger.Warn("cannot list the tools again", "server", name, "error", s.describe(name, err))
			return
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		changed[name] = tools
	})
	clear(s.called)
	return changed
}

func (s *servers) disconnect(name string) {
	s.clients[name].Close()
	delete(s.clients, name)
}

func (s *servers) closeAll() {
	s.forEach(func(_ string, client *mcpclient.Client) { client.Close() })
	clear(s.clients)
	for _, login := range s.logins {
		login.Close()
	}
	clear(s.logins)
}

func (s *servers) forEach(do func(name string, client *mcpclient.Client)) {
	var running sync.WaitGroup
	for name, client := range s.clients {
		running.Go(func() { do(name, client) })
	}
	running.Wait()
}

func (s *servers) graph() []Route {
	s.mu.Lock()
	defer s.mu.Unlock()
	graph := []Route{}
	for _, hook := range slices.Sorted(maps.Keys(s.routed)) {
		graph = append(graph, Route{Hook: hook, Handler: s.host.Hooks[hook].Handler, Messages: s.routed[hook]})
	}
	return graph
}
