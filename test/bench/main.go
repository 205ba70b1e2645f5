// Command bench measures mcpconform beside its peers, and prints Markdown tables. scripts/bench builds what it needs
// and starts it in a scratch folder and a network namespace. It reads /proc, so it runs on Linux alone.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// bench holds the programs under measurement, and the verdicts so far.
type bench struct {
	kit, benchmarks, aimock, official, examples string
	quick                                       bool
	targets                                     []target
}

type part struct {
	name    string
	measure func(context.Context) error
}

func main() {
	var b bench
	flag.StringVar(&b.kit, "kit", "", "the mcpconform `binary`")
	flag.StringVar(&b.benchmarks, "benchmarks", "", "the test `binary` of this package")
	flag.StringVar(&b.aimock, "aimock", "", "aimock's `script`")
	flag.StringVar(&b.official, "official", "", "the official suite's `script`")
	flag.StringVar(&b.examples, "examples", "", "the `folder` of the example agents")
	flag.BoolVar(&b.quick, "quick", false, "make one short round")
	bare := flag.String("bare", "", "be the bare handler at `address`")
	flag.Parse()

	var err error
	if *bare != "" {
		err = serveBare(*bare)
	} else {
		err = b.run(flag.Args())
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(2)
	}
	if slices.ContainsFunc(b.targets, func(t target) bool { return !t.holds() }) {
		os.Exit(1)
	}
}

func (b *bench) run(names []string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	parts := []part{{"serve", b.serve}, {"start", b.start}, {"scenario", b.scenario}, {"suite", b.suite}, {"growth", b.growth}, {"reuse", b.reuse}}
	for _, name := range names {
		if !slices.ContainsFunc(parts, func(p part) bool { return p.name == name }) {
			return fmt.Errorf("unknown part %q; the parts are serve, start, scenario, suite, growth and reuse, and flags go first", name)
		}
	}
	load, err := os.ReadFile("/proc/loadavg")
	if err != nil {
		return err
	}
	cpu, _ := procField("/proc/cpuinfo", "model name") // some architectures name none
	fmt.Printf("%d cores, %s, %s; load average %s at the start\n", runtime.NumCPU(), cpu, runtime.Version(), strings.Fields(string(load))[0])
	for _, p := range parts {
		if len(names) == 0 || slices.Contains(names, p.name) {
			if err := p.measure(ctx); err != nil {
				return fmt.Errorf("%s: %w", p.name, err)
			}
		}
	}
	printTargets(b.targets)
	return nil
}

// rounds returns how often to measure something whose median is quoted.
func (b *bench) rounds(full int) int {
	if b.quick {
		return 1
	}
	return full
}
