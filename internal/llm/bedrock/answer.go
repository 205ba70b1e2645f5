package bedrock

import (
	"cmp"
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/internal/awsframe"
	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// stopOfReason has the reasons that are not spelt as the stop is.
var stopOfReason = map[string]llm.Stop{
	"model_context_window_exceeded": llm.ContextWindow, "content_filtered": llm.ContentFilter, "guardrail_intervened": llm.Refusal,
	"malformed_tool_use": llm.MalformedCall,
}

func reasonOf(stop llm.Stop) string {
	for reason, meaning := range stopOfReason {
		if stop == meaning {
			return reason
		}
	}
	if stop == llm.PauseTurn || stop == llm.Compacted {
		stop = llm.EndTurn
	}
	return string(stop)
}

func prepared(request *llm.Request, answer *llm.Answer) *llm.Answer {
	a := codec.Prepared(request, answer, traits.AnswerPrefix)
	a.Blocks = slices.DeleteFunc(a.Blocks, func(b llm.Block) bool {
		return b.Via.Hosted() || b.Kind != llm.Text && b.Kind != llm.Thinking && b.Kind != llm.Call
	})
	return a
}

func writeMetadata(u llm.Usage) wire.Object {
	return wire.Object{
		"usage", wire.Object{
			"inputTokens", u.Input, "outputTokens", u.Output, "totalTokens", u.WholeInput() + u.Output,
			"cacheReadInputTokens", u.CacheRead, "cacheWriteInputTokens", u.CacheWrite,
		},
		"metrics", wire.Object{"latencyMs", 1},
	}
}

func (API) EncodeAnswer(request *llm.Request, answer *llm.Answer, quirks []llm.Quirk) []byte {
	a := prepared(request, answer)
	for i := range a.Blocks {
		// The body holds arguments as JSON, so those that the token limit cut come as an empty object.
		if b := &a.Blocks[i]; (a.Stop == llm.MaxTokens || a.Stop == llm.ContextWindow) && !wire.Lenient(b.Args).Exists() {
			b.Args = ""
		}
	}
	message := wire.Object{"role", llm.Assistant, "content", writeBlocks(a.Blocks)}
	return wire.Object{"output", wire.Object{"message", message}, "stopReason", reasonOf(a.Stop)}.JSON(writeMetadata(a.Usage), codec.QuirkSet(quirks).FutureField())
}

func (API) EncodeStream(request *llm.Request, answer *llm.Answer, quirks []llm.Quirk) []llm.Frame {
	a, q := prepared(request, answer), codec.QuirkSet(quirks)
	events := []codec.Event{{Name: "messageStart", Fields: wire.Object{"role", llm.Assistant}, Point: llm.AtStart}}
	for i, b := range a.Blocks {
		events = append(events, blockEvents(q, i, b)...)
	}
	if q.Has(llm.UnknownEvents) {
		events = codec.WithFiller(events, codec.Event{Name: "futureEvent"})
	}
	events = append(events, codec.Event{Point: llm.AtEnd},
		codec.Event{Name: "messageStop", Fields: wire.Object{"stopReason", reasonOf(a.Stop)}},
		codec.Event{Name: "metadata", Fields: writeMetadata(a.Usage)})
	frames := make([]llm.Frame, len(events))
	for i, e := range events {
		if frames[i] = (llm.Frame{Event: e.Name, Point: e.Point}); e.Name != "" {
			// The service pads each event, to hide the length of its text.
			frames[i].Data = e.Fields.JSON(wire.Object{"p", "abcd"}, q.FutureField())
		}
	}
	return frames
}

// blockEvents gives only a call a start.
func blockEvents(q codec.QuirkSet, index int, b llm.Block) (events []codec.Event) {
	event := func(name string, fields ...any) codec.Event {
		return codec.Event{Name: name, Fields: wire.Object{"contentBlockIndex", index}.With(fields...)}
	}
	within := func(kind, field string) func(string) codec.Event {
		return func(piece string) codec.Event {
			return event("contentBlockDelta", "delta", wire.Object{kind, wire.Object{field, piece}})
		}
	}
	stop := event("contentBlockStop")
	switch {
	case b.Kind == llm.Call:
		piece := within("toolUse", "input")
		events = append([]codec.Event{event("contentBlockStart", "start", wire.Object{"toolUse", callHead(b)}), piece("")}, q.ArgumentDeltas(b.Args, piece)...)
		stop.Point = llm.AtCall
	case b.Redacted:
		events = append(events, within("reasoningContent", "redactedContent")(b.Signature))
	case b.Kind == llm.Thinking:
		events = append(q.TextDeltas(b.Text, "", within("reasoningContent", "text")), codec.Event{Point: llm.AtThinking}, within("reasoningContent", "signature")(b.Signature))
	default:
		piece := func(text string) codec.Event { return event("contentBlockDelta", "delta", wire.Object{"text", text}) }
		if events = q.TextDeltas(b.Text, llm.AtText, piece); b.Text == "" || q.Has(llm.EmptyChunks) {
			events = append(events, piece(""))
		}
	}
	return append(events, stop)
}

func (API) DecodeAnswer(status int, header http.Header, body []byte) *llm.Answer {
	if status < 200 || status > 299 {
		return &llm.Answer{Failure: readFailure(status, header, "", payload.Text(body))}
	}
	a := &llm.Answer{}
	if !awsframe.Begins(body) {
		root := wire.Lenient(payload.Text(body))
		if codec.HasAny(root, "error", "message") && !root.Get("output").Exists() {
			return &llm.Answer{Failure: readFailure(0, header, "", root.Raw())}
		}
		a.Blocks = readBlocks(root.Get("output").Get("message").Get("content"))
		readEnding(a, root)
		markHosted(a.Blocks)
		return a
	}
	var drafts codec.Drafts
	for _, frame := range decodeFrames(body) {
		data := wire.Lenient(payload.Text(frame.Data))
		switch index := data.Get("contentBlockIndex").Int(); {
		case isException(frame):
			a.Failure = readFailure(0, nil, frame.Event, data.Raw())
		case frame.Event == "contentBlockStart":
			drafts.Begin(index, readBlock(data.Get("start")))
		case frame.Event == "contentBlockDelta":
			addDelta(&drafts, index, data.Get("delta"))
		default:
			readEnding(a, data)
		}
	}
	a.Blocks = drafts.Blocks()
	markHosted(a.Blocks)
	return a
}

func addDelta(drafts *codec.Drafts, index int, delta wire.Value) {
	d, reasoning := drafts.ByIndex[index], delta.Get("reasoningContent")
	if d == nil {
		d = drafts.Begin(index, llm.Block{Kind: llm.Text})
	}
	if reasoning.Given() {
		d.Kind, d.Redacted = llm.Thinking, d.Redacted || reasoning.Get("redactedContent").Given()
		d.Signature += cmp.Or(reasoning.Get("signature").Str(), reasoning.Get("redactedContent").Str())
	}
	d.Text = append(d.Text, cmp.Or(delta.Get("text").Str(), reasoning.Get("text").Str())...)
	d.Args = append(d.Args, delta.Get("toolUse").Get("input").Str()...)
}

func readEnding(a *llm.Answer, v wire.Value) {
	if reason := v.Get("stopReason").Str(); reason != "" {
		a.Stop, a.Finished = cmp.Or(stopOfReason[reason], llm.Stop(reason)), true
	}
	if u := v.Get("usage"); u.Given() {
		a.Usage = llm.Usage{
			Input: u.Get("inputTokens").Int(), Output: u.Get("outputTokens").Int(), CacheRead: u.Get("cacheReadInputTokens").Int(),
			CacheWrite: u.Get("cacheWriteInputTokens").Int(), CacheReported: u.Get("cacheReadInputTokens").Given(),
		}
	}
}
