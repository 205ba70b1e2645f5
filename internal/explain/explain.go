// Package explain describes rules, scenarios and findings, for the commands list and explain.
package explain

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/golden"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

// Rule describes one rule of the rule book.
type Rule struct {
	ID          string       `json:"id"`
	Level       report.Level `json:"level"`
	Requirement string       `json:"requirement"`
	// Basis is spec, provider or kit, and Source cites it.
	Basis  string `json:"basis"`
	Source string `json:"source"`
	// Why says how a breach hurts, and Fix how it is usually mended.
	Why string `json:"why"`
	Fix string `json:"fix"`
}

// Rules returns the rule book, sorted by id.
func Rules() []Rule {
	var all []Rule
	for _, r := range rules.All() {
		all = append(all, Rule{r.ID, r.Level, r.Requirement, r.Source.Basis, r.Source.Citation, r.Why, r.Fix})
	}
	return all
}

// RuleIDs returns the ids of the rule book, sorted.
func RuleIDs() (ids []string) {
	for _, rule := range rules.All() {
		ids = append(ids, rule.ID)
	}
	return ids
}

// Text describes a rule, a scenario, or the name of any other finding.
func Text(name string) (string, error) {
	if r := rules.Find(name); r != nil {
		return explainRule(r), nil
	}
	if text := explainFinding(name); text != "" {
		command := "mcpconform explain SCENARIO"
		if name == "golden/exact" {
			command = "mcpconform run SCENARIO --level exact --golden DIR --update"
		}
		return name + ": " + text + "\n\nTo see it for a scenario: " + command + "\n", nil
	}
	selected, err := scenarios.Select([]string{name})
	if err != nil {
		if nearest, alike := nearestRule(name); alike {
			return "", fmt.Errorf("no rule or scenario is called %q; did you mean %q?", name, nearest)
		}
		return "", err
	}
	if len(selected) > 1 {
		return "", fmt.Errorf("%q matches %d scenarios; name one, such as %q", name, len(selected), selected[0].ID)
	}
	return explainScenario(selected[0])
}

func explainRule(r *rules.Rule) string {
	var text strings.Builder
	fmt.Fprintf(&text, "%s %s: %s\n\n  source  %s\n  why     %s\n  fix     %s\n", r.Level, r.ID, r.Requirement, r.Source.Citation, r.Why, r.Fix)
	for _, excuse := range r.Excuses {
		fmt.Fprintf(&text, "  unless  %s: %s\n", excuse.Name, excuse.Cause)
	}
	for _, doubt := range r.Doubts {
		fmt.Fprintf(&text, "  should  %s: %s\n", doubt.Name, doubt.Cause)
	}
	return text.String()
}

func nearestRule(name string) (string, bool) {
	ids := RuleIDs()
	if at := slices.IndexFunc(ids, func(id string) bool { return strings.HasSuffix(id, "/"+name) }); at >= 0 {
		return ids[at], true
	}
	return suggest.Nearest(name, ids)
}

func explainFinding(name string) string {
	switch key, isExpectation := strings.CutPrefix(name, "expect/"); {
	case name == "golden/behaviour":
		return "the run differs from what every correct agent does in the scenario: the tools offered, the calls run, the results returned, the outcome."
	case name == "golden/exact":
		return "the traffic differs from the reference agent's, or with --golden from the agent's own on file. docs/reference/porting.md says how to read the lines."
	case isExpectation:
		return fmt.Sprintf("the run does not meet %q under the scenario's expect, which docs/reference/scenario-keys.md describes.", key)
	}
	return ""
}

func explainScenario(s *scenarios.Scenario) (string, error) {
	var text strings.Builder
	fmt.Fprintf(&text, "# %s\n", s.ID)
	if len(s.Needs) > 0 {
		fmt.Fprintf(&text, "# It needs --features %s\n", strings.Join(s.Needs, ","))
	}
	fmt.Fprintln(&text, strings.TrimRight(s.Source, "\n"))
	if s.File != "" {
		return text.String(), nil
	}
	g, found, err := golden.Builtin().Find(golden.Behaviour, s.ID, append(slices.Clone(s.Providers), registry.Names()...)[0])
	if found {
		fmt.Fprintf(&text, "\n# Its golden:\n#   %s\n", strings.Join(g.Lines, "\n#   "))
	}
	return text.String(), err
}
