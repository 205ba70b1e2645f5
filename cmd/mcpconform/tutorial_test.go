package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

// TestTutorial follows the page: it runs each command, makes each change, and looks for each line of output.
func TestTutorial(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the page's commands are for a Unix shell")
	}
	root, _ := filepath.Abs("../..")
	page := wantInFile(t, root+"/docs/tutorial.md", "# ")
	source := wantInFile(t, root+"/examples/minimal-agent/main.go", "package main")
	if lines := strings.Count(source, "\n"); lines >= 200 {
		t.Errorf("the minimal agent has %d lines, and the page says under 200", lines)
	}
	environ := os.Environ() // with the user's build cache, which the next line moves
	inEmptyProject(t, nil)
	here, _ := os.Getwd()

	var last invocation
	changes := 0
	for _, block := range regexp.MustCompile("(?ms)^```(\\w+)\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		switch whole, language, text := block[0], block[1], block[2]; language {
		case "diff":
			before := regexp.MustCompile(`(?m)^(\+.*\n|[ -])`).ReplaceAllString(text, "")
			after := regexp.MustCompile(`(?m)^(-.*\n|[ +])`).ReplaceAllString(text, "")
			if strings.Count(source, before) != 1 {
				t.Fatalf("the agent has no one place for\n%s", text)
			}
			source = strings.Replace(source, before, after, 1)
			changes++
		case "sh":
			if strings.HasPrefix(text, "go build -o my-agent ./examples/minimal-agent\n") {
				if err := os.WriteFile("main.go", []byte(source), 0o600); err != nil {
					t.Fatal(err)
				}
				build := exec.Command("go", "build", "-C", root, "-ldflags=-w", "-o", here+"/my-agent", here+"/main.go")
				build.Env = environ
				if out, err := build.CombinedOutput(); err != nil {
					t.Fatalf("%v\n%s", err, out)
				}
			}
			for _, args := range commandsOf(t, whole) {
				last = invoke(t, args...)
			}
		case "text":
			for line := range strings.Lines(text) {
				if line = strings.TrimSuffix(strings.TrimSpace(line), "..."); !strings.Contains(last.stdout, line) {
					t.Fatalf("the page shows %q, but the output is\n%s%s", line, last.stdout, last.stderr)
				}
			}
		}
	}
	last.want(exitHeld)
	if changes != 3 {
		t.Errorf("the page made %d changes, want 3", changes)
	}
}
