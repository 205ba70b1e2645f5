package core_test

import (
	"go/build"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// pure are the standard packages that offer no way to do I/O, read a clock or draw a random number.
// fmt can, so its calls are checked too.
var pure = []string{
	"bytes", "cmp", "crypto/sha256", "encoding/base64", "encoding/binary", "encoding/json", "errors", "fmt", "maps", "math",
	"net/url", "regexp", "slices", "strconv", "strings", "unicode/utf16", "unicode/utf8",
}

var printsOrScans = regexp.MustCompile(`\bfmt\.(Print|Scan)|\bprint(ln)?\(`)

func TestCoreDoesNoIO(t *testing.T) {
	const internal = "github.com/mcpconform/mcpconform/reference/internal/"
	for queue := []string{"core"}; len(queue) > 0; queue = queue[1:] {
		pkg, err := build.ImportDir(filepath.Join("..", queue[0]), 0)
		if err != nil {
			t.Fatal(err)
		}
		for _, path := range pkg.Imports {
			if name, ours := strings.CutPrefix(path, internal); ours {
				queue = append(queue, name)
			} else if !slices.Contains(pure, path) {
				t.Errorf("%s imports %s", pkg.Name, path)
			}
		}
		for _, file := range pkg.GoFiles {
			if source, err := os.ReadFile(filepath.Join(pkg.Dir, file)); err != nil || printsOrScans.Match(source) {
				t.Errorf("%s/%s uses the standard streams, or cannot be read: %v", pkg.Name, file, err)
			}
		}
	}
}
