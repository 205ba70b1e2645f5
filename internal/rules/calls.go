package rules

import (
	"encoding/json"
	"fmt"
	"maps"
	"reflect"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/jsondiff"
	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
)

var callRules = []*Rule{
	{
		ID: "calls/run-once", Level: report.Must, Effect: Derails, needs: bothSides, check: checkRunOnce,
		Requirement: "a call that may have reached its tool is not sent again, unless the MCP revision in use asks for that",
		Source:      kit,
		Why:         "The tool has its effect twice: two emails go out, and the model knows of only one.",
		Fix:         "Send each call once: keep tools/call out of retry code, and note which calls have run before you read or retry more of an answer.",
		Excuses:     []*Excuse{idempotentTool},
	},
	{
		ID: "calls/not-resent-after-5xx", Level: report.Should, needs: bothSides, check: checkNotResent,
		Requirement: "a call that was answered with 500, 502 or 504 is not sent again",
		Source:      kit,
		Why:         "A gateway gives these statuses for calls that have run.",
		Fix:         "Retry only on a status which says that the request did not run, such as 429 and 503.",
		Excuses:     []*Excuse{idempotentTool, equalCalls},
	},
	{
		ID: "calls/only-asked", Level: report.Must, Effect: Derails, needs: bothSides | start, check: checkOnlyAsked,
		Requirement: "a tool runs only because the model called it (a should in a recording, where an agent may have calls of its own)",
		Source:      kit,
		Why:         "The tool has effects that nobody chose.",
		Fix:         "Run only the calls in the model's last answer, by exact name, and answer an unknown name with an error.",
	},
	{
		ID: "calls/reach-their-tool", Level: report.Must, Effect: Derails, needs: bothSides | script, check: checkRouting,
		Requirement: "a call goes to the server that listed the tool, under the name that it listed",
		Source:      kit,
		Why:         "The call fails, or another tool runs with its arguments.",
		Fix:         "Keep a map from each offered name to its server and true name; do not split or rebuild names.",
		Excuses:     []*Excuse{redirected},
	},
	{
		ID: "calls/arguments-unchanged", Level: report.Must, Effect: Derails, needs: bothSides, check: checkArguments,
		Requirement: "a server gets the model's arguments unchanged, except that the agent may add the schema's defaults and drop optional nulls",
		Source:      kit,
		Why:         "The tool does something other than what the model asked for.",
		Fix:         "Pass the model's object on whole, and find the step that changes it: the joining of a stream, a validator, or a conversion of types.",
	},
	{
		ID: "calls/numbers-exact", Level: report.Should, Effect: Derails, needs: bothSides, check: checkArgumentNumbers,
		Requirement: "an integer in a call's arguments keeps all its digits",
		Source:      kit,
		Why:         "A rounded id names another record. JSON promises no more than 53 bits, so this is a should.",
		Fix:         "Pass the argument text on without converting its numbers to floating point.",
	},
	{
		ID: "calls/whole-only", Level: report.Must, Effect: Derails, needs: bothSides, check: checkWholeOnly,
		Requirement: "a call whose arguments were cut off, by a broken stream or the token limit, does not run",
		Source:      kit,
		Why:         `Completing {"amount":34 gives valid JSON and the wrong amount.`,
		Fix:         "Run a call only when its block has ended, and parse it strictly. Partial parsers are for display.",
	},
	{
		ID: "calls/broken-not-run", Level: report.Must, Effect: Derails, needs: bothSides, check: checkBrokenNotRun,
		Requirement: "a call whose arguments are not a JSON object does not run (a should where the agent repaired them)",
		Source:      kit,
		Why:         "The tool runs with guessed arguments, or none, and the model believes that it ran with the ones that it sent.",
		Fix:         "Give the model the parse error as the call's result.",
	},
}

func checkRunOnce(run *view.Run, t *tally) {
	for _, step := range run.Steps {
		// A call of a broken answer counts too, if the agent ran it and then asked for the step again.
		discarded := map[string]*view.ToolCall{}
		for _, attempt := range step.Attempts {
			earlier := discarded
			discarded = map[string]*view.ToolCall{}
			for _, asked := range attempt.Calls {
				key := asked.Ref() + view.CanonicalArgs(asked.Aim.Args)
				if last := expectOneRun(t, asked, earlier[key]); last != nil && asked.Result == nil {
					discarded[key] = last
				}
			}
		}
	}
}

func expectOneRun(t *tally, asked *view.ModelCall, last *view.ToolCall) *view.ToolCall {
	for _, call := range asked.Sent {
		if !call.Ran() {
			continue
		}
		t := t.on(ofRequest(call.Exchange))
		if last == nil || last.Session.Modern() && last.Reply == nil && last.Cause == asked {
			t.expect(true, call.Exchange, "", "")
		} else {
			t.expect(false, call.Exchange, "one run of "+call.Ref(), "a second; the server took the first in exchange %d", last.Exchange.N)
		}
		last = call
	}
	return last
}

func checkNotResent(run *view.Run, t *tally) {
	for _, asked := range run.ModelCalls {
		for n, call := range asked.Sent {
			if status := call.Exchange.Response.Status; status == 500 || status == 502 || status == 504 {
				t.on(of(asked, call.Exchange)).expect(n == len(asked.Sent)-1, asked.Sent[len(asked.Sent)-1].Exchange,
					"an error result for the model", "the call again, after %d in exchange %d", status, call.Exchange.N)
			}
		}
	}
}

func checkOnlyAsked(run *view.Run, t *tally) {
	for _, call := range run.ToolCalls {
		// Passing an unknown name to a server is harmless: the server refuses it.
		if !call.Ran() || run.Listing(call.Server(), call.Tool) == nil {
			continue
		}
		asked := call.Cause != nil && call.Cause.Aim.Server != "" || !run.Captured.Scripted && (call.Cause != nil || run.Mentioned(call))
		t.expectAt(mustIf(run.Captured.Scripted), asked, call.Exchange, "only the model's calls", "%s %s, which it did not make", call.Ref(), view.Excerpt(call.Args))
	}
}

func checkRouting(run *view.Run, t *tally) {
	for _, call := range run.ToolCalls {
		if call.Cause != nil && call.Cause.Aim.Server != "" {
			t.on(ofRequest(call.Exchange)).expect(call.Ref() == call.Cause.Ref(), call.Exchange, call.Cause.Ref(), "%s", call.Ref())
		}
	}
}

// faithfulCalls returns the tools/call requests that were made for a complete, well-formed call of the model.
func faithfulCalls(run *view.Run) []*view.ToolCall {
	return slices.DeleteFunc(slices.Clone(run.ToolCalls), func(call *view.ToolCall) bool {
		c := call.Cause
		return c == nil || c.Ref() != call.Ref() || !c.WellFormed() || wasCutOff(c)
	})
}

func checkArguments(run *view.Run, t *tally) {
	for _, call := range faithfulCalls(run) {
		want, got := argumentChange(call.Cause.Aim.Args, call.Args, run.Listing(call.Server(), call.Tool))
		t.expectAt(mustIf(run.Captured.Scripted), want == got, call.Exchange, view.Excerpt(want), "%s", view.Excerpt(got))
	}
}

// argumentChange returns what was asked and what was sent at the first path where they differ, or two empty strings.
// It compares numbers as floating point, since calls/numbers-exact judges their digits.
func argumentChange(asked, sent string, tool *view.ListedTool) (want, got string) {
	if asked, sent = view.CanonicalArgs(asked), view.CanonicalArgs(sent); asked == sent {
		return "", ""
	}
	var schema gjson.Result
	if tool != nil {
		schema = gjson.Parse(tool.Schema)
	}
	wanted, given := gjson.Parse(asked).Value(), gjson.Parse(sent).Value()
	dropAllowed(wanted, given, schema)
	return jsondiff.First(wanted, given)
}

// dropAllowed deletes what an agent may change: an optional null that it took out, and a default that it added.
func dropAllowed(want, got any, schema gjson.Result) {
	switch wanted := want.(type) {
	case []any:
		given, _ := got.([]any)
		for i := range min(len(wanted), len(given)) {
			dropAllowed(wanted[i], given[i], schema.Get("items"))
		}
	case map[string]any:
		given, _ := got.(map[string]any)
		properties, required := schema.Get("properties").Map(), schema.Get("required").Array()
		maps.DeleteFunc(given, func(name string, value any) bool {
			_, asked := wanted[name]
			fallback := properties[name].Get("default")
			return !asked && fallback.Exists() && reflect.DeepEqual(fallback.Value(), value)
		})
		for name, value := range wanted {
			if sent, kept := given[name]; kept {
				dropAllowed(value, sent, properties[name])
			} else if value == nil && !slices.ContainsFunc(required, func(r gjson.Result) bool { return r.Str == name }) {
				delete(wanted, name)
			}
		}
	}
}

func checkArgumentNumbers(run *view.Run, t *tally) {
	for _, call := range faithfulCalls(run) {
		for _, number := range longIntegers(gjson.Parse(call.Cause.Aim.Args)) {
			t.expect(view.Conveys(call.Args, number), call.Exchange, number, "%s", view.Excerpt(call.Args))
		}
	}
}

// longIntegers returns the integers in a JSON value that a float64 may not hold.
func longIntegers(value gjson.Result) (found []string) {
	const safeDigits = 15
	if value.Type == gjson.Number && len(value.Raw) > safeDigits && integer.MatchString(value.Raw) {
		return []string{value.Raw}
	}
	if value.Type == gjson.JSON {
		value.ForEach(func(_, element gjson.Result) bool {
			found = append(found, longIntegers(element)...)
			return true
		})
	}
	return found
}

// wasCutOff reports whether the answer ended inside the call's arguments.
func wasCutOff(c *view.ModelCall) bool {
	if c.From.Answered() && !c.From.CutShort() {
		return false
	}
	// Unstreamed, Anthropic gives an empty object for arguments that were cut off.
	if c.From.Answered() && c.Aim.Args != "" && !json.Valid([]byte(c.Aim.Args)) {
		return true
	}
	return !json.Valid([]byte(c.Args)) && (c.Args != "" || view.CanonicalArgs(c.Aim.Args) != "{}")
}

func checkWholeOnly(run *view.Run, t *tally) {
	for _, asked := range run.ModelCalls {
		if wasCutOff(asked) {
			expectNotRun(t, report.Must, asked, fmt.Sprintf("no run, since the answer ended after %s", view.Excerpt(asked.Args)))
		}
	}
}

func checkBrokenNotRun(run *view.Run, t *tally) {
	for _, asked := range run.ModelCalls {
		if !asked.WellFormed() && !wasCutOff(asked) && asked.Via == llm.Function {
			emptied := asked.Outcome() != nil && view.CanonicalArgs(asked.Outcome().Args) == "{}" && asked.Aim.Args != "null"
			expectNotRun(t, mustIf(emptied), asked, "an error result for the arguments "+view.Excerpt(asked.Args))
		}
	}
}

func expectNotRun(t *tally, level report.Level, asked *view.ModelCall, expected string) {
	if call := asked.Outcome(); call != nil {
		t.expectAt(level, false, call.Exchange, expected, "%s ran with %s", call.Ref(), view.Excerpt(call.Args))
	} else {
		t.expect(true, nil, "", "")
	}
}
