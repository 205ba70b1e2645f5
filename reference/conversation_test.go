package reference_test

import (
	"bufio"
	"context"
	"encoding/binary"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"unicode/utf16"

	"github.com/mcpconform/mcpconform/reference"
)

// chat is Main, with stdin kept open.
type chat struct {
	t      *testing.T
	stdin  *io.PipeWriter
	stdout *bufio.Reader
	exit   chan int
}

func (n *network) chat(t *testing.T, input string) *chat {
	stdin, writer := io.Pipe()
	reader, stdout := io.Pipe()
	c := &chat{t: t, stdin: writer, stdout: bufio.NewReader(reader), exit: make(chan int, 1)}
	go func() {
		c.exit <- reference.Main(t.Context(), reference.Process{
			Stdin: stdin, Stdout: stdout, Transport: n.transport,
			Environ: []string{"ANTHROPIC_BASE_URL=http://model.test/", "ANTHROPIC_API_KEY=key-of-the-test"},
		})
		stdout.Close()
	}()
	c.send(input)
	return c
}

func (c *chat) send(line string) { fmt.Fprintln(c.stdin, line) }

func (c *chat) line() string {
	line, _ := c.stdout.ReadString('\n') // at the end it is empty, which no test wants
	return strings.TrimSpace(line)
}

func (c *chat) result(stop string) (result reference.Result) {
	c.t.Helper()
	if line := c.line(); json.Unmarshal([]byte(line), &result) != nil || result.Stop != stop {
		c.t.Fatalf("want the stop %s, got %s", stop, line)
	}
	return result
}

func (c *chat) end(code int) {
	c.t.Helper()
	c.stdin.Close()
	check(c.t, "further output", c.line(), "")
	check(c.t, "exit code", <-c.exit, code)
}

// spoken returns the plain messages of a transcript, and "..." for each of the others.
func spoken(result reference.Result) string {
	var texts []string
	for _, raw := range result.Messages {
		message := struct{ Content string }{"..."}
		_ = json.Unmarshal(raw, &message) // blocks leave it as it is
		texts = append(texts, message.Content)
	}
	return strings.Join(texts, "|")
}

// holding is a server that never answers a call whose "do" is "hang".
func holding() *server {
	return onCall(func(w http.ResponseWriter, r *http.Request, m rpc) {
		if m.Params.Arguments.Do == "hang" {
			neverAnswer(w, r, m)
		} else {
			fmt.Fprint(w, m.usualReply())
		}
	})
}

const (
	handshake = "initialize|notifications/initialized s1|tools/list s1|"
	cutMark   = "The user cancelled this turn before it was finished."
)

func TestTurns(t *testing.T) {
	inBubble(t, "history and session are kept", func(t *testing.T, n *network) {
		s := &server{}
		n.Handle("s.test/", s)
		n.Handle("model.test/", script(use("s__work", "{}"), say("one"), say("two")))
		c := n.chat(t, withServer(""))
		check(t, "steps", c.result("end_turn").Steps, 2)
		c.send(`{"cancel":true}`)
		c.send("")
		c.send(`{"prompt":"more"}`)
		second := c.result("end_turn")
		c.end(0)
		check(t, "second turn", fmt.Sprintln(second.Text, second.Steps, second.Usage["input_tokens"], spoken(second)), "two 1 10 go|...|...|...|more|...\n")
		check(t, "traffic", strings.Join(s.all(), "|"), handshake+"tools/call s1|tools/list s1|DELETE s1")
	})
	inBubble(t, "an early prompt waits for its turn, also past the end of file", func(t *testing.T, n *network) {
		n.Handle("s.test/", holding())
		n.Handle("model.test/", script(use("s__work", `{"do":"hang"}`), say("one"), say("two")))
		c := n.chat(t, withServer(""))
		synctest.Wait()
		c.send(`{"prompt":"early"}`)
		c.stdin.Close()
		check(t, "first turn", spoken(c.result("end_turn")), "go|...|...|...")
		check(t, "second turn", spoken(c.result("end_turn")), "go|...|...|...|early|...")
		c.end(0)
	})
	inBubble(t, "a refused prompt is dropped", func(t *testing.T, n *network) {
		m := script(say("one"), say("two"))
		n.HandleFunc("model.test/", func(w http.ResponseWriter, r *http.Request) {
			if r.ContentLength > 1000 {
				_, _ = io.Copy(io.Discard, r.Body) // or the server lingers
				w.WriteHeader(http.StatusBadRequest)
			} else {
				m.ServeHTTP(w, r)
			}
		})
		c := n.chat(t, `{"prompt":"go"}`)
		c.result("end_turn")
		c.send(`{"prompt":"` + strings.Repeat("x", 10_000) + `"}`)
		c.result("error")
		c.send(`{"prompt":" "}`)
		check(t, "error", c.result("error").Error, "prompt is required")
		c.send(`{"prompt":"short"}`)
		check(t, "transcript", spoken(c.result("end_turn")), "go|...|short|...")
		c.end(0)
	})
	inBubble(t, "a server that was down, or restarted, is back in the next turn", func(t *testing.T, n *network) {
		var turn atomic.Int32
		s := &server{override: func(w http.ResponseWriter, r *http.Request, m rpc) bool {
			switch session := r.Header.Get("Mcp-Session-Id"); {
			case turn.Load() == 0:
				w.WriteHeader(http.StatusBadGateway)
			case turn.Load() == 2 && session == "s2":
				w.WriteHeader(http.StatusNotFound)
			case turn.Load() == 2 && m.Method == "tools/list":
				fmt.Fprint(w, m.answer(`{"tools":[{"name":"newer"}]}`))
			default:
				return false
			}
			return true
		}}
		n.Handle("s.test/", s)
		n.Handle("model.test/", script(say("one"), say("two"), say("three")))
		c := n.chat(t, withServer(""))
		check(t, "tools", c.result("end_turn").Tools, []string{})
		for _, want := range []string{"s__work", "s__newer"} {
			turn.Add(1)
			c.send(`{"prompt":"more"}`)
			result := c.result("end_turn")
			check(t, "tools and error", append(result.Tools, result.Servers[0].Error), []string{want, ""})
		}
		c.end(0)
	})
	inBubble(t, "a line that is no JSON", func(t *testing.T, n *network) {
		n.Handle("model.test/", script(say("one")))
		c := n.chat(t, `{"prompt":"go"}`)
		c.send("more")
		c.result("end_turn")
		check(t, "last line", c.line(), `{"error":"line 2 must be one JSON object"}`)
		c.end(2)
	})
}

func TestCancel(t *testing.T) {
	inBubble(t, "during calls", func(t *testing.T, n *network) {
		s := holding()
		n.Handle("s.test/", s)
		n.Handle("model.test/", script(use("s__work", "{}")+","+use("s__work", `{"do":"hang"}`), say("two")))
		c := n.chat(t, withServer(""))
		synctest.Wait()
		c.send(`{"cancel":true}` + "\n" + `{"prompt":"next"}`)
		check(t, "error", c.result("cancelled").Error, "")
		second := c.result("end_turn")
		c.end(0)
		check(t, "results", toolResults(second), []string{"done", "!cancelled by the user; the call may have run"})
		check(t, "transcript", spoken(second), "go|...|...|"+cutMark+"|next|...")
		check(t, "traffic", strings.Join(s.all(), "|"), handshake+"tools/call s1|tools/call s1|notifications/cancelled s1|tools/list s1|DELETE s1")
	})
	for name, model := range map[string]http.HandlerFunc{
		"in mid-stream": func(w http.ResponseWriter, r *http.Request) {
			w.Header().Set("Content-Type", "text/event-stream")
			fmt.Fprint(w, `data: {"type":"content_block_start","index":0,"content_block":{"type":"thinking","thinking":"hm"}}`+"\n\n")
			w.(http.Flusher).Flush()
			<-r.Context().Done()
		},
		"during a retry's wait": func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusTooManyRequests) },
	} {
		inBubble(t, name, func(t *testing.T, n *network) {
			n.Handle("model.test/", model)
			c := n.chat(t, `{"prompt":"go"}`)
			synctest.Wait()
			c.send(`{"cancel":true}`)
			check(t, "transcript", spoken(c.result("cancelled")), "go|"+cutMark)
			c.end(0)
		})
	}
}

func TestApproval(t *testing.T) {
	for _, test := range []struct {
		name, lines, stop string
		results           []string
	}{
		{"answers in any order", `{"allow":"call_2"}` + "\n" + `{"deny":"call_1"}`, "end_turn", []string{"!not run: the user denied this call", "done"}},
		{"the first answer counts", `{"deny":"call_1"}` + "\n" + `{"allow":"call_1"}` + "\n" + `{"allow":"call_2"}`, "end_turn", []string{"!not run: the user denied this call", "done"}},
		{"the end of file denies", `{"allow":"call_1"}` + "\n" + `{"allow":"other"}`, "end_turn", []string{"done", "!not run: the user denied this call"}},
		{"a cancel withdraws", `{"cancel":true}`, "cancelled", []string{"!not run: cancelled by the user", "!not run: cancelled by the user"}},
	} {
		inBubble(t, test.name, func(t *testing.T, n *network) {
			s := &server{}
			n.Handle("s.test/", s)
			n.Handle("model.test/", script(use("s__work", `{"do":"a"}`)+","+use("s__work", `{"do":"b"}`), say("over")))
			c := n.chat(t, withServer(`,"approve":true`))
			check(t, "questions", c.line()+c.line(), `{"ask":"call_1","tool":"s__work","args":{"do":"a"}}{"ask":"call_2","tool":"s__work","args":{"do":"b"}}`)
			calls := func() int { return strings.Count(strings.Join(s.all(), " "), "tools/call") }
			synctest.Wait()
			check(t, "calls before an answer", calls(), 0)
			c.send(test.lines)
			c.stdin.Close()
			check(t, "results", toolResults(c.result(test.stop)), test.results)
			check(t, "calls", calls(), strings.Count(strings.Join(test.results, " "), "done"))
			c.end(0)
		})
	}
	inBubble(t, "an answer right behind a cancel does not count", func(t *testing.T, n *network) {
		n.Handle("s.test/", &server{})
		n.Handle("model.test/", script(use("s__work", "{}"), say("over")))
		ctx, cancel := context.WithCancelCause(t.Context())
		host := reference.Host{Transport: n.transport, Approve: func(context.Context, []reference.Question) []bool {
			cancel(reference.ErrCancelled)
			return []bool{true}
		}}
		result, err := host.Run(ctx, reference.Input{Prompt: "go", Endpoint: "http://model.test/", MCP: []reference.Server{{Name: "s", URL: "http://s.test/mcp"}}})
		if err != nil {
			t.Fatal(err)
		}
		check(t, "stop and results", append(toolResults(result), result.Stop), []string{"!not run: cancelled by the user", "cancelled"})
	})
}

func TestResume(t *testing.T) {
	const thinking = `{"type":"thinking","thinking":"hm","signature":"signed"}`
	state := func(t *testing.T) (field, file string) {
		folder := t.TempDir()
		return fmt.Sprintf(`,"state":%q`, folder), filepath.Join(folder, "conversation.json")
	}
	inBubble(t, "a printed turn is saved whole, with the servers that the model connected", func(t *testing.T, n *network) {
		field, file := state(t)
		m := script(thinking+","+use("mcp_connect", `{"name":"d","server":{"url":"http://d.test/"}}`), say("one"), say("two"), say("two"))
		n.Handle("d.test/", &server{})
		n.Handle("model.test/", m)
		first := n.chat(t, `{"prompt":"go","dynamicMcp":true`+field+`}`)
		first.result("end_turn")
		asPrinted, err := os.ReadFile(file)
		first.send(`{"prompt":"more"}`)
		first.result("end_turn")
		first.end(0)
		if err != nil || os.WriteFile(file, asPrinted, 0o600) != nil {
			t.Fatal("cannot put the state back:", err)
		}
		n.run(t.Context(), t, `{"prompt":"more","dynamicMcp":true,"resume":true`+field+`}`)
		check(t, "the request after a restart", m.all()[3], m.all()[2])
	})
	inBubble(t, "the window's count is kept", func(t *testing.T, n *network) {
		field, _ := state(t)
		n.HandleFunc("model.test/", func(w http.ResponseWriter, _ *http.Request) {
			fmt.Fprint(w, `{"content":[`+say("short")+`],"usage":{"input_tokens":900}}`)
		})
		n.run(t.Context(), t, `{"prompt":"go","resume":true`+field+`}`)
		result, _ := n.run(t.Context(), t, `{"prompt":"more","contextWindow":1000,"resume":true`+field+`}`)
		check(t, "compactions", result.Compactions, 1)
	})
	inBubble(t, "another model gets no signature, and the file no key", func(t *testing.T, n *network) {
		field, file := state(t)
		m := script(thinking+","+say("key-of-the-test token-of-the-server"), say("two"))
		n.Handle("s.test/", &server{})
		n.Handle("model.test/", m)
		n.run(t.Context(), t, `{"prompt":"go","mcp":[{"name":"s","url":"http://s.test/","headers":{"Authorization":"Bearer token-of-the-server"}}]`+field+`}`)
		if data, err := os.ReadFile(file); err != nil || strings.Contains(string(data), "-of-the-") {
			t.Errorf("the state is %s: %v", data, err)
		}
		result, _ := n.run(t.Context(), t, `{"prompt":"more","model":"other","resume":true`+field+`}`)
		check(t, "the earlier answer", string(result.Messages[1]), `{"content":[{"text":"[redacted] [redacted]","type":"text"}],"role":"assistant"}`)
	})
	for content, want := range map[string]string{
		`{"version":1,"messages":[]}`:    "holds a conversation",
		"{\n\"version\":1,,}":            "conversation.json:2: ",
		`{"version":2,"messages":[]}`:    "is not of version 1",
		`{"version":1,"messages":["a"]}`: "messages must be a list of messages",
	} {
		field, file := state(t)
		if err := os.WriteFile(file, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		code, stdout, _ := runMain(t, fmt.Sprintf(`{"prompt":"go","resume":%t%s}`, want != "holds a conversation", field), nil)
		if after, _ := os.ReadFile(file); code != 2 || !strings.Contains(stdout, want) || string(after) != content {
			t.Errorf("%s: exit %d with %s, and the file holds %s", content, code, stdout, after)
		}
	}
}

func TestLinesAsWindowsWritesThem(t *testing.T) {
	const lines = "\ufeff" + `{"prompt":"é","endpoint":"http://model.test"}` + "\r\n\r\n" + `{"prompt":"ü"}` + "\r\n"
	var wide []byte
	for _, unit := range utf16.Encode([]rune(lines)) {
		wide = binary.LittleEndian.AppendUint16(wide, unit)
	}
	for _, input := range []string{lines, string(wide)} {
		code, stdout, _ := runMain(t, input, script(say("one"), say("two")))
		var last reference.Result
		if _, line, _ := strings.Cut(stdout, "\n"); code != 0 || json.Unmarshal([]byte(line), &last) != nil {
			t.Fatalf("exit %d with %s", code, stdout)
		}
		check(t, "transcript", spoken(last), "é|...|ü|...")
	}
}
