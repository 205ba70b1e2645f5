package scenarios

import (
	"cmp"
	"slices"
	"strings"
	"time"
)

const (
	defaultSelf = "local/main"
	minLease    = 10 * time.Millisecond
)

var (
	relayTools = []string{
		"list_daemons", "add_daemon", "remove_daemon", "list_agents", "inspect", "send", "logs", "wait",
		"list_permissions", "allow_permission", "deny_permission",
	}
	batchTools = []string{"list", "get", "create", "update", "remove", "run_batch", "undo", "status", "take_lease"}
)

// Home returns the daemon and the name of the agent under test.
func (r *Relay) Home() (daemon, agent string) {
	daemon, agent, _ = strings.Cut(cmp.Or(r.Self, defaultSelf), "/")
	return daemon, agent
}

// stockTools returns the tools that the server has by being a relay or a batch store.
func (s *Server) stockTools() []string {
	switch {
	case s.Relay != nil:
		return relayTools
	case s.Batch != nil:
		return batchTools
	}
	return nil
}

// toolNames returns the keys of the server's tools, less its fillers.
func (s *Server) toolNames() []string {
	names := slices.Clone(s.stockTools())
	for _, tool := range s.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func (v *validator) checkStateful(value any) {
	switch value := value.(type) {
	case *Relay:
		v.checkRelay(value)
	case *Daemon:
		v.checkDaemon(value)
	case *PeerTurn:
		v.checkPeerTurn(value)
	case *Batch:
		if value.Lease != 0 && value.Lease < minLease {
			v.failAt("lease", "lease must be at least %s", minLease)
		}
	case *Filter:
		v.checkFilter(value)
	}
}

func (v *validator) checkRelay(r *Relay) {
	if daemon, agent := r.Home(); !serverName.MatchString(daemon) || !serverName.MatchString(agent) {
		v.failAt("self", "self is %.80q; expected daemon/agent, such as %s", r.Self, defaultSelf)
	}
	if _, err := time.Parse(time.RFC3339, r.Time); r.Time != "" && err != nil {
		v.failAt("time", "time is %.80q; expected a time such as 2026-01-02T15:04:05Z", r.Time)
	}
}

func (v *validator) checkDaemon(d *Daemon) {
	if !serverName.MatchString(d.Name) {
		v.fail("the daemon name %.80q must be 1 to 32 characters from A-Z a-z 0-9 _ -", d.Name)
	}
	home, self := v.server.Relay.Home()
	for _, peer := range d.Agents {
		v.in(func() {
			if !serverName.MatchString(peer.Name) {
				v.fail("the agent name %.80q must be 1 to 32 characters from A-Z a-z 0-9 _ -", peer.Name)
			}
			if d.Name == home && peer.Name == self {
				v.fail("%s/%s is the agent under test; give the peer another name, or set self", home, self)
			}
		}, "agents", peer.Name)
	}
}

func (v *validator) checkPeerTurn(t *PeerTurn) {
	v.atMostOne(given{"reply", t.Reply != ""}, given{"model", len(t.Model) > 0})
	if t.Denied != "" && len(t.Asks) == 0 {
		v.failAt("denied", "denied needs asks")
	}
	// A peer's script is that of a run of its own, and has the limits of one.
	outer := v.steps
	v.steps = 0
	for _, turn := range t.Model {
		v.steps += turn.plays()
	}
	v.checkTotals(&Scenario{Model: t.Model})
	v.steps = outer
}

func (v *validator) checkFilter(f *Filter) {
	v.exactlyOne("a filter", given{"block", f.Block != ""}, given{"replace", f.Replace != nil}, given{"fail", f.Fail != ""})
	if f.Replace != nil && f.Match == "" {
		v.failAt("replace", "replace needs match")
	}
	if f.On == "send" && v.server.Relay == nil {
		v.failAt("on", "on: send needs a server with relay")
	}
	if f.Tool != "" {
		v.in(func() { v.checkOwnTool(f.Tool) }, "tool")
	}
}
