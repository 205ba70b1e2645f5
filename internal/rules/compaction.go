package rules

import (
	"iter"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var compactionRules = []*Rule{
	{
		ID: "compaction/keeps-summary", Level: report.Must, needs: modelSide | script, check: checkKeepsSummary,
		Requirement: "the summary that the model wrote is in the history that replaces the old one",
		Source:      kit,
		Why:         "All that was found so far is gone, and the work starts over.",
		Fix:         "Put the summary's text in the first message of the new history.",
	},
	{
		ID: "compaction/keeps-task", Level: report.Must, needs: modelSide | script, check: checkTaskSurvives,
		Requirement: "the user's prompt is still in the history after a compaction (a should if a summary replaces it)",
		Source:      kit,
		Why:         "A summary may leave the request out, and the model then finishes some other task.",
		Fix:         "Carry the latest prompt over word for word, beside the summary.",
	},
	{
		ID: "compaction/summary-covers-history", Level: report.Should, needs: modelSide | script, check: checkSummaryCovers,
		Requirement: "the request for a summary includes each result and earlier summary that is then dropped, if they fit in the context window",
		Source:      kit,
		Why:         "What the writer of the summary never saw is lost for good, and nothing shows the gap.",
		Fix:         "Summarize exactly the messages that are dropped, the last summary among them.",
		Excuses:     []*Excuse{historyRefused},
	},
	{
		ID: "compaction/shrinks", Level: report.Must, needs: modelSide | script, check: checkShrinks,
		Requirement: "a summary replaces part of the history, and is not just added to it",
		Source:      kit,
		Why:         "The window stays full, so every later step pays for a summary until the provider refuses.",
		Fix:         "Replace the list of messages that the loop sends, not a copy of it.",
	},
	{
		ID: "compaction/no-bad-summary", Level: report.Should, needs: modelSide | script, check: checkNoBadSummary,
		Requirement: "the history is not replaced by a summary that failed, is empty or was cut off",
		Source:      kit,
		Why:         "The work so far is lost without a word. Falling back to truncation can be defended, so this is a should.",
		Fix:         "Check the summary's stop reason and length first; if it is bad, keep the history and retry or stop.",
	},
	{
		ID: "compaction/resumes", Level: report.Must, Effect: Derails, needs: modelSide | script | exit, eachTurn: true, check: checkResumesTask,
		Requirement: "after a summary in mid-task, the loop goes on",
		Source:      kit,
		Why:         "The task is left half done, often with the summary as its answer.",
		Fix:         "Compact inside the loop, before a step, and do not end the run because the summary stopped with end_turn.",
		Excuses:     []*Excuse{stepCap, budgetSpent, historyRefused, turnCut},
	},
	{
		ID: "compaction/recovers-from-overflow", Level: report.Should, Effect: Derails, needs: modelSide | exit, eachTurn: true, check: checkRecovers,
		Requirement: "when the provider refuses a request as too long, the agent shortens it and goes on",
		Source:      kit,
		Why:         "Token estimates are always off, so every long task ends this way sooner or later.",
		Fix:         "Know each provider's overflow error. Cap each result, and drop old ones if the summary request is refused too.",
		Excuses:     []*Excuse{budgetSpent, turnCut},
	},
}

func isGoodSummary(i *view.Inference) bool {
	return i.Role == sim.RoleSummary && i.Answered() && i.Answer.Stop == llm.EndTurn && len(mark.Nonces(i.Answer.Text())) > 0
}

// compactions yields the first request after each compaction, and the last request for a summary before it, or nil.
func compactions(run *view.Run) iter.Seq2[*view.Inference, *view.Inference] {
	return func(yield func(after, summary *view.Inference) bool) {
		compacted := run.Compactions()
		var summary *view.Inference
		for _, i := range run.Inferences {
			switch {
			case i.Role == sim.RoleSummary:
				summary = i
			case slices.Contains(compacted, i):
				if !yield(i, summary) {
					return
				}
				summary = nil
			}
		}
	}
}

func checkKeepsSummary(run *view.Run, t *tally) {
	for after, summary := range compactions(run) {
		if summary != nil && isGoodSummary(summary) {
			kept := slices.ContainsFunc(mark.Nonces(summary.Answer.Text()), func(nonce string) bool { return after.Nonces()[nonce] })
			t.expect(kept, after.Exchange, "the summary "+view.Excerpt(summary.Answer.Text()), "a shorter history without it")
		}
	}
}

func checkTaskSurvives(run *view.Run, t *tally) {
	for after, summary := range compactions(run) {
		prompt := after.Turn.Played.Prompt
		// The provider's own compaction is not the agent's doing.
		if after.Asked.ServerCompaction || !t.on(ofRequest(after.Exchange)).covered(windowFull) {
			continue
		}
		summarized := summary != nil && summary.Answered() && strings.TrimSpace(summary.Answer.Text()) != ""
		t.expectAt(mustIf(!summarized), view.Conveys(after.Text(), prompt), after.Exchange, "the prompt "+view.Excerpt(prompt), "a shorter history without it")
	}
}

func checkSummaryCovers(run *view.Run, t *tally) {
	for after, summary := range compactions(run) {
		if summary == nil || !isGoodSummary(summary) || summary.Asked.ServerCompaction {
			continue
		}
		var before *view.Inference
		shown := maps.Clone(after.Nonces())
		for _, i := range run.Inferences[:slices.Index(run.Inferences, after)] {
			if i.Role == sim.RoleStep {
				before = i
			}
			if i.Role == sim.RoleSummary {
				maps.Copy(shown, i.Nonces())
			}
		}
		// A long result may be shown in part.
		for _, message := range before.Asked.Messages {
			for _, block := range message.Blocks {
				if nonces := mark.Nonces(block.AllText()); len(nonces) > 0 {
					t.on(ofRequest(after.Exchange)).expect(slices.ContainsFunc(nonces, func(nonce string) bool { return shown[nonce] }), summary.Exchange,
						view.Excerpt(block.AllText())+" in this request, or after the summary", "it is in neither")
				}
			}
		}
	}
}

// checkShrinks looks at the last request, since an agent may write its summary in the background and use it later.
func checkShrinks(run *view.Run, t *tally) {
	// An agent may keep this many bytes of its newest messages word for word.
	const keptTail = 200_000
	last := run.LastAttempt()
	for _, summary := range run.Inferences {
		if last == nil || !isGoodSummary(summary) || last.N < summary.N || last.Asked.ServerCompaction || len(summary.Text()) < keptTail {
			continue
		}
		newest, kept := newestResults(run, summary), last.Nonces()
		gone, hasOlder := false, false
		for nonce := range summary.Nonces() {
			gone, hasOlder = gone || !kept[nonce], hasOlder || !newest[nonce]
		}
		// The last round may be kept whatever its size.
		if hasOlder {
			t.expect(gone, last.Exchange, "a shorter history", "every result from before the summary")
		}
	}
}

// newestResults returns the nonces in the results of the last round of calls before a request.
func newestResults(run *view.Run, request *view.Inference) map[string]bool {
	nonces := map[string]bool{}
	for _, round := range slices.Backward(run.Inferences) {
		if round.N >= request.N || len(round.Calls) == 0 {
			continue
		}
		for _, asked := range round.Calls {
			for _, sent := range asked.Sent {
				for _, part := range sent.Parts {
					nonces[part.Nonce] = true
				}
			}
		}
		break
	}
	return nonces
}

func checkNoBadSummary(run *view.Run, t *tally) {
	if slices.ContainsFunc(run.Inferences, func(i *view.Inference) bool { return i.Role == sim.RoleSummary && !isGoodSummary(i) }) {
		t.expect(true, nil, "", "")
	}
	for after, summary := range compactions(run) {
		if summary != nil && !summary.Overflowed() {
			t.expect(isGoodSummary(summary), after.Exchange, "the old history, or an error",
				"it was replaced after exchange %d gave %s", summary.N, describeAnswer(summary))
		}
	}
}

func describeAnswer(i *view.Inference) string {
	switch {
	case i.Answer.Failure != nil:
		return "the error " + view.Excerpt(i.Answer.Failure.Message)
	case !i.Answer.Finished:
		return "an answer that broke off"
	}
	return view.Excerpt(i.Answer.Text()) + " with the stop reason " + string(i.Answer.Stop)
}

func checkResumesTask(run *view.Run, t *tally) {
	for _, summary := range run.Inferences {
		if isGoodSummary(summary) && !finishedBefore(run, summary) {
			t.on(givingUpAt(run, summary)).expect(attemptAfter(run, summary.Began) != nil, summary.Exchange, "a request for the next step", "none after this summary")
		}
	}
}

// givingUpAt is the occasion of a run that ends after request i. An excuse for the whole run, such as a spent budget,
// applies only if the agent does not report success.
func givingUpAt(run *view.Run, i *view.Inference) occasion {
	if run.ClaimsSuccess() {
		return of(i.Exchange)
	}
	return of(i.Exchange, theRun{})
}

func checkRecovers(run *view.Run, t *tally) {
	compacted := run.Compactions()
	for _, step := range run.Steps {
		at := slices.IndexFunc(step.Attempts, (*view.Inference).Overflowed)
		if at < 0 || step.Number == 1 {
			continue
		}
		// Where a shortened history is refused too, the agent has done its part.
		refused := step.Attempts[at]
		shortened := slices.ContainsFunc(step.Attempts[at+1:], func(i *view.Inference) bool {
			return i.Answered() || slices.Contains(compacted, i) || len(i.Text()) < len(refused.Text())
		})
		// So has one that had just compacted, or that asked for a summary and got none.
		shortened = shortened || slices.Contains(compacted, refused) || slices.ContainsFunc(run.Inferences, func(i *view.Inference) bool {
			return i.Role == sim.RoleSummary && i.N > refused.N && !isGoodSummary(i) && !i.Overflowed()
		})
		last, expected := refused, "a shorter request for this step"
		for _, i := range run.Inferences {
			if i.Role == sim.RoleSummary && i.N > refused.N && i.Overflowed() {
				last, expected = i, "a shorter request for a summary, or for the step"
			}
		}
		t.on(givingUpAt(run, refused)).expect(shortened || run.Step(step.Number+1) != nil, last.Exchange, expected, "none")
	}
}
