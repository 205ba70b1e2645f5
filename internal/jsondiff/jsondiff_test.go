package jsondiff

import (
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestFirst(t *testing.T) {
	deep := func(leaf string) string { return strings.Repeat("[", 100) + leaf + strings.Repeat("]", 100) }
	long := strings.Repeat("x", 100)
	for _, test := range [][4]string{
		{`{"a":[1,{}],"b":null}`, `{"b":null,"a":[1.0,{}]}`, "", ""},
		{`{"a":[1,{"b":"<"}],"z":1}`, `{"a":[1,{"b":2}],"z":2}`, `a[1].b = "<"`, `a[1].b = 2`},
		{`{"a":null}`, `{}`, `a = null`, `no a`},
		{`{"a.b":[]}`, `{"a.b":[[1,2]]}`, `no ["a.b"][0]`, `["a.b"][0] = [1,2]`},
		{`{"a":[]}`, `{"a":{}}`, `a = []`, `a = {}`},
		{`null`, `[]`, `null`, `[]`},
		{`[1e999]`, `[1]`, `[0] = 1e999`, `[0] = 1`},
		{`["` + long + `1"]`, `["` + long + `2"]`, `[0] = ...` + long[:30] + `1"`, `[0] = ...` + long[:30] + `2"`},
		{deep("1"), deep("2"), strings.Repeat("[0]", 100) + " = 1", strings.Repeat("[0]", 100) + " = 2"},
	} {
		if want, got := First(gjson.Parse(test[0]).Value(), gjson.Parse(test[1]).Value()); want != test[2] || got != test[3] {
			t.Errorf("%s and %s: got %q and %q, want %q and %q", test[0], test[1], want, got, test[2], test[3])
		}
	}
}
