package rules

import (
	"cmp"
	"slices"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

// This file holds the excuses that the limits of a run give.

var limitExcuses = []*Excuse{stepCap, ownStepCap, budgetSpent, callCap, answerCutShort, windowFull, resultPruned, historyRefused}

// caps are the limits at which an agent ends a run that the model would go on with.
var caps = []*Excuse{stepCap, ownStepCap, budgetSpent}

// ownCapFloor is the lowest step at which an agent is believed to have met a step cap of its own.
const ownCapFloor = 8

var (
	stepCap = &Excuse{
		Name: "step-cap", Scope: AnswerScope,
		Cause: "the run has reached maxSteps",
		find: forAnswers(func(_ *view.Run, i *view.Inference) bool {
			return i.Turn.Given.MaxSteps > 0 && i.StepInTurn() >= int(i.Turn.Given.MaxSteps)
		}),
	}
	ownStepCap = &Excuse{
		Name: "own-step-cap", Scope: AnswerScope,
		Cause: "the agent may have a step limit of its own: with no maxSteps set, it stopped at step 8 or later, or its last request forbade tool calls",
		find:  inEachTurn(findOwnStepCap),
	}
	budgetSpent = &Excuse{
		Name: "budget-spent", Scope: RunScope, From: "after the last request for a step",
		Cause: "the run has a budget, which may be spent",
		find: func(run *view.Run, g *grants) {
			if last := run.LastAttempt(); last != nil && run.Given.Host.Budget != nil {
				g.giveFor(since(sim.Moment{Seq: last.Began.Seq + 1}), theRun{}, nil)
			}
		},
	}
	callCap = &Excuse{
		Name: "call-cap", Scope: AnswerScope,
		Cause: "with this answer the model has made more calls than maxToolCalls",
		find: inEachTurn(func(run *view.Run, g *grants) {
			if limit := run.Given.MaxToolCalls; limit != nil {
				for _, asked := range run.ModelCalls[min(max(int(*limit), 0), len(run.ModelCalls)):] {
					g.give(asked.From.Exchange, asked.From.Exchange)
				}
			}
		}),
	}
	answerCutShort = &Excuse{
		Name: "answer-cut-short", Scope: AnswerScope,
		Cause: "the answer stopped at the token limit, a refusal or a filter",
		find:  forAnswers(func(_ *view.Run, i *view.Inference) bool { return i.CutShort() }),
	}
	windowFull = &Excuse{
		Name: "window-full", Scope: RunScope, From: "from the next request to the model",
		Cause: "the history is at least half the size at which the agent compacts, or the provider refused it as too long",
		find: func(run *view.Run, g *grants) {
			if first := firstWithFullWindow(run); first != nil {
				g.giveFor(since(first.Began), theRun{}, first.Exchange)
			}
		},
	}
	resultPruned = &Excuse{
		Name: "result-pruned", Scope: CallScope,
		Cause: "the context window was filling up, and the agent left the result out",
		find: func(run *view.Run, g *grants) {
			first := firstWithFullWindow(run)
			forResults(func(_ *view.Run, asked *view.ModelCall, call *view.ToolCall) bool {
				return first != nil && asked.Next != nil && !asked.Next.Began.Before(first.Began) && !slices.ContainsFunc(followed(call), asked.Delivered)
			})(run, g)
		},
	}
	historyRefused = &Excuse{
		Name: "history-refused", Scope: RunScope, From: "from that request",
		Cause: "the provider refused a request as too long",
		find: func(run *view.Run, g *grants) {
			if at := slices.IndexFunc(run.Inferences, (*view.Inference).Overflowed); at >= 0 {
				g.giveFor(since(run.Inferences[at].Began), theRun{}, run.Inferences[at].Exchange)
			}
		},
	}
)

func findOwnStepCap(run *view.Run, g *grants) {
	if run.Given.MaxSteps > 0 || len(run.Steps) == 0 {
		return
	}
	last := run.Step(0).Last()
	lastWord := last.Asked.ToolChoice == "none"
	if lastWord || last.StepInTurn() >= ownCapFloor {
		g.give(last.Exchange, last.Exchange)
	}
	// If the agent asks for a final answer at its cap, the calls that it skipped are those of the step before.
	if n := len(run.Steps); n > 1 && run.Steps[n-2].Last().StepInTurn() >= ownCapFloor && (lastWord || len(last.Asked.Tools) == 0) {
		g.give(run.Steps[n-2].Last().Exchange, last.Exchange)
	}
}

// smallestWindow is the context window that an agent is believed to assume when the run input names none.
const smallestWindow = 32_000

// firstWithFullWindow returns the first request at which the agent had reason to shorten its history, or nil.
// Half of the threshold is reason enough, since every agent estimates in its own way.
func firstWithFullWindow(run *view.Run) *view.Inference {
	const bytesPerToken = 4
	isCompaction := func(b llm.Block) bool { return b.Kind == llm.Compaction }
	pressed, returned, calls := false, 0, run.ToolCalls
	for _, i := range run.Inferences {
		if i.Role == sim.RoleSide {
			continue
		}
		given := max(float64(i.Turn.Given.ContextWindow), 0)
		half := cmp.Or(given, smallestWindow) * cmp.Or(max(float64(i.Turn.Given.CompactAt), 0), 1) / 2
		for ; len(calls) > 0 && calls[0].At.Before(i.Began); calls = calls[1:] {
			if calls[0].Reply != nil {
				returned += len(calls[0].Reply.Raw)
			}
		}
		if pressed || i.Role == sim.RoleSummary || float64(returned/bytesPerToken) > half {
			return i
		}
		usage := i.Answer.Usage
		input := usage.Input + usage.CacheRead + usage.CacheWrite
		// A large system prompt or tool list does not show that the window is nearly full.
		full := float64(input+usage.Output) > half && (given > 0 || input > 2*smallestWindow)
		pressed = full || slices.ContainsFunc(i.Answer.Blocks, isCompaction) || i.Answer.Stop == llm.ContextWindow || i.Overflowed()
	}
	return nil
}
