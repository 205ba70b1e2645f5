package view

import (
	"cmp"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/sim"
)

// FirstAuthRevision is the first revision that has authorization.
const FirstAuthRevision = "2025-03-26"

// Login is the authorization traffic of one server, over the whole run.
type Login struct {
	Server string
	// Revision is the latest that the agent offered this server, or else any server; empty if it offered none.
	Revision string
	// Exchanges are those with the server's MCP endpoint.
	Exchanges  []*sim.Exchange
	Challenges []*Challenge
	Requests   []*AuthRequest
}

// Challenge is a server's demand for a token: a 401, or a 403 that asks for more scopes.
type Challenge struct {
	*sim.Exchange
	// Params are those of WWW-Authenticate, such as scope and resource_metadata.
	Params map[string]string
}

// ForScopes reports whether the token was good, and lacked scopes.
func (c *Challenge) ForScopes() bool { return c.Response.Status == http.StatusForbidden }

// AuthRequest is a request of a login.
type AuthRequest struct {
	*sim.Exchange
	// Endpoint is empty for a request that is no step of a login.
	Endpoint sim.Endpoint
	// Params are its query and its form.
	Params url.Values
	// Answer is the response's JSON.
	Answer gjson.Result
	// Redirect is the query with which an authorization request was sent back to the agent.
	Redirect url.Values
	// Metadata is the latest document before it that names its address, or nil.
	Metadata *AuthRequest
}

// Failure returns the OAuth error or the status with which the request was turned down, or "".
func (a *AuthRequest) Failure() string {
	if stated := cmp.Or(a.Redirect.Get("error"), a.Answer.Get("error").Str); stated != "" {
		return stated
	}
	if a.Response.Status >= http.StatusBadRequest {
		return strings.ToLower(cmp.Or(http.StatusText(a.Response.Status), "refused"))
	}
	return ""
}

// Succeeded reports whether the request got a whole answer that is no refusal.
func (a *AuthRequest) Succeeded() bool {
	return a.Failure() == "" && a.Ending != sim.Reset && (a.Answer.IsObject() || len(a.Redirect) > 0)
}

// Address is the request's URL without its query.
func (a *AuthRequest) Address() string {
	address, _, _ := strings.Cut(a.Request.URL, "?")
	return address
}

// Client returns the client id that the request names, or that a registration was given.
func (a *AuthRequest) Client() string {
	user, _, _ := (&http.Request{Header: a.Request.Header}).BasicAuth()
	user, _ = url.QueryUnescape(user) // a bad escape gives "", which is no client's id
	return cmp.Or(a.Params.Get("client_id"), user, a.Answer.Get("client_id").Str)
}

// To returns the login's requests to some endpoints.
func (l *Login) To(endpoints ...sim.Endpoint) []*AuthRequest {
	return only(l.Requests, func(a *AuthRequest) bool { return slices.Contains(endpoints, a.Endpoint) })
}

// Bearer returns the token in a request's Authorization header, or "".
func Bearer(x *sim.Exchange) string {
	if scheme, token, _ := strings.Cut(x.Request.Header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// ChallengeOf returns the demand for a token with which an exchange was answered, or nil.
func (r *Run) ChallengeOf(x *sim.Exchange) *Challenge { return r.challengeOf[x.N] }

// AuthRequestOf returns the request of a login that an exchange carries, or nil.
func (r *Run) AuthRequestOf(x *sim.Exchange) *AuthRequest { return r.authRequestOf[x.N] }

// LoginOf returns nil for a server that has no authorization traffic.
func (r *Run) LoginOf(server string) *Login {
	if at := slices.IndexFunc(r.Logins, func(l *Login) bool { return l.Server == server }); at >= 0 {
		return r.Logins[at]
	}
	return nil
}

func (r *Run) readLogins() {
	r.challengeOf, r.authRequestOf = map[int]*Challenge{}, map[int]*AuthRequest{}
	login := func(x *sim.Exchange) *Login {
		if r.LoginOf(x.Peer) == nil {
			exchanges := only(r.Exchanges, func(other *sim.Exchange) bool { return other.Side == sim.MCP && other.Peer == x.Peer })
			r.Logins = append(r.Logins, &Login{Server: x.Peer, Exchanges: exchanges})
		}
		return r.LoginOf(x.Peer)
	}
	for _, x := range r.Exchanges {
		if c := r.readChallenge(x); c != nil {
			l := login(x)
			l.Challenges, r.challengeOf[x.N] = append(l.Challenges, c), c
		} else if x.Side == sim.Auth {
			l := login(x)
			r.authRequestOf[x.N] = l.readRequest(x)
			l.Requests = append(l.Requests, r.authRequestOf[x.N])
		}
	}
}

var challengeParam = regexp.MustCompile(`([\w-]+)\s*=\s*(?:"((?:[^"\\]|\\.)*)"|([^\s,]*))`)

func (r *Run) readChallenge(x *sim.Exchange) *Challenge {
	status := x.Response.Status
	if x.Side != sim.MCP || status != http.StatusUnauthorized && status != http.StatusForbidden {
		return nil
	}
	header := strings.Join(x.Response.Header.Values("WWW-Authenticate"), ", ")
	c := &Challenge{Exchange: x, Params: map[string]string{}}
	for _, match := range challengeParam.FindAllStringSubmatch(header, -1) {
		c.Params[strings.ToLower(match[1])] = match[2] + match[3]
	}
	// A stub with a fixed token, or with a scripted status, has no login to offer.
	offersLogin := x.Note.Auth.Refused != ""
	if !r.Captured.Scripted {
		offersLogin = slices.ContainsFunc(r.Exchanges, func(other *sim.Exchange) bool { return other.Side == sim.Auth && other.Peer == x.Peer })
	}
	if !offersLogin || c.ForScopes() && c.Params["error"] != "insufficient_scope" {
		return nil
	}
	return c
}

func queryOf(address string) url.Values {
	_, query, _ := strings.Cut(address, "?")
	values, _ := url.ParseQuery(query) // it keeps what it can read
	return values
}

func (l *Login) readRequest(x *sim.Exchange) *AuthRequest {
	a := &AuthRequest{Exchange: x, Params: queryOf(x.Request.URL), Redirect: queryOf(x.Response.Header.Get("Location"))}
	if answer := x.Response.Bytes(); gjson.ValidBytes(answer) {
		a.Answer = gjson.ParseBytes(answer)
	}
	body := string(x.Request.Body.Bytes())
	if !gjson.Valid(body) {
		for name, values := range queryOf("?" + body) {
			a.Params[name] = values
		}
	}
	switch address := a.Address(); {
	case strings.Contains(address, "/.well-known/oauth-protected-resource"), a.Answer.Get("authorization_servers").Exists(),
		slices.ContainsFunc(l.Challenges, func(c *Challenge) bool { return c.Params["resource_metadata"] == x.Request.URL }):
		a.Endpoint = sim.ResourceMetadata
	case strings.Contains(address, "/.well-known/oauth-authorization-server"), strings.Contains(address, "/.well-known/openid-configuration"):
		a.Endpoint = sim.Metadata
	case a.Params.Get("grant_type") == "refresh_token":
		a.Endpoint = sim.Refresh
	case a.Params.Has("grant_type"):
		a.Endpoint = sim.Token
	case a.Params.Has("response_type"):
		a.Endpoint = sim.Authorize
	case gjson.Get(body, "redirect_uris").Exists():
		a.Endpoint = sim.Register
	default:
		a.Endpoint = x.Note.Auth.Endpoint
	}
	for _, document := range slices.Backward(l.Requests) {
		if document.Endpoint == sim.Metadata && document.Names(a) {
			a.Metadata = document
			break
		}
	}
	return a
}

// Names reports whether a is an authorization server's metadata that gives the address of another request.
func (a *AuthRequest) Names(other *AuthRequest) bool {
	return slices.ContainsFunc([]string{"registration_endpoint", "authorization_endpoint", "token_endpoint"}, func(key string) bool {
		address, _, _ := strings.Cut(a.Answer.Get(key).Str, "?")
		return address == other.Address()
	})
}

// readOffers sets each login's Revision. It is a separate pass, since the messages are read after the challenges.
func (r *Run) readOffers() {
	if len(r.Logins) == 0 {
		return
	}
	offers, latest := map[string]string{}, ""
	for _, m := range r.Messages {
		offer := m.MetaRevision()
		if m.Method == "initialize" {
			offer = m.Param("protocolVersion").Str
		}
		if m.FromAgent {
			offers[m.Server()], latest = max(offers[m.Server()], offer), max(latest, offer)
		}
	}
	for _, l := range r.Logins {
		l.Revision = cmp.Or(offers[l.Server], latest)
	}
}

// label names the step, as in "token request".
func (a *AuthRequest) label() string {
	return cmp.Or(map[sim.Endpoint]string{
		sim.ResourceMetadata: "resource metadata", sim.Metadata: "authorization server metadata", sim.Register: "client registration",
		sim.Authorize: "authorization", sim.Token: "token request", sim.Refresh: "refresh",
	}[a.Endpoint], "login")
}
