package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var failureRules = []*Rule{
	{
		ID: "results/error-flagged", Level: report.Should, needs: bothSides, check: checkErrorFlagged,
		Requirement: "on Anthropic's API, a tool's failure has is_error",
		Source:      Source{"provider", "Anthropic's tool_result has is_error for a tool's failure"},
		Why:         "Unless the text says so, the model cannot tell that the call failed.",
		Fix:         "Copy isError to is_error, and set it for JSON-RPC errors too.",
		Excuses:     unseenResult,
	},
	{
		ID: "results/error-worded", Level: report.Note, needs: bothSides, check: checkErrorWorded,
		Requirement: "on APIs without is_error, a failed call's result says that it failed: in words, with Gemini's error key or with Bedrock's status",
		Source:      kit,
		Why:         "Unless the text says so, the model cannot tell that the call failed.",
		Fix:         `Start the result with "Error: ".`,
		Excuses:     []*Excuse{resultPruned},
	},
	{
		ID: "results/error-text", Level: report.Should, needs: bothSides | script, check: checkErrorText,
		Requirement: "the model gets the message of a tool's failure",
		Source:      spec("2025-11-25 and later", "server/tools#error-handling"),
		Why:         "The message says what to change. Without it, the model repeats the call.",
		Fix:         "Pass on the content of an isError result, and the message of a JSON-RPC error.",
		Excuses:     with(unseenResult, longResult),
	},
	{
		ID: "results/no-false-success", Level: report.Must, needs: bothSides, check: checkNoFalseResult,
		Requirement: "a call that failed or never ran does not get an empty result, or one such as OK (a should for other text that hides the failure)",
		Source:      kit,
		Why:         "The model reports work as done that never was.",
		Fix:         "Turn every transport error, timeout and JSON-RPC error into an error result.",
		Excuses:     []*Excuse{answerGarbled},
	},
	{
		ID: "results/no-false-error", Level: report.Must, needs: bothSides, check: checkNoFalseError,
		Requirement: "a tool's plain success is not flagged as an error",
		Source:      kit,
		Why:         "The model runs the tool again, or gives up.",
		Fix:         "Set the flag from that call's isError alone, not from its text or a sibling's failure.",
		Excuses:     []*Excuse{answerLost, answerLate, resultRefused},
	},
	{
		ID: "results/no-stack-traces", Level: report.Should, needs: bothSides, check: checkNoStackTraces,
		Requirement: "a result does not contain the agent's own stack trace",
		Source:      kit,
		Why:         "It sends local paths to the provider, and buries the message.",
		Fix:         "Give the model only the error's message.",
	},
}

func checkErrorFlagged(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		if call.Failed && asked.Next.Provider.Traits().ErrorFlag {
			t.on(ofCall(asked)).expect(asked.Result.IsError, asked.Next.Exchange, "is_error: true on the result of "+asked.Ref(), "no flag on %s", view.Excerpt(asked.Told()))
		}
	}
}

func checkErrorWorded(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		if call.Failed && !asked.Next.Provider.Traits().ErrorFlag {
			t.on(ofCall(asked)).expect(asked.ToldOfFailure(), asked.Next.Exchange, "a word such as Error", "%s", view.Excerpt(asked.Told()))
		}
	}
}

func checkErrorText(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		if parts := followed(call); call.Failed && len(parts) > 0 {
			expectDelivered(t, asked, slices.ContainsFunc(parts, asked.Delivered), parts[0])
		}
	}
}

// blankResult matches what is left of a result when a failure was swallowed.
var blankResult = regexp.MustCompile(`(?i)^[\W_]*(|ok|done|success(ful(ly)?)?|null|nil|none|undefined|true|no (output|content|result)|empty|content)[\W_]*$`)

func checkNoFalseResult(run *view.Run, t *tally) {
	for _, asked := range run.ModelCalls {
		call := asked.Outcome()
		if asked.Result == nil || asked.Aim.Server == "" && !run.Captured.Scripted || asked.Next.Role != sim.RoleStep {
			continue
		}
		var failure string
		switch {
		case call == nil && asked.Aim.Server == "":
			continue
		case call == nil:
			failure = "never ran"
		case call.Reply == nil:
			failure = "was never answered"
		case call.Failed && slices.ContainsFunc(call.Parts, func(p view.Part) bool { return !blankResult.MatchString(p.Text) }):
			failure = "failed"
		default:
			continue
		}
		text := asked.Result.AllText()
		blank := !asked.Result.IsError && blankResult.MatchString(text)
		// With a nonce it is a server's result, which an equal call may share.
		invented := run.Captured.Scripted && (call == nil || call.Reply == nil) && !asked.ToldOfFailure() && len(mark.Nonces(text)) == 0
		t.on(ofCall(asked)).expectAt(mustIf(blank), !blank && !invented || asked.ShowsImage(), asked.Next.Exchange,
			"an error result, since "+asked.Ref()+" "+failure, "%s", view.Excerpt(text))
	}
}

func checkNoFalseError(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		if !call.Failed && slices.ContainsFunc(followed(call), asked.Delivered) {
			t.on(ofCall(asked)).expect(!asked.Result.IsError, asked.Next.Exchange, "no error flag on the result of "+asked.Ref(), "is_error: true")
		}
	}
}

var stackFrame = regexp.MustCompile(`\bat [^\n]{0,200}[/\\][\w.-]+\.[cm]?[jt]s:\d+:\d+|File \\?"[^"]+\.py\\?", line \d+|\.go:\d+ \+0x[0-9a-f]+`)

func checkNoStackTraces(run *view.Run, t *tally) {
	for _, asked := range run.ModelCalls {
		call := asked.Outcome()
		if asked.Result == nil || asked.Aim.Server == "" && !run.Captured.Scripted || call != nil && call.Reply != nil && !call.Failed {
			continue
		}
		frame := stackFrame.FindString(asked.Told())
		fromServer := call != nil && slices.ContainsFunc(call.Parts, func(p view.Part) bool { return strings.Contains(p.Text, frame) })
		t.expect(frame == "" || fromServer, asked.Next.Exchange, "the error's message", "a stack trace: %s", view.Excerpt(frame))
	}
}
