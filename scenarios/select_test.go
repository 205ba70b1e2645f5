package scenarios

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

func ids(all []*Scenario) string {
	var ids []string
	for _, s := range all {
		ids = append(ids, s.ID)
	}
	return strings.Join(ids, ",")
}

func filesOf(text string, names ...string) fstest.MapFS {
	files := fstest.MapFS{}
	for _, name := range names {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	return files
}

func TestSelect(t *testing.T) {
	built := newCatalog(filesOf(tidy, "paging/two.yaml", "paging/two-pages.yaml", "stdio/noise.yaml", "stdio-exit/crash.yaml", "tools/one.yaml"))
	root := t.TempDir()
	own := filesOf(secondPage, "work/my café/a b.yaml", "work/my café/deep/c.YML", "work/my café/_draft.yaml", "work/my café/.git/x.yaml",
		"work/my café/notes.txt", "work/tools/one.yaml", "work/stdio/main.go", "work/plain", "outside/d.yaml")
	if err := os.CopyFS(root, own); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(root, "work"))
	tests := []struct{ name, selectors, want, wantErr string }{
		{name: "id", selectors: "paging/two", want: "paging/two"},
		{name: "area beside a folder of other files", selectors: "stdio", want: "stdio/noise"},
		{name: "area with a slash", selectors: "paging/", want: "paging/two,paging/two-pages"},
		{name: "prefix", selectors: "std", want: "stdio-exit/crash,stdio/noise"},
		{name: "pattern", selectors: "*/*-*,tools/*", want: "paging/two-pages,tools/one"},
		{name: "in order, each once", selectors: "stdio,paging/two-pages,paging", want: "stdio/noise,paging/two-pages,paging/two"},
		{name: "folder", selectors: "my café", want: "my café/a b,my café/deep/c"},
		{name: "file twice", selectors: "./my café/a b.yaml," + filepath.Join(root, "work", "my café", "a b.yaml"), want: "my café/a b"},
		{name: "file without an extension", selectors: "plain", want: "plain"},
		{name: "outside", selectors: "../outside", want: "outside/d"},
		{name: "folder named as an area", selectors: "./tools", want: "tools/one"},
		{name: "ambiguous", selectors: "tools", wantErr: "write ./tools for the folder, or 'tools/*'"},
		{name: "same id", selectors: "./tools,tools/*", wantErr: `a built-in scenario have the same id "tools/one"`},
		{name: "misspelt id", selectors: "paging/two-pgaes", wantErr: `did you mean "paging/two-pages"?`},
		{name: "misspelt area", selectors: "pageing", wantErr: `did you mean "paging"?`},
		{name: "no area", selectors: "noise", wantErr: `did you mean "stdio/noise"?`},
		{name: "misspelt file", selectors: "tools/oen.yaml", wantErr: `one.yaml"?`},
		{name: "id with an extension", selectors: "paging/two.yaml", wantErr: `the built-in scenario is "paging/two"`},
		{name: "folder without scenarios", selectors: "./stdio", wantErr: "holds no .yaml or .yml file"},
		{name: "one of two matches nothing", selectors: "paging,zzz", wantErr: `matches "zzz"; expected one of: paging,`},
		{name: "empty", selectors: "", wantErr: "selects scenarios is empty"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got, err := built.selectAll(strings.Split(test.selectors, ","))
			if ids(got) != test.want || (err != nil) != (test.wantErr != "") || err != nil && !strings.Contains(err.Error(), test.wantErr) {
				t.Errorf("got %q, %v; want %q, %s", ids(got), err, test.want, test.wantErr)
			}
		})
	}
	if all, err := built.selectAll(nil); err != nil || len(all) != len(built) {
		t.Errorf("no selector: got %q, %v", ids(all), err)
	}
}

func TestLoadFS(t *testing.T) {
	files := filesOf(secondPage, "a/one.yaml", "two.yml")
	if all, err := LoadFS(files); err != nil || ids(all) != "a/one,two" {
		t.Errorf("got %q, %v", ids(all), err)
	}
	files["two.yaml"] = &fstest.MapFile{Data: []byte(tidy)}
	if _, err := LoadFS(files); err == nil || !strings.Contains(err.Error(), "two.yaml and two.yml have the same id") {
		t.Errorf("one id for two files: got %v", err)
	}
	_, err := LoadFS(filesOf("promt: p", "a.yaml", "b.yaml"))
	if err == nil || !strings.HasPrefix(err.Error(), "a.yaml:1: ") || !strings.Contains(err.Error(), "\nb.yaml:1: ") {
		t.Errorf("two bad files: got %v", err)
	}
}

func TestIDsStayInsideAFolder(t *testing.T) {
	for name, want := range map[string]string{"../../a.yaml": "a", "/srv/a.b.yml": "srv/a.b", "a/...yaml": "a/...yaml", "a/.yaml": "a/.yaml"} {
		if got := idOf(name); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func BenchmarkCatalogOf300(b *testing.B) {
	var names []string
	for i := range 300 {
		names = append(names, fmt.Sprintf("area%d/name%d.yaml", i%20, i))
	}
	files := filesOf(tidy, names...)
	for b.Loop() {
		if _, err := newCatalog(files).load(); err != nil {
			b.Fatal(err)
		}
	}
}
