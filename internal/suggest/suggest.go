// Package suggest finds the name that a user probably meant.
//
//	fmt.Errorf("unknown server %q; %s", name, suggest.Hint(name, servers))
package suggest

import (
	"fmt"
	"strings"

	"github.com/agnivade/levenshtein"
)

const (
	// maxListed keeps a hint to one line or two.
	maxListed = 12
	// maxCompared bounds the work of a comparison, which grows with the product of the lengths.
	maxCompared = 100
	// edit is the distance of one wrong letter.
	edit = 2
)

var separators = strings.NewReplacer("_", "", "-", "", " ", "")

// Nearest returns the name most like word, and whether it is like enough to be a slip.
// Case, spaces, hyphens and underscores count for nothing; of equals, the first wins.
func Nearest(word string, names []string) (name string, alike bool) {
	word = fold(word)
	least := -1
	for _, candidate := range names {
		if d := distance(word, fold(candidate)); least < 0 || d < least {
			name, least = candidate, d
		}
	}
	return name, least >= 0 && least/edit <= max(1, len(word)/3)
}

// Hint says what to write in place of word: the nearest name if it is alike, else the valid names.
func Hint(word string, names []string) string {
	name, alike := Nearest(word, names)
	switch {
	case len(names) == 0:
		return "there are none"
	case alike:
		return fmt.Sprintf("did you mean %q?", name)
	case len(names) <= maxListed:
		return "expected one of: " + strings.Join(names, ", ")
	}
	return fmt.Sprintf("the nearest is %q", name)
}

func fold(s string) string {
	return separators.Replace(strings.ToLower(s[:min(len(s), maxCompared)]))
}

// distance counts edits, taking two swapped neighbours for one, and a name cut short or run on for a little more.
func distance(a, b string) int {
	d := levenshtein.ComputeDistance(a, b)
	switch {
	case d > 1 && swapped(a, b):
		return edit
	case d > 1 && min(len(a), len(b)) >= 4 && (strings.HasPrefix(a, b) || strings.HasPrefix(b, a)):
		return edit + 1
	}
	return d * edit
}

func swapped(a, b string) bool {
	if len(a) != len(b) {
		return false
	}
	for i := range len(a) - 1 {
		if a[i] != b[i] {
			return a[i] == b[i+1] && a[i+1] == b[i] && a[i+2:] == b[i+2:]
		}
	}
	return false
}
