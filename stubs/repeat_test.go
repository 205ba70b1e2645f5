package stubs_test

import (
	"bytes"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"runtime"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs"
)

func post(t testing.TB, client *http.Client, url, body string) (status int, answer []byte) {
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	request.Header = http.Header{"Authorization": {"Bearer any"}, "Anthropic-Version": {"2023-06-01"}, "Content-Type": {"application/json"}}
	response, err := client.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if answer, err = io.ReadAll(response.Body); err != nil {
		t.Fatal(err)
	}
	return response.StatusCode, answer
}

func TestRepeatServesManyConversationsAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := &sim.MemoryNetwork{}
		script := calc + "model: [{call: calc/add, delay: 1s}, {call: calc/big}, {say: done}]"
		world := start(t, script, stubs.Options{Network: network, Repeat: true})
		var agents sync.WaitGroup
		for n := range 16 {
			agents.Go(func() {
				time.Sleep(time.Duration(n) * 100 * time.Millisecond)
				if got := runReference(t, world, network, n%2 == 0).Get("[text,steps]").Raw; got != `["done",3]` {
					t.Errorf("agent %d ended with %s", n, got)
				}
			})
		}
		agents.Wait()
	})
}

func TestRepeatStartsEachSessionAfresh(t *testing.T) {
	network := &sim.MemoryNetwork{}
	world := start(t, `
servers:
  calc:
    tools:
      unlock: {result: again, cases: [{nth: 1, result: first, show: [secret]}]}
      secret: {result: found, hidden: true}
prompt: hi
model: [{say: done}]`, stubs.Options{Network: network, Repeat: true})
	for range 2 {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "test", Version: "1"}, nil).Connect(t.Context(), &mcp.StreamableClientTransport{
			Endpoint: gjson.GetBytes(world.Input(), "mcp.0.url").Str, HTTPClient: &http.Client{Transport: sim.NewTransport(network)},
		}, nil)
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { _ = session.Close() })
		var got []string
		for _, tool := range []string{"secret", "unlock", "unlock", "secret"} {
			text := "refused"
			if result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: tool}); err == nil {
				text = result.Content[0].(*mcp.TextContent).Text
			}
			got = append(got, text)
		}
		if got, want := strings.Join(got, ", "), "refused, first, again, found"; got != want {
			t.Errorf("got %q, want %q", got, want)
		}
	}
}

func TestRepeatKeepsNothing(t *testing.T) {
	network := &sim.MemoryNetwork{}
	world := start(t, calc+"model: [{say: done, faults: [{status: 500}]}]", stubs.Options{Network: network, Repeat: true})
	client := &http.Client{Transport: sim.NewTransport(network)}
	padding := strings.Repeat("x", 8<<10)
	heapAfter := func(from, to int) int64 {
		for n := from; n < to; n++ {
			body := fmt.Sprintf(`{"model":"m","input":"%d %s"}`, n, padding)
			for _, want := range []int{500, 200} {
				if status, answer := post(t, client, world.URL()+"/v1/responses", body); status != want {
					t.Fatalf("status %d, want %d: %s", status, want, answer)
				}
			}
		}
		var memory runtime.MemStats
		runtime.GC()
		runtime.GC() // a pool gives its contents up at the second collection
		runtime.ReadMemStats(&memory)
		return int64(memory.HeapAlloc)
	}
	const conversations, mostBytesEach = 2000, 50
	before := heapAfter(0, 100)
	if grown := heapAfter(100, 100+conversations) - before; grown > conversations*mostBytesEach {
		t.Errorf("the heap grew by %d bytes over %d conversations", grown, conversations)
	}
}

// BenchmarkRepeat reports the mock server's rate as a share of that of a handler that sends the same answer ready-made.
func BenchmarkRepeat(b *testing.B) {
	const messages = `"max_tokens":100,"messages":[{"role":"user","content":"add 2 and 3"}]`
	for _, api := range []struct{ name, path, fields string }{
		{"anthropic", "/v1/messages", messages},
		{"openai", "/v1/chat/completions", messages},
		{"openai-responses", "/v1/responses", `"input":"add 2 and 3"`},
	} {
		for _, stream := range []bool{false, true} {
			b.Run(fmt.Sprint(api.name, "/stream=", stream), func(b *testing.B) {
				world := start(b, calc+"model: [{say: 2 + 3 = 5}]", stubs.Options{Repeat: true})
				client := &http.Client{Transport: sim.NewTransport(sim.Loopback{})}
				body := fmt.Sprintf(`{"model":"m","stream":%t,%s}`, stream, api.fields)
				status, answer := post(b, client, world.URL()+api.path, body)
				if status != http.StatusOK || !bytes.Contains(answer, []byte("5")) {
					b.Fatalf("status %d: %s", status, answer)
				}
				bare := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
					_, _ = io.Copy(io.Discard, r.Body)
					w.Header().Set("Content-Type", "application/json")
					_, _ = w.Write(answer)
				}))
				defer bare.Close()
				var spent [2]time.Duration
				for b.Loop() {
					for i, origin := range []string{bare.URL, world.URL()} {
						began := time.Now()
						post(b, client, origin+api.path, body)
						spent[i] += time.Since(began)
					}
				}
				b.ReportMetric(float64(spent[0])/float64(spent[1]), "of-bare")
			})
		}
	}
}

// BenchmarkLongHistory shows that a request's cost is linear: the bytes a second should not fall as the history grows.
func BenchmarkLongHistory(b *testing.B) {
	const round = `,{"role":"assistant","content":[{"type":"tool_use","id":"toolu_mcs%[1]da1n1","name":"add","input":{}}]},` +
		`{"role":"user","content":[{"type":"tool_result","tool_use_id":"toolu_mcs%[1]da1n1","content":"%[2]s"}]}`
	for _, rounds := range []int{10, 100, 1000} {
		b.Run(fmt.Sprint(rounds, "-rounds"), func(b *testing.B) {
			world := start(b, calc+fmt.Sprintf("model: [{repeat: %d, call: calc/add}, {say: done}]", rounds), stubs.Options{Repeat: true})
			client := &http.Client{Transport: sim.NewTransport(sim.Loopback{})}
			var body strings.Builder
			body.WriteString(`{"model":"m","max_tokens":100,"messages":[{"role":"user","content":"add 2 and 3"}`)
			for step := range rounds {
				fmt.Fprintf(&body, round, step+1, strings.Repeat("word ", 200))
			}
			body.WriteString("]}")
			b.SetBytes(int64(body.Len()))
			for b.Loop() {
				if _, answer := post(b, client, world.URL()+"/v1/messages", body.String()); !bytes.Contains(answer, []byte("done")) {
					b.Fatalf("%s", answer)
				}
			}
		})
	}
}
