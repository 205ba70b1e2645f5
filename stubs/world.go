// Package stubs is what an agent talks to: a model that plays a scenario's script, and the scenario's MCP servers.
//
//	world, err := stubs.Start(scenario, stubs.Options{Provider: "openai"})
//	defer world.Close()
//	// ... run the agent with world.Input() and world.Environ() ...
//	transcript := world.Finish(&sim.Exit{Code: 0})
package stubs

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"log"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/traffic"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/internal/authserver"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
	"github.com/mcpconform/mcpconform/stubs/internal/mcpserver"
	"github.com/mcpconform/mcpconform/stubs/internal/messaging"
	"github.com/mcpconform/mcpconform/stubs/internal/model"
)

// Options say how a [World] is set up.
type Options struct {
	// Network is where the stubs listen, the model first. Nil means loopback.
	Network sim.Network
	// Provider is the API that the run input names; the stub answers in whichever it is asked. Empty means anthropic.
	Provider string
	// Model is the model that the run input names. Empty means claude-sonnet-5 or gpt-5.2.
	Model string
	// Repeat makes the stubs a mock server: any number of conversations at once, and nothing recorded or kept.
	Repeat bool
	// Lenient makes the model refuse nothing, not even a missing key, and every server lenient.
	Lenient bool
	// AnyClient is for a client that was not given the run input and the environment:
	// any key is right, and any prompt starts the script. Repeat and Lenient imply it.
	AnyClient bool

	// Serial, if not 0, is for a process that plays several scenarios. The run input then has an apiKey, and that and
	// the servers' tokens differ from those of any other number.
	Serial int

	// Finish names the agent's own tool that the model calls in place of a final text.
	Finish string

	// AllowReal lets the scenario start the commands, and reach the URLs, of the real servers that it names.
	AllowReal bool

	// Extensions follow each server's own filters, in order.
	Extensions []Extension
	// Log takes a line for each filter that is skipped or passed over. Nil means the standard logger, if there are Extensions.
	Log *log.Logger
	// Registry is the file in which a relay keeps its daemons. Empty means memory.
	Registry string
	// RunPeer runs the agent under test in the world of a relay's peer until it ends or ctx does, and returns its answer.
	// Nil means that the turn of such a peer fails.
	RunPeer func(ctx context.Context, peer string, w *World) (answer string, err error)
}

// World is the running stubs of one scenario.
type World struct {
	scenario *scenarios.Scenario
	options  Options
	vendor   *llm.Vendor
	recorder *traffic.Recorder
	bus      *events.Bus
	origins  *origins
	model    *origin
	servers  []*server
	input    json.RawMessage
	// secrets are what real servers were given from the environment.
	secrets []string
	// seats gives, by its server's name, the relay on which this world's agent is a peer.
	seats map[string]*messaging.Seat
}

// server is an MCP stub at its origin.
type server struct {
	*mcpserver.Server
	spec   *scenarios.Server
	origin *origin
	token  string
	// login is nil unless it asks for one.
	login *authserver.Server
	// closeState stops its relay or its store.
	closeState func()
}

// Start starts the stubs of a scenario, which must not change while they run.
func Start(s *scenarios.Scenario, o Options) (*World, error) { return start(s, o, nil) }

func start(s *scenarios.Scenario, o Options, seats map[string]*messaging.Seat) (*World, error) {
	provider := registry.ForName(o.Provider)
	if provider == nil {
		return nil, fmt.Errorf("provider %q: %s", o.Provider, registry.Choices())
	}
	vendor := provider.Traits().Vendor
	o.Provider, o.Model = provider.Name(), cmp.Or(o.Model, vendor.DefaultModel)
	o.AnyClient = o.AnyClient || o.Repeat || o.Lenient
	if o.Network == nil {
		o.Network = sim.Loopback{}
	}
	w := &World{scenario: s, options: o, vendor: vendor, origins: newOrigins(o.Network), seats: seats}
	if err := w.start(); err != nil {
		w.Close()
		return nil, fmt.Errorf("starting the stubs: %w", err)
	}
	return w, nil
}

func (w *World) start() (err error) {
	if !w.options.Repeat {
		w.recorder, w.bus = traffic.NewRecorder(), events.New()
	}
	if w.model, err = w.origins.open(); err != nil {
		return err
	}
	// The servers get the ports after the model's, and their authorization servers those after that.
	homes := make([]*origin, len(w.scenario.Servers))
	for i := range homes {
		if homes[i], err = w.origins.open(); err != nil {
			return err
		}
	}
	for i, at := range homes {
		if err := w.addServer(&w.scenario.Servers[i], at); err != nil {
			return err
		}
	}
	expand := w.variables().Replace
	if w.input, err = w.buildInput(expand); err != nil {
		return err
	}
	stub := model.New(w.played(), model.Options{
		Events: w.bus, Expand: expand, Input: w.input, Keys: w.keys(), InputKey: w.inputKey(), Listed: w.listedMarkers, RealTool: w.realTool,
		Repeat: w.options.Repeat, Lenient: w.options.Lenient, AnyPrompt: w.options.AnyClient, Finish: w.options.Finish,
	})
	w.model.serve(withHealth(w.recorder.Handler(sim.Model, "", stub.Answer)))
	for _, s := range w.servers {
		// A dead stdio server still reports its start over this origin.
		if !s.spec.Dead || s.spec.Transport == "stdio" {
			s.origin.serve(s.Server)
		} else if err := s.origin.refuse(); err != nil {
			return err
		}
	}
	return nil
}

func (w *World) addServer(spec *scenarios.Server, at *origin) error {
	e, err := w.equip(spec)
	if err != nil {
		return err
	}
	spec = e.spec
	spec.Lenient = spec.Lenient || w.options.Lenient
	if spec.Real != nil {
		if err := w.resolveReal(spec); err != nil {
			return err
		}
	}
	s := &server{spec: spec, origin: at, closeState: e.close}
	if spec.Bearer {
		s.token = w.canaryPrefix() + "token-" + spec.Name + "-0"
	}
	if spec.OAuth != nil {
		if s.login, err = w.startLogin(spec, at); err != nil {
			e.close()
			return err
		}
	}
	s.Server = mcpserver.New(spec, mcpserver.Options{
		Recorder: w.recorder, Events: w.bus, URL: at.url, URLOf: w.endpointOf, Token: s.token, Repeat: w.options.Repeat, Hooks: e.hooks,
		Login: s.login, Calls: func(tool string) []json.RawMessage { return w.scriptedArgs(spec.Name + "/" + tool) },
		Expand: func(text string) string { return w.variables().Replace(text) },
	})
	w.servers = append(w.servers, s)
	return nil
}

func (w *World) endpointOf(name string) string {
	for _, s := range w.servers {
		if s.spec.Name == name {
			return s.Endpoint()
		}
	}
	return ""
}

// scriptedArgs returns the arguments of the script's calls to a tool.
func (w *World) scriptedArgs(tool string) []json.RawMessage {
	var all []json.RawMessage
	collect := func(blocks []scenarios.Block) {
		for _, block := range blocks {
			if block.Call != nil && string(block.Call.Tool) == tool && len(block.Call.Args) > 0 {
				all = append(all, block.Call.Args)
			}
		}
	}
	for _, turn := range w.scenario.Script() {
		collect(turn.Parts())
		for _, fault := range turn.Faults {
			collect(fault.Instead)
		}
	}
	return all
}

// URL returns the inference stub's origin. GET /health there answers 200 and is not recorded.
func (w *World) URL() string { return w.model.url }

// Started is closed when the first request comes. Under [Options.Repeat] it never is.
func (w *World) Started() <-chan struct{} { return w.recorder.First() }

// Overrun is closed when the traffic passes a limit of one run; [World.Excess] then says which.
// Under [Options.Repeat] it never is.
func (w *World) Overrun() <-chan struct{} { return w.recorder.Overrun() }

// Excess names the limit that the traffic passed, if any.
func (w *World) Excess() string { return w.recorder.Excess() }

// Now returns a moment of the transcript that is later than all before it, as for [sim.Exit.At].
func (w *World) Now() sim.Moment { return w.recorder.Now() }

// Finish lets the agent's last requests arrive and returns the transcript. The exit is nil if it was not seen;
// if it has no moment it gets the present one. An agent in this process should close its idle connections
// first, which saves a short wait. Under [Options.Repeat] the transcript has no exchanges.
// The turns are those of a conversation.
func (w *World) Finish(exit *sim.Exit, turns ...*sim.Turn) *sim.Transcript {
	transcript := &sim.Transcript{}
	if exit != nil {
		own := *exit
		exit = &own
	}
	if w.recorder != nil {
		if exit != nil && exit.At.Seq == 0 {
			exit.At = w.recorder.Now()
		}
		w.settle()
		transcript = w.recorder.Transcript()
	}
	recorded := w.recorder != nil
	transcript.Header = sim.Header{
		Scenario: w.scenario.ID, Provider: w.options.Provider, Input: w.input, Canaries: w.canaries(), Turns: turns, Exit: exit,
		Captured: sim.Captured{Model: recorded, MCP: recorded, Start: exit != nil || !w.joinedLate(transcript), End: true, Timing: true, Scripted: true},
	}
	if real := w.realSecrets(transcript); len(real) > 0 {
		transcript.Mask(real)
	}
	return transcript
}

func (w *World) settle() {
	const longest = 2 * time.Second
	ctx, cancel := context.WithTimeout(context.Background(), longest)
	defer cancel()
	for _, s := range w.servers {
		s.Settle(ctx)
	}
	w.origins.drain(ctx)
}

// Close stops the stubs and breaks their connections. It may be called more than once.
func (w *World) Close() {
	w.origins.close(func() {
		for _, s := range w.servers {
			s.Close()
			s.closeState()
		}
	})
}
