// Package testagents holds the agents that test the kit itself: mutants, each wrong in one way, and variants,
// which differ from the reference agent and are right. Only tests import it.
//
// Each is the reference inside a [Twist], which changes what goes in and out of it. The reference has no switches.
package testagents

import (
	"context"

	"github.com/mcpconform/mcpconform/reference"
	"github.com/mcpconform/mcpconform/runner"
)

// Agent is an agent in this process.
type Agent = func(context.Context, runner.Process) int

// Twist makes one agent out of another.
type Twist func(Agent) Agent

// Reference is the reference agent.
func Reference(ctx context.Context, p runner.Process) int {
	return reference.Main(ctx, reference.Process{Stdin: p.Stdin, Stdout: p.Stdout, Stderr: p.Stderr, Environ: p.Environ, Transport: p.Transport})
}

// Mutant is a wrong agent.
type Mutant struct {
	// Name says what it does wrong.
	Name string
	// Rule is the finding that catches it: a rule's id, expect/KEY or golden/LEVEL.
	Rule string
	// Scenarios each report that finding.
	Scenarios []string
	// Provider is the API on which it is wrong. Empty means anthropic.
	Provider string
	// Special says why only one special input shows it, such as a scenario's own expectation. Empty means that
	// generated scenarios should find it.
	Special string
	// Service runs it as an HTTP service, as a scenario with a second user needs. The twist is then one for all users.
	Service bool
	// Reused says that it is wrong only in a process that has played another scenario.
	Reused bool
	Twist  Twist
}

// Variant is a right agent that differs from the reference.
type Variant struct {
	// Name says how it differs.
	Name string
	// Lacks lists the features that it does not declare.
	Lacks []string
	Twist Twist
}

// Each file adds its area's agents, so that a new area touches no other file.
var (
	mutants  []Mutant
	variants []Variant
)

// Mutants returns the wrong agents.
func Mutants() []Mutant { return mutants }

// Variants returns the right agents.
func Variants() []Variant { return variants }

// Params returns the parameters that run an agent of this package on every feature and API.
func Params(agent Agent) runner.Params {
	return runner.Params{Main: agent, Features: []string{"all"}, InMemory: true, SkipPreflight: true}
}
