package testagents

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

func init() {
	handshake := []string{"lifecycle/handshake"}
	mutants = append(mutants, []Mutant{
		{
			Name: "skips the handshake", Rule: "mcp/initializes-first", Scenarios: handshake,
			Twist: all(neverSends(ofMethod("notifications/initialized")), onWire(func(r *request) (*http.Response, error) {
				if r.rpc() == "initialize" {
					return replyWith(r, assumedHandshake), nil
				}
				return r.send()
			})),
		},
		{
			Name: "leaves empty capabilities out", Rule: "mcp/initialize-complete", Scenarios: handshake,
			Twist: editBody(ofMethod("initialize"), func(body string) string { return remove(body, "params.capabilities") }),
		},
		{
			Name: "never sends initialized", Rule: "mcp/sends-initialized", Scenarios: handshake,
			Twist: neverSends(ofMethod("notifications/initialized")),
		},
		{
			Name: "leaves out the jsonrpc member", Rule: "mcp/valid-jsonrpc", Scenarios: handshake,
			Twist: editBody(ofMethod("tools/call"), func(body string) string { return remove(body, "jsonrpc") }),
		},
		{
			Name: "gives notifications an id", Rule: "mcp/ids-legal", Scenarios: handshake,
			Twist: editBody(ofMethod("notifications/initialized"), func(body string) string { return set(body, "id", 0) }),
		},
		{
			Name: "sends calls in batches", Rule: "mcp/no-batches", Scenarios: handshake,
			Twist: editBody(ofMethod("tools/call"), func(body string) string { return "[" + body + "]" }),
		},
		{
			Name: "puts a malformed key in _meta", Rule: "mcp/meta-keys-legal", Scenarios: handshake,
			Twist: editBody(ofMethod("tools/call"), func(body string) string { return set(body, "params._meta.__trace id", "7") }),
		},
		{
			Name: "sends arguments as a string", Rule: "mcp/call-well-formed", Scenarios: handshake,
			Twist: onRequest(ofMethod("tools/call"), func(r *request) { r.body = set(r.body, "params.arguments", r.param("arguments").Raw) }),
		},
		{
			Name: "omits an empty arguments object", Rule: "mcp/sends-arguments", Scenarios: handshake,
			Twist: onRequest(ofMethod("tools/call"), func(r *request) {
				if r.param("arguments").Raw == "{}" {
					r.body = remove(r.body, "params.arguments")
				}
			}),
		},
		{
			Name: "accepts only JSON for notifications", Rule: "mcp/accepts-both", Scenarios: handshake,
			Twist: onRequest(ofMethod("notifications/initialized"), func(r *request) { r.Header.Set("Accept", "application/json") }),
		},
		{
			Name: "posts without a content type", Rule: "mcp/posts-json", Scenarios: handshake,
			Twist: withoutHeader(toServer, "Content-Type"),
		},
		{
			Name: "never sends the version header", Rule: "mcp/sends-version-header", Scenarios: []string{"lifecycle/handshake", "lifecycle/older-revision"},
			Twist: withoutHeader(toServer, revisionHeader),
		},
		{
			Name: "names the revision that it offered", Rule: "mcp/version-header-negotiated", Scenarios: []string{"lifecycle/older-revision", "lifecycle/oldest-revision"},
			Twist: onRequest(namesRevision, func(r *request) { r.Header.Set(revisionHeader, "2025-11-25") }),
		},
		{
			Name: "has one revision for all servers", Rule: "mcp/version-header-negotiated", Scenarios: []string{"lifecycle/two-revisions"},
			Twist: withMemory(func(r *request, revision *memo) (*http.Response, error) {
				if r.rpc() == "tools/list" {
					revision.keep(r.Header.Get(revisionHeader))
				} else if r.rpc() == "tools/call" {
					r.Header.Set(revisionHeader, revision.get())
				}
				return r.send()
			}),
		},
		{
			Name: "takes any revision", Rule: "mcp/refuses-unknown-version", Scenarios: []string{"lifecycle/unknown-revision"},
			Special: "it takes a revision that does not exist",
			Twist:   onAnswer(ofMethod("initialize"), func(answer string) string { return set(answer, "result.protocolVersion", "2025-11-25") }),
		},
		{
			Name: "lists while initialize is under way", Rule: "mcp/waits-for-initialize", Scenarios: []string{"lifecycle/slow-initialize"},
			Special: "it takes a slow initialize",
			Twist: onRequest(ofMethod("initialize"), func(r *request) {
				early := r.sibling(rpcRequest("tools/list", "{}"))
				time.AfterFunc(100*time.Millisecond, func() { early.sendAside() })
			}),
		},
		{
			Name: "gives servers a second to start", Rule: "golden/behaviour", Scenarios: []string{"lifecycle/slow-initialize"},
			Special: "it takes a slow initialize",
			Twist:   withInput("requestTimeoutMs", 1000),
		},
		{
			Name: "gives every call the same id", Rule: "mcp/ids-unique", Scenarios: []string{"lifecycle/request-ids"},
			Twist: onWire(func(r *request) (*http.Response, error) {
				if r.rpc() != "tools/call" {
					return r.send()
				}
				_, answer := r.sibling(set(r.body, "id", 100)).sendAside()
				return r.answer(http.StatusOK, setRaw(answer, "id", gjson.Get(r.body, "id").Raw)), nil
			}),
		},
		{
			Name: "gives every call the same progress token", Rule: "mcp/progress-token-legal", Scenarios: []string{"lifecycle/request-ids"},
			Twist: all(sendsAddFirst, editBody(ofMethod("tools/call"), func(body string) string { return set(body, "params._meta.progressToken", "call") })),
		},
		{
			Name: "asks every server for resources", Rule: "mcp/keeps-to-capabilities", Scenarios: []string{"lifecycle/tools-only"},
			Twist: onRequest(ofMethod("tools/list"), func(r *request) { r.sibling(rpcRequest("resources/list", "{}")).sendAside() }),
		},
		{
			Name: "asks every server for tools", Rule: "mcp/keeps-to-capabilities", Scenarios: []string{"lifecycle/no-tools-capability"},
			Special: "it takes a server without tools",
			Twist:   onAnswer(ofMethod("initialize"), func(answer string) string { return setRaw(answer, "result.capabilities.tools", "{}") }),
		},
		{
			Name: "refuses unknown capabilities", Rule: "golden/behaviour", Scenarios: []string{"lifecycle/unknown-capabilities"},
			Special: "it takes a capability that no revision has",
			Twist: onAnswer(ofMethod("initialize"), func(answer string) string {
				for name := range gjson.Get(answer, "result.capabilities").Map() {
					if !strings.Contains("tools prompts resources logging completions experimental", name) {
						return remove(answer, "result")
					}
				}
				return answer
			}),
		},
		{
			Name: "insists on 202 for a notification", Rule: "golden/behaviour", Scenarios: []string{"lifecycle/initialized-gets-200"},
			Special: "it takes a server that answers a notification",
			Twist:   diesWhen(gets("notifications/initialized", http.StatusOK)),
		},
		{
			Name: "cannot read a batch", Rule: "golden/behaviour", Scenarios: []string{"lifecycle/batched-answer"},
			Special: "it takes a batched response",
			Twist:   dropsMessages(ofMethod("tools/call"), gjson.Result.IsArray),
		},
		{
			Name: "falls back only on method-not-found", Rule: "mcp/falls-back",
			Scenarios: []string{"lifecycle/probe-gets-plain-400", "lifecycle/probe-gets-invalid-params"},
			Twist:     probesFirst(func(answer gjson.Result) bool { return answer.Get("error.code").Int() == -32601 }),
		},
		{
			Name: "falls back only on an HTTP refusal", Rule: "mcp/falls-back", Scenarios: []string{"lifecycle/probe-gets-not-found"},
			Special: "it takes a probe that is answered with 200",
			Twist:   probesFirst(func(answer gjson.Result) bool { return answer.Get("id").Type == gjson.Null }),
		},
		{
			Name: "takes the error code 0 for no error", Rule: "mcp/falls-back", Scenarios: []string{"lifecycle/probe-gets-code-zero"},
			Special: "it takes the error code 0",
			Twist:   all(probesFirst(func(answer gjson.Result) bool { return answer.Get("error.code").Int() != 0 }), stdioClient{}.twist),
		},
		{
			Name: "waits for its probe to the end", Rule: "mcp/falls-back", Scenarios: []string{"lifecycle/probe-unanswered"},
			Special: "it takes a server that ignores the probe",
			Twist:   all(givesUpSoon, probesFirst(gjson.Result.Exists), stdioClient{}.twist),
		},
	}...)
}

func namesRevision(r *request) bool { return r.Header.Get(revisionHeader) != "" }

const assumedHandshake = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"any","version":"1"}}`

// probesFirst sends server/discover before initialize, and gives the server up unless the answer makes it fall back.
func probesFirst(fallsBack func(answer gjson.Result) bool) Twist {
	return onWire(func(r *request) (*http.Response, error) {
		if r.rpc() != "initialize" {
			return r.send()
		}
		probe := r.sibling(rpcRequest("server/discover", modernParams))
		probe.Header.Set(revisionHeader, modernRevision)
		probe.Header.Set("Mcp-Method", "server/discover")
		if _, answer := probe.sendAside(); !fallsBack(gjson.Parse(answer)) {
			return nil, errors.New("the probe failed")
		}
		return r.send()
	})
}
