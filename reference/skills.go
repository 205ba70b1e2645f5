package reference

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/reference/internal/core"
	"github.com/mcpconform/mcpconform/reference/internal/input"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
	"github.com/mcpconform/mcpconform/reference/internal/skillstore"
)

// Indexing is how one server's tools are offered. Tools are named as the server names them.
type Indexing struct {
	Mode string `json:"mode,omitempty"` // "indexed"; or "native"
	// Pinned tools are offered in full. Nil is the first two, or all if there are at most three.
	Pinned []string `json:"pinned,omitzero"`
	// Cards replace what the index would take from a tool's listing.
	Cards map[string]Card `json:"cards,omitempty"`
}

// Card is a tool's line in the index.
type Card struct {
	Title    string   `json:"title,omitempty"`   // the tool's title, unless it only respells the name
	Summary  string   `json:"summary,omitempty"` // the first sentence of its description
	Keywords []string `json:"keywords,omitzero"` // the names of up to four parameters
}

// Skills says which skills a run reads and writes.
type Skills struct {
	Project string `json:"project,omitempty"` // "default"
	Dir     string `json:"dir,omitempty"`     // none: they are in [Host.Skills]
}

// SkillMemory keeps skills from run to run. Its zero value is empty, and safe for concurrent use.
type SkillMemory struct{ store skillstore.Memory }

// skills is one run's view of a store. The core gets the cards alone, so it cannot put a body in a prompt.
type skills struct {
	store   skillstore.Store
	project string
	byName  map[string]input.Skill
}

func openSkills(memory *SkillMemory, in *input.Skills) (*skills, error) {
	if in == nil {
		return &skills{}, nil
	}
	s := &skills{store: &cmp.Or(memory, &SkillMemory{}).store, project: in.Project, byName: map[string]input.Skill{}}
	if in.Dir != "" {
		s.store = skillstore.Dir(in.Dir)
	}
	stored, err := s.store.Load(in.Project)
	if err != nil {
		return nil, fmt.Errorf("skills: %w", err)
	}
	for _, skill := range slices.Concat(in.Initial, stored) {
		s.byName[skill.Server+"/"+skill.Name] = skill
	}
	return s, nil
}

func (s *skills) cards() (cards []input.SkillCard) {
	for _, skill := range s.byName {
		cards = append(cards, skill.SkillCard)
	}
	slices.SortFunc(cards, func(a, b input.SkillCard) int {
		return cmp.Or(cmp.Compare(a.Server, b.Server), cmp.Compare(a.Name, b.Name))
	})
	return cards
}

func (s *skills) read(effect core.ReadSkill) core.Event {
	name := effect.Server + "/" + effect.Name
	skill, found := s.byName[name]
	if !found {
		return core.Returned{ID: effect.ID, Error: fmt.Sprintf("no skill named %s", rawjson.Marshal(name))}
	}
	return core.Returned{ID: effect.ID, Result: rawjson.Marshal(rawjson.Fields{"structuredContent": skill})}
}

func (s *skills) write(effect core.WriteSkill) core.Event {
	if err := s.store.Save(s.project, effect.Skill); err != nil {
		return core.Returned{ID: effect.ID, Error: "not saved: " + err.Error()}
	}
	name := effect.Skill.Server + "/" + effect.Skill.Name
	s.byName[name] = effect.Skill
	return core.Returned{ID: effect.ID, Result: rawjson.Marshal(rawjson.Fields{"structuredContent": rawjson.Fields{"saved": name}})}
}
