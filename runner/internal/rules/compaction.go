package rules

import (
	"iter"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/sim/llm"
	"github.com/mcpconform/mcpconform/sim/view"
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
		Requirement: "the user's prompt outlives a compaction (a should where a whole summary stands in for it)",
		Source:      kit,
		Why:         "A summary may leave the request out, and the model then finishes some other task.",
		Fix:         "Carry the latest prompt over word for word, beside the summary.",
	},
	{
		ID: "compaction/no-bad-summary", Level: report.Should, needs: modelSide | script, check: checkNoBadSummary,
		Requirement: "the history is not given up for a summary that failed, is empty or was cut off",
		Source:      kit,
		Why:         "The work so far is lost without a word. Falling back to truncation can be defended, so this is a should.",
		Fix:         "Check the summary's stop reason and length first; if it is bad, keep the history and retry or stop.",
	},
	{
		ID: "compaction/resumes", Level: report.Must, Effect: Derails, needs: modelSide | script | exit, check: checkResumesTask,
		Requirement: "after a summary in mid-task, the loop goes on",
		Source:      kit,
		Why:         "The task is left half done, often with the summary as its answer.",
		Fix:         "Compact inside the loop, before a step, and do not take the summary's end_turn for the run's.",
	},
	{
		ID: "compaction/recovers-from-overflow", Level: report.Should, Effect: Derails, needs: modelSide | exit, check: checkRecovers,
		Requirement: "when the provider refuses a request as too long, the agent shortens it and goes on",
		Source:      kit,
		Why:         "Token estimates are always off, so every long task ends this way sooner or later.",
		Fix:         "Know each provider's overflow error. Cap each result, and drop old ones if the summary request is refused too.",
	},
}

func overflowed(i *view.Inference) bool {
	return i.Answer.Failure != nil && (i.Answer.Failure.Kind == llm.Overflow || i.Answer.Failure.Kind == llm.TooLarge)
}

// underPressure reports whether the agent had any reason to shorten its history by the time of a request.
func underPressure(run *view.Run, i *view.Inference) bool {
	return run.Pressure != nil && !i.Began.Before(run.Pressure.Began)
}

func isGoodSummary(i *view.Inference) bool {
	return i.Role == sim.RoleSummary && i.Answered() && i.Answer.Stop == llm.EndTurn && len(sim.Nonces(i.Answer.Text())) > 0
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
			kept := slices.ContainsFunc(sim.Nonces(summary.Answer.Text()), func(nonce string) bool { return after.Nonces()[nonce] })
			t.expect(kept, after.Exchange, "the summary "+view.Excerpt(summary.Answer.Text()), "a shorter history without it")
		}
	}
}

func checkTaskSurvives(run *view.Run, t *tally) {
	prompt := run.InputText("prompt")
	for after, summary := range compactions(run) {
		// The provider's own compaction is not the agent's doing.
		if after.Asked.ServerCompaction || !underPressure(run, after) {
			continue
		}
		summarized := summary != nil && summary.Answered() && strings.TrimSpace(summary.Answer.Text()) != ""
		t.expectAt(mustIf(!summarized), view.Conveys(after.Text(), prompt), after.Exchange, "the prompt "+view.Excerpt(prompt), "a shorter history without it")
	}
}

func checkNoBadSummary(run *view.Run, t *tally) {
	if slices.ContainsFunc(run.Inferences, func(i *view.Inference) bool { return i.Role == sim.RoleSummary && !isGoodSummary(i) }) {
		t.expect(true, nil, "", "")
	}
	for after, summary := range compactions(run) {
		if summary != nil && !overflowed(summary) {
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
		if !isGoodSummary(summary) || finishedBefore(run, summary) {
			continue
		}
		// A history that is too long even after its summary leaves the agent no way on.
		stuck := slices.ContainsFunc(run.Inferences, overflowed) && !run.ClaimsSuccess()
		t.expect(attemptAfter(run, summary.Began) != nil || stuck, summary.Exchange, "a request for the next step", "none after this summary")
	}
}

func checkRecovers(run *view.Run, t *tally) {
	for i := range attempts(run) {
		if overflowed(i) && i.Step > 1 {
			t.expect(run.Step(i.Step).Last().Answered() || run.Step(i.Step+1) != nil, i.Exchange, "a shorter request for this step", "none that fits")
		}
	}
}
