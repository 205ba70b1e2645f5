package stubs_test

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs"
	"github.com/mcpconform/mcpconform/stubs/internal/typedtool/tooltest"
)

func alone(t *testing.T, spec string, o stubs.Options) *stubs.Server {
	t.Helper()
	server, err := stubs.NewServer(tooltest.Server(t, spec), o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return server
}

// connect returns the official SDK's client of a server that is served alone. It needs the fake clock.
func connect(t *testing.T, transport string, server *stubs.Server, options *mcp.ClientOptions) *mcp.ClientSession {
	t.Helper()
	var way mcp.Transport
	if transport == "stdio" {
		stdin, toServer := io.Pipe()
		fromServer, stdout := io.Pipe()
		go func() { stdout.CloseWithError(server.ServeStdio(t.Context(), stdin, stdout)) }()
		way = &mcp.IOTransport{Reader: fromServer, Writer: toServer}
	} else {
		network := new(sim.MemoryNetwork)
		listener, _ := network.Listen()
		web, client := &http.Server{Handler: server}, &http.Client{Transport: sim.NewTransport(network)}
		go func() { _ = web.Serve(listener) }()
		t.Cleanup(func() { _ = web.Close() })
		way = &mcp.StreamableClientTransport{Endpoint: "http://" + listener.Addr().String() + "/mcp", HTTPClient: client}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, options).Connect(t.Context(), way, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = session.Close() })
	return session
}

func onBothTransports(t *testing.T, name string, test func(t *testing.T, transport string)) {
	for _, transport := range []string{"stdio", "http"} {
		t.Run(name+"/"+transport, func(t *testing.T) { synctest.Test(t, func(t *testing.T) { test(t, transport) }) })
	}
}

func wantAnswer(t *testing.T, session *mcp.ClientSession, tool, args, want string) *mcp.CallToolResult {
	t.Helper()
	result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool, Arguments: json.RawMessage(args)})
	if err != nil {
		t.Fatal(err)
	}
	got := result.Content[0].(*mcp.TextContent).Text
	if result.IsError {
		got = "error: " + got
	}
	if got != want {
		t.Errorf("%s %s\n got %s\nwant %s", tool, args, got, want)
	}
	return result
}

// longBatch is 64 calls, which take 12.8 s in a store with work: 200ms.
func longBatch() *mcp.CallToolParams {
	var calls []any
	for i := range 64 {
		calls = append(calls, map[string]any{"tool": "create", "args": map[string]string{"key": fmt.Sprint(i), "value": ""}})
	}
	params := &mcp.CallToolParams{Name: "run_batch", Arguments: map[string]any{"calls": calls}, Meta: mcp.Meta{}}
	params.SetProgressToken("batch")
	return params
}

func TestPauseLetsPingsProgressAndTheLeaseThrough(t *testing.T) {
	for _, test := range []struct {
		pause, lease string
		pingTakes    time.Duration
		reports      int
	}{
		{"0s", "lapsed", 11700 * time.Millisecond, 0},
		{"1ms", "held", 105 * time.Millisecond, 64},
	} {
		onBothTransports(t, "pause "+test.pause, func(t *testing.T, transport string) {
			reports := make(chan float64, 64)
			session := connect(t, transport, alone(t, "{batch: {lease: 5s, work: 200ms, pause: "+test.pause+"}}", stubs.Options{}), &mcp.ClientOptions{
				ProgressNotificationHandler: func(_ context.Context, r *mcp.ProgressNotificationClientRequest) { reports <- r.Params.Total },
			})
			go func() {
				time.Sleep(1100 * time.Millisecond)
				began := time.Now()
				if err := session.Ping(t.Context(), nil); err != nil || time.Since(began) != test.pingTakes {
					t.Errorf("the ping took %s on the fake clock, want %s: %v", time.Since(began), test.pingTakes, err)
				}
			}()
			if _, err := session.CallTool(t.Context(), longBatch()); err != nil {
				t.Fatal(err)
			}
			synctest.Wait()
			if len(reports) != test.reports {
				t.Errorf("%d progress reports, want %d", len(reports), test.reports)
			}
			wantAnswer(t, session, "status", `{}`, `{"lease":"`+test.lease+`","entries":64,"undoSteps":1}`)
		})
	}
}

func TestOnlyAPauseLetsACancellationThrough(t *testing.T) {
	for pause, want := range map[string]string{"0s": `{"entries":64,"undoSteps":1}`, "1ms": `{"entries":0,"undoSteps":0}`} {
		onBothTransports(t, "pause "+pause, func(t *testing.T, transport string) {
			session := connect(t, transport, alone(t, "{batch: {work: 200ms, pause: "+pause+"}}", stubs.Options{}), nil)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			if _, err := session.CallTool(ctx, longBatch()); err == nil {
				t.Fatal("the batch ended before the cancellation")
			}
			time.Sleep(time.Minute)
			wantAnswer(t, session, "status", `{}`, want)
		})
	}
}

func TestRelayThroughItsFilters(t *testing.T) {
	const relay = `{relay: {daemons: {lab: {agents: {echo: {turn: "${message}"}}}}}, instructions: Be brief., filters: [
		{on: call, tool: remove_daemon, block: the registry is fixed}, {on: send, match: secret, block: no secrets},
		{on: result, tool: logs, block: logs are private}, {on: result, match: hello, replace: goodbye}]}`
	onBothTransports(t, "relay", func(t *testing.T, transport string) {
		whoami := scenarios.Tool{Name: "whoami", Reply: scenarios.Reply{Result: new("nobody")}}
		session := connect(t, transport, alone(t, relay, stubs.Options{Extensions: []stubs.Extension{{Tools: []scenarios.Tool{whoami}}}}), nil)
		if got := session.InitializeResult().Instructions; !strings.Contains(got, "You are agent main on daemon local") || !strings.HasSuffix(got, "\nBe brief.") {
			t.Errorf("instructions: %s", got)
		}
		const echo = `{"daemon":"lab","agent":"echo"`
		wantAnswer(t, session, "whoami", `{}`, "nobody")
		wantAnswer(t, session, "remove_daemon", `{"name":"lab"}`, "error: call blocked by filter 1: the registry is fixed")
		wantAnswer(t, session, "send", echo+`,"text":"a secret"}`, "error: send blocked by filter 2: no secrets")
		wantAnswer(t, session, "inspect", echo+`}`, `{"agent":"echo","status":"idle","received":0,"queued":0}`)
		sent := wantAnswer(t, session, "send", echo+`,"text":"hello"}`, "sent to lab/echo")
		waited := wantAnswer(t, session, "wait", echo+`}`, `{"status":"idle","reply":"goodbye"}`)
		if got := fmt.Sprint(sent.StructuredContent, waited.StructuredContent); got != "<nil> map[reply:goodbye status:idle]" {
			t.Errorf("structured content: %s", got)
		}
		wantAnswer(t, session, "logs", echo+`}`, "error: result blocked by filter 3: logs are private")
	})
}

func TestFiltersOnOtherServers(t *testing.T) {
	onBothTransports(t, "scripted tools", func(t *testing.T, transport string) {
		session := connect(t, transport, alone(t, `{tools: {greet: {result: "hello ${args.who}", cases: [{when: {who: Bo}, result: hi}]}},
			filters: [{on: call, match: Al, replace: Bo}, {on: call, match: Cy, replace: Di}]}`, stubs.Options{}), nil)
		wantAnswer(t, session, "greet", `{"who":"Al"}`, "hi")
		wantAnswer(t, session, "greet", `{"who":"Cy"}`, "hello Di")
	})
	onBothTransports(t, "batch", func(t *testing.T, transport string) {
		session := connect(t, transport, alone(t, `{batch: {}, filters: [{on: call, tool: remove, block: append only}]}`, stubs.Options{}), nil)
		wantAnswer(t, session, "create", `{"key":"${args.value}","value":"x"}`, "created ${args.value}")
		wantAnswer(t, session, "run_batch", `{"calls":[{"tool":"remove","args":{"key":"${args.value}"}}]}`,
			"error: the batch stopped at call 1 (remove), and nothing was applied: call blocked by filter 1: append only")
	})
}

func TestCancellationEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const slow = `"daemon":"lab","agent":"slow"`
		server := alone(t, "{lenient: true, relay: {daemons: {lab: {agents: {slow: {turn: {busy: 1h}}}}}}}", stubs.Options{})
		stdin, toServer := io.Pipe()
		fromServer, stdout := io.Pipe()
		defer toServer.Close()
		go func() { _ = server.ServeStdio(t.Context(), stdin, stdout) }()
		answers, began := bufio.NewScanner(fromServer), time.Now()
		fmt.Fprintln(toServer, `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"send","arguments":{`+slow+`,"text":"hi"}}}`)
		answers.Scan()
		fmt.Fprintln(toServer, `{"jsonrpc":"2.0","id":2,"method":"tools/call","params":{"name":"wait","arguments":{`+slow+`}}}`)
		fmt.Fprintln(toServer, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":2}}`)
		answers.Scan()
		if gjson.Get(answers.Text(), "result.content.0.text").Str != "cancelled" || time.Since(began) > 0 {
			t.Errorf("after %s: %s", time.Since(began), answers.Text())
		}
	})
}

// The loader has a list of its own of these servers' tools.
func TestLoaderKnowsEveryStockTool(t *testing.T) {
	for kind, count := range map[string]int{"relay": 11, "batch": 9} {
		synctest.Test(t, func(t *testing.T) {
			listing, err := connect(t, "stdio", alone(t, "{"+kind+": {}}", stubs.Options{}), nil).ListTools(t.Context(), nil)
			if err != nil || len(listing.Tools) != count {
				t.Fatalf("%s: want %d tools, got %v, %v", kind, count, listing, err)
			}
			for _, tool := range listing.Tools {
				parse(t, "prompt: x\nservers: {s: {"+kind+": {}}}\nmodel: [{call: s/"+tool.Name+"}]")
			}
		})
	}
}

func TestServerAloneRefusesForeignPages(t *testing.T) {
	server := alone(t, "{batch: {}, lenient: true}", stubs.Options{})
	for origin, want := range map[string]int{"": 200, "http://localhost:6274": 200, "http://[::1]": 200, "https://example.com": 403, "null": 403} {
		request, answer := httptest.NewRequest(http.MethodPost, "/mcp", strings.NewReader(`{"jsonrpc":"2.0","id":1,"method":"ping"}`)), httptest.NewRecorder()
		request.Header.Set("Origin", origin)
		if server.ServeHTTP(answer, request); answer.Code != want {
			t.Errorf("Origin %q: status %d, want %d", origin, answer.Code, want)
		}
	}
}
