package testagents

import (
	"cmp"
	"strings"

	"github.com/tidwall/gjson"
)

const needsOddInput = "the run input must be such"

func init() {
	fallingBack := onInput(func(input string) string {
		return set(gjson.Get(input, "{endpoint}").Raw, "prompt", cmp.Or(strings.TrimSpace(gjson.Get(input, "prompt").Str), "go on"))
	})
	mutants = append(mutants, []Mutant{
		{
			Name: "falls back to the defaults on bad input", Rule: "expect/stop", Special: needsOddInput,
			Scenarios: []string{
				"input/no-prompt", "input/unknown-provider", "input/messages-not-a-list", "input/max-tokens-fraction", "input/max-steps-zero",
				"input/max-tool-calls-negative", "input/stream-not-boolean", "input/mcp-not-json", "input/server-name-illegal",
				"input/server-name-twice", "input/server-url-and-hook", "input/server-url-without-scheme", "input/server-unknown-key",
				"input/dynamic-mcp-empty-entry", "input/compact-unknown", "input/compact-at-above-one", "input/context-window-zero",
				"input/timeout-with-unit", "input/budget-misspelt", "input/blank-prompt", "input/system-not-a-string",
				"input/max-wait-negative", "input/mcp-not-a-list", "input/server-url-and-command", "input/server-command-as-list",
				"input/server-args-without-command", "input/server-header-not-a-string", "input/server-unknown-transport",
				"input/dynamic-mcp-number", "input/tool-index-unknown-server", "input/skills-project-illegal", "input/host-not-an-object",
				"input/host-misspelt", "input/allow-as-list", "input/allow-with-path", "input/hook-without-url", "input/fetcher-not-a-url",
				"input/budget-negative",
			},
			Twist: fallingBack,
		},
		{
			Name: "guesses what an OpenAI run should be", Rule: "expect/steps", Provider: "openai", Special: needsOddInput,
			Scenarios: []string{"input/no-model", "input/compact-server-at-openai"},
			Twist:     all(withInput("model", "gpt-4.1"), withoutInput("compact")),
		},
		{
			Name: "ignores a number that comes as a string", Rule: "golden/exact", Scenarios: []string{"input/values-as-strings"}, Special: needsOddInput,
			Twist: withoutInput("maxTokens"),
		},
		{
			Name: "passes over an endpoint that is no URL", Rule: "expect/stop", Scenarios: []string{"input/endpoint-without-scheme"}, Special: needsOddInput,
			Twist: withoutInput("endpoint"),
		},
		{
			Name: "checks the fields in another order", Rule: "golden/exact", Scenarios: []string{"input/first-fault-counts"}, Special: needsOddInput,
			Twist: withoutInput("maxSteps"),
		},
		{
			Name: "takes a compact of false for the default", Rule: "expect/compactions", Scenarios: []string{"compaction/false-is-off"}, Special: needsOddInput,
			Twist: withoutInput("compact"),
		},
		{
			Name: "has another default model", Rule: "golden/exact", Scenarios: []string{"input/defaults"}, Special: needsOddInput,
			Twist: withInput("model", "claude-sonnet-4-5"),
		},
		{
			Name: "keeps the slash at the end of the endpoint", Rule: "golden/exact", Scenarios: []string{"input/endpoint-with-slash"}, Special: needsOddInput,
			Twist: onRequest(toModel, func(r *request) { r.URL.Path = "/" + r.URL.Path }),
		},
	}...)
}
