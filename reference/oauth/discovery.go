package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/auth"
	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpconform/mcpconform/reference/internal/fetch"
	"github.com/mcpconform/mcpconform/reference/internal/input"
)

const (
	maxMetadataBytes = 1 << 20
	maxRedirects     = 5
)

// resource is what a server says of itself. It names at least one authorization server.
type resource struct {
	oauthex.ProtectedResourceMetadata
	// assumed says that it has no metadata, as in revision 2025-03-26, and so is its own authorization server.
	assumed bool
}

// findResource reads the metadata by hand, since go-sdk does not tell a missing document from a wrong one.
func (a *account) findResource(ctx context.Context, named string) (*resource, error) {
	origin, path := input.Origin(a.server), a.server.EscapedPath()
	wellKnown := origin + "/.well-known/oauth-protected-resource"
	addresses := slices.Compact([]string{wellKnown + strings.TrimSuffix(path, "/"), wellKnown})
	if named != "" {
		addresses = []string{named}
	}
	for _, address := range addresses {
		status, body, err := get(ctx, a.web, address)
		found := &resource{}
		switch {
		case err != nil:
			return nil, failure("the server's metadata cannot be read", err)
		case status >= http.StatusInternalServerError || status == http.StatusTooManyRequests || status != http.StatusOK && named != "":
			return nil, fmt.Errorf("the request for the server's metadata got HTTP %d", status)
		case status != http.StatusOK || json.Unmarshal(body, &found.ProtectedResourceMetadata) != nil && named == "":
			continue // some sites answer every path with a page
		case len(found.AuthorizationServers) == 0:
			return nil, errors.New("the server's metadata names no authorization server")
		case !covers(found.Resource, a.server):
			return nil, errors.New("the server's metadata is for another resource")
		}
		return found, nil
	}
	return &resource{oauthex.ProtectedResourceMetadata{Resource: origin + path, AuthorizationServers: []string{origin}}, true}, nil
}

// covers reports whether the resource is the server, or a path above it.
func covers(resource string, server *url.URL) bool {
	u := input.ParseURL(resource)
	return u != nil && input.Origin(u) == input.Origin(server) && strings.HasPrefix(server.Path+"/", strings.TrimSuffix(u.Path, "/")+"/")
}

func (a *account) findIssuer(ctx context.Context, resource *resource) (*oauthex.AuthServerMeta, error) {
	if err := checkURL(a.issuer, a.server); err != nil {
		return nil, err
	}
	// go-sdk refuses a document that has another issuer or no PKCE.
	metadata, err := auth.GetAuthServerMetadata(ctx, strings.TrimSuffix(a.issuer, "/"), a.web)
	switch {
	case err != nil:
		return nil, issuerFailure(err)
	case metadata == nil && resource.assumed:
		return &oauthex.AuthServerMeta{
			Issuer: a.issuer, AuthorizationEndpoint: a.issuer + "/authorize", TokenEndpoint: a.issuer + "/token", RegistrationEndpoint: a.issuer + "/register",
		}, nil
	case metadata == nil:
		return nil, errors.New("the authorization server has no metadata")
	case !slices.Contains(metadata.CodeChallengeMethodsSupported, "S256"):
		return nil, errNoPKCE
	}
	return metadata, checkURL(metadata.AuthorizationEndpoint, a.server)
}

var errNoPKCE = errors.New("the authorization server does not offer PKCE with S256")

// issuerFailure goes by go-sdk's words, as its errors have no types here.
func issuerFailure(err error) error {
	switch text := err.Error(); {
	case strings.Contains(text, "does not implement PKCE"):
		return errNoPKCE
	case strings.Contains(text, "does not match issuer"):
		return errors.New("the authorization server's metadata names another issuer")
	case strings.Contains(text, "host does not allow"):
		return errors.New("this host does not allow the authorization server")
	}
	return errors.New("the authorization server's metadata cannot be read, or has an unsafe URL")
}

func get(ctx context.Context, web *http.Client, address string) (status int, body []byte, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return 0, nil, err
	}
	response, err := web.Do(request)
	if err != nil {
		return 0, nil, err
	}
	defer response.Body.Close()
	body, err = io.ReadAll(io.LimitReader(response.Body, maxMetadataBytes))
	return response.StatusCode, body, err
}

// failure adds the cause only if it is a refusal of our own. Other errors quote URLs and answers.
func failure(what string, cause error) error {
	if refusal, ok := errors.AsType[fetch.Refusal](cause); ok {
		return fmt.Errorf("%s: %s", what, string(refusal))
	} else if errors.Is(cause, errUnsafeURL) {
		return errUnsafeURL
	}
	return errors.New(what)
}

var errUnsafeURL = errors.New("the login leads to a URL that is not https, or from a remote server to this machine")

// checkURL keeps a server from leading the agent, or the user's browser, to a file, a program or a local service.
func checkURL(address string, server *url.URL) error {
	u := input.ParseURL(address)
	if u == nil || !input.IsHTTP(u) || isLoopback(u) && !isLoopback(server) || !isLoopback(u) && u.Scheme != "https" {
		return errUnsafeURL
	}
	return nil
}

func isLoopback(u *url.URL) bool {
	ip, _ := netip.ParseAddr(u.Hostname())
	return ip.IsLoopback() || ip.IsUnspecified() || strings.EqualFold(u.Hostname(), "localhost")
}

// guard checks every URL that a login fetches, after a redirect too.
type guard struct {
	next   http.RoundTripper
	server *url.URL
}

func (g guard) RoundTrip(request *http.Request) (*http.Response, error) {
	if err := checkURL(request.URL.String(), g.server); err != nil {
		if request.Body != nil {
			request.Body.Close()
		}
		return nil, err
	}
	return g.next.RoundTrip(request)
}

// followGets follows no redirect of a POST, which would carry its secrets along.
func followGets(_ *http.Request, via []*http.Request) error {
	if via[0].Method != http.MethodGet || len(via) > maxRedirects {
		return http.ErrUseLastResponse
	}
	return nil
}
