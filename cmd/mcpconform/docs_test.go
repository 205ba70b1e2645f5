package main

import (
	"os"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"
)

// pages returns the text of the README and the docs, by absolute path.
func pages(t *testing.T) map[string]string {
	root, _ := filepath.Abs("../..")
	paths, _ := filepath.Glob(filepath.Join(root, "docs", "*.md"))
	reference, _ := filepath.Glob(filepath.Join(root, "docs", "reference", "*.md"))
	all := map[string]string{}
	for _, path := range append(slices.Concat(paths, reference), filepath.Join(root, "README.md")) {
		all[path] = strings.ReplaceAll(wantInFile(t, path, "# "), "\r\n", "\n")
	}
	return all
}

func codeBlocks(page, language string) (blocks []string) {
	for _, match := range regexp.MustCompile("(?ms)^```"+language+"\n(.*?)^```").FindAllStringSubmatch(page, -1) {
		blocks = append(blocks, match[1])
	}
	return blocks
}

// commandsOf returns the arguments of each mcpconform command in a page's shell blocks, less those that show syntax.
func commandsOf(t *testing.T, page string) (commands [][]string) {
	shellTail := regexp.MustCompile(`\s+(#|&$|[>|] ).*`)
	for line := range strings.Lines(strings.ReplaceAll(strings.Join(codeBlocks(page, "sh"), ""), "\\\n", "")) {
		line, isCommand := strings.CutPrefix(strings.TrimSpace(line), "mcpconform ")
		if !isCommand || strings.Contains(line, "...]") {
			continue
		}
		args, err := shellquote.Split(shellTail.ReplaceAllString(line, ""))
		if err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		commands = append(commands, args)
	}
	return commands
}

func TestDocumentedCommandsParse(t *testing.T) {
	for path, page := range pages(t) {
		for _, args := range commandsOf(t, page) {
			cmd, rest, err := newRootCommand().Find(args)
			if err == nil {
				err = cmd.ParseFlags(rest)
			}
			if err == nil {
				err = cmd.ValidateArgs(cmd.Flags().Args())
			}
			if err != nil {
				t.Errorf("%s: %q: %v", filepath.Base(path), args, err)
			}
		}
	}
}

// needsTheWorld matches what a test cannot run as written: real agents and services, files of the reader's, and servers
// that run until they are stopped. Those commands have tests of their own, against stubs.
var needsTheWorld = regexp.MustCompile(`^(agent|probe|record|replay|serve|stub) |codex|gemini-cli|examples/|weather\.yaml|before\.yaml|mine\.yaml`)

// TestDocumentedCommandsRun runs each page's commands in order, in one folder, with the reference as the reader's agent.
func TestDocumentedCommandsRun(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the agent is a shell script")
	}
	all := pages(t)
	scenario := codeBlocks(wantInFile(t, "../../docs/scenarios.md", "mine/second-page.yaml"), "yaml")[0]
	for path, page := range all {
		commands := slices.DeleteFunc(commandsOf(t, page), func(args []string) bool { return needsTheWorld.MatchString(strings.Join(args, " ")) })
		if len(commands) == 0 || filepath.Base(path) == "tutorial.md" { // which has a test of its own
			continue
		}
		t.Run(filepath.Base(path), func(t *testing.T) {
			inEmptyProject(t, nil)
			for _, name := range []string{"my-agent", "agent", "node"} {
				writeScript(t, name, "exec mcpconform agent")
			}
			here, _ := os.Getwd()
			t.Setenv("PATH", here+string(os.PathListSeparator)+os.Getenv("PATH"))
			if err := os.Mkdir("mine", 0o700); err != nil {
				t.Fatal(err)
			}
			writeScript(t, "mine/second-page.yaml", scenario)
			for _, args := range commands {
				invoke(t, shortened(args)...).want(exitHeld)
			}
		})
	}
}

// shortened makes a long run short, and has it leave the report that a later command may read.
func shortened(args []string) []string {
	if at := slices.Index(args, "--runs"); at >= 0 {
		return slices.Replace(args, at+1, at+2, "1")
	}
	if args[0] != "run" {
		return args
	}
	if args[1] == "*/*" || args[1] == "basics" {
		args = slices.Delete(args, 1, 2)
	}
	return slices.Insert(args, 1, "basics/two-turns", "--json", "report.json")
}

func TestDocumentedScenariosPass(t *testing.T) {
	var examples []string
	for _, page := range pages(t) {
		examples = append(examples, codeBlocks(page, "yaml")...)
	}
	examples = slices.DeleteFunc(examples, func(text string) bool { return !strings.HasPrefix(text, "about:") || strings.Contains(text, "real:") })
	if len(examples) == 0 {
		t.Fatal("the docs have no scenario")
	}
	for _, text := range examples {
		inEmptyProject(t, map[string]string{"example.yaml": strings.ReplaceAll(text, "retryAfter: 1s", "retryAfter: 1ms")})
		invoke(t, "run", "example.yaml", "--strict").want(exitHeld, "5 passed")
	}
}
