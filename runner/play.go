package runner

import (
	"cmp"
	"context"
	"fmt"
	"runtime/debug"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/golden"
	"github.com/mcpconform/mcpconform/internal/abandon"
	"github.com/mcpconform/mcpconform/internal/judge"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// played is what comes of a case.
type played struct {
	judge.Verdict
	// seen holds the run's own goldens, under [Params.Update].
	seen []golden.Golden
	// transcript and peers are dropped once they have been written.
	transcript *sim.Transcript
	peers      []judge.Peer
	// start is the time until the agent's first request, if the scenario could share a process.
	start time.Duration
	// by is the process that played it, unless it had its own.
	by *worker
}

// Play runs one case and judges it. The case may be of any valid scenario. The transcript is nil if the agent did
// not run. Under [Params.Update] it writes the goldens of a case that passes. A case that only met the time limit is
// played again with more time, and, unless the run is [Params.InMemory], while no other call of Play runs.
func (s *Suite) Play(ctx context.Context, c Case) (report.Result, *sim.Transcript) {
	playHolding := func(lock sync.Locker, patience time.Duration) (played, *sim.Transcript) {
		// On a fake clock nothing is short of CPU, and to wait for a lock would stop the clock.
		if !s.params.InMemory {
			lock.Lock()
			defer lock.Unlock()
		}
		return s.play(ctx, c, patience, nil)
	}
	p, transcript := playHolding(s.alone.RLocker(), firstTry)
	if p.OutOfTime && ctx.Err() == nil {
		p, transcript = playHolding(&s.alone, secondTry)
	}
	s.noteExercised(p)
	if err := s.updateGoldens([]played{p}); err != nil {
		return named(c, judge.Errored(err)), transcript
	}
	return p.Result, transcript
}

func named(c Case, result report.Result) report.Result {
	result.Scenario, result.Provider, result.About = c.Scenario.ID, c.Provider, c.Scenario.About
	return result
}

// play gives the verdict on a case, with the time limits multiplied by patience. A second try has its own process.
func (s *Suite) play(ctx context.Context, c Case, patience time.Duration, cpus cpus) (p played, transcript *sim.Transcript) {
	defer func() {
		// What one agent sends must not end the run of the other cases.
		if cause := recover(); cause != nil {
			p = unjudged(judge.Errored(fmt.Errorf("a bug in mcpconform: %v\n%s", cause, debug.Stack())))
		}
		p.Result = named(c, p.Result)
	}()
	if reason, missing := s.reasonToSkip(c); reason != "" {
		return unjudged(judge.Skipped(reason, missing)), nil
	}
	player := s.agent.withPatience(patience)
	player.cpus = cpus
	shares := player.sharesProcess(c.Scenario)
	if player.reuse && patience == firstTry && shares && !s.ownProcesses.Load() {
		p = s.playReused(ctx, c, player)
	} else {
		p = s.playOnce(ctx, c, player, nil)
	}
	if transcript = p.transcript; p.Status != report.Error {
		if err := cmp.Or(s.keepPeers(c, p.peers, p.Findings), s.keep(c, transcript, &p.Result)); err != nil {
			p = unjudged(judge.Errored(err))
		}
	}
	if shares && transcript != nil && len(transcript.Exchanges) > 0 {
		p.start = transcript.Exchanges[0].Began.Time
	}
	p.transcript, p.peers = nil, nil
	return p, transcript
}

// playOnce runs a case in a seat's worker, or with no seat in a process of its own, and judges it.
func (s *Suite) playOnce(ctx context.Context, c Case, player agent, w *seat) (p played) {
	var others peers
	var transcript *sim.Transcript
	var by *worker
	var err error
	requested, done := player.cpus.take(c.Scenario)
	defer done()
	// Many cases wait for a CPU. To start an agent for each would use up the time that a signal leaves for the reports.
	if ctx.Err() != nil {
		return unjudged(judge.Errored(context.Cause(ctx)))
	}
	began := time.Now()
	player.requested = requested
	player.params.Model = cmp.Or(player.params.Model, player.spec.Model[c.Provider], s.formerModel(c))
	if w != nil {
		if w.worker == nil { // taken this late, so that no process waits for a CPU
			w.worker = s.pool.take(&player)
		}
		transcript, _, err = player.playBy(ctx, w, c, false, &others)
		by = w.worker
	} else {
		transcript, _, err = player.play(ctx, c, false, &others)
	}
	if err == nil {
		p, err = abandon.After(ctx, func() (played, error) { return s.judge(c, transcript, others.runs) })
	}
	if err != nil {
		p = unjudged(judge.Errored(err))
	}
	p.by, p.transcript, p.peers, p.DurationMs = by, transcript, others.runs, time.Since(began).Milliseconds()
	return p
}

func unjudged(result report.Result) played { return played{Verdict: judge.Verdict{Result: result}} }

func (s *Suite) judge(c Case, transcript *sim.Transcript, others []judge.Peer) (p played, err error) {
	held, err := s.goldensOf(c)
	if err != nil {
		return p, err
	}
	held.Run, held.Peers, held.Waived = view.Of(transcript), others, s.waived
	held.Scenario, held.Builtin, held.API, held.Strict = c.Scenario, s.builtin[c.Scenario], c.Provider, s.params.Strict
	held.Undeclared = slices.DeleteFunc(slices.Clone(c.Scenario.Wants), func(want string) bool { return slices.Contains(s.features, want) })
	p.Verdict = held.Verdict()
	if s.params.Update && p.Status == report.Pass {
		for _, level := range s.levels() {
			p.seen = append(p.seen, judge.Project(level, held.Run, c.Scenario))
		}
	}
	if len(p.Findings) > 0 || p.Status != report.Pass {
		p.Rerun = s.Rerun(c)
	}
	return p, nil
}

// Rerun returns the command that plays a case alone, or "" for a scenario that is neither built in nor in a file.
// A secret of --env is given by its name.
func (s *Suite) Rerun(c Case) string { return s.rerun(c, nil) }

// rerun is [Suite.Rerun]. Unless before is nil, the command plays that and then the case in one process.
func (s *Suite) rerun(c Case, before *scenarios.Scenario) string {
	selectorOf := func(scenario *scenarios.Scenario) string {
		if s.builtin[scenario] {
			return scenario.ID
		}
		return scenario.File
	}
	if selectorOf(c.Scenario) == "" {
		return ""
	}
	p, argv := s.params, []string{"mcpconform", "run", selectorOf(c.Scenario), "--provider", c.Provider}
	if s.agent.reuse && !s.agent.spec.Reuse {
		argv = append(argv, "--reuse")
	} else if p.NoReuse && s.agent.spec.Reuse {
		argv = append(argv, "--reuse=false")
	}
	if before != nil && before != s.probe && before != c.Scenario && selectorOf(before) != "" {
		argv = append(slices.Insert(argv, 2, selectorOf(before)), "--jobs", "1")
	}
	add := func(flag, value, unless string) {
		if value != unless {
			argv = append(argv, flag, value)
		}
	}
	add("--agent", p.Launch, "")
	if p.Main == nil {
		add("--features", strings.Join(p.Features, ","), "")
	}
	add("--model", p.Model, "")
	add("--finish", p.Finish, "")
	add("--waive", strings.Join(p.Waive, ","), "")
	for _, entry := range p.Env {
		if name, _, _ := strings.Cut(entry, "="); s.agent.secrets.Command([]string{entry})[0] != entry {
			entry = name
		}
		add("--env", entry, "")
	}
	add("--filters", p.Filters, "")
	add("--level", p.Level, string(golden.Behaviour))
	add("--golden", p.Golden, "")
	add("--timeout", p.Timeout.String(), "0s")
	if p.ACP {
		argv = append(argv, "--acp")
	}
	if p.AllowReal {
		argv = append(argv, "--allow-real")
	}
	if p.Strict {
		argv = append(argv, "--strict")
	}
	if p.Out == "" {
		p.Out = "out"
	}
	add("--out", p.Out, "")
	if p.Command != nil {
		argv = append(append(argv, "--"), p.Command...)
	}
	return s.agent.quote(argv)
}
