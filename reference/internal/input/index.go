package input

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
)

// anyServer is the key of toolIndex for the servers that it does not name.
const anyServer = "*"

// The modes of a server.
const (
	native  = "native"
	indexed = "indexed"
)

// MaxSkillBytes is the most text in one skill.
const MaxSkillBytes = 64 << 10

// ToolIndex says, by server, how tools are offered.
type ToolIndex map[string]Indexing

// Indexing is how one server's tools are offered. Tools are named as the server names them.
type Indexing struct {
	Mode   string          `json:"mode"`
	Pinned []string        `json:"pinned"` // nil: the default
	Cards  map[string]Card `json:"cards"`
}

// Card replaces what would be taken from a tool's listing.
type Card struct {
	Title    string   `json:"title"`
	Summary  string   `json:"summary"`
	Keywords []string `json:"keywords"`
}

// For returns a server's settings, and whether it is indexed.
func (t ToolIndex) For(server string) (Indexing, bool) {
	indexing, given := t[server]
	if !given {
		indexing, given = t[anyServer]
	}
	return indexing, given && indexing.Mode != native
}

// Skills says where the skills are. They hold bodies, so the core does not get them.
type Skills struct {
	Project string  `json:"project"`
	Dir     string  `json:"dir"`
	Initial []Skill `json:"initial"`
}

// SkillCard is the part of a skill that the index shows.
type SkillCard struct {
	Server    string `json:"server"`
	Name      string `json:"name"`
	Title     string `json:"title"`
	Summary   string `json:"summary"`
	WhenToUse string `json:"whenToUse,omitempty"`
}

// Skill is a way to get something done with a server's tools.
type Skill struct {
	SkillCard
	Steps    []string `json:"steps"`
	Pitfalls []string `json:"pitfalls,omitempty"`
}

// fileName has one case, since some file systems have no more.
var fileName = regexp.MustCompile(`^[a-z0-9_-]{1,64}$`)

// ParseSkill reads and checks a skill.
func ParseSkill(data []byte) (Skill, error) {
	var skill Skill
	if !decodeStrictly(data, &skill) {
		return skill, errors.New("a skill is {server, name, title, summary, whenToUse?, steps, pitfalls?}")
	}
	return skill, skill.Check()
}

// Check also makes sure that the server and the name are safe in a path.
func (s Skill) Check() error {
	switch {
	case !serverName.MatchString(s.Server):
		return errors.New("server must be 1 to 32 of A-Z a-z 0-9 _ -")
	case !fileName.MatchString(s.Name):
		return errors.New("name must be 1 to 64 of a-z 0-9 _ -")
	case strings.TrimSpace(s.Title) == "" || strings.TrimSpace(s.Summary) == "" || len(s.Steps) == 0:
		return errors.New("title, summary and steps are required")
	case len(strings.Join(slices.Concat([]string{s.Title, s.Summary, s.WhenToUse}, s.Steps, s.Pitfalls), "\n")) > MaxSkillBytes:
		return fmt.Errorf("a skill may hold %d KiB of text", MaxSkillBytes>>10)
	}
	return nil
}

func decodeStrictly(data []byte, value any) bool {
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	return json.Valid(data) && decoder.Decode(value) == nil
}

func (r *reader) toolIndex(servers []Server, dynamic Dynamic) (index ToolIndex) {
	if on := false; r.decode("toolIndex", &on) {
		if on {
			return ToolIndex{anyServer: {}}
		}
		return nil
	}
	r.require(decodeStrictly(r.unwrapped("toolIndex"), &index), "toolIndex must be true, false or a map of servers to {mode?, pinned?, cards?}")
	for _, name := range slices.Sorted(maps.Keys(index)) {
		known := slices.ContainsFunc(servers, func(s Server) bool { return s.Name == name })
		r.require(known || name == anyServer || len(dynamic) > 0, "toolIndex: no mcp server is named %s", name)
		r.require(slices.Contains([]string{"", native, indexed}, index[name].Mode), "toolIndex.%s.mode must be native or indexed", name)
	}
	return index
}

// skills returns nil if they are off.
func (r *reader) skills() *Skills {
	skills, on := &Skills{}, false
	if !r.decode("skills", &on) {
		r.require(decodeStrictly(r.unwrapped("skills"), skills), "skills must be true, false or {project?, dir?, initial?}")
	} else if !on {
		return nil
	}
	skills.Project = cmp.Or(skills.Project, "default")
	r.require(fileName.MatchString(skills.Project), "skills.project must be 1 to 64 of a-z 0-9 _ -")
	for _, skill := range skills.Initial {
		err := skill.Check()
		r.require(err == nil, "skills.initial: %v", err)
	}
	return skills
}
