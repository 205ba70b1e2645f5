package conformtest_test

import (
	"context"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/conformtest"
)

// TestMuteAgent fails on purpose, in the child that TestFailureFailsItsSubtest starts.
func TestMuteAgent(t *testing.T) {
	baseline, isChild := os.LookupEnv("MUTE_AGENT_BASELINE")
	if !isChild {
		t.Skip("it runs as a child of TestFailureFailsItsSubtest")
	}
	mute := func(ctx context.Context, p runner.Process) int {
		p.Stdout = io.Discard
		return myAgent(ctx, p)
	}
	conformtest.Run(t, conformtest.Params{Params: runner.Params{Main: mute, Selectors: []string{"basics/two-turns"}}, Baseline: baseline})
}

func TestFailureFailsItsSubtest(t *testing.T) {
	known := filepath.Join(t.TempDir(), "baseline.yaml")
	entries := "version: 1\nfailures:\n- {scenario: basics/two-turns, rule: outcome/gives-answer}\n- {scenario: basics/two-turns, rule: expect/text}\n"
	if err := os.WriteFile(known, []byte(entries), 0o600); err != nil {
		t.Fatal(err)
	}
	for baseline, want := range map[string]string{"": "--- FAIL", known: "--- PASS"} {
		child := exec.Command(os.Args[0], "-test.run=^TestMuteAgent$", "-test.v")
		child.Env = append(os.Environ(), "MUTE_AGENT_BASELINE="+baseline)
		out, _ := child.CombinedOutput()
		for _, part := range []string{want + ": TestMuteAgent/basics/two-turns/anthropic", "outcome/gives-answer"} {
			if !strings.Contains(string(out), part) {
				t.Errorf("with the baseline %q, no %q in:\n%s", baseline, part, out)
			}
		}
	}
}

func TestExplorationShowsTheSmallestScenario(t *testing.T) {
	if os.Getenv("EXPLORE_A_WRONG_AGENT") != "" {
		wrong := func(ctx context.Context, p runner.Process) int { return 1 + myAgent(ctx, p) }
		conformtest.Explore(t, conformtest.Params{Params: runner.Params{Main: wrong}, FakeClock: true}, 1, 20)
		return
	}
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), "EXPLORE_A_WRONG_AGENT=1")
	out, _ := child.CombinedOutput()
	for _, part := range []string{"--- FAIL", "outcome/no-false-failure", "The smallest scenario", "version: 1", "prompt: do the task"} {
		if !strings.Contains(string(out), part) {
			t.Errorf("no %q in:\n%s", part, out)
		}
	}
}
