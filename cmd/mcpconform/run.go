package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

const allowRealUsage = "let scenarios start commands and reach real servers; such a scenario is code, so read it first"

func newRunCommand() *cobra.Command {
	var who subject
	var out outputs
	cmd := &cobra.Command{
		Use:   "run [SELECTOR...] [flags] [-- COMMAND...]",
		Short: "Play scenarios with an agent, and judge it",
		Long: `Play scenarios with an agent, and judge its traffic.

The agent is the command after --, or the one that --agent names, or else the reference agent.
A selector is a scenario's id, a prefix of ids such as paging, a file or a folder. Without one, all built-in scenarios run.

Exit code 0: everything passed. 1: the agent failed something. 2: a result was inconclusive, or mcpconform could not do its job.`,
		Example: `  mcpconform run -- ./my-agent
  mcpconform run paging sessions --provider all --features stream,stdio -- node agent.mjs
  mcpconform run --agent codex --html report.html`,
		ValidArgsFunction: completeScenarios,
		RunE: func(cmd *cobra.Command, args []string) error {
			params, selectors, err := who.resolve(cmd, args)
			if err != nil {
				return err
			}
			if params.Command == nil {
				if err := refuseProgram(selectors); err != nil {
					return err
				}
			}
			params.Selectors = selectors
			return runSuite(cmd, params, &who, &out)
		},
	}
	who.addFlags(cmd)
	out.addFlags(cmd)
	set, p := cmd.Flags(), &who.params
	set.StringArrayVar(&p.Skip, "skip", nil, "leave out the scenarios that `SELECTOR` names; may be repeated")
	set.StringVar(&p.Level, "level", "behaviour", "compare with the goldens of `LEVEL`: behaviour or exact")
	set.StringVar(&p.Golden, "golden", "", "compare with the agent's own goldens in `DIR`")
	set.BoolVar(&p.Update, "update", false, "write the goldens in --golden, for each scenario that passes")
	set.StringVar(&p.Out, "out", "", "keep each transcript in `DIR`")
	set.BoolVar(&p.AllowReal, "allow-real", false, allowRealUsage)
	set.StringVar(&p.Filters, "filters", "", filtersUsage)
	completeFlag(cmd, "skip", scenarios.BuiltinIDs()...)
	completeFlag(cmd, "level", "behaviour", "exact")
	return cmd
}

func runSuite(cmd *cobra.Command, params runner.Params, who *subject, out *outputs) error {
	files, err := suiteFiles(params)
	if err != nil {
		return err
	}
	console, err := out.open(cmd, append([]string{params.Launch}, params.Selectors...), files...)
	if err != nil {
		return err
	}
	if err := out.refuseReference(params.Main != nil); err != nil {
		return err
	}
	// The most that a job may hold of a flood of requests.
	const perJob = 640 << 20
	defer collectBelow(perJob * int64(cmp.Or(max(params.Jobs, 0), runtime.GOMAXPROCS(0))))()
	params.Keep = newKeptFolder()
	suite, err := runner.Prepare(cmd.Context(), params)
	if err != nil {
		return err
	}
	defer suite.Close()
	var ids []string
	for _, c := range suite.Cases() {
		ids = append(ids, c.Scenario.ID)
	}
	if err := out.baseline.Check(ids...); err != nil {
		return err
	}
	switch speaks := "The agent speaks " + strings.Join(suite.Providers(), ", ") + "."; {
	case out.quiet:
	case params.Main != nil:
		if slices.ContainsFunc(suite.Cases(), func(c runner.Case) bool { return c.Scenario.File != "" }) {
			console.Note("No agent was named, so this judges the reference agent. Your agent's command goes after --.")
		}
	case slices.Contains(params.Providers, "all"):
		console.Note(speaks)
	case params.Command != nil && len(params.Providers) == 0:
		console.Note(speaks + " If it has other APIs too, add --provider all.")
	}
	total := len(suite.Cases())
	if total > suite.Jobs() {
		collectLessOften()
	}
	console.SetTotal(total)
	r, updateErr := suite.Run(cmd.Context(), runner.Watch{
		Started: func(c runner.Case) { console.Started(c.Scenario.ID, c.Provider) },
		Finished: func(result report.Result) bool {
			result = out.baseline.Apply(result, params.Strict)
			console.Finished(result)
			return who.stopsAt(result)
		},
	})
	if r.NotRun = total - len(r.Results); r.NotRun > 0 {
		console.Note(fmt.Sprintf("Stopped with %d of %d not run.", r.NotRun, total))
	}
	if err := out.finish(cmd, r); updateErr == nil {
		return err
	}
	return updateErr
}
