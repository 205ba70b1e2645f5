// Package relay is the process of a stdio MCP stub. An agent starts the kit's own executable with a hidden
// argument, and that process passes its stdin, stdout, stderr, signals and exit to and from the stub, so that
// stdio traffic lands in the run's transcript.
//
//	command, args, err := relay.Command(origin, false, nil) // for the agent's configuration
//	link, start, err := relay.Accept(w, relay.Setup{})      // in the handler at that origin
//
// The argument is caught while the program initializes, so any executable that imports the package will do,
// a test binary too. The process ends when its link does, and so never outlives the kit.
package relay

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"slices"
	"strings"
	"syscall"
	"time"
)

const (
	hiddenArgument = "__mcpconform-stdio"
	modeServe      = "serve"
	modeLaunch     = "launch"

	maxLineBytes = 64 << 20
	// A shell reports death by signal n as this plus n.
	signalExitBase = 128
)

func init() {
	if len(os.Args) < 2 || os.Args[1] != hiddenArgument {
		return
	}
	// Initialization holds its goroutine to one thread. On a busy machine a relay that worked there was left with no
	// thread that polls the network, so the work has its own goroutine, and a timer keeps the runtime awake.
	go func() {
		code, err := run(os.Args[2:])
		if err != nil {
			fmt.Fprintln(os.Stderr, "mcpconform stdio stub:", err)
		}
		os.Exit(code)
	}()
	for {
		time.Sleep(200 * time.Millisecond)
	}
}

// Command returns the command line of a relay to the stub at origin, with args at its end.
// With launcher, the relay is the child of the process that is started.
func Command(origin string, launcher bool, args []string) (command string, arguments []string, err error) {
	command, err = os.Executable()
	if err != nil {
		return "", nil, fmt.Errorf("finding the executable for a stdio server: %w", err)
	}
	mode := modeServe
	if launcher {
		mode = modeLaunch
	}
	return command, append([]string{hiddenArgument, mode, origin}, args...), nil
}

func run(args []string) (code int, err error) {
	switch {
	case len(args) >= 2 && args[0] == modeServe:
		return serve(args[1], args[2:])
	case len(args) >= 2 && args[0] == modeLaunch:
		return launch(args[1], args[2:])
	}
	return 2, fmt.Errorf("the arguments %q are not those that the agent was given", args)
}

// launch passes on no signal, so an agent that ends only its own child leaves the server behind.
func launch(origin string, args []string) (int, error) {
	command, arguments, err := Command(origin, false, args)
	if err != nil {
		return 1, err
	}
	child := exec.Command(command, arguments...)
	child.Stdin, child.Stdout, child.Stderr = os.Stdin, os.Stdout, os.Stderr
	err = child.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return max(exit.ExitCode(), 1), nil
	}
	if err != nil {
		return 1, err
	}
	return 0, nil
}

type outcome struct {
	code int
	err  error
}

func serve(origin string, args []string) (int, error) {
	signals := make(chan os.Signal, 4)
	signal.Notify(signals, syscall.SIGTERM, syscall.SIGINT)
	ignoreBrokenPipes()
	link, setup, err := dial(origin)
	if err == nil {
		err = link.encoder.Encode(Start{Args: args, Env: reported(os.Environ(), setup)})
	}
	if err != nil {
		return 1, fmt.Errorf("reaching the stub at %s: %w", origin, err)
	}
	done := make(chan outcome, 3)
	go forwardStdin(link, done)
	go obey(link, done)
	for {
		select {
		case end := <-done:
			return end.code, end.err
		case received := <-signals:
			name, code := "SIGINT", signalExitBase+int(syscall.SIGINT)
			if received == syscall.SIGTERM {
				name, code = "SIGTERM", signalExitBase+int(syscall.SIGTERM)
			}
			if link.Send(Frame{Kind: Signal, Data: []byte(name)}) != nil || !setup.IgnoreSignals {
				return code, nil
			}
		}
	}
}

func reported(environment []string, setup Setup) []string {
	slices.Sort(environment)
	return slices.DeleteFunc(environment, func(variable string) bool {
		name, value, _ := strings.Cut(variable, "=")
		return !slices.Contains(setup.Env, name) && (setup.Mark == "" || !strings.Contains(value, setup.Mark))
	})
}

// forwardStdin leaves a broken link for obey to notice.
func forwardStdin(link *Link, done chan<- outcome) {
	reader := bufio.NewReaderSize(os.Stdin, 64<<10)
	var line []byte
	for {
		piece, err := reader.ReadSlice('\n')
		if line = append(line, piece...); len(line) > maxLineBytes {
			done <- outcome{1, fmt.Errorf("a line of more than %d MiB", maxLineBytes>>20)}
			return
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			continue
		}
		if len(line) > 0 {
			_ = link.Send(Frame{Kind: Stdin, Data: bytes.TrimSuffix(line, []byte("\n"))})
		}
		if err != nil {
			_ = link.Send(Frame{Kind: Signal, Data: []byte(EOF)})
			return
		}
		line = line[:0]
	}
}

// obey does what the stub says. The link is read apart from the writing, so that its end is seen even
// while a pipe that nobody reads holds a write up.
func obey(link *Link, done chan<- outcome) {
	const backlog = 1 << 16
	frames := make(chan Frame, backlog)
	go func() {
		for frame := range frames {
			switch frame.Kind {
			case Stdout:
				_, _ = os.Stdout.Write(frame.Data)
			case Stderr:
				_, _ = os.Stderr.Write(frame.Data)
				_ = link.Send(Frame{Kind: Drained})
			case Exit:
				done <- outcome{code: frame.Code}
				return
			}
		}
	}()
	for {
		frame, err := link.Receive()
		if err != nil {
			done <- outcome{code: 1}
			return
		}
		frames <- frame
	}
}
