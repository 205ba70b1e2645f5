package report

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/fatih/color"
	"github.com/kballard/go-shellquote"

	"github.com/mcpconform/mcpconform/internal/safetext"
)

// What the text formats show of a long value. The JSON and HTML reports hold all of it.
const (
	maxLineLength  = 400
	maxFieldLines  = 12
	maxDiffLines   = 60
	maxStderrLines = 6
)

// palette colours text, or leaves it plain if it is false.
type palette bool

func (p palette) paint(text string, attributes ...color.Attribute) string {
	if !p {
		return text
	}
	c := color.New(attributes...)
	c.EnableColor()
	return c.Sprint(text)
}

var (
	levelColors  = map[Level]color.Attribute{Must: color.FgRed, Should: color.FgYellow, Note: color.FgCyan}
	statusColors = map[Status]color.Attribute{
		Pass: color.FgGreen, Fail: color.FgRed, Skip: color.Faint, Inconclusive: color.FgYellow,
		XFail: color.FgYellow, XPass: color.FgRed, Error: color.FgMagenta,
	}
)

// String lays the finding out as plain text: the requirement, what was expected and seen, where, and the source.
func (f Finding) String() string {
	return strings.Join(palette(false).finding(entry{Finding: f}, Result{}), "\n")
}

// String lays the result out as plain text, with each finding in full and its consequences counted.
func (r Result) String() string {
	return strings.Join(palette(false).result(r, func(entry) bool { return true }), "\n")
}

func oneLine(text string) string { return safetext.Cut(safetext.Line(text), maxLineLength) }

func (p palette) heading(r Result) string {
	return p.paint(strings.ToUpper(oneLine(string(r.Status))), statusColors[r.Status], color.Bold) + " " + oneLine(r.name()) + r.knownMark()
}

// result lays out the findings for which inFull holds as blocks, and the others as a line each.
func (p palette) result(r Result, inFull func(entry) bool) []string {
	lines := []string{p.heading(r)}
	lines = append(lines, indent("  ", clip(safetext.Lines(r.Reason), maxDiffLines))...)
	lines = append(lines, indent("  ", p.field("reached", clip(safetext.Lines(r.Reached), 1)))...)
	var brief []string
	said := advised{}
	for _, e := range r.entries() {
		if inFull(e) {
			e.Finding = said.once(e.Finding)
			lines = append(lines, indent("  ", p.finding(e, r))...)
		} else {
			brief = append(brief, "  "+p.brief(e))
		}
	}
	if r.Status == Inconclusive && len(r.Findings) == 0 {
		lines = append(lines, indent("    ", p.field("show", safetext.Lines(r.showCommand(Finding{}))))...)
	}
	for _, excuse := range r.Excused {
		lines = append(lines, indent("    ", p.field("excused", []string{oneLine(excuse.Rule + ": " + excuse.Reason)}))...)
	}
	if r.Status != Pass {
		stderr := safetext.LastLines(r.Stderr, maxStderrLines)
		lines = append(lines, indent("    ", p.field("stderr", clip(stderr, len(stderr))))...)
	}
	// The command is not cut: it must work when pasted.
	lines = append(lines, indent("    ", p.field("rerun", safetext.Lines(r.Rerun)))...)
	return append(lines, brief...)
}

// advised holds the advice that was given, since the findings of one scenario share it.
type advised map[string]bool

func (a advised) once(f Finding) Finding {
	for _, text := range []*string{&f.Fix, &f.Advice} {
		if given := *text; a[given] {
			*text = ""
		} else {
			a[given] = true
		}
	}
	return f
}

func (p palette) title(f Finding) string {
	title := p.paint(oneLine(string(f.Level)), levelColors[f.Level]) + " " + p.paint(oneLine(f.Rule), color.Bold)
	if f.Known {
		title += " (known)"
	}
	return title
}

func (p palette) brief(e entry) string {
	return p.title(e.Finding) + ": " + safetext.Cut(oneLine(e.Message), 120)
}

func (p palette) finding(e entry, r Result) []string {
	lines := []string{p.title(e.Finding) + ": " + oneLine(cmp.Or(e.Requirement, e.Message))}
	for _, f := range e.Fields() {
		lines = append(lines, indent("  ", p.field(f.Name, clip(safetext.Lines(f.Text), maxFieldLines)))...)
	}
	lines = append(lines, indent("  ", p.field("diff", p.diff(clip(safetext.Lines(e.Diff), maxDiffLines))))...)
	return append(lines, indent("  ", p.field("show", safetext.Lines(r.showCommand(e.Finding))))...)
}

func (p palette) diff(lines []string) []string {
	for i, line := range lines {
		if attribute, ok := diffColors[diffKind(line)]; ok {
			lines[i] = p.paint(line, attribute)
		}
	}
	return lines
}

// showCommand returns the command that shows a finding's exchange, or "" if no transcript was kept.
func (r Result) showCommand(f Finding) string {
	if f.Peer.Run > 0 {
		r, f = Result{Transcript: f.Peer.Transcript}, Finding{Exchange: f.Peer.Exchange}
	}
	if r.Transcript == "" {
		return ""
	}
	argv := []string{"mcpconform", "show", r.Transcript}
	if strings.HasPrefix(r.Transcript, "-") {
		argv[2] = "./" + r.Transcript
	}
	if f.Exchange > 0 {
		argv = append(argv, "--exchange", fmt.Sprint(f.Exchange))
	}
	if slices.ContainsFunc(r.Conversation, func(e Event) bool { return f.Exchange > 0 && e.Exchange == f.Exchange && e.Alters() }) {
		argv = append(argv, "--diff")
	}
	return shellquote.Join(argv...)
}

type field struct{ Name, Text string }

// Fields gives the labelled parts of a finding that have something to say.
func (e entry) Fields() []field {
	seen := e.Seen
	if seen == "" && e.Requirement != "" {
		seen = e.Message
	}
	if e.Repeats > 0 {
		seen = strings.TrimSpace(fmt.Sprintf("%s (and %d more like it)", seen, e.Repeats))
	}
	var where []string
	if number := fmt.Sprintf("exchange %d", e.Exchange); e.Exchange > 0 && !strings.HasPrefix(e.Where, number) {
		where = append(where, number)
	}
	if e.Where != "" {
		where = append(where, e.Where)
	}
	var fields []field
	for _, f := range []field{
		{"expected", e.Expected}, {"seen", seen}, {"error", e.Error}, {"where", strings.Join(where, ", ")}, {"source", e.Source},
		{"fix", e.Fix}, {"advice", e.Advice}, {"declare", e.Declare},
	} {
		if f.Text != "" {
			fields = append(fields, f)
		}
	}
	if n := len(e.Consequences); n > 0 {
		fields = append(fields, field{"led to", plural(n, "more finding")})
	}
	return fields
}

func (p palette) field(name string, lines []string) []string {
	const width = len("expected  ")
	laid := indent(strings.Repeat(" ", width), lines)
	if len(laid) > 0 {
		laid[0] = p.paint(name, color.Faint) + laid[0][len(name):]
	}
	return laid
}

var diffColors = map[string]color.Attribute{"add": color.FgGreen, "del": color.FgRed, "hunk": color.FgCyan}

func diffKind(line string) string {
	switch {
	case strings.HasPrefix(line, "+"):
		return "add"
	case strings.HasPrefix(line, "-"):
		return "del"
	case strings.HasPrefix(line, "@@"):
		return "hunk"
	default:
		return "same"
	}
}

func indent(prefix string, lines []string) []string {
	indented := make([]string, len(lines))
	for i, line := range lines {
		indented[i] = prefix + line
	}
	return indented
}

// clip keeps the first lines, each at a readable length, and counts the rest.
func clip(lines []string, limit int) []string {
	var kept []string
	for _, line := range lines[:min(limit, len(lines))] {
		kept = append(kept, safetext.Cut(line, maxLineLength))
	}
	if rest := len(lines) - limit; rest > 0 {
		kept = append(kept, "… "+plural(rest, "more line"))
	}
	return kept
}
