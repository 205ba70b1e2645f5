package record

import (
	"context"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/internal/sse"
	"github.com/mcpconform/mcpconform/stubs/cassette"
)

// ServerOf returns a server of a run input or a servers file as a cassette takes it.
func ServerOf(s runinput.Server) cassette.Server {
	server := cassette.Server{Name: s.Name, URL: s.URL, SSE: s.Transport == "sse", Headers: s.Headers, Dir: s.Cwd}
	if s.OAuth != nil {
		server.ClientID, server.ClientSecret = s.OAuth.ID, s.OAuth.Secret
	}
	if s.Command != "" {
		server.Command = append([]string{s.Command}, s.Args...)
	}
	for name, value := range s.Env {
		server.Env = append(server.Env, name+"="+value)
	}
	return server
}

// SpeaksSSE reports whether a server of no given type has the HTTP+SSE transport, which some agents have to be told.
// It asks only at a path that ends in /sse, so that no other server gets a request that is not the agent's.
func SpeaksSSE(ctx context.Context, server cassette.Server) (speaks bool) {
	const patience, longestEvent = 3 * time.Second, 1 << 20
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, server.URL, nil)
	if err != nil || !strings.HasSuffix(strings.TrimSuffix(req.URL.Path, "/"), "/sse") {
		return false
	}
	for name, value := range server.Headers {
		req.Header.Set(name, value)
	}
	req.Header.Set("Accept", "text/event-stream")
	// A redirect would take the headers along.
	client := http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
	resp, err := client.Do(req)
	if err != nil {
		return false
	}
	defer resp.Body.Close()
	_, _ = io.Copy(io.Discard, sse.Rewrite(resp.Body, longestEvent, func(b sse.Block) string {
		if b.Name == "endpoint" {
			speaks = true
			cancel()
		}
		return ""
	}))
	return speaks
}
