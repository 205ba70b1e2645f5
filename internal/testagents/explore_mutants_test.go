package testagents

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpconform/mcpconform/runner/explore"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

// catch is what comes of exploring a mutant.
type catch struct {
	// rule is the first that it broke, or "".
	rule string
	// turns is the length of the shrunk scenario; zero for a note, which is not shrunk.
	run, turns int
}

// hunt explores a mutant strictly, on its API, until a run fails or breaks the mutant's own rule.
func hunt(t *testing.T, m Mutant) (c catch) {
	p := exploration(t, m.Twist(Reference), 500)
	p.Providers, p.Strict, p.Jobs = []string{cmp.Or(m.Provider, "anthropic")}, true, 1
	if slices.Contains(must(scenarios.Select(m.Scenarios))[0].Needs, "stdio") {
		p.Features = []string{"all"}
	}
	crashed := false
	p.Watch.Finished = func(result report.Result) bool {
		crashed = crashed || strings.Contains(result.Stderr, "panic: ")
		if slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule == m.Rule }) {
			c.rule = m.Rule
		}
		return result.Status == report.Fail || c.rule != ""
	}
	r := must(explore.Run(t.Context(), p))
	if c.run = len(r.Results); len(r.Discoveries) > 0 {
		c.rule, c.turns = r.Discoveries[0].Rule, r.Discoveries[0].Turns
	}
	if crashed {
		return catch{} // what was found is not the fault that the mutant stands for
	}
	return c
}

// huntAll returns the percentage of the ordinary or of the special mutants that is caught, and the median of the turns.
func huntAll(t *testing.T, special bool) (percent, median int) {
	if os.Getenv("MCPCONFORM_EXPLORE_MUTANTS") == "" {
		t.Skip("it takes minutes; scripts/explore-figures runs it")
	}
	var mu sync.Mutex
	var hunted, caught int
	var lengths []int
	t.Run("each", func(t *testing.T) {
		for _, m := range Mutants() {
			if (m.Special != "") != special || m.Service || m.Reused {
				continue
			}
			t.Run(m.Name, func(t *testing.T) {
				t.Parallel()
				c := hunt(t, m)
				mu.Lock()
				defer mu.Unlock()
				if hunted++; c.rule == "" {
					t.Logf("missed: %s (%s in %s)", m.Name, m.Rule, strings.Join(m.Scenarios, " "))
					return
				}
				if caught++; c.turns > 0 {
					lengths = append(lengths, c.turns)
				}
				t.Logf("caught: %s (%s), by %s in run %d, %d turns", m.Name, m.Rule, c.rule, c.run, c.turns)
			})
		}
	})
	if len(lengths) == 0 {
		t.Fatalf("%d of %d mutants were caught, and no scenario was shrunk", caught, hunted)
	}
	slices.Sort(lengths)
	median = lengths[len(lengths)/2]
	t.Logf("%d of %d mutants caught; %d scenarios shrunk, to a median of %d turns and at most %d", caught, hunted, len(lengths), median, slices.Max(lengths))
	return 100 * caught / hunted, median
}

func TestExplorationCatchesMutants(t *testing.T) {
	if percent, median := huntAll(t, false); percent < 80 || median > 3 {
		t.Error("want at least 80% caught, and a median of at most 3 turns")
	}
}

// Special mutants need not be caught. The count shows how much that label leaves out of the figure above.
func TestExplorationShrinksSpecialMutants(t *testing.T) {
	if _, median := huntAll(t, true); median > 3 {
		t.Error("want a median of at most 3 turns")
	}
}
