package schema

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/scenarios"
)

func launchPage(t *testing.T) string {
	keys := tables{source: readSource(t, "internal/launch"), tag: "yaml", titles: map[string]string{
		"launch.launchFile": "Launch file", "launch.outputRule": "Output rule", "launch.acpCommand": "ACP command",
		"launch.laterCommand": "Resume command", "launch.request": "HTTP request",
	}}
	return `
    version: 1
    command: ./my-agent
    args: ["--prompt={{.prompt}}"]
    providers: [anthropic]

Give such a file to a run with ` + "`--agent FILE`.\n" + keys.write("launch.launchFile")
}

func runInputPage(t *testing.T) string {
	code := readSource(t, "internal/runinput", "internal/launch", "scenarios")
	fields := tables{source: code, tag: "json", titles: map[string]string{"runinput.Input": "Run input"}}
	var page strings.Builder
	page.WriteString(`
    {"prompt": "add 2 and 3", "provider": "anthropic", "endpoint": "http://127.0.0.1:40311", "model": "claude-sonnet-5", "mcp": [{"name": "calc", "url": "http://127.0.0.1:40312/mcp"}]}
` + fields.write("runinput.Input"))

	page.WriteString("\n## Features\n\nDeclare them with `--features` or in a launch file. A scenario that needs another is skipped.\n\n")
	page.WriteString("| Feature | What the agent does |\n|---|---|\n")
	for _, feature := range code.literals("FeatureNames") {
		if feature[1] == "" {
			t.Errorf("the feature %s needs a comment on its line in scenarios.FeatureNames", feature[0])
		}
		fmt.Fprintf(&page, "| `%s` | %s |\n", feature[0], feature[1])
	}

	page.WriteString("\n## Environment\n\nThe variables of every API lead to the model stub and hold a fake key.\n\n")
	page.WriteString("| `provider` | Default model | `endpoint` | Base URL | Key | Also set |\n|---|---|---|---|---|---|\n")
	for _, provider := range registry.All() {
		v := provider.Traits()
		var settings []string
		for _, setting := range v.Settings {
			name, _, _ := strings.Cut(setting, "=")
			settings = append(settings, "`"+name+"`")
		}
		fmt.Fprintf(&page, "| `%s` | `%s` | `ORIGIN%s` | %s | %s | %s |\n",
			provider.Name(), v.DefaultModel, v.BasePath, codes(v.URLVars()), codes(v.KeyVars()), strings.Join(settings, ", "))
	}
	fmt.Fprintf(&page, "\n`HOME` is a scratch folder, and `MCPCONFORM_MCP_CONFIG` names a file that lists the servers under `mcpServers`. "+
		"Loopback is added to `NO_PROXY`. Of your own variables the agent gets the places of your toolchains' caches, those that you name "+
		"with `--env`, and these: %s.\n", codes(strings.Fields(code.literals("inherited")[0][0])))
	return page.String()
}

func reportPage(t *testing.T) string {
	code := readSource(t, "runner/report", "runner/xray")
	fields := tables{source: code, tag: "json", titles: map[string]string{
		"report.PeerPlace": "Place in another run", "report.EventKind": "Kind of event", "xray.Analysis": "Cache analysis",
		"xray.Status": "Cache status", "xray.HitRate": "Hit rate",
	}}
	baseline := tables{source: code, tag: "yaml", titles: map[string]string{"report.baselineFile": "Baseline", "report.listing": "Known failure"}}
	return `
    {"version": 1, "agent": "./my-agent", "results": [
      {"scenario": "paging/two-pages", "provider": "anthropic", "status": "fail", "durationMs": 41,
       "findings": [{"rule": "mcp/sends-session-id", "level": "must", "message": "...", "exchange": 4}]}]}

The fields of this report are always there. Most others are left out when they are empty, and a later release may add more.
` + "`xray --json` prints a [cache analysis](#cache-analysis). `show --json` prints `version`, `scenario`, `provider`, and lists of\n" +
		"[`events`](#event) and [`findings`](#finding). The keys of a [baseline](#baseline) come last.\n" +
		fields.write("report.Report") + baseline.write("report.baselineFile")
}

func refusalsPage() string {
	var page strings.Builder
	page.WriteString(`
    mcpconform explain provider/calls-answered

The model stub refuses a request where the real service is known to, with that service's error and, unless the table says
otherwise, status 400. That is a finding of level must. Where the evidence is thin, the stub answers, and the finding is a should.
A recording is judged by the same checks. Each rule's entry gives its evidence.
`)
	for _, provider := range registry.All() {
		fmt.Fprintf(&page, "\n## %s\n\n| Rule | Level | The request has |\n|---|---|---|\n", provider.Name())
		for _, info := range llm.Grounds() {
			level := map[bool]string{false: "must", true: "should"}[info.Disputed]
			if what := provider.Traits().Refuses[info.Ground]; what != "" {
				fmt.Fprintf(&page, "| [`provider/%s`](rules.md#provider%[1]s) | %s | %s |\n", info.Ground, level, cell(what))
			}
		}
	}
	return page.String()
}

func scenariosPage(t *testing.T) string {
	all, err := scenarios.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	var page strings.Builder
	page.WriteString(`
    mcpconform explain paging/two-pages

That command prints a scenario and its golden. The last column has the [features](run-input.md#features) that it needs or tests.
`)
	area := ""
	for _, s := range all {
		if path.Dir(s.ID) != area {
			area = path.Dir(s.ID)
			fmt.Fprintf(&page, "\n## %s\n\n| Scenario | What it tests | Needs |\n|---|---|---|\n", area)
		}
		about := strings.NewReplacer("<", "&lt;", "*", `\*`).Replace(strings.Join(strings.Fields(s.About), " "))
		fmt.Fprintf(&page, "| `%s` | %s | %s |\n", s.ID, cell(about), strings.Join(slices.Concat(s.Needs, s.Wants), ", "))
	}
	return page.String()
}
