package scenarios

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/suggest"
)

// Select returns the scenarios that the selectors name, in their order and each once; with none, all built-in ones.
// A selector is the first of these that matches anything: a built-in scenario's id, an area, a file or folder,
// the start of ids, or a pattern for ids in which * stands for any text but a slash.
// One that matches nothing is an error.
func Select(selectors []string) ([]*Scenario, error) { return builtin().selectAll(selectors) }

// Without returns the scenarios less those that the selectors name. Beside what [Select] takes, a selector may be
// an id, the start of ids or a pattern among the given scenarios. One that matches nothing at all is an error.
func Without(all []*Scenario, selectors []string) ([]*Scenario, error) {
	var given catalog
	for _, s := range all {
		given = append(given, catalogEntry{s.ID, func() (*Scenario, error) { return s, nil }})
	}
	kept := slices.Clone(all)
	for _, selector := range selectors {
		found, err := builtin().selectOne(selector)
		own, _ := given.selectOne(selector) // the error above is the better one
		if found = append(found, own...); len(found) == 0 {
			return nil, err
		}
		kept = slices.DeleteFunc(kept, func(s *Scenario) bool {
			return slices.ContainsFunc(found, func(other *Scenario) bool { return other.ID == s.ID })
		})
	}
	return kept, nil
}

func (c catalog) selectAll(selectors []string) ([]*Scenario, error) {
	if len(selectors) == 0 {
		return c.load()
	}
	var all []*Scenario
	for _, selector := range selectors {
		found, err := c.selectOne(selector)
		if err != nil {
			return nil, err
		}
		all = append(all, found...)
	}
	return distinct(all)
}

func (c catalog) selectOne(selector string) ([]*Scenario, error) {
	if selector == "" {
		return nil, errors.New("an argument that selects scenarios is empty; give an id, an area, a file or a folder")
	}
	name := filepath.ToSlash(selector)
	area := strings.TrimSuffix(name, "/")
	if found := c.where(func(id string) bool { return id == name || strings.HasPrefix(id, area+"/") }); len(found) > 0 {
		if own, _ := scenarioFiles(os.DirFS(selector)); len(own) > 0 {
			return nil, fmt.Errorf("%q is both a folder and built in; write ./%s for the folder, or '%[2]s/*' for the built-in scenarios", selector, area)
		}
		return found.load()
	}
	if _, err := os.Stat(selector); err == nil {
		return Load(selector)
	}
	found := c.where(func(id string) bool {
		matched, _ := path.Match(name, id) // a bad pattern matches nothing
		return matched || strings.HasPrefix(id, name)
	})
	switch {
	case len(found) > 0:
		return found.load()
	case isYAML(name) || filepath.IsAbs(selector) || strings.HasPrefix(name, "."):
		return nil, c.missingFile(selector)
	}
	return nil, fmt.Errorf("no scenario, file or folder matches %q; %s", selector, c.hint(name))
}

func (c catalog) missingFile(name string) error {
	_, failure := Load(name)
	entries, _ := os.ReadDir(filepath.Dir(name))
	var siblings []string
	for _, entry := range entries {
		if entry.IsDir() || isYAML(entry.Name()) {
			siblings = append(siblings, entry.Name())
		}
	}
	if nearest, alike := suggest.Nearest(filepath.Base(name), siblings); alike {
		return fmt.Errorf("%w; did you mean %q?", failure, filepath.Join(filepath.Dir(name), nearest))
	}
	if same := c.where(func(id string) bool { return id == idOf(name) }); len(same) > 0 {
		return fmt.Errorf("%w; the built-in scenario is %q", failure, same[0].id)
	}
	return failure
}

// hint names the nearest id, or for a single word the nearest area or the id that ends like it.
func (c catalog) hint(selector string) string {
	var ids, areas, names []string
	for _, entry := range c {
		ids, areas, names = append(ids, entry.id), append(areas, path.Dir(entry.id)), append(names, path.Base(entry.id))
	}
	if i := slices.Index(names, path.Base(selector)); i >= 0 {
		return fmt.Sprintf("did you mean %q?", ids[i])
	}
	word := strings.TrimSuffix(selector, "/")
	if strings.Contains(word, "/") {
		return suggest.Hint(word, ids)
	}
	if _, isArea := suggest.Nearest(word, areas); !isArea {
		if name, alike := suggest.Nearest(word, names); alike {
			return fmt.Sprintf("did you mean %q?", ids[slices.Index(names, name)])
		}
	}
	return suggest.Hint(word, slices.Compact(areas))
}
