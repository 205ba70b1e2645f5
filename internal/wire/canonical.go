package wire

import (
	"encoding/json"
	"math"
	"strconv"
	"strings"
)

// Canonical returns a JSON text in a form that is equal for equal values: keys sorted, no spaces, and
// 1.0 as 1. Whole numbers keep all their digits. Text that is not JSON is returned as it is.
func Canonical(text string) string {
	// Most are ids and empty arguments, which are so already.
	if text == "{}" || strings.Trim(text, "0123456789") == "" {
		return text
	}
	if v, err := Parse(text); err == nil && v.plainLength() == len(text) {
		return text
	}
	if value, ok := Decode(text); ok {
		return Encode(value)
	}
	return text
}

// plainLength returns a value's length without spaces if it has only sorted keys, whole numbers and ASCII without
// escapes, and else -1. Such a value is canonical once it has no spaces.
func (v Value) plainLength() int {
	nodes, raw := v.doc.nodes, v.Raw()
	switch {
	case v.IsString() && (nodes[v.index].escaped || strings.ContainsFunc(raw, func(r rune) bool { return r > '~' })),
		v.IsNumber() && strings.ContainsAny(raw, ".eE"):
		return -1
	case !v.IsObject() && !v.IsArray():
		return len(raw)
	}
	// Each key and each value is followed by one sign.
	length, lastKey := 1, ""
	for n, i := 0, v.index+1; i < nodes[v.index].next; n, i = n+1, nodes[i].next {
		child := Value{v.doc, i}
		own := child.plainLength()
		if own < 0 {
			return -1
		}
		if length += own + 1; v.IsObject() && n%2 == 0 {
			if child.Str() <= lastKey {
				return -1
			}
			lastKey = child.Str()
		}
	}
	return max(length, len("{}"))
}

// Decode reads a JSON text into maps and slices, with each number a [json.Number] in its canonical spelling.
func Decode(text string) (value any, ok bool) {
	decoder := json.NewDecoder(strings.NewReader(text))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || strings.Trim(text[decoder.InputOffset():], " \t\r\n") != "" {
		return nil, false
	}
	return normalNumbers(value), true
}

// Encode writes a value that encoding/json can, on one line and with the keys of maps sorted.
func Encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic("wire: " + err.Error())
	}
	return strings.TrimSuffix(out.String(), "\n")
}

func normalNumbers(value any) any {
	switch v := value.(type) {
	case map[string]any:
		for key, element := range v {
			v[key] = normalNumbers(element)
		}
	case []any:
		for i, element := range v {
			v[i] = normalNumbers(element)
		}
	case json.Number:
		if f, err := v.Float64(); err == nil && strings.ContainsAny(v.String(), ".eE") {
			if f == math.Trunc(f) && math.Abs(f) < 1e21 {
				return json.Number(strconv.FormatFloat(f, 'f', -1, 64))
			}
			return json.Number(Encode(f))
		}
	}
	return value
}
