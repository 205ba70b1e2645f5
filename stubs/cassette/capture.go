package cassette

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// unreachableError says that a request never left, which is the recorder's trouble and no part of the recording.
type unreachableError struct{ error }

func (e unreachableError) Unwrap() error { return e.error }

// capture is the body of a real answer, which it passes on as it arrives.
type capture struct {
	store *store
	ctx   context.Context
	began time.Duration
	real  io.ReadCloser
	// length is the body's, or -1.
	length  int64
	lasting atomic.Bool

	mu       sync.Mutex
	entry    *tape.Entry
	body     strings.Builder
	tooLarge bool
}

// record sends a request, whose body was read into raw, and saves the exchange once it is over.
func (c *Cassette) record(req *http.Request, raw []byte, live *tape.Entry) (*http.Response, error) {
	if cameByWire := req.RequestURI != ""; cameByWire {
		dropTransportHeaders(live.Request.Header)
	}
	c.secrets.learn(live)
	live.Began = c.store.now()
	body := &capture{store: c.store, ctx: req.Context(), began: live.Began, entry: live}
	c.store.begin(body)

	var dialing, connected atomic.Bool
	out := withBody(req.WithContext(httptrace.WithClientTrace(req.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { dialing.Store(true) },
		GotConn: func(httptrace.GotConnInfo) { connected.Store(true) },
	})), raw)
	resp, err := c.sendLive(out, live)
	if err != nil {
		if op, ok := errors.AsType[*net.OpError](err); ok && op.Op == "dial" || dialing.Load() && !connected.Load() {
			c.store.drop(body)
			return nil, unreachableError{err}
		}
		body.end(err)
		return nil, err
	}
	body.mu.Lock()
	live.Status, live.Response.Header, live.Answered = resp.StatusCode, resp.Header.Clone(), c.store.now()
	body.mu.Unlock()
	body.lasting.Store(req.Method == http.MethodGet && live.Response.IsEventStream())
	body.real, body.length, resp.Body, resp.Request = resp.Body, resp.ContentLength, body, req
	if body.real == http.NoBody || req.Method == http.MethodHead {
		body.end(io.EOF)
	}
	return resp, nil
}

// dropTransportHeaders leaves what a round tripper in a Go agent would have seen, which go-vcr's matcher wants to find.
func dropTransportHeaders(header http.Header) {
	header.Del("Content-Length")
	for name, added := range map[string]string{"Accept-Encoding": "gzip", "User-Agent": "Go-http-client/1.1"} {
		if header.Get(name) == added {
			header.Del(name)
		}
	}
}

func withBody(req *http.Request, raw []byte) *http.Request {
	req = req.Clone(req.Context())
	req.Body, req.GetBody, req.ContentLength, req.TransferEncoding = http.NoBody, nil, int64(len(raw)), nil
	if len(raw) > 0 {
		req.GetBody = func() (io.ReadCloser, error) { return io.NopCloser(bytes.NewReader(raw)), nil }
		req.Body = io.NopCloser(bytes.NewReader(raw))
	}
	return req
}

// Read saves the exchange before it lets the reader see its end.
func (c *capture) Read(p []byte) (int, error) {
	n, err := c.real.Read(p)
	c.mu.Lock()
	if c.tooLarge = c.tooLarge || c.body.Len()+n > tape.MaxBodyBytes; n > 0 && !c.tooLarge {
		c.body.Write(p[:n])
		c.entry.Chunks = append(c.entry.Chunks, tape.Chunk{At: c.store.now(), End: c.body.Len()})
	}
	whole := c.length > 0 && int64(c.body.Len()) == c.length
	c.mu.Unlock()
	switch {
	case whole:
		c.end(io.EOF)
	case err != nil:
		c.end(err)
	case c.lasting.Load():
		c.store.refresh()
	}
	return n, err
}

func (c *capture) Close() error {
	c.store.finish(c, sim.Abandoned)
	return c.real.Close()
}

func (c *capture) end(err error) {
	switch {
	case err == io.EOF && c.real != nil: //nolint:errorlint // a wrapped EOF is a broken connection
		c.store.finish(c, sim.Complete)
	case c.ctx.Err() != nil:
		c.store.finish(c, sim.Abandoned)
	default:
		c.store.finish(c, sim.Reset)
	}
}

// snapshot returns the exchange as it stands.
func (c *capture) snapshot(ending sim.Ending) (*tape.Entry, error) {
	c.mu.Lock()
	e, tooLarge := c.entry.Clone(), c.tooLarge
	e.Response.Body = c.body.String()
	c.mu.Unlock()
	e.Ending, e.Ended = ending, c.store.now()
	if e.Status == 0 {
		e.Answered = e.Ended
	}
	if tooLarge || e.Decompress() != nil {
		return nil, fmt.Errorf("an answer to %s: %w", e.Method, tape.ErrBodyTooLarge)
	}
	return e, nil
}
