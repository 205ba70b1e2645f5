package launch

import (
	"context"
	"errors"
	"maps"
	"slices"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/sim"
)

// Loop is one process of an agent that takes one run input after another. Its methods must not overlap.
type Loop struct {
	spec *Spec
	// session is nil until the first run input.
	session *Session
	// job is the present one, whose clock gives the moments.
	job atomic.Pointer[Job]
	// asked says that a run input has no result yet. The session's lock guards it.
	asked bool
	// over says that the process is gone, or has been told to go.
	over bool
	// logged counts the canaries that [Loop.AddLogs] has given out since the last run input.
	logged int
	late   atomic.Bool
}

// Late reports whether the process has printed a result or a key between scenarios. A result does not name its run input,
// so with one too many, any may have been taken for the wrong one. It may be called at any time.
func (l *Loop) Late() bool { return l.late.Load() }

// Loop returns a loop, whose process starts with its first run input. The caller must call [Loop.Close].
func (s *Spec) Loop() *Loop { return &Loop{spec: s} }

// CannotLoop says why one process of the agent cannot take several run inputs, or returns nil.
func (s *Spec) CannotLoop() error {
	const needs = "reuse sends one run input after another on stdin, so "
	f := s.file
	switch {
	case s.acp:
		return errors.New(needs + "it does not go with ACP")
	case f == nil:
		return nil
	case f.HTTP != nil || f.Stdin != nil || len(f.Output) > 0:
		return errors.New(needs + "it does not go with a launch file that has stdin, output or http")
	}
	var plans []*plan
	for _, data := range []fields{sampleData(), templateData([]byte("{}"), nil, nil, "")} {
		maps.Copy(data, fields{"turns": false, "acp": false, "approve": "", "resume": "", "state": ""})
		plans = append(plans, &plan{files: map[string][]byte{}, data: data})
		if err := f.expand(plans[len(plans)-1], f.invocation(byCommands, false), ""); err != nil {
			return err
		}
	}
	if a, b := plans[0], plans[1]; !slices.Equal(a.argv, b.argv) || !maps.Equal(a.declared, b.declared) || a.workdir != b.workdir {
		return errors.New(needs + "command, args, env and workdir cannot hold a field of the run input, such as {{.prompt}}")
	}
	return nil
}

// Run sends the job's run input, and returns at its result or at the end of the process. The environment stays the
// first job's. When ctx ends first, the process is stopped. Run fails only if that cannot be started.
func (l *Loop) Run(ctx context.Context, job Job) (*sim.Exit, error) {
	l.job.Store(&job)
	if err := l.send(job); err != nil {
		l.over = true
		return nil, err
	}
	s := l.session
	spare := context.AfterFunc(ctx, func() { s.stop(context.Cause(ctx)) })
	event := <-s.Events()
	result, stopped := event.Result, !spare()
	if result != nil && !stopped {
		return &sim.Exit{Reused: true, Code: result.Code, Result: result.JSON, Answer: result.Answer, At: event.At}, nil
	}
	if l.over = true; result != nil { // it was printed too late
		event = <-s.Events()
		event.Exit.Result, event.Exit.Answer = result.JSON, result.Answer
	}
	return event.Exit, nil
}

func (l *Loop) send(job Job) (err error) {
	s := l.session
	if s == nil {
		job.loop, job.Now = l, func() sim.Moment { return l.job.Load().now() }
		// Python holds back what it prints to a pipe.
		job.Environ = append(slices.Clip(job.Environ), "PYTHONUNBUFFERED=1")
		l.session, err = l.spec.Start(context.Background(), job)
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.job.Input, s.job.Logins = job.Input, job.Logins
	job.loggedIn()
	p, err := s.prepare(place{})
	if err == nil {
		l.ask(s.child, p)
	}
	return err
}

// open starts the process. It is driven by JSON lines, and gets only run inputs.
func (l *Loop) open(s *Session) (way, error) {
	p, err := s.prepare(place{})
	if err != nil {
		return nil, err
	}
	err = s.spawn(p, func(line []byte) bool { return l.read(s, line) }, func(c *child) {
		c.exit.Result, c.exit.Answer = ReadOutput(c.output)
		s.exited(c.exit)
	})
	if err != nil {
		return nil, err
	}
	l.ask(s.child, p)
	return &lines{session: s}, nil
}

// dropLogs forgets what the agent has printed, and notes a key in it that no scenario was judged by.
func (l *Loop) dropLogs(c *child) {
	if len(c.stdout.canaries)+len(c.stderr.canaries) > l.logged {
		l.late.Store(true)
	}
	c.stdout.reset()
	c.stderr.reset()
	l.logged = 0
}

func (l *Loop) ask(c *child, p *plan) {
	l.dropLogs(c)
	l.asked = true
	c.stdin.push(p.stdin)
}

// read takes a result. The process keeps running, so the exit status is derived from the result's stop.
func (l *Loop) read(s *Session, line []byte) (taken bool) {
	result := new(Result)
	switch result.JSON, result.Answer = ReadOutput(line); {
	case IsRefusal(line):
		result.Code = 2
	case result.JSON == nil:
		return false
	case gjson.GetBytes(line, "stop").Str == "error":
		result.Code = 1
	}
	if !l.asked {
		l.late.Store(true)
		return false
	}
	l.asked = false
	s.emit(Event{Result: result})
	return true
}

// AddLogs gives an exit what the agent has logged since its run input. Stderr comes by another pipe than the result,
// so it is best read a little after that.
func (l *Loop) AddLogs(exit *sim.Exit) {
	s := l.session
	s.mu.Lock()
	defer s.mu.Unlock()
	s.child.addLogs(exit)
	l.logged = len(s.child.stdout.canaries) + len(s.child.stderr.canaries)
}

// Over reports whether it is known that the process takes no further run input.
func (l *Loop) Over() bool {
	if l.over || l.session == nil {
		return l.over
	}
	l.session.mu.Lock()
	defer l.session.mu.Unlock()
	return l.session.way == nil
}

// Exits waits for the process to exit, until ctx ends or for as long as limit, and reports whether it is over.
func (l *Loop) Exits(ctx context.Context, limit time.Duration) bool {
	ctx, stop := context.WithTimeout(ctx, limit)
	defer stop()
	if l.session != nil && !l.over {
		select {
		case <-l.session.Events():
			l.over = true
		case <-ctx.Done():
		}
	}
	return l.over
}

// End ends the agent's input, and waits as [Loop.Exits] does. Once it has exited, all that it had to print is known.
func (l *Loop) End(ctx context.Context, limit time.Duration) {
	if l.session != nil && !l.over {
		l.session.End()
		l.Exits(ctx, limit)
		l.over = true
	}
}

// Close ends the agent's input, gives it a moment to exit, and leaves no process or file behind.
func (l *Loop) Close() {
	if l.session == nil {
		return
	}
	l.End(context.Background(), 2*time.Second)
	l.session.Close()
	l.dropLogs(l.session.child)
	l.session = nil
	l.job.Store(new(Job)) // the last one holds its scenario's traffic
}
