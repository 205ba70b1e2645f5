package golden

import (
	"cmp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/pmezard/go-difflib/difflib"
)

// Difference is how a run departs from its golden.
type Difference struct {
	// Missing are the golden's lines that the run lacks, and Extra the run's lines that the golden lacks.
	Missing, Extra []string
	// Diff is the same as a unified diff.
	Diff string
}

// First returns the golden's line and the run's at the first place where they differ; one is empty if a line is only
// missing or only extra. A long start that both share is cut down to its label, so that the difference is in sight.
func (d *Difference) First() (want, seen string) {
	for _, line := range strings.Split(d.Diff, "\n")[2:] {
		if missing, ok := strings.CutPrefix(line, "-"); ok {
			want = cmp.Or(want, missing)
		} else if extra, ok := strings.CutPrefix(line, "+"); ok {
			seen = cmp.Or(seen, extra)
		} else if want != "" || seen != "" {
			break
		}
	}
	const labelWords, context = 3, 30
	shared := 0
	for shared < min(len(want), len(seen)) && want[shared] == seen[shared] {
		shared++
	}
	words := strings.SplitAfterN(want[:shared], " ", labelWords+1)
	if len(words) <= labelWords || len(words[labelWords]) <= 2*context {
		return want, seen
	}
	from := shared - context
	for !utf8.RuneStart(want[from]) && from < shared-1 {
		from++
	}
	label := strings.Join(words[:labelWords], "") + "..."
	return label + want[from:], label + seen[from:]
}

// Compare returns how seen differs from want in the lines for which counts is true, or nil if it does not.
// A nil counts counts every line.
func Compare(want, seen Golden, counts func(line string) bool) *Difference {
	counted := func(g Golden) []string {
		var lines []string
		for _, line := range g.Lines {
			if counts == nil || counts(line) {
				lines = append(lines, line+"\n")
			}
		}
		return lines
	}
	a, b := counted(want), counted(seen)
	if slices.Equal(a, b) {
		return nil
	}
	// The diff is written to memory, which cannot fail.
	diff, _ := difflib.GetUnifiedDiffString(difflib.UnifiedDiff{A: a, B: b, FromFile: "golden", ToFile: "seen", Context: 2})
	d := &Difference{Diff: diff}
	for _, line := range strings.Split(diff, "\n")[2:] {
		if missing, ok := strings.CutPrefix(line, "-"); ok {
			d.Missing = append(d.Missing, missing)
		} else if extra, ok := strings.CutPrefix(line, "+"); ok {
			d.Extra = append(d.Extra, extra)
		}
	}
	return d
}

// Matches reports whether a line fits a pattern, in which * stands for any text.
func Matches(pattern, line string) bool {
	pieces := strings.Split(pattern, "*")
	line, ok := strings.CutPrefix(line, pieces[0])
	if !ok || len(pieces) == 1 {
		return ok && line == ""
	}
	for _, piece := range pieces[1 : len(pieces)-1] {
		if _, line, ok = strings.Cut(line, piece); !ok {
			return false
		}
	}
	return strings.HasSuffix(line, pieces[len(pieces)-1])
}
