package launch

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/sim"
)

// Job is one start of an agent.
type Job struct {
	// Input is the run input, a JSON object. The session adds what Needs asks for: approve, state and resume.
	Input []byte
	// Environ holds the base URLs and the canary keys, as NAME=VALUE.
	Environ []string
	// Extra holds the values of --env, as NAME or NAME=VALUE. They override all other variables.
	Extra []string
	// Needs is what the conversation asks for. Empty means one prompt, after which the session ends by itself.
	Needs []Need
	// Now gives the moments of events. Nil leaves them zero.
	Now func() sim.Moment
	// Network is where an agent in this process dials. Nil means loopback.
	Network sim.Network
	// Logins gives, for each server that asks for a login, the addresses at which the user consents.
	Logins map[string][]string
	// LoggedIn, if set, is called before the agent starts, when its login commands are done.
	LoggedIn func()

	// loop is set if further run inputs follow.
	loop *Loop
}

func (j Job) needs(need Need) bool { return slices.Contains(j.Needs, need) }

func (j Job) now() (at sim.Moment) {
	if j.Now != nil {
		at = j.Now()
	}
	return at
}

// Event is something that the agent did. It has one of Result, Question and Exit.
type Event struct {
	At sim.Moment
	// User is whom a result or a question is for.
	User     string
	Result   *Result
	Question *Question
	// Exit is the last event of each start. Its Result and Answer are empty.
	Exit *sim.Exit
}

// Result is the agent's account of a turn.
type Result struct {
	// JSON is an object with "stop"; nil if the agent gave plain text.
	JSON json.RawMessage
	// Answer is the result's text, or else the plain text.
	Answer string
	// Code is the exit status, where the turn had a process of its own.
	Code int
	// Implied says that the kit wrote this "cancelled" itself, since an agent that is cancelled by a signal or a hang-up
	// cannot answer.
	Implied bool
}

// Question asks whether a call may run.
type Question struct {
	ID string
	// Tool is the name that the model used, or over ACP a title.
	Tool string
	Args json.RawMessage
	// CallID is the agent's id for the call, if it gives one. It is often the model's.
	CallID string
}

// Killed is the [sim.Exit.Killed] that follows [Session.Kill].
const Killed = "the scenario kills it"

// way is how prompts reach one start of an agent. The session's lock is held during each call.
type way interface {
	prompt(user, text string)
	cancel(user string)
	answer(id string, allow bool)
	// end lets the open turns finish, and then ends the agent.
	end()
}

// Session is a conversation with an agent, which may outlast its process. Only Close waits for the agent.
type Session struct {
	spec   *Spec
	ctx    context.Context
	stop   context.CancelCauseFunc
	queue  *queue[Event]
	events chan Event
	closed chan struct{}
	// working counts the goroutines that Close waits for.
	working sync.WaitGroup

	mu  sync.Mutex
	job Job
	dir scratch
	// written holds the config files as they were last written.
	written map[string][]byte
	// conversations has each user's .conversation, and acpSessions their session of that protocol.
	conversations, acpSessions map[string]string
	// way is nil from an exit to the next start.
	way   way
	child *child
	// resumed says that this is not the first start.
	resumed, ending bool
	// login is the login command that is running, loginOutput what those printed, and consented the pages that were opened.
	login        *loginRun
	loginOutput  string
	consented    []string
	callbackPort string
}

// Start starts the agent and sends the run input's prompt, for the user "". It fails only if the agent cannot be
// started. When ctx ends, the agent is stopped. The caller must call [Session.Close].
func (s *Spec) Start(ctx context.Context, job Job) (_ *Session, err error) {
	session := &Session{
		spec: s, queue: newQueue[Event](), events: make(chan Event), closed: make(chan struct{}),
		written: map[string][]byte{}, conversations: map[string]string{}, acpSessions: map[string]string{},
	}
	if s.function == nil || job.needs(Resume) {
		if session.dir, err = newScratch(); err != nil {
			return nil, fmt.Errorf("making the agent's scratch folder (TMPDIR moves it): %w", err)
		}
	}
	session.ctx, session.stop = context.WithCancelCause(ctx)
	session.working.Go(session.deliver)
	context.AfterFunc(session.ctx, session.stopped)
	if err = session.logIn(job); err == nil {
		err = session.start(job, false)
	}
	if err != nil {
		session.Close()
		return nil, err
	}
	return session, nil
}

// Run gives the agent one prompt, and returns its exit with the result in it.
func (s *Spec) Run(ctx context.Context, job Job) (*sim.Exit, error) {
	session, err := s.Start(ctx, job)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	for last := new(Result); ; {
		switch event := <-session.Events(); {
		case event.Result != nil:
			last = event.Result
		case event.Exit != nil:
			event.Exit.Result, event.Exit.Answer = last.JSON, last.Answer
			return event.Exit, nil
		}
	}
}

// Restart starts the agent again after its exit, with the same home and state, and sends the run input's prompt.
func (s *Session) Restart(job Job) error { return s.start(job, true) }

func (s *Session) start(job Job, resumed bool) (err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.way != nil {
		return errors.New("the agent is still running")
	}
	s.job, s.resumed, s.ending = job, resumed, false
	w, err := s.open()
	if err != nil {
		return err
	}
	if s.way = w; len(job.Needs) == 0 && job.loop == nil {
		s.ending = true
		w.end()
	}
	return nil
}

// Events returns what the agent does, in order. The channel is never closed.
func (s *Session) Events() <-chan Event { return s.events }

// Prompt sends a user's next prompt.
func (s *Session) Prompt(user, text string) { s.tell(func(w way) { w.prompt(user, text) }) }

// Cancel asks the agent to give up a user's turn.
func (s *Session) Cancel(user string) { s.tell(func(w way) { w.cancel(user) }) }

// Together writes the lines that send gives rise to all at once. A prompt that follows a cancel then reaches the agent
// before it can have ended the turn, however quick it is.
func (s *Session) Together(send func()) {
	batch := func(on bool) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.child.batching = on
		s.child.flush()
	}
	batch(true)
	defer batch(false)
	send()
}

// Answer allows or denies the call of a [Question].
func (s *Session) Answer(id string, allow bool) { s.tell(func(w way) { w.answer(id, allow) }) }

// End says that no prompt will follow. Open turns may finish, and their questions are denied.
func (s *Session) End() {
	s.tell(func(w way) {
		s.ending = true
		w.end()
	})
}

func (s *Session) tell(say func(way)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.way != nil && !s.ending {
		say(s.way)
	}
}

// Kill ends the agent at once, with no time to clean up.
func (s *Session) Kill() {
	s.mu.Lock()
	defer s.mu.Unlock()
	switch {
	case s.idle():
		s.exited(&sim.Exit{Code: -1, Killed: Killed, Stderr: s.child.exit.Stderr, At: s.job.now()})
	case s.way != nil && s.child.exit == nil:
		s.ending = true
		s.child.kill()
	}
}

// idle reports whether the conversation goes on with no process, as it does between two commands.
func (s *Session) idle() bool {
	_, isCommands := s.way.(*commands)
	return isCommands && s.child.exit != nil
}

// stopped follows the end of the context, which a process notices by itself.
func (s *Session) stopped() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.idle() {
		s.exited(&sim.Exit{Code: -1, Killed: context.Cause(s.ctx).Error(), Stderr: s.child.exit.Stderr, At: s.job.now()})
	}
}

// conversation returns a user's id. It is a UUID, which some agents insist on.
func (s *Session) conversation(user string) string {
	if s.conversations[user] == "" {
		var b [16]byte
		rand.Read(b[:])
		b[6], b[8] = b[6]&0x0f|0x40, b[8]&0x3f|0x80
		s.conversations[user] = fmt.Sprintf("%x-%x-%x-%x-%x", b[:4], b[4:6], b[6:8], b[8:10], b[10:])
	}
	return s.conversations[user]
}

// Close stops the agent if it still runs, and leaves no process or file behind.
func (s *Session) Close() {
	s.stop(errors.New("its session was closed"))
	s.queue.close()
	close(s.closed)
	s.working.Wait()
	if s.dir != "" {
		s.dir.remove()
	}
}

func (s *Session) deliver() {
	for event, open := s.queue.pop(); open; event, open = s.queue.pop() {
		select {
		case s.events <- event:
		case <-s.closed:
			return
		}
	}
}

func (s *Session) emit(event Event) {
	event.At = s.job.now()
	s.queue.push(event)
}

// exited reports the end of a start.
func (s *Session) exited(exit *sim.Exit) {
	s.way = nil
	exit.Stderr, s.loginOutput = tail(s.loginOutput+exit.Stderr), ""
	s.queue.push(Event{At: s.job.now(), Exit: exit})
}
