package testagents

import (
	"bufio"
	"cmp"
	"context"
	"errors"
	"io"
	"net/http"
	"os/exec"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/runner"
)

// bridgeURL is what the reference is given for a stdio server. Requests for it are answered here, and never dialled.
const bridgeURL = "http://stdio.invalid/mcp"

// stdioClient runs a scenario's stdio server in the reference's place. Its zero value does so rightly.
type stdioClient struct {
	// prepare changes the command before it starts. It is given the agent's environment.
	prepare func(command *exec.Cmd, environ []string)
	// write changes a message before it is written.
	write func(line string) string
	// read changes a line of stdout; "" drops it.
	read func(line string) string
	// longestLine ends the reading at a longer one.
	longestLine int
	// noiseIsFatal ends the reading at a line that is not JSON.
	noiseIsFatal bool
	// pairsInOrder gives each response to the request that has waited longest.
	pairsInOrder bool
	// replaces says whether a call gets a new process; skipsHandshake and keepsOld say how.
	replaces                 func(call *request) bool
	skipsHandshake, keepsOld bool
	// shutDown ends the process at the end of the run.
	shutDown func(*child)
}

// twist makes the reference speak to the first stdio server through the client.
func (c stdioClient) twist(agent Agent) Agent {
	return func(ctx context.Context, p runner.Process) int {
		b := &bridge{stdioClient: c, environ: p.Environ}
		defer b.close()
		return all(onWire(b.carry), onInput(b.takeOver))(agent)(ctx, p)
	}
}

type bridge struct {
	stdioClient
	environ []string
	entry   gjson.Result

	mu    sync.Mutex
	child *child
}

func (b *bridge) takeOver(input string) string {
	return mapArray(input, "mcp", func(entry gjson.Result) string {
		if !entry.Get("command").Exists() || b.entry.Exists() {
			return entry.Raw
		}
		b.entry = entry
		return set(set("{}", "name", entry.Get("name").Str), "url", bridgeURL)
	})
}

func (b *bridge) carry(r *request) (*http.Response, error) {
	switch {
	case r.URL.String() != bridgeURL:
		return r.send()
	case r.Method != http.MethodPost:
		return r.answer(http.StatusMethodNotAllowed, ""), nil
	}
	reply, err := b.childFor(r).exchange(r.Context(), r.body)
	if err != nil {
		return nil, err
	}
	if reply == "" {
		return r.answer(http.StatusAccepted, ""), nil
	}
	return r.answer(http.StatusOK, reply), nil
}

func (b *bridge) childFor(r *request) *child {
	b.mu.Lock()
	defer b.mu.Unlock()
	old := b.child
	if old != nil && (r.rpc() != "tools/call" || b.replaces == nil || !b.replaces(r)) {
		return old
	}
	if old != nil && !b.keepsOld {
		old.closeInput()
	}
	b.child = b.start()
	if old != nil && !b.skipsHandshake {
		// If these fail, so does the call.
		_, _ = b.child.exchange(r.Context(), rpcRequest("initialize", initializeParams))
		_, _ = b.child.exchange(r.Context(), initializedNotice)
	}
	return b.child
}

func (b *bridge) start() *child {
	command := exec.Command(b.entry.Get("command").Str)
	for _, argument := range b.entry.Get("args").Array() {
		command.Args = append(command.Args, argument.Str)
	}
	command.Env = []string{}
	for name, value := range b.entry.Get("env").Map() {
		command.Env = append(command.Env, name+"="+value.Str)
	}
	if b.prepare != nil {
		b.prepare(command, b.environ)
	}
	c := &child{client: b.stdioClient, command: command, stdin: must(command.StdinPipe()), deaf: make(chan struct{}), exited: make(chan struct{})}
	stdout := must(command.StdoutPipe())
	if err := command.Start(); err != nil {
		panic(err)
	}
	go func() {
		c.readLines(stdout)
		close(c.deaf)
		_, _ = io.Copy(io.Discard, stdout) // until it has exited
		_ = command.Wait()                 // however it ended
		close(c.exited)
	}()
	return c
}

func (b *bridge) close() {
	switch {
	case b.child == nil:
	case b.shutDown != nil:
		b.shutDown(b.child)
	default:
		b.child.closeInput()
		_ = b.child.command.Process.Kill() // it has usually gone
	}
}

// child is a stdio server's process.
type child struct {
	client       stdioClient
	command      *exec.Cmd
	stdin        io.WriteCloser
	deaf, exited chan struct{}

	mu      sync.Mutex
	waiting []waiter
}

type waiter struct {
	id    string
	reply chan string
}

// exchange writes a message, and returns the response if it is a request.
func (c *child) exchange(ctx context.Context, message string) (string, error) {
	w := waiter{gjson.Get(message, "id").Raw, make(chan string, 1)}
	isRequest := w.id != "" && gjson.Get(message, "method").Exists()
	if c.client.write != nil {
		message = c.client.write(message)
	}
	c.mu.Lock()
	if isRequest {
		c.waiting = append(c.waiting, w)
	}
	_, err := io.WriteString(c.stdin, strings.TrimSpace(message)+"\n")
	c.mu.Unlock()
	if err != nil || !isRequest {
		return "", err
	}
	select {
	case reply := <-w.reply:
		return setRaw(reply, "id", w.id), nil
	case <-c.deaf:
		return "", errors.New("the server's output has ended")
	case <-ctx.Done():
		return "", ctx.Err()
	}
}

func (c *child) readLines(stdout io.Reader) {
	lines := bufio.NewScanner(stdout)
	lines.Buffer(nil, cmp.Or(c.client.longestLine, 1<<24))
	for lines.Scan() {
		line := lines.Text()
		if c.client.read != nil {
			line = c.client.read(line)
		}
		switch message := gjson.Parse(line); {
		case !gjson.Valid(line) && c.client.noiseIsFatal:
			return
		case !gjson.Valid(line) || !message.Get("id").Exists():
		case message.Get("method").Exists():
			_, _ = c.exchange(context.Background(), setRaw(`{"jsonrpc":"2.0","result":{}}`, "id", message.Get("id").Raw)) // a ping
		default:
			c.deliver(message)
		}
	}
}

func (c *child) deliver(response gjson.Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	id := response.Get("id").Raw
	if at := slices.IndexFunc(c.waiting, func(w waiter) bool { return w.id == id || id == "null" || c.client.pairsInOrder }); at >= 0 {
		c.waiting[at].reply <- response.Raw
		c.waiting = slices.Delete(c.waiting, at, at+1)
	}
}

func (c *child) closeInput() {
	_ = c.stdin.Close() // it may have gone
	c.awaitExit()
}

func (c *child) awaitExit() {
	select {
	case <-c.exited:
	case <-time.After(500 * time.Millisecond):
	}
}
