// Package runner plays scenarios with an agent, and judges what it does.
//
// From go test, use package [github.com/mcpconform/mcpconform/runner/conformtest].
package runner

import (
	"context"
	"io"
	"net/http"
	"time"

	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs"
)

// The time limits of a run, unless [Params.Timeout] replaces them.
const (
	// startLimit lasts until the agent's first request. It allows for a compiler or a package manager.
	startLimit = 45 * time.Second
	// runLimit is counted from the first request, so that a slow start fails no scenario.
	runLimit = 30 * time.Second
)

// What the time limits are multiplied by. A case that only met them gets a second try.
const firstTry, secondTry = 1, 4

// Params say which agent is judged, on what, and how. Set one of Main, Command and Launch.
type Params struct {
	// Main is an agent in this process. It returns its exit code, and must be safe to call concurrently.
	Main func(context.Context, Process) int
	// Command is an agent's program and arguments.
	Command []string
	// Launch is a launch file, or the name of a preset.
	Launch string
	// ACP drives Command or Launch by the Agent Client Protocol.
	ACP bool
	// Reuse has one process play many scenarios, as reuse: true in a launch file does. NoReuse overrides both.
	// A caller of [Suite.Play] must then call [Suite.Close].
	Reuse, NoReuse bool
	// Name is what the report calls the agent. Empty means its command or its launch file's name.
	Name string

	// Providers are the APIs to run on, which the agent must speak, or "all" for those that it does.
	// Empty means the launch file's, or else the first that the agent speaks.
	Providers []string
	// Features are the features that the agent has, or "all", beside those of its launch file.
	Features []string
	// Model is the model that the run input names. Empty means a plain one for each API.
	Model string
	// Finish is the agent's own tool that ends its run, which the model calls in place of a final text.
	Finish string
	// Waive lists the rules that the agent breaks on purpose, beside those of its launch file. A breach is then a note.
	Waive []string
	// Env adds to the agent's environment: NAME=VALUE, or NAME for the caller's value.
	Env []string

	// Selectors choose scenarios, as [scenarios.Select] does. With neither these nor Scenarios, all built-in ones run.
	Selectors []string
	// Scenarios run after the selected ones. They have goldens only in Golden.
	Scenarios []*scenarios.Scenario
	// Skip leaves out the scenarios that these selectors name, as [scenarios.Without] does.
	Skip []string
	// AllowReal runs scenarios that start commands or reach real servers ([scenarios.Scenario.Reach]), which are code.
	AllowReal bool
	// Shard is the part of the cases to run. Zero means all.
	Shard report.Shard

	// Extensions are filters and tools for every scenario's servers.
	Extensions []stubs.Extension
	// Filters is a folder of executables that are loaded as further Extensions. They are trusted code.
	Filters string

	// Level is "behaviour" or "exact". Empty means behaviour.
	Level string
	// Strict makes a should fail.
	Strict bool
	// Golden is a folder of the agent's own goldens, which add to the built-in ones of level behaviour.
	Golden string
	// Update writes the goldens in Golden instead of comparing with them, for each case that passes.
	Update bool
	// Out is a folder for the transcripts, as SCENARIO/PROVIDER.json. Empty means that none is kept.
	Out string
	// Keep is a folder for the transcripts of the results that are inconclusive or have a must or a should, up to
	// 64 MiB. It counts only without Out.
	Keep string

	// Jobs is how many cases run at once. Zero means one for each CPU, beside some that only wait; or many more for Main.
	Jobs int
	// Timeout is the time limit until the agent's first request, and again from then on. Zero means 45 s and 30 s.
	Timeout time.Duration

	// InMemory puts the stubs on a network of pipes, which Main reaches through [Process.Transport] alone.
	// Scenarios with stdio servers stay on loopback.
	InMemory bool
	// SkipPreflight assumes that the agent starts, and that it speaks Providers, or every API if that is empty.
	SkipPreflight bool
	// ExactOnly also runs, at level behaviour, the scenarios that check the reference agent's own choices.
	ExactOnly bool
}

// Process is what an operating system would give an agent, as values.
type Process struct {
	// Stdin holds the run input.
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Environ holds the base URLs, the canary keys and PATH, as NAME=VALUE.
	Environ []string
	// Transport reaches the stubs.
	Transport http.RoundTripper
}

// Case is one scenario on one API.
type Case struct {
	Scenario *scenarios.Scenario
	Provider string
}
