package xray

import (
	"bytes"
	"fmt"
	"io"
	"slices"
	"strings"
	"text/tabwriter"

	"github.com/mcpconform/mcpconform/internal/safetext"
)

const estimateNote = "~ marks an estimate, at four bytes a token."

// WriteText writes the status, the totals, a row for each request, and the misses.
func (a *Analysis) WriteText(w io.Writer) error {
	var out bytes.Buffer
	fmt.Fprintf(&out, "%s: %s\n", a.Status, safetext.Line(a.Reason))
	if len(a.Requests) > 0 {
		table := newTable(&out)
		for _, row := range a.totals() {
			fmt.Fprintf(table, "%s\t%s\n", row[0], row[1])
		}
		_ = table.Flush()
		a.writeRequests(&out)
		a.writeMisses(&out)
		fmt.Fprintf(&out, "\n%s\n", a.Footnote())
	}
	_, err := out.WriteTo(w)
	return err
}

// Footnote says how far the figures can be trusted.
func (a *Analysis) Footnote() string {
	note := estimateNote
	if a.Simulated {
		note += " The reported counts are the model stub's."
	}
	if !slices.ContainsFunc(a.Requests, func(r Request) bool { return r.Estimated.Input >= leastCached }) {
		note += fmt.Sprintf(" No request reaches the %d tokens from which providers cache.", leastCached)
	}
	return note
}

func newTable(out *bytes.Buffer) *tabwriter.Writer {
	out.WriteString("\n")
	return tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
}

func (a *Analysis) totals() [][2]string {
	reported := "none"
	if rate := a.HitRate.Reported; rate != nil {
		reported = fmt.Sprintf("%s (%d of %d tokens)", percent(*rate), a.Reported.CacheRead, a.Reported.Input)
	}
	return [][2]string{
		{"model calls", fmt.Sprint(a.Calls)},
		{"  with cache counts", fmt.Sprintf("%d (%s)", a.WithTelemetry, percent(share(a.WithTelemetry, a.Calls)))},
		{"  with previous_response_id", fmt.Sprint(a.Chained)},
		{"misses", fmt.Sprint(a.Misses)},
		{"input tokens", estimate(a.Estimated.Input)},
		{"hit rate, reported", reported},
		{"hit rate, as sent", "~" + percent(a.HitRate.AsSent)},
		{"hit rate, possible", "~" + percent(a.HitRate.Possible)},
	}
}

func (a *Analysis) writeRequests(out *bytes.Buffer) {
	table := newTable(out)
	fmt.Fprintln(table, "exchange\ttools\t~tools\t~system\t~messages\t~stable\t~dynamic\tinput\tread\twritten\tmiss")
	for _, r := range a.Requests {
		counts, miss, t := "-\t-\t-", "-", r.Estimated
		if r.Reported != nil {
			counts = fmt.Sprintf("%d\t%d\t%d", r.Reported.Input, r.Reported.CacheRead, r.Reported.CacheWrite)
		}
		if r.Miss != nil {
			miss = string(r.Miss.Cause)
		} else if !r.Answered {
			miss = "(not answered)"
		}
		fmt.Fprintf(table, "%d\t%d\t%d\t%d\t%d\t%d\t%d\t%s\t%s\n", r.Exchange, r.Tools, t.Tools, t.System, t.Messages, t.Stable, t.Dynamic, counts, miss)
	}
	_ = table.Flush()
}

func (a *Analysis) writeMisses(out *bytes.Buffer) {
	for _, r := range a.Requests {
		if m := r.Miss; m != nil {
			fmt.Fprintf(out, "\nexchange %d, against %d: %s (%s tokens lost)\n", r.Exchange, m.Against, safetext.Line(m.Message), estimate(m.Lost))
			writeDiff(out, m.Diff)
		}
	}
}

func writeDiff(out *bytes.Buffer, diff string) {
	for _, line := range safetext.Lines(diff) {
		fmt.Fprintln(out, "   ", line)
	}
}

// WriteText writes the two runs side by side, under these names.
func (c *Comparison) WriteText(w io.Writer, nameA, nameB string) error {
	var out bytes.Buffer
	nameA, nameB = safetext.Line(nameA), safetext.Line(nameB)
	fmt.Fprintf(&out, "A  %s: %s: %s\nB  %s: %s: %s\n", nameA, c.A.Status, safetext.Line(c.A.Reason), nameB, c.B.Status, safetext.Line(c.B.Reason))
	table := newTable(&out)
	fmt.Fprintln(table, "\tA\tB")
	other := c.B.totals()
	for n, row := range c.A.totals() {
		fmt.Fprintf(table, "%s\t%s\t%s\n", row[0], row[1], other[n][1])
	}
	o := c.Opening
	if o != nil {
		fmt.Fprintf(table, "first request: tools\t%d\t%d\n", o.A.Tools, o.B.Tools)
		fmt.Fprintf(table, "  tokens in tools\t~%d\t~%d\n", o.A.Estimated.Tools, o.B.Estimated.Tools)
		fmt.Fprintf(table, "  tokens in the system prompt\t~%d\t~%d\n", o.A.Estimated.System, o.B.Estimated.System)
		fmt.Fprintf(table, "  both\t~%d\t~%d (%+.1f%%)\n", fixed(o.A), fixed(o.B), 0-100*o.Saved)
	}
	_ = table.Flush()
	if o != nil {
		o.writeDifferences(&out)
	}
	fmt.Fprintf(&out, "\n%s\n", estimateNote)
	_, err := out.WriteTo(w)
	return err
}

func (o *Opening) writeDifferences(out *bytes.Buffer) {
	const shown = 6
	out.WriteString("\n")
	for n, names := range [][]string{o.OnlyA, o.OnlyB} {
		if len(names) > shown {
			names = append(names[:shown:shown], fmt.Sprintf("and %d more", len(names)-shown))
		}
		if len(names) > 0 {
			fmt.Fprintf(out, "tools only in %c: %s\n", 'A'+n, safetext.Line(strings.Join(names, ", ")))
		}
	}
	if o.Change == nil {
		out.WriteString("B's first request repeats all of A's.\n")
		return
	}
	fmt.Fprintf(out, "from A's first request to B's, %s\n", safetext.Line(o.Change.Message))
	writeDiff(out, o.Change.Diff)
}

func estimate(tokens int) string { return fmt.Sprintf("~%d", tokens) }

func percent(share float64) string { return fmt.Sprintf("%.0f%%", 100*share) }
