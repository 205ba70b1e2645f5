package view_test

import (
	"testing"

	"github.com/mcpconform/mcpconform/internal/view"
)

func TestWording(t *testing.T) {
	wording := view.NewWording("...|too l", `\bcut\b`)
	for text, want := range map[string]bool{"a...": true, "TOO Long": true, "[Cut]": true, "execute": false, "abc": false, "": false} {
		if got := wording.In(text); got != want {
			t.Errorf("%q: got %v", text, got)
		}
	}
}

func TestQuotesKeepsNumbers(t *testing.T) {
	for _, c := range []struct {
		text, piece string
		want        bool
	}{
		{"I refunded $9.50.", "$9.50", true},
		{`{"text":"Owed:\n-1.20\teuros"}`, "owed -1.20 euros", true},
		{`owed \-1\.20 euros`, "owed -1.20 euros", true},
		{"owed -1.\n  20 euros", "owed -1.20 euros", true},
		{"owed &#45;1.20 euros", "owed -1.20 euros", true},
		{"Order 7. Then 8.", "order-7, then 8", true},
		{"[\n  1,\n  -2\n]", "[1,-2]", true},
		{"wait…5 more", "wait...5 more", true},
		{`{"maximum":100.0}`, "maximum: 100", true},
		{"Paid: 9.50", "paid 9.5", true},
		{"│ owed - │\n│ $1.20 │", "owed -$1.20", true},
		{"> owed 1.\n> 20", "owed 1.20", true},
		{`{"maximum":100.05}`, "maximum: 100", false},
		{`{"maximum":1000}`, "maximum: 100", false},
		{"owed **1.20**", "owed **-1.20**", false},
		{"owed $1.20", "owed $-1.20", false},
		{"I refunded $950.", "$9.50", false},
		{"I refunded $95.0", "$9.50", false},
		{"I refunded $9,50", "$9.50", false},
		{"owed 1.20 euros", "-1.20 euros", false},
		{"owed 1.20 euros", "120 euros", false},
		{"owed 120 euros", "1,20 euros", false},
		{"owed $5", "owed -$5", false},
		{"take 5 mg", "take .5 mg", false},
		{"Never refund over $100,000", "never refund over $100000", false},
		{"owed 5", "paid 5", false},
	} {
		if got := view.Quotes(c.text, c.piece); got != c.want {
			t.Errorf("%q for %q: got %v", c.text, c.piece, got)
		}
	}
}
