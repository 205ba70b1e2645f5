package main

import (
	"encoding/json"
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/runner/report"
)

const ownScenario = `about: A tool on the second page is offered to the model and can be called.
servers:
  calc:
    pageSize: 1
    tools:
      sub: {result: "1"}
      add: {result: "5"}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
expect:
  stop: end_turn
`

func writeScript(t *testing.T, name, text string) {
	t.Helper()
	if err := os.WriteFile(name, []byte("#!/bin/sh\n"+text+"\n"), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestRunOwnScenario(t *testing.T) {
	inEmptyProject(t, map[string]string{
		"mine.yaml":  ownScenario,
		"slip.yaml":  strings.Replace(ownScenario, "pageSize", "pagesize", 1),
		"wrong.yaml": strings.Replace(ownScenario, "end_turn", "refusal", 1),
	})
	invoke(t, "run", "mine.yaml").want(exitHeld, "this judges the reference agent", "PASS: 5 passed")
	invoke(t, "run", "mine.yaml", "--", "mcpconform", "agent").want(exitHeld, "speaks anthropic", "PASS: 1 passed")
	invoke(t, "run", "slip.yaml").want(exitUnable, `slip.yaml:4: unknown key "pagesize"; did you mean "pageSize"?`)
	invoke(t, "run", "wrong.yaml", "mine.yaml", "--jobs", "1", "--fail-fast").want(exitFailed, "expect/stop", "9 of 10 not run")

	var r report.Report
	stdout := invoke(t, "run", "wrong.yaml", "--provider", "openai", "--json", "-").want(exitFailed).stdout
	if err := json.Unmarshal([]byte(stdout), &r); err != nil || len(r.Results) != 1 || r.Results[0].Findings[0].Rule != "expect/stop" {
		t.Errorf("stdout is not the report alone (error %v):\n%s", err, stdout)
	}
}

func TestRunRefusesWhatItCannotJudge(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the agents are Unix commands")
	}
	inEmptyProject(t, map[string]string{"needy.yaml": ownScenario + "needs: stream\n"})
	invoke(t, "run", "--", "true").want(exitUnable, "no request to the model", "command  true", "ANTHROPIC_BASE_URL")
	invoke(t, "run", "--", "no-such-agent").want(exitUnable, `cannot start "no-such-agent"`, "check its spelling")
	invoke(t, "run", "--timeout", "1ms", "--", "tail", "-f", os.DevNull).want(exitUnable, "no request in 1ms", "raise --timeout")
	invoke(t, "run", "--").want(exitUnable, "no command follows --")
	invoke(t, "run", "--agent", "codex", "--", "true").want(exitUnable, "given twice")
	invoke(t, "run", "--shard", "0/2").want(exitUnable, "as in 1/4")
	invoke(t, "run", "needy.yaml", "--", "mcpconform", "agent").want(exitUnable, "NOTHING JUDGED", "stream")
}

func TestListAndExplain(t *testing.T) {
	var listed []map[string]any
	stdout := invoke(t, "list", "basics/two-turns", "--json").want(exitHeld).stdout
	if err := json.Unmarshal([]byte(stdout), &listed); err != nil || listed[0]["id"] != "basics/two-turns" || listed[0]["needs"] == nil {
		t.Errorf("error %v in:\n%s", err, stdout)
	}
	invoke(t, "list", "stdio").want(exitHeld, "[needs stdio")
	invoke(t, "list", "--rules").want(exitHeld, "mcp/sends-session-id")
	invoke(t, "explain", "mcp/sends-session-id").want(exitHeld, "source", "fix")

	inEmptyProject(t, map[string]string{"copy.yaml": invoke(t, "explain", "paging/two-pages").want(exitHeld).stdout})
	invoke(t, "run", "copy.yaml").want(exitHeld)
}

func TestSummaryListsFewReasonsForSkips(t *testing.T) {
	var results []string
	for n := range 12 {
		results = append(results, fmt.Sprintf(`{"scenario": "a/s%d", "provider": "openai", "status": "skip", "reason": "reason %c"}`, n, 'A'+n))
	}
	results = append(results, `{"scenario": "a/good", "provider": "openai", "status": "pass"}`)
	inEmptyProject(t, map[string]string{"r.json": `{"version": 1, "agent": "a", "results": [` + strings.Join(results, ",") + "]}"})
	invoke(t, "report", "r.json").want(exitHeld, "and 4 more reasons")
	invoke(t, "report", "r.json", "-v").want(exitHeld, "reason L (1)")
}
