package gemini

import (
	"bytes"
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/sse"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// events has one form alone, since Google's Go SDK takes a comment or a second line of data for an error.
var events = &llm.Framing{
	ContentType: "text/event-stream",
	Encode: func(_ int, f llm.Frame) []byte {
		// An error is no event. Google's JavaScript SDK misses one after "data:", and one that a blank line follows.
		if f.Event == errorFrame {
			return slices.Concat(f.Data, []byte("\n"))
		}
		return slices.Concat([]byte("data: "), f.Data, []byte("\r\n\r\n"))
	},
	Decode: readChunks,
}

// jsonArray is the stream of a request without alt=sse.
var jsonArray = &llm.Framing{
	ContentType: jsonType,
	Encode: func(n int, f llm.Frame) []byte {
		if n == 0 {
			return append([]byte("["), f.Data...)
		}
		return append([]byte(",\r\n"), f.Data...)
	},
	End:    "]",
	Decode: readChunks,
}

// readChunks reads a stream of either kind, or a whole answer.
func readChunks(body []byte) (chunks []llm.Frame) {
	if body = bytes.TrimLeft(body, " \t\r\n"); bytes.HasPrefix(body, []byte("{")) {
		return []llm.Frame{{Data: body}}
	}
	if bytes.HasPrefix(body, []byte("[")) {
		array := wire.Lenient(payload.Text(body))
		if !array.Exists() {
			array = wire.Lenient(string(body) + "]")
		}
		for _, chunk := range array.Items() {
			chunks = append(chunks, llm.Frame{Data: []byte(chunk.Raw())})
		}
		return chunks
	}
	for _, event := range sse.Parse(body) {
		chunks = append(chunks, llm.Frame{Data: []byte(event.Data)})
	}
	// The service may end a stream with an error that is no event.
	if at := bytes.LastIndex(body, []byte("\n{")); at >= 0 {
		chunks = append(chunks, llm.Frame{Data: body[at:]})
	}
	return chunks
}

var (
	reasonOfStop = map[llm.Stop]string{
		llm.EndTurn: "STOP", llm.ToolUse: "STOP", llm.StopSequence: "STOP", llm.PauseTurn: "STOP", llm.Compacted: "STOP",
		llm.MaxTokens: "MAX_TOKENS", llm.ContextWindow: "MAX_TOKENS", llm.ContentFilter: "SAFETY", llm.Refusal: "PROHIBITED_CONTENT",
		llm.MalformedCall: "MALFORMED_FUNCTION_CALL",
	}
	stopOfReason = map[string]llm.Stop{
		"MAX_TOKENS": llm.MaxTokens, "PROHIBITED_CONTENT": llm.Refusal, "SAFETY": llm.ContentFilter, "RECITATION": llm.ContentFilter,
		"BLOCKLIST": llm.ContentFilter, "SPII": llm.ContentFilter, "IMAGE_SAFETY": llm.ContentFilter, "MALFORMED_FUNCTION_CALL": llm.MalformedCall,
	}
)

// prepared keeps the blocks that the API has, and signs as Gemini 3 does: the first call, or else the last text.
func prepared(request *llm.Request, answer *llm.Answer) *llm.Answer {
	a := codec.Prepared(request, answer, traits.AnswerPrefix)
	a.Blocks = slices.DeleteFunc(a.Blocks, func(b llm.Block) bool {
		if b.Kind == llm.Call {
			return b.Via.Hosted() || !wire.Lenient(cmp.Or(b.Args, "{}")).IsObject()
		}
		return b.Kind != llm.Text && b.Kind != llm.Thinking || b.Text == ""
	})
	signed := slices.IndexFunc(a.Blocks, func(b llm.Block) bool { return b.Kind == llm.Call })
	if last := len(a.Blocks) - 1; signed < 0 && last >= 0 && a.Blocks[last].Kind == llm.Text {
		signed = last
	}
	for i := range a.Blocks {
		if b := &a.Blocks[i]; i != signed {
			b.Signature = ""
		} else if b.Signature == "" {
			b.Signature = llm.Sign(a.ID)
		}
	}
	return a
}

// writeChunk writes the parts, and the answer's ending if they are its last.
func writeChunk(a *llm.Answer, parts wire.Array, last bool, q codec.QuirkSet) []byte {
	candidate := wire.Object{"content", wire.Object{"parts", codec.UnlessEmpty(parts), "role", modelRole}}
	usage := wire.Object{"promptTokenCount", a.Usage.WholeInput(), "totalTokenCount", a.Usage.WholeInput()}
	if last {
		candidate = candidate.With("finishReason", cmp.Or(reasonOfStop[a.Stop], string(a.Stop)))
		const bytesPerToken = 4
		thoughts := min(len(llm.JoinKind(a.Blocks, llm.Thinking))/bytesPerToken, a.Usage.Output)
		usage = wire.Object{
			"promptTokenCount", a.Usage.WholeInput(), "candidatesTokenCount", wire.Optional(a.Usage.Output - thoughts),
			"totalTokenCount", a.Usage.WholeInput() + a.Usage.Output,
			"cachedContentTokenCount", wire.Optional(a.Usage.CacheRead), "thoughtsTokenCount", wire.Optional(thoughts),
		}
	}
	chunk := wire.Object{"candidates", wire.Array{candidate.With("index", 0)}}
	if last && a.Stop == llm.Refusal && len(a.Blocks) == 0 {
		chunk = wire.Object{"promptFeedback", wire.Object{"blockReason", reasonOfStop[a.Stop]}}
	}
	return chunk.With("usageMetadata", wire.If(!q.Has(llm.NoUsage), usage), "modelVersion", a.Model, "responseId", a.ID).JSON(q.FutureField())
}

func (API) EncodeAnswer(request *llm.Request, answer *llm.Answer, quirks []llm.Quirk) []byte {
	a := prepared(request, answer)
	return writeChunk(a, codec.WriteEach(a.Blocks, writePart), true, quirks)
}

func (API) EncodeStream(request *llm.Request, answer *llm.Answer, quirks []llm.Quirk) []llm.Frame {
	a, q := prepared(request, answer), codec.QuirkSet(quirks)
	frames := []llm.Frame{{Point: llm.AtStart}}
	if q.Has(llm.OneChunk) {
		return append(frames, llm.Frame{Point: llm.AtEnd}, llm.Frame{Data: writeChunk(a, codec.WriteEach(a.Blocks, writePart), true, q)})
	}
	add := func(part any, point llm.Point) {
		frames = append(frames, llm.Frame{Data: writeChunk(a, wire.Array{part}, false, q), Point: point})
		if q.Has(llm.EmptyChunks) {
			frames = append(frames, llm.Frame{Data: wire.Object{"usageMetadata", wire.Object{"trafficType", "ON_DEMAND"}, "modelVersion", a.Model, "responseId", a.ID}.JSON()})
		}
	}
	// The last chunk has an empty text, which carries the signature of an answer without calls.
	closing := llm.Block{Kind: llm.Text}
	for _, b := range a.Blocks {
		if b.Kind == llm.Call {
			frames = append(frames, llm.Frame{Point: llm.AtArguments})
			add(writePart(b), llm.AtCall)
			continue
		}
		delta := func(piece string) codec.Event {
			return codec.Event{Fields: wire.Object{"text", piece, "thought", wire.Optional(b.Kind == llm.Thinking)}}
		}
		deltas := q.TextDeltas(b.Text, llm.AtText, delta)
		if closing.Signature = b.Signature; b.Kind == llm.Thinking {
			deltas = codec.Marked(q.TextDeltas(b.Text, "", delta), llm.AtThinking)
		}
		for _, d := range deltas {
			add(d.Fields, d.Point)
		}
	}
	var parts wire.Array
	if len(a.Blocks) > 0 {
		parts = wire.Array{writePart(closing)}
	}
	return append(frames, llm.Frame{Point: llm.AtEnd}, llm.Frame{Data: writeChunk(a, parts, true, q)})
}

func (API) DecodeAnswer(status int, _ http.Header, body []byte) *llm.Answer {
	if status < 200 || status > 299 {
		return &llm.Answer{Failure: readFailure(status, payload.Text(body))}
	}
	a := &llm.Answer{}
	for _, frame := range readChunks(body) {
		chunk := wire.Lenient(payload.Text(frame.Data))
		if chunk.Get("error").Given() {
			a.Failure = readFailure(0, chunk.Raw())
			continue
		}
		a.ID, a.Model = cmp.Or(chunk.Get("responseId").Str(), a.ID), cmp.Or(chunk.Get("modelVersion").Str(), a.Model)
		candidate := chunk.Get("candidates").At(0)
		for _, part := range candidate.Get("content").Get("parts").Items() {
			a.Blocks = append(a.Blocks, readPart(part))
		}
		if reason := candidate.Get("finishReason").Str(); reason != "" && !strings.HasSuffix(reason, "_UNSPECIFIED") {
			a.Stop, a.Finished = cmp.Or(stopOfReason[reason], llm.Stop(reason)), true
		} else if chunk.Get("promptFeedback").Get("blockReason").Given() {
			a.Stop, a.Finished = llm.Refusal, true
		}
		if u := chunk.Get("usageMetadata"); u.Get("promptTokenCount").Given() {
			cached := u.Get("cachedContentTokenCount").Int()
			a.Usage = llm.Usage{
				Input: u.Get("promptTokenCount").Int() - cached, CacheRead: cached, CacheReported: true,
				Output: u.Get("candidatesTokenCount").Int() + u.Get("thoughtsTokenCount").Int(),
			}
		}
	}
	if a.Blocks = joined(a.Blocks); a.Stop == "STOP" {
		a.Stop = codec.NaturalStop(a.Blocks)
	}
	return a
}
