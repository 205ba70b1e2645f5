package scenarios

import (
	"encoding/json"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

// Scenario is one check of an agent: the servers it meets, what the model says, and what must happen.
type Scenario struct {
	// ID is the file's path without its extension.
	ID string `yaml:"-"`
	// File is where the scenario was read from; empty for a built-in or generated one.
	File string `yaml:"-"`
	// Source is the text that the scenario was read from; empty for one that was built in Go.
	Source string `yaml:"-"`

	// Version is the version of the format. Absent means 1.
	Version int `yaml:"version" range:"1 1"`
	// About says in one sentence what the scenario tests.
	About string `yaml:"about"`
	// Advice says how to fix an agent that fails the scenario. A failure prints it.
	Advice string `yaml:"advice"`
	// Needs lists the features that an agent must declare. The loader adds those that input and servers imply.
	Needs []string `yaml:"needs"`
	// Wants is like needs, but an agent that does not declare these features still runs the scenario. If it then does not
	// stream, compact or send a system prompt, the scenario counts as skipped.
	Wants []string `yaml:"wants" oneof:"stream compaction system"`
	// Providers limits the scenario to these APIs. Empty means all.
	Providers []string `yaml:"providers" oneof:"$providers"`
	// ExactOnly marks a check of the reference agent's own choices, which other agents skip unless they run at level exact.
	ExactOnly bool `yaml:"exactOnly"`
	// OwnProcess marks a scenario about how the agent's process starts or ends. It gets a fresh process even with --reuse.
	OwnProcess bool `yaml:"ownProcess"`
	// Servers are the MCP stubs, written as a map by name and kept in that order.
	Servers []Server `yaml:"servers"`
	// Prompt is the user's request.
	Prompt string `yaml:"prompt" required:"true"`
	// Input holds further fields of the run input. In its strings, as in a call's arguments,
	// ${NAME.url} and ${NAME.origin} stand for a server's address and ${model.origin} for the model stub's;
	// ${model.url} for its endpoint, ${model.key} for its API key and ${NAME.token} for a server's bearer token.
	// A null removes a field.
	Input json.RawMessage `yaml:"input"`
	// Window is the model's context window in tokens; a larger request is refused. Zero means no limit.
	Window int `yaml:"window" range:"0 100000000"`
	// Model is the script: one entry for each step of the loop.
	Model []Turn `yaml:"model" required:"true"`
	Acts  `yaml:",inline"`
	// Then lists the later turns of a conversation. The prompt and the model above are its first.
	Then []UserTurn `yaml:"then"`
	// Side scripts the answers to side requests, such as a guardrail's. The first entry that fits is taken.
	Side []Side `yaml:"side"`
	// Timeout is the shortest time limit that the scenario needs, counted from the agent's first request.
	Timeout time.Duration `yaml:"timeout"`
	// Expect is what must happen in the run, in addition to the rules and the golden.
	Expect Expect `yaml:"expect"`
	// AtMost lowers every finding but golden/exact to this level. Use it when the stubs behave as only a nonstandard provider
	// or server would.
	AtMost string `yaml:"atMost" oneof:"should note"`
	// Varies marks the lines of the goldens in which correct agents may differ.
	Varies []Variation `yaml:"varies"`
}

// Variation allows a run to differ from some lines of a golden.
type Variation struct {
	// Lines are patterns for lines that may be absent, added or different; * matches any text.
	Lines []string `yaml:"lines" required:"true"`
	// Level makes a difference in those lines a finding of this level: should or note. Empty means none.
	Level string `yaml:"level" oneof:"should note"`
	// Why says why more than one behaviour is acceptable.
	Why string `yaml:"why"`
}

// ToolRef names a stub's tool as server/tool. The server's name ends at the first slash.
type ToolRef string

// StreamStyle chooses among the legal ways to write an event stream.
type StreamStyle struct {
	// LineEnd is lf (the default), crlf or cr.
	LineEnd string `yaml:"lineEnd" oneof:"lf crlf cr"`
	// Comments puts keep-alive comment lines between events.
	Comments bool `yaml:"comments"`
	// NoSpace leaves out the space after a field's colon.
	NoSpace bool `yaml:"noSpace"`
	// Multiline spreads each event's JSON over several data lines.
	Multiline bool `yaml:"multiline"`
	// Split flushes at awkward places: utf8 inside each multi-byte character, lines inside each line ending, bytes every few bytes.
	Split string `yaml:"split" oneof:"utf8 lines bytes"`
	// Pace is the pause between events.
	Pace time.Duration `yaml:"pace"`
}

func init() { yamlfile.DefineWords("$providers", registry.Names()) }
