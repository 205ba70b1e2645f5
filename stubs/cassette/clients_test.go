package cassette_test

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"

	"github.com/mcpconform/mcpconform/stubs/cassette"
)

func TestSDKsDoNotRetryAMiss(t *testing.T) {
	c := open(t, recordNumbered(t, 1), cassette.Options{})
	client := &http.Client{Transport: c}

	claude := anthropic.NewClient(anthropicoption.WithHTTPClient(client), anthropicoption.WithBaseURL("https://provider.test"), anthropicoption.WithAPIKey("k"))
	_, err := claude.Messages.New(t.Context(), anthropic.MessageNewParams{Model: "m", MaxTokens: 9})
	contains(t, "Anthropic's error", fmt.Sprint(err), "no recorded exchange matches POST /v1/messages")

	gpt := openai.NewClient(openaioption.WithHTTPClient(client), openaioption.WithBaseURL("https://provider.test/v1"), openaioption.WithAPIKey("k"))
	_, err = gpt.Chat.Completions.New(t.Context(), openai.ChatCompletionNewParams{Model: "m"})
	contains(t, "OpenAI's error", fmt.Sprint(err), "400 Bad Request")

	equal(t, "the count of misses", finish(t, c).Missed, 2)
}

func TestInteropRealServerIsReplayed(t *testing.T) {
	modules := os.Getenv("MCPCONFORM_NODE_MODULES")
	if modules == "" {
		t.Skip("MCPCONFORM_NODE_MODULES is not set; see .ci/interop")
	}
	path, folder := scratch(t), t.TempDir()
	note := filepath.Join(folder, "note.txt")
	server := cassette.Server{Name: "files", Command: []string{"node", filepath.Join(modules, "@modelcontextprotocol/server-filesystem/dist/index.js"), folder}}
	for _, options := range []cassette.Options{{Mode: cassette.Record, Servers: []cassette.Server{server}}, {}} {
		c := open(t, path, options)
		from, to := relay(t, listen(t, c).Servers[0].URL)
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), &mcp.IOTransport{Reader: from, Writer: to}, nil)
		if err != nil {
			t.Fatal(err)
		}
		var result *mcp.CallToolResult
		for _, call := range []*mcp.CallToolParams{
			{Name: "write_file", Arguments: map[string]string{"path": note, "content": "buy milk"}},
			{Name: "read_text_file", Arguments: map[string]string{"path": note}},
		} {
			if result, err = session.CallTool(t.Context(), call); err != nil {
				t.Fatal(err)
			}
		}
		session.Close()
		equal(t, "the text", result.Content[0].(*mcp.TextContent).Text, "buy milk")
		equal(t, "the count of misses", finish(t, c).Missed, 0)
		equal(t, "the real server's having written", os.Remove(note) == nil, options.Mode == cassette.Record)
	}
}
