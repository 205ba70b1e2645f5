package rules

import (
	"net/http"
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var httpRules = []*Rule{
	{
		ID: "mcp/accepts-both", Level: report.Must, Effect: Refusable, needs: mcpSide, check: reading("Accept", checkAcceptsBoth),
		Requirement: "every POST accepts both application/json and text/event-stream",
		Source:      spec(sinceStreaming, "basic/transports#sending-messages-to-the-server"),
		Why:         "Servers built on the official SDKs answer 406.",
		Fix:         "Set the header in the one place where POSTs are made, for notifications and replies too.",
	},
	{
		ID: "mcp/posts-json", Level: report.Should, Effect: Refusable, needs: mcpSide, check: reading("Content-Type", checkPostsJSON),
		Requirement: "every POST has the content type application/json",
		Source:      kit,
		Why:         "Servers built on the official SDKs answer 415.",
		Fix:         "Set Content-Type: application/json.",
	},
	{
		ID: "mcp/get-accepts-stream", Level: report.Must, needs: mcpSide, check: reading("Accept", checkGetAccepts),
		Requirement: "a GET accepts text/event-stream",
		Source:      spec(sessionEra, "basic/transports#listening-for-messages-from-the-server"),
		Why:         "The server refuses the stream, and its notifications are lost.",
		Fix:         "Set Accept: text/event-stream, also when resuming.",
	},
	{
		ID: "mcp/sends-version-header", Level: report.Must, Effect: Refusable, needs: mcpSide, check: reading(versionHeader, checkVersionHeader),
		Requirement: "every request after initialize has the header MCP-Protocol-Version",
		Source:      spec("2025-06-18 to 2025-11-25", "basic/transports#protocol-version-header"),
		Why:         "The server assumes an older revision, or answers 400.",
		Fix:         "Keep the result's protocolVersion, and send it with POST, GET and DELETE.",
	},
	{
		ID: "mcp/version-header-negotiated", Level: report.Should, Effect: Refusable, needs: mcpSide, check: reading(versionHeader, checkVersionNegotiated),
		Requirement: "MCP-Protocol-Version names the revision that the server chose",
		Source:      spec("2025-06-18 to 2025-11-25", "basic/transports#protocol-version-header"),
		Why:         "An older server answers 400 to a revision that it does not know.",
		Fix:         "Send the revision from the result of initialize, not the one that was offered.",
	},
}

func accepts(x *sim.Exchange) string {
	return strings.ToLower(strings.Join(x.Request.Header.Values("Accept"), ", "))
}

func checkAcceptsBoth(run *view.Run, t *tally) {
	for s, x := range streamable(run) {
		// A stray POST to a server of the HTTP+SSE transport is not of this transport.
		if x.Request.Method == "POST" && (s.Initialize != nil || s.Modern()) {
			accept := accepts(x)
			t.expect(strings.Contains(accept, "application/json") && strings.Contains(accept, "text/event-stream"), x,
				"Accept: application/json, text/event-stream", "%s", describeHeader("Accept", accept))
		}
	}
}

func describeHeader(name, value string) string {
	if value == "" {
		return "no such header"
	}
	return view.Excerpt(name + ": " + value)
}

func checkPostsJSON(run *view.Run, t *tally) {
	for _, x := range streamable(run) {
		if kind := x.Request.Header.Get("Content-Type"); x.Request.Method == "POST" {
			t.expect(strings.HasPrefix(strings.ToLower(kind), "application/json"), x, "Content-Type: application/json", "%s", describeHeader("Content-Type", kind))
		}
	}
}

func checkGetAccepts(run *view.Run, t *tally) {
	for s, x := range streamable(run) {
		if x.Request.Method == "GET" && inSession(run, s, x) {
			t.expect(strings.Contains(accepts(x), "text/event-stream"), x, "Accept: text/event-stream", "%s", describeHeader("Accept", accepts(x)))
		}
	}
}

// inSession reports whether the client surely knew the result of initialize, and still had the session, when it sent x.
func inSession(run *view.Run, s *view.Session, x *sim.Exchange) bool {
	if s.Initialize == nil || s.Revision == "" || !s.Initialize.Reply.At.Before(x.Began) {
		return false
	}
	if over := s.Over; over != nil && over.Began.Before(x.Began) {
		return false
	}
	if messages := run.MessagesOf(x); len(messages) > 0 && messages[0].Probes() {
		return false
	}
	if x.Request.Method != "GET" || x.Request.Header.Get(sessionHeader) != "" {
		return true
	}
	// Some clients open a GET as they start a connection, and it can arrive during the handshake or before a new one.
	use := firstUse(s)
	return use != nil && use.Reply != nil && use.Reply.At.Before(x.Began) && sentTo(run, s.Server, "initialize", s.Initialize.At) == nil &&
		!wasOvertaken(s, x)
}

// wasOvertaken reports whether a GET without a session id may be that early one, although a whole handshake came before
// it: one of a few milliseconds can overtake it on a busy machine. It is then the only such GET of a client whose others
// have the id, and it reopens no stream.
func wasOvertaken(s *view.Session, x *sim.Exchange) (overtaken bool) {
	for _, other := range s.Exchanges {
		if other == x || other.Request.Method != "GET" {
			continue
		}
		if other.Request.Header.Get(sessionHeader) == "" || other.Response.Status == http.StatusOK && other.Ended.Before(x.Began) {
			return false
		}
		overtaken = true
	}
	return overtaken && x.Request.Header.Get("Last-Event-ID") == ""
}

const versionHeader = "Mcp-Protocol-Version"

// underRevision is inSession, but false for the DELETE by which a client turns down the revision that the server chose.
func underRevision(run *view.Run, s *view.Session, x *sim.Exchange) bool {
	return inSession(run, s, x) && (x.Request.Method != "DELETE" || firstUse(s) != nil)
}

func checkVersionHeader(run *view.Run, t *tally) {
	for s, x := range streamable(run) {
		if s.Revision >= "2025-06-18" && underRevision(run, s, x) {
			t.expect(x.Request.Header.Get(versionHeader) != "", x, "MCP-Protocol-Version: "+s.Revision, "no such header")
		}
	}
}

func checkVersionNegotiated(run *view.Run, t *tally) {
	for s, x := range streamable(run) {
		if version := x.Request.Header.Get(versionHeader); version != "" && underRevision(run, s, x) {
			t.expect(version == s.Revision, x, "MCP-Protocol-Version: "+s.Revision, "%s; the server answered %d", view.Excerpt(version), x.Response.Status)
		}
	}
}
