package model

import (
	"encoding/json"
	"net/http"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/traffic"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
)

// Options connect the stub to its run. The zero value is usable.
type Options struct {
	// Events is told "step N" when that step is asked for, and releases answers that wait.
	Events *events.Bus
	// Expand fills in the run's variables, such as ${calc.url}.
	Expand func(string) string
	// Input is the run input that the agent was given.
	Input json.RawMessage
	// Keys are the right API keys, by the vendor's name. Where there is none, any key is right.
	Keys map[string]string
	// InputKey is the run input's key, if it has one. It is right too.
	InputKey string
	// Listed returns the markers of the tools that the servers have listed to the agent.
	Listed func() []string
	// RealTool names the tool of a real server that has a marker, or returns "".
	RealTool func(marker string) (server, name string)
	// Finish is the agent's own tool that is called in place of a final text.
	Finish string
	// Repeat places every request by its own history alone, and keeps nothing of it.
	Repeat bool
	// Lenient refuses nothing.
	Lenient bool
	// AnyPrompt starts the script on any prompt, and finds a tool without a marker by its name.
	AnyPrompt bool
}

// Stub is the inference stub.
type Stub struct {
	options Options
	// script is the whole scenario's, and scripts has one for each turn.
	script  *script
	scripts []*script

	mu           sync.Mutex
	conversation *conversation
	// retries stands in for the conversation under Repeat.
	retries retries
}

// New returns the stub that plays a scenario's script.
func New(s *scenarios.Scenario, o Options) *Stub {
	if o.Expand == nil {
		o.Expand = func(text string) string { return text }
	}
	stub := &Stub{options: o, script: newScript(s, o)}
	stub.scripts = stub.script.divide(s.Turns())
	if !o.Repeat {
		stub.conversation = newConversation(stub.scripts, &llm.Ledger{Complete: true}, newCache(), o.Events)
	}
	return stub
}

// Answer answers a request to any of the providers' endpoints.
func (s *Stub) Answer(w http.ResponseWriter, call *traffic.Call) {
	provider, raw := registry.ForPath(call.URL.Path), llm.HTTPRequest{URL: call.URL, Header: call.Header, Body: call.Payload}
	if provider == nil || call.Method != http.MethodPost {
		s.answerAside(w, call.Method, &incoming{provider: registry.ForOther(raw), raw: raw, entry: call.Entry})
		return
	}
	request, err := provider.DecodeRequest(raw)
	if err != nil {
		call.Entry.Annotate(func(n *sim.Note) { n.Role = sim.RoleSide })
		writeFailure(w, provider, s.unreadable(provider, raw, err))
		return
	}
	reply := s.reply(&incoming{provider: provider, raw: raw, sent: request, entry: call.Entry})
	if reply.note.Role == sim.RoleStep && s.options.Events != nil {
		s.options.Events.Fire(stepEvent(reply.note.Step))
	}
	s.deliver(call.Context(), w, reply)
}

// incoming is a request as it arrived.
type incoming struct {
	provider llm.Provider
	raw      llm.HTTPRequest
	sent     *llm.Request
	entry    *traffic.Entry
}

func (s *Stub) reply(in *incoming) *reply {
	p, done := s.hold(in)
	defer done()
	r := s.decide(p, in)
	in.entry.Annotate(func(n *sim.Note) { *n = r.note })
	return r
}

// hold returns the progress of a request's turn, which is the caller's alone until it calls done.
func (s *Stub) hold(in *incoming) (p *progress, done func()) {
	if s.options.Repeat {
		return newConversation(s.scripts, nil, nil, nil).turnOf(in.sent), func() {}
	}
	s.mu.Lock()
	return s.conversation.turnOf(in.sent), s.mu.Unlock
}

func (s *Stub) unreadable(provider llm.Provider, raw llm.HTTPRequest, err error) llm.Failure {
	if failure := s.checkKey(provider, raw); failure != nil {
		return *failure
	}
	failure := llm.NewFailure(0, llm.Invalid, provider)
	failure.Message = "The request body is not valid JSON: " + err.Error()
	return failure
}

func (s *Stub) checkKey(provider llm.Provider, raw llm.HTTPRequest) *llm.Failure {
	vendor, given := provider.Traits().Vendor, provider.Keys(raw)
	if want := s.options.Keys[vendor.Name]; s.options.Lenient || want == "" && len(given) > 0 || slices.Contains(given, want) {
		return nil
	}
	if key := s.options.InputKey; key != "" && slices.Contains(given, key) {
		return nil
	}
	failure := llm.NewFailure(0, llm.Auth, provider)
	if len(given) == 0 {
		failure.Message = vendor.NoKey
	}
	return &failure
}
