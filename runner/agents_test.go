package runner_test

import (
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mcpconform/mcpconform/internal/testagents"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

const twoTurns = "basics/two-turns"

// inBubble runs a subtest on a fake clock.
func inBubble(t *testing.T, name string, test func(*testing.T)) {
	t.Run(name, func(t *testing.T) { synctest.Test(t, test) })
}

func paramsOf(agent testagents.Agent) runner.Params {
	return runner.Params{Main: agent, InMemory: true, SkipPreflight: true, Selectors: []string{twoTurns}, Providers: []string{"openai"}}
}

func run(t *testing.T, p runner.Params) *report.Report {
	t.Helper()
	suite, err := runner.Prepare(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	r, err := suite.Run(t.Context(), runner.Watch{})
	if err != nil {
		t.Fatal(err)
	}
	return r
}

func wantResult(t *testing.T, got report.Result, status report.Status, parts ...string) {
	t.Helper()
	if got.Status != status {
		t.Errorf("want %s, got:\n%s", status, got)
	}
	for _, part := range parts {
		if !strings.Contains(got.String(), part) {
			t.Errorf("no %q in:\n%s", part, got)
		}
	}
}

func parse(t *testing.T, id, text string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Parse(id, []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

type input map[string]any

// withInput is the reference with a changed run input.
func withInput(change func(input)) testagents.Agent {
	return func(ctx context.Context, p runner.Process) int {
		in := readInput(p)
		change(in)
		data, _ := json.Marshal(in)
		p.Stdin = bytes.NewReader(data)
		return testagents.Reference(ctx, p)
	}
}

func readInput(p runner.Process) (in input) {
	_ = json.NewDecoder(p.Stdin).Decode(&in)
	return in
}

// speaking always uses one API, at the base URL of its environment.
func speaking(provider string) testagents.Agent {
	return withInput(func(in input) {
		in["provider"] = provider
		delete(in, "endpoint")
	})
}

type roundTripper func(*http.Request) (*http.Response, error)

func (f roundTripper) RoundTrip(r *http.Request) (*http.Response, error) { return f(r) }

// intercepting is the reference, with handle given each request and its body first. A nil answer lets the request go.
func intercepting(handle func(r *http.Request, body string) *http.Response) testagents.Agent {
	return func(ctx context.Context, p runner.Process) int {
		next := p.Transport
		p.Transport = roundTripper(func(r *http.Request) (*http.Response, error) {
			var body []byte
			if r = r.Clone(r.Context()); r.Body != nil {
				body, _ = io.ReadAll(r.Body)
				r.Body = io.NopCloser(bytes.NewReader(body))
			}
			if answer := handle(r, string(body)); answer != nil {
				return answer, nil
			}
			return next.RoundTrip(r)
		})
		return testagents.Reference(ctx, p)
	}
}

func post(ctx context.Context, p runner.Process, url, body string) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, url, strings.NewReader(body))
	if response, err := p.Transport.RoundTrip(request); err == nil {
		_, _ = io.Copy(io.Discard, response.Body)
		response.Body.Close()
	}
}
