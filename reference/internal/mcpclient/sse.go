package mcpclient

import (
	"context"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/reference/internal/fetch"
)

// SSE dials a server of the 2024-11-05 HTTP+SSE transport.
func SSE(url string, transport http.RoundTripper) Dialer {
	return func(dialing context.Context) (mcp.Connection, error) {
		// go-sdk ties the stream to the context that opens it.
		ctx, abort := context.WithCancel(context.WithoutCancel(dialing))
		defer context.AfterFunc(dialing, abort)()
		sdk := &mcp.SSEClientTransport{Endpoint: url, HTTPClient: httpClient(sseTransport{transport}), MaxEventSize: fetch.MaxBodyBytes}
		connection, err := sdk.Connect(ctx)
		if err != nil {
			abort()
			return nil, err
		}
		return &sseConnection{connection, abort}, nil
	}
}

type sseConnection struct {
	mcp.Connection
	abort context.CancelFunc
}

func (c *sseConnection) Close() error {
	c.abort()
	return c.Connection.Close()
}

type sseTransport struct{ next http.RoundTripper }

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
		response.Body = stream
	}
	return response, nil
}
