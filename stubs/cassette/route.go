package cassette

import (
	"crypto/sha256"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"strings"

	"github.com/mcpconform/mcpconform/internal/sse"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// route is where a request to the proxy goes.
type route struct {
	server string
	target *url.URL
	// prefix, before a path of the target's origin, makes a path of the proxy.
	prefix string
	// headers go on a request that lacks them.
	headers map[string]string
	// challenge, if set, changes an answer's WWW-Authenticate.
	challenge func(string) string
}

// unknownUpstream is never dialled. As loopback, it matches a recorded request to any host.
const unknownUpstream = "localhost:0"

var plainName = regexp.MustCompile(`^\w[\w.-]*$`)

// path is where the proxy has a server. Clients disagree on how to escape a name, so one that needs it goes by its hash.
func (s Server) path() string {
	if plainName.MatchString(s.Name) {
		return serverPrefix + s.Name
	}
	return fmt.Sprintf("%s~%.6x", serverPrefix, sha256.Sum256([]byte(s.Name)))
}

// serverRoute leads /mcp/NAME to the server's URL, and both /mcp/NAME/PATH and /PATH to that path of its origin.
func serverRoute(server Server, asked *url.URL) route {
	target, _ := url.Parse(server.URL) // Open checked it
	prefix := server.path()
	if path := asked.EscapedPath(); path != prefix {
		if strings.HasPrefix(path, prefix+"/") {
			path = path[len(prefix):]
		}
		setPath(target, path)
		target.RawQuery = ""
	}
	target.RawQuery = joinQueries(target.RawQuery, asked.RawQuery)
	return route{server: server.Name, target: target, prefix: prefix, headers: server.Headers}
}

// upstreamRoute takes a base URL with or without its /v1, as the SDKs differ in that.
func upstreamRoute(base, asked *url.URL) route {
	path, root := asked.EscapedPath(), base.EscapedPath()
	switch {
	case strings.HasPrefix(path, root+"/"):
	case strings.HasPrefix(path, "/v1/"):
		path = strings.TrimSuffix(root, "/v1") + path
	case path == "/":
		path = root
	default:
		path = root + path
	}
	setPath(base, path)
	base.RawQuery = joinQueries(base.RawQuery, asked.RawQuery)
	return route{target: base}
}

func setPath(u *url.URL, escaped string) {
	u.Path, _ = url.PathUnescape(escaped) // it was made by escaping
	u.RawPath = escaped
}

func joinQueries(a, b string) string { return strings.Trim(a+"&"+b, "&") }

// leavesError says that an answer sends the agent to an origin for which the proxy does not stand.
// What it did there would not be recorded, and a replay would do it live. Nor may the proxy stand in:
// many clients keep their keys on a redirect from one port of a host to another.
type leavesError struct{ from, to string }

func (e leavesError) Error() string {
	return fmt.Sprintf("%s sends the agent on to %s, past the cassette: record with the address that it leads to", e.from, e.to)
}

// local returns the proxy's address for one that the real peer named.
func (r route) local(address, origin string) (string, error) {
	u, err := r.target.Parse(address)
	switch {
	case err != nil:
		return address, nil //nolint:nilerr // the agent cannot follow it either
	case originOf(u) == originOf(r.target) || r.target.Host == unknownUpstream:
		return origin + r.prefix + u.RequestURI(), nil
	case r.server == "":
		return "", leavesError{"the upstream", originOf(u)}
	}
	return "", leavesError{"server " + r.server, originOf(u)}
}

func originOf(u *url.URL) string {
	usualPort := map[string]string{"http": ":80", "https": ":443"}[u.Scheme]
	return u.Scheme + "://" + strings.TrimSuffix(strings.ToLower(u.Host), usualPort)
}

// leadBack keeps the agent at the proxy when an answer names an address. What goes wrong once a stream has begun is told to problem.
func (r route) leadBack(resp *http.Response, origin string, problem func(error)) error {
	for i, value := range resp.Header["Www-Authenticate"] {
		if r.challenge != nil {
			resp.Header["Www-Authenticate"][i] = r.challenge(value)
		}
	}
	if location := resp.Header.Get("Location"); location != "" {
		if local, err := r.local(location, origin); err == nil {
			resp.Header.Set("Location", local)
		} else if resp.StatusCode/100 == 3 {
			return err
		}
	}
	if !(tape.Message{Header: resp.Header}).IsEventStream() || resp.Request.Method != http.MethodGet || resp.Header.Get("Content-Encoding") != "" {
		return nil
	}
	resp.Header.Del("Content-Length")
	resp.Body = sse.Rewrite(resp.Body, tape.MaxBodyBytes, func(b sse.Block) string {
		if b.Name != "endpoint" {
			return b.Raw
		}
		local, err := r.local(strings.TrimSpace(b.Data), origin)
		if err != nil {
			problem(err)
			resp.Body.Close()
			return ""
		}
		return b.WithData(local)
	})
	return nil
}
