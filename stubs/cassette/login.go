package cassette

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mcpconform/mcpconform/internal/ports"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

const maxLoginBytes = 1 << 20

var (
	// otherOrigin is the part of a proxy's path that stands for an origin. It works wherever a client puts an issuer's path.
	otherOrigin   = regexp.MustCompile(`/login-[0-9a-f]{12}`)
	namesMetadata = regexp.MustCompile(`(resource_metadata="?)([^", ]+)`)
)

// login lets an agent log in to one server through the proxy.
//
// The agent knows the server by the proxy's address. It refuses metadata for any other resource, and the authorization
// server gives no token for that one. So the proxy stands for the authorization server too, and changes the addresses
// in what passes. The recording has the real ones. A replay leaves the challenges out, unless a login failed.
type login struct {
	*proxy
	server Server
	real   *url.URL

	mu sync.Mutex
	// origins has those that the server's metadata has led to, by their part of a path.
	origins map[string]*url.URL
	// resource and the authorization server's metadata are the real ones, and issuer is what the agent was told.
	resource, issuer string
	metadata         gjson.Result
	// detours has the agent's redirect URIs that were replaced by one of the proxy's, by that one.
	detours map[string]*url.URL
}

func newLogin(p *proxy, server Server) *login {
	real, _ := url.Parse(server.URL) // Open checked it
	return &login{
		proxy: p, server: server, real: real, resource: originOf(real) + real.EscapedPath(),
		origins: map[string]*url.URL{}, detours: map[string]*url.URL{},
	}
}

// ServeHTTP serves the server's origin at the proxy.
func (l *login) ServeHTTP(w http.ResponseWriter, req *http.Request) {
	path := req.URL.Path
	isLogin := otherOrigin.MatchString(path) || strings.HasPrefix(path, "/.well-known/") || slices.Contains([]string{"/authorize", "/token", "/register"}, path)
	switch back := l.detourOf(req); {
	case back != nil:
		http.Redirect(w, req, l.withLocalIssuer(back), http.StatusFound)
	case !isLogin:
		r := serverRoute(l.server, req.URL)
		r.challenge = func(value string) string {
			return namesMetadata.ReplaceAllStringFunc(value, func(found string) string {
				parts := namesMetadata.FindStringSubmatch(found)
				return parts[1] + l.local(parts[2], req.Host, true)
			})
		}
		l.forward(w, req, r)
	case l.cassette.store == nil && !l.replays() || l.target(req.URL) == nil:
		http.NotFound(w, req)
	default:
		if err := l.pass(w, req); err != nil {
			l.fail(w, route{target: l.target(req.URL)}, err)
		}
	}
}

func (l *login) replays() bool { return l.cassette.player != nil && l.cassette.player.PlaysLogins() }

// local returns the proxy's address for a real one. The server's own origin keeps its paths, as an issuer must, unless marked.
// An address that a careful agent would refuse stays as it is, so that the proxy does not make it look safe.
func (l *login) local(address, host string, marked bool) string {
	u, err := url.Parse(address)
	if err != nil || !isHTTP(address) || u.User != nil {
		return address
	}
	isOwn, isSafe := originOf(u) == originOf(l.real), u.Scheme == "https"
	isHere := func(host string) bool { return ports.IsLoopback(host) || net.ParseIP(host).IsUnspecified() }
	if isHere(u.Hostname()) {
		isSafe = isHere(l.real.Hostname())
	}
	if !isOwn && !isSafe {
		return address
	}
	part := ""
	if marked || !isOwn {
		part = fmt.Sprintf("/login-%.6x", sha256.Sum256([]byte(originOf(u))))
		l.mu.Lock()
		defer l.mu.Unlock()
		l.origins[part] = &url.URL{Scheme: u.Scheme, Host: u.Host}
	}
	return "http://" + host + part + address[len(u.Scheme+"://"+u.Host):]
}

// target returns the real address for one of the proxy's, or nil.
func (l *login) target(asked *url.URL) *url.URL {
	l.mu.Lock()
	defer l.mu.Unlock()
	origin, path := l.real, asked.EscapedPath()
	if part := otherOrigin.FindString(path); part != "" {
		origin, path = l.origins[part], strings.Replace(path, part, "", 1)
	} else if start, cut := strings.CutSuffix(path, l.server.path()); cut {
		path = start + strings.TrimSuffix(l.real.EscapedPath(), "/")
	}
	if origin == nil {
		return nil
	}
	target := &url.URL{Scheme: origin.Scheme, Host: origin.Host, RawQuery: asked.RawQuery}
	setPath(target, path)
	return target
}

// pass records one request of a login.
func (l *login) pass(w http.ResponseWriter, req *http.Request) error {
	body, err := io.ReadAll(http.MaxBytesReader(w, req.Body, maxLoginBytes))
	if err != nil {
		return tape.ErrBodyTooLarge
	}
	out := req.Clone(req.Context())
	out.URL, out.Host = l.target(req.URL), ""
	// To the agent this is the server's origin, so it may have added the server's own headers.
	maps.DeleteFunc(out.Header, func(name string, values []string) bool {
		isClients := name == "Authorization" && strings.HasPrefix(values[0], "Basic ") && req.Method == http.MethodPost
		return name == "Accept-Encoding" || name == "Connection" || !slices.Contains(publicHeaders, name) && name != "Mcp-Protocol-Version" && !isClients
	})
	if out.URL.Query().Has("response_type") {
		return l.authorize(w, req, out)
	}
	resp, answer, err := l.send(out, l.outbound(out.Header, body, req.Host)) //nolint:bodyclose // send closes it
	if err != nil {
		return err
	}
	if location, err := resp.Location(); err == nil {
		resp.Header.Set("Location", l.local(location.String(), req.Host, true))
	}
	if req.Method == http.MethodGet && resp.StatusCode == http.StatusOK && gjson.ValidBytes(answer) {
		answer = l.inbound(answer, req)
	}
	resp.Header.Del("Content-Length")
	resp.Header.Del("Set-Cookie")
	maps.Copy(w.Header(), resp.Header)
	w.WriteHeader(resp.StatusCode)
	_, _ = w.Write(answer) // the agent may have left
	return nil
}

func (l *login) send(out *http.Request, body []byte) (*http.Response, []byte, error) {
	resp, err := l.exchange(withBody(out, body))
	if err != nil {
		return nil, nil, err
	}
	defer resp.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(resp.Body, maxLoginBytes))
	return resp, answer, err
}

// exchange passes over the cassette while recording, since a recorded token is of no use to the real server.
func (l *login) exchange(out *http.Request) (*http.Response, error) {
	if l.replays() {
		return l.cassette.exchange(out, l.server.Name)
	}
	raw, live, err := readRequest(out, l.server.Name)
	if err != nil {
		return nil, err
	}
	return l.cassette.record(out, raw, live)
}

// inbound puts the proxy's addresses into metadata.
func (l *login) inbound(document []byte, req *http.Request) []byte {
	fields := gjson.ParseBytes(document)
	set := func(path, value string) { document, _ = sjson.SetBytes(document, path, value) } // the paths are plain
	for i, issuer := range fields.Get("authorization_servers").Array() {
		set(fmt.Sprint("authorization_servers.", i), l.local(issuer.Str, req.Host, true))
	}
	if fields.Get("authorization_endpoint").Exists() {
		for _, key := range []string{"authorization_endpoint", "token_endpoint", "registration_endpoint", "revocation_endpoint"} {
			if fields.Get(key).Exists() {
				set(key, l.local(fields.Get(key).Str, req.Host, true))
			}
		}
		set("issuer", l.local(fields.Get("issuer").Str, req.Host, otherOrigin.MatchString(req.URL.Path)))
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if fields.Get("authorization_endpoint").Exists() {
		l.metadata, l.issuer = fields, gjson.GetBytes(document, "issuer").Str
	}
	// Metadata for another resource stays wrong.
	if u, err := url.Parse(fields.Get("resource").Str); err == nil && originOf(u) == originOf(l.real) && strings.HasPrefix(l.real.Path+"/", strings.TrimSuffix(u.Path, "/")+"/") {
		l.resource = fields.Get("resource").Str
		if strings.Trim(u.Path, "/") == "" && req.URL.Path == "/.well-known/oauth-protected-resource" {
			set("resource", "http://"+req.Host)
		} else {
			set("resource", "http://"+req.Host+l.server.path())
		}
	}
	return document
}

// outbound puts the real addresses, and the secret of the server's preset client, into a registration or a request for a token.
func (l *login) outbound(header http.Header, body []byte, host string) []byte {
	if uris := gjson.GetBytes(body, "redirect_uris"); bytes.HasPrefix(bytes.TrimSpace(body), []byte("{")) {
		for _, uri := range uris.Array() {
			if detour := l.detourFor(uri.Str, host); detour != "" {
				body, _ = sjson.SetBytes(body, "redirect_uris.-1", detour) // the path is plain
			}
		}
		return body
	}
	form, err := url.ParseQuery(string(body))
	if err != nil || !form.Has("grant_type") {
		return body
	}
	l.realResource(form, host)
	detour := l.detourFor(form.Get("redirect_uri"), host)
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.detours[detour] != nil {
		form.Set("redirect_uri", detour)
	}
	if secret := l.server.ClientSecret; secret != "" && form.Get("client_id") == l.server.ClientID && !form.Has("client_secret") {
		if methods := l.metadata.Get("token_endpoint_auth_methods_supported").Raw; strings.Contains(methods, "client_secret_post") {
			form.Set("client_secret", secret)
		} else {
			(&http.Request{Header: header}).SetBasicAuth(url.QueryEscape(l.server.ClientID), url.QueryEscape(secret))
		}
	}
	return []byte(form.Encode())
}

func (l *login) realResource(values url.Values, host string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if asked := strings.TrimSuffix(values.Get("resource"), "/"); asked == "http://"+host || asked == "http://"+host+l.server.path() {
		values.Set("resource", l.resource)
	}
}

// authorize sends a browser on to the real page, where its cookies are. A program that fetches the URL itself
// looks for the code in the first answer, so the proxy asks for it.
func (l *login) authorize(w http.ResponseWriter, req, out *http.Request) error {
	query := out.URL.Query()
	l.realResource(query, req.Host)
	agent, err := url.Parse(query.Get("redirect_uri"))
	if err != nil && l.replays() {
		return err
	}
	if out.URL.RawQuery = query.Encode(); l.replays() || err == nil && !strings.Contains(req.Header.Get("Accept"), "text/html") {
		resp, _, err := l.send(out, nil) //nolint:bodyclose // send closes it
		if err != nil {
			return err
		}
		if back, err := resp.Location(); err == nil && back.Host == agent.Host && cmp.Or(back.Path, "/") == cmp.Or(agent.Path, "/") {
			http.Redirect(w, req, l.withLocalIssuer(back), http.StatusFound)
			return nil
		}
	}
	if l.replays() {
		http.Redirect(w, req, l.consent(agent, query.Get("state")), http.StatusFound)
		return nil
	}
	if detour := l.detourFor(query.Get("redirect_uri"), req.Host); detour != "" {
		query.Set("redirect_uri", detour)
		l.mu.Lock()
		l.detours[detour] = agent
		l.mu.Unlock()
	}
	out.URL.RawQuery = query.Encode()
	http.Redirect(w, req, out.URL.String(), http.StatusFound)
	return nil
}

// consent stands in for the page that a browser saw, which is not recorded. The user agreed if the agent then had a code.
func (l *login) consent(back *url.URL, state string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	query := back.Query()
	if slices.ContainsFunc(l.cassette.recorded, func(e *tape.Entry) bool { return e.Server == l.server.Name && e.RedeemsCode() }) {
		query.Set("code", "replayed")
	} else {
		query.Set("error", "access_denied")
	}
	if l.metadata.Get("authorization_response_iss_parameter_supported").Bool() {
		query.Set("iss", l.issuer)
	}
	if state != "" {
		query.Set("state", state)
	}
	back.RawQuery = query.Encode()
	return back.String()
}

// detourFor returns "" unless the redirect will name the real issuer, which the agent would refuse, and so has to pass
// the proxy. It changes only the port, which an authorization server must allow on loopback (RFC 8252, 7.3).
func (l *login) detourFor(redirectURI, host string) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	u, err := url.Parse(redirectURI)
	if err != nil || u.Scheme != "http" || !ports.IsLoopback(u.Hostname()) || !l.metadata.Get("authorization_response_iss_parameter_supported").Bool() {
		return ""
	}
	_, port, _ := net.SplitHostPort(host)
	u.Host = net.JoinHostPort(u.Hostname(), port)
	return u.String()
}

// detourOf returns where a redirect that has come to the proxy goes on to, or nil for any other request.
func (l *login) detourOf(req *http.Request) *url.URL {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, agent := range l.detours {
		if query := req.URL.Query(); cmp.Or(agent.Path, "/") == req.URL.Path && (query.Has("code") || query.Has("error")) {
			back := *agent
			back.RawQuery = req.URL.RawQuery
			return &back
		}
	}
	return nil
}

// withLocalIssuer leaves a wrong iss wrong.
func (l *login) withLocalIssuer(back *url.URL) string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if query := back.Query(); query.Has("iss") && query.Get("iss") == l.metadata.Get("issuer").Str {
		query.Set("iss", l.issuer)
		back.RawQuery = query.Encode()
	}
	return back.String()
}
