package rules

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// The revisions that added to authorization, and the ranges that start at them.
const (
	rev202506, rev202511 = "2025-06-18", "2025-11-25"
	sinceRev202511       = rev202511 + " and later"
)

var discoveryRules = []*Rule{
	{
		ID: "oauth/finds-resource-metadata", Level: report.Must, Effect: Derails, needs: mcpSide | script, check: eachLogin(checkFindsResource),
		Requirement: "after a 401 the client fetches the resource metadata that WWW-Authenticate names, or else (from 2025-11-25) tries the well-known addresses (a should for a login in mid-run)",
		Source:      spec(since202506, "basic/authorization#authorization-server-location"),
		Why:         "Only that document says which authorization server to use.",
		Fix:         "Parse resource_metadata from the header. Without it, try /.well-known/oauth-protected-resource/PATH, then /.well-known/oauth-protected-resource.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/finds-server-metadata", Level: report.Must, Effect: Derails, needs: mcpSide | script, check: eachLogin(checkFindsServer),
		Requirement: "the client reads the authorization server's metadata; from 2025-11-25 it tries the address of RFC 8414 and then those of OpenID Connect (a should for a login in mid-run)",
		Source:      spec(sinceStreaming, "basic/authorization#authorization-server-metadata-discovery"),
		Why:         "Authorization servers keep their endpoints at any address, and many publish only an OpenID configuration.",
		Fix:         "Try /.well-known/oauth-authorization-server/PATH, /.well-known/openid-configuration/PATH and PATH/.well-known/openid-configuration, where PATH is the issuer's.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/checks-resource", Level: report.Must, needs: mcpSide, check: eachLogin(checkResourceMetadata),
		Requirement: "the client rejects resource metadata that describes another server (a should if it still asks for a token for the right server)",
		Source:      spec(since202506, "basic/authorization#resource-parameter-implementation, and RFC 9728, section 3.3"),
		Why:         "A hostile server can name another server as its resource, and receive a token that works there.",
		Fix:         "Compare the document's resource with the URL that you connect to, and stop if that is not the same or below it.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/checks-issuer", Level: report.Must, needs: mcpSide, check: eachLogin(checkIssuer),
		Requirement: "the client rejects an authorization server's metadata if it names a different issuer",
		Source:      spec(view.ModernRevision, "basic/authorization/authorization-server-discovery#authorization-server-metadata-discovery"),
		Why:         "One authorization server can pass itself off as another, and is sent that one's codes and credentials.",
		Fix:         "Compare the document's issuer with the entry of authorization_servers, as strings.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/checks-pkce-support", Level: report.Must, needs: mcpSide, check: eachLogin(checkPKCESupport),
		Requirement: "the client does not log in if the metadata has no code_challenge_methods_supported",
		Source:      spec(sinceRev202511, "basic/authorization#authorization-code-protection"),
		Why:         "A server without PKCE ignores the challenge, and then anyone who sees the code can use it.",
		Fix:         "Treat a missing code_challenge_methods_supported as no support, and stop with an error.",
		Excuses:     []*Excuse{olderRevision},
	},
}

func eachLogin(check func(*view.Run, *view.Login, *tally)) func(*view.Run, *tally) {
	return func(run *view.Run, t *tally) {
		for _, l := range run.Logins {
			check(run, l, t)
		}
	}
}

// from returns a tally for checks that apply only to a client that offers this revision or a later one.
func (t *tally) from(revision string, l *view.Login) *tally {
	return t.on(of(requirementOf{l, revision}))
}

// firstChallenge returns the first 401 that a client has to act on, or nil.
func firstChallenge(run *view.Run, l *view.Login) *view.Challenge {
	for _, c := range l.Challenges {
		if !c.ForScopes() && !isOptional(run, c.Exchange) {
			return c
		}
	}
	return nil
}

// inMidRun reports whether a login was asked for after the loop had begun, when an agent may have no user to ask.
func inMidRun(run *view.Run, c *view.Challenge) bool {
	return c != nil && methodOf(run, c.Exchange) == "tools/call"
}

// isOptional reports whether a request is one that a client can do without: a DELETE, or a GET that only listens.
func isOptional(run *view.Run, x *sim.Exchange) bool {
	if x.Request.Method != http.MethodGet {
		return x.Request.Method == http.MethodDelete
	}
	// The stream of the HTTP+SSE transport is all that such a client sends until it has logged in.
	return x.Request.Header.Get("Last-Event-Id") == "" && slices.ContainsFunc(run.Messages, func(m *view.Message) bool { return m.Server() == x.Peer })
}

// firstFound returns the first request that got its document, or nil.
func firstFound(requests []*view.AuthRequest) *view.AuthRequest {
	if at := slices.IndexFunc(requests, (*view.AuthRequest).Succeeded); at >= 0 {
		return requests[at]
	}
	return nil
}

// splitURL returns the origin, and the path without a slash at its end.
func splitURL(address string) (origin, path string) {
	u, err := url.Parse(address)
	if err != nil {
		return "", ""
	}
	return strings.ToLower(u.Scheme + "://" + u.Host), strings.TrimSuffix(u.Path, "/")
}

// lookup is an address that a client has to try, from some revision on.
type lookup struct{ address, revision string }

// expectLookups checks that the client tries the addresses in turn, until one has the document.
func expectLookups(run *view.Run, t *tally, l *view.Login, after *sim.Exchange, lookups ...lookup) {
	level := mustIf(!inMidRun(run, firstChallenge(run, l)))
	askedAt := func(want lookup) int {
		return slices.IndexFunc(l.Requests, func(a *view.AuthRequest) bool {
			return strings.TrimSuffix(a.Address(), "/") == strings.TrimSuffix(want.address, "/")
		})
	}
	for n, want := range lookups {
		at := askedAt(want)
		t.from(want.revision, l).expectAt(level, at >= 0, after, "GET "+want.address, "no such request")
		if at < 0 {
			return
		}
		asked := l.Requests[at]
		// Requests that are sent together may arrive in any order, so a wrong order is not sure.
		for _, later := range lookups[n+1:] {
			if early := askedAt(later); early >= 0 && early < at {
				t.from(rev202511, l).expectAt(report.Should, false, l.Requests[early].Exchange, "GET "+want.address+" first", "GET %s before it", later.address)
			}
		}
		if asked.Response.Status != http.StatusNotFound {
			return
		}
		after = asked.Exchange
	}
}

func checkFindsResource(run *view.Run, l *view.Login, t *tally) {
	c := firstChallenge(run, l)
	if c == nil {
		return
	}
	named, _, _ := strings.Cut(c.Params["resource_metadata"], "?")
	resource := firstFound(l.To(sim.ResourceMetadata))
	switch origin, path := splitURL(c.Request.URL); {
	// A client may ask for well-known documents before it meets a 401, and then knows the way.
	case named != "" && (resource != nil || firstFound(l.To(sim.Metadata)) != nil), resource == nil && firstFound(l.To(sim.Metadata)) != nil:
		t.expect(true, nil, "", "")
	case named != "":
		expectLookups(run, t, l, c.Exchange, lookup{named, rev202506})
	case resource != nil || len(l.To(sim.Authorize)) == 0:
		wellKnown := origin + "/.well-known/oauth-protected-resource"
		expectLookups(run, t, l, c.Exchange, lookup{wellKnown + path, rev202511}, lookup{wellKnown, rev202511})
	}
}

func checkFindsServer(run *view.Run, l *view.Login, t *tally) {
	const oauth, openID = "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	c, resource := firstChallenge(run, l), firstFound(l.To(sim.ResourceMetadata))
	switch {
	case resource != nil && (c != nil || len(l.To(sim.Authorize)) > 0):
		origin, path := splitURL(resource.Answer.Get("authorization_servers.0").Str)
		lookups := []lookup{{origin + oauth + path, rev202506}, {origin + openID + path, rev202511}}
		if path != "" {
			lookups = append(lookups, lookup{origin + path + openID, rev202511})
		}
		// A client may refuse the resource metadata, or have found the authorization server at the server's origin.
		elsewhere := slices.ContainsFunc(l.To(sim.Metadata), func(a *view.AuthRequest) bool {
			return a.Succeeded() && !strings.HasPrefix(a.Request.URL, origin+"/")
		})
		if !resource.Note.Fault.Harmful() && !elsewhere {
			expectLookups(run, t, l, resource.Exchange, lookups...)
		}
	case resource == nil && c != nil && l.Revision == view.FirstAuthRevision && len(l.To(sim.ResourceMetadata)) == 0:
		origin, _ := splitURL(c.Request.URL)
		expectLookups(run, t, l, c.Exchange, lookup{origin + oauth, view.FirstAuthRevision})
	}
}

// identifies reports whether a resource indicator is the server's URL, or one above it.
func identifies(resource string, l *view.Login) bool {
	origin, path := splitURL(resource)
	return !strings.Contains(resource, "#") && slices.ContainsFunc(l.Exchanges, func(x *sim.Exchange) bool {
		serverOrigin, serverPath := splitURL(x.Request.URL)
		return origin == serverOrigin && strings.HasPrefix(serverPath+"/", path+"/")
	})
}

// firstAfter returns the first of the requests that began after a moment, or nil.
func firstAfter(requests []*view.AuthRequest, at sim.Moment) *view.AuthRequest {
	if n := slices.IndexFunc(requests, func(a *view.AuthRequest) bool { return at.Before(a.Began) }); n >= 0 {
		return requests[n]
	}
	return nil
}

func checkResourceMetadata(run *view.Run, l *view.Login, t *tally) {
	document := firstFound(l.To(sim.ResourceMetadata))
	// A recorder's proxy may have changed the addresses.
	if document == nil || !run.Captured.Scripted || len(l.Exchanges) == 0 || !document.Answer.Get("resource").Exists() {
		return
	}
	resource := document.Answer.Get("resource").Str
	if identifies(resource, l) {
		return
	}
	if used := firstAfter(l.To(sim.Authorize), document.Began); used != nil {
		t.from(rev202506, l).expectAt(mustIf(used.Params.Get("resource") == resource), false, used.Exchange,
			"no login, since the metadata is about "+resource, "an authorization request for the resource %s", view.Excerpt(used.Params.Get("resource")))
	} else {
		t.from(rev202506, l).expect(true, nil, "", "")
	}
}

// expectUnused checks that the client uses no endpoint from a flawed metadata document.
func expectUnused(t *tally, l *view.Login, flawOf func(document *view.AuthRequest) string, endpoints ...sim.Endpoint) {
	documents := slices.DeleteFunc(l.To(sim.Metadata), func(a *view.AuthRequest) bool { return !a.Succeeded() })
	for _, document := range documents {
		flaw := flawOf(document)
		if flaw == "" {
			continue
		}
		requests := l.To(endpoints...)
		at := slices.IndexFunc(requests, func(a *view.AuthRequest) bool {
			return a.Metadata == document && !slices.ContainsFunc(documents, func(other *view.AuthRequest) bool { return other.Names(a) && flawOf(other) == "" })
		})
		if at >= 0 {
			t.expect(false, requests[at].Exchange, "no login, since "+flaw, "a request to %s", requests[at].Address())
		} else {
			t.expect(true, nil, "", "")
		}
	}
}

var wellKnownNames = strings.NewReplacer("/.well-known/oauth-authorization-server", "", "/.well-known/openid-configuration", "")

func checkIssuer(run *view.Run, l *view.Login, t *tally) {
	expectUnused(t.from(view.ModernRevision, l), l, func(document *view.AuthRequest) string {
		asked, stated := wellKnownNames.Replace(document.Address()), document.Answer.Get("issuer").Str
		// Under 2025-03-26 a server's origin passes on the metadata of its authorization server.
		passedOn := identifies(asked, l) && !document.Note.Fault.Played()
		if strings.TrimSuffix(asked, "/") == strings.TrimSuffix(stated, "/") || passedOn || !run.Captured.Scripted && !run.Captured.Filtered {
			return ""
		}
		return "the metadata of " + asked + " names the issuer " + view.Excerpt(stated)
	}, sim.Register, sim.Authorize, sim.Token)
}

func checkPKCESupport(_ *view.Run, l *view.Login, t *tally) {
	expectUnused(t.from(rev202511, l), l, func(document *view.AuthRequest) string {
		if document.Answer.Get("code_challenge_methods_supported").Exists() {
			return ""
		}
		return "the metadata has no code_challenge_methods_supported"
	}, sim.Authorize)
}
