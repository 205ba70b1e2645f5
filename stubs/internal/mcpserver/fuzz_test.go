package mcpserver

import (
	"encoding/json"
	"net/http/httptest"
	"strings"
	"testing"
)

// FuzzPost feeds every parser of the server: messages, batches, cursors, URIs, _meta and mirrored headers.
func FuzzPost(f *testing.F) {
	const meta = `"_meta":{"` + metaVersion + `":"2026-07-28","` + metaCapabilities + `":{"roots":{}}}`
	for _, seed := range [][2]string{
		{"initialize", initializeParams(march2025, "{}")},
		{"tools/list", `{"cursor":"dG9vbHMgcGFnZSAy"}`},
		{"tools/call", `{"name":"add","arguments":{"a":[1e400,"\ud800"]}}`},
		{"tools/call", `{"name":"add","arguments":{"a":"ü"},` + meta + `}`},
		{"resources/read", `{"uri":"users://7/a/b?q=%zz"}`},
		{"completion/complete", `{"ref":{"type":"ref/prompt","name":"greet"},"argument":{"name":"name","value":""}}`},
	} {
		message := string(requestMessage(encode(1), seed[0], json.RawMessage(seed[1])))
		f.Add(message, "=?base64?w7w=?=")
		f.Add("["+message+`,{"jsonrpc":"2.0","id":1,"result":{}}]`, "")
	}
	spec := specOf(f, modernServer(`bothEras: true, stateless: true, pageSize: 1, paging: overlap, filler: 2,
		tools: {add: {result: "${args.a}", schema: {properties: {a: {x-mcp-header: A}}}, cases: [{when: {a: {b: 1}}, structured: {}}]}},
		prompts: {greet: {text: "${args.name}", arguments: {name: [Ada]}}}, resources: {user: {uri: "users://{id}{/path*}{?q}", text: "${args.id}"}}`))
	f.Fuzz(func(t *testing.T, body, parameter string) {
		server := New(spec, Options{})
		defer server.Close()
		for _, revision := range []string{march2025, july2026} {
			w, request := httptest.NewRecorder(), httptest.NewRequest("POST", streamablePath, strings.NewReader(body))
			for name, value := range map[string]string{
				"Accept": "*/*", "Content-Type": "application/json", versionHeader: revision, "Mcp-Method": "tools/call", "Mcp-Name": "add", "Mcp-Param-A": parameter,
			} {
				request.Header.Set(name, value)
			}
			server.ServeHTTP(w, request)
			if w.Code != 202 && (!json.Valid(w.Body.Bytes()) || strings.Contains(w.Body.String(), "\n")) {
				t.Errorf("%d %q is not one line of JSON", w.Code, w.Body)
			}
		}
	})
}
