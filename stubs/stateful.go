package stubs

import (
	"context"
	"io"
	"log"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/batchstore"
	"github.com/mcpconform/mcpconform/stubs/internal/filter"
	"github.com/mcpconform/mcpconform/stubs/internal/mcpserver"
	"github.com/mcpconform/mcpconform/stubs/internal/messaging"
)

// equipped is a scenario's server with what its keys relay, batch and filters, and the extensions, add to it.
type equipped struct {
	spec  *scenarios.Server
	hooks mcpserver.Hooks
	close func()
}

// equip starts a server's state. A relay is that of seat, if there is one, and else a new one that starts peers by relay.Run.
func equip(plain *scenarios.Server, o Options, seat *messaging.Seat, relay messaging.Options) (equipped, error) {
	spec := *plain
	e := equipped{spec: &spec, close: func() {}}
	chain := filter.NewChain(plain, o.Extensions, o.logger())
	if chain.Filters() {
		e.hooks.Call, e.hooks.Result = chain.Call, chain.Result
	}
	switch {
	case spec.Relay != nil:
		if seat == nil {
			hub, err := messaging.New(spec.Relay, relay)
			if err != nil {
				return e, err
			}
			seat, e.close = hub.Self(), hub.Close
		}
		e.add(seat.Instructions(), seat.Tools(chain.Send))
	case spec.Batch != nil:
		store := batchstore.New(spec.Batch, mcpserver.Progress)
		e.hooks.Ping, e.close = store.Ping, store.Close
		e.add(batchstore.Instructions, store.Tools(chain.Call))
	}
	spec.Tools = chain.AddTools(spec.Tools)
	return e, nil
}

func (e equipped) add(instructions string, tools []scenarios.Tool) {
	e.spec.Instructions = strings.TrimSpace(instructions + "\n" + e.spec.Instructions)
	e.spec.Tools = slices.Concat(tools, e.spec.Tools)
}

func (o *Options) logger() *log.Logger {
	switch {
	case o.Log != nil:
		return o.Log
	case len(o.Extensions) > 0:
		return log.Default()
	}
	// The failures of scripted filters are no news.
	return log.New(io.Discard, "", 0)
}

func (w *World) equip(spec *scenarios.Server) (equipped, error) {
	relay := messaging.Options{Registry: w.options.Registry}
	if w.options.RunPeer != nil {
		relay.Run = func(ctx context.Context, peer *messaging.Seat, prompt string, script []scenarios.Turn) (string, error) {
			return w.runPeer(ctx, spec.Name, peer, prompt, script)
		}
	}
	return equip(spec, w.options, w.seats[spec.Name], relay)
}

// runPeer gives a peer a world of its own: the same servers afresh, except for the relay that it is a peer on.
func (w *World) runPeer(ctx context.Context, relay string, peer *messaging.Seat, prompt string, script []scenarios.Turn) (string, error) {
	scenario := &scenarios.Scenario{ID: w.scenario.ID, Servers: w.scenario.Servers, Prompt: prompt, Model: script}
	options := w.options
	options.RunPeer, options.Serial = nil, 0
	world, err := start(scenario, options, map[string]*messaging.Seat{relay: peer})
	if err != nil {
		return "", err
	}
	defer world.Close()
	return w.options.RunPeer(ctx, peer.Name(), world)
}

// played returns the scenario with its servers as they are served, so that the model knows all their tools.
func (w *World) played() *scenarios.Scenario {
	played := *w.scenario
	played.Servers = nil
	for _, s := range w.servers {
		played.Servers = append(played.Servers, *s.spec)
	}
	return &played
}
