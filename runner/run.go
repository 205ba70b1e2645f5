package runner

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/internal/explain"
	"github.com/mcpconform/mcpconform/runner/report"
)

// Watch follows a run as it goes. Either function may be nil, and no two calls overlap.
type Watch struct {
	Started func(Case)
	// Finished returns true to end the run there. Under [Params.Reuse] it is called again for a case whose status changes
	// because of what the agent printed late.
	Finished func(report.Result) (stop bool)
}

// Run plays every case. One that only met the time limit is played again at the end, with more time.
// If ctx ends first, the report holds the cases that had finished, and says that it was interrupted.
// The error is that of writing goldens, and the report is good even so.
func (s *Suite) Run(ctx context.Context, watch Watch) (*report.Report, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	var (
		all = make([]played, len(s.cases))
		// The cases that met the time limit while the agent waited, and while it worked.
		waited, worked []int
		mu             sync.Mutex
		began          = time.Now()
	)
	playOne := func(n int, patience time.Duration, cpus cpus) {
		former := all[n].Status
		if watch.Started != nil && patience == firstTry && former == "" {
			mu.Lock()
			watch.Started(s.cases[n])
			mu.Unlock()
		}
		p, _ := s.play(running, s.cases[n], patience, cpus)
		mu.Lock()
		defer mu.Unlock()
		// A case that was cut short says nothing of the agent.
		if running.Err() != nil {
			return
		}
		if again := p.OutOfTime && patience == firstTry; again && p.Waiting {
			waited = append(waited, n)
		} else if again {
			worked = append(worked, n)
		} else if all[n] = p; watch.Finished != nil && p.Status != former && watch.Finished(p.Result) {
			stop()
		}
	}
	s.schedule(func(n int, cpus cpus) bool {
		if running.Err() == nil {
			playOne(n, firstTry, cpus)
		}
		return running.Err() == nil
	})
	// Only when the processes have ended is it known which of them were out of step.
	if s.Close(); slices.ContainsFunc(all, played.inDoubt) {
		s.ownProcesses.Store(true)
		s.schedule(func(n int, cpus cpus) bool {
			if all[n].inDoubt() {
				playOne(n, firstTry, cpus)
			}
			return running.Err() == nil
		})
	}
	s.scheduleAgain(waited, worked, func(n int, cpus cpus) {
		if running.Err() == nil {
			playOne(n, secondTry, cpus)
		}
	})

	all = slices.DeleteFunc(all, func(p played) bool { return p.Status == "" })
	var results []report.Result
	for _, p := range all {
		s.noteExercised(p)
		results = append(results, p.Result)
	}
	r := s.Report(results)
	r.Interrupted = ctx.Err() != nil && len(all) < len(s.cases)
	r.ReuseSavesMs = s.reuseSaves(all, time.Since(began)).Milliseconds()
	return r, s.updateGoldens(all)
}

// reuseSaves returns the start-up time that --reuse would save, or zero unless that is half of the run and at least 5s. A
// case that fails would get a fresh process anyway.
func (s *Suite) reuseSaves(all []played, took time.Duration) (saved time.Duration) {
	const least = 5 * time.Second
	if p := s.params; s.agent.reuse || p.NoReuse || p.Update || p.Main != nil || s.agent.spec.CannotLoop() != nil {
		return 0
	}
	for _, p := range all {
		if holds(p) {
			saved += p.start / time.Duration(s.agent.jobs())
		}
	}
	if saved < max(least, took/2) {
		return 0
	}
	return saved
}

// Report makes a report of results. Its unexercised rules are those that no case played so far has put to the test.
func (s *Suite) Report(results []report.Result) *report.Report {
	return &report.Report{
		Version: report.Version, Agent: s.agent.name(), Results: append([]report.Result{}, results...), Strict: s.params.Strict, Shard: s.params.Shard,
		Unexercised: slices.DeleteFunc(explain.RuleIDs(), func(id string) bool {
			_, exercised := s.exercised.Load(id)
			return exercised
		}),
	}
}

func (s *Suite) noteExercised(p played) {
	for _, id := range p.Exercised {
		s.exercised.LoadOrStore(id, true)
	}
}
