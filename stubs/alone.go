package stubs

import (
	"context"
	"io"
	"net/http"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/mcpserver"
	"github.com/mcpconform/mcpconform/stubs/internal/messaging"
)

// Server is one MCP stub with no model beside it. Nothing is recorded, and its results have no nonces.
type Server struct {
	stub       *mcpserver.Server
	closeState func()
}

// NewServer returns a scenario's server, less its transport, its token and its login. Of the options it takes
// Extensions, Registry, Log and Lenient.
func NewServer(spec *scenarios.Server, o Options) (*Server, error) {
	if spec.Real != nil {
		return nil, refuseReal(spec)
	}
	e, err := equip(spec, o, nil, messaging.Options{Registry: o.Registry})
	if err != nil {
		return nil, err
	}
	e.spec.Transport, e.spec.Bearer, e.spec.Lenient = "http", false, spec.Lenient || o.Lenient
	stub := mcpserver.New(e.spec, mcpserver.Options{Hooks: e.hooks, Repeat: true, URLOf: func(string) string { return "" }})
	return &Server{stub, e.close}, nil
}

// ServeHTTP serves Streamable HTTP at /mcp. As the specification asks, a web page from elsewhere is refused.
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	forLocalPages(s.stub).ServeHTTP(w, r)
}

// ServeStdio serves one client until ctx ends, or until in has ended and the calls under way have had 2 s to finish.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	return s.stub.ServeStdio(ctx, in, out)
}

// Close ends the requests that are under way.
func (s *Server) Close() {
	s.stub.Close()
	s.closeState()
}
