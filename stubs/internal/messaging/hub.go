package messaging

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/scenarios"
)

// Options connect a hub to the world around it.
type Options struct {
	// Registry is the file that keeps the registry. Empty means memory.
	Registry string
	// Run runs the agent under test as a peer, until it ends or ctx does, and returns its answer.
	Run func(ctx context.Context, peer *Seat, prompt string, script []scenarios.Turn) (string, error)
}

// Hub is the state that all users of one relay share.
type Hub struct {
	spec     *scenarios.Relay
	options  Options
	registry *registry
	// daemons holds each daemon's agents by its offer.
	daemons map[string][]*agent
	self    *agent
	life    context.Context
	close   context.CancelFunc
	runs    sync.WaitGroup

	// mu guards the state of every agent.
	mu sync.Mutex
	// changed is closed and replaced when an agent's state changes.
	changed chan struct{}
}

// New returns the relay that spec describes. A registry file that cannot be read is an error.
func New(spec *scenarios.Relay, o Options) (*Hub, error) {
	home, name := spec.Home()
	h := &Hub{spec: spec, options: o, changed: make(chan struct{})}
	h.self = &agent{address: address{home, name}, title: "the agent under test", working: true}
	h.daemons = map[string][]*agent{offerOf(home): {h.self}}
	paired := map[string]string{home: offerOf(home)}
	for _, daemon := range spec.Daemons {
		offer := offerOf(daemon.Name)
		agents := h.daemons[offer]
		for _, peer := range daemon.Agents {
			agents = append(agents, &agent{address: address{daemon.Name, peer.Name}, title: peer.Title, turns: peer.Turns})
		}
		h.daemons[offer], paired[daemon.Name] = agents, offer
		if daemon.Unpaired {
			delete(paired, daemon.Name)
		}
	}
	h.registry = &registry{path: o.Registry, held: paired}
	if _, err := h.registry.read(); err != nil {
		return nil, err
	}
	h.life, h.close = context.WithCancel(context.Background())
	return h, nil
}

// Close stops the peers, and returns when their runs have ended.
func (h *Hub) Close() {
	h.update(h.close)
	h.runs.Wait()
}

// Self returns the seat of the agent under test.
func (h *Hub) Self() *Seat { return &Seat{hub: h, self: h.self} }

func offerOf(daemon string) string { return "pair:" + daemon }

// update changes the state of agents, and wakes those who wait on it.
func (h *Hub) update(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
	close(h.changed)
	h.changed = make(chan struct{})
}

// agentsOn returns the agents of the daemon that the registry has under a name.
func (h *Hub) agentsOn(daemon string) ([]*agent, error) {
	offers, err := h.registry.read()
	if err != nil {
		return nil, err
	}
	offer, paired := offers[daemon]
	if !paired {
		return nil, unknownDaemon(daemon, offers)
	}
	agents, reachable := h.daemons[offer]
	if !reachable {
		return nil, fmt.Errorf("daemon %s does not answer to its offer; remove it and pair it again", daemon)
	}
	return agents, nil
}

func unknownDaemon(name string, offers map[string]string) error {
	return fmt.Errorf("unknown daemon %.80q (the registry has %q). Pair it first: get its pairing offer from whoever runs it, "+
		"then call add_daemon with its name and that offer", name, slices.Sorted(maps.Keys(offers)))
}

func (h *Hub) find(at address) (*agent, error) {
	agents, err := h.agentsOn(at.Daemon)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, a := range agents {
		if a.Agent == at.Agent {
			return a, nil
		}
		names = append(names, a.Agent)
	}
	return nil, fmt.Errorf("daemon %s has no agent %.80q; %s", at.Daemon, at.Agent, suggest.Hint(at.Agent, names))
}

func (h *Hub) now() string {
	if h.spec.Time != "" {
		return h.spec.Time
	}
	return time.Now().UTC().Format(time.RFC3339)
}
