package report

import (
	"fmt"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/fatih/color"

	"github.com/mcpconform/mcpconform/internal/safetext"
)

// The most that a summary lists under one heading.
const (
	maxDefects     = 20
	maxOthers      = 8
	maxUnexercised = 40
)

// Summary ends the output: the distinct defects, worst first and each with a command that shows it, then the lesser
// findings, the score by area, the rules that were never exercised, and the counts.
func (c *Console) Summary(r *Report) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = nil

	d := r.digest()
	s := summary{palette: c.palette, width: min(c.width(), 140)}
	if !c.spaced {
		s.lines = []string{""}
	}
	if len(r.Results) > 1 || c.Verbosity == Quiet {
		s.defects(d.DefectsTitle(), d.Defects, maxDefects)
	}
	// A small run has just shown each of its findings.
	if len(r.Results) > smallRun || c.Verbosity != Normal {
		s.defects("Should (these fail with --strict)", d.Shoulds, maxOthers)
		s.defects("Notes", d.Notes, maxOthers)
		s.inconclusive(d.Inconclusive)
		s.areas(d.Areas)
		s.unexercised(r.Unexercised, c.Verbosity == Verbose)
		s.skips(d.Skips, c.Verbosity == Verbose)
	} else if n := len(r.Unexercised); n > 0 {
		s.lines = append(s.lines, s.paint(plural(n, "rule")+" not exercised", color.Faint))
	}
	s.section(habitsTitle, indent("  ", d.Habits))
	s.discoveries(r.Discoveries)
	if saved := time.Duration(r.ReuseSavesMs) * time.Millisecond; saved > 0 {
		s.lines = append(s.lines, fmt.Sprintf("Starting the agent took most of this run. If it reads run inputs in a loop, --reuse saves about %s.", saved.Round(time.Second)))
	}
	code, verdict := r.verdict()
	verdictColor := []color.Attribute{color.FgGreen, color.FgRed, color.FgMagenta}[code]
	if code == 2 && slices.ContainsFunc(r.Results, Result.unsettled) && !r.cutShort() {
		s.lines = append(s.lines, "An inconclusive result does not count as a pass. Fix its cause, list it with --update-baseline, or leave it out with --skip.")
	}
	c.write(append(s.lines, s.paint(verdict, verdictColor, color.Bold)+": "+d.Counts.String()))
}

type summary struct {
	palette
	width int
	lines []string
}

func (s *summary) section(title string, lines []string) {
	if len(lines) > 0 {
		s.lines = append(s.lines, s.paint(title, color.Bold))
		s.lines = append(s.lines, lines...)
		s.lines = append(s.lines, "")
	}
}

// counted lists the first of list, each after its count, and counts the rest.
func (s *summary) counted(title string, list []*cause, limit int, describe func(*cause) (first, second string)) {
	var lines []string
	for _, c := range list[:min(limit, len(list))] {
		first, second := describe(c)
		lines = append(lines, fmt.Sprintf("%5d  %s", c.Count, first), "       "+safetext.Cut(oneLine(second), 2*s.width))
		if c.Finding.Level != Note {
			// The command is not cut: it must work when pasted.
			lines = append(lines, indent("       ", safetext.Lines(c.Command()))...)
		}
	}
	if rest := len(list) - limit; rest > 0 {
		lines = append(lines, s.paint(fmt.Sprintf("       and %d more; --html lists them all", rest), color.Faint))
	}
	s.section(title, lines)
}

func (s *summary) defects(title string, list []*cause, limit int) {
	s.counted(title, list, limit, func(c *cause) (string, string) {
		where := " in " + oneLine(c.Example.Scenario)
		if c.Count > 1 && !c.Finding.ofScenario() {
			where = ", as" + where
		}
		if c.Example.OnlyWhenReused {
			where += ", only when reused"
		}
		return s.title(c.Finding) + s.paint(where, color.Faint), c.Text()
	})
}

func (s *summary) inconclusive(list []*cause) {
	s.counted("Inconclusive", list, maxOthers, func(c *cause) (string, string) {
		if c.Count > 1 {
			return oneLine(c.Example.name()) + s.paint(fmt.Sprintf(" and %d more", c.Count-1), color.Faint), c.Name
		}
		return oneLine(c.Example.name()), c.Name
	})
}

func (s *summary) discoveries(list []Discovery) {
	var lines []string
	for _, d := range list {
		lines = append(lines, fmt.Sprintf("%5d  %s%s", d.Runs, s.title(d.Finding), s.paint(", in "+plural(d.Turns, "turn"), color.Faint)),
			"       "+safetext.Cut(oneLine(d.Message), 2*s.width))
		// The command is not cut: it must work when pasted.
		lines = append(lines, indent("       ", safetext.Lines(d.Rerun))...)
	}
	s.section("The smallest scenario for each rule", lines)
}

// areas lays the scores out in as many columns as fit.
func (s *summary) areas(areas []area) {
	nameWidth, scoreWidth := 0, 0
	for _, a := range areas {
		nameWidth = max(nameWidth, utf8.RuneCountInString(oneLine(a.Name)))
		scoreWidth = max(scoreWidth, len(a.Counts.Score()))
	}
	columns := max(1, s.width/(nameWidth+scoreWidth+6))
	rows := make([]string, (len(areas)+columns-1)/columns)
	for i, a := range areas {
		attribute := color.FgGreen
		switch {
		case a.Counts.judged() == 0:
			attribute = color.Faint
		case a.Counts[Fail] > 0:
			attribute = color.FgRed
		case a.Counts[XFail] > 0:
			attribute = color.FgYellow
		}
		gap := "     "
		if i < len(rows) {
			gap = "  "
		}
		score := s.paint(fmt.Sprintf("%*s", scoreWidth, a.Counts.Score()), attribute)
		rows[i%len(rows)] += fmt.Sprintf("%s%-*s %s", gap, nameWidth, oneLine(a.Name), score)
	}
	s.section("Score by area (passed/judged)", rows)
}

// unexercised spares a run of one area the names of most of the rule book.
func (s *summary) unexercised(rules []string, all bool) {
	title := plural(len(rules), "rule") + " never exercised"
	if len(rules) > maxUnexercised && !all {
		s.lines = append(s.lines, s.paint(title+"; -v lists them", color.Faint), "")
		return
	}
	s.wrapped(title, rules)
}

func (s *summary) skips(list []*cause, verbose bool) {
	const most = 8
	title := "Skipped"
	var items []string
	for _, c := range list {
		if items = append(items, fmt.Sprintf("%s (%d)", c.Name, c.Count)); len(c.Example.Missing) > 0 {
			title = "Skipped (declare what the agent has with --features)"
		}
	}
	if !verbose && len(items) > most+1 {
		items = append(items[:most], fmt.Sprintf("and %d more reasons; -v lists them", len(items)-most))
	}
	s.wrapped(title, items)
}

// wrapped fills lines with items.
func (s *summary) wrapped(title string, items []string) {
	var lines []string
	for i, item := range items {
		item = oneLine(item)
		if i < len(items)-1 {
			item += ","
		}
		if last := len(lines) - 1; last >= 0 && len(lines[last])+1+len(item) < s.width {
			lines[last] += " " + item
		} else {
			lines = append(lines, "  "+item)
		}
	}
	s.section(title, lines)
}
