package explore

import (
	"slices"
	"testing"

	"github.com/mcpconform/mcpconform/scenarios"
)

func hasHang(s *scenarios.Scenario) bool {
	return slices.ContainsFunc(s.Servers, func(server scenarios.Server) bool {
		return slices.ContainsFunc(server.Faults, func(f scenarios.ServerFault) bool { return f.Hang && f.On == "tools/call" })
	})
}

func firstWithHang() *scenarios.Scenario {
	for n := 0; ; n++ {
		if s := generate(1, n, "openai-responses", scenarios.FeatureNames()); hasHang(s) && len(s.Model) > 3 {
			return s
		}
	}
}

func TestShrinkKeepsTheCauseAndWhatMakesItFair(t *testing.T) {
	s := firstWithHang()
	before := marshal(t, s)
	shrunk := shrink(s, 1000, hasHang)
	if marshal(t, s) != before {
		t.Error("the original was changed")
	}
	shrunk.Servers[0].Name, shrunk.Model[0].Say = "s", new("done")
	const want = `servers:
  s:
    faults: [{on: tools/call, hang: true}]
prompt: do the task
input:
  requestTimeoutMs: 2500
model:
  - say: done
`
	if got := marshal(t, shrunk); got != want {
		t.Errorf("got:\n%s\nwant:\n%s", got, want)
	}
}

func TestShrinkKeepsToItsBudget(t *testing.T) {
	for _, budget := range []int{-1, 1, 5} {
		asked := 0
		shrink(firstWithHang(), budget, func(*scenarios.Scenario) bool { asked++; return false })
		if asked != max(budget, 0) {
			t.Errorf("a budget of %d gave %d runs", budget, asked)
		}
	}
}
