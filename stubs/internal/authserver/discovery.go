package authserver

import (
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/sim"
)

const (
	resourceDocument = "/.well-known/oauth-protected-resource"
	oauthDocument    = "/.well-known/oauth-authorization-server"
	openIDDocument   = "/.well-known/openid-configuration"
	// hiddenDocument is resource metadata that only the 401's header leads to.
	hiddenDocument = "/about/resource.json"
)

// finds reports whether a client can find the authorization server in this way.
func (s *Server) finds(way string) bool {
	return s.Discovery == way || s.Discovery == "" && way != "defaults"
}

func (s *Server) issuer(origin string) string {
	if s.Discovery == "origin" || s.Discovery == "defaults" {
		return s.Home
	}
	return origin + s.IssuerPath
}

// endpoints returns what the paths of the endpoints start with. Only defaults has them where a client could guess.
func (s *Server) endpoints() string {
	if s.Discovery == "defaults" {
		return ""
	}
	return s.IssuerPath + "/oauth"
}

// AuthorizationEndpoints returns the addresses at which a user consents.
func (s *Server) AuthorizationEndpoints() (addresses []string) {
	origins := s.Origins
	if s.Discovery == "defaults" {
		origins = []string{s.Home}
	}
	for _, origin := range origins {
		addresses = append(addresses, origin+s.endpoints()+"/authorize")
	}
	return addresses
}

func (s *Server) pathDocument() string {
	return resourceDocument + strings.TrimPrefix(s.Resource, s.Home)
}

// namedDocument returns the address of the resource metadata for the 401's header, or "".
func (s *Server) namedDocument() string {
	switch s.Discovery {
	case "":
		return s.Home + s.pathDocument()
	case "header":
		return s.Home + hiddenDocument
	}
	return ""
}

func (s *Server) metadataPath() string {
	switch s.Metadata {
	case "openid":
		return openIDDocument + s.IssuerPath
	case "openid-appended":
		return s.IssuerPath + openIDDocument
	}
	return oauthDocument + s.IssuerPath
}

// route finds the endpoint of a request, which came to the MCP server's origin or else to an authorization server's.
func (s *Server) route(r *request, atHome bool) (sim.Endpoint, func(*request) answer) {
	only := func(method string, serve func(*request) answer) func(*request) answer {
		if r.Method == method {
			return serve
		}
		return func(*request) answer { return answer{http.StatusMethodNotAllowed, http.Header{"Allow": {method}}, ""} }
	}
	describing := func(describe func(*request, string) answer, subject string) func(*request) answer {
		return only(http.MethodGet, func(r *request) answer { return describe(r, subject) })
	}
	path := r.URL.Path
	switch {
	case atHome && (s.Home+path == s.namedDocument() || s.finds("path") && path == s.pathDocument()):
		return sim.ResourceMetadata, describing(s.resourceMetadata, s.Resource)
	case atHome && s.finds("root") && path == resourceDocument:
		return sim.ResourceMetadata, describing(s.resourceMetadata, s.Home)
	case atHome && s.finds("origin") && path == oauthDocument:
		return sim.Metadata, describing(s.metadata, s.Home)
	case atHome != s.finds("defaults"):
	case !atHome && s.Discovery != "origin" && path == s.metadataPath():
		return sim.Metadata, describing(s.metadata, s.issuer(r.origin))
	case path == s.endpoints()+"/register" && s.offers("dynamic"):
		return sim.Register, only(http.MethodPost, s.register)
	case path == s.endpoints()+"/authorize":
		return sim.Authorize, only(http.MethodGet, s.authorize)
	case path == s.endpoints()+"/token" && r.form.Get("grant_type") == "refresh_token":
		return sim.Refresh, only(http.MethodPost, s.token)
	case path == s.endpoints()+"/token":
		return sim.Token, only(http.MethodPost, s.token)
	}
	return "", func(*request) answer { return plain(http.StatusNotFound) }
}

// otherResource is on another origin than the MCP server, and like all wrong addresses leads to a stub.
func (s *Server) otherResource() string { return s.Origins[0] + "/other" }

func (s *Server) otherIssuer() string { return s.Home + "/other" }

func (s *Server) resourceMetadata(r *request, resource string) answer {
	if s.isWrong(r, "resource") {
		resource = s.otherResource()
	}
	body := fields{"resource": resource, "authorization_servers": []string{s.issuer(r.origin)}, "bearer_methods_supported": []string{"header"}}
	if len(s.ScopesSupported) > 0 {
		body["scopes_supported"] = s.ScopesSupported
	}
	return document(http.StatusOK, body)
}

func (s *Server) metadata(r *request, issuer string) answer {
	base := r.origin + s.endpoints()
	body := fields{
		"issuer": issuer, "authorization_endpoint": base + "/authorize", "token_endpoint": base + "/token",
		"response_types_supported": []string{"code"}, "grant_types_supported": s.grantTypes(),
		"token_endpoint_auth_methods_supported": s.authMethods(), "code_challenge_methods_supported": []string{"S256"},
	}
	add := func(wanted bool, key string, value any) {
		if wanted {
			body[key] = value
		}
	}
	scopes := s.ScopesSupported
	if s.OfflineAccess {
		scopes = append(slices.Clone(scopes), "offline_access")
	}
	add(len(scopes) > 0, "scopes_supported", scopes)
	add(s.offers("dynamic"), "registration_endpoint", base+"/register")
	add(s.offers("url"), "client_id_metadata_document_supported", true)
	add(s.Iss || s.Wrong == "no-iss", "authorization_response_iss_parameter_supported", true)
	// OpenID requires these, though no ID token is ever given.
	openID := strings.Contains(r.URL.Path, openIDDocument)
	add(openID, "jwks_uri", base+"/keys")
	add(openID, "subject_types_supported", []string{"public"})
	add(openID, "id_token_signing_alg_values_supported", []string{"RS256"})

	add(s.isWrong(r, "issuer"), "issuer", s.otherIssuer())
	add(s.isWrong(r, "plain-pkce"), "code_challenge_methods_supported", []string{"plain"})
	if s.isWrong(r, "no-pkce") {
		delete(body, "code_challenge_methods_supported")
	}
	return document(http.StatusOK, body)
}

func (s *Server) grantTypes() []string {
	if s.Refresh == "none" {
		return []string{"authorization_code"}
	}
	return []string{"authorization_code", "refresh_token"}
}
