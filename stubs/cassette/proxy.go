package cassette

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httputil"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/ports"
	"github.com/mcpconform/mcpconform/internal/traffic"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/player"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

const (
	serverPrefix = "/mcp/"
	// lingerTime is how long a closing proxy lets exchanges end by themselves.
	lingerTime = time.Second
	// headerTime is how long a client may take over its headers.
	headerTime = time.Minute
)

// Addresses say where a listening cassette is.
type Addresses struct {
	// URL stands for the upstream.
	URL string
	// BaseURLs are for the providers' SDKs, by the variable that they read, such as ANTHROPIC_BASE_URL.
	BaseURLs map[string]string
	Servers  []ServerAddress
}

// ServerAddress stands for an MCP server. One over HTTP has an origin of its own.
type ServerAddress struct {
	Name, URL string
	// Stdio says that the agent is to start a command that calls [Relay] with the URL.
	Stdio bool
	// SSE says that the server speaks the HTTP+SSE transport.
	SSE bool
}

type proxy struct {
	cassette *Cassette
	// listeners serve the upstream's origin, and then one for each HTTP server.
	listeners []*http.Server
	// origins has those origins by server name, and the upstream's under "".
	origins map[string]string
	guard   guard
	// ctx ends when the proxy closes, and processes counts the stdio servers that still run.
	ctx       context.Context
	cancel    context.CancelFunc
	processes sync.WaitGroup
}

// Listen serves the cassette as a reverse proxy until it is closed. The address, [HOST:]PORT, stands for the upstream,
// and the ports after it for the HTTP servers, in the order of their names. Empty means free ports on loopback.
func (c *Cassette) Listen(address string) (Addresses, error) {
	switch {
	case c.proxy != nil:
		return Addresses{}, errors.New("the cassette is listening already")
	case c.store != nil && c.options.Upstream == "" && len(c.options.Servers) == 0:
		return Addresses{}, errors.New("there is nothing to record: give an upstream, such as https://api.anthropic.com")
	}
	network, err := ports.At(cmp.Or(address, "0"))
	if err != nil {
		return Addresses{}, err
	}
	p := &proxy{cassette: c, origins: map[string]string{}}
	p.ctx, p.cancel = context.WithCancel(context.Background())
	err = p.listen(network, "", p.serveUpstream)
	for _, server := range slices.SortedFunc(slices.Values(c.options.Servers), func(a, b Server) int { return cmp.Compare(a.Name, b.Name) }) {
		if err == nil && server.URL != "" {
			err = p.listen(network, server.Name, newLogin(p, server).ServeHTTP)
		}
	}
	if err != nil {
		p.close()
		return Addresses{}, err
	}
	c.proxy = p
	return c.addresses(p.origins[""]), nil
}

var silent = log.New(io.Discard, "", 0)

func (p *proxy) listen(network sim.Network, server string, handler http.HandlerFunc) error {
	listener, err := network.Listen()
	if err != nil && server != "" {
		return fmt.Errorf("server %s needs a port of its own: %w", server, err)
	} else if err != nil {
		return err
	}
	s := &http.Server{Handler: handler, ReadHeaderTimeout: headerTime, ErrorLog: silent, Protocols: traffic.Protocols()}
	p.listeners, p.origins[server] = append(p.listeners, s), "http://"+ports.Address(listener)
	go s.Serve(listener) //nolint:errcheck // it ends when the proxy closes
	return nil
}

func (c *Cassette) addresses(origin string) Addresses {
	a := Addresses{URL: origin, BaseURLs: map[string]string{}}
	for _, vendor := range registry.Vendors() {
		a.BaseURLs[vendor.BaseURLVar] = origin
		if base := c.upstream().Path; base == "" || strings.HasSuffix(base, vendor.BasePath) {
			a.BaseURLs[vendor.BaseURLVar] += vendor.BasePath
		}
	}
	legacy := map[string]bool{}
	for _, e := range c.recorded {
		// An agent that tried Streamable HTTP first is to do so again.
		if _, known := legacy[e.Server]; !known && (e.Method == http.MethodPost || e.Endpoint() != nil) {
			legacy[e.Server] = e.Method != http.MethodPost
		}
		// Without an upstream, the recorded paths show what the base URLs were.
		if u, err := url.Parse(e.URL); err == nil && c.options.Upstream == "" && e.Server == "" && registry.ForPath(u.Path) != nil {
			provider := registry.ForPath(u.Path)
			if base, ok := provider.BasePath(u.Path); ok {
				a.BaseURLs[provider.Traits().BaseURLVar] = origin + base
			}
		}
	}
	for _, s := range c.options.Servers {
		at := cmp.Or(c.proxy.origins[s.Name], origin) + s.path()
		a.Servers = append(a.Servers, ServerAddress{Name: s.Name, URL: at, Stdio: s.URL == "", SSE: s.SSE || legacy[s.Name]})
	}
	return a
}

// upstream has no host if none is known.
func (c *Cassette) upstream() *url.URL {
	u, _ := url.Parse(c.options.Upstream) // Open checked it
	u.Path, u.RawPath = strings.TrimSuffix(u.Path, "/"), ""
	return u
}

func (p *proxy) drain() {
	ctx, cancel := context.WithTimeout(context.Background(), lingerTime)
	defer cancel()
	for _, listener := range p.listeners {
		_ = listener.Shutdown(ctx) // what is still open then is saved as open
	}
	go func() {
		p.processes.Wait()
		cancel()
	}()
	<-ctx.Done()
}

func (p *proxy) close() {
	p.cancel()
	for _, listener := range p.listeners {
		listener.Close()
	}
	p.processes.Wait()
}

// serveUpstream also leads /mcp/NAME to a server: that is where a relay connects, and where a request must not reach the provider.
func (p *proxy) serveUpstream(w http.ResponseWriter, req *http.Request) {
	for _, server := range p.cassette.options.Servers {
		switch {
		case !strings.HasPrefix(req.URL.Path+"/", server.path()+"/"):
			continue
		case server.URL == "":
			p.serveStdio(w, req, server)
		default:
			p.keepPublicHeaders(req, server)
			p.forward(w, req, serverRoute(server, req.URL))
		}
		return
	}
	base := p.cassette.upstream()
	if base.Host == "" {
		base = &url.URL{Scheme: "http", Host: unknownUpstream}
	}
	switch err := cmp.Or(strayKey(req, base), strayServer(req, base)); {
	case len(p.origins) > 1 && player.IsDiscovery(&tape.Entry{Method: req.Method, URL: req.URL.Path}):
		http.NotFound(w, req) // it is meant for a server, and may have that one's headers
	case err != nil && p.cassette.store != nil:
		p.refuse(w, err)
	default:
		p.forward(w, req, upstreamRoute(base, req.URL))
	}
}

type roundTripFunc func(*http.Request) (*http.Response, error)

func (f roundTripFunc) RoundTrip(req *http.Request) (*http.Response, error) { return f(req) }

func (p *proxy) forward(w http.ResponseWriter, req *http.Request, r route) {
	if strings.EqualFold(req.Header.Get("Upgrade"), "websocket") {
		http.Error(w, "mcpconform does not record WebSocket traffic: use HTTP", http.StatusUpgradeRequired)
		return
	}
	origin := "http://" + req.Host
	(&httputil.ReverseProxy{
		Rewrite: func(pr *httputil.ProxyRequest) {
			pr.Out.URL, pr.Out.Host = r.target, ""
			pr.Out.Header.Del("Upgrade") // an offer of h2c
			pr.Out.Header.Del("Connection")
			if password, _ := r.target.User.Password(); r.target.User != nil && pr.Out.Header.Get("Authorization") == "" {
				pr.Out.SetBasicAuth(r.target.User.Username(), password)
			}
			for name, value := range r.headers {
				pr.Out.Header.Set(name, cmp.Or(pr.Out.Header.Get(name), value))
			}
			if r.server != "" && req.Method == http.MethodGet {
				pr.Out.Header.Del("Accept-Encoding") // the endpoint of a compressed stream could not be changed
			}
			p.guard.dropForeignCookies(pr.Out)
		},
		Transport: roundTripFunc(func(out *http.Request) (*http.Response, error) {
			if out.Header.Get("User-Agent") == "" {
				out.Header["User-Agent"] = nil // sends none, and records none
			}
			return p.cassette.exchange(out, r.server)
		}),
		ModifyResponse: func(resp *http.Response) error {
			p.guard.noteCookies(resp, r.target)
			return r.leadBack(resp, origin, p.cassette.problem)
		},
		FlushInterval: -1,
		ErrorLog:      silent,
		ErrorHandler:  func(w http.ResponseWriter, _ *http.Request, err error) { p.fail(w, r, err) },
	}).ServeHTTP(w, req)
}

func (p *proxy) fail(w http.ResponseWriter, r route, err error) {
	if _, leaves := errors.AsType[leavesError](err); leaves {
		p.refuse(w, err)
		return
	}
	status := http.StatusBadGateway
	if errors.Is(err, tape.ErrBodyTooLarge) {
		status = http.StatusRequestEntityTooLarge
	} else if _, unreachable := errors.AsType[unreachableError](err); unreachable {
		err = fmt.Errorf("cannot reach %s: %w", r.target.Host, err)
	} else {
		panic(http.ErrAbortHandler) // the real connection broke, so the agent's does too
	}
	if !errors.Is(err, context.Canceled) {
		fmt.Fprintln(p.cassette.options.Log, err)
	}
	http.Error(w, "mcpconform: "+err.Error(), status)
}

// refuse answers with an error that SDKs do not retry, and that fails the run.
func (p *proxy) refuse(w http.ResponseWriter, err error) {
	p.cassette.problem(err)
	w.Header().Set("X-Should-Retry", "false")
	http.Error(w, "mcpconform: "+err.Error(), http.StatusBadRequest)
}
