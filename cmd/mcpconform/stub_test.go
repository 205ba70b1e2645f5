package main

import (
	"context"
	"encoding/json"
	"io"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// stubSession runs stub in process, and connects the official SDK's client to it.
func stubSession(t *testing.T, overHTTP bool, args ...string) *mcp.ClientSession {
	t.Helper()
	ctx, interrupt := context.WithCancel(context.Background())
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	root, ended := newRootCommand(), make(chan error, 1)
	if overHTTP {
		args = append(args, "--listen", "0")
	}
	root.SetArgs(append([]string{"stub"}, args...))
	root.SetIn(stdin)
	root.SetOut(stdout)
	go func() {
		err := root.ExecuteContext(ctx)
		stdout.CloseWithError(err)
		ended <- err
	}()
	t.Cleanup(func() {
		interrupt()
		if err := <-ended; err != nil {
			t.Error(err)
		}
	})
	var way mcp.Transport = &mcp.IOTransport{Reader: fromServer, Writer: toServer}
	if overHTTP {
		var first struct{ URL string }
		if err := json.NewDecoder(fromServer).Decode(&first); err != nil {
			t.Fatal(err)
		}
		way = &mcp.StreamableClientTransport{Endpoint: first.URL}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), way, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func wantStubText(t *testing.T, session *mcp.ClientSession, tool, args, want string) {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		t.Fatal(err)
	}
	if got := result.Content[0].(*mcp.TextContent).Text; got != want {
		t.Errorf("%s: got %s, want %s", tool, got, want)
	}
}

func TestStubKeepsItsRegistryAcrossTransports(t *testing.T) {
	inEmptyProject(t, nil)
	wantStubText(t, stubSession(t, false, "relay", "--registry", "daemons.json"), "add_daemon", `{"name":"lab","offer":"pair:lab"}`, "paired lab")
	wantStubText(t, stubSession(t, true, "relay", "--registry", "daemons.json"), "list_daemons", `{}`, `{"daemons":["lab","local"]}`)
}

func TestStubServesAScenariosServer(t *testing.T) {
	inEmptyProject(t, servedFiles)
	wantStubText(t, stubSession(t, true, "add.yaml", "--server", "local"), "echo", `{}`, "hello")
}

func TestFilterOfTheManualBlocksInStubAndRun(t *testing.T) {
	page, err := os.ReadFile("../../docs/stateful-servers.md")
	if err != nil {
		t.Fatal(err)
	}
	if runtime.GOOS == "windows" {
		t.Skip("the filter is a shell script")
	}
	_, script, _ := strings.Cut(string(page), "```sh\n#!")
	script, _, _ = strings.Cut(script, "```")
	inEmptyProject(t, nil)
	folder := t.TempDir()
	if err := os.WriteFile(folder+"/10-keep", []byte("#!"+script), 0o700); err != nil {
		t.Fatal(err)
	}
	const blocked = "call blocked by filter 10-keep: nothing is removed here"
	wantStubText(t, stubSession(t, false, "batch", "--filters", folder), "remove", `{"key":"a"}`, blocked)
	invoke(t, "run", "stateful/batch-undo", "--provider", "openai", "--filters", folder).want(exitFailed, "--filters "+folder)
}

func TestStubUsage(t *testing.T) {
	inEmptyProject(t, servedFiles)
	invoke(t, "stub").want(exitUnable, "stub needs one of relay, batch or a scenario")
	invoke(t, "stub", "add.yaml").want(exitUnable, "choose one with --server")
	invoke(t, "stub", "add.yaml", "--server", "clac").want(exitUnable, `did you mean "calc"?`)
	invoke(t, "stub", "chat.yaml").want(exitUnable, "chat.yaml has no server")
	invoke(t, "stub", "batch", "--registry", "x.json").want(exitUnable, "--registry needs a relay")
	invoke(t, "stub", "relay", "--registry", "chat.yaml").want(exitUnable, "is left as it is: chat.yaml:1:")
	invoke(t, "stub", "batch", "--filters", "absent").want(exitUnable, "--filters: reading the filters")
	invoke(t, "stub", "batch", "--listen", "port").want(exitUnable, "--listen")
}
