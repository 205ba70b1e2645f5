package mcpconform_test

import (
	"go/parser"
	"go/token"
	"io/fs"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/mcpconform/mcpconform/"

// mayImport is the table in docs/architecture.md. Tests are not held to it.
var mayImport = map[string][]string{
	"scenarios":           {"internal"},
	"schema":              {},
	"sim":                 {"internal"},
	"stubs":               {"scenarios", "sim", "internal"},
	"golden":              {"sim", "internal"},
	"runner":              {"scenarios", "sim", "stubs", "golden", "internal"},
	"reference":           {},
	"cmd":                 {"scenarios", "sim", "stubs", "golden", "runner", "reference", "internal"},
	"internal":            {},
	"internal/testagents": {"scenarios", "sim", "runner", "reference", "internal"},
}

func folderOf(path string) string {
	if strings.HasPrefix(path, "internal/testagents") {
		return "internal/testagents"
	}
	if strings.HasPrefix(path, "internal/sim/") || strings.HasPrefix(path, "internal/runner/") {
		path = strings.TrimPrefix(path, "internal/")
	}
	folder, _, _ := strings.Cut(path, "/")
	return folder
}

func TestImportTable(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{"node_modules", "testdata", ".git", "examples", "scripts"}, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		from := folderOf(filepath.ToSlash(path))
		allowed, listed := mayImport[from]
		if !listed {
			t.Errorf("%s: the folder %s is not in the table", path, from)
		}
		for _, spec := range file.Imports {
			imported, _ := strconv.Unquote(spec.Path.Value)
			if own, isOwn := strings.CutPrefix(imported, module); isOwn {
				checked++
				if to := folderOf(own); to != from && !slices.Contains(allowed, to) {
					t.Errorf("%s imports %s, but %s may import only %v", path, own, from, allowed)
				}
			}
		}
		return nil
	})
	if err != nil || checked == 0 {
		t.Fatalf("checked %d imports; error: %v", checked, err)
	}
}
