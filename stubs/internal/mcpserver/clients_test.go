package mcpserver

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/sim"
)

// tourServer has one of everything that a well-behaved server can do.
const tourServer = `{transport: %s, revision: "%s", %s pageSize: 2, instructions: Be exact.,
	tools: {
		add: {result: "${args.a}+${args.b}", schema: {type: object, properties: {a: {type: integer, x-mcp-header: A}, b: {type: string, x-mcp-header: B}}}},
		media: {content: [hello, {image: image/png}, {audio: audio/wav}, {resource: "file:///a", text: inside}, {resource: "file:///b"}, {link: "file:///notes.txt"}]},
		weather: {structured: {degrees: 21}, mirror: true, outputSchema: {type: object, properties: {degrees: {type: number}}, additionalProperties: false}},
		fails: {result: no, isError: true},
		throws: {error: {code: -32050, message: broken}},
		curious: {result: thanks, before: [ping, roots/list, sampling/createMessage, elicitation/create, {notify: notifications/message}, {notify: notifications/progress}]},
		resumes: {result: resumed, %s},
		unlock: {result: unlocked, show: [secret], until: [listening calc]},
		secret: {result: found, hidden: true}},
	prompts: {greet: {description: A greeting, text: "Hello ${args.name}", arguments: {name: [Ada, Alan, Grace]}}},
	resources: {notes: {uri: "file:///notes.txt", mimeType: text/plain, text: noted}, user: {uri: "users://{id}", text: "user ${args.id}"}}}`

// tour is what a client saw of tourServer.
type tour struct {
	Instructions, Tools, Add, Media, Weather, Curious, Resumes, Secret string
	Fails                                                              bool
	Throws                                                             int64
	Prompts, Prompt, Completions, Resources, Templates, Read           string
}

type tourCase struct{ name, transport, revision, server string }

func tourCases(revisions []string) (cases []tourCase) {
	for _, revision := range revisions {
		add := func(name, transport, keys string) {
			resumes := "verbatim: false"
			if transport == "http" && revision != july2026 {
				resumes = "cut: resumable, retry: 1ms"
			}
			cases = append(cases, tourCase{revision + "/" + name, transport, revision, fmt.Sprintf(tourServer, transport, revision, keys, resumes)})
		}
		add("json", "http", "")
		add("events", "http", "answer: sse, stream: {lineEnd: crlf, comments: true, multiline: true, noSpace: true},")
		add("stdio", "stdio", "")
		if revision != july2026 {
			add("stateless", "http", "stateless: true,")
			add("http+sse", "sse", "")
		}
	}
	return cases
}

func checkTour(t *testing.T, r *rig, c tourCase, got tour) {
	t.Helper()
	want := tour{
		Instructions: "Be exact.", Tools: "add, media, weather, fails, throws, curious, resumes, unlock", Add: "2+drei ü",
		Media: "text, image, audio, resource, resource, resource_link", Weather: `{"degrees":21}`, Fails: true, Throws: -32050,
		Curious: "thanks", Resumes: "resumed", Secret: "found",
		Prompts: "greet", Prompt: "Hello Ada", Completions: "Ada, Alan", Resources: "file:///notes.txt", Templates: "users://{id}", Read: "user 7",
	}
	answered := "ping, roots/list, sampling/createMessage, elicitation/create"
	if c.revision < june2025 {
		want.Media, answered = strings.Replace(want.Media, "resource_link", "text", 1), strings.TrimSuffix(answered, ", elicitation/create")
	}
	if c.revision < march2025 {
		want.Media = strings.Replace(want.Media, "audio", "text", 1)
	}
	if c.revision == july2026 {
		answered = "roots-2, sampling-3, elicitation-4"
	}
	for _, text := range []*string{&got.Add, &got.Curious, &got.Resumes, &got.Secret} {
		*text = unmarked(*text)
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("the client saw (-want +got):\n%s", diff)
	}
	run := r.run()
	var seen []string
	for _, m := range run.Messages {
		if !m.FromAgent && m.IsRequest() && m.Reply != nil && m.Reply.Result != "" {
			seen = append(seen, m.Method)
		}
		for _, key := range []string{"roots-2", "sampling-3", "elicitation-4"} {
			if gjson.Get(m.Params, "inputResponses."+key).IsObject() {
				seen = append(seen, key)
			}
		}
	}
	equal(t, words(seen), answered)
	for _, call := range run.ToolCalls {
		equal(t, call.Session.Revision, c.revision)
	}
	checkSchemas(t, run)
}

func TestGoSDKClient(t *testing.T) {
	for _, c := range tourCases(allRevisions) {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			r := start(t, sim.Loopback{}, specOf(t, c.server))
			var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: r.server.Endpoint(), HTTPClient: r.client}
			switch c.transport {
			case "sse":
				transport = &mcp.SSEClientTransport{Endpoint: r.server.Endpoint(), HTTPClient: r.client}
			case "stdio":
				transport = &mcp.CommandTransport{Command: r.command()}
			}
			checkTour(t, r, c, goTour(t, transport))
		})
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

//nolint:staticcheck // Roots and sampling are deprecated, and still to be played.
func goTour(t *testing.T, transport mcp.Transport) (saw tour) {
	defer func() {
		if err := recover(); err != nil {
			t.Fatalf("after %+v: %v", saw, err)
		}
	}()
	ctx, changed := t.Context(), make(chan struct{}, 1)
	client := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, &mcp.ClientOptions{
		CreateMessageHandler: func(context.Context, *mcp.CreateMessageRequest) (*mcp.CreateMessageResult, error) {
			return &mcp.CreateMessageResult{Role: "assistant", Model: "m", Content: &mcp.TextContent{Text: "hello"}}, nil
		},
		ElicitationHandler: func(context.Context, *mcp.ElicitRequest) (*mcp.ElicitResult, error) {
			return &mcp.ElicitResult{Action: "decline"}, nil
		},
		ToolListChangedHandler: func(context.Context, *mcp.ToolListChangedRequest) { changed <- struct{}{} },
	})
	session := must(client.Connect(ctx, transport, nil))
	defer session.Close()
	call := func(name string, args any) *mcp.CallToolResult {
		return must(session.CallTool(ctx, &mcp.CallToolParams{Meta: mcp.Meta{"progressToken": name}, Name: name, Arguments: args}))
	}
	text := func(result *mcp.CallToolResult) string { return result.Content[0].(*mcp.TextContent).Text }

	var tools, kinds []string
	for tool, err := range session.Tools(ctx, nil) {
		tools = append(tools, must(tool, err).Name)
	}
	saw.Instructions, saw.Tools = session.InitializeResult().Instructions, words(tools)
	saw.Add = text(call("add", map[string]any{"a": 2, "b": "drei ü"}))
	for _, block := range call("media", nil).Content {
		kinds = append(kinds, gjson.GetBytes(must(json.Marshal(block)), "type").Str)
	}
	saw.Media, saw.Weather, saw.Fails = words(kinds), text(call("weather", nil)), call("fails", nil).IsError
	_, err := session.CallTool(ctx, &mcp.CallToolParams{Name: "throws"})
	if failure, ok := errors.AsType[*jsonrpc.Error](err); ok {
		saw.Throws = failure.Code
	}
	saw.Curious, saw.Resumes = text(call("curious", nil)), text(call("resumes", nil))
	call("unlock", nil)
	<-changed
	saw.Secret = text(call("secret", nil))

	saw.Prompts = must(session.ListPrompts(ctx, nil)).Prompts[0].Name
	prompt := must(session.GetPrompt(ctx, &mcp.GetPromptParams{Name: "greet", Arguments: map[string]string{"name": "Ada"}}))
	saw.Prompt = prompt.Messages[0].Content.(*mcp.TextContent).Text
	saw.Completions = words(must(session.Complete(ctx, &mcp.CompleteParams{
		Ref: &mcp.CompleteReference{Type: "ref/prompt", Name: "greet"}, Argument: mcp.CompleteParamsArgument{Name: "name", Value: "A"},
	})).Completion.Values)
	saw.Resources = must(session.ListResources(ctx, nil)).Resources[0].URI
	saw.Templates = must(session.ListResourceTemplates(ctx, nil)).ResourceTemplates[0].URITemplate
	saw.Read = must(session.ReadResource(ctx, &mcp.ReadResourceParams{URI: "users://7"})).Contents[0].Text
	return saw
}

func TestInteropTypeScriptClients(t *testing.T) {
	for name, revisions := range map[string][]string{"sdk": allRevisions[:4], "client": allRevisions} {
		t.Run(name, func(t *testing.T) {
			modules := os.Getenv("MCPCONFORM_NODE_MODULES")
			if _, err := os.Stat(filepath.Join(modules, "@modelcontextprotocol", name)); modules == "" || err != nil {
				t.Skip("MCPCONFORM_NODE_MODULES does not name a node_modules folder with @modelcontextprotocol/" + name)
			}
			t.Parallel()
			// One Node process takes every tour, since it is slow to start.
			cases := tourCases(revisions)
			var rigs []*rig
			var descriptors []json.RawMessage
			for _, c := range cases {
				r := start(t, sim.Loopback{}, specOf(t, c.server))
				rigs, descriptors = append(rigs, r), append(descriptors, must(r.server.Descriptor()))
			}
			node := exec.CommandContext(t.Context(), "node", "testdata/tour.mjs", modules, name)
			node.Stdin, node.Stderr = bytes.NewReader(array(descriptors)), t.Output()
			output, err := node.Output()
			var tours []tour
			if err != nil || json.Unmarshal(output, &tours) != nil || len(tours) != len(cases) {
				t.Fatalf("node: %v: %s", err, output)
			}
			for i, c := range cases {
				t.Run(c.name, func(t *testing.T) { checkTour(t, rigs[i], c, tours[i]) })
			}
		})
	}
}
