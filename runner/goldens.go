package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"slices"

	"github.com/mcpconform/mcpconform/golden"
	"github.com/mcpconform/mcpconform/internal/judge"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
)

func (s *Suite) checkFolders() error {
	p := s.params
	if p.Update && p.Golden == "" {
		return errors.New("--update needs --golden DIR, the folder to write")
	}
	for flag, folder := range map[string]string{"--golden": p.Golden, "--out": p.Out} {
		if info, err := os.Stat(folder); err == nil && !info.IsDir() {
			return fmt.Errorf("%s %s: this is a file, not a folder", flag, folder)
		}
	}
	if _, err := os.Stat(p.Golden); p.Golden != "" && !p.Update && errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("--golden %s: no such folder; add --update to write it", p.Golden)
	}
	return nil
}

// levels returns the levels in force. Behaviour stays so at exact, since its differences are the easier to read.
func (s *Suite) levels() []golden.Level {
	if s.params.Level == string(golden.Exact) {
		return []golden.Level{golden.Behaviour, golden.Exact}
	}
	return []golden.Level{golden.Behaviour}
}

// goldensOf returns a judge.Case with only the goldens set. The built-in exact goldens are the reference agent's traffic,
// so --golden replaces them. A missing exact golden makes the result inconclusive, since a pass could hide a regression.
func (s *Suite) goldensOf(c Case) (held judge.Case, err error) {
	own := s.params.Golden
	for _, level := range s.levels() {
		if s.builtin[c.Scenario] && (level == golden.Behaviour || own == "") {
			g, found, err := golden.Builtin().Find(level, c.Scenario.ID, c.Provider)
			if err != nil {
				return held, err
			}
			if found {
				held.Goldens = append(held.Goldens, g)
			} else if level == golden.Exact {
				held.Lacking = "it has no built-in exact golden; run it at --level behaviour"
			}
		}
		if own == "" || s.params.Update {
			continue
		}
		switch g, found, err := golden.Dir(own).Find(level, c.Scenario.ID, c.Provider); {
		case err != nil:
			return held, err
		case found:
			held.OwnGoldens = append(held.OwnGoldens, g)
		case level == golden.Exact:
			held.Lacking = "it has no exact golden in " + own + "; --update writes one"
		}
	}
	return held, nil
}

// formerModel returns the model that used to be the default, if the case's exact golden was written with it.
// Agents change their traffic by the model, so with another the golden would fail a right one.
func (s *Suite) formerModel(c Case) string {
	if s.params.Level != string(golden.Exact) || s.params.Update {
		return ""
	}
	former := registry.ForName(c.Provider).Traits().FormerDefault
	// A golden that cannot be read is reported when the run is judged.
	if g, _, _ := golden.Dir(s.params.Golden).Find(golden.Exact, c.Scenario.ID, c.Provider); slices.Contains(g.Lines, fmt.Sprintf("model 1 model %q", former)) {
		return former
	}
	return ""
}

// updateGoldens writes a scenario's goldens together, so that providers which agree share a file.
func (s *Suite) updateGoldens(all []played) error {
	type file struct {
		scenario string
		level    golden.Level
	}
	byProvider := map[file]map[string]golden.Golden{}
	for _, p := range all {
		for _, g := range p.seen {
			key := file{p.Scenario, g.Level}
			if byProvider[key] == nil {
				byProvider[key] = map[string]golden.Golden{}
			}
			byProvider[key][p.Provider] = g
		}
	}
	for key, seen := range byProvider {
		if err := golden.Dir(s.params.Golden).Update(key.scenario, seen); err != nil {
			return err
		}
	}
	return nil
}
