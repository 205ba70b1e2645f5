// Package record runs an agent through a cassette, and turns a recording into a scenario.
//
//	outcome, err := record.Run(ctx, record.Params{
//		Path: "weather.yaml", Command: []string{"node", "agent.mjs"},
//		Options: cassette.Options{Mode: cassette.Record, Upstream: "https://api.anthropic.com"},
//	})
package record

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/process"
	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/stubs/cassette"
)

// replayKey stands in for a key that an SDK insists on and that a replay has no use for.
const replayKey = "mcpconform-replay-key"

// placeholder is what an agent's arguments may hold. {url}/mcp/NAME is one placeholder, for that server's own origin.
var placeholder = regexp.MustCompile(`\{url\}(/mcp/[\w.-]+)?|\{mcpConfig\}`)

// Params is one run through a cassette.
type Params struct {
	// Path is the cassette.
	Path    string
	Options cassette.Options
	// Listen is the proxy's address. Empty means a free port on loopback.
	Listen string
	// Command is the agent. It keeps this process's environment, with the base URLs changed, and
	// {url}, {url}/mcp/NAME and {mcpConfig} in its arguments are filled in. Empty means that Run prints the
	// proxy's addresses as a line of JSON, and serves until its context ends.
	Command []string
	// Agent, if set, is the agent, in place of Command.
	Agent *Launched
	// Input is a file with a run input, which gives the upstream and the servers. The agent gets it
	// on stdin, with the proxy's addresses in their place. Empty means that it gets Stdin.
	Input string
	// Relay is a command that calls [cassette.Relay] with the URL that is added to it. Stdio servers need it.
	Relay []string
	// RedirectURIs are those of the servers' preset OAuth clients, by server.
	RedirectURIs map[string]string
	// Fault is what was wrong before the start, so that the recording is not to replace an older one.
	Fault error
	// Stdin, Stdout and Stderr are the agent's.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
}

// Outcome is what came of a run.
type Outcome struct {
	cassette.Summary
	// ExitCode is the agent's; -1 if a signal ended it.
	ExitCode int
	// Interrupted says that the context ended before the agent did.
	Interrupted bool
}

// Run opens the cassette, serves it until the agent exits or ctx ends, and closes it.
func Run(ctx context.Context, p Params) (Outcome, error) {
	input, err := readInput(p.Input)
	if err != nil {
		return Outcome{}, err
	}
	if p.Agent != nil {
		var given []string
		if input, given, err = p.Agent.complete(input); err != nil {
			return Outcome{}, err
		}
		p.Options.Secrets = slices.Concat(p.Options.Secrets, given)
	}
	if p.Options.Mode != cassette.Replay {
		input.addTo(&p.Options)
	}
	arguments := secrets.New()
	arguments.LearnCommand(p.Command)
	p.Options.Secrets = slices.Concat(p.Options.Secrets, arguments.Values())
	c, err := cassette.Open(p.Path, p.Options)
	if err != nil {
		return Outcome{}, err
	}
	status, err := p.serve(ctx, c, input)
	switch {
	case err != nil:
		c.Fail("the agent did not run")
	case p.Fault != nil:
		c.Fail(p.Fault.Error())
	case status.Stopped != nil:
		c.Fail("it was interrupted")
	case status.Code != 0:
		c.Fail("the agent did not exit with status 0")
	}
	end := c.Close
	if !p.startsAgent() || status.Stopped != nil {
		end = c.Stop
	}
	summary, closeErr := end()
	return Outcome{Summary: summary, ExitCode: status.Code, Interrupted: status.Stopped != nil}, errors.Join(err, closeErr)
}

func (p *Params) startsAgent() bool { return len(p.Command) > 0 || p.Agent != nil }

func (p *Params) serve(ctx context.Context, c *cassette.Cassette, input *runInput) (process.Status, error) {
	addresses, err := c.Listen(p.Listen)
	if err != nil {
		return process.Status{}, err
	}
	servers := map[string]descriptor{}
	for _, server := range addresses.Servers {
		servers[server.Name] = p.describe(server)
	}
	var line []byte
	if input != nil {
		if line, err = input.redirect(addresses, servers); err != nil {
			return process.Status{}, err
		}
		p.Stdin = bytes.NewReader(append(line, '\n'))
	}
	if p.startsAgent() {
		return p.start(ctx, addresses, servers, line)
	}
	if err := json.NewEncoder(p.Stdout).Encode(struct {
		URL     string                `json:"url"`
		Servers map[string]descriptor `json:"mcpServers"`
		Input   json.RawMessage       `json:"input,omitempty"`
	}{addresses.URL, servers, line}); err != nil {
		return process.Status{}, err
	}
	<-ctx.Done()
	return process.Status{}, nil
}

// descriptor is an entry of the usual mcpServers file. It has no headers: they hold tokens, and the proxy adds them.
type descriptor struct {
	Type    string   `json:"type"`
	URL     string   `json:"url,omitempty"`
	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`
	// OAuth has no secret, for the same reason.
	OAuth presetClient `json:"oauth,omitzero"`
}

type presetClient struct {
	ID          string `json:"clientId,omitempty"`
	RedirectURI string `json:"redirectUri,omitempty"`
	// Port says the same to Claude Code.
	Port json.Number `json:"callbackPort,omitempty"`
}

func (p *Params) describe(server cassette.ServerAddress) descriptor {
	client := presetClient{RedirectURI: p.RedirectURIs[server.Name]}
	if u, err := url.Parse(client.RedirectURI); err == nil {
		client.Port = json.Number(strings.TrimLeft(u.Port(), "0"))
	}
	for _, given := range p.Options.Servers {
		if given.Name == server.Name {
			client.ID = given.ClientID
		}
	}
	switch {
	case server.Stdio && len(p.Relay) > 0:
		return descriptor{Type: "stdio", Command: p.Relay[0], Args: append(slices.Clone(p.Relay[1:]), server.URL)}
	case server.SSE:
		return descriptor{Type: "sse", URL: server.URL, OAuth: client}
	}
	return descriptor{Type: "http", URL: server.URL, OAuth: client}
}

func (p *Params) start(ctx context.Context, addresses cassette.Addresses, servers map[string]descriptor, input []byte) (process.Status, error) {
	scratch, err := os.MkdirTemp("", "mcpconform-")
	if err != nil {
		return process.Status{}, err
	}
	defer os.RemoveAll(scratch)
	config := filepath.Join(scratch, "mcp.json")
	text, err := json.Marshal(map[string]any{"mcpServers": servers})
	if err := errors.Join(err, os.WriteFile(config, text, 0o600)); err != nil {
		return process.Status{}, err
	}
	env := []string{"MCPCONFORM_URL=" + addresses.URL, "MCPCONFORM_MCP_CONFIG=" + config}
	for _, vendor := range registry.Vendors() {
		if !mayServe(p.Options.Upstream, vendor) {
			continue
		}
		for _, name := range vendor.URLVars() {
			env = append(env, name+"="+addresses.BaseURLs[vendor.BaseURLVar])
		}
		for _, name := range vendor.KeyVars() {
			if p.Options.Mode == cassette.Replay && os.Getenv(name) == "" {
				env = append(env, name+"="+replayKey)
			}
		}
	}
	if p.Agent != nil {
		return p.converse(ctx, input, env)
	}
	argv := slices.Clone(p.Command)
	for i, word := range argv {
		// ${url} is a script's own variable.
		if !strings.Contains(word, "${url}") {
			argv[i] = placeholder.ReplaceAllStringFunc(word, func(found string) string {
				if server := servers[strings.TrimPrefix(found, "{url}/mcp/")]; server.URL != "" {
					return server.URL
				}
				return strings.NewReplacer("{url}", addresses.URL, "{mcpConfig}", config).Replace(found)
			})
		}
	}
	status, err := process.Run(ctx, process.Command{Argv: argv, Env: append(os.Environ(), env...), Stdin: p.Stdin, Stdout: p.Stdout, Stderr: p.Stderr})
	if err != nil {
		return status, fmt.Errorf("the agent does not start: %w", err)
	}
	return status, nil
}

// mayServe reports whether a vendor's traffic, and with it its key, may be meant for the upstream.
func mayServe(upstream string, vendor *llm.Vendor) bool {
	u, err := url.Parse(upstream)
	if vendor.Domain == "" || upstream == "" || err != nil {
		return true
	}
	isUpstream := func(name string) bool {
		base, err := url.Parse(os.Getenv(name))
		return err == nil && base.Host == u.Host
	}
	host := u.Hostname()
	return strings.HasSuffix(host, "."+vendor.Domain) || host == "localhost" || net.ParseIP(host).IsLoopback() || slices.ContainsFunc(vendor.URLVars(), isUpstream)
}
