package runner

import (
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/internal/explain"
	"github.com/mcpconform/mcpconform/runner/report"
)

// Watch follows a run as it goes. Either function may be nil, and no two calls overlap.
type Watch struct {
	Started func(Case)
	// Finished returns true to end the run there.
	Finished func(report.Result) (stop bool)
}

// Run plays every case. One that only met the time limit is played again at the end, alone and with more time.
// If ctx ends first, the report holds the cases that had finished, and says that it was interrupted.
// The error is that of writing goldens, and the report is good even so.
func (s *Suite) Run(ctx context.Context, watch Watch) (*report.Report, error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	defer s.Close()
	var (
		all     = make([]played, len(s.cases))
		again   []int
		next    atomic.Int64
		mu      sync.Mutex
		workers sync.WaitGroup
	)
	playOne := func(n int, patience time.Duration) {
		if watch.Started != nil && patience == firstTry {
			mu.Lock()
			watch.Started(s.cases[n])
			mu.Unlock()
		}
		p, _ := s.play(running, s.cases[n], patience)
		mu.Lock()
		defer mu.Unlock()
		// A case that was cut short says nothing of the agent.
		if running.Err() != nil {
			return
		}
		if p.OutOfTime && patience == firstTry {
			again = append(again, n)
		} else if all[n] = p; watch.Finished != nil && watch.Finished(p.Result) {
			stop()
		}
	}
	for range min(s.agent.jobs(), len(s.cases)) {
		workers.Go(func() {
			for n := int(next.Add(1)) - 1; n < len(s.cases) && running.Err() == nil; n = int(next.Add(1)) - 1 {
				playOne(n, firstTry)
			}
		})
	}
	workers.Wait()
	slices.Sort(again)
	for _, n := range again {
		if running.Err() == nil {
			playOne(n, secondTry)
		}
	}

	all = slices.DeleteFunc(all, func(p played) bool { return p.Status == "" })
	var results []report.Result
	for _, p := range all {
		s.noteExercised(p)
		results = append(results, p.Result)
	}
	r := s.Report(results)
	r.Interrupted = ctx.Err() != nil && len(all) < len(s.cases)
	return r, s.updateGoldens(all)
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
