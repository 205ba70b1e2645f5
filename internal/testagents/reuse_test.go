package testagents

import (
	"bufio"
	"cmp"
	"context"
	"io"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

// looping makes a loop of an agent that takes one run input.
var looping = perProcess(func() Twist { return all() })

// reused plays the selected scenarios in order under --reuse, on a fake clock, and counts the agent's starts.
func reused(t *testing.T, p runner.Params, selectors ...string) (r *report.Report, starts int, err error) {
	t.Helper()
	var count atomic.Int64
	agent := p.Main
	p.Main = func(ctx context.Context, given runner.Process) int {
		count.Add(1)
		return agent(ctx, given)
	}
	if p.Reuse, p.Jobs, p.Selectors = true, 1, selectors; p.Providers == nil {
		p.Providers = []string{"anthropic"}
	}
	synctest.Test(t, func(t *testing.T) {
		var suite *runner.Suite
		if suite, err = runner.Prepare(t.Context(), p); err == nil {
			r, err = suite.Run(t.Context(), runner.Watch{})
		}
	})
	return r, int(count.Load()), err
}

func TestLeaksBetweenScenariosAreFound(t *testing.T) {
	t.Parallel()
	for _, m := range mutants {
		if !m.Reused {
			continue
		}
		r, _, err := reused(t, Params(m.Twist(Reference)), "credentials/each-its-own", m.Scenarios[0])
		if err != nil {
			t.Fatal(err)
		}
		first, second := r.Results[0], r.Results[1]
		if first.Status != report.Pass || second.Status != report.Fail || !second.OnlyWhenReused || second.Findings[0].Rule != m.Rule {
			t.Errorf("an agent that %s:\n%s\n%s", m.Name, first, second)
		}
		if want := "run credentials/each-its-own " + m.Scenarios[0] + " --provider anthropic --reuse --jobs 1"; !strings.Contains(second.Rerun, want) {
			t.Errorf("the command %q lacks %q", second.Rerun, want)
		}
		for format, write := range map[string]func(io.Writer) error{"JSON": r.WriteJSON, "HTML": r.WriteHTML, "JUnit": r.WriteJUnit} {
			var text strings.Builder
			if err := write(&text); err != nil || !strings.Contains(text.String(), "only when reused") || strings.Contains(text.String(), "mcpconform-canary") {
				t.Errorf("the %s report does not say that %q fails only when reused, or holds a key (%v)", format, m.Name, err)
			}
		}
	}
}

func TestMutantIsCaughtWhenReused(t *testing.T) {
	t.Parallel()
	for n, m := range mutants {
		if m.Reused || m.Service || len(m.Scenarios) == 0 || !everyVariant && n%17 != 0 && !strings.HasPrefix(m.Scenarios[0], "exit/") {
			continue
		}
		// Conversations have their own process anyway, and stdio servers need the real clock.
		if needs := must(scenarios.Select(m.Scenarios[:1]))[0].Needs; slices.Contains(needs, "turns") || slices.Contains(needs, "stdio") {
			continue
		}
		p := Params(looping(m.Twist(Reference)))
		if p.Providers, p.ExactOnly = []string{cmp.Or(m.Provider, "anthropic")}, true; m.Rule == "golden/exact" {
			p.Level = "exact"
		}
		// One that is wrong only as it exits is for the scenarios about that to catch.
		r, _, err := reused(t, p, slices.Concat(m.Scenarios[:1], slices.DeleteFunc(slices.Clone(m.Scenarios[1:]), func(id string) bool { return !strings.HasPrefix(id, "exit/") }))...)
		if err != nil {
			t.Fatal(err)
		}
		if !slices.ContainsFunc(r.Results, func(result report.Result) bool {
			return !result.OnlyWhenReused && slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule == m.Rule })
		}) {
			t.Errorf("an agent that %s: want a finding of %s, got:\n%s", m.Name, m.Rule, r.Results[0])
		}
	}
}

// inRun twists the runs of a process for which applies holds. They are counted from 1.
func inRun(applies func(n int) bool, twist Twist) Agent {
	return perProcess(func() Twist {
		n := 0
		return perRun(func() Twist {
			if n++; applies(n) {
				return twist
			}
			return all()
		})
	})(Reference)
}

func TestReuse(t *testing.T) {
	t.Parallel()
	later := func(n int) bool { return n > 1 }
	garbling := onResultText(func(string) string { return madeUp })
	var slips atomic.Int64
	oneLine := func(then func(context.Context)) Agent {
		return func(ctx context.Context, p runner.Process) int {
			line, _ := bufio.NewReader(p.Stdin).ReadString('\n')
			p.Stdin = strings.NewReader(line)
			code := Reference(ctx, p)
			if gjson.Get(line, "apiKey").Exists() {
				then(ctx)
			}
			return code
		}
	}
	// repeating runs the input before once more, to no one, while it plays the next.
	repeating := perProcess(func() Twist {
		before := ""
		return func(agent Agent) Agent {
			return func(ctx context.Context, p runner.Process) int {
				line, late := string(must(io.ReadAll(p.Stdin))), p
				if late.Stdin, late.Stdout = strings.NewReader(set(before, "requestTimeoutMs", 100)), io.Discard; before != "" {
					brief, stop := context.WithTimeout(ctx, time.Second)
					defer stop()
					agent(brief, late)
				}
				before, p.Stdin = line, strings.NewReader(line)
				return agent(ctx, p)
			}
		}
	})(Reference)
	tests := []struct {
		name   string
		agent  Agent
		want   report.Status // of the second scenario
		starts int           // 0 for any number
		reason string
	}{
		{"the reference", Reference, report.Pass, 1, ""},
		{"one that takes the environment's key", looping(onInput(func(input string) string { return remove(input, "apiKey") })(Reference)), report.Pass, 1, ""},
		{"one that exits after each", oneLine(func(context.Context) {}), report.Pass, 3, ""},
		{"one that hangs after each", oneLine(func(ctx context.Context) { <-ctx.Done() }), report.Pass, 3, ""},
		{"one that sends late", repeating, report.Pass, 1, ""},
		{"one whose own words are an earlier prompt", looping(withInput("system", "You may be asked to add 2 and 3")(Reference)), report.Pass, 0, ""},
		{"one that is always wrong", looping(garbling(Reference)), report.Fail, 0, ""},
		{"one that is wrong after its first run", inRun(later, garbling), report.Fail, 0, "only when reused"},
		{"one that dies in a later run", inRun(later, onExit(func(string, int) (string, int) { panic("worn out") })), report.Fail, 0, "only when reused"},
		{"one that slips once", inRun(func(n int) bool { return n == 2 && slips.Add(1) == 1 }, garbling), report.Pass, 2, "did not happen again"},
	}
	for _, test := range tests {
		r, starts, err := reused(t, Params(test.agent), "basics/two-turns", "paging/two-pages", "results/is-error")
		if err != nil {
			t.Fatal(err)
		}
		second := r.Results[1]
		if second.Status != test.want || test.starts > 0 && starts != test.starts || !strings.Contains(second.Reason, test.reason) || test.reason == "" && second.Reason != "" {
			t.Errorf("%s: want %s with %q in %d starts; got in %d:\n%s", test.name, test.want, test.reason, test.starts, starts, second)
		}
		if test.want == report.Pass && r.ExitCode() != 0 {
			t.Errorf("%s: %s", test.name, r.Results)
		}
	}
}

func TestAProcessThatWearsOutFails(t *testing.T) {
	t.Parallel()
	dying := inRun(func(n int) bool { return n == 4 }, onExit(func(string, int) (string, int) { panic("worn out") }))
	for _, skip := range []bool{false, true} {
		p := Params(dying)
		p.SkipPreflight = skip
		r, _, err := reused(t, p, "basics/two-turns", "paging/two-pages", "results/is-error", "basics/chain")
		if err != nil || !slices.ContainsFunc(r.Results, func(r report.Result) bool { return r.Status == report.Fail && r.OnlyWhenReused }) {
			t.Errorf("want a failure only when reused, got %v: %s", err, r.Results)
		}
	}
}

func TestSomeScenariosHaveTheirOwnProcess(t *testing.T) {
	t.Parallel()
	keyless := withRunInput(func(input gjson.Result) Twist {
		if input.Get("apiKey").Exists() {
			t.Error("a process of its own was given an apiKey")
		}
		return all()
	})
	r, starts, err := reused(t, Params(keyless(Reference)), "turns/seven-turns", "exit")
	if err != nil || r.ExitCode() != 0 || starts != len(r.Results) {
		t.Errorf("%d starts, with %v: %v", starts, err, r)
	}
}

func TestPreflightRefusesWhatIsNoLoop(t *testing.T) {
	t.Parallel()
	toTheEnd := func(ctx context.Context, p runner.Process) int {
		p.Stdin = strings.NewReader(string(must(io.ReadAll(p.Stdin))))
		return Reference(ctx, p)
	}
	for want, agent := range map[string]Agent{
		"read stdin to the end of file":       toTheEnd,
		"printed no result":                   looping(onExit(func(result string, code int) (string, int) { return gjson.Get(result, "text").Str, code })(Reference)),
		"did not ask the model of its second": keepingFirst("endpoint")(Reference),
	} {
		p := Params(agent)
		p.SkipPreflight = false
		if _, _, err := reused(t, p, "basics/two-turns"); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want an error with %q, got %v", want, err)
		}
	}
}

func TestNoAgentStartsOnceTheRunIsStopped(t *testing.T) {
	t.Parallel()
	for _, reuse := range []bool{false, true} {
		synctest.Test(t, func(t *testing.T) {
			p := Params(func(context.Context, runner.Process) int {
				t.Errorf("reuse %v: the agent was started", reuse)
				return 1
			})
			p.Selectors, p.Reuse = []string{"basics/two-turns"}, reuse
			suite := must(runner.Prepare(t.Context(), p))
			defer suite.Close()
			stopped, stop := context.WithCancel(t.Context())
			stop()
			if result, _ := suite.Play(stopped, suite.Cases()[0]); result.Status != report.Error || !strings.Contains(result.Reason, "canceled") {
				t.Errorf("reuse %v: %s", reuse, result)
			}
		})
	}
}
