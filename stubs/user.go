package stubs

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"

	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// This file holds what it takes to play the user of a conversation. None of it works under [Options.Repeat].

// Hold makes the stubs wait at the next occurrence of an event of [scenarios.Acts], until release is called.
// The channel is closed when the run gets there.
func (w *World) Hold(event string) (met <-chan struct{}, release func()) {
	hold := w.bus.Arm(event)
	return hold.Met(), hold.Release
}

// Fire says that an event on the user's side has happened, for the answers that wait until it has.
func (w *World) Fire(event string) { w.bus.Fire(event) }

// Await returns when the events have happened, ctx has ended or a short patience has run out.
func (w *World) Await(ctx context.Context, events []string) { w.bus.Await(ctx, events) }

// Expand fills in a text's placeholders, such as ${calc.url}.
func (w *World) Expand(text string) string { return w.variables().Replace(text) }

// SoFar returns the traffic of a run that goes on.
func (w *World) SoFar() *sim.Transcript {
	transcript := w.recorder.Transcript()
	transcript.Input, transcript.Captured = w.input, sim.Captured{Model: true, MCP: true, Start: true, Scripted: true}
	return transcript
}

// ModelChanges returns a number that grows whenever the model's side of [World.SoFar] changes.
func (w *World) ModelChanges() int { return w.recorder.ModelChanges() }

// InputAfter returns the run input for a restart, from the one before it. ModelOf gives the model to name for
// another provider, or "" for a plain one.
func (w *World) InputAfter(before json.RawMessage, prompt string, change scenarios.Switch, modelOf func(provider string) string) json.RawMessage {
	was := runinput.Read(before)
	provider := change.From(was.Provider)
	patch := map[string]string{"prompt": prompt, "model": cmp.Or(change.Model, was.Model)}
	if provider != was.Provider {
		vendor := registry.ForName(provider).Traits().Vendor
		patch["provider"], patch["endpoint"] = provider, w.model.url+vendor.BasePath
		patch["model"] = cmp.Or(change.Model, modelOf(provider), vendor.DefaultModel)
	}
	input := mergePatch(before, marshal(patch))
	if len(change.Input) > 0 {
		input = mergePatch(input, []byte(w.Expand(string(change.Input))))
	}
	var line bytes.Buffer
	_ = json.Compact(&line, input) // it is made of valid JSON
	return line.Bytes()
}
