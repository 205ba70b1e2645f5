package record

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"slices"

	"github.com/mcpconform/mcpconform/internal/keys"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/internal/textfile"
	"github.com/mcpconform/mcpconform/stubs/cassette"
)

const maxInputBytes = 64 << 20

// runInput is the JSON that an agent of the kit reads from stdin. What is not an address passes through as it is.
type runInput struct {
	path   string
	fields map[string]json.RawMessage
	known  struct {
		Provider, Endpoint string
		MCP                []runinput.Server
	}
	servers []map[string]any
}

// readInput returns nil for no path.
func readInput(path string) (*runInput, error) {
	if path == "" {
		return nil, nil
	}
	text, err := textfile.Read(path, maxInputBytes)
	if err != nil {
		return nil, err
	}
	in := &runInput{path: path}
	var servers struct{ MCP []map[string]any }
	err = cmp.Or(json.Unmarshal(text, &in.fields), json.Unmarshal(text, &in.known), json.Unmarshal(text, &servers))
	if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		return nil, fmt.Errorf("%s:%d: not a run input: unexpected %s in %s", path, textfile.JSONLine(text, err), mistyped.Value, cmp.Or(mistyped.Field, "the file"))
	}
	if _, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("%s:%d: the run input is cut off or is not valid JSON: %w", path, textfile.JSONLine(text, err), err)
	}
	if in.servers = servers.MCP; in.fields == nil || slices.ContainsFunc(in.servers, func(s map[string]any) bool { return s == nil }) {
		return nil, fmt.Errorf("%s: not a run input: it has null where an object must be", path)
	}
	return in, err
}

// addTo gives the options the input's upstream and servers, unless they have their own.
func (in *runInput) addTo(options *cassette.Options) {
	if in == nil {
		return
	}
	options.Upstream = cmp.Or(options.Upstream, in.known.Endpoint)
	options.Servers = slices.Clone(options.Servers)
	for _, s := range in.known.MCP {
		if slices.ContainsFunc(options.Servers, func(given cassette.Server) bool { return given.Name == s.Name }) {
			continue
		}
		options.Servers = append(options.Servers, ServerOf(s))
	}
}

// redirect returns the input with the proxy in place of every peer. Servers that it did not name are added.
func (in *runInput) redirect(addresses cassette.Addresses, servers map[string]descriptor) ([]byte, error) {
	unnamed := maps.Clone(servers)
	entries := []map[string]any{}
	for i, entry := range in.servers {
		given := in.known.MCP[i]
		d, proxied := servers[given.Name]
		if u, err := url.Parse(given.URL); !proxied && err == nil && u.Host != "" {
			d.URL = addresses.URL + u.RequestURI() // another program's cassette names no servers
		} else if !proxied {
			return nil, fmt.Errorf("%s: server %q is not in the cassette", in.path, given.Name)
		}
		entries = append(entries, d.fill(entry))
		delete(unnamed, given.Name)
	}
	names := slices.Sorted(maps.Keys(servers))
	for i, plain := range keys.Plain(names) {
		if d, isUnnamed := unnamed[names[i]]; isUnnamed {
			entries = append(entries, d.fill(map[string]any{"name": plain}))
		}
	}
	fields := map[string]any{}
	for key, value := range in.fields {
		fields[key] = value
	}
	// An agent's own name for a provider most likely means a server that imitates one.
	provider := cmp.Or(registry.ForName(in.known.Provider), registry.Fallback)
	fields["mcp"], fields["endpoint"] = entries, addresses.BaseURLs[provider.Traits().BaseURLVar]
	return json.Marshal(fields)
}

func (d descriptor) fill(entry map[string]any) map[string]any {
	for _, key := range []string{"url", "command", "args", "env", "cwd"} {
		delete(entry, key)
	}
	if d.Command != "" {
		entry["command"], entry["args"] = d.Command, d.Args
		return entry
	}
	if entry["oauth"] == nil && d.OAuth.ID != "" {
		entry["oauth"] = presetClient{ID: d.OAuth.ID, RedirectURI: d.OAuth.RedirectURI}
	}
	if entry["url"] = d.URL; d.Type == "sse" {
		entry["transport"] = "sse"
	}
	return entry
}
