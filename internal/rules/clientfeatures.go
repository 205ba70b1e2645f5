package rules

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// These rules are for clients that serve roots, sampling or elicitation. No client has to.
var clientFeatureRules = []*Rule{
	{
		ID: "mcp/declares-served", Level: report.Must, needs: mcpSide, check: checkDeclaresServed,
		Requirement: "a client that serves roots, sampling or elicitation has declared that capability",
		Source:      spec(allRevisions, "client/roots, client/sampling and client/elicitation, #capabilities"),
		Why:         "Servers that keep to the protocol never use the feature, while a server that ignores the protocol can use it.",
		Fix:         "Declare a capability wherever its handler is set, and answer the other requests with error -32601.",
	},
	{
		ID: "mcp/refuses-undeclared-mode", Level: report.Must, needs: mcpSide, check: checkUndeclaredMode,
		Requirement: "a client that declared one mode of elicitation answers a request in the other with error -32602",
		Source:      spec(november2025, "client/elicitation#error-handling"),
		Why:         "The server treats any result as the user's answer, though the user was never asked in that way.",
		Fix:         "Compare the request's mode with the declared ones before calling the handler. No mode means form.",
	},
	{
		ID: "mcp/serves-a-mode", Level: report.Must, needs: mcpSide, check: checkServesAMode,
		Requirement: "a client that declares elicitation serves at least one of its modes, form or url",
		Source:      spec(since202511, "client/elicitation#capabilities"),
		Why:         "A tool that needs the user's answer fails, where it could have done without.",
		Fix:         `Declare elicitation only where a handler is set. With no user at hand, answer {"action":"cancel"}.`,
	},
	{
		ID: "mcp/no-mode-is-form", Level: report.Must, needs: mcpSide, check: checkNoModeIsForm,
		Requirement: `a client that answers an elicitation with "mode":"form" also answers it without a mode`,
		Source:      spec(since202511, "client/elicitation#elicitation-requests"),
		Why:         "Servers that were written before there were modes send none.",
		Fix:         "Treat a missing mode as form.",
	},
	{
		ID: "mcp/roots-are-files", Level: report.Must, needs: mcpSide, check: checkRootsAreFiles,
		Requirement: "the uri of a root begins with file://",
		Source:      spec(allRevisions, "client/roots#root"),
		Why:         "A server that validates the answer refuses the whole list.",
		Fix:         "Turn each path into a file URL, as pathToFileURL and Path.as_uri do.",
	},
	{
		ID: "mcp/announces-roots", Level: report.Must, needs: mcpSide | end, check: checkAnnouncesRoots,
		Requirement: "a client that declared roots.listChanged sends a notification when its roots change",
		Source:      spec(handshakeEra, "client/roots#root-list-changes"),
		Why:         "The server goes on working in folders that the user has left.",
		Fix:         "Send notifications/roots/list_changed to each server, or do not declare listChanged.",
	},
	{
		ID: "mcp/refuses-sampling-tools", Level: report.Must, needs: mcpSide, check: checkSamplingTools,
		Requirement: "a client that declared sampling without sampling.tools refuses a request with tools or toolChoice",
		Source:      spec(since202511, "schema#createmessagerequestparams"),
		Why:         "The model never sees the tools, and the server believes that it chose not to call them.",
		Fix:         "Answer such a request with an error, or pass the tools to the model and declare sampling.tools.",
	},
	{
		ID: "mcp/samples-by-tool-choice", Level: report.Must, needs: bothSides, check: checkSamplingToolChoice,
		Requirement: "a sampling request's toolChoice of required or none is passed on to the model",
		Source:      spec(since202511, "client/sampling#tool-choice-modes"),
		Why:         "A server relies on none to end its own tool loop, and on required to get a structured value.",
		Fix:         "Pass the mode on as the provider's tool choice.",
	},
	{
		ID: "mcp/samples-within-limit", Level: report.Must, needs: bothSides, check: checkSamplingLimit,
		Requirement: "for a sampling request, the model is asked for no more tokens than its maxTokens (a should before 2026-07-28)",
		Source:      spec(view.ModernRevision, "client/sampling#sampling-parameters"),
		Why:         "The user pays for an answer that is longer than the server can use.",
		Fix:         "Pass maxTokens on as the request's limit, in place of the agent's own.",
	},
}

// answered returns the questions of one method that got a result or an error, from a revision on.
func answered(run *view.Run, method, since string) []question {
	return slices.DeleteFunc(questions(run), func(q question) bool { return q.method != method || q.reply == nil || q.revision() < since })
}

func checkDeclaresServed(run *view.Run, t *tally) {
	for _, q := range questions(run) {
		if capability := capabilityOf[q.method]; capability != "" && q.reply != nil && q.knowsDeclaration() && !q.declared.Exists() {
			t.expect(!q.served(), q.reply.Exchange, "an error for "+q.method+", since "+capability+" was not declared", "the result %s", q.answer())
		}
	}
}

func checkUndeclaredMode(run *view.Run, t *tally) {
	for _, q := range answered(run, elicit, november2025) {
		if q.revision() == november2025 && q.declared.IsObject() && !q.declaresMode(q.mode()) {
			t.expect(q.failure.Get("code").Raw == "-32602", q.reply.Exchange, "error -32602 for the mode "+view.Excerpt(q.mode()), "%s", q.answer())
		}
	}
}

func checkServesAMode(run *view.Run, t *tally) {
	all := answered(run, elicit, november2025)
	for _, q := range all {
		if !q.declaresMode(q.mode()) || q.asked.Session.Modern() {
			continue
		}
		mayServe := func(mode string) bool {
			inMode := slices.DeleteFunc(slices.Clone(all), func(other question) bool { return other.asked.Session != q.asked.Session || other.mode() != mode })
			return q.declaresMode(mode) && (len(inMode) == 0 || slices.ContainsFunc(inMode, func(other question) bool { return !other.unknownMethod() }))
		}
		t.expect(mayServe("form") || mayServe("url"), q.reply.Exchange, "an answer in a mode that was declared", "method not found, for each of them")
	}
}

func checkNoModeIsForm(run *view.Run, t *tally) {
	all := questions(run)
	form := func(q question) string { return view.Canonical(q.params.Get("[message,requestedSchema]").Raw) }
	for n, q := range all {
		// Under 2026-07-28 a client refuses by not sending the call again.
		if q.method != elicit || q.params.Get("mode").Exists() || q.revision() < november2025 || q.reply == nil && !q.asked.Session.Modern() {
			continue
		}
		if slices.ContainsFunc(all[n:], func(later question) bool {
			return later.asked.Session == q.asked.Session && later.params.Get("mode").Str == "form" && form(later) == form(q) && later.result.Exists()
		}) {
			t.expect(q.result.Exists(), q.asked.Exchange, "a result for the form without a mode", "%s", cmp.Or(q.failure.Raw, "none"))
		}
	}
}

func checkRootsAreFiles(run *view.Run, t *tally) {
	for _, q := range answered(run, listRoots, "") {
		for _, root := range q.result.Get("roots").Array() {
			t.expect(strings.HasPrefix(root.Get("uri").Str, "file://"), q.reply.Exchange, "a uri that begins with file://", "%s", view.Excerpt(root.Raw))
		}
	}
}

func checkAnnouncesRoots(run *view.Run, t *tally) {
	uris := func(q question) (all []string) {
		for _, uri := range q.result.Get("roots.#.uri").Array() {
			all = append(all, uri.Str)
		}
		return slices.Compact(slices.Sorted(slices.Values(all)))
	}
	before := map[*view.Session]question{}
	for _, q := range answered(run, listRoots, "") {
		s := q.asked.Session
		if s.Modern() || !q.result.Exists() || !q.declared.Get("listChanged").Bool() {
			continue
		}
		// The notification travels by itself, so it may arrive after the new list.
		if earlier, asked := before[s]; asked && !slices.Equal(uris(earlier), uris(q)) {
			t.expect(sent(s.Messages, "notifications/roots/list_changed", earlier.asked.At) != nil, q.reply.Exchange,
				"notifications/roots/list_changed", "other roots than in exchange %d, and no notification", earlier.reply.Exchange.N)
		}
		before[s] = q
	}
}

func checkSamplingTools(run *view.Run, t *tally) {
	for _, q := range answered(run, sample, november2025) {
		if q.declared.IsObject() && !q.declared.Get("tools").Exists() && (q.params.Get("tools").Exists() || q.params.Get("toolChoice").Exists()) {
			t.expect(!q.result.Exists(), q.reply.Exchange, "an error, since sampling.tools was not declared", "the result %s", q.answer())
		}
	}
}

// blocks returns a sampling message's content, which is one block or a list of them.
func blocks(message gjson.Result, kind string) []gjson.Result {
	return slices.DeleteFunc(message.Get("content").Array(), func(block gjson.Result) bool { return block.Get("type").Str != kind })
}

// expectSampled checks the requests to the model that carry a server's sampling text. One of them has to fit,
// since a guardrail may get the same text. A client that samples elsewhere has none, and is not judged.
func expectSampled(run *view.Run, q question, expect func(ok bool, last *view.Inference), fits func(*view.Inference) bool) {
	texts := blocks(q.params.Get("messages.@reverse.0"), "text")
	if len(texts) == 0 || texts[0].Get("text").Str == "" || !q.result.Exists() {
		return
	}
	requests := slices.DeleteFunc(slices.Clone(run.Inferences), func(i *view.Inference) bool {
		return i.Role != sim.RoleSide || i.Unreadable != nil || i.Began.Before(q.asked.At) || q.reply.At.Before(i.Began) ||
			!strings.Contains(i.Asked.Text(), texts[0].Get("text").Str)
	})
	if len(requests) > 0 {
		expect(slices.ContainsFunc(requests, fits), requests[len(requests)-1])
	}
}

func checkSamplingToolChoice(run *view.Run, t *tally) {
	for _, q := range answered(run, sample, november2025) {
		mode := q.params.Get("toolChoice.mode").Str
		if !q.declared.Get("tools").Exists() || mode != "required" && mode != "none" {
			continue
		}
		expectSampled(run, q, func(ok bool, i *view.Inference) {
			t.expect(ok, i.Exchange, "the tool choice "+mode, "%s, with %d tools", cmp.Or(i.Asked.ToolChoice, "auto"), len(i.Asked.Tools))
		}, func(i *view.Inference) bool {
			if mode == "none" {
				return i.Asked.ToolChoice == "none" || len(i.Asked.Tools) == 0
			}
			// Some models cannot be forced, so a client may ask in words and check the answer.
			return i.Asked.ToolChoice == "required" || i.Asked.ToolChoice == "tool" || len(blocks(q.result, "tool_use")) > 0
		})
	}
}

func checkSamplingLimit(run *view.Run, t *tally) {
	for _, q := range answered(run, sample, "") {
		limit := q.params.Get("maxTokens")
		if limit.Int() <= 0 {
			continue
		}
		expectSampled(run, q, func(ok bool, i *view.Inference) {
			seen := "no limit"
			if i.Asked.MaxTokens > 0 {
				seen = "a limit of " + strconv.Itoa(i.Asked.MaxTokens)
			}
			t.expectAt(mustIf(q.asked.Session.Modern()), ok, i.Exchange, "a limit of at most "+limit.Raw+" tokens", "%s", seen)
		}, func(i *view.Inference) bool { return i.Asked.MaxTokens > 0 && int64(i.Asked.MaxTokens) <= limit.Int() })
	}
}
