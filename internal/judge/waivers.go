package judge

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/golden"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
)

// This file holds what follows when an agent breaks a rule on purpose.

// passesOver has the rules that an agent can break without changing the rest of the run. If one is waived, its function
// removes the difference, such as a call's arguments, from a line of a built-in golden; "" drops the line.
var passesOver = map[string]func(line string) string{
	"calls/arguments-unchanged": withoutArguments,
	"calls/numbers-exact":       withoutArguments,
	"calls/only-asked": func(line string) string {
		if strings.HasPrefix(line, "unasked run of ") {
			return ""
		}
		return line
	},
	"tools/offered": func(line string) string {
		if verb := verbOf(line); verb == "offers" || verb == "withdraws" {
			return ""
		}
		return line
	},
}

func verbOf(line string) (verb string) {
	_, _ = fmt.Sscanf(line, "step %d %s", new(int), &verb) // any other line has none
	return verb
}

// withoutArguments also drops what a call returned, which may depend on them.
func withoutArguments(line string) string {
	if verb := verbOf(line); verb == "runs" || verb == "returns" {
		return strings.Join(strings.SplitN(line, " ", 5)[:4], " ")
	}
	return line
}

// restates gives, by a rule's area, the checks of a built-in scenario that say the same as its rules.
var restates = map[string][]string{
	"calls":   {"expect/calls", "golden/behaviour"},
	"history": {"expect/sees"},
	"loop":    {"expect/steps", "expect/attempts", "expect/calls", "expect/stop", "golden/behaviour"},
	"mcp":     {"expect/requests"},
	"outcome": {"expect/stop", "expect/visible", "expect/text", "expect/noText"},
	"results": {"expect/told", "golden/behaviour"},
	"retries": {"expect/attempts"},
	"tools":   {"expect/offered"},
}

// waive makes a note of each breach of a waived rule, unless the user's scenario lists that rule under holds.
func (t *trial) waive() {
	for n := range t.findings {
		f := &t.findings[n]
		reason, waived := t.Waived[f.Rule]
		// An agent that changes a call's arguments in place sends the changed ones back to the model.
		if _, changes := t.Waived["calls/arguments-unchanged"]; changes && f.Rule == "history/keeps-calls" && replaysAsSent(t.Run) {
			reason, waived = "it follows from calls/arguments-unchanged", true
		}
		if !waived || t.Scenario != nil && !t.Builtin && slices.Contains(HeldRules(t.Scenario), f.Rule) {
			continue
		}
		reason = "waived: " + cmp.Or(reason, "the agent does this on purpose")
		f.Level, f.Others, f.waived = report.Note, nil, true
		f.Message, f.Requirement = reason+"; "+f.Message, f.Requirement+" ("+reason+")"
		t.excuse(f.Rule, reason)
	}
}

func replaysAsSent(run *view.Run) bool {
	return !slices.ContainsFunc(run.ModelCalls, func(c *view.ModelCall) bool {
		if c.Replayed == nil || c.Outcome() == nil {
			return false
		}
		replayed := view.CanonicalArgs(c.Replayed.Args)
		return c.Replayed.Name != c.Name || replayed != view.CanonicalArgs(c.Args) && replayed != view.CanonicalArgs(c.Outcome().Args)
	})
}

func (t *trial) hasWaived(rule string) bool {
	return slices.ContainsFunc(t.findings, func(f finding) bool { return f.waived && f.Rule == rule })
}

// barredByWaiver says how a waived breach kept a built-in scenario from being played, or "".
func (t *trial) barredByWaiver() string {
	if !t.Builtin {
		return ""
	}
	if miss := t.miss(); miss != "" && t.hasWaived("tools/offered") {
		return miss + ", and tools/offered is waived; leave the scenario out with --skip"
	}
	for _, call := range t.Run.ToolCalls {
		if !call.Failed || call.Cause == nil || call.Reply == nil || !t.hasWaived("calls/arguments-unchanged") {
			continue
		}
		asked := gjson.Parse(call.Cause.Aim.Args).Map()
		for name := range gjson.Parse(call.Args).ForEach {
			if !asked[name.Str].Exists() && strings.Contains(call.Reply.Raw, `\"`+name.Str+`\"`) {
				return call.Ref() + " refuses the argument " + name.Str + ", which the agent adds on purpose; leave the scenario out with --skip"
			}
		}
	}
	return ""
}

// lessWaived returns a built-in golden, or a run's lines for one, without the traces of waived breaches.
func (t *trial) lessWaived(g golden.Golden) golden.Golden {
	for rule, edit := range passesOver {
		if g.Level != golden.Behaviour || !t.hasWaived(rule) {
			continue
		}
		var lines []string
		for _, line := range g.Lines {
			if line = edit(line); line != "" {
				lines = append(lines, line)
			}
		}
		g.Lines = lines
	}
	return g
}

// waiveConsequences lowers what a built-in scenario misses because of a waived breach. The other rules stand.
func (t *trial) waiveConsequences() {
	for _, cause := range t.findings {
		for n := range t.findings {
			f := &t.findings[n]
			if !cause.waived || f.declared || rules.Find(f.Rule) != nil || f.Level == report.Note {
				continue
			}
			follows := slices.Contains(restates[path.Dir(cause.Rule)], f.Rule) || f.shortfall && cause.effect != rules.Local
			if passesOver[cause.Rule] != nil {
				follows = cause.Rule == "tools/offered" && f.Rule == "expect/offered"
			}
			if follows {
				f.Level, f.Cause = report.Note, cause.Rule
				t.excuse(f.Rule, "it follows from "+cause.Rule+", which is waived")
			}
		}
	}
}
