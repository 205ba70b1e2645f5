package testagents

import (
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

// dialects are right agents that write one API's requests as its other clients do.
var dialects = map[string][]Variant{"gemini": geminiVariants}

func TestDialectsAreNotAccused(t *testing.T) {
	t.Parallel()
	sample := []string{
		"basics/two-turns", "parallel/same-tool", "parallel/equal-calls", "results/is-error", "streams/parallel-calls", "compaction/rounds-stay-whole",
		"naming/too-long", "indexed/search-expands", "handoffs/filter-keeps-pairs",
	}
	for _, s := range must(scenarios.Builtin()) {
		for api, variants := range dialects {
			runs := len(s.Providers) == 0 || slices.Contains(s.Providers, api)
			if !slices.Contains(sample, s.ID) && (!whole || !runs || s.ExactOnly || slices.Contains(s.Needs, "stdio")) {
				continue
			}
			t.Run(api+"/"+s.ID, func(t *testing.T) {
				t.Parallel()
				for _, v := range variants {
					expectUnaccused(t, blend{v}, s, api)
				}
			})
		}
	}
}

// Without ids the model finds its place by the names of the calls, which must not hide what a history has lost.
func TestMissingCallIDsExcuseNoLoss(t *testing.T) {
	t.Parallel()
	for _, c := range []struct {
		scenario, rule string
		defect         Twist
	}{
		{"naming/too-long", "results/reach-model", onResultText(func(string) string { return madeUp })},
		{"servers: {s: {tools: {a: x, b: y}}}\nprompt: go\nmodel: [{call: s/a}, {call: s/b}, {say: done}]", "history/keeps-results",
			rewording(func(r *llm.Request) { r.Messages = slices.Delete(r.Messages, 1, max(1, len(r.Messages)-2)) })},
	} {
		if result := (Design{}).play(t, geminiVariants[0].Twist(c.defect(Reference)), c.scenario, "gemini"); !hasFinding(result, c.rule, report.Must) {
			t.Errorf("want a must of %s, got:\n%s", c.rule, result)
		}
	}
}

var geminiVariants = []Variant{
	{Name: "sends no call ids", Twist: onParts(func(part gjson.Result) string {
		return remove(remove(part.Raw, "functionCall.id"), "functionResponse.id")
	})},
	{Name: "keeps each of the model's parts as a turn", Twist: editBody(toModel, func(body string) string {
		return mapArray(body, "contents", func(content gjson.Result) string {
			turns := []string{content.Raw}
			if content.Get("role").Str == "model" {
				turns = nil
				for _, part := range content.Get("parts").Array() {
					turns = append(turns, setRaw(content.Raw, "parts", "["+part.Raw+"]"))
				}
			}
			return strings.Join(turns, ",")
		})
	})},
	{Name: "writes snake_case and URL-safe base64", Twist: onParts(func(part gjson.Result) string {
		raw := part.Raw
		if signature := part.Get("thoughtSignature").Str; signature != "" {
			raw = set(remove(raw, "thoughtSignature"), "thought_signature", strings.NewReplacer("+", "-", "/", "_").Replace(signature))
		}
		return strings.NewReplacer(`{"functionCall":`, `{"function_call":`, `{"functionResponse":`, `{"function_response":`).Replace(raw)
	})},
	{Name: "sends a dummy signature, and results by name and content", Twist: onParts(func(part gjson.Result) string {
		if part.Get("functionCall").Exists() {
			return set(part.Raw, "thoughtSignature", "skip_thought_signature_validator")
		}
		if result := part.Get("functionResponse"); result.Get("response.output").Exists() {
			return set(part.Raw, "functionResponse.response", map[string]string{"name": result.Get("name").Str, "content": result.Get("response.output").Str})
		}
		return part.Raw
	})},
	{Name: "goes to Vertex with a bearer token", Twist: onRequest(func(r *request) bool { return strings.Contains(r.URL.Path, "/v1beta/") }, func(r *request) {
		r.URL.Path = strings.Replace(r.URL.Path, "/v1beta/", "/v1/projects/p/locations/global/publishers/google/", 1)
		r.Header.Set("Authorization", "Bearer "+r.Header.Get("X-Goog-Api-Key"))
		r.Header.Del("X-Goog-Api-Key")
	})},
}
