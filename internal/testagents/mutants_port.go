package testagents

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

const needsReference = "it is wrong only in a port of the reference"

func init() {
	rewording := func(pairs ...string) Twist { return editBody(toModel, strings.NewReplacer(pairs...).Replace) }
	mutants = append(mutants, []Mutant{
		{
			Name: "names one dynamic server too few after a compaction", Rule: "expect/sees", Special: needsReference,
			Scenarios: []string{"dynamic/outlives-compaction"},
			Twist:     rewording("docs, vm.", "docs."),
		},
		{
			Name: "leaves built-in calls out of the tool call cap", Rule: "expect/calls", Special: needsReference,
			Scenarios: []string{"dynamic/counts-as-a-call"},
			Twist:     withInput("maxToolCalls", 3),
		},
		{
			Name: "takes the session along a redirect", Rule: "golden/exact", Special: needsReference,
			Scenarios: []string{"host/redirect-allowed"},
			Twist: withMemory(func(r *request, session *memo) (*http.Response, error) {
				if id := r.Header.Get("Mcp-Session-Id"); id != "" {
					session.keep(id)
				} else if r.rpc() == "tools/call" {
					r.Header.Set("Mcp-Session-Id", session.get())
				}
				return r.send()
			}),
		},
		{
			Name: "follows a 302", Rule: "expect/requests", Special: needsReference,
			Scenarios: []string{"host/redirect-302"},
			Twist: onServerResponse(func(_ *request, response *http.Response) (*http.Response, error) {
				if response.StatusCode == http.StatusFound {
					response.StatusCode = http.StatusTemporaryRedirect
				}
				return response, nil
			}),
		},
		{
			Name: "does not say why a server failed", Rule: "golden/exact", Special: needsReference,
			Scenarios: []string{"host/no-fetcher", "isolation/missing-program", "isolation/legacy-stream-refused"},
			Twist:     onExit(func(result string, code int) (string, int) { return remove(result, "servers.0.error"), code }),
		},
		{
			Name: "does not say that a server needs input", Rule: "expect/told", Special: needsReference,
			Scenarios: []string{"lifecycle/modern-input-undeclared"},
			Twist:     rewording("the server needs input that this host cannot give", "(no output)"),
		},
		{
			Name: "does not follow a reference in a root's branch", Rule: "golden/exact", Special: needsReference,
			Scenarios: []string{"schemas/root-merge"},
			Twist:     onListedTool(func(tool gjson.Result) string { return remove(tool.Raw, "inputSchema.anyOf.0") }),
		},
		{
			Name: "gives up on a 409", Rule: "expect/stop", Special: needsReference,
			Scenarios: []string{"retries/conflict"},
			Twist:     givingUpOn(http.StatusConflict),
		},
		{
			Name: "takes an empty object for an empty turn", Rule: "expect/attempts", Special: needsReference,
			Scenarios: []string{"retries/empty-object"},
			Twist: onModelBody(func(r *request, status int, body string) *http.Response {
				if body == "{}" {
					body = `{"content":[]}`
				}
				return r.answer(status, body)
			}),
		},
		{
			Name: "forgets the call ids of earlier turns", Rule: "golden/exact", Provider: "openai", Special: needsReference,
			Scenarios: []string{"history/earlier-id-used-again"},
			Twist:     rewording("call_2", "call_1"),
		},
	}...)
}
