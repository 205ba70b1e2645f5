package reference_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"testing"

	"github.com/mcpconform/mcpconform/reference"
)

// spy records "host header=value..." for the headers that say who is asking.
func spy(seen *journal, next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		line := r.Host
		for _, name := range []string{"Authorization", "X-Api-Key", "X-Token", "X-Fetch-Url"} {
			if value := r.Header.Get(name); value != "" {
				line += " " + name + "=" + value
			}
		}
		seen.add(line)
		next.ServeHTTP(w, r)
	}
}

func TestWhoGetsTrafficAndKeys(t *testing.T) {
	const (
		withToken = `"mcp":[{"name":"s","url":"http://s.test/mcp","headers":{"X-Token":"own"}}]`
		moved     = `"mcp":[{"name":"s","url":"http://s.test/moved/%d","headers":{"X-Token":"own"}}]`
		keyed     = "model.test X-Api-Key=key-of-the-test"
		refusal   = "http.fetch: this host does not allow "
	)
	tests := []struct {
		name, input, wantErr string
		want                 []string
	}{
		{"by default", withToken, "", []string{"s.test X-Token=own", keyed}},
		{"a server on the model's origin", `"mcp":[{"name":"s","url":"http://model.test/mcp"}]`, "", []string{"model.test", keyed}},
		{"nothing allowed", withToken + `,"host":{"allow":{}}`, refusal + "http://s.test" + "inference: " + refusal + "http://model.test", nil},
		{"no key from the environment", withToken + `,"host":{"allow":{"http://model.test":{}}}`, refusal + "http://s.test", []string{"model.test"}},
		{
			"the host's headers win",
			withToken + `,"host":{"allow":{"HTTP://Model.test:80/":{"headers":{"x-api-key":"a"}},"http://s.test":{"headers":{"x-token":"b"}}}}`,
			"", []string{"s.test X-Token=b", "model.test X-Api-Key=a"},
		},
		{"a redirect elsewhere", fmt.Sprintf(moved, 307), refusal + "http://other.test", []string{"s.test X-Token=own", keyed}},
		{"a redirect that would lose the POST", fmt.Sprintf(moved, 302) + `,"dynamicMcp":true`, "HTTP 302", []string{"s.test X-Token=own", keyed}},
		{
			"an allowed redirect",
			fmt.Sprintf(moved, 308) + `,"host":{"allow":{"http://model.test":{},"http://s.test":{"headers":{"Authorization":"a"}},"http://other.test":{"headers":{"X-Api-Key":"b"}}}}`,
			"", []string{"s.test Authorization=a X-Token=own", "other.test X-Api-Key=b", "model.test"},
		},
		{"a redirect loop", `"mcp":[{"name":"s","url":"http://s.test/loop"}]`, "http.fetch: too many redirects", []string{"s.test", keyed}},
		{"no fetcher", `"mcp":[{"name":"s","url":"iroh:///peer/mcp"}]`, "http.fetch: this host has no fetcher for iroh:", []string{keyed}},
		{
			"a fetcher needs no entry",
			`"mcp":[{"name":"s","url":"webrtc:///peer/mcp"}],"host":{"allow":{"http://model.test":{},"webrtc://*":{"headers":{"X-Token":"a"}}},"fetchers":{"webrtc:":"http://other.test/mcp"}}`,
			"", []string{"other.test X-Token=a X-Fetch-Url=webrtc:///peer/mcp", "model.test"},
		},
		{
			"its scheme does",
			`"mcp":[{"name":"s","url":"webrtc://peer/mcp"}],"host":{"allow":{"http://model.test":{}},"fetchers":{"webrtc:":"http://other.test/mcp"}}`,
			refusal + "webrtc://peer", []string{"model.test"},
		},
	}
	for _, test := range tests {
		inBubble(t, test.name, func(t *testing.T, n *network) {
			seen := &journal{}
			n.Handle("/v1/messages", spy(seen, script(say("done"))))
			n.Handle("/mcp", spy(seen, &server{}))
			n.Handle("/loop", spy(seen, http.RedirectHandler("/loop", http.StatusTemporaryRedirect)))
			for _, status := range []int{302, 307, 308} {
				n.Handle(fmt.Sprint("/moved/", status), spy(seen, http.RedirectHandler("http://other.test/mcp", status)))
			}
			result, _ := n.run(t.Context(), t, `{"prompt":"go",`+test.input+`}`)

			check(t, "errors", result.Servers[0].Error+result.Error, test.wantErr)
			check(t, "requests", seen.distinct(), test.want)
		})
	}
}

func TestSessionDoesNotFollowARedirectToAnotherOrigin(t *testing.T) {
	inBubble(t, "call", func(t *testing.T, n *network) {
		other := &server{}
		n.Handle("model.test/", script(use("s__work", "{}"), say("done")))
		n.Handle("other.test/", other)
		n.Handle("s.test/", onCall(func(w http.ResponseWriter, r *http.Request, _ rpc) {
			http.Redirect(w, r, "http://other.test/mcp", http.StatusTemporaryRedirect)
		}))
		result, _ := n.run(t.Context(), t, withServer(`,"dynamicMcp":["http://other.test/"]`))

		check(t, "results", toolResults(result), []string{"done"})
		check(t, "traffic to the other origin", other.all(), []string{"tools/call"})
	})
}

func usualHook(_ context.Context, data json.RawMessage) (json.RawMessage, error) {
	var message rpc
	err := json.Unmarshal(data, &message)
	return json.RawMessage(message.usualReply()), err
}

func TestHooksAndTheirGraph(t *testing.T) {
	host := reference.Host{Hooks: map[string]reference.Hook{
		"mcp.message": {Handler: "first", Handle: usualHook},
		"late":        {Handler: "second", Handle: usualHook},
		"idle":        {Handler: "third", Handle: usualHook},
		"broken": {Handler: "fourth", Handle: func(context.Context, json.RawMessage) (json.RawMessage, error) {
			return nil, errors.New("out of order")
		}},
	}}
	model := script(
		use("a__work", "{}")+","+use("mcp_connect", `{"name":"d","server":{"hook":"late"}}`)+","+use("mcp_connect", `{"name":"e","server":{"hook":"idle"}}`),
		say("done"))
	result, _ := runWith(t.Context(), host, model, reference.Input{
		MCP: []reference.Server{{Name: "a"}, {Name: "b", Hook: "unrouted"}, {Name: "c", Hook: "broken"}}, DynamicMCP: []string{"late"},
	})

	check(t, "results", toolResults(result), []string{
		"done", `{"connected":"d","protocolVersion":"2025-06-18","tools":["d__work"]}`, "!not connected: idle is not allowed here (allowed: late)",
	})
	check(t, "servers", result.Servers, []reference.ServerStatus{
		{Name: "a", Phase: "ready", Tools: []string{"work"}, Hook: "mcp.message", ProtocolVersion: "2025-06-18"},
		{Name: "b", Phase: "error", Tools: []string{}, Hook: "unrouted", Error: "no handler for hook unrouted"},
		{Name: "c", Phase: "error", Tools: []string{}, Hook: "broken", Error: "out of order"},
		{Name: "d", Phase: "ready", Tools: []string{"work"}, Hook: "late", ProtocolVersion: "2025-06-18", Dynamic: true},
	})
	check(t, "graph", result.Graph, []reference.Route{
		{Hook: "broken", Handler: "fourth", Messages: 1}, {Hook: "late", Handler: "second", Messages: 3}, {Hook: "mcp.message", Handler: "first", Messages: 4},
	})
}

func TestHookByURL(t *testing.T) {
	inBubble(t, "calls overlap", func(t *testing.T, n *network) {
		var both sync.WaitGroup
		both.Add(2)
		s := onCall(func(w http.ResponseWriter, _ *http.Request, m rpc) {
			both.Done()
			both.Wait()
			fmt.Fprint(w, m.usualReply())
		})
		n.Handle("model.test/", script(use("mcp__work", "{}")+","+use("mcp__work", "{}"), say("done")))
		n.Handle("s.test/", s)
		result, _ := n.run(t.Context(), t, `{"prompt":"go","host":{"hooks":{"mcp.message":{"handler":"h","url":"http://s.test/"}}}}`)

		check(t, "results", toolResults(result), []string{"done", "done"})
		check(t, "traffic", s.all(), []string{"initialize", "notifications/initialized", "tools/list", "tools/call", "tools/call"})
		check(t, "graph", result.Graph, []reference.Route{{Hook: "mcp.message", Handler: "h", Messages: 5}})
	})
	for want, answer := range map[string]func(http.ResponseWriter, *http.Request, rpc){
		"!HTTP 502":       func(w http.ResponseWriter, _ *http.Request, _ rpc) { w.WriteHeader(http.StatusBadGateway) },
		"!invalid answer": func(http.ResponseWriter, *http.Request, rpc) {},
		"!connection failed; the call may have run": func(http.ResponseWriter, *http.Request, rpc) { panic(http.ErrAbortHandler) },
	} {
		inBubble(t, want, func(t *testing.T, n *network) {
			n.Handle("model.test/", script(use("mcp__work", "{}"), say("done")))
			n.Handle("s.test/", onCall(answer))
			result, _ := n.run(t.Context(), t, `{"prompt":"go","host":{"hooks":{"mcp.message":{"handler":"h","url":"http://s.test/"}}}}`)

			check(t, "results", toolResults(result), []string{want})
		})
	}
}

func TestBudgets(t *testing.T) {
	// Unlimited, the effects are: append connect infer append call call append append infer append.
	const calls, events = "budget: calls exceeded", "budget: events exceeded"
	tests := []struct {
		budget, wantErr string
		wantEvents      int
		want            []string
	}{
		{`{"calls":5,"events":10}`, "", 10, []string{"done", "done"}},
		{`{"calls":4}`, calls, 8, []string{"done", "done"}},
		{`{"calls":3}`, calls, 5, []string{"done", "!not run: " + calls}},
		{`{"calls":0}`, calls, 1, nil},
		{`{"events":9}`, events, 9, []string{"done", "done"}},
		{`{"events":4}`, events, 4, []string{"!not run: " + events, "!not run: " + events}},
		{`{"events":0}`, events, 0, nil},
		{`{"wallMs":0}`, "budget: wallMs exceeded", 1, nil},
	}
	for _, test := range tests {
		inBubble(t, test.budget, func(t *testing.T, n *network) {
			n.Handle("model.test/", script(use("s__work", "{}")+","+use("s__work", "{}"), say("done")))
			n.Handle("s.test/", &server{})
			result, log := n.run(t.Context(), t, withServer(`,"host":{"budget":`+test.budget+`}`))

			check(t, "error", result.Error, test.wantErr)
			check(t, "effects", strings.Count(log, "\n"), test.wantEvents)
			check(t, "results", toolResults(result), test.want)
		})
	}
}

func TestEvents(t *testing.T) {
	inBubble(t, "a run", func(t *testing.T, n *network) {
		n.Handle("model.test/", script(use("s__work", `{"waitMs":30000}`), say("done")))
		n.Handle("s.test/", &server{})
		_, log := n.run(t.Context(), t, `{"prompt":"go","mcp":[{"name":"s","url":"http://s.test/","headers":{"X-Token":"secret"}}]}`)

		check(t, "events", log, `{"kind":"append","message":{"content":"go","role":"user"},"version":1}
{"kind":"connect","server":"s","timeoutMs":120000}
{"kind":"infer","step":1}
{"kind":"append","message":{"content":[{"id":"call_1","input":{"waitMs":30000},"name":"s__work","type":"tool_use"}],"role":"assistant"}}
{"arguments":{"waitMs":30000},"id":"call_1","kind":"call","server":"s","timeoutMs":150000,"tool":"work"}
{"kind":"append","message":{"content":[{"content":"done","tool_use_id":"call_1","type":"tool_result"}],"role":"user"}}
{"kind":"infer","step":2}
{"kind":"append","message":{"content":[{"text":"done","type":"text"}],"role":"assistant"}}
`)
	})
}

func TestEventsThatCannotBeWrittenStopTheRun(t *testing.T) {
	reader, closed := io.Pipe()
	reader.Close()
	model := script(say("never"))
	result, _ := runWith(t.Context(), reference.Host{Events: closed}, model, reference.Input{})

	check(t, "error", result.Error, "events: "+io.ErrClosedPipe.Error())
	check(t, "requests", len(model.all()), 0)
}

func TestHostHoldsTheTranscript(t *testing.T) {
	inBubble(t, "three large results", func(t *testing.T, n *network) {
		call := use("s__work", "{}")
		model := script(call+","+call+","+call, say("done"))
		n.Handle("model.test/", model)
		n.Handle("s.test/", onCall(func(w http.ResponseWriter, _ *http.Request, m rpc) {
			fmt.Fprint(w, m.answerText(strings.Repeat("x", 400_000)))
		}))
		_, log := n.run(t.Context(), t, withServer(`,"compact":"off"`))

		if size := len(model.all()[1]); size < 1_200_000 {
			t.Errorf("the last request has %d bytes, want all three results", size)
		}
		for line := range strings.Lines(log) {
			if len(line) > 600_000 {
				t.Errorf("an event has %d bytes: %.80s", len(line), line)
			}
		}
	})
}
