package rules

import (
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
)

var serverRequestRules = []*Rule{
	{
		ID: "mcp/answers-ping", Level: report.Must, needs: mcpSide | end, check: checkPing,
		Requirement: "a server's ping gets an empty result",
		Source:      spec(handshakeEra, "basic/utilities/ping#behavior-requirements"),
		Why:         "A server that checks its clients drops one that does not answer.",
		Fix:         `Read every message of a stream, not only the response, and answer ping with "result":{}.`,
		Excuses:     []*Excuse{requestCancelled},
	},
	{
		ID: "mcp/answers-requests", Level: report.Must, needs: mcpSide | end, check: checkAnswersRequests,
		Requirement: "every request of a server gets a result or an error (a should for a capability that the client did not declare)",
		Source:      jsonRPC,
		Why:         "The server's tool waits for the answer, and the agent for the tool.",
		Fix:         "Answer a method that the client does not serve with error -32601.",
		Excuses:     []*Excuse{requestCancelled},
	},
	{
		ID: "mcp/serves-declared", Level: report.Should, needs: mcpSide, check: checkServesDeclared,
		Requirement: "a client that declares roots, sampling or elicitation handles those requests",
		Source:      spec(handshakeEra, "basic/lifecycle#capability-negotiation"),
		Why:         "Servers rely on the declared capabilities, and fail if one is missing.",
		Fix:         "Declare a capability only where a handler is set.",
	},
	{
		ID: "mcp/replies-fit", Level: report.Must, needs: mcpSide, check: checkRepliesFit,
		Requirement: "the reply to a server's request has the fields that its method requires (a should for an unknown method)",
		Source:      spec(allRevisions, "schema#clientresult; 2026-07-28, schema#inputresponses"),
		Why:         "The server treats an empty result as consent, or fails on the missing field.",
		Fix:         "Answer with an empty result only for ping, and with error -32601 for what the client does not serve.",
	},
	{
		ID: "mcp/replies-well-formed", Level: report.Must, needs: mcpSide | start, check: checkReplies,
		Requirement: "a server's request gets only one reply, which has the same id and either a result or an error with an integer code and a message",
		Source:      spec(allRevisions, "basic/index#responses"),
		Why:         "The server cannot pair the reply, or refuses it.",
		Fix:         "Echo the id as it came, of whatever type, and never answer a notification.",
		Excuses:     []*Excuse{sharedConnection},
	},
	{
		ID: "mcp/own-progress-legal", Level: report.Must, needs: mcpSide | start, check: checkOwnProgress,
		Requirement: "the client's progress notifications use the token of the server's request, count upwards, and stop once it has replied (over HTTP, a wrong order is a should)",
		Source:      spec(handshakeEra, "basic/utilities/progress#behavior-requirements"),
		Why:         "The server drops the report, or takes it for a breach of the protocol.",
		Fix:         "Report only with the progressToken in the request's _meta, count up, and send the last report before the reply.",
		Excuses:     []*Excuse{sharedConnection},
	},
}

// owedReplies yields the servers' requests that reached a client which then had time to reply.
func owedReplies(run *view.Run) iter.Seq[*view.Message] {
	return func(yield func(*view.Message) bool) {
		for _, m := range run.Messages {
			if m.FromAgent || !m.IsRequest() || m.Session.Modern() {
				continue
			}
			hadTime := m.Reply != nil || attemptAfter(run, m.At) != nil || run.Exit != nil && run.Exit.Killed != ""
			if hadTime && !yield(m) {
				return
			}
		}
	}
}

func checkPing(run *view.Run, t *tally) {
	for m := range owedReplies(run) {
		if m.Method != "ping" {
			continue
		}
		if m.Reply == nil {
			t.on(of(m)).expect(false, m.Exchange, "an empty result for ping "+m.ID, "no reply")
		} else {
			t.expect(gjson.Parse(m.Reply.Result).IsObject(), m.Reply.Exchange, `"result":{}`, "%s", view.Excerpt(m.Reply.Raw))
		}
	}
}

func checkAnswersRequests(run *view.Run, t *tally) {
	for m := range owedReplies(run) {
		if m.Method != "ping" {
			capability := capabilityOf[m.Method]
			mayAsk := capability == "" || view.Field(m.Session.ClientCapabilities, capability) != ""
			t.on(of(m)).expectAt(mustIf(mayAsk), m.Reply != nil, m.Exchange, "a result or an error for "+m.Method, "no reply")
		}
	}
}

func checkServesDeclared(run *view.Run, t *tally) {
	for m := range owedReplies(run) {
		capability := capabilityOf[m.Method]
		if capability != "" && m.Reply != nil && view.Field(m.Session.ClientCapabilities, capability) != "" {
			t.expect(view.Field(m.Reply.Error, "code") != "-32601", m.Reply.Exchange,
				"an answer to "+m.Method, "method not found, from a client that declared %s", capability)
		}
	}
}

var (
	requiredMembers = map[string][]string{listRoots: {"roots"}, sample: {"role", "content", "model"}, elicit: {"action"}}
	memberValues    = map[string][]string{"role": {"assistant", "user"}, "action": {"accept", "decline", "cancel"}}
)

func checkRepliesFit(run *view.Run, t *tally) {
	for _, q := range questions(run) {
		if !q.result.Exists() {
			continue
		}
		for _, member := range requiredMembers[q.method] {
			value, legal := q.result.Get(member), memberValues[member]
			if value.Exists() && legal != nil {
				t.expect(slices.Contains(legal, value.Str), q.reply.Exchange, strings.Join(legal, " or ")+" as the "+member, "%s", view.Excerpt(value.Raw))
				continue
			}
			t.expect(value.Exists(), q.reply.Exchange, member+" in the result of "+q.method, "%s", q.answer())
		}
		if strings.HasPrefix(q.method, "com.example/") {
			t.expectAt(report.Should, false, q.reply.Exchange, "an error for "+q.method, "the result %s", q.answer())
		}
	}
}

func checkReplies(run *view.Run, t *tally) {
	for m := range agentMessages(run.Messages) {
		// JSON-RPC lets a peer report a line that it cannot parse, with a null id, or from 2025-11-25 on with none.
		if !m.IsResponse() || (m.ID == "null" || m.ID == "") && view.Field(m.Error, "code") != "-32601" && m.Result == "" {
			continue
		}
		flaw, t := "", t
		switch {
		case m.Result != "" && m.Error != "":
			flaw = "both a result and an error"
		case m.Error != "" && !integer.MatchString(view.Field(m.Error, "code")):
			flaw = "an error without an integer code"
		case m.Error != "" && gjson.Get(m.Error, "message").Type != gjson.String:
			flaw = "an error without a message"
		case m.Request == nil && !m.Refused():
			flaw, t = "no request of the server waits under that id", t.on(of(m.Session))
		}
		t.expect(flaw == "", m.Exchange, "one reply to a request of the server", "%s: %s", flaw, view.Excerpt(m.Raw))
	}
}

func checkOwnProgress(run *view.Run, t *tally) {
	for _, s := range run.Sessions {
		t := t.on(of(s))
		holders, reached := map[string]*view.Message{}, map[*view.Message]float64{}
		// Two POSTs may overtake each other, and two lines on stdin may not.
		ofOrder := mustIf(s.Transport == view.Stdio)
		for _, m := range s.Messages {
			if !m.FromAgent && m.IsRequest() {
				holders[view.Canonical(m.Param("_meta.progressToken").Raw)] = m
			}
			if !m.FromAgent || m.Method != "notifications/progress" || m.Refused() {
				continue
			}
			token, progress := m.Param("progressToken").Raw, m.Param("progress").Num
			request := holders[view.Canonical(token)]
			before, reported := reached[request]
			switch reached[request] = progress; {
			case request == nil || token == "":
				t.expect(false, m.Exchange, "the progressToken of a request of the server", "%s", view.Excerpt(m.Params))
			case request.Reply != nil && request.Reply.At.Before(m.At) && !request.Param("task").Exists():
				t.expectAt(ofOrder, false, m.Exchange, "no progress after the reply to "+request.Method, "%s", view.Excerpt(m.Params))
			case reported && progress < before:
				t.expectAt(ofOrder, false, m.Exchange, "progress that rises", "%v after %v", progress, before)
			default:
				t.expect(!reported || progress > before, m.Exchange, "progress that rises", "%v again", progress)
			}
		}
	}
}
