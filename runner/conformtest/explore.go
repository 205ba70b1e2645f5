package conformtest

import (
	"cmp"
	"context"
	"fmt"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/explore"
	"github.com/mcpconform/mcpconform/runner/report"
)

// Explore plays generated scenarios, and fails the test with the smallest scenario for each rule that they broke.
// Those are also written to Out, if that is set.
//
//	conformtest.Explore(t, conformtest.Params{Params: runner.Params{Main: agent}, FakeClock: true}, 1, 500)
func Explore(t *testing.T, p Params, seed uint64, runs int) {
	t.Helper()
	params := explore.Params{Params: p.Params, Seed: seed, Runs: runs, Baseline: loadBaseline(t, p.Baseline)}
	if p.FakeClock {
		params.InMemory, params.Around = true, OnFakeClock(t)
		// Only runs with stdio servers wait.
		params.Jobs = cmp.Or(p.Jobs, 4*runtime.GOMAXPROCS(0))
	}
	r, err := explore.Run(t.Context(), params)
	if err != nil {
		t.Fatal(err)
	}
	for _, d := range r.Discoveries {
		t.Errorf("in %d of %d runs: %s\nThe smallest scenario, on %s: %s\n%s", d.Runs, len(r.Results), d.Finding, d.Provider, d.File, d.Scenario)
	}
	if at := slices.IndexFunc(r.Results, func(result report.Result) bool { return result.Status == report.Error }); at >= 0 {
		t.Error(r.Results[at])
	} else if r.ExitCode() != 0 && len(r.Discoveries) == 0 {
		t.Errorf("nothing was judged; the first run was:\n%s", r.Results[0])
	}
}

// OnFakeClock returns an [explore.Params.Around] that does what [Params.FakeClock] says. It needs InMemory.
func OnFakeClock(t *testing.T) func(runner.Case, func(context.Context)) error {
	return func(c runner.Case, play func(context.Context)) (err error) {
		if !fitsFakeClock(c) {
			play(t.Context())
			return nil
		}
		defer func() {
			if cause := recover(); cause != nil {
				err = fmt.Errorf("a goroutine outlived the run, which the fake clock does not allow: %v", cause)
			}
		}()
		synctest.Test(t, func(t *testing.T) { play(t.Context()) })
		return nil
	}
}

// fitsFakeClock is false for a case that starts processes, which keep the real time.
func fitsFakeClock(c runner.Case) bool { return !slices.Contains(c.Scenario.AllNeeds(), "stdio") }
