package reference_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/reference"
)

// nodeProgram returns the entry point of an npm package from .ci/package.json.
func nodeProgram(t *testing.T, name string) string {
	modules := os.Getenv("MCPCONFORM_NODE_MODULES")
	if modules == "" {
		t.Skip("MCPCONFORM_NODE_MODULES is not set; .ci/interop installs the npm packages and runs this test")
	}
	return filepath.Join(modules, name, "dist", "index.js")
}

func nodeEnviron(t *testing.T) []string {
	return []string{"PATH=" + os.Getenv("PATH"), "HOME=" + t.TempDir()}
}

func officialServer(t *testing.T, name string, args ...string) reference.Server {
	program := nodeProgram(t, "@modelcontextprotocol/server-"+name)
	return reference.Server{Name: name, Command: "node", Args: append([]string{program}, args...)}
}

// listenEverything starts server-everything on an HTTP transport, and returns its origin.
func listenEverything(t *testing.T, transport string) string {
	command := exec.CommandContext(t.Context(), "node", officialServer(t, "everything", transport).Args...)
	free, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := fmt.Sprint(free.Addr().(*net.TCPAddr).Port)
	free.Close()
	command.Env = append(nodeEnviron(t), "PORT="+port)
	stderr, _ := command.StderrPipe() // it fails only once started
	if err := command.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = command.Wait() }) // the test's context has killed it
	for lines := bufio.NewScanner(stderr); lines.Scan(); {
		if strings.HasSuffix(lines.Text(), "on port "+port) {
			go io.Copy(io.Discard, stderr) //nolint:errcheck // it ends with the process
			return "http://127.0.0.1:" + port
		}
	}
	t.Fatal("server-everything exited before it listened")
	return ""
}

func checkContain(t *testing.T, got []string, want ...string) {
	t.Helper()
	if len(got) != len(want) {
		t.Fatalf("got %d texts, want %d: %q", len(got), len(want), got)
	}
	for i := range want {
		if !strings.Contains(got[i], want[i]) || strings.HasPrefix(got[i], "!") != strings.HasPrefix(want[i], "!") {
			t.Errorf("text %d is %q, want it to hold %q", i+1, got[i], want[i])
		}
	}
}

func answering(result string) reference.Handler {
	return func(context.Context, string, json.RawMessage) (json.RawMessage, error) {
		return json.RawMessage(result), nil
	}
}

func TestInteropEverything(t *testing.T) {
	for name, start := range map[string]func(*testing.T) reference.Server{
		"stdio": func(t *testing.T) reference.Server { return officialServer(t, "everything", "stdio") },
		"streamable": func(t *testing.T) reference.Server {
			return reference.Server{Name: "everything", URL: listenEverything(t, "streamableHttp") + "/mcp"}
		},
		"sse": func(t *testing.T) reference.Server {
			return reference.Server{Name: "everything", URL: listenEverything(t, "sse") + "/sse", Transport: "sse"}
		},
	} {
		t.Run(name, func(t *testing.T) {
			server := start(t)
			t.Run("tools", func(t *testing.T) { useEverythingTools(t, server) })
			t.Run("handlers", func(t *testing.T) { serveEverythingRequests(t, server) })
		})
	}
}

func useEverythingTools(t *testing.T, server reference.Server) {
	model := script(
		use("everything__get-sum", `{"a":2,"b":3}`)+","+use("everything__echo", `{"message":"héllo\n✓"}`),
		use("everything__get-structured-content", `{"location":"Chicago"}`),
		use("everything__get-tiny-image", `{}`),
		use("everything__get-resource-links", `{"count":1}`),
		use("everything__get-sum", `{"a":"two"}`),
		say("done"))
	result := complete(t, reference.Host{Environ: nodeEnviron(t)}, model, server)
	checkContain(t, toolResults(result),
		"The sum of 2 and 3 is 5.", "Echo: héllo\n✓", `{"conditions":`, "media_type:image/png", "[resource_link demo://", "!MCP error -32602")
}

func serveEverythingRequests(t *testing.T, server reference.Server) {
	progress := &journal{}
	host := reference.Host{
		Environ:         nodeEnviron(t),
		Roots:           []string{"file:///project"},
		Sampling:        answering(`{"role":"assistant","model":"m","content":{"type":"text","text":"sampled by the host"}}`),
		FormElicitation: answering(`{"action":"accept","content":{"name":"Ada"}}`),
		URLElicitation:  answering(`{"action":"accept"}`),
		Progress:        func(server string, _ json.RawMessage) { progress.add(server) },
	}
	model := script(
		use("everything__trigger-long-running-operation", `{"duration":0.1,"steps":2}`),
		use("everything__get-roots-list", `{}`),
		use("everything__trigger-sampling-request", `{"prompt":"hello"}`),
		use("everything__trigger-elicitation-request", `{}`),
		use("everything__trigger-url-elicitation", `{"url":"https://example.test/consent"}`),
		say("done"))
	result := complete(t, host, model, server)
	checkContain(t, toolResults(result), "completed", "file:///project", "sampled by the host", "Ada", `"action": "accept"`)
	check(t, "progress", progress.all(), []string{"everything", "everything"})
}

func TestInteropFilesystemAndMemory(t *testing.T) {
	folder := t.TempDir()
	files, memory := officialServer(t, "filesystem", folder), officialServer(t, "memory")
	memory.Env = map[string]string{"MEMORY_FILE_PATH": filepath.Join(folder, "memory.jsonl")}
	path := func(name string) string { return fmt.Sprintf("%q", filepath.Join(folder, name)) }
	model := script(
		use("filesystem__write_file", `{"path":`+path("note.txt")+`,"content":"Ada likes tea"}`)+","+
			use("memory__create_entities", `{"entities":[{"name":"Ada","entityType":"person","observations":["likes tea"]}]}`),
		use("memory__search_nodes", `{"query":"tea"}`),
		use("filesystem__read_text_file", `{"path":`+path("memory.jsonl")+`}`),
		use("filesystem__read_text_file", `{"path":`+path("absent.txt")+`}`),
		say("done"))
	result := complete(t, reference.Host{Environ: nodeEnviron(t)}, model, files, memory)

	checkContain(t, toolResults(result), "Successfully wrote", `"name":"Ada"`, `"observations":["likes tea"]`, "likes tea", "!ENOENT")
	note, _ := os.ReadFile(filepath.Join(folder, "note.txt"))
	check(t, "note.txt", string(note), "Ada likes tea")
}
