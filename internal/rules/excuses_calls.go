package rules

import (
	"slices"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/view"
)

// This file holds the excuses that come from the model's calls and their results.

var callExcuses = []*Excuse{equalCalls, sharedRun, siblingFailed, siblingSlow, callFailed, oddCall, longResult, resultRefused, gaveUpOnResult}

// unseenResult are the excuses for a result that the server sent and the model did not get.
var unseenResult = []*Excuse{answerLost, answerLate, resultPruned, turnCut}

// longPart is the size above which an agent may cut a result, or put it in a file.
const longPart = 4 << 10

var (
	equalCalls = &Excuse{
		Name: "equal-calls", Scope: CallScope,
		Cause: "the model made two identical calls in one answer, so the kit cannot tell their requests apart",
		find:  forEqualCalls(func([]*view.ModelCall) bool { return true }),
	}
	sharedRun = &Excuse{
		Name: "shared-run", Scope: CallScope,
		Cause: "the model made two identical calls in one answer, and the agent may run the tool once for both",
		find: forEqualCalls(func(equal []*view.ModelCall) bool {
			return slices.ContainsFunc(equal, func(asked *view.ModelCall) bool { return asked.Outcome() != nil })
		}),
	}
	siblingFailed = &Excuse{
		Name: "sibling-failed", Scope: AnswerScope,
		Cause: "another call of the same answer failed or was invalid, which may stop the rest",
		find: forAnswers(func(run *view.Run, i *view.Inference) bool {
			return len(i.Calls) > 1 && slices.ContainsFunc(i.Calls, func(asked *view.ModelCall) bool {
				if len(asked.Sent) == 0 {
					return !isValidCall(run, asked)
				}
				call := asked.Outcome()
				return call == nil || call.Reply == nil || call.Failed || timedOut(run, call.Message)
			})
		}),
	}
	siblingSlow = &Excuse{
		Name: "sibling-slow", Scope: CallScope,
		Cause: "another call of the same answer took over a second, and may be what the agent waited for",
		find: func(run *view.Run, g *grants) {
			slow := map[*view.Inference][]*view.ModelCall{}
			for _, asked := range run.ModelCalls {
				if slices.ContainsFunc(asked.Sent, func(call *view.ToolCall) bool {
					return run.ChallengeOf(call.Exchange) == nil && (call.Reply == nil || call.Reply.At.Time-call.At.Time > patience(run))
				}) {
					slow[asked.From] = append(slow[asked.From], asked)
				}
			}
			forCalls(func(_ *view.Run, asked *view.ModelCall) bool {
				return slices.ContainsFunc(slow[asked.From], func(other *view.ModelCall) bool { return other != asked })
			})(run, g)
		},
	}
	callFailed = &Excuse{
		Name: "call-failed", Scope: CallScope,
		Cause: "a call did not succeed, which an agent may want its user to know",
		find:  forCalls(func(_ *view.Run, asked *view.ModelCall) bool { return asked.From.Answered() && !succeeded(asked) }),
	}
	oddCall = &Excuse{
		Name: "odd-call", Scope: CallScope,
		Cause: "the call has no id of its own, or an empty text for its arguments, which real providers rarely send",
		find: func(run *view.Run, g *grants) {
			uses := map[string]int{}
			for _, asked := range run.ModelCalls {
				uses[asked.ID]++
			}
			forCalls(func(_ *view.Run, asked *view.ModelCall) bool {
				return asked.ID == "" || uses[asked.ID] > 1 || asked.Args == "" && !asked.From.Provider.Traits().ObjectArgs
			})(run, g)
		},
	}
	longResult = &Excuse{
		Name: "long-result", Scope: CallScope,
		Cause: "the result has over 4 KiB, and an agent may cut it or put it in a file",
		find:  forResults(func(_ *view.Run, _ *view.ModelCall, call *view.ToolCall) bool { return textSize(call) > longPart }),
	}
	resultRefused = &Excuse{
		Name: "result-refused", Scope: CallScope,
		Cause: "the result is not short plain text (an image, for example), so the agent may reject it, and it told the model that the call failed",
		find: forResults(func(run *view.Run, asked *view.ModelCall, call *view.ToolCall) bool {
			return moreThanText(run, call) && asked.ToldOfFailure()
		}),
	}
	gaveUpOnResult = &Excuse{
		Name: "gave-up", Scope: AnswerScope,
		Cause: "the agent stopped without reporting success, after a failed tools/list or a result that is not short plain text",
		find: forAnswers(func(run *view.Run, i *view.Inference) bool {
			if i != lastInference(i.Turn.Run) || i.Turn.ClaimsSuccess() {
				return false
			}
			return slices.ContainsFunc(i.Calls, func(asked *view.ModelCall) bool { return succeeded(asked) && moreThanText(run, asked.Outcome()) }) ||
				slices.ContainsFunc(run.Messages, func(m *view.Message) bool {
					return m.Method == "tools/list" && i.Began.Before(m.At) && (m.Exchange.Note.Fault.Harmful() || timedOut(run, m))
				})
		}),
	}
)

func forEqualCalls(holds func([]*view.ModelCall) bool) func(*view.Run, *grants) {
	return func(run *view.Run, g *grants) {
		for _, i := range run.Inferences {
			groups := map[[2]string][]*view.ModelCall{}
			for _, asked := range i.Calls {
				key := [2]string{asked.Ref(), view.CanonicalArgs(asked.Aim.Args)}
				groups[key] = append(groups[key], asked)
			}
			for _, equal := range groups {
				if len(equal) > 1 && holds(equal) {
					for _, asked := range equal {
						g.give(asked, i.Exchange)
					}
				}
			}
		}
	}
}

func textSize(call *view.ToolCall) (size int) {
	for _, part := range call.Parts {
		if part.Kind != "image" && part.Kind != "audio" {
			size += len(part.Text)
		}
	}
	return size
}

// moreThanText reports whether a result is anything but short plain text: it has an outputSchema or an image, say, or is long.
func moreThanText(run *view.Run, call *view.ToolCall) bool {
	tool := run.Listing(call.Server(), call.Tool)
	validated := tool != nil && gjson.Get(tool.Raw, "outputSchema").Exists()
	other := slices.ContainsFunc(call.Parts, func(p view.Part) bool { return p.Kind != "text" && p.Kind != "structured" })
	resultType := gjson.Get(call.Reply.Result, "resultType").Str
	return validated || other || textSize(call) > longPart || call.Exchange.Note.Fault.Kind == stubfault.Raw || resultType != "" && resultType != "complete"
}
