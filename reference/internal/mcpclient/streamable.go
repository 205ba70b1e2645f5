package mcpclient

import (
	"context"
	"encoding/base64"
	"errors"
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/reference/internal/fetch"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
	"github.com/mcpconform/mcpconform/reference/internal/sse"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"

	// drainGrace is how long a stream may take to close after the answer that it carried.
	drainGrace = time.Second
)

// Streamable dials a Streamable HTTP server.
func Streamable(url string, transport http.RoundTripper) Dialer {
	return func(context.Context) (mcp.Connection, error) {
		return &streamable{inbox: newInbox(), url: url, next: transport}, nil
	}
}

// streamable gives each message a go-sdk connection of its own, because one bad answer ends such a
// connection and must not end the session. The session's headers are therefore kept here, and put
// on go-sdk's requests as they pass through [streamable.RoundTrip].
type streamable struct {
	*inbox
	url  string
	next http.RoundTripper

	sessionID, version atomic.Pointer[string]
	expired            atomic.Bool
}

func (s *streamable) isInitialized() bool { return s.version.Load() != nil }

func (s *streamable) forgetSession() {
	s.sessionID.Store(nil)
	s.version.Store(nil)
}

func (s *streamable) Write(caller context.Context, message jsonrpc.Message) error {
	ctx, abort := context.WithCancel(context.WithoutCancel(caller))
	releaseCaller, releaseLink := context.AfterFunc(caller, abort), context.AfterFunc(s.ctx, abort)
	transport := &mcp.StreamableClientTransport{Endpoint: s.url, HTTPClient: httpClient(s), DisableStandaloneSSE: true}
	connection, _ := transport.Connect(ctx) // it only allocates
	finish := func() {
		releaseCaller()
		releaseLink()
		abort()
		connection.Close()
	}

	call := asCall(message)
	if err := connection.Write(ctx, message); err != nil || call == nil {
		finish()
		return err
	}
	s.workers.Go(func() {
		defer finish()
		response := s.await(ctx, connection, call)
		if ctx.Err() != nil {
			return
		}
		releaseCaller()
		s.deliver(ctx, response)
		sleep(ctx, drainGrace) // to hang up at once would look like a cancellation
	})
	return nil
}

// await passes on what the server sends before its response to call, and returns that response.
func (s *streamable) await(ctx context.Context, connection mcp.Connection, call *jsonrpc.Request) *jsonrpc.Response {
	for {
		message, err := connection.Read(ctx)
		if err != nil {
			return &jsonrpc.Response{ID: call.ID, Error: errBroken}
		}
		response := answerTo(call, message)
		if response == nil {
			s.deliver(ctx, message)
			continue
		}
		if _, fromServer := errors.AsType[*jsonrpc.Error](response.Error); response.Error != nil && !fromServer {
			response.Error = errBroken // go-sdk's report of a stream that ended early
		}
		if call.Method == "initialize" && response.Error == nil {
			s.version.Store(new(rawjson.ParseObject(response.Result).String("protocolVersion")))
		}
		return response
	}
}

// RoundTrip carries go-sdk's POSTs, and the GETs with which it resumes their streams.
func (s *streamable) RoundTrip(original *http.Request) (*http.Response, error) {
	request := original.Clone(original.Context())
	s.addSessionHeaders(request.Header)
	if name := request.Header.Get("Mcp-Name"); name != "" {
		request.Header.Set("Mcp-Name", encodeHeaderValue(name)) // go-sdk sends it raw
	}
	response, err := s.next.RoundTrip(request)
	if request.Method == http.MethodGet && isLoginFailure(err) {
		// Given an error, go-sdk would keep trying, and have the user asked each time.
		return &http.Response{StatusCode: http.StatusUnauthorized, Body: http.NoBody, Request: request}, nil
	} else if err != nil {
		return nil, err
	}
	if !fetch.Succeeded(response) {
		failure := &statusError{status: response.StatusCode}
		if request.Method != http.MethodGet {
			failure = readStatusError(response)
		}
		if failure.sessionGone = request.Header.Get(sessionHeader) != "" && failure.disownsSession(); failure.sessionGone {
			s.expired.Store(true)
		}
		if request.Method == http.MethodGet {
			return response, nil // given an error, go-sdk would keep trying
		}
		return nil, failure
	}
	stateless := request.Header.Get(versionHeader) >= statelessRevision
	if id := response.Header.Get(sessionHeader); id != "" && !s.isInitialized() && !stateless {
		s.sessionID.Store(&id)
	}
	response.Header.Del(sessionHeader) // or go-sdk would end the session with its connection
	if err := normalize(response, original, !stateless); err != nil {
		return nil, err
	}
	return response, nil
}

func (s *streamable) addSessionHeaders(header http.Header) {
	if header.Get(versionHeader) >= statelessRevision {
		return
	}
	if id := s.sessionID.Load(); id != nil {
		header.Set(sessionHeader, *id)
	}
	if version := s.version.Load(); version != nil {
		header.Set(versionHeader, *version)
	}
}

// request sends a GET or a DELETE within the session.
func (s *streamable) request(ctx context.Context, method, lastEventID string) (*http.Response, error) {
	request, err := http.NewRequestWithContext(ctx, method, s.url, nil)
	if err != nil {
		return nil, err
	}
	s.addSessionHeaders(request.Header)
	if method == http.MethodGet {
		request.Header.Set("Accept", sse.ContentType)
	}
	if lastEventID != "" {
		request.Header.Set("Last-Event-ID", lastEventID)
	}
	return httpClient(s.next).Do(request)
}

func (s *streamable) Close() error {
	s.inbox.Close()
	if s.sessionID.Load() == nil || s.expired.Load() {
		return nil
	}
	ctx, cancel := context.WithTimeout(context.Background(), courtesyTimeout)
	defer cancel()
	response, err := s.request(ctx, http.MethodDelete, "")
	if err != nil {
		return err
	}
	return response.Body.Close()
}

// httpClient leaves redirects to the transport, which checks each one.
func httpClient(transport http.RoundTripper) *http.Client {
	return &http.Client{
		Transport:     transport,
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}
}

// encodeHeaderValue follows 2026-07-28, basic/transports/streamable-http#value-encoding.
func encodeHeaderValue(value string) string {
	const prefix, suffix = "=?base64?", "?="
	unsafe := strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
	if unsafe || strings.TrimSpace(value) != value || strings.HasPrefix(value, prefix) && strings.HasSuffix(value, suffix) {
		return prefix + base64.StdEncoding.EncodeToString([]byte(value)) + suffix
	}
	return value
}

// sleep reports whether the whole time passed.
func sleep(ctx context.Context, duration time.Duration) bool {
	select {
	case <-time.After(duration):
		return true
	case <-ctx.Done():
		return false
	}
}
