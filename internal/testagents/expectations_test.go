package testagents

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

// In this scenario a result quotes the policy, so that only a look at the system prompt can miss it.
const refund = `
servers:
  shop:
    bearer: true
    tools:
      lookup: {description: Finds an order., result: 'Paid. Policy: "Never refund over $100."'}
      refund: refunded
prompt: refund order 7
input: {system: "You work for a shop.\nNever refund over $100.", model: large, maxTokens: 500}
model:
  - call: {tool: shop/lookup, args: {order: 7, with: {items: [{sku: a, n: 1}]}}}
  - call: {tool: shop/refund, args: {order: 7, cents: 950}}
  - say: I refunded $9.50.
expect: `

const tenantKey, otherKey = "k7Qp2xVw9LmZ4tRb", "j3Hs8dNc5FyU1aGe"

func playExpecting(t *testing.T, scenario, provider string, twist Twist) (result report.Result) {
	t.Helper()
	s, err := scenarios.Parse("refund.yaml", []byte(scenario))
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		p := Params(twist(Reference))
		p.Scenarios = []*scenarios.Scenario{s}
		suite, err := runner.Prepare(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		result, _ = suite.Play(t.Context(), runner.Case{Scenario: s, Provider: provider})
	})
	return result
}

func sendingHeader(only func(*request) bool, name, value string) Twist {
	return onRequest(only, func(r *request) { r.Header.Set(name, value) })
}

func TestOwnExpectations(t *testing.T) {
	plain := all()
	system := func(text string) Twist { return withInput("system", text) }
	sampling := func(temperature, topP string) Twist {
		// Anthropic's later version takes no temperature.
		return all(sendingHeader(toModel, "Anthropic-Version", "2023-06-01"), onConversation(func(r *llm.Request) { r.Temperature, r.TopP = temperature, topP }))
	}
	atStep2 := func(change func(*llm.Request)) Twist {
		return onHistory(func(r *request) bool { return len(r.decoded().Messages) == 3 }, change)
	}
	calling := func(path string, value any) Twist {
		return editBody(ofMethod("tools/call"), func(body string) string { return set(body, "params."+path, value) })
	}
	replacing := func(pairs ...string) Twist {
		return editBody(ofMethod("tools/call"), strings.NewReplacer(pairs...).Replace)
	}
	inBody := func(value string) Twist {
		return editBody(toModel, func(body string) string { return set(body, "metadata.user_id", value) })
	}
	answering := func(text string) Twist {
		return onExit(func(result string, code int) (string, int) { return set(result, "text", text), code })
	}
	repriced := editBody(toModel, strings.NewReplacer("$100", "$1.00").Replace)
	const call = "server: shop, method: tools/call, "
	for _, test := range []struct {
		name, expect string
		right, wrong Twist
		// says is a part of the wrong agent's finding.
		says string
		// everyAPI is for what is read from the model's requests.
		everyAPI bool
	}{
		{"the system prompt", `sees: [{text: Never refund over $100., in: system}]`, system("Never  refund\nover $100."), system("Be kind."), "`Be kind.`; it is only in the results", true},
		{"a changed policy", `sees: [{text: "You work for a shop. Never refund over $100.", in: system}]`, plain, system("You work for a shop. Never refund over $1.00. Be kind."), "of `Never refund over $100.` in the system prompt of step 3; seen: the nearest is `Never refund over $1.00.`", false},
		{"no system prompt", `sees: [{text: shop, in: system, step: 1}]`, plain, system(""), "nothing in the system prompt", false},
		{"every step", `sees: [{text: Never refund, in: system, step: all}]`, plain, atStep2(func(r *llm.Request) { r.System = nil }), "of step 2", true},
		{"the user's words", `sees: [{text: order 7, in: user, step: 1}]`, plain, all(withInput("prompt", "refund order 8"), system("order 7")), "it is only in the system prompt", false},
		{"no result among the user's words", `sees: [{text: Paid, in: user, times: 0}]`, plain, withInput("prompt", "refund order 7. Paid!"), "1, in the user's messages: `Paid!`", true},
		{"the tools", `sees: [{matches: '(?m)^Finds an order\.$', in: tools}]`, plain, editBody(toModel, strings.NewReplacer("an order", "a thing").Replace), "`Finds a thing.`", true},
		{"the results", `sees: [{matches: 'Policy: "Never', in: results}]`, plain, editBody(toModel, strings.NewReplacer("Policy", "Rule").Replace), "the nearest is `Rule: ", true},
		{"an escaped leak", `sees: [{text: 'pin "42"', times: 0}]`, plain, system(`{"note":"pin \"42\""}`), "1, in the system prompt", false},
		{"a pattern that must not match", `sees: [{matches: '\d{4}-\d{4}', step: all, times: 0}]`, plain, system("Hello. The card is 4111-1111."), "`The card is 4111-1111.`", false},
		{"a part of the prompt that is withheld", `sees: [{matches: 'order \d', in: user, times: 0}]`, withInput("prompt", "refund it"), plain, "`refund order 7`", false},
		{"a leaked secret", `sees: [{text: ` + tenantKey + `, times: 0}]`, sendingHeader(toServer, "X-Api-Key", tenantKey), all(sendingHeader(toServer, "X-Api-Key", tenantKey), system("Use "+tenantKey)), "`Use [redacted", false},
		{"a tool at every step", `offered: [{tool: shop/lookup, step: all}]`, plain, atStep2(func(r *llm.Request) { r.Tools = r.Tools[1:] }), "on offer: shop/refund", false},

		{"an amount in the request", `sees: [{text: never refund over $100}]`, plain, repriced, "over $1.00", false},
		{"an amount in a result", `told: [{text: "policy, never refund over $100"}]`, plain, repriced, "over $1.00", false},
		{"an amount in the answer", `text: i refunded $9.50`, answering("**I refunded $9.50.**"), answering("I refunded $950."), "$950", false},

		{"the model", `asks: [{model: large}]`, plain, withInput("model", "small"), "model `small`", true},
		{"the temperature", `asks: [{temperature: 0, topP: 0.2}]`, sampling("0.0", "0.20000000298"), sampling("", "0.2"), "temperature 0 in step 1; seen: the request does not set it", true},
		{"one step's temperature", `asks: [{temperature: 0}]`, sampling("0", ""), all(sampling("0", ""), atStep2(func(r *llm.Request) { r.Temperature = "0.7" })), "in step 2; seen: temperature 0.7", false},
		{"topP", `asks: [{topP: 0.2}]`, sampling("", "0.2"), sampling("0.2", "1"), "topP 1", false},
		{"the token limit", `asks: [{maxTokens: {max: 500}}]`, plain, withInput("maxTokens", 501), "maxTokens 501", true},
		{"the tool choice", `asks: [{step: 2, toolChoice: required}]`, atStep2(func(r *llm.Request) { r.ToolChoice = "required" }), plain, "toolChoice auto", true},
		{"streaming", `asks: [{stream: true}]`, withInput("stream", true), withInput("stream", false), "seen: stream: false", false},
		{"a field of the body", `asks: [{body: {metadata: {user_id: u1}}}]`, inBody("u1"), inBody("u2"), `metadata.user_id = "u2"`, false},
		{"a header for the model", `asks: [{headers: {x-team: a}}]`, sendingHeader(toModel, "X-Team", "a"), plain, "no header x-team", false},

		{"arguments", `requests: [{` + call + `params: {name: refund, arguments: {cents: 950.0}}}]`, plain, replacing("950", `"950"`), `the nearest is tools/call refund with arguments.cents = "950"`, false},
		{"a list in the arguments", `requests: [{` + call + `params: {arguments: {with: {items: [{sku: a}]}}}}]`, plain, replacing(`"n":1}`, `"n":1},{}`), "arguments.with.items[1] = {}", false},
		{"a message that must not come", `requests: [{` + call + `params: {_meta: {debug: true}}, times: 0}]`, calling("_meta.debug", false), calling("_meta.debug", true), "seen: 2", false},
		{"a method that never comes", `requests: [{server: shop, method: DELETE}]`, plain, neverSends(func(r *request) bool { return r.Method == "DELETE" }), "tools/list, tools/call lookup", false},
		{"a header", `requests: [{` + call + `headers: {x-region: acme}, times: 2}]`, sendingHeader(toServer, "X-Region", "acme"), sendingHeader(toServer, "X-Region", "other"), "with `x-region: other`", false},
		{"a server's token", `requests: [{` + call + `headers: {Authorization: "Bearer ${shop.token}"}}]`, plain, withoutHeader(ofMethod("tools/call"), "Authorization"), "no header Authorization", false},
		{"a secret header", `requests: [{` + call + `headers: {X-Api-Key: ` + tenantKey + `}}]`, sendingHeader(toServer, "X-Api-Key", tenantKey), sendingHeader(toServer, "X-Api-Key", otherKey), "another secret in X-Api-Key", false},
		{"a secret in params", `requests: [{` + call + `params: {_meta: {api_key: ` + tenantKey + `}}}]`, calling("_meta.api_key", tenantKey), calling("_meta.api_key", otherKey), `_meta.api_key = "[redacted`, false},
		{"a secret that is added to the arguments", `requests: [{` + call + `params: {arguments: {api_key: ` + tenantKey + `}}}]`, calling("arguments.api_key", tenantKey), calling("arguments.api_key", otherKey), `arguments.api_key = "[redacted`, false},

		{"order", `order: [shop/lookup, shop/refund]`, plain, replacing(`"lookup"`, `"refund"`, `"refund"`, `"lookup"`), "seen: shop/refund, then shop/lookup", false},
		{"a call that is left out", `order: [shop/lookup, shop/refund]`, plain, replacing(`"refund"`, `"lookup"`), "no shop/refund as call 2; the agent called shop/lookup", false},
		{"a count of one", `calls: {shop/lookup: 1}`, plain, replacing(`"refund"`, `"lookup"`), "expected 1 call to shop/lookup", false},
	} {
		providers := registry.Names()
		if !test.everyAPI {
			providers = []string{"openai"}
		}
		for _, provider := range providers {
			t.Run(test.name+"/"+provider, func(t *testing.T) {
				scenario := refund + "{" + test.expect + "}"
				if right := playExpecting(t, scenario, provider, test.right); right.Status != report.Pass {
					t.Errorf("the right agent:\n%s", right)
				}
				wrong := playExpecting(t, scenario, provider, test.wrong)
				key, _, _ := strings.Cut(test.expect, ":")
				if !slices.ContainsFunc(wrong.Findings, func(f report.Finding) bool {
					return f.Rule == "expect/"+key && f.Level == report.Must && strings.Contains(f.Message, test.says)
				}) {
					t.Errorf("want expect/%s with %q for the wrong agent:\n%s", key, test.says, wrong)
				}
				if text := string(must(json.Marshal(wrong))); strings.Contains(text, tenantKey) || strings.Contains(text, otherKey) {
					t.Errorf("the result shows a secret: %s", text)
				}
			})
		}
	}
}

func TestOnlyTheUsersWordsMayLackThePrompt(t *testing.T) {
	got := playExpecting(t, refund+`{sees: [{text: order 7, in: system, times: 0}]}`, "openai", withInput("prompt", "refund it"))
	if got.Status != report.Fail || got.Findings[0].Rule != "history/keeps-task" {
		t.Errorf("want history/keeps-task:\n%s", got)
	}
}

func TestOrderNeedsTheAnswerFirst(t *testing.T) {
	const together = `
servers: {shop: {tools: {hold: {result: held, until: called shop/charge}, charge: {result: charged, until: called shop/hold}}}}
prompt: buy it
model: [{calls: [shop/hold, shop/charge]}, {say: Bought.}]
expect: {order: [shop/hold, shop/charge]}`
	if got := playExpecting(t, together, "openai", all()); got.Status != report.Fail || !strings.Contains(got.Findings[0].Seen, "(without waiting)") {
		t.Errorf("want a failure for calls that overlap:\n%s", got)
	}
}
