// Package responses is OpenAI's Responses API.
package responses

import (
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/llm/openai"
	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// API is the Responses API.
type API struct{ openai.Common }

const endpoint = "/responses"

var traits = &llm.Traits{
	Vendor: openai.Vendor, AnswerPrefix: "resp_", CallPrefix: "call_", ItemID: itemID, Refuses: refuses,
	Quirks:         []llm.Quirk{llm.Interleaved, llm.EmptyChunks, llm.UnknownEvents, llm.TinyDeltas, llm.NoUsage, llm.NoItemIDs, llm.NoDeltas, llm.NestedError, llm.FailedResponse},
	WordedRefusals: true, SeparateTexts: true, CompactionKeepsUser: true,
}

func (API) Name() string        { return "openai-responses" }
func (API) Traits() *llm.Traits { return traits }

func (API) Route(path string) llm.Endpoint {
	switch {
	case strings.HasSuffix(path, endpoint):
		return llm.Inference
	case strings.HasSuffix(path, "/responses/input_tokens"):
		return llm.TokenCount
	case strings.HasSuffix(path, "/responses/compact"):
		return llm.Compact
	}
	return codec.ModelsRoute(path)
}

func (API) BasePath(path string) (string, bool) {
	return strings.CutSuffix(path, endpoint)
}

func (c API) Overflowed(_, _ int) llm.Failure {
	failure := openai.Worded(llm.NewFailure(0, llm.Overflow, c))
	failure.Param = "input"
	return failure
}

func (API) EncodeStreamFailure(f llm.Failure, sent []llm.Frame, quirks []llm.Quirk) []llm.Frame {
	a := &llm.Answer{ID: "resp_stub"}
	if len(sent) > 0 {
		opened := wire.Lenient(payload.Text(sent[0].Data)).Get("response")
		a.ID, a.Model = opened.Get("id").Str(), opened.Get("model").Str()
	}
	f = openai.WordedInStream(f)
	cause := wire.Object{"code", f.Code, "message", f.Message}
	failed := codec.Event{Name: "response.failed", Fields: wire.Object{"response", responseHead(&llm.Request{}, a).With(
		"status", "failed", "error", cause, "incomplete_details", nil, "output", wire.Array{}, "usage", nil)}}
	events := []codec.Event{{Name: "error", Fields: openai.ErrorFields(f)}}
	switch q := codec.QuirkSet(quirks); {
	case q.Has(llm.FailedResponse):
		events = []codec.Event{failed}
	case q.Has(llm.NestedError):
		events = []codec.Event{{Name: "error", Fields: openai.NestedError(f)}, failed}
	}
	return responsesFrames(events, len(sent), nil)
}

// EncodeCompacted writes what the user said, and then the answer's blocks.
func (API) EncodeCompacted(request *llm.Request, answer *llm.Answer) []byte {
	a := newAnswer(request, answer, nil)
	var output wire.Array
	for _, message := range request.Messages {
		for _, b := range message.Blocks {
			if message.Role == llm.User && isContentPart(b) {
				output = appendItems(output, llm.Message{Role: llm.User, Blocks: []llm.Block{b}})
			}
		}
	}
	return wire.Object{
		"id", a.ID, "object", "response.compaction", "created_at", codec.CreatedAt, "output", appendItems(output, llm.Message{Role: llm.Assistant, Blocks: a.Blocks}),
		"usage", openai.WriteUsage(a.Usage, "input", "output"),
	}.JSON()
}
