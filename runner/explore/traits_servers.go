package explore

import (
	"slices"

	"github.com/mcpconform/mcpconform/scenarios"
)

const modernRevision = "2026-07-28"

// serverTraits vary how servers are reached and what they speak.
var serverTraits = []trait{
	{8, "sse", func(d *draft) { d.server().Transport = "sse" }},
	{4, "host", func(d *draft) {
		server := d.server()
		if server.Transport = pick(d, "hook", "webrtc", "iroh"); server.Transport == "hook" {
			server.Hook = "tools." + server.Name
		}
	}},
	{5, "stdio", addStdio},
	{20, "", func(d *draft) {
		server := d.server()
		server.Revision, server.Insist = pick(d, "2024-11-05", "2025-03-26", "2025-03-26", "2025-06-18"), d.oneIn(4)
	}},
	{4, "", func(d *draft) { makeModern(d.server(), true) }},
	{12, "mcp-2026", func(d *draft) { makeModern(d.server(), false) }},
	{10, "", func(d *draft) { d.server().Discover = pick(d, "plain", "not-found", "invalid-params") }},
	{8, "", func(d *draft) { d.server().Stateless = true }},
	{8, "", func(d *draft) {
		if server := d.server(); hasSession(server) {
			server.SessionID = `Ab+/=%20"~;`
		}
	}},
	{30, "sse", func(d *draft) {
		if server := d.server(); server.Transport == "sse" {
			server.PostTo = server.Name
		}
	}},
	{10, "", func(d *draft) { d.server().Lenient = true }},
	{30, "", func(d *draft) {
		if server := d.server(); isStreamable(server) || server.Transport == "sse" {
			server.Answer, server.Stream = "sse", d.streamStyle()
		}
	}},
	{15, "", func(d *draft) {
		server := d.server()
		server.Get, server.ListChanged = pick(d, "", "refuse", "open", "close"), !d.oneIn(3)
	}},
	{8, "", func(d *draft) { d.server().Instructions = "Prefer small requests: " + d.text() }},
	{20, "", func(d *draft) {
		if server := d.server(); isStreamable(server) || server.Transport == "sse" {
			server.Bearer = true
		}
	}},
	{2, "", func(d *draft) { d.server().Filler = 70 }},
	{25, "", addPaging},
	{4, "", func(d *draft) {
		server := d.server()
		server.Prompts = []scenarios.Prompt{{Name: "review", Description: "Asks for a review.", Text: "review it"}}
		server.Resources = []scenarios.Resource{{Name: "notes", URI: "file:///notes.txt", MimeType: "text/plain", Text: "some notes"}}
	}},
	{4, "", func(d *draft) {
		server := d.addServer("library")
		server.Tools, server.Capabilities = nil, jsonOf(`{"prompts":{}}`)
	}},
	{8, "", addBadServer},
}

func makeModern(server *scenarios.Server, bothEras bool) {
	if isStreamable(server) || server.Transport == "stdio" {
		server.Revision, server.BothEras, server.Insist = modernRevision, bothEras, false
	}
}

func hasSession(server *scenarios.Server) bool {
	return isStreamable(server) && !server.Stateless && server.Revision != modernRevision
}

func addStdio(d *draft) {
	server := d.server()
	server.Transport, server.Hook = "stdio", ""
	server.Stdio = scenarios.Stdio{Launcher: d.oneIn(4), Stderr: pick(d, 0, 0, 200, 200_000)}
	if d.oneIn(3) {
		server.Stdio.Noise = []string{pick(d, "listening on stdin", `{"level":"info"}`)}
	}
	if d.oneIn(3) {
		server.Stdio.Env, server.Stdio.Args = map[string]string{"REGION": "north west"}, []string{"--root", "a b", "$HOME"}
	}
	if d.oneIn(5) {
		server.Stdio.Linger = pick(d, "stdin", "stdin", "sigterm")
	}
}

func addPaging(d *draft) {
	server := d.server()
	server.PageSize, server.Filler = d.between(1, 2), pick(d, 1, 1, 2, 3, 12)
	server.Paging = pick(d, "", "", "", "loop", "empty-page", "null-cursor", "overlap", "shuffle")
	if d.oneIn(2) {
		server.Cursors = pick(d, []string{"a+b/c=="}, []string{" 0 ", "é%20&x"}, []string{"007", "null"}, []string{"0", "false"}, []string{`{"page":2}`})
	}
	// Before this revision, an empty cursor may be taken for none.
	if server.Revision == modernRevision && !server.BothEras && d.oneIn(2) {
		server.Cursors = []string{""}
	}
}

// addBadServer adds a server that cannot be used, and that the script never calls.
func addBadServer(d *draft) {
	server := d.addServer("broken")
	on := pick(d, "initialize", "tools/list")
	fail := func(delivery scenarios.Delivery) {
		server.Faults = []scenarios.ServerFault{{On: on, Always: true, Delivery: delivery}}
	}
	switch d.between(1, 7) {
	case 1:
		server.Dead = true
	case 2:
		server.Revision, server.Insist = pick(d, "2099-01-01", "1.0"), true
	case 3:
		fail(scenarios.Delivery{Status: pick(d, 401, 403, 500, 503)})
	case 4:
		fail(scenarios.Delivery{Error: &scenarios.RPCError{Code: -32600, Message: "not today"}})
	case 5:
		fail(scenarios.Delivery{Cut: "reset"})
	case 6:
		fail(scenarios.Delivery{Raw: new("<html>Bad gateway</html>")})
		d.wantDeadline()
	case 7:
		fail(scenarios.Delivery{Hang: true})
		d.wantDeadline()
	}
	if d.oneIn(2) {
		slices.Reverse(d.Servers)
	}
}
