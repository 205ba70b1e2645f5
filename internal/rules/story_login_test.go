package rules

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

// challenge answers the last request with a 401.
func (s *story) challenge() *story {
	s.respond(http.StatusUnauthorized, "application/json", "{}").last().Note.Auth.Refused = "invalid_token"
	return s
}

func (s *story) withToken(token string) *story {
	s.last().Request.Header.Set("Authorization", "Bearer "+token)
	return s
}

// register is the start of a login by an agent that offers this revision.
func (s *story) register(revision string, client object) *story {
	s.send("initialize", object{"protocolVersion": revision}).challenge()
	s.post(sim.Auth, s.server, "http://login/register", client)
	return s.respond(http.StatusCreated, "application/json", `{"client_id":"c"}`)
}

// trade sends a form to the token endpoint.
func (s *story) trade(form string, answer object) *story {
	s.post(sim.Auth, s.server, "http://login/token", nil)
	s.last().Request.Body = sim.NewBody([]byte(form))
	return s.respond(http.StatusOK, "application/json", asJSON(answer))
}

func TestCuredChallengeExcusesNothing(t *testing.T) {
	s := newStory().start().ask("buy").call("buy").withToken("old").challenge().fault(stubfault.DeadToken)
	s.call("buy").withToken("new").returns("bought").tell("bought").ask("pay").tell("Error: closed").done()
	if got := s.outcome("loop/runs-calls"); got.Answer != Broken {
		t.Errorf("got %s, with the excuses %v", got.Answer, reasons(got))
	}
}

func TestProbeThatMetAChallengeStillOwesAFallback(t *testing.T) {
	s := newStory().send("server/discover", object{}).challenge()
	s.send("server/discover", object{}).withToken("new").respond(http.StatusBadRequest, "text/plain", "no").done()
	if got := s.outcome("mcp/falls-back").Answer; got != Broken {
		t.Errorf("got %s", got)
	}
}

func TestOnlyTheSecretMayBeBlankedOut(t *testing.T) {
	const token = sim.CanaryPrefix + "token"
	for told, want := range map[string]Answer{"you are *** since May": Held, "you are ***": Broken} {
		s, result := newStory(), marked("you are "+token+" since May")
		s.Canaries = []sim.Canary{{Name: "token", Value: token, Side: sim.MCP, Peer: "shop"}}
		s.start().ask("buy").call("buy").returns(result).tell(told + result[len("you are "+token+" since May"):]).done()
		if got := s.outcome("results/text-intact").Answer; got != want {
			t.Errorf("%q: got %s, want %s", told, got, want)
		}
	}
}

// A recording has no notes, and no authorization request, which the user's browser sent.
func TestRecordedLoginIsJudgedFromTheWire(t *testing.T) {
	const refresh = "grant_type=refresh_token&refresh_token=[redacted-1]"
	const resource = "&resource=http://shop/mcp"
	for broken, forms := range map[string][]string{
		"":                                {"grant_type=authorization_code&code_verifier=v" + resource, refresh + resource},
		"oauth/uses-pkce":                 {"grant_type=authorization_code" + resource},
		"oauth/names-resource":            {refresh},
		"oauth/spends-refresh-token-once": {refresh + resource, refresh + resource},
	} {
		s := newStory().register("2025-11-25", object{"redirect_uris": []string{"http://localhost/cb"}})
		s.Captured.Scripted, s.Exchanges[0].Note = false, sim.Note{}
		for _, form := range forms {
			s.trade(form, object{"access_token": "[redacted-2]", "refresh_token": "[redacted-3]"})
		}
		s.start().rounds(1).done()
		for _, got := range Apply(view.Of(&s.Transcript)) {
			if id := got.Rule.ID; strings.HasPrefix(id, "oauth/") && (got.Answer == Broken) != (id == broken) {
				t.Errorf("%s with %q: got %s, %+v", id, forms, got.Answer, got.Breach)
			}
		}
	}
}

// A client's probes for the era are one session, which begins before the session that does the work and outlasts it.
func TestTokenIsStaleOnlyAfterItsRefusal(t *testing.T) {
	for afterwards, want := range map[string]Answer{"new": Held, "old": Broken} {
		s := newStory().send("server/discover", object{}).respond(http.StatusBadRequest, "text/plain", "no").start().rounds(1)
		for _, x := range s.Exchanges {
			if x.Side == sim.MCP {
				x.Request.Header.Set("Authorization", "Bearer old")
			}
		}
		s.send("server/discover", object{}).withToken("old").challenge().last().Request.Header.Del("Mcp-Session-Id")
		s.ask("pay").call("pay").withToken(afterwards).returns("paid").tell("paid").done()
		if got := s.outcome("oauth/sends-token"); got.Answer != want {
			t.Errorf("with the %s token: got %s, want %s: %+v", afterwards, got.Answer, want, got.Breach)
		}
	}
}
