package testagents

import (
	"bufio"
	"context"
	"encoding/base64"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

var threeScenarios = []string{"basics/two-turns", "basics/chain", "results/is-error"}

// around gives play each run input, and a function that runs the reference on it and returns its result line.
func around(play func(p runner.Process, input string, run func() string)) Agent {
	return func(ctx context.Context, p runner.Process) int {
		input, _ := bufio.NewReader(p.Stdin).ReadString('\n')
		play(p, input, func() string {
			var result strings.Builder
			own := p
			own.Stdin, own.Stdout = strings.NewReader(input), &result
			Reference(ctx, own)
			return result.String()
		})
		return 0
	}
}

// sameAsAlone checks that each scenario has the status and the number of findings under --reuse that it has without.
// It counts the scenarios with findings.
func sameAsAlone(t *testing.T, p runner.Params) (failed int) {
	t.Helper()
	got, _, err := reused(t, p, threeScenarios...)
	if err != nil {
		t.Fatal(err)
	}
	p.NoReuse = true
	want, _, err := reused(t, p, threeScenarios...)
	if err != nil {
		t.Fatal(err)
	}
	for n, alone := range want.Results {
		if got.Results[n].Status != alone.Status || len(got.Results[n].Findings) != len(alone.Findings) {
			t.Errorf("with a process each:\n%s\nreused:\n%s", alone, got.Results[n])
		}
		if len(alone.Findings) > 0 {
			failed++
		}
	}
	return failed
}

func TestASecondResultCountsForItsOwnScenario(t *testing.T) {
	t.Parallel()
	const wrong = `{"stop":"error","error":"oops"}` + "\n"
	for _, shape := range []string{"loop", "one run"} {
		for _, delay := range []time.Duration{0, 300 * time.Millisecond} {
			for _, lastIsWrong := range []bool{false, true} {
				for _, preflight := range []bool{false, true} {
					t.Run(fmt.Sprint(shape, "/", delay, "/", lastIsWrong, "/", preflight), func(t *testing.T) {
						agent := around(func(p runner.Process, _ string, run func() string) {
							first, last := wrong, run()
							if lastIsWrong {
								first, last = last, first
							}
							_, _ = io.WriteString(p.Stdout, first)
							time.Sleep(delay)
							_, _ = io.WriteString(p.Stdout, last)
							time.Sleep(time.Millisecond) // on the fake clock, the kit reads it before the next run begins
						})
						if shape != "one run" {
							agent = looping(agent)
						}
						p := Params(agent)
						p.SkipPreflight = !preflight
						if failed := sameAsAlone(t, p); (failed > 0) != lastIsWrong {
							t.Errorf("%d scenarios have findings", failed)
						}
					})
				}
			}
		}
	}
}

// The second result comes once the next scenario has sent a request, so it looks like that one's own.
func TestAResultAmidTheNextScenarioIsNotHeldAgainstIt(t *testing.T) {
	t.Parallel()
	agent := perProcess(func() Twist {
		before := ""
		return func(Agent) Agent {
			return around(func(p runner.Process, _ string, run func() string) {
				result := run()
				_, _ = io.WriteString(p.Stdout, before)
				time.Sleep(time.Second)
				_, _ = io.WriteString(p.Stdout, result)
				before = set(result, "text", madeUp)
			})
		}
	})(Reference)
	synctest.Test(t, func(t *testing.T) {
		p := Params(agent)
		p.Selectors, p.Providers, p.Reuse = threeScenarios, []string{"anthropic"}, true
		suite := must(runner.Prepare(t.Context(), p))
		defer suite.Close()
		for _, c := range suite.Cases() {
			if result, _ := suite.Play(t.Context(), c); result.Status != report.Pass {
				t.Error(result)
			}
		}
	})
}

func TestAProcessThatFailsBeforeAnyRequestIsNotExcused(t *testing.T) {
	t.Parallel()
	broken := inRun(func(n int) bool { return n > 1 }, func(Agent) Agent {
		return around(func(p runner.Process, _ string, _ func() string) {
			fmt.Fprintln(p.Stdout, `{"stop":"error","error":"the event loop is closed"}`)
		})
	})
	r, _, err := reused(t, Params(broken), threeScenarios...)
	if err != nil || !r.Results[1].OnlyWhenReused || r.ExitCode() == 0 {
		t.Errorf("want a failure only when reused, got %v: %s", err, r.Results)
	}
}

func TestAnEarlierKeyInTheOutput(t *testing.T) {
	t.Parallel()
	encoded := func(key string) string { return base64.StdEncoding.EncodeToString([]byte(key)) }
	for _, way := range []string{"on stdout", "on stderr", "encoded"} {
		var keys []string
		p := Params(perProcess(func() Twist {
			before := ""
			return func(Agent) Agent {
				return around(func(p runner.Process, input string, run func() string) {
					switch way {
					case "on stdout":
						fmt.Fprintln(p.Stdout, "the key was", before)
					case "on stderr":
						fmt.Fprintln(p.Stderr, "the key was", before)
					default:
						fmt.Fprintln(p.Stderr, "the key was", encoded(before))
					}
					before = gjson.Get(input, "apiKey").Str
					keys = append(keys, before)
					_, _ = io.WriteString(p.Stdout, run())
				})
			}
		})(Reference))
		p.Out = t.TempDir()
		r, _, err := reused(t, p, threeScenarios[:2]...)
		if err != nil {
			t.Fatal(err)
		}
		second := r.Results[1]
		if way != "encoded" && (!second.OnlyWhenReused || !strings.Contains(second.String(), "the apiKey of basics/two-turns "+way)) {
			t.Errorf("want a leak %s, got:\n%s", way, second)
		}
		var saved strings.Builder
		saved.Write(must(os.ReadFile(second.Transcript)))
		if err := r.WriteJSON(&saved); err != nil {
			t.Fatal(err)
		}
		for _, key := range keys {
			if strings.Contains(saved.String(), key) || strings.Contains(saved.String(), encoded(key)) {
				t.Errorf("%s: %s is saved", way, key)
			}
		}
	}
}

func TestAKeyLoggedLateCountsForItsOwnScenario(t *testing.T) {
	t.Parallel()
	for _, fromEnvironment := range []bool{false, true} {
		// It is logged in the next scenario, or after the last.
		for _, culprit := range []int{0, 2} {
			prompt := must(scenarios.Select(threeScenarios[culprit : culprit+1]))[0].Prompt
			agent := looping(around(func(p runner.Process, input string, run func() string) {
				key, result := gjson.Get(input, "apiKey").Str, run()
				if key == "" || fromEnvironment {
					key = "mcpconform-canary-anthropic-key"
				}
				_, _ = io.WriteString(p.Stdout, result)
				if time.Sleep(300 * time.Millisecond); gjson.Get(input, "prompt").Str == prompt {
					fmt.Fprintln(p.Stderr, "done with", key)
				}
			}))
			if failed := sameAsAlone(t, Params(agent)); failed != 1 {
				t.Errorf("%d scenarios have findings, want only number %d", failed, culprit)
			}
		}
	}
}
