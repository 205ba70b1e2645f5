package yamlfile

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"gopkg.in/yaml.v3"

	"github.com/mcpconform/mcpconform/internal/suggest"
)

type decoder struct {
	file string
	root *yaml.Node
}

func (d *decoder) errorf(line int, format string, args ...any) error {
	return fmt.Errorf("%s:%d: %w", d.file, line, fmt.Errorf(format, args...))
}

// value decodes node into v, which is field or a part of it, and notes the lines of what is inside under at.
func (d *decoder) value(node *yaml.Node, v reflect.Value, field Field, at *place) error {
	node = resolve(node)
	switch {
	case v.Type() == rawType || v.Kind() == reflect.Interface:
		return d.anyValue(node, v, at)
	case isNull(node):
		return d.null(node, v.Type(), field)
	}
	switch v.Kind() {
	case reflect.Pointer:
		if v.IsNil() {
			v.Set(reflect.New(v.Type().Elem()))
		}
		return d.value(node, v.Elem(), field, at)
	case reflect.Struct:
		return d.structure(node, v, field, at)
	case reflect.Map:
		return d.mapping(node, v, field, at)
	case reflect.Slice:
		if LayoutOf(v.Type().Elem()).MapKey != nil {
			return d.namedList(node, v, field, at)
		}
		return d.list(node, v, field, at)
	}
	return d.scalar(node, v, field)
}

// null lets a key stand with nothing under it, as when its entries are commented out,
// except where that would silently drop a value that was meant.
func (d *decoder) null(node *yaml.Node, t reflect.Type, field Field) error {
	optional := t.Kind() == reflect.Pointer
	if optional {
		t = t.Elem()
	}
	switch kind := t.Kind(); {
	case kind == reflect.Struct, kind == reflect.Map, kind == reflect.Slice:
		return nil
	case kind != reflect.String:
		return d.errorf(node.Line, "%s has no value; give it %s, or leave the key out", field.Key, describe(t))
	case node.Value != "":
		return d.errorf(node.Line, "%s is null; write %q in quotes if that is the text, or leave the key out", field.Key, node.Value)
	case optional:
		return d.errorf(node.Line, `%s has no value; write "" for empty text, and put quotes around text that starts with # or &`, field.Key)
	}
	return nil
}

func (d *decoder) structure(node *yaml.Node, v reflect.Value, field Field, at *place) error {
	layout := LayoutOf(v.Type())
	isList := node.Kind == yaml.SequenceNode && len(layout.Shorthand) == 1 && layout.Shorthand[0].Type.Kind() == reflect.Slice
	if node.Kind == yaml.ScalarNode && len(layout.Shorthand) > 0 || isList {
		for _, short := range layout.Shorthand {
			short.Key = field.Key
			if err := d.value(node, v.FieldByIndex(short.Index), short, at); err != nil {
				return err
			}
		}
		return nil
	}
	entries, err := d.entries(node, v.Type(), field)
	if err != nil {
		return err
	}
	for _, entry := range entries {
		inner, known := layout.byKey[entry.key.Value]
		switch {
		case known:
			if err := d.field(entry, v.FieldByIndex(inner.Index), inner, at); err != nil {
				return err
			}
		case node != d.root || !strings.HasPrefix(entry.key.Value, "x-"):
			return d.unknownKey(node, entry, layout)
		}
	}
	for _, inner := range layout.Fields {
		if inner.Required && at.inside[inner.Key] == nil {
			return d.errorf(at.line, "%s lacks the key %q", field.Key, inner.Key)
		}
	}
	return nil
}

func (d *decoder) field(entry entry, v reflect.Value, field Field, parent *place) error {
	if parent.inside[field.Key] != nil {
		return d.errorf(entry.key.Line, "give %s or %s, not both", field.Singular, field.Key)
	}
	at := parent.add(field.Key, entry.key.Line)
	node := entry.value
	if entry.key.Value == field.Singular {
		if resolve(node).Kind == yaml.SequenceNode {
			return d.errorf(entry.key.Line, "%s takes one entry; write %s for a list", field.Singular, field.Key)
		}
		field.Key, node = field.Singular, listOf(node)
	}
	return d.value(node, v, field, at)
}

func (d *decoder) unknownKey(parent *yaml.Node, entry entry, layout *Layout) error {
	key, line := entry.key.Value, entry.key.Line
	_, alike := suggest.Nearest(key, layout.keys)
	if !alike && parent.Style&yaml.FlowStyle != 0 && isNull(entry.value) && entry.value.Value == "" {
		return d.errorf(line, "unknown key %s; inside { }, put a space after each colon, and quotes around text that holds a comma", quote(key))
	}
	return d.errorf(line, "unknown key %s; %s", quote(key), suggest.Hint(key, layout.keys))
}

func (d *decoder) mapping(node *yaml.Node, v reflect.Value, field Field, at *place) error {
	entries, err := d.entries(node, v.Type(), field)
	if err != nil || len(entries) == 0 {
		return err
	}
	v.Set(reflect.MakeMapWithSize(v.Type(), len(entries)))
	for _, entry := range entries {
		key, element := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := d.scalar(entry.key, key, Field{Key: "a key of " + field.Key}); err != nil {
			return err
		}
		if v.MapIndex(key).IsValid() {
			return d.errorf(entry.key.Line, "the key %s is given twice", quote(fmt.Sprint(key)))
		}
		if err := d.value(entry.value, element, entryOf(field, entry), at.add(fmt.Sprint(key), entry.key.Line)); err != nil {
			return err
		}
		v.SetMapIndex(key, element)
	}
	return nil
}

func (d *decoder) namedList(node *yaml.Node, v reflect.Value, field Field, at *place) error {
	entries, err := d.entries(node, v.Type(), field)
	if err != nil {
		return err
	}
	resize(v, len(entries))
	for i, entry := range entries {
		v.Index(i).FieldByIndex(LayoutOf(v.Type().Elem()).MapKey).SetString(entry.key.Value)
		if err := d.value(entry.value, v.Index(i), entryOf(field, entry), at.add(entry.key.Value, entry.key.Line)); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) list(node *yaml.Node, v reflect.Value, field Field, at *place) error {
	element := v.Type().Elem()
	if node.Kind == yaml.ScalarNode && element.Kind() == reflect.String || field.Alone && node.Kind != yaml.SequenceNode {
		node = listOf(node)
	}
	if node.Kind != yaml.SequenceNode {
		return d.mismatch(node, v.Type(), field)
	}
	if element.Kind() != reflect.String && field.Key != field.Singular {
		field.Key = "an entry of " + field.Key
	}
	resize(v, len(node.Content))
	for i, item := range node.Content {
		if isNull(resolve(item)) && element != rawType {
			return d.errorf(item.Line, "%s has no value; give it %s", field.Key, describe(element))
		}
		if err := d.value(item, v.Index(i), field, at.add(i, item.Line)); err != nil {
			return err
		}
	}
	return nil
}

// entryOf names an entry of a map, for errors.
func entryOf(field Field, entry entry) Field {
	field.Key = quote(entry.key.Value) + " in " + field.Key
	return field
}

// resize leaves an empty list nil, so that it equals an absent one.
func resize(list reflect.Value, length int) {
	list.SetZero()
	list.Grow(length)
	list.SetLen(length)
}

type entry struct{ key, value *yaml.Node }

// entries returns the entries of the map that a value of type t must be written as.
func (d *decoder) entries(node *yaml.Node, t reflect.Type, field Field) ([]entry, error) {
	if node.Kind != yaml.MappingNode {
		return nil, d.mismatch(node, t, field)
	}
	return d.merged(node)
}

// merged returns a map's entries in order, with those of a merge key in its place unless the map has its own.
func (d *decoder) merged(node *yaml.Node) ([]entry, error) {
	own := make([]entry, 0, len(node.Content)/2)
	lines := make(map[string]int, cap(own))
	for pair := range slices.Chunk(node.Content, 2) {
		key := resolve(pair[0])
		if key.Kind != yaml.ScalarNode {
			return nil, d.errorf(key.Line, "a key must be text; put quotes around text that starts with { or [")
		}
		if key.Style == 0 && strings.HasPrefix(key.Value, "\u00a0") {
			return nil, d.errorf(key.Line, noBreakHint)
		}
		if first, twice := lines[key.Value]; twice {
			return nil, d.errorf(pair[0].Line, "the key %s is given twice, first on line %d", quote(key.Value), first)
		}
		lines[key.Value] = key.Line
		own = append(own, entry{key, pair[1]})
	}
	merge := slices.IndexFunc(own, func(e entry) bool { return e.key.Tag == "!!merge" })
	if merge < 0 {
		return own, nil
	}
	sources := resolve(own[merge].value)
	if sources.Kind != yaml.SequenceNode {
		sources = listOf(sources)
	}
	var inherited []entry
	for _, source := range sources.Content {
		if resolve(source).Kind != yaml.MappingNode {
			return nil, d.errorf(own[merge].key.Line, "<< takes a map or a list of maps")
		}
		entries, err := d.merged(resolve(source))
		if err != nil {
			return nil, err
		}
		for _, entry := range entries {
			if _, taken := lines[entry.key.Value]; !taken {
				lines[entry.key.Value] = entry.key.Line
				inherited = append(inherited, entry)
			}
		}
	}
	return slices.Replace(own, merge, merge+1, inherited...), nil
}

func resolve(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isNull(node *yaml.Node) bool { return node.Kind == yaml.ScalarNode && node.Tag == "!!null" }

func listOf(item *yaml.Node) *yaml.Node {
	return &yaml.Node{Kind: yaml.SequenceNode, Line: item.Line, Content: []*yaml.Node{item}}
}
