package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
)

func optionalProgram(t *testing.T, name string) string {
	path, err := exec.LookPath(name)
	if err != nil {
		t.Skipf("%s is not installed", name)
	}
	return path
}

func TestActionAndWorkflowsPassActionlint(t *testing.T) {
	actionlint := optionalProgram(t, "actionlint")
	action := wantInFile(t, "../../action.yml", "using: composite")
	workflows := regexp.MustCompile("(?s)```yaml\n(name: .*?)```").FindAllStringSubmatch(wantInFile(t, "../../docs/ci.md", "matrix:"), -1)
	inEmptyProject(t, map[string]string{"action.yml": action})
	invoke(t, "init").want(exitHeld)

	texts := []string{wantInFile(t, ".github/workflows/mcpconform.yml", "mcpconform/mcpconform@")}
	for _, match := range workflows {
		texts = append(texts, match[1])
	}
	// actionlint reads no steps of an action, so they are given to it as those of a workflow.
	inputs := action[strings.Index(action, "inputs:\n"):strings.Index(action, "outputs:\n")]
	inputs = strings.ReplaceAll(inputs, "    default:", "    type: string\n    default:")
	_, steps, _ := strings.Cut(action, "using: composite\n")
	texts = append(texts, "on:\n  workflow_call:\n    "+strings.ReplaceAll(inputs, "\n", "\n    ")+
		"\njobs:\n  action:\n    runs-on: ubuntu-latest\n    "+strings.ReplaceAll(steps[2:], "\n", "\n  "))
	for i, text := range texts {
		// With the action at a local path, actionlint checks its metadata and the inputs that it is given.
		text = regexp.MustCompile(`mcpconform/mcpconform@\S+`).ReplaceAllString(text, "./")
		if err := atomicfile.Write(fmt.Sprintf(".github/workflows/%d.yml", i), []byte(text)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Mkdir(".git", 0o700); err != nil {
		t.Fatal(err)
	}
	if out, err := exec.Command(actionlint).CombinedOutput(); err != nil {
		t.Errorf("%v:\n%s", err, out)
	}
}

func TestActionPassesArgumentsAsWritten(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the stand-in for mcpconform is a shell script")
	}
	bash := optionalProgram(t, "bash")
	script, err := filepath.Abs("../../scripts/action")
	if err != nil {
		t.Fatal(err)
	}
	inEmptyProject(t, map[string]string{"mcpconform": "#!/bin/sh\nprintf '<%s>' \"$@\"\n"})
	here, _ := os.Getwd()
	for _, err := range []error{os.Chmod("mcpconform", 0o700), atomicfile.Write("parts/a b/report.json", nil)} {
		if err != nil {
			t.Fatal(err)
		}
	}
	const reports = "<--json><r/report.json><--html><r/report.html><--junit><r/junit.xml>"
	for _, tc := range []struct{ args, parts, want string }{
		{"'*/*' * --strict\n-- \"my agent\" $HOME", "", "<run>" + reports + "<*/*><*><--strict><--><my agent><$HOME>"},
		{"", "parts", "<report><parts/a b/report.json>" + reports},
		{"", "none", "no artifact"},
		{"'open", "", "quote that is not closed"},
	} {
		cmd := exec.Command(bash, script)
		cmd.Env = append(os.Environ(), "PATH="+here+":"+os.Getenv("PATH"), "REPORTS=r", "ARGS="+tc.args, "PARTS="+tc.parts)
		out, err := cmd.CombinedOutput()
		if !strings.Contains(string(out), tc.want) || (err == nil) != strings.HasPrefix(tc.want, "<") {
			t.Errorf("%q: got %s (error %v), want %s", tc.args, out, err, tc.want)
		}
	}
}
