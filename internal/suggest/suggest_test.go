package suggest

import (
	"strings"
	"testing"
)

func TestHint(t *testing.T) {
	few := strings.Fields("say stop pageSize timeout")
	tests := []struct {
		name, word string
		names      []string
		want       string
	}{
		{"another spelling", "page_size", few, `did you mean "pageSize"?`},
		{"swapped letters", "sya", few, `did you mean "say"?`},
		{"run on", "timeoutSeconds", few, `did you mean "timeout"?`},
		{"a slip before a run-on", "pageSzie", []string{"page", "pageSize"}, `did you mean "pageSize"?`},
		{"unlike any of a few", "colour", few, "expected one of: say, stop, pageSize, timeout"},
		{"unlike any of many", "stairs", strings.Fields("a b c d e f g h i j k l stop"), `the nearest is "stop"`},
		{"no names", "a", nil, "there are none"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := Hint(test.word, test.names); got != test.want {
				t.Errorf("got %q, want %q", got, test.want)
			}
		})
	}
}
