package scenarios

import (
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/mcpconform/mcpconform/internal/llm/registry"
)

const maxTurns = 200

// inTurn runs check on the turn of this index, from 0. The first turn's keys are the scenario's.
func (v *validator) inTurn(n int, check func()) {
	if n == 0 {
		v.in(check)
	} else {
		v.in(check, "then", n-1)
	}
}

func (v *validator) checkConversation(s *Scenario) {
	turns := s.Turns()
	if len(turns) > maxTurns {
		v.failAt("then", "there are %d turns, and the limit is %d", len(turns), maxTurns)
	}
	first := make([]int, len(turns)+1)
	first[0] = 1
	for n, turn := range turns {
		first[n+1] = first[n] + turn.Steps()
		v.inTurn(n, func() {
			v.checkPrompt(turn.Prompt, turns[:n])
			v.checkActs(turn, first[n], n == len(turns)-1)
			v.checkAgents(turn.Model)
			if n > 0 {
				v.checkArrival(turn, turns[n-1], first[n-1])
			}
		})
	}
}

func (v *validator) checkPrompt(prompt string, earlier []UserTurn) {
	if prompt = strings.TrimSpace(prompt); prompt == "" {
		v.failAt("prompt", "prompt is empty; give the user's request")
	}
	for n, turn := range earlier {
		if other := strings.TrimSpace(turn.Prompt); isPartOf(prompt, other) || isPartOf(other, prompt) {
			v.failAt("prompt", "this prompt and that of turn %d cannot be told apart, since one contains the other; reword one", n+1)
		}
	}
}

// isPartOf allows for an agent's escaping, after which a prompt is known by its letters.
func isPartOf(piece, text string) bool {
	const fewest = 12
	letters := func(text string) string {
		return strings.ToLower(strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) }), ""))
	}
	return strings.Contains(text, piece) || len(letters(piece)) >= fewest && strings.Contains(letters(text), letters(piece))
}

func (v *validator) checkActs(turn UserTurn, first int, isLast bool) {
	v.atMostOne(given{"cancel", turn.Cancel != ""}, given{"kill", turn.Kill != ""}, given{"quit", turn.Quit != ""})
	if key, event := turn.Interruption(); key != "" {
		v.in(func() { v.checkHold(event, turn, first) }, key)
	}
	if turn.Kill != "" && isLast {
		v.failAt("kill", "kill needs a later turn to show what the agent kept; add one under the key then")
	}
	if n := len(turn.Model); !isLast && n > 0 && turn.Model[n-1].Stop == "" && len(callsOf(turn.Model[n-1:])) > 0 {
		v.in(func() { v.fail("every turn but the last must end with an answer without calls; add a step with say") }, "model", n-1)
	}
	for k, decisions := range [][]Decision{turn.Allow, turn.Deny} {
		for i, d := range decisions {
			v.in(func() {
				v.checkCalled(d.Tool, turn)
				v.checkObject("args", d.Args)
				v.each("until", d.Until, v.checkEvent)
			}, []string{"allow", "deny"}[k], i)
		}
	}
}

// checkArrival checks how a prompt follows the turn before it, whose first step is given.
func (v *validator) checkArrival(turn, before UserTurn, first int) {
	if turn.User != "" && !serverName.MatchString(turn.User) {
		v.failAt("user", "the user's name %.80q must be 1 to 32 characters from A-Z a-z 0-9 _ -", turn.User)
	}
	if turn.At != "" {
		v.in(func() { v.checkHold(turn.At, before, first) }, "at")
	}
	if turn.At != "" && turn.Restart {
		v.failAt("at", "at sends this prompt during the turn before, but the agent is restarted after that turn (by restart, switch, kill or quit); remove one of the two")
	}
	if turn.Restart && slices.ContainsFunc(v.scenario.Then, func(t UserTurn) bool { return t.User != "" }) {
		v.fail("a conversation cannot have both a restart and a second user")
	}
	if change := turn.Switch; change != nil {
		v.in(func() {
			if change.Provider != "" {
				v.in(func() { v.checkName("provider", change.Provider, append(registry.Names(), otherProvider)) }, "provider")
			}
			v.checkObject("input", change.Input)
			v.checkAddresses("input", string(change.Input))
		}, "switch")
	}
}

func callsOf(script []Turn) (calls []ToolRef) {
	for _, entry := range script {
		for _, part := range entry.Parts() {
			if part.Call != nil {
				calls = append(calls, part.Call.Tool)
			}
		}
	}
	return calls
}

func (v *validator) checkCalled(tool ToolRef, turn UserTurn) {
	if v.checkToolRef(tool); !slices.Contains(callsOf(turn.Model), tool) {
		v.fail("the model does not call %s in that turn", tool)
	}
}

// checkHold checks an event at which the stubs hold a turn, whose first step is given.
func (v *validator) checkHold(event string, turn UserTurn, first int) {
	kind, subject, _ := strings.Cut(event, " ")
	switch kind {
	case "called", "asked":
		v.checkCalled(ToolRef(subject), turn)
		if server, _ := ToolRef(subject).Split(); kind == "called" && v.err == nil && v.servers[server].Real != nil {
			v.fail("the kit cannot pause a call to the real server %s, so this event needs a scripted server", server)
		}
	case "summary":
		if subject != "" {
			v.fail(`the event "summary" takes nothing after it`)
		}
	case "step", "retry":
		number, point, inStream := strings.Cut(subject, " at ")
		step, err := strconv.Atoi(number)
		switch last := first + turn.Steps() - 1; {
		case err != nil || strconv.Itoa(step) != number || inStream && kind == "retry":
			v.fail(`the event %.80q is not like "step 2", "step 2 at text" or "retry 2"`, event)
		case step < first || step > last:
			v.fail("step %d is not in that turn, whose steps are %d to %d", step, first, last)
		case inStream:
			v.checkName("point", point, []string{"start", "thinking", "text", "arguments", "call", "end"})
		case kind == "retry" && len(v.scenario.entryAt(step).Faults) == 0:
			v.fail("step %d has no faults, so there is no retry of it", step)
		}
	default:
		v.checkName("event", kind, []string{"called", "asked", "step", "retry", "summary"})
	}
}

// entryAt returns the script's entry for a step, which is empty if there is none.
func (s *Scenario) entryAt(step int) Turn {
	for _, entry := range s.Script() {
		if step -= entry.plays(); step < 1 {
			return entry
		}
	}
	return Turn{}
}
