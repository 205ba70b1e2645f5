package reference_test

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpconform/mcpconform/reference"
)

// network serves handlers by host name over net.Pipe, so that it works in a synctest bubble.
type network struct {
	*http.ServeMux
	transport *http.Transport
	accepted  chan net.Conn
	closed    chan struct{}
}

func newNetwork(t *testing.T) *network {
	n := &network{ServeMux: http.NewServeMux(), accepted: make(chan net.Conn), closed: make(chan struct{})}
	n.transport = &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) {
		near, far := net.Pipe()
		select {
		case n.accepted <- far:
			return near, nil
		case <-n.closed:
			return nil, net.ErrClosed
		}
	}}
	server := &http.Server{Handler: n.ServeMux}
	go server.Serve(n) //nolint:errcheck // it ends with ErrServerClosed
	t.Cleanup(func() { server.Close() })
	return n
}

func (n *network) Accept() (net.Conn, error) {
	select {
	case conn := <-n.accepted:
		return conn, nil
	case <-n.closed:
		return nil, net.ErrClosed
	}
}

func (n *network) Close() error   { close(n.closed); return nil }
func (n *network) Addr() net.Addr { return &net.UnixAddr{Name: "pipe"} }

// run runs Main with the model at http://model.test.
func (n *network) run(ctx context.Context, t *testing.T, input string) (result reference.Result, events string) {
	t.Helper()
	var stdout, log bytes.Buffer
	code := reference.Main(ctx, reference.Process{
		Stdin: strings.NewReader(input), Stdout: &stdout, Transport: n.transport, Events: &log,
		Environ: []string{"ANTHROPIC_BASE_URL=http://model.test/", "ANTHROPIC_API_KEY=key-of-the-test"},
	})
	if err := json.Unmarshal(stdout.Bytes(), &result); err != nil || code == 2 || (code == 1) != (result.Stop == "error") {
		t.Fatalf("exit %d with %s", code, &stdout)
	}
	return result, log.String()
}

// journal collects what handlers see.
type journal struct {
	mu    sync.Mutex
	lines []string
}

func (j *journal) add(line string) int {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.lines = append(j.lines, line)
	return len(j.lines)
}

func (j *journal) all() []string {
	j.mu.Lock()
	defer j.mu.Unlock()
	return append([]string(nil), j.lines...)
}

// distinct returns each line once, in the order of first appearance.
func (j *journal) distinct() (lines []string) {
	for _, line := range j.all() {
		if !slices.Contains(lines, line) {
			lines = append(lines, line)
		}
	}
	return lines
}

// model is an Anthropic endpoint that gives its turns in order, and records the request bodies.
type model struct {
	journal
	turns []string
}

func script(turns ...string) *model { return &model{turns: turns} }

func (m *model) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	n := m.add(string(body))
	if n > len(m.turns) {
		http.Error(w, `{"error":{"message":"the script is over"}}`, http.StatusBadRequest)
		return
	}
	w.Header().Set("Content-Type", "application/json")
	fmt.Fprintf(w, `{"content":[%s],"stop_reason":"end_turn","usage":{"input_tokens":10,"output_tokens":1}}`, m.turns[n-1])
}

func say(text string) string { return fmt.Sprintf(`{"type":"text","text":%q}`, text) }

// use leaves the call's id to the agent.
func use(tool, arguments string) string {
	return fmt.Sprintf(`{"type":"tool_use","name":%q,"input":%s}`, tool, arguments)
}

// toolResults returns the text of each result in an Anthropic transcript, an error's after "!".
func toolResults(result reference.Result) []string {
	var texts []string
	for _, raw := range result.Messages {
		var message struct {
			Content []struct {
				Type    string
				Content any
				IsError bool `json:"is_error"`
			}
		}
		_ = json.Unmarshal(raw, &message) // plain text has no results
		for _, block := range message.Content {
			if block.Type == "tool_result" {
				texts = append(texts, map[bool]string{true: "!"}[block.IsError]+fmt.Sprint(block.Content))
			}
		}
	}
	return texts
}

// rpc is a JSON-RPC message that a fake server got.
type rpc struct {
	ID            json.RawMessage
	Method        string
	Result, Error json.RawMessage
	Params        struct {
		Capabilities json.RawMessage
		Name, Cursor string
		RequestState string
		Arguments    struct{ Do string }
	}
}

func (m rpc) answer(result string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":%s,"result":%s}`, m.ID, result)
}

// usualReply is that of a server with one tool, work, which returns "done".
func (m rpc) usualReply() string {
	switch m.Method {
	case "initialize":
		return m.answer(`{"protocolVersion":"2025-06-18","capabilities":{"tools":{}},"serverInfo":{"name":"fake","version":"1"}}`)
	case "tools/list":
		return m.answer(`{"tools":[{"name":"work","inputSchema":{"type":"object"}}]}`)
	case "tools/call":
		return m.answerText("done")
	}
	return ""
}

func (m rpc) answerText(text string) string {
	return m.answer(fmt.Sprintf(`{"content":[{"type":"text","text":%q}]}`, text))
}

// serveStdio is the usual server on stdio. Its tool does what the argument "do" says.
func serveStdio([]string) {
	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		var message rpc
		_ = json.Unmarshal(lines.Bytes(), &message) // what is no message gets no reply
		reply := message.usualReply()
		switch message.Params.Arguments.Do {
		case "environ":
			reply = message.answerText(strings.Join(slices.Sorted(slices.Values(os.Environ())), " "))
		case "cwd":
			folder, _ := os.Getwd()
			reply = message.answerText(folder)
		case "flood stderr":
			fmt.Fprint(os.Stderr, strings.Repeat("x", 1<<20))
		case "stray lines":
			fmt.Print("Listening...\n{\"level\":\"info\"}\n[1,2]\n\xff\r\n")
		case "die":
			os.Exit(3)
		}
		fmt.Println(reply)
	}
}

// server is a Streamable HTTP server with sessions s1, s2, ... It records "method session".
type server struct {
	journal
	sessions journal
	// override reports whether it answered.
	override func(http.ResponseWriter, *http.Request, rpc) bool
}

func (s *server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	message := rpc{Method: r.Method}
	body, _ := io.ReadAll(r.Body)
	_ = json.Unmarshal(body, &message) // a GET or a DELETE has no body
	s.add(strings.TrimSpace(message.Method + " " + r.Header.Get("Mcp-Session-Id")))
	w.Header().Set("Content-Type", "application/json")
	if message.Method == "initialize" {
		w.Header().Set("Mcp-Session-Id", fmt.Sprint("s", s.sessions.add("")))
	}
	if s.override != nil && s.override(w, r, message) {
		return
	}
	if message.usualReply() == "" {
		w.WriteHeader(http.StatusAccepted)
	}
	fmt.Fprint(w, message.usualReply())
}

// onCall makes a server that answers tools/call with handle.
func onCall(handle func(http.ResponseWriter, *http.Request, rpc)) *server {
	return on("tools/call", handle)
}

func on(method string, handle func(http.ResponseWriter, *http.Request, rpc)) *server {
	return &server{override: func(w http.ResponseWriter, r *http.Request, m rpc) bool {
		if m.Method == method {
			handle(w, r, m)
		}
		return m.Method == method
	}}
}

func neverAnswer(_ http.ResponseWriter, r *http.Request, _ rpc) { <-r.Context().Done() }

// withServer is the run input for one server, s, at http://s.test, with more fields.
func withServer(more string) string {
	return `{"prompt":"go","mcp":[{"name":"s","url":"http://s.test/mcp"}]` + more + `}`
}

func check[T any](t *testing.T, what string, got, want T) {
	t.Helper()
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("%s (-want +got):\n%s", what, diff)
	}
}

// inBubble runs a subtest on a network of its own and a fake clock.
func inBubble(t *testing.T, name string, test func(*testing.T, *network)) {
	t.Run(name, func(t *testing.T) {
		synctest.Test(t, func(t *testing.T) { test(t, newNetwork(t)) })
	})
}
