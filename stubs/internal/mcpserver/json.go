package mcpserver

import (
	"bytes"
	"encoding/json"
	"regexp"

	"github.com/tidwall/gjson"
)

// object writes a JSON object from keys and values in turn, in that order. Nil values are left out.
func object(members ...any) json.RawMessage { return extend(json.RawMessage("{}"), members...) }

// extend returns a compact JSON object with more members at its end.
func extend(base json.RawMessage, members ...any) json.RawMessage {
	out := bytes.Clone(base[:len(base)-1])
	for i := 0; i < len(members); i += 2 {
		value := encode(members[i+1])
		if len(value) == 0 {
			continue
		}
		if len(out) > 1 {
			out = append(out, ',')
		}
		out = append(append(append(out, encode(members[i])...), ':'), value...)
	}
	return append(out, '}')
}

func array(elements []json.RawMessage) json.RawMessage {
	out := json.RawMessage("[")
	for i, element := range elements {
		if i > 0 {
			out = append(out, ',')
		}
		out = append(out, element...)
	}
	return append(out, ']')
}

func encode(value any) json.RawMessage {
	switch v := value.(type) {
	case nil:
		return nil
	case json.RawMessage:
		return v
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	// Only strings, numbers, booleans and collections of them come here, and they always encode.
	_ = encoder.Encode(value)
	return bytes.TrimSuffix(out.Bytes(), []byte("\n"))
}

// optional makes [object] leave out a zero value.
func optional[T comparable](value T) any {
	var zero T
	if value == zero {
		return nil
	}
	return value
}

// compact puts a scenario's JSON on one line, as stdio needs it. Keys and numbers stay as written.
func compact(raw json.RawMessage) json.RawMessage {
	var out bytes.Buffer
	if json.Compact(&out, raw) != nil {
		return raw
	}
	return out.Bytes()
}

// member returns an object's member by its exact key, which may hold dots.
func member(parent gjson.Result, key string) gjson.Result { return parent.Get(gjson.Escape(key)) }

var argumentReference = regexp.MustCompile(`\$\{args\.([^}]+)\}`)

// expand replaces each ${args.NAME} by that argument: a string by its text, anything else by its JSON.
func expand(text string, args gjson.Result) string {
	return argumentReference.ReplaceAllStringFunc(text, func(reference string) string {
		name := reference[len("${args.") : len(reference)-1]
		value := member(args, name)
		if !value.Exists() {
			value = args.Get(name)
		}
		if value.Type == gjson.String {
			return value.Str
		}
		return string(compact(json.RawMessage(value.Raw)))
	})
}
