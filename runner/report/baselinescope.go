package report

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/scenarios"
)

// Check returns an error, with its line, for each entry that matches no scenario: none of the ids of a run, none
// that is built in, and no file.
func (b *Baseline) Check(ids ...string) error {
	if b == nil {
		return nil
	}
	const mostNamed = 10
	var errs []error
	for _, l := range b.entries {
		fits := func(id string) bool { return matches(l.Scenario, id) }
		if l.Scenario == anyGenerated || slices.ContainsFunc(ids, fits) || len(l.scope()) > 0 {
			continue
		}
		hint := "correct or remove the entry"
		if nearest, alike := suggest.Nearest(l.Scenario, slices.Concat(ids, scenarios.BuiltinIDs())); alike {
			hint = fmt.Sprintf("did you mean %q?", nearest)
		}
		if errs = append(errs, fmt.Errorf("%s:%d: %q matches no scenario; %s", b.name, l.line, l.Scenario, hint)); len(errs) == mostNamed {
			break
		}
	}
	return errors.Join(errs...)
}

// scope returns the built-in scenarios that the entry's pattern fits or, if there are none, the files that it does.
func (l *listing) scope() []string {
	ids := slices.DeleteFunc(scenarios.BuiltinIDs(), func(id string) bool { return !matches(l.Scenario, id) })
	if len(ids) > 0 {
		return ids
	}
	// The id of a file outside the working folder has lost its leading "../" or "/". A recording's is its path.
	roots := []string{""}
	for folder, _ := os.Getwd(); folder != filepath.Dir(folder); folder = filepath.Dir(folder) {
		roots = append(roots, filepath.Dir(folder))
	}
	for _, root := range roots {
		for _, ending := range []string{".[yY][aA][mM][lL]", ".[yY][mM][lL]", ""} {
			files, _ := filepath.Glob(filepath.Join(root, l.Scenario) + ending) // a bad pattern fits nothing
			for _, file := range files {
				ids = append(ids, strings.TrimPrefix(filepath.ToSlash(strings.TrimPrefix(file, root)), "/"))
			}
		}
		if len(ids) > 0 {
			break
		}
	}
	return ids
}

// isAllIn reports whether ids hold every scenario that the entry can apply to.
func (l *listing) isAllIn(ids []string) bool {
	return !slices.ContainsFunc(l.scope(), func(name string) bool {
		return !slices.Contains(ids, name) && !slices.Contains(ids, strings.TrimSuffix(name, filepath.Ext(name)))
	})
}

// goneFrom returns the providers on which r has played all of a habit's scenarios without meeting it.
func (l *listing) goneFrom(r *Report) (providers []string) {
	ids, met := slices.Clone(l.Except), map[string]bool{}
	for _, res := range r.Results {
		ids = append(ids, res.Scenario)
		met[res.Provider] = met[res.Provider] || l.covers(res) && slices.ContainsFunc(res.breaches(), l.lists)
		if l.clearedBy(res) && !slices.Contains(providers, res.Provider) {
			providers = append(providers, res.Provider)
		}
	}
	if r.Shard.Count > 1 || r.cutShort() || !l.isAllIn(ids) {
		return nil
	}
	return slices.DeleteFunc(providers, func(provider string) bool { return met[provider] })
}

// Unplayed lists the scenarios and patterns of the baseline for which r has no result.
func (b *Baseline) Unplayed(r *Report) (names []string) {
	for _, l := range b.entries {
		if l.Scenario != anyGenerated && !slices.ContainsFunc(r.Results, func(res Result) bool { return res.Generated || matches(l.Scenario, res.Scenario) }) {
			names = append(names, l.Scenario)
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(names)))
}
