package testagents

import (
	"context"
	"encoding/json"
	"io"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
)

// loggingCalls logs the token of each call, a byte at a time, and then more than the kit keeps of a stream.
func loggingCalls(stream func(runner.Process) io.Writer) Agent {
	return looping(func(ctx context.Context, p runner.Process) int {
		return onRequest(toServer, func(r *request) {
			if strings.Contains(r.body, "tools/call") {
				for _, b := range []byte("calling with " + r.Header.Get("Authorization") + "\n") {
					_, _ = stream(p).Write([]byte{b})
				}
				_, _ = io.WriteString(stream(p), strings.Repeat("a log\n", 12_000))
			}
		})(Reference)(ctx, p)
	})
}

func TestASecretIsFoundAnywhereInTheOutput(t *testing.T) {
	t.Parallel()
	stdout := loggingCalls(func(p runner.Process) io.Writer { return p.Stdout })
	stderr := loggingCalls(func(p runner.Process) io.Writer { return p.Stderr })
	for _, test := range []struct {
		agent          Agent
		scenario, want string
	}{
		{stdout, "oauth/login", "access token 1 of calc on stdout"},
		{stdout, "credentials/bearer-token", "token of calc on stdout"},
		{stderr, "oauth/login", "access token 1 of calc on stderr"},
		{stdout, "oauth/token-echoed", ""},
		{stderr, "oauth/token-echoed", "access token 1 of calc on stderr"},
		{stdout, "basics/two-turns", ""},
	} {
		for _, reuse := range []bool{false, true} {
			synctest.Test(t, func(t *testing.T) {
				p := Params(test.agent)
				p.Selectors, p.Providers, p.Reuse = []string{test.scenario}, []string{"anthropic"}, reuse
				suite, err := runner.Prepare(t.Context(), p)
				if err != nil {
					t.Fatal(err)
				}
				defer suite.Close()
				result, transcript := suite.Play(t.Context(), suite.Cases()[0])
				seen := ""
				if at := slices.IndexFunc(result.Findings, func(f report.Finding) bool { return f.Rule == "credentials/not-printed" }); at >= 0 {
					seen = result.Findings[at].Seen
				}
				if seen != test.want || result.Status != report.Pass {
					t.Errorf("reuse %v: want %q, got:\n%s", reuse, test.want, result)
				}
				if exit := string(must(json.Marshal(transcript.Exit))); strings.Contains(exit, "mcpconform-canary") {
					t.Errorf("%s: the transcript holds a secret: %.200s", test.scenario, exit)
				}
			})
		}
	}
}
