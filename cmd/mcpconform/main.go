// Command mcpconform judges an LLM agent's model and MCP traffic.
//
//	mcpconform run -- ./my-agent
package main

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/signal"
	"syscall"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
	"github.com/mcpconform/mcpconform/internal/secrets"
)

// The exit codes of every command.
const (
	exitHeld   = 0 // everything held
	exitFailed = 1 // the agent failed something
	exitUnable = 2 // the kit could not do its job
)

// exitStatus ends the process with a code and no message: the command has already said why.
type exitStatus int

func (s exitStatus) Error() string { return fmt.Sprintf("exit status %d", int(s)) }

func main() {
	collectTextsSooner()
	os.Exit(execute())
}

func execute() int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGHUP)
	defer stop()

	// A reader that leaves, as head does, would end the process before it has written its files and cleaned up.
	// The signal is caught and not ignored, since agents would inherit that.
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE)

	root := newRootCommand()
	if cmd, _, err := root.Find(os.Args[1:]); err == nil && !endsItself(cmd) {
		defer context.AfterFunc(ctx, endSoon)()
	}
	err := root.ExecuteContext(ctx)
	var status exitStatus
	switch {
	case err == nil:
		return exitHeld
	case errors.As(err, &status):
		return int(status)
	case unlessReaderLeft(err) == nil:
		return exitUnable
	default:
		// Errors quote what they were given.
		r := secrets.New()
		r.Environment(os.Environ())
		r.LearnCommand(os.Args)
		fmt.Fprintln(os.Stderr, "mcpconform:", r.Text(err.Error()))
		return exitUnable
	}
}

// unlessReaderLeft drops the error of a write to a stdout or stderr that nobody reads any more.
func unlessReaderLeft(err error) error {
	if write, ok := errors.AsType[*fs.PathError](err); ok && errors.Is(write, syscall.EPIPE) && atomicfile.Stream(write.Path) != nil {
		return nil
	}
	return err
}

func newRootCommand() *cobra.Command {
	root := &cobra.Command{
		Use:           "mcpconform",
		Short:         "A conformance test kit for LLM agents that use MCP tools",
		Version:       kitVersion(),
		SilenceUsage:  true,
		SilenceErrors: true,
		RunE:          helpOrRefuse,
	}
	root.SetFlagErrorFunc(explainFlagError)
	root.AddCommand(
		newRunCommand(),
		newExploreCommand(),
		newListCommand(),
		newExplainCommand(),
		newAgentCommand(),
		newServeCommand(),
		newCheckCommand(),
		newShowCommand(),
		newConvertCommand(),
		newRecordCommand(),
		newReplayCommand(),
		newTapCommand(),
		newStubCommand(),
		newInitCommand(),
		newReportCommand(),
		newXrayCommand(),
		newProbeCommand(),
	)
	return root
}
