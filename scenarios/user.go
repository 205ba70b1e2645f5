package scenarios

import (
	"cmp"
	"encoding/json"
	"slices"

	"github.com/mcpconform/mcpconform/internal/llm/registry"
)

// UserTurn is a later turn of a conversation: a prompt, the model's answers to it, and what the user does meanwhile.
type UserTurn struct {
	// Prompt is the user's request. It must not contain another turn's, since the model stub finds the turn by it.
	Prompt string `yaml:"prompt" required:"true"`
	// User names another user of the same service, who has a conversation of their own. Absent means the first user.
	User string `yaml:"user"`
	// At sends the prompt early, at this event of the turn before. Absent means after that turn's result.
	At string `yaml:"at"`
	// Restart ends the agent first, and starts it again to resume. A switch, or a kill or quit in the turn before, implies it.
	Restart bool `yaml:"restart"`
	// Switch is what changes with the restart.
	Switch *Switch `yaml:"switch"`
	// Model is the turn's script, as if nothing interrupted it. Its steps are numbered on from those of the turn before.
	Model []Turn `yaml:"model" required:"true"`
	Acts  `yaml:",inline"`
}

// Acts are what the user does in the course of a turn.
type Acts struct {
	// Cancel cancels the turn at an event, at which the stubs pause: "called S/T", "asked
	// S/T", "step N", "step N at POINT" (start, thinking, text, arguments, call or end), "retry N" or "summary".
	Cancel string `yaml:"cancel"`
	// Kill sends the agent SIGKILL at such an event.
	Kill string `yaml:"kill"`
	// Quit ends the agent's input at such an event, which denies the open questions and cancels nothing.
	Quit string `yaml:"quit"`
	// Allow lists calls that the user allows. Like deny, it tells the agent to ask before every call of the scenario.
	Allow []Decision `yaml:"allow" alone:"true"`
	// Deny lists calls that the user denies. All others are allowed. As in allow, one may stand alone.
	Deny []Decision `yaml:"deny" alone:"true"`
}

// Decision picks the calls that the user allows or denies. A plain string stands for its tool.
type Decision struct {
	// Tool is the tool.
	Tool ToolRef `yaml:"tool" shorthand:"true" required:"true"`
	// Args limits it to calls whose arguments hold these values.
	Args json.RawMessage `yaml:"args"`
	// Until holds the user's answer until these events have happened, or for a short time at most. See [Delivery].
	Until []string `yaml:"until"`
}

// Switch is what differs after a restart.
type Switch struct {
	// Provider is the new API, or other: openai after anthropic, and anthropic after any other.
	Provider string `yaml:"provider"`
	// Model is the new model. Absent means the same, or with another provider a plain one of that.
	Model string `yaml:"model"`
	// Window is the new model's context window in tokens. Absent means the same.
	Window int `yaml:"window" range:"0 100000000"`
	// Input changes further fields of the run input, as the scenario's input does.
	Input json.RawMessage `yaml:"input"`
}

const otherProvider = "other"

// From returns the provider that follows the given one.
func (s Switch) From(provider string) string {
	if s.Provider == otherProvider {
		return registry.Other(provider)
	}
	return cmp.Or(s.Provider, provider)
}

// Turns returns all the turns, the first too, with Restart set where it is implied.
func (s *Scenario) Turns() []UserTurn {
	turns := append([]UserTurn{{Prompt: s.Prompt, Model: s.Model, Acts: s.Acts}}, s.Then...)
	for n := 1; n < len(turns); n++ {
		turns[n].Restart = turns[n].Restart || turns[n].Switch != nil || turns[n-1].Kill != "" || turns[n-1].Quit != ""
	}
	return turns
}

// Script returns the model's entries of all the turns, which the caller must not change.
func (s *Scenario) Script() []Turn {
	script := s.Model
	for _, turn := range s.Then {
		script = slices.Concat(script, turn.Model)
	}
	return script
}

// Steps returns how many steps the turn's script has.
func (t UserTurn) Steps() (steps int) {
	for _, entry := range t.Model {
		steps += entry.plays()
	}
	return steps
}

// Interruption returns the key of the turn's cancel, kill or quit and its event, or two empty strings.
func (a Acts) Interruption() (key, event string) {
	for _, act := range [][2]string{{"cancel", a.Cancel}, {"kill", a.Kill}, {"quit", a.Quit}} {
		if act[1] != "" {
			return act[0], act[1]
		}
	}
	return "", ""
}
