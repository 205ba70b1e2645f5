package cassette

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/internal/process"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/player"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// exitTime is how long a server may run on after its stdin has closed.
const exitTime = 2 * time.Second

// pipe is one run of a stdio server: replayed, real, or replayed until something is missing.
type pipe struct {
	cassette *Cassette
	server   Server
	environ  []string
	ctx      context.Context
	// running counts what writes to the agent.
	running sync.WaitGroup
	conn    net.Conn
	agent   io.Writer

	number   int
	playback *player.Playback
	// handshake holds the replayed lines that a real server would have to be told first.
	handshake []*tape.Entry
	stdin     io.WriteCloser
}

func (p *proxy) serveStdio(w http.ResponseWriter, req *http.Request, server Server) {
	if req.Header.Get("Upgrade") != relayProtocol {
		http.Error(w, "this is a stdio server: start the command that mcpconform gave for it", http.StatusUpgradeRequired)
		return
	}
	p.processes.Add(1)
	defer p.processes.Done()
	conn, buffered, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	defer conn.Close()
	defer context.AfterFunc(p.ctx, func() { conn.Close() })()
	environ, err := p.welcome(conn, buffered.Reader, server)
	if err != nil {
		fmt.Fprintf(p.cassette.options.Log, "server %s: its relay: %v\n", server.Name, err)
		return
	}
	(&pipe{cassette: p.cassette, server: server, environ: environ, ctx: p.ctx, conn: conn, agent: &lockedWriter{to: conn}}).run(buffered)
}

func (p *pipe) entry(method, request, response string) *tape.Entry {
	return &tape.Entry{
		Server: p.server.Name, Process: p.number, Method: method, URL: "stdio:" + p.server.Name,
		Request: tape.Message{Body: request}, Response: tape.Message{Body: response},
	}
}

func (p *pipe) run(fromAgent io.Reader) {
	if !p.spawn() {
		return
	}
	err := eachLine(fromAgent, p.take)
	p.report(err)
	if p.playback != nil {
		p.playback.Finish()
	}
	if p.stdin != nil {
		if p.playback == nil && err == nil {
			p.cassette.store.event(*p.entry(sim.MethodSignal, "EOF", ""))
		}
		p.stdin.Close()
	}
	p.running.Wait()
}

func (p *pipe) report(err error) {
	if errors.Is(err, bufio.ErrTooLong) {
		fmt.Fprintf(p.cassette.options.Log, "server %s: %v\n", p.server.Name, tape.ErrBodyTooLarge)
	}
}

func eachLine(from io.Reader, visit func(string)) error {
	lines := bufio.NewScanner(from)
	lines.Buffer(nil, tape.MaxBodyBytes)
	for lines.Scan() {
		visit(lines.Text())
	}
	return lines.Err()
}

func (p *pipe) spawn() bool {
	c := p.cassette
	if c.reach(p.server.Name); c.player != nil {
		p.playback = c.play(p.entry(sim.MethodSpawn, "", ""), nil)
	}
	switch {
	case p.playback != nil:
		p.number = p.playback.Process
		p.running.Go(p.replay)
	case p.canRecord():
		p.number = int(c.store.processes.Add(1))
		c.store.event(*p.entry(sim.MethodSpawn, "", ""))
		p.start()
	default:
		c.miss(p.entry(sim.MethodSpawn, "", ""), nil)
		return false
	}
	return true
}

func (p *pipe) canRecord() bool { return p.cassette.store != nil && len(p.server.Command) > 0 }

func (p *pipe) replay() {
	for {
		text, err := p.playback.Next(p.ctx)
		if err != nil {
			_ = p.conn.SetReadDeadline(longAgo) // ends the reading of the agent's lines
			return
		}
		_, _ = io.WriteString(p.agent, text) // an agent that is gone ends the reading too
	}
}

// take handles one line of the agent.
func (p *pipe) take(line string) {
	c, live := p.cassette, p.entry(sim.MethodStdin, line, "")
	switch {
	case p.playback == nil:
	case strings.TrimSpace(line) == "":
		return
	case c.play(live, p.playback) != nil:
		if isHandshake(live) {
			p.handshake = append(p.handshake, live)
		}
		return
	case c.player.Optional(live) && p.stdin == nil:
		if pong := pong(live); pong != "" {
			p.playback.Say(pong + "\n")
		}
		return
	case !p.canRecord():
		if miss := c.miss(live, p.playback); requestID(live) != "" {
			p.playback.Say(miss.body(live) + "\n")
		}
		return
	case p.stdin == nil:
		p.start()
	}
	c.store.event(*live)
	_, _ = io.WriteString(p.stdin, line+"\n") // a server that is gone ends the connection
}

// start runs the real server, and tells it the handshake that was replayed.
func (p *pipe) start() {
	stdin, toServer := io.Pipe()
	fromServer, stdout := io.Pipe()
	ctx, stop := context.WithCancel(p.ctx)
	p.stdin = lingerer{toServer, stop}
	p.running.Go(func() {
		defer stop()
		_, err := process.Run(ctx, process.Command{
			Argv: p.server.Command, Env: p.environ, Dir: p.server.Dir,
			Stdin: stdin, Stdout: stdout, Stderr: p.cassette.options.Log, Exited: func() { stdin.Close() },
		})
		if err != nil {
			p.cassette.store.abort(fmt.Errorf("server %s does not start: %w", p.server.Name, err))
		}
		stdin.Close()
		stdout.Close()
	})
	var answered string // the id of an initialize whose answer the agent has had
	for _, e := range p.handshake {
		answered = cmp.Or(answered, requestID(e))
	}
	greeted := make(chan struct{})
	p.running.Go(func() { p.pass(fromServer, answered, sync.OnceFunc(func() { close(greeted) })) })
	for _, e := range p.handshake {
		_, _ = io.WriteString(p.stdin, e.Request.Body+"\n")
		if answered != "" {
			<-greeted
		}
	}
}

// pass records the real server's lines and hands them to the agent, from after the answer with that id.
func (p *pipe) pass(fromServer io.ReadCloser, answered string, greeted func()) {
	defer greeted()
	p.report(eachLine(fromServer, func(line string) {
		if answered != "" {
			if m := tape.RPC(line); m != nil && m[0].Method == "" && m[0].ID == answered {
				answered = ""
				greeted()
			}
			return
		}
		line = p.server.withOffered(line)
		p.cassette.store.event(*p.entry(tape.MethodStdout, "", line))
		_, _ = io.WriteString(p.agent, line+"\n")
	}))
	fromServer.Close()
	if p.playback == nil {
		p.cassette.store.event(*p.entry(tape.MethodExit, "", ""))
	}
	_ = p.conn.SetReadDeadline(longAgo)
}

var longAgo = time.Unix(1, 0)

// lingerer is a server's stdin. Once it is closed the server has a short time to end by itself.
type lingerer struct {
	io.WriteCloser
	stop context.CancelFunc
}

func (l lingerer) Close() error {
	time.AfterFunc(exitTime, l.stop)
	return l.WriteCloser.Close()
}
