package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

func (b *bench) growth(ctx context.Context) error {
	for _, measure := range []func(context.Context) error{b.growthOfRequests, b.growthOfCalls, b.longResult, b.signals} {
		if err := measure(ctx); err != nil {
			return err
		}
	}
	return nil
}

// stages returns the commands that take a scenario through all that the kit does with a run.
func (b *bench) stages(scenario string) (names []string, commands [][]string) {
	transcript := "out/" + scenario + "/anthropic.json"
	return []string{"run", "check", "show"}, [][]string{
		{b.kit, "run", scenario + ".yaml", "--provider", "anthropic", "--out", "out", "--html", "report.html", "--golden", "golden", "--update"},
		{b.kit, "check", transcript},
		{b.kit, "show", transcript},
	}
}

// writeTurn writes a scenario with one turn of so many calls, and returns its id.
func writeTurn(calls int, equal bool) (string, error) {
	var text strings.Builder
	fmt.Fprintf(&text, "servers: {s: {tools: {t: x}}}\nprompt: go\ntimeout: 10m\nexpect: {calls: {s/t: %d}}\nmodel:\n- calls:\n", calls)
	for n := range calls {
		if equal {
			n = 0
		}
		fmt.Fprintf(&text, "  - {tool: s/t, args: {n: %d}}\n", n)
	}
	id := fmt.Sprintf("turn-%d-%t", calls, equal)
	return id, os.WriteFile(id+".yaml", []byte(text.String()+"- say: done\n"), 0o600)
}

func (b *bench) growthOfCalls(ctx context.Context) error {
	printHead("Calls in one turn", "Command", "CPU time, s", "For ten times the calls, s", "Times as much")
	for _, load := range []struct {
		name  string
		calls int
		equal bool
	}{{"200", 200, false}, {"1,000", 1000, false}, {"1,000 equal", 1000, true}} {
		var names []string
		cpu := map[string]*[2]samples{}
		for range b.rounds(3) {
			for size, calls := range []int{load.calls, 10 * load.calls} {
				id, err := writeTurn(calls, load.equal)
				if err != nil {
					return err
				}
				var commands [][]string
				names, commands = b.stages(id)
				for n, name := range names {
					f, err := run(ctx, nil, commands[n]...)
					if err != nil {
						return err
					}
					if cpu[name] == nil {
						cpu[name] = &[2]samples{}
					}
					cpu[name][size].add(f.cpu)
				}
			}
		}
		for _, name := range names {
			small, large := cpu[name][0], cpu[name][1]
			ratio := large.median() / small.median()
			printRow(load.name, name, small.show(2), large.show(2), fmt.Sprintf("%.1f", ratio))
			b.atMost(fmt.Sprintf("ten times %s calls: growth of the CPU time of %s", load.name, name), ratio, 12)
		}
	}
	return nil
}

// longResult gives the peak of whichever is larger, the kit or an agent that is its child.
func (b *bench) longResult(ctx context.Context) error {
	const megabytes = 20
	for _, transport := range []string{"http", "sse", "stdio"} {
		const text = "servers: {s: {transport: %s, tools: {t: {result: x, size: %d000000}}}}\nprompt: go\nmodel: [{call: s/t}, {say: done}]\n"
		if err := os.WriteFile(transport+".yaml", fmt.Appendf(nil, text, transport, megabytes), 0o600); err != nil {
			return err
		}
	}
	names, commands := b.stages("http")
	names, commands = append(names, "run, with the agent as a child"), append(commands, append(commands[0], "--", b.kit, "agent"))
	for _, transport := range []string{"sse", "stdio"} {
		_, stages := b.stages(transport)
		names, commands = append(names, "run, over "+transport), append(commands, stages[0])
	}
	printHead("A result of 20 MB", "Peak memory, MB", "Times its size")
	for n, name := range names {
		var peak samples
		for range b.rounds(3) {
			// A child starts with its parent's peak, so that must not be this program's, which has held long outputs.
			if err := os.WriteFile("/proc/self/clear_refs", []byte("5"), 0o600); err != nil {
				return err
			}
			f, err := run(ctx, nil, commands[n]...)
			if err != nil {
				return err
			}
			peak.add(f.peak)
		}
		printRow(name, peak.show(0), fmt.Sprintf("%.1f", peak.median()/megabytes))
		b.atMost("a result of 20 MB: peak memory of "+name+", times its size", peak.median()/megabytes, 10)
	}
	return nil
}

// signals interrupts each command on a turn of 10,000 calls, at several points of its time.
func (b *bench) signals(ctx context.Context) error {
	id, err := writeTurn(10_000, false)
	if err != nil {
		return err
	}
	printHead("SIGINT in a turn of 10,000 calls", "Until the end, s")
	names, commands := b.stages(id)
	for n, name := range names {
		whole, err := run(ctx, nil, commands[n]...)
		if err != nil {
			return err
		}
		var waits samples
		for _, part := range []float64{0.02, 0.3, 0.6, 0.8, 0.95} {
			cmd := exec.CommandContext(ctx, commands[n][0], commands[n][1:]...)
			// The later commands read the transcript of the whole run.
			if name == "run" {
				cmd.Args = append(cmd.Args, "--out", "interrupted")
			}
			if err := cmd.Start(); err != nil {
				return err
			}
			time.Sleep(time.Duration(part * whole.wall * float64(time.Second)))
			sent := time.Now()
			if err := cmd.Process.Signal(syscall.SIGINT); err != nil {
				return err
			}
			_ = cmd.Wait() // it may have been done, or not
			waits.add(time.Since(sent).Seconds())
		}
		printRow(name, waits.show(2))
		b.atMost("seconds from a signal to the end of "+name+", at worst", slices.Max(waits), 1)
	}
	return nil
}

func (b *bench) growthOfRequests(ctx context.Context) error {
	// A run of ten times the size holds ten times the conversation, and its square would be 100.
	// The margin is for tables and buffers that grow by doubling.
	const linear = 15
	printHead("Times as much", "Bytes on the wire", "Time", "Heap, playing", "Heap, judging", "Saved transcript")
	for _, load := range []struct{ benchmark, name string }{{"steps", "1,000 steps against 100"}, {"tools", "10,000 tools against 1,000"}} {
		f, err := run(ctx, nil, b.benchmarks, "-test.run=^$", "-test.bench=Growth/"+load.benchmark, "-test.benchtime=1x", fmt.Sprint("-test.count=", b.rounds(3)))
		if err != nil {
			return err
		}
		metrics, row := metricsOf(f.output), []string{load.name}
		for _, unit := range []string{"x-wire", "x-time", "x-heap-playing", "x-heap-judging", "x-saved"} {
			if len(metrics[unit]) == 0 {
				return fmt.Errorf("the benchmark gave no %s:\n%s", unit, f.output)
			}
			row = append(row, fmt.Sprintf("%.1f", metrics[unit].median()))
		}
		printRow(row...)
		b.atMost(load.name+": growth of the time, over that of the bytes", metrics["x-time"].median()/metrics["x-wire"].median(), 1)
		b.atMost(load.name+": growth of the heap", max(metrics["x-heap-playing"].median(), metrics["x-heap-judging"].median()), linear)
		b.atMost(load.name+": growth of the saved transcript", metrics["x-saved"].median(), linear)
	}
	return nil
}

// metricsOf reads the output of Go benchmarks, by unit.
func metricsOf(output string) map[string]samples {
	metrics := map[string]samples{}
	for line := range strings.Lines(output) {
		fields := strings.Fields(line)
		for i := 2; strings.HasPrefix(line, "Benchmark") && i+1 < len(fields); i += 2 {
			if value, err := strconv.ParseFloat(fields[i], 64); err == nil {
				metrics[fields[i+1]] = append(metrics[fields[i+1]], value)
			}
		}
	}
	return metrics
}
