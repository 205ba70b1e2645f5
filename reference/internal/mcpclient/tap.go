package mcpclient

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// courtesyTimeout bounds a message that nothing waits on: a cancellation, a reply, a DELETE.
const courtesyTimeout = 5 * time.Second

// errRejected is the error by which go-sdk knows that one message failed, not the connection.
var errRejected = &jsonrpc.Error{Code: -32005, Message: "rejected by transport"}

// exchange rides on the context of a go-sdk call and collects what go-sdk would lose: the result's
// own bytes, and the true cause of a failure.
type exchange struct {
	cursor           *string // replaces the request's
	handshake        bool
	toolCall         bool
	refuseInitialize bool // go-sdk would fall back to it, and it has been refused once

	// The rest is of the latest request, and guarded by tap.mu.
	wireID, sdkID jsonrpc.ID
	result        rawjson.Object
	rawResult     json.RawMessage
	err           error
}

type exchangeKey struct{}

func (x *exchange) attach(ctx context.Context) context.Context {
	return context.WithValue(ctx, exchangeKey{}, x)
}

// tap sits between go-sdk and a transport. It handles in order, as they arrive, the messages that
// go-sdk would handle on goroutines of its own, which makes the traffic the same on every run.
type tap struct {
	link           mcp.Connection
	options        Options
	onToolsChanged func()

	ctx      context.Context // ends with the link
	cancel   context.CancelFunc
	reading  sync.WaitGroup
	incoming chan jsonrpc.Message

	mu                sync.Mutex
	pending           map[jsonrpc.ID]*exchange
	lastID, lastToken int
}

func newTap(link mcp.Connection, options Options, onToolsChanged func()) *tap {
	t := &tap{
		link: link, options: options, onToolsChanged: onToolsChanged,
		incoming: make(chan jsonrpc.Message), pending: map[jsonrpc.ID]*exchange{},
	}
	t.ctx, t.cancel = context.WithCancel(context.Background())
	t.reading.Go(t.read)
	return t
}

func (t *tap) hasEnded() bool { return t.ctx.Err() != nil }

func (t *tap) close() {
	t.cancel()
	t.link.Close()
	t.reading.Wait()
}

func (t *tap) newProgressToken() int {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastToken++
	return t.lastToken
}

// write sends a message of go-sdk's. Requests are numbered here, so that ids stay unique when a
// second handshake shares the link.
func (t *tap) write(ctx context.Context, message jsonrpc.Message) error {
	request, _ := message.(*jsonrpc.Request)
	x, _ := ctx.Value(exchangeKey{}).(*exchange)
	switch {
	case request == nil:
	case request.Method == "notifications/cancelled":
		return nil // settle sends it, in time and only where the revision wants one
	case request.Method == "initialize" && x.refuseInitialize:
		return errRejected
	case request.IsCall():
		if x == nil {
			x = &exchange{} // subscriptions/listen, whose answer nothing waits for
		}
		message = t.register(request, x)
	}
	err := t.link.Write(ctx, message)
	if err == nil {
		return nil
	}
	// A refused handshake is in the result, unless HTTP+SSE works instead.
	if refused := x != nil && x.handshake && SuggestsSSE(err); ctx.Err() == nil && !t.hasEnded() && !refused {
		t.options.Logger.Warn("cannot send to the server", "error", err)
	}
	if x != nil && request != nil {
		t.mu.Lock()
		x.err = cause(err)
		t.mu.Unlock()
	}
	return rejection(cause(err))
}

// rejection is a failure as go-sdk is to see it: its own sign that the connection lives, and the
// one error that it acts on, by offering a version again.
func rejection(err error) error {
	if rpc, ok := errors.AsType[*jsonrpc.Error](err); ok && rpc.Code == mcp.CodeUnsupportedProtocolVersion {
		return errors.Join(rpc, errRejected)
	}
	return errRejected
}

func (t *tap) register(request *jsonrpc.Request, x *exchange) *jsonrpc.Request {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.lastID++
	x.wireID, _ = jsonrpc.MakeID(float64(t.lastID)) // a number is always an id
	x.sdkID, x.result, x.err = request.ID, nil, errBroken
	t.pending[x.wireID] = x

	sent := &jsonrpc.Request{ID: x.wireID, Method: request.Method, Params: request.Params}
	if x.cursor != nil {
		params := rawjson.ParseObject(request.Params)
		params.Set("cursor", *x.cursor)
		sent.Params = rawjson.Marshal(params)
	}
	return sent
}

// settle returns the outcome of an exchange once go-sdk has returned, and cancels on the wire a
// request that ctx cut short.
func (t *tap) settle(ctx context.Context, x *exchange) (rawjson.Object, error) {
	t.mu.Lock()
	_, unanswered := t.pending[x.wireID]
	delete(t.pending, x.wireID)
	result, err := x.result, x.err
	t.mu.Unlock()

	switch {
	case err == nil && result != nil:
		return result, nil
	case ctx.Err() == nil && err == nil:
		return nil, errBroken // go-sdk had given up on the connection and sent nothing
	case ctx.Err() == nil:
		return nil, err
	}
	// A handshake is never cancelled, and without a session the closed stream is the cancellation.
	http, isHTTP := t.link.(*streamable)
	if unanswered && !x.handshake && (!isHTTP || http.isInitialized()) {
		t.send(&jsonrpc.Request{
			Method: "notifications/cancelled",
			Params: rawjson.Marshal(rawjson.Fields{"requestId": x.wireID.Raw(), "reason": context.Cause(ctx).Error()}),
		})
	}
	return nil, context.Cause(ctx)
}

func (t *tap) send(message jsonrpc.Message) {
	ctx, cancel := context.WithTimeout(t.ctx, courtesyTimeout)
	defer cancel()
	_ = t.link.Write(ctx, message) // a server that cannot be told is no worse off
}

func (t *tap) read() {
	defer t.cancel()
	for {
		message, err := t.link.Read(t.ctx)
		if err != nil {
			return
		}
		switch m := message.(type) {
		case *jsonrpc.Response:
			message = t.takeResponse(m)
		case *jsonrpc.Request:
			message = t.takeRequest(m)
		}
		if message == nil {
			continue
		}
		select {
		case t.incoming <- message:
		case <-t.ctx.Done():
		}
	}
}

// takeResponse records a response and returns what go-sdk is to see of it.
func (t *tap) takeResponse(response *jsonrpc.Response) jsonrpc.Message {
	t.mu.Lock()
	defer t.mu.Unlock()
	x := t.pending[response.ID]
	if x == nil {
		return nil // late, or never asked for
	}
	delete(t.pending, response.ID)
	x.result, x.rawResult, x.err = rawjson.ParseObject(response.Result), response.Result, response.Error
	if x.err == nil && x.result == nil {
		x.err = errInvalid
	}
	if x.err != nil {
		return &jsonrpc.Response{ID: x.sdkID, Error: rejection(x.err)}
	}
	needsInput := x.result.String("resultType") == "input_required"
	if x.toolCall && !needsInput && !x.result.Has("inputRequests") {
		// go-sdk has no use for this result, and takes 64 KB to decode the shortest.
		return &jsonrpc.Response{ID: x.sdkID, Error: errRejected}
	}
	shown := maps.Clone(x.result)
	delete(shown, "ttlMs") // or go-sdk would answer the next listing from its cache
	// It has no use for these, and would decode them twice.
	delete(shown, "content")
	delete(shown, "structuredContent")
	if needsInput && !shown.Has("inputRequests") {
		shown.Set("inputRequests", rawjson.Fields{}) // without it, go-sdk does not retry
	}
	return &jsonrpc.Response{ID: x.sdkID, Result: rawjson.Marshal(shown)}
}

// takeRequest returns the server's request only if a handler of the host's is to see it.
func (t *tap) takeRequest(request *jsonrpc.Request) jsonrpc.Message {
	switch {
	case request.Method == "notifications/tools/list_changed":
		t.onToolsChanged()
	case request.Method == "notifications/progress" && t.options.Handlers.Progress != nil:
		t.options.Handlers.Progress(request.Params)
	case request.Method == "notifications/cancelled" || t.options.Handlers.serves(request.Method):
		return request
	case !request.IsCall():
	case request.Method == "ping":
		t.send(&jsonrpc.Response{ID: request.ID, Result: []byte("{}")})
	default:
		t.send(&jsonrpc.Response{ID: request.ID, Error: &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Method not found"}})
	}
	return nil
}

// Connect gives go-sdk a connection that it can close without closing the link.
func (t *tap) Connect(handshake context.Context) (mcp.Connection, error) {
	ctx, cancel := context.WithCancel(t.ctx)
	return &tapConnection{tap: t, handshake: handshake, ctx: ctx, cancel: cancel}, nil
}

type tapConnection struct {
	tap            *tap
	handshake, ctx context.Context
	cancel         context.CancelFunc
}

func (c *tapConnection) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-c.tap.incoming:
		return message, nil
	case <-c.ctx.Done():
		return nil, io.EOF
	}
}

func (c *tapConnection) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.Method == "subscriptions/listen" {
		// go-sdk opens this stream within the handshake, and would wait for it without a deadline.
		opening, opened := context.WithTimeout(c.handshake, openGrace)
		c.tap.reading.Go(func() {
			defer opened()
			_ = c.tap.write(c.tap.ctx, message) // the tools work without it
		})
		<-opening.Done()
		return nil
	}
	return c.tap.write(ctx, message)
}

func (c *tapConnection) Close() error      { c.cancel(); return nil }
func (c *tapConnection) SessionID() string { return "" }
