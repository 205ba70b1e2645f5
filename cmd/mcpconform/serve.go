package main

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
	"github.com/mcpconform/mcpconform/internal/judge"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/overwrite"
	"github.com/mcpconform/mcpconform/internal/ports"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs"
)

// verdictFlags are the flags of serve that mean nothing to a mock server.
var verdictFlags = []string{"strict", "waive", "transcript", "json", "junit", "html", "baseline", "update-baseline"}

type serveFlags struct {
	options                     stubs.Options
	listen, transcript, filters string
	strict, stdin               bool
	waive                       []string
	out                         outputs
}

func newServeCommand() *cobra.Command {
	var flags serveFlags
	cmd := &cobra.Command{
		Use:   "serve SCENARIO",
		Short: "Run a scenario's stubs for an agent that you start, or as a mock server",
		Long: `Serve starts the model and the MCP servers of one scenario. The first line of stdout is the run input,
which holds their addresses. Any API key is accepted, and GET /health at the model's origin answers 200.

SIGINT or SIGTERM ends it, and the traffic is judged. With --repeat it is a mock server: it holds
any number of conversations at once, and keeps and judges nothing.

--stdin is for a test framework. The second line of stdout is {"env": ...}, the base URLs and fake keys for the
providers' SDKs. A line on stdin, or its end, ends serve. That line is blank, or is the agent's result, such as
{"stop": "end_turn", "text": "5"}, which is judged too.`,
		Example: `  mcpconform serve basics/two-turns --provider openai --html report.html
  mcpconform serve mock.yaml --repeat --listen 4010`,
		ValidArgsFunction: completeScenarios,
		RunE:              flags.run,
	}
	set := cmd.Flags()
	set.BoolVar(&flags.options.Repeat, "repeat", false, "be a mock server: many conversations, no verdict")
	set.BoolVar(&flags.stdin, "stdin", false, "print the SDKs' variables too, and end at a line on stdin, which may be the agent's result")
	set.StringVar(&flags.listen, "listen", "0", "put the model on `[HOST:]PORT` and the MCP servers on the ports after it; 0 is any free ones")
	set.StringVar(&flags.options.Provider, "provider", "", "the `API` that the run input names: anthropic (the default), openai, openai-responses, gemini or bedrock")
	set.StringVar(&flags.options.Model, "model", "", "the model `NAME` in the run input")
	set.BoolVar(&flags.options.Lenient, "lenient", false, "answer requests that the real services refuse")
	set.BoolVar(&flags.strict, "strict", false, "fail on findings of level should too")
	set.StringVar(&flags.transcript, "transcript", "", "write the traffic to `FILE`, with keys removed")
	set.BoolVar(&flags.options.AllowReal, "allow-real", false, allowRealUsage)
	set.StringVar(&flags.filters, "filters", "", filtersUsage)
	addDesignFlags(cmd, &flags.options.Finish, &flags.waive)
	flags.out.addFlags(cmd)
	return cmd
}

func (f *serveFlags) run(cmd *cobra.Command, args []string) error {
	scenario, err := f.choose(args)
	if err != nil {
		return err
	}
	if i := slices.IndexFunc(verdictFlags, cmd.Flags().Changed); i >= 0 && f.options.Repeat {
		return fmt.Errorf("--%s does not go with --repeat, which keeps and judges nothing", verdictFlags[i])
	}
	for _, id := range f.waive {
		if err := rules.CheckID(id); err != nil {
			return fmt.Errorf("--waive names %w", err)
		}
	}
	if f.transcript == "-" {
		return fmt.Errorf("--transcript needs a file, not %q", f.transcript)
	}
	console, err := f.out.open(cmd, args, overwrite.Output{Flag: "--transcript", Path: f.transcript, Kind: overwrite.Transcript})
	if err != nil {
		return err
	}
	if err := f.out.baseline.Check(scenario.ID); err != nil {
		return err
	}
	if f.options.Network, err = ports.At(f.listen); err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	if f.options.Extensions, err = loadFilters(cmd, f.filters); err != nil {
		return err
	}
	f.options.AnyClient, f.options.Log = true, filterLog(cmd)
	world, err := stubs.Start(scenario, f.options)
	if err != nil {
		return err
	}
	defer world.Close()

	if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%s\n", world.Input()); err != nil {
		return fmt.Errorf("writing the run input: %w", err)
	}
	var ending <-chan []byte
	if f.stdin {
		if err := writeEnviron(cmd.OutOrStdout(), world.Environ()); err != nil {
			return fmt.Errorf("writing the environment: %w", err)
		}
		ending = firstLine(cmd.InOrStdin())
	} else if !f.out.quiet {
		fmt.Fprintf(cmd.ErrOrStderr(), "Serving %s until Ctrl-C. Any API key is right.\n", scenario.ID)
		for _, vendor := range registry.Vendors() {
			fmt.Fprintf(cmd.ErrOrStderr(), "  %s=%s\n", vendor.BaseURLVar, world.URL()+vendor.BasePath)
		}
	}
	if f.options.Repeat {
		collectLessOften()
		select {
		case <-cmd.Context().Done():
		case <-ending:
		}
		return world.Err()
	}
	var exit *sim.Exit
	select {
	case <-cmd.Context().Done():
	case line := <-ending:
		if exit, err = statedExit(line); err != nil {
			return err
		}
	case <-world.Overrun():
		return fmt.Errorf("too much to judge as one run: %s; to use serve as a mock server, add --repeat", world.Excess())
	}

	transcript := world.Finish(exit)
	result := runner.Judge(scenario, transcript, f.strict, f.waive...) // this also masks the transcript's keys
	if err := world.Err(); err != nil {
		spoken := result.Provider
		result = judge.Errored(err)
		result.Scenario, result.Provider, result.About = scenario.ID, spoken, scenario.About
	}
	var apiErr error
	if named := f.options.Provider; cmd.Flags().Changed("provider") && result.Provider != named {
		apiErr = fmt.Errorf("--provider is %s, but the agent spoke %s", named, result.Provider)
	}
	saveErr := f.save(transcript)
	if saveErr == nil {
		result.Transcript = f.transcript
	}
	// Nothing can run a client of serve again, so a transcript that has something to show is kept.
	if result.Transcript == "" && len(result.Findings) > 0 {
		if folder := newKeptFolder(); folder != "" {
			if f.transcript = filepath.Join(folder, "serve.json"); f.save(transcript) == nil {
				result.Transcript = f.transcript
			}
		}
	}
	console.SetTotal(1)
	console.Finished(f.out.baseline.Apply(result, f.strict))
	err = f.out.finish(cmd, &report.Report{Version: report.Version, Agent: "a client of serve", Results: []report.Result{result}, Strict: f.strict})
	return cmp.Or(saveErr, apiErr, err)
}

// choose returns the one scenario that the arguments name, and settles the provider by it.
func (f *serveFlags) choose(args []string) (*scenarios.Scenario, error) {
	if len(args) != 1 {
		return nil, fmt.Errorf("serve needs one scenario, as an id or a file, and got %d arguments; it starts no agent", len(args))
	}
	found, err := scenarios.Select(args)
	if err != nil {
		return nil, err
	}
	if len(found) != 1 {
		return nil, fmt.Errorf("%q names %d scenarios; serve needs one, such as %s", args[0], len(found), cmp.Or(found[0].File, found[0].ID))
	}
	scenario := found[0]
	if slices.ContainsFunc(scenario.Servers, startsPeers) {
		return nil, fmt.Errorf("%s has a peer that is a second run of the agent, and serve starts no agent; use run", scenario.ID)
	}
	if only := scenario.Providers; len(only) > 0 {
		if f.options.Provider = cmp.Or(f.options.Provider, only[0]); !slices.Contains(only, f.options.Provider) {
			return nil, fmt.Errorf("--provider %s: %s is only for %s", f.options.Provider, scenario.ID, strings.Join(only, ", "))
		}
	}
	return scenario, nil
}

func startsPeers(server scenarios.Server) bool {
	if server.Relay == nil {
		return false
	}
	for _, daemon := range server.Relay.Daemons {
		for _, peer := range daemon.Agents {
			if slices.ContainsFunc(peer.Turns, func(turn scenarios.PeerTurn) bool { return len(turn.Model) > 0 }) {
				return true
			}
		}
	}
	return false
}

func (f *serveFlags) save(t *sim.Transcript) error {
	if f.transcript == "" {
		return nil
	}
	data, err := t.Encode()
	if err != nil {
		return fmt.Errorf("writing %s: %w", f.transcript, err)
	}
	return atomicfile.Write(f.transcript, data)
}
