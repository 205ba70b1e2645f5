package conversation

import (
	"slices"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/runner/report"
)

func TestFit(t *testing.T) {
	const room = 32 << 10
	named := report.Block{Kind: "text", Text: "the fault", Findings: []string{"a/rule"}}
	many := slices.Repeat([]report.Block{{Kind: "text", Text: strings.Repeat("x", 200)}}, 1000)
	for name, test := range map[string]struct {
		parts []report.Block
		cut   bool
	}{
		"short":       {[]report.Block{named, {Text: strings.Repeat("x", room/2)}}, false},
		"a long text": {[]report.Block{named, {Text: strings.Repeat("x", 400<<10)}}, true},
		"a long diff": {[]report.Block{named, {Diff: strings.Repeat("x", 400<<10)}}, true},
		"many parts":  {slices.Concat(many, []report.Block{named}, many), true},
	} {
		fitted, cut := Fit([]report.Event{{Parts: test.parts}}, room)
		kept := slices.ContainsFunc(fitted[0].Parts, func(p report.Block) bool { return p.Text == named.Text })
		if cut != test.cut || sizeOf(fitted) > room || !kept {
			t.Errorf("%s: cut %v, to %d bytes; the part with the finding is kept: %v", name, cut, sizeOf(fitted), kept)
		}
	}
}
