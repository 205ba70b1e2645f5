// Package bedrock is Amazon Bedrock's Converse and ConverseStream, and its route to Anthropic's Messages.
//
// A signature is not checked. A fault's retryAfter is the header x-amz-retry-after, and of a stream's style only split and pace
// apply. It accepts one role twice in a row, and text after results.
package bedrock

import (
	"net/http"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/anthropic"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// API is Converse.
type API struct{}

const (
	modelsPath = "/model/"
	wholeVerb  = "converse"
	streamVerb = "converse-stream"
	countVerb  = "count-tokens"
)

var traits = &llm.Traits{
	Vendor: &llm.Vendor{
		Name: "bedrock", BaseURLVar: "AWS_ENDPOINT_URL_BEDROCK_RUNTIME", KeyVar: "AWS_BEARER_TOKEN_BEDROCK", DefaultModel: "us.anthropic.claude-sonnet-4-6",
		OtherURLVars: []string{"ANTHROPIC_BEDROCK_BASE_URL"},
		// With access keys at hand, no SDK looks for real ones.
		Settings: []string{"AWS_REGION=us-east-1", "AWS_ACCESS_KEY_ID=$KEY", "AWS_SECRET_ACCESS_KEY=$KEY", "AWS_EC2_METADATA_DISABLED=true"},
		Origin:   "https://bedrock-runtime.us-east-1.amazonaws.com", Domain: "amazonaws.com", KeyPrefix: "ABSK",
		Headers:  []string{"authorization"},
		Statuses: map[llm.FailureKind]int{llm.Auth: http.StatusForbidden, llm.Quota: http.StatusBadRequest, llm.Timeout: http.StatusRequestTimeout},
		NoKey:    badKeySign + ": the Authorization header is missing.",
		Cache:    anthropic.API{}.Traits().Cache,
	},
	AnswerPrefix: "req_", CallPrefix: "tooluse_",
	Quirks:        []llm.Quirk{llm.EmptyChunks, llm.UnknownEvents, llm.TinyDeltas},
	Refuses:       refuses,
	FailureHeader: failureHeader,
	ObjectArgs:    true, BareSchemas: true, ThinkingInPlace: true,
}

func (API) Name() string        { return "bedrock" }
func (API) Traits() *llm.Traits { return traits }

// split takes a path apart. A model may be an ARN, which has slashes.
func split(path string) (base, model, verb string) {
	base, rest, _ := strings.Cut(strings.TrimSuffix(path, "/"), modelsPath)
	if at := strings.LastIndexByte(rest, '/'); at > 0 {
		return base, rest[:at], rest[at+1:]
	}
	return "", "", ""
}

func (API) Route(path string) llm.Endpoint {
	switch _, _, verb := split(path); verb {
	case wholeVerb, streamVerb:
		return llm.Inference
	case countVerb:
		return llm.TokenCount
	}
	return llm.NoEndpoint
}

func (API) BasePath(path string) (string, bool) {
	base, _, verb := split(path)
	return base, verb != ""
}

func (API) Claims(sent llm.HTTPRequest) bool {
	_, _, verb := split(sent.URL.Path)
	return verb != "" || strings.HasPrefix(sent.Header.Get("Authorization"), signedScheme)
}

const signedScheme = "AWS4-HMAC-SHA256 "

// Keys takes the access key's id from a signed request. The signature is not checked.
func (API) Keys(sent llm.HTTPRequest) []string {
	if signed, ok := strings.CutPrefix(sent.Header.Get("Authorization"), signedScheme); ok && strings.Contains(signed, "Signature=") {
		_, credential, _ := strings.Cut(signed, "Credential=")
		id, _, _ := strings.Cut(credential, "/")
		return []string{id}
	}
	return codec.HeaderKeys(sent.Header, "")
}

func (API) EncodeTokenCount(tokens int) []byte { return wire.Object{"inputTokens", tokens}.JSON() }

// EncodeModel and EncodeModels have no endpoint: another of Amazon's services lists the models.
func (API) EncodeModel(llm.ModelInfo) []byte     { return nil }
func (API) EncodeModels(...llm.ModelInfo) []byte { return nil }
