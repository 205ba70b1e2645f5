package mcpserver

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// objectSchema returns a schema that the objects among the samples satisfy. It names every nested property and
// gives every array its items, since agents drop what a schema does not name and providers refuse a bare array.
func objectSchema(samples []gjson.Result) json.RawMessage {
	keys, values := groupBy(func(add func(string, gjson.Result)) {
		for _, sample := range samples {
			if sample.IsObject() {
				sample.ForEach(func(key, value gjson.Result) bool {
					add(key.Str, value)
					return true
				})
			}
		}
	})
	var properties []any
	for _, key := range keys {
		properties = append(properties, key, valueSchema(values[key]))
	}
	return object("type", "object", "properties", object(properties...))
}

func valueSchema(samples []gjson.Result) json.RawMessage {
	types, values := groupBy(func(add func(string, gjson.Result)) {
		for _, sample := range samples {
			add(typeOf(sample), sample)
		}
	})
	var choices []json.RawMessage
	for _, name := range types {
		switch name {
		case "object":
			choices = append(choices, objectSchema(values[name]))
		case "array":
			var items []gjson.Result
			for _, list := range values[name] {
				items = append(items, list.Array()...)
			}
			choices = append(choices, object("type", "array", "items", valueSchema(items)))
		default:
			choices = append(choices, object("type", name))
		}
	}
	switch len(choices) {
	case 0:
		return object("type", "string")
	case 1:
		return choices[0]
	}
	return object("anyOf", array(choices))
}

// groupBy gathers values by key, and returns the keys in the order in which they first came.
func groupBy(walk func(add func(key string, value gjson.Result))) (keys []string, values map[string][]gjson.Result) {
	values = map[string][]gjson.Result{}
	walk(func(key string, value gjson.Result) {
		if values[key] == nil {
			keys = append(keys, key)
		}
		values[key] = append(values[key], value)
	})
	return keys, values
}

func typeOf(value gjson.Result) string {
	switch {
	case value.IsObject():
		return "object"
	case value.IsArray():
		return "array"
	case value.IsBool():
		return "boolean"
	case value.Type == gjson.Number:
		return "number"
	case value.Type == gjson.String:
		return "string"
	}
	return "null"
}
