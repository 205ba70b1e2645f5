package testagents

import (
	"cmp"
	"context"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs"
)

// behindLogin returns a scenario whose servers ask for a login, and whose tokens die at the first call.
// It returns nil for one that cannot have that, or whose point a 401 would take away.
func behindLogin(s scenarios.Scenario) *scenarios.Scenario {
	s.Servers = slices.Clone(s.Servers)
	for n, server := range s.Servers {
		ofLogin := func(f scenarios.ServerFault) bool { return f.Status == 401 || f.Status == 403 || f.On == "DELETE" }
		if server.Bearer || server.OAuth != nil || cmp.Or(server.Transport, "http") != "http" || slices.ContainsFunc(server.Faults, ofLogin) {
			return nil
		}
		s.Servers[n].OAuth = &scenarios.OAuth{Expire: []scenarios.Expiry{{After: 1}}}
	}
	if len(s.Servers) == 0 || gjson.GetBytes(s.Input, "host.allow").Exists() || s.Reach()+s.AtMost != "" || s.ExactOnly || strings.HasPrefix(s.ID, "credentials/") || needsService(&s) {
		return nil
	}
	return &s
}

func TestLoginAccusesNoOne(t *testing.T) {
	t.Parallel()
	for n, s := range must(scenarios.Builtin()) {
		guarded := behindLogin(*s)
		if guarded == nil || !whole && n%20 != 0 {
			continue
		}
		t.Run(s.ID, func(t *testing.T) {
			t.Parallel()
			reference := Mutant{Provider: cmp.Or(s.Providers...), Twist: all()}
			before, _ := gravity(t, reference, s)
			if after, result := gravity(t, reference, guarded); after > before {
				t.Error(result)
			}
		})
	}
}

func TestLoginExcusesNoMutant(t *testing.T) {
	t.Parallel()
	for n, m := range mutants {
		s := must(scenarios.Select(m.Scenarios[:1]))[0]
		guarded := behindLogin(*s)
		if guarded == nil || m.Rule == "golden/exact" || m.Service || !whole && n%20 != 0 {
			continue
		}
		t.Run(m.Name, func(t *testing.T) {
			t.Parallel()
			before, plain := gravity(t, m, s)
			// The mutant sees its requests as they would be without a login.
			m.Twist = all(m.Twist, oauthClient{}.twist)
			if after, changed := gravity(t, m, guarded); after < before {
				t.Errorf("a login lightens the verdict\n%s\nto\n%s", plain, changed)
			}
		})
	}
}

// Only a login command leaves a token behind, and a mutant has none.
func TestStoredTokenThatIsDeadAtTheStart(t *testing.T) {
	t.Parallel()
	s := must(scenarios.Select([]string{"oauth/token-dead-at-start"}))[0]
	for want, client := range map[string]oauthClient{
		"":                               {},
		"must oauth/replaces-dead-token": {ignores: onceLoggedIn(ofMethod("initialize"))},
		"should oauth/refreshes-first":   {neverRefreshes: true},
	} {
		synctest.Test(t, func(t *testing.T) {
			network := &sim.MemoryNetwork{}
			world := must(stubs.Start(s, stubs.Options{Network: network}))
			defer world.Close()
			transport, input := sim.NewTransport(network), gjson.ParseBytes(world.Input())
			defer transport.CloseIdleConnections()
			withStore := client.with(input, &sync.Map{})
			p := runner.Process{Stdin: strings.NewReader(input.Raw), Stdout: new(strings.Builder), Environ: world.Environ(), Transport: transport}
			withStore(func(ctx context.Context, p runner.Process) int {
				peek(must(p.Transport.RoundTrip(must(http.NewRequestWithContext(ctx, http.MethodGet, input.Get("mcp.0.url").Str, nil))))) //nolint:bodyclose // peek reads and replaces it
				return 0
			})(t.Context(), p)
			world.Fire("start")
			withStore(Reference)(t.Context(), p)

			result, got := runner.Judge(s, world.Finish(nil), false), ""
			if len(result.Findings) > 0 {
				got = string(result.Findings[0].Level) + " " + result.Findings[0].Rule
			}
			if got != want {
				t.Errorf("want %q first, got:\n%s", want, result)
			}
		})
	}
}

func TestOnlyALoginInMidRunMayBeLeftUndone(t *testing.T) {
	t.Parallel()
	withoutUser := Mutant{Twist: neverSends(isRegistration)}
	for id, want := range map[string]int{"oauth/login": 2, "oauth/login-in-mid-run": 1} {
		if got, result := gravity(t, withoutUser, must(scenarios.Select([]string{id}))[0]); got != want {
			t.Errorf("want the gravity %d, got:\n%s", want, result)
		}
	}
}

func TestRefreshBeforeEachCallMayCostThatCall(t *testing.T) {
	t.Parallel()
	s, early := must(scenarios.Select([]string{"oauth/refresh-keeps-failing"}))[0], oauthClient{refreshesEachCall: true}.twist
	firstCall := func(r *request) bool { return r.rpc() == "tools/call" && gjson.Get(r.body, "params.name").Str == "add" }
	secondStep := func(r *request) bool { return toModel(r) && gjson.Get(r.body, "messages.#").Int() > 1 }
	for name, c := range map[string]struct {
		twist Twist
		want  int
	}{
		"it tells the model":                    {early, 0},
		"it stops with an error":                {all(neverSends(secondStep), early), 0},
		"it loses a call before any refresh":    {all(neverSends(firstCall), oauthClient{}.twist), 2},
		"it stops though no refresh has failed": {all(neverSends(secondStep), oauthClient{}.twist), 2},
	} {
		if got, result := gravity(t, Mutant{Twist: c.twist}, s); got != c.want {
			t.Errorf("%s: want the gravity %d, got:\n%s", name, c.want, result)
		}
	}
}
