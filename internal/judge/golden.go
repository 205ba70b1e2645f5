package judge

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/golden"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// Project returns the golden that a run would have. At level exact, lines that the scenario frees are left out.
func Project(level golden.Level, run *view.Run, s *scenarios.Scenario) golden.Golden {
	g := golden.Project(level, run)
	if level == golden.Exact {
		g.Lines = slices.DeleteFunc(g.Lines, func(line string) bool { return variationOf(s, level, line, anyPattern) != nil })
	}
	return g
}

func anyPattern(string) bool { return true }

func variationOf(s *scenarios.Scenario, level golden.Level, line string, inForce func(pattern string) bool) *scenarios.Variation {
	for n, variation := range s.Varies {
		// A pattern that starts with * does not apply to exact goldens, so that "* calc/add *" stays at level behaviour.
		fits := func(pattern string) bool {
			return matches(pattern, line) && (level == golden.Behaviour || !strings.HasPrefix(pattern, "*")) && inForce(pattern)
		}
		if slices.ContainsFunc(variation.Lines, fits) {
			return &s.Varies[n]
		}
	}
	return nil
}

// goldenDifferences gives at most one finding for each level. The agent's own golden wins unless its finding has a lower level.
func (t *trial) goldenDifferences() (findings []finding) {
	for n, want := range slices.Concat(t.Goldens, t.OwnGoldens) {
		seen := golden.Project(want.Level, t.Run)
		if n < len(t.Goldens) {
			want, seen = t.lessWaived(want), t.lessWaived(seen)
		}
		f, differs := t.compare(want, seen)
		f.declared = n >= len(t.Goldens)
		// Behaviour is compared first, and says the same more plainly.
		if f.declared && want.Level == golden.Exact && slices.ContainsFunc(findings, func(f finding) bool { return f.Level == report.Must && f.declared }) {
			f.Cause = "golden/" + string(golden.Behaviour)
		}
		switch at := slices.IndexFunc(findings, func(other finding) bool { return other.Rule == f.Rule }); {
		case !differs:
		case at < 0:
			findings = append(findings, f)
		case weight(f.Level) >= weight(findings[at].Level):
			findings[at] = f
		}
	}
	return findings
}

// compare returns the most severe difference from a golden, and records an excuse for each difference below must.
func (t *trial) compare(want, seen golden.Golden) (f finding, differs bool) {
	for _, level := range []report.Level{report.Must, report.Should, report.Note, ""} {
		difference := golden.Compare(want, seen, func(line string) bool {
			weighs, _ := t.weigh(want.Level, line)
			return weighs == level
		})
		if difference == nil {
			continue
		}
		for _, line := range slices.Concat(difference.Missing, difference.Extra) {
			// An exact golden is written without its free lines, so these always differ.
			if _, excuse := t.weigh(want.Level, line); excuse != "" && (level != "" || want.Level == golden.Behaviour) {
				t.excuse("golden/"+string(want.Level), excuse)
			}
		}
		if !differs && level != "" {
			f, differs = t.describeDifference(want.Level, level, difference), true
		}
	}
	return f, differs
}

// weigh returns the level of a difference in a line, or "" if the line may differ, and the reason if that is below must.
func (t *trial) weigh(of golden.Level, line string) (_ report.Level, excuse string) {
	s := t.Scenario
	variation, follows := t.variationOf(of, line), of == golden.Behaviour && t.followsIrregularity(line)
	if step, ok := stepOf(line); ok && of == golden.Behaviour && t.endedRightlyBefore(step) != "" {
		return "", t.endedRightlyBefore(step)
	}
	switch most := report.Level(s.AtMost); {
	case of == golden.Exact && strings.HasPrefix(line, "exit ") && t.Run.Exit != nil && t.Run.Exit.Reused:
		return "", ""
	case variation != nil && (most == "" || !follows || weight(report.Level(variation.Level)) <= weight(most)):
		return report.Level(variation.Level), strings.TrimSuffix("varies: "+variation.Why, ": ")
	case of == golden.Behaviour && isOutcome(line) && t.freesOutcome(line):
		return "", ""
	case most != "" && follows:
		return most, "atMost: " + s.AtMost + ", after " + t.met[0].String()
	}
	return report.Must, ""
}

// variationOf returns the variation that lets a line differ in this run. "*" and "step *" cover only what follows an
// irregularity.
func (t *trial) variationOf(of golden.Level, line string) *scenarios.Variation {
	return variationOf(t.Scenario, of, line, func(pattern string) bool {
		return pattern != "*" && pattern != "step *" || t.followsIrregularity(line) || t.turnedOffEarly()
	})
}

// turnedOffEarly reports whether the agent broke a rule and so never met the scripted fault, as when it never asks for the
// page that is to fail. The golden assumes the fault, so it no longer applies.
func (t *trial) turnedOffEarly() bool {
	return len(t.met) == 0 && isScripted(t.Scenario) && slices.ContainsFunc(t.findings, func(f finding) bool {
		return f.effect == rules.Derails && (f.Level == report.Must || f.waived)
	})
}

func (t *trial) followsIrregularity(line string) bool {
	number, ofStep := stepOf(line)
	return len(t.met) > 0 && (!ofStep || number >= t.firstIrregularStep())
}

func stepOf(line string) (number int, ok bool) {
	_, err := fmt.Sscanf(line, "step %d", &number)
	return number, err == nil
}

func isOutcome(line string) bool {
	return strings.HasPrefix(line, "outcome ") || strings.HasPrefix(line, "turn ")
}

func (t *trial) describeDifference(of golden.Level, level report.Level, d *golden.Difference) finding {
	quote := func(line, ifNone string) string {
		if line == "" {
			return ifNone
		}
		return view.Excerpt(line)
	}
	want, got := d.First()
	expected, seen := quote(want, "nothing beyond what the golden lists"), quote(got, "it is missing from this run")
	line := slices.Concat(d.Missing, d.Extra)[0]
	requirement := "the run matches its golden file"
	if variation := t.variationOf(of, line); variation != nil {
		requirement = variation.Why
	} else if of == golden.Behaviour {
		requirement = cmp.Or(t.Scenario.About, requirement)
	}
	f := finding{
		Finding: report.Finding{
			Rule: "golden/" + string(of), Level: level, Requirement: requirement, Diff: d.Diff,
			Message: message(expected, seen), Expected: expected, Seen: seen,
		},
		effect:    rules.Local,
		shortfall: of == golden.Behaviour && !slices.ContainsFunc(d.Extra, func(line string) bool { return isExcess(line, d.Missing) }),
	}
	f.exchange = t.exchangeOf(line)
	for _, extra := range slices.Backward(d.Extra) {
		var number int
		if _, err := fmt.Sscanf(extra, "turn %d outcome", &number); err == nil && number >= 1 && number <= len(t.Run.Turns) {
			f.turn = t.Run.Turns[number-1]
		}
	}
	return f
}

// isExcess reports whether an extra line is a new event, such as another call, rather than a missing line in changed form.
func isExcess(line string, missing []string) bool {
	subject := func(line string) string {
		words := strings.SplitN(line, " ", 5)
		return strings.Join(words[:min(4, len(words))], " ")
	}
	return !isOutcome(line) && !slices.ContainsFunc(missing, func(m string) bool { return subject(m) == subject(line) })
}

func (t *trial) exchangeOf(line string) *sim.Exchange {
	if number, ok := stepOf(line); ok {
		// What a step's calls return shows in the request after it.
		if strings.HasPrefix(line, fmt.Sprintf("step %d returns ", number)) && t.Run.Step(number+1) != nil {
			number++
		}
		if step := t.Run.Step(number); step != nil {
			return step.Last().Exchange
		}
	}
	return nil
}
