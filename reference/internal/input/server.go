package input

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"regexp"
	"slices"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// DefaultHook is the hook of the empty descriptor.
const DefaultHook = "mcp.message"

// Server is a named descriptor. Exactly one of URL, Hook and Command is set. Only what the
// model may connect is ever saved.
type Server struct {
	Name string `json:"name"`

	URL       string            `json:"url,omitempty"`
	Headers   map[string]string `json:"headers,omitempty"`
	Transport string            `json:"transport,omitempty"` // "sse", or Streamable HTTP
	OAuth     Client            `json:"-"`

	Hook string `json:"hook,omitempty"`

	Command string            `json:"-"`
	Args    []string          `json:"-"`
	Env     map[string]string `json:"-"`
	Cwd     string            `json:"-"`
}

// Client is an OAuth client that was registered beforehand.
type Client struct {
	ID          string `json:"clientId"`
	Secret      string `json:"clientSecret"`
	RedirectURI string `json:"redirectUri"`
}

var serverName = regexp.MustCompile(`^[A-Za-z0-9_-]{1,32}$`)

func (r *reader) servers() []Server {
	if !r.fields.Has("mcp") {
		return []Server{{Name: "mcp", Hook: DefaultHook}}
	}
	data := r.unwrapped("mcp")
	r.require(json.Valid(data), "mcp: not valid JSON")
	entries := rawjson.ParseList(data)
	r.require(entries != nil, "mcp: must be a list of servers")

	var servers []Server
	for _, raw := range entries {
		entry := rawjson.ParseObject(raw)
		r.require(entry != nil, "mcp: must be a list of servers")
		name := entry.String("name")
		r.require(!slices.ContainsFunc(servers, func(s Server) bool { return s.Name == name }),
			"mcp server name %s is used twice", name)
		server, err := parseServer(entry, true)
		r.keep(err)
		servers = append(servers, server)
	}
	return servers
}

// ParseDynamicServer reads the arguments of mcp_connect. The model may not start a command.
func ParseDynamicServer(arguments rawjson.Object) (Server, error) {
	return parseServer(arguments, false)
}

func parseServer(entry rawjson.Object, mayRunCommand bool) (Server, error) {
	server := Server{Name: entry.String("name")}
	if !serverName.MatchString(server.Name) {
		return server, fmt.Errorf("mcp server name %s: 1 to 32 of A-Z a-z 0-9 _ -", rawjson.Marshal(server.Name))
	}
	descriptor := maps.Clone(entry)
	delete(descriptor, "name")
	if nested := entry.Object("server"); nested != nil {
		delete(descriptor, "server")
		maps.Copy(descriptor, nested)
	}
	maps.DeleteFunc(descriptor, func(key string, _ json.RawMessage) bool { return !descriptor.Has(key) })
	if err := server.describe(descriptor, mayRunCommand); err != nil {
		return server, fmt.Errorf("mcp server %s: %w", server.Name, err)
	}
	return server, nil
}

var (
	errUnknownKey = errors.New("a server is {url} or {hook} " +
		"(no nsid descriptors: a host transport is a webrtc:// or iroh:// url)")
	errBadURL = errors.New("url must be <scheme>://... (https, or a host transport's webrtc:// or iroh://)")
)

func (s *Server) describe(descriptor rawjson.Object, mayRunCommand bool) error {
	type field struct {
		key, owner, shape string
		value             any
	}
	fields := []field{
		{"url", "url", "", &s.URL},
		{"headers", "url", "an object of strings", &s.Headers},
		{"transport", "url", "a string", &s.Transport},
		{"hook", "hook", "a string", &s.Hook},
	}
	if mayRunCommand {
		fields = append(fields,
			field{"oauth", "url", "an object with the strings clientId, clientSecret and redirectUri", &s.OAuth},
			field{"command", "command", "a string", &s.Command},
			field{"args", "command", "a list of strings", &s.Args},
			field{"env", "command", "an object of strings", &s.Env},
			field{"cwd", "command", "a string", &s.Cwd})
	}
	for key := range descriptor {
		if !slices.ContainsFunc(fields, func(f field) bool { return f.key == key }) {
			return errUnknownKey
		}
	}
	switch has := descriptor.Has; {
	case has("url") && has("hook"):
		return errors.New("one of url or hook")
	case has("command") && (has("url") || has("hook")):
		return errors.New("one of url, hook or command")
	case has("url") && ParseURL(descriptor.String("url")) == nil:
		return errBadURL
	case has("command") && descriptor.String("command") == "":
		return errors.New("command must name a program")
	}
	for _, f := range fields {
		switch {
		case !descriptor.Has(f.key):
		case !descriptor.Has(f.owner):
			return fmt.Errorf("%s needs %s", f.key, f.owner)
		case json.Unmarshal(descriptor[f.key], f.value) != nil:
			return fmt.Errorf("%s must be %s", f.key, f.shape)
		}
	}
	if !slices.Contains([]string{"", "http", "sse"}, s.Transport) {
		return errors.New("transport must be http or sse")
	}
	if s.URL == "" && s.Command == "" {
		s.Hook = cmp.Or(s.Hook, DefaultHook)
	}
	return nil
}
