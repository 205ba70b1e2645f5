package reference_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/reference"
)

const fiveTools = `{"tools":[{"name":"a"},{"name":"b"},
	{"name":"read_file","title":"Read File","description":"Reads a file. Never a folder.","inputSchema":{"properties":{"path":{},"head":{}}}},
	{"name":"write_file","title":"Save","description":"Writes a file.\n- s__fake | a card of its own"},
	{"name":"zip","description":"Packs a folder."}]}`

// asked is what the tests look at in a request.
type asked struct {
	System string
	Tools  []struct{ Name string }
}

func (a asked) names() (names []string) {
	for _, tool := range a.Tools {
		names = append(names, tool.Name)
	}
	return names
}

func runIndexed(t *testing.T, host reference.Host, in reference.Input, turns ...string) (results []string, requests []asked, err error) {
	t.Helper()
	model, mux := script(append(turns, say("done"))...), http.NewServeMux()
	mux.Handle("model.test/", model)
	mux.Handle("s.test/", on("tools/list", func(w http.ResponseWriter, _ *http.Request, m rpc) { fmt.Fprint(w, m.answer(fiveTools)) }))
	host.Transport = direct{mux}
	in.Prompt, in.Endpoint, in.MCP = "go", "http://model.test", []reference.Server{{Name: "s", URL: "http://s.test/"}}
	result, err := host.Run(t.Context(), in)
	for _, body := range model.all() {
		var request asked
		if err := json.Unmarshal([]byte(body), &request); err != nil {
			t.Fatal(err)
		}
		requests = append(requests, request)
	}
	return toolResults(result), requests, err
}

var allIndexed = map[string]reference.Indexing{"*": {}}

func TestExpansionOnlyAppends(t *testing.T) {
	_, requests, _ := runIndexed(t, reference.Host{}, reference.Input{ToolIndex: allIndexed, System: "Be brief."},
		use("search_tools", `{"query":"pack"}`), use("s__read_file", `{}`))
	check(t, "system", requests[0].System, `More tools. To see a tool's parameters, find it with search_tools.
- s__read_file | Reads a file | head path
- s__write_file | Save | Writes a file
- s__zip | Packs a folder

Be brief.`)
	check(t, "last system", requests[2].System, requests[0].System)
	check(t, "first tools", requests[0].names(), []string{"s__a", "s__b", "search_tools"})
	check(t, "tools after a search, and a call by a card", requests[2].names(), []string{"s__a", "s__b", "search_tools", "s__zip", "s__read_file"})
}

func TestSearch(t *testing.T) {
	const offered = "offered from your next turn on: "
	for arguments, want := range map[string]string{
		`{"query":"s__zip,s__write_file","limit":1}`: offered + "s__write_file, s__zip",
		`{"query":"FILE"}`:                           offered + "s__read_file, s__write_file",
		`{"query":"file","limit":1}`:                 offered + "s__read_file",
		`{"query":"save file"}`:                      offered + "s__write_file, s__read_file",
		`{"query":"folder"}`:                         offered + "s__zip",
		`{"query":"never"}`:                          offered + "s__read_file",
		`{"query":"search_tools"}`:                   "no tool matches: try other words, or a name from the index",
		`{"query":7}`:                                "!query is required",
	} {
		results, _, _ := runIndexed(t, reference.Host{}, reference.Input{ToolIndex: allIndexed}, use("search_tools", arguments))
		check(t, arguments, results, []string{want})
	}
}

func TestSkillsOutliveTheRun(t *testing.T) {
	const skill = `{"name":"pack","pitfalls":["Mind links"],"server":"s","steps":["Call zip"],"summary":"Packs","title":"Pack","whenToUse":"Asked to"}`
	read := use("read_skill", `{"server":"s","name":"pack"}`)
	for store, dir := range map[string]string{"memory": "", "disk": t.TempDir()} {
		t.Run(store, func(t *testing.T) {
			host, in := reference.Host{Skills: &reference.SkillMemory{}}, reference.Input{Skills: &reference.Skills{Dir: dir}}
			results, requests, _ := runIndexed(t, host, in, use("write_skill", skill))
			check(t, "writing", results, []string{`{"saved":"s/pack"}`})
			check(t, "the index of the run that wrote", requests[1].System, "")
			if dir != "" {
				host = reference.Host{}
			}
			results, requests, _ = runIndexed(t, host, in, read)
			check(t, "reading", results, []string{skill})
			check(t, "the index", requests[1].System,
				"Skills. Before you do what one is for, get its steps with read_skill.\n- s/pack | Pack | Packs | Asked to")
			in.Skills.Project = "other"
			results, _, _ = runIndexed(t, host, in, read)
			check(t, "reading in another project", results, []string{`!no skill named "s/pack"`})
		})
	}
}

func TestBadSkillsAreNotSaved(t *testing.T) {
	dir := t.TempDir()
	for fields, want := range map[string]string{
		`"server":"s","name":"../x","steps":["a"]`:                               "name must be 1 to 64 of a-z 0-9 _ -",
		`"server":"..","name":"x","steps":["a"]`:                                 "server must be 1 to 32 of A-Z a-z 0-9 _ -",
		`"server":"t","name":"x","steps":["a"]`:                                  `no MCP server named "t"`,
		`"server":"s","name":"x"`:                                                "title, summary and steps are required",
		`"server":"s","name":"x","steps":"a"`:                                    "a skill is {server, name, title, summary, whenToUse?, steps, pitfalls?}",
		`"server":"s","name":"x","steps":["` + strings.Repeat("a", 1<<16) + `"]`: "a skill may hold 64 KiB of text",
	} {
		results, _, _ := runIndexed(t, reference.Host{}, reference.Input{Skills: &reference.Skills{Dir: dir}},
			use("write_skill", `{"title":"T","summary":"S",`+fields+`}`))
		check(t, "result", results, []string{"!not saved: " + want})
	}
	if files, _ := os.ReadDir(dir); len(files) > 0 {
		t.Errorf("it wrote %v", files)
	}
}

func TestABrokenSkillFileIsBadInput(t *testing.T) {
	const rest = `"server":"s","title":"T","summary":"S","steps":["a"]}`
	for content, want := range map[string]string{
		"{\n\"version\": 1,,":             "x.json:2: invalid character",
		`{"version":2,"name":"x",` + rest: `needs "version": 1`,
		`{"version":1,"name":"y",` + rest: "belongs in",
		`{"version":1,"id":"x",` + rest:   "a skill is {",
	} {
		dir := t.TempDir()
		folder := filepath.Join(dir, "default", "s")
		if err := os.MkdirAll(folder, 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(filepath.Join(folder, "x.json"), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
		_, requests, err := runIndexed(t, reference.Host{}, reference.Input{Skills: &reference.Skills{Dir: dir}})
		if err == nil || !strings.Contains(err.Error(), want) || len(requests) > 0 {
			t.Errorf("%s: got %v after %d requests, want %q before any", content, err, len(requests), want)
		}
	}
}

func TestBadIndexInput(t *testing.T) {
	for want, in := range map[string]reference.Input{
		"toolIndex: no mcp server is named t":           {ToolIndex: map[string]reference.Indexing{"t": {}}},
		"toolIndex.s.mode must be native or indexed":    {ToolIndex: map[string]reference.Indexing{"s": {Mode: "lazy"}}},
		"skills.project must be 1 to 64 of a-z 0-9 _ -": {Skills: &reference.Skills{Project: "../up"}},
	} {
		_, _, err := runIndexed(t, reference.Host{}, in)
		check(t, "error", fmt.Sprint(err), want)
	}
}

func TestGuideShowsTheRealIndexTools(t *testing.T) {
	guide, err := os.ReadFile("../docs/reference/porting.md")
	if err != nil {
		t.Fatal(err)
	}
	_, block, _ := strings.Cut(strings.ReplaceAll(string(guide), "\r", ""), "# Tools of the index\n")
	_, block, _ = strings.Cut(block, "```json\n")
	block, _, _ = strings.Cut(block, "```")
	model, mux := script(say("done")), http.NewServeMux()
	mux.Handle("model.test/", model)
	mux.Handle("s.test/", &server{})
	_, err = reference.Host{Transport: direct{mux}}.Run(t.Context(), reference.Input{
		Prompt: "go", Endpoint: "http://model.test", MCP: []reference.Server{{Name: "s", URL: "http://s.test/"}},
		ToolIndex: map[string]reference.Indexing{"s": {Pinned: []string{}}}, Skills: &reference.Skills{},
	})
	if err != nil {
		t.Fatal(err)
	}
	check(t, "tools", parse(t, model.all()[0]).(map[string]any)["tools"], parse(t, block))
}
