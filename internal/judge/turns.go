package judge

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/scenarios"
)

// pointOfConversation checks that every turn was played, with each of the user's scripted actions. It returns false if
// they were, and the last turn's script has to decide.
func (t *trial) pointOfConversation() (_ point, settled bool) {
	script := t.Scenario.Turns()
	for n, want := range script {
		if n >= len(t.Run.Turns) {
			return point{doubt: fmt.Sprintf("the conversation ended after turn %d of %d", n, len(script))}, true
		}
		if missed := missedAct(want, t.Run.Turns[n]); missed != "" {
			return point{doubt: fmt.Sprintf("turn %d %s", n+1, missed)}, true
		}
	}
	switch last := t.Run.LastTurn(); {
	case last.Played.Interruption != nil:
		return point{reached: fmt.Sprintf("the %s at `%s`", last.Played.Interruption.Kind, last.Played.Interruption.Event)}, true
	case last.EndedAtDenial():
		return point{reached: "the denial, at which the agent ended the turn"}, true
	case last.DeclinedSwitch():
		return point{reached: "the switch, which the agent declined"}, true
	}
	return point{}, false
}

// missedAct says what the user never got to do in a turn, or "".
func missedAct(want scenarios.UserTurn, turn *view.Turn) string {
	denied := slices.ContainsFunc(turn.ModelCalls, (*view.ModelCall).Withheld)
	switch key, event := want.Interruption(); {
	case turn.Played.Interruption == nil && strings.HasPrefix(event, "retry ") && turn.Stop() == view.Failed:
		// An agent that does not retry has no wait to interrupt, and the rules on retries judge that.
	case key != "" && turn.Played.Interruption == nil:
		return fmt.Sprintf("never reached `%s`, so its %s never happened", event, key)
	case want.At != "" && turn.Played.Event == "":
		return fmt.Sprintf("should start at `%s`, but the turn before never got there", want.At)
	case len(want.Deny) > 0 && !denied:
		return "should have a call denied, but the agent never asked the user about it"
	}
	return ""
}

// endedRightlyBefore says why a right agent need not have got through a step, or returns "".
func (t *trial) endedRightlyBefore(step int) string {
	for n, script := range t.Scenario.Turns() {
		if n >= len(t.Run.Turns) {
			break
		}
		turn, first := t.Run.Turns[n], t.firstStepOf(n)
		if step < first || step >= first+script.Steps() {
			continue
		}
		switch last := turn.LastAttempt(); {
		case turn.DeclinedSwitch():
			return "the agent declined the switch"
		case turn.EndedAtDenial() && step >= last.Step:
			return "the agent ended the turn at the denial"
		case turn.Joined() && (step > last.Step || step == last.Step && len(turn.Unfinished()) > 0):
			return "the next prompt joined the turn"
		}
	}
	return ""
}

func (t *trial) firstStepOf(turn int) int {
	first := 1
	for _, before := range t.Scenario.Turns()[:turn] {
		first += before.Steps()
	}
	return first
}

// freesOutcome reports whether a golden's line about how a turn ended is left to a rule or an expectation.
func (t *trial) freesOutcome(line string) bool {
	number := len(t.Run.Turns)
	_, _ = fmt.Sscanf(line, "turn %d", &number) // the last turn's line has no number
	if number < 1 || number > len(t.Run.Turns) {
		return false
	}
	turn := t.Run.Turns[number-1]
	return turn.Exit == nil || turn.Played.Interruption != nil || turn.DeclinedSwitch() || turn.Joined() || turn.EndedAtDenial() ||
		slices.ContainsFunc(tiers(t.Scenario), func(e tier) bool {
			return slices.ContainsFunc(e.endings(number, len(t.Run.Turns)), func(want scenarios.Ending) bool { return len(want.Stop) > 0 || want.Visible })
		})
}

// endings returns what is expected of the end of a turn.
func (e tier) endings(number, turns int) []scenarios.Ending {
	endings := []scenarios.Ending{e.Turns[number]}
	if number == turns {
		endings = append(endings, scenarios.Ending{Stop: e.Stop, Text: e.Text, NoText: e.NoText, Visible: e.Visible})
	}
	return endings
}
