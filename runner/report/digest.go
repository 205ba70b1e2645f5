package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// tally counts results by status.
type tally map[Status]int

func tallyOf(results []Result) tally {
	counts := tally{}
	for _, r := range results {
		counts[r.Status]++
	}
	return counts
}

func (t tally) failed() int { return t[Fail] + t[XPass] }
func (t tally) passed() int { return t[Pass] + t[XPass] }
func (t tally) judged() int { return t[Pass] + t[Fail] + t[XFail] + t[XPass] }

// Score is the passes out of the results that were judged.
func (t tally) Score() string {
	if t.judged() == 0 {
		return "-"
	}
	return fmt.Sprintf("%d/%d", t.passed(), t.judged())
}

// String always names skips and inconclusive runs, so that a thin run cannot look like a full one.
func (t tally) String() string {
	text := fmt.Sprintf("%d passed, %d failed, %d skipped, %d inconclusive", t[Pass], t[Fail], t[Skip], t[Inconclusive])
	if n := t[XFail]; n > 0 {
		text += ", " + plural(n, "known failure")
	}
	if n := t[XPass]; n > 0 {
		text += fmt.Sprintf(", %d fixed but still in the baseline", n)
	}
	if n := t[Error]; n > 0 {
		text += ", " + plural(n, "error") + " of the kit"
	}
	return text
}

func plural(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

// cause is one defect, with the results that show it.
type cause struct {
	Name string
	// Finding is its first instance, and Example the result that has it.
	Finding Finding
	Example Result
	Count   int
}

// Text says what is wrong, in words that hold for every instance.
func (c cause) Text() string {
	if c.Finding.ofScenario() || c.Finding.Requirement == "" {
		return c.Finding.Message
	}
	return c.Finding.Requirement
}

// Command shows the defect: in its transcript if that was kept, or else by running its scenario again.
func (c cause) Command() string { return cmp.Or(c.Example.showCommand(c.Finding), c.Example.Rerun) }

type causes map[string]*cause

func (c causes) add(name string, r Result, f Finding) {
	if c[name] == nil {
		c[name] = &cause{Name: name, Finding: f, Example: r}
	} else if old := c[name]; severity(f) > severity(old.Finding) || f.Level == old.Finding.Level && old.Example.Transcript == "" && r.Transcript != "" {
		old.Finding, old.Example = f, r
	}
	c[name].Count++
}

func severity(f Finding) int { return -slices.Index(levels, f.Level) }

// ranked puts the worst first: by level, and then by the number of results.
func (c causes) ranked() []*cause {
	return slices.SortedFunc(maps.Values(c), func(a, b *cause) int {
		return cmp.Or(severity(b.Finding)-severity(a.Finding), cmp.Compare(b.Count, a.Count), cmp.Compare(a.Name, b.Name))
	})
}

type area struct {
	Name    string
	Counts  tally
	Results []Result
}

// digest is what every summary says, whatever its format.
type digest struct {
	Counts tally
	// Defects are the distinct findings that fail results, without those that follow from another.
	Defects []*cause
	// Habits name the breaches that fail most results, and give the score without them.
	Habits []string
	// Shoulds and Notes fail nothing, and are not in the baseline.
	Shoulds, Notes []*cause
	// Skips and Inconclusive are counted by reason.
	Skips, Inconclusive []*cause
	Areas               []area
}

func (r *Report) digest() digest {
	defects, shoulds, notes, skips, inconclusive := causes{}, causes{}, causes{}, causes{}, causes{}
	byArea := map[string][]Result{}
	for _, res := range r.Results {
		byArea[res.area()] = append(byArea[res.area()], res)
		switch res.Status {
		case Skip:
			skips.add(res.skipReason(), res, Finding{})
		case Inconclusive:
			inconclusive.add(res.Reason+res.knownMark(), res, Finding{})
		}
		for _, e := range res.entries() {
			name := res.defect(e.Finding)
			switch {
			case e.Failing:
				defects.add(name, res, e.Finding)
			case e.Known:
			case e.Level == Should:
				shoulds.add(name, res, e.Finding)
			case e.Level == Note:
				notes.add(name, res, e.Finding)
			}
		}
	}
	d := digest{
		Counts: tallyOf(r.Results), Defects: defects.ranked(), Habits: r.withoutHabits(),
		Shoulds: shoulds.ranked(), Notes: notes.ranked(), Skips: skips.ranked(), Inconclusive: inconclusive.ranked(),
	}
	for _, name := range slices.Sorted(maps.Keys(byArea)) {
		d.Areas = append(d.Areas, area{name, tallyOf(byArea[name]), byArea[name]})
	}
	return d
}

// DefectsTitle says how many distinct defects there are.
func (d digest) DefectsTitle() string {
	title := fmt.Sprintf("%s in %s", plural(len(d.Defects), "defect"), plural(d.Counts[Fail], "failed result"))
	if len(d.Defects) > 1 {
		title += ", worst first"
	}
	return title
}

func (r Result) skipReason() string {
	if len(r.Missing) > 0 {
		return "needs " + strings.Join(slices.Sorted(slices.Values(r.Missing)), "+")
	}
	return cmp.Or(r.Reason, "no reason given")
}

func (r Result) knownMark() string {
	if r.Known {
		return " (known)"
	}
	return ""
}
