// Package model plays the model of a scenario, on every provider's API.
package model

import (
	"encoding/json"
	"net/http"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
)

// Keys are the API keys that the stub accepts. Where one is empty, any key is right.
type Keys struct{ Anthropic, OpenAI string }

// Options connect the stub to its run.
type Options struct {
	Events *events.Bus
	Expand func(string) string
	Input  json.RawMessage
	Keys   Keys
	Listed func() []string

	Repeat, Lenient, AnyPrompt bool
}

// Stub is the inference stub.
type Stub struct{}

// New returns the stub that plays a scenario's script.
func New(*scenarios.Scenario, Options) *Stub { return &Stub{} }

// Answer answers a request.
func (s *Stub) Answer(w http.ResponseWriter, _ *sim.Call) { w.WriteHeader(http.StatusNotImplemented) }
