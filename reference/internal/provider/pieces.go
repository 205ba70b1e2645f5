package provider

import (
	"encoding/json"
	"maps"
	"slices"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// pieces is an object that a stream builds: strings and lists grow, other values are replaced.
type pieces struct {
	values object
	texts  map[string][]byte // string values, still escaped and without their quotes
}

func newPieces() *pieces { return &pieces{values: object{}, texts: map[string][]byte{}} }

func (p *pieces) add(key string, value json.RawMessage) {
	switch more := rawjson.ParseList(value); {
	case rawjson.IsString(value):
		// Joined while escaped, so that a surrogate pair split between two events survives.
		p.texts[key] = append(p.texts[key], value[1:len(value)-1]...)
	case more != nil:
		p.values.Set(key, append(append([]json.RawMessage{}, p.values.List(key)...), more...))
	case len(value) > 0 && (string(value) != "null" || !p.values.Has(key)):
		p.values[key] = value
	}
}

func (p *pieces) addAll(delta object, except ...string) {
	for key, value := range delta {
		if !slices.Contains(except, key) {
			p.add(key, value)
		}
	}
}

func (p *pieces) object() object {
	whole := maps.Clone(p.values)
	for key, text := range p.texts {
		whole[key] = slices.Concat([]byte(`"`), text, []byte(`"`))
	}
	return whole
}

// overlay copies the fields of from that are not null.
func overlay(onto, from object) {
	for key, value := range from {
		if from.Has(key) {
			onto[key] = value
		}
	}
}

func inKeyOrder[V any](indexed map[int]V) []V {
	var values []V
	for _, index := range slices.Sorted(maps.Keys(indexed)) {
		values = append(values, indexed[index])
	}
	return values
}
