package reference_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"
)

func stream(w http.ResponseWriter, events string) {
	w.Header().Set("Content-Type", "text/event-stream")
	fmt.Fprint(w, events)
	w.(http.Flusher).Flush()
}

func TestABadAnswerFailsOneCall(t *testing.T) {
	const lost = "!connection failed; the call may have run"
	tests := map[string]struct {
		answer func(http.ResponseWriter, rpc)
		want   string
	}{
		"status": {func(w http.ResponseWriter, _ rpc) { w.WriteHeader(http.StatusInternalServerError) }, "!HTTP 500"},
		"status with an error": {func(w http.ResponseWriter, _ rpc) {
			http.Error(w, `{"jsonrpc":"2.0","id":null,"error":{"code":-32000,"message":"nope"}}`, http.StatusBadRequest)
		}, "!nope (-32000)"},
		"accepted":     {func(w http.ResponseWriter, _ rpc) { w.WriteHeader(http.StatusAccepted) }, "!invalid answer"},
		"broken JSON":  {func(w http.ResponseWriter, _ rpc) { fmt.Fprint(w, `{"jsonrpc":`) }, "!invalid answer"},
		"another id":   {func(w http.ResponseWriter, _ rpc) { fmt.Fprint(w, `{"jsonrpc":"2.0","id":99,"result":{}}`) }, "!invalid answer"},
		"no object":    {func(w http.ResponseWriter, m rpc) { fmt.Fprint(w, m.answer(`"done"`)) }, "!invalid answer"},
		"hang-up":      {func(http.ResponseWriter, rpc) { panic(http.ErrAbortHandler) }, lost},
		"half a frame": {func(w http.ResponseWriter, m rpc) { stream(w, "data: "+m.usualReply()+"\n") }, lost},
		"too large":    {func(w http.ResponseWriter, _ rpc) { _, _ = w.Write(make([]byte, 32<<20+1)) }, "!the answer is over 32 MiB"},
		"odd but legal stream": {func(w http.ResponseWriter, m rpc) {
			stream(w, "\ufeff: hi\r\revent: other\rdata: "+m.answerText("no")+"\r\rdata:["+strings.Replace(m.usualReply(), ",", ",\r\ndata: ", 1)+"]\r\r")
		}, "done"},
		"odd blocks": {func(w http.ResponseWriter, m rpc) {
			fmt.Fprint(w, m.answer(`{"content":[{"type":"hologram"},{"type":"image","mimeType":"image/png","data":"?"},{"type":"text","text":"a"}]}`))
		}, "[hologram]\n[image image/png]\na"},
		"exact numbers": {func(w http.ResponseWriter, m rpc) {
			fmt.Fprint(w, m.answer(`{"structuredContent":{"b":"<\u2028>", "a":[9007199254740993, 1.0]}}`))
		}, "{\"a\":[9007199254740993,1.0],\"b\":\"<\u2028>\"}"},
	}
	for name, test := range tests {
		inBubble(t, name, func(t *testing.T, n *network) {
			s := onCall(func(w http.ResponseWriter, _ *http.Request, m rpc) {
				if m.Params.Arguments.Do == "" {
					fmt.Fprint(w, m.usualReply())
				} else {
					test.answer(w, m)
				}
			})
			n.Handle("model.test/", script(use("s__work", `{"do":"it"}`), use("s__work", "{}"), say("done")))
			n.Handle("s.test/", s)
			result, _ := n.run(t.Context(), t, withServer(""))

			check(t, "results", toolResults(result), []string{test.want, "done"})
			check(t, "traffic", s.all()[3:], []string{"tools/call s1", "tools/call s1", "DELETE s1"})
		})
	}
}

func TestLostSession(t *testing.T) {
	for name, test := range map[string]struct {
		lost         string
		want, wantIn []string
	}{
		"is renewed once for all calls": {"s1", []string{"done", "done"}, []string{"notifications/initialized s2", "tools/call s2", "DELETE s2"}},
		"twice fails the call":          {"s1 s2 s3", []string{"!HTTP 404", "!HTTP 404"}, nil},
	} {
		inBubble(t, name, func(t *testing.T, n *network) {
			s := onCall(func(w http.ResponseWriter, r *http.Request, m rpc) {
				time.Sleep(time.Second) // on the fake clock, so that both calls are under way
				if strings.Contains(test.lost, r.Header.Get("Mcp-Session-Id")) {
					w.WriteHeader(http.StatusNotFound)
					return
				}
				fmt.Fprint(w, m.usualReply())
			})
			n.Handle("model.test/", script(use("s__work", "{}")+","+use("s__work", "{}"), say("done")))
			n.Handle("s.test/", s)
			result, _ := n.run(t.Context(), t, withServer(""))

			check(t, "results", toolResults(result), test.want)
			check(t, "sessions", len(s.sessions.all()), 2)
			if test.wantIn != nil {
				check(t, "traffic", s.distinct()[4:], test.wantIn)
			}
		})
	}
}

func TestCutStreamIsResumed(t *testing.T) {
	tests := []struct {
		name, events string
		resume       int // the status of the GET
		want         string
		wantGETs     int
		wantTime     time.Duration
	}{
		{"after the server's time", "id: e1\nretry: 3000\ndata:\n\n", 200, "done", 1, 3 * time.Second},
		{"after the default time", "id: e1\ndata:\n\n", 200, "done", 1, 500 * time.Millisecond},
		{"unless refused", "id: e1\ndata:\n\n", 405, "!connection failed; the call may have run", 1, 500 * time.Millisecond},
		{"six times without progress", "id: e1\ndata:\n\n", 0, "!connection failed; the call may have run", 6, 3 * time.Second},
	}
	for _, test := range tests {
		inBubble(t, test.name, func(t *testing.T, n *network) {
			gets, reply := &journal{}, &journal{}
			n.Handle("model.test/", script(use("s__work", "{}"), say("done")))
			n.Handle("s.test/", onCall(func(w http.ResponseWriter, _ *http.Request, m rpc) {
				reply.add(m.usualReply())
				stream(w, test.events)
			}))
			n.HandleFunc("GET s.test/", func(w http.ResponseWriter, r *http.Request) {
				gets.add(r.Header.Get("Last-Event-Id") + " " + r.Header.Get("Mcp-Session-Id"))
				switch test.resume {
				case 0:
					stream(w, test.events)
				case http.StatusOK:
					stream(w, "data: "+reply.all()[0]+"\n\n")
				default:
					w.WriteHeader(test.resume)
				}
			})
			start := time.Now()
			result, _ := n.run(t.Context(), t, withServer(""))

			check(t, "results", toolResults(result), []string{test.want})
			check(t, "calls", len(reply.all()), 1)
			check(t, "GETs", len(gets.all()), test.wantGETs)
			check(t, "their headers", gets.distinct(), []string{"e1 s1"})
			check(t, "time", time.Since(start), test.wantTime)
		})
	}
}

func TestEndlessListingEnds(t *testing.T) {
	for name, test := range map[string]struct {
		next      func(cursor string) string
		wantPages int
	}{
		"a cycle":     {func(cursor string) string { return map[string]string{"": "a", "a": "b", "b": "a"}[cursor] }, 3},
		"always anew": {func(cursor string) string { return cursor + "x" }, 1000},
	} {
		inBubble(t, name, func(t *testing.T, n *network) {
			pages := &journal{}
			n.Handle("model.test/", script(say("done")))
			n.Handle("s.test/", on("tools/list", func(w http.ResponseWriter, _ *http.Request, m rpc) {
				pages.add("")
				fmt.Fprint(w, m.answer(fmt.Sprintf(`{"tools":[{"name":"same"},null],"nextCursor":%q}`, test.next(m.Params.Cursor))))
			}))
			result, _ := n.run(t.Context(), t, withServer(""))

			check(t, "pages", len(pages.all()), test.wantPages)
			check(t, "tools", result.Tools, []string{"s__same"})
		})
	}
}

func TestHeldListeningStreamDelaysLittle(t *testing.T) {
	const capabilities = `"capabilities":{"tools":{"listChanged":true}}`
	for name, opening := range map[string]map[string]string{
		"GET":                  {"initialize": `{"protocolVersion":"2025-11-25",` + capabilities + `}`},
		"subscriptions/listen": {"server/discover": `{"supportedVersions":["2026-07-28"],` + capabilities + `}`},
	} {
		inBubble(t, name, func(t *testing.T, n *network) {
			n.Handle("model.test/", script(say("done")))
			n.Handle("s.test/", &server{override: func(w http.ResponseWriter, r *http.Request, m rpc) bool {
				switch {
				case m.Method == name:
					neverAnswer(w, r, m)
				case opening[m.Method] != "":
					fmt.Fprint(w, m.answer(opening[m.Method]))
				case m.Method == "initialize":
					http.Error(w, "only 2026-07-28", http.StatusBadRequest)
				default:
					return false
				}
				return true
			}})
			start := time.Now()
			result, _ := n.run(t.Context(), t, withServer(""))

			check(t, "tools", result.Tools, []string{"s__work"})
			check(t, "time", time.Since(start), 2*time.Second)
		})
	}
}

func TestListeningStreamIsOpenedAgain(t *testing.T) {
	for name, test := range map[string]struct {
		events string
		lasts  time.Duration
		want   []string // the Last-Event-ID of each GET
	}{
		"not if it ends at once":   {": hi\n\n", 0, []string{""}},
		"once for an id alone":     {"id: e1\ndata:\n\n", 0, []string{"", "e1"}},
		"whenever it lasted a bit": {": hi\n\n", 10 * time.Second, []string{"", "", ""}},
	} {
		inBubble(t, name, func(t *testing.T, n *network) {
			gets := &journal{}
			n.HandleFunc("model.test/", func(w http.ResponseWriter, r *http.Request) {
				time.Sleep(25 * time.Second) // on the fake clock
				script(say("done")).ServeHTTP(w, r)
			})
			n.Handle("s.test/", on("initialize", func(w http.ResponseWriter, _ *http.Request, m rpc) {
				fmt.Fprint(w, m.answer(`{"protocolVersion":"2025-11-25","capabilities":{"tools":{"listChanged":true}}}`))
			}))
			n.HandleFunc("GET s.test/", func(w http.ResponseWriter, r *http.Request) {
				gets.add(r.Header.Get("Last-Event-Id"))
				stream(w, test.events)
				select {
				case <-time.After(test.lasts):
				case <-r.Context().Done():
				}
			})
			n.run(t.Context(), t, withServer(""))

			check(t, "GETs", gets.all(), test.want)
		})
	}
}

func TestStateWithoutInputGoesBackAtOnce(t *testing.T) {
	inBubble(t, "2026-07-28", func(t *testing.T, n *network) {
		n.Handle("model.test/", script(use("s__work", "{}"), say("done")))
		n.Handle("s.test/", &server{override: func(w http.ResponseWriter, _ *http.Request, m rpc) bool {
			switch {
			case m.Method == "initialize":
				http.Error(w, "only 2026-07-28", http.StatusBadRequest)
			case m.Method == "server/discover":
				fmt.Fprint(w, m.answer(`{"supportedVersions":["2026-07-28"],"capabilities":{"tools":{}}}`))
			case m.Method != "tools/call":
				return false
			case m.Params.RequestState == "":
				fmt.Fprint(w, m.answer(`{"resultType":"input_required","requestState":"half"}`))
			default:
				fmt.Fprint(w, m.answerText("after "+m.Params.RequestState))
			}
			return true
		}})
		result, _ := n.run(t.Context(), t, withServer(""))

		check(t, "results", toolResults(result), []string{"after half"})
	})
}
