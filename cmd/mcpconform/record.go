package main

import (
	"errors"
	"fmt"
	"os"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/launch"
	"github.com/mcpconform/mcpconform/internal/overwrite"
	"github.com/mcpconform/mcpconform/internal/record"
	"github.com/mcpconform/mcpconform/stubs/cassette"
)

const tapCommand = "stdio-tap"

// cassetteFlags are the flags that record and replay share.
type cassetteFlags struct {
	record.Params
	servers  agentServerFlags
	launch   string
	acp      bool
	launched record.Launched
}

func (f *cassetteFlags) add(cmd *cobra.Command) {
	set := cmd.Flags()
	set.StringVar(&f.Listen, "listen", "", "listen on this `[HOST:]PORT`, and for the HTTP servers, by name, on the ports after it")
	set.StringVar(&f.Input, "input", "", "give the agent the run input in `FILE` on stdin, with the proxy as its endpoint and servers")
	set.StringVar(&f.launch, "agent", "", "start the agent by a launch `FILE` or a preset, as run does")
	set.BoolVar(&f.acp, "acp", false, "drive the agent by the Agent Client Protocol")
	set.StringArrayVar(&f.launched.Prompts, "prompt", nil, "with --agent or --acp, send the prompt `TEXT`; may be repeated, for a conversation")
	set.StringVar(&f.launched.Provider, "provider", "", "with --agent or --acp, the `API` that the agent is to speak")
	set.StringVar(&f.launched.Model, "model", "", "with --agent or --acp, the model `NAME`")
	set.StringArrayVar(&f.launched.Env, "env", nil, "with --agent or --acp, pass `NAME[=VALUE]` to the agent; may be repeated")
	set.StringArrayVar(&f.Options.Redact, "redact", nil, "also remove what this `REGEXP` matches, or its first group")
	set.StringArrayVar(&f.Options.Mask, "mask", nil, "text that does not matter to a match: dates, paths, uuids or a `REGEXP`")
	set.StringArrayVar(&f.Options.Ignore, "ignore", nil, "a JSON field that does not matter to a match, as a `PATH` such as messages.*.id")
}

func (f *cassetteFlags) readServers(cmd *cobra.Command) error {
	servers, err := f.servers.read(cmd.ErrOrStderr())
	f.RedirectURIs = map[string]string{}
	for _, s := range servers {
		server := record.ServerOf(s.Server)
		if s.Included != nil || s.Excluded != nil {
			server.Offers = s.Offers
		}
		f.RedirectURIs[s.Name], f.Options.Secrets = s.RedirectURI, append(f.Options.Secrets, s.Secrets...)
		server.SSE = server.SSE || s.Transport == "" && record.SpeaksSSE(cmd.Context(), server)
		f.Options.Servers = append(f.Options.Servers, server)
	}
	f.Fault = f.servers.mistake
	return err
}

// chooseAgent settles whether the agent is a plain command, or is started as run starts it.
func (f *cassetteFlags) chooseAgent(cmd *cobra.Command, argv []string) (err error) {
	switch {
	case f.launch != "" && len(argv) > 0:
		return errors.New("the agent is given twice: use --agent or a command after --, not both")
	case f.launch != "":
		f.launched.Spec, err = launch.Load(f.launch)
	case f.acp:
		f.launched.Spec = launch.Command(argv)
	case slices.ContainsFunc([]string{"agent", "prompt", "provider", "model", "env"}, cmd.Flags().Changed):
		return errors.New("--prompt, --provider, --model and --env need --agent FILE, or --acp")
	default:
		f.Command = argv
		return nil
	}
	if f.Agent = &f.launched; err == nil && f.acp {
		err = f.Agent.Spec.UseACP()
	}
	return err
}

// run returns an exit status if the agent was interrupted or failed, and says so.
func (f *cassetteFlags) run(cmd *cobra.Command, agent []string) (record.Outcome, error) {
	if err := f.chooseAgent(cmd, agent); err != nil {
		return record.Outcome{}, err
	}
	if err := f.readServers(cmd); err != nil {
		return record.Outcome{}, err
	}
	self, err := os.Executable()
	if err != nil {
		return record.Outcome{}, err
	}
	f.Relay = []string{self, tapCommand}
	f.Stdin, f.Stdout, f.Stderr, f.Options.Log = cmd.InOrStdin(), cmd.OutOrStdout(), cmd.ErrOrStderr(), cmd.ErrOrStderr()
	outcome, err := record.Run(cmd.Context(), f.Params)
	if err != nil {
		return outcome, err
	}
	fmt.Fprintf(f.Stderr, "%s: %s\n", f.Path, outcome.Summary)
	switch {
	case f.Fault != nil:
		return outcome, f.Fault
	case outcome.Interrupted:
		return outcome, errors.New("interrupted before the agent was done")
	case outcome.ExitCode != 0:
		fmt.Fprintf(f.Stderr, "the agent exited with status %d\n", outcome.ExitCode)
		return outcome, exitStatus(exitFailed)
	case outcome.Missed > 0 || outcome.KeptAt != "":
		return outcome, exitStatus(exitFailed)
	}
	return outcome, nil
}

// silenceHint says why no request may have come. An agent written for run waits for a run input.
func (f *cassetteFlags) silenceHint() string {
	if f.Input == "" && len(f.Command) > 0 {
		return "does the agent use the proxy's URL? If it reads a run input on stdin, as under run, give one with --input FILE"
	}
	return "does the agent use the proxy's URL?"
}

// ownAndAgent divides a command's arguments at "--".
func ownAndAgent(cmd *cobra.Command, args []string) (own, agent []string) {
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		return args[:dash], args[dash:]
	}
	return args, nil
}

func newRecordCommand() *cobra.Command {
	var flags cassetteFlags
	var missing bool
	cmd := &cobra.Command{
		Use:   "record --upstream URL [--mcp NAME=URL] --out FILE [-- CMD...]",
		Short: "Record an agent's traffic with a real provider and real MCP servers",
		Long: `Record is a reverse proxy that writes a go-vcr cassette, with keys, tokens and cookies removed.

CMD keeps its own environment and key. The SDKs' base URLs (OPENAI_BASE_URL and so on) point at the proxy, and
MCPCONFORM_MCP_CONFIG names an mcpServers file; {url} and {mcpConfig} in its arguments stand for the same.
With no CMD, the first line of stdout is {"url": ...}, and SIGINT or SIGTERM ends the recording.`,
		Example: `  mcpconform record --upstream https://api.anthropic.com --out weather.yaml -- node agent.mjs
  mcpconform record --upstream https://api.openai.com/v1 --mcp 'files=npx -y @modelcontextprotocol/server-filesystem .' --out files.yaml`,
		RunE: func(cmd *cobra.Command, args []string) error {
			own, agent := ownAndAgent(cmd, args)
			switch {
			case len(own) > 0:
				return fmt.Errorf("unexpected argument %q: the cassette goes after --out, and the agent after --", own[0])
			case flags.Path == "":
				return errors.New("record needs --out FILE")
			case !missing && flags.Options.Upstream == "" && flags.Input == "" && len(flags.servers.specs) == 0 && flags.servers.config == "":
				return errors.New("record needs --upstream URL, such as https://api.anthropic.com")
			}
			out := []overwrite.Output{{Flag: "--out", Path: flags.Path, Kind: overwrite.Cassette}}
			if err := overwrite.Check(out, flags.Input, flags.servers.config, flags.launch); err != nil {
				return err
			}
			if flags.Options.Mode = cassette.Record; missing {
				flags.Options.Mode = cassette.RecordMissing
			}
			outcome, err := flags.run(cmd, agent)
			if _, agentFailed := errors.AsType[exitStatus](err); (err == nil || agentFailed) && outcome.Recorded+outcome.Replayed == 0 {
				return fmt.Errorf("nothing was recorded, and %s is left as it was: %s", flags.Path, flags.silenceHint())
			}
			return err
		},
	}
	flags.add(cmd)
	cmd.Flags().StringVar(&flags.Options.Upstream, "upstream", "", "the provider's base `URL`")
	cmd.Flags().StringArrayVar(&flags.servers.specs, "mcp", nil, "an MCP server, as `NAME=URL`, NAME=sse+URL or \"NAME=COMMAND ARG...\" (repeatable)")
	cmd.Flags().StringVar(&flags.servers.config, "mcp-config", "", configUsage)
	cmd.Flags().StringVar(&flags.Path, "out", "", "write the cassette to `FILE`")
	cmd.Flags().BoolVar(&missing, "missing", false, "replay what the cassette has, and record only the rest")
	return cmd
}

func newTapCommand() *cobra.Command {
	return &cobra.Command{
		Use:    tapCommand + " URL",
		Short:  "Stand in for a stdio server of a running record or replay",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE: func(cmd *cobra.Command, args []string) error {
			return cassette.Relay(cmd.Context(), args[0], cmd.InOrStdin(), cmd.OutOrStdout())
		},
	}
}
