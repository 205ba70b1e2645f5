package report

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Baseline lists the failures that are known, so that a run fails only on a change. The zero value lists none.
// [LoadBaseline] describes its file.
type Baseline struct {
	// reasons holds, for each place, the rules that are broken there, each with its reason.
	reasons map[place]map[string]string
}

// place is a scenario with one provider or, if that is empty, with any.
type place struct{ scenario, provider string }

func (b *Baseline) add(at place, rule, reason string) {
	if b.reasons == nil {
		b.reasons = map[place]map[string]string{}
	}
	if b.reasons[at] == nil {
		b.reasons[at] = map[string]string{}
	}
	b.reasons[at][rule] = reason
}

// anyGenerated is the scenario under which a baseline lists what only generated scenarios break.
const anyGenerated = "explore"

// listed gives the rules that r is expected to break, with their reasons. A generated scenario may break any that
// is listed anywhere.
func (b *Baseline) listed(r Result) map[string]string {
	rules := map[string]string{}
	if r.Generated {
		for at, reasons := range b.reasons {
			for rule, reason := range reasons {
				if at.provider == "" || at.provider == r.Provider {
					rules[rule] = max(rules[rule], reason)
				}
			}
		}
		return rules
	}
	maps.Copy(rules, b.reasons[place{r.Scenario, ""}])
	maps.Copy(rules, b.reasons[place{r.Scenario, r.Provider}])
	return rules
}

// clears reports whether r shows that a rule is not broken. A should counts as broken even where it fails nothing,
// so one baseline serves runs with and without --strict. A generated scenario may never have come near the defect.
func (r Result) clears(rule string) bool {
	return r.Status.judged() && !r.Generated && !slices.Contains(r.Unknown, rule) &&
		!slices.ContainsFunc(r.Findings, func(f Finding) bool { return f.Rule == rule })
}

// Apply returns r as the baseline sees it: [XFail] if all that fails it is listed, and [XPass] if, besides, something
// listed is no longer broken. A result that was not judged is returned as it is, and so is any result if b is nil.
// Applying a baseline undoes the one before.
func (b *Baseline) Apply(r Result, strict bool) Result {
	if b == nil || !r.Status.judged() {
		return r
	}
	listed := b.listed(r)
	if r.Status == XFail || r.Status == XPass {
		r.Status, r.Reason = Pass, ""
	}
	r.Findings, r.Fixed = slices.Clone(r.Findings), nil
	var known, fresh bool
	var reasons []string
	for i, f := range r.Findings {
		reason, isListed := listed[f.Rule]
		r.Findings[i].Known = isListed
		if f.fails(strict) {
			known, fresh = known || isListed, fresh || !isListed
		}
		if reason != "" && !slices.Contains(reasons, reason) {
			reasons = append(reasons, reason)
		}
	}
	for _, rule := range slices.Sorted(maps.Keys(listed)) {
		if r.clears(rule) {
			r.Fixed = append(r.Fixed, rule)
		}
	}
	switch {
	case fresh, r.Status == Fail && !known:
		r.Status = Fail
	case len(r.Fixed) > 0:
		r.Status = XPass
		r.Reason = fmt.Sprintf("no longer breaks %s; remove that from the baseline, or run with --update-baseline", strings.Join(r.Fixed, ", "))
	case known && len(reasons) > 0:
		r.Status, r.Reason = XFail, strings.Join(reasons, "; ")
	case known:
		r.Status, r.Reason = XFail, "listed in the baseline"
	}
	return r
}

// Update makes the baseline list what fails in r, and returns how many entries came and went. Reasons are kept, and
// so are the entries for whatever r did not judge.
func (b *Baseline) Update(r *Report) (added, removed int) {
	b.narrow(r)
	for _, res := range r.Results {
		if !res.Status.judged() {
			continue
		}
		at := place{res.Scenario, res.Provider}
		if res.Generated {
			at.scenario = anyGenerated
		}
		for rule := range b.reasons[at] {
			if res.clears(rule) {
				delete(b.reasons[at], rule)
				removed++
			}
		}
		for _, f := range res.Findings {
			if _, ok := b.listed(res)[f.Rule]; !ok && f.fails(r.Strict) {
				b.add(at, f.Rule, "")
				added++
			}
		}
	}
	return added, removed
}

// narrow gives each provider of the run an entry of its own, where an entry for any provider no longer holds for all.
func (b *Baseline) narrow(r *Report) {
	for _, res := range r.Results {
		anyProvider := b.reasons[place{res.Scenario, ""}]
		for rule := range anyProvider {
			if res.Provider == "" || !res.clears(rule) {
				continue
			}
			for _, other := range r.Results {
				if other.Scenario == res.Scenario && other.Provider != "" {
					b.add(place{other.Scenario, other.Provider}, rule, b.listed(other)[rule])
				}
			}
			delete(anyProvider, rule)
		}
	}
}

// Unmatched lists the scenarios of the baseline for which r has no result: they were not selected, or are misspelt
// or gone.
func (b *Baseline) Unmatched(r *Report) []string {
	if slices.ContainsFunc(r.Results, func(res Result) bool { return res.Generated }) {
		return nil
	}
	unmatched := map[string]bool{}
	for at, rules := range b.reasons {
		if len(rules) > 0 && at.scenario != anyGenerated {
			unmatched[at.scenario] = true
		}
	}
	for _, res := range r.Results {
		delete(unmatched, res.Scenario)
	}
	return slices.Sorted(maps.Keys(unmatched))
}
