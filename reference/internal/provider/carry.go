package provider

import (
	"encoding/json"
	"regexp"
	"strings"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// entry is a piece of a transcript that every API can say: a text, a call or a result.
type entry struct {
	fromModel bool
	text      string
	call      *Call
	result    *Result
}

var portableID = regexp.MustCompile(`^[A-Za-z0-9_-]{1,40}$`)

// Carry rewrites a transcript for another model. Thinking and signatures stay behind, since only
// their author takes them back.
func Carry(messages []Message, from, to API) []Message {
	var entries []entry
	for _, message := range messages {
		entries = append(entries, from.entries(rawjson.ParseObject(message))...)
	}
	t, renamed := NewTranscript(to, nil), map[string]Call{}
	var text string
	var calls []Call
	endTurn := func() {
		if isBlank(text) {
			text = ""
		}
		if text != "" || calls != nil {
			t.messages = append(t.Messages(), to.modelTurn(text, calls)...)
		}
		text, calls = "", nil
	}
	for i, e := range entries {
		switch {
		case e.call != nil:
			renamed[e.call.ID] = portable(*e.call, t.ids)
			calls = append(calls, renamed[e.call.ID])
		case e.result != nil:
			endTurn()
			result := *e.result
			result.CallID, result.Name = renamed[result.CallID].ID, renamed[result.CallID].Name
			if !to.TakesImages() {
				for _, image := range result.Images {
					result.Text = strings.TrimPrefix(result.Text+"\n[image "+image.MediaType+"]", "\n")
				}
				result.Images = nil
			}
			t.Append(to.ResultMessage(result), to.JoinsUserTurns() && i > 0 && entries[i-1].result != nil)
		case e.fromModel:
			text += e.text
		case !isBlank(e.text):
			endTurn()
			t.Append(to.UserMessage(e.text), false)
		}
	}
	endTurn()
	return t.Messages()
}

// portable returns a call whose id, name and arguments every provider takes.
func portable(call Call, ids idSet) Call {
	if !portableID.MatchString(call.ID) {
		call.ID = ""
	}
	if rawjson.ParseObject([]byte(call.Arguments)) == nil {
		call.Arguments = "{}"
	}
	name := illegalInName.ReplaceAllString(call.Name, "_")
	return Call{ID: ids.claim(call.ID, new(0)), Name: name[:min(len(name), 64)], Arguments: call.Arguments}
}

// said returns the texts of a message whose content is a string or a list of blocks.
func said(message object) (entries []entry) {
	for _, block := range contentBlocks(message) {
		entries = append(entries, entry{fromModel: message.String("role") == "assistant", text: block.String("text")})
	}
	return entries
}

// resultIn reads content that is a string, or a list of blocks of text and images.
func resultIn(id string, content json.RawMessage, image func(block object) Image) *Result {
	result := &Result{CallID: id}
	var lines []string
	for _, block := range contentBlocks(object{"content": content}) {
		if block.Has("text") {
			lines = append(lines, block.String("text"))
		} else if image := image(block); image.Data != "" {
			result.Images = append(result.Images, image)
		}
	}
	result.Text = strings.Join(lines, "\n")
	return result
}

func (anthropic) entries(message object) (entries []entry) {
	for _, block := range contentBlocks(message) {
		switch block.String("type") {
		case "text":
			entries = append(entries, entry{fromModel: message.String("role") == "assistant", text: block.String("text")})
		case "compaction":
			entries = append(entries, entry{text: block.String("content")})
		case "tool_use":
			entries = append(entries, entry{call: &Call{block.String("id"), block.String("name"), string(block["input"])}})
		case "tool_result":
			result := resultIn(block.String("tool_use_id"), block["content"], func(image object) Image {
				return Image{image.Object("source").String("media_type"), image.Object("source").String("data")}
			})
			result.IsError = block.Bool("is_error")
			entries = append(entries, entry{result: result})
		}
	}
	return entries
}

func (anthropic) modelTurn(text string, calls []Call) []Message {
	var blocks []fields
	if text != "" {
		blocks = append(blocks, fields{"type": "text", "text": text})
	}
	for _, call := range calls {
		blocks = append(blocks, fields{"type": "tool_use", "id": call.ID, "name": call.Name, "input": json.RawMessage(call.Arguments)})
	}
	return []Message{rawjson.Marshal(fields{"role": "assistant", "content": blocks})}
}

func openAIResultIn(id string, content json.RawMessage) []entry {
	result := resultIn(id, content, func(image object) Image {
		mediaType, data, _ := strings.Cut(strings.TrimPrefix(image.String("image_url"), "data:"), ";base64,")
		return Image{mediaType, data}
	})
	result.Text, result.IsError = strings.CutPrefix(result.Text, errorMark)
	return []entry{{result: result}}
}

func (chat) entries(message object) []entry {
	if message.String("role") == "tool" {
		return openAIResultIn(message.String("tool_call_id"), message["content"])
	}
	entries := said(message)
	for _, call := range message.Objects("tool_calls") {
		function := call.Object("function")
		entries = append(entries, entry{call: &Call{call.String("id"), function.String("name"), function.String("arguments")}})
	}
	return entries
}

func (chat) modelTurn(text string, calls []Call) []Message {
	turn := fields{"role": "assistant", "content": text}
	var list []fields
	for _, call := range calls {
		list = append(list, fields{"id": call.ID, "type": "function", "function": fields{"name": call.Name, "arguments": call.Arguments}})
		turn["tool_calls"] = list
	}
	return []Message{rawjson.Marshal(turn)}
}

func (responses) entries(item object) []entry {
	switch item.String("type") {
	case "function_call":
		return []entry{{call: &Call{item.String("call_id"), item.String("name"), item.String("arguments")}}}
	case "function_call_output":
		return openAIResultIn(item.String("call_id"), item["output"])
	case "reasoning":
		return nil
	}
	return said(item)
}

func (responses) modelTurn(text string, calls []Call) (items []Message) {
	if text != "" {
		items = append(items, rawjson.Marshal(fields{"role": "assistant", "content": text}))
	}
	for _, call := range calls {
		items = append(items, rawjson.Marshal(fields{"type": "function_call", "call_id": call.ID, "name": call.Name, "arguments": call.Arguments}))
	}
	return items
}

func (gemini) entries(message object) (entries []entry) {
	for _, part := range message.Objects("parts") {
		switch call, answer := part.Object("functionCall"), part.Object("functionResponse"); {
		case call != nil:
			entries = append(entries, entry{call: &Call{call.String("id"), ownName(call.String("name")), string(call["args"])}})
		case answer != nil:
			response := answer.Object("response")
			result := &Result{CallID: answer.String("id"), Text: response.String("output") + response.String("error"), IsError: response.Has("error")}
			for _, file := range answer.Objects("parts") {
				result.Images = append(result.Images, Image{file.Object("inlineData").String("mimeType"), file.Object("inlineData").String("data")})
			}
			entries = append(entries, entry{result: result})
		case !part.Bool("thought"):
			entries = append(entries, entry{fromModel: message.String("role") == "model", text: part.String("text")})
		}
	}
	return entries
}

func (gemini) modelTurn(text string, calls []Call) []Message {
	var parts []fields
	if text != "" {
		parts = append(parts, fields{"text": text})
	}
	for i, call := range calls {
		part := fields{"functionCall": fields{"id": call.ID, "name": geminiName(call.Name), "args": json.RawMessage(call.Arguments)}}
		if i == 0 {
			part["thoughtSignature"] = "skip_thought_signature_validator" // Google's stand-in for a call that another model made
		}
		parts = append(parts, part)
	}
	return []Message{rawjson.Marshal(fields{"role": "model", "parts": parts})}
}

func (bedrock) entries(message object) (entries []entry) {
	for _, block := range message.Objects("content") {
		switch use, answer := block.Object("toolUse"), block.Object("toolResult"); {
		case use != nil:
			entries = append(entries, entry{call: &Call{use.String("toolUseId"), use.String("name"), string(use["input"])}})
		case answer != nil:
			result := resultIn(answer.String("toolUseId"), answer["content"], func(block object) Image {
				image := block.Object("image")
				return Image{"image/" + image.String("format"), image.Object("source").String("bytes")}
			})
			result.IsError = answer.String("status") == "error"
			entries = append(entries, entry{result: result})
		default:
			entries = append(entries, entry{fromModel: message.String("role") == "assistant", text: block.String("text")})
		}
	}
	return entries
}

func (bedrock) modelTurn(text string, calls []Call) []Message {
	var blocks []fields
	if text != "" {
		blocks = append(blocks, fields{"text": text})
	}
	for _, call := range calls {
		blocks = append(blocks, fields{"toolUse": fields{"toolUseId": call.ID, "name": call.Name, "input": json.RawMessage(call.Arguments)}})
	}
	return []Message{rawjson.Marshal(fields{"role": "assistant", "content": blocks})}
}
