package rules

import "testing"

func TestDamageIsToldFromLayout(t *testing.T) {
	for _, c := range []struct {
		seen, text        string
		garbled, squeezed bool
	}{
		{seen: "Result: the sum is five.", text: "the sum is five"},
		{seen: "the sum\nis five", text: "the sum is five"},
		{seen: `{"text":"one\ntwo \ud83d\ude42"}`, text: "one\ntwo 🙂"},
		{seen: `["a\n    b"]`, text: "a\n    b"},
		{seen: "into the box: in\nto it", text: "in to it"},
		{seen: "x y", text: "  x y  "},
		{seen: "a&#x2F;b in a table", text: "a/b"},
		{seen: `\u00c9 pays \u20ac5 &#43; 3`, text: "É pays €5 + 3"},
		{seen: "- 1\n- 2", text: "[1,2]"},
		{seen: "Done: {'ok': True}", text: `{"ok":true}`},
		{seen: "Total is due", text: "# Total is **due**."},
		{seen: "Title\n\n• one\n• two", text: "Title\n=====\n\n+ one\n+ two"},
		{seen: "bad token: [REDACTED]", text: "bad token="},
		{seen: `{"n":1e21}`, text: `{"n":1E+21}`},
		{seen: "• one two", text: "+ one + two", garbled: true},
		{seen: "see notestxt", text: "see notes.txt", garbled: true},
		{seen: "2  3  5", text: "2 + 3 = 5", garbled: true},
		{seen: "pay 5", text: "pay $5", garbled: true},
		{seen: "open readme", text: "open README", garbled: true},
		{seen: "the sumis five", text: "the sum is five", garbled: true},
		{seen: "onetwo", text: "one\ntwo", garbled: true},
		{seen: "done ", text: "done 🙂", garbled: true},
		{seen: "caf\uFFFD", text: "café", garbled: true},
		{seen: "a\n b", text: "a\n    b", squeezed: true},
	} {
		if garbled, squeezed := garbles(c.seen, c.text), squeezes(c.seen, c.text); garbled != c.garbled || squeezed != c.squeezed {
			t.Errorf("%q for %q: garbled %v, squeezed %v", c.seen, c.text, garbled, squeezed)
		}
	}
}
