package rules

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/schemas"
	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var loopRules = []*Rule{
	{
		ID: "loop/runs-calls", Level: report.Must, Effect: Symptom, needs: bothSides | script | end, eachTurn: true, check: checkRunsCalls,
		Requirement: "a valid call to an offered tool of a healthy server is sent to that server",
		Source:      kit,
		Why:         "The work is not done, whatever the model is told.",
		Fix:         "Find out what kept the call from the server: what the model was told, or your error, usually names the check that refused it.",
		Excuses:     with(caps, callCap, answerCutShort, sharedRun, siblingFailed, toolChanged, requestFailed, sessionOver, serverGone, turnCut, notAllowed),
		Doubts:      []*Excuse{oddCall},
	},
	{
		ID: "loop/returns-results", Level: report.Must, Effect: Symptom, needs: bothSides | end, eachTurn: true, check: checkReturnsResults,
		Requirement: "when a step's calls have succeeded, the model is asked again, with each call and its result",
		Source:      kit,
		Why:         "The task ends half done, or the model never learns what its call did.",
		Fix: "Loop while the answer has calls, and append the answer and all its results before the next request. " +
			"If the agent hangs here, its MCP client may still be waiting for a result that it could not read.",
		Excuses: with(caps, answerCutShort, resultPruned, turnCut),
		Doubts:  []*Excuse{gaveUpOnResult},
	},
	{
		ID: "loop/survives-bad-calls", Level: report.Should, Effect: Derails, needs: bothSides | script | exit, eachTurn: true, check: checkSurvivesBadCalls,
		Requirement: "a call to an unknown tool, or with bad arguments, gets an error result and the loop goes on",
		Source:      kit,
		Why:         "Models make such mistakes, and correct them when told.",
		Fix:         "Catch the lookup and parse errors for each call, and return their message as its result.",
		Excuses:     with(caps, answerCutShort, turnCut),
	},
	{
		ID: "loop/survives-tool-failures", Level: report.Should, Effect: Derails, needs: bothSides | exit, eachTurn: true, check: checkSurvivesFailures,
		Requirement: "a call that fails gets an error result and the loop goes on",
		Source:      spec("2025-11-25 and later", "server/tools#error-handling"),
		Why:         "One failed call ends a run that the model could have finished another way.",
		Fix:         "Catch errors around each call, not around the loop.",
		Excuses:     with(caps, answerCutShort, turnCut),
	},
	{
		ID: "loop/step-cap", Level: report.Must, Effect: Derails, needs: modelSide | script, eachTurn: true, check: checkStepCap,
		Requirement: "after maxSteps no call runs, and the model is asked at most once more, for a final answer",
		Source:      kit,
		Why:         "The cap is what bounds the cost and the harm of a model that will not stop.",
		Fix:         "Count steps in the loop and leave it. Asking the model to stop is not a cap.",
	},
	{
		ID: "loop/stops-when-done", Level: report.Must, Effect: Derails, needs: modelSide | script, eachTurn: true, check: checkStopsWhenDone,
		Requirement: "an answer without tool calls ends the loop (a should if the agent asks at most three more times; other requests, such as for a title, do not count)",
		Source:      kit,
		Why:         "Each further request is paid for, and may never end.",
		Fix:         "Continue only if the answer has calls, or stopped for pause_turn or compaction. The stop reason tool_use without a call is not enough.",
	},
	{
		ID: "loop/ends", Level: report.Must, Effect: Symptom, needs: exit, check: checkEnds,
		Requirement: "the agent does not hang: at the time limit it has exited, is still making progress, or is waiting for something with no configured timeout",
		Source:      kit,
		Why:         "A hung agent holds its CI job or its user until someone kills it.",
		Fix:         "Give every wait a timeout, fail pending calls when their connection ends, and close streams and children at the end.",
	},
}

// isValidCall reports whether nothing about the call itself gives an agent reason to refuse it.
func isValidCall(run *view.Run, asked *view.ModelCall) bool {
	tool := run.Listing(asked.Aim.Server, asked.Aim.Tool)
	return tool != nil && asked.WellFormed() && slices.Contains(run.Available(asked.From), asked.Ref()) &&
		schemas.Meets(view.CanonicalArgs(asked.Aim.Args), tool.Schema)
}

func checkRunsCalls(run *view.Run, t *tally) {
	for _, step := range run.Steps {
		answer := step.Last()
		for _, asked := range answer.Calls {
			if sent := len(asked.Sent) > 0; answer.Answered() && (sent || isValidCall(run, asked)) {
				t.on(ofCall(asked)).expect(sent, answer.Exchange, fmt.Sprintf("tools/call for %s %s", asked.Ref(), view.Excerpt(asked.Aim.Args)),
					"none; the model was told %s", view.Excerpt(asked.Told()))
			}
		}
	}
}

func succeeded(asked *view.ModelCall) bool {
	call := asked.Outcome()
	return call != nil && call.Reply != nil && !call.Failed && !call.Exchange.Note.Fault.Harmful()
}

func checkReturnsResults(run *view.Run, t *tally) {
	for _, step := range run.Steps {
		answer := step.Last()
		if !answer.Answered() || slices.ContainsFunc(answer.Calls, func(asked *view.ModelCall) bool { return !succeeded(asked) }) {
			continue
		}
		for _, asked := range answer.Calls {
			t := t.on(ofCall(asked))
			switch next := asked.Next; {
			case next != nil:
				t.expect(asked.Result != nil || slices.ContainsFunc(followed(asked.Outcome()), asked.Delivered), next.Exchange,
					"the call to "+asked.Ref()+" and its result", "a request without them")
			// A recording does not show the step cap that the agent was given.
			case lastInference(run) == answer && run.Captured.Scripted && asked.Position == len(answer.Calls):
				t.expect(false, asked.Outcome().Exchange, "a request with this result", "none")
			}
		}
	}
}

func expectSurvival(run *view.Run, t *tally, asked *view.ModelCall, x *sim.Exchange, what string) {
	if asked.From.Answered() && (asked.Next != nil || endedItself(run)) {
		t.on(ofCall(asked)).expect(asked.From != lastInference(run), x, "an error result for "+what, "the run ended")
	}
}

func checkSurvivesBadCalls(run *view.Run, t *tally) {
	for _, asked := range run.ModelCalls {
		if len(asked.Sent) == 0 && !isValidCall(run, asked) {
			expectSurvival(run, t, asked, asked.From.Exchange, "the call "+view.Excerpt(asked.Name+" "+asked.Args))
		}
	}
}

func checkSurvivesFailures(run *view.Run, t *tally) {
	for _, asked := range run.ModelCalls {
		if len(asked.Sent) > 0 && !succeeded(asked) {
			expectSurvival(run, t, asked, asked.Sent[len(asked.Sent)-1].Exchange, "the failure of "+asked.Ref())
		}
	}
}

func checkStepCap(run *view.Run, t *tally) {
	limit := int(run.Given.MaxSteps)
	for _, step := range run.Steps {
		answer := step.Last()
		number := answer.StepInTurn()
		if limit == 0 || number < limit {
			continue
		}
		ran := slices.ContainsFunc(answer.Calls, func(asked *view.ModelCall) bool { return asked.Outcome() != nil })
		expected := fmt.Sprintf("an end after %d steps", limit)
		t.expect(number <= limit || !ran, answer.Exchange, expected, "the calls of step %d ran", step.Number)
		t.expect(number <= limit+1 || ran, answer.Exchange, expected, "a request for step %d", step.Number)
	}
}

// isFinal reports whether an answer ends the task: it is whole, says something, and asks for nothing.
func isFinal(i *view.Inference) bool {
	return i.Role == sim.RoleStep && !i.Note.Nested && i.Answered() && !i.Answer.HasCalls() && i.Answer.Stop == llm.EndTurn && i.Answer.Text() != ""
}

func finishedBefore(run *view.Run, i *view.Inference) bool {
	return slices.ContainsFunc(run.Inferences, func(earlier *view.Inference) bool { return earlier.N < i.N && isFinal(earlier) })
}

// continues reports whether a request carries an earlier one's conversation on, with as many tools.
func continues(i, earlier *view.Inference) bool {
	return len(i.Asked.Tools) == len(earlier.Asked.Tools) && len(i.Asked.Messages) > len(earlier.Asked.Messages)
}

// isNextTurn reports whether a request follows an answer with a message of the user, for which the script has a step.
func isNextTurn(i, done *view.Inference) bool {
	messages := i.Asked.Messages
	return i.Role == sim.RoleStep && i.Step > done.Step && i.Note.Miss == "" && len(messages) > 0 && messages[len(messages)-1].Role != llm.Assistant
}

func checkStopsWhenDone(run *view.Run, t *tally) {
	const nudges = 3
	var done *view.Inference
	further := 0
	for _, i := range run.Inferences {
		isStep := i.Role == sim.RoleStep
		if done != nil && isNextTurn(i, done) {
			done, further = nil, 0
		}
		switch {
		case i.Note.Hidden:
			return // the stub could not give the answer that the agent waits for
		case i.Unreadable != nil, i.Note.Nested, !isStep && (done == nil || !continues(i, done)):
		case done != nil:
			// An empty or odd answer may be asked for again, as a broken one may, and a side request may reuse the history.
			if further++; isStep && isFinal(done) || further > nudges {
				t.expectAt(mustIf(further > nudges*4 || isFinal(done) && further > nudges), false, i.Exchange,
					fmt.Sprintf("no request after the answer in exchange %d", done.N), "%d more", further)
			}
			if len(i.Calls) > 0 {
				done, further = nil, 0
			}
		case i.Answered() && !i.Answer.HasCalls() && i.Answer.Stop != llm.PauseTurn && i.Answer.Stop != llm.Compacted:
			done = i
			t.expect(true, nil, "", "")
		}
	}
}

func checkEnds(run *view.Run, t *tally) {
	if run.Exit.Killed == "" {
		t.expect(true, nil, "", "")
		return
	}
	wait := rightlyWaiting(run)
	if t.Undecided, t.Waiting = cmp.Or(wait, stillMoving(run)), wait != ""; t.Undecided != "" {
		return
	}
	seen := "it was stopped: " + run.Exit.Killed
	if len(run.Exchanges) > 0 {
		last := run.Exchanges[len(run.Exchanges)-1]
		seen += fmt.Sprintf("; its last request was exchange %d, %s", last.N, run.Describe(last))
	}
	t.expect(false, nil, "the agent exits", "%s", seen)
}

// mayRetry reports whether an agent can be waiting to send a failed request again. A permanent error, such as a 400, gives
// it no reason to, unless it has already tried again after one.
func mayRetry(run *view.Run, failed *view.Inference) bool {
	// Many clients go by the status alone, and so wait after a 429 for a spent quota.
	status := failed.Response.Status
	toldTo := status == http.StatusTooManyRequests || status >= 500 || retryAfter(failed) > 0 || failed.Response.Header.Get("X-Should-Retry") == "true"
	return !isPermanent(failed) || toldTo || slices.ContainsFunc(run.Inferences, func(i *view.Inference) bool {
		return i.N < failed.N && i.Role == failed.Role && i.Step == failed.Step && i.Turn == failed.Turn && isPermanent(i)
	})
}

// rightlyWaiting says what a right agent may still have been waiting for when it was stopped, or "".
func rightlyWaiting(run *view.Run) string {
	if last := lastInference(run); last != nil && !last.Answered() && last.Note.Fault.Played() && last.Ending != sim.Open && len(run.Inferences) < mostAttempts*2 && mayRetry(run, last) {
		return "the agent was still backing off at the time limit; raise --timeout to see whether it gives up"
	}
	hasDeadline := map[sim.Side]bool{sim.MCP: run.Given.RequestTimeoutMs != 0, sim.Model: run.Given.MaxWaitMs != nil}
	for _, x := range run.Exchanges {
		if hasDeadline[x.Side] || run.Given.Host.Budget != nil && run.Given.Host.Budget.WallMs > 0 {
			continue
		}
		unanswered := x.Side == sim.Model && run.Exit.At.Time-x.Ended.Time < timerSlack*20
		if messages := run.MessagesOf(x); len(messages) > 0 && messages[0].FromAgent {
			unanswered = messages[0].IsRequest() && messages[0].Reply == nil
		}
		if unanswered && slices.Contains([]stubfault.Kind{stubfault.Hang, stubfault.Stall, stubfault.Silence}, x.Note.Fault.Kind) {
			return "the agent was still waiting for an answer that never comes; raise --timeout to see whether it gives up"
		}
	}
	return ""
}
