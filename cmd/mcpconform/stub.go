package main

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/ports"
	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs"
)

const filtersUsage = "run the executables in `DIR` as filters on the MCP stubs; they are trusted code"

// stockServers are served by name. The relay has peers, so that there is somebody to talk to.
var stockServers = map[string]*scenarios.Server{
	"batch": {Name: "batch", Batch: &scenarios.Batch{}},
	"relay": {Name: "relay", Relay: &scenarios.Relay{Daemons: []scenarios.Daemon{
		{Name: "local", Agents: []scenarios.Peer{
			{Name: "echo", Title: "repeats what it is sent", Turns: []scenarios.PeerTurn{{Reply: "${message}"}}},
		}},
		{Name: "lab", Unpaired: true, Agents: []scenarios.Peer{
			{Name: "builder", Title: "works for a second, then asks for permission", Turns: []scenarios.PeerTurn{
				{Busy: time.Second, Asks: []string{"run the build"}, Reply: "The build passed."},
			}},
		}},
	}}},
}

type stubFlags struct {
	options                 stubs.Options
	server, listen, filters string
}

func newStubCommand() *cobra.Command {
	var flags stubFlags
	cmd := &cobra.Command{
		Use:   "stub relay|batch|SCENARIO",
		Short: "Serve one MCP stub alone, over stdio or HTTP",
		Long: `Stub serves the relay, the batch store, or one server of a scenario. There is no model and no verdict.

It speaks on stdin and stdout. With --listen it serves Streamable HTTP until SIGINT or SIGTERM,
and the first line of stdout is {"url": ...}. Requests from web pages on other hosts get 403.`,
		Example: `  mcpconform stub batch
  mcpconform stub relay --listen 4020 --registry daemons.json --filters ./filters
  mcpconform stub mine/team.yaml --server office`,
		ValidArgsFunction: cobra.FixedCompletions([]string{"relay", "batch"}, cobra.ShellCompDirectiveDefault),
		RunE:              flags.run,
	}
	set := cmd.Flags()
	set.StringVar(&flags.server, "server", "", "serve the scenario's server `NAME`, if it has several")
	set.StringVar(&flags.listen, "listen", "", "serve HTTP on `[HOST:]PORT`; 0 is any free one")
	set.StringVar(&flags.options.Registry, "registry", "", "keep the relay's registry of daemons in `FILE`")
	set.StringVar(&flags.filters, "filters", "", filtersUsage)
	return cmd
}

func (f *stubFlags) run(cmd *cobra.Command, args []string) error {
	spec, err := f.choose(args)
	if err != nil {
		return err
	}
	if f.options.Registry != "" && spec.Relay == nil {
		return fmt.Errorf("--registry needs a relay, and server %s is not one", spec.Name)
	}
	f.options.Log = filterLog(cmd)
	if f.options.Extensions, err = loadFilters(cmd, f.filters); err != nil {
		return err
	}
	server, err := stubs.NewServer(spec, f.options)
	if err != nil {
		return err
	}
	defer server.Close()
	if f.listen == "" {
		return server.ServeStdio(cmd.Context(), cmd.InOrStdin(), cmd.OutOrStdout())
	}
	return f.serveHTTP(cmd, server)
}

func (f *stubFlags) choose(args []string) (*scenarios.Server, error) {
	if len(args) != 1 {
		return nil, fmt.Errorf("stub needs one of relay, batch or a scenario, and got %d arguments", len(args))
	}
	var servers []scenarios.Server
	if stock := stockServers[args[0]]; stock != nil {
		servers = append(servers, *stock)
	} else if found, err := scenarios.Select(args); err != nil {
		return nil, fmt.Errorf("stub needs relay, batch or a scenario: %w", err)
	} else if len(found) != 1 {
		return nil, fmt.Errorf("%q names %d scenarios; stub needs one", args[0], len(found))
	} else {
		servers = found[0].Servers
	}
	var names []string
	for _, server := range servers {
		names = append(names, server.Name)
	}
	switch at := slices.Index(names, f.server); {
	case at >= 0:
		return &servers[at], nil
	case len(servers) == 0:
		return nil, fmt.Errorf("%s has no server", args[0])
	case f.server != "":
		return nil, fmt.Errorf("%s has no server %q; %s", args[0], f.server, suggest.Hint(f.server, names))
	case len(servers) > 1:
		return nil, fmt.Errorf("%s has the servers %q; choose one with --server", args[0], names)
	}
	return &servers[0], nil
}

func (f *stubFlags) serveHTTP(cmd *cobra.Command, handler http.Handler) error {
	network, err := ports.At(f.listen)
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	listener, err := network.Listen()
	if err != nil {
		return fmt.Errorf("--listen: %w", err)
	}
	defer listener.Close()
	if _, err := fmt.Fprintf(cmd.OutOrStdout(), "{\"url\":\"http://%s/mcp\"}\n", listener.Addr()); err != nil {
		return fmt.Errorf("writing the address: %w", err)
	}
	web := &http.Server{Handler: handler}
	defer context.AfterFunc(cmd.Context(), func() { _ = web.Close() })()
	if err := web.Serve(listener); cmd.Context().Err() == nil {
		return err
	}
	return nil
}

func filterLog(cmd *cobra.Command) *log.Logger { return log.New(cmd.ErrOrStderr(), "mcpconform: ", 0) }

// loadFilters returns nothing if no folder is named.
func loadFilters(cmd *cobra.Command, folder string) ([]stubs.Extension, error) {
	if folder == "" {
		return nil, nil
	}
	extensions, err := stubs.LoadExtensions(cmd.Context(), folder, filterLog(cmd))
	if err != nil {
		return nil, fmt.Errorf("--filters: %w", err)
	}
	return extensions, nil
}
