package runner

import (
	"github.com/mcpconform/mcpconform/golden"
	"github.com/mcpconform/mcpconform/runner/internal/judge"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/sim/view"
)

// Check judges a transcript by the rule book alone, and gives the result the name. It masks the transcript's keys.
func Check(name string, t *sim.Transcript, strict bool) report.Result {
	result := verdict(judge.Case{Strict: strict}, t)
	result.Scenario = name
	return result
}

// Judge judges the transcript of a scenario that was played without a [Suite]: by the rules, its expectations and,
// if it is built in, its golden of level behaviour. It masks the transcript's keys.
func Judge(s *scenarios.Scenario, t *sim.Transcript, strict bool) report.Result {
	c := judge.Case{Scenario: s, Strict: strict}
	if s.File == "" {
		g, found, err := golden.Builtin().Find(golden.Behaviour, s.ID, t.Provider)
		if err != nil {
			return report.Result{Scenario: s.ID, Provider: t.Provider, Status: report.Error, Reason: err.Error()}
		}
		if found {
			c.Goldens = append(c.Goldens, g)
		}
	}
	result := verdict(c, t)
	result.Scenario, result.About = s.ID, s.About
	return result
}

func verdict(c judge.Case, t *sim.Transcript) report.Result {
	t.Mask(nil)
	c.Run = view.Of(t)
	result, _ := c.Verdict()
	result.Provider = t.Provider
	if len(c.Run.Steps) > 0 {
		result.Provider = c.Run.Steps[0].Last().Codec.Name()
	}
	return result
}
