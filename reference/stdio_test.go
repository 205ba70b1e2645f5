//go:build unix

package reference_test

import (
	"io"
	"os"
	"path/filepath"
	"syscall"
	"testing"

	"github.com/mcpconform/mcpconform/reference"
)

func TestStdioServerGetsASmallEnvironment(t *testing.T) {
	server := self("s", "stdio-server")
	server.Env["TOKEN"], server.Env["TZ"] = "its own", "Asia/Tokyo"
	server.Cwd, _ = filepath.EvalSymlinks(t.TempDir())
	host := reference.Host{Environ: []string{"ANTHROPIC_API_KEY=secret", "GITHUB_TOKEN=secret", "HOME=/home/a", "TZ=UTC"}}
	t.Setenv("OF_THE_PROCESS", "secret")
	result := complete(t, host, script(use("s__work", `{"do":"environ"}`), use("s__work", `{"do":"cwd"}`), say("done")), server)

	check(t, "results", toolResults(result), []string{"GORACE=atexit_sleep_ms=0 HOME=/home/a TOKEN=its own TZ=Asia/Tokyo", server.Cwd})
}

func TestStdioNoiseIsHarmless(t *testing.T) {
	model := script(use("s__work", `{"do":"flood stderr"}`), use("s__work", `{"do":"stray lines"}`), say("done"))
	result := complete(t, reference.Host{}, model, self("s", "stdio-server"))
	check(t, "results", toolResults(result), []string{"done", "done"})
}

func TestStdioServerThatDiesIsStartedAgain(t *testing.T) {
	model := script(use("s__work", `{"do":"die"}`), use("s__work", `{}`), say("done"))
	result := complete(t, reference.Host{}, model, self("s", "stdio-server"))
	check(t, "results", toolResults(result), []string{"!connection failed; the call may have run", "done"})
}

func TestStdioCommandIsFoundInTheChildsPath(t *testing.T) {
	folder, server := t.TempDir(), self("s", "stdio-server")
	if err := os.Symlink(server.Command, filepath.Join(folder, "my-server")); err != nil {
		t.Fatal(err)
	}
	server.Command = "my-server"
	complete(t, reference.Host{Environ: []string{"PATH=" + folder}}, script(say("done")), server)

	result, _ := runWith(t.Context(), reference.Host{}, script(say("done")), reference.Input{MCP: []reference.Server{server}})
	check(t, "error without PATH", result.Servers[0].Error, "cannot start my-server")
	check(t, "stop", result.Stop, "end_turn")
}

func TestStdioProcessTreeIsEnded(t *testing.T) {
	t.Parallel()
	// The server exits at the end of its stdin; its child ignores that and SIGTERM, and holds a pipe open.
	fifo := filepath.Join(t.TempDir(), "alive")
	if err := syscall.Mkfifo(fifo, 0o600); err != nil {
		t.Fatal(err)
	}
	said := make(chan string)
	go func() {
		pipe, _ := os.Open(fifo)
		defer pipe.Close()
		text, _ := io.ReadAll(pipe) // returns when the child is gone
		said <- string(text)
	}()
	server := self("s", "stdio-server")
	const wrapper = `trap '' TERM; exec 3>"$1"; shift; echo started >&3; (sleep 60; echo survived >&3) & exec "$@" 3>&-`
	server.Command, server.Args = "sh", []string{"-c", wrapper, "sh", fifo, server.Command, "stdio-server"}
	complete(t, reference.Host{Environ: []string{"PATH=" + os.Getenv("PATH")}}, script(say("done")), server)

	check(t, "the child's last words", <-said, "started\n")
}
