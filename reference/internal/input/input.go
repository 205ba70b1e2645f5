// Package input reads and checks the run input. Its error texts are part of the agent's contract.
//
//	config, err := input.Parse([]byte(`{"prompt": "add 2 and 3"}`))
package input

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// The providers.
const (
	Anthropic = "anthropic"
	Chat      = "openai"
	Responses = "openai-responses"
	Gemini    = "gemini"
	Bedrock   = "bedrock"
)

// Who compacts the transcript.
const (
	CompactClient = "client"
	CompactServer = "server"
	CompactOff    = "off"
)

// Unlimited stands for a limit that was not given.
const Unlimited = -1

const dayMs = 86_400_000

// Input is a checked run input with its defaults filled in.
type Input struct {
	Config
	Prompt   string
	Endpoint string // empty: the host decides
	APIKey   string // empty: the host's
	Messages []json.RawMessage
	Host     Host
	State    string // a folder; empty: nothing is kept
	Resume   bool
	Skills   *Skills  // nil: off
	Ignored  []string // the keys that mean nothing
}

// Config is the part of the input that the core may see: no key and no transcript.
type Config struct {
	Provider, Model, System, ReasoningEffort string

	MaxTokens    int // 0: not sent
	MaxSteps     int
	MaxToolCalls int
	Stream       bool
	Approve      bool

	Servers []Server
	Dynamic Dynamic

	Handoffs []Handoff

	ToolIndex ToolIndex
	HasSkills bool

	Compact       string
	CompactAt     float64
	ContextWindow int
	CompactPrompt string

	RequestTimeoutMs, MaxWaitMs int
}

// Parse checks the fields in the order in which they are documented and returns the first error.
func Parse(data []byte) (Input, error) {
	fields, err := ParseObject(data)
	if err != nil {
		return Input{}, err
	}
	r := &reader{fields: fields}
	in := Input{Ignored: unknownKeys(fields, knownKeys)}
	in.Prompt = r.fields.String("prompt")
	r.require(strings.TrimSpace(in.Prompt) != "", "prompt is required")

	in.Provider = cmp.Or(r.text("provider"), Anthropic)
	r.require(slices.Contains([]string{Anthropic, Chat, Responses, Gemini, Bedrock}, in.Provider),
		"provider %s: anthropic or openai (or openai-responses, gemini, bedrock)", in.Provider)
	in.Endpoint = r.text("endpoint")
	r.require(in.Endpoint == "" || ParseURL(in.Endpoint) != nil, "endpoint must be a URL")

	in.APIKey = r.text("apiKey")

	defaultModel, defaultMaxTokens := "", 0
	if in.Provider == Anthropic {
		defaultModel, defaultMaxTokens = "claude-opus-5-5", 8192
	}
	in.Model = cmp.Or(r.text("model"), defaultModel)
	r.require(in.Model != "", "model is required with provider %s", in.Provider)
	in.System = r.text("system")
	in.Messages = r.messages()
	in.MaxTokens = r.whole("maxTokens", defaultMaxTokens, 1, 1_000_000)
	in.MaxSteps = r.whole("maxSteps", 20, 1, 1000)
	in.MaxToolCalls = r.whole("maxToolCalls", Unlimited, 0, 1_000_000)
	r.require(r.decode("stream", &in.Stream), "stream must be true or false")
	in.ReasoningEffort = r.text("reasoningEffort")
	r.require(in.ReasoningEffort == "" || in.Provider == Chat || in.Provider == Responses,
		"reasoningEffort is OpenAI's: leave it out with provider %s", in.Provider)
	in.Servers = r.servers()
	in.Dynamic = r.dynamic()
	in.ToolIndex = r.toolIndex(in.Servers, in.Dynamic)
	in.Skills = r.skills()
	in.HasSkills = in.Skills != nil

	in.Compact = r.compact()
	r.require(in.Compact != CompactServer || in.Provider == Anthropic,
		"compact server is Anthropic's: use client with provider %s", in.Provider)
	in.CompactAt = 0.8
	r.require(r.decode("compactAt", &in.CompactAt) && in.CompactAt > 0 && in.CompactAt <= 1,
		"compactAt must be a number above 0, at most 1")
	in.ContextWindow = r.whole("contextWindow", 200_000, 1, 100_000_000)
	in.CompactPrompt = r.text("compactPrompt")
	in.RequestTimeoutMs = r.whole("requestTimeoutMs", 120_000, 1, dayMs)
	in.MaxWaitMs = r.whole("maxWaitMs", 600_000, 0, dayMs)
	in.Host = r.host()
	r.require(r.decode("approve", &in.Approve), "approve must be true or false")
	in.State = r.text("state")
	r.require(r.decode("resume", &in.Resume), "resume must be true or false")
	r.require(!in.Resume || in.State != "", "resume needs state")
	in.Handoffs = r.handoffs(in.Provider)
	r.require(len(in.Handoffs) == 0 || in.State == "", "handoffs do not go with state")
	return in, r.err
}

func (r *reader) messages() []json.RawMessage {
	if !r.fields.Has("messages") {
		return nil
	}
	messages := r.fields.List("messages")
	r.require(messages != nil && len(r.fields.Objects("messages")) == len(messages),
		"messages must be a list of messages")
	for i, message := range messages {
		messages[i] = rawjson.Marshal(message)
	}
	return messages
}

func (r *reader) compact() string {
	on := true
	if r.decode("compact", &on) {
		if on {
			return CompactClient
		}
		return CompactOff
	}
	mode := r.fields.String("compact")
	r.require(slices.Contains([]string{CompactClient, CompactServer, CompactOff}, mode),
		"compact must be client, server or off")
	return mode
}

// reader keeps the first error, so that Parse reads as a list of fields.
type reader struct {
	fields rawjson.Object
	prefix string // the path to fields, for errors
	err    error
}

func (r *reader) require(ok bool, format string, args ...any) {
	if !ok {
		r.keep(fmt.Errorf(format, args...))
	}
}

func (r *reader) keep(err error) {
	if r.err == nil {
		r.err = err
	}
}

// unwrapped returns a field's JSON, which may have come inside a string.
func (r *reader) unwrapped(key string) []byte {
	if rawjson.IsString(r.fields[key]) {
		return []byte(r.fields.String(key))
	}
	return r.fields[key]
}

// decode leaves value as it is when the field is absent.
func (r *reader) decode(key string, value any) bool {
	data := r.unwrapped(key)
	return !r.fields.Has(key) || strings.TrimSpace(string(data)) != "null" && json.Unmarshal(data, value) == nil
}

func (r *reader) text(key string) string {
	r.require(!r.fields.Has(key) || rawjson.IsString(r.fields[key]), "%s must be a string", key)
	return r.fields.String(key)
}

func (r *reader) whole(key string, fallback, low, high int) int {
	if !r.fields.Has(key) {
		return fallback
	}
	n := float64(low - 1)
	r.require(r.decode(key, &n) && n >= float64(low) && n <= float64(high) && n == float64(int(n)),
		"%s%s must be a whole number from %d to %d", r.prefix, key, low, high)
	return int(n)
}

func (r *reader) object(key string) rawjson.Object {
	object := r.fields.Object(key)
	r.require(object != nil || !r.fields.Has(key), "%s%s must be an object", r.prefix, key)
	return object
}
