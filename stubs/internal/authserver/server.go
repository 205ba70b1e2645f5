// Package authserver plays the login that a scenario's server asks for: the search for its authorization server
// (discovery.go), that server's endpoints (clients.go, grants.go), and the check of each request's token (guard.go).
//
//	login := authserver.New(&scenario.Servers[0], authserver.Options{Recorder: rec, Resource: url, Origins: origins})
//	go http.Serve(listener, login.At(origins[0]))
package authserver

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/traffic"
	"github.com/mcpconform/mcpconform/internal/wire"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
)

// maxKept is how many credentials, and how many clients, a mock server remembers.
const maxKept = 10_000

// Options connect a login to its run.
type Options struct {
	// Recorder takes the traffic. Nil makes it a mock server, which forgets its oldest credentials.
	Recorder *traffic.Recorder
	// Events is what tokens die on.
	Events *events.Bus
	// Prefix starts every credential.
	Prefix string
	// Home is the MCP server's origin, and Resource its endpoint.
	Home, Resource string
	// Origins are those of the authorization server, and of each that it moves to.
	Origins []string
}

// Server is the login of one MCP stub.
type Server struct {
	Options
	*scenarios.OAuth
	owner *scenarios.Server

	mu sync.Mutex
	// current is the origin of the authorization server that the MCP server names.
	current      string
	clients      []*client
	credentials  []*credential
	serials      map[string]int
	faultMatches []int
	expiries
}

// credential is a secret that was given out.
type credential struct {
	name, value string
	sim.Issued
	// grant is nil for a client's secret.
	grant *grant
}

// New returns the login of a server that has [scenarios.Server.OAuth].
func New(owner *scenarios.Server, o Options) *Server {
	s := &Server{
		Options: o, OAuth: owner.OAuth, owner: owner, current: o.Origins[0],
		serials: map[string]int{}, faultMatches: make([]int, len(owner.OAuth.Faults)),
	}
	if s.offers("preset") || s.offers("preset-secret") {
		s.addClient(s.presetID(), s.current, s.offers("preset-secret"), 0)
	}
	s.awaitExpiries()
	return s
}

// Canaries returns all that was given out so far.
func (s *Server) Canaries() (canaries []sim.Canary) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.credentials {
		side := sim.Auth
		if c.Kind == sim.AccessToken {
			side = sim.MCP
		}
		canaries = append(canaries, sim.Canary{Name: c.name, Value: c.value, Side: side, Peer: s.owner.Name, Issued: new(c.Issued)})
	}
	return canaries
}

func (s *Server) serial(of string) int {
	s.serials[of]++
	return s.serials[of]
}

func (s *Server) issue(issued sim.Issued, g *grant) *credential {
	kind, n := string(issued.Kind), s.serial(string(issued.Kind))
	c := &credential{
		name: fmt.Sprintf("%s %d of %s", kind, n, s.owner.Name), Issued: issued, grant: g,
		// The dots keep one value from being the start of another.
		value: fmt.Sprintf("%s%s.%s.%d.0", s.Prefix, strings.ReplaceAll(kind, " ", "-"), s.owner.Name, n),
	}
	s.credentials = keep(s, s.credentials, c)
	return c
}

func keep[T any](s *Server, list []T, entry T) []T {
	if s.Recorder == nil && len(list) >= maxKept {
		// The first may be the preset client.
		list = slices.Delete(list, 1, maxKept/2)
	}
	return append(list, entry)
}

func (s *Server) find(kind sim.Credential, value string) *credential {
	for _, c := range slices.Backward(s.credentials) {
		if c.value == value && c.Kind == kind {
			return c
		}
	}
	return nil
}

// end kills the live credentials that match.
func (s *Server) end(cause sim.Cause, matches func(*credential) bool) {
	now := s.Recorder.Now()
	for _, c := range s.credentials {
		if c.Cause == "" && matches(c) {
			c.Died, c.Cause = now, cause
		}
	}
}

// request is one of a login, with the origin of the authorization server that it is for.
type request struct {
	*traffic.Call
	origin string
	// form is the query of a GET, and else the body.
	form url.Values
}

// answer is what a request gets.
type answer struct {
	status int
	header http.Header
	body   string
}

type fields = map[string]any

func document(status int, body fields) answer {
	return answer{status, http.Header{"Content-Type": {"application/json"}, "Cache-Control": {"no-store"}}, wire.Encode(body)}
}

func oauthError(code, description string) fields {
	if description == "" {
		return fields{"error": code}
	}
	return fields{"error": code, "error_description": description}
}

// refusal is an OAuth error of the stub's own accord.
type refusal struct{ code, reason string }

func (f *refusal) note(entry *traffic.Entry) {
	entry.Annotate(func(n *sim.Note) { n.Auth.Refused, n.Auth.Reason = f.code, f.reason })
}

func (r *request) refuse(f *refusal) answer {
	f.note(r.Entry)
	a := document(http.StatusBadRequest, oauthError(f.code, f.reason))
	if f.code == "invalid_client" && r.Method == http.MethodPost {
		a.status = http.StatusUnauthorized
		a.header.Set("WWW-Authenticate", `Basic realm="token"`)
	}
	return a
}

func noteFault(entry *traffic.Entry, fault stubfault.Fault) {
	entry.Annotate(func(n *sim.Note) {
		if !n.Fault.Harmful() {
			n.Fault = fault
		}
	})
}

// isWrong reports whether the scenario has one of these things wrong, and if so notes it on the request.
func (s *Server) isWrong(r *request, things ...string) bool {
	if !slices.Contains(things, s.Wrong) {
		return false
	}
	noteFault(r.Entry, stubfault.Kind("wrong "+s.Wrong).Fault())
	return true
}

// At serves the login's part of an origin: one of [Options.Origins], or [Options.Home] less the MCP endpoint.
func (s *Server) At(origin string) http.Handler {
	return s.Recorder.Handler(sim.Auth, s.owner.Name, func(w http.ResponseWriter, call *traffic.Call) {
		r := &request{Call: call, origin: origin, form: call.URL.Query()}
		if call.Method == http.MethodPost {
			r.form, _ = url.ParseQuery(string(call.Payload)) // what cannot be read is missing
		}
		s.mu.Lock()
		if origin == s.Home {
			r.origin = s.current
		}
		endpoint, serve := s.route(r, origin == s.Home)
		fault := s.dueFault(endpoint)
		s.mu.Unlock()
		call.Entry.Annotate(func(n *sim.Note) { n.Auth.Endpoint, n.Auth.Issuer = endpoint, s.issuer(r.origin) })
		s.play(r, fault, serve).write(w, fault.Headers)
	})
}

// dueFault returns the first fault that is due, or an empty one. A fault that an earlier one overshadows keeps its turn.
func (s *Server) dueFault(endpoint sim.Endpoint) (due scenarios.OAuthFault) {
	for i, fault := range s.Faults {
		switch seen := &s.faultMatches[i]; {
		case fault.On != string(endpoint):
		case *seen < fault.Skip:
			*seen++
		case due.On == "" && (fault.Always || *seen < fault.Skip+max(fault.Times, 1)):
			*seen++
			due = fault
		}
	}
	return due
}

// play answers a request as its fault says, which is in the ordinary way for an empty one.
func (s *Server) play(r *request, f scenarios.OAuthFault, serve func(*request) answer) answer {
	if f.On != "" {
		noteFault(r.Entry, faultOf(f))
	}
	a := s.answer(r, f, serve)
	if f.Hang {
		<-r.Context().Done()
	}
	if !events.Sleep(r.Context(), f.Delay) {
		return answer{}
	}
	if f.Cut != "" {
		traffic.Break()
	}
	return a
}

// answer lets the request have its effect, at once, unless the fault takes the place of that.
func (s *Server) answer(r *request, f scenarios.OAuthFault, serve func(*request) answer) answer {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.presented(r)
	switch {
	case f.Hang || f.Cut == "before":
		return answer{}
	case f.Raw != nil:
		return answer{cmp.Or(f.Status, http.StatusOK), http.Header{}, *f.Raw}
	case f.Error != "" && f.On == string(sim.Authorize) && f.Status == 0:
		return s.redirect(r, oauthError(f.Error, f.Description))
	case f.Error != "":
		return document(cmp.Or(f.Status, http.StatusBadRequest), oauthError(f.Error, f.Description))
	case f.Status != 0:
		return plain(f.Status)
	}
	return serve(r)
}

func faultOf(f scenarios.OAuthFault) stubfault.Fault {
	fault := stubfault.Fault{Effect: stubfault.ServerGone}
	switch {
	case f.Hang:
		fault.Kind = stubfault.Hang
	case f.Cut != "":
		fault.Kind = stubfault.Reset
	case f.Raw != nil:
		fault.Kind = stubfault.Raw
	case f.Error != "":
		fault.Kind = stubfault.Error
	case f.Status != 0:
		fault.Kind, fault.Status = stubfault.Status, f.Status
	case f.Delay > 0:
		return stubfault.Delay.Fault()
	default:
		return stubfault.Headers.Fault()
	}
	return fault
}

func plain(status int) answer { return answer{status, http.Header{}, http.StatusText(status)} }

// write sends the answer, unless it is empty since the client has gone.
func (a answer) write(w http.ResponseWriter, extra map[string]string) {
	if a.status == 0 {
		return
	}
	maps.Copy(w.Header(), a.header)
	for name, value := range extra {
		w.Header().Set(name, value)
	}
	w.WriteHeader(a.status)
	if a.body != "" {
		_, _ = io.WriteString(w, a.body) // that the client has gone shows in the request's context
	}
}
