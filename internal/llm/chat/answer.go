package chat

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/llm/openai"
	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/wire"
)

func chatFinish(stop llm.Stop) string {
	switch stop {
	case llm.ToolUse:
		return "tool_calls"
	case llm.MaxTokens, llm.ContextWindow:
		return "length"
	case llm.EndTurn, llm.Refusal, llm.PauseTurn, llm.StopSequence, llm.Compacted:
		return "stop"
	}
	return string(stop)
}

// chatAnswer is an answer as this API has it: one text, then calls.
type chatAnswer struct {
	*llm.Answer
	quirks codec.QuirkSet
	calls  []llm.Block
}

func newAnswer(request *llm.Request, answer *llm.Answer, quirks codec.QuirkSet) chatAnswer {
	a := chatAnswer{Answer: codec.Prepared(request, answer, traits.AnswerPrefix), quirks: quirks}
	openai.WordRefusal(a.Answer)
	a.calls = slices.DeleteFunc(a.Calls(), func(b llm.Block) bool { return b.Via.Hosted() })
	if quirks.Has(llm.ThoughtSignature) && len(a.calls) > 0 && a.calls[0].Signature == "" {
		a.calls[0].Signature = llm.Sign(a.ID, a.calls[0].ID)
	}
	return a
}

func (a chatAnswer) head(object string) wire.Object {
	return wire.Object{"id", a.ID, "object", object, "created", codec.CreatedAt, "model", a.Model}
}

var noChoices = wire.Object{"choices", wire.Array{}}

func choices(field string, value wire.Object, finish string) wire.Object {
	return wire.Object{"choices", wire.Array{wire.Object{"index", 0, field, value, "logprobs", nil, "finish_reason", wire.Nullable(finish)}}}
}

func (a chatAnswer) message(calls wire.Array) wire.Object {
	var content, refusal any
	switch {
	case a.Stop == llm.Refusal:
		refusal = a.Text()
	case len(a.calls) == 0 || slices.ContainsFunc(a.Blocks, func(b llm.Block) bool { return b.Kind == llm.Text }):
		content = a.Text()
	}
	return wire.Object{"role", llm.Assistant, "content", content, "refusal", refusal, "reasoning_content", wire.Optional(a.reasoning()), "tool_calls", codec.UnlessEmpty(calls)}
}

// reasoning is what other providers of this API show of it. OpenAI shows none.
func (a chatAnswer) reasoning() string {
	if !a.quirks.Has(llm.ReasoningContent) {
		return ""
	}
	return llm.JoinKind(a.Blocks, llm.Thinking)
}

func (a chatAnswer) usage() wire.Object { return openai.WriteUsage(a.Usage, "prompt", "completion") }

func (API) EncodeAnswer(request *llm.Request, answer *llm.Answer, quirks []llm.Quirk) []byte {
	a := newAnswer(request, answer, quirks)
	message := a.message(codec.WriteEach(a.calls, func(b llm.Block) any { return writeCall(b, true) })).With("annotations", wire.Array{})
	return a.head("chat.completion").JSON(choices("message", message, chatFinish(a.Stop)), a.quirks.FutureField(),
		wire.Object{"usage", wire.If(!a.quirks.Has(llm.NoUsage), a.usage())})
}

func (API) EncodeStream(request *llm.Request, answer *llm.Answer, quirks []llm.Quirk) []llm.Frame {
	a := newAnswer(request, answer, quirks)
	var events []codec.Event
	var last wire.Object
	if a.quirks.Has(llm.OneChunk) {
		var calls wire.Array
		for i, call := range a.calls {
			calls = append(calls, a.fragment(i, call, true))
		}
		last = a.message(calls)
	} else {
		events = a.contentChunks()
	}
	events = append(events, a.chunk(last, chatFinish(a.Stop)))
	counted := request.StreamUsage && !a.quirks.Has(llm.NoUsage)
	head, future := a.head("chat.completion.chunk"), a.quirks.FutureField()
	tail := wire.Object{"usage", wire.If(counted, nil), "obfuscation", "x7Qp"}
	frames := make([]llm.Frame, 0, len(events)+2)
	for _, e := range events {
		frames = append(frames, llm.Frame{Data: head.JSON(e.Fields, future, tail), Point: e.Point})
	}
	if counted {
		frames = append(frames, llm.Frame{Data: head.JSON(noChoices, future, wire.Object{"usage", a.usage()})})
	}
	if !a.quirks.Has(llm.NoDone) {
		frames = append(frames, llm.Frame{Data: []byte("[DONE]")})
	}
	return frames
}

func (a chatAnswer) chunk(delta wire.Object, finish string) codec.Event {
	return codec.Event{Fields: choices("delta", delta, finish)}
}

func (a chatAnswer) contentChunks() []codec.Event {
	field, opening := "content", wire.Object{"role", llm.Assistant, "content", "", "refusal", nil}
	if a.Stop == llm.Refusal {
		field, opening = "refusal", wire.Object{"role", llm.Assistant, "content", nil, "refusal", ""}
	} else if a.Text() == "" && len(a.calls) > 0 {
		opening = wire.Object{"role", llm.Assistant, "content", nil, "refusal", nil}
	}
	events := slices.Concat(
		codec.Marked([]codec.Event{a.chunk(opening, "")}, llm.AtStart),
		a.quirks.TextDeltas(a.reasoning(), llm.AtThinking, func(piece string) codec.Event { return a.chunk(wire.Object{"reasoning_content", piece}, "") }),
		a.quirks.TextDeltas(a.Text(), llm.AtText, func(piece string) codec.Event { return a.chunk(wire.Object{field, piece}, "") }),
		a.quirks.BlockEvents(a.calls, a.callChunks))
	if a.quirks.Has(llm.HollowFragment) {
		events = slices.Insert(events, 1, a.chunk(wire.Object{"tool_calls", wire.Array{wire.Object{"type", "function", "function", wire.Object{}}}}, ""))
	}
	if a.quirks.Has(llm.EmptyChunks) {
		events = append([]codec.Event{{Fields: noChoices}}, codec.WithFiller(events, a.chunk(nil, ""))...)
	}
	if events[len(events)-1].Point != "" {
		// An empty delta gives the end a frame of its own, so that the last call keeps its point.
		events = append(events, a.chunk(nil, ""))
	}
	return codec.Marked(events, llm.AtEnd)
}

func (a chatAnswer) fragment(index int, part llm.Block, head bool) wire.Object {
	if a.quirks.Has(llm.SameIndex) {
		index = 0
	}
	return wire.Object{"index", index}.With(writeCall(part, head)...)
}

func (a chatAnswer) callChunks(index int, call llm.Block) []codec.Event {
	q := a.quirks
	chunk := func(part llm.Block, head bool) codec.Event {
		return a.chunk(wire.Object{"tool_calls", wire.Array{a.fragment(index, part, head)}}, "")
	}
	switch {
	case q.Has(llm.RepeatedCall):
		return codec.Marked([]codec.Event{chunk(call, true), chunk(call, true)}, llm.AtCall)
	case q.Has(llm.SameIndex):
		return codec.Marked([]codec.Event{chunk(call, true)}, llm.AtCall)
	}
	head, late, rest := call, llm.Block{Via: call.Via}, llm.Block{Via: call.Via}
	head.Args = ""
	if q.Has(llm.LateID) {
		head.ID, late.ID = "", call.ID
	}
	if q.Has(llm.LateName) {
		head.Name, late.Name = "", call.Name
	}
	if q.Has(llm.RepeatedHead) {
		rest.ID, rest.Name = call.ID, call.Name
	}
	events := []codec.Event{chunk(head, true)}
	if late.ID != "" || late.Name != "" {
		events = append(events, chunk(late, false))
	}
	return codec.Marked(append(events, q.ArgumentDeltas(call.Args, func(piece string) codec.Event {
		rest.Args = piece
		return chunk(rest, q.Has(llm.RepeatedHead))
	})...), llm.AtCall)
}

func (c API) DecodeAnswer(status int, header http.Header, body []byte) *llm.Answer {
	return codec.DecodeAnswer(c, &reader{}, status, header, body)
}

type reader struct {
	read            llm.Answer
	reasoning, text []byte
	refused         bool
	calls           codec.Drafts
}

func (r *reader) Answer() *llm.Answer {
	a := &r.read
	if len(r.reasoning) > 0 {
		a.Blocks = append(a.Blocks, llm.Block{Kind: llm.Thinking, Text: string(r.reasoning)})
	}
	if len(r.text) > 0 {
		a.Blocks = append(a.Blocks, llm.Block{Kind: llm.Text, Text: string(r.text)})
	}
	a.Blocks = append(a.Blocks, r.calls.Blocks()...)
	if r.refused && a.Stop == llm.EndTurn {
		a.Stop = llm.Refusal
	}
	return a
}

func (r *reader) ReadBody(body wire.Value) {
	message := r.readEnvelope(body).Get("message")
	r.readTexts(message)
	for i, call := range message.Get("tool_calls").Items() {
		r.calls.Begin(i, readCall(call))
	}
	r.read.Finished = message.IsObject()
}

func (r *reader) ReadEvent(_ string, chunk wire.Value) {
	if chunk.Get("error").Given() {
		r.read.Failure = codec.ReadFailure(API{}, 0, chunk.Raw())
		return
	}
	delta := r.readEnvelope(chunk).Get("delta")
	r.readTexts(delta)
	for _, fragment := range delta.Get("tool_calls").Items() {
		// Some servers send an entry that carries nothing.
		if call := readCall(fragment); fragment.Get("index").Given() || call.ID+call.Name+call.Args != "" {
			r.readFragment(fragment.Get("index").Int(), call)
		}
	}
}

// readEnvelope returns the first choice. A request for several gets them under other indexes.
func (r *reader) readEnvelope(v wire.Value) (choice wire.Value) {
	a := &r.read
	a.ID, a.Model = cmp.Or(a.ID, v.Get("id").Str()), cmp.Or(a.Model, v.Get("model").Str())
	if usage := v.Get("usage"); usage.IsObject() {
		a.Usage = openai.ReadUsage(usage, "prompt", "completion")
	}
	if choice = v.Get("choices").At(0); choice.Get("index").Int() != 0 {
		return wire.Value{}
	}
	if finish := choice.Get("finish_reason").Str(); finish != "" {
		a.Stop, a.Finished = cmp.Or(stops[finish], llm.Stop(finish)), true
	}
	return choice
}

var stops = map[string]llm.Stop{"stop": llm.EndTurn, "tool_calls": llm.ToolUse, "function_call": llm.ToolUse, "length": llm.MaxTokens}

func (r *reader) readTexts(message wire.Value) {
	refusal := message.Get("refusal").Str()
	r.refused = r.refused || refusal != ""
	r.reasoning = append(r.reasoning, chatReasoning(message)...)
	r.text = append(append(r.text, llm.JoinKind(codec.ReadContent(message.Get("content"), openai.ReadPart), llm.Text)...), refusal...)
}

func (r *reader) readFragment(index int, part llm.Block) {
	d := r.calls.ByIndex[index]
	// A head with arguments after a whole call is that call again, or another that shares its index.
	afterWhole := d != nil && part.Name != "" && len(part.Args) > 1 && part.Args[0] == '{' &&
		bytes.HasSuffix(d.Args, []byte("}")) && wire.Lenient(payload.Text(d.Args)).Exists()
	switch {
	case afterWhole && part.ID == d.ID && part.Name == d.Name && part.Args == string(d.Args):
		return
	case d == nil, afterWhole, part.ID != "" && d.ID != "" && part.ID != d.ID && part.Name != "":
		d = r.calls.Begin(index, llm.Block{Kind: llm.Call, Via: part.Via})
	}
	d.ID, d.Name, d.Signature = cmp.Or(d.ID, part.ID), cmp.Or(d.Name, part.Name), cmp.Or(d.Signature, part.Signature)
	d.Args = append(d.Args, part.Args...)
}
