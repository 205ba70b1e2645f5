package main

import (
	"os"
	"testing"

	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

func TestInitWritesFilesThatLoad(t *testing.T) {
	inEmptyProject(t, nil)
	invoke(t, "init", "--", "./bin/my agent", "{{.x}}", `a"b`).want(exitHeld, "wrote conformance/agent.yaml", "mcpconform run ")
	wantInFile(t, "conformance/agent.yaml", `command: ["../bin/my agent", "{{\"{{\"}}.x}}", "a\"b"]`)
	if _, err := report.LoadBaseline("conformance/baseline.yaml"); err != nil {
		t.Error(err)
	}
	builtin, err := scenarios.Builtin()
	if err != nil {
		t.Fatal(err)
	}
	selected, err := scenarios.Select([]string{"*/*", "conformance/scenarios"})
	if err != nil || len(selected) != len(builtin)+1 {
		t.Errorf("the workflow selects %d scenarios (error %v), want the %d built in and one more", len(selected), err, len(builtin))
	}
}

func TestInitNeverOverwrites(t *testing.T) {
	inEmptyProject(t, nil)
	invoke(t, "init", "--", "first").want(exitHeld)
	if err := os.Remove("conformance/baseline.yaml"); err != nil {
		t.Fatal(err)
	}
	invoke(t, "init", "--", "second").want(exitHeld, "kept  conformance/agent.yaml", "wrote conformance/baseline.yaml")
	wantInFile(t, "conformance/agent.yaml", `["first"]`)
	invoke(t, "init", "folder").want(exitUnable, "goes after --")
}
