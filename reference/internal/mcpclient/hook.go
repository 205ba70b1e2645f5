package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/reference/internal/fetch"
)

// A HookFunc takes one JSON-RPC message and returns the reply, if there is one.
type HookFunc = func(ctx context.Context, message json.RawMessage) (json.RawMessage, error)

// Hook dials a server that is a function.
func Hook(handle HookFunc) Dialer {
	return func(context.Context) (mcp.Connection, error) { return &hook{newInbox(), handle}, nil }
}

type hook struct {
	*inbox
	handle HookFunc
}

func (h *hook) Write(ctx context.Context, message jsonrpc.Message) error {
	reply, err := h.handle(ctx, bytes.TrimSpace(encodeLine(message)))
	if err != nil {
		return fmt.Errorf("%w: %w", err, wording(err.Error()))
	}
	call := asCall(message)
	if call == nil {
		return nil
	}
	for _, message := range decodeMessages(reply) {
		h.deliver(ctx, message)
		if answerTo(call, message) != nil {
			return nil
		}
	}
	return errInvalid
}

// PostHook returns a handler that POSTs each message as plain JSON; the body is the reply.
func PostHook(url string, transport http.RoundTripper) HookFunc {
	return func(ctx context.Context, message json.RawMessage) (json.RawMessage, error) {
		request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(message))
		if err != nil {
			return nil, cause(err)
		}
		request.Header.Set("Content-Type", "application/json")
		request.Header.Set("Accept", "application/json")
		response, err := transport.RoundTrip(request)
		if err != nil {
			return nil, cause(err)
		}
		defer response.Body.Close()
		if !fetch.Succeeded(response) {
			return nil, readStatusError(response)
		}
		reply, err := io.ReadAll(response.Body)
		if err != nil {
			return nil, cause(err)
		}
		return reply, nil
	}
}
