package stubs

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/internal/wire"
	"github.com/mcpconform/mcpconform/sim"
)

const defaultHook = "mcp.message"

// Input returns the run input: one line of JSON, without its line ending.
func (w *World) Input() json.RawMessage { return w.input }

func keyOf(vendor *llm.Vendor) string { return sim.CanaryPrefix + vendor.Name + "-key" }

// canaryPrefix starts the secrets that are this world's own.
func (w *World) canaryPrefix() string {
	if w.options.Serial == 0 {
		return sim.CanaryPrefix
	}
	return fmt.Sprint(sim.CanaryPrefix, w.options.Serial, "-")
}

// inputKey returns the run input's apiKey, or "".
func (w *World) inputKey() string {
	if w.options.Serial == 0 {
		return ""
	}
	return w.canaryPrefix() + w.vendor.Name + "-key"
}

// Environ returns the base URL and the key of every provider, as NAME=value.
func (w *World) Environ() (environ []string) {
	for _, vendor := range registry.Vendors() {
		for _, name := range vendor.URLVars() {
			environ = append(environ, name+"="+w.model.url+vendor.BasePath)
		}
		for _, name := range vendor.KeyVars() {
			environ = append(environ, name+"="+keyOf(vendor))
		}
		for _, setting := range vendor.Settings {
			environ = append(environ, strings.ReplaceAll(setting, "$KEY", keyOf(vendor)))
		}
	}
	return environ
}

func (w *World) keys() map[string]string {
	if w.options.AnyClient {
		return nil
	}
	keys := map[string]string{}
	for _, vendor := range registry.Vendors() {
		keys[vendor.Name] = keyOf(vendor)
	}
	return keys
}

func (w *World) canaries() (canaries []sim.Canary) {
	for _, vendor := range registry.Vendors() {
		canaries = append(canaries, sim.Canary{Name: vendor.KeyVar, Value: keyOf(vendor), Side: sim.Model})
		if key := w.inputKey(); key != "" && vendor.Name == w.vendor.Name {
			canaries = append(canaries, sim.Canary{Name: vendor.KeyVar, Value: key, Side: sim.Model})
		}
	}
	for _, s := range w.servers {
		if s.token != "" {
			canaries = append(canaries, sim.Canary{Name: "token of " + s.spec.Name, Value: s.token, Side: sim.MCP, Peer: s.spec.Name})
		}
		if s.login != nil {
			canaries = append(canaries, s.login.Canaries()...)
		}
	}
	return canaries
}

// variables fills in what a scenario cannot know. No value needs escaping in JSON.
func (w *World) variables() *strings.Replacer {
	pairs := []string{"${model.origin}", w.model.url, "${model.url}", w.endpoint(), "${model.key}", cmp.Or(w.inputKey(), keyOf(w.vendor))}
	for _, s := range w.servers {
		name := "${" + s.spec.Name
		pairs = append(pairs, name+".url}", s.Endpoint(), name+".origin}", s.origin.url, name+".token}", s.token)
	}
	return strings.NewReplacer(pairs...)
}

func (w *World) endpoint() string { return w.model.url + w.vendor.BasePath }

func (w *World) buildInput(expand func(string) string) (json.RawMessage, error) {
	input := runinput.Input{
		Prompt: expand(w.scenario.Prompt), Provider: w.options.Provider, Endpoint: w.endpoint(), APIKey: w.inputKey(), Model: w.options.Model,
	}
	servers := []json.RawMessage{}
	for _, s := range w.servers {
		route(&input.Host, s)
		if s.spec.Unlisted {
			continue
		}
		descriptor, err := s.Descriptor()
		if err != nil {
			return nil, fmt.Errorf("server %s: %w", s.spec.Name, err)
		}
		servers = append(servers, mergePatch(marshal(runinput.Server{Name: s.spec.Name}), descriptor))
	}
	// A descriptor may hold what a Server has no field for.
	merged := mergePatch(marshal(input), marshal(map[string]any{"mcp": servers}))
	if patch := w.scenario.Input; len(patch) > 0 {
		if !json.Valid(patch) || !gjson.ParseBytes(patch).IsObject() {
			return nil, fmt.Errorf("the scenario's input is not a JSON object: %.40q", patch)
		}
		merged = mergePatch(merged, []byte(expand(string(patch))))
	}
	var line bytes.Buffer
	err := json.Compact(&line, merged)
	return line.Bytes(), err
}

// route tells the host how to reach a server that the network alone does not.
func route(h *runinput.Host, s *server) {
	switch s.spec.Transport {
	case "hook":
		if h.Hooks == nil {
			h.Hooks = map[string]runinput.Hook{}
		}
		h.Hooks[cmp.Or(s.spec.Hook, defaultHook)] = runinput.Hook{Handler: s.spec.Name, URL: s.origin.url}
	case "webrtc", "iroh":
		if h.Fetchers == nil {
			h.Fetchers = map[string]string{}
		}
		h.Fetchers[s.spec.Transport+":"] = s.origin.url
	}
}

// marshal encodes a value that is made of strings and valid JSON, and so cannot fail.
func marshal(value any) []byte { return []byte(wire.Encode(value)) }

// mergePatch applies a JSON merge patch (RFC 7386), and keeps keys in order and numbers as written.
func mergePatch(target, patch []byte) []byte {
	changes := gjson.ParseBytes(patch)
	if !changes.IsObject() {
		return patch
	}
	var order []string
	values := map[string][]byte{}
	if base := gjson.ParseBytes(target); base.IsObject() {
		for key, value := range base.ForEach {
			order, values[key.Str] = append(order, key.Str), []byte(value.Raw)
		}
	}
	for key, change := range changes.ForEach {
		old, known := values[key.Str]
		if !known {
			order = append(order, key.Str)
		}
		values[key.Str] = nil
		if change.Type != gjson.Null {
			values[key.Str] = mergePatch(old, []byte(change.Raw))
		}
	}
	var fields [][]byte
	for _, key := range order {
		if values[key] != nil {
			fields = append(fields, fmt.Appendf(nil, "%s:%s", marshal(key), values[key]))
		}
	}
	return fmt.Appendf(nil, "{%s}", bytes.Join(fields, []byte(",")))
}
