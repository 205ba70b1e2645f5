package testagents

import (
	"cmp"
	"slices"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/mcpconform/mcpconform/internal/explain"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

// oneAPIEach returns a case for each scenario, with the APIs by turns. The command "mcpconform run" plays them all.
func oneAPIEach(suite *runner.Suite) (chosen []runner.Case) {
	cases := map[*scenarios.Scenario][]runner.Case{}
	for _, c := range suite.Cases() {
		cases[c.Scenario] = append(cases[c.Scenario], c)
	}
	for _, c := range suite.Cases() {
		if of := cases[c.Scenario]; of != nil {
			chosen, cases[c.Scenario] = append(chosen, of[len(chosen)%len(of)]), nil
		}
	}
	return chosen
}

// playAll plays each scenario as a subtest, on a fake clock unless it starts processes.
func playAll(t *testing.T, p runner.Params, check func(*testing.T, runner.Case, report.Result)) {
	t.Helper()
	t.Parallel()
	suite, err := runner.Prepare(t.Context(), p)
	if err != nil {
		t.Fatal(err)
	}
	for _, c := range oneAPIEach(suite) {
		t.Run(c.Scenario.ID+"/"+c.Provider, func(t *testing.T) {
			t.Parallel()
			play := func(t *testing.T) {
				result, _ := suite.Play(t.Context(), c)
				check(t, c, result)
			}
			if slices.Contains(c.Scenario.Needs, "stdio") || p.Main == nil {
				play(t)
			} else {
				synctest.Test(t, play)
			}
		})
	}
}

func TestReferencePassesExactly(t *testing.T) {
	p := Params(Reference)
	p.Level, p.Strict = "exact", true
	playAll(t, p, func(t *testing.T, c runner.Case, result report.Result) {
		if result.Status != report.Pass && !needsService(c.Scenario) {
			t.Error(result)
		}
	})
}

func TestMutantIsCaught(t *testing.T) {
	t.Parallel()
	for _, m := range mutants {
		if m.Reused {
			continue
		}
		t.Run(m.Name, func(t *testing.T) {
			p := Params(m.Twist(Reference))
			if m.Service {
				p = serviceParams(t, m.Name)
			}
			p.Selectors, p.Providers, p.ExactOnly = m.Scenarios, []string{cmp.Or(m.Provider, "anthropic")}, true
			if m.Rule == "golden/exact" {
				p.Level = "exact"
			}
			playAll(t, p, func(t *testing.T, c runner.Case, result report.Result) {
				if !slices.Contains(m.Scenarios, c.Scenario.ID) {
					t.Error("the mutant does not name this scenario by its id")
				}
				if !slices.ContainsFunc(result.Findings, func(f report.Finding) bool { return f.Rule == m.Rule }) {
					t.Errorf("want a finding of %s, got:\n%s", m.Rule, result)
				}
				wantLeads(t, c, result)
				if strings.Contains(result.Stderr, "panic: ") {
					t.Errorf("the mutant panicked:\n%s", result.Stderr)
				}
			})
		})
	}
}

func TestEveryRuleHasAMutant(t *testing.T) {
	for _, rule := range explain.Rules() {
		if !slices.ContainsFunc(mutants, func(m Mutant) bool { return m.Rule == rule.ID && len(m.Scenarios) > 0 }) {
			t.Errorf("%s has no mutant", rule.ID)
		}
	}
}

func TestEveryScenarioHasAMutant(t *testing.T) {
	for _, s := range must(scenarios.Builtin()) {
		if !slices.ContainsFunc(mutants, func(m Mutant) bool { return slices.Contains(m.Scenarios, s.ID) }) {
			t.Errorf("%s has no mutant", s.ID)
		}
	}
}
