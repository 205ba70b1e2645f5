package rules

import (
	"fmt"
	"net/http"
	"slices"

	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var sessionRules = []*Rule{
	{
		ID: "mcp/sends-session-id", Level: report.Must, Effect: Derails, needs: mcpSide, check: reading(sessionHeader, checkSessionID),
		Requirement: "every request after initialize carries the session id that the server gave",
		Source:      spec(sessionEra, "basic/transports#session-management"),
		Why:         "The server answers 400, and none of its tools can be used.",
		Fix:         "Read the header Mcp-Session-Id (in upper or lower case) from the answer to initialize, and keep one for each server.",
	},
	{
		ID: "mcp/own-session-id", Level: report.Must, Effect: Derails, needs: mcpSide | start, check: checkOwnSessionID,
		Requirement: "a server is sent only session ids that it issued",
		Source:      kit,
		Why:         "A server refuses an id that it does not know, and with another server's id it could take over that session.",
		Fix:         "Keep the id with the connection, not in shared headers, and leave the header out where there is none.",
		Excuses:     []*Excuse{redirected},
	},
	{
		ID: "mcp/renews-session", Level: report.Must, Effect: Derails, needs: mcpSide, check: reading(sessionHeader, checkRenewsSession),
		Requirement: "after a 404 for its session, the client starts a new one with an initialize that has no session id",
		Source:      spec(sessionEra, "basic/transports#session-management"),
		Why:         "Sessions expire and servers restart. Without a new session every later call fails.",
		Fix:         "On a 404 to a request with a session id, forget the id and repeat the handshake.",
	},
	{
		ID: "mcp/ends-session", Level: report.Should, needs: mcpSide | end, check: checkEndsSession,
		Requirement: "a session that is no longer needed is ended with DELETE",
		Source:      spec(sessionEra, "basic/transports#session-management"),
		Why:         "The server holds the session, and whatever it has open, until it times out.",
		Fix:         "Terminate the session on every way out, and wait for the answer. Closing an SDK's client often does not.",
		Excuses:     []*Excuse{staysUp},
	},
	{
		ID: "mcp/keeps-session", Level: report.Should, Effect: Derails, needs: mcpSide | script, eachTurn: true, check: checkKeepsSession,
		Requirement: "calls to a healthy server share one session or process",
		Source:      kit,
		Why:         "What one call sets up, such as a browser page or a transaction, is gone at the next.",
		Fix:         "Connect once for the run, not for each call.",
		Excuses:     []*Excuse{requestFailed, sessionOver, serverGone, listingFailed, modelConnects},
	},
}

const sessionHeader = "Mcp-Session-Id"

func checkSessionID(run *view.Run, t *tally) {
	for s, x := range streamable(run) {
		if s.ID != "" && inSession(run, s, x) {
			id := x.Request.Header.Get(sessionHeader)
			t.expect(id == s.ID, x, fmt.Sprintf("Mcp-Session-Id: %s, given in exchange %d", s.ID, s.Initialize.Exchange.N),
				"%s; the server answered %d", describeHeader(sessionHeader, id), x.Response.Status)
		}
	}
}

func checkOwnSessionID(run *view.Run, t *tally) {
	given := map[[2]string]bool{}
	for _, x := range run.Exchanges {
		given[[2]string{x.Peer, x.Response.Header.Get(sessionHeader)}] = true
	}
	for _, x := range streamable(run) {
		if id := x.Request.Header.Get(sessionHeader); id != "" {
			t.on(ofRequest(x)).expect(given[[2]string{x.Peer, id}], x, "an id that this server gave, or no such header", "%s", describeHeader(sessionHeader, id))
		}
	}
}

func checkRenewsSession(run *view.Run, t *tally) {
	for _, s := range run.Sessions {
		at := slices.IndexFunc(s.Exchanges, func(x *sim.Exchange) bool {
			messages := run.MessagesOf(x)
			return x.Response.Status == http.StatusNotFound && x.Request.Header.Get(sessionHeader) != "" &&
				len(messages) > 0 && messages[0].FromAgent && messages[0].IsRequest()
		})
		if at < 0 || s.Initialize != nil && s.Exchanges[at].Request.Header.Get(sessionHeader) != s.ID || s.Exchanges[at].Request.Method != "POST" {
			continue
		}
		expiry := s.Exchanges[at]
		const expected = "a new initialize, without a session id"
		// With parallel calls, the renewal for one 404 can overtake another request of the old session.
		if renewal := sentTo(run, s.Server, "initialize", s.Exchanges[0].Began); renewal != nil {
			stale := renewal.Exchange.Request.Header.Get(sessionHeader)
			t.expect(stale == "", renewal.Exchange, expected, "initialize with Mcp-Session-Id: %s", stale)
		} else if neededAgain(run, s, expiry) {
			t.expect(false, expiry, expected, "none after this 404")
		}
	}
}

// neededAgain reports whether the client had reason to renew an expired session. It may wait until it next needs the
// server, and may give up if the new session expires too.
func neededAgain(run *view.Run, s *view.Session, expiry *sim.Exchange) bool {
	// The renewal may have come just before a capture began.
	if !run.Captured.Start && slices.ContainsFunc(run.Sessions, func(other *view.Session) bool { return other != s && other.Server == s.Server }) {
		return false
	}
	isRenewal := slices.ContainsFunc(run.Sessions, func(earlier *view.Session) bool {
		return earlier != s && earlier.Server == s.Server && earlier.Over != nil
	})
	if isRenewal && !slices.ContainsFunc(run.ToolCalls, func(c *view.ToolCall) bool { return c.Session == s && c.Ran() }) {
		return false
	}
	// A capture may end among parallel calls, just before the renewal.
	hadTime := run.Captured.End || attemptAfter(run, expiry.Ended) != nil
	for m := range agentMessages(s.Messages) {
		// Parallel calls that are each sent once more meet the second expiry one after another.
		if isRenewal && isResent(run, m) {
			continue
		}
		if m.IsRequest() && expiry.Ended.Before(m.At) && hadTime || m.Exchange == expiry && m.Method == "tools/list" && run.Captured.End {
			return true
		}
	}
	askedAgain := slices.ContainsFunc(run.ModelCalls, func(c *view.ModelCall) bool {
		return c.Aim.Server == s.Server && expiry.Began.Before(c.From.Began) && c.From.Answered() && c.Next != nil && isValidCall(run, c)
	})
	last := lastInference(run)
	return askedAgain || run.Exit != nil && run.Stop() == view.Failed && (last == nil || last.Began.Before(expiry.Began))
}

func isResent(run *view.Run, m *view.Message) bool {
	return slices.ContainsFunc(run.ToolCalls, func(c *view.ToolCall) bool {
		return c.Message == m && c.Cause != nil && slices.Index(c.Cause.Sent, c) > 0
	})
}

func checkEndsSession(run *view.Run, t *tally) {
	for _, s := range run.Sessions {
		if exit := exitAfter(run, s); exit != nil && exit.Killed != "" {
			continue
		}
		// A session whose handshake broke down may never have been known to the client.
		if s.ID == "" || firstUse(s) == nil {
			continue
		}
		deleted := slices.ContainsFunc(s.Exchanges, func(x *sim.Exchange) bool { return x.Request.Method == "DELETE" })
		// Whether the client learns of an expiry before it ends is a race, and the server holds nothing either way.
		expired := slices.ContainsFunc(s.Exchanges, func(x *sim.Exchange) bool { return x.Note.Fault.Kind == stubfault.ExpireAfter })
		if deleted || s.Over == nil && !expired {
			t.on(of(s)).expect(deleted, s.Exchanges[len(s.Exchanges)-1], "DELETE for session "+s.ID, "none by the end of the run")
		}
	}
}

func checkKeepsSession(run *view.Run, t *tally) {
	previous := map[string]*view.ToolCall{}
	for _, call := range run.ToolCalls {
		if before := previous[call.Server()]; before != nil {
			t.on(during(span{before.At, call.At}, serverName(call.Server()), theRun{})).expect(before.Session == call.Session, call.Exchange,
				fmt.Sprintf("the session of exchange %d", before.Exchange.N), "a new one")
		}
		previous[call.Server()] = call
	}
}
