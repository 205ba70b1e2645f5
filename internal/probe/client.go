package probe

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"
)

const (
	usualRevision     = "2025-11-25"
	statelessRevision = "2026-07-28"

	overHTTP  = "http"
	overSSE   = "sse"
	overStdio = "stdio"
)

// client is one connection. Its requests are made one at a time.
type client struct {
	transport string
	timeout   time.Duration
	login     *login
	tap       *tap
	sdk       *mcp.ClientSession
	web       *web   // nil over stdio
	child     *child // nil over HTTP
	greeting  gjson.Result
	hangUp    context.CancelFunc
}

// connect tries the transports and the revisions in turn, for as long as the server answers with a refusal.
func connect(ctx context.Context, target Target, o Options, login *login) (*client, error) {
	if target.Err != nil {
		return nil, target.Err
	}
	transports, revisions := []string{overHTTP, overSSE}, []string{usualRevision, statelessRevision}
	if target.URL == "" {
		transports = []string{overStdio}
	} else if target.SSE {
		transports = []string{overSSE}
	}
	if o.Revision != "" {
		revisions = []string{o.Revision}
	}
	var first error
	for _, transport := range transports {
		for _, revision := range revisions {
			c := &client{transport: transport, timeout: o.Timeout, login: login}
			err := c.open(ctx, target, revision)
			if err == nil {
				return c, nil
			}
			c.close()
			if c.child != nil {
				err = c.child.explain(err)
			}
			if first = cmp.Or(first, err); !c.wasRefused() {
				return nil, first
			}
		}
	}
	return nil, first
}

func (c *client) open(ctx context.Context, target Target, revision string) (err error) {
	c.tap = &tap{}
	// go-sdk ties an event stream to the context that opens it.
	life, hangUp := context.WithCancel(context.WithoutCancel(ctx))
	c.hangUp = hangUp
	if c.transport == overStdio {
		c.child, err = startChild(target)
	} else {
		c.web, err = newWeb(target, c.login.transport())
	}
	switch {
	case err != nil:
		return err
	case c.transport == overStdio:
		c.tap.Transport = &mcp.IOTransport{Reader: c.child.messages, Writer: c.child.stdin, MaxLineLength: maxMessageBytes}
	case c.transport == overSSE:
		c.web.legacy = true
		c.tap.Transport = &mcp.SSEClientTransport{Endpoint: target.URL, HTTPClient: c.web.client, MaxEventSize: maxMessageBytes}
	default:
		c.tap.Transport = &mcp.StreamableClientTransport{
			Endpoint: target.URL, HTTPClient: c.web.client, DisableStandaloneSSE: true, MaxEventSize: maxMessageBytes,
		}
	}
	c.tap.onVersion = c.web.setVersion
	sdk := mcp.NewClient(&mcp.Implementation{Name: "mcpconform-probe", Version: "1"}, &mcp.ClientOptions{Capabilities: &mcp.ClientCapabilities{}})
	greeting, err := c.request(ctx, "the handshake", func(ctx context.Context) (err error) {
		defer context.AfterFunc(ctx, hangUp)()
		c.sdk, err = sdk.Connect(life, c.tap, &mcp.ClientSessionOptions{ProtocolVersion: revision})
		return err
	})
	if c.greeting = gjson.ParseBytes(greeting); err == nil && c.sdk == nil {
		return fmt.Errorf("the handshake: the server chose the revision %.40q, or its answer is malformed", c.greeting.Get("protocolVersion").String())
	}
	return err
}

func (c *client) wasRefused() bool {
	if c.web == nil {
		return c.tap.answer() != nil
	}
	status := c.web.seen().status
	return c.tap.answer() != nil || status == http.StatusBadRequest || status == http.StatusNotFound || status == http.StatusMethodNotAllowed
}

// request returns the result's own bytes, even where go-sdk cannot read them.
func (c *client) request(ctx context.Context, what string, send func(context.Context) error) (json.RawMessage, error) {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	clock := time.AfterFunc(c.timeout, func() { cancel(fmt.Errorf("no answer in %s", c.timeout)) })
	defer clock.Stop()
	c.login.clock.Store(clock)
	c.tap.forget()
	err := send(ctx)
	answer := c.tap.answer()
	switch {
	case answer != nil && answer.Error == nil:
		return answer.Result, nil
	case ctx.Err() != nil:
		err = context.Cause(ctx)
	case answer != nil:
		if rpc, ok := errors.AsType[*jsonrpc.Error](answer.Error); ok {
			return nil, fmt.Errorf("%s: error %d: %w", what, rpc.Code, rpc)
		}
	case c.web != nil:
		err = cmp.Or(c.web.seen().failure, err)
	}
	return nil, fmt.Errorf("%s: %w", what, cmp.Or(err, errors.New("no answer")))
}

func (c *client) describe(s *Server) {
	s.Transport, s.Revision = c.transport, c.sdk.InitializeResult().ProtocolVersion
	s.Instructions = c.greeting.Get("instructions").Str
	s.Capabilities = raw(c.greeting.Get("capabilities"))
	if s.Info = raw(c.greeting.Get("serverInfo")); s.Info == nil {
		s.Info = raw(c.greeting.Get(`_meta.io\.modelcontextprotocol/serverInfo`))
	}
}

func raw(value gjson.Result) json.RawMessage {
	if !value.Exists() {
		return nil
	}
	return json.RawMessage(value.Get("@ugly").Raw)
}

func (c *client) finish(ctx context.Context, s *Server) {
	if c.transport == overHTTP {
		s.Session = c.web.examine(ctx, c.timeout, s.Revision, c.close)
		return
	}
	c.close()
	if c.child != nil {
		s.Notes = append(s.Notes, c.child.notes()...)
	}
}

func (c *client) close() {
	if c.child != nil {
		c.child.stop()
	}
	if c.sdk != nil {
		_ = c.sdk.Close() // how a session ends is reported, not judged
	}
	c.hangUp()
}

// tap keeps the answer to the latest request. go-sdk's types lose key order, large numbers and unknown fields.
type tap struct {
	mcp.Transport
	onVersion func(string)

	mu     sync.Mutex
	asked  *jsonrpc.Request
	latest *jsonrpc.Response
}

func (t *tap) Connect(ctx context.Context) (mcp.Connection, error) {
	connection, err := t.Transport.Connect(ctx)
	if err != nil {
		return nil, err
	}
	return tapped{connection, t}, nil
}

func (t *tap) answer() *jsonrpc.Response {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.latest
}

func (t *tap) forget() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.asked, t.latest = nil, nil
}

type tapped struct {
	mcp.Connection
	tap *tap
}

func (c tapped) Write(ctx context.Context, message jsonrpc.Message) error {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		c.tap.mu.Lock()
		c.tap.asked, c.tap.latest = request, nil
		c.tap.mu.Unlock()
	}
	return c.Connection.Write(ctx, message)
}

func (c tapped) Read(ctx context.Context) (jsonrpc.Message, error) {
	message, err := c.Connection.Read(ctx)
	c.tap.mu.Lock()
	defer c.tap.mu.Unlock()
	if response, ok := message.(*jsonrpc.Response); ok && c.tap.asked != nil && response.ID == c.tap.asked.ID {
		if c.tap.latest = response; c.tap.asked.Method == "initialize" {
			c.tap.onVersion(gjson.GetBytes(response.Result, "protocolVersion").Str)
		}
	}
	return message, err
}
