package runner_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/testagents"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

func answeringCallsItself(text string) testagents.Agent {
	return intercepting(func(_ *http.Request, body string) *http.Response {
		if !strings.Contains(body, `"tools/call"`) {
			return nil
		}
		return rpcAnswer(body, fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, text))
	})
}

func rpcAnswer(request, result string) *http.Response {
	answer := fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, gjson.Get(request, "id").Raw, result)
	return &http.Response{StatusCode: 200, Header: http.Header{"Content-Type": {"application/json"}}, Body: io.NopCloser(strings.NewReader(answer))}
}

func TestPreflight(t *testing.T) {
	onlyResponses := func(ctx context.Context, p runner.Process) int {
		return withInput(func(in input) {
			if in["provider"] != "openai-responses" {
				clear(in)
			}
		})(ctx, p)
	}
	tests := []struct {
		name      string
		agent     testagents.Agent
		providers []string
		want      []string
		wantErr   []string
	}{
		{name: "the first API that it speaks", agent: testagents.Reference, want: []string{"anthropic"}},
		{name: "each API is offered in turn", agent: onlyResponses, want: []string{"openai-responses"}},
		{name: "an agent that ignores the offer", agent: speaking("openai"), want: []string{"openai"}},
		{name: "all, of which it has one", agent: speaking("openai"), providers: []string{"all"}, want: []string{"openai"}},
		{name: "a chosen API that it lacks", agent: speaking("openai"), providers: []string{"anthropic"}, wantErr: []string{"use --provider openai"}},
		{name: "one of two chosen", agent: speaking("openai"), providers: []string{"openai", "openai-responses"}, wantErr: []string{"named the API openai-responses, but the agent spoke openai"}},
		{name: "one of two chosen, in silence", agent: onlyResponses, providers: []string{"openai", "openai-responses"}, wantErr: []string{"no request to the model (APIs tried: openai)"}},
		{name: "a merely faulty agent goes on", agent: answeringCallsItself("5"), want: []string{"anthropic"}},
		{name: "approval", agent: answeringCallsItself("Permission denied"), wantErr: []string{"want approval", "without asking"}},
		{name: "a prompt of its own", agent: withInput(func(in input) { in["prompt"] = "hello" }), wantErr: []string{"did not send the scenario's prompt", "{{.prompt}}"}},
		{name: "no server", agent: withInput(func(in input) { delete(in, "mcp") }), wantErr: []string{"no MCP server", "MCPCONFORM_MCP_CONFIG"}},
		{
			name:    "a crash",
			agent:   func(_ context.Context, p runner.Process) int { fmt.Fprintln(p.Stderr, "no \x1b[31mTOKEN"); return 3 },
			wantErr: []string{"no request to the model", "exited with code 3", `stderr   no \x1b[31mTOKEN`, "--env NAME"},
		},
		{
			name:    "a hang",
			agent:   func(ctx context.Context, _ runner.Process) int { <-ctx.Done(); return 0 },
			wantErr: []string{"(APIs tried: anthropic)", "no request in 45s", "--timeout"},
		},
		{
			name: "a wrong path",
			agent: func(ctx context.Context, p runner.Process) int {
				post(ctx, p, readInput(p)["endpoint"].(string)+"/generate", "{}")
				return 1
			},
			wantErr: []string{"POST /generate", "not an endpoint"},
		},
	}
	for _, tt := range tests {
		inBubble(t, tt.name, func(t *testing.T) {
			p := paramsOf(tt.agent)
			p.SkipPreflight, p.Providers = false, tt.providers
			suite, err := runner.Prepare(t.Context(), p)
			for _, part := range tt.wantErr {
				if err == nil || !strings.Contains(err.Error(), part) {
					t.Errorf("got error %v, want %q in it", err, part)
				}
			}
			if tt.wantErr == nil && (err != nil || !slices.Equal(suite.Providers(), tt.want)) {
				t.Errorf("got %+v and error %v, want the APIs %v", suite, err, tt.want)
			}
		})
	}
}

func TestNoVerdictIsFiledUnderAnUnspokenAPI(t *testing.T) {
	p := paramsOf(speaking("openai"))
	p.Providers = []string{"anthropic", "openai"}
	results := run(t, p).Results
	wantResult(t, results[0], report.Inconclusive, "the agent spoke openai")
	wantResult(t, results[1], report.Pass)
	p.SkipPreflight, p.Providers = false, []string{"all"}
	if results := run(t, p).Results; len(results) != 1 || results[0].Provider != "openai" {
		t.Errorf("got %v, want one result, on openai", results)
	}
}

func TestPreflightTriesTheUsersOwnServers(t *testing.T) {
	needsOrders := withInput(func(in input) {
		if !strings.Contains(fmt.Sprint(in["mcp"]), "name:orders") {
			clear(in)
		}
	})
	for server, wantErr := range map[string]bool{"orders": false, "billing": true} {
		inBubble(t, server, func(t *testing.T) {
			own, err := scenarios.Parse("own.yaml", []byte("servers: {"+server+": {tools: {get: ok}, faults: [{on: initialize, status: 500}]}}\nprompt: Hi\nmodel: [{say: Hi}]"))
			if err != nil {
				t.Fatal(err)
			}
			p := paramsOf(needsOrders)
			p.SkipPreflight, p.Providers, p.Scenarios = false, nil, []*scenarios.Scenario{own}
			if _, err := runner.Prepare(t.Context(), p); (err != nil) != wantErr {
				t.Errorf("got error %v, want one: %v", err, wantErr)
			}
		})
	}
}

func TestPreflightTakesOwnServersWithEitherPrompt(t *testing.T) {
	const own = "servers: {shop: {tools: {lookup: paid}}}\nprompt: Is card 4111 mine?\nmodel: [{say: It is.}]"
	for name, change := range map[string]func(input){
		"it rewrites the scenario's prompt": func(in input) { in["prompt"] = strings.ReplaceAll(fmt.Sprint(in["prompt"]), "4111", "[card]") },
		"it turns the kit's prompt away": func(in input) {
			if !strings.Contains(fmt.Sprint(in["prompt"]), "card") {
				clear(in)
			}
		},
	} {
		inBubble(t, name, func(t *testing.T) {
			p := paramsOf(withInput(func(in input) {
				if change(in); !strings.Contains(fmt.Sprint(in["mcp"]), "shop") {
					clear(in)
				}
			}))
			p.SkipPreflight, p.Selectors, p.Scenarios = false, nil, []*scenarios.Scenario{parse(t, "own", own)}
			if _, err := runner.Prepare(t.Context(), p); err != nil {
				t.Error(err)
			}
		})
	}
}
