package mcpserver

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

const (
	codeParse              = -32700
	codeInvalidRequest     = -32600
	codeMethodNotFound     = -32601
	codeInvalidParams      = -32602
	codeInternal           = -32603
	codeTransport          = -32000
	codeNoSession          = -32001
	codeNoResource         = -32002
	codeHeaderMismatch     = -32020
	codeUnsupportedVersion = -32022
)

var null = json.RawMessage("null")

// message is a JSON-RPC message of the client.
type message struct {
	// id is as sent, and nil in a notification.
	id json.RawMessage
	// method is empty in a response.
	method string
	params gjson.Result
}

func (m message) isRequest() bool { return m.method != "" && m.id != nil }

type rpcError struct {
	code    int
	message string
	data    json.RawMessage
}

// parseMessages reads a body or a line: one message, or a batch of them.
func parseMessages(payload []byte) (messages []message, batch bool, failure *rpcError) {
	if !json.Valid(payload) {
		return nil, false, &rpcError{code: codeParse, message: "Parse error: Invalid JSON"}
	}
	value := gjson.ParseBytes(compact(payload))
	elements := []gjson.Result{value}
	if batch = value.IsArray(); batch {
		elements = value.Array()
	}
	for _, element := range elements {
		if m, ok := parseMessage(element); ok {
			messages = append(messages, m)
		}
	}
	if len(messages) == 0 || len(messages) < len(elements) {
		return nil, false, &rpcError{code: codeInvalidRequest, message: "Invalid Request: not a JSON-RPC 2.0 message"}
	}
	return messages, batch, nil
}

func parseMessage(value gjson.Result) (m message, ok bool) {
	if !value.IsObject() || value.Get("jsonrpc").Str != "2.0" {
		return m, false
	}
	id, method := value.Get("id"), value.Get("method")
	m = message{method: method.Str, params: value.Get("params")}
	if id.Type == gjson.String || id.Type == gjson.Number {
		m.id = json.RawMessage(id.Raw)
	}
	if !method.Exists() {
		return m, value.Get("error").Exists() || (m.id != nil && value.Get("result").Exists())
	}
	return m, m.method != "" && (m.id != nil || !id.Exists()) && (m.params.IsObject() || m.params.Type == gjson.Null)
}

// idKey is the same for every spelling of an id, and differs between 1 and "1".
func idKey(id json.RawMessage) string {
	if value := gjson.ParseBytes(id); value.Type == gjson.String {
		return `"` + value.Str
	}
	return string(id)
}

func resultMessage(id, result json.RawMessage) []byte {
	return object("jsonrpc", "2.0", "id", id, "result", result)
}

func errorMessage(id json.RawMessage, e *rpcError) []byte {
	return object("jsonrpc", "2.0", "id", id, "error", object("code", e.code, "message", e.message, "data", e.data))
}

// requestMessage is a notification if id is nil.
func requestMessage(id json.RawMessage, method string, params json.RawMessage) []byte {
	return object("jsonrpc", "2.0", "id", id, "method", method, "params", params)
}

// transportError is how the TypeScript SDK's server refuses what it will not pass on to a session.
func transportError(code int, text string) []byte {
	return errorMessage(null, &rpcError{code: code, message: text})
}

func invalidParams(text string) answer {
	return answer{err: &rpcError{code: codeInvalidParams, message: text}}
}
