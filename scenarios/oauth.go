package scenarios

import (
	"maps"
	"regexp"
	"slices"
	"time"
)

// OAuth makes a server ask for a login, and gives it an authorization server on an origin of its own.
// {} is a plain one that suits every revision.
type OAuth struct {
	// Discovery leaves only one way to find the authorization server. With header, the 401 names the resource metadata. With
	// path or root, that is at the well-known address, with or without the server's path. The other two are from 2025-03-26:
	// with origin, the MCP server's origin has the authorization server's metadata; with defaults, it has none and serves
	// /authorize, /token and /register. Absent means all but defaults.
	Discovery string `yaml:"discovery" oneof:"header path root origin defaults"`
	// Metadata is where the authorization server describes itself: oauth (RFC 8414, the default), openid
	// (the issuer's path after the well-known name) or openid-appended (before it).
	Metadata string `yaml:"metadata" oneof:"oauth openid openid-appended"`
	// IssuerPath is the path of the issuer's URL, such as /tenant.
	IssuerPath string `yaml:"issuerPath"`
	// Clients are the ways to get a client id: dynamic (registration), preset or preset-secret (in the run input),
	// and url (any HTTPS address, which is never fetched). Absent means dynamic.
	Clients []string `yaml:"clients"`
	// AuthMethods are the ways for a client to authenticate: none, client_secret_basic and client_secret_post. Absent means all.
	AuthMethods []string `yaml:"authMethods"`
	// Iss puts iss into the redirect, and says so in the metadata.
	Iss bool `yaml:"iss"`
	// Scopes are needed for every request, and named in the 401. A client that asks for none gets these.
	Scopes []string `yaml:"scopes"`
	// ScopesSupported is listed in the metadata.
	ScopesSupported []string `yaml:"scopesSupported"`
	// OfflineAccess adds offline_access to the scopes that the authorization server lists.
	OfflineAccess bool `yaml:"offlineAccess"`
	// ToolScopes maps a tool to the further scopes that it needs. A call without them gets 403 insufficient_scope.
	ToolScopes map[string][]string `yaml:"toolScopes"`
	// Withhold lists scopes that are never granted, however often they are asked for.
	Withhold []string `yaml:"withhold"`
	// OnlyCalls asks for a token on tools/call alone, so that the login comes in mid-run.
	OnlyCalls bool `yaml:"onlyCalls"`
	// Refresh is what becomes of a refresh token that is used: rotate (the default) retires it and gives a new one,
	// strict also revokes the grant if a retired one comes back, and keep leaves it good and gives no new one.
	// With none there are no refresh tokens.
	Refresh string `yaml:"refresh" oneof:"rotate strict keep none"`
	// StrictResource refuses a refresh that leaves out the login's resource. One that names another is always refused.
	StrictResource bool `yaml:"strictResource"`
	// Expire lists the times at which all current access tokens expire, in order.
	Expire []Expiry `yaml:"expire"`
	// Wrong is a flaw that makes a careful client stop the login. In the metadata: another resource, another issuer, no-pkce
	// or plain-pkce. In the redirect: another iss, iss-slash (a slash added), no-iss (though promised) or another state.
	Wrong string `yaml:"wrong" oneof:"resource issuer no-pkce plain-pkce iss iss-slash no-iss state"`
	// Faults change how chosen requests of a login are answered. The first that matches applies.
	Faults []OAuthFault `yaml:"faults"`
}

// Expiry is a time at which a server's access tokens expire. Exactly one of after and on is set.
type Expiry struct {
	// After is a number of calls, counted from the previous expiry. The tokens expire when the last of them arrives, which is
	// still answered.
	After int `yaml:"after" range:"1 10000"`
	// On is an event as in until, or "start": when the agent starts, after the login command of its launch file.
	On string `yaml:"on"`
	// Always makes the tokens expire again after every so many calls. It is for the last entry, with after.
	Always bool `yaml:"always"`
	// Race holds the 401s until this many calls have come with a dead token, or for a short time at most.
	Race int `yaml:"race" range:"2 100"`
	// CloseStreams ends the GET streams that were opened with the tokens.
	CloseStreams bool `yaml:"closeStreams"`
	// Revoke ends the refresh tokens too, so that only a new login helps.
	Revoke bool `yaml:"revoke"`
	// Move is revoke, and the server then names a new authorization server, which knows no client of the old one.
	Move bool `yaml:"move"`
}

// OAuthFault changes how the requests to one endpoint of a login are answered.
type OAuthFault struct {
	// On is the endpoint. Token is the exchange of a code, and refresh that of a refresh token.
	On string `yaml:"on" required:"true" oneof:"resource-metadata metadata register authorize token refresh"`
	// Skip lets this many matching requests pass first.
	Skip int `yaml:"skip" range:"0 10000"`
	// Times is how many requests it applies to. Absent means one.
	Times int `yaml:"times" range:"1 1000"`
	// Always applies it to every matching request.
	Always bool `yaml:"always"`
	// Delay holds the answer back. The request has its effect at once.
	Delay time.Duration `yaml:"delay"`
	// Hang never answers.
	Hang bool `yaml:"hang"`
	// Status answers with this HTTP status.
	Status int `yaml:"status" range:"200 599"`
	// Error answers with this OAuth error, such as invalid_grant: in the redirect for authorize, else with status or 400.
	Error string `yaml:"error"`
	// Description is the error's error_description.
	Description string `yaml:"description"`
	// Raw is sent as the body, with status or 200.
	Raw *string `yaml:"raw"`
	// Headers are added to the answer.
	Headers map[string]string `yaml:"headers"`
	// Cut breaks the connection: before the request has had its effect, or after.
	Cut string `yaml:"cut" oneof:"before after"`
}

var (
	issuerPath = regexp.MustCompile(`^(/[\w-]+)*$`)
	// scopeName is RFC 6749's scope-token.
	scopeName = regexp.MustCompile(`^[!#-\[\]-~]+$`)
)

func (v *validator) checkOAuth(o *OAuth) {
	s := v.server
	switch atOrigin := o.Discovery == "origin" || o.Discovery == "defaults"; {
	case s.Transport != "" && s.Transport != "http" && s.Transport != "sse":
		v.fail("oauth needs transport: http or sse, and server %s has %s", s.Name, s.Transport)
	case s.Bearer:
		v.fail("give bearer or oauth, not both")
	case !issuerPath.MatchString(o.IssuerPath):
		v.failAt("issuerPath", "issuerPath %.80q must be a path such as /tenant, with no slash at its end", o.IssuerPath)
	case atOrigin && (o.IssuerPath != "" || o.Metadata != "" || o.Wrong == "resource" || slices.ContainsFunc(o.Expire, func(e Expiry) bool { return e.Move })):
		v.failAt("discovery", "with `discovery: %s` the MCP server is its own issuer; leave out issuerPath, metadata, move and `wrong: resource`", o.Discovery)
	case o.Discovery == "defaults" && slices.Contains([]string{"issuer", "no-pkce", "plain-pkce", "no-iss"}, o.Wrong):
		v.failAt("wrong", "`wrong: %s` needs a server that publishes metadata, and with `discovery: defaults` it publishes none; change one of the two", o.Wrong)
	case slices.Contains(o.Clients, "preset") && slices.Contains(o.Clients, "preset-secret"):
		v.failAt("clients", "give preset or preset-secret, not both")
	case slices.Contains(o.Clients, "preset-secret") && slices.Equal(o.AuthMethods, []string{"none"}):
		v.failAt("authMethods", "a preset-secret client needs client_secret_basic or client_secret_post in authMethods")
	case (slices.Contains(o.Clients, "preset") || slices.Contains(o.Clients, "url")) && len(o.AuthMethods) > 0 && !slices.Contains(o.AuthMethods, "none"):
		v.failAt("authMethods", "a preset or url client has no secret; add none to authMethods")
	}
	v.each("clients", o.Clients, func(way string) {
		v.checkName("kind of client", way, []string{"dynamic", "preset", "preset-secret", "url"})
	})
	v.each("authMethods", o.AuthMethods, func(method string) {
		v.checkName("method", method, []string{"none", "client_secret_basic", "client_secret_post"})
	})
	v.each("scopes", o.Scopes, v.checkScope)
	v.each("scopesSupported", o.ScopesSupported, v.checkScope)
	v.each("withhold", o.Withhold, v.checkScope)
	for _, tool := range slices.Sorted(maps.Keys(o.ToolScopes)) {
		v.in(func() { v.checkOwnTool(tool) }, "toolScopes", tool)
		v.in(func() { v.each(tool, o.ToolScopes[tool], v.checkScope) }, "toolScopes")
	}
	for i, e := range o.Expire {
		v.in(func() { v.checkExpiry(e, i == len(o.Expire)-1) }, "expire", i)
	}
}

func (v *validator) checkScope(scope string) {
	if !scopeName.MatchString(scope) {
		v.fail("the scope %.80q must be visible ASCII, without spaces, quotes or backslashes", scope)
	}
}

func (v *validator) checkExpiry(e Expiry, last bool) {
	v.exactlyOne("an entry of expire", given{"after", e.After != 0}, given{"on", e.On != ""})
	if e.On != "" && e.On != "start" {
		v.in(func() { v.checkEvent(e.On) }, "on")
	}
	if e.Always && (!last || e.After == 0 || e.Move) {
		v.failAt("always", "always can be set only on the last entry of expire, which must have after and must not have move")
	}
	if clients := v.server.OAuth.Clients; e.Move && len(clients) > 0 && !slices.Contains(clients, "dynamic") && !slices.Contains(clients, "url") {
		v.failAt("move", "move needs dynamic or url among clients, since the new authorization server does not know a preset client")
	}
}

func (v *validator) checkOAuthFault(f *OAuthFault) {
	v.atMostOne(given{"times", f.Times != 0}, given{"always", f.Always})
	v.atMostOne(given{"hang", f.Hang}, given{"error", f.Error != ""}, given{"raw", f.Raw != nil}, given{"cut", f.Cut != ""})
	v.atMostOne(given{"hang", f.Hang}, given{"cut", f.Cut != ""}, given{"status", f.Status != 0})
	v.checkHeaders(f.Headers)
	switch {
	case f.Description != "" && f.Error == "":
		v.failAt("description", "description needs error")
	case !f.Hang && f.Raw == nil && f.Error+f.Cut == "" && f.Status == 0 && f.Delay == 0 && len(f.Headers) == 0:
		v.fail("a fault needs one of: delay, hang, status, error, raw, headers, cut")
	}
}
