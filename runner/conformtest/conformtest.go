// Package conformtest runs the suite from go test, with a subtest for each scenario and API.
//
//	func TestConformance(t *testing.T) {
//		conformtest.Run(t, conformtest.Params{Params: runner.Params{Command: []string{"./my-agent"}}})
//	}
package conformtest

import (
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
)

// Params say which agent is tested, on what, and how. Jobs has no effect on [Run]: go test's -parallel takes its place.
type Params struct {
	runner.Params
	// Baseline is a file of known failures. Empty means none.
	Baseline string
	// FakeClock plays each scenario under [synctest] on the in-memory network, so that delays and deadlines take no
	// time. The agent must be Main, send everything through its Transport, and leave no goroutine behind.
	// Scenarios with stdio servers keep the real clock.
	FakeClock bool
}

// Run runs the parallel subtests SCENARIO/PROVIDER. One that is inconclusive fails, unless the baseline lists it.
func Run(t *testing.T, p Params) {
	t.Helper()
	baseline := loadBaseline(t, p.Baseline)
	p.InMemory = p.InMemory || p.FakeClock
	if p.Reuse && p.FakeClock {
		t.Fatal("Reuse does not go with FakeClock, under which nothing outlasts its scenario")
	}
	suite, err := runner.Prepare(t.Context(), p.Params)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(suite.Close)
	ids := make([]string, len(p.Scenarios))
	for i, s := range p.Scenarios {
		ids[i] = s.ID
	}
	for _, c := range suite.Cases() {
		ids = append(ids, c.Scenario.ID)
	}
	if err := baseline.Check(ids...); err != nil {
		t.Fatal(err)
	}
	var unjudged atomic.Int64
	t.Cleanup(func() {
		if int(unjudged.Load()) == len(suite.Cases()) {
			t.Error("nothing was judged: every scenario was skipped")
		}
	})
	for _, c := range suite.Cases() {
		t.Run(c.Scenario.ID+"/"+c.Provider, func(t *testing.T) {
			t.Parallel()
			result := baseline.Apply(play(t, suite, c, p.FakeClock), p.Strict)
			if result.Status == report.Skip {
				unjudged.Add(1)
			}
			result.Rerun = ""
			tell(t, result)
		})
	}
}

func loadBaseline(t *testing.T, path string) *report.Baseline {
	t.Helper()
	if path == "" {
		return nil
	}
	baseline, err := report.LoadBaseline(path)
	if err != nil {
		t.Fatal(err)
	}
	return baseline
}

func play(t *testing.T, suite *runner.Suite, c runner.Case, fakeClock bool) (result report.Result) {
	run := func(t *testing.T) { result, _ = suite.Play(t.Context(), c) }
	if fakeClock && fitsFakeClock(c) {
		synctest.Test(t, run)
	} else {
		run(t)
	}
	return result
}

func tell(t *testing.T, result report.Result) {
	t.Helper()
	switch result.Status {
	case report.Fail, report.XPass, report.Error:
		t.Error(result)
	case report.Inconclusive:
		if !result.Known {
			t.Fatal(result)
		}
		t.Skip(result)
	case report.Skip:
		t.Skip(result)
	case report.Pass, report.XFail:
		if len(result.Findings) > 0 {
			t.Log(result)
		}
	}
}
