package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/traffic"
	"github.com/mcpconform/mcpconform/internal/wire"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/internal/authserver"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
	"github.com/mcpconform/mcpconform/stubs/internal/relay"
)

const (
	streamablePath = "/mcp"
	ssePath        = "/sse"
	messagesPath   = "/messages"
)

// Options connect a server to its run.
type Options struct {
	// Recorder takes the traffic; nil records nothing.
	Recorder *traffic.Recorder
	// Events is where the server says what has happened, and what held answers wait on.
	Events *events.Bus
	// URL is the server's origin.
	URL string
	// URLOf returns another server's endpoint, for a redirect.
	URLOf func(server string) string
	// Expand fills in the addresses of the run's stubs. Nil leaves texts as they are.
	Expand func(text string) string
	// Token is the bearer token of a server that requires one.
	Token string
	// Login is that of a server that asks for one.
	Login *authserver.Server
	// Calls returns the arguments of the script's calls to a tool, from which its schema is made if it has none.
	Calls func(tool string) []json.RawMessage
	// Repeat makes it a mock server: results have no nonces, and each session starts with the tools as they were.
	Repeat bool
	// Hooks are where filters and stateful servers come in.
	Hooks Hooks
}

// Server is one MCP stub.
type Server struct {
	spec     *scenarios.Server
	options  Options
	recorded http.Handler
	// catalog is built at first use, when every server of the run has its address.
	catalog  func() *catalog
	uses     uses
	upstream upstream
	life     context.Context
	close    context.CancelFunc

	mu sync.Mutex
	// sessions are those with an id. Requests without one belong to latest, or under 2026-07-28 to shared.
	sessions       recent[*session]
	latest, shared *session
	parked         recent[*parkedAnswer]
	suspended      recent[*job]
	faultMatches   []int
	processes      []chan struct{}
}

// New returns the server that spec describes.
func New(spec *scenarios.Server, o Options) *Server {
	s := &Server{spec: spec, options: o, uses: usesOf(spec), faultMatches: make([]int, len(spec.Faults))}
	if spec.Real != nil {
		s.upstream.network = &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}
	}
	s.life, s.close = context.WithCancel(context.Background())
	s.latest, s.shared = newSession(), newSession()
	s.catalog = sync.OnceValue(func() *catalog { return newCatalog(spec, o.Calls) })
	s.recorded = o.Recorder.Handler(sim.MCP, spec.Name, s.serve)
	return s
}

// ServeHTTP answers and records a request.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if s.spec.Transport == "stdio" && relay.IsUpgrade(r) {
		s.serveProcess(w)
		return
	}
	if login := s.options.Login; login != nil && !s.serves(strings.TrimSuffix(r.URL.Path, "/")) {
		login.At(s.options.URL).ServeHTTP(w, r)
		return
	}
	s.recorded.ServeHTTP(w, r)
}

func (s *Server) serve(w http.ResponseWriter, call *traffic.Call) {
	ctx, cancel := s.within(call.Context())
	defer cancel()
	x := &exchange{Call: call, ctx: ctx, w: w, style: s.spec.Stream}
	path := strings.TrimSuffix(call.URL.Path, "/")
	switch {
	case s.spec.Dead:
		noteFault(call.Entry, stubfault.Dead.Fault())
		traffic.Break()
	case !s.serves(path):
		x.refuse(http.StatusNotFound, nil)
	case s.spec.Real != nil:
		s.forward(x)
	case s.spec.Bearer && authserver.BearerToken(call.Header) != s.options.Token:
		x.refuse(http.StatusUnauthorized, []byte(`{"error":"invalid_token","error_description":"Missing or wrong bearer token"}`))
	case s.options.Login != nil:
		s.options.Login.Guard(w, call, cancel, func() { s.serveTransport(x, path) })
	default:
		s.serveTransport(x, path)
	}
}

func (s *Server) serveTransport(x *exchange, path string) {
	if s.spec.Transport == "sse" {
		s.serveSSE(x, path)
	} else {
		s.serveStreamable(x)
	}
}

func (s *Server) serves(path string) bool {
	switch s.spec.Transport {
	case "", "http":
		return path == streamablePath
	case "sse":
		return path == ssePath || path == messagesPath
	}
	// A host reaches the others at their origin.
	return s.spec.Transport != "stdio"
}

// within returns a context that also ends when the server is closed.
func (s *Server) within(parent context.Context) (context.Context, context.CancelFunc) {
	ctx, cancel := context.WithCancel(parent)
	stop := context.AfterFunc(s.life, cancel)
	return ctx, func() { stop(); cancel() }
}

// Endpoint returns the URL that an agent is given.
func (s *Server) Endpoint() string { return EndpointAt(s.options.URL, s.spec) }

// EndpointAt returns the endpoint that a server has at an origin.
func EndpointAt(origin string, spec *scenarios.Server) string {
	switch spec.Transport {
	case "sse":
		return origin + ssePath
	case "webrtc", "iroh":
		return spec.Transport + ":///" + url.PathEscape(spec.Name) + streamablePath
	case "hook", "stdio":
		return origin
	}
	return origin + streamablePath
}

// Descriptor returns the server's entry in the run input, less its name.
func (s *Server) Descriptor() (json.RawMessage, error) {
	switch s.spec.Transport {
	case "hook":
		return object("hook", wire.Optional(s.spec.Hook)), nil
	case "stdio":
		return s.processDescriptor()
	}
	var transport, headers, client any
	if s.spec.Transport == "sse" {
		transport = "sse"
	}
	if s.spec.Bearer {
		headers = object("Authorization", "Bearer "+s.options.Token)
	}
	if login := s.options.Login; login != nil && login.Preset() != nil {
		client = json.RawMessage(wire.Encode(login.Preset()))
	}
	return object("url", s.Endpoint(), "transport", transport, "headers", headers, "oauth", client), nil
}

// Close releases every held request, and ends the stdio processes that are left.
func (s *Server) Close() {
	s.close()
	if s.spec.Real != nil {
		s.closeReal()
	}
}

// fire tells the run of an event of this server, or of one of its tools.
func (s *Server) fire(event string, tool ...string) {
	s.options.Events.Fire(event + " " + strings.Join(append([]string{s.spec.Name}, tool...), "/"))
}

// noteFault keeps an exchange's first fault, but a harmless one gives way to one that the judge must know of.
func noteFault(entry *traffic.Entry, fault stubfault.Fault) {
	entry.Annotate(func(note *sim.Note) {
		if !note.Fault.Played() || !note.Fault.Harmful() && (fault.Harmful() || fault.Kind == stubfault.KeptOpen) {
			note.Fault = fault
		}
	})
}

// expand fills in variables such as ${NAME.origin}.
func (s *Server) expand(text json.RawMessage) json.RawMessage {
	if s.options.Expand == nil || !bytes.Contains(text, []byte("${")) {
		return text
	}
	return json.RawMessage(s.options.Expand(string(text)))
}
