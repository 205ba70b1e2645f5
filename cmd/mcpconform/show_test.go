package main

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/runner"
)

func wantInOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		if _, rest, found = strings.Cut(rest, part); !found {
			t.Fatalf("no %q, or not in its place, in:\n%s", part, text)
		}
	}
}

func TestShowTellsARunAlikeOnEveryAPI(t *testing.T) {
	inEmptyProject(t, map[string]string{"s.yaml": `
servers: {calc: {answer: sse, tools: {add: {result: "five\e[2J", before: [ping]}}}}
prompt: add them
input: {stream: true}
model:
  - {say: Let me add., call: {tool: calc/add, args: {a: 2}}, faults: [{status: 503, retryAfter: 1ms, retryAfterAs: ms}]}
  - say: It is five.`})
	invoke(t, "run", "s.yaml", "--out", "out").want(exitHeld)
	for _, provider := range registry.Names() {
		file := "out/s/" + provider + ".json"
		got := invoke(t, "show", file).want(exitHeld).stdout
		wantInOrder(t, got, "user → agent", "add them", "tools/list", "tools: add", "step 1", "503", "[scripted: status 503]", "attempt 2", "Let me add.",
			`tools/call add, id 3: {"a":2}`, "calc → agent   ping", "result of ping", `five\x1b[2J`, "step 2", "as in exchange", "+ #3 user result", "It is five.", "exit status 0")
		if strings.Count(got, "Let me add.") != 1 || strings.ContainsRune(got, '\x1b') {
			t.Errorf("the history is repeated, or an escape is live:\n%s", got)
		}
		last := gjson.Get(invoke(t, "show", file, "--json").stdout, `events.#(kind=="request")#.exchange|@reverse|0`).Raw
		invoke(t, "show", file, "--exchange", last).want(exitHeld, "POST http", "#1 user: add them", "Let me add.", "tool calc__add")
		invoke(t, "show", file, "--exchange", last, "--raw").want(exitHeld, "body: {", "Let me add.")
		if diff := invoke(t, "show", file, "--exchange", last, "--diff").want(exitHeld, "+ #2 assistant: Let me add.").stdout; strings.Contains(diff, "add them") {
			t.Errorf("the diff repeats the prompt:\n%s", diff)
		}
	}
	for args, wantErr := range map[string]string{
		"--exchange 99": "has no exchange 99", "--exchange 0": "counted from 1", "--diff": "need --exchange", "--exchange 1 --diff": "is no request for the model",
	} {
		invoke(t, append([]string{"show", "out/s/openai.json"}, strings.Fields(args)...)...).want(exitUnable, wantErr)
	}
}

func TestFailurePrintsAShowCommandThatWorks(t *testing.T) {
	inEmptyProject(t, map[string]string{"my cases.yaml": `
advice: Take the refusal in your stride.
prompt: hi
model: [{say: never, faults: [{status: 400, always: true, message: not today}]}]
expect: {stop: end_turn}`})
	for _, flags := range [][]string{nil, {"--out", "it's here"}} {
		got := invoke(t, append([]string{"run", "my cases.yaml", "--provider", "openai"}, flags...)...).want(exitFailed).stdout
		wantInOrder(t, got, "must expect/stop", "error     inference: HTTP 400: not today", "exchange 1, POST", "the last thing", "fix       Take the refusal in your stride.")
		args, err := shellquote.Split(regexp.MustCompile(`show +mcpconform (.*)`).FindStringSubmatch(got)[1])
		if err != nil {
			t.Fatal(err)
		}
		invoke(t, args...).want(exitHeld, "Exchange 1", "400 Bad Request", "must expect/stop")
	}
}

func TestCacheKeepsTheLatestRunsAlone(t *testing.T) {
	inEmptyProject(t, nil)
	t.Setenv("HOME", t.TempDir())
	t.Setenv("LocalAppData", t.TempDir())
	root := filepath.Dir(newKeptFolder())
	for n := range keptRuns + 2 {
		if err := os.Mkdir(filepath.Join(root, fmt.Sprintf("202001%02d-120000.000", n+1)), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.Mkdir(filepath.Join(root, "1 of mine"), 0o700); err != nil {
		t.Fatal(err)
	}
	invoke(t, "run", "basics/two-turns").want(exitHeld)
	if left, _ := os.ReadDir(root); len(left) != keptRuns+1 || left[0].Name() != "1 of mine" || left[1].Name() != "20200103-120000.000" {
		t.Errorf("left: %v", left)
	}
}

func TestExpectationsOfOneKindShowEachAtItsExchange(t *testing.T) {
	inEmptyProject(t, map[string]string{"s.yaml": `
servers: {calc: {tools: {add: five}}}
prompt: add them
model: [{call: calc/add}, {say: done}]
expect: {sees: [{text: apples, step: 1}, {text: pears, step: 2}]}`})
	invoke(t, "run", "s.yaml", "--provider", "openai", "--out", "out").want(exitFailed)
	got := invoke(t, "show", "out/s/openai.json").stdout
	if wantInOrder(t, got, "step 1:", "`apples`", "step 2:", "`pears`"); strings.Count(got, "must expect/sees") != 2 {
		t.Errorf("want each finding once:\n%s", got)
	}
}

func TestShowKeepsTheWaiversOfTheRun(t *testing.T) {
	inEmptyProject(t, nil)
	const rule = "outcome/no-false-success"
	idle := func(context.Context, runner.Process) int { return 0 }
	for level, waive := range map[string][]string{"must": nil, "note": {rule}} {
		p := runner.Params{Main: idle, InMemory: true, SkipPreflight: true, Selectors: []string{"basics/no-call"}, Providers: []string{"openai"}, Out: level, Waive: waive}
		suite, err := runner.Prepare(t.Context(), p)
		if err != nil {
			t.Fatal(err)
		}
		suite.Play(t.Context(), suite.Cases()[0])
		invoke(t, "show", level+"/basics/no-call/openai.json").want(exitHeld, level+" "+rule)
	}
}
