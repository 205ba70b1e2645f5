package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"

	"github.com/mcpconform/mcpconform/golden"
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

// goldensOf returns a case's goldens. Where the agent's own folder has no exact one, lacking says so:
// the built-in one is the reference's, and to pass without any would hide a regression.
func (s *Suite) goldensOf(c Case) (goldens []golden.Golden, lacking string, err error) {
	if s.params.Update {
		return nil, "", nil
	}
	for _, level := range s.levels() {
		var g golden.Golden
		var found bool
		if s.params.Golden != "" {
			if g, found, err = golden.Dir(s.params.Golden).Find(level, c.Scenario.ID, c.Provider); err != nil {
				return nil, "", err
			}
			if !found && level == golden.Exact {
				return goldens, "it has no exact golden in " + s.params.Golden + "; --update writes one", nil
			}
		}
		if !found && s.builtin[c.Scenario] {
			if g, found, err = golden.Builtin().Find(level, c.Scenario.ID, c.Provider); err != nil {
				return nil, "", err
			}
		}
		if found {
			goldens = append(goldens, g)
		}
	}
	return goldens, "", nil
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
			key := file{p.result.Scenario, g.Level}
			if byProvider[key] == nil {
				byProvider[key] = map[string]golden.Golden{}
			}
			byProvider[key][p.result.Provider] = g
		}
	}
	for key, seen := range byProvider {
		if err := golden.Dir(s.params.Golden).Update(key.scenario, seen); err != nil {
			return err
		}
	}
	return nil
}
