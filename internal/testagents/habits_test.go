package testagents

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
)

// Each habit is a real agent's, can be defended, and shows in one scenario only, so it is no variant.
func TestHabitsOfRealAgentsPass(t *testing.T) {
	t.Parallel()
	for name, c := range map[string]struct {
		twist              Twist
		scenario, provider string
		// should is the rule that the habit breaks at that level, if any.
		should string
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
		"takes the empty string for bad arguments": {
			scenario: "streams/empty-arguments", provider: "openai", should: "loop/runs-calls",
			twist: replacingInAnswers(`"arguments":""`, `"arguments":"undefined"`),
		},
		"stops when a new listing fails": {scenario: "list-changes/listing-fails", should: "loop/returns-results", twist: perRun(dyingOfARelisting)},
	} {
		t.Run(name, func(t *testing.T) {
			p := Params(c.twist(Reference))
			p.Selectors, p.Providers = []string{c.scenario}, []string{cmp.Or(c.provider, "anthropic")}
			playAll(t, p, func(t *testing.T, _ runner.Case, result report.Result) {
				noted := c.should == "" || slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule == c.should })
				if result.Status != report.Pass || !noted {
					t.Error(result)
				}
			})
		})
	}
}

func dyingOfARelisting() Twist {
	var listings atomic.Int32
	return onWire(func(r *request) (*http.Response, error) {
		if r.rpc() == "tools/list" {
			listings.Add(1)
		}
		if toModel(r) && listings.Load() > 1 {
			return r.fatal(), nil
		}
		return r.send()
	})
}
