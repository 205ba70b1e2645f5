package launch

import (
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
)

func TestLoop(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the agent is a shell script")
	}
	loop := Command([]string{"sh", "-c", `n=0
		while read -r line; do n=$((n+1)); case $line in
			*refuse*) echo '{"error":"no"}';;
			*fail*) echo '{"stop":"error"}';;
			*die*) echo dying; exit 3;;
			*) echo a log; printf '{"stop":"end_turn","text":"%s"}\r\n' $n;;
		esac; done`}).Loop()
	defer loop.Close()
	for _, want := range []struct {
		prompt, answer string
		code           int
		reused         bool
	}{{"hi", "1", 0, true}, {"refuse", `{"error":"no"}`, 2, true}, {"fail", "", 1, true}, {"hi", "4", 0, true}, {"die", "dying", 3, false}} {
		exit, err := loop.Run(t.Context(), Job{Input: []byte(`{"prompt":"` + want.prompt + `"}`)})
		if err != nil {
			t.Fatal(err)
		}
		if exit.Answer != want.answer || exit.Code != want.code || exit.Reused != want.reused || loop.Over() == want.reused {
			t.Errorf("want %+v, got %+v", want, exit)
		}
	}
}

func TestWhatCannotBeReused(t *testing.T) {
	for keys, want := range map[string]string{
		`args: ["{{.dir}}/a", "{{.mcpConfig}}", "{{.home}}"]`: "",
		`files: {config.json: "{{.endpoint}}"}`:               "",
		`args: ["{{.prompt}}"]`:                               "cannot hold a field",
		`args: [{each: mcp, args: ["{{.server.url}}"]}]`:      "cannot hold a field",
		`env: {URL: "{{.endpoint}}"}`:                         "cannot hold a field",
		`stdin: "{{.prompt}}"`:                                "stdin, output or http",
		`protocol: acp`:                                       "ACP",
	} {
		path := filepath.Join(t.TempDir(), "agent.yaml")
		if err := os.WriteFile(path, []byte("version: 1\nreuse: true\ncommand: agent\n"+keys), 0o600); err != nil {
			t.Fatal(err)
		}
		_, err := Load(path)
		if (err == nil) != (want == "") || err != nil && (!strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), "agent.yaml:2")) {
			t.Errorf("%s: want %q at line 2, got %v", keys, want, err)
		}
	}
}
