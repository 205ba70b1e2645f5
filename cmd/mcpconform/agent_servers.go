package main

import (
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"github.com/mcpconform/mcpconform/internal/keys"
	"github.com/mcpconform/mcpconform/internal/mcpconfig"
	"github.com/mcpconform/mcpconform/reference"
	"github.com/mcpconform/mcpconform/reference/oauth"
)

const configUsage = "MCP servers from a `FILE` of Claude, Cursor, VS Code, Windsurf, Gemini CLI, opencode or Codex"

// agentServerFlags name the agent's servers. Errors never quote them whole, because they may hold tokens.
type agentServerFlags struct {
	config         string
	specs, headers []string
	// mistake says that read left an entry out for a fault that the user can mend. The command goes on, and ends with it.
	mistake error
}

// read tells log of each entry of the file that it leaves out.
func (f *agentServerFlags) read(log io.Writer) ([]mcpconfig.Server, error) {
	servers, err := f.readConfig(log)
	if err != nil {
		return nil, fmt.Errorf("--mcp-config: %w", err)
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
		i := slices.IndexFunc(servers, func(s mcpconfig.Server) bool { return s.Name == name && s.URL != "" })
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

func (f *agentServerFlags) readConfig(log io.Writer) (servers []mcpconfig.Server, err error) {
	if f.config == "" {
		return nil, nil
	}
	entries, err := mcpconfig.Read(f.config)
	var faults []error
	for _, s := range entries {
		if s.Err == nil {
			servers = append(servers, s)
		} else {
			faults = append(faults, s.Err)
		}
	}
	if len(servers)+len(f.specs) == 0 {
		err = errors.Join(err, errors.Join(faults...))
	}
	if err != nil {
		return nil, err
	}
	for _, fault := range faults {
		if fmt.Fprintln(log, "left out:", fault); !errors.Is(fault, errors.ErrUnsupported) {
			f.mistake = fmt.Errorf("--mcp-config: a server was left out: %w", fault)
		}
	}
	return servers, nil
}

var (
	startsWithURL        = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9+.-]*://`)
	startsWithAssignment = regexp.MustCompile(`^[A-Za-z_][A-Za-z0-9_]*=`)
)

func parseAgentServer(spec string) (server mcpconfig.Server, err error) {
	name, target, _ := strings.Cut(spec, "=")
	server.Name, server.Env = name, map[string]string{}
	if url, isSSE := strings.CutPrefix(target, "sse+"); startsWithURL.MatchString(url) {
		if server.URL, server.Transport = url, "http"; isSSE {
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

// referenceServers gives the servers names that the reference takes, and returns its [reference.Host.Offers].
func referenceServers(servers []mcpconfig.Server) ([]reference.Server, func(server, tool string) bool) {
	var names []string
	for _, s := range servers {
		names = append(names, s.Name)
	}
	all, byName := []reference.Server{}, map[string]mcpconfig.Server{}
	for i, name := range keys.Plain(names) {
		s := servers[i]
		byName[name] = s
		all = append(all, reference.Server{
			Name: name, URL: s.URL, Headers: s.Headers, Transport: s.Transport, OAuth: presetClient(s),
			Command: s.Command, Args: s.Args, Env: s.Env, Cwd: s.Cwd,
		})
	}
	return all, func(server, tool string) bool { return byName[server].Offers(tool) }
}

func presetClient(s mcpconfig.Server) oauth.Client {
	if s.OAuth == nil {
		return oauth.Client{RedirectURI: s.RedirectURI}
	}
	return oauth.Client{ID: s.OAuth.ID, Secret: s.OAuth.Secret, RedirectURI: s.RedirectURI}
}
