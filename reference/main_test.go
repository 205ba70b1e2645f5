package reference_test

import (
	"context"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/mcpconform/mcpconform/reference"
)

// roles are the programs that this test binary can be started as, by its first argument.
var roles = map[string]func(args []string){
	"stdio-server":       serveStdio,
	"sdk-server":         serveSDKStdio,
	"conformance-client": runConformanceClient,
}

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && roles[os.Args[1]] != nil {
		roles[os.Args[1]](os.Args[2:])
		return
	}
	os.Exit(m.Run())
}

// self is this test binary as a stdio server.
func self(name string, args ...string) reference.Server {
	path, _ := os.Executable() // if it is not known, the test fails on an empty command
	// Under the race detector a process waits a second before it exits.
	return reference.Server{Name: name, Command: path, Args: args, Env: map[string]string{"GORACE": "atexit_sleep_ms=0"}}
}

// direct is a transport that calls a handler.
type direct struct{ http.Handler }

func (d direct) RoundTrip(request *http.Request) (*http.Response, error) {
	request = request.Clone(request.Context())
	if request.Host = request.URL.Host; request.Body == nil {
		request.Body = http.NoBody
	}
	recorder := httptest.NewRecorder()
	d.ServeHTTP(recorder, request)
	return recorder.Result(), nil
}

// runWith runs the agent on servers, with a model that needs no network.
func runWith(ctx context.Context, host reference.Host, model http.Handler, in reference.Input) (reference.Result, error) {
	host.Fetchers = map[string]http.RoundTripper{"model:": direct{model}}
	in.Prompt, in.Endpoint = "go", "model://script"
	return host.Run(ctx, in)
}

// complete is runWith for a run that must end well, with all its servers ready.
func complete(t *testing.T, host reference.Host, model http.Handler, servers ...reference.Server) reference.Result {
	t.Helper()
	result, err := runWith(t.Context(), host, model, reference.Input{MCP: servers, RequestTimeoutMs: 60_000})
	if err != nil || result.Stop != "end_turn" {
		t.Fatalf("the run ended with %q: %v%s", result.Stop, err, result.Error)
	}
	for _, server := range result.Servers {
		if server.Phase != "ready" {
			t.Fatalf("server %s is in phase %s: %s", server.Name, server.Phase, server.Error)
		}
	}
	return result
}
