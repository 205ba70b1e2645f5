package report

import (
	"cmp"
	"errors"
	"slices"

	"github.com/mcpconform/mcpconform/internal/llm/registry"
)

// Update makes the baseline list what fails in r, and what is inconclusive. It returns how many entries it added, and
// how many it removed or narrowed. Flaky entries stay, and so does whatever r did not judge. It refuses a run that was
// cut short.
func (b *Baseline) Update(r *Report) (added, removed int, err error) {
	if r.cutShort() {
		return 0, 0, errors.New("the run was cut short")
	}
	// The habits come first, since they decide which results are inconclusive.
	known := *r
	known.Results = slices.Clone(r.Results)
	b.ApplyAll(&known)
	old := b.entries
	for _, h := range known.habits(wordForWord) {
		b.entries = append(b.entries, &listing{Scenario: "*", Providers: h.providers, Rule: h.Rule, Message: h.Message})
	}
	b.ApplyAll(&known)
	for _, l := range slices.Clone(old) {
		if b.dropFixed(l, &known) {
			removed++
		}
	}
	kept := len(b.entries)
	for _, res := range known.Results {
		b.addFailures(b.Apply(res, r.Strict), r.Strict, kept)
	}
	slices.SortStableFunc(b.entries[kept:], func(a, b *listing) int {
		return cmp.Or(cmp.Compare(a.Scenario, b.Scenario), cmp.Compare(a.Rule, b.Rule))
	})
	for _, l := range b.entries {
		if !slices.Contains(old, l) {
			added++
		}
	}
	return added, removed, nil
}

// dropFixed takes out of an entry the scenarios and providers in which r shows it fixed, and reports whether there were any.
func (b *Baseline) dropFixed(l *listing, r *Report) bool {
	fixed := map[string][]string{}
	var ids []string
	for _, res := range r.Results {
		if !l.isHabit() && l.clearedBy(res) {
			if fixed[res.Scenario] = append(fixed[res.Scenario], res.Provider); len(fixed[res.Scenario]) == 1 {
				ids = append(ids, res.Scenario)
			}
		}
	}
	if l.isHabit() {
		fixed[l.Scenario] = l.goneFrom(r)
	}
	if gone := fixed[l.Scenario]; len(gone) > 0 {
		l.Providers, l.narrowed = l.providersBut(gone), true
		b.entries = slices.DeleteFunc(slices.Clone(b.entries), func(other *listing) bool { return other == l && len(l.Providers) == 0 })
		return true
	}
	if len(ids) == 0 {
		return false
	}
	// The pattern stays for the other scenarios. One that is fixed on only some providers gets its own entry.
	for _, id := range ids {
		rest := slices.DeleteFunc(l.providersBut(fixed[id]), func(provider string) bool {
			return slices.ContainsFunc(b.entries, func(o *listing) bool {
				return o.Scenario == id && o.Rule == l.Rule && o.isFor(provider)
			})
		})
		if len(rest) > 0 {
			b.entries = append(b.entries, &listing{Scenario: id, Providers: rest, Rule: l.Rule, Reason: l.Reason})
		}
	}
	l.Except, l.narrowed = append(l.Except, ids...), true
	if l.isAllIn(l.Except) && !slices.ContainsFunc(r.Results, func(res Result) bool { return l.names(res.Scenario) }) {
		b.entries = slices.DeleteFunc(slices.Clone(b.entries), func(other *listing) bool { return other == l })
	}
	return true
}

// providersBut returns the entry's providers, less some. A recording that shows no provider stands for all.
func (l *listing) providersBut(gone []string) []string {
	providers := slices.Clone(l.Providers)
	if len(providers) == 0 {
		providers = registry.Names()
	}
	return slices.DeleteFunc(providers, func(p string) bool { return slices.Contains(gone, p) || slices.Contains(gone, "") })
}

// addFailures lists what keeps r from being green. Providers share the entries from index first on.
func (b *Baseline) addFailures(r Result, strict bool, first int) {
	add := func(l *listing) {
		l.Scenario = r.Scenario
		if r.Generated {
			l.Scenario = anyGenerated
		}
		same := func(o *listing) bool {
			return o.Scenario == l.Scenario && o.Rule == l.Rule && o.Message == l.Message && o.Flaky == l.Flaky
		}
		if at := slices.IndexFunc(b.entries[first:], same); at >= 0 {
			l = b.entries[first+at]
		} else {
			b.entries = append(b.entries, l)
		}
		if r.Provider != "" && !slices.Contains(l.Providers, r.Provider) {
			l.Providers = slices.Sorted(slices.Values(append(l.Providers, r.Provider)))
		}
	}
	if r.unsettled() {
		add(&listing{Rule: inconclusiveRule})
	}
	listed := b.covering(r)
	for _, f := range r.Findings {
		if r.Status != Fail || f.Known || !f.fails(strict) {
			continue
		}
		// A finding that is caused by a flaky one is flaky too.
		l := &listing{Rule: f.Rule, Flaky: slices.ContainsFunc(listed, func(o *listing) bool { return o.Flaky && o.Rule == f.Cause })}
		// The habit breaks this rule everywhere, so an entry without a message would never show as fixed.
		if slices.ContainsFunc(listed, func(o *listing) bool { return o.isHabit() && o.Rule == f.Rule }) {
			l.Message = f.Message
		}
		add(l)
	}
}
