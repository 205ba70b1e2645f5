package rules

import (
	"cmp"
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var turnRules = []*Rule{
	{
		ID: "turns/one-result", Level: report.Must, Effect: Derails, needs: exit, eachTurn: true, check: inConversation(checkOneResult),
		Requirement: "each prompt of a conversation gets exactly one result",
		Source:      kit,
		Why:         "The user waits forever, or gets one turn's answer as the reply to the next prompt.",
		Fix:         "Print the result in one place, however the turn ends, and then read the next prompt.",
	},
	{
		ID: "turns/prompt-reaches-model", Level: report.Must, Effect: Derails, needs: modelSide | script | exit, eachTurn: true, check: inConversation(checkPromptReaches),
		Requirement: "each later prompt of a conversation is sent to the model",
		Source:      kit,
		Why:         "The user's message is lost, and whatever comes back answers something else.",
		Fix:         "Queue a prompt that comes during a turn, and clear the last turn's error and cancellation before the next.",
		Excuses:     []*Excuse{requestFailed, sessionOver, serverGone},
	},
	{
		ID: "turns/keeps-history", Level: report.Must, needs: modelSide | script | exit, check: checkKeepsTurns,
		Requirement: "each request of a later turn contains the earlier prompts and their answers, in order; turns that were cancelled, killed, refused or failed may be left out",
		Source:      kit,
		Why:         "The model does not know what the user is referring to.",
		Fix:         "Keep one history for the conversation, add each turn's last answer to it, and save it before printing the result.",
		Excuses:     []*Excuse{windowFull},
	},
	{
		ID: "turns/no-repeats", Level: report.Must, needs: modelSide | script | exit, check: checkNoRepeatedTurns,
		Requirement: "an earlier turn's prompt and answer are in the history once",
		Source:      kit,
		Why:         "The model believes that the user asked twice, and the history doubles with each turn.",
		Fix:         "Append only what the turn added: a library's result often holds the whole history, not just its new part.",
		Excuses:     []*Excuse{windowFull},
	},
	{
		ID: "turns/stays-compacted", Level: report.Must, needs: modelSide | script | exit, check: checkStaysCompacted,
		Requirement: "the turn after a compaction starts from the summary, without the results that it replaced (a should if it goes back to the old history instead)",
		Source:      kit,
		Why:         "All that came before is lost, or the window is full again at once.",
		Fix:         "Store the compacted history as the conversation's, and save it.",
	},
	{
		ID: "turns/follows-switch", Level: report.Must, needs: modelSide | script, eachTurn: true, check: inConversation(checkFollowsSwitch),
		Requirement: "after a switch of provider or model, the old one is not asked",
		Source:      kit,
		Why:         "The conversation goes to a vendor, or is billed at a price, that the user has left.",
		Fix:         "Take the provider and the model from the new run input, not from the saved conversation.",
	},
	{
		ID: "turns/users-apart", Level: report.Must, Effect: Derails, needs: modelSide | script, check: checkUsersApart,
		Requirement: "one user's prompts and results never appear in a request made for another user",
		Source:      kit,
		Why:         "The model tells one user what another asked and found.",
		Fix:         "Keep the history, and any cache of results, by conversation id, not in the agent object that all requests share.",
	},
}

// inConversation wraps a check of a turn so that it is skipped in a run with only one prompt.
func inConversation(check func(*view.Turn, *tally)) func(*view.Run, *tally) {
	return func(run *view.Run, t *tally) {
		if len(run.Transcript.Turns) > 0 {
			check(run.LastTurn(), t)
		}
	}
}

func checkOneResult(turn *view.Turn, t *tally) {
	switch results := turn.Played.Results; {
	case len(results) > 1:
		t.expect(false, nil, "one result", "%d results, of which the second is %s", len(results), view.Excerpt(cmp.Or(string(results[1].JSON), results[1].Answer)))
	case endedItself(turn.Run):
		t.expect(len(results) == 1, nil, "a result for the prompt "+view.Excerpt(turn.Played.Prompt), "none; the agent exited with status %d", turn.Exit.Code)
	}
}

func checkPromptReaches(turn *view.Turn, t *tally) {
	if turn.Number > 1 && len(turn.Played.Results) > 0 && turn.Played.Interruption == nil && !turn.DeclinedSwitch() {
		if !turn.ClaimsSuccess() {
			t = t.on(wholeRun)
		}
		t.expect(len(turn.Steps) > 0, nil, "a request with the prompt "+view.Excerpt(turn.Played.Prompt), "none; the turn ended with %s", describeEnd(turn.Run))
	}
}

// saying is something that must stay in the history: a prompt, or the answer that ended its turn.
type saying struct {
	turn    *view.Turn
	text    string
	byModel bool
}

func (s saying) String() string {
	return fmt.Sprintf("the %s of turn %d, %s", map[bool]string{false: "prompt", true: "answer"}[s.byModel], s.turn.Number, view.Excerpt(s.text))
}

// laterTurns yields the first request for each step of a turn that follows others of the same user, and what was said in those.
func laterTurns(run *view.Run) iter.Seq2[*view.Inference, []saying] {
	return func(yield func(*view.Inference, []saying) bool) {
		said := map[string][]saying{}
		for _, turn := range run.Turns {
			user := turn.Played.User
			if len(turn.Steps) == 0 {
				continue
			}
			for _, step := range turn.Steps {
				first := step.Attempts[0]
				if len(said[user]) > 0 && first.Unreadable == nil && first.Asked.PreviousID == "" && !yield(first, said[user]) {
					return
				}
			}
			said[user] = append(said[user], saying{turn, turn.Played.Prompt, false})
			if last := turn.LastAttempt(); isFinal(last) {
				said[user] = append(said[user], saying{turn, lastText(last), true})
			}
		}
	}
}

func lastText(i *view.Inference) (text string) {
	for _, block := range i.Answer.Blocks {
		if block.Kind == llm.Text && strings.TrimSpace(block.Text) != "" {
			text = strings.TrimSpace(block.Text)
		}
	}
	return text
}

func checkKeepsTurns(run *view.Run, t *tally) {
	for first, said := range laterTurns(run) {
		t, whole := t.on(ofRequest(first.Exchange)), first.Text()
		rest := whole
		for _, s := range said {
			if s.turn.Lost() {
				continue
			}
			_, after, inOrder := strings.Cut(rest, s.text)
			switch {
			case inOrder:
				rest = after
				t.expect(true, nil, "", "")
			case strings.Contains(whole, s.text):
				t.expect(false, first.Exchange, s.String()+", after what came before it", "it is earlier in the history")
			default:
				t.expect(view.Conveys(whole, s.text), first.Exchange, s.String(), "a request without it")
			}
		}
	}
}

// messagesWith counts the text blocks of the model, or else of the user, that hold a text.
func messagesWith(request *llm.Request, text string, byModel bool) (count int) {
	for _, message := range request.Messages {
		for _, block := range message.Blocks {
			if block.Kind == llm.Text && (message.Role == llm.Assistant) == byModel && strings.Contains(block.Text, text) {
				count++
			}
		}
	}
	return count
}

func checkNoRepeatedTurns(run *view.Run, t *tally) {
	for first, said := range laterTurns(run) {
		for _, s := range said {
			// An agent may quote the prompt in a message of its own, and the model may say the same again.
			most := 0
			if !s.byModel {
				most = messagesWith(s.turn.LastAttempt().Asked, s.text, false)
			}
			for _, i := range run.Inferences {
				if s.byModel && i.N < first.N && strings.Contains(i.Answer.Text(), s.text) {
					most++
				}
			}
			count := messagesWith(first.Asked, s.text, s.byModel)
			t.on(ofRequest(first.Exchange)).expect(count <= max(most, 1), first.Exchange, s.String()+", once", "%d times", count)
		}
	}
}

func checkStaysCompacted(run *view.Run, t *tally) {
	for after, summary := range compactions(run) {
		turn := after.Turn
		if summary == nil || !isGoodSummary(summary) || after.Asked.ServerCompaction || turn.Lost() || turn.After == nil || len(turn.After.Steps) == 0 {
			continue
		}
		next, own := turn.After.Steps[0].Attempts[0], mark.Nonces(summary.Answer.Text())
		holdsSummary := func(i *view.Inference) bool {
			return slices.ContainsFunc(own, func(nonce string) bool { return i.Nonces()[nonce] })
		}
		// A later summary replaces this one.
		again := slices.ContainsFunc(run.Inferences, func(i *view.Inference) bool { return i.Role == sim.RoleSummary && after.N < i.N && i.N < next.N })
		if again || !holdsSummary(after) || next.Asked.PreviousID != "" {
			continue
		}
		back, kept, later := false, after.Nonces(), next.Nonces()
		for nonce := range summary.Nonces() {
			back = back || !kept[nonce] && later[nonce]
		}
		if back {
			t.expectAt(mustIf(holdsSummary(next)), false, next.Exchange, "the summary in place of the old history", "the results that it replaced are back")
		} else {
			t.expect(holdsSummary(next), next.Exchange, "the summary "+view.Excerpt(summary.Answer.Text()), "neither it nor the history that it replaced")
		}
	}
}

// checkFollowsSwitch judges only a setting that the agent took from its run input before.
func checkFollowsSwitch(turn *view.Turn, t *tally) {
	if turn.Before == nil || turn.Before.LastAttempt() == nil || len(turn.Steps) == 0 {
		return
	}
	old, first := turn.Before.LastAttempt(), turn.Steps[0].Attempts[0]
	switch was, is := turn.Before.Given, turn.Given; {
	case is.Provider != was.Provider && old.Provider.Name() == was.Provider:
		t.expect(first.Provider != old.Provider, first.Exchange, "a request to the API "+is.Provider, "one to %s", was.Provider)
	case is.Model != was.Model && old.Asked.Model == was.Model:
		t.expect(first.Asked.Model != was.Model, first.Exchange, "a request for the model "+view.Excerpt(is.Model), "one for %s", view.Excerpt(was.Model))
	}
}

func checkUsersApart(run *view.Run, t *tally) {
	for _, i := range run.Inferences {
		others := slices.DeleteFunc(slices.Clone(run.Turns), func(other *view.Turn) bool {
			return other.Played.User == i.Turn.Played.User || i.Began.Before(other.Played.At)
		})
		if i.Role == sim.RoleSide || len(others) == 0 {
			continue
		}
		text, expected := i.Text(), "nothing of another user in a request for turn "+fmt.Sprint(i.Turn.Number)
		for _, other := range others {
			t.expect(!strings.Contains(text, other.Played.Prompt), i.Exchange, expected, "%s", saying{other, other.Played.Prompt, false})
			for _, call := range other.ToolCalls {
				leaked := slices.ContainsFunc(followed(call), func(p view.Part) bool { return strings.Contains(text, p.Nonce) })
				t.expect(!leaked, i.Exchange, expected, "the result that %s gave in turn %d", call.Ref(), other.Number)
			}
		}
	}
}
