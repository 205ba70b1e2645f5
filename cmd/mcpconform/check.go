package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/abandon"
	"github.com/mcpconform/mcpconform/internal/explain"
	"github.com/mcpconform/mcpconform/internal/judge"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette"
)

func newCheckCommand() *cobra.Command {
	var out outputs
	var strict bool
	cmd := &cobra.Command{
		Use:   "check FILE|FOLDER...",
		Short: "Judge recordings and transcripts by the rules",
		Long: `Check applies the rules to recorded traffic: the kit's cassettes and transcripts, those of go-vcr, vcrpy, VCR and
Polly.JS, and HAR files. In a folder it reads the .yaml, .yml, .json, .har and .zz files, except in .git, .venv and
node_modules, and skips those with no model or MCP traffic. A file that cannot be read makes the exit code 2.
If a rule needs something that the file lacks, such as a header, the rule is unknown: it neither passes nor fails.`,
		Example: `  mcpconform check weather.yaml
  mcpconform check tests/cassettes session.har --json report.json`,
		Args:              withUsage(cobra.MinimumNArgs(1)),
		ValidArgsFunction: cobra.FixedCompletions(recordingExtensions, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              func(cmd *cobra.Command, args []string) error { return check(cmd, &out, args, strict) },
	}
	cmd.Flags().BoolVar(&strict, "strict", false, "fail on findings of level should too")
	out.addFlags(cmd)
	return cmd
}

func check(cmd *cobra.Command, out *outputs, args []string, strict bool) error {
	defer collectBelow(readingLimit)()
	files := findRecordings(args)
	var paths, inputs []string
	for _, file := range files {
		// A report of an earlier check may lie in the folder. A recording there is spared as a file of another kind.
		if paths = append(paths, file.path); file.named {
			inputs = append(inputs, file.path)
		}
	}
	console, err := out.open(cmd, inputs)
	if err != nil {
		return err
	}
	if err := out.baseline.Check(paths...); err != nil {
		return err
	}
	r := &report.Report{Version: report.Version, Agent: "recordings", Strict: strict}
	console.SetTotal(len(files))
	passedOver, partial := 0, 0
	for _, file := range files {
		done, err := abandon.After(cmd.Context(), func() (checked, error) { return checkFile(file.path, strict) })
		if r.Interrupted = cmd.Context().Err() != nil; r.Interrupted {
			break
		}
		result, transcript := done.result, done.transcript
		switch {
		case err == nil:
			console.Finished(out.baseline.Apply(result, strict))
			if len(result.Unknown) > 0 && !out.quiet && (file.named || out.verbose) {
				console.Note(unknownNote(result, transcript, out.verbose))
			} else if len(result.Unknown) > 0 {
				partial++
			}
		case file.named && len(files) == 1:
			return err
		case !file.named && errors.Is(err, cassette.ErrNoTraffic):
			if passedOver++; out.verbose {
				console.Note("passed over " + err.Error())
			}
			continue
		default:
			result = judge.Errored(err)
			result.Scenario = file.path
			console.Finished(result)
		}
		r.Results = append(r.Results, result)
	}
	if len(r.Results) == 0 && !r.Interrupted {
		return fmt.Errorf("%s: found no recording with model or MCP traffic", strings.Join(args, ", "))
	}
	if passedOver > 0 && !out.quiet {
		console.Note(fmt.Sprintf("Files with no model or MCP traffic, skipped: %d (-v lists them)", passedOver))
	}
	if partial > 0 && !out.quiet {
		console.Note(fmt.Sprintf("Recordings that lack the evidence for some rules: %d (-v lists the rules)", partial))
	}
	return out.finish(cmd, r)
}

type checked struct {
	result     report.Result
	transcript *sim.Transcript
}

func checkFile(path string, strict bool) (checked, error) {
	transcript, err := cassette.ReadTranscript(path)
	if err != nil {
		return checked{}, err
	}
	result := runner.Check(path, transcript, strict)
	result.Transcript = path
	return checked{result, transcript}, nil
}

func unknownNote(result report.Result, t *sim.Transcript, verbose bool) string {
	var lacks []string
	for _, evidence := range []struct {
		captured bool
		name     string
	}{
		{t.Captured.Model, "the model's traffic in full"},
		{t.Captured.MCP, "the MCP traffic in full"},
		{t.Captured.Start, "the run's start"},
		{t.Captured.End, "the run's end"},
		{t.Captured.Timing, "times"},
		{!t.Captured.Filtered, "the headers that its recorder filtered"},
		{t.Exit != nil, "the agent's output"},
		{t.Captured.Scripted, "a scenario's markers"},
	} {
		if !evidence.captured {
			lacks = append(lacks, evidence.name)
		}
	}
	note := fmt.Sprintf("  unknown: %d of %d rules, since %s lacks %s", len(result.Unknown), len(explain.Rules()), result.Scenario, strings.Join(lacks, ", "))
	if verbose {
		return note + "\n    " + strings.Join(result.Unknown, "\n    ")
	}
	return note + " (-v lists them)"
}
