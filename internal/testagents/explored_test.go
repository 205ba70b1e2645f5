package testagents

import (
	"testing"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
)

// These shrunk scenarios are not built in, because they turn on a race, a long wait or a choice of the reference.
func TestReferencePassesWhatExplorationFound(t *testing.T) {
	p := Params(Reference)
	p.Selectors, p.Strict = []string{"testdata/explored"}, true
	playAll(t, p, func(t *testing.T, _ runner.Case, result report.Result) {
		if result.Status != report.Pass {
			t.Error(result)
		}
	})
}
