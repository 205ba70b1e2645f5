package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/traffic"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
	"github.com/mcpconform/mcpconform/stubs/internal/relay"
)

func (s *Server) processDescriptor() (json.RawMessage, error) {
	stdio := &s.spec.Stdio
	command, args, err := relay.Command(s.options.URL, stdio.Launcher, stdio.Args)
	if err != nil {
		return nil, err
	}
	var env any
	if len(stdio.Env) > 0 {
		env = stdio.Env
	}
	return object("command", command, "args", args, "env", env), nil
}

// Settle waits briefly for stdio processes to go, so that the transcript tells those that are left from those on their way out.
func (s *Server) Settle(ctx context.Context) {
	s.mu.Lock()
	processes := slices.Clone(s.processes)
	s.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, events.Patience)
	defer cancel()
	for _, gone := range processes {
		select {
		case <-gone:
		case <-ctx.Done():
		}
	}
}

// process is the channel of a stdio server: the relay that the agent started.
type process struct {
	spec  *scenarios.Stdio
	link  *relay.Link
	entry *traffic.Entry
	// drained takes the relay's word that what it was given for stderr has been read.
	drained chan struct{}
	stderr  turnstile

	turn turnstile
	// ending is set once the process has been told to exit.
	ending sim.Ending
}

func (s *Server) serveProcess(w http.ResponseWriter) {
	stdio := &s.spec.Stdio
	link, start, err := relay.Accept(w, relay.Setup{
		Env: slices.Sorted(maps.Keys(stdio.Env)), Mark: sim.CanaryPrefix, IgnoreSignals: stdio.Linger == "sigterm",
	})
	if err != nil {
		return
	}
	defer link.Close()
	defer context.AfterFunc(s.life, link.Close)()
	defer s.expectExit()()

	header := http.Header{}
	for _, variable := range start.Env {
		if strings.Contains(variable, sim.CanaryPrefix) {
			header.Add("Env", variable)
		}
	}
	p := &process{spec: stdio, link: link, drained: make(chan struct{}, 1), stderr: newTurnstile(), turn: newTurnstile()}
	p.entry = s.options.Recorder.Begin(sim.MCP, s.spec.Name, sim.Request{Method: sim.MethodSpawn, Header: header})
	switch complaint := misconfigured(stdio, start); {
	case s.spec.Real != nil:
		s.forwardProcess(p)
		return
	case s.spec.Dead:
		noteFault(p.entry, stubfault.Dead.Fault())
		p.fail("the server could not start")
	case complaint != "":
		p.entry.Annotate(func(note *sim.Note) { note.Miss = complaint })
		p.fail(complaint)
	default:
		p.greet()
	}
	s.readProcess(p)
}

// expectExit makes [Server.Settle] wait for a process until exited is called.
func (s *Server) expectExit() (exited func()) {
	gone := make(chan struct{})
	s.mu.Lock()
	defer s.mu.Unlock()
	s.processes = append(s.processes, gone)
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.processes = slices.DeleteFunc(s.processes, func(other chan struct{}) bool { return other == gone })
		close(gone)
	}
}

func misconfigured(stdio *scenarios.Stdio, start relay.Start) string {
	if !slices.Equal(start.Args, stdio.Args) {
		return fmt.Sprintf("the server was started with the arguments %q, not %q", start.Args, stdio.Args)
	}
	for _, name := range slices.Sorted(maps.Keys(stdio.Env)) {
		if !slices.Contains(start.Env, name+"="+stdio.Env[name]) {
			return "the server was started without its configured value of " + name
		}
	}
	return ""
}

// readProcess serves the process until it is gone.
func (s *Server) readProcess(p *process) {
	ctx, cancel := s.within(context.Background())
	defer cancel()
	c := newSession()
	c.channel = p
	for {
		frame, err := p.link.Receive()
		if err != nil {
			break
		}
		switch frame.Kind {
		case relay.Stdin:
			entry := s.recordInput(p, sim.MethodStdin, frame.Data)
			if !p.exiting() {
				s.receiveLine(request{ctx: ctx, entry: entry, session: c, out: &channelOutlet{channel: p}}, frame.Data, func(run func()) { go run() })
			}
		case relay.Signal:
			s.recordInput(p, sim.MethodSignal, frame.Data)
			if string(frame.Data) == relay.EOF && p.spec.Linger == "" {
				p.exit(0, sim.Complete)
			}
		case relay.Drained:
			select {
			case p.drained <- struct{}{}:
			default:
			}
		}
	}
	s.endProcess(p)
}

func (s *Server) endProcess(p *process) {
	if s.life.Err() != nil {
		// The kit ended it, so to the run it is still there.
		return
	}
	defer p.turn.enter()()
	if p.ending == "" {
		p.ending = sim.Abandoned
	}
	p.entry.End(p.ending)
}

func (s *Server) recordInput(p *process, method string, body []byte) *traffic.Entry {
	entry := s.options.Recorder.Begin(sim.MCP, s.spec.Name, sim.Request{Method: method, Body: sim.NewBody(body)})
	entry.SetParent(p.entry)
	entry.End(sim.Complete)
	return entry
}

// receiveLine serves a line, and hands work that may wait to spawn.
func (s *Server) receiveLine(base request, line []byte, spawn func(func())) {
	if strings.TrimSpace(string(line)) == "" {
		return
	}
	messages, batch, failure := parseMessages(line)
	if failure != nil {
		base.out.answer(errorMessage(null, failure))
		return
	}
	if run, waits := s.receive(base, messages, batch); waits {
		spawn(run)
	} else {
		run()
	}
}

func (p *process) greet() {
	defer p.turn.enter()()
	p.printNoise()
}

func (p *process) printNoise() {
	for _, line := range p.spec.Noise {
		noteFault(p.entry, stubfault.Noise.Fault())
		p.print([]byte(line + "\n"))
	}
}

func (p *process) print(data []byte) bool {
	if p.ending != "" {
		return false
	}
	p.entry.Write(data)
	// Both ends of a link keep the memory of its longest frame.
	const frameBytes = 1 << 20
	for piece := range slices.Chunk(data, frameBytes) {
		if p.link.Send(relay.Frame{Kind: relay.Stdout, Data: piece}) != nil {
			return false
		}
	}
	return true
}

func (p *process) send(message []byte) bool {
	defer p.turn.enter()()
	p.printNoise()
	return p.print(append(slices.Clip(message), '\n'))
}

func (p *process) cut(how string, message []byte) {
	defer p.turn.enter()()
	if how == "partial" {
		p.print(message[:len(message)/2])
	}
	p.entry.Annotate(func(note *sim.Note) { note.Fault = stubfault.Exit.Fault() })
	code := 1
	if how == "close" {
		code = 0
	}
	p.sendExit(code, sim.Reset)
}

// chatter writes to stderr and waits until the agent has read it, as a blocking write would.
func (p *process) chatter(ctx context.Context) {
	if p.spec.Stderr <= 0 {
		return
	}
	defer p.stderr.enter()()
	noteFault(p.entry, stubfault.Stderr.Fault())
	if p.link.Send(relay.Frame{Kind: relay.Stderr, Data: []byte(padding("log: "+plainWords, p.spec.Stderr))}) == nil {
		select {
		case <-p.drained:
		case <-ctx.Done():
		}
	}
}

func (p *process) fail(complaint string) {
	// A link that is broken shows when it is next read.
	_ = p.link.Send(relay.Frame{Kind: relay.Stderr, Data: []byte(complaint + "\n")})
	p.exit(1, sim.Reset)
}

func (p *process) exit(code int, ending sim.Ending) {
	defer p.turn.enter()()
	p.sendExit(code, ending)
}

func (p *process) sendExit(code int, ending sim.Ending) {
	if p.ending == "" {
		p.ending = ending
		_ = p.link.Send(relay.Frame{Kind: relay.Exit, Code: code})
	}
}

func (p *process) exiting() bool {
	defer p.turn.enter()()
	return p.ending != ""
}
