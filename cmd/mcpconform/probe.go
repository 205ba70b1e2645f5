package main

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
	"github.com/mcpconform/mcpconform/internal/mcpconfig"
	"github.com/mcpconform/mcpconform/internal/overwrite"
	"github.com/mcpconform/mcpconform/internal/probe"
	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/scenarios"
)

type probeFlags struct {
	options                      probe.Options
	server, stub, args           string
	call, prompt, read, complete string
	headers, env                 []string
	json                         bool
}

func newProbeCommand() *cobra.Command {
	var f probeFlags
	cmd := &cobra.Command{
		Use:   "probe URL | FILE | -- CMD...",
		Short: "Show what a real MCP server offers, and what it costs",
		Long: `Probe connects to a server at a URL, to one that CMD starts, or to each of a servers FILE, such as
.mcp.json or Codex's config.toml, whose commands it starts too. It lists what they offer, estimates
each tool's tokens, and names what a provider would refuse. It calls nothing unless a flag says so.

A URL that refuses Streamable HTTP is tried with HTTP+SSE; write sse+URL to go straight to that. Headers go
only to the URL's origin. A command gets PATH, HOME and a few such variables; --env adds more. Probe declares
no capability, so it does not see tools that a server shows only to clients with roots, sampling or elicitation.
If a server asks for a login, probe opens a browser. It keeps no token.
It stops at 32 MiB in one message, and at 1,000 pages or 64 MiB in one list.`,
		Example: `  mcpconform probe https://mcp.example.com/mcp --header "Authorization: Bearer $TOKEN"
  mcpconform probe --call get-sum --args '{"a": 2, "b": 3}' -- npx -y @modelcontextprotocol/server-everything
  mcpconform probe .mcp.json --stub scenarios/mine.yaml`,
		RunE: f.run,
	}
	set := cmd.Flags()
	set.StringVar(&f.server, "server", "", "probe only the server `NAME` of the file, or give a URL or a command this name")
	set.StringArrayVar(&f.headers, "header", nil, "send the header `NAME:VALUE` (repeatable)")
	set.StringArrayVar(&f.env, "env", nil, "pass `NAME[=VALUE]` to a command (repeatable)")
	set.StringVar(&f.options.Revision, "revision", "", "offer this `REVISION` (default: 2025-11-25, then 2026-07-28)")
	set.DurationVar(&f.options.Timeout, "timeout", 0, "wait `D` for each answer (default: 30s)")
	set.StringVar(&f.call, "call", "", "call the tool `NAME`")
	set.StringVar(&f.prompt, "prompt", "", "get the prompt `NAME`")
	set.StringVar(&f.read, "read", "", "read the resource `URI`")
	set.StringVar(&f.complete, "complete", "", "complete the last of --args for the prompt or URI template `NAME`")
	set.StringVar(&f.args, "args", "", "the arguments for --call, --prompt or --complete, as a `JSON` object")
	set.BoolVar(&f.json, "json", false, "print JSON")
	set.StringVar(&f.stub, "stub", "", "write a scenario with the servers as stubs to `FILE`")
	cmd.MarkFlagsMutuallyExclusive("call", "prompt", "complete")
	return cmd
}

func (f *probeFlags) run(cmd *cobra.Command, args []string) error {
	targets, err := f.targets(args, cmd.ArgsLenAtDash())
	if err == nil {
		err = f.readOptions(len(targets))
	}
	if err == nil {
		err = overwrite.Check([]overwrite.Output{{Flag: "--stub", Path: f.stub, Kind: overwrite.Scenario}}, args...)
	}
	if err != nil {
		return err
	}
	f.options.Browser = browserOf(cmd)
	var servers []*probe.Server
	for _, target := range targets {
		servers = append(servers, probe.Run(cmd.Context(), target, f.options))
	}
	if err := errors.Join(unlessReaderLeft(f.print(cmd.OutOrStdout(), servers)), f.writeStub(servers)); err != nil {
		return err
	}
	switch {
	case slices.ContainsFunc(servers, func(s *probe.Server) bool { return s.Revision == "" }):
		return exitStatus(exitUnable)
	case slices.ContainsFunc(servers, (*probe.Server).Failed):
		return exitStatus(exitFailed)
	}
	return nil
}

func (f *probeFlags) targets(args []string, dash int) (targets []probe.Target, err error) {
	name := f.server
	if name == "" {
		name = "server"
	}
	switch {
	case dash == 0 && len(args) > 0:
		targets = []probe.Target{{Name: name, Command: args}}
	case dash >= 0 || len(args) != 1:
		return nil, errors.New("give one URL, one servers file, or a command after --")
	case startsWithURL.MatchString(args[0]):
		url, isSSE := strings.CutPrefix(args[0], "sse+")
		targets = []probe.Target{{Name: name, URL: url, SSE: isSSE}}
	default:
		if targets, err = configuredTargets(args[0], f.server); err != nil {
			return nil, err
		}
	}
	if len(targets) > 1 && len(f.headers)+len(f.env) > 0 {
		return nil, errors.New("--header and --env are for one server; choose it with --server")
	}
	if len(targets) == 1 && targets[0].Err != nil {
		return nil, targets[0].Err
	}
	return targets, f.addSettings(&targets[0])
}

func configuredTargets(path, only string) (targets []probe.Target, err error) {
	servers, err := mcpconfig.Read(path)
	if err != nil {
		return nil, err
	}
	var names []string
	for _, s := range servers {
		if names = append(names, s.Name); only == "" || only == s.Name {
			targets = append(targets, probe.Target{
				Name: s.Name, URL: s.URL, Headers: s.Headers, SSE: s.Transport == "sse", Client: presetClient(s), Secrets: s.Secrets,
				Command: append([]string{s.Command}, s.Args...), Env: s.Env, Dir: s.Cwd, Err: s.Err,
			})
		}
	}
	switch {
	case len(names) == 0:
		return nil, fmt.Errorf("%s: it has no enabled server", path)
	case len(targets) == 0:
		return nil, fmt.Errorf("%s: no server %q; %s", path, only, suggest.Hint(only, names))
	}
	return targets, nil
}

func (f *probeFlags) addSettings(target *probe.Target) error {
	if target.Headers == nil {
		target.Headers = map[string]string{}
	}
	if target.Env == nil {
		target.Env = map[string]string{}
	}
	for _, header := range f.headers {
		name, value, ok := strings.Cut(header, ":")
		if !ok || target.URL == "" {
			return errors.New("--header: want NAME:VALUE, for a server with a URL")
		}
		target.Headers[strings.TrimSpace(name)] = strings.TrimSpace(value)
	}
	for _, entry := range f.env {
		name, value, given := strings.Cut(entry, "=")
		if !given {
			value, given = os.LookupEnv(name)
		}
		if !given || target.URL != "" {
			return fmt.Errorf("--env %s: want NAME=VALUE or a variable that is set, for a server with a command", name)
		}
		target.Env[name] = value
	}
	return nil
}

func (f *probeFlags) readOptions(servers int) error {
	args := json.RawMessage(f.args)
	f.options.Asks = slices.DeleteFunc([]probe.Ask{
		{Method: probe.CallTool, Name: f.call, Args: args}, {Method: probe.GetPrompt, Name: f.prompt, Args: args},
		{Method: probe.Complete, Name: f.complete, Args: args}, {Method: probe.ReadResource, Name: f.read},
	}, func(ask probe.Ask) bool { return ask.Name == "" })
	switch {
	case f.options.Timeout < 0:
		return fmt.Errorf("--timeout is %s; it must be more than 0", f.options.Timeout)
	case f.args != "" && f.call+f.prompt+f.complete == "":
		return errors.New("--args needs --call, --prompt or --complete")
	case len(f.options.Asks) == 0:
		return nil
	case servers > 1:
		return errors.New("the file has several servers; choose the one to ask with --server")
	}
	return f.options.Asks[0].Check()
}

func (f *probeFlags) print(out io.Writer, servers []*probe.Server) error {
	if f.json {
		return printIndented(out, struct {
			Version int             `json:"version"`
			Servers []*probe.Server `json:"servers"`
		}{probe.Version, servers})
	}
	tools, tokens := 0, 0
	for _, server := range servers {
		if err := server.WriteText(out); err != nil {
			return err
		}
		if tools, tokens = tools+len(server.Tools), tokens+server.Tokens; len(servers) > 1 {
			fmt.Fprintln(out)
		}
	}
	if len(servers) > 1 {
		fmt.Fprintf(out, "%d servers: %d tools, ~%d tokens in each request\n", len(servers), tools, tokens)
	}
	return nil
}

func (f *probeFlags) writeStub(servers []*probe.Server) error {
	if f.stub == "" {
		return nil
	}
	scenario, err := probe.Scenario(servers)
	if err != nil {
		return err
	}
	text, err := scenarios.Marshal(scenario)
	if err != nil {
		return err
	}
	return atomicfile.Write(f.stub, overwrite.Seal(text))
}
