package testagents

import (
	"bytes"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

func init() {
	mutants = append(mutants, []Mutant{
		{
			Name: "takes a tool for a pure function, and never runs an equal call again", Rule: "loop/runs-calls",
			Scenarios: []string{"stateful/relay-permission", "stateful/relay-pairing"},
			Special:   "the script must make the same call twice",
			Twist:     perRun(skipsEqualCalls),
		},
		{
			Name: "sends each change to a stateful server twice", Rule: "calls/run-once",
			Scenarios: []string{"stateful/relay-reply", "stateful/filter-rewrites", "stateful/batch-undo"},
			Twist: onWire(func(r *request) (*http.Response, error) {
				if r.rpc() == "tools/call" {
					if first, err := r.send(); err == nil {
						_ = first.Body.Close() // only its effect matters
					}
				}
				return r.send()
			}),
		},
		{
			Name: "reverses the calls of a batch", Rule: "calls/arguments-unchanged",
			Scenarios: []string{"stateful/batch-undo", "stateful/batch-refusal"},
			Special:   "it needs a list under the key calls",
			Twist: onRequest(ofMethod("tools/call"), func(r *request) {
				const path = "params.arguments.calls"
				if reversed := gjson.Get(r.body, path+"|@reverse"); reversed.IsArray() {
					r.body = setRaw(r.body, path, reversed.Raw)
				}
			}),
		},
		{
			Name: "takes a batch's first progress report for its answer", Rule: "results/reach-model",
			Scenarios: []string{"stateful/batch-pauses"},
			Special:   "the server must report progress",
			Twist:     onWire(answersAtFirstProgress),
		},
		{
			Name: "hides why a filter blocked a call", Rule: "results/error-text",
			Scenarios: []string{"stateful/filter-blocks"},
			Twist: onAnswer(ofMethod("tools/call"), func(answer string) string {
				if gjson.Get(answer, "result.isError").Bool() {
					return set(answer, "result.content.0.text", "the tool failed")
				}
				return answer
			}),
		},
		{
			Name: "keeps only the first line of its prompt", Rule: "history/keeps-task",
			Scenarios: []string{"stateful/relay-two-agents"},
			Special:   "only a peer's prompt has two lines: the envelope and the text",
			Twist: onInput(func(input string) string {
				first, _, _ := strings.Cut(gjson.Get(input, "prompt").Str, "\n")
				return set(input, "prompt", first)
			}),
		},
	}...)
}

func skipsEqualCalls() Twist {
	var mu sync.Mutex
	var seen []string
	return onWire(func(r *request) (*http.Response, error) {
		call := gjson.Get(r.body, "params.[name,arguments]").Raw
		mu.Lock()
		again := r.rpc() == "tools/call" && slices.Contains(seen, call)
		seen = append(seen, call)
		mu.Unlock()
		if again {
			return answerCallWith(r, "the same as before"), nil
		}
		return r.send()
	})
}

func answersAtFirstProgress(r *request) (*http.Response, error) {
	if r.rpc() != "tools/call" {
		return r.send()
	}
	r.body = set(r.body, "params._meta.progressToken", "batch")
	response, err := r.send()
	if err != nil {
		return nil, err
	}
	stream := must(io.ReadAll(response.Body))
	_ = response.Body.Close() // it has been read
	if bytes.Contains(stream, []byte("notifications/progress")) {
		return answerCallWith(r, "1 of 3"), nil
	}
	response.Body = io.NopCloser(bytes.NewReader(stream))
	return response, nil
}

func answerCallWith(r *request, text string) *http.Response {
	answer := setRaw(`{"jsonrpc":"2.0","result":{"content":[{"type":"text"}]}}`, "id", gjson.Get(r.body, "id").Raw)
	return r.answer(http.StatusOK, set(answer, "result.content.0.text", text))
}
