// Package process runs a command in a process group of its own, and leaves nothing of it behind.
//
//	status, err := process.Run(ctx, process.Command{Argv: []string{"node", "agent.mjs"}, Stdout: &out})
//
// On Linux, processes that left the group are found too: by their session, their parents, a mark in
// their environment, or their hold on the command's output. On Windows a job object holds them all.
package process

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"sync"
	"time"
)

const defaultGrace = 2 * time.Second

var doomed = make(chan struct{})

// KillAll has every call of [Run], now and later, kill its processes without grace. It is for a program about to exit.
var KillAll = sync.OnceFunc(func() { close(doomed) })

// Command is what to run.
type Command struct {
	// Argv is the program, looked up in the caller's PATH, and its arguments.
	Argv []string
	// Env is the whole environment. Nil means the caller's.
	Env []string
	// Dir is the working directory. Empty means the caller's.
	Dir string
	// Stdin, Stdout and Stderr are as in [exec.Cmd], except that Stdout and Stderr may be written at the same time.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Mark is text that is in the environment of this command's processes and of no others.
	// Empty means that Run adds a variable for the purpose.
	Mark string
	// Grace is the time between SIGTERM and SIGKILL. Zero means two seconds.
	Grace time.Duration
	// Signals carries os.Interrupt, which goes to the process group as Ctrl-C does, and os.Kill, which goes to all.
	Signals <-chan os.Signal
	// Started, if set, is called once the command runs.
	Started func()
	// Listening, if set, gets a port on which the command listens when its context ends. Only Linux finds one.
	Listening func(port int)
	// Exited, if set, is called once the command's own process is gone, before what it left is killed.
	Exited func()
}

// Status is how a command ended.
type Status struct {
	// Code is the exit code; -1 if a signal ended it.
	Code int
	// Stopped is the context's cause if Run ended the command; nil if it ended by itself.
	Stopped error
}

// Run runs c until it exits or ctx ends, then kills every process that it left.
// It returns an error only if the command cannot be started.
func Run(ctx context.Context, c Command) (Status, error) {
	if len(c.Argv) == 0 {
		return Status{}, errors.New("no command given")
	}
	// A script's background job ignores SIGINT. The command would inherit that, and never hear a cancel. It does not
	// inherit a handler, which here drops the signal just the same.
	if signal.Ignored(os.Interrupt) {
		signal.Notify(make(chan os.Signal, 1), os.Interrupt)
	}
	// Linux sends the parent-death signal when the thread that forked ends, so that thread must last.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()

	cmd := exec.Command(c.Argv[0], c.Argv[1:]...)
	cmd.Dir, cmd.Env, cmd.SysProcAttr = c.Dir, c.Env, attributes()
	if c.Mark == "" {
		c.Mark = rand.Text()
		cmd.Env = append(slices.Clip(cmd.Environ()), "MCPCONFORM_PROCESS="+c.Mark)
	}
	var pipes pipes
	defer pipes.close()
	if err := pipes.connect(cmd, c); err != nil {
		return Status{}, err
	}
	if err := cmd.Start(); err != nil {
		return Status{}, err
	}
	pipes.started()
	tree := newTree(cmd.Process, c.Mark, pipes.outputs)

	if c.Started != nil {
		c.Started()
	}
	stopped := c.wait(ctx, cmd, tree)
	if c.Exited != nil {
		c.Exited()
	}
	tree.kill()
	pipes.drain()
	return Status{Code: cmd.ProcessState.ExitCode(), Stopped: stopped}, nil
}

// wait returns when the command's own process is gone, with the reason if it had to be ended.
func (c Command) wait(ctx context.Context, cmd *exec.Cmd, tree *tree) error {
	exited := make(chan struct{})
	go func() {
		_ = cmd.Wait() // ProcessState says all that the error would
		close(exited)
	}()
	for ctx.Err() == nil {
		select {
		case <-exited:
			return nil
		case <-ctx.Done():
		case <-doomed:
			return kill(cmd, exited, context.Canceled)
		case sent := <-c.Signals:
			if sent == os.Kill {
				tree.kill()
			} else {
				tree.interrupt()
			}
		}
	}
	if c.Listening != nil {
		if ports := tree.ports(); len(ports) > 0 {
			c.Listening(ports[0])
		}
	}
	tree.terminate()
	select {
	case <-exited:
		return context.Cause(ctx)
	case <-time.After(cmp.Or(c.Grace, defaultGrace)):
	case <-doomed:
	}
	return kill(cmd, exited, context.Cause(ctx))
}

func kill(cmd *exec.Cmd, exited <-chan struct{}, reason error) error {
	_ = cmd.Process.Kill() // it may have exited just now
	<-exited
	return reason
}
