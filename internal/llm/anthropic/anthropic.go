// Package anthropic is Anthropic's Messages API.
//
// It accepts consecutive messages of one role, system as a role, any number of tools, and white space beside real text.
// Results may be split over adjacent user messages, followed by text, or empty without is_error.
package anthropic

import (
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// API is the Messages API.
type API struct{}

var traits = &llm.Traits{
	Refuses: refuses,
	Vendor: &llm.Vendor{
		Name: "anthropic", BaseURLVar: "ANTHROPIC_BASE_URL", KeyVar: "ANTHROPIC_API_KEY", DefaultModel: "claude-sonnet-5", FormerDefault: "claude-sonnet-4-5",
		Origin: "https://api.anthropic.com", KeyPrefix: "sk-ant-",
		Headers:  []string{"anthropic-version", "anthropic-beta", "x-api-key", "authorization"},
		Statuses: map[llm.FailureKind]int{llm.Overloaded: 529},
		NoKey:    "x-api-key header is required",
		Cache: llm.Cache{Least: 1024, Life: 5 * time.Minute, LookBack: 20, LeastOf: map[string]int{
			"opus-5": 512, "fable-5": 512, "mythos-5": 512,
			"opus-4-7": 2048, "mythos-preview": 2048, "3-5-haiku": 2048, "haiku-3-5": 2048,
			"opus-4-5": 4096, "opus-4-6": 4096, "haiku-4-5": 4096,
		}},
	},
	AnswerPrefix: "msg_", CallPrefix: "toolu_",
	Quirks:    []llm.Quirk{llm.EmptyChunks, llm.EmptyChunks, llm.UnknownEvents, llm.TinyDeltas, llm.TinyDeltas},
	ErrorFlag: true, ObjectArgs: true, BareSchemas: true, ThinkingInPlace: true, Pauses: true, ReadableCompaction: true,
}

func (API) Name() string        { return "anthropic" }
func (API) Traits() *llm.Traits { return traits }

func (API) Route(path string) llm.Endpoint {
	switch {
	case strings.HasSuffix(path, "/messages"):
		return llm.Inference
	case strings.HasSuffix(path, "/messages/count_tokens"):
		return llm.TokenCount
	}
	return codec.ModelsRoute(path)
}

func (API) BasePath(path string) (string, bool) { return strings.CutSuffix(path, "/v1/messages") }

func (API) Claims(sent llm.HTTPRequest) bool {
	return strings.Contains(sent.URL.Path, "/messages") || sent.Header.Get("Anthropic-Version") != ""
}

func (API) Keys(sent llm.HTTPRequest) []string { return codec.HeaderKeys(sent.Header, "X-Api-Key") }

func (API) EncodeTokenCount(tokens int) []byte {
	return wire.Object{"input_tokens", tokens}.JSON()
}
func (API) EncodeModel(model llm.ModelInfo) []byte { return writeModel(model).JSON() }

func (API) EncodeModels(models ...llm.ModelInfo) []byte {
	var first, last any
	if len(models) > 0 {
		first, last = models[0].ID, models[len(models)-1].ID
	}
	data := codec.WriteEach(models, func(model llm.ModelInfo) any { return writeModel(model) })
	return wire.Object{"data", data, "has_more", false, "first_id", first, "last_id", last}.JSON()
}

func writeModel(model llm.ModelInfo) wire.Object {
	return wire.Object{
		"type", "model", "id", model.ID, "display_name", model.ID, "created_at", time.Unix(codec.CreatedAt, 0).UTC().Format(time.RFC3339),
		"max_input_tokens", model.Window, "max_tokens", model.MaxOutput,
	}
}
