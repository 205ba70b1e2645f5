//go:build unix

package main

import (
	"bufio"
	"bytes"
	"errors"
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

// The kit is held up writing a transcript into a pipe, while the agent waits for another scenario in its scratch folder.
func TestForcedExitLeavesNoScratchFolder(t *testing.T) {
	t.Parallel()
	dir, temp := t.TempDir(), t.TempDir()
	scenario, transcript := filepath.Join(dir, "long.yaml"), filepath.Join(dir, "out", "long", "openai.json")
	text := "about: a long answer\nprompt: hi\nmodel:\n  - say: " + strings.Repeat("word ", 1<<15) + "\n"
	if err := errors.Join(os.WriteFile(scenario, []byte(text), 0o600), os.MkdirAll(filepath.Dir(transcript), 0o700), syscall.Mkfifo(transcript, 0o600)); err != nil {
		t.Fatal(err)
	}
	kit := exec.CommandContext(t.Context(), "mcpconform", "run", "long.yaml", "--provider", "openai", "--reuse", "--out", "out", "--", "mcpconform", "agent")
	kit.Dir, kit.Env = dir, append(os.Environ(), "TMPDIR="+temp)
	if err := kit.Start(); err != nil {
		t.Fatal(err)
	}
	pipe, err := os.Open(transcript) // it returns once the kit is writing
	if err != nil {
		t.Fatal(err)
	}
	defer pipe.Close()
	folders := func() []string {
		found, _ := filepath.Glob(filepath.Join(temp, "*", "mcp.json")) // the pattern is valid
		return found
	}
	if len(folders()) == 0 {
		t.Error("the agent has no scratch folder")
	}
	if err := kit.Process.Signal(syscall.SIGINT); err != nil {
		t.Fatal(err)
	}
	_ = kit.Wait() // the exit code is checked below
	if left := folders(); len(left) > 0 || kit.ProcessState.ExitCode() != exitUnable {
		t.Errorf("exit %d, and left %v", kit.ProcessState.ExitCode(), left)
	}
}
