package rules

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
)

var providerSDKs = Source{"provider", "the retry policy of Anthropic's and OpenAI's own SDKs"}

var retryRules = []*Rule{
	{
		ID: "retries/transient", Level: report.Should, Effect: Derails, needs: modelSide | exit, eachTurn: true, check: checkTransientRetried,
		Requirement: "a request that is answered with a rate limit or a server error is tried again",
		Source:      providerSDKs,
		Why:         "Such answers are routine, and one of them ends a long run.",
		Fix:         "Retry 408, 409, 429 and 5xx (529 too) a few times, with a growing wait.",
		Excuses:     []*Excuse{turnCut},
	},
	{
		ID: "retries/wait-as-told", Level: report.Should, needs: modelSide | timing, check: checkWaitsAsTold,
		Requirement: "a retry waits as long as the provider says (Retry-After, or Gemini's retryDelay), up to a minute",
		Source:      providerSDKs,
		Why:         "An early retry is refused too, and uses up the attempts.",
		Fix:         "Read the header on every status, in seconds, milliseconds or as a date.",
	},
	{
		ID: "retries/back-off", Level: report.Should, needs: modelSide | timing, check: checkBacksOff,
		Requirement: "repeated retries have a pause between them",
		Source:      providerSDKs,
		Why:         "The attempts are spent in a moment, on a service that is already overloaded.",
		Fix:         "Wait half a second, and double it each time.",
	},
	{
		ID: "retries/not-permanent", Level: report.Should, needs: modelSide, check: checkPermanentNotRetried,
		Requirement: "a request that no retry can cure, such as a 400, a 401 or a spent quota, is not sent more than three times",
		Source:      providerSDKs,
		Why:         "The user waits for an error that was certain at the first attempt.",
		Fix:         "Choose by status, and for 429 by the error's code.",
	},
	{
		ID: "retries/no-day-long-wait", Level: report.Should, Effect: Derails, needs: modelSide | exit, eachTurn: true, check: checkNoDayLongWait,
		Requirement: "an agent that is told to retry in an hour or more ends the run instead of waiting",
		Source:      kit,
		Why:         "The run looks hung, and its user never learns that the quota is spent.",
		Fix:         "Set a longest wait, and fail with the provider's message when Retry-After is beyond it.",
	},
	{
		ID: "retries/same-history", Level: report.Should, needs: modelSide, check: checkSameHistory,
		Requirement: "a retry after an HTTP error does not duplicate messages in the history",
		Source:      kit,
		Why:         "The model reads its task or a result twice, and may act on it twice.",
		Fix:         "Append to the history before the retry loop, not inside it.",
	},
	{
		ID: "retries/bounded", Level: report.Must, Effect: Derails, needs: modelSide, check: checkRetriesBounded,
		Requirement: "a step is given up after at most 50 attempts",
		Source:      kit,
		Why:         "A headless run never ends, and never says why.",
		Fix:         "Count the attempts, of every kind of failure, in one place.",
	},
}

const mostAttempts = 50

func isTransient(failure *llm.Failure) bool {
	return failure != nil && (failure.Kind == llm.RateLimit || failure.Kind == llm.Server || failure.Kind == llm.Overloaded || failure.Kind == llm.Timeout)
}

// isPermanent reports whether a request failed in a way that a retry cannot fix.
func isPermanent(i *view.Inference) bool {
	status, failure := i.Response.Status, i.Answer.Failure
	return status >= 400 && status != http.StatusConflict && failure != nil && !isTransient(failure)
}

// retryAfter returns the least wait that an answer asks for.
func retryAfter(i *view.Inference) time.Duration {
	if failure := i.Answer.Failure; failure != nil && failure.Wait > 0 {
		return failure.Wait
	}
	header := i.Response.Header
	if milliseconds, err := strconv.ParseFloat(header.Get("Retry-After-Ms"), 64); err == nil {
		return time.Duration(milliseconds * float64(time.Millisecond))
	}
	if seconds, err := strconv.ParseFloat(header.Get("Retry-After"), 64); err == nil {
		return time.Duration(seconds * float64(time.Second))
	}
	until, err := http.ParseTime(header.Get("Retry-After"))
	now, dateErr := http.ParseTime(header.Get("Date"))
	if err != nil || dateErr != nil {
		return 0
	}
	// Both dates are whole seconds.
	return until.Sub(now) - time.Second
}

func checkTransientRetried(run *view.Run, t *tally) {
	for _, step := range run.Steps {
		first := step.Attempts[0]
		if first.Response.Status >= 400 && isTransient(first.Answer.Failure) && retryAfter(first) <= time.Minute &&
			first.Response.Header.Get("X-Should-Retry") != "false" && (endedItself(run) || len(step.Attempts) > 1) {
			t.on(of(first.Exchange)).expect(len(step.Attempts) > 1, first.Exchange, "another attempt", "the run ended on this %d", first.Response.Status)
		}
	}
}

func checkWaitsAsTold(run *view.Run, t *tally) {
	for _, step := range run.Steps {
		for n, retry := range step.Attempts[1:] {
			failed := step.Attempts[n]
			if told := retryAfter(failed); told > 0 && told <= time.Minute && failed.Response.Status >= 400 {
				// A jitter of a tenth is common, and harmless.
				waited := retry.Began.Time - failed.Began.Time
				t.expect(waited >= told*9/10-timerSlack, retry.Exchange, fmt.Sprintf("a wait of %v", told), "%v", waited.Round(time.Millisecond))
			}
		}
	}
}

func checkBacksOff(run *view.Run, t *tally) {
	const retries, leastInAll = 2, 60 * time.Millisecond
	for _, step := range run.Steps {
		if len(step.Attempts) <= retries {
			continue
		}
		untold := true
		for _, failed := range step.Attempts[:retries] {
			header := failed.Response.Header
			untold = untold && isTransient(failed.Answer.Failure) && failed.Answer.Failure.Wait == 0 && header.Get("Retry-After") == "" && header.Get("Retry-After-Ms") == ""
		}
		if last := step.Attempts[retries]; untold {
			took := last.Began.Time - step.Attempts[0].Began.Time
			t.expect(took >= leastInAll, last.Exchange, "a growing pause", "%d retries within %v", retries, took.Round(time.Millisecond))
		}
	}
}

func checkPermanentNotRetried(run *view.Run, t *tally) {
	const tolerated = 3
	for _, step := range run.Steps {
		same := 0
		for n, attempt := range step.Attempts {
			if !isPermanent(attempt) {
				same = 0
				continue
			}
			if n > 0 && !bytes.Equal(attempt.Request.Body.Bytes(), step.Attempts[n-1].Request.Body.Bytes()) {
				same = 0
			}
			same++
			t.expect(same <= tolerated, attempt.Exchange, "an end to the run, or a changed request", "the same request for the %dth time after %s", same, describeAnswer(attempt))
		}
	}
}

func checkNoDayLongWait(run *view.Run, t *tally) {
	if last := lastInference(run); last != nil && last.Response.Status >= 400 && retryAfter(last) >= time.Hour {
		t.expect(endedItself(run), last.Exchange, "an end to the run", "the agent was still waiting at the time limit")
	}
}

func checkSameHistory(run *view.Run, t *tally) {
	for _, step := range run.Steps {
		for n, retry := range step.Attempts[1:] {
			failed := step.Attempts[n]
			if failed.Response.Status < 400 || !isTransient(failed.Answer.Failure) || retry.Unreadable != nil || failed.Unreadable != nil {
				continue
			}
			was := countTexts(failed.Asked)
			var doubled []string
			for text, count := range countTexts(retry.Asked) {
				if was[text] > 0 && count > was[text] {
					doubled = append(doubled, text)
				}
			}
			slices.Sort(doubled)
			t.expect(len(doubled) == 0, retry.Exchange, "the same history", "one more of %s", view.Excerpt(strings.Join(doubled, ", ")))
		}
	}
}

func countTexts(request *llm.Request) map[string]int {
	counts := map[string]int{}
	for _, message := range request.Messages {
		for _, block := range message.Blocks {
			if text := block.AllText(); text != "" {
				counts[text]++
			}
		}
	}
	return counts
}

func checkRetriesBounded(run *view.Run, t *tally) {
	for _, step := range run.Steps {
		if n := len(step.Attempts); n > 1 {
			t.expect(n <= mostAttempts, step.Attempts[min(n-1, mostAttempts)].Exchange, fmt.Sprintf("at most %d attempts", mostAttempts), "%d at step %d", n, step.Number)
		}
	}
}
