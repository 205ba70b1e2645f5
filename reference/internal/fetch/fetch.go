// Package fetch is the one way out for the agent's HTTP. It keeps to the allow-list, adds the
// host's headers, follows redirects and hands other schemes to their fetchers.
//
//	gate := &fetch.Gate{Network: transport, Allow: map[string]http.Header{"https://mcp.test": nil}}
//	response, err := gate.To("https://mcp.test/mcp", nil).RoundTrip(request)
package fetch

import (
	"net/http"
	"net/url"

	"github.com/mcpconform/mcpconform/reference/internal/input"
)

// MaxBodyBytes is the size of the largest answer that the agent reads.
const MaxBodyBytes = 32 << 20

const maxRedirects = 5

// Refusal is a request that the host would not send. Sending it again cannot help.
type Refusal string

func (r Refusal) Error() string { return "http.fetch: " + string(r) }

// Gate is a host's rules for HTTP. It must not change once it is in use.
type Gate struct {
	Network  http.RoundTripper
	Allow    map[string]http.Header // by origin, or scheme://*
	AllowAll bool
	Fetchers map[string]http.RoundTripper // by scheme, without its colon
}

// To returns the transport for one peer. The headers go to that peer's origin and no other.
func (g *Gate) To(address string, header http.Header) http.RoundTripper {
	return &peer{gate: g, origin: input.Origin(input.ParseURL(address)), header: header}
}

// Trusted returns the transport for a URL that the host itself names, and so need not allow.
func (g *Gate) Trusted(address string) http.RoundTripper {
	return &peer{gate: g, origin: input.Origin(input.ParseURL(address)), trusted: true}
}

// Login returns the transport for a login, which follows no redirect. With anywhere it reaches origins
// that are not on the list, since only the server can say where its authorization server is.
func (g *Gate) Login(anywhere bool) http.RoundTripper {
	wider := *g
	wider.AllowAll = g.AllowAll || anywhere
	return oneHop{&peer{gate: &wider}}
}

type oneHop struct{ *peer }

func (h oneHop) RoundTrip(request *http.Request) (*http.Response, error) {
	return h.send(request, request.URL)
}

type peer struct {
	gate    *Gate
	origin  string
	header  http.Header
	trusted bool
}

func (p *peer) RoundTrip(request *http.Request) (*http.Response, error) {
	if request.Body != nil {
		defer request.Body.Close() // each hop sends a copy
	}
	target := request.URL
	for range maxRedirects + 1 {
		response, err := p.send(request, target)
		if err != nil {
			return nil, err
		}
		// The other redirects would turn a POST into a GET.
		keepsMethod := response.StatusCode == http.StatusTemporaryRedirect || response.StatusCode == http.StatusPermanentRedirect
		location := response.Header.Get("Location")
		next, err := target.Parse(location)
		if !keepsMethod || location == "" || err != nil {
			response.Body = http.MaxBytesReader(nil, response.Body, MaxBodyBytes)
			return response, nil
		}
		response.Body.Close()
		target = next
	}
	return nil, Refusal("too many redirects")
}

func (p *peer) send(original *http.Request, target *url.URL) (*http.Response, error) {
	origin := input.Origin(target)
	granted, allowed := p.gate.Allow[origin]
	if !allowed {
		granted, allowed = p.gate.Allow[target.Scheme+"://*"]
	}
	if !allowed && !p.gate.AllowAll && (!p.trusted || origin != p.origin) {
		return nil, Refusal("this host does not allow " + origin)
	}
	carrier := p.gate.Network
	if !input.IsHTTP(target) {
		if carrier = p.gate.Fetchers[target.Scheme]; carrier == nil {
			return nil, Refusal("this host has no fetcher for " + target.Scheme + ":")
		}
	}

	request := original.Clone(original.Context())
	request.URL, request.Host = target, ""
	if original.GetBody != nil {
		body, err := original.GetBody()
		if err != nil {
			return nil, err
		}
		request.Body = body
	}
	if origin == p.origin {
		for name, values := range p.header {
			if request.Header.Get(name) == "" {
				request.Header[http.CanonicalHeaderKey(name)] = values
			}
		}
	} else if origin != input.Origin(original.URL) {
		request.Header = publicHeaders(request.Header)
	}
	for name, values := range granted {
		request.Header[http.CanonicalHeaderKey(name)] = values
	}
	return carrier.RoundTrip(request)
}

// publicHeaders keeps the headers that describe the message, and none that say who sends it.
func publicHeaders(header http.Header) http.Header {
	public := http.Header{}
	for _, name := range []string{
		"Accept", "Content-Type", "Anthropic-Version", "Anthropic-Beta", "Mcp-Protocol-Version", "Mcp-Method", "Mcp-Name",
	} {
		if values := header[name]; values != nil {
			public[name] = values
		}
	}
	return public
}

// Relay returns a fetcher that sends each request to address, with its own URL in X-Fetch-Url.
func (g *Gate) Relay(address string) http.RoundTripper {
	return relay{target: input.ParseURL(address), next: g.Trusted(address)}
}

type relay struct {
	target *url.URL
	next   http.RoundTripper
}

func (r relay) RoundTrip(original *http.Request) (*http.Response, error) {
	request := original.Clone(original.Context())
	request.Header.Set("X-Fetch-Url", original.URL.String())
	request.URL, request.Host = r.target, ""
	return r.next.RoundTrip(request)
}

// Header converts headers as JSON gives them.
func Header(fields map[string]string) http.Header {
	header := http.Header{}
	for name, value := range fields {
		header.Set(name, value)
	}
	return header
}

// Succeeded reports whether the status is 2xx.
func Succeeded(response *http.Response) bool { return response.StatusCode/100 == 2 }
