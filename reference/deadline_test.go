package reference_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestCallDeadlines(t *testing.T) {
	for arguments, want := range map[string]time.Duration{
		`{}`:                              120 * time.Second,
		`{"waitMs":-5,"timeoutMs":"9"}`:   120 * time.Second,
		`{"waitMs":30000}`:                150 * time.Second,
		`{"waitMs":10,"timeoutMs":30000}`: 150 * time.Second,
		`{"timeoutMs":600000}`:            720 * time.Second,
		`{"waitMs":1e12}`:                 720 * time.Second,
	} {
		t.Run(arguments, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n, s := newNetwork(t), onCall(neverAnswer)
				n.Handle("model.test/", script(use("s__work", arguments), say("late")))
				n.Handle("s.test/", s)
				start := time.Now()
				result, _ := n.run(t.Context(), t, withServer(""))

				check(t, "time", time.Since(start), want)
				check(t, "results", toolResults(result), []string{fmt.Sprintf("!timed out after %d ms", want.Milliseconds())})
				check(t, "stop", result.Stop, "end_turn")
				check(t, "traffic", s.all(), []string{
					"initialize", "notifications/initialized s1", "tools/list s1", "tools/call s1", "notifications/cancelled s1", "DELETE s1",
				})
			})
		})
	}
}

func TestSilentInitializeIsGivenUpAndNotCancelled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		n := newNetwork(t)
		s := &server{override: func(w http.ResponseWriter, r *http.Request, m rpc) bool { neverAnswer(w, r, m); return true }}
		n.Handle("model.test/", script(say("alone")))
		n.Handle("s.test/", s)
		start := time.Now()
		result, _ := n.run(t.Context(), t, withServer(""))

		check(t, "time", time.Since(start), 120*time.Second)
		check(t, "server", result.Servers[0].Error, "timed out after 120000 ms")
		check(t, "traffic", s.all(), []string{"initialize"})
		check(t, "text", result.Text, "alone")
	})
}

func TestInferenceRetries(t *testing.T) {
	status := func(code int, body string, header ...string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) {
			for i := 0; i < len(header); i += 2 {
				w.Header().Set(header[i], header[i+1])
			}
			w.WriteHeader(code)
			fmt.Fprint(w, body)
		}
	}
	const backoff = 3500 * time.Millisecond
	tests := []struct {
		name      string
		answer    http.HandlerFunc
		wantTries int
		wantTime  time.Duration
		wantErr   string
	}{
		{"doubling", status(529, `{"error":{"message":"busy"}}`), 4, backoff, "HTTP 529: busy"},
		{"milliseconds win", status(429, "", "Retry-After-Ms", "20", "Retry-After", "9"), 4, 60 * time.Millisecond, "HTTP 429"},
		{"a minute at most", status(429, "", "Retry-After", "86400"), 4, 3 * time.Minute, "HTTP 429"},
		{"a date", status(503, "", "Retry-After", "Sat, 01 Jan 2000 00:00:10 GMT"), 4, 13 * time.Second, "HTTP 503"},
		{"spent quota", status(429, `{"error":{"code":"insufficient_quota","message":"pay"}}`), 1, 0, "HTTP 429: pay"},
		{"quoted key", status(401, `{"error":{"message":"bad key-of-the-test"}}`), 1, 0, "HTTP 401: bad [redacted]"},
		{"spend limit", status(429, `{"error":{"message":"no","details":{"error_code":"SPEND_LIMIT"}}}`), 1, 0, "HTTP 429: no"},
		{"an error with no words", status(200, `{"error":{"type":"odd"}}`), 4, backoff, "the provider reported an error"},
		{"too large", status(200, strings.Repeat(" ", 32<<20+1)), 1, 0, "the answer is over 32 MiB"},
		{"an event that is not JSON", status(200, "event: message_start\ndata: {\n\n", "Content-Type", "text/event-stream"), 4, backoff, "invalid answer"},
		{"not JSON", status(200, "<html>"), 4, backoff, "invalid answer"},
		{"short stream", status(200, "event: ping\ndata: {}\n\n", "Content-Type", "text/event-stream"), 4, backoff, "the stream ended early"},
		{"silence", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }, 4, 4*720*time.Second + backoff, "connection failed"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n, tries := newNetwork(t), &journal{}
				n.HandleFunc("model.test/", func(w http.ResponseWriter, r *http.Request) {
					body, _ := io.ReadAll(r.Body)
					tries.add(string(body))
					test.answer(w, r)
				})
				start := time.Now()
				result, _ := n.run(t.Context(), t, `{"prompt":"go"}`)

				check(t, "error", result.Error, "inference: "+test.wantErr)
				check(t, "tries", len(tries.all()), test.wantTries)
				check(t, "time", time.Since(start), test.wantTime)
			})
		})
	}
}

func TestHaltDuringACall(t *testing.T) {
	tests := []struct {
		name, input, wantErr string
		patience             time.Duration
	}{
		{"interrupt", "", "interrupted", time.Second},
		{"wall budget", `,"host":{"budget":{"wallMs":1000}}`, "budget: wallMs exceeded", time.Hour},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				n, s := newNetwork(t), onCall(neverAnswer)
				n.Handle("model.test/", script(use("s__work", "{}"), say("never")))
				n.Handle("s.test/", s)
				ctx, cancel := context.WithTimeout(t.Context(), test.patience)
				defer cancel()
				start := time.Now()
				result, _ := n.run(ctx, t, withServer(test.input))

				check(t, "time", time.Since(start), time.Second)
				check(t, "error", result.Error, test.wantErr)
				check(t, "results", toolResults(result), []string{"!" + test.wantErr})
				check(t, "last traffic", s.all()[3:], []string{"tools/call s1", "notifications/cancelled s1", "DELETE s1"})
			})
		})
	}
}
