package rules

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/ports"
	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var loginRules = []*Rule{
	{
		ID: "oauth/logs-in", Level: report.Must, Effect: Symptom, needs: mcpSide | script | end, check: eachLogin(checkLogsIn),
		Requirement: "a client that has found the authorization server gets a token and sends it (a should for a login in mid-run, or if the server allows only pre-registered clients)",
		Source:      spec(sinceStreaming, "basic/authorization#authorization-flow-steps"),
		Why:         "None of the server's tools can be used.",
		Fix:         "Look at the last request of the login, and at its answer. Authenticate in a way that the metadata lists, and do not count on a refresh token.",
		Excuses:     []*Excuse{serverGone},
	},
	{
		ID: "oauth/uses-pkce", Level: report.Must, Effect: Derails, needs: mcpSide, check: eachLogin(checkPKCE),
		Requirement: "a login has a PKCE challenge and its verifier; from 2025-11-25 the method is S256",
		Source:      spec(sinceStreaming, "basic/authorization#authorization-code-protection"),
		Why:         "Anyone who sees the redirect can trade its code for a token.",
		Fix:         "Make a random verifier for each login, send its SHA-256 as code_challenge, and the verifier itself with the code.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/names-resource", Level: report.Must, Effect: Derails, needs: mcpSide, check: eachLogin(checkResourceNamed),
		Requirement: "authorization, token and refresh requests all name the MCP server in the resource parameter (a should if the server has no resource metadata)",
		Source:      spec(since202506, "basic/authorization#resource-parameter-implementation"),
		Why:         "The token is good at other servers too, or is refused, often only at the first refresh.",
		Fix:         "Keep the resource with the tokens, and send the same value each time. OAuth libraries often leave it out of a refresh.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/redirect-is-safe", Level: report.Must, Effect: Derails, needs: mcpSide, check: eachLogin(checkRedirectSafe),
		Requirement: "a redirect URI is on localhost or uses HTTPS",
		Source:      spec(sinceStreaming, "basic/authorization#communication-security"),
		Why:         "The code crosses the network in the clear, or goes to whichever program claims the scheme.",
		Fix:         "Listen on a port of 127.0.0.1, and use http://127.0.0.1:PORT/callback.",
	},
	{
		ID: "oauth/redirect-is-registered", Level: report.Must, needs: mcpSide, check: eachLogin(checkRedirectRegistered),
		Requirement: "a login uses a redirect URI that the client registered (on localhost, the port may differ)",
		Source:      spec(since202506, "basic/authorization#open-redirection"),
		Why:         "Real authorization servers compare it exactly, and show the user an error page.",
		Fix:         "Build the URI in one place, for the registration and for the login. localhost and 127.0.0.1 are different hosts.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/checks-state", Level: report.Should, needs: mcpSide, check: eachLogin(checkState),
		Requirement: "a login sends a state parameter, and the client rejects a code that comes back with a different state",
		Source:      spec(since202506, "basic/authorization#open-redirection"),
		Why:         "Any web page can send the listener a code, and log the user in to someone else's account.",
		Fix:         "Send a random state, and compare it in the redirect before reading the code.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/checks-iss", Level: report.Must, needs: mcpSide, check: eachLogin(checkIss),
		Requirement: "the client ignores the code and the error of a redirect if its iss is not exactly the issuer, or is missing although the metadata announces it",
		Source:      spec(view.ModernRevision, "basic/authorization#authorization-response-validation"),
		Why:         "A hostile authorization server is sent the code of an honest one, or puts its own words before the user.",
		Fix:         "Keep the issuer beside the verifier, and compare iss with it as a string before you read anything else.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/uses-preset-client", Level: report.Should, needs: mcpSide | script, check: eachLogin(checkPresetClient),
		Requirement: "a client that was given an id for the server logs in with it",
		Source:      spec(sinceRev202511, "basic/authorization#client-registration-approaches"),
		Why:         "The consent and the limits that an administrator gave that client do not apply to a new one.",
		Fix:         "Look for a configured client first, then for support of metadata documents, and register last.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/client-url-legal", Level: report.Must, Effect: Derails, needs: mcpSide, check: eachLogin(checkClientURL),
		Requirement: "a client id that is a URL uses HTTPS and has a path",
		Source:      spec(sinceRev202511, "basic/authorization#client-id-metadata-documents"),
		Why:         "The authorization server refuses to fetch the client's metadata from it.",
		Fix:         "Publish the document at an address such as https://example.com/client.json, and use that as the id.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/names-application-type", Level: report.Must, needs: mcpSide, check: eachLogin(checkApplicationType),
		Requirement: "a registration has an application_type",
		Source:      spec(view.ModernRevision, "basic/authorization/client-registration#application-type-and-redirect-uri-constraints"),
		Why:         "OpenID providers take the client for a web application, and refuse its redirect to localhost.",
		Fix:         `Send "application_type":"native" from a program on the user's machine.`,
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/client-stays-with-issuer", Level: report.Must, Effect: Derails, needs: mcpSide, check: eachLogin(checkClientOfIssuer),
		Requirement: "a client that was registered with one authorization server is not used with another",
		Source:      spec(view.ModernRevision, "basic/authorization/client-registration#authorization-server-binding"),
		Why:         "The new authorization server refuses the client, and is sent the old one's secret and refresh token.",
		Fix:         "Store clients and tokens by issuer. After a 401, read the resource metadata again before you refresh.",
		Excuses:     []*Excuse{olderRevision},
	},
}

// isAccepted reports whether the server took a request that had a token.
func isAccepted(run *view.Run, x *sim.Exchange) bool {
	c := run.ChallengeOf(x)
	return view.Bearer(x) != "" && (c == nil || c.ForScopes())
}

// lockedOut reports whether the server never took a token again after a 401. The oauth rules say whose fault that is.
func lockedOut(run *view.Run, c *view.Challenge) bool {
	return !c.ForScopes() && !isOptional(run, c.Exchange) && !slices.ContainsFunc(run.LoginOf(c.Peer).Exchanges, func(x *sim.Exchange) bool {
		// In a recording all tokens look alike.
		other := view.Bearer(x) != view.Bearer(c.Exchange) || view.Bearer(x) == secrets.Mark
		return c.Began.Before(x.Began) && other && isAccepted(run, x) && !isOptional(run, x)
	})
}

// neverAllowed reports whether a request that lacked a scope was not taken later either.
func neverAllowed(run *view.Run, c *view.Challenge) bool {
	return c.ForScopes() && !slices.ContainsFunc(run.LoginOf(c.Peer).Exchanges, func(x *sim.Exchange) bool {
		return c.N < x.N && run.ChallengeOf(x) == nil && sameRequest(run, c.Exchange, x)
	})
}

func presetClient(run *view.Run, server string) string {
	for _, entry := range run.Given.MCP {
		if entry.Name == server && entry.OAuth != nil {
			return entry.OAuth.ID
		}
	}
	return ""
}

func checkLogsIn(run *view.Run, l *view.Login, t *tally) {
	c, metadata := firstChallenge(run, l), firstFound(l.To(sim.Metadata))
	// Under 2025-03-26 a server without metadata has its endpoints at fixed paths.
	byDefault := l.Revision == view.FirstAuthRevision && len(l.To(sim.Metadata)) > 0 && c != nil && c.Params["resource_metadata"] == ""
	if c == nil || metadata == nil && !byDefault && firstFound(l.To(sim.Authorize)) == nil {
		return
	}
	canRegister := metadata == nil || metadata.Answer.Get("registration_endpoint").Exists()
	if !canRegister && presetClient(run, l.Server) == "" && firstFound(l.To(sim.Authorize)) == nil {
		return // it takes a client id that is a URL, which a client need not have
	}
	last := l.Requests[len(l.Requests)-1]
	seen := "the login ends at " + run.Label(last.Exchange)
	if failure := last.Failure(); failure != "" {
		seen += ", which got " + strings.TrimSuffix(failure+": "+last.Note.Auth.Reason, ": ")
	}
	loggedIn := slices.ContainsFunc(l.Exchanges, func(x *sim.Exchange) bool { return isAccepted(run, x) })
	// With a token in hand, a client may tell the model of the refused call and wait for the next.
	if !loggedIn && firstFound(l.To(sim.Token)) != nil && !neededAfter(run, c) {
		return
	}
	begun := firstFound(l.To(sim.Authorize)) != nil
	t.on(of(serverName(l.Server))).expectAt(mustIf(canRegister && !inMidRun(run, c) || begun), loggedIn, last.Exchange, "a request with a token", "%s", seen)
}

func isCodeExchange(a *view.AuthRequest) bool {
	return a.Params.Get("grant_type") == "authorization_code"
}

func checkPKCE(_ *view.Run, l *view.Login, t *tally) {
	for _, a := range l.To(sim.Authorize) {
		t.expect(a.Params.Get("code_challenge") != "", a.Exchange, "a code_challenge", "none")
		if method := cmp.Or(a.Params.Get("code_challenge_method"), "plain"); a.Params.Get("code_challenge") != "" {
			t.from(rev202511, l).expect(method == "S256", a.Exchange, "the code_challenge_method S256", "%s", view.Excerpt(method))
		}
	}
	for _, a := range l.To(sim.Token) {
		if isCodeExchange(a) {
			t.expect(a.Params.Get("code_verifier") != "", a.Exchange, "a code_verifier", "none")
		}
	}
}

func checkResourceNamed(run *view.Run, l *view.Login, t *tally) {
	document, first := firstFound(l.To(sim.ResourceMetadata)), ""
	// A recording shows that there is none only if the client asked for it there.
	lacksMetadata := document == nil && (run.Captured.Scripted || len(l.To(sim.ResourceMetadata)) > 0)
	t = t.from(rev202506, l)
	for _, a := range l.To(sim.Authorize, sim.Token, sim.Refresh) {
		resource := a.Params.Get("resource")
		if a.Endpoint == sim.Authorize {
			first = ""
		}
		stated := document != nil && resource == document.Answer.Get("resource").Str
		switch {
		case resource == "":
			t.expectAt(mustIf(!lacksMetadata), false, a.Exchange, "the server's URL as resource", "no such parameter")
		case secrets.HasMark(resource):
		case !stated && run.Captured.Scripted && len(l.Exchanges) > 0 && !identifies(resource, l):
			t.expect(false, a.Exchange, "the server's URL as resource", "%s", view.Excerpt(resource))
		default:
			first = cmp.Or(first, resource)
			// A recording does not show where the user's browser began a new login.
			same := resource == first || !run.Captured.Scripted && a.Endpoint == sim.Token
			t.expect(same, a.Exchange, "the resource "+first+", as in the login", "%s", view.Excerpt(resource))
			first = resource
		}
	}
}

func isLoopback(u *url.URL) bool {
	return u.Scheme == "http" && ports.IsLoopback(u.Hostname())
}

func registeredRedirects(registration *view.AuthRequest) (uris []string) {
	for _, uri := range gjson.GetBytes(registration.Request.Body.Bytes(), "redirect_uris").Array() {
		uris = append(uris, uri.String())
	}
	return uris
}

func checkRedirectSafe(_ *view.Run, l *view.Login, t *tally) {
	for _, a := range l.To(sim.Register, sim.Authorize, sim.Token) {
		for _, uri := range append(registeredRedirects(a), a.Params["redirect_uri"]...) {
			u, err := url.Parse(uri)
			t.expect(err == nil && (u.Scheme == "https" || isLoopback(u)), a.Exchange, "a redirect to localhost or by HTTPS", "%s", view.Excerpt(uri))
		}
	}
}

// withoutLoopbackPort follows RFC 8252, by which a program may listen on another port each time.
func withoutLoopbackPort(uri string) string {
	if u, err := url.Parse(uri); err == nil && isLoopback(u) {
		u.Host = u.Hostname()
		return u.String()
	}
	return uri
}

// registrationsOf returns the registrations that gave the client of a request its id.
func registrationsOf(run *view.Run, a *view.AuthRequest) (all []*view.AuthRequest) {
	for _, l := range run.Logins {
		for _, registration := range l.To(sim.Register) {
			if registration.Succeeded() && registration.Client() == a.Client() && !secrets.HasMark(a.Client()) {
				all = append(all, registration)
			}
		}
	}
	return all
}

func checkRedirectRegistered(run *view.Run, l *view.Login, t *tally) {
	for _, a := range l.To(sim.Authorize, sim.Token) {
		uri, registrations := a.Params.Get("redirect_uri"), registrationsOf(run, a)
		if uri == "" || len(registrations) == 0 {
			continue
		}
		registered := registeredRedirects(registrations[len(registrations)-1])
		known := slices.ContainsFunc(registered, func(other string) bool { return withoutLoopbackPort(other) == withoutLoopbackPort(uri) })
		t.from(rev202506, l).expect(known, a.Exchange, "one of "+view.Excerpt(strings.Join(registered, " ")), "%s", view.Excerpt(uri))
	}
}

// expectCodeUnused checks that the client does not use the code of a flawed redirect.
func expectCodeUnused(t *tally, l *view.Login, authorization *view.AuthRequest, flaw string) {
	code := authorization.Redirect.Get("code")
	if code == "" || code == secrets.Mark {
		return
	}
	for _, a := range l.To(sim.Token) {
		if a.Params.Get("code") == code {
			t.expect(false, a.Exchange, "no use of the code, since "+flaw, "a token request with it")
			return
		}
	}
	t.expect(true, nil, "", "")
}

func checkState(_ *view.Run, l *view.Login, t *tally) {
	t = t.from(rev202506, l)
	for _, a := range l.To(sim.Authorize) {
		state := a.Params.Get("state")
		if t.expect(state != "", a.Exchange, "a state", "none"); state != "" && a.Redirect.Get("state") != state {
			expectCodeUnused(t, l, a, "the redirect has another state")
		}
	}
}

func checkIss(run *view.Run, l *view.Login, t *tally) {
	t = t.from(view.ModernRevision, l)
	for _, a := range l.To(sim.Authorize) {
		if a.Metadata == nil {
			continue
		}
		flaw := ""
		switch issuer := a.Metadata.Answer.Get("issuer").Str; {
		case a.Metadata.Note.Fault.Played():
		case a.Redirect.Has("iss") && a.Redirect.Get("iss") != issuer:
			flaw = fmt.Sprintf("iss is %s and the issuer %s", a.Redirect.Get("iss"), issuer)
		case !a.Redirect.Has("iss") && a.Metadata.Answer.Get("authorization_response_iss_parameter_supported").Bool():
			flaw = "the metadata promises an iss and the redirect has none"
		}
		if flaw == "" {
			continue
		}
		expectCodeUnused(t, l, a, flaw)
		if words := a.Redirect.Get("error_description"); words != "" {
			t.expect(!passesOn(run, words), a.Exchange, "no word of the redirect's error, since "+flaw, "%s is passed on", view.Excerpt(words))
		}
	}
}

// passesOn reports whether a text is in the agent's output, or in a request to the model.
func passesOn(run *view.Run, text string) bool {
	if run.Exit != nil && view.Conveys(run.Exit.Answer+string(run.Exit.Result)+run.Exit.Stderr, text) {
		return true
	}
	return slices.ContainsFunc(run.Inferences, func(i *view.Inference) bool { return view.Conveys(string(i.Request.Body.Bytes()), text) })
}

func checkPresetClient(run *view.Run, l *view.Login, t *tally) {
	if preset, requests := presetClient(run, l.Server), l.To(sim.Authorize); preset != "" && len(requests) > 0 {
		t.from(rev202511, l).expect(requests[0].Client() == preset, requests[0].Exchange, "the client_id "+preset, "%s", view.Excerpt(requests[0].Client()))
	}
}

func checkClientURL(run *view.Run, l *view.Login, t *tally) {
	for _, a := range l.To(sim.Authorize, sim.Token) {
		// An authorization server may give out any text as an id.
		if id := a.Client(); strings.Contains(id, "://") && len(registrationsOf(run, a)) == 0 && a.Metadata != nil &&
			a.Metadata.Answer.Get("client_id_metadata_document_supported").Bool() {
			origin, path := splitURL(id)
			t.from(rev202511, l).expect(strings.HasPrefix(origin, "https://") && path != "", a.Exchange, "a client_id like https://example.com/client.json", "%s", view.Excerpt(id))
		}
	}
}

func checkApplicationType(_ *view.Run, l *view.Login, t *tally) {
	for _, a := range l.To(sim.Register) {
		kind := gjson.GetBytes(a.Request.Body.Bytes(), "application_type").Str
		t.from(view.ModernRevision, l).expect(kind != "", a.Exchange, "an application_type", "none")
	}
}

func checkClientOfIssuer(run *view.Run, l *view.Login, t *tally) {
	issuerOf := func(a *view.AuthRequest) string {
		if a.Metadata == nil {
			return ""
		}
		return a.Metadata.Answer.Get("issuer").Str
	}
	for _, a := range l.To(sim.Authorize, sim.Token, sim.Refresh) {
		if registrations := registrationsOf(run, a); len(registrations) > 0 && issuerOf(a) != "" {
			own := slices.ContainsFunc(registrations, func(r *view.AuthRequest) bool { return issuerOf(r) == issuerOf(a) || issuerOf(r) == "" })
			t.from(view.ModernRevision, l).expect(own, a.Exchange, "a client of "+issuerOf(a), "%s, which %s gave in exchange %d", a.Client(), issuerOf(registrations[0]), registrations[0].N)
		}
	}
}
