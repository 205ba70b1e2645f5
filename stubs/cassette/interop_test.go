package cassette_test

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/stubs/cassette"
)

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
