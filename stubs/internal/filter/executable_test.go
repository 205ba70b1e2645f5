//go:build unix

package filter

import (
	"encoding/json"
	"log"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/typedtool/tooltest"
)

// script answers the event load with manifest, and does rest for any other, which is in $event.
func script(manifest, rest string) string {
	return "#!/bin/sh\nread -r event\ncase $event in *'\"on\":\"load\"'*) echo '" + manifest + "'; exit;; esac\n" + rest + "\n"
}

func folderOf(t *testing.T, files map[string]string) string {
	folder := t.TempDir()
	for name, content := range files {
		mode := os.FileMode(0o700)
		if strings.HasSuffix(name, ".md") {
			mode = 0o600
		}
		if err := os.WriteFile(filepath.Join(folder, name), []byte(content), mode); err != nil {
			t.Fatal(err)
		}
	}
	return folder
}

func load(t *testing.T, folder string, timeout time.Duration) ([]Extension, *log.Logger, *strings.Builder) {
	logged := new(strings.Builder)
	logger := log.New(logged, "", 0)
	extensions, err := Load(t.Context(), folder, timeout, logger)
	if err != nil {
		t.Fatal(err)
	}
	return extensions, logger, logged
}

func TestExecutablesRunInOrderDespiteTheirNeighbours(t *testing.T) {
	const onCalls = `{"on":["call"]}`
	t.Chdir(folderOf(t, map[string]string{
		"10-first":    script(onCalls, `echo '{"data":{"first":true}}'`),
		"20-crashes":  script(onCalls, "echo 'out of disk' >&2; exit 3"),
		"30-no-load":  "#!/bin/sh\nexit 1\n",
		"31-silent":   "#!/bin/sh\n",
		"32-notes.md": "not a program",
		".hidden":     "#!/bin/sh\nexit 1\n",
		"40-babbles":  script(onCalls, "echo hello"),
		"41-misspelt": script(onCalls, `echo '{"blok":"x"}'`),
		"50-passes":   script(onCalls, ""),
		"51-null":     script(onCalls, `echo '{"data":null}'`),
		"60-echoes":   script(onCalls, `printf '{"data":%s}' "$event"`),
	}))
	extensions, logger, logged := load(t, ".", time.Minute)
	chain := NewChain(&scenarios.Server{Name: "s", FilterTimeout: time.Minute}, extensions, logger)
	const want = `{"version":1,"on":"call","server":"s","tool":"add","data":{"first":true}}`
	if got := outcome(chain.Call(t.Context(), "add", json.RawMessage("{\n}"))); got != want {
		t.Errorf("got %s, want %s", got, want)
	}
	wantLog(t, logged.String(), "30-no-load is skipped: exit status 1", "31-silent is skipped: it answered load with neither", "32-notes.md is skipped",
		`20-crashes is passed over on the call of s/add: exit status 3, with "out of disk"`, "which is not one JSON object", `unknown field "blok"`)
}

func TestExecutableThatHangs(t *testing.T) {
	_, _, logged := load(t, folderOf(t, map[string]string{"stuck": "#!/bin/sh\nsleep 600\n"}), 50*time.Millisecond)
	wantLog(t, logged.String(), "stuck is skipped: it did not answer in 50ms")

	extensions, logger, logged := load(t, folderOf(t, map[string]string{"stuck": script(`{"on":["call"]}`, "sleep 600")}), time.Minute)
	chain := NewChain(&scenarios.Server{Name: "s", FilterTimeout: 50 * time.Millisecond}, extensions, logger)
	if got := outcome(chain.Call(t.Context(), "add", json.RawMessage("{}"))); got != "{}" {
		t.Error(got)
	}
	wantLog(t, logged.String(), "stuck is passed over on the call of s/add: it did not answer in 50ms")
}

func TestExecutableAddsTools(t *testing.T) {
	extensions, _, _ := load(t, folderOf(t, map[string]string{"tools": script(`{"tools":[{"name":"greet"},{"name":"count"},{"name":"crash"}]}`,
		`case $event in *greet*) echo '{"text":"hello"}';; *count*) echo '{"structured":{"n":9007199254740993}}';; *) exit 1;; esac`)}), time.Minute)
	tools := tooltest.Tools(extensions[0].Tools)
	tools.Want(t, "greet", `{}`, "hello")
	tools.Want(t, "count", `{}`, `{"n":9007199254740993}`)
	tools.Want(t, "crash", `{}`, "error: the tool crash failed: exit status 1…")
}
