package rules

import (
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var messageRules = []*Rule{
	{
		ID: "mcp/valid-jsonrpc", Level: report.Must, Effect: Derails, needs: mcpSide, check: checkJSONRPC,
		Requirement: "every message is one JSON-RPC 2.0 object in UTF-8, and on stdio one line",
		Source:      spec(allRevisions, "basic/index#messages"),
		Why:         "A server refuses what it cannot parse, or drops it in silence.",
		Fix:         `Send compact JSON with "jsonrpc":"2.0", and leave params out where there are none.`,
		Excuses:     []*Excuse{redirected},
	},
	{
		ID: "mcp/ids-legal", Level: report.Must, Effect: Derails, needs: mcpSide, check: checkIDsLegal,
		Requirement: "a request's id is a string or an integer, and a notification has none",
		Source:      spec(allRevisions, "basic/index#requests"),
		Why:         "A request without an id is never answered, and a notification with one is refused as an unknown method.",
		Fix:         "Send requests and notifications through separate functions.",
	},
	{
		ID: "mcp/ids-unique", Level: report.Must, Effect: Derails, needs: mcpSide, check: checkIDsUnique,
		Requirement: "a request id is not used twice in a session (from 2026-07-28: while it is unanswered)",
		Source:      spec(allRevisions, "basic/index#requests"),
		Why:         "Two requests with one id can get each other's answers, and a cancellation hits both.",
		Fix:         "Take ids from one counter for each connection, under a lock.",
		Excuses:     []*Excuse{sharedConnection},
	},
	{
		ID: "mcp/no-batches", Level: report.Must, Effect: Derails, needs: mcpSide, check: checkNoBatches,
		Requirement: "messages are not sent in JSON-RPC batches (2025-03-26 allows batches, except for initialize)",
		Source:      spec(since202506, "basic/transports; 2025-03-26, basic/lifecycle#initialization"),
		Why:         "Batching was removed, so servers refuse a JSON array.",
		Fix:         "Send each message by itself.",
	},
	{
		ID: "mcp/meta-keys-legal", Level: report.Must, needs: mcpSide, check: checkMetaKeys,
		Requirement: "each key of _meta is a valid name, with an optional prefix such as com.example/",
		Source:      spec(since202506, "basic/index#meta"),
		Why:         "A server that validates its input refuses the request.",
		Fix:         "Use keys like com.example/trace-id, which begin and end with a letter or digit.",
	},
	{
		ID: "mcp/progress-token-legal", Level: report.Must, needs: mcpSide, check: checkProgressTokens,
		Requirement: "a progress token is a string or an integer, and unique among running requests",
		Source:      spec(allRevisions, "basic/utilities/progress#progress-flow"),
		Why:         "One call's progress is attributed to another.",
		Fix:         "Use the request's id as its token.",
		Excuses:     []*Excuse{sharedConnection},
	},
	{
		ID: "mcp/call-well-formed", Level: report.Must, Effect: Derails, needs: mcpSide, check: checkCallShape,
		Requirement: "tools/call has a string name, and its arguments, if present, are an object",
		Source:      spec(allRevisions, "schema#calltoolrequest"),
		Why:         "The server refuses the call.",
		Fix:         "Parse the model's argument text, and send {} for nothing.",
	},
	{
		ID: "mcp/sends-arguments", Level: report.Should, needs: mcpSide, check: checkArgumentsPresent,
		Requirement: "tools/call has an arguments object even when it is empty",
		Source:      kit,
		Why:         "The member is optional, but servers that validate it against the tool's schema refuse the call without it.",
		Fix:         `Send "arguments":{}; in Go, look for omitempty on the map.`,
	},
}

func checkJSONRPC(run *view.Run, t *tally) {
	for _, m := range run.Messages {
		if !m.FromAgent || m.Exchange.Request.Method == "POST" && !isEndpoint(m.Exchange) {
			continue
		}
		flaw := ""
		switch {
		case m.Malformed:
			flaw = "not a JSON object"
		case !utf8.ValidString(m.Raw):
			flaw = "not UTF-8"
		case m.Version != "2.0":
			flaw = `no "jsonrpc":"2.0"`
		case m.Method == "" && !m.IsResponse():
			flaw = "neither a method, a result nor an error"
		case m.Params != "" && !strings.HasPrefix(m.Params, "{"):
			flaw = "params is not an object"
		}
		t.on(ofRequest(m.Exchange)).expect(flaw == "", m.Exchange, "a JSON-RPC 2.0 message", "%s: %s", flaw, view.Excerpt(m.Raw))
	}
}

var integer = regexp.MustCompile(`^-?\d+$`)

func isStringOrInteger(value string) bool {
	return strings.HasPrefix(value, `"`) || integer.MatchString(view.Canonical(value))
}

func checkIDsLegal(run *view.Run, t *tally) {
	for m := range agentMessages(run.Messages) {
		switch {
		case strings.HasPrefix(m.Method, "notifications/"):
			t.expect(m.ID == "", m.Exchange, "no id on "+m.Method, "id %s", m.ID)
		case m.Method != "":
			t.expect(isStringOrInteger(m.ID), m.Exchange, "a string or an integer as the id of "+m.Method, "%s", view.Excerpt(m.ID))
		}
	}
}

func checkIDsUnique(run *view.Run, t *tally) {
	for _, s := range run.Sessions {
		t := t.on(of(s))
		used := map[string]*view.Message{}
		for m := range agentMessages(s.Messages) {
			// A request that the server never took may be sent again as it was.
			if !m.IsRequest() || m.Refused() || m.Probes() && !s.Modern() {
				continue
			}
			id := view.Canonical(m.ID)
			earlier := used[id]
			used[id] = m
			if earlier == nil || s.Modern() && !runningAt(earlier, m.At) || earlier.Exchange.Ending == sim.Reset {
				t.expect(true, m.Exchange, "", "")
				continue
			}
			t.expect(false, m.Exchange, "a new id", "id %s, as in exchange %d", m.ID, earlier.Exchange.N)
		}
	}
}

func runningAt(request *view.Message, at sim.Moment) bool {
	if request.Reply != nil {
		return at.Before(request.Reply.At)
	}
	return at.Before(request.Exchange.Ended)
}

func checkNoBatches(run *view.Run, t *tally) {
	for m := range agentMessages(run.Messages) {
		// 2024-11-05 does not speak of batches.
		if revision := m.Session.Revision; revision >= "2025-06-18" || m.Method == "initialize" && (revision == "" || revision >= "2025-03-26") {
			t.expect(!m.Batched, m.Exchange, "one message", "a batch that holds %s", m.Label())
		}
	}
}

var metaKey = regexp.MustCompile(`^([A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?(\.[A-Za-z]([A-Za-z0-9-]*[A-Za-z0-9])?)*/)?([A-Za-z0-9]([\w.-]*[A-Za-z0-9])?)?$`)

func checkMetaKeys(run *view.Run, t *tally) {
	for m := range agentMessages(run.Messages) {
		if meta := gjson.Get(m.Params, "_meta"); meta.IsObject() && m.Session.Revision >= "2025-06-18" {
			meta.ForEach(func(key, _ gjson.Result) bool {
				t.expect(metaKey.MatchString(key.Str), m.Exchange, "a key like com.example/name", "%s", view.Excerpt(key.Str))
				return true
			})
		}
	}
}

func checkProgressTokens(run *view.Run, t *tally) {
	for _, s := range run.Sessions {
		holders := map[string]*view.Message{}
		for m := range agentMessages(s.Messages) {
			token := view.Field(m.Params, "_meta.progressToken")
			if token == "" || !m.IsRequest() || m.Refused() {
				continue
			}
			t.expect(isStringOrInteger(token), m.Exchange, "a string or an integer", "the token %s", view.Excerpt(token))
			if holder := holders[token]; holder != nil {
				t.on(of(s)).expect(!runningAt(holder, m.At), m.Exchange, "a token of its own", "%s, as in exchange %d, which is still running", token, holder.Exchange.N)
			}
			holders[token] = m
		}
	}
}

func checkCallShape(run *view.Run, t *tally) {
	for _, call := range run.ToolCalls {
		ok := gjson.Get(call.Params, "name").Type == gjson.String && (call.Args == "" || strings.HasPrefix(call.Args, "{"))
		t.expect(ok, call.Exchange, `{"name":"...","arguments":{...}}`, "%s", view.Excerpt(call.Params))
	}
}

func checkArgumentsPresent(run *view.Run, t *tally) {
	for _, call := range run.ToolCalls {
		t.expect(call.Args != "", call.Exchange, `"arguments":{}`, "no arguments member")
	}
}
