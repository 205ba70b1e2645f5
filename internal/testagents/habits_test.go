package testagents

import (
	"cmp"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
)

// Each habit is a real agent's, is right, and shows in one scenario only, so it is no variant.
func TestHabitsOfRealAgentsPass(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		twist              Twist
		scenario, provider string
	}{
		"leaves out a tool that the provider would refuse": {
			scenario: "schemas/refused-parameter-name",
			twist: onListedTool(func(tool gjson.Result) string {
				if strings.Contains(tool.Raw, "filter[name]") {
					return ""
				}
				return tool.Raw
			}),
		},
	} {
		t.Run(name, func(t *testing.T) {
			p := Params(c.twist(Reference))
			p.Selectors, p.Providers, p.Strict = []string{c.scenario}, []string{cmp.Or(c.provider, "anthropic")}, true
			playAll(t, p, func(t *testing.T, _ runner.Case, result report.Result) {
				if result.Status != report.Pass {
					t.Error(result)
				}
			})
		})
	}
}
