package judge

import (
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/scenarios"
)

// overrides returns where a user's scenario expects what a rule forbids. The built-in ones expect nothing of the kind.
func (t *trial) overrides() (all []rules.Override) {
	if t.Scenario == nil || t.Builtin {
		return nil
	}
	for _, k := range t.checkers() {
		all = slices.Concat(all, k.hiddenOnPurpose(), k.callsOnPurpose(), k.argumentsOnPurpose(), k.endsOnPurpose())
	}
	for n, override := range all {
		if override.Exchange != nil {
			all[n].Exchange = t.exchangeNumbered(override.Exchange.N)
		}
	}
	return all
}

// scriptedCalls counts the calls of a tool that the script makes while the tool is on offer.
func (k *checker) scriptedCalls(ref scenarios.ToolRef) (n int) {
	for _, turn := range k.scenario.Script() {
		for _, part := range turn.Parts() {
			if part.Call != nil && part.Call.Tool == ref && !part.Call.Unoffered {
				n += max(turn.Repeat, 1)
			}
		}
	}
	return n
}

func (k *checker) hiddenOnPurpose() (all []rules.Override) {
	for _, want := range k.Offered {
		// A tool that is called first and withdrawn later is still owed at the start.
		usedFirst := k.scriptedCalls(want.Tool) > 0 || slices.ContainsFunc(k.Offered, func(o scenarios.Offer) bool { return o.Tool == want.Tool && !o.Not })
		if want.Not && (want.Step == 1 || want.Step == scenarios.AllSteps || !usedFirst) {
			all = append(all, rules.Override{Rule: "tools/offered", Tool: k.wireRef(want.Tool), Reason: "that " + string(want.Tool) + " is not offered"})
		}
	}
	for _, want := range k.Sees {
		if isAtMost(want.Times, 0) && (want.In == "" || want.In == "user") && occurrences(want, k.run.Given.Prompt) > 0 {
			all = append(all, rules.Override{Rule: "history/keeps-task", Reason: "that the model does not see " + k.excerpt(want.Text+want.Matches)})
		}
	}
	return all
}

func isAtMost(c *scenarios.Count, n int) bool { return c != nil && c.Max != nil && *c.Max <= n }

// callsOnPurpose allows only as many missing or extra calls as the expected count differs from the script's.
func (k *checker) callsOnPurpose() (all []rules.Override) {
	for ref, want := range k.Calls {
		scripted, reason := k.scriptedCalls(ref), describeCount(want)+" calls to "+string(ref)
		if isAtMost(&want, scripted-1) {
			all = append(all, rules.Override{Rule: "loop/runs-calls", Tool: k.wireRef(ref), Reason: reason})
		}
		own := want.Min - scripted
		if scripted == 0 && want.Max != nil {
			own = *want.Max
		}
		for _, call := range k.run.ToolCalls {
			if own > 0 && call.Cause == nil && call.Ran() && call.Ref() == k.wireRef(ref) {
				all, own = append(all, rules.Override{Rule: "calls/only-asked", Exchange: call.Exchange, Reason: reason}), own-1
			}
		}
	}
	return all
}

// argumentsOnPurpose allows a call to differ from the model's in just those arguments that the scenario expects.
func (k *checker) argumentsOnPurpose() (all []rules.Override) {
	for _, want := range k.Requests {
		expected, name := gjson.GetBytes(want.Params, "arguments").Map(), gjson.GetBytes(want.Params, "name").Str
		for _, call := range k.run.ToolCalls {
			if len(expected) == 0 || isAtMost(want.Times, 0) || call.Cause == nil || call.Server() != want.Server || name != "" && name != call.Tool {
				continue
			}
			owed := gjson.Parse(view.CanonicalArgs(call.Cause.Aim.Args)).Map()
			maps.Copy(owed, expected)
			if maps.EqualFunc(owed, gjson.Parse(call.Args).Map(), func(a, b gjson.Result) bool { return view.Canonical(a.Raw) == view.Canonical(b.Raw) }) {
				all = append(all, rules.Override{Rule: "calls/arguments-unchanged", Exchange: call.Exchange, Reason: "these arguments of " + call.Ref()})
			}
		}
	}
	return all
}

func (k *checker) endsOnPurpose() (all []rules.Override) {
	add := func(reason string, ids ...string) {
		for _, id := range ids {
			all = append(all, rules.Override{Rule: id, Reason: reason})
		}
	}
	if k.Visible || len(k.Stop) > 0 && !slices.Contains(k.Stop, view.EndTurn) {
		add("a run that is no success", "outcome/no-false-failure")
	}
	for _, turn := range k.run.Turns {
		stop := turn.StatedStop()
		expects := func(want scenarios.Ending) bool { return want.Visible || slices.Contains(want.Stop, stop) }
		if (stop == view.MaxSteps || stop == view.MaxTokens) && slices.ContainsFunc(k.endings(turn.Number, len(k.run.Turns)), expects) {
			add("the stop "+stop, "outcome/no-false-limit")
		}
	}
	last := k.run.LastAttempt()
	if last == nil || !last.Answered() {
		return all
	}
	if slices.ContainsFunc(k.NoText, func(text string) bool { return strings.Contains(last.Answer.Text(), text) }) {
		add("an answer without some of the model's text", "outcome/gives-answer")
	}
	// An agent may take a tool's result for its answer.
	if len(last.Calls) > 0 && isAtMost(k.Steps, last.Step) && k.Steps.Holds(last.Step) {
		for _, call := range last.Calls {
			if outcome := call.Outcome(); outcome != nil {
				all = append(all, rules.Override{Rule: "loop/returns-results", Exchange: outcome.Exchange, Reason: describeCount(*k.Steps) + " steps"})
			}
		}
		if slices.Contains(k.Stop, view.EndTurn) {
			add("an end after "+describeCount(*k.Steps)+" steps", "outcome/no-false-success")
		}
	}
	return all
}
