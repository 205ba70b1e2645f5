package schema

import (
	"encoding/json"
	"go/ast"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpconform/mcpconform/internal/yamlfile"
	"github.com/mcpconform/mcpconform/scenarios"
)

var (
	rootType     = reflect.TypeFor[scenarios.Scenario]()
	rawType      = reflect.TypeFor[json.RawMessage]()
	durationType = reflect.TypeFor[time.Duration]()
	toolRefType  = reflect.TypeFor[scenarios.ToolRef]()
)

// format is the scenario format as its Go source describes it.
type format struct {
	// structs are in the order in which a reader of a file first meets them.
	structs []reflect.Type
	// comments are keyed by Type or Type.Field.
	comments map[string]string
	// quirks are the name and the comment of each constant of type llm.Quirk.
	quirks [][2]string
}

func readFormat(t *testing.T) *format {
	t.Helper()
	f := &format{comments: map[string]string{}}
	code := readSource(t, "scenarios", "internal/llm")
	for name, group := range code.types {
		if strings.HasPrefix(name, "scenarios.") {
			f.addComments(group.Specs[0].(*ast.TypeSpec), group.Doc)
		}
	}
	for _, quirk := range code.values["llm.Quirk"] {
		f.quirks = append(f.quirks, [2]string{unquoted(quirk.Values[0]), oneLine(quirk.Doc) + oneLine(quirk.Comment)})
	}
	f.addStructs(rootType)
	for _, owner := range f.structs {
		for _, field := range yamlfile.LayoutOf(owner).Fields {
			if f.aboutField(field) == "" {
				t.Errorf("%s.%s has no doc comment", field.Owner.Name(), field.Name)
			}
		}
	}
	return f
}

func (f *format) addComments(spec *ast.TypeSpec, doc *ast.CommentGroup) {
	f.comments[spec.Name.Name] = sentence(spec.Name.Name, doc)
	if structure, ok := spec.Type.(*ast.StructType); ok {
		for _, field := range structure.Fields.List {
			for _, name := range field.Names {
				f.comments[spec.Name.Name+"."+name.Name] = sentence(name.Name, field.Doc)
			}
		}
	}
}

// sentence takes the Go name off the front of a doc comment, since a file spells it otherwise.
func sentence(name string, doc *ast.CommentGroup) string {
	text := oneLine(doc)
	text = regexp.MustCompile(`^`+name+` (is |are )?`).ReplaceAllString(text, "")
	if text == "" {
		return ""
	}
	return strings.ToUpper(text[:1]) + text[1:]
}

func (f *format) addStructs(t reflect.Type) {
	switch {
	case t.Kind() == reflect.Pointer, t.Kind() == reflect.Slice, t.Kind() == reflect.Map:
		f.addStructs(t.Elem())
	case t.Kind() == reflect.Struct && !slices.Contains(f.structs, t):
		f.structs = append(f.structs, t)
		for field := range t.Fields() {
			if field.Tag.Get("yaml") != "-" {
				f.addStructs(field.Type)
			}
		}
	}
}

func (f *format) aboutField(field yamlfile.Field) string {
	about := f.comments[field.Owner.Name()+"."+field.Name]
	if first, rest, _ := strings.Cut(about, " "); slices.Contains(field.OneOf, strings.ToLower(first)) {
		return "One of " + strings.ToLower(first) + " " + rest
	}
	return about
}

// words returns what a field may hold, if that is a closed set.
func words(field yamlfile.Field) []string {
	if field.Owner == rootType && field.Key == "needs" {
		return scenarios.FeatureNames()
	}
	return field.OneOf
}

// byName reports whether a list is written as a map.
func byName(t reflect.Type) bool {
	return t.Kind() == reflect.Slice && yamlfile.LayoutOf(t.Elem()).MapKey != nil
}
