package main

import (
	"context"
	"fmt"
	"strconv"
)

// passed returns the number of cases that passed in a run of the kit.
func passed(f finished) (cases int, err error) {
	if _, err := fmt.Sscanf(lastLine(f.output), "PASS: %d passed", &cases); err != nil || cases == 0 {
		return 0, fmt.Errorf("the run ended with %q, which counts no passes", lastLine(f.output))
	}
	return cases, nil
}

func (b *bench) scenario(ctx context.Context) error {
	var officialWall, officialCPU, oneWall, oneCPU samples
	for range b.rounds(11) {
		// The client is true(1), which does nothing, so all of the time is the suite's.
		official, err := run(ctx, nil, "node", b.official, "client", "--command", "true", "--scenario", "initialize")
		if err != nil {
			return err
		}
		one, err := run(ctx, nil, b.kit, "run", "basics/two-turns", "--provider", "anthropic")
		if err != nil {
			return err
		}
		officialWall.add(official.wall * 1000)
		officialCPU.add(official.cpu * 1000)
		oneWall.add(one.wall * 1000)
		oneCPU.add(one.cpu * 1000)
	}
	all, err := runAlone(ctx, b.kit, "run", "--provider", "anthropic", "--features", "all", "--jobs", "8", "--", b.kit, "agent")
	if err != nil {
		return err
	}
	cases, err := passed(all)
	if err != nil {
		return err
	}
	own := all.cpu * 1000 / float64(cases)
	printHead("For one scenario", "Wall time, ms", "CPU time, ms")
	printRow("the official suite: one process, no client", officialWall.show(0), officialCPU.show(0))
	printRow("mcpconform: one process, the reference agent included", oneWall.show(1), oneCPU.show(1))
	printRow(fmt.Sprintf("mcpconform without its agent: the mean of %d scenarios", cases), "", fmt.Sprintf("%.1f", own))
	b.atMost("CPU time for a scenario, the agent aside, times the official suite's", own/officialCPU.median(), 1.0/50)
	b.atMost("wall time of a process for one scenario, times the official suite's", oneWall.median()/officialWall.median(), 1.0/50)
	return nil
}

func (b *bench) suite(ctx context.Context) error {
	var wall, cpu samples
	var cases int
	for range b.rounds(5) {
		all, err := run(ctx, nil, b.kit, "run")
		if err != nil {
			return err
		}
		if cases, err = passed(all); err != nil {
			return err
		}
		wall.add(all.wall)
		cpu.add(all.cpu)
	}
	printHead("Cases", "Wall time, s", "CPU time, s")
	printRow(strconv.Itoa(cases), wall.show(1), cpu.show(1))
	b.atMost("the whole suite, seconds", wall.median(), 10)
	return nil
}
