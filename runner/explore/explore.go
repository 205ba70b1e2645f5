// Package explore generates scenarios from a seed, judges an agent on them by the rule book, and shrinks what fails.
//
// From go test, use [github.com/mcpconform/mcpconform/runner/conformtest.Explore].
//
// A scenario starts as one to three servers and one to five steps of calls, and each variation is then added by chance. An
// answer is withheld only from an agent that declares deadlines. A scenario that does what only an imitation of a provider
// does has atMost: should. A stream in which no reader could tell where one call ends is never generated.
//
// The shrinker takes out one step, call, server or key at a time, and keeps each cut after which the rule is still broken.
// It keeps to the generator's limits, so it does not take the deadline from a call that hangs. Run 12 of seed 7 is called
// explore/7-12, and its shrunk scenario RULE-7-12.yaml.
package explore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/mcpconform/mcpconform/internal/judge"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

// mostRuns bounds the report, which holds a result for each run.
const mostRuns = 1_000_000

// DefaultShrinks is how many runs may go into shrinking one finding, unless [Params.Shrinks] says otherwise.
const DefaultShrinks = 200

// Params say which agent is explored, and how far.
type Params struct {
	// Params give the agent. Out is the folder for the shrunk scenarios; empty means that
	// nothing is written. Selectors, Scenarios, Golden and Update must be unset.
	runner.Params
	// Seed chooses the scenarios, together with the agent's APIs and features.
	Seed uint64
	// Runs is the number of scenarios in all shards together. Each is played on one API, in rotation.
	Runs int
	// Shrinks is the most runs spent on shrinking one finding. Zero means [DefaultShrinks], and less means none.
	Shrinks int
	// KeepAll writes every generated scenario to Out.
	KeepAll bool
	// Baseline lists known failures. A rule that it lists for any scenario is known in all generated ones.
	Baseline *report.Baseline

	// Watch follows the generated runs.
	Watch runner.Watch
	// Shrinking, if set, is told of each rule before its scenario is shrunk.
	Shrinking func(rule string)
	// Around, if set, is given each run to play, so that it can put that on a fake clock.
	Around func(c runner.Case, play func(context.Context)) error
}

// explorer is an exploration under way.
type explorer struct {
	Params
	suite *runner.Suite
}

// Run explores an agent. If ctx ends first, the report holds what was found until then. An error beside a report
// is that of writing a file.
func Run(ctx context.Context, p Params) (*report.Report, error) {
	if err := p.check(); err != nil {
		return nil, err
	}
	// The suite plays no case of its own, and keeps no transcript.
	agent := p.Params
	agent.Scenarios, agent.Shard, agent.Out = []*scenarios.Scenario{generate(0, 0, registry.Names()[0], nil)}, report.Shard{}, ""
	suite, err := runner.Prepare(ctx, agent)
	if err != nil {
		return nil, err
	}
	defer suite.Close()
	e := &explorer{p, suite}
	outcomes, keepErr := e.playAll(ctx)
	results := make([]report.Result, len(outcomes))
	for i, o := range outcomes {
		results[i] = o.Result
	}
	r := suite.Report(results)
	r.Shard, r.Interrupted = p.Shard, ctx.Err() != nil && len(outcomes) < p.Total()
	r.Discoveries, err = e.discover(ctx, outcomes)
	for i, result := range r.Results {
		if at := slices.IndexFunc(r.Discoveries, func(d report.Discovery) bool { return e.shows(result, d.Rule) }); at >= 0 {
			r.Results[i].Rerun = r.Discoveries[at].Rerun
		}
	}
	return r, errors.Join(keepErr, err)
}

func (p Params) check() error {
	switch shard := p.Shard; {
	case p.Runs < 1 || p.Runs > mostRuns:
		return fmt.Errorf("the number of runs is %d; it must be from 1 to %d", p.Runs, mostRuns)
	case len(p.Selectors)+len(p.Scenarios)+len(p.Skip) > 0 || p.Golden != "" || p.Update:
		return errors.New("an exploration makes its own scenarios, and has no goldens")
	case shard.Count < 0 || shard.Index > shard.Count || shard.Index < min(1, shard.Count):
		return fmt.Errorf("there is no shard %s; they are counted from 1, as in 1/4", shard)
	case shard.Index > p.Runs:
		return fmt.Errorf("shard %s is empty, since there are fewer runs than shards", shard)
	case p.KeepAll && p.Out == "":
		return errors.New("to keep every scenario, give a folder")
	}
	return checkFolder(p.Out)
}

// numbers returns the runs of this shard, counted from 1.
func (p Params) numbers() (numbers []int) {
	for n := max(p.Shard.Index, 1); n <= p.Runs; n += max(p.Shard.Count, 1) {
		numbers = append(numbers, n)
	}
	return numbers
}

// Total returns the number of runs in this shard.
func (p Params) Total() int { return (p.Runs-max(p.Shard.Index, 1))/max(p.Shard.Count, 1) + 1 }

func (e *explorer) caseOf(n int) runner.Case {
	providers := e.suite.Providers()
	provider := providers[(n-1)%len(providers)]
	return runner.Case{Scenario: generate(e.Seed, n, provider, e.suite.Features()), Provider: provider}
}

// outcome is what is kept of a run. Its scenario can be generated again from its number.
type outcome struct {
	report.Result
	n int
}

// playAll returns the outcomes of the runs that finished, in order.
func (e *explorer) playAll(ctx context.Context) (outcomes []outcome, err error) {
	// A long exploration of a faulty agent cannot keep the traffic of every failure.
	const mostDetailed = 200
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	numbers, detailed := e.numbers(), 0
	outcomes = make([]outcome, len(numbers))
	var mu sync.Mutex
	e.inParallel(len(numbers), func(i int) {
		if ctx.Err() != nil {
			return
		}
		c := e.caseOf(numbers[i])
		var keepErr error
		if e.KeepAll {
			keepErr = e.keep(c.Scenario)
		}
		if e.Watch.Started != nil {
			mu.Lock()
			e.Watch.Started(c)
			mu.Unlock()
		}
		result := e.play(ctx, c)
		mu.Lock()
		defer mu.Unlock()
		// A run that was cut short says nothing of the agent.
		if ctx.Err() != nil {
			return
		}
		if err = keepErr; err != nil || e.Watch.Finished != nil && e.Watch.Finished(result) {
			stop()
		}
		if result.Status == report.Fail && detailed < mostDetailed {
			detailed++
		} else {
			result.Traffic, result.Conversation, result.Cache, result.Stderr = nil, nil, nil, ""
		}
		outcomes[i] = outcome{result, numbers[i]}
	})
	return slices.DeleteFunc(outcomes, func(o outcome) bool { return o.n == 0 }), err
}

func (e *explorer) inParallel(count int, do func(i int)) {
	var next atomic.Int64
	var workers sync.WaitGroup
	for range min(e.suite.Jobs(), count) {
		workers.Go(func() {
			for i := int(next.Add(1)) - 1; i < count; i = int(next.Add(1)) - 1 {
				do(i)
			}
		})
	}
	workers.Wait()
}

// play runs a case, and gives the result as the baseline sees it.
func (e *explorer) play(ctx context.Context, c runner.Case) (result report.Result) {
	play := func(ctx context.Context) { result, _ = e.suite.Play(ctx, c) }
	if e.Around == nil {
		play(ctx)
	} else if err := e.Around(c, play); err != nil {
		result = judge.Errored(err)
		result.Scenario, result.Provider = c.Scenario.ID, c.Provider
	}
	result.Generated = true
	return e.Baseline.Apply(result, e.Strict)
}
