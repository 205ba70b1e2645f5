package provider

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// Transcript is the conversation so far. The host holds it; the core only says how it changes.
type Transcript struct {
	api      API
	messages []Message
	// joining are yet to go into the last message. To write that anew for each result would take the square of a turn's calls.
	joining []Message
	ids     idSet

	// Prefix is a hash of the system prompt and the tools of the last request. Empty is unknown.
	Prefix string
}

// NewTranscript starts from the messages of earlier runs.
func NewTranscript(api API, history []Message) *Transcript {
	t := &Transcript{api: api, messages: []Message{}, ids: idSet{}}
	for _, message := range history {
		t.messages = append(t.messages, api.fromPlain(message))
		for _, id := range api.callIDs(rawjson.ParseObject(message)) {
			t.ids[id] = true
		}
	}
	t.answerOpenCalls()
	return t
}

// Messages returns the transcript itself, not a copy.
func (t *Transcript) Messages() []Message {
	if len(t.joining) == 0 {
		return t.messages
	}
	last := rawjson.ParseObject(t.messages[len(t.messages)-1])
	key, blocksOf := "content", contentBlocks
	if rawjson.ParseObject(t.joining[0]).Has("parts") {
		key, blocksOf = "parts", func(message object) []object { return message.Objects("parts") }
	}
	blocks := blocksOf(last)
	for _, message := range t.joining {
		blocks = append(blocks, blocksOf(rawjson.ParseObject(message))...)
	}
	last.Set(key, blocks)
	t.messages[len(t.messages)-1], t.joining = rawjson.Marshal(last), nil
	return t.messages
}

// Decode reads an answer to this transcript, and gives its calls ids that are new to it.
func (t *Transcript) Decode(body []byte) (Answer, error) {
	answer := rawjson.ParseObject(body)
	if answer.Has("error") {
		return Answer{}, errorIn(answer)
	}
	return t.api.decode(answer, t.ids)
}

// Append adds a message. With join, a user message's content goes into the user message before it.
func (t *Transcript) Append(message Message, join bool) {
	if last := len(t.messages) - 1; join && last >= 0 && (len(t.joining) > 0 || rawjson.ParseObject(t.messages[last]).String("role") == "user") {
		t.joining = append(t.joining, message)
		return
	}
	t.messages = append(t.Messages(), message)
}

// Restart replaces the transcript by head and its last keep messages, less their thinking.
func (t *Transcript) Restart(head []Message, keep int) {
	t.messages = slices.Concat(head, t.api.withoutThinking(t.Messages()[len(t.messages)-keep:]))
}

// Follow drops the thinking that was given under another system prompt or other tools than the request's.
func (t *Transcript) Follow(request Request) {
	if _, binds := t.api.(binding); !binds {
		return
	}
	prefix := fmt.Sprintf("%x", sha256.Sum256(t.api.Encode(Request{System: request.System, Tools: request.Tools}, nil).Body))
	if t.Prefix != "" && t.Prefix != prefix {
		t.unbind()
	}
	t.Prefix = prefix
}

// binding is an API of Claude, whose newer models refuse thinking once anything before it has changed.
type binding interface{ isThinking(block object) bool }

// unbind drops all thinking that is bound to what came before it.
func (t *Transcript) unbind() {
	api, binds := t.api.(binding)
	if !binds {
		return
	}
	var kept []Message
	for _, raw := range t.Messages() {
		switch blocks := rawjson.ParseObject(raw).Objects("content"); {
		case !slices.ContainsFunc(blocks, api.isThinking):
			kept = append(kept, raw)
		case len(slices.DeleteFunc(blocks, api.isThinking)) > 0:
			kept = append(kept, t.api.withoutThinking([]Message{raw})...)
		}
	}
	t.messages = kept
}

// Draft returns a copy to change for one request.
func (t *Transcript) Draft() *Transcript {
	return &Transcript{api: t.api, messages: slices.Clone(t.Messages()), ids: t.ids, Prefix: t.Prefix}
}

const dropped = `"[dropped]"`

// ResultBytes is the size of the tool results that [Transcript.DropResults] can still drop.
func (t *Transcript) ResultBytes() int {
	total := 0
	for _, message := range t.Messages() {
		t.api.mapResults(message, func(content json.RawMessage) json.RawMessage {
			if string(content) != dropped {
				total += len(content)
			}
			return content
		})
	}
	return total
}

// DropResults replaces the oldest tool results until at least half of their bytes are gone.
func (t *Transcript) DropResults() {
	t.unbind()
	remaining := (t.ResultBytes() + 1) / 2
	for i, message := range t.Messages() {
		t.messages[i] = t.api.mapResults(message, func(content json.RawMessage) json.RawMessage {
			if remaining <= 0 || string(content) == dropped {
				return content
			}
			remaining -= len(content)
			return json.RawMessage(dropped)
		})
	}
}
