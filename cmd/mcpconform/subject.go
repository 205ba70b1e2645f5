package main

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/explain"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/reference"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

// referenceName is what a report calls the agent of a run that names none.
const referenceName = "reference"

// subject is the flags that say which agent is judged, and how it is run.
type subject struct {
	params   runner.Params
	shard    string
	failFast bool
}

func (s *subject) addFlags(cmd *cobra.Command) {
	set, p := cmd.Flags(), &s.params
	set.StringVar(&p.Launch, "agent", "", "start the agent by a launch `FILE`, or a preset: codex, claude-code, gemini-cli, opencode")
	set.BoolVar(&p.ACP, "acp", false, "drive the agent by the Agent Client Protocol")
	set.BoolVar(&p.Reuse, "reuse", false, "play many scenarios in one process; --reuse=false overrides a launch file")
	set.StringSliceVar(&p.Providers, "provider", nil, "run on the APIs in `LIST`: "+strings.Join(registry.Names(), ", ")+", or all")
	set.StringSliceVar(&p.Features, "features", nil, "declare the agent's features in `LIST`, or all")
	set.StringVar(&p.Model, "model", "", "name the model `NAME` in the run input")
	set.StringArrayVar(&p.Env, "env", nil, "pass `NAME[=VALUE]` to the agent; may be repeated")
	addDesignFlags(cmd, &p.Finish, &p.Waive)
	set.BoolVar(&p.Strict, "strict", false, "fail on findings of level should too")
	set.StringVar(&s.shard, "shard", "", "run part `I/N`, counted from 1")
	set.IntVar(&p.Jobs, "jobs", 0, "run `N` scenarios at once (default: one for each CPU, plus some that mostly wait)")
	set.DurationVar(&p.Timeout, "timeout", 0, "give the agent the duration `D` to start, and as long again from its first request (default: 45s and 30s)")
	set.BoolVar(&s.failFast, "fail-fast", false, "stop at the first failure")
	completeFlag(cmd, "provider", append(registry.Names(), "all")...)
	completeFlag(cmd, "features", append(scenarios.FeatureNames(), "all")...)
	completeFlag(cmd, "agent", "codex", "claude-code", "gemini-cli", "opencode")
}

// addDesignFlags adds the flags that declare an agent's own design.
func addDesignFlags(cmd *cobra.Command, finish *string, waive *[]string) {
	cmd.Flags().StringVar(finish, "finish", "", "end a run with a call of the agent's own `TOOL`, in place of a final text")
	cmd.Flags().StringSliceVar(waive, "waive", nil, "the agent breaks the rule `ID` on purpose, so report it only as a note; may be repeated")
	completeFlag(cmd, "waive", explain.RuleIDs()...)
}

// completeFlag offers names for a flag's value, or for the last item of its list. If none fits, the shell offers files.
func completeFlag(cmd *cobra.Command, flag string, names ...string) {
	complete := func(_ *cobra.Command, _ []string, typed string) (offers []string, _ cobra.ShellCompDirective) {
		earlier := typed[:strings.LastIndex(typed, ",")+1]
		for _, name := range names {
			if strings.HasPrefix(earlier+name, typed) {
				offers = append(offers, earlier+name)
			}
		}
		return offers, cobra.ShellCompDirectiveDefault
	}
	_ = cmd.RegisterFlagCompletionFunc(flag, complete) // the flag exists
}

// resolve returns the parameters, and the arguments before any "--". With no agent given, the agent is the reference.
func (s *subject) resolve(cmd *cobra.Command, args []string) (p runner.Params, own []string, err error) {
	p, own = s.params, args
	if dash := cmd.ArgsLenAtDash(); dash >= 0 {
		own, p.Command = args[:dash], append([]string{}, args[dash:]...)
	}
	if cmd.Flags().Changed("agent") && p.Launch == "" {
		return p, nil, errors.New("--agent is empty; give a launch file or a preset")
	}
	p.NoReuse = cmd.Flags().Changed("reuse") && !p.Reuse
	if p.Shard, err = parseShard(s.shard); err != nil {
		return p, nil, err
	}
	if p.Command == nil && p.Launch == "" {
		p.Main, p.Name = referenceMain, referenceName
		p.InMemory, p.SkipPreflight, p.ExactOnly = true, true, true
		if !cmd.Flags().Changed("features") {
			p.Features = []string{"all"}
		}
	}
	return p, own, nil
}

// stopsAt reports whether a result ends the run.
func (s *subject) stopsAt(result report.Result) bool {
	return s.failFast && (result.Status == report.Fail || result.Status == report.XPass || result.Status == report.Error)
}

func referenceMain(ctx context.Context, p runner.Process) int {
	return reference.Main(ctx, reference.Process{Stdin: p.Stdin, Stdout: p.Stdout, Stderr: p.Stderr, Environ: p.Environ, Transport: p.Transport})
}

func parseShard(text string) (report.Shard, error) {
	if text == "" {
		return report.Shard{}, nil
	}
	before, after, _ := strings.Cut(text, "/")
	index, _ := strconv.Atoi(before)
	count, _ := strconv.Atoi(after)
	if index < 1 || index > count {
		return report.Shard{}, fmt.Errorf("--shard %q: write I/N, with I from 1 to N, as in 1/4", text)
	}
	return report.Shard{Index: index, Count: count}, nil
}
