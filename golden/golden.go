// Package golden projects a run onto a few readable lines, and compares those with the lines on file.
//
//	seen := golden.Project(golden.Behaviour, transcript)
//	want, found, err := golden.Builtin().Find(golden.Behaviour, "basics/two-turns", "anthropic")
//	difference := golden.Compare(want, seen, nil)
//
// A golden file is text. Its first line is "mcpconform golden 1" and its level. At level behaviour each
// further line is one fact that holds for every right agent, whatever its API:
//
//	step 1 offers calc/add                  the tool is on offer from this step on
//	step 1 runs calc/add {"a":2,"b":3}      a server took this call
//	step 1 returns calc/add "5"             the model was given that call's answer
//	step 2 withdraws calc/add               the tool is no longer on offer
//	step 2 is answered                      the model's answer was sent whole
//	turn 1 outcome cancelled                how a turn ended that another follows
//	outcome end_turn                        how the run ended
//
// At level exact the lines are the wire. A request to the model is given by what it changes in the one before:
//
//	server calc POST tools/list [mcp-protocol-version=2025-11-25 ...]
//	model 1 POST /v1/messages [anthropic-version=...]
//	model 1 messages[0] {"content":"add 2 and 3","role":"user"}
//	server calc POST tools/call {"arguments":{"a":2,"b":3},"name":"add"} [...]
//	model 2 messages[1] ...
//	server calc also DELETE [...]           what may come at any time, sorted, at the end
//	result stop "end_turn"                  each field of the agent's result
//
// Keys are sorted, and a long string is given by its start, length and hash. Ports, JSON-RPC ids and client
// names are left out; dates, times, local paths and random ids are masked.
package golden

import (
	"fmt"
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

// Level is how much of a run a golden holds.
type Level string

// The levels.
const (
	Behaviour Level = "behaviour" // what every right agent has in common
	Exact     Level = "exact"     // the wire
)

const (
	magic   = "mcpconform golden"
	version = 1
)

// Golden is the lines of a projection.
type Golden struct {
	Level Level
	Lines []string
}

// Project returns the lines of a run at a level.
func Project(level Level, source sim.Source) Golden {
	run := view.Of(source)
	if level == Exact {
		return Golden{Level: level, Lines: exactLines(run)}
	}
	return Golden{Level: level, Lines: behaviourLines(run)}
}

// Encode returns the content of the golden's file.
func (g Golden) Encode() []byte {
	return fmt.Appendf(nil, "%s %d %s\n%s\n", magic, version, g.Level, strings.Join(g.Lines, "\n"))
}

func decode(name string, level Level, data []byte) (Golden, error) {
	lines := strings.Split(strings.TrimRight(string(data), "\n"), "\n")
	var fileVersion int
	var fileLevel Level
	if _, err := fmt.Sscanf(lines[0], magic+" %d %s", &fileVersion, &fileLevel); err != nil {
		return Golden{}, fmt.Errorf("%s:1: not a golden: it does not start with %q", name, magic)
	}
	if fileVersion > version {
		return Golden{}, fmt.Errorf("%s:1: golden version %d is newer than this mcpconform reads (%d): upgrade mcpconform", name, fileVersion, version)
	}
	if fileLevel != level {
		return Golden{}, fmt.Errorf("%s:1: this golden has level %q, but is in the folder for level %q", name, fileLevel, level)
	}
	return Golden{Level: level, Lines: lines[1:]}, nil
}
