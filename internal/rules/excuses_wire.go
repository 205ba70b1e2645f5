package rules

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"

	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

// This file holds the excuses that come from the protocol, and from what the traffic cannot show.

var wireExcuses = []*Excuse{redirected, pointedElsewhere, sharedConnection, requestCancelled, oneEra, olderRevision, modelConnects, staysUp}

var (
	redirected = &Excuse{
		Name: "redirected", Scope: RequestScope,
		Cause: "the request follows a redirect, and was made for another address",
		find:  findRedirected,
	}
	pointedElsewhere = &Excuse{
		Name: "pointed-elsewhere", Scope: ServerScope, From: "from that answer",
		Cause: "the service that the secret is for sent the agent to another address, and HTTP libraries forward headers",
		find: func(run *view.Run, g *grants) {
			for _, x := range run.Exchanges {
				// The redirect that ends an authorization is for the user's browser.
				if x.Response.Status/100 == 3 && x.Side != sim.Auth || x.Note.Fault.Kind == stubfault.ForeignEndpoint {
					g.giveFor(since(x.Began), serverName(x.Peer), x)
				}
			}
		},
	}
	sharedConnection = &Excuse{
		Name: "shared-connection", Scope: SessionScope,
		Cause: "the server gives no session id, so several of the agent's connections look like one",
		find:  findSharedConnections,
	}
	requestCancelled = &Excuse{
		Name: "request-cancelled", Scope: RequestScope,
		Cause: "the server cancelled its request, so no reply is needed",
		find: func(run *view.Run, g *grants) {
			for _, m := range run.Messages {
				if m.FromAgent || !m.IsRequest() {
					continue
				}
				if notice := m.Cancellation; notice != nil {
					g.give(m, notice.Exchange)
				}
			}
		},
	}
	oneEra = &Excuse{
		Name: "one-era", Scope: RunScope,
		Cause: "the client never sent initialize, so it may support only 2026-07-28, which is allowed",
		find: func(run *view.Run, g *grants) {
			if sent(run.Messages, "initialize", sim.Moment{}) == nil {
				g.give(theRun{}, nil)
			}
		},
	}
	olderRevision = &Excuse{
		Name: "older-revision", Scope: ServerScope,
		Cause: "the agent offers a revision of MCP that does not yet ask for this",
		find: func(run *view.Run, g *grants) {
			for _, l := range run.Logins {
				for _, revision := range knownRevisions {
					if max(l.Revision, view.FirstAuthRevision) < revision {
						g.give(requirementOf{l, revision}, nil)
					}
				}
			}
		},
	}
	modelConnects = &Excuse{
		Name: "model-connects", Scope: RunScope,
		Cause: "dynamicMcp lets the model connect and disconnect servers",
		find: func(run *view.Run, g *grants) {
			if run.Given.DynamicMCP != nil {
				g.give(theRun{}, nil)
			}
		},
	}
)

func findRedirected(run *view.Run, g *grants) {
	for n, redirect := range run.Exchanges {
		status := redirect.Response.Status
		if status/100 != 3 {
			continue
		}
		target, err := url.Parse(redirect.Request.URL)
		if err == nil {
			target, err = target.Parse(redirect.Response.Header.Get("Location"))
		}
		if err != nil {
			continue
		}
		// A client may remember a permanent redirect, and may follow some others with a GET.
		permanent := status == http.StatusMovedPermanently || status == http.StatusPermanentRedirect
		for _, x := range run.Exchanges[n+1:] {
			if x.Request.URL == target.String() && (permanent || x.Request.Method == "GET" || bytes.Equal(x.Request.Body.Bytes(), redirect.Request.Body.Bytes())) {
				g.give(x, redirect)
			}
		}
	}
}

func findSharedConnections(run *view.Run, g *grants) {
	openings := map[string]int{}
	for m := range agentMessages(run.Messages) {
		if (m.Method == "initialize" || m.Method == "server/discover") && m.Reply != nil && m.Reply.Result != "" {
			openings[m.Server()]++
		}
	}
	for _, s := range run.Sessions {
		overHTTP := slices.Contains([]view.Transport{view.StreamableHTTP, view.Hook}, s.Transport)
		if overHTTP && s.ID == "" && (openings[s.Server] > 1 || !run.Captured.Start && s.Initialize == nil) {
			g.give(s, s.Exchanges[0])
		}
	}
}
