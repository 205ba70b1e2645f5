package wire

import (
	"slices"
	"strconv"
	"strings"

	"github.com/segmentio/encoding/json"
)

// Object is keys and values by turns, written in that order. A value is an Object, an Array, a Raw,
// what [If] or [Optional] returns, or anything that [Encode] takes. A [json.RawMessage] is written as it is.
type Object []any

// Array is values like those of an [Object].
type Array []any

// Raw is valid JSON.
type Raw string

type omitted struct{}

// If returns the value, or else one that leaves its field out.
func If(present bool, value any) any {
	if present {
		return value
	}
	return omitted{}
}

// Optional leaves out the field of a zero value.
func Optional[T comparable](value T) any {
	var zero T
	return If(value != zero, value)
}

// Nullable writes an empty string as null.
func Nullable(text string) any {
	if text == "" {
		return nil
	}
	return text
}

// With returns a copy of the object with more fields.
func (o Object) With(fields ...any) Object { return slices.Concat(o, fields) }

// JSON writes the object on one line, with the fields of any others after its own.
func (o Object) JSON(others ...Object) []byte {
	out := appendFields(append(make([]byte, 0, 256), '{'), o)
	for _, other := range others {
		out = appendFields(out, other)
	}
	return append(out, '}')
}

// After writes the object's fields at the end of a JSON object that has no space inside its braces.
func (o Object) After(base []byte) []byte {
	return append(appendFields(slices.Clone(base[:len(base)-1]), o), '}')
}

// JSON writes the array on one line.
func (a Array) JSON() []byte { return appendValue(nil, a) }

// In valid JSON a line break is only ever white space, but it would end the data of an event.
var oneLine = strings.NewReplacer("\n", " ", "\r", " ")

func appendValue(out []byte, value any) []byte {
	switch v := value.(type) {
	case nil:
		return append(out, "null"...)
	case string:
		return json.AppendEscape(slices.Grow(out, len(v)+len(v)/16), v, 0) // a long text would grow it many times
	case int:
		return strconv.AppendInt(out, int64(v), 10)
	case bool:
		return strconv.AppendBool(out, v)
	case Raw:
		return append(out, oneLine.Replace(string(v))...)
	case json.RawMessage:
		return append(out, v...)
	case Array:
		out = append(out, '[')
		for i, item := range v {
			if i > 0 {
				out = append(out, ',')
			}
			out = appendValue(out, item)
		}
		return append(out, ']')
	case Object:
		return append(appendFields(append(out, '{'), v), '}')
	}
	return append(out, Encode(value)...)
}

// appendFields continues an object that is open at the end of out.
func appendFields(out []byte, fields Object) []byte {
	for i := 0; i < len(fields); i += 2 {
		if _, skip := fields[i+1].(omitted); skip {
			continue
		}
		if out[len(out)-1] != '{' {
			out = append(out, ',')
		}
		out = appendValue(append(appendValue(out, fields[i]), ':'), fields[i+1])
	}
	return out
}
