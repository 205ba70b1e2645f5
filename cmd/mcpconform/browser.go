package main

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/safetext"
)

// browserOf returns how to show a login to the command's user, or nil if no one is there.
func browserOf(cmd *cobra.Command) func(server, url string) {
	if !isTerminal(cmd.InOrStdin()) && os.Getenv("BROWSER") == "" {
		return nil
	}
	return func(server, url string) {
		fmt.Fprintf(cmd.ErrOrStderr(), "To log in to %s, use the browser that opens, or visit:\n%s\n", safetext.Line(server), safetext.Line(url))
		// The server chose the URL, so no shell may see it.
		argv := []string{"xdg-open", url}
		if chosen := os.Getenv("BROWSER"); chosen != "" || runtime.GOOS == "darwin" {
			argv[0] = cmp.Or(chosen, "open")
		} else if runtime.GOOS == "windows" {
			argv = []string{"rundll32", "url.dll,FileProtocolHandler", url}
		}
		go exec.Command(argv[0], argv[1:]...).Run() //nolint:errcheck // the URL is on the screen
	}
}
