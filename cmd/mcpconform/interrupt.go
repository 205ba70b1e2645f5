package main

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
	"github.com/mcpconform/mcpconform/internal/process"
)

// The times after a signal. Until the second, a command may end by itself, and report what it has.
const (
	killAfter = 300 * time.Millisecond
	exitAfter = 750 * time.Millisecond
)

// endsItself reports whether a signal is the usual end of a command, which then has a session to close or a recording
// to save, and must be given the time.
func endsItself(cmd *cobra.Command) bool {
	return slices.Contains([]string{"agent", "serve", "stub", "record", "replay", "tap"}, cmd.Name())
}

// endSoon ends the process within a second, whatever it is doing, and leaves no child and no half-written file.
func endSoon() {
	time.AfterFunc(killAfter, process.KillAll)
	time.Sleep(exitAfter)
	atomicfile.Abort()
	time.AfterFunc(50*time.Millisecond, func() { os.Exit(exitUnable) }) // stderr may be a full pipe
	fmt.Fprintln(os.Stderr, "mcpconform: interrupted")
	os.Exit(exitUnable)
}
