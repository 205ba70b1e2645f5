package authserver

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/ports"
	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/sim"
)

// statedLifetime is the expires_in of every token. No token dies by the clock.
const statedLifetime = 3600

// grant is one login.
type grant struct {
	n      int
	client *client
	scopes []string
	// asked is the authorization request.
	asked url.Values
}

// redirectTarget returns nil for an address that is neither loopback nor HTTPS.
func redirectTarget(uri string) *url.URL {
	if u, err := url.Parse(uri); err == nil && (u.Scheme == "https" && u.Host != "" || u.Scheme == "http" && ports.IsLoopback(u.Hostname())) {
		return u
	}
	return nil
}

// authorize is the user, who consents at once.
func (s *Server) authorize(r *request) answer {
	c := s.client(r.form.Get("client_id"), r.origin)
	if c == nil {
		return r.refuse(unknownClient)
	}
	if refused := s.checkAuthorization(r.form); refused != nil {
		refused.note(r.Entry)
		return s.redirect(r, oauthError(refused.code, refused.reason))
	}
	if redirectTarget(r.form.Get("redirect_uri")) == nil {
		return s.redirect(r, nil)
	}
	scopes := strings.Fields(r.form.Get("scope"))
	if len(scopes) == 0 {
		scopes = slices.Clone(s.Scopes)
	}
	scopes = slices.DeleteFunc(scopes, func(scope string) bool { return slices.Contains(s.Withhold, scope) })
	g := &grant{n: s.serial("grant"), client: c, scopes: scopes, asked: r.form}
	return s.redirect(r, fields{"code": s.give(r, sim.Code, g)})
}

func (s *Server) checkAuthorization(asked url.Values) *refusal {
	switch {
	case asked.Get("response_type") != "code":
		return &refusal{"unsupported_response_type", "response_type must be code"}
	case asked.Get("code_challenge") == "" && !s.owner.Lenient && s.Wrong != "no-pkce":
		return &refusal{"invalid_request", "code_challenge is required"}
	case !slices.Contains([]string{"", "plain", "S256"}, asked.Get("code_challenge_method")):
		return &refusal{"invalid_request", "unknown code_challenge_method"}
	}
	return s.checkResource(asked.Get("resource"), "")
}

// checkResource takes the server's URL or its metadata's, and within a grant only the one that it began with.
func (s *Server) checkResource(named, before string) *refusal {
	named, before = strings.TrimSuffix(named, "/"), strings.TrimSuffix(before, "/")
	switch {
	case named == "":
	case named != s.Resource && named != s.Home && (s.Wrong != "resource" || named != s.otherResource()):
		return &refusal{"invalid_target", "resource is not this server's URL"}
	case before != "" && named != before:
		return &refusal{"invalid_target", "resource differs from that of the login"}
	}
	return nil
}

// redirect sends the user back to the client.
func (s *Server) redirect(r *request, outcome fields) answer {
	target := redirectTarget(r.form.Get("redirect_uri"))
	if target == nil {
		return r.refuse(&refusal{"invalid_request", "redirect_uri must be a loopback or HTTPS address"})
	}
	query := target.Query()
	for name, value := range outcome {
		query.Set(name, fmt.Sprint(value))
	}
	if s.isWrong(r, "state") {
		query.Set("state", "another-state")
	} else if r.form.Has("state") {
		query.Set("state", r.form.Get("state"))
	}
	switch {
	case s.isWrong(r, "no-iss"):
	case s.isWrong(r, "iss"):
		query.Set("iss", s.otherIssuer())
	case s.isWrong(r, "iss-slash"):
		query.Set("iss", s.issuer(r.origin)+"/")
	case s.Iss:
		query.Set("iss", s.issuer(r.origin))
	}
	target.RawQuery = query.Encode()
	return answer{http.StatusFound, http.Header{"Location": {target.String()}}, ""}
}

func (s *Server) give(r *request, kind sim.Credential, g *grant) string {
	return s.issue(sim.Issued{
		Kind: kind, Issuer: s.issuer(r.origin), Client: g.client.id, Grant: g.n, Scopes: g.scopes,
		Resource: g.asked.Get("resource"), Exchange: r.Entry.N(),
	}, g).value
}

// presented returns the code or refresh token of a token request, and notes it. It is nil if none such was given out.
func (s *Server) presented(r *request) *credential {
	c := s.find(sim.Code, r.form.Get("code"))
	if r.form.Get("grant_type") == "refresh_token" {
		c = s.find(sim.RefreshToken, r.form.Get("refresh_token"))
	}
	if c != nil {
		r.Entry.Annotate(func(n *sim.Note) { n.Auth.Presented = c.name })
	}
	return c
}

func (s *Server) token(r *request) answer {
	c := s.presented(r)
	if refused := s.checkTokenRequest(r, c); refused != nil {
		return r.refuse(refused)
	}
	body := fields{"access_token": s.give(r, sim.AccessToken, c.grant), "token_type": "Bearer", "expires_in": statedLifetime}
	if c.Kind == sim.Code || s.Refresh != "keep" {
		c.Died, c.Cause = s.Recorder.Now(), sim.Spent
		if s.Refresh != "none" {
			body["refresh_token"] = s.give(r, sim.RefreshToken, c.grant)
		}
	}
	if len(c.Scopes) > 0 || c.grant.asked.Get("scope") != "" {
		body["scope"] = strings.Join(c.Scopes, " ")
	}
	return document(http.StatusOK, body)
}

func (s *Server) checkTokenRequest(r *request, c *credential) *refusal {
	if !slices.Contains(s.grantTypes(), r.form.Get("grant_type")) {
		return &refusal{"unsupported_grant_type", "the body must be a form whose grant_type is " + strings.Join(s.grantTypes(), " or ")}
	}
	asker, refused := s.authenticate(r)
	switch {
	case refused != nil:
		return refused
	case c == nil || c.grant.client != asker:
		return &refusal{"invalid_grant", "this server gave the client no such code or refresh token"}
	case c.Cause == sim.Expired:
		noteFault(r.Entry, stubfault.Revoked.Fault())
		return &refusal{"invalid_grant", "the grant was revoked"}
	case c.Cause == sim.Spent && c.Kind == sim.RefreshToken && s.Refresh == "strict":
		s.end(sim.Replayed, func(other *credential) bool { return other.grant == c.grant })
		return &refusal{"invalid_grant", "the refresh token was used before, so its grant is revoked"}
	case c.Cause == sim.Replayed:
		return &refusal{"invalid_grant", "the grant was revoked, since a refresh token was used twice"}
	case c.Cause != "":
		return &refusal{"invalid_grant", "the " + string(c.Kind) + " was used before"}
	case c.Kind == sim.Code && !verifies(r.form.Get("code_verifier"), c.grant.asked):
		return &refusal{"invalid_grant", "code_verifier does not match code_challenge"}
	case c.Kind == sim.Code && r.form.Has("redirect_uri") && r.form.Get("redirect_uri") != c.grant.asked.Get("redirect_uri"):
		return &refusal{"invalid_grant", "redirect_uri differs from that of the authorization request"}
	case c.Kind == sim.RefreshToken && s.StrictResource && c.Resource != "" && r.form.Get("resource") == "":
		return &refusal{"invalid_target", "a refresh must name the resource of the login"}
	}
	return s.checkResource(r.form.Get("resource"), c.Resource)
}

func verifies(verifier string, asked url.Values) bool {
	if asked.Get("code_challenge_method") == "S256" {
		sum := sha256.Sum256([]byte(verifier))
		verifier = base64.RawURLEncoding.EncodeToString(sum[:])
	}
	return asked.Get("code_challenge") == "" || verifier == asked.Get("code_challenge")
}
