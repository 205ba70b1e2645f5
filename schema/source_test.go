package schema

import (
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path/filepath"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"testing"
)

// source is the declarations of some packages, with their comments. Reflection has neither comments nor unexported types.
type source struct {
	t     *testing.T
	lines *token.FileSet
	// types and values are keyed by package.Name. values are the constants of each named type.
	types  map[string]*ast.GenDecl
	values map[string][]*ast.ValueSpec
	files  []*ast.File
}

func readSource(t *testing.T, folders ...string) *source {
	s := &source{t: t, lines: token.NewFileSet(), types: map[string]*ast.GenDecl{}, values: map[string][]*ast.ValueSpec{}}
	for _, folder := range folders {
		names, _ := filepath.Glob("../" + folder + "/*.go")
		for _, name := range slices.DeleteFunc(names, func(name string) bool { return strings.HasSuffix(name, "_test.go") }) {
			file, err := parser.ParseFile(s.lines, name, nil, parser.ParseComments)
			if err != nil {
				t.Fatal(err)
			}
			s.add(file)
		}
	}
	return s
}

func (s *source) add(file *ast.File) {
	s.files = append(s.files, file)
	for _, declaration := range file.Decls {
		group, ok := declaration.(*ast.GenDecl)
		if !ok {
			continue
		}
		for _, spec := range group.Specs {
			switch spec := spec.(type) {
			case *ast.TypeSpec:
				s.types[file.Name.Name+"."+spec.Name.Name] = group
			case *ast.ValueSpec:
				if group.Tok == token.CONST && spec.Type != nil {
					name := file.Name.Name + "." + types.ExprString(spec.Type)
					s.values[name] = append(s.values[name], spec)
				}
			}
		}
	}
}

// literals returns the strings in the function or variable of that name, each with the comment at the end of its line.
func (s *source) literals(name string) (found [][2]string) {
	for _, file := range s.files {
		comments := map[int]string{}
		for _, comment := range file.Comments {
			comments[s.lines.Position(comment.Pos()).Line] = oneLine(comment)
		}
		for node := range ast.Preorder(file) {
			function, _ := node.(*ast.FuncDecl)
			variable, _ := node.(*ast.ValueSpec)
			if function != nil && function.Name.Name == name || variable != nil && variable.Names[0].Name == name {
				for part := range ast.Preorder(node) {
					if literal, ok := part.(*ast.BasicLit); ok {
						found = append(found, [2]string{unquoted(literal), comments[s.lines.Position(literal.Pos()).Line]})
					}
				}
			}
		}
	}
	if len(found) == 0 {
		s.t.Fatalf("the source has no strings in %s", name)
	}
	return found
}

func oneLine(comment *ast.CommentGroup) string {
	return strings.Join(strings.Fields(comment.Text()), " ")
}

func unquoted(literal ast.Expr) string {
	text, _ := strconv.Unquote(types.ExprString(literal))
	return text
}

// tables writes a section for a type, and for each type that it leads to.
type tables struct {
	*source
	// tag is the struct tag that holds the keys.
	tag string
	// titles name the types whose Go names would puzzle a reader.
	titles map[string]string
	queue  []string
}

func (w *tables) write(root string) string {
	var page strings.Builder
	at := len(w.queue)
	for w.queue = append(w.queue, root); at < len(w.queue); at++ {
		name := w.queue[at]
		group := w.types[name]
		spec := group.Specs[0].(*ast.TypeSpec)
		fmt.Fprintf(&page, "\n## %s\n\n%s\n\n", w.title(name), sentence(spec.Name.Name, group.Doc))
		if structure, ok := spec.Type.(*ast.StructType); ok {
			w.writeFields(&page, name, structure)
			continue
		}
		page.WriteString("| Value | Meaning |\n|---|---|\n")
		for _, constant := range w.values[name] {
			fmt.Fprintf(&page, "| `%s` | %s |\n", unquoted(constant.Values[0]), cell(oneLine(constant.Comment)))
		}
	}
	return page.String()
}

func (w *tables) writeFields(page *strings.Builder, owner string, structure *ast.StructType) {
	page.WriteString("| Key | Value | Meaning |\n|---|---|---|\n")
	inPackage, _, _ := strings.Cut(owner, ".")
	for _, field := range structure.Fields.List {
		if field.Names == nil {
			fmt.Fprintf(page, "| ... | | Every key of %s. |\n", w.value(inPackage, field.Type))
		}
		if field.Names == nil || field.Tag == nil {
			continue
		}
		tag := reflect.StructTag(unquoted(field.Tag))
		key, _, _ := strings.Cut(tag.Get(w.tag), ",")
		if key == "" || key == "-" {
			continue
		}
		value, about := w.value(inPackage, field.Type), sentence(field.Names[0].Name, field.Doc)
		if words := strings.Fields(tag.Get("oneof")); len(words) > 0 {
			value = codes(words)
		}
		if tag.Get("required") != "" {
			value += "; required"
		}
		if about == "" {
			w.t.Errorf("%s.%s needs a doc comment, which docs/reference shows", owner, field.Names[0])
		}
		fmt.Fprintf(page, "| `%s` | %s | %s |\n", key, value, cell(about))
	}
}

var plainValues = map[string]string{
	"string": "text", "bool": "boolean", "int": "number", "int64": "number", "float64": "number", "Count": "number", "Number": "number",
	"time.Duration": "duration", "json.RawMessage": "JSON",
}

func (w *tables) value(inPackage string, t ast.Expr) string {
	switch t := t.(type) {
	case *ast.StarExpr:
		return w.value(inPackage, t.X)
	case *ast.ArrayType:
		return "list of " + w.value(inPackage, t.Elt)
	case *ast.MapType:
		return "map of name to " + w.value(inPackage, t.Value)
	}
	name := types.ExprString(t)
	if plain := plainValues[name]; plain != "" {
		return plain
	}
	if !strings.Contains(name, ".") {
		name = inPackage + "." + name
	}
	if w.types[name] == nil {
		return "text"
	}
	if !slices.Contains(w.queue, name) {
		w.queue = append(w.queue, name)
	}
	return link(w.title(name))
}

func (w *tables) title(name string) string {
	if title := w.titles[name]; title != "" {
		return title
	}
	_, name, _ = strings.Cut(name, ".")
	return strings.ToUpper(name[:1]) + name[1:]
}

func cell(text string) string { return strings.ReplaceAll(text, "|", `\|`) }

func codes(words []string) string { return "`" + strings.Join(words, "`, `") + "`" }
