package report

import (
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/fatih/color"
	"golang.org/x/term"

	"github.com/mcpconform/mcpconform/internal/safetext"
)

const (
	// smallRun is the most results for which each gets a line, and shoulds and notes are shown in full.
	smallRun = 12
	// timesInFull is the number of scenarios in which one defect is shown in full.
	timesInFull = 2
	// timesNamed is the number of results that are named for one defect. The summary counts the rest.
	timesNamed = 9
	// progressLines is the number of times that a plain log says how far a run is.
	progressLines = 10
	plainWidth    = 100
)

// Verbosity is how much a console shows.
type Verbosity int

// The verbosities.
const (
	Quiet   Verbosity = iota - 1 // the summary alone
	Normal                       // what fails the run, each defect in full only the first times
	Verbose                      // every result, and every finding in full
)

// Console shows a run as it goes, and its summary. Its methods are safe for concurrent use.
type Console struct {
	// Verbosity may be set before the first result.
	Verbosity Verbosity

	w       io.Writer
	palette palette
	// live keeps a line of progress below the output.
	live  bool
	width func() int

	mu    sync.Mutex
	total int
	// statuses has each result's last, so that one that is corrected counts once.
	statuses map[string]Status
	running  []string
	done     int
	counts   tally
	// shown holds, for each defect, the scenarios in which it was shown in full.
	shown map[string][]string
	// named counts the results that were shown, by what fails them.
	named map[string]int
	// drawn says that the line of progress is on the screen; spaced, that the last line written is blank.
	drawn, spaced bool
}

// NewConsole returns a console for a run of total results; 0 if their number is not known. It shows live progress
// and colour only if w is a terminal, CI is not set and TERM is not "dumb". NO_COLOR turns the colour off.
func NewConsole(w io.Writer, total int) *Console {
	c := &Console{w: w, total: total, counts: tally{}, statuses: map[string]Status{}, shown: map[string][]string{}, named: map[string]int{}, spaced: true}
	c.width = func() int { return plainWidth }
	if file, ok := w.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		c.live, c.palette = terminalStyle(os.Getenv)
		c.width = func() int {
			if width, _, err := term.GetSize(int(file.Fd())); err == nil && width > 0 {
				return width
			}
			return plainWidth
		}
	}
	return c
}

func terminalStyle(getenv func(string) string) (live bool, colors palette) {
	inCI := !slices.Contains([]string{"", "0", "false"}, getenv("CI"))
	live = !inCI && getenv("TERM") != "dumb"
	return live, palette(live && getenv("NO_COLOR") == "")
}

// SetTotal says how many results to expect, once that is known.
func (c *Console) SetTotal(total int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.total = total
}

// Started notes that a scenario is running.
func (c *Console) Started(scenario, provider string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.running = append(c.running, Result{Scenario: scenario, Provider: provider}.name())
	c.write(nil)
}

// Finished shows a result. A defect is shown in full the first times that it is met, and then in one line. In a
// large run only what fails the run is shown; the rest is left to the summary.
func (c *Console) Finished(r Result) {
	c.mu.Lock()
	defer c.mu.Unlock()
	// A result that was never started is read from a file, and there is no progress to speak of.
	started := slices.Index(c.running, r.name())
	if started >= 0 {
		c.running = slices.Delete(c.running, started, started+1)
	}
	if former, again := c.statuses[r.name()]; again && started < 0 {
		c.done--
		c.counts[former]--
	}
	c.done++
	c.counts[r.Status]++
	c.statuses[r.name()] = r.Status

	var lines []string
	if c.Verbosity != Quiet {
		if c.small() || r.Status == Fail || r.Status == XPass || r.Status == Error || r.unsettled() {
			lines = c.describe(r)
		}
		step := max(c.total/progressLines, smallRun)
		if !c.live && !c.small() && started >= 0 && c.done%step == 0 && c.done != c.total {
			lines = append(lines, "... "+c.progress())
		}
	}
	c.write(lines)
}

// Note prints lines of the caller's, as text.
func (c *Console) Note(lines ...string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.write(safetext.Lines(strings.Join(lines, "\n")))
}

func (c *Console) small() bool { return c.Verbosity == Verbose || max(c.total, c.done) <= smallRun }

func (c *Console) describe(r Result) []string {
	entries := r.entries()
	inFull := map[string]bool{}
	for _, e := range entries {
		if (e.Failing || c.small() && !e.Known) && c.firstTimes(r.defect(e.Finding), r.Scenario) {
			inFull[e.Rule] = true
		}
	}
	// A reason can be long, and says what to do next, unless it is that of a skip or a known failure.
	explain := r.Reason != "" && r.Status != Skip && r.Status != XFail && c.firstTimes(r.Reason, r.Scenario)
	if len(inFull) == 0 && !explain {
		return c.mention(r, entries)
	}
	block := append(c.palette.result(r, func(e entry) bool { return inFull[e.Rule] }), "")
	if !c.spaced {
		block = slices.Insert(block, 0, "")
	}
	return block
}

// mention gives a result its one line, unless enough that fail in the same way have had theirs.
func (c *Console) mention(r Result, entries []entry) []string {
	gist := c.gist(r, entries)
	line := c.palette.heading(r) + gist
	// Only a rule is a common cause. The others differ from scenario to scenario, and the summary may not list them.
	if c.small() || r.Status != Fail || len(entries) == 0 || entries[0].ofScenario() {
		return []string{line}
	}
	switch c.named[gist]++; {
	case c.named[gist] < timesNamed:
		return []string{line}
	case c.named[gist] == timesNamed:
		return []string{line + c.palette.paint(" (more like it are only counted; -v lists them)", color.Faint)}
	default:
		return nil
	}
}

// firstTimes reports whether a defect is still worth showing in full, and notes that it is being shown.
func (c *Console) firstTimes(defect, scenario string) bool {
	if c.Verbosity == Verbose {
		return true
	}
	scenarios := c.shown[defect]
	if len(scenarios) >= timesInFull || slices.Contains(scenarios, scenario) {
		return false
	}
	c.shown[defect] = append(scenarios, scenario)
	return true
}

// gist is what follows the name of a result that gets one line.
func (c *Console) gist(r Result, entries []entry) string {
	var rules []string
	for _, e := range entries {
		if e.Failing || r.Status == Pass {
			rules = append(rules, c.palette.title(e.Finding))
		}
	}
	if len(rules) > 0 {
		return ": " + strings.Join(rules, ", ")
	}
	if reason := safetext.Lines(r.Reason); len(reason) > 0 {
		return ": " + safetext.Cut(reason[0], maxLineLength)
	}
	return ""
}

func (c *Console) progress() string {
	text := fmt.Sprint(c.done)
	if c.total > 0 {
		text += fmt.Sprintf("/%d", c.total)
	}
	text += " done"
	if n := c.counts.failed(); n > 0 {
		text += fmt.Sprintf(", %d failed", n)
	}
	return text
}

// write puts lines above the line of progress. That line is there only while something runs, so a run that ends
// without a summary leaves a clean screen.
func (c *Console) write(lines []string) {
	var b strings.Builder
	if c.drawn {
		b.WriteString("\r\x1b[K")
	}
	for _, line := range lines {
		b.WriteString(line + "\n")
		c.spaced = line == ""
	}
	if c.drawn = c.live && len(c.running) > 0; c.drawn {
		// The oldest is named, since a scenario that hangs is the one to know about.
		status := c.bar() + c.progress() + "  " + oneLine(c.running[0])
		b.WriteString(c.palette.paint(safetext.Cut(status, c.width()-1), color.FgCyan))
	}
	if b.Len() > 0 {
		// A console that cannot be written to must not stop the run, or the reports.
		_, _ = io.WriteString(c.w, b.String())
	}
}

func (c *Console) bar() string {
	const cells = 20
	if c.total <= 0 {
		return ""
	}
	full := min(cells, cells*c.done/c.total)
	return strings.Repeat("█", full) + strings.Repeat("░", cells-full) + " "
}
