package mcpclient

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/reference/internal/fetch"
	"github.com/mcpconform/mcpconform/reference/internal/input"
)

// exitGrace is how long a server gets to exit after its stdin closes, and again after SIGTERM.
const exitGrace = time.Second

// Stdio dials a server by starting it. Of environ, it inherits only a few harmless variables.
func Stdio(server input.Server, environ []string, logger *slog.Logger) Dialer {
	return func(context.Context) (mcp.Connection, error) {
		p, err := startProcess(server, environ, logger)
		if err != nil {
			return nil, fmt.Errorf("%w: %w", wording("cannot start "+server.Command), err)
		}
		return p, nil
	}
}

// process is a child that speaks JSON-RPC in lines. go-sdk's own transport for that ends at the
// first stray line, blocks on a child that does not read, and leaves grandchildren running.
type process struct {
	*inbox
	command *exec.Cmd
	stdin   io.WriteCloser
	outputs []*os.File
	writing chan struct{} // a lock that can be given up on
	exited  chan struct{}
}

func startProcess(server input.Server, environ []string, logger *slog.Logger) (*process, error) {
	env := childEnviron(environ, server.Env)
	path, err := lookPath(server.Command, env)
	if err != nil {
		return nil, err
	}
	command := &exec.Cmd{Path: path, Args: append([]string{server.Command}, server.Args...), Env: env, Dir: server.Cwd}
	isolate(command)
	// These pipes are not exec's, which would close them before their last lines are read.
	stdout, childOut, outErr := os.Pipe()
	stderr, childErr, errErr := os.Pipe()
	defer childOut.Close()
	defer childErr.Close()
	command.Stdout, command.Stderr = childOut, childErr
	stdin, err := command.StdinPipe()
	if err = errors.Join(outErr, errErr, err); err == nil {
		err = command.Start()
	}
	if err != nil {
		stdout.Close()
		stderr.Close()
		return nil, err
	}

	p := &process{
		inbox: newInbox(), command: command, stdin: stdin, outputs: []*os.File{stdout, stderr},
		writing: make(chan struct{}, 1), exited: make(chan struct{}),
	}
	p.workers.Go(func() { p.readMessages(stdout) })
	p.workers.Go(func() { drain(stderr, logger) })
	p.workers.Go(func() {
		if err := command.Wait(); err != nil && p.ctx.Err() == nil {
			logger.Warn("the server exited", "error", err)
		}
		close(p.exited)
		// A grandchild may keep stdout open; the server is gone all the same.
		sleep(p.ctx, exitGrace)
		p.cancel()
	})
	return p, nil
}

func (p *process) readMessages(stdout io.Reader) {
	defer p.cancel()
	// A bufio.Scanner would keep the memory of the longest line.
	limited := &io.LimitedReader{R: stdout}
	for lines := bufio.NewReader(limited); ; {
		limited.N = int64(fetch.MaxBodyBytes - lines.Buffered())
		line, err := lines.ReadBytes('\n')
		for _, message := range decodeMessages(line) {
			p.deliver(p.ctx, message)
		}
		if err != nil {
			return
		}
	}
}

// drain keeps the child from blocking on a full pipe.
func drain(stderr io.Reader, logger *slog.Logger) {
	for lines := bufio.NewReader(stderr); ; {
		line, _, err := lines.ReadLine()
		if err != nil {
			return
		}
		logger.Debug("stderr", "line", string(line))
	}
}

// Write gives up when ctx ends, but lets a line that has begun finish, so that the next one is whole.
func (p *process) Write(ctx context.Context, message jsonrpc.Message) error {
	select {
	case p.writing <- struct{}{}:
	case <-ctx.Done():
		return ctx.Err()
	}
	written := make(chan error, 1)
	go func() {
		_, err := p.stdin.Write(encodeLine(message))
		<-p.writing
		written <- err
	}()
	select {
	case err := <-written:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// Close follows basic/lifecycle#shutdown, for the whole process tree.
func (p *process) Close() error {
	p.cancel()
	p.stdin.Close()
	if !p.awaitTree() {
		terminateTree(p.command.Process)
		if !p.awaitTree() {
			killTree(p.command.Process)
		}
	}
	for _, output := range p.outputs {
		output.Close()
	}
	return p.inbox.Close()
}

// awaitTree reports whether the child and all that it started exit within exitGrace.
func (p *process) awaitTree() bool {
	ctx, cancel := context.WithTimeout(context.Background(), exitGrace)
	defer cancel()
	select {
	case <-p.exited:
	case <-ctx.Done():
		return false
	}
	for isTreeAlive(p.command.Process) {
		if !sleep(ctx, 10*time.Millisecond) {
			return false
		}
	}
	return true
}
