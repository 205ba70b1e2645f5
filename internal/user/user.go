// Package user plays the user of a scenario: it sends the prompts, answers the agent's questions, and cancels, kills
// or restarts at the events where the stubs hold the run.
//
//	turns, exit, err := user.Play(ctx, user.Params{Scenario: s, World: world, Agent: spec, Job: job})
//	transcript := world.Finish(exit, turns...)
package user

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/internal/launch"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs"
)

// beat is how long the user takes to react. No right agent needs it. It lets the agent read what it was sent before
// an event, and lets a wrong one show itself: by a second result, or a call that does not wait for its approval.
const beat = 200 * time.Millisecond

// Params say who plays what.
type Params struct {
	Scenario *scenarios.Scenario
	World    *stubs.World
	Agent    *launch.Spec
	// Job is the agent's first start, less its Needs.
	Job launch.Job
	// Model returns the model to name after a switch to a provider, or "" for a plain one.
	Model func(provider string) string
	// Patience is how long the user waits for a turn to end while the stubs hold a request.
	Patience time.Duration
	// Prompted is called with each prompt but the first.
	Prompted func()
}

// Needs returns what a scenario asks of the way in which the agent is driven. One prompt asks nothing.
func Needs(s *scenarios.Scenario) (needs []launch.Need) {
	features, turns := s.AllNeeds(), s.Turns()
	for _, need := range []launch.Need{launch.Turns, launch.Cancel, launch.Approval, launch.Resume} {
		if slices.Contains(features, string(need)) {
			needs = append(needs, need)
		}
	}
	for n, t := range turns {
		if t.User != "" && !slices.Contains(needs, launch.Users) {
			needs = append(needs, launch.Users)
		}
		if t.At != "" && t.User == turns[n-1].User && !slices.Contains(needs, launch.Early) {
			needs = append(needs, launch.Early)
		}
	}
	return needs
}

// player is the user. All its fields belong to the goroutine of Play, which runs what comes due.
type player struct {
	Params
	ctx     context.Context
	session *launch.Session
	script  []scenarios.UserTurn
	turns   []*turn
	due     chan func()
	// ending says that the user has ended the agent's input, or killed it.
	ending bool
	read   reading
}

// turn is one whose prompt was sent.
type turn struct {
	*sim.Turn
	script scenarios.UserTurn
	stops  []*stop
	// over is closed at its first result.
	over chan struct{}
}

func (t *turn) open() bool { return len(t.Results) == 0 && t.Exit == nil }

// Play runs the agent until its last exit, which has its last result. It returns no turns for a scenario of one
// prompt. It fails only if the agent cannot be started.
func Play(ctx context.Context, params Params) (turns []*sim.Turn, exit *sim.Exit, err error) {
	// The agent's exit comes after ctx has ended, and is waited for.
	own, done := context.WithCancel(context.WithoutCancel(ctx))
	defer done()
	p := &player{Params: params, ctx: own, script: params.Scenario.Turns(), due: make(chan func())}
	p.Job.Needs = Needs(p.Scenario)
	p.begin()
	if p.session, err = p.Agent.Start(ctx, p.Job); err != nil {
		return nil, nil, err
	}
	defer p.session.Close()
	for exit == nil && err == nil {
		select {
		case act := <-p.due:
			act()
		case event := <-p.session.Events():
			exit, err = p.take(event)
		}
	}
	if err != nil {
		return nil, nil, err
	}
	for _, t := range p.turns {
		if n := len(t.Results); n > 0 {
			exit.Result, exit.Answer = t.Results[n-1].JSON, t.Results[n-1].Answer
		}
		if len(p.Job.Needs) > 0 {
			turns = append(turns, t.Turn)
		}
	}
	return turns, exit, nil
}

// take returns the exit that ends the run, or nil.
func (p *player) take(event launch.Event) (*sim.Exit, error) {
	switch t := p.addressee(event.User); {
	case event.Exit != nil:
		return p.exited(event.Exit)
	case event.Question != nil:
		p.asked(t, event)
	case t.Interruption == nil || t.Interruption.Kind != sim.Kill: // what it had printed by then is no result
		r := event.Result
		t.Results = append(t.Results, sim.Result{JSON: r.JSON, Answer: r.Answer, Code: r.Code, Implied: r.Implied, At: event.At})
		if len(t.Results) == 1 {
			p.finished(t)
		}
	}
	return nil, nil
}

// addressee returns a user's oldest open turn, or else their last.
func (p *player) addressee(user string) *turn {
	last := p.turns[0]
	for _, t := range p.turns {
		if t.User == user {
			if last = t; t.open() {
				break
			}
		}
	}
	return last
}

// next returns the turn whose prompt is yet to come, or nil.
func (p *player) next() *scenarios.UserTurn {
	if len(p.turns) == len(p.script) {
		return nil
	}
	return &p.script[len(p.turns)]
}

// begin adds the next turn and sets its stops. The caller sends the prompt.
func (p *player) begin() *turn {
	script := *p.next()
	t := &turn{script: script, over: make(chan struct{}), Turn: &sim.Turn{
		User: script.User, Prompt: p.World.Expand(script.Prompt), At: p.World.Now(), Approve: slices.Contains(p.Job.Needs, launch.Approval),
	}}
	if p.turns = append(p.turns, t); len(p.turns) > 1 {
		p.Prompted()
	}
	p.World.Fire(fmt.Sprint("prompt ", len(p.turns)))
	p.setStops(t)
	return t
}

func (p *player) prompt() *turn {
	t := p.begin()
	p.session.Prompt(t.User, t.Prompt)
	return t
}

// pause is how long the user waits after the turn's result.
func (t *turn) pause() time.Duration {
	if t.Results[0].Implied {
		return 5 * beat // nothing shows when the agent has noticed the cancel
	}
	return beat
}

// finished follows a turn's first result.
func (p *player) finished(t *turn) {
	close(t.over)
	pause := t.pause()
	p.dropStops(t, pause)
	if t.Interruption != nil {
		pause += beat
	}
	p.after(pause, p.goOn)
}

// goOn sends the next prompt, or ends the agent's input, once every turn has its result.
func (p *player) goOn() {
	switch next := p.next(); {
	case p.ending || slices.ContainsFunc(p.turns, (*turn).open):
	case next == nil || next.Restart:
		p.ending = true
		p.session.End()
	default:
		p.prompt()
	}
}

// exited starts the agent again if the scenario says so, and else returns the exit.
func (p *player) exited(exit *sim.Exit) (*sim.Exit, error) {
	last, next := p.turns[len(p.turns)-1], p.next()
	switch {
	case next == nil || exit.Killed != "" && exit.Killed != launch.Killed || last.open() && !p.ending:
		return exit, nil
	case !next.Restart:
		// It is the same to the user whether the agent left just before the next prompt or just after it.
		p.begin()
		return exit, nil
	}
	last.Exit = exit
	for _, s := range last.stops {
		s.disarm()
	}
	change := *cmp.Or(next.Switch, &scenarios.Switch{})
	t := p.begin()
	t.Input = p.World.InputAfter(p.Job.Input, t.Prompt, change, p.Model)
	p.Job.Input, p.ending = t.Input, false
	return nil, p.session.Restart(p.Job)
}

// when has act run once a channel is closed.
func (p *player) when(ready <-chan struct{}, act func()) {
	go func() {
		select {
		case <-ready:
			p.submit(act)
		case <-p.ctx.Done():
		}
	}()
}

// after has act run after a pause.
func (p *player) after(pause time.Duration, act func()) {
	timer, release := context.WithTimeout(p.ctx, pause)
	p.when(timer.Done(), func() {
		release()
		act()
	})
}

func (p *player) submit(act func()) {
	select {
	case p.due <- act:
	case <-p.ctx.Done():
	}
}
