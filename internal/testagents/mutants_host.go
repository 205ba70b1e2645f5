package testagents

import (
	"strings"

	"github.com/tidwall/gjson"
)

const needsHost = "the run input must set up the host so"

func init() {
	mutants = append(mutants, []Mutant{
		{
			Name: "ignores the host's allow-list", Rule: "expect/requests", Special: needsHost,
			Scenarios: []string{"host/server-not-allowed", "host/nothing-allowed", "host/connect-not-allowed"},
			Twist:     withoutInput("host.allow"),
		},
		{
			Name: "follows a redirect to any origin", Rule: "expect/requests", Scenarios: []string{"host/redirect-not-allowed"}, Special: needsHost,
			Twist: withInput("host.allow."+gjson.Escape("http://*"), map[string]any{}),
		},
		{
			Name: "does not add the host's headers", Rule: "credentials/reach-provider", Provider: "openai", Special: needsHost,
			Scenarios: []string{"host/adds-headers"},
			Twist:     onInput(func(input string) string { return strings.ReplaceAll(input, `"headers"`, `"ignored"`) }),
		},
		{
			Name: "routes the default hook alone", Rule: "golden/behaviour", Scenarios: []string{"host/hooks"}, Special: needsHost,
			Twist: withoutInput(`host.hooks.docs\.message`),
		},
		{
			Name: "fails for a hook without a handler", Rule: "expect/stop", Scenarios: []string{"host/hooks-without-handlers"}, Special: needsHost,
			Twist: onExit(func(result string, code int) (string, int) {
				if gjson.Get(result, `servers.#(phase=="error")`).Exists() {
					return set(result, "stop", "error"), 1
				}
				return result, code
			}),
		},
		{
			Name: "takes an allowed hook for a prefix", Rule: "expect/requests", Scenarios: []string{"host/connect-by-hook"}, Special: needsHost,
			Twist: withInput("dynamicMcp.-1", "docs.message.admin"),
		},
		{
			Name: "takes an allowed scheme for any URL", Rule: "expect/requests", Scenarios: []string{"host/connect-by-scheme"}, Special: needsHost,
			Twist: withInput("dynamicMcp", true),
		},
		{
			Name: "does not tell a fetcher the URL", Rule: "golden/exact", Scenarios: []string{"host/fetchers"}, Special: needsHost,
			Twist: withoutHeader(toServer, "X-Fetch-Url"),
		},
		{
			Name: "ignores the host's budget", Rule: "expect/stop", Special: needsHost,
			Scenarios: []string{"host/call-budget", "host/event-budget", "host/wall-budget"},
			Twist:     withoutInput("host.budget"),
		},
	}...)
}

func withoutInput(path string) Twist {
	return onInput(func(input string) string { return remove(input, path) })
}
