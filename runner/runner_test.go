package runner_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/mcpconform/mcpconform/internal/testagents"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

const hello = "prompt: hi\nmodel: [{say: hello}]\n"

func TestPrepareRefuses(t *testing.T) {
	for want, change := range map[string]func(*runner.Params){
		`unknown level "behavior"; did you mean "behaviour"?`: func(p *runner.Params) { p.Level = "behavior" },
		`unknown provider "antropic"; did you mean`:           func(p *runner.Params) { p.Providers = []string{"antropic"} },
		`unknown feature "streams"; did you mean "stream"?`:   func(p *runner.Params) { p.Features = []string{"streams"} },
		"--update needs --golden":                             func(p *runner.Params) { p.Update = true },
		"add --update to write it":                            func(p *runner.Params) { p.Golden = filepath.Join(t.TempDir(), "none") },
		"this is a file, not a folder":                        func(p *runner.Params) { p.Out = "runner.go" },
		"no shard 3/2":                                        func(p *runner.Params) { p.Shard = report.Shard{Index: 3, Count: 2} },
		"shard 2/2 is empty":                                  func(p *runner.Params) { p.Shard = report.Shard{Index: 2, Count: 2} },
		"one of Main, Command and Launch":                     func(p *runner.Params) { p.Command = []string{"agent"} },
		"no scenario, file or folder matches":                 func(p *runner.Params) { p.Selectors = []string{"zzz"} },
		`:3: holds names "calls/run-onc", which is no rule; did you mean "calls/run-once"?`: func(p *runner.Params) {
			p.Scenarios = []*scenarios.Scenario{parse(t, "mine", hello+"expect: {holds: calls/run-onc}")}
		},
	} {
		p := paramsOf(testagents.Reference)
		change(&p)
		if _, err := runner.Prepare(t.Context(), p); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got error %v, want %q in it", err, want)
		}
	}
}

func TestSkipsSayWhy(t *testing.T) {
	p := paramsOf(testagents.Reference)
	p.Selectors, p.Scenarios = nil, []*scenarios.Scenario{
		parse(t, "a", hello+"input: {stream: true}"), parse(t, "b", hello+"providers: anthropic"), parse(t, "c", hello+"exactOnly: true"),
	}
	r := run(t, p)
	for n, want := range []string{"--features stream", "only on anthropic", "--level exact"} {
		wantResult(t, r.Results[n], report.Skip, want)
	}
	if r.ExitCode() != 2 {
		t.Errorf("a run of skips exits with %d, want 2", r.ExitCode())
	}
}

func TestShardsPartitionTheSuiteInAnyOrder(t *testing.T) {
	names := func(p runner.Params) (names []string) {
		suite, err := runner.Prepare(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		for _, c := range suite.Cases() {
			names = append(names, c.Scenario.ID+" "+c.Provider)
		}
		return slices.Sorted(slices.Values(names))
	}
	p := testagents.Params(testagents.Reference)
	for n := range 7 {
		p.Scenarios = append(p.Scenarios, parse(t, fmt.Sprint("s", n), hello))
	}
	whole := names(p)
	var joined []string
	for index := 1; index <= 4; index++ {
		p.Shard = report.Shard{Index: index, Count: 4}
		slices.Reverse(p.Scenarios)
		part := names(p)
		if joined = append(joined, part...); len(part) != len(whole)/4 && len(part) != len(whole)/4+1 {
			t.Errorf("shard %d has %d of %d cases", index, len(part), len(whole))
		}
	}
	if slices.Sort(joined); !slices.Equal(joined, whole) {
		t.Errorf("the shards hold %v, want %v", joined, whole)
	}
}

func TestOwnGoldensCatchARegression(t *testing.T) {
	prompted := func(system string) testagents.Agent {
		return withInput(func(in input) { in["system"] = system })
	}
	p := paramsOf(prompted("Today is 2026-03-01. Be brief."))
	p.Level, p.Golden = "exact", t.TempDir()
	wantResult(t, run(t, p).Results[0], report.Inconclusive, "no exact golden")
	p.Update = true
	wantResult(t, run(t, p).Results[0], report.Pass)
	p.Update, p.Main = false, prompted("Today is 2027-11-30. Be brief.")
	wantResult(t, run(t, p).Results[0], report.Pass)
	p.Main = prompted("Today is 2027-11-30. Be wordy.")
	wantResult(t, run(t, p).Results[0], report.Fail, "golden/exact", "wordy")
}

func TestExactGoldenKeepsTheFormerDefaultModel(t *testing.T) {
	for model, want := range map[string]report.Status{"gpt-4.1": report.Pass, "gpt-4o": report.Fail} {
		p := paramsOf(testagents.Reference)
		p.Level, p.Golden, p.Update, p.Model = "exact", t.TempDir(), true, model
		run(t, p)
		p.Update, p.Model = false, ""
		if result := run(t, p).Results[0]; result.Status != want {
			t.Errorf("a golden written with %s: got %s, want %s", model, result, want)
		}
	}
}

func TestUpdateBlessesNoFailure(t *testing.T) {
	p := paramsOf(answeringCallsItself("5"))
	p.Level, p.Golden, p.Update = "exact", t.TempDir(), true
	wantResult(t, run(t, p).Results[0], report.Fail)
	p.Selectors, p.Main = []string{"paging/two-pages"}, intercepting(func(_ *http.Request, body string) *http.Response {
		if !strings.Contains(body, `"cursor"`) {
			return nil
		}
		return rpcAnswer(body, `{"tools":[]}`)
	})
	wantResult(t, run(t, p).Results[0], report.Fail)
	if written, err := os.ReadDir(p.Golden); err != nil || len(written) > 0 {
		t.Errorf("the folder holds %v (error %v), want nothing", written, err)
	}
}

func TestSlowAgentGetsASecondTry(t *testing.T) {
	for _, test := range []struct {
		name   string
		pause  time.Duration
		hangAt int32
		starts int32
		want   report.Status
		part   string
	}{
		{"slow", time.Second, 0, 2, report.Pass, ""},
		{"too slow", 5 * time.Second, 0, 2, report.Inconclusive, "still making progress"},
		{"hangs early", time.Second, 5, 1, report.Fail, "still running 30s"},
		{"hangs late", time.Second, 25, 2, report.Fail, "still running 2m0s"},
	} {
		for _, alone := range []bool{true, false} {
			inBubble(t, test.name, func(t *testing.T) {
				var starts atomic.Int32
				p := paramsOf(func(ctx context.Context, p runner.Process) int {
					starts.Add(1)
					var steps atomic.Int32
					return intercepting(func(r *http.Request, _ string) *http.Response {
						if pause := test.pause; strings.HasSuffix(r.URL.Path, "/completions") {
							if steps.Add(1) == test.hangAt {
								pause = time.Hour
							}
							select {
							case <-time.After(pause):
							case <-ctx.Done():
							}
						}
						return nil
					})(ctx, p)
				})
				p.Features, p.Selectors, p.Scenarios = []string{"max-steps"}, nil, []*scenarios.Scenario{parse(t, "long", `
servers: {ci: {tools: {status: pending}}}
prompt: wait for the build
input: {maxSteps: 99}
model: [{call: {tool: ci/status, args: {n: "${step}"}}, repeat: 35}, {say: built}]`)}
				var result report.Result
				if suite, err := runner.Prepare(t.Context(), p); err != nil {
					t.Fatal(err)
				} else if alone {
					result, _ = suite.Play(t.Context(), suite.Cases()[0])
				} else {
					result = run(t, p).Results[0]
				}
				if wantResult(t, result, test.want, test.part); starts.Load() != test.starts {
					t.Errorf("the agent was started %d times, want %d", starts.Load(), test.starts)
				}
			})
		}
	}
}

func TestAtMostExcusesNoExactDifference(t *testing.T) {
	p := paramsOf(withInput(func(in input) { in["maxTokens"] = 99 }))
	p.Selectors = []string{"sessions/always-expired"}
	wantResult(t, run(t, p).Results[0], report.Pass)
	p.Level = "exact"
	wantResult(t, run(t, p).Results[0], report.Fail, "must golden/exact", "expected  nothing beyond what the golden lists", "max_completion_tokens 99")
}

func TestKeptTranscriptHoldsNoKeyAndIsJudgedAlike(t *testing.T) {
	const secret = "a-real-token-123"
	p := paramsOf(intercepting(func(r *http.Request, _ string) *http.Response {
		r.Header.Del("Mcp-Session-Id")
		r.Header.Set("X-Trace", secret)
		return nil
	}))
	p.Out, p.Env = t.TempDir(), []string{"MY_TOKEN=" + secret}
	result := run(t, p).Results[0]
	wantResult(t, result, report.Fail, "mcp/sends-session-id", "--env MY_TOKEN ")
	data, err := os.ReadFile(filepath.Join(result.Out, "openai.json"))
	if text := string(data) + fmt.Sprintf("%+v", []any{result.Traffic, result.Conversation}); err != nil || strings.Contains(text, secret) || strings.Contains(text, sim.CanaryPrefix) {
		t.Fatalf("a key was kept (error %v):\n%s", err, text)
	}
	transcript, err := sim.DecodeTranscript("kept", data)
	if err != nil {
		t.Fatal(err)
	}
	if again := runner.Check("kept", transcript, false); again.Findings[0].Message != result.Findings[0].Message {
		t.Errorf("judged again it is\n%s\nwant\n%s", again, result)
	}
}

func TestBadAgentsGetAVerdict(t *testing.T) {
	tests := []struct {
		name  string
		agent testagents.Agent
		want  string
	}{
		{"hangs in mid-scenario", intercepting(func(r *http.Request, body string) *http.Response {
			if strings.Contains(body, "tools/call") {
				<-r.Context().Done()
			}
			return nil
		}), "still running 30s after its first request"},
		{"panics", func(context.Context, runner.Process) int { panic("boom") }, "panic: boom"},
		{"floods stdout", func(ctx context.Context, p runner.Process) int {
			for block := make([]byte, 1<<20); ctx.Err() == nil; {
				_, _ = p.Stdout.Write(block)
			}
			return 0
		}, "more than 32 MiB to stdout"},
		{"sends broken JSON", func(ctx context.Context, p runner.Process) int {
			post(ctx, p, readInput(p)["endpoint"].(string)+"/chat/completions", `{"messages": [`)
			return 0
		}, "provider/body-is-json"},
		{"loops on requests", func(ctx context.Context, p runner.Process) int {
			for url := readInput(p)["endpoint"].(string) + "/models"; ctx.Err() == nil; {
				post(ctx, p, url, "")
			}
			return 0
		}, "more than 20000 requests"},
		{"exits when a request is refused for its size", func(ctx context.Context, p runner.Process) int {
			post(ctx, p, readInput(p)["endpoint"].(string)+"/chat/completions", strings.Repeat(" ", 65<<20))
			return 1
		}, "a request of more than 64 MiB"},
		{"floods with large requests", func(ctx context.Context, p runner.Process) int {
			url := readInput(p)["endpoint"].(string) + "/models"
			for _, mebibytes := range []int{17, 17, 1, 65} {
				post(ctx, p, url, strings.Repeat(" ", mebibytes<<20))
			}
			return 1
		}, "the record is cut short; its last request was exchange 2,"},
	}
	for _, tt := range tests {
		inBubble(t, tt.name, func(t *testing.T) {
			result := run(t, paramsOf(tt.agent)).Results[0]
			if result.Status != report.Fail || !strings.Contains(result.String()+result.Stderr, tt.want) {
				t.Errorf("want a failure with %q, got:\n%s", tt.want, result)
			}
		})
	}
}

func TestSlowStartDoesNotCountAgainstTheScenario(t *testing.T) {
	inBubble(t, "40 s, then 20 s", func(t *testing.T) {
		result := run(t, paramsOf(func(ctx context.Context, p runner.Process) int {
			<-time.After(40 * time.Second)
			defer func() { <-time.After(20 * time.Second) }()
			return testagents.Reference(ctx, p)
		})).Results[0]
		wantResult(t, result, report.Pass)
	})
}

func TestRunEndsEarly(t *testing.T) {
	for _, interrupt := range []bool{true, false} {
		p := paramsOf(testagents.Reference)
		p.Providers, p.Jobs = nil, 1
		ctx, cancel := context.WithCancel(t.Context())
		suite, err := runner.Prepare(ctx, p)
		if err != nil {
			t.Fatal(err)
		}
		r, err := suite.Run(ctx, runner.Watch{Finished: func(report.Result) bool {
			if interrupt {
				cancel()
			}
			return !interrupt
		}})
		cancel()
		if err != nil || len(r.Results) != 1 || r.Interrupted != interrupt {
			t.Errorf("got %d results, interrupted %t, error %v; want 1 and %t", len(r.Results), r.Interrupted, err, interrupt)
		}
	}
}

func TestSchemaThatRefersToItselfIsJudged(t *testing.T) {
	inBubble(t, "a call past the cap, which is not sent", func(t *testing.T) {
		p := paramsOf(testagents.Reference)
		p.Features, p.Selectors, p.Scenarios = []string{"max-steps"}, nil, []*scenarios.Scenario{parse(t, "circle", `
servers: {calc: {tools: {add: {schema: {type: object, properties: {n: {$ref: "#/properties/n"}}}}}}}
prompt: add
input: {maxSteps: 1}
model: [{call: {tool: calc/add, args: {n: 1}}, insist: true, repeat: 2}, {say: done}]`)}
		wantResult(t, run(t, p).Results[0], report.Pass)
	})
}

func TestBuiltinScenarioWithoutExactGoldenIsNotJudgedExactly(t *testing.T) {
	p := paramsOf(withInput(func(input) {}))
	p.Selectors, p.Level = []string{"basics/no-call"}, "exact"
	suite, err := runner.Prepare(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	c := suite.Cases()[0]
	result, _ := suite.Play(t.Context(), c)
	wantResult(t, result, report.Pass)

	defer func(id string) { c.Scenario.ID = id }(c.Scenario.ID)
	c.Scenario.ID = "basics/has-no-golden"
	result, _ = suite.Play(t.Context(), c)
	wantResult(t, result, report.Inconclusive, "no built-in exact golden")
}

func TestSecondTriesThatWaitOverlap(t *testing.T) {
	const backoff = `{prompt: hi, model: [{say: hello, faults: [{status: 429, retryAfter: 50s}]}]}`
	for jobs, limits := range map[int][2]time.Duration{0: {0, 100 * time.Second}, 1: {150 * time.Second, time.Hour}} {
		inBubble(t, fmt.Sprint("jobs ", jobs), func(t *testing.T) {
			p := paramsOf(testagents.Reference)
			p.Jobs, p.Selectors = jobs, nil
			p.Scenarios = []*scenarios.Scenario{parse(t, "a", backoff), parse(t, "b", backoff), parse(t, "c", backoff)}
			began := time.Now()
			for _, result := range run(t, p).Results {
				wantResult(t, result, report.Pass)
			}
			if took := time.Since(began); took < limits[0] || took > limits[1] {
				t.Errorf("three waits of 50 s took %s on the fake clock, want from %s to %s", took, limits[0], limits[1])
			}
		})
	}
}
