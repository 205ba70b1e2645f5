package mcpserver

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/sim"
)

// command returns the server's process as its descriptor has it.
func (r *rig) command() *exec.Cmd {
	var descriptor struct {
		Command string
		Args    []string
		Env     map[string]string
	}
	if err := json.Unmarshal(must(r.server.Descriptor()), &descriptor); err != nil {
		r.t.Fatal(err)
	}
	command := exec.Command(descriptor.Command, descriptor.Args...)
	// The race detector otherwise waits a second before each exit.
	command.Env = []string{"GORACE=atexit_sleep_ms=0"}
	for name, value := range descriptor.Env {
		command.Env = append(command.Env, name+"="+value)
	}
	return command
}

type child struct {
	*rig
	*exec.Cmd
	stdin          *os.File
	stdout, stderr *bufio.Reader
}

func spawn(t *testing.T, keys string, adjust func(*exec.Cmd)) *child {
	t.Helper()
	r := start(t, sim.Loopback{}, specOf(t, "{transport: stdio, "+keys+"}"))
	c := &child{rig: r, Cmd: r.command()}
	if adjust != nil {
		adjust(c.Cmd)
	}
	// Pipes of our own stay open after Wait, as they must when a launcher leaves its child behind.
	pipe := func() (read, write *os.File) {
		read, write, err := os.Pipe()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _, _ = read.Close(), write.Close() })
		return read, write
	}
	inRead, inWrite := pipe()
	outRead, outWrite := pipe()
	errRead, errWrite := pipe()
	c.Stdin, c.Stdout, c.Stderr = inRead, outWrite, errWrite
	c.stdin, c.stdout, c.stderr = inWrite, bufio.NewReader(outRead), bufio.NewReader(errRead)
	if err := c.Start(); err != nil {
		t.Fatal(err)
	}
	_, _, _ = inRead.Close(), outWrite.Close(), errWrite.Close()
	t.Cleanup(func() {
		r.server.Close()
		_ = c.Wait()
	})
	return c
}

func (c *child) line() string {
	line, _ := c.stdout.ReadString('\n')
	return line
}

func (c *child) write(id int, method, params string) {
	fmt.Fprintf(c.stdin, "%s\n", requestMessage(encode(id), method, json.RawMessage(params)))
}

func (c *child) ask(method, params string) gjson.Result {
	c.write(1, method, params)
	return gjson.Parse(c.line())
}

func (c *child) initialize() *child {
	c.t.Helper()
	equal(c.t, c.ask("initialize", initializeParams(november2025, "{}")).Get("result.protocolVersion").Str, november2025)
	return c
}

// exit waits for the process, and returns its exit code and its exchange.
func (c *child) exit() (int, *sim.Exchange) {
	_ = c.Wait()
	c.server.Settle(context.Background())
	return c.ProcessState.ExitCode(), c.recorder.Transcript().Exchanges[0]
}

func (c *child) signals() string {
	var signals []string
	for _, x := range c.recorder.Transcript().Exchanges {
		if x.Request.Method == sim.MethodSignal {
			signals = append(signals, string(x.Request.Body.Bytes()))
		}
	}
	return words(signals)
}

// awaitSignals spins, since nothing on the process's pipes shows that it has ignored a signal.
func (c *child) awaitSignals(want string) {
	for c.signals() != want {
		runtime.Gosched()
	}
}

func needSignals(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("there is no SIGTERM here")
	}
}

func TestStdioTrafficIsInTheTranscript(t *testing.T) {
	c := spawn(t, `stdio: {env: {MODE: "a b"}, args: ["--x", "a b", ""]}, tools: {add: "5"}`, func(command *exec.Cmd) {
		command.Env = append(command.Env, "LEAKED="+testToken, "PRIVATE=not for the transcript")
	}).initialize()
	c.write(2, "tools/call", `{"name":"add","arguments":{"long":"`+strings.Repeat("x", 200_000)+`"}}`)
	_ = c.stdin.Close()
	equal(t, unmarked(gjson.Get(c.line(), "result.content.0.text").Str), "5")

	code, process := c.exit()
	equal(t, code, 0)
	equal(t, process.Ending, sim.Complete)
	equal(t, words(process.Request.Header["Env"]), "LEAKED="+testToken)
	equal(t, c.signals(), "EOF")
	run := c.run()
	equal(t, len(run.Sessions), 1)
	equal(t, len(run.Sessions[0].Exchanges), 4)
	equal(t, unmarked(run.ToolCalls[0].Parts[0].Text), "5")
}

func TestStdioRefusesToStart(t *testing.T) {
	for _, test := range []struct {
		name, keys string
		adjust     func(*exec.Cmd)
		want       string
	}{
		{"dead", "dead: true", nil, "could not start"},
		{"no variable", "stdio: {env: {MODE: fast}}", func(c *exec.Cmd) { c.Env = c.Env[:1] }, "configured value of MODE"},
		{"split argument", `stdio: {args: ["a b"]}`, func(c *exec.Cmd) { c.Args = strings.Fields(strings.Join(c.Args, " ")) }, `["a" "b"], not ["a b"]`},
	} {
		t.Run(test.name, func(t *testing.T) {
			c := spawn(t, test.keys, test.adjust)
			if stderr := string(must(io.ReadAll(c.stderr))); !strings.Contains(stderr, test.want) {
				t.Errorf("stderr %q lacks %q", stderr, test.want)
			}
			code, process := c.exit()
			equal(t, code, 1)
			equal(t, process.Ending, sim.Reset)
		})
	}
}

func TestStdioRefusals(t *testing.T) {
	c := spawn(t, "tools: {add: x}", nil)
	equal(t, c.ask("server/discover", "{}").Get("error.code").Int(), codeMethodNotFound)
	equal(t, c.ask("tools/list", "{}").Get("error.code").Int(), codeInvalidRequest)
	fmt.Fprint(c.stdin, "\n{\"jsonrpc\":\n")
	equal(t, gjson.Get(c.line(), "error.code").Int(), codeParse)
	equal(t, c.initialize().ask("tools/list", "{}").Get("result.tools.0.name").Str, "add")
}

func TestStdioHeldCallDoesNotHoldOthers(t *testing.T) {
	c := spawn(t, "tools: {slow: {result: a, until: [answered calc/fast]}, fast: b}", nil).initialize()
	c.write(2, "tools/call", `{"name":"slow"}`)
	c.write(3, "tools/call", `{"name":"fast"}`)
	equal(t, gjson.Get(c.line(), "id").Raw+gjson.Get(c.line(), "id").Raw, "32")
}

func TestStdioNoise(t *testing.T) {
	c := spawn(t, "stdio: {noise: [starting]}", nil)
	c.write(1, "ping", "{}")
	equal(t, c.line()+c.line()+c.line(), "starting\nstarting\n"+`{"jsonrpc":"2.0","id":1,"result":{}}`+"\n")
}

func TestStdioAnswerWaitsForStderrToBeRead(t *testing.T) {
	const size = 1 << 20
	c := spawn(t, fmt.Sprintf("stdio: {stderr: %d}, tools: {add: x}", size), nil).initialize()
	c.write(2, "tools/call", `{"name":"add"}`)
	must(io.CopyN(io.Discard, c.stderr, size/2))
	if reply := c.run().ToolCalls[0].Reply; reply != nil {
		t.Errorf("%s is in the transcript, though the agent cannot have it", reply.Raw)
	}
	must(io.CopyN(io.Discard, c.stderr, size/2))
	equal(t, gjson.Get(c.line(), "id").Int(), 2)
}

func TestStdioCuts(t *testing.T) {
	for cut, want := range map[string]string{"exit": "", "partial": `{"jsonrpc":"2.0","id":2,`} {
		t.Run(cut, func(t *testing.T) {
			c := spawn(t, "tools: {add: {cut: "+cut+"}}", nil).initialize()
			c.write(2, "tools/call", `{"name":"add"}`)
			equal(t, c.line(), want)
			code, process := c.exit()
			equal(t, code, 1)
			equal(t, process.Ending, sim.Reset)
			equal(t, words(c.faults()), "exit, "+cut)
		})
	}
}

func TestStdioLingers(t *testing.T) {
	needSignals(t)
	for linger, wantCode := range map[string]int{"stdin": 143, "sigterm": -1} {
		t.Run(linger, func(t *testing.T) {
			c := spawn(t, "stdio: {linger: "+linger+"}", nil).initialize()
			_ = c.stdin.Close()
			c.awaitSignals("EOF")
			_ = c.Process.Signal(syscall.SIGTERM)
			c.awaitSignals("EOF, SIGTERM")
			if linger == "sigterm" {
				_ = c.Process.Kill()
			}
			code, process := c.exit()
			equal(t, code, wantCode)
			equal(t, process.Ending, sim.Abandoned)
		})
	}
}

func TestLauncherLeavesItsChildUntilTheStubCloses(t *testing.T) {
	c := spawn(t, "stdio: {launcher: true, linger: stdin}", nil).initialize()
	_ = c.Process.Kill()
	_ = c.Wait()
	equal(t, c.ask("ping", "{}").Get("result").Raw, "{}")
	c.server.Close()
	equal(t, c.line(), "")
	equal(t, c.recorder.Transcript().Exchanges[0].Ending, sim.Open)
}
