package mcpconfig

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

// inProject writes files under ROOT, and works in ROOT/work with ROOT/home as the home. It returns the first file.
func inProject(t *testing.T, files ...string) (root, path string) {
	root = t.TempDir()
	for i := 0; i < len(files); i += 2 {
		name := filepath.Join(root, files[i])
		text := strings.ReplaceAll(files[i+1], "ROOT", filepath.ToSlash(root))
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(text), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.MkdirAll(filepath.Join(root, "work"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(root, "work"))
	home := filepath.Join(root, "home")
	for name, value := range map[string]string{
		"HOME": home, "USERPROFILE": home, "PAT": `se"cret${HOST}`, "HOST": "h.test", "BLANK": "", "CLAUDE_PROJECT_DIR": "", "MCPCONFORM_INPUT_DB_KEY": "typed",
	} {
		t.Setenv(name, value)
	}
	return root, filepath.Join(root, files[0])
}

func describe(s Server) string {
	words := []string{s.Name + ":", s.Transport, s.URL}
	if s.Err != nil {
		words = append(words, "ERROR")
	}
	if s.Command != "" {
		words = append(words, strings.Join(append([]string{s.Command}, s.Args...), "|"))
	}
	for _, settings := range []map[string]string{s.Headers, s.Env} {
		for _, name := range slices.Sorted(maps.Keys(settings)) {
			words = append(words, name+"="+settings[name])
		}
	}
	if s.Cwd != "" {
		words = append(words, "in", s.Cwd)
	}
	if !s.Offers("wipe") && s.Offers("read") {
		words = append(words, "without wipe")
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func TestEachProductsFile(t *testing.T) {
	for product, test := range map[string]struct{ files, want []string }{
		"Claude Desktop": {
			[]string{"home/Library/claude_desktop_config.json", `{"globalShortcut": "", "mcpServers": {
				"b": {"command": "npx", "args": ["mcp-remote", "Authorization:${AUTH}"], "env": {"AUTH": "pa$HOST"}},
				"a": {"command": "sh", "args": ["-c", "echo $HOST ${f%.txt} ${1}", ""]}}}`},
			[]string{"a: sh|-c|echo $HOST ${f%.txt} ${1}|", "b: npx|mcp-remote|Authorization:${AUTH} AUTH=pa$HOST"},
		},
		"Claude Code": {
			[]string{"app/.mcp.json", `{"mcpServers": {
				"a": {"type": "sse", "url": "${BASE:-https://d.test}/${HOST:-x}${BLANK:-y}", "headers": {"authorization": "Bearer ${PAT}"}},
				"b": {"command": "${CLAUDE_PROJECT_DIR}/run"}, "c": {"type": "ws", "url": "wss://h.test"}}}`},
			[]string{`a: sse https://d.test/h.test Authorization=Bearer se"cret${HOST}`, "b: ROOT/app/run in ROOT/app", "c: ERROR"},
		},
		"Claude Code, the user's": {
			[]string{"home/.claude.json", `{"mcpServers": {"a": {"command": "user"}, "b": {"command": "user"}, "off": {"command": "user"}}, "projects": {
				"ROOT/work": {"mcpServers": {"a": {"command": "local"}}, "disabledMcpServers": ["off"]}, "ROOT/other": {"mcpServers": {"c": {"command": "x"}}}}}`},
			[]string{"a: local", "b: user"},
		},
		"Claude Code, a plugin's": {
			[]string{"work/.mcp.json", `{"a": {"command": "x", "env": {"K": "$HOST"}}}`}, []string{"a: x K=h.test"},
		},
		"Cursor": {
			[]string{"app/.cursor/mcp.json", `{"mcpServers": {
				"a": {"command": "npx -y 'my server' ${workspaceFolderBasename}", "envFile": ".env", "env": {"B": "${userHome}${/}b"}},
				"b": {"url": "https://${env:HOST}", "type": "streamable-http"}, "c": {"command": "/My Tools/c", "cwd": "~"}}}`,
				"app/.env", "\ufeff# keys\r\nexport A='1 2'\r\nB=lost\r\n"},
			[]string{"a: npx|-y|my server|app A=1 2 B=ROOT/home/b in ROOT/app", "b: http https://h.test", "c: /My Tools/c in ROOT/home"},
		},
		"Cursor, the user's": {
			[]string{"home/.cursor/mcp.json", `{"mcpServers": {"a": {"command": "x", "args": ["${workspaceFolder}"]}}}`}, []string{"a: x|ROOT/work"},
		},
		"VS Code": {
			[]string{"app/.vscode/mcp.json", `/* ours */ {"inputs": [{"id": "db-key"}, {"id": "zone", "default": "eu"}], "servers": {
				"io.example/My DB (v2)": {"type": "stdio", "command": "db", "args": ["~/x", 7, "http://a//b",], "cwd": "sub", // the new one
					"env": {"K": "${input:db-key}", "Z": "${input:zone}", "PORT": 8080, "ON": true, "GONE": null}},},}`},
			[]string{"io.example/My DB (v2): db|ROOT/home/x|7|http://a//b K=typed ON=true PORT=8080 Z=eu in ROOT/app/sub"},
		},
		"VS Code, settings": {
			[]string{"work/.vscode/settings.json", `{"mcp": {"servers": {"a": {"command": "x", "args": ["$HOST"]}}}}`}, []string{"a: x|$HOST"},
		},
		"Windsurf": {
			[]string{"home/.codeium/windsurf/mcp_config.json", `{"mcpServers": {"off": {"command": "${UNSET}", "disabled": true},
				"a": {"serverUrl": "https://h.test", "headers": {"K": "${file:~/key}"}, "disabledTools": ["wipe"]}}}`, "home/key", "k1\n"},
			[]string{"a: https://h.test K=k1 without wipe"},
		},
		"Gemini CLI": {
			[]string{"work/.gemini/settings.json", `{"mcp": {"allowed": ["a", "b", "c"], "excluded": ["c"]}, "mcpServers": {
				"a": {"httpUrl": "https://$HOST/mcp", "url": "https://old.test", "includeTools": ["read"]},
				"b": {"command": "x", "args": ["--at=$HOST", "$f"], "trust": true}, "c": {"command": "x"}, "d": {"command": "x"}}}`},
			[]string{"a: http https://h.test/mcp without wipe", "b: x|--at=h.test|$f"},
		},
		"opencode": {
			[]string{"app/opencode.jsonc", `{"provider": {"k": "{env:UNSET}"}, "mcp": {"off": {"enabled": false},
				"servers": {"type": "local", "command": ["bun", "x", "${HOST}"], "environment": {"K": "{file:./key}"}},
				"r": {"type": "remote", "url": "https://{env:HOST}", "oauth": false}}}`, "app/key", "k1\n"},
			[]string{"r: https://h.test", "servers: bun|x|${HOST} K=k1 in ROOT/app"},
		},
		"Codex": {
			[]string{"home/.codex/config.toml", `model = "m" # the new one
[mcp_servers."My Docs"]
url = "https://h.test"
bearer_token_env_var = "HOST"
http_headers = { X-A = "1" }
env_http_headers = { X-B = "HOST", X-C = "UNSET" }
disabled_tools = ["wipe"]
[mcp_servers.a]
command = 'sh'
args = ["-c", "echo ${HOST} <&0"]
env_vars = ["HOST", "UNSET", { name = "BLANK" }]
[mcp_servers.a.env]
K = "v"
[mcp_servers.off]
enabled = false
`},
			[]string{"My Docs: http https://h.test Authorization=Bearer h.test X-A=1 X-B=h.test without wipe", "a: sh|-c|echo ${HOST} <&0 BLANK= HOST=h.test K=v"},
		},
	} {
		t.Run(product, func(t *testing.T) {
			root, path := inProject(t, test.files...)
			servers, err := Read(path)
			var got []string
			for _, s := range servers {
				got = append(got, filepath.ToSlash(strings.ReplaceAll(describe(s), root, "ROOT")))
			}
			if err != nil || !slices.Equal(got, test.want) {
				t.Errorf("got  %q, %v\nwant %q", got, err, test.want)
			}
		})
	}
}

func TestEntryThatCannotBeUsed(t *testing.T) {
	for entry, want := range map[string]string{
		`{"url": "https://h.test/secret", "headers": {` + "\n" + `"A": "secret ${UNSET}"}}`: `:3: server "bad": the variable UNSET is not set`,
		`{"command": "x", "env": {"A": "$UNSET"}}`:                                          "UNSET is not set",
		`{"command": "x", "env": {"UNSET": "${UNSET}"}}`:                                    "UNSET is not set",
		`{"command": "x", "args": ["${env:NO-SUCH}"]}`:                                      "NO-SUCH is not set",
		`{"command": "x", "args": ["${input:host}"]}`:                                       "set the variable MCPCONFORM_INPUT_HOST",
		`{"command": "x", "args": ["${file:none}"]}`:                                        "none: ",
		`{"command": "x", "envFile": "none"}`:                                               "envFile: ",
		`{"command": "x",` + "\n\n" + `"args": "secret"}`:                                   `:4: server "bad": args must be a list`,
		`{"command": "x", "env": ["A=secret"]}`:                                             "env must be an object",
		`{"command": "x", "env": {"A": {"B": "secret"}}}`:                                   "env.A must be a string",
		`{"command": "x 'secret"}`:                                                          "unfinished quote",
		`{"type": "sdtio", "command": "x"}`:                                                 "is not stdio, http or sse",
		`{"command": "x", "env": {"A": "secret\u0000"}}`:                                    "env.A has a NUL",
		`{"command": []}`:          "must name a program",
		`{"url": "h.test/secret"}`: "must start with http",
		`{"url": "https://h.test", "bearer_token_env_var": "a-secret"}`: "must be the name of a variable",
		`"secret"`:                                 `:2: server "bad": it has no url or command`,
		`{"type": "sdk"}`:                          "unsupported",
		`{"url": "unix:///secret.sock"}`:           "unsupported",
		`{"command": "${config:python.path}"}`:     "unsupported",
		`{"command": "x", "sandboxEnabled": true}`: "unsupported",
	} {
		t.Run(want, func(t *testing.T) {
			_, path := inProject(t, "m.json", `{"mcpServers": {"good": {"command": "x"},`+"\n"+`"bad": `+entry+`}}`)
			servers, err := Read(path)
			if err != nil || len(servers) != 2 || describe(servers[0]) != "bad: ERROR" || describe(servers[1]) != "good: x" {
				t.Fatalf("got %+v, %v", servers, err)
			}
			err = servers[0].Err
			if text := err.Error(); !strings.Contains(text, want) || strings.Contains(text, "secret") || errors.Is(err, errors.ErrUnsupported) != (want == "unsupported") {
				t.Errorf("got the error %q", text)
			}
		})
	}
}

func TestFileThatCannotBeRead(t *testing.T) {
	deep := strings.Repeat("[", 1<<20)
	for i, test := range [][2]string{
		{"// ours\n{\"mcpServers\": {\n\"a\" {}}}", "m:3: the file is cut off or is not valid JSON"},
		{`{"mcpServers": {"a": {"command": "x"} /* the rest`, "cut off"},
		{`{"mcpServers": ` + deep, "depth"},
		{"[mcp_servers.a]\ncommand = secret\n", "m:2: toml: "},
		{"mcp_servers = " + deep, "toml: "},
		{`{"mcpServers": []}`, "not a servers file"},
		{`[{"name": "a"}]`, "not a servers file"},
	} {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			_, path := inProject(t, "m", test[0])
			if _, err := Read(path); !strings.Contains(fmt.Sprint(err), test[1]) || strings.Contains(fmt.Sprint(err), "secret") {
				t.Errorf("got the error %.200v, want %q", err, test[1])
			}
		})
	}
}

func TestPresetClientAndFilledInSecrets(t *testing.T) {
	_, path := inProject(t, "work/.mcp.json", `{"mcpServers": {
		"a": {"url": "https://h.test", "oauth": {"clientId": "claude", "callbackPort": 8080}},
		"b": {"url": "https://h.test", "auth": {"CLIENT_ID": "cursor", "CLIENT_SECRET": "${env:THING}"}},
		"c": {"command": "x", "args": ["${THING}", "${HOME}", "${HOST}", "${STAGE}"]}}}`)
	t.Setenv("THING", "q7Zp2Lx9Vb4Tn8")
	t.Setenv("STAGE", "production")
	servers, err := Read(path)
	var got []string
	for _, s := range servers {
		got = append(got, fmt.Sprintf("%v %s %v", s.OAuth, s.RedirectURI, s.Secrets))
	}
	want := []string{"&{claude } http://localhost:8080/callback []", "&{cursor q7Zp2Lx9Vb4Tn8}  [q7Zp2Lx9Vb4Tn8]", "<nil>  [q7Zp2Lx9Vb4Tn8]"}
	if err != nil || !slices.Equal(got, want) {
		t.Errorf("got %q, want %q; error: %v", got, want, err)
	}
}
