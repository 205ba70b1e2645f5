package mcpconfig

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/joho/godotenv"
	"github.com/kballard/go-shellquote"
	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/internal/textfile"
)

// entryReader reads one entry. It keeps the first error, and the value that it is about.
type entryReader struct {
	*file
	fields  map[string]gjson.Result
	at      gjson.Result
	err     error
	secrets []string
}

func (r *entryReader) fail(at gjson.Result, format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf(format, args...)
		if at.Exists() {
			r.at = at
		}
	}
}

// field returns the first of the keys that the entry has, as the products name one thing differently.
func (r *entryReader) field(keys ...string) (string, gjson.Result) {
	for _, key := range keys {
		if value := r.fields[key]; value.Type != gjson.Null && value.Raw != `""` {
			return key, value
		}
	}
	return "", gjson.Result{}
}

func (r *entryReader) read() (s Server) {
	_, kind := r.field("type", "transport")
	urlKey, address := r.field("httpUrl", "url", "serverUrl")
	_, command := r.field("command")
	transport := strings.ToLower(strings.TrimSpace(kind.String()))
	switch transport {
	case "stdio", "local":
		address = gjson.Result{}
	case "", "remote":
		transport = ""
	case "http", "streamable-http", "streamable_http", "streamablehttp":
		transport = "http"
	case "sse":
	case "ws", "websocket", "sdk", "sse-ide", "ws-ide", "claudeai-proxy":
		r.fail(kind, "the type %q: %w", transport, errors.ErrUnsupported)
	default:
		r.fail(kind, "the type %.20q is not stdio, http or sse", kind.Str)
	}
	if urlKey == "httpUrl" || r.dialect == codex {
		transport = "http"
	}
	switch {
	case address.Exists():
		s.URL, s.Transport, s.Headers = r.url(urlKey, address), transport, r.headers()
		r.client(&s)
	case command.Exists():
		r.command(&s, command)
	default:
		r.fail(r.at, "it has no url or command")
	}
	s.Included = r.list(r.field("includeTools", "enabled_tools"))
	s.Excluded = r.list(r.field("excludeTools", "disabled_tools", "disabledTools"))
	return s
}

func (r *entryReader) url(key string, value gjson.Result) string {
	address := strings.TrimSpace(r.str(key, value))
	switch u, err := url.Parse(address); {
	case err == nil && slices.Contains([]string{"ws", "wss", "unix", "pipe"}, u.Scheme):
		r.fail(value, "a %s:// URL: %w", u.Scheme, errors.ErrUnsupported)
	case err != nil || u.Host == "" || u.Scheme != "http" && u.Scheme != "https":
		r.fail(value, "%s must start with http:// or https:// and a host", key)
	}
	return address
}

func (r *entryReader) headers() map[string]string {
	headers := map[string]string{}
	for name, value := range r.table(r.field("headers", "http_headers")) {
		headers[http.CanonicalHeaderKey(name)] = value
	}
	// Codex leaves these out if their variables are not set.
	for name, variable := range r.table(r.field("env_http_headers")) {
		if value := os.Getenv(variable); strings.TrimSpace(value) != "" {
			headers[http.CanonicalHeaderKey(name)] = value
		}
	}
	if key, variable := r.field("bearer_token_env_var"); key != "" {
		if !variableName.MatchString(variable.Str) {
			r.fail(variable, "%s must be the name of a variable", key)
		}
		headers["Authorization"] = "Bearer " + r.variable(variable, variable.Str)
	}
	return headers
}

// client reads the OAuth client that was registered beforehand, if there is one.
func (r *entryReader) client(s *Server) {
	_, settings := r.field("oauth", "auth")
	inner := &entryReader{fields: members(settings)}
	if id := r.str(inner.field("clientId", "client_id", "CLIENT_ID")); id != "" {
		s.OAuth = &runinput.Client{ID: id, Secret: r.str(inner.field("clientSecret", "client_secret", "CLIENT_SECRET"))}
	}
	s.RedirectURI = r.str(inner.field("redirectUri"))
	if port := r.str(inner.field("callbackPort")); port != "" && s.RedirectURI == "" {
		s.RedirectURI = "http://localhost:" + port + "/callback"
	}
}

func (r *entryReader) command(s *Server, command gjson.Result) {
	if sandbox := r.fields["sandboxEnabled"]; sandbox.Bool() {
		r.fail(sandbox, "starting it in a sandbox: %w", errors.ErrUnsupported)
	}
	s.Env = r.env()
	args := r.list(r.field("args"))
	var words []string
	switch program, _, isLine := strings.Cut(command.Str, " "); {
	case command.IsArray():
		words = r.list("command", command)
	case isLine && len(args) == 0 && !strings.ContainsAny(program, `/\$`):
		// Cursor takes a whole command line.
		var err error
		if words, err = shellquote.Split(command.Str); err != nil {
			r.fail(command, "command has an unfinished quote or escape")
		}
		for i, word := range words {
			words[i] = r.expand(command, word, false)
		}
	default:
		words = []string{r.str("command", command)}
	}
	if len(words) == 0 || words[0] == "" {
		r.fail(command, "command must name a program")
		return
	}
	s.Command, s.Args = withHome(words[0]), append(words[1:], args...)
	for i, arg := range s.Args {
		if r.dialect == vscode {
			s.Args[i] = withHome(arg)
		}
	}
	if dir := pathFrom(r.workspace, r.str(r.field("cwd"))); dir != r.cwd {
		s.Cwd = dir
	}
}

func (r *entryReader) env() map[string]string {
	env := map[string]string{}
	if key, value := r.field("envFile"); key != "" {
		data, err := textfile.Read(pathFrom(r.workspace, r.str(key, value)), maxFileBytes)
		if err != nil && !errors.Is(err, textfile.ErrEmpty) {
			r.fail(value, "%s: %w", key, err)
		} else if env, err = godotenv.UnmarshalBytes(data); err != nil {
			r.fail(value, "%s has a line that is not NAME=value", key)
		}
	}
	// Codex passes these on if they are set.
	for _, passed := range r.fields["env_vars"].Array() {
		name := cmp.Or(passed.Str, passed.Get("name").Str)
		if value, isSet := os.LookupEnv(name); isSet {
			env[name] = value
		}
	}
	maps.Copy(env, r.table(r.field("env", "environment")))
	return env
}

// str takes a number or a boolean too, as people write a port or a switch.
func (r *entryReader) str(key string, value gjson.Result) string {
	return r.expand(value, r.scalar(key, value), false)
}

func (r *entryReader) scalar(key string, value gjson.Result) string {
	if value.Type == gjson.JSON {
		r.fail(value, "%s must be a string", key)
	} else if strings.ContainsRune(value.Str, 0) {
		r.fail(value, "%s has a NUL character", key)
	}
	return cmp.Or(value.Str, strings.Trim(value.Raw, `"`))
}

func (r *entryReader) list(key string, value gjson.Result) []string {
	if !value.IsArray() {
		if key != "" {
			r.fail(value, "%s must be a list", key)
		}
		return nil
	}
	texts := []string{}
	for _, element := range value.ForEach {
		texts = append(texts, r.str("each of "+key, element))
	}
	return texts
}

func (r *entryReader) table(key string, value gjson.Result) map[string]string {
	if key != "" && !value.IsObject() {
		r.fail(value, "%s must be an object", key)
	}
	all, texts := members(value), map[string]string{}
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if member := all[name]; member.Type != gjson.Null {
			texts[name] = r.expand(member, r.scalar(key+"."+name, member), true)
		}
	}
	return texts
}

func withHome(path string) string {
	if home, err := os.UserHomeDir(); err == nil && (path == "~" || strings.HasPrefix(path, "~/")) {
		return home + path[1:]
	}
	return path
}

func pathFrom(dir, path string) string {
	if path = withHome(path); filepath.IsAbs(path) {
		return path
	}
	return filepath.Join(dir, path)
}
