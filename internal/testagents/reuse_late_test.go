package testagents

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
)

var threeScenarios = []string{"basics/two-turns", "paging/two-pages", "results/is-error"}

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

// sameAsAlone checks that each scenario has the status under --reuse that it has without, and returns the failures.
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
		if got.Results[n].Status != alone.Status {
			t.Errorf("with a process each:\n%s\nreused:\n%s", alone, got.Results[n])
		}
		if alone.Status == report.Fail {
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
							t.Errorf("%d scenarios fail", failed)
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
