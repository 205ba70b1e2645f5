package mcpserver

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/stubs/internal/events"
)

const maxPipeLine = 64 << 20

// ServeStdio serves one client on a pair of streams, as a server that is a process of its own does. It returns when
// ctx ends, or when in has ended and the requests under way have had a short while to finish. Nothing is recorded.
func (s *Server) ServeStdio(ctx context.Context, in io.Reader, out io.Writer) error {
	ctx, cancel := s.within(ctx)
	defer cancel()
	p := &pipe{out: out, turn: newTurnstile(), hangUp: cancel}
	ended := make(chan error, 1)
	go func() { ended <- s.readPipe(ctx, in, p) }()
	select {
	case err := <-ended:
		return err
	case <-ctx.Done():
		return nil
	}
}

func (s *Server) readPipe(ctx context.Context, in io.Reader, p *pipe) error {
	c := newSession()
	c.channel = p
	var running sync.WaitGroup
	lines := bufio.NewScanner(in)
	lines.Buffer(nil, maxPipeLine)
	for lines.Scan() && ctx.Err() == nil {
		s.receiveLine(request{ctx: ctx, session: c, out: &channelOutlet{channel: p}}, bytes.Clone(lines.Bytes()), running.Go)
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line of more than %d MiB", maxPipeLine>>20)
	}
	defer time.AfterFunc(events.Patience, p.hangUp).Stop()
	running.Wait()
	return lines.Err()
}

// pipe is the channel over a process's own stdout.
type pipe struct {
	out    io.Writer
	turn   turnstile
	hangUp func()
}

func (p *pipe) send(message []byte) bool {
	defer p.turn.enter()()
	_, err := p.out.Write(append(slices.Clip(message), '\n'))
	if err != nil {
		p.hangUp()
	}
	return err == nil
}

func (p *pipe) cut(how string, message []byte) {
	defer p.turn.enter()()
	if how == "partial" {
		_, _ = p.out.Write(message[:len(message)/2]) // the stream ends either way
	}
	p.hangUp()
}
