package rules

import (
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

// This file holds the excuses that the user of a conversation gives.

var userExcuses = []*Excuse{turnCut, notAllowed, earlierTurn}

var (
	turnCut = &Excuse{
		Name: "turn-cut", Scope: AnswerScope,
		Cause: "the user cancelled the turn, or killed the agent, before the next request",
		find: func(run *view.Run, g *grants) {
			for _, turn := range run.Turns {
				for _, i := range turn.Unfinished() {
					g.give(i.Exchange, i.Exchange)
				}
			}
		},
	}
	notAllowed = &Excuse{
		Name: "not-allowed", Scope: CallScope,
		Cause: "the user did not allow this call, or denied another in the same answer and the agent ended the turn there",
		find: forCalls(func(_ *view.Run, asked *view.ModelCall) bool {
			turn := asked.From.Turn
			return asked.Withheld() || turn.EndedAtDenial() && asked.From == turn.LastAttempt()
		}),
	}
	earlierTurn = &Excuse{
		Name: "earlier-turn", Scope: CallScope, From: "from the user's next prompt",
		Cause: "the call is from an earlier turn, of which an agent may keep only the final answer",
		find: func(run *view.Run, g *grants) {
			for _, asked := range run.ModelCalls {
				if turn := asked.From.Turn; turn.After != nil && !turn.Interrupted(sim.Cancel) && !turn.Joined() {
					g.giveFor(since(turn.After.Played.At), asked, asked.From.Exchange)
				}
			}
		},
	}
)

// inEachTurn runs a find function on each turn separately, since limits such as maxToolCalls count per turn.
func inEachTurn(find func(*view.Run, *grants)) func(*view.Run, *grants) {
	return func(run *view.Run, g *grants) {
		for _, turn := range run.Turns {
			find(turn.Run, g)
		}
	}
}
