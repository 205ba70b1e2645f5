package reference

import (
	"bytes"
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/reference/internal/fetch"
	"github.com/mcpconform/mcpconform/reference/internal/input"
	"github.com/mcpconform/mcpconform/reference/internal/mcpclient"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
	"github.com/mcpconform/mcpconform/reference/oauth"
)

// transport returns the way to a server at a URL. It logs in, unless the server was given an Authorization header.
func (s *servers) transport(server input.Server, timeout time.Duration) http.RoundTripper {
	if server.URL == "" {
		return nil
	}
	address, header := input.ParseURL(server.URL), fetch.Header(server.Headers)
	next := s.gate.To(server.URL, header)
	if !input.IsHTTP(address) || header.Get("Authorization")+s.gate.Allow[input.Origin(address)].Get("Authorization") != "" {
		return next
	}
	config := oauth.Config{
		Server: server.URL, Network: s.gate.Login(s.host.Allow == nil), Timeout: timeout,
		Client: oauth.Client(server.OAuth), MetadataURL: s.host.ClientMetadataURL,
	}
	if s.host.Browser != nil {
		config.Browser = func(url string) { s.host.Browser(server.Name, url) }
	}
	login := oauth.New(config)
	s.mu.Lock()
	defer s.mu.Unlock()
	if earlier := s.logins[server.Name]; earlier != nil {
		earlier.Close() // the model may give the name to another server
	}
	s.logins[server.Name] = login
	return login.Transport(next)
}

// secrets are those of a server's login, which it may quote in a result or an error.
func (s *servers) secrets(name string) []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.logins[name] == nil {
		return nil
	}
	return slices.DeleteFunc(s.logins[name].Secrets(), func(secret string) bool { return len(secret) < minSecretLength })
}

func (s *servers) describe(name string, err error) string {
	return strikeOut(mcpclient.Describe(err), s.secrets(name))
}

var jsonString = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)

// redact looks inside strings alone, so that a key that reads as a number leaves the JSON whole.
func redact(data []byte, secrets []string) []byte {
	// Some encoders write the / and + of a token as escapes.
	mayHold := func(secret string) bool {
		return bytes.Contains(data, bytes.Trim(rawjson.Marshal(secret), `"`)) || bytes.Contains(data, []byte(`\/`)) || bytes.Contains(data, []byte(`\u00`))
	}
	if !slices.ContainsFunc(secrets, mayHold) {
		return data
	}
	return jsonString.ReplaceAllFunc(data, func(literal []byte) []byte {
		var text string
		if json.Unmarshal(literal, &text) != nil || strikeOut(text, secrets) == text {
			return literal
		}
		return rawjson.Marshal(strikeOut(text, secrets))
	})
}

func strikeOut(text string, secrets []string) string {
	for _, secret := range secrets {
		text = strings.ReplaceAll(text, secret, "[redacted]")
	}
	return text
}
