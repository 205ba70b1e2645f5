package main

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

// The first release wrote the files in testdata/version-1. Never write them again: users have such files.
func TestFilesOfVersion1Open(t *testing.T) {
	stored, _ := filepath.Abs("testdata/version-1")
	inEmptyProject(t, nil)
	if err := os.CopyFS(".", os.DirFS(stored)); err != nil {
		t.Fatal(err)
	}

	t.Run("scenario, launch file and baseline", func(t *testing.T) {
		run := []string{"run", "first.yaml", "failing.yaml", "--agent", "agent.yaml"}
		invoke(t, run...).want(exitFailed, "expect/stop", "1 passed, 1 failed")
		invoke(t, append(run, "--baseline", "baseline.yaml")...).want(exitHeld, "XFAIL failing")
	})

	t.Run("goldens", func(t *testing.T) {
		run := []string{"run", "first.yaml", "--agent", "agent.yaml", "--level", "exact", "--golden", "goldens"}
		invoke(t, run...).want(exitHeld, "PASS: 1 passed")
		writeScript(t, "first.yaml", strings.Replace(wantInFile(t, "first.yaml", "b: 3"), "b: 3", "b: 4", 1))
		invoke(t, run...).want(exitFailed, "golden/")
	})

	t.Run("transcript", func(t *testing.T) {
		invoke(t, "check", "transcript.json", "--strict").want(exitHeld, "PASS: 1 passed")
		invoke(t, "show", "transcript.json").want(exitHeld, "add 2 and 3", "tools/call add", "exit status 0", "2 + 3 = 5")
	})

	t.Run("cassette", func(t *testing.T) {
		invoke(t, "check", "cassette.yaml").want(exitHeld, "PASS: 1 passed")
		invoke(t, "replay", "cassette.yaml", "--strict", "--input", "input.json", "--", "mcpconform", "agent").want(exitHeld, " 0 missed, 0 unused")
	})

	t.Run("report", func(t *testing.T) {
		written := invoke(t, "report", "report.json", "--json", "-").want(exitFailed).stdout
		if diff := cmp.Diff(resultsIn(t, wantInFile(t, "report.json", "expect/stop")), resultsIn(t, written)); diff != "" {
			t.Errorf("the report changed as it was read and written:\n%s", diff)
		}
	})
}

func resultsIn(t *testing.T, report string) map[string]any {
	var file struct{ Results []map[string]any }
	if err := json.Unmarshal([]byte(report), &file); err != nil {
		t.Fatal(err)
	}
	byScenario := map[string]any{}
	for _, result := range file.Results {
		byScenario[result["scenario"].(string)] = result
	}
	return byScenario
}
