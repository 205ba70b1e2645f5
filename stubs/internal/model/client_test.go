package model

import (
	"bytes"
	"fmt"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/traffic"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

const (
	prompt = "add 2 and 3"
	calc   = "about: A test.\nservers: {calc: {tools: {add: '5', sub: '1'}}}\nprompt: " + prompt + "\n"
	// twoCalls has three steps.
	twoCalls = "model: [{call: {tool: calc/add, args: {a: 2}}}, {call: calc/sub}, {say: done}]"
)

const anthropic, chat, responses = "anthropic", "openai", "openai-responses"

// client plays an agent by hand: it holds a conversation, which a test may change at will between requests.
type client struct {
	llm.Request
	t        testing.TB
	provider llm.Provider
	header   http.Header
	recorder *traffic.Recorder
	handler  http.Handler
}

func newClient(t testing.TB, provider, script string, o Options) *client {
	t.Helper()
	s, err := scenarios.Parse("test.yaml", []byte(calc+script))
	if err != nil {
		t.Fatal(err)
	}
	o.Input = s.Input
	c := &client{t: t, provider: registry.ForName(provider), recorder: traffic.NewRecorder()}
	c.handler = c.recorder.Handler(sim.Model, "", New(s, o).Answer)
	c.header = http.Header{"Authorization": {"Bearer key"}}
	if provider == anthropic {
		c.header.Set("Anthropic-Version", "2023-06-01")
		c.header.Set("Anthropic-Beta", "compact-2026-01-12,compact-2026-09-04")
	}
	c.Request = llm.Request{
		Model: "m", MaxTokens: 100, System: say("You are an agent."), Messages: []llm.Message{user(prompt)},
		Tools: []llm.Tool{stubTool("x1", "add"), stubTool("x2", "sub"), ownTool("shell")},
	}
	return c
}

// withoutTools takes all tools away, but for the placeholder that an API may want beside a history with calls.
func (c *client) withoutTools() {
	if c.Tools = nil; c.provider.Traits().Refuses[llm.ToolsStayDefined] != "" {
		c.Tools = []llm.Tool{ownTool("placeholder")}
	}
}

// onEveryAPI runs a test with a new client for each provider.
func onEveryAPI(t *testing.T, script string, o Options, test func(t *testing.T, c *client)) {
	t.Helper()
	for _, provider := range registry.All() {
		t.Run(provider.Name(), func(t *testing.T) { test(t, newClient(t, provider.Name(), script, o)) })
	}
}

const anySchema = `{"type":"object","properties":{}}`

func stubTool(name, key string) llm.Tool {
	return llm.Tool{Name: name, Description: mark.Marker("calc", key) + " Does sums.", Schema: anySchema}
}

func ownTool(name string) llm.Tool {
	return llm.Tool{Name: name, Description: "Built in.", Schema: anySchema}
}

func user(text string) llm.Message { return llm.Message{Role: llm.User, Blocks: say(text)} }

// fork returns a client that talks to the same stub, with a copy of the conversation.
func (c *client) fork() *client {
	other := *c
	other.Messages, other.Tools = slices.Clone(c.Messages), slices.Clone(c.Tools)
	for i := range other.Messages {
		other.Messages[i].Blocks = slices.Clone(other.Messages[i].Blocks)
	}
	return &other
}

func (c *client) add(messages ...llm.Message) *client {
	c.Messages = append(c.Messages, messages...)
	return c
}

func (c *client) do(method, path string, body []byte) *httptest.ResponseRecorder {
	request := httptest.NewRequest(method, path, bytes.NewReader(body))
	request.Header = c.header
	response := httptest.NewRecorder()
	c.handler.ServeHTTP(response, request)
	return response
}

func (c *client) post() *httptest.ResponseRecorder {
	sent := c.provider.EncodeRequest(&c.Request)
	return c.do(http.MethodPost, sent.URL.String(), sent.Body)
}

// ask sends the conversation and leaves it as it is.
func (c *client) ask() *llm.Answer {
	response := c.post()
	return c.provider.DecodeAnswer(response.Code, response.Header(), response.Body.Bytes())
}

// step asks, and adds the answer and a result for each of its calls to the conversation.
func (c *client) step() *llm.Answer {
	c.t.Helper()
	answer := c.ask()
	if answer.Failure != nil {
		c.t.Fatalf("refused: %+v", answer.Failure)
	}
	c.take(answer, llm.Block{Content: say("5 [" + mark.Nonce("result") + "]")})
	return answer
}

// take adds an answer to the conversation, with the same result for each call that the agent must run.
func (c *client) take(answer *llm.Answer, result llm.Block) {
	c.add(llm.Message{Role: llm.Assistant, Blocks: slices.Clone(answer.Blocks)})
	var results []llm.Block
	for _, call := range answer.Calls() {
		if call.Via != llm.HostedSearch {
			result.Kind, result.ID, result.Via = llm.Result, call.ID, call.Via
			results = append(results, result)
		}
	}
	if len(results) > 0 {
		c.add(llm.Message{Role: llm.User, Blocks: results})
	}
}

func (c *client) note() sim.Note {
	exchanges := c.recorder.Transcript().Exchanges
	return exchanges[len(exchanges)-1].Note
}

// wantCourse checks the role and step of every request so far.
func (c *client) wantCourse(want string) {
	c.t.Helper()
	var told []string
	for _, x := range c.recorder.Transcript().Exchanges {
		entry := string(x.Note.Role)
		if x.Note.Step > 0 {
			entry += fmt.Sprint(" ", x.Note.Step)
		}
		told = append(told, strings.TrimSpace(entry+" "+x.Note.Fault.String()))
	}
	if got := strings.Join(told, ", "); got != want {
		c.t.Errorf("course = %s\nwant     %s", got, want)
	}
}

// wantAnswer checks an answer's texts and calls.
func (c *client) wantAnswer(answer *llm.Answer, want string) {
	c.t.Helper()
	var told []string
	for _, block := range answer.Blocks {
		switch block.Kind {
		case llm.Call:
			told = append(told, strings.TrimPrefix(block.Namespace+"."+block.Name+block.Args, "."))
		case llm.Text:
			told = append(told, block.Text)
		}
	}
	if got := strings.Join(told, " "); got != want || answer.Failure != nil {
		c.t.Errorf("answer = %s (failure %+v)\nwant     %s", got, answer.Failure, want)
	}
}
