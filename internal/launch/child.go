package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/process"
	"github.com/mcpconform/mcpconform/internal/wire"
	"github.com/mcpconform/mcpconform/sim"
)

// Listening goes before a port in [sim.Exit.Killed], if the agent was seen to listen on one.
const Listening = "; it was listening on port "

var errDismissed = errors.New("it has answered")

// child is one process of the agent, or one call of it if it is a function.
type child struct {
	stdin          *feed
	stdout, stderr *capture
	// stop ends it with SIGTERM, and then SIGKILL.
	stop context.CancelCauseFunc
	// signal sends os.Interrupt or os.Kill.
	signal func(os.Signal)
	mask   func(string) string
	now    func() sim.Moment
	killed bool
	// While batching, lines for stdin gather in unsent.
	batching bool
	unsent   []byte
	// dismissed is when the kit had no more use for it; nil until then.
	dismissed *sim.Moment

	// exit and output are set once it is gone. The output is what followed the last line that was taken.
	exit   *sim.Exit
	output []byte
}

// spawn makes p the session's child. With the session's lock held, read is offered each line of stdout, and gone is
// called at the end. Both see the output without the user's secrets.
func (s *Session) spawn(p *plan, read func(line []byte) (taken bool), gone func(*child)) error {
	ctx, stop := context.WithCancelCause(s.ctx)
	c := &child{
		stdin: &feed{queue: newQueue[[]byte]()}, stop: stop, mask: p.mask, now: s.job.now,
		stdout: &capture{mu: &s.mu, name: "stdout", keep: maxOutput, stop: stop},
		// Twice what is reported, so that a secret across the cut is masked before it is cut.
		stderr: &capture{mu: &s.mu, name: "stderr", keep: 2 * keptTail, stop: stop},
	}
	if read != nil {
		c.stdout.read = func(line []byte) bool { return read(trimOutput([]byte(c.mask(string(line))))) }
	}
	run := s.execute
	if s.spec.function != nil {
		run = s.call
	}
	started := make(chan error, 1)
	s.working.Go(func() {
		defer stop(nil)
		defer c.stdin.close()
		if exit := run(ctx, p, c, started); exit != nil {
			s.mu.Lock()
			defer s.mu.Unlock()
			c.finish(exit)
			gone(c)
		}
	})
	err := <-started
	if err == nil {
		s.child = c
	}
	return err
}

// execute runs the child as a process. It returns nil if that could not be started.
func (s *Session) execute(ctx context.Context, p *plan, c *child, started chan<- error) *sim.Exit {
	exit, job, signals := &sim.Exit{}, s.job, make(chan os.Signal, 8)
	c.signal = func(signal os.Signal) {
		select {
		case signals <- signal:
		default: // it is gone, and nothing reads them
		}
	}
	listening := ""
	status, err := process.Run(ctx, process.Command{
		Argv: p.argv, Env: p.env.list(), Dir: p.workdir,
		Stdin: c.stdin, Stdout: c.stdout, Stderr: c.stderr,
		// MCP clients give their stdio servers few variables, but HOME is one.
		Mark:      filepath.Base(string(s.dir)),
		Signals:   signals,
		Started:   func() { started <- nil },
		Exited:    func() { exit.At = job.now() },
		Listening: func(port int) { listening = fmt.Sprint(Listening, port) },
	})
	if err != nil {
		started <- s.spec.startError(p.argv, err)
		return nil
	}
	if exit.Code = status.Code; status.Stopped != nil && !errors.Is(status.Stopped, errDismissed) {
		exit.Killed = status.Stopped.Error() + listening
	}
	return exit
}

func (c *child) finish(exit *sim.Exit) {
	c.stdout.close()
	c.stderr.close()
	c.exit, c.output = exit, []byte(c.mask(string(c.stdout.data)))
	c.addLogs(exit)
	if c.stdout.flood() != nil {
		c.output = []byte(tail(string(c.output)))
	}
	if flood := cmp.Or(c.stdout.flood(), c.stderr.flood()); flood != nil {
		exit.Killed = cmp.Or(exit.Killed, flood.Error())
	}
	if c.killed {
		exit.Killed = cmp.Or(exit.Killed, Killed)
	}
	if c.dismissed != nil && exit.Killed == "" && c.dismissed.Seq <= exit.At.Seq {
		exit.Dismissed, exit.Code, exit.At = true, 0, *c.dismissed
	}
}

// addLogs gives an exit what is kept of the output beside the result. The caller holds the lock.
func (c *child) addLogs(exit *sim.Exit) {
	exit.Stderr = tail(c.mask(string(c.stderr.data)))
	exit.StdoutCanaries, exit.StderrCanaries = strings.Join(c.stdout.canaries, " "), strings.Join(c.stderr.canaries, " ")
}

// send writes a line of JSON to its stdin.
func (c *child) send(message any) {
	c.unsent = fmt.Appendln(c.unsent, wire.Encode(message))
	c.flush()
}

func (c *child) flush() {
	if !c.batching && c.unsent != nil {
		c.stdin.push(c.unsent)
		c.unsent = nil
	}
}

func (c *child) kill() {
	if !c.killed {
		c.killed = true
		c.signal(os.Kill)
	}
}

// dismiss ends an agent that stays up for further prompts, unless it leaves by itself in that time.
func (c *child) dismiss(after time.Duration) {
	if c.dismissed == nil {
		c.dismissed = new(c.now())
		time.AfterFunc(after, func() { c.stop(errDismissed) })
	}
}
