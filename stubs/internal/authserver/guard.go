package authserver

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/traffic"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// racePatience is what a race costs an agent that makes its calls one by one.
const racePatience = time.Second

// expiries is how far a run has come in [scenarios.OAuth.Expire].
type expiries struct {
	// ahead are those still to come, and calls the calls that were taken since the last.
	ahead []scenarios.Expiry
	calls int
	// owed is how many calls met a dead token and have not come again. The next token outlasts them.
	owed int
	race *race
	// streams are the open streams that an expiry may close.
	streams map[*traffic.Call]context.CancelFunc
}

// race holds 401s back until enough calls wait for one.
type race struct {
	missing int
	over    chan struct{}
	finish  func()
}

func (r *race) wait(ctx context.Context) {
	select {
	case <-r.over:
	case <-ctx.Done():
	case <-time.After(racePatience):
		r.finish()
	}
}

func (s *Server) awaitExpiries() {
	s.streams = map[*traffic.Call]context.CancelFunc{}
	for _, e := range s.Expire {
		// A mock server has no events, and an agent that the kit does not start has no start: neither holds up the rest.
		if e.On == "" || e.On != "start" && s.Events != nil {
			s.ahead = append(s.ahead, e)
		}
		if e.On == "" {
			continue
		}
		s.Events.On(e.On, func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			if e.On == "start" {
				s.expire(e)
			}
			s.expireDue()
		})
	}
}

func (s *Server) expireDue() {
	for len(s.ahead) > 0 {
		e := s.ahead[0]
		if due := s.Events.Fired(e.On) || e.On == "" && s.calls >= e.After && s.owed == 0; !due {
			return
		}
		if !e.Always {
			s.ahead = s.ahead[1:]
		}
		s.expire(e)
	}
}

func (s *Server) expire(e scenarios.Expiry) {
	s.calls, s.race = 0, nil
	s.end(sim.Expired, func(c *credential) bool {
		return c.Kind == sim.AccessToken || c.Kind == sim.RefreshToken && (e.Revoke || e.Move)
	})
	if e.Move {
		s.current = s.Origins[slices.Index(s.Origins, s.current)+1]
	}
	if e.Race > 0 {
		over := make(chan struct{})
		s.race = &race{e.Race, over, sync.OnceFunc(func() { close(over) })}
	}
	if !e.CloseStreams {
		return
	}
	closed := stubfault.DeadToken.Fault()
	if s.owner.Transport == "sse" {
		closed.Effect = stubfault.SessionOver
	}
	for call, end := range s.streams {
		noteFault(call.Entry, closed)
		end()
	}
}

// BearerToken returns the token of a request's Authorization header, or "".
func BearerToken(header http.Header) string {
	if scheme, token, _ := strings.Cut(header.Get("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
		return strings.TrimSpace(token)
	}
	return ""
}

// Guard runs serve if a request to the MCP endpoint has the token that it needs, and else answers with a challenge.
// It calls end if the request is a stream that closes with its token.
func (s *Server) Guard(w http.ResponseWriter, call *traffic.Call, end context.CancelFunc, serve func()) {
	var tools []string
	streams := call.Method == http.MethodGet
	for _, message := range gjson.ParseBytes(call.Payload).Array() {
		method := message.Get("method").Str
		if streams = streams || method == "subscriptions/listen"; method == "tools/call" {
			tools = append(tools, message.Get("params.name").Str)
		}
	}
	needed := s.scopesFor(tools)

	s.mu.Lock()
	refused, held := s.admit(call, needed, len(tools))
	if refused == nil && streams {
		s.streams[call] = end
		defer func() {
			s.mu.Lock()
			defer s.mu.Unlock()
			delete(s.streams, call)
		}()
	}
	s.mu.Unlock()

	if refused == nil {
		serve()
		return
	}
	refused.note(call.Entry)
	if held != nil {
		held.wait(call.Context())
	}
	s.challenge(refused, needed).write(w, nil)
}

// scopesFor returns what a request needs that calls the tools of these listed names.
func (s *Server) scopesFor(listed []string) []string {
	needed := slices.Clone(s.Scopes)
	for _, name := range listed {
		if at := slices.IndexFunc(s.owner.Tools, func(t scenarios.Tool) bool { return cmp.Or(t.ListedAs, t.Name) == name }); at >= 0 {
			name = s.owner.Tools[at].Name
		}
		needed = append(needed, without(s.ToolScopes[name], needed)...)
	}
	return needed
}

func without(scopes, others []string) []string {
	return slices.DeleteFunc(slices.Clone(scopes), func(scope string) bool { return slices.Contains(others, scope) })
}

// admit checks a request that holds this many calls, and returns the race that its refusal is to wait for.
func (s *Server) admit(call *traffic.Call, needed []string, calls int) (*refusal, *race) {
	sent := BearerToken(call.Header)
	token := s.find(sim.AccessToken, sent)
	call.Entry.Annotate(func(n *sim.Note) {
		if n.Auth.Issuer = s.issuer(s.current); token != nil {
			n.Auth.Presented = token.name
		}
	})
	switch {
	case s.OnlyCalls && calls == 0:
		return nil, nil
	case sent == "":
		return &refusal{"no_token", "an access token is required"}, nil
	case token == nil || token.grant.client.origin != s.current && token.Cause == "":
		return &refusal{"invalid_token", "the access token is not from this server's authorization server"}, nil
	case token.Cause == sim.Replayed:
		return &refusal{"invalid_token", "the access token was revoked"}, nil
	case token.Cause != "":
		noteFault(call.Entry, stubfault.DeadToken.Fault())
		return &refusal{"invalid_token", "the access token has expired"}, s.join(calls)
	}
	if missing := without(needed, token.Scopes); len(missing) > 0 {
		kind := stubfault.ScopeNeeded
		if len(without(missing, s.Withhold)) < len(missing) {
			kind = stubfault.ScopeWithheld
		}
		noteFault(call.Entry, kind.Fault())
		return &refusal{"insufficient_scope", "the access token lacks the scope " + strings.Join(missing, " ")}, nil
	}
	s.calls, s.owed = s.calls+calls, max(s.owed-calls, 0)
	s.expireDue()
	return nil, nil
}

// join counts calls that met a dead token, and returns the race that they are in, if any.
func (s *Server) join(calls int) *race {
	if s.owed += calls; calls == 0 || s.race == nil {
		return nil
	}
	if s.race.missing -= calls; s.race.missing <= 0 {
		s.race.finish()
	}
	return s.race
}

// challenge is RFC 6750's, which names no error to a client that sent no token.
func (s *Server) challenge(f *refusal, needed []string) answer {
	var params []string
	add := func(name, value string) {
		if value != "" {
			params = append(params, fmt.Sprintf("%s=%q", name, value))
		}
	}
	a := document(http.StatusUnauthorized, oauthError("unauthorized", f.reason))
	if f.code != "no_token" {
		a = document(http.StatusUnauthorized, oauthError(f.code, f.reason))
		add("error", f.code)
	}
	if f.code == "insufficient_scope" {
		a.status = http.StatusForbidden
	}
	add("scope", strings.Join(needed, " "))
	add("resource_metadata", s.namedDocument())
	a.header.Set("WWW-Authenticate", "Bearer "+cmp.Or(strings.Join(params, ", "), `realm="mcp"`))
	return a
}
