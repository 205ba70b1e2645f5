package provider

import (
	"encoding/json"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

var combinators = []string{"allOf", "anyOf", "oneOf"}

// maxBranches bounds the merging of one schema, whose references may form a cycle.
const maxBranches = 256

// acceptedSchema returns the schema as it came, unless the provider would refuse its root.
func acceptedSchema(raw json.RawMessage, refusedAtRoot []string) json.RawMessage {
	root := rawjson.ParseObject(raw)
	if root == nil {
		return json.RawMessage(`{"type":"object"}`)
	}
	refused := slices.Concat(combinators, refusedAtRoot)
	if root.String("type") == "object" && !slices.ContainsFunc(refused, func(key string) bool { return root[key] != nil }) {
		return raw
	}
	if slices.ContainsFunc(combinators, root.Has) {
		merger := schemaMerger{root: root, properties: map[string][]json.RawMessage{}}
		required := merger.collect(root)
		root.Set("properties", merger.mergedProperties())
		if len(required) > 0 {
			root.Set("required", required)
		}
	}
	for _, key := range refused {
		delete(root, key)
	}
	root.Set("type", "object")
	return rawjson.Marshal(root)
}

var anthropicParameter = regexp.MustCompile(`^[a-zA-Z0-9_.-]{1,64}$`)

// withoutRefusedParameters leaves out a parameter whose name would have Anthropic refuse every request.
func withoutRefusedParameters(raw json.RawMessage) json.RawMessage {
	isRefused := func(name string) bool { return !anthropicParameter.MatchString(name) }
	root := rawjson.ParseObject(raw)
	properties := root.Object("properties")
	listed := len(properties)
	maps.DeleteFunc(properties, func(name string, _ json.RawMessage) bool { return isRefused(name) })
	if len(properties) == listed {
		return raw
	}
	root.Set("properties", properties)
	var required []string
	if json.Unmarshal(root["required"], &required) == nil {
		root.Set("required", slices.DeleteFunc(required, isRefused))
	}
	return rawjson.Marshal(root)
}

type schemaMerger struct {
	root       object
	properties map[string][]json.RawMessage // each name's distinct schemas
	branches   int
}

// collect notes the properties of schema and its branches, and returns the names that it always requires.
func (m *schemaMerger) collect(schema object) []string {
	if m.branches++; m.branches > maxBranches {
		return nil
	}
	for name, property := range schema.Object("properties") {
		same := func(known json.RawMessage) bool { return rawjson.Canonical(known) == rawjson.Canonical(property) }
		if !slices.ContainsFunc(m.properties[name], same) {
			m.properties[name] = append(m.properties[name], property)
		}
	}
	var required []string
	_ = json.Unmarshal(schema["required"], &required) // absent or malformed: nothing is required
	if target := m.resolve(schema.String("$ref")); target != nil {
		required = union(required, m.collect(target))
	}
	for _, combinator := range combinators {
		var names []string
		for i, branch := range schema.Objects(combinator) {
			own := m.collect(branch)
			if i == 0 || combinator == "allOf" {
				names = union(names, own)
			} else {
				names = slices.DeleteFunc(names, func(name string) bool { return !slices.Contains(own, name) })
			}
		}
		required = union(required, names)
	}
	return required
}

// resolve follows a reference within the schema; it never fetches one.
func (m *schemaMerger) resolve(ref string) object {
	path, local := strings.CutPrefix(ref, "#/")
	if !local {
		return nil
	}
	target := m.root
	for key := range strings.SplitSeq(path, "/") {
		target = target.Object(key)
	}
	return target
}

func (m *schemaMerger) mergedProperties() fields {
	merged := fields{}
	for name, schemas := range m.properties {
		merged[name] = schemas[0]
		if len(schemas) > 1 {
			merged[name] = fields{"anyOf": schemas}
		}
	}
	return merged
}

func union(names, more []string) []string {
	for _, name := range more {
		if !slices.Contains(names, name) {
			names = append(names, name)
		}
	}
	return names
}
