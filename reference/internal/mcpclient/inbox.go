package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"sync"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// inbox is the reading half of a connection whose messages come as answers to its writes.
type inbox struct {
	messages chan jsonrpc.Message
	ctx      context.Context // ends when the connection closes
	cancel   context.CancelFunc
	workers  sync.WaitGroup
}

func newInbox() *inbox {
	ctx, cancel := context.WithCancel(context.Background())
	return &inbox{messages: make(chan jsonrpc.Message), ctx: ctx, cancel: cancel}
}

func (in *inbox) deliver(ctx context.Context, message jsonrpc.Message) {
	select {
	case in.messages <- message:
	case <-ctx.Done():
	case <-in.ctx.Done():
	}
}

func (in *inbox) Read(context.Context) (jsonrpc.Message, error) {
	select {
	case message := <-in.messages:
		return message, nil
	case <-in.ctx.Done():
		return nil, io.EOF
	}
}

func (in *inbox) Close() error {
	in.cancel()
	in.workers.Wait()
	return nil
}

func (in *inbox) SessionID() string { return "" }

// decodeMessages returns the JSON-RPC messages in data, which may be a batch, and skips the rest.
func decodeMessages(data []byte) []jsonrpc.Message {
	var batch []json.RawMessage
	if bytes.HasPrefix(bytes.TrimSpace(data), []byte("[")) {
		batch = rawjson.ParseList(data)
	} else if json.Valid(data) {
		batch = []json.RawMessage{data}
	}
	var messages []jsonrpc.Message
	for _, raw := range batch {
		if message, err := jsonrpc.DecodeMessage(raw); err == nil {
			messages = append(messages, message)
		}
	}
	return messages
}

// encodeLine writes a decoded message again, on one line.
func encodeLine(message jsonrpc.Message) []byte {
	line, _ := jsonrpc.EncodeMessage(message) // what was decoded can be encoded
	return append(line, '\n')
}

// asCall returns nil for a notification or a response.
func asCall(message jsonrpc.Message) *jsonrpc.Request {
	if request, ok := message.(*jsonrpc.Request); ok && request.IsCall() {
		return request
	}
	return nil
}

// answerTo returns message if it is the response to call, and otherwise nil.
func answerTo(call *jsonrpc.Request, message jsonrpc.Message) *jsonrpc.Response {
	if response, ok := message.(*jsonrpc.Response); ok && response.ID == call.ID {
		return response
	}
	return nil
}
