package main

import (
	"cmp"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/explore"
	"github.com/mcpconform/mcpconform/runner/report"
)

func newExploreCommand() *cobra.Command {
	var who subject
	var out outputs
	var p explore.Params
	cmd := &cobra.Command{
		Use:   "explore [flags] [-- COMMAND...]",
		Short: "Judge an agent on generated scenarios, and shrink what it fails",
		Long: `Generate scenarios from a seed, play them with an agent, and judge it by the rules.

For each rule that is broken, the smallest scenario that still breaks it is written to --out, with the command that
reruns it. A rule that the baseline lists for any scenario is known, and is not shrunk.

Exit code 0: everything passed. 1: the agent failed something. 2: mcpconform could not do its job.`,
		Example: `  mcpconform explore --seed 1 --runs 200 -- ./my-agent
  mcpconform explore --seed 7 --runs 2000 --shard 1/4 --baseline known.yaml --agent agent.yaml`,
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if p.Params, args, err = who.resolve(cmd, args); err != nil {
				return err
			}
			switch {
			case len(args) > 0:
				return fmt.Errorf("explore makes its own scenarios and takes no selector, but got %q; an agent's command goes after --", args[0])
			case p.Shrinks < 0:
				return fmt.Errorf("--shrinks is %d; it must be at least 0", p.Shrinks)
			case p.Shrinks == 0 || out.updateBaseline:
				p.Shrinks = -1
			}
			return exploreAgent(cmd, p, &who, &out)
		},
	}
	who.addFlags(cmd)
	out.addFlags(cmd)
	set := cmd.Flags()
	set.Uint64Var(&p.Seed, "seed", 1, "generate the scenarios of seed `N`")
	set.IntVar(&p.Runs, "runs", 100, "play `N` scenarios, in all shards together")
	set.IntVar(&p.Shrinks, "shrinks", explore.DefaultShrinks, "spend at most `N` runs on shrinking each finding")
	set.StringVar(&who.params.Out, "out", "explored", "write the shrunk scenarios to `DIR`")
	set.BoolVar(&p.KeepAll, "keep-all", false, "write every generated scenario too, to the folder all in --out")
	return cmd
}

func exploreAgent(cmd *cobra.Command, p explore.Params, who *subject, out *outputs) error {
	console, err := out.open(cmd, []string{p.Launch})
	if err != nil {
		return err
	}
	if err := cmp.Or(out.refuseReference(p.Main != nil), out.baseline.Check()); err != nil {
		return err
	}
	console.SetTotal(p.Total())
	p.Baseline = out.baseline
	p.Watch = runner.Watch{
		Started: func(c runner.Case) { console.Started(c.Scenario.ID, c.Provider) },
		Finished: func(result report.Result) bool {
			console.Finished(result)
			return who.stopsAt(result)
		},
	}
	if !out.quiet {
		p.Shrinking = func(rule string) { console.Note("Shrinking a scenario that breaks " + rule) }
	}
	r, writeErr := explore.Run(cmd.Context(), p)
	if r == nil {
		return writeErr
	}
	if r.NotRun = p.Total() - len(r.Results); r.NotRun > 0 {
		console.Note(fmt.Sprintf("Stopped with %d of %d not run.", r.NotRun, p.Total()))
	}
	return cmp.Or(writeErr, out.finish(cmd, r))
}
