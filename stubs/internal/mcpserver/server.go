// Package mcpserver plays the MCP server that a scenario describes.
package mcpserver

import (
	"context"
	"encoding/json"
	"net/http"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
)

// Options connect a server to its run.
type Options struct {
	Recorder *sim.Recorder
	Events   *events.Bus
	URL      string
	URLOf    func(server string) string
	Token    string
	Calls    func(tool string) []json.RawMessage
}

// Server is one MCP stub.
type Server struct{ options Options }

// New returns the server that spec describes.
func New(_ *scenarios.Server, o Options) *Server { return &Server{o} }

// ServeHTTP answers and records a request.
func (s *Server) ServeHTTP(w http.ResponseWriter, _ *http.Request) {
	w.WriteHeader(http.StatusNotImplemented)
}

// Endpoint returns the URL that an agent is given.
func (s *Server) Endpoint() string { return s.options.URL + "/mcp" }

// Descriptor returns the server's entry in the run input, less its name.
func (s *Server) Descriptor() (json.RawMessage, error) {
	return json.Marshal(map[string]string{"url": s.Endpoint()})
}

// Settle waits briefly for stdio processes to go.
func (s *Server) Settle(context.Context) {}

// Close releases every held request.
func (s *Server) Close() {}
