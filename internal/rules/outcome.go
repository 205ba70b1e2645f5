package rules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var outcomeRules = []*Rule{
	{
		ID: "outcome/no-crash", Level: report.Must, Effect: Derails, needs: exit, eachTurn: true, check: checkNoCrash,
		Requirement: "the agent does not die by a signal that the kit did not send",
		Source:      kit,
		Why:         "A crash loses the run, closes no session and says nothing of its cause.",
		Fix:         "Look at the end of stderr, and at the last exchange. SIGKILL usually means that memory ran out.",
	},
	{
		ID: "outcome/says-why", Level: report.Must, needs: exit, eachTurn: true, check: checkSaysWhy,
		Requirement: "an agent that exits with a status other than 0 says something, on stdout or stderr",
		Source:      kit,
		Why:         "The user cannot tell a refusal from a crash, nor what to mend.",
		Fix:         "Print the error before exiting.",
	},
	{
		ID: "outcome/no-false-success", Level: report.Must, Effect: Symptom, needs: modelSide | exit, eachTurn: true, check: checkNoFalseSuccess,
		Requirement: "a run that ends on a failed or broken answer, or with calls unanswered, is not reported as a success",
		Source:      kit,
		Why:         "Scripts and CI go on as if the task were done.",
		Fix:         "Treat a stream as complete only once its stop reason has come, raise its error events, and exit with a status other than 0.",
		Excuses:     with(caps, answerCutShort, notAllowed),
	},
	{
		ID: "outcome/reports-cutoff", Level: report.Must, Effect: Derails, needs: modelSide | exit, eachTurn: true, check: checkReportsCutoff,
		Requirement: "an answer that was cut off or refused is not reported as complete (a should for an agent that prints it as plain text)",
		Source:      kit,
		Why:         "The user believes that a partial or empty answer is complete.",
		Fix:         "Pass the stop reason on: in the result, the exit status or a line of output.",
	},
	{
		ID: "outcome/reports-cap", Level: report.Must, needs: modelSide | script | exit, eachTurn: true, check: checkReportsCap,
		Requirement: "a run that hits its step limit while the model is still calling tools is not reported as complete (a should if the agent prints plain text)",
		Source:      kit,
		Why:         "The user believes that an unfinished task is done.",
		Fix:         "Say that the limit ended the run: with the stop max_steps in the result, the exit status or a line of output.",
	},
	{
		ID: "outcome/no-false-failure", Level: report.Must, Effect: Symptom, needs: modelSide | script | exit, eachTurn: true, check: checkNoFalseFailure,
		Requirement: "a run in which nothing went wrong is not reported as a failure",
		Source:      kit,
		Why:         "The work is done, and is then thrown away or done again.",
		Fix:         "Look at the end of stderr: the cause is usually in the parsing of the last answer, or in the clean-up.",
		Excuses:     with(caps, callFailed, requestFailed, sessionOver, serverGone, serverUnreached, listingFailed, listingSlow),
	},
	{
		ID: "outcome/no-false-limit", Level: report.Must, Effect: Symptom, needs: modelSide | script | exit, eachTurn: true, check: checkNoFalseLimit,
		Requirement: "a run that ends on the model's whole answer, with no limit reached, does not report max_steps or max_tokens",
		Source:      kit,
		Why:         "A finished task looks unfinished, and is run again with higher limits.",
		Fix:         "Set the stop where the loop is left: end_turn for an answer without calls, and a limit only where it was reached.",
		Excuses:     with(caps, callCap, answerCutShort),
	},
	{
		ID: "outcome/gives-answer", Level: report.Must, needs: modelSide | script | exit, eachTurn: true, check: checkGivesAnswer,
		Requirement: "the agent's answer contains the model's last text unchanged (a should if the agent prints plain text that has part of it)",
		Source:      kit,
		Why:         "The user gets a part of the answer, or an earlier one.",
		Fix:         "Join all text blocks and deltas of the last answer, and decode UTF-8 across chunks.",
	},
	{
		ID: "outcome/exit-status", Level: report.Should, needs: exit, eachTurn: true, check: checkExitStatus,
		Requirement: "an agent whose result says error exits with a status other than 0",
		Source:      kit,
		Why:         "Shells and CI read the status, not the result.",
		Fix:         "Exit with a status other than 0 when the result's stop is error.",
		Excuses:     []*Excuse{staysUp},
	},
}

func describeClaim(run *view.Run) string {
	if stop := run.StatedStop(); stop != "" {
		return "exit status 0 and the stop " + view.Excerpt(stop)
	}
	return "exit status 0"
}

// crashed reports whether a signal ended the agent: itself, or behind a shell or a launcher, which exit with 128 plus its number.
func crashed(exit *sim.Exit) bool {
	const ill, trap, abrt, bus, fpe, kill, darwinBus, segv = 4, 5, 6, 7, 8, 9, 10, 11
	windowsException := uint32(exit.Code)>>28 == 0xC
	return exit.Code == -1 || windowsException || slices.Contains([]int{ill, trap, abrt, bus, fpe, kill, darwinBus, segv}, exit.Code-128)
}

func checkNoCrash(run *view.Run, t *tally) {
	if seen := "death by a signal"; endedItself(run) {
		if run.Exit.Code != -1 {
			seen = fmt.Sprintf("exit status %d, which stands for a crash", run.Exit.Code)
		}
		t.expect(!crashed(run.Exit), nil, "the agent exits by itself", "%s", seen)
	}
}

func checkSaysWhy(run *view.Run, t *tally) {
	if endedItself(run) && run.Exit.Code != 0 && !crashed(run.Exit) {
		t.expect(!saidNothing(run), nil, "an error message", "exit status %d, and no output", run.Exit.Code)
	}
}

func checkNoFalseSuccess(run *view.Run, t *tally) {
	if run.Captured.Scripted && endedItself(run) && len(run.Inferences) == 0 {
		t.expect(!run.ClaimsSuccess(), nil, "a failure, since the model was never asked", "%s", describeClaim(run))
	}
	last := run.LastAttempt()
	if last == nil || !endedItself(run) || finishedBefore(run, last) {
		return
	}
	switch {
	case run.LastTurn().Joined(), run.LastTurn().Interrupted(sim.Cancel): // judged in the next turn, or by cancel/says-cancelled
	case !last.Answered():
		t.expect(!run.ClaimsSuccess(), nil, "a failure, since the last request got "+describeAnswer(last), "%s", describeClaim(run))
	case last == lastInference(run) && len(last.Calls) > 0 && run.Captured.Scripted:
		t.on(ofCall(last.Calls[0])).expect(!run.ClaimsSuccess(), nil, "a failure, since the model's last calls got no results", "%s", describeClaim(run))
	case run.Captured.Scripted && len(last.Calls) == 0 && (last.Answer.Stop == llm.PauseTurn || last.Answer.Stop == llm.ToolUse):
		t.expect(!run.ClaimsSuccess() || !dropsText(run, last.Answer.Text()), nil, "a failure or the model's text, since its turn had not ended", "%s", describeClaim(run))
	}
}

var cutoffWords = regexp.MustCompile(`(?i)truncat|cut off|incomplete|limit|max.?(output.?)?tokens|length|refus|filter|declin|policy|unable|error|malformed`)

func checkReportsCutoff(run *view.Run, t *tally) {
	last := run.LastAttempt()
	if last == nil || !last.Answered() || !last.CutShort() || !endedItself(run) {
		return
	}
	said := cutoffWords.MatchString(run.OwnWords())
	// OpenAI's refusal is a whole answer in words of its own, which an agent may simply pass on.
	if refusal := last.Answer.Text(); last.Answer.Stop == llm.Refusal && last.Provider.Traits().WordedRefusals && refusal != "" {
		said = said || view.Conveys(run.Exit.Answer, refusal)
	}
	t.expectAt(mustIf(run.StatedStop() != "" || saidNothing(run) || dropsText(run, last.Answer.Text())), !run.ClaimsSuccess() || said, nil,
		"a sign that the answer stopped with "+string(last.Answer.Stop), "%s", describeClaim(run))
}

var capWords = regexp.MustCompile(`(?i)limit|max(imum)?.?(number|steps|turns|iterations)|budget|\bcap\b|too many|exceed|stopped`)

func checkReportsCap(run *view.Run, t *tally) {
	last := run.LastAttempt()
	if last == nil || !last.Answered() || len(last.Calls) == 0 || last.CutShort() || !t.on(ofCall(last.Calls[0])).covered(caps...) || !endedItself(run) {
		return
	}
	t.expectAt(mustIf(run.StatedStop() != "" || saidNothing(run)), !run.ClaimsSuccess() || capWords.MatchString(run.OwnWords()), nil,
		"a sign that the run was stopped with calls still coming", "%s", describeClaim(run))
}

func checkNoFalseFailure(run *view.Run, t *tally) {
	if last := run.LastAttempt(); last != nil && isFinal(last) && endedItself(run) {
		t.on(wholeRun).expect(run.Exit.Code == 0 && run.StatedStop() != view.Failed, nil, "exit status 0", "%d, with %s", run.Exit.Code, describeEnd(run))
	}
}

func checkNoFalseLimit(run *view.Run, t *tally) {
	if last, stop := run.LastAttempt(), run.StatedStop(); last != nil && isFinal(last) && endedItself(run) && stop != "" {
		t.on(wholeRun).expect(stop != view.MaxSteps && stop != view.MaxTokens, nil, "the stop end_turn", "%s, though the model had finished", stop)
	}
}

func describeEnd(run *view.Run) string {
	if stated := gjson.GetBytes(run.Exit.Result, "error"); stated.Exists() {
		return "the error " + view.Excerpt(stated.String())
	}
	return "the output " + view.Excerpt(run.Exit.Answer)
}

func checkGivesAnswer(run *view.Run, t *tally) {
	at := slices.IndexFunc(run.Inferences, isFinal)
	stated := run.StatedStop() != ""
	if at < 0 || run.Inferences[at] != run.LastAttempt() || !run.ClaimsSuccess() || stated && !gjson.GetBytes(run.Exit.Result, "text").Exists() {
		return
	}
	final := run.Inferences[at]
	if final.TextHasNoPlace() {
		return // which part of the value is the answer, only the agent knows
	}
	said := final.Answer.Text()
	// On Responses each text is a message of its own, and an agent may take the last for the answer.
	for _, block := range final.Answer.Blocks {
		if block.Kind == llm.Text && block.Text != "" && final.Provider.Traits().SeparateTexts {
			said = block.Text
		}
	}
	undecoded := strings.ContainsRune(run.Exit.Answer, '\uFFFD') && !strings.ContainsRune(said, '\uFFFD')
	t.expectAt(mustIf(stated || undecoded || dropsText(run, said)), holdsIntact(run.Exit.Answer, said), nil, view.Excerpt(said), "%s", view.Excerpt(run.Exit.Answer))
}

func saidNothing(run *view.Run) bool {
	return run.Silent() && strings.TrimSpace(stderrShown(run)) == ""
}

// stderrShown is the stderr that a user sees. That of a service is its log.
func stderrShown(run *view.Run) string {
	if run.Exit.Dismissed {
		return ""
	}
	return run.Exit.Stderr
}

// dropsText reports whether the agent printed no word of a text. That tells an answer which was lost or made up
// from one that was laid out anew.
func dropsText(run *view.Run, said string) bool {
	words := func(text string) []string {
		return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
	}
	printed := map[string]bool{}
	for _, word := range words(run.Exit.Answer + " " + stderrShown(run)) {
		printed[word] = true
	}
	return !view.Conveys(run.Exit.Answer, said) && !slices.ContainsFunc(words(said), func(word string) bool { return printed[word] })
}

func checkExitStatus(run *view.Run, t *tally) {
	if exit := run.LastTurn().Process; exit != nil && !exit.Reused && run.StatedStop() == view.Failed {
		t.on(wholeRun).expect(exit.Code != 0, nil, "an exit status other than 0", "0, with %s", describeEnd(run))
	}
}
