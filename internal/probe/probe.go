// Package probe finds out what a real MCP server offers, and what that costs in a request to a model.
//
//	server := probe.Run(ctx, probe.Target{Name: "docs", URL: "https://mcp.example.com/mcp"}, probe.Options{})
//	err := server.WriteText(os.Stdout)
//
// It lists and pings. It calls a tool, gets a prompt or reads a resource only if [Options.Asks] says so.
package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"os"
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/reference/oauth"
)

// Version is the version of the JSON format.
const Version = 1

// The limits of a probe.
const (
	defaultTimeout  = 30 * time.Second
	maxMessageBytes = 32 << 20
	maxListingBytes = 64 << 20
	maxPages        = 1000
)

// Target is a server at a URL, or a command that starts one.
type Target struct {
	Name string

	URL string
	// Headers go to the URL's origin alone.
	Headers map[string]string
	// SSE is the HTTP+SSE transport. Without it, that is tried after Streamable HTTP.
	SSE bool
	// Client is the one to log in as. Without an id, one is registered.
	Client oauth.Client

	Command []string
	// Env is added to the few variables that a program needs to start.
	Env map[string]string
	Dir string

	// Secrets are further values to remove from what is found out.
	Secrets []string
	// Err says why the server cannot be tried.
	Err error
}

// Options say how a server is probed.
type Options struct {
	// Revision is the one to offer. Empty means 2025-11-25, and 2026-07-28 if that is refused.
	Revision string
	// Timeout is for each request. Zero means 30 s.
	Timeout time.Duration
	// Asks are made in order, after the listing.
	Asks []Ask
	// Browser shows a person the URL at which to log in. Nil has the probe fetch it.
	Browser func(server, url string)
}

// Server is what was found out.
type Server struct {
	Name string `json:"name"`
	// Error says why it could not be reached, or listed whole.
	Error        string          `json:"error,omitempty"`
	Transport    string          `json:"transport,omitempty"` // http, sse or stdio
	Revision     string          `json:"revision,omitempty"`
	Info         json.RawMessage `json:"serverInfo,omitempty"`
	Capabilities json.RawMessage `json:"capabilities,omitempty"`
	Instructions string          `json:"instructions,omitempty"`
	Session      *Session        `json:"session,omitempty"`

	Tools []Tool `json:"tools"`
	// ToolPages counts the pages of the listing, and Tokens estimates all its tools.
	ToolPages int `json:"toolPages"`
	Tokens    int `json:"estimatedTokens"`
	// Refusals are of the list as a whole.
	Refusals []Refusal `json:"refusals,omitempty"`
	// Prompts, Resources and Templates are as they were listed.
	Prompts   []json.RawMessage `json:"prompts"`
	Resources []json.RawMessage `json:"resources"`
	Templates []json.RawMessage `json:"templates"`

	// Notes are oddities that a client has to survive.
	Notes   []string `json:"notes,omitempty"`
	Answers []Answer `json:"answers,omitempty"`

	pageSize int
}

// Run probes a server, and leaves no session or process behind. A failure is in [Server.Error].
func Run(ctx context.Context, target Target, o Options) *Server {
	s := &Server{Name: target.Name, Tools: []Tool{}, Prompts: []json.RawMessage{}, Resources: []json.RawMessage{}, Templates: []json.RawMessage{}}
	o.Timeout = cmp.Or(o.Timeout, defaultTimeout)
	login := newLogin(target, o)
	defer login.close()
	c, err := connect(ctx, target, o, login)
	if err == nil {
		c.describe(s)
		err = c.listAll(ctx, s)
		for _, ask := range o.Asks {
			s.Answers = append(s.Answers, c.ask(ctx, ask))
		}
		c.finish(ctx, s)
	}
	if err != nil {
		s.Error = err.Error()
	}
	s.redact(target, login.Secrets())
	return s
}

// Failed reports whether the probe, or one of its asks, did.
func (s *Server) Failed() bool {
	return s.Error != "" || slices.ContainsFunc(s.Answers, func(a Answer) bool { return a.Error != "" })
}

// redact removes the secrets from all that was found out. Servers and libraries quote what they were given.
func (s *Server) redact(t Target, ofLogin []string) {
	r := secrets.New()
	r.Environment(os.Environ())
	r.LearnSettings(t.URL, t.Headers, t.Command, t.Env)
	r.Add(slices.Concat(t.Secrets, ofLogin)...)
	r.Fields(s)
}
