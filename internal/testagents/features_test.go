package testagents

import (
	"slices"
	"testing"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
)

// The reference has none of these features, so each right way to have one is played where it shows.
func TestRightClientFeaturesGetNoFinding(t *testing.T) {
	t.Parallel()
	asking := []string{
		"server-requests/declared", "server-requests/undeclared", "server-requests/undeclared-mode", "server-requests/form-without-mode",
		"server-requests/url-stays-closed", "server-requests/roots-asked-again", "server-requests/sampling-tool-choice",
		"server-requests/sampling-tools-undeclared", "lifecycle/modern-input-sampling", "lifecycle/modern-input-twice",
	}
	refusing := always(`{"error":{"code":-1,"message":"The user said no"}}`)
	for name, c := range map[string]struct {
		twist     Twist
		scenarios []string
	}{
		"serves everything":               {features{declares: everyFeature}.twist, asking},
		"serves forms and plain sampling": {features{declares: `{"sampling":{},"elicitation":{}}`}.twist, asking},
		"serves URLs alone":               {features{declares: `{"elicitation":{"url":{}}}`}.twist, asking[:5]},
		"has a user who refuses to sample": {replying(everyFeature, sampling, refusing),
			[]string{"server-requests/sampling-tool-choice", "lifecycle/modern-input-sampling"}},
		"refuses every form":                {replying(everyFeature, elicitation, refusing), []string{"server-requests/form-without-mode", "lifecycle/modern-input-twice"}},
		"has no roots, and says so":         {replying("{}", roots, always(`{"result":{"roots":[]}}`)), []string{"server-requests/undeclared"}},
		"declines what it did not declare":  {replying("{}", elicitation, always(`{"result":{"action":"decline"}}`)), asking[1:3]},
		"opens a URL that its user accepts": {replying(everyFeature, elicitation, opening(accepted)), []string{"server-requests/url-stays-closed"}},
		"announces new roots":               {movingRoots(everyFeature, true), []string{"server-requests/roots-asked-again"}},
		"never promised to announce roots":  {movingRoots(`{"roots":{}}`, false), []string{"server-requests/roots-asked-again"}},
		"reports rising progress":           {reporting(tokenPath, 0, 1, 5), []string{"server-requests/progress-asked"}},
		"polls with backoff":                {polling(2), []string{"list-changes/polling-backs-off"}},
		"caches each page by its cursor": {caching(func(r *request, _ string) bool { return r.rpc() == "tools/list" },
			func(r *request) string { return r.rpc() + r.param("cursor").Raw }), []string{"paging/cached-pages"}},
		"samples with a lower limit, and with no tools for none": {features{declares: everyFeature, sample: func(r *llm.Request) {
			if r.MaxTokens /= 2; r.ToolChoice == "none" {
				r.Tools, r.ToolChoice = nil, ""
			}
		}}.twist, []string{"server-requests/sampling-tool-choice"}},
		"leaves out tools that it cannot resolve": {onAnswer(ofMethod("tools/list"), func(answer string) string { return setRaw(answer, "result.tools", "[]") }),
			[]string{"schemas/network-reference"}},
		"sends a trace and an extension": {all(
			withMeta("traceparent", "00-0af7651916cd43dd8448eb211c80319c-00f067aa0ba902b7-01"), withMeta("tracestate", "a@b=x y, c=1,"),
			withMeta("baggage", "user.id=A%20b;secret, empty= ;p=1"), features{declares: `{"extensions":{"io.modelcontextprotocol/ui":{}}}`}.twist,
		), []string{"lifecycle/modern"}},
	} {
		t.Run(name, func(t *testing.T) {
			p := Params(c.twist(Reference))
			p.Selectors, p.Providers = c.scenarios, []string{"anthropic", "openai"}
			playAll(t, p, func(t *testing.T, _ runner.Case, result report.Result) {
				if result.Status != report.Pass || slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Level != report.Note }) {
					t.Error(result)
				}
			})
		})
	}
}
