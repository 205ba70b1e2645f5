package rules

import (
	"encoding/base64"
	"iter"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var modernRules = []*Rule{
	{
		ID: "mcp/sends-request-meta", Level: report.Must, Effect: Derails, needs: mcpSide, check: checkRequestMeta,
		Requirement: "under 2026-07-28 every request names its revision and the client's capabilities in _meta",
		Source:      spec(view.ModernRevision, "basic/index#meta"),
		Why:         "There is no handshake to remember them from, so the server refuses the request.",
		Fix:         "Add io.modelcontextprotocol/protocolVersion and /clientCapabilities to params._meta, on later pages too.",
	},
	{
		ID: "mcp/sends-routing-headers", Level: report.Must, Effect: Refusable, needs: mcpSide, check: checkRoutingHeaders,
		Requirement: "under 2026-07-28 a POST repeats its revision, method and tool name in headers",
		Source:      spec(view.ModernRevision, "basic/transports/streamable-http#standard-request-headers"),
		Why:         "Gateways route by them, and the server refuses a mismatch with -32020.",
		Fix:         "Set MCP-Protocol-Version, Mcp-Method and Mcp-Name; write a value that is not plain ASCII as =?base64?...?=.",
	},
	{
		ID: "mcp/sends-param-headers", Level: report.Must, Effect: Refusable, needs: mcpSide, check: checkParamHeaders,
		Requirement: "under 2026-07-28 an argument whose schema has x-mcp-header is copied into an Mcp-Param header",
		Source:      spec(view.ModernRevision, "basic/transports/streamable-http#custom-headers-from-tool-parameters"),
		Why:         "The server refuses the call with -32020.",
		Fix:         "Keep each tool's schema, and walk its properties when making a call.",
	},
	{
		ID: "mcp/echoes-request-state", Level: report.Must, Effect: Derails, needs: mcpSide | start, check: checkRequestState,
		Requirement: "a call that is repeated after input_required has a new id and the server's requestState; other calls have no requestState",
		Source:      spec(view.ModernRevision, "basic/patterns/mrtr#client-requirements-basic-workflow"),
		Why:         "The server keeps nothing between the two requests, so it starts over or resumes the wrong work.",
		Fix:         "Keep the state with the one call, and copy it without reading it.",
		Excuses:     []*Excuse{equalCalls},
	},
	{
		ID: "mcp/trace-context-legal", Level: report.Must, needs: mcpSide, check: checkTraceContext,
		Requirement: "under 2026-07-28 traceparent, tracestate and baggage in _meta have their W3C formats",
		Source:      spec(view.ModernRevision, "basic/index#meta"),
		Why:         "The server drops a value that it cannot parse, and its spans lose their place in the trace.",
		Fix:         "Let OpenTelemetry's propagator write these keys, and keep other ids under a key of your own.",
	},
	{
		ID: "mcp/extension-ids-legal", Level: report.Must, needs: mcpSide, check: checkExtensionIDs,
		Requirement: "under 2026-07-28 the id of each extension that the client declares has a prefix, and is a valid _meta key",
		Source:      spec(view.ModernRevision, "basic/versioning#extension-negotiation"),
		Why:         "A bare name can mean another extension to the server.",
		Fix:         "Use ids like com.example/name.",
	},
	{
		ID: "mcp/listens-again", Level: report.Must, needs: mcpSide | end, check: checkListensAgain,
		Requirement: "under 2026-07-28 a client that restarts a dead stdio server renews its open subscription with subscriptions/listen",
		Source:      spec(view.ModernRevision, "basic/patterns/subscriptions#graceful-closure"),
		Why:         "The new process knows of no subscription, so the agent never hears of another change.",
		Fix:         "Subscribe in the code that opens a connection, not once at the start.",
	},
}

const capabilitiesInMeta = `_meta.io\.modelcontextprotocol/clientCapabilities`

// modernRequests yields the requests to servers that are known to speak 2026-07-28.
func modernRequests(run *view.Run) iter.Seq[*view.Message] {
	return func(yield func(*view.Message) bool) {
		for m := range agentMessages(run.Messages) {
			if !m.IsRequest() || m.Method == "initialize" {
				continue
			}
			mismatch := m.Refused() && gjson.GetBytes(m.Exchange.Response.Bytes(), "error.code").Raw == "-32020"
			if (m.Session.Modern() || m.Probes() && mismatch) && !yield(m) {
				return
			}
		}
	}
}

func checkRequestMeta(run *view.Run, t *tally) {
	for m := range modernRequests(run) {
		capabilities := m.Param(capabilitiesInMeta)
		t.expect(m.MetaRevision() != "" && capabilities.IsObject(), m.Exchange,
			"protocolVersion and clientCapabilities in _meta", "%s", view.Excerpt(view.Field(m.Params, "_meta")))
	}
}

func expectHeader(t *tally, m *view.Message, name, want string) {
	if t.excuses.run.Hides(name) {
		t.lacks()
		return
	}
	raw := m.Exchange.Request.Header.Get(name)
	if secrets.HasMark(raw) {
		return // a recorder took it for a secret
	}
	value, plain := raw, strings.TrimFunc(raw, func(r rune) bool { return r >= ' ' && r <= '~' }) == ""
	if encoded, ok := strings.CutPrefix(raw, "=?base64?"); ok {
		decoded, _ := base64.StdEncoding.DecodeString(strings.TrimSuffix(encoded, "?=")) // What does not decode will not match.
		value = string(decoded)
	}
	t.expect(plain && value == want, m.Exchange, name+" for "+view.Excerpt(want), "%s", describeHeader(name, raw))
}

func overHTTP(m *view.Message) bool {
	return m.Session.Transport == view.StreamableHTTP && len(m.Exchange.Request.Header) > 0
}

func checkRoutingHeaders(run *view.Run, t *tally) {
	nameFields := map[string]string{"tools/call": "name", "prompts/get": "name", "resources/read": "uri"}
	for m := range modernRequests(run) {
		if !overHTTP(m) || m.MetaRevision() == "" {
			continue
		}
		expectHeader(t, m, "MCP-Protocol-Version", m.MetaRevision())
		expectHeader(t, m, "Mcp-Method", m.Method)
		if field := nameFields[m.Method]; field != "" {
			expectHeader(t, m, "Mcp-Name", gjson.Get(m.Params, field).String())
		}
	}
}

func checkParamHeaders(run *view.Run, t *tally) {
	var walk func(m *view.Message, schema, value gjson.Result)
	walk = func(m *view.Message, schema, value gjson.Result) {
		if header := schema.Get("x-mcp-header").Str; header != "" && value.Type != gjson.Null && value.Type != gjson.JSON {
			expectHeader(t, m, "Mcp-Param-"+header, value.String())
		}
		for name, property := range schema.Get("properties").Map() {
			walk(m, property, value.Get(gjson.Escape(name)))
		}
	}
	for _, call := range run.ToolCalls {
		if !call.Session.Modern() || !overHTTP(call.Message) {
			continue
		}
		if tool := run.Listing(call.Server(), call.Tool); tool != nil && tool.In.At.Before(call.At) {
			walk(call.Message, gjson.Parse(tool.Schema), gjson.Parse(call.Args))
		}
	}
}

func checkRequestState(run *view.Run, t *tally) {
	for _, asked := range run.ModelCalls {
		t := t.on(ofCall(asked))
		var interim *view.ToolCall
		for n, call := range asked.Sent {
			state := view.Canonical(view.Field(call.Params, "requestState"))
			switch {
			case interim != nil && state == "" && asked.Sent[n-1].Reply == nil:
				// After a broken connection a client may start the call over.
			case interim != nil:
				want := view.Canonical(view.Field(interim.Reply.Result, "requestState"))
				t.expect(state == want, call.Exchange, "requestState "+view.Excerpt(want), "%s", view.Excerpt(state))
				t.expect(call.ID != interim.ID, call.Exchange, "a new id", "id %s again", call.ID)
			case call.Session.Modern():
				t.expect(state == "", call.Exchange, "no requestState on a new call", "%s", view.Excerpt(state))
			}
			if call.Interim {
				interim = call
			}
		}
	}
}

// listOf matches members with commas between them, of which any may be empty.
func listOf(member string) *regexp.Regexp {
	return regexp.MustCompile(`^[ \t]*(` + member + `)?([ \t]*,[ \t]*(` + member + `)?)*[ \t]*$`)
}

const (
	baggageKey   = `[\w!#$%&'*+.^|~\x60-]+`
	baggageValue = `[ \t]*=[ \t]*[!#-+\--:<-\[\]-~]*`
)

// traceFormats are those of W3C Trace Context and W3C Baggage. A later version of traceparent may have more fields.
var traceFormats = []struct {
	key, example string
	format       *regexp.Regexp
}{
	{"traceparent", "00-TRACE-SPAN-01, with ids of 32 and 16 hex digits", regexp.MustCompile(`^[0-9a-f]{2}-[0-9a-f]{32}-[0-9a-f]{16}-[0-9a-f]{2}(-.*)?$`)},
	{"tracestate", "vendor=value,other=value", listOf(`[a-z0-9][a-z0-9_*/@-]*=[ -+\--<>-~]+`)},
	{"baggage", "key=value,other=percent%20encoded", listOf(baggageKey + baggageValue + `([ \t]*;[ \t]*` + baggageKey + `(` + baggageValue + `)?)*`)},
}

func checkTraceContext(run *view.Run, t *tally) {
	for m := range modernRequests(run) {
		for _, trace := range traceFormats {
			if value := m.Param("_meta." + trace.key); value.Type != gjson.Null && !secrets.HasMark(value.Raw) {
				t.expect(value.Type == gjson.String && trace.format.MatchString(value.Str), m.Exchange,
					trace.key+" like "+trace.example, "%s", view.Excerpt(value.Raw))
			}
		}
	}
}

func checkExtensionIDs(run *view.Run, t *tally) {
	for m := range modernRequests(run) {
		if extensions := m.Param(capabilitiesInMeta + ".extensions"); extensions.IsObject() {
			for id := range extensions.ForEach {
				t.expect(metaKey.MatchString(id.Str) && strings.Contains(id.Str, "/"), m.Exchange, "an id like com.example/name", "%s", view.Excerpt(id.Str))
			}
		}
	}
}

// diedListening reports whether the stub ended a process while the client had a subscription to it.
func diedListening(s *view.Session) bool {
	died := slices.ContainsFunc(s.Exchanges, func(x *sim.Exchange) bool { return x.Note.Fault.Kind == stubfault.Exit })
	return died && slices.ContainsFunc(s.Messages, func(m *view.Message) bool {
		return m.FromAgent && m.Method == "subscriptions/listen" && m.Reply == nil && m.Cancellation == nil
	})
}

func checkListensAgain(run *view.Run, t *tally) {
	lost := map[string]*view.Session{}
	for _, s := range run.Sessions {
		// A process that only answers a probe, or dies at once, gives the client no chance to subscribe.
		call := sent(s.Messages, "tools/call", sim.Moment{})
		if s.Transport != view.Stdio || !s.Modern() || call == nil {
			continue
		}
		if old := lost[s.Server]; old != nil && call.Reply != nil && exitAfter(run, old) == exitAfter(run, s) {
			t.expect(sent(s.Messages, "subscriptions/listen", sim.Moment{}) != nil, call.Exchange, "subscriptions/listen to the new process", "none")
		}
		if delete(lost, s.Server); diedListening(s) {
			lost[s.Server] = s
		}
	}
}
