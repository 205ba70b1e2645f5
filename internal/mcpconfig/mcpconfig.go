// Package mcpconfig reads the MCP servers files of Claude Desktop, Claude Code, Cursor, VS Code, Windsurf, Gemini CLI,
// opencode and Codex. No error quotes a value, which may be a token.
//
//	servers, err := mcpconfig.Read(".vscode/mcp.json")
package mcpconfig

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tidwall/gjson"
	"github.com/tidwall/jsonc"

	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/internal/textfile"
)

const maxFileBytes = 16 << 20

// Server is an entry, with its variables filled in. Its transport is http or sse only if the file says so.
type Server struct {
	runinput.Server
	// Included are the only tools to offer, unless it is nil, and Excluded are not to be offered.
	Included, Excluded []string
	// RedirectURI is where the preset OAuth client is sent back to, if the entry says.
	RedirectURI string
	// Secrets are the values that were filled in and look like keys, whatever their variables are called.
	Secrets []string
	// Err says why the entry cannot be used. It is [errors.ErrUnsupported] if that is no mistake of the user's.
	Err error
}

// Offers reports whether the entry lets a model have a tool.
func (s Server) Offers(tool string) bool {
	return (s.Included == nil || slices.Contains(s.Included, tool)) && !slices.Contains(s.Excluded, tool)
}

// dialect says which of the products' conflicting ways a file follows.
type dialect int

const (
	common dialect = iota
	vscode
	gemini
	opencode
	codex
)

type file struct {
	path    string
	dialect dialect
	// text is plain JSON. Unless the file is TOML, all is on the line where the file has it.
	text string
	// workspace is the project that the file is a part of, or else the working directory, cwd.
	workspace, cwd string
	// inputs are those that VS Code would ask for.
	inputs []gjson.Result
}

// Read returns the enabled servers of a file, sorted by name.
func Read(path string) ([]Server, error) {
	f, err := open(path)
	if err != nil {
		return nil, err
	}
	entries, found := f.entries()
	if !found {
		return nil, fmt.Errorf(`%s: not a servers file: it has no object "mcpServers", "servers", "mcp" or "mcp_servers"`, path)
	}
	var servers []Server
	for _, name := range slices.Sorted(maps.Keys(entries)) {
		entry := entries[name]
		if entry.Get("disabled").Bool() || entry.Get("enabled").Type == gjson.False {
			continue
		}
		r := &entryReader{file: f, fields: members(entry), at: entry}
		server := r.read()
		server.Secrets = r.secrets
		if r.err != nil {
			server = Server{Err: fmt.Errorf("%s: server %q: %w", f.place(r.at), name, r.err)}
		}
		server.Name = name
		servers = append(servers, server)
	}
	return servers, nil
}

func open(path string) (*file, error) {
	data, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	f := &file{path: path}
	if f.cwd, err = os.Getwd(); err != nil {
		return nil, err
	}
	f.workspace = workspaceOf(path, f.cwd)
	isJSON := strings.Contains("{/", string(bytes.TrimSpace(data)[:1]))
	if !isJSON && (filepath.Ext(path) == ".toml" || bytes.Contains(data, []byte("mcp_servers"))) {
		f.dialect = codex
		f.text, err = fromTOML(path, data)
		return f, err
	}
	data = jsonc.ToJSON(data)
	if err := json.Unmarshal(data, new(json.RawMessage)); err != nil {
		return nil, fmt.Errorf("%s:%d: the file is cut off or is not valid JSON: %w", path, textfile.JSONLine(data, err), err)
	}
	f.text = string(data)
	return f, nil
}

func fromTOML(path string, data []byte) (string, error) {
	var config struct {
		Servers map[string]any `toml:"mcp_servers" json:"mcp_servers"`
	}
	err := toml.Unmarshal(data, &config)
	if syntax, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := syntax.Position()
		path = fmt.Sprint(path, ":", line)
	}
	if err == nil {
		data, err = json.Marshal(config)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return string(data), nil
}

func workspaceOf(path, cwd string) string {
	if !filepath.IsAbs(path) {
		path = filepath.Join(cwd, path)
	}
	dir, name := filepath.Dir(path), filepath.Base(path)
	home, _ := os.UserHomeDir() // without one, no file is the user's own
	switch {
	case filepath.Dir(dir) == home && strings.HasPrefix(filepath.Base(dir), "."), dir == filepath.Join(home, ".config", "opencode"):
		return cwd
	case slices.Contains([]string{".vscode", ".devcontainer", ".cursor", ".windsurf", ".gemini", ".opencode", ".codex"}, filepath.Base(dir)):
		return filepath.Dir(dir)
	case slices.Contains([]string{".mcp.json", "opencode.json", "opencode.jsonc"}, name), filepath.Ext(name) == ".code-workspace":
		return dir
	}
	return cwd
}

// members is as JSON.parse has them: of two with one key, the last.
func members(object gjson.Result) map[string]gjson.Result {
	all := map[string]gjson.Result{}
	if object.IsObject() {
		for key, value := range object.ForEach {
			all[key.Str] = value
		}
	}
	return all
}

// entries finds the servers that the file does not turn off from outside their entries, and sets the dialect.
func (f *file) entries() (entries map[string]gjson.Result, found bool) {
	root, name := gjson.Parse(f.text), filepath.Base(f.path)
	top := members(root)
	if f.dialect == codex {
		return members(top["mcp_servers"]), top["mcp_servers"].IsObject()
	}
	// Claude Code keeps a user's own servers for each project in ~/.claude.json.
	project := members(members(top["projects"])[filepath.ToSlash(f.cwd)])
	if top["mcpServers"].IsObject() || project["mcpServers"].IsObject() {
		entries = members(top["mcpServers"])
		maps.Copy(entries, members(project["mcpServers"]))
		if name == "settings.json" || name == "gemini-extension.json" || len(root.Get(`mcpServers.@values.#.httpUrl`).Array()) > 0 {
			f.dialect = gemini
		}
		allowed, off := root.Get("mcp.allowed").Array(), append(root.Get("mcp.excluded").Array(), project["disabledMcpServers"].Array()...)
		maps.DeleteFunc(entries, func(name string, _ gjson.Result) bool {
			is := func(listed gjson.Result) bool { return listed.Str == name }
			return len(allowed) > 0 && !slices.ContainsFunc(allowed, is) || slices.ContainsFunc(off, is)
		})
		return entries, true
	}
	// VS Code has them in mcp.json, in settings, in a workspace's file and in a dev container's.
	for _, holder := range []gjson.Result{root, top["mcp"], root.Get("settings.mcp"), root.Get("customizations.vscode.mcp")} {
		if servers := members(holder)["servers"]; servers.IsObject() && servers.Get("type").Type != gjson.String {
			f.dialect, f.inputs = vscode, holder.Get("inputs").Array()
			return members(servers), true
		}
	}
	if top["mcp"].IsObject() && !root.Get("mcp.command").Exists() && !root.Get("mcp.url").Exists() {
		f.dialect = opencode
		return members(top["mcp"]), true
	}
	// A plugin of Claude Code may have them at the top.
	return top, name == ".mcp.json" && root.IsObject()
}

func (f *file) place(value gjson.Result) string {
	if f.dialect == codex {
		return f.path
	}
	return fmt.Sprint(f.path, ":", 1+strings.Count(f.text[:value.Index], "\n"))
}
