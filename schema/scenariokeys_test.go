package schema

import (
	"fmt"
	"reflect"
	"regexp"
	"strings"

	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

const scenarioIntro = `
    prompt: add 2 and 3
    servers: {calc: {tools: {add: "5"}}}
    model:
      - call: {tool: calc/add, args: {a: 2, b: 3}}
      - say: It is 5.

A file is one [Scenario](#scenario). [Write scenarios](../scenarios.md) teaches the format.
`

var (
	// literal matches what Markdown would take for markup.
	literal  = regexp.MustCompile(`\$\{[^}]*\}|<\w+>(__<\w+>)?|\*|\b_meta\b`)
	typeLink = regexp.MustCompile(`\[([A-Z][a-z]\w+)\]`)
)

func (f *format) reference() string {
	var page strings.Builder
	page.WriteString(scenarioIntro)
	for _, t := range f.structs {
		fmt.Fprintf(&page, "\n## %s\n\n%s", t.Name(), markdown(f.comments[t.Name()]))
		for field := range t.Fields() {
			if field.Anonymous {
				fmt.Fprintf(&page, " It also takes the keys of %s.", link(field.Type.Name()))
			}
		}
		page.WriteString("\n\n| Key | Value | Meaning |\n|---|---|---|\n")
		for _, field := range yamlfile.LayoutOf(t).Fields {
			if field.Owner != t {
				continue
			}
			value := valueName(field.Type, field)
			if field.Required {
				value += "; required"
			}
			fmt.Fprintf(&page, "| `%s` | %s | %s |\n", field.Key, value, markdown(f.aboutField(field)))
		}
	}
	page.WriteString("\n## Quirks\n\nAn API ignores the quirks that it cannot have.\n\n| Quirk | In the answer |\n|---|---|\n")
	for _, quirk := range f.quirks {
		fmt.Fprintf(&page, "| `%s` | %s |\n", quirk[0], markdown(quirk[1]))
	}
	return page.String()
}

func valueName(t reflect.Type, field yamlfile.Field) string {
	switch kind := t.Kind(); {
	case t == rawType:
		return "JSON"
	case t == durationType:
		return "duration"
	case t == toolRefType:
		return "`server/tool`"
	case kind == reflect.Pointer:
		return valueName(t.Elem(), field)
	case kind == reflect.Struct:
		return link(t.Name())
	case byName(t), kind == reflect.Map && t.Key() == reflect.TypeFor[string]():
		return "map of name to " + valueName(t.Elem(), field)
	case kind == reflect.Map:
		return "map of " + valueName(t.Key(), field) + " to " + valueName(t.Elem(), field)
	case kind == reflect.Slice:
		return "list of " + valueName(t.Elem(), field)
	case kind == reflect.Bool:
		return "boolean"
	case field.Range != nil && field.Range[0] == field.Range[1]:
		return fmt.Sprint(field.Range[0])
	case field.Word != "":
		return fmt.Sprintf("%d to %d, or `%s`", field.Range[0], field.Range[1], field.Word)
	case field.Range != nil:
		return fmt.Sprintf("%d to %d", field.Range[0], field.Range[1])
	case kind != reflect.String:
		return "number"
	case field.Key == "quirks":
		return "[quirks](#quirks)"
	case len(field.OneOf) > 0:
		return "`" + strings.Join(field.OneOf, "`, `") + "`"
	case len(words(field)) > 0:
		return "[features](run-input.md#features)"
	}
	return "text"
}

func link(name string) string {
	return fmt.Sprintf("[%s](#%s)", name, strings.ReplaceAll(strings.ToLower(name), " ", "-"))
}

func markdown(text string) string {
	text = literal.ReplaceAllString(text, "`$0`")
	text = typeLink.ReplaceAllStringFunc(text, func(name string) string { return link(strings.Trim(name, "[]")) })
	return strings.ReplaceAll(text, "|", `\|`)
}
