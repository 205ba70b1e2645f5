package mcpconfig

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/internal/textfile"
)

var (
	reference         = regexp.MustCompile(`\$\{[^{}]+\}|\$[A-Za-z_]\w*`)
	opencodeReference = regexp.MustCompile(`\{(?:env|file):[^{}]+\}`)
	variableName      = regexp.MustCompile(`^[A-Za-z_]\w*$`)
	// onlyReference is a value that can hardly be meant as it stands, such as "$TOKEN" or "Bearer $TOKEN".
	onlyReference = regexp.MustCompile(`^(?:\w+ )?\$[A-Z_][A-Z0-9_]*$`)
	notInName     = regexp.MustCompile(`\W`)
)

// expand fills in a value's variables, once. isSetting says that it is a header or a variable of the server's.
func (r *entryReader) expand(at gjson.Result, text string, isSetting bool) string {
	switch r.dialect {
	case codex:
		return text
	case opencode:
		return opencodeReference.ReplaceAllStringFunc(text, func(found string) string { return r.braced(at, found, found[1:len(found)-1], isSetting) })
	}
	return reference.ReplaceAllStringFunc(text, func(found string) string {
		if found[1] == '{' {
			return r.braced(at, found, found[2:len(found)-1], isSetting)
		}
		// Only Gemini CLI knows $NAME. For the others it is a part of a password, or of a shell's script.
		name := found[1:]
		_, isSet := os.LookupEnv(name)
		if r.dialect == gemini && (isSet || name == strings.ToUpper(name)) || isSetting && onlyReference.MatchString(text) {
			return r.braced(at, found, name, isSetting)
		}
		return found
	})
}

// braced returns what a reference stands for, or the reference if it is of no product's, such as a shell's ${f%.txt}.
func (r *entryReader) braced(at gjson.Result, found, inner string, isSetting bool) string {
	inner, fallback, hasFallback := strings.Cut(inner, ":-")
	switch kind, argument, _ := strings.Cut(inner, ":"); {
	case argument == "":
	case kind == "env":
		inner = argument
	case kind == "file":
		data, err := textfile.Read(pathFrom(filepath.Dir(r.path), argument), maxFileBytes)
		if err != nil && !errors.Is(err, textfile.ErrEmpty) {
			r.fail(at, "%w", err)
		}
		return r.filled(strings.TrimSpace(string(data)))
	case kind == "input":
		return r.filled(r.input(at, argument))
	case kind == "config", kind == "command", kind == "workspaceFolder":
		r.fail(at, "%.80q, which only the editor knows: %w", found, errors.ErrUnsupported)
	}
	if value, known := r.predefined(inner); known {
		return value
	}
	value, isSet := os.LookupEnv(inner)
	switch {
	case isSet:
		return r.filled(value)
	case !variableName.MatchString(inner) && !strings.Contains(found, "{env:"):
		return found
	case hasFallback:
		return fallback
	case !isSetting && members(r.fields["env"])[inner].Exists():
		return found // the server fills it in from its own environment, as mcp-remote does
	}
	return r.variable(at, inner)
}

// filled notes a value that was kept out of the file, which is what people do with secrets.
func (r *entryReader) filled(value string) string {
	if secrets.Likely(value) {
		r.secrets = append(r.secrets, value)
	}
	return value
}

func (r *entryReader) variable(at gjson.Result, name string) string {
	value, isSet := os.LookupEnv(name)
	if !isSet {
		r.fail(at, "the variable %.80s is not set", name)
	}
	return value
}

func (r *entryReader) predefined(name string) (value string, known bool) {
	switch name {
	case "workspaceFolder", "workspaceRoot", "workspacePath", "cwd":
		return r.workspace, true
	case "CLAUDE_PROJECT_DIR":
		return cmp.Or(os.Getenv(name), r.workspace), true
	case "CLAUDE_PLUGIN_ROOT", "extensionPath":
		return cmp.Or(os.Getenv(name), filepath.Dir(pathFrom(r.cwd, r.path))), true
	case "workspaceFolderBasename":
		return filepath.Base(r.workspace), true
	case "userHome":
		return withHome("~"), true
	case "pathSeparator", "/":
		return string(filepath.Separator), true
	}
	return "", false
}

// input stands in for VS Code's prompt. Its variable has a prefix, since a plain API_KEY may be another service's.
func (r *entryReader) input(at gjson.Result, id string) string {
	name := "MCPCONFORM_INPUT_" + strings.ToUpper(notInName.ReplaceAllString(id, "_"))
	if value, isSet := os.LookupEnv(name); isSet {
		return value
	}
	for _, input := range r.inputs {
		if fallback := input.Get("default"); input.Get("id").Str == id && fallback.Exists() {
			return fallback.String()
		}
	}
	r.fail(at, "the input %.80q has no value: set the variable %.100s", id, name)
	return ""
}
