// Package gemini is Google's generateContent, on the paths of the Gemini API and of Vertex.
//
// It answers as Gemini 3 does. A call has an id, and the first call of an answer, or else its last part, has a thought
// signature. A call comes whole or not at all, so rawArgs that are no object become {}, and a call that a limit cuts off is
// left out. A fault's retryAfter is retryDelay in the error's details, and of a stream's style only split and pace apply.
//
// It accepts snake_case names, URL-safe base64, calls without ids, Google's two dummy signatures, and several turns of the
// model in a row, which is how Google's SDKs keep a stream.
package gemini

import (
	"net/http"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// API is generateContent.
type API struct{}

const (
	wholeVerb  = ":generateContent"
	streamVerb = ":streamGenerateContent"
	keyHeader  = "X-Goog-Api-Key"
)

var traits = &llm.Traits{
	Vendor: &llm.Vendor{
		Name: "gemini", BaseURLVar: "GOOGLE_GEMINI_BASE_URL", KeyVar: "GEMINI_API_KEY", DefaultModel: "gemini-3.5-flash",
		OtherURLVars: []string{"GOOGLE_VERTEX_BASE_URL"}, OtherKeyVars: []string{"GOOGLE_GENERATIVE_AI_API_KEY"},
		Origin: "https://generativelanguage.googleapis.com", Domain: "googleapis.com", KeyPrefix: "AIza",
		Headers:  []string{"x-goog-api-key", "authorization"},
		Statuses: map[llm.FailureKind]int{llm.Auth: http.StatusBadRequest, llm.Quota: http.StatusTooManyRequests},
		NoKey:    "API key not valid. The request has none.",
		Cache:    llm.Cache{Least: 1024, Life: 5 * time.Minute, Stride: 1},
	},
	AnswerPrefix: "resp", CallPrefix: "call_",
	Quirks:        []llm.Quirk{llm.OneChunk, llm.EmptyChunks, llm.UnknownEvents, llm.TinyDeltas, llm.NoUsage},
	Refuses:       refuses,
	FailureHeader: func(llm.Failure) http.Header { return nil },
	ObjectArgs:    true, WholeCalls: true, BareSchemas: true,
}

func (API) Name() string        { return "gemini" }
func (API) Traits() *llm.Traits { return traits }

func (API) Route(path string) llm.Endpoint {
	switch {
	case strings.HasSuffix(path, wholeVerb), strings.HasSuffix(path, streamVerb):
		// Without a model in the path it is Code Assist's API, whose bodies are wrapped.
		if modelIn(path) != "" {
			return llm.Inference
		}
	case strings.HasSuffix(path, ":countTokens"):
		return llm.TokenCount
	}
	return codec.ModelsRoute(path)
}

// modelIn also knows a tuned model and a Vertex endpoint.
func modelIn(path string) string {
	for _, collection := range []string{"/models/", "/tunedModels/", "/endpoints/"} {
		if at := strings.LastIndex(path, collection); at >= 0 {
			name, _, _ := strings.Cut(path[at+len(collection):], ":")
			return name
		}
	}
	return ""
}

var versioned = regexp.MustCompile(`^(.*)/v1(?:alpha|beta1?)?/(?:models|tunedModels|projects|publishers)/`)

func (API) BasePath(path string) (string, bool) {
	if match := versioned.FindStringSubmatch(path); match != nil {
		return match[1], true
	}
	return "", false
}

func (API) Claims(sent llm.HTTPRequest) bool {
	return strings.HasSuffix(sent.URL.Path, ":countTokens") || strings.Contains(sent.URL.Path, "/v1beta/models") || sent.Header.Get(keyHeader) != ""
}

func (API) Keys(sent llm.HTTPRequest) []string {
	keys := codec.HeaderKeys(sent.Header, keyHeader)
	if sent.URL != nil && strings.Contains(sent.URL.RawQuery, "key=") {
		keys = append(keys, sent.URL.Query()["key"]...)
	}
	return keys
}

func (API) EncodeTokenCount(tokens int) []byte     { return wire.Object{"totalTokens", tokens}.JSON() }
func (API) EncodeModel(model llm.ModelInfo) []byte { return writeModel(model).JSON() }

func (API) EncodeModels(models ...llm.ModelInfo) []byte {
	return wire.Object{"models", codec.WriteEach(models, func(model llm.ModelInfo) any { return writeModel(model) })}.JSON()
}

func writeModel(model llm.ModelInfo) wire.Object {
	return wire.Object{
		"name", "models/" + model.ID, "displayName", model.ID, "inputTokenLimit", model.Window, "outputTokenLimit", model.MaxOutput,
		"supportedGenerationMethods", wire.Array{"generateContent", "countTokens"},
	}
}

var modelName = regexp.MustCompile(`gemini-(\d\d?)(?:\.(\d))?(?:-|$)`)

// generation is a model's, in tenths: 35 for Gemini 3.5. It is zero where the name does not tell.
func generation(model string) int {
	match := modelName.FindStringSubmatch(model)
	if match == nil {
		return 0
	}
	major, _ := strconv.Atoi(match[1])
	minor, _ := strconv.Atoi(match[2])
	return 10*major + minor
}

// get returns a field under its name in lowerCamelCase or in snake_case, as the service takes both.
func get(v wire.Value, name string) wire.Value {
	for key, value := range v.Fields() {
		if value.Given() && camel(key) == name {
			return value
		}
	}
	return wire.Value{}
}

func camel(key string) string {
	for {
		before, after, found := strings.Cut(key, "_")
		if !found || before == "" || after == "" {
			return key
		}
		key = before + strings.ToUpper(after[:1]) + after[1:]
	}
}

// listed returns the items of a repeated field, which may also be one item alone.
func listed(v wire.Value) []wire.Value {
	if v.IsObject() {
		return []wire.Value{v}
	}
	items := make([]wire.Value, 0, v.Len())
	for _, item := range v.Items() {
		items = append(items, item)
	}
	return items
}

var urlSafe = strings.NewReplacer("-", "+", "_", "/")

// bytesOf returns base64 in the standard alphabet. Python's SDK sends the URL-safe one.
func bytesOf(v wire.Value) string { return urlSafe.Replace(v.Str()) }
