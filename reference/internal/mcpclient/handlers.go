package mcpclient

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// A Handler takes the params of a server's request and returns its result.
type Handler func(ctx context.Context, params json.RawMessage) (json.RawMessage, error)

// Handlers are what the host serves. A capability is declared only if its field is set.
type Handlers struct {
	Roots                 []string
	Sampling, Elicitation Handler
	Progress              func(params json.RawMessage)
}

func (h Handlers) serves(method string) bool {
	return method == "roots/list" && h.Roots != nil ||
		method == "sampling/createMessage" && h.Sampling != nil ||
		method == "elicitation/create" && h.Elicitation != nil
}

func (h Handlers) newClient() *mcp.Client {
	options := &mcp.ClientOptions{
		Capabilities: &mcp.ClientCapabilities{},
		// The tap hears the notification; go-sdk subscribes to it only if it has a handler.
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) {},
	}
	if h.Roots != nil {
		options.Capabilities.RootsV2 = &mcp.RootCapabilities{}
	}
	if h.Sampling != nil {
		options.CreateMessageHandler = func(ctx context.Context, request *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return serve[mcp.CreateMessageResult](ctx, h.Sampling, request.Params)
		}
	}
	if h.Elicitation != nil {
		options.ElicitationHandler = func(ctx context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return serve[mcp.ElicitResult](ctx, h.Elicitation, request.Params)
		}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "mcpconform-reference", Version: "1"}, options)
	for _, uri := range h.Roots {
		client.AddRoots(&mcp.Root{URI: uri})
	}
	return client
}

func serve[Result any](ctx context.Context, handler Handler, params any) (*Result, error) {
	raw, err := handler(ctx, rawjson.Marshal(params))
	if err != nil {
		return nil, err
	}
	result := new(Result)
	return result, json.Unmarshal(raw, result)
}
