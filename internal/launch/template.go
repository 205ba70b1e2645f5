package launch

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"text/template"

	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// fields is what a template can name.
type fields = map[string]any

func templateData(input []byte, servers []runinput.Server, env environ, dir scratch) fields {
	data := fields{}
	// A field that the scenario lacks is empty, and any other name is a mistake.
	for _, name := range append(runinput.Keys(), "approve", "state", "resume", "port", "callbackPort", "conversation", "turns", "acp") {
		data[name] = ""
	}
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()       // or 1000000 would print as 1e+06
	_ = decoder.Decode(&data) // the caller has checked it

	list := []fields{}
	for _, s := range servers {
		if d := descriptor(s); d.Type != "" {
			list = append(list, fields{
				"name": s.Name, "type": d.Type, "url": d.URL, "headers": filled(d.Headers),
				"command": d.Command, "args": append([]string{}, d.Args...), "env": filled(d.Env), "cwd": d.Cwd, "oauth": clientFields(d.OAuth),
			})
		}
	}
	key := fmt.Sprint(data["apiKey"])
	if provider := registry.ForName(fmt.Sprint(data["provider"])); provider != nil && key == "" {
		key = env[provider.Traits().KeyVar]
	}
	maps.Copy(data, fields{"mcp": list, "apiKey": key, "home": dir.home(), "mcpConfig": dir.mcpConfig()})
	return data
}

func clientFields(c *runinput.Client) any {
	if c == nil {
		return ""
	}
	return fields{"clientId": c.ID, "clientSecret": c.Secret}
}

// filled keeps an absent map from being written as null.
func filled(m map[string]string) map[string]string {
	if m == nil {
		return map[string]string{}
	}
	return m
}

// sampleData sets every field and has a server of each type, so that a trial takes most branches of a template.
func sampleData() fields {
	pairs := map[string]string{"name": "value"}
	data := templateData([]byte(`{"messages": [{"role": "user", "content": "hi"}], "stream": true,
		"toolIndex": {"*": {}}, "skills": {"project": "", "dir": "", "initial": []},
		"host": {"allow": [], "hooks": {}, "fetchers": {}, "budget": {}}}`), []runinput.Server{
		{Name: "a", URL: "http://127.0.0.1/mcp", Headers: pairs, OAuth: &runinput.Client{ID: "id", Secret: "secret"}},
		{Name: "b", URL: "http://127.0.0.1/sse", Transport: "sse"},
		{Name: "c", Command: "server", Args: []string{"arg"}, Env: pairs, Cwd: "."},
	}, nil, "")
	for name, value := range data {
		if value == "" {
			data[name] = json.Number("1")
		}
	}
	return data
}

func isSet(value any) bool {
	truth, _ := template.IsTrue(value)
	return truth
}

func isTemplate(source string) bool { return strings.Contains(source, "{{") }

var (
	functions = template.FuncMap{
		"json":    wire.Encode,
		"toml":    toTOML,
		"seconds": toSeconds,
		"shell":   func(value any) string { return Quote([]string{fmt.Sprint(value)}) },
	}
	errorPrefix = regexp.MustCompile(`^template: :(\d+)[\d:]+ (executing "" )?`)
	missingKey  = regexp.MustCompile(`map has no entry for key "(.*)"`)
)

func render(source string, data fields) (string, error) {
	if !isTemplate(source) {
		return source, nil
	}
	var text strings.Builder
	t, err := template.New("").Funcs(functions).Option("missingkey=error").Parse(source)
	if err == nil {
		err = t.Execute(&text, data)
	}
	if err != nil {
		where := ""
		if match := errorPrefix.FindStringSubmatch(err.Error()); match != nil && strings.Contains(source, "\n") {
			where = ", in its line " + match[1]
		}
		return "", fmt.Errorf("bad template%s: %w", where, templateError(err, data))
	}
	return text.String(), nil
}

func templateError(err error, data fields) error {
	message := errorPrefix.ReplaceAllString(err.Error(), "")
	if match := missingKey.FindStringSubmatch(message); match != nil {
		name, known := match[1], slices.Sorted(maps.Keys(data))
		if name == "server" {
			return errors.New(".server can be used only under login, or in a group of arguments that has `each: mcp`")
		}
		if servers, _ := data["mcp"].([]fields); len(servers) > 0 {
			known = append(known, slices.Sorted(maps.Keys(servers[0]))...)
		}
		if slices.Contains(known, name) {
			return fmt.Errorf("%q is not a field here; a server's fields work only inside range, as in {{.url}}, and there the others need a $, as in {{$.prompt}}", name)
		}
		return fmt.Errorf("unknown field %q; %s", name, suggest.Hint(name, known))
	}
	if strings.Contains(message, "not defined") {
		message += "; a field starts with a dot, as in {{.prompt}}"
	}
	return errors.New(message)
}

// toSeconds converts a number of milliseconds. It leaves a field that the scenario lacks empty.
func toSeconds(milliseconds any) (string, error) {
	if milliseconds == "" {
		return "", nil
	}
	number, err := strconv.ParseFloat(fmt.Sprint(milliseconds), 64)
	return strconv.FormatFloat(number/1000, 'f', -1, 64), err
}

// toTOML writes text, a number, a boolean, a list of text or a map of text as an inline TOML value.
func toTOML(value any) (string, error) {
	switch value := value.(type) {
	case map[string]string:
		var entries []string
		for _, key := range slices.Sorted(maps.Keys(value)) {
			name, _ := toTOML(key) // text cannot fail
			text, _ := toTOML(value[key])
			entries = append(entries, name+" = "+text)
		}
		return "{" + strings.Join(entries, ", ") + "}", nil
	case string, json.Number, int, bool, []string:
		// TOML's strings are JSON's, except that DEL must be escaped.
		return strings.ReplaceAll(wire.Encode(value), "\x7f", `\u007f`), nil
	}
	return "", errors.New("toml takes text, a number, a boolean, or a server's args, env or headers")
}
