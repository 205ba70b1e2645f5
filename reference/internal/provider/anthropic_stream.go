package provider

import (
	"cmp"
	"encoding/json"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

type anthropicStream struct {
	blocks  map[int]*pieces
	usage   object
	reason  string
	stopped bool
}

func (anthropic) NewStream() Stream {
	return &anthropicStream{blocks: map[int]*pieces{}, usage: object{}}
}

func (s *anthropicStream) Add(name string, data []byte) (bool, error) {
	event := rawjson.ParseObject(data)
	index := int(event.Number("index"))
	switch cmp.Or(event.String("type"), name) {
	case "error":
		return false, errorIn(event)
	case "message_start":
		if event == nil {
			return false, invalidAnswer()
		}
		overlay(s.usage, event.Object("message").Object("usage"))
	case "content_block_start":
		if event == nil {
			return false, invalidAnswer()
		}
		s.blocks[index] = newPieces()
		s.blocks[index].addAll(event.Object("content_block"))
	case "content_block_delta":
		block, delta := s.blocks[index], event.Object("delta")
		if block == nil || delta == nil {
			return false, invalidAnswer()
		}
		switch delta.String("type") {
		case "citations_delta":
			block.add("citations", rawjson.Marshal([]object{delta.Object("citation")}))
		case "text_delta", "thinking_delta", "signature_delta", "input_json_delta", "compaction_delta":
			block.addAll(delta, "type")
		}
	case "message_delta":
		if event == nil {
			return false, invalidAnswer()
		}
		s.reason = cmp.Or(event.Object("delta").String("stop_reason"), s.reason)
		overlay(s.usage, event.Object("usage")) // these counts are totals, not increments
	case "message_stop":
		s.stopped = true
	}
	return s.stopped, nil
}

func (s *anthropicStream) Body() []byte {
	if !s.stopped {
		return nil
	}
	content := []object{}
	for _, parts := range inKeyOrder(s.blocks) {
		block := parts.object()
		switch arguments := block.String("partial_json"); {
		case json.Valid([]byte(arguments)):
			block.Set("input", json.RawMessage(arguments))
		case !isBlank(arguments):
			block.Set("input", arguments) // as a string it stays what it is: not an object
		}
		delete(block, "partial_json")
		content = append(content, block)
	}
	return rawjson.Marshal(fields{"content": content, "stop_reason": s.reason, "usage": s.usage})
}
