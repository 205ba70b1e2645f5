package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/judge"
	"github.com/mcpconform/mcpconform/internal/launch"
	"github.com/mcpconform/mcpconform/internal/ports"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/user"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

const (
	// longestLife is how many scenarios one process plays. It bounds the ports that are kept from other runs.
	longestLife = 200
	// warmLimit is how long a process that has played a scenario may take to begin the next, before it is replaced.
	warmLimit = 5 * time.Second
)

// serials numbers the runs in reused processes, so that no two have the same canaries.
var serials atomic.Int64

// worker is a process of the agent that plays many scenarios, and what it has met in them.
type worker struct {
	loop    *launch.Loop
	lease   ports.Lease
	network sim.Network
	traces  *traces
	played  []Case
	// printedKeys counts the scenarios in which it printed a key.
	printedKeys int
	// late says that it printed something for one scenario while the kit was playing another.
	late atomic.Bool
}

func (a *agent) newWorker() *worker {
	w := &worker{loop: a.spec.Loop(), traces: newTraces()}
	if w.network = &w.lease; a.params.InMemory {
		w.network = &sim.MemoryNetwork{}
	}
	return w
}

func (w *worker) warm() bool { return w != nil && len(w.played) > 0 }

// outOfStep reports whether what the process printed for one scenario may have been taken for another's, or missed.
func (w *worker) outOfStep() bool { return w != nil && (w.late.Load() || w.loop.Late()) }

func (w *worker) spent() bool { return w.loop.Over() || w.outOfStep() }

// run sends a run input and returns at its result. One that comes before any request may be a second result of the
// scenario before. The process is then heard to its end, which shows whether it has another.
func (w *worker) run(ctx context.Context, job launch.Job, started <-chan struct{}) (*sim.Exit, error) {
	exit, err := w.loop.Run(ctx, job)
	select {
	case <-started:
	default:
		if err != nil || !exit.Reused || !w.warm() {
			break
		}
		// An agent that exits after one scenario never reads this run input, and so has no other.
		if len(w.played) == 1 && w.loop.Exits(ctx, time.Second) {
			w.late.Store(true)
		}
		w.loop.End(ctx, warmLimit)
	}
	return exit, err
}

func (w *worker) close() {
	w.loop.Close()
	w.lease.Release()
}

// complete adds to a transcript, before it is masked, what only the worker knows. It returns all the keys that the process has had.
func (w *worker) complete(t *sim.Transcript) (keys []string) {
	if w.loop.AddLogs(t.Exit); printsKeys(t.Exit) {
		w.printedKeys++
	}
	// Always list the previous scenario's key, so that reuse/keeps-runs-apart counts as exercised.
	if t.Earlier = w.traces.in(t); len(t.Earlier) == 0 && w.warm() {
		t.Earlier = []sim.Trace{{Name: w.traces.secrets[w.traces.lastKey], Value: w.traces.lastKey}}
	}
	w.traces.learn(t)
	return slices.Collect(maps.Keys(w.traces.secrets))
}

// seat holds a worker, or the one that has replaced it. An empty seat is filled from the pool when a case is played.
type seat struct{ *worker }

// pool holds the workers that are between scenarios.
type pool struct {
	mu   sync.Mutex
	idle []*worker
}

func (p *pool) take(a *agent) *worker {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == 0 {
		return a.newWorker()
	}
	w := p.idle[len(p.idle)-1]
	p.idle = p.idle[:len(p.idle)-1]
	return w
}

// release keeps a seat's worker for a later scenario, unless it is spent or enough are kept.
func (s *Suite) release(w *seat) {
	if w.worker == nil {
		return
	}
	s.pool.mu.Lock()
	kept := !w.spent() && len(w.played) < longestLife && len(s.pool.idle) < s.agent.jobs()*(1+waitersPerJob)
	if kept {
		s.pool.idle = append(s.pool.idle, w.worker)
	}
	s.pool.mu.Unlock()
	if !kept {
		w.close()
	}
}

// Close ends the processes that wait for a further scenario under [Params.Reuse]. [Suite.Run] does so itself.
func (s *Suite) Close() {
	s.pool.mu.Lock()
	defer s.pool.mu.Unlock()
	var closing sync.WaitGroup
	for _, w := range s.pool.idle {
		closing.Go(w.close)
	}
	closing.Wait()
	s.pool.idle = nil
}

// sharesProcess reports whether a scenario can be played by a process that plays others.
func (a *agent) sharesProcess(s *scenarios.Scenario) bool {
	changes := func(field string) bool { return gjson.GetBytes(s.Input, field).Exists() }
	return !s.OwnProcess && len(user.Needs(s)) == 0 && !changes("endpoint") && !changes("apiKey") &&
		// A server that lingers is there to see whether it outlives the agent, and a login command leaves tokens behind.
		!slices.ContainsFunc(s.Servers, func(server scenarios.Server) bool {
			return server.Stdio.Linger != "" || a.params.InMemory && server.Transport == "stdio" || server.OAuth != nil && a.spec.LogsIn()
		})
}

// leftUnread reports whether a process ended, or was ended, with no sign that it had read its run input.
func leftUnread(t *sim.Transcript) bool { return len(t.Exchanges) == 0 && !t.Exit.Reused }

// playBy plays a case in a worker, which it replaces if that is gone or leaves the run input unread.
func (a *agent) playBy(ctx context.Context, w *seat, c Case, lenient bool, others *peers) (*sim.Transcript, launch.Job, error) {
	for {
		if w.spent() {
			w.close()
			w.worker = a.newWorker()
		}
		player, warm := *a, w.warm()
		player.worker = w.worker
		transcript, job, err := player.play(ctx, c, lenient, others)
		w.played = append(w.played, c)
		if err != nil || ctx.Err() != nil || !warm || !leftUnread(transcript) {
			return transcript, job, err
		}
	}
}

func holds(p played) bool { return p.Status == report.Pass || p.Status == report.Skip }

func isLeak(f report.Finding) bool { return f.Rule == rules.KeepsRunsApart && f.Level != report.Note }

// inDoubt reports whether a verdict rests on the output of a process that is out of step.
func (p played) inDoubt() bool { return p.by.outOfStep() }

// sendsLeak reports whether the agent was found to send something of an earlier scenario in a request.
func (p played) sendsLeak() bool {
	return slices.ContainsFunc(p.Findings, isLeak) && slices.ContainsFunc(p.transcript.Exchanges, func(x *sim.Exchange) bool {
		sent := fmt.Sprint(x.Request.URL, x.Request.Header) + string(x.Request.Body.Bytes())
		return slices.ContainsFunc(p.transcript.Earlier, func(trace sim.Trace) bool { return strings.Contains(sent, trace.Value) })
	})
}

// playReused plays a case in a process that plays others too, or in its own if that one is out of step.
func (s *Suite) playReused(ctx context.Context, c Case, player agent) played {
	w := new(seat)
	defer s.release(w)
	reused := s.playOnce(ctx, c, player, w)
	p := reused
	if !holds(p) && !p.OutOfTime && p.transcript != nil && len(w.played) > 1 && ctx.Err() == nil && (!p.inDoubt() || p.sendsLeak()) {
		p = s.confirm(ctx, c, player, w, reused)
	}
	if p.sendsLeak() {
		p.by = nil // no late output explains that
		return p
	}
	if p.OnlyWhenReused {
		w.loop.End(ctx, warmLimit) // the result that was judged may be a late one, with the true one still to come
	}
	if p.transcript != nil && (p.OnlyWhenReused || slices.ContainsFunc(p.Findings, isLeak) || p.by.printedKeys == 1) && s.logsLate(ctx, player, p) {
		p.by.late.Store(true)
		reused.by.late.Store(true)
	}
	if p.inDoubt() || reused.inDoubt() {
		return s.playOnce(ctx, c, player, nil)
	}
	return p
}

func printsKeys(exit *sim.Exit) bool { return exit.StdoutCanaries+exit.StderrCanaries != "" }

// logsLate reports whether the keys in a run's output may be late lines of the scenarios that they were given in. When a
// line arrives does not tell, so each of those is played in a fresh process, to see whether that prints a key by its end.
func (s *Suite) logsLate(ctx context.Context, player agent, p played) bool {
	return printsKeys(p.transcript.Exit) && slices.ContainsFunc(p.transcript.Earlier, func(trace sim.Trace) bool {
		at := slices.IndexFunc(p.by.played, func(c Case) bool { return strings.HasSuffix(trace.Name, " "+c.Scenario.ID) })
		if at < 0 {
			return false
		}
		w, exit := &seat{player.newWorker()}, new(sim.Exit)
		defer w.close()
		if s.playOnce(ctx, p.by.played[at], player, w).transcript != nil {
			w.loop.End(ctx, warmLimit)
			w.loop.AddLogs(exit)
		}
		return printsKeys(exit)
	})
}

// confirm plays a case that failed in a reused process again in a fresh one. That verdict counts, unless the reused process
// leaked something from an earlier scenario, or fails the same way a second time.
func (s *Suite) confirm(ctx context.Context, c Case, player agent, w *seat, reused played) played {
	playFresh := func() played {
		other := &seat{player.newWorker()}
		defer s.release(other) // it spares a later start
		return s.playOnce(ctx, c, player, other)
	}
	before, fresh := w.played[len(w.played)-2], playFresh()
	switch leaks := slices.ContainsFunc(reused.Findings, isLeak); {
	case fresh.transcript == nil || ctx.Err() != nil, leaks && forgetOwnWords(reused.transcript, fresh.transcript, w.worker):
		return fresh
	case leaks && holds(fresh):
		return s.onlyWhenReused(reused, c, before, "it passes in a fresh process, but not in one that has just played")
	case leaks:
		reused.Reason = "it fails in a fresh process too, but breaks " + rules.KeepsRunsApart + " only when reused"
		reused.Rerun = s.rerun(c, before.Scenario)
		return reused
	case !holds(fresh):
		return fresh
	}
	// Play both scenarios again: a failure from leftover state repeats, and one from a busy machine does not.
	s.age(ctx, player, w, before)
	if again := s.playOnce(ctx, c, player, w); firstCause(again) == firstCause(reused) {
		// An agent with a race of its own fails now and then in any process.
		if fresh = playFresh(); !holds(fresh) {
			return fresh
		}
		return s.onlyWhenReused(again, c, before, "it passed twice in a fresh process, and twice did not in one that had just played")
	}
	fresh.Reason = "a first try in a reused process gave " + firstCause(reused) + ", which did not happen again"
	return fresh
}

// age plays the case before once more. If the process is gone, the new one first plays as many scenarios as that had,
// since a pool that runs dry takes several.
func (s *Suite) age(ctx context.Context, player agent, w *seat, before Case) {
	if w.spent() {
		for range len(w.played) - 2 {
			s.playOnce(ctx, Case{cmp.Or(s.probe, before.Scenario), before.Provider}, player, w)
		}
	}
	s.playOnce(ctx, before, player, w)
}

// firstCause returns the rule of the first finding that weighs most, or else the status.
func firstCause(p played) string {
	for _, level := range []report.Level{report.Must, report.Should} {
		if at := slices.IndexFunc(p.Findings, func(f report.Finding) bool { return f.Level == level }); at >= 0 && p.Status == report.Fail {
			return p.Findings[at].Rule
		}
	}
	return string(p.Status)
}

// forgetOwnWords stops looking for the texts that a fresh process sends too, as an agent does whose system prompt
// happens to hold an earlier scenario's words. It reports whether those were all that seemed to have leaked.
func forgetOwnWords(reused, fresh *sim.Transcript, w *worker) (all bool) {
	all = true
	for _, trace := range reused.Earlier {
		_, isText := w.traces.texts[trace.Value]
		own := isText && slices.ContainsFunc(fresh.Exchanges, func(x *sim.Exchange) bool {
			return strings.Contains(string(x.Request.Body.Bytes()), trace.Value)
		})
		if all = all && own; own {
			w.traces.texts[trace.Value] = ""
		}
	}
	return all
}

func (s *Suite) onlyWhenReused(p played, c, before Case, evidence string) played {
	reason := "only when reused: " + evidence + " " + before.Scenario.ID
	p.OnlyWhenReused, p.Reason, p.Rerun = true, strings.TrimSuffix(reason+"; "+p.Reason, "; "), s.rerun(c, before.Scenario)
	return p
}

// checkLoop plays the preflight twice in one process, and refuses an agent that does not read a second run input.
func (s *Suite) checkLoop(ctx context.Context) error {
	const advice = " Or run it without --reuse, and without reuse: true in its launch file."
	w, c := &seat{s.agent.newWorker()}, Case{s.probe, s.providers[0]}
	defer s.release(w)
	for round := range 2 {
		t, err := s.tryLoop(ctx, w, c)
		stalled := err == nil && strings.HasPrefix(t.Exit.Killed, errStalled.Error())
		switch {
		case err != nil:
			return err
		case w.outOfStep():
			s.ownProcesses.Store(true)
			return nil
		case stalled && len(t.Exchanges) == 0 && round == 0:
			return s.refusal(t, "the agent does nothing while its stdin stays open, so it cannot be reused",
				"It seems to read stdin to the end of file. Make it a loop that reads one line, runs it, and prints a result."+advice)
		case stalled && len(t.Exchanges) == 0:
			return s.refusal(t, "the agent took no second run input, so it cannot be reused", "After a result, it must read the next line or exit."+advice)
		case round == 1 && judge.Spoken(t.Run) == "" && !t.brokeMCP():
			return s.refusal(t, "the agent did not ask the model of its second run input, so it cannot be reused",
				`Take "endpoint", "apiKey" and "mcp" from each line, and make the clients anew: the environment stays that of the first.`+advice)
		case stalled:
			return s.refusal(t, "the agent printed no result while its stdin stayed open, so it cannot be reused",
				`End each run with a line such as {"stop": "end_turn", "text": "..."}, and flush stdout. Plain text does not show where a run ends.`+advice)
		}
	}
	return nil
}

var errStalled = errors.New("it stalled")

// tryLoop plays the preflight in a reused process. If no result comes, the agent may be waiting for the end of stdin, or
// the machine may be slow. So it gives up only after a fresh process has played the same scenario, and as much time again
// has passed.
func (s *Suite) tryLoop(ctx context.Context, w *seat, c Case) (trial, error) {
	watched, stop := context.WithCancelCause(ctx)
	var watching sync.WaitGroup
	defer watching.Wait()
	defer stop(nil)
	pause := func(length time.Duration) bool {
		select {
		case <-time.After(length + time.Second):
		case <-watched.Done():
		}
		return watched.Err() == nil
	}
	watching.Go(func() {
		if pause(s.usual) {
			_, _ = s.try(watched, c.Provider) // only its time counts
			pause(s.usual)
			stop(errStalled)
		}
	})
	transcript, job, err := s.agent.playBy(watched, w, c, true, new(peers))
	if ctx.Err() != nil {
		return trial{}, fmt.Errorf("the preflight was stopped: %w", context.Cause(ctx))
	} else if err != nil {
		return trial{}, err
	}
	return trial{view.Of(transcript), job}, nil
}
