package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/mcpconform/mcpconform/internal/textfile"
	"github.com/mcpconform/mcpconform/reference"
)

// agentServerFlags name the agent's servers. Errors never quote them whole, because they may hold tokens.
type agentServerFlags struct {
	config         string
	specs, headers []string
}

func (f agentServerFlags) read() ([]reference.Server, error) {
	servers := []reference.Server{}
	if f.config != "" {
		configured, err := readAgentServers(f.config)
		if err != nil {
			return nil, fmt.Errorf("--mcp-config: %w", err)
		}
		servers = append(servers, configured...)
	}
	for n, spec := range f.specs {
		server, err := parseAgentServer(spec)
		if err != nil {
			return nil, fmt.Errorf("--mcp number %d: %w", n+1, err)
		}
		servers = append(servers, server)
	}
	for _, spec := range f.headers {
		name, header, _ := strings.Cut(spec, "=")
		key, value, ok := strings.Cut(header, ":")
		i := slices.IndexFunc(servers, func(s reference.Server) bool { return s.Name == name && s.URL != "" })
		if !ok || i < 0 {
			return nil, errors.New("--header: want NAME=Header:value, where NAME is a server with a URL")
		}
		if servers[i].Headers == nil {
			servers[i].Headers = map[string]string{}
		}
		servers[i].Headers[strings.TrimSpace(key)] = strings.TrimSpace(value)
	}
	return servers, nil
}

var (
	startsWithURL        = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
	startsWithAssignment = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*=`)
)

func parseAgentServer(spec string) (reference.Server, error) {
	name, target, _ := strings.Cut(spec, "=")
	server := reference.Server{Name: name, Env: map[string]string{}}
	if url, isSSE := strings.CutPrefix(target, "sse+"); startsWithURL.MatchString(url) {
		if server.URL = url; isSSE {
			server.Transport = "sse"
		}
		return server, nil
	}
	words, err := shellquote.Split(target)
	if err != nil {
		return server, errors.New("the command has an unfinished quote or escape")
	}
	for ; len(words) > 0 && startsWithAssignment.MatchString(words[0]); words = words[1:] {
		variable, value, _ := strings.Cut(words[0], "=")
		server.Env[variable] = value
	}
	if len(words) == 0 || startsWithURL.MatchString(name) {
		return server, errors.New("want NAME=URL or NAME=COMMAND")
	}
	server.Command, server.Args = words[0], words[1:]
	return server, nil
}

// readAgentServers returns the servers of an mcpServers file, sorted by name.
func readAgentServers(path string) ([]reference.Server, error) {
	data, err := textfile.Read(path, 16<<20)
	if err != nil {
		return nil, err
	}
	var file struct {
		MCPServers map[string]struct {
			reference.Server
			Type     string
			Disabled bool
		}
	}
	if err := json.Unmarshal(data, &file); err != nil {
		line := textfile.JSONLine(data, err)
		if mismatch, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
			err = fmt.Errorf("unexpected %s", mismatch.Value)
		}
		return nil, fmt.Errorf("%s:%d: %w", path, line, err)
	}
	if file.MCPServers == nil {
		return nil, fmt.Errorf(`%s: no "mcpServers" object`, path)
	}
	var servers []reference.Server
	for _, name := range slices.Sorted(maps.Keys(file.MCPServers)) {
		entry := file.MCPServers[name]
		if entry.Disabled {
			continue
		}
		if entry.URL == "" && entry.Command == "" {
			return nil, fmt.Errorf("%s: server %q has no url or command", path, name)
		}
		if entry.Name = name; entry.Type == "sse" {
			entry.Transport = "sse"
		}
		servers = append(servers, entry.Server)
	}
	return servers, nil
}
