//go:build unix

package main

import (
	"bufio"
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// A pipe that nobody writes to stands for any stage that takes long and no context.
func TestSignalEndsAStageThatDoesNotListen(t *testing.T) {
	for _, command := range []string{"show", "xray", "run", "check"} {
		t.Run(command, func(t *testing.T) {
			t.Parallel()
			path := filepath.Join(t.TempDir(), "slow.yaml")
			if err := syscall.Mkfifo(path, 0o600); err != nil {
				t.Fatal(err)
			}
			var output bytes.Buffer
			kit := exec.CommandContext(t.Context(), "mcpconform", command, path)
			kit.Stdout, kit.Stderr = &output, &output
			if err := kit.Start(); err != nil {
				t.Fatal(err)
			}
			pipe, err := os.OpenFile(path, os.O_WRONLY, 0) // it returns once the kit is reading
			if err != nil {
				t.Fatal(err)
			}
			defer pipe.Close()
			if err := kit.Process.Signal(syscall.SIGTERM); err != nil {
				t.Fatal(err)
			}
			_ = kit.Wait() // the exit code is checked below
			if code := kit.ProcessState.ExitCode(); code != exitUnable || !strings.Contains(strings.ToLower(output.String()), "interrupted") {
				t.Errorf("exit %d with %q, want 2 and a word of the interruption", code, &output)
			}
		})
	}
}

func TestSignalEndsAnAgentThatIgnoresIt(t *testing.T) {
	t.Parallel()
	path := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(path, 0o600); err != nil {
		t.Fatal(err)
	}
	// The agent and its child hold the pipe open for as long as they live.
	kit := exec.CommandContext(t.Context(), "mcpconform", "run", "basics/two-turns", "--provider", "openai", "--",
		"sh", "-c", `trap "" TERM; exec 3>"$0"; sleep 600 & echo >&3; wait`, path)
	if err := kit.Start(); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.Open(path)
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	lines := bufio.NewScanner(pipe)
	if !lines.Scan() {
		t.Fatal("the agent did not start")
	}
	if err := kit.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	_ = kit.Wait() // the exit code is checked below
	if more := lines.Scan(); more || kit.ProcessState.ExitCode() != exitUnable {
		t.Errorf("exit %d, and the agent wrote more: %v", kit.ProcessState.ExitCode(), more)
	}
}
