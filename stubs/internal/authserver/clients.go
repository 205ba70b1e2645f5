package authserver

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"

	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/sim"
)

const (
	noSecret     = "none"
	secretBasic  = "client_secret_basic"
	secretInBody = "client_secret_post"
)

// client is known to the authorization server at one origin.
type client struct{ id, secret, origin string }

// offers reports whether a client can get its id in this way.
func (s *Server) offers(way string) bool {
	return slices.Contains(s.Clients, way) || len(s.Clients) == 0 && way == "dynamic"
}

func (s *Server) authMethods() []string {
	if len(s.AuthMethods) > 0 {
		return s.AuthMethods
	}
	return []string{secretBasic, secretInBody, noSecret}
}

func (s *Server) presetID() string { return "preset-" + s.owner.Name }

// Preset returns the client for the run input, or nil.
func (s *Server) Preset() *runinput.Client {
	s.mu.Lock()
	defer s.mu.Unlock()
	if c := s.client(s.presetID(), s.Origins[0]); c != nil {
		return &runinput.Client{ID: c.id, Secret: c.secret}
	}
	return nil
}

func (s *Server) addClient(id, origin string, confidential bool, exchange int) *client {
	c := &client{id: id, origin: origin}
	if confidential {
		c.secret = s.issue(sim.Issued{Kind: sim.ClientSecret, Issuer: s.issuer(origin), Client: id, Exchange: exchange}, nil).value
	}
	s.clients = keep(s, s.clients, c)
	return c
}

func (s *Server) client(id, origin string) *client {
	if at := slices.IndexFunc(s.clients, func(c *client) bool { return c.id == id && c.origin == origin }); at >= 0 {
		return s.clients[at]
	}
	if u, err := url.Parse(id); err == nil && s.offers("url") && u.Scheme == "https" && u.Host != "" && len(u.Path) > 1 {
		return s.addClient(id, origin, false, 0)
	}
	return nil
}

// register is RFC 7591. A way to authenticate that the server lacks is replaced by its first.
func (s *Server) register(r *request) answer {
	var asked struct {
		Redirects []string `json:"redirect_uris"`
		Method    string   `json:"token_endpoint_auth_method"`
	}
	var body fields
	if json.Unmarshal(r.Payload, &asked) != nil || json.Unmarshal(r.Payload, &body) != nil {
		return r.refuse(&refusal{"invalid_client_metadata", "the body is not a JSON object of client metadata"})
	}
	if len(asked.Redirects) == 0 || slices.ContainsFunc(asked.Redirects, func(uri string) bool { return redirectTarget(uri) == nil }) {
		return r.refuse(&refusal{"invalid_redirect_uri", "redirect_uris must list loopback or HTTPS addresses"})
	}
	method := cmp.Or(asked.Method, secretBasic)
	if !slices.Contains(s.authMethods(), method) {
		method = s.authMethods()[0]
	}
	c := s.addClient(fmt.Sprintf("client-%s-%d", s.owner.Name, s.serial("client")), r.origin, method != noSecret, r.Entry.N())
	body["client_id"], body["token_endpoint_auth_method"] = c.id, method
	if c.secret != "" {
		body["client_secret"], body["client_secret_expires_at"] = c.secret, 0
	}
	return document(http.StatusCreated, body)
}

// authenticate finds the client of a token request. It may use any way that the server lists.
func (s *Server) authenticate(r *request) (*client, *refusal) {
	id, secret, method := r.form.Get("client_id"), r.form.Get("client_secret"), secretInBody
	if user, password, ok := r.BasicAuth(); ok {
		id, _ = url.QueryUnescape(user) // what cannot be read names no client
		secret, _ = url.QueryUnescape(password)
		method = secretBasic
	}
	switch c := s.client(id, r.origin); {
	case c == nil:
		return nil, unknownClient
	case secret != c.secret:
		return nil, &refusal{"invalid_client", "the client's secret is missing or wrong"}
	case secret != "" && !slices.Contains(s.authMethods(), method):
		return nil, &refusal{"invalid_client", "this server does not take " + method}
	default:
		return c, nil
	}
}

var unknownClient = &refusal{"invalid_client", "this server does not know the client"}
