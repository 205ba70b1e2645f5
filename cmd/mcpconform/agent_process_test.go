package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpconform/mcpconform/reference"
)

// stuckPeer is a model that calls s__work, and a server that never answers that call. It sends the name of each MCP
// message on seen.
func stuckPeer(seen chan<- string) http.HandlerFunc {
	results := map[string]string{
		"initialize": `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}}}`,
		"tools/list": `{"tools":[{"name":"work"}]}`,
	}
	return func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		if r.URL.Path == "/v1/messages" {
			fmt.Fprint(w, `{"content":[{"type":"tool_use","id":"c","name":"s__work","input":{}}],"stop_reason":"tool_use"}`)
			return
		}
		message := struct {
			ID     json.RawMessage
			Method string
		}{Method: r.Method}
		body, _ := io.ReadAll(r.Body)
		_ = json.Unmarshal(body, &message) // a DELETE has no body
		seen <- message.Method
		w.Header().Set("Mcp-Session-Id", "s1")
		switch {
		case message.Method == "tools/call":
			<-r.Context().Done()
		case results[message.Method] != "":
			fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, message.ID, results[message.Method])
		default:
			w.WriteHeader(http.StatusAccepted)
		}
	}
}

func TestAgentHaltsOnASignal(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows cannot send these signals")
	}
	for _, signal := range []syscall.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP} {
		t.Run(signal.String(), func(t *testing.T) {
			seen := make(chan string, 16)
			peer := httptest.NewServer(stuckPeer(seen))
			defer peer.Close()
			var stdout bytes.Buffer
			agent := exec.CommandContext(t.Context(), "mcpconform", "agent")
			agent.Env, agent.Stdout = []string{"GORACE=atexit_sleep_ms=0"}, &stdout
			agent.Stdin = strings.NewReader(fmt.Sprintf(`{"prompt":"go","endpoint":%q,"mcp":[{"name":"s","url":%[1]q}]}`, peer.URL))
			if err := agent.Start(); err != nil {
				t.Fatal(err)
			}
			go func() {
				_ = agent.Wait() // the exit code is checked below
				close(seen)
			}()
			var traffic []string
			for method := range seen {
				if traffic = append(traffic, method); method == "tools/call" {
					if err := agent.Process.Signal(signal); err != nil {
						t.Error(err)
					}
				}
			}

			var result reference.Result
			err := json.Unmarshal(stdout.Bytes(), &result)
			if code := agent.ProcessState.ExitCode(); err != nil || code != 1 || result.Error != "interrupted" || len(result.Messages) != 3 {
				t.Errorf("exit %d with %s\nwant exit 1, the error \"interrupted\", and a result for the call", code, &stdout)
			}
			want := []string{"initialize", "notifications/initialized", "tools/list", "tools/call", "notifications/cancelled", "DELETE"}
			if diff := cmp.Diff(want, traffic); diff != "" {
				t.Errorf("traffic (-want +got):\n%s", diff)
			}
		})
	}
}

func TestAgentWritesEvents(t *testing.T) {
	model := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, `{"content":[{"type":"text","text":"Hello"}],"stop_reason":"end_turn"}`)
	}))
	defer model.Close()
	const want = `{"kind":"append","message":{"content":"hi","role":"user"},"version":1}
{"kind":"infer","step":1}
{"kind":"append","message":{"content":[{"text":"Hello","type":"text"}],"role":"assistant"}}
`
	for name, prompt := range map[string][]string{"from stdin": nil, "from flags": {"hi"}} {
		t.Run(name, func(t *testing.T) {
			path := filepath.Join(t.TempDir(), "events.jsonl")
			agent := exec.CommandContext(t.Context(), "mcpconform", append([]string{"agent", "--events", path}, prompt...)...)
			agent.Env = []string{"GORACE=atexit_sleep_ms=0", "ANTHROPIC_BASE_URL=" + model.URL, "ANTHROPIC_API_KEY=key-of-the-test"}
			agent.Stdin = strings.NewReader(`{"prompt":"hi","mcp":[]}`)
			if output, err := agent.CombinedOutput(); err != nil {
				t.Fatalf("%v: %s", err, output)
			}

			if got, err := os.ReadFile(path); err != nil || string(got) != want {
				t.Errorf("got (error %v)\n%swant\n%s", err, got, want)
			}
			if info, err := os.Stat(path); err == nil && runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
				t.Errorf("the file has mode %v, want it for its owner alone", info.Mode())
			}
		})
	}
}
