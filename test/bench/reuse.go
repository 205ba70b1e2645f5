package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/mcpconform/mcpconform/runner/report"
)

// reuse runs the suite on two examples, with --reuse and with a process for each scenario.
func (b *bench) reuse(ctx context.Context) error {
	printHead("Agent", "Scenarios", "A process each, s", "Reused, s", "Times as fast", "Statuses that differ")
	var differences []string
	for _, agent := range []struct {
		name, file, provider string
		speedup              float64
	}{
		{"Vercel AI SDK", "vercel-ai.yaml", "anthropic", 2},
		{"OpenAI Agents SDK, Python", "python/openai-agents.yaml", "openai-responses", 5},
	} {
		var wall [2]float64
		var reports [2]*report.Report
		for i, reuse := range []string{"--reuse=false", "--reuse"} {
			var err error
			if wall[i], reports[i], err = b.judge(ctx, "--agent", filepath.Join(b.examples, agent.file), "--provider", agent.provider, reuse); err != nil {
				return err
			}
		}
		played, differing := 0, 0
		for n, each := range reports[0].Results {
			if each.Status != report.Skip {
				played++
			}
			if reused := reports[1].Results[n]; reused.Status != each.Status {
				differing++
				differences = append(differences, fmt.Sprintf("- %s, %s: %s with a process each, %s reused. %s", agent.name, each.Scenario, each.Status, reused.Status, reused.Reason))
			}
		}
		printRow(agent.name, fmt.Sprint(played), fmt.Sprintf("%.1f", wall[0]), fmt.Sprintf("%.1f", wall[1]), fmt.Sprintf("%.1f", wall[0]/wall[1]), fmt.Sprint(differing))
		b.atLeast(agent.name+": times as fast with --reuse", wall[0]/wall[1], agent.speedup)
		b.atMost(agent.name+": scenarios with another status", float64(differing), 0)
	}
	for _, line := range differences {
		fmt.Print("\n", line, "\n")
	}
	return nil
}

// judge returns the wall time and the report of a whole run, whatever its verdict.
func (b *bench) judge(ctx context.Context, flags ...string) (float64, *report.Report, error) {
	const file = "reuse.json"
	if err := os.RemoveAll(file); err != nil {
		return 0, nil, err
	}
	argv := append([]string{b.kit, "run", "-q", "--json", file}, flags...)
	if b.quick {
		argv = append(argv, "basics")
	}
	f, runErr := run(ctx, nil, argv...)
	if _, exited := errors.AsType[*exec.ExitError](runErr); runErr != nil && !exited {
		return 0, nil, runErr
	}
	r, err := report.Load(file)
	if err != nil || r.Interrupted {
		return 0, nil, errors.Join(runErr, err, ctx.Err())
	}
	return f.wall, r, nil
}
