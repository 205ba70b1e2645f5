package cassette

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/player"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// RoundTrip answers from the cassette or from the network, as the mode says.
// A miss is an answer with status 400 and not an error, since SDKs retry errors.
func (c *Cassette) RoundTrip(req *http.Request) (*http.Response, error) {
	return c.exchange(req, c.serverAt(req.URL))
}

func (c *Cassette) serverAt(u *url.URL) string {
	for _, server := range c.options.Servers {
		if own, err := url.Parse(server.URL); err == nil && own.Host == u.Host && own.Path == u.Path {
			return server.Name
		}
	}
	return ""
}

func (c *Cassette) exchange(req *http.Request, server string) (*http.Response, error) {
	raw, live, err := readRequest(req, server)
	if err != nil {
		return nil, err
	}
	if req.Method != http.MethodHead { // which only warms a connection up
		c.reach(server)
	}
	if c.player != nil {
		switch playback := c.play(live, nil); {
		case playback != nil:
			c.sessions.replayed(req, raw, live, playback.Entry)
			return c.replay(req, playback)
		case c.player.Optional(live) && !c.sessions.isLive(req):
			return c.standIn(req, live), nil
		case c.store == nil || c.player.InStream(live):
			return c.miss(live, nil).response(req, live), nil
		}
	}
	if req.URL.Host == unknownUpstream {
		return nil, unreachableError{errors.New("no upstream was given")}
	}
	if req, err = c.sessions.catchUp(req, c.options.Transport); err != nil {
		return nil, unreachableError{err}
	}
	return c.record(req, raw, live)
}

func readRequest(req *http.Request, server string) (raw []byte, live *tape.Entry, err error) {
	if req.Body != nil {
		defer req.Body.Close()
		if req.ContentLength > tape.MaxBodyBytes {
			return nil, nil, tape.ErrBodyTooLarge
		}
		if raw, err = io.ReadAll(io.LimitReader(req.Body, tape.MaxBodyBytes+1)); err != nil {
			return nil, nil, err
		}
	}
	if len(raw) > tape.MaxBodyBytes {
		return nil, nil, tape.ErrBodyTooLarge
	}
	live = &tape.Entry{Server: server, Method: req.Method, URL: req.URL.String(), Request: tape.Message{Header: req.Header.Clone(), Body: string(raw)}}
	if live.Method == "" {
		live.Method = http.MethodGet
	}
	_, err = live.Request.Decompress(nil)
	return raw, live, err
}

func (c *Cassette) play(live *tape.Entry, process *player.Playback) *player.Playback {
	playback := c.player.Play(live, process)
	if playback != nil && !playback.Again {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.summary.Replayed++
	}
	return playback
}

func (c *Cassette) replay(req *http.Request, playback *player.Playback) (*http.Response, error) {
	if err := playback.Begin(req.Context()); err != nil {
		return nil, err
	}
	recorded := playback.Response
	resp := newResponse(req, playback.Status, recorded.Header.Clone())
	if back := playback.RedirectFor(req.URL.Query()); back != "" && c.player.PlaysLogins() {
		resp.Header.Set("Location", back)
	}
	// A client takes another session's id for an error.
	if id := req.Header.Get(sessionHeader); id != "" && resp.Header.Get(sessionHeader) != "" && resp.Header.Get(sessionHeader) == playback.Request.Header.Get(sessionHeader) {
		resp.Header.Set(sessionHeader, id)
	}
	ctx, cancel := context.WithCancel(req.Context())
	body := &replayedBody{ctx: ctx, cancel: cancel, playback: playback}
	if recorded.Encoding != "" && strings.Contains(req.Header.Get("Accept-Encoding"), recorded.Encoding) {
		if body.compressor = tape.NewCompressor(recorded.Encoding, &body.buffer); body.compressor != nil {
			resp.Header.Set("Content-Encoding", recorded.Encoding)
		}
	}
	resp.Body = body
	// Compression, a cut and the ids of JSON-RPC each change the length.
	if resp.Header.Get("Content-Length") != "" && req.Method != http.MethodHead {
		resp.Header.Del("Content-Length")
		if body.compressor == nil && playback.Ending == sim.Complete && tape.RPC(playback.Request.Body) == nil && !recorded.IsEventStream() {
			resp.ContentLength = int64(len(recorded.Body))
			resp.Header.Set("Content-Length", strconv.Itoa(len(recorded.Body)))
		}
	}
	return resp, nil
}

func newResponse(req *http.Request, status int, header http.Header) *http.Response {
	return &http.Response{
		Status: fmt.Sprint(status, " ", http.StatusText(status)), StatusCode: status, Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: header, Body: http.NoBody, ContentLength: -1, Request: req,
	}
}

func jsonResponse(req *http.Request, status int, body string) *http.Response {
	resp := newResponse(req, status, http.Header{"Content-Type": {"application/json"}})
	resp.Body, resp.ContentLength = io.NopCloser(strings.NewReader(body)), int64(len(body))
	return resp
}

// standIn answers housekeeping that the recording happens to lack, as a server without it would.
func (c *Cassette) standIn(req *http.Request, live *tape.Entry) *http.Response {
	status := http.StatusAccepted
	switch pong := pong(live); {
	case player.IsDiscovery(live), live.IsLogin():
		status = http.StatusNotFound
	case req.Method != http.MethodPost:
		status = http.StatusMethodNotAllowed
	case pong != "" && !c.player.Say(live, pong):
		return jsonResponse(req, http.StatusOK, pong)
	}
	return newResponse(req, status, http.Header{})
}

// pong returns the answer to a ping, or "" for any other request.
func pong(live *tape.Entry) string {
	if tape.RPCMethod(live.Request.Body) != "ping" || requestID(live) == "" {
		return ""
	}
	return `{"jsonrpc":"2.0","id":` + requestID(live) + `,"result":{}}`
}

// requestID returns the JSON of a JSON-RPC request's id, or "".
func requestID(live *tape.Entry) string {
	if tape.RPCMethod(live.Request.Body) == "" {
		return ""
	}
	return tape.RPC(live.Request.Body)[0].ID
}

// replayedBody gives one recorded chunk a read.
type replayedBody struct {
	ctx        context.Context
	cancel     context.CancelFunc
	playback   *player.Playback
	compressor tape.Compressor
	buffer     bytes.Buffer
	err        error
}

func (b *replayedBody) Read(p []byte) (int, error) {
	for b.buffer.Len() == 0 {
		if b.err != nil {
			return 0, b.err
		}
		var text string
		text, b.err = b.playback.Next(b.ctx)
		// Writing to a buffer cannot fail.
		switch {
		case b.compressor == nil:
			b.buffer.WriteString(text)
		case b.err == nil:
			_, _ = io.WriteString(b.compressor, text)
			_ = b.compressor.Flush()
		case b.err == io.EOF: //nolint:errorlint // Next returns it bare
			_ = b.compressor.Close()
		}
	}
	return b.buffer.Read(p)
}

func (b *replayedBody) Close() error {
	b.cancel()
	return nil
}
