package mcpclient

import (
	"context"
	"net/http"
	"sync/atomic"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/reference/internal/fetch"
)

// SSE dials a server of the 2024-11-05 HTTP+SSE transport.
func SSE(url string, transport http.RoundTripper) Dialer {
	return func(dialing context.Context) (mcp.Connection, error) {
		// go-sdk ties the stream to the context that opens it.
		ctx, abort := context.WithCancel(context.WithoutCancel(dialing))
		defer context.AfterFunc(dialing, abort)()
		taken := &intake{changed: make(chan struct{}, 1)}
		sdk := &mcp.SSEClientTransport{Endpoint: url, HTTPClient: httpClient(sseTransport{transport, taken}), MaxEventSize: fetch.MaxBodyBytes}
		connection, err := sdk.Connect(ctx)
		if err != nil {
			abort()
			return nil, err
		}
		return &sseConnection{connection, abort, taken}, nil
	}
}

type sseConnection struct {
	mcp.Connection
	abort context.CancelFunc
	taken *intake
}

func (c *sseConnection) Read(ctx context.Context) (jsonrpc.Message, error) {
	defer c.taken.add()
	return c.Connection.Read(ctx)
}

func (c *sseConnection) Close() error {
	c.abort()
	return c.Connection.Close()
}

type sseTransport struct {
	next  http.RoundTripper
	taken *intake
}

func (t sseTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := t.next.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	if !fetch.Succeeded(response) {
		return nil, readStatusError(response)
	}
	if request.Method == http.MethodGet {
		stream := newCleanStream(response.Body, false)
		stream.wantsEndpoint = true
		response.Body = drainedStream{stream, t.taken, request.Context().Done()}
	}
	return response, nil
}

// intake counts the messages that have been taken out of go-sdk's queue.
type intake struct {
	count   atomic.Int64
	changed chan struct{}
}

func (i *intake) add() {
	i.count.Add(1)
	select {
	case i.changed <- struct{}{}:
	default:
	}
}

// drainedStream holds back its end until its messages are taken, since go-sdk drops those that are still queued.
type drainedStream struct {
	*cleanStream
	taken   *intake
	aborted <-chan struct{}
}

func (s drainedStream) Read(p []byte) (int, error) {
	n, err := s.cleanStream.Read(p)
	for err != nil && s.taken.count.Load() < s.messages {
		select {
		case <-s.taken.changed:
		case <-s.aborted:
			return n, err
		}
	}
	return n, err
}
