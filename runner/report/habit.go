package report

import (
	"cmp"
	"fmt"
	"maps"
	"regexp"
	"slices"
)

// fewestForHabit is the number of scenarios below which a breach is no habit, however small the run.
const fewestForHabit = 5

const habitsTitle = "One bug fails most results"

// habit is one breach of a rule that fails at least half of the results that were judged.
type habit struct {
	Finding
	providers []string
	results   []Result
}

// split returns the findings, with the other breaches of some rules as findings of their own.
func (r Result) split(apart func(rule string) bool) []Finding {
	findings := slices.Clone(r.Findings)
	for i, f := range r.Findings {
		if len(f.Others) == 0 || !apart(f.Rule) {
			continue
		}
		findings[i].Others, findings[i].Repeats = nil, max(0, f.Repeats-len(f.Others))
		for k, other := range f.Others {
			// The same words about another server are a repeat.
			if alike := func(g Finding) bool { return g.Message == other.Message }; alike(f) || slices.ContainsFunc(f.Others[:k], alike) {
				findings[i].Repeats++
				continue
			}
			other.Rule, other.Requirement, other.Source = f.Rule, f.Requirement, f.Source
			// The first breach is the heaviest, and what lowered it holds for the others.
			other.Level = levels[max(slices.Index(levels, f.Level), slices.Index(levels, other.Level), 0)]
			findings = append(findings, other)
		}
	}
	return findings
}

func (r Result) breaches() []Finding { return r.split(func(string) bool { return true }) }

// wordForWord tells breaches apart as a baseline does.
func wordForWord(f Finding) [2]string { return [2]string{f.Rule, f.Message} }

var numbered = regexp.MustCompile(`[\w-]*\d[\w-]*`)

// butForNumbers gives the same key to breaches that differ only in a revision, an id or a count.
func butForNumbers(f Finding) [2]string {
	return [2]string{f.Rule, numbered.ReplaceAllString(f.Message, "0")}
}

// habits returns those that the baseline does not list, the most frequent first. Breaches with one key are the same.
func (r *Report) habits(keyOf func(Finding) [2]string) []*habit {
	found, judged := map[[2]string]*habit{}, map[string]int{}
	for _, res := range r.Results {
		if res.Status.judged() {
			judged[res.Provider]++
		}
		for _, f := range res.breaches() {
			listed := slices.ContainsFunc(res.Findings, func(first Finding) bool { return first.Known && first.Rule == f.Rule && len(first.Others) > 0 })
			if res.Status != Fail || res.Generated || f.Known || listed || f.ofScenario() || f.Message == "" || !f.fails(r.Strict) {
				continue
			}
			key := keyOf(f)
			h := cmp.Or(found[key], &habit{Finding: f})
			if found[key], h.results = h, append(h.results, res); res.Provider != "" && !slices.Contains(h.providers, res.Provider) {
				h.providers = slices.Sorted(slices.Values(append(h.providers, res.Provider)))
			}
		}
	}
	maps.DeleteFunc(found, func(_ [2]string, h *habit) bool {
		scenarios, total := map[string]bool{}, judged[""]
		for _, res := range h.results {
			scenarios[res.Scenario] = true
		}
		for _, provider := range h.providers {
			total += judged[provider]
		}
		return len(scenarios) < fewestForHabit || 2*len(h.results) < total
	})
	return slices.SortedFunc(maps.Values(found), func(a, b *habit) int {
		return cmp.Or(len(b.results)-len(a.results), cmp.Compare(a.Rule, b.Rule), cmp.Compare(a.Message, b.Message))
	})
}

// withoutHabits names the habits, and gives the score as it would be without them. It is empty if there are none.
func (r *Report) withoutHabits() (lines []string) {
	habits := r.habits(butForNumbers)
	if len(habits) == 0 {
		return nil
	}
	counts := tallyOf(r.Results)
	before := counts.Score()
	for _, res := range r.Results {
		failing := slices.DeleteFunc(res.breaches(), func(f Finding) bool { return !f.fails(r.Strict) })
		if res.Status != Fail || len(failing) == 0 || slices.ContainsFunc(failing, func(f Finding) bool {
			return !slices.ContainsFunc(habits, func(h *habit) bool { return butForNumbers(h.Finding) == butForNumbers(f) })
		}) {
			continue
		}
		if counts[Fail]--; res.Doubt == "" {
			counts[Pass]++
		}
	}
	for _, h := range habits {
		lines = append(lines, fmt.Sprintf("%s, in %s: %s", oneLine(h.Rule), plural(len(h.results), "result"), oneLine(h.Message)))
	}
	return append(lines, fmt.Sprintf("The score is %s, and would be %s without that.", before, counts.Score()))
}
