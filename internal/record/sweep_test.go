package record_test

import (
	"bytes"
	"context"
	"encoding/json"
	"flag"
	"io"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/record"
	"github.com/mcpconform/mcpconform/reference"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette"
)

var all = flag.Bool("all", false, "record every built-in scenario on every API, and not a sample")

var providers = []string{"anthropic", "openai", "openai-responses", "gemini", "bedrock"}

func referenceMain(ctx context.Context, p runner.Process) int {
	return reference.Main(ctx, reference.Process{Stdin: p.Stdin, Stdout: p.Stdout, Stderr: p.Stderr, Environ: p.Environ, Transport: p.Transport})
}

func play(t *testing.T, main func(context.Context, runner.Process) int, c runner.Case) (report.Result, *sim.Transcript) {
	t.Helper()
	suite, err := runner.Prepare(t.Context(), runner.Params{
		Main: main, Scenarios: []*scenarios.Scenario{c.Scenario}, Features: []string{"all"}, InMemory: true, SkipPreflight: true, ExactOnly: true,
	})
	if err != nil {
		t.Fatal(err)
	}
	return suite.Play(t.Context(), c)
}

// recorded is a run of the reference agent through a cassette.
type recorded struct {
	path    string
	input   []byte
	environ []string
	servers []cassette.Server
	stdout  bytes.Buffer
	// live is the verdict on the run itself.
	live report.Result
}

func recordCase(t *testing.T, c runner.Case) *recorded {
	t.Helper()
	r := &recorded{path: filepath.Join(t.TempDir(), "cassette.yaml")}
	r.live, _ = play(t, func(ctx context.Context, p runner.Process) int {
		r.input, _ = io.ReadAll(p.Stdin)
		r.environ = p.Environ
		for _, server := range gjson.GetBytes(r.input, "mcp").Array() {
			if url := server.Get("url").Str; strings.HasPrefix(url, "http") {
				r.servers = append(r.servers, cassette.Server{Name: server.Get("name").Str, URL: url})
			}
		}
		code, _ := r.run(ctx, t, cassette.Options{Mode: cassette.Record, Transport: p.Transport}, io.MultiWriter(p.Stdout, &r.stdout))
		return code
	}, c)
	return r
}

func (r *recorded) run(ctx context.Context, t *testing.T, options cassette.Options, stdout io.Writer) (int, cassette.Summary) {
	options.Servers = r.servers
	c, err := cassette.Open(r.path, options)
	if err != nil {
		t.Error(err)
		return 2, cassette.Summary{}
	}
	code := referenceMain(ctx, runner.Process{Stdin: bytes.NewReader(r.input), Stdout: stdout, Stderr: io.Discard, Environ: r.environ, Transport: c})
	summary, err := c.Close()
	if err != nil {
		t.Error(err)
	}
	return code, summary
}

func load(t *testing.T, name string) *scenarios.Scenario {
	t.Helper()
	loaded, err := scenarios.Load(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return loaded[0]
}

// passesBy reports whether a server's traffic is not the HTTP of one run, which is all that a round tripper can record.
func passesBy(server scenarios.Server) bool {
	return server.Transport == "stdio" || server.Transport == "hook" || server.Dead || server.Relay != nil
}

func sweepCases(t *testing.T) (cases []runner.Case) {
	selectors := []string{"dynamic/two-at-once", "oauth/token-dies-before-reply", "oauth/refresh-keeps-failing", "oauth/step-up-never-granted", "results/cut-between-characters", "server-requests/ping-on-get", "sessions/expires-under-parallel-calls"}
	if *all {
		selectors = nil
	}
	builtin, err := scenarios.Select(selectors)
	if err != nil {
		t.Fatal(err)
	}
	for i, s := range builtin {
		// An agent refuses the inputs of that area before it sends anything, and the one here takes a single prompt.
		if slices.ContainsFunc(s.Servers, passesBy) || strings.HasPrefix(s.ID, "input/") || slices.Contains(s.AllNeeds(), "turns") {
			continue
		}
		for n, provider := range providers {
			if (*all || n == i%len(providers)) && (len(s.Providers) == 0 || slices.Contains(s.Providers, provider)) {
				cases = append(cases, runner.Case{Scenario: s, Provider: provider})
			}
		}
	}
	for _, provider := range providers {
		cases = append(cases, runner.Case{Scenario: load(t, "busy.yaml"), Provider: provider})
	}
	return cases
}

// TestSweep records a right agent, and takes each recording through replay, check and convert.
func TestSweep(t *testing.T) {
	for _, c := range sweepCases(t) {
		t.Run(c.Scenario.ID+"/"+c.Provider, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				r := recordCase(t, c)
				if r.live.Status == report.Fail {
					t.Fatalf("the recorder changed the verdict: %+v", r.live.Findings)
				}
				transcript, err := cassette.ReadTranscript(r.path)
				if err != nil {
					t.Skipf("nothing to judge: %v", err)
				}
				r.checkReplay(t)
				r.checkVerdicts(t, transcript)
				checkConversion(t, transcript, c.Provider)
			})
		})
	}
}

func (r *recorded) checkReplay(t *testing.T) {
	var stdout bytes.Buffer
	_, summary := r.run(t.Context(), t, cassette.Options{Pace: true}, &stdout)
	for _, miss := range summary.Misses[:min(1, len(summary.Misses))] {
		t.Errorf("replay: %s", miss)
	}
	const outcome = "[stop,text,steps]"
	if got, want := gjson.Get(stdout.String(), outcome).Raw, gjson.Get(r.stdout.String(), outcome).Raw; got != want {
		t.Errorf("the replay ended with %.200s, want %.200s", got, want)
	}
}

// checkVerdicts holds that nothing is found which the live run did not show: in the cassette, or in a HAR file of any part of it.
func (r *recorded) checkVerdicts(t *testing.T, whole *sim.Transcript) {
	size := 1
	for _, x := range whole.Exchanges {
		size += x.Request.Body.Len()
	}
	mostCuts := min(12, (256<<10)/size+1)
	files := map[string]*sim.Transcript{"the cassette": whole}
	for n := 0; n < len(whole.Exchanges); n += len(whole.Exchanges)/mostCuts + 1 {
		place := whole.Exchanges[n].Place
		files["a HAR file from "+place] = viaHAR(t, whole.Exchanges[n:])
		files["a HAR file up to "+place] = viaHAR(t, whole.Exchanges[:n+1])
	}
	reported := slices.Clone(r.live.Findings)
	for name, transcript := range files {
		if transcript == nil {
			continue
		}
		for _, f := range runner.Check(name, transcript, false).Findings {
			if !slices.ContainsFunc(reported, func(known report.Finding) bool { return known.Rule == f.Rule }) {
				reported = append(reported, f)
				t.Errorf("check of %s: %s %s: %s (%s)", name, f.Level, f.Rule, f.Message, f.Where)
			}
		}
	}
}

func checkConversion(t *testing.T, transcript *sim.Transcript, provider string) {
	converted, _, err := record.Convert(transcript)
	if err != nil {
		if !strings.Contains(err.Error(), "no whole answer") {
			t.Errorf("convert: %v", err)
		}
		return
	}
	text, err := scenarios.Marshal(converted)
	if err == nil {
		converted, err = scenarios.Parse("converted.yaml", text)
	}
	if err != nil {
		t.Fatalf("convert: %v\n%.3000s", err, text)
	}
	other := providers[(slices.Index(providers, provider)+1)%len(providers)]
	if result, _ := play(t, referenceMain, runner.Case{Scenario: converted, Provider: other}); result.Status != report.Pass {
		findings, _ := json.Marshal(result.Findings)
		t.Errorf("convert: the scenario's status on %s is %s: %s%.600s\n%.1500s", other, result.Status, result.Reason, findings, text)
	}
}
