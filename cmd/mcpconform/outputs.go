package main

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
	"github.com/mcpconform/mcpconform/internal/overwrite"
	"github.com/mcpconform/mcpconform/internal/safetext"
	"github.com/mcpconform/mcpconform/internal/textfile"
	"github.com/mcpconform/mcpconform/runner/report"
)

// reportFormats are the files that a report can be written to, each under the flag of its name.
var reportFormats = []struct {
	flag, usage string
	kind        overwrite.Kind
	write       func(*report.Report, io.Writer) error
}{
	{"json", "write the report as JSON to `FILE` (- is stdout)", overwrite.JSONReport, (*report.Report).WriteJSON},
	{"junit", "write the report as JUnit XML to `FILE`", overwrite.JUnitReport, (*report.Report).WriteJUnit},
	{"html", "write the report as one HTML page to `FILE`", overwrite.HTMLReport, (*report.Report).WriteHTML},
}

// outputs is where the verdicts of a command go: the console, report files, a baseline and GitHub Actions.
type outputs struct {
	paths                  map[string]*string
	baselinePath           string
	updateBaseline         bool
	quiet, verbose, github bool

	// baseline is loaded by open. It is nil if there is none, and may be applied even so.
	baseline *report.Baseline
	screen   *report.Console
}

func (o *outputs) addFlags(cmd *cobra.Command) {
	set := cmd.Flags()
	o.paths = map[string]*string{}
	for _, format := range reportFormats {
		o.paths[format.flag] = set.String(format.flag, "", format.usage)
	}
	set.StringVar(&o.baselinePath, "baseline", "", "accept the known failures in `FILE`; a listed one that now passes fails the run")
	set.BoolVar(&o.updateBaseline, "update-baseline", false, "write what fails now to the --baseline file, keeping its reasons and comments")
	set.BoolVarP(&o.quiet, "quiet", "q", false, "print only the summary")
	set.BoolVarP(&o.verbose, "verbose", "v", false, "print every result, and every finding in full")
	set.BoolVar(&o.github, "github", os.Getenv("GITHUB_ACTIONS") == "true", "write annotations and a step summary; on by default in GitHub Actions")
	cmd.MarkFlagsMutuallyExclusive("quiet", "verbose")
}

// open checks the flags and loads the baseline, so call it before the work starts. It is given the files that the
// command reads, and those that it writes beside the reports.
func (o *outputs) open(cmd *cobra.Command, inputs []string, files ...overwrite.Output) (*report.Console, error) {
	if o.updateBaseline {
		files = append(files, overwrite.Output{Flag: "--baseline", Path: o.baselinePath, Kind: overwrite.Baseline})
	}
	for _, format := range reportFormats {
		files = append(files, overwrite.Output{Flag: "--" + format.flag, Path: *o.paths[format.flag], Kind: format.kind})
	}
	if err := o.loadBaseline(); err != nil {
		return nil, err
	}
	if err := overwrite.Check(files, inputs...); err != nil {
		return nil, err
	}
	o.screen = report.NewConsole(o.text(cmd), 0)
	if o.quiet {
		o.screen.Verbosity = report.Quiet
	} else if o.verbose {
		o.screen.Verbosity = report.Verbose
	}
	return o.screen, nil
}

// text is where words for people go: stdout, unless a report does.
func (o *outputs) text(cmd *cobra.Command) io.Writer {
	for _, path := range o.paths {
		if toStdout(*path) {
			return cmd.ErrOrStderr()
		}
	}
	return cmd.OutOrStdout()
}

func toStdout(path string) bool { return path == "-" || atomicfile.Stream(path) == os.Stdout }

func (o *outputs) loadBaseline() (err error) {
	if o.baselinePath == "" {
		if o.updateBaseline {
			return errors.New("--update-baseline needs --baseline FILE")
		}
		return nil
	}
	o.baseline, err = report.LoadBaseline(o.baselinePath)
	if errors.Is(err, fs.ErrNotExist) || errors.Is(err, textfile.ErrEmpty) {
		if !o.updateBaseline {
			return fmt.Errorf("%w; add --update-baseline to write it", err)
		}
		o.baseline, err = &report.Baseline{}, nil
	}
	return err
}

// finish applies the baseline to r, prints the summary and writes every file that was asked for, even if another
// cannot be written. Its error carries the exit status.
func (o *outputs) finish(cmd *cobra.Command, r *report.Report) error {
	var errs []error
	var notes []string
	if o.updateBaseline {
		note, err := o.saveBaseline(r)
		errs, notes = append(errs, err), append(notes, note...)
	}
	notes = append(notes, o.baseline.ApplyAll(r)...)
	if o.baseline != nil && r.Shard.Count == 0 {
		if unplayed := o.baseline.Unplayed(r); len(unplayed) > 0 {
			notes = append(notes, fmt.Sprintf("Entries of %s that were not checked, since their scenarios did not run (%d): %s",
				o.baselinePath, len(unplayed), safetext.Cut(strings.Join(unplayed, ", "), 100)))
		}
	}
	for _, format := range reportFormats {
		write := func(w io.Writer) error { return format.write(r, w) }
		switch path := *o.paths[format.flag]; {
		case path == "":
		case toStdout(path):
			errs = append(errs, unlessReaderLeft(write(cmd.OutOrStdout())))
		default:
			errs = append(errs, writeFile(path, write))
		}
	}
	o.screen.Note(notes...)
	if o.github {
		errs = append(errs, unlessReaderLeft(r.WriteAnnotations(o.text(cmd))), appendStepSummary(r))
	}
	o.screen.Summary(r)
	if err := errors.Join(errs...); err != nil {
		return err
	}
	if code := r.ExitCode(); code != exitHeld {
		return exitStatus(code)
	}
	return nil
}

// refuseReference keeps a run that forgot its agent from emptying the baseline, since the reference fails nothing.
func (o *outputs) refuseReference(isReference bool) error {
	if o.updateBaseline && isReference {
		return fmt.Errorf("--update-baseline: the run names no agent, so it judges the reference and not yours; give it -- COMMAND or --agent. %s is left as it was", o.baselinePath)
	}
	return nil
}

// saveBaseline leaves a file that needs no change as it is, comments and all.
func (o *outputs) saveBaseline(r *report.Report) (notes []string, err error) {
	added, removed, err := o.baseline.Update(r)
	if err != nil {
		return nil, fmt.Errorf("%s is left as it was: %w", o.baselinePath, err)
	}
	if _, err := report.LoadBaseline(o.baselinePath); err == nil && added+removed == 0 {
		return []string{o.baselinePath + " is up to date"}, nil
	}
	if err := writeFile(o.baselinePath, o.baseline.Write); err != nil {
		return nil, err
	}
	return []string{fmt.Sprintf("Wrote %s: %d added, %d removed or narrowed", o.baselinePath, added, removed)}, nil
}

func writeFile(path string, write func(io.Writer) error) error {
	var data bytes.Buffer
	if err := write(&data); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return atomicfile.Write(path, data.Bytes())
}

// appendStepSummary adds to the file, since other commands of the step may have written to it.
func appendStepSummary(r *report.Report) error {
	path := os.Getenv("GITHUB_STEP_SUMMARY")
	if path == "" {
		return nil
	}
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o644)
	if err == nil {
		err = errors.Join(r.WriteMarkdown(file), file.Close())
	}
	if err != nil {
		return fmt.Errorf("writing the step summary (--github=false leaves it out): %w", err)
	}
	return nil
}
