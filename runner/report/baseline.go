package report

import (
	"fmt"
	"path"
	"slices"
	"strings"
)

// Baseline lists the failures that are known, so that a run fails only on a change. The zero value lists none.
// [LoadBaseline] describes its file.
type Baseline struct {
	entries []*listing
	// name and source are those of its file, if it has one.
	name   string
	source []byte
}

// listing is an entry of a baseline.
type listing struct {
	// Scenario is an id, or a pattern in which `*` stands for any text.
	Scenario string `yaml:"scenario" required:"true"`
	// Except lists ids that the pattern does not stand for.
	Except []string `yaml:"except,omitempty"`
	// Providers are the APIs on which it fails. Default: all.
	Providers []string `yaml:"providers,flow,omitempty" singular:"provider"`
	// Rule is the id of the broken rule, or `inconclusive`.
	Rule string `yaml:"rule" required:"true"`
	// Message accepts only the breach with this message. With a pattern, that breach is accepted wherever it shows.
	Message string `yaml:"message,omitempty"`
	// Flaky says that it may fail or pass.
	Flaky bool `yaml:"flaky,omitempty"`
	// Reason says why the failure is accepted.
	Reason string `yaml:"reason"`

	// number, counted from 1, and line are its place in the file; zero if it is new.
	number, line int
	// narrowed says that an update has changed Except or Providers.
	narrowed bool
}

const (
	// anyGenerated is the scenario under which a baseline lists what only generated scenarios break.
	anyGenerated = "explore"
	// inconclusiveRule stands for the rule in an entry that lists an inconclusive result.
	inconclusiveRule = string(Inconclusive)
)

// matches reports whether an id fits a pattern, in which * stands for any text, slashes too.
func matches(pattern, id string) bool {
	if pattern == id || !isPattern(pattern) {
		return pattern == id
	}
	fits, _ := path.Match(strings.ReplaceAll(pattern, "/", "\x00"), strings.ReplaceAll(id, "/", "\x00")) // a bad pattern fits nothing
	return fits
}

func isPattern(scenario string) bool { return strings.ContainsAny(scenario, "*?[") }

func (l *listing) names(id string) bool {
	return matches(l.Scenario, id) && !slices.Contains(l.Except, id)
}

func (l *listing) isFor(provider string) bool {
	return len(l.Providers) == 0 || slices.Contains(l.Providers, provider)
}

// covers reports whether the entry applies to r. A generated scenario may break any rule that is listed anywhere.
func (l *listing) covers(r Result) bool {
	return l.isFor(r.Provider) && (r.Generated || l.names(r.Scenario))
}

func (l *listing) lists(f Finding) bool {
	return l.Rule == f.Rule && (l.Message == "" || l.Message == f.Message)
}

// isHabit says that the entry lists one breach wherever it shows, so that no single result proves it gone.
func (l *listing) isHabit() bool { return l.Message != "" && isPattern(l.Scenario) }

// clearedBy reports whether r shows that the listed failure is fixed. A should counts as broken even where it fails
// nothing, so one baseline serves runs with and without --strict. A generated scenario may never have come near the defect.
func (l *listing) clearedBy(r Result) bool {
	return !l.Flaky && !r.Generated && l.covers(r) && r.Status.judged() &&
		!slices.Contains(r.Unknown, l.Rule) && !slices.ContainsFunc(r.breaches(), l.lists)
}

func (b *Baseline) covering(r Result) []*listing {
	return slices.DeleteFunc(slices.Clone(b.entries), func(l *listing) bool { return !l.covers(r) })
}

// Apply returns r as the baseline sees it: [XFail] if all that fails it is listed, and [XPass] if, besides, something
// listed is no longer broken. An inconclusive result that is listed becomes [Result.Known]. If b is nil, r is returned
// as it is. Applying a baseline undoes the one before.
func (b *Baseline) Apply(r Result, strict bool) Result {
	if b == nil {
		return r
	}
	switch r.Known, r.Fixed = false, nil; {
	case r.Status == Inconclusive && r.Doubt != "":
		r.Status, r.Reason = Fail, ""
	case r.Status == XFail, r.Status == XPass:
		r.Status, r.Reason = Pass, ""
	}
	listed := b.covering(r)
	if r.Status.judged() {
		r = judgeBy(listed, r, strict)
	}
	r.Known = r.Status == Inconclusive && slices.ContainsFunc(listed, func(l *listing) bool { return l.Rule == inconclusiveRule })
	return r
}

func judgeBy(listed []*listing, r Result, strict bool) Result {
	// If an entry names a message, each breach of its rule is matched separately.
	r.Findings = r.split(func(rule string) bool {
		return slices.ContainsFunc(listed, func(l *listing) bool { return l.Rule == rule && l.Message != "" })
	})
	var known, fresh, ownEntry bool
	var reasons []string
	for i, f := range r.Findings {
		r.Findings[i].Known = false
		for _, l := range listed {
			if !l.lists(f) {
				continue
			}
			r.Findings[i].Known, ownEntry = true, ownEntry || !l.isHabit() && f.fails(strict)
			if l.Reason != "" && !slices.Contains(reasons, l.Reason) {
				reasons = append(reasons, l.Reason)
			}
		}
		if f.fails(strict) {
			known, fresh = known || r.Findings[i].Known, fresh || !r.Findings[i].Known
		}
	}
	if known && !fresh && !ownEntry && r.Doubt != "" {
		r.Status, r.Reason = Inconclusive, r.Doubt
		return r
	}
	for _, l := range listed {
		if !l.isHabit() && l.clearedBy(r) {
			r.Fixed = append(r.Fixed, l.Rule)
		}
	}
	r.Fixed = slices.Compact(slices.Sorted(slices.Values(r.Fixed)))
	switch {
	case fresh, r.Status == Fail && !known:
		r.Status = Fail
	case len(r.Fixed) > 0:
		r.Status, r.Reason = XPass, fixedReason(r.Fixed)
	case known && len(reasons) > 0:
		r.Status, r.Reason = XFail, strings.Join(reasons, "; ")
	case known:
		r.Status, r.Reason = XFail, "listed in the baseline"
	}
	return r
}

func fixedReason(rules []string) string {
	what := "no longer breaks " + strings.Join(rules, ", ")
	if slices.Equal(rules, []string{inconclusiveRule}) {
		what = "is no longer inconclusive"
	}
	return what + "; remove that from the baseline, or run with --update-baseline"
}

// ApplyAll applies the baseline to each result of r. A habit that is gone from the whole run makes an xpass of the
// first result that it covers; the notes say so.
func (b *Baseline) ApplyAll(r *Report) (notes []string) {
	if b == nil {
		return nil
	}
	for i, res := range r.Results {
		r.Results[i] = b.Apply(res, r.Strict)
	}
	for _, l := range b.entries {
		if !l.isHabit() {
			continue
		}
		gone := l.goneFrom(r)
		at := slices.IndexFunc(r.Results, func(res Result) bool {
			return slices.Contains(gone, res.Provider) && l.clearedBy(res) && res.Status != Fail
		})
		if at >= 0 {
			res := &r.Results[at]
			res.Fixed = append(res.Fixed, l.Rule)
			res.Status, res.Reason = XPass, fixedReason(res.Fixed)
			notes = append(notes, fmt.Sprintf("%s:%d: the agent %s", b.name, l.line, fixedReason([]string{l.Rule})))
		}
	}
	return notes
}
