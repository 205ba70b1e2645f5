// Package jsondiff says where two decoded JSON values differ, path first.
package jsondiff

import (
	"encoding/json"
	"fmt"
	"math"
	"reflect"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpconform/mcpconform/internal/textdiff"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// First returns what each value has at the first place where they differ, as `items[2].id = 7` or `no items[2].id`.
// It returns two empty strings for equal values.
func First(want, got any) (wanted, given string) {
	var r reporter
	cmp.Equal(new(byPosition(want)), new(byPosition(got)), cmp.Reporter(&r)) // pointers, or null would be no value
	return r.want, r.got
}

// Focus cuts down a long start that two texts share, so that their difference is in sight.
func Focus(a, b string) (string, string) {
	const context = 30
	shared := textdiff.CommonPrefix(a, b)
	if shared <= 2*context {
		return a, b
	}
	from := shared - context
	for !utf8.RuneStart(a[from]) && from < shared-1 {
		from++
	}
	return "..." + a[from:], "..." + b[from:]
}

// list is an array by index. Given slices, cmp would align them, at a cost that doubles with each level of nesting.
type list map[int]any

func (l list) MarshalJSON() ([]byte, error) {
	elements := make([]any, len(l))
	for i, element := range l {
		elements[i] = element
	}
	return []byte(wire.Encode(elements)), nil
}

func byPosition(value any) any {
	switch value := value.(type) {
	case []any:
		elements := list{}
		for i, element := range value {
			elements[i] = byPosition(element)
		}
		return elements
	case map[string]any:
		members := map[string]any{}
		for key, member := range value {
			members[key] = byPosition(member)
		}
		return members
	case float64:
		if math.IsInf(value, 0) { // a number beyond floating point, which JSON cannot otherwise hold
			return json.Number(fmt.Sprint(math.Copysign(1, value), "e999"))
		}
	}
	return value
}

type reporter struct {
	steps     cmp.Path
	want, got string
}

func (r *reporter) PushStep(step cmp.PathStep) { r.steps = append(r.steps, step) }
func (r *reporter) PopStep()                   { r.steps = r.steps[:len(r.steps)-1] }

func (r *reporter) Report(result cmp.Result) {
	if result.Equal() || r.want != "" {
		return
	}
	want, got := r.steps.Last().Values()
	r.want, r.got = Focus(text(want), text(got))
	r.want, r.got = describe(r.path(), r.want), describe(r.path(), r.got)
}

func text(value reflect.Value) string {
	if !value.IsValid() {
		return ""
	}
	return wire.Encode(value.Interface())
}

var plainKey = regexp.MustCompile(`^[\pL_$][\pL\d_$-]*$`)

func (r *reporter) path() string {
	var path strings.Builder
	for _, step := range r.steps {
		if index, ok := step.(cmp.MapIndex); ok {
			if key, ok := index.Key().Interface().(string); ok && plainKey.MatchString(key) {
				path.WriteString("." + key)
			} else {
				fmt.Fprintf(&path, "[%#v]", index.Key())
			}
		}
	}
	return strings.TrimPrefix(path.String(), ".")
}

func describe(path, value string) string {
	switch {
	case path == "":
		return value
	case value == "":
		return "no " + path
	}
	return path + " = " + value
}
