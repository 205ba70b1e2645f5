package mcpconform_test

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// textsOf returns the project's files that keep accepts, by path.
func textsOf(t *testing.T, keep func(path string) bool) map[string]string {
	t.Helper()
	texts := map[string]string{}
	err := filepath.WalkDir(".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && slices.Contains([]string{".git", ".venv", "node_modules", "testdata", "dist", "out", "builtin"}, entry.Name()) {
			return fs.SkipDir
		}
		if !entry.Type().IsRegular() || !keep(filepath.ToSlash(path)) {
			return nil
		}
		text, err := os.ReadFile(path)
		texts[path] = strings.ReplaceAll(string(text), "\r\n", "\n")
		return err
	})
	if err != nil || len(texts) == 0 {
		t.Fatalf("read %d files: %v", len(texts), err)
	}
	return texts
}

func isPage(path string) bool { return strings.HasSuffix(path, ".md") }

var (
	codeBlock   = regexp.MustCompile("(?ms)^```.*?^```")
	heading     = regexp.MustCompile(`(?m)^#+ (.*)`)
	notInAnchor = regexp.MustCompile(`[^\pL\pN _-]`)
)

// resolver returns a function that reports whether a file exists and, if an anchor is given, has that heading.
func resolver(pages map[string]string) func(path, anchor string) bool {
	anchors := map[string]bool{}
	for path, page := range pages {
		for _, title := range heading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
			anchors[path+"#"+strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(title[1]), ""), " ", "-")] = true
		}
	}
	return func(path, anchor string) bool {
		_, err := os.Stat(path)
		return err == nil && (anchor == "" || anchors[filepath.Clean(path)+"#"+anchor])
	}
}

func TestLinksLeadSomewhere(t *testing.T) {
	pages, link := textsOf(t, isPage), regexp.MustCompile(`\]\(([^):#]*)(?:#([^)]+))?\)`)
	exists := resolver(pages)
	for path, page := range pages {
		for _, match := range link.FindAllStringSubmatch(page, -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			if !exists(target, match[2]) {
				t.Errorf("%s: %s leads nowhere", path, match[0][1:])
			}
		}
	}
}

func TestPagesThatTheSourceNamesExist(t *testing.T) {
	source := regexp.MustCompile(`\.(go|ya?ml|mjs|ts|py|toml|html)$|^(scripts|\.ci)/[\w-]+$`)
	exists, mention := resolver(textsOf(t, isPage)), regexp.MustCompile(`\b(docs/[\w/-]+\.md)(?:#([\w-]+))?`)
	for path, text := range textsOf(t, source.MatchString) {
		for _, match := range mention.FindAllStringSubmatch(text, -1) {
			if !exists(match[1], match[2]) {
				t.Errorf("%s names %s, which does not exist", path, match[0])
			}
		}
	}
}

func TestManualStaysShort(t *testing.T) {
	const limit = 20_000
	words := 0
	for _, page := range textsOf(t, regexp.MustCompile(`^docs/[^/]+\.md$`).MatchString) {
		words += len(strings.Fields(page))
	}
	if words > limit {
		t.Errorf("the pages directly in docs have %d words, and may have %d", words, limit)
	}
}
