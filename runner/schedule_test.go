package runner

import (
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpconform/mcpconform/internal/launch"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

func scenarioOf(t *testing.T, text string) *scenarios.Scenario {
	t.Helper()
	s, err := scenarios.Parse("s", []byte("prompt: hi\n"+text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestExpectedWait(t *testing.T) {
	for text, want := range map[string]time.Duration{
		"model: [{say: hi}]":                                                   0,
		"model: [{say: hi, delay: 3s}]":                                        3 * time.Second,
		"model: [{say: hi, faults: [{status: 400}]}]":                          0,
		"model: [{say: hi, faults: [{status: 500, times: 2}]}]":                3 * time.Second,
		"model: [{say: hi, faults: [{status: 429, retryAfter: 5s}]}]":          5 * time.Second,
		"model: [{say: hi}]\nservers: {a: {faults: [{on: ping, hang: true}]}}": runLimit,
		"model: [{say: hi}]\nservers: {a: {tools: {b: {delay: 2s}}}}":          2 * time.Second,
	} {
		if got := expectedWait(scenarioOf(t, text)); got != want {
			t.Errorf("%s: got %s, want %s", text, got, want)
		}
	}
}

func TestSchedule(t *testing.T) {
	cases := slices.Repeat([]Case{{Scenario: scenarioOf(t, "model: [{say: hi}]")}}, 200)
	cases = append(cases, Case{Scenario: scenarioOf(t, "model: [{say: hi, delay: 5s}]")}, Case{Scenario: scenarioOf(t, "model: [{say: hi, delay: 9s}]")})
	for _, jobs := range []int{0, 1, 2} {
		synctest.Test(t, func(t *testing.T) {
			p := Params{Jobs: jobs}
			s := &Suite{params: p, agent: &agent{params: p}, cases: cases}
			var mu sync.Mutex
			var running, computing, mostRunning, mostComputing int
			count := func(run, compute int) {
				mu.Lock()
				defer mu.Unlock()
				running, computing = running+run, computing+compute
				mostRunning, mostComputing = max(mostRunning, running), max(mostComputing, computing)
			}
			began, starts := time.Now(), make([]time.Duration, len(cases))
			s.schedule(func(n int, cpus cpus) bool {
				requested, done := cpus.take(cases[n].Scenario)
				defer done()
				starts[n] = time.Since(began)
				count(1, 1)
				time.Sleep(time.Second)
				count(0, -1)
				if requested != nil {
					requested(false)
				}
				time.Sleep(cases[n].Scenario.Model[0].Delay)
				count(-1, 0)
				return true
			})
			switch longest := starts[len(cases)-1]; {
			case mostComputing > s.Jobs():
				t.Errorf("jobs %d: %d computed at once", jobs, mostComputing)
			case jobs == 0 && mostRunning <= s.Jobs() && s.Jobs() < 20, jobs > 0 && mostRunning != jobs:
				t.Errorf("jobs %d: %d ran at once", jobs, mostRunning)
			case jobs == 1 && !slices.IsSorted(starts):
				t.Errorf("one job did not keep the order: %v", starts)
			case jobs != 1 && longest > (waitersPerJob+othersPerJob)*time.Second:
				t.Errorf("jobs %d: the longest began after %s", jobs, longest)
			}
		})
	}
}

func TestARunThatGoesOnLeavesItsCPU(t *testing.T) {
	s := scenarioOf(t, "model: [{say: hi}]")
	for warm, want := range map[bool]time.Duration{false: longRun, true: longWarmRun} {
		synctest.Test(t, func(t *testing.T) {
			one, began := make(cpus, 1), time.Now()
			requested, _ := one.take(s)
			requested(warm)
			one.take(s)
			if got := time.Since(began); got != want {
				t.Errorf("warm is %t: the next run began after %s, want %s", warm, got, want)
			}
		})
	}
}

func TestReuseSaves(t *testing.T) {
	started := func(status report.Status) []played {
		p := played{start: 2 * time.Second}
		p.Status = status
		return slices.Repeat([]played{p}, 20)
	}
	command := launch.Command([]string{"agent"})
	codex, err := launch.Load("codex")
	if err != nil {
		t.Fatal(err)
	}
	for name, test := range map[string]struct {
		agent      agent
		all        []played
		took, want time.Duration
	}{
		"slow starts":            {agent{spec: command}, started(report.Pass), 25 * time.Second, 20 * time.Second},
		"slower scenarios":       {agent{spec: command}, started(report.Pass), time.Minute, 0},
		"failures":               {agent{spec: command}, started(report.Fail), 25 * time.Second, 0},
		"reused already":         {agent{spec: command, reuse: true}, started(report.Pass), 25 * time.Second, 0},
		"one that takes no loop": {agent{spec: codex}, started(report.Pass), 25 * time.Second, 0},
	} {
		test.agent.params.Jobs = 2
		if got := (&Suite{agent: &test.agent}).reuseSaves(test.all, test.took); got != test.want {
			t.Errorf("%s: got %s, want %s", name, got, test.want)
		}
	}
}
