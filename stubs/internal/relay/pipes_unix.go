//go:build unix

package relay

import (
	"os/signal"
	"syscall"
)

// ignoreBrokenPipes lets a lingering server outlive the agent that read its output.
func ignoreBrokenPipes() { signal.Ignore(syscall.SIGPIPE) }
