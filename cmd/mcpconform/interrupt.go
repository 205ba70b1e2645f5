package main

import (
	"fmt"
	"os"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
	"github.com/mcpconform/mcpconform/internal/launch"
	"github.com/mcpconform/mcpconform/internal/process"
)

// The times after a signal. Until exitAfter, a command may end by itself, and report what it has.
const (
	killAfter   = 300 * time.Millisecond
	removeAfter = 400 * time.Millisecond
	exitAfter   = 750 * time.Millisecond
)

// endsItself reports whether a signal is the usual end of a command, which then has a session to close or a recording
// to save, and must be given the time.
func endsItself(cmd *cobra.Command) bool {
	return slices.Contains([]string{"agent", "serve", "stub", "record", "replay", "tap"}, cmd.Name())
}

// endSoon ends the process within a second, whatever it is doing, and leaves no child, scratch folder or half-written file.
func endSoon() {
	time.AfterFunc(killAfter, process.KillAll)
	time.AfterFunc(removeAfter, launch.RemoveScratch) // a large folder takes a while
	time.Sleep(exitAfter)
	atomicfile.Abort()
	time.AfterFunc(150*time.Millisecond, func() { os.Exit(exitUnable) }) // the disk may be slow, and stderr a full pipe
	launch.RemoveScratch()
	fmt.Fprintln(os.Stderr, "mcpconform: interrupted")
	os.Exit(exitUnable)
}
