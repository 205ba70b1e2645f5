// Package rawjson reads and writes JSON that is passed on, so that numbers and unknown fields survive.
//
//	block := rawjson.ParseObject(data)
//	block.Set("id", "call_1")
//	data = rawjson.Marshal(block)
package rawjson

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
)

// Fields is an object being built.
type Fields = map[string]any

// Object is an object whose values are left as they came. Its getters give the zero value for a
// key that is absent or of another type, and work on a nil Object.
type Object map[string]json.RawMessage

// ParseObject returns nil unless data is a JSON object.
func ParseObject(data []byte) Object { return as[Object](data) }

// ParseList returns nil unless data is a JSON array.
func ParseList(data []byte) []json.RawMessage { return as[[]json.RawMessage](data) }

// IsString reports whether a valid JSON value is a string.
func IsString(value json.RawMessage) bool { return len(value) > 0 && value[0] == '"' }

// Has reports whether key is present and not null.
func (o Object) Has(key string) bool { return len(o[key]) > 0 && string(o[key]) != "null" }

func (o Object) String(key string) string          { return as[string](o[key]) }
func (o Object) Number(key string) float64         { return as[float64](o[key]) }
func (o Object) Bool(key string) bool              { return as[bool](o[key]) }
func (o Object) Object(key string) Object          { return ParseObject(o[key]) }
func (o Object) List(key string) []json.RawMessage { return ParseList(o[key]) }

// Objects returns the objects in the array at key.
func (o Object) Objects(key string) []Object {
	var objects []Object
	_ = json.Unmarshal(o[key], &objects) // an element of another type is left nil
	return slices.DeleteFunc(objects, func(object Object) bool { return object == nil })
}

// Set stores value, marshalled, at key.
func (o Object) Set(key string, value any) { o[key] = Marshal(value) }

// Marshal returns compact JSON without HTML escaping. It panics on a value that has no JSON form,
// which nothing parsed from JSON is.
func Marshal(value any) json.RawMessage {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(value); err != nil {
		panic(err)
	}
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// Canonical returns a valid JSON value compacted, with its keys sorted and its numbers as written.
func Canonical(value json.RawMessage) string {
	decoder := json.NewDecoder(bytes.NewReader(value))
	decoder.UseNumber()
	var tree any
	if decoder.Decode(&tree) != nil {
		return string(value)
	}
	// Go escapes these two separators even with HTML escaping off; other languages do not.
	unescape := strings.NewReplacer(`\\`, `\\`, `\u2028`, "\u2028", `\u2029`, "\u2029")
	return unescape.Replace(string(Marshal(tree)))
}

func as[T any](data []byte) T {
	var value, zero T
	if json.Unmarshal(data, &value) != nil {
		return zero
	}
	return value
}
