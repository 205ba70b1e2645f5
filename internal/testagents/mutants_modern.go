package testagents

import (
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
)

const (
	modernRevision = "2026-07-28"
	modernParams   = `{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}}`
	needsModern    = "it takes a server of 2026-07-28"
)

func init() {
	mutants = append(mutants, []Mutant{
		{
			Name: "sends no routing headers", Rule: "mcp/sends-routing-headers", Scenarios: []string{"lifecycle/modern"}, Special: needsModern,
			Twist: withoutHeader(toServer, "Mcp-Method"),
		},
		{
			Name: "leaves the tool's name out of the headers", Rule: "mcp/sends-routing-headers", Scenarios: []string{"lifecycle/modern"}, Special: needsModern,
			Twist: withoutHeader(toServer, "Mcp-Name"),
		},
		{
			Name: "puts the tool's name in a header unencoded", Rule: "mcp/sends-routing-headers", Scenarios: []string{"lifecycle/modern-name-header"}, Special: needsModern,
			Twist: onRequest(ofMethod("tools/call"), func(r *request) { r.Header.Set("Mcp-Name", r.param("name").Str) }),
		},
		{
			Name: "sends calls without _meta", Rule: "mcp/sends-request-meta", Scenarios: []string{"lifecycle/modern"}, Special: needsModern,
			Twist: callsWithoutMeta,
		},
		{
			Name: "sends calls without _meta on stdio", Rule: "mcp/sends-request-meta", Scenarios: []string{"lifecycle/modern-stdio"}, Special: needsModern,
			Twist: all(callsWithoutMeta, stdioClient{}.twist),
		},
		{
			Name: "mixes the two eras", Rule: "mcp/sends-session-id", Scenarios: []string{"lifecycle/both-eras"}, Special: needsModern,
			Twist: all(withoutHeader(toServer, sessionIDHeader), probesFirst(gjson.Result.Exists)),
		},
		{
			Name: "copies no argument into a header", Rule: "mcp/sends-param-headers", Scenarios: []string{"lifecycle/modern-param-headers"}, Special: needsModern,
			Twist: withoutHeader(toServer, "Mcp-Param-Region"),
		},
		{
			Name: "copies an argument into a header unencoded", Rule: "mcp/sends-param-headers", Scenarios: []string{"lifecycle/modern-param-headers"}, Special: needsModern,
			Twist: onRequest(ofMethod("tools/call"), func(r *request) { r.Header.Set("Mcp-Param-City", r.param("arguments.city").Str) }),
		},
		{
			Name: "does not check x-mcp-header", Rule: "expect/offered", Scenarios: []string{"lifecycle/modern-bad-header-name"}, Special: needsModern,
			Twist: onAnswer(ofMethod("tools/list"), func(answer string) string { return strings.ReplaceAll(answer, "x-mcp-header", "title") }),
		},
		{
			Name: "drops the request state", Rule: "mcp/echoes-request-state", Scenarios: []string{"lifecycle/modern-input-required"}, Special: needsModern,
			Twist: onWire(func(r *request) (*http.Response, error) {
				if r.rpc() != "tools/call" {
					return r.send()
				}
				r.body = setRaw(r.body, `params._meta.io\.modelcontextprotocol/clientCapabilities`, `{"roots":{}}`)
				_, answer := r.sibling(set(r.body, "id", "first "+gjson.Get(r.body, "id").Raw)).sendAside()
				asked := gjson.Get(answer, "result.inputRequests.@keys.0")
				if !asked.Exists() {
					return r.answer(http.StatusOK, setRaw(answer, "id", gjson.Get(r.body, "id").Raw)), nil
				}
				r.body = setRaw(r.body, "params.inputResponses."+asked.Str, `{"roots":[]}`)
				return r.send()
			}),
		},
		{
			Name: "overlooks resultType", Rule: "expect/sees", Scenarios: []string{"lifecycle/modern-unknown-result-type"}, Special: needsModern,
			Twist: onAnswer(ofMethod("tools/call"), func(answer string) string { return remove(answer, "result.resultType") }),
		},
		{
			Name: "takes a broken stream for an empty result", Rule: "results/no-false-success",
			Scenarios: []string{"lifecycle/modern-broken-stream", "sse/resumption-refused"},
			Twist: onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
				if r.rpc() == "tools/call" && isEventStream(response) && !strings.Contains(peek(response), `"result"`) {
					return replyWith(r, `{"content":[]}`), nil
				}
				return response, nil
			}),
		},
	}...)
}

var callsWithoutMeta = editBody(ofMethod("tools/call"), func(body string) string { return remove(body, "params._meta") })
