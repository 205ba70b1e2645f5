package rules

import (
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var userCancelRules = []*Rule{
	{
		ID: "cancel/ends-turn", Level: report.Must, Effect: Derails, needs: exit, eachTurn: true, check: onCancel(checkCancelEndsTurn),
		Requirement: "a cancel ends the turn, without waiting for the request or question that is open",
		Source:      kit,
		Why:         "The user cannot stop a tool or a model that hangs, which is when they most want to.",
		Fix:         "Read input while the turn runs, and pass one cancellation signal to every request, wait and question.",
	},
	{
		ID: "cancel/says-cancelled", Level: report.Must, needs: exit, eachTurn: true, check: onCancel(checkSaysCancelled),
		Requirement: "a cancelled turn reports cancelled as its stop reason",
		Source:      kit,
		Why:         "The user is shown an error for what they asked for, or takes half a task for the whole.",
		Fix:         "Catch the abort where the turn ends, and check the signal before choosing the stop reason.",
	},
	{
		ID: "cancel/stops-work", Level: report.Must, Effect: Derails, needs: bothSides | script | exit, eachTurn: true, check: onCancel(checkStopsWork),
		Requirement: "after a cancel, the turn takes no further step and starts no call (a should for a call that may have been on its way already)",
		Source:      kit,
		Why:         "What the user stopped goes on, unseen, and its answers land in the next turn.",
		Fix:         "Check the signal before each request and each call, and wait for the loop to end before reporting the cancel.",
	},
	{
		ID: "cancel/keeps-finished", Level: report.Should, needs: bothSides | script | exit, eachTurn: true, check: onCancel(checkKeepsFinished),
		Requirement: "a call that finished before the user cancelled keeps its result in the history",
		Source:      kit,
		Why:         "The model does the work again. The result may have arrived just after the cancel, so this is a should.",
		Fix:         "Store each result as it arrives, and on a cancel fill in only the missing ones.",
		Excuses:     []*Excuse{windowFull, longResult},
	},
	{
		ID: "cancel/ends-request", Level: report.Should, needs: modelSide | script | exit, eachTurn: true, check: onCancel(checkEndsRequest),
		Requirement: "a cancel closes the open request to the model",
		Source:      kit,
		Why:         "The provider goes on writing an answer that nobody reads, and bills it.",
		Fix:         "Pass the cancellation signal to the HTTP client, not only to the loop that reads from it.",
	},
	{
		ID: "cancel/may-have-run", Level: report.Should, needs: bothSides | script | exit, eachTurn: true, check: onCancel(checkMayHaveRun),
		Requirement: "the model is not told that a cancelled call was denied or never ran, if it had reached its server",
		Source:      kit,
		Why:         "The model makes the call again, and its effect happens twice.",
		Fix:         "If the call was already sent, tell the model that it was interrupted and may have run.",
	},
}

func onCancel(check func(*view.Turn, *sim.Interruption, *tally)) func(*view.Run, *tally) {
	return func(run *view.Run, t *tally) {
		if turn := run.LastTurn(); turn.Interrupted(sim.Cancel) {
			check(turn, turn.Played.Interruption, t)
		}
	}
}

func checkCancelEndsTurn(turn *view.Turn, cancel *sim.Interruption, t *tally) {
	if ignored := cancel.Released.Seq > 0; ignored || heeded(turn) {
		t.expect(!ignored, nil, "an end to the turn after the cancel at `"+cancel.Event+"`",
			"the cancel was ignored for %v, until the kit let the turn go on", (cancel.Released.Time - cancel.At.Time).Round(time.Second))
	}
}

func checkSaysCancelled(turn *view.Turn, _ *sim.Interruption, t *tally) {
	if heeded(turn) && !turn.Played.Results[0].Implied {
		t.expect(turn.Stop() == view.Cancelled, nil, "the stop cancelled", "the stop %s, with %s", view.Excerpt(turn.StatedStop()), describeEnd(turn.Run))
	}
}

func checkStopsWork(turn *view.Turn, cancel *sim.Interruption, t *tally) {
	if !heeded(turn) {
		return
	}
	over := turn.Played.Results[0].At
	for _, step := range turn.Steps {
		for n, i := range step.Attempts {
			// A retry may have been on its way when the user cancelled.
			late := over.Before(i.Began) || n == 0 && cancel.At.Before(i.Began)
			t.expect(!late, i.Exchange, "no request after the cancel", "one for step %d", step.Number)
		}
	}
	for _, call := range turn.ToolCalls {
		t.expectAt(mustIf(over.Before(call.At)), call.At.Before(cancel.At), call.Exchange, "no call after the cancel", "%s %s", call.Ref(), view.Excerpt(call.Args))
	}
}

func checkKeepsFinished(turn *view.Turn, cancel *sim.Interruption, t *tally) {
	last := turn.LastAttempt()
	if last == nil || turn.After == nil || len(turn.After.Steps) == 0 {
		return
	}
	next := turn.After.Steps[0].Attempts[0]
	for _, asked := range last.Calls {
		if call := asked.Outcome(); succeeded(asked) && call.Reply.At.Before(cancel.At) && len(followed(call)) > 0 {
			kept := slices.ContainsFunc(followed(call), func(p view.Part) bool { return strings.Contains(next.Text(), p.Nonce) })
			t.on(during(span{next.Began, next.Began}, asked, theRun{})).expect(kept, next.Exchange,
				view.Excerpt(followed(call)[0].Text)+", which "+asked.Ref()+" had returned", "a request without it")
		}
	}
}

// checkEndsRequest allows the whole next turn for the hang-up to arrive.
func checkEndsRequest(turn *view.Turn, cancel *sim.Interruption, t *tally) {
	held := strings.HasPrefix(cancel.Event, "step ") || cancel.Event == "summary"
	next := turn.After
	if !held || !heeded(turn) || next == nil || next.Played.Event != "" || len(next.Played.Results) == 0 {
		return
	}
	for _, i := range turn.Unfinished() {
		t.expect(i.Ended.Seq > 0 && i.Ended.Before(next.Played.Results[0].At), i.Exchange, "a hang-up after the cancel", "the request was still open when the next turn ended")
	}
}

var (
	neverRanWords = regexp.MustCompile(`(?i)\b(rejected|denied|declined|refused|(not|never|n't) (been )?(run|ran|executed?|started|sent))\b`)
	doubtWords    = regexp.MustCompile(`(?i)\b(may|might|whether|unknown|possibly)\b`)
)

func checkMayHaveRun(turn *view.Turn, cancel *sim.Interruption, t *tally) {
	for _, call := range turn.ToolCalls {
		asked := call.Cause
		if asked == nil || asked.Result == nil || !call.Ran() || call.Reply != nil && call.Reply.At.Before(cancel.At) {
			continue
		}
		told := asked.Added(asked.Result.AllText())
		t.expect(!neverRanWords.MatchString(told) || doubtWords.MatchString(told), asked.Next.Exchange, "a result that says that "+asked.Ref()+" may have run", "%s", view.Excerpt(told))
	}
}
