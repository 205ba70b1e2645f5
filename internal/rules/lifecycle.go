package rules

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var lifecycleRules = []*Rule{
	{
		ID: "mcp/initializes-first", Level: report.Must, Effect: Derails, needs: mcpSide | start, check: checkInitializesFirst,
		Requirement: "a connection opens with initialize, unless it speaks 2026-07-28",
		Source:      spec(handshakeEra, "basic/lifecycle#initialization"),
		Why:         "Servers refuse every request until the handshake is done.",
		Fix:         "Send initialize, wait for its result, and send notifications/initialized, for each new connection or process.",
		Excuses:     []*Excuse{redirected},
	},
	{
		ID: "mcp/initialize-complete", Level: report.Must, Effect: Derails, needs: mcpSide, check: checkInitializeComplete,
		Requirement: "initialize carries protocolVersion, capabilities and clientInfo",
		Source:      spec(handshakeEra, "basic/lifecycle#initialization"),
		Why:         "Servers built on the official SDKs refuse an incomplete handshake.",
		Fix:         `Send "capabilities":{} if there are none, and a name and a version in clientInfo.`,
	},
	{
		ID: "mcp/waits-for-initialize", Level: report.Should, Effect: Derails, needs: mcpSide, check: checkWaitsForInitialize,
		Requirement: "no request but ping is sent before initialize is answered",
		Source:      spec(handshakeEra, "basic/lifecycle#initialization"),
		Why:         "The early request has neither the session nor the revision that the answer brings.",
		Fix:         "Await the result of initialize before listing.",
		Excuses:     []*Excuse{sharedConnection},
	},
	{
		ID: "mcp/sends-initialized", Level: report.Must, Effect: Derails, needs: mcpSide, check: checkSendsInitialized,
		Requirement: "the result of initialize is followed by notifications/initialized",
		Source:      spec(handshakeEra, "basic/lifecycle#initialization"),
		Why:         "Until it arrives, some servers refuse requests, and no server may send requests of its own.",
		Fix:         "Send the notification before the first listing, also for a session that replaces an expired one.",
		Excuses:     []*Excuse{sharedConnection},
	},
	{
		ID: "mcp/refuses-unknown-version", Level: report.Should, needs: mcpSide, check: checkUnknownVersion,
		Requirement: "the client disconnects when the server chooses a revision that does not exist",
		Source:      spec(handshakeEra, "basic/lifecycle#version-negotiation"),
		Why:         "Nothing says what the messages of an unknown revision mean.",
		Fix:         "Compare the result's protocolVersion with the revisions that the client supports.",
	},
	{
		ID: "mcp/keeps-to-capabilities", Level: report.Must, needs: mcpSide, check: checkCapabilities,
		Requirement: "the client uses only the capabilities that the server declared (a should before 2025-06-18)",
		Source:      spec(handshakeEra, "basic/lifecycle#operation"),
		Why:         "The server answers with an error, and clients often conclude that the server is broken.",
		Fix:         "Look at the capabilities in the result of initialize before listing tools, resources or prompts.",
	},
	{
		ID: "mcp/falls-back", Level: report.Must, Effect: Derails, needs: mcpSide | end, check: checkFallsBack,
		Requirement: "when an older server refuses a 2026-07-28 request, a client that also supports older revisions falls back to initialize",
		Source:      spec(view.ModernRevision, "basic/versioning#backward-compatibility-with-initialization-based-versions and basic/transports/stdio#backward-compatibility"),
		Why:         "Older servers refuse that request with many different errors. Without the fallback, all their tools are lost.",
		Fix:         "Fall back on every answer that is not a recognised 2026-07-28 error, and on silence.",
		Excuses:     []*Excuse{redirected, serverGone},
		Doubts:      []*Excuse{oneEra},
	},
}

func checkInitializesFirst(run *view.Run, t *tally) {
	for _, s := range run.Sessions {
		for m := range agentMessages(s.Messages) {
			if !m.IsRequest() || m.Method == "ping" || m.Probes() || s.Modern() {
				continue
			}
			t := t.on(ofRequest(m.Exchange))
			t.expect(m.Method == "initialize", m.Exchange, "initialize", "%s", m.Label())
			if m.Method == "initialize" || !t.covered(redirected) {
				break
			}
		}
	}
}

func checkInitializeComplete(run *view.Run, t *tally) {
	for m := range agentMessages(run.Messages) {
		if m.Method != "initialize" {
			continue
		}
		params := gjson.Parse(m.Params)
		var lacking []string
		for _, field := range []string{"protocolVersion", "clientInfo.name", "clientInfo.version"} {
			if params.Get(field).Type != gjson.String {
				lacking = append(lacking, field)
			}
		}
		if !params.Get("capabilities").IsObject() {
			lacking = append(lacking, "capabilities")
		}
		t.expect(lacking == nil, m.Exchange, "protocolVersion, capabilities, and clientInfo with name and version", "no %s", strings.Join(lacking, ", "))
	}
}

func checkWaitsForInitialize(run *view.Run, t *tally) {
	for _, s := range run.Sessions {
		if s.Initialize == nil || s.Initialize.Reply == nil {
			continue
		}
		for m := range agentMessages(s.Messages) {
			if m.IsRequest() && m.Method != "ping" && m.Method != "initialize" && !m.Probes() {
				t.on(of(s)).expect(s.Initialize.Reply.At.Before(m.At), m.Exchange, "a wait for the result of initialize", "%s before it", m.Label())
			}
		}
	}
}

// firstUse returns the first request after the handshake, or nil.
func firstUse(s *view.Session) *view.Message {
	if s.Initialize == nil || s.Revision == "" {
		return nil
	}
	for m := range agentMessages(s.Messages) {
		if m.IsRequest() && m.Method != "ping" && !m.Probes() && s.Initialize.Reply.At.Before(m.At) {
			return m
		}
	}
	return nil
}

// The order of the notification and the first request is not judged: they may travel on two connections.
func checkSendsInitialized(run *view.Run, t *tally) {
	for _, s := range run.Sessions {
		if use := firstUse(s); use != nil && use.Method != "initialize" {
			notified, t := sent(s.Messages, "notifications/initialized", s.Initialize.At) != nil, t
			if sentTo(run, s.Server, "notifications/initialized", sim.Moment{}) != nil {
				t = t.on(of(s))
			}
			t.expect(notified, use.Exchange, "notifications/initialized", "%s, and no such notification in the session", use.Label())
		}
	}
}

var knownRevisions = []string{"2024-10-07", "2024-11-05", "2025-03-26", "2025-06-18", "2025-11-25", view.ModernRevision}

func checkUnknownVersion(run *view.Run, t *tally) {
	for _, s := range run.Sessions {
		if s.Initialize == nil || s.Revision == "" || slices.Contains(knownRevisions, s.Revision) ||
			gjson.Get(s.Initialize.Params, "protocolVersion").Str == s.Revision {
			continue
		}
		x, use := s.Initialize.Exchange, firstUse(s)
		if use != nil {
			x = use.Exchange
		}
		t.expect(use == nil, x, "no more requests", "the client goes on under revision %s", view.Excerpt(s.Revision))
	}
}

func checkCapabilities(run *view.Run, t *tally) {
	for m := range agentMessages(run.Messages) {
		s := m.Session
		capability, _, _ := strings.Cut(m.Method, "/")
		if s.Initialize == nil || s.ServerCapabilities == "" || !slices.Contains([]string{"tools", "resources", "prompts", "logging"}, capability) {
			continue
		}
		t.expectAt(mustIf(s.Revision >= "2025-06-18"), view.Field(s.ServerCapabilities, capability) != "", m.Exchange,
			"no "+m.Method, "it was sent to a server that does not declare %s", capability)
	}
}

// modernErrors are the codes by which a 2026-07-28 server is known.
var modernErrors = []string{"-32020", "-32021", "-32022"}

func checkFallsBack(run *view.Run, t *tally) {
	judged := map[string]bool{}
	for m := range agentMessages(run.Messages) {
		if !m.Probes() || m.Session.Modern() || judged[m.Server()] || run.ChallengeOf(m.Exchange) != nil {
			continue
		}
		judged[m.Server()] = true
		status := m.Exchange.Response.Status
		code := gjson.GetBytes(m.Exchange.Response.Bytes(), "error.code").Raw
		if m.Reply != nil {
			code = view.Field(m.Reply.Error, "code")
		}
		silent := m.Reply == nil && status < 400
		// The specification does not say what follows a 5xx, and a wait for silence may outlast the run.
		if status >= 500 || status == 401 || status == 403 || status/100 == 3 || slices.Contains(modernErrors, code) ||
			m.Exchange.Ending == sim.Reset || silent && !endedItself(run) {
			continue
		}
		// On a server of the HTTP+SSE transport, initialize is found in a later session too.
		fellBack := sentTo(run, m.Server(), "initialize", sim.Moment{}) != nil
		t.on(of(m.Exchange, serverName(m.Server()), theRun{})).expectAt(mustIf(!silent), fellBack, m.Exchange, "initialize after the refusal", "the client never sent it")
	}
}
