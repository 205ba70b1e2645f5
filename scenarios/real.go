package scenarios

import (
	"encoding/json"
	"net/url"
	"reflect"
	"slices"
	"strings"
)

// Real is a server that is not a stub. Exactly one of url and command is set.
// In its values, ${env.NAME} stands for a variable of the kit's environment.
type Real struct {
	// URL is the endpoint of a Streamable HTTP server.
	URL string `yaml:"url"`
	// Headers are added to the requests to it. Neither the agent nor the transcript gets them.
	Headers map[string]string `yaml:"headers"`
	// Command is a stdio server's program and arguments, for transport stdio. It runs in the kit's working directory.
	Command []string `yaml:"command"`
	// Env is added to the few variables that the program needs to start.
	Env map[string]string `yaml:"env"`
}

func (v *validator) checkReal(r *Real) {
	v.exactlyOne("real", given{"url", r.URL != ""}, given{"command", len(r.Command) > 0})
	s := v.server
	address, err := url.Parse(r.URL)
	isURL := err == nil && address.Host != "" && (address.Scheme == "http" || address.Scheme == "https")
	switch {
	case r.URL == "":
		v.onlyOver("stdio", given{"command", true})
		v.atMostOne(given{"command", true}, given{"headers", len(r.Headers) > 0})
	case !isURL && !strings.Contains(r.URL, "${env."):
		v.failAt("url", "url must start with http:// or https:// and a host")
	case s.Transport != "" && s.Transport != "http":
		v.failAt("url", "a real server at a url needs transport: http, and server %s has %s", s.Name, s.Transport)
	default:
		v.atMostOne(given{"url", true}, given{"env", len(r.Env) > 0})
		v.checkHeaders(r.Headers)
	}
	if !reflect.DeepEqual(*s, Server{Name: s.Name, Transport: s.Transport, Unlisted: s.Unlisted, Real: r}) {
		v.fail("a real server cannot be scripted; remove every key of server %s except real, transport and unlisted", s.Name)
	}
}

// Reach says what a scenario does beyond its stubs, or returns "". Such a scenario is code, to be run only if it is trusted.
func (s *Scenario) Reach() string {
	for _, server := range s.Servers {
		if server.Real != nil && server.Real.URL != "" {
			return "sends requests to the real server " + server.Name
		} else if server.Real != nil {
			return "starts a command for the real server " + server.Name
		}
	}
	for _, turn := range s.Then {
		if turn.Switch != nil {
			if reach := (&Scenario{Input: turn.Switch.Input}).Reach(); reach != "" {
				return reach
			}
		}
	}
	switch input := s.inputFields(); {
	case setsKey(string(input["mcp"]), "command"):
		return "has the agent start a command"
	case setsKey(string(input["skills"]), "dir"):
		return "has the agent read and write a folder of skills"
	}
	return ""
}

// setsKey looks at any depth, and into strings, since an agent may read JSON from one.
func setsKey(value any, key string) bool {
	switch value := value.(type) {
	case string:
		var inner any
		decoder := json.NewDecoder(strings.NewReader(value))
		decoder.UseNumber()
		return decoder.Decode(&inner) == nil && setsKey(inner, key)
	case []any:
		return slices.ContainsFunc(value, func(element any) bool { return setsKey(element, key) })
	case map[string]any:
		for name, member := range value {
			if strings.EqualFold(name, key) || setsKey(member, key) {
				return true
			}
		}
	}
	return false
}
