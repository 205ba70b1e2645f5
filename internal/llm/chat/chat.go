// Package chat is OpenAI's Chat Completions API, which many other servers speak too.
package chat

import (
	"fmt"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/llm/openai"
)

// API is the Chat Completions API.
type API struct{ openai.Common }

const endpoint = "/chat/completions"

var traits = &llm.Traits{
	Vendor: openai.Vendor, AnswerPrefix: "chatcmpl-", CallPrefix: "call_", WordedRefusals: true, Imitated: true,
	Quirks: []llm.Quirk{
		llm.Interleaved, llm.SameIndex, llm.OneChunk, llm.LateID, llm.LateName, llm.RepeatedHead, llm.RepeatedCall, llm.HollowFragment,
		llm.EmptyChunks,
		llm.UnknownEvents, llm.TinyDeltas, llm.NoDone, llm.NoUsage, llm.ThoughtSignature, llm.ReasoningContent,
	},
	Refuses: refuses,
}

func (API) Name() string        { return "openai" }
func (API) Traits() *llm.Traits { return traits }

func (API) Route(path string) llm.Endpoint {
	if strings.HasSuffix(path, endpoint) {
		return llm.Inference
	}
	return codec.ModelsRoute(path)
}

func (API) BasePath(path string) (string, bool) { return strings.CutSuffix(path, endpoint) }

func (c API) Overflowed(tokens, window int) llm.Failure {
	failure := openai.Worded(llm.NewFailure(0, llm.Overflow, c))
	failure.Param = "messages"
	failure.Message = fmt.Sprintf("This model's maximum context length is %d tokens. However, your messages resulted in %d tokens. "+
		"Please reduce the length of the messages.", window, tokens)
	return failure
}

func (c API) EncodeStreamFailure(f llm.Failure, _ []llm.Frame, _ []llm.Quirk) []llm.Frame {
	return []llm.Frame{{Data: c.EncodeFailure(openai.WordedInStream(f))}}
}
