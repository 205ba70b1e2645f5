package testagents

import (
	"cmp"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/explore"
	"github.com/mcpconform/mcpconform/runner/report"
)

// hunt explores a mutant on its API until a run fails, and returns that run's number and the shrunk scenario's turns.
// Both are zero if none does.
func hunt(t *testing.T, m Mutant) (run, turns int, rule string) {
	p := exploration(t, m.Twist(Reference), 500)
	p.Providers, p.Strict, p.Jobs = []string{cmp.Or(m.Provider, "anthropic")}, true, 1
	// No strict run fails on a note, so the mutant's own rule counts at any level.
	p.Watch = runner.Watch{Finished: func(result report.Result) bool {
		if slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule == m.Rule }) {
			rule = m.Rule
		}
		return result.Status == report.Fail || rule != ""
	}}
	r := must(explore.Run(t.Context(), p))
	switch {
	case len(r.Discoveries) > 0:
		return len(r.Results), r.Discoveries[0].Turns, r.Discoveries[0].Rule
	case rule != "":
		return len(r.Results), 0, rule
	}
	return 0, 0, ""
}

func TestExplorationCatchesMutants(t *testing.T) {
	if os.Getenv("MCPCONFORM_EXPLORE_MUTANTS") == "" {
		t.Skip("it takes minutes; scripts/explore-figures runs it")
	}
	var mu sync.Mutex
	var hunted, caught int
	var lengths []int
	t.Run("each", func(t *testing.T) {
		for _, m := range Mutants() {
			if m.Special != "" {
				continue
			}
			t.Run(m.Name, func(t *testing.T) {
				t.Parallel()
				run, turns, rule := hunt(t, m)
				mu.Lock()
				defer mu.Unlock()
				if hunted++; run == 0 {
					t.Logf("missed: %s (%s in %s)", m.Name, m.Rule, strings.Join(m.Scenarios, " "))
					return
				}
				if caught++; turns > 0 {
					lengths = append(lengths, turns)
				}
				t.Logf("caught: %s, by %s in run %d, %d turns", m.Name, rule, run, turns)
			})
		}
	})
	if len(lengths) == 0 {
		t.Fatalf("%d of %d mutants were caught, and no scenario was shrunk", caught, hunted)
	}
	slices.Sort(lengths)
	median := lengths[len(lengths)/2]
	t.Logf("%d of %d mutants caught (%d more are special); %d scenarios shrunk, to a median of %d turns and at most %d",
		caught, hunted, len(Mutants())-hunted, len(lengths), median, lengths[len(lengths)-1])
	if caught*100 < hunted*80 || median > 3 {
		t.Error("want at least 80% caught, and a median of at most 3 turns")
	}
}
