package reference_test

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/mcpconform/mcpconform/reference"
)

func TestServersConnectAtTheSameTime(t *testing.T) {
	inBubble(t, "two slow servers", func(t *testing.T, n *network) {
		n.Handle("model.test/", script(say("done")))
		n.Handle("s.test/", on("initialize", func(w http.ResponseWriter, _ *http.Request, m rpc) {
			time.Sleep(time.Minute) // on the fake clock
			fmt.Fprint(w, m.usualReply())
		}))
		start := time.Now()
		result, _ := n.run(t.Context(), t, `{"prompt":"go","mcp":[{"name":"a","url":"http://s.test/"},{"name":"b","url":"http://s.test/"}]}`)

		check(t, "time", time.Since(start), time.Minute)
		check(t, "tools", result.Tools, []string{"a__work", "b__work"})
	})
}

func TestMessagesOfAResultContinueTheConversation(t *testing.T) {
	inBubble(t, "after the step cap", func(t *testing.T, n *network) {
		model := script(use("s__work", "{}"), use("s__work", "{}"), say("done"))
		n.Handle("model.test/", model)
		n.Handle("s.test/", &server{})
		first, _ := n.run(t.Context(), t, withServer(`,"maxSteps":1`))
		earlier, _ := json.Marshal(first.Messages)
		second, _ := n.run(t.Context(), t, withServer(`,"messages":`+string(earlier)))

		check(t, "results", toolResults(second), []string{"!not run: the step cap was reached", "done"})
		checkContain(t, model.all()[1:2], strings.TrimSuffix(string(earlier), "]")+`,{"content":"go","role":"user"}]`)
		checkContain(t, model.all()[2:], `"tool_use_id":"call_2"`)
	})
}

func TestEventsOfADisconnectAndACompaction(t *testing.T) {
	inBubble(t, "a run", func(t *testing.T, n *network) {
		calls := use("s__work", `{"n":1}`) + "," + use("mcp_disconnect", `{"name":"s"}`) + "," + use("s__work", `{"n":2}`)
		n.Handle("model.test/", script(calls, say("<summary>half</summary>"), say("done")))
		n.Handle("s.test/", &server{})
		_, log := n.run(t.Context(), t, withServer(`,"dynamicMcp":true,"contextWindow":50,"compactPrompt":"Sum up."`))

		var got []string
		for line := range strings.Lines(log) {
			if !strings.Contains(line, `"kind":"append"`) {
				got = append(got, strings.TrimSpace(line))
			}
		}
		check(t, "events", got[2:], []string{
			`{"arguments":{"n":1},"id":"call_1","kind":"call","server":"s","timeoutMs":120000,"tool":"work"}`,
			`{"arguments":{"n":2},"id":"call_3","kind":"call","server":"s","timeoutMs":120000,"tool":"work"}`,
			`{"kind":"disconnect","server":"s"}`,
			`{"closing":"Sum up. Call no tool. Answer with one <summary></summary> block.","kind":"summarize"}`,
			`{"keep":2,"kind":"replace","messages":[{"content":"This session continues an earlier conversation that was compacted. ` +
				`Its summary:\n\nhalf\n\nThe user's latest request: go","role":"user"}]}`,
			`{"kind":"infer","step":2}`,
		})
	})
}

func TestInterruptEndsEveryWait(t *testing.T) {
	busy := http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "30")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body) // net/http sees a hang-up only after the body
		<-r.Context().Done()
	})
	for name, peers := range map[string]struct{ model, server http.Handler }{
		"for a handshake": {script(), on("initialize", neverAnswer)},
		"for a listing":   {script(), on("tools/list", neverAnswer)},
		"for the model":   {silent, &server{}},
		"before a retry":  {busy, &server{}},
	} {
		inBubble(t, name, func(t *testing.T, n *network) {
			n.Handle("model.test/", peers.model)
			n.Handle("s.test/", peers.server)
			ctx, cancel := context.WithTimeout(t.Context(), time.Second)
			defer cancel()
			start := time.Now()
			result, _ := n.run(ctx, t, withServer(""))

			check(t, "time", time.Since(start), time.Second)
			check(t, "error", result.Error, "interrupted")
		})
	}
}

func TestInterruptBeforeTheInputEnds(t *testing.T) {
	stdin, typing := io.Pipe()
	defer typing.Close()
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	var stdout bytes.Buffer

	check(t, "exit code", reference.Main(ctx, reference.Process{Stdin: stdin, Stdout: &stdout, Transport: direct{script()}}), 2)
	check(t, "stdout", stdout.String(), `{"error":"interrupted"}`+"\n")
}
