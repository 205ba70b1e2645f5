package testagents

import (
	"cmp"
	"slices"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/scenarios"
)

// behindLogin returns a scenario whose servers ask for a login, and whose tokens die at every call.
// It returns nil for one that cannot have that, or is about a status or a header that a login uses.
func behindLogin(s scenarios.Scenario) *scenarios.Scenario {
	s.Servers = slices.Clone(s.Servers)
	for n, server := range s.Servers {
		ofLogin := func(f scenarios.ServerFault) bool { return f.Status == 401 || f.Status == 403 }
		if server.Bearer || server.OAuth != nil || cmp.Or(server.Transport, "http") != "http" || slices.ContainsFunc(server.Faults, ofLogin) {
			return nil
		}
		s.Servers[n].OAuth = &scenarios.OAuth{Expire: []scenarios.Expiry{{After: 1, Always: true}}}
	}
	if len(s.Servers) == 0 || s.Reach() != "" || s.ExactOnly || strings.HasPrefix(s.ID, "credentials/") || needsService(&s) {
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
			if worst, result := gravity(t, Mutant{Provider: append(slices.Clone(s.Providers), "")[0], Twist: all()}, guarded); worst > 0 {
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
