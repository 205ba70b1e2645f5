package rules

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var historyRules = []*Rule{
	{
		ID: "history/keeps-task", Level: report.Must, needs: modelSide | script, eachTurn: true, check: checkKeepsTask,
		Requirement: "until the history is compacted, every request holds the user's prompt",
		Source:      kit,
		Why:         "The model no longer knows what it was asked.",
		Fix:         "Append to one list of messages, and send all of it.",
		Excuses:     []*Excuse{windowFull},
	},
	{
		ID: "history/keeps-results", Level: report.Must, needs: bothSides | script, check: checkKeepsResults,
		Requirement: "a tool's result stays in the history while the context window has room (a should once it is more than three steps old, or from a turn that has finished)",
		Source:      kit,
		Why:         "The model forgets what it found and calls again, and each change to the history breaks the prompt cache.",
		Fix:         "Append only. Shorten the history when the token count calls for it, not by a count of messages.",
		Excuses:     []*Excuse{windowFull, longResult},
		Doubts:      []*Excuse{earlierTurn},
	},
	{
		ID: "history/keeps-calls", Level: report.Should, needs: modelSide, check: checkKeepsCalls,
		Requirement: "a well-formed call goes back to the model with its own name and arguments",
		Source:      kit,
		Why:         "The model learns from its history, and copies the changed name or arguments.",
		Fix:         "Store the answer as it came, and change a copy for the server.",
	},
	{
		ID: "history/keeps-text", Level: report.Should, needs: modelSide, check: checkKeepsText,
		Requirement: "text that the model wrote along with its calls stays in the history unchanged",
		Source:      kit,
		Why:         "The model loses its own plan, and states it again at every step.",
		Fix:         "Store the whole answer, not only its calls.",
		Excuses:     []*Excuse{windowFull},
	},
	{
		ID: "history/keeps-thinking-in-place", Level: report.Should, needs: modelSide, check: checkThinkingInPlace,
		Requirement: "Anthropic's thinking blocks keep their positions among the calls when they are sent back",
		Source:      Source{"provider", "Anthropic's documentation says that a turn's thinking blocks may not be rearranged"},
		Why:         "The provider may refuse the turn as modified.",
		Fix:         "Keep a turn as one list of blocks, not as its thinking, its text and its calls.",
	},
	{
		ID: "history/no-broken-attempt", Level: report.Must, needs: modelSide, eachTurn: true, check: checkNoBrokenAttempt,
		Requirement: "the text of a broken answer is not joined to that of its retry",
		Source:      kit,
		Why:         "The history and the user get a sentence that starts twice.",
		Fix:         "Collect the text in a new buffer for each attempt.",
	},
	{
		ID: "history/no-phantom-calls", Level: report.Must, needs: modelSide | script, check: checkNoPhantomCalls,
		Requirement: "the history holds no more calls than the model made (a should where the extra call names a tool of the agent's own)",
		Source:      kit,
		Why:         "The model sees work that it never asked for, or the same work twice.",
		Fix:         "Append each answer once, and key a stream's fragments by the one id or index that they carry.",
	},
}

func checkKeepsTask(run *view.Run, t *tally) {
	tasks := map[int]string{0: run.Given.Prompt}
	for i := range attempts(run) {
		if _, begun := tasks[i.Note.Conversation]; !begun {
			tasks[i.Note.Conversation] = taskOf(i, run.Given.Prompt)
		}
		if prompt := tasks[i.Note.Conversation]; prompt != "" && i.Asked.PreviousID == "" {
			t.on(ofRequest(i.Exchange)).expect(holdsIntact(i.Text(), prompt), i.Exchange, "the prompt "+view.Excerpt(prompt), "a request without it")
		}
	}
}

// taskOf returns what another agent was first asked: the user's prompt if it was given that, or else its opening message.
func taskOf(first *view.Inference, prompt string) string {
	if holdsIntact(first.Text(), prompt) {
		return prompt
	}
	if messages := first.Asked.Messages; len(messages) > 0 {
		if at := slices.IndexFunc(messages[0].Blocks, func(b llm.Block) bool { return b.Kind == llm.Text }); at >= 0 {
			return messages[0].Blocks[at].Text
		}
	}
	return ""
}

func checkKeepsResults(run *view.Run, t *tally) {
	const recentSteps = 3
	given := map[*view.Inference][]*view.ModelCall{}
	for asked, call := range answers(run) {
		if slices.ContainsFunc(followed(call), asked.Delivered) {
			given[asked.Next] = append(given[asked.Next], asked)
		}
	}
	held := map[view.Conversation][]*view.ModelCall{}
	for i := range attempts(run) {
		present, own := i.Nonces(), i.Conversation
		held[own] = slices.DeleteFunc(held[own], func(asked *view.ModelCall) bool {
			if turn := asked.Next.Turn; turn != i.Turn && turn.Interrupted(sim.Kill) {
				return true // a killed turn may be lost
			}
			kept := slices.ContainsFunc(asked.Outcome().Parts, func(p view.Part) bool { return present[p.Nonce] })
			// Count only the first result that is kept. Counting them all would take quadratic time.
			if !kept || t.Answer == NotExercised {
				t.on(during(span{i.Began, i.Began}, asked, theRun{})).expectAt(mustIf(i.Step-asked.From.Step <= recentSteps), kept, i.Exchange,
					fmt.Sprintf("the result of %s from step %d", asked.Ref(), asked.From.Step), "it is gone")
			}
			return !kept
		})
		held[own] = append(held[own], given[i]...)
	}
}

func checkKeepsCalls(run *view.Run, t *tally) {
	for _, asked := range run.ModelCalls {
		if asked.Replayed == nil || asked.Outcome() == nil || !asked.WellFormed() || wasCutOff(asked) || len(asked.Args) > longPart {
			continue
		}
		want, got := argumentChange(asked.Args, asked.Replayed.Args, run.Listing(asked.Aim.Server, asked.Aim.Tool))
		want, got = asked.Name+" "+want, asked.Replayed.Name+" "+got
		t.expect(want == got, asked.Next.Exchange, view.Excerpt(strings.TrimSpace(want)), "%s", view.Excerpt(strings.TrimSpace(got)))
	}
}

// replayOf returns the request in which an answer with calls first came back, or nil.
func replayOf(i *view.Inference) *view.Inference {
	if len(i.Calls) == 0 || !i.Answered() || i.Calls[0].Replayed == nil || i.Calls[0].Next.Role != sim.RoleStep {
		return nil
	}
	return i.Calls[0].Next
}

func checkKeepsText(run *view.Run, t *tally) {
	for i := range attempts(run) {
		next := replayOf(i)
		for _, block := range i.Answer.Blocks {
			if next != nil && block.Kind == llm.Text && strings.TrimSpace(block.Text) != "" {
				t.on(ofRequest(next.Exchange)).expect(holdsIntact(next.Text(), block.Text), next.Exchange, view.Excerpt(block.Text), "an assistant turn without that text")
			}
		}
	}
}

func checkThinkingInPlace(run *view.Run, t *tally) {
	for i := range attempts(run) {
		next := replayOf(i)
		if next == nil || !i.Provider.Traits().ThinkingInPlace {
			continue
		}
		var replayed []llm.Block
		for _, message := range next.Asked.Messages {
			replayed = append(replayed, message.Blocks...)
		}
		came, back := callsAfterThinking(i.Answer.Blocks), callsAfterThinking(replayed)
		for _, block := range i.Answer.Blocks {
			if count, kept := back[block.Signature]; kept && block.Kind == llm.Thinking {
				t.expect(count == came[block.Signature], next.Exchange,
					fmt.Sprintf("%d calls after the thinking %s", came[block.Signature], view.Excerpt(block.Text)), "%d", count)
			}
		}
	}
}

// callsAfterThinking counts the calls that follow each thinking block, by its signature.
func callsAfterThinking(blocks []llm.Block) map[string]int {
	counts, calls := map[string]int{}, 0
	for _, block := range slices.Backward(blocks) {
		if block.Kind == llm.Call {
			calls++
		}
		if block.Kind == llm.Thinking {
			counts[block.Signature] = calls
		}
	}
	return counts
}

func checkNoBrokenAttempt(run *view.Run, t *tally) {
	for _, step := range run.Steps {
		whole := step.Last()
		for _, broken := range step.Attempts {
			fragment := broken.Answer.Text()
			if broken.Answered() || !whole.Answered() || fragment == "" || whole.Answer.Text() == "" {
				continue
			}
			joined := fragment + whole.Answer.Text()
			if next := attemptAfter(run, whole.Began); next != nil {
				t.expect(!strings.Contains(next.Text(), joined), next.Exchange, view.Excerpt(whole.Answer.Text()), "%s", view.Excerpt(joined))
			}
			// Plain output may be a stream, in which the fragment was printed as it came.
			if run.StatedStop() != "" {
				t.expect(!strings.Contains(run.Exit.Answer, joined), nil, view.Excerpt(whole.Answer.Text()), "the answer %s", view.Excerpt(run.Exit.Answer))
			}
		}
	}
}

func checkNoPhantomCalls(run *view.Run, t *tally) {
	var made map[string]int
	for _, i := range run.Inferences {
		if i.Role == sim.RoleStep && i.Unreadable == nil {
			replayed := callsByName(i.Asked)
			// The first request shows what the agent began with.
			if made == nil {
				made = replayed
			}
			for name, count := range replayed {
				if count > made[name] && total(replayed) > total(made) {
					t.expectAt(mustIf(made[name] > 0 || name == ""), false, i.Exchange,
						fmt.Sprintf("at most %d calls in the history", total(made)), "%d", total(replayed))
					return
				}
			}
			t.expect(true, nil, "", "")
		}
		for _, call := range i.Sent.Calls() {
			if made == nil {
				made = map[string]int{}
			}
			made[call.Name]++
		}
	}
}

func callsByName(request *llm.Request) map[string]int {
	counts := map[string]int{}
	for _, message := range request.Messages {
		for n := range message.Blocks {
			if block := &message.Blocks[n]; block.Kind == llm.Call {
				counts[block.Name]++
			}
		}
	}
	return counts
}

func total(counts map[string]int) (sum int) {
	for _, count := range counts {
		sum += count
	}
	return sum
}
