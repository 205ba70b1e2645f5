package reference_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/mcpconform/mcpconform/reference"
)

// scriptedModel stands in for a provider: it calls a tool, then answers.
func scriptedModel(tool string) *httptest.Server {
	return httptest.NewServer(script(use(tool, "{}"), say("It is noon.")))
}

func ExampleHost_Run() {
	model, clock := scriptedModel("clock__work"), httptest.NewServer(&server{})
	defer model.Close()
	defer clock.Close()

	host := reference.Host{Environ: []string{"ANTHROPIC_API_KEY=example-key"}} // or os.Environ()
	result, err := host.Run(context.Background(), reference.Input{
		Prompt:   "What time is it?",
		Endpoint: model.URL,
		MCP:      []reference.Server{{Name: "clock", URL: clock.URL}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(result.Stop, result.Steps, result.Tools, result.Text)
	// Output: end_turn 2 [clock__work] It is noon.
}

// A hook is an MCP server that is a function.
func ExampleHook() {
	model := scriptedModel("clock__now")
	defer model.Close()

	results := map[string]string{
		"initialize": `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"clock","version":"1"}}`,
		"tools/list": `{"tools":[{"name":"now","inputSchema":{"type":"object"}}]}`,
		"tools/call": `{"content":[{"type":"text","text":"12:00"}]}`,
	}
	handle := func(_ context.Context, message json.RawMessage) (json.RawMessage, error) {
		var request struct {
			ID     json.RawMessage
			Method string
		}
		if err := json.Unmarshal(message, &request); err != nil || request.ID == nil {
			return nil, err
		}
		return fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, results[request.Method]), nil
	}

	host := reference.Host{Hooks: map[string]reference.Hook{"time.message": {Handler: "fixed clock", Handle: handle}}}
	result, err := host.Run(context.Background(), reference.Input{
		Prompt:   "What time is it?",
		Endpoint: model.URL,
		MCP:      []reference.Server{{Name: "clock", Hook: "time.message"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Printf("%s\n%+v\n", result.Messages[2], result.Graph)
	// Output:
	// {"content":[{"content":"12:00","tool_use_id":"call_1","type":"tool_result"}],"role":"user"}
	// [{Hook:time.message Handler:fixed clock Messages:4}]
}

// With Allow, only the origins that it names get traffic, each with its own credentials. A fetcher
// carries HTTP for a scheme that the network does not.
func ExampleHost_allow() {
	model := scriptedModel("near__work")
	defer model.Close()
	var peerToPeer http.RoundTripper = direct{&server{}}

	host := reference.Host{
		Allow: map[string]http.Header{
			model.URL:    {"X-Api-Key": {"example-key"}},
			"webrtc://*": nil,
		},
		Fetchers: map[string]http.RoundTripper{"webrtc:": peerToPeer},
	}
	result, err := host.Run(context.Background(), reference.Input{
		Prompt:   "What time is it?",
		Endpoint: model.URL,
		MCP:      []reference.Server{{Name: "near", URL: "webrtc:///clock/mcp"}, {Name: "far", URL: "iroh://clock/mcp"}},
	})
	if err != nil {
		log.Fatal(err)
	}
	for _, server := range result.Servers {
		fmt.Printf("%s %s %q\n", server.Name, server.Phase, server.Error)
	}
	// Output:
	// near ready ""
	// far error "http.fetch: this host does not allow iroh://clock"
}

// A run that was stopped can go on from its messages.
func ExampleBudget() {
	model := scriptedModel("clock__now")
	defer model.Close()
	in := reference.Input{Prompt: "What time is it?", Endpoint: model.URL, MCP: []reference.Server{}}

	host := reference.Host{Budget: reference.Budget{Calls: 1}}
	first, _ := host.Run(context.Background(), in)
	fmt.Println(first.Stop, first.Error)

	in.Prompt, in.Messages = "Go on.", first.Messages
	second, _ := host.Run(context.Background(), in)
	fmt.Println(second.Stop, second.Text)
	// Output:
	// error budget: calls exceeded
	// end_turn It is noon.
}

func ExampleMain() {
	code := reference.Main(context.Background(), reference.Process{
		Stdin:  strings.NewReader(`{"prompt": "Hello", "maxSteps": 0}`),
		Stdout: os.Stdout,
	})
	fmt.Println(code)
	// Output:
	// {"error":"maxSteps must be a whole number from 1 to 1000"}
	// 2
}
