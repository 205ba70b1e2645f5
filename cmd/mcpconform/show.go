package main

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/conversation"
	"github.com/mcpconform/mcpconform/internal/judge"
	"github.com/mcpconform/mcpconform/internal/safetext"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette"
)

type showFlags struct {
	exchange        int
	diff, raw, json bool
}

func newShowCommand() *cobra.Command {
	var flags showFlags
	cmd := &cobra.Command{
		Use:   "show FILE",
		Short: "Show a transcript or a recording as a conversation",
		Long: `Show prints a transcript, a cassette or a HAR file as a conversation: prompts, answers, calls, results,
MCP traffic, scripted faults and findings, in order. Streams are put together, and what a request repeats is folded.

In a request, + is added, ~ changed and - dropped since the request before, and >> is what a finding names.`,
		Example: `  mcpconform show out/basics/two-turns/openai.json
  mcpconform show weather.yaml --exchange 6 --diff`,
		Args:              withUsage(cobra.ExactArgs(1)),
		ValidArgsFunction: cobra.FixedCompletions(recordingExtensions, cobra.ShellCompDirectiveFilterFileExt),
		RunE:              flags.run,
	}
	set := cmd.Flags()
	set.IntVar(&flags.exchange, "exchange", 0, "show only exchange `N`, with its headers")
	set.BoolVar(&flags.diff, "diff", false, "with --exchange: what that request added, changed and dropped against the one before")
	set.BoolVar(&flags.raw, "raw", false, "with --exchange: its bodies as they were sent")
	set.BoolVar(&flags.json, "json", false, "print JSON, with no text shortened")
	cmd.MarkFlagsMutuallyExclusive("diff", "raw")
	return cmd
}

func (f *showFlags) run(cmd *cobra.Command, args []string) error {
	alone := cmd.Flags().Changed("exchange")
	if (f.diff || f.raw) && !alone {
		return errors.New("--diff and --raw need --exchange N; the numbers are at the left of the conversation")
	}
	defer collectBelow(readingLimit)()
	transcript, err := cassette.ReadTranscript(args[0])
	if err != nil {
		return err
	}
	if total := len(transcript.Exchanges); alone && (f.exchange < 1 || f.exchange > total) {
		return fmt.Errorf("%s has no exchange %d; it has %d, counted from 1", args[0], f.exchange, total)
	}
	run, findings := review(transcript)
	c := conversation.Of(run, findings)
	var events []report.Event
	switch {
	case !alone:
		events = c.Events()
	case f.diff:
		if events, err = c.Diff(transcript.Exchanges[f.exchange-1]); err != nil {
			return fmt.Errorf("--diff: %w", err)
		}
	case f.raw:
		events = c.Wire(transcript.Exchanges[f.exchange-1])
	default:
		events = c.Exchange(transcript.Exchanges[f.exchange-1])
	}
	out := cmd.OutOrStdout()
	if f.json {
		findings = slices.DeleteFunc(findings, func(found report.Finding) bool { return alone && found.Exchange != f.exchange })
		return printEvents(out, transcript, events, findings)
	}
	if alone {
		return f.showAlone(out, events, conversation.Skim(c.Events()), findings)
	}
	if transcript.Scenario != "" {
		fmt.Fprintln(out, safetext.Line(fmt.Sprintf("%s (%s)", transcript.Scenario, transcript.Provider)))
	}
	return report.WriteEvents(out, conversation.Skim(events), findings)
}

// review masks a transcript's keys and judges it again, by its scenario too if that is built in or a file here.
func review(t *sim.Transcript) (*view.Run, []report.Finding) {
	for _, selector := range []string{t.Scenario + ".yaml", t.Scenario + ".yml", t.Scenario} {
		if t.Scenario == "" {
			break
		}
		if found, _ := scenarios.Select([]string{selector}); len(found) == 1 && found[0].ID == t.Scenario {
			findings := runner.Judge(found[0], t, false).Findings
			return view.Of(t), findings
		}
	}
	// A recording can be large, so it is decoded once.
	t.Mask(nil)
	run := view.Of(t)
	return run, judge.Case{Run: run, Waived: t.Waived}.Verdict().Findings
}

// printEvents writes JSON with an event on each line, so that it never holds a long run's text a second time.
func printEvents(w io.Writer, t *sim.Transcript, events []report.Event, findings []report.Finding) error {
	out := bufio.NewWriter(w)
	put := func(before string, value any) {
		// These values always encode, and a failed write is remembered until Flush.
		data, _ := json.Marshal(value)
		_, _ = out.Write(append([]byte(before), safetext.JSON(data)...))
	}
	put(`{"version":`, report.Version)
	put(`,"scenario":`, t.Scenario)
	put(`,"provider":`, t.Provider)
	put(",\n\"findings\":", append([]report.Finding{}, findings...))
	fmt.Fprint(out, ",\n\"events\":[")
	separator := "\n"
	for _, e := range events {
		put(separator, e)
		separator = ",\n"
	}
	fmt.Fprint(out, "\n]}\n")
	return out.Flush()
}

// showAlone writes an exchange between the events around it, since a fault is often in what came next.
func (f *showFlags) showAlone(out io.Writer, events, all []report.Event, findings []report.Finding) error {
	// The room is in bytes. Findings send their readers here, and must not flood a terminal.
	const around, room = 4, 32 << 10
	exchange, title := f.exchange, fmt.Sprintf("Exchange %d", f.exchange)
	if fitted, cut := conversation.Fit(events, room); cut && !f.raw {
		events, title = fitted, title+", shortened (--raw and --json print all of it)"
	}
	first := slices.IndexFunc(all, func(e report.Event) bool { return e.Exchange == exchange })
	hasFindings := slices.ContainsFunc(events, func(e report.Event) bool { return len(e.Findings) > 0 })
	var before, after []report.Event
	for n, e := range all {
		// What the agent was told, and how it ended, is the evidence for many findings.
		if e.Findings = nil; !hasFindings || e.Kind == report.RequestEvent || n < first && (f.diff || e.Exchange == 0) {
			e.Parts = nil
		}
		switch {
		case e.Exchange == exchange:
		case n < first:
			before = append(before, e)
		default:
			after = append(after, e)
		}
	}
	if len(after) > around+1 {
		after = append(after[:around], report.Event{Title: fmt.Sprintf("and %d more events", len(after)-around)})
	}
	after, _ = conversation.Fit(after, room/4)
	before, _ = conversation.Fit(before[max(0, len(before)-around):], room/4)
	for _, section := range []struct {
		title  string
		events []report.Event
	}{{"Before", before}, {title, events}, {"After", after}} {
		if len(section.events) == 0 {
			continue
		}
		fmt.Fprintln(out, section.title)
		if err := report.WriteEvents(out, section.events, findings); err != nil {
			return err
		}
	}
	return nil
}
