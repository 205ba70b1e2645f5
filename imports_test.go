package mcpconform_test

import (
	"encoding/json"
	"go/parser"
	"go/token"
	"io/fs"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
)

const module = "github.com/mcpconform/mcpconform/"

// mayImport says which folders each folder may import. Tests are not held to it.
var mayImport = map[string][]string{
	"scenarios":             {"internal"},
	"schema":                {},
	"sim":                   {"internal"},
	"stubs":                 {"scenarios", "sim", "internal"},
	"golden":                {"sim", "internal"},
	"runner":                {"scenarios", "sim", "stubs", "golden", "internal"},
	"reference":             {},
	"cmd":                   {"scenarios", "sim", "stubs", "golden", "runner", "reference", "internal"},
	"internal":              {"internal"},
	"internal/traffic":      {"sim", "internal"},
	"internal/ports":        {"sim", "internal"},
	"internal/explain":      {"scenarios", "golden", "runner", "internal"},
	"internal/view":         {"sim", "internal"},
	"internal/conversation": {"sim", "runner", "internal"},
	"internal/launch":       {"scenarios", "sim", "internal"},
	"internal/probe":        {"scenarios", "reference", "internal"},
	"internal/user":         {"scenarios", "sim", "stubs", "internal"},
	"internal/record":       {"scenarios", "sim", "stubs", "internal"},
	"internal/rules":        {"sim", "runner", "internal"},
	"internal/judge":        {"scenarios", "sim", "golden", "runner", "internal"},
	"internal/testagents":   {"scenarios", "sim", "runner", "reference", "internal"},
}

// folderOf returns the row of the table that a path belongs to.
func folderOf(path string) string {
	top, rest, _ := strings.Cut(path, "/")
	second, _, _ := strings.Cut(rest, "/")
	if _, listed := mayImport[top+"/"+second]; listed {
		return top + "/" + second
	}
	return top
}

func TestImportTable(t *testing.T) {
	checked := 0
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && slices.Contains([]string{"node_modules", "testdata", ".git", "examples", "scripts", "test"}, entry.Name()) {
			return fs.SkipDir
		}
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(token.NewFileSet(), path, nil, parser.ImportsOnly)
		if err != nil {
			return err
		}
		folders := strings.Split(filepath.ToSlash(path), "/")
		if strings.Count("/"+filepath.ToSlash(path), "/internal/") > 1 || folders[0] == "internal" && mayImport[folders[1]] != nil {
			t.Errorf("%s: an internal folder lies in another, or repeats a folder of the root", path)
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
				if to := folderOf(own); to != from && !slices.Contains(allowed, to) && !slices.Contains(allowed, strings.Split(to, "/")[0]) {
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

// mayRequire is all that go.mod may ask of a module that imports the kit, whose own versions a requirement can raise.
// What only heavy tests need, such as a provider's SDK, belongs in test/go.mod.
var mayRequire = []string{
	"github.com/agnivade/levenshtein",
	"github.com/andybalholm/brotli",
	"github.com/creack/pty",
	"github.com/fatih/color",
	"github.com/gofrs/flock",
	"github.com/google/go-cmp",
	"github.com/google/jsonschema-go",
	"github.com/joho/godotenv",
	"github.com/kballard/go-shellquote",
	"github.com/klauspost/compress",
	"github.com/modelcontextprotocol/go-sdk",
	"github.com/pelletier/go-toml/v2",
	"github.com/pmezard/go-difflib",
	"github.com/rogpeppe/go-internal",
	"github.com/segmentio/encoding",
	"github.com/spf13/cobra",
	"github.com/spf13/pflag",
	"github.com/tidwall/gjson",
	"github.com/tidwall/jsonc",
	"github.com/tidwall/sjson",
	"github.com/yosida95/uritemplate/v3",
	"go.yaml.in/yaml/v4",
	"golang.org/x/oauth2",
	"golang.org/x/sys",
	"golang.org/x/term",
	"golang.org/x/text",
	"gopkg.in/dnaeon/go-vcr.v4",
	"gopkg.in/yaml.v3",
	"pgregory.net/rapid",

	// What those require in turn.
	"github.com/inconshreveable/mousetrap",
	"github.com/kr/text",
	"github.com/mattn/go-colorable",
	"github.com/mattn/go-isatty",
	"github.com/segmentio/asm",
	"github.com/tidwall/match",
	"github.com/tidwall/pretty",
	"golang.org/x/sync",
	"golang.org/x/time",
	"golang.org/x/tools",
}

func TestRequirements(t *testing.T) {
	out, err := exec.Command("go", "mod", "edit", "-json").Output()
	var mod struct{ Require []struct{ Path string } }
	if err != nil || json.Unmarshal(out, &mod) != nil || len(mod.Require) == 0 {
		t.Fatalf("go mod edit printed %q; error: %v", out, err)
	}
	for _, required := range mod.Require {
		if !slices.Contains(mayRequire, required.Path) {
			t.Errorf("go.mod requires %s, which is not in mayRequire", required.Path)
		}
	}
}
