package probe

import (
	"context"
	"errors"
	"fmt"
	"mime"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/internal/sse"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	eventStream   = "text/event-stream"
)

// Session is how a Streamable HTTP server treats sessions. A status is zero if there was no cause to ask, or no answer.
type Session struct {
	// ID says that it gives a session id.
	ID bool `json:"id"`
	// Answer is the form of its answers to POSTs: json or sse.
	Answer string `json:"answer"`
	// The statuses of a GET for a stream, a ping without the id, the DELETE, and a ping after that.
	Get         int `json:"get,omitempty"`
	WithoutID   int `json:"withoutId,omitempty"`
	Delete      int `json:"delete,omitempty"`
	AfterDelete int `json:"afterDelete,omitempty"`
}

// web carries a connection's HTTP, and notes what go-sdk does not report.
type web struct {
	origin  *url.URL
	headers map[string]string
	network http.RoundTripper
	client  *http.Client
	// legacy says that the transport is HTTP+SSE.
	legacy bool

	mu    sync.Mutex
	facts webFacts
}

type webFacts struct {
	version, sessionID string
	streams            bool
	deleted            int
	// status and failure are those of the latest request.
	status  int
	failure error
}

func newWeb(target Target, network http.RoundTripper) (*web, error) {
	origin, err := url.Parse(target.URL)
	if err != nil || origin.Host == "" || origin.Scheme != "http" && origin.Scheme != "https" {
		return nil, errors.New("the URL must start with http:// or https:// and a host")
	}
	w := &web{origin: origin, headers: target.Headers, network: network}
	w.client = &http.Client{Transport: w}
	return w, nil
}

func (w *web) seen() webFacts {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.facts
}

// setVersion does for a wrapped connection what go-sdk does only for a bare one.
func (w *web) setVersion(version string) {
	if w != nil {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.facts.version = version
	}
}

func (w *web) RoundTrip(original *http.Request) (*http.Response, error) {
	request := original.Clone(original.Context())
	request.Header.Del("Referer") // after a redirect it holds the URL, and so any key in that
	if request.URL.Scheme == w.origin.Scheme && request.URL.Host == w.origin.Host {
		for name, value := range w.headers {
			request.Header.Set(name, value)
		}
	}
	if version := w.seen().version; version != "" && request.Header.Get(versionHeader) == "" {
		request.Header.Set(versionHeader, version)
	}
	response, err := w.network.RoundTrip(request)
	w.mu.Lock()
	defer w.mu.Unlock()
	facts := &w.facts
	if facts.status, facts.failure = 0, err; err != nil {
		return nil, err
	}
	kind, _, _ := mime.ParseMediaType(response.Header.Get("Content-Type"))
	switch facts.status = response.StatusCode; {
	case request.Method == http.MethodDelete:
		facts.deleted = response.StatusCode
	case response.StatusCode == http.StatusUnauthorized || response.StatusCode == http.StatusForbidden:
		facts.failure = fmt.Errorf("HTTP %d: it wants credentials, such as an Authorization header", response.StatusCode)
	case response.StatusCode >= http.StatusBadRequest:
		facts.failure = fmt.Errorf("HTTP %d", response.StatusCode)
	case request.Method == http.MethodPost && response.StatusCode == http.StatusOK:
		facts.streams = facts.streams || kind == eventStream
		if facts.sessionID == "" {
			facts.sessionID = response.Header.Get(sessionHeader)
		}
	}
	response.Body = http.MaxBytesReader(nil, response.Body, maxListingBytes+maxMessageBytes)
	if kind == eventStream {
		response.Body = sse.Rewrite(response.Body, maxMessageBytes, plainEvents(w.legacy))
	}
	return response, nil
}

// plainEvents leaves of a stream what go-sdk can read: it refuses several legal forms, and over HTTP+SSE
// it takes the first event for the endpoint and every later one for a message.
func plainEvents(legacy bool) func(sse.Block) string {
	awaitsEndpoint := legacy
	return func(b sse.Block) string {
		switch {
		case awaitsEndpoint && b.Name == "endpoint":
			awaitsEndpoint = false
			return b.Encode()
		case !awaitsEndpoint && b.IsMessage() && strings.TrimSpace(b.Data) != "":
			return b.Encode()
		case legacy:
			return ""
		}
		return sse.Event{ID: b.ID, Retry: b.Retry}.Encode()
	}
}

// examine tries the session out, before and after end has ended it.
func (w *web) examine(ctx context.Context, timeout time.Duration, revision string, end func()) *Session {
	// Some servers hold a stream's headers back until its first event.
	const patience = 3 * time.Second
	facts := w.seen()
	s := &Session{ID: facts.sessionID != "", Answer: "json"}
	if facts.streams {
		s.Answer = "sse"
	}
	if revision < statelessRevision {
		s.Get = w.statusOf(ctx, min(timeout, patience), http.MethodGet, facts.sessionID)
	}
	if s.ID {
		s.WithoutID = w.statusOf(ctx, timeout, http.MethodPost, "")
	}
	end()
	if s.Delete = w.seen().deleted; s.Delete/100 == 2 {
		s.AfterDelete = w.statusOf(ctx, timeout, http.MethodPost, facts.sessionID)
	}
	return s
}

// statusOf asks for the stream, or posts a ping.
func (w *web) statusOf(ctx context.Context, timeout time.Duration, method, sessionID string) int {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	body, header := "", http.Header{"Accept": {eventStream}}
	if method == http.MethodPost {
		body = `{"jsonrpc":"2.0","id":"probe","method":"ping"}`
		header = http.Header{"Accept": {"application/json, " + eventStream}, "Content-Type": {"application/json"}}
	}
	if sessionID != "" {
		header.Set(sessionHeader, sessionID)
	}
	request, _ := http.NewRequestWithContext(ctx, method, w.origin.String(), strings.NewReader(body)) // the URL has been parsed
	request.Header = header
	response, err := w.client.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}
