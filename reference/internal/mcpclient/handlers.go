package mcpclient

import (
	"context"
	"encoding/json"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// A Handler takes the params of a server's request and returns its result.
type Handler func(ctx context.Context, params json.RawMessage) (json.RawMessage, error)

// Handlers are what the host serves. A capability is declared only if its field is set.
type Handlers struct {
	Roots                                     []string
	Sampling, FormElicitation, URLElicitation Handler
	Progress                                  func(params json.RawMessage)
}

func (h Handlers) elicits() bool { return h.FormElicitation != nil || h.URLElicitation != nil }

func (h Handlers) servesAny() bool { return h.Roots != nil || h.Sampling != nil || h.elicits() }

func (h Handlers) serves(method string) bool {
	return method == "roots/list" && h.Roots != nil ||
		method == "sampling/createMessage" && h.Sampling != nil ||
		method == "elicitation/create" && h.elicits()
}

//nolint:staticcheck // roots and sampling are deprecated only from 2026-07-28 on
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
	if h.elicits() {
		options.ElicitationHandler, options.Capabilities.Elicitation = h.elicit, &mcp.ElicitationCapabilities{}
	}
	if h.FormElicitation != nil {
		options.Capabilities.Elicitation.Form = &mcp.FormElicitationCapabilities{}
	}
	if h.URLElicitation != nil {
		options.Capabilities.Elicitation.URL = &mcp.URLElicitationCapabilities{}
	}
	client := mcp.NewClient(&mcp.Implementation{Name: "mcpconform-reference", Version: "1"}, options)
	for _, uri := range h.Roots {
		client.AddRoots(&mcp.Root{URI: uri})
	}
	return client
}

func (h Handlers) elicit(ctx context.Context, request *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
	isForm, handler := request.Params.Mode != "url", h.URLElicitation
	if isForm {
		handler = h.FormElicitation
	}
	if handler == nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInvalidParams, Message: "this mode of elicitation was not declared"}
	}
	result, err := serve[mcp.ElicitResult](ctx, handler, request.Params)
	if err == nil && isForm && result.Action == "accept" && result.Content == nil {
		result.Content = map[string]any{} // go-sdk fills in the form's defaults only where there is content
	}
	return result, err
}

func serve[Result any](ctx context.Context, handler Handler, params any) (*Result, error) {
	raw, err := handler(ctx, rawjson.Marshal(params))
	if err != nil {
		return nil, &jsonrpc.Error{Code: jsonrpc.CodeInternalError, Message: err.Error()} // go-sdk's code would be 0
	}
	result := new(Result)
	return result, json.Unmarshal(raw, result)
}
