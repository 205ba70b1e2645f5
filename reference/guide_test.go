package reference_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"regexp"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/reference"
)

// guideExamples returns the JSON blocks in one section of the porting guide.
func guideExamples(t *testing.T, heading string) (examples []any) {
	guide, err := os.ReadFile("../docs/reference/porting.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(strings.ReplaceAll(string(guide), "\r", ""), "# "+heading+"\n")
	section, _, _ = strings.Cut(section, "\n#")
	for _, block := range regexp.MustCompile("(?s)```json\n(.*?)```").FindAllStringSubmatch(section, -1) {
		examples = append(examples, parse(t, block[1]))
	}
	return examples
}

func parse(t *testing.T, text string) (value any) {
	t.Helper()
	if err := json.Unmarshal([]byte(text), &value); err != nil {
		t.Fatalf("%v in %s", err, text)
	}
	return value
}

func TestGuideShowsTheRealRequests(t *testing.T) {
	const arguments = `"name":"calc__add","arguments":"{\"a\":2,\"b\":3}"`
	calc := &server{override: func(w http.ResponseWriter, _ *http.Request, m rpc) bool {
		reply := map[string]string{
			"tools/list": m.answer(`{"tools":[{"name":"add","description":"Adds.","inputSchema":{"type":"object"}}]}`),
			"tools/call": m.answerText("5"),
		}[m.Method]
		fmt.Fprint(w, reply)
		return reply != ""
	}}
	var got []any
	for _, api := range []struct{ provider, model, answer string }{
		{"anthropic", "", `{"content":[{"type":"tool_use","id":"c1","name":"calc__add","input":{"a":2,"b":3}}]}`},
		{"openai", "m", `{"choices":[{"message":{"content":null,"tool_calls":[{"id":"c1","function":{` + arguments + `}}]}}]}`},
		{"openai-responses", "m", `{"output":[{"type":"function_call","id":"fc_1","call_id":"c1",` + arguments + `}]}`},
	} {
		requests, mux := &journal{}, http.NewServeMux()
		mux.Handle("calc.test/", calc)
		mux.HandleFunc("model.test/", func(w http.ResponseWriter, r *http.Request) {
			body, _ := io.ReadAll(r.Body)
			if requests.add(string(body)) > 1 {
				w.WriteHeader(http.StatusBadRequest)
			}
			fmt.Fprint(w, api.answer)
		})
		_, err := reference.Host{Transport: direct{mux}}.Run(t.Context(), reference.Input{
			Prompt: "add 2 and 3", Provider: api.provider, Model: api.model, Endpoint: "http://model.test",
			MCP: []reference.Server{{Name: "calc", URL: "http://calc.test/"}},
		})
		if err != nil {
			t.Fatal(err)
		}
		got = append(got, parse(t, requests.all()[1]))
	}
	check(t, "requests", got, guideExamples(t, "Requests"))
}

func TestGuideShowsTheRealBuiltInTools(t *testing.T) {
	model := script(say("done"))
	if _, err := runWith(t.Context(), reference.Host{}, model, reference.Input{DynamicMCP: []string{"<allowed>"}}); err != nil {
		t.Fatal(err)
	}
	check(t, "tools", parse(t, model.all()[0]).(map[string]any)["tools"], any(guideExamples(t, "Dynamic servers")))
}
