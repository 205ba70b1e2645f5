// Command minimal-agent is a small agent: MCP tools, Anthropic's Messages API, and a loop between them.
// It reads a task from stdin and prints the answer. docs/tutorial.md finds three of its defects and mends them.
package main

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"os"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

const maxSteps = 50  // ends a model that never stops calling tools
const maxPages = 100 // ends a listing whose cursors go round in a circle

// task is the part of the run input that this agent reads.
type task struct {
	Prompt, Endpoint, Model string
	MCP                     []*server
}

type server struct {
	Name, URL string
	session   *mcp.ClientSession
}

// tool is sent to the model as JSON. The other two fields say where a call to it goes.
type tool struct {
	Name         string `json:"name"`
	Description  string `json:"description"`
	InputSchema  any    `json:"input_schema"`
	server       *server
	nameOnServer string
}

type message struct {
	Role    string `json:"role"`
	Content any    `json:"content"`
}

// answer is one turn of the model. Content stays raw, so that it goes back into the history just as it came.
type answer struct {
	Content    json.RawMessage
	StopReason string `json:"stop_reason"`
}

// block is a part of an answer: a text, or a call of a tool.
type block struct {
	Type, Text, ID, Name string
	Input                json.RawMessage
}

func main() {
	var t task
	if err := json.NewDecoder(os.Stdin).Decode(&t); err != nil {
		log.Fatalf("reading the task: %v", err)
	}
	text, err := run(context.Background(), t)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(text)
}

// run connects to the servers, and works on the task with their tools.
func run(ctx context.Context, t task) (string, error) {
	tools := []tool{}
	for _, s := range t.MCP {
		if err := s.connect(ctx); err != nil {
			return "", fmt.Errorf("connecting to %s: %w", s.Name, err)
		}
		defer func() { _ = s.session.Close() }()
		listed, err := s.listTools(ctx)
		if errors.Is(err, mcp.ErrSessionMissing) && s.connect(ctx) == nil { // the server has forgotten the session
			listed, err = s.listTools(ctx)
		}
		if err != nil {
			return "", fmt.Errorf("listing the tools of %s: %w", s.Name, err)
		}
		tools = append(tools, listed...)
	}
	return loop(ctx, t, tools)
}

// connect starts a new session.
func (s *server) connect(ctx context.Context) error {
	client := mcp.NewClient(&mcp.Implementation{Name: "minimal-agent", Version: "1"}, nil)
	session, err := client.Connect(ctx, &mcp.StreamableClientTransport{Endpoint: s.URL}, nil)
	if err == nil {
		s.session = session
	}
	return err
}

// listTools reads every page of the server's tools. Names get a prefix, since two servers may both have a "search".
func (s *server) listTools(ctx context.Context) ([]tool, error) {
	var tools []tool
	seen, cursor := map[string]bool{}, ""
	for range maxPages {
		page, err := s.session.ListTools(ctx, &mcp.ListToolsParams{Cursor: cursor})
		if err != nil {
			return nil, err
		}
		for _, listed := range page.Tools {
			name := s.Name + "__" + listed.Name
			if !seen[name] { // pages may overlap, and the provider refuses two tools of one name
				seen[name] = true
				tools = append(tools, tool{name, listed.Description, listed.InputSchema, s, listed.Name})
			}
		}
		if cursor = page.NextCursor; cursor == "" {
			break
		}
	}
	return tools, nil
}

// loop asks the model, runs its calls and gives it the results, until it answers without a call.
func loop(ctx context.Context, t task, tools []tool) (string, error) {
	history := []message{{"user", t.Prompt}}
	for range maxSteps {
		answer, err := ask(ctx, t, tools, history)
		if err != nil {
			return "", err
		}
		var blocks []block
		if err := json.Unmarshal(answer.Content, &blocks); err != nil {
			return "", err
		}
		var text string
		var results []any
		for _, b := range blocks {
			text += b.Text
			if b.Type == "tool_use" {
				output, failed := call(ctx, tools, b)
				results = append(results, map[string]any{"type": "tool_result", "tool_use_id": b.ID, "content": output, "is_error": failed})
			}
		}
		if len(results) == 0 {
			return text, nil
		}
		history = append(history, message{"assistant", answer.Content}, message{"user", results})
	}
	return "", fmt.Errorf("no answer after %d steps", maxSteps)
}

// ask sends the whole history to the model.
func ask(ctx context.Context, t task, tools []tool, history []message) (a answer, err error) {
	body, err := json.Marshal(map[string]any{"model": t.Model, "max_tokens": 4096, "tools": tools, "messages": history})
	if err != nil {
		return a, err
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, t.Endpoint+"/v1/messages", bytes.NewReader(body))
	if err != nil {
		return a, err
	}
	request.Header.Set("Content-Type", "application/json")
	request.Header.Set("Anthropic-Version", "2023-06-01")
	request.Header.Set("X-Api-Key", os.Getenv("ANTHROPIC_API_KEY"))
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return a, err
	}
	defer func() { _ = response.Body.Close() }()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(response.Body)
		return a, fmt.Errorf("the model answered %s: %s", response.Status, reason)
	}
	err = json.NewDecoder(response.Body).Decode(&a)
	return a, err
}

// call runs one call. A failure is a result like any other, so that the model can try something else.
func call(ctx context.Context, tools []tool, b block) (output string, failed bool) {
	for _, tool := range tools {
		if tool.Name != b.Name {
			continue
		}
		params := &mcp.CallToolParams{Name: tool.nameOnServer, Arguments: b.Input}
		result, err := tool.server.session.CallTool(ctx, params)
		if err != nil {
			return err.Error(), true
		}
		for _, content := range result.Content {
			if text, ok := content.(*mcp.TextContent); ok {
				output += text.Text + "\n"
			}
		}
		return output, result.IsError
	}
	return "there is no tool named " + b.Name, true
}
