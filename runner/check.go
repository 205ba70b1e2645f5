package runner

import (
	"cmp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/golden"
	"github.com/mcpconform/mcpconform/internal/judge"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// Check judges a transcript by the rule book alone, and gives the result the name. It masks the transcript's keys.
func Check(name string, t *sim.Transcript, strict bool) report.Result {
	run := decode(t)
	result := judge.Case{Run: run, Strict: strict}.Verdict().Result
	result.Scenario, result.Provider = name, providerOf(run)
	return result
}

// Judge judges the transcript of a scenario that was played without a [Suite]: by the rules, its expectations and,
// if it is built in, its golden of level behaviour. It masks the transcript's keys.
// A conversation that ends before the scenario's point is inconclusive unless the agent's exit was seen.
// Waive is as in [Params]. It adds to the rules that the transcript has as waived, and is noted there.
func Judge(s *scenarios.Scenario, t *sim.Transcript, strict bool, waive ...string) report.Result {
	run := decode(t)
	waived, err := waivers(waive, t.Waived)
	if err != nil {
		return named(Case{s, providerOf(run)}, judge.Errored(err))
	}
	t.Waived = waived
	result := judgeAlone(judge.Case{Run: run, Scenario: s, Builtin: isBuiltin(s), Waived: waived, Strict: strict})
	result.Scenario, result.Provider, result.About = s.ID, providerOf(run), s.About
	for _, x := range t.Exchanges {
		result.DurationMs = max(result.DurationMs, (x.Ended.Time - t.Exchanges[0].Began.Time).Milliseconds())
	}
	return result
}

func judgeAlone(c judge.Case) report.Result {
	provider := providerOf(c.Run)
	if !isFor(c.Scenario, provider) {
		return judge.Skipped("the scenario is only for "+strings.Join(c.Scenario.Providers, ", "), nil)
	}
	if c.Builtin {
		g, found, err := golden.Builtin().Find(golden.Behaviour, c.Scenario.ID, provider)
		if err != nil {
			return judge.Errored(err)
		}
		if found {
			c.Goldens = append(c.Goldens, g)
		}
	}
	return c.Verdict().Result
}

// isBuiltin tells the kit's scenario from one that a program made, which has no file either.
func isBuiltin(s *scenarios.Scenario) bool {
	all, _ := scenarios.Builtin() // they are embedded, and a test loads them
	return s.File == "" && slices.ContainsFunc(all, func(own *scenarios.Scenario) bool { return own.ID == s.ID })
}

func decode(t *sim.Transcript) *view.Run {
	t.Mask(nil)
	return view.Of(t)
}

// providerOf returns the API that the agent spoke, which need not be the one that it was offered.
func providerOf(run *view.Run) string { return cmp.Or(judge.Spoken(run), run.Provider) }
