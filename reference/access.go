package reference

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/reference/internal/fetch"
	"github.com/mcpconform/mcpconform/reference/internal/inference"
	"github.com/mcpconform/mcpconform/reference/internal/input"
	"github.com/mcpconform/mcpconform/reference/internal/mcpclient"
	"github.com/mcpconform/mcpconform/reference/internal/provider"
)

// minSecretLength keeps a short header value, which is no key, from being struck out of errors.
const minSecretLength = 8

// withURLs returns the host that the input's host field describes. Only JSON input has that field.
func (h Host) withURLs(byURL input.Host, gate *fetch.Gate) Host {
	if byURL.Allow != nil {
		h.Allow = map[string]http.Header{}
		for origin, grant := range byURL.Allow {
			h.Allow[origin] = fetch.Header(grant.Headers)
		}
	}
	if byURL.Hooks != nil {
		h.Hooks = map[string]Hook{}
		for hook, route := range byURL.Hooks {
			h.Hooks[hook] = Hook{Handler: route.Handler, Handle: mcpclient.PostHook(route.URL, gate.Trusted(route.URL))}
		}
	}
	if byURL.Fetchers != nil {
		h.Fetchers = map[string]http.RoundTripper{}
		for scheme, url := range byURL.Fetchers {
			h.Fetchers[scheme] = gate.Relay(url)
		}
	}
	h.Budget = Budget{
		Calls:  cmp.Or(h.Budget.Calls, asLimit(byURL.Budget.Calls)),
		Events: cmp.Or(h.Budget.Events, asLimit(byURL.Budget.Events)),
		Wall:   cmp.Or(h.Budget.Wall, milliseconds(asLimit(byURL.Budget.WallMs))),
	}
	return h
}

// asLimit converts a limit as JSON gives it, where 0 allows nothing, to a field of [Budget].
func asLimit(limit int) int {
	if limit == input.Unlimited {
		return 0
	}
	return cmp.Or(limit, -1)
}

func milliseconds(n int) time.Duration { return time.Duration(n) * time.Millisecond }

// service is where a provider is, and how it takes its key.
type service struct{ urlVariable, url, keyVariable, keyHeader, keyScheme string }

func (h Host) service(provider string) service {
	switch provider {
	case input.Anthropic:
		return service{"ANTHROPIC_BASE_URL", "https://api.anthropic.com", "ANTHROPIC_API_KEY", "X-Api-Key", ""}
	case input.Gemini:
		return service{"GOOGLE_GEMINI_BASE_URL", "https://generativelanguage.googleapis.com", "GEMINI_API_KEY", "X-Goog-Api-Key", ""}
	case input.Bedrock:
		host := "bedrock-runtime." + cmp.Or(h.getenv("AWS_REGION"), "us-east-1") + ".amazonaws.com"
		return service{"AWS_ENDPOINT_URL_BEDROCK_RUNTIME", "https://" + host, "AWS_BEARER_TOKEN_BEDROCK", "Authorization", "Bearer "}
	}
	return service{"OPENAI_BASE_URL", "https://api.openai.com/v1", "OPENAI_API_KEY", "Authorization", "Bearer "}
}

func (h Host) endpoint(in input.Input) (string, error) {
	service := h.service(in.Provider)
	endpoint := strings.TrimRight(cmp.Or(in.Endpoint, h.getenv(service.urlVariable), service.url), "/")
	if input.ParseURL(endpoint) == nil {
		return "", fmt.Errorf("%s must be a URL", service.urlVariable)
	}
	return endpoint, nil
}

// openGate fills in what the gate lets through.
func (h Host) openGate(gate *fetch.Gate, in input.Input, endpoint string) {
	gate.Network, gate.Allow, gate.Fetchers = h.Transport, map[string]http.Header{}, map[string]http.RoundTripper{}
	for scheme, fetcher := range h.Fetchers {
		gate.Fetchers[strings.ToLower(strings.TrimSuffix(scheme, ":"))] = fetcher
	}
	allow := func(address string, header http.Header) {
		if u := input.ParseURL(address); u != nil {
			gate.Allow[input.Origin(u)] = header
		}
	}
	for origin, header := range h.Allow {
		allow(origin, header)
	}
	if h.Allow != nil {
		return
	}
	gate.AllowAll = slices.Contains(in.Dynamic, input.AnyURL)
	allow(endpoint, nil)
	for _, server := range in.Servers {
		allow(server.URL, nil)
	}
	for _, prefix := range in.Dynamic {
		allow(prefix, nil)
	}
}

// model returns the inference client. The key goes on its requests alone, so an
// MCP server that shares the endpoint's origin does not get it.
func (h Host) model(gate *fetch.Gate, in input.Input, endpoint string) *inference.Client {
	key, service := http.Header{}, h.service(in.Provider)
	if value := cmp.Or(in.APIKey, h.getenv(service.keyVariable)); value != "" && h.Allow == nil {
		key.Set(service.keyHeader, service.keyScheme+value)
	}
	secrets := secretsIn(key)
	for _, header := range h.Allow {
		secrets = append(secrets, secretsIn(header)...)
	}
	return &inference.Client{
		API: provider.For(in.Provider), Endpoint: endpoint, Transport: gate.To(endpoint, key),
		Silence: milliseconds(in.RequestTimeoutMs + in.MaxWaitMs), Secrets: secrets, Logger: h.Logger,
	}
}

func secretsIn(header http.Header) []string {
	var secrets []string
	for _, values := range header {
		for _, value := range values {
			if secret := strings.TrimPrefix(value, "Bearer "); len(secret) >= minSecretLength {
				secrets = append(secrets, secret)
			}
		}
	}
	return secrets
}
