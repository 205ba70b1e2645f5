package cassette

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
)

// guard keeps one peer's credentials from another, where origins of their own do not.
type guard struct {
	// cookies has the host that set each cookie, by NAME=value. To a cookie jar, all ports of the proxy are one host.
	cookies sync.Map
	// warned has the servers that were asked at the upstream's origin.
	warned sync.Map
}

func (g *guard) noteCookies(resp *http.Response, from *url.URL) {
	for _, cookie := range resp.Cookies() {
		g.cookies.Store(cookie.Name+"="+cookie.Value, from.Host)
	}
}

func (g *guard) dropForeignCookies(out *http.Request) {
	cookies := out.Cookies()
	own := slices.DeleteFunc(slices.Clone(cookies), func(cookie *http.Cookie) bool {
		host, known := g.cookies.Load(cookie.Name + "=" + cookie.Value)
		return known && host != out.URL.Host
	})
	if len(own) < len(cookies) {
		out.Header.Del("Cookie")
		for _, cookie := range own {
			out.AddCookie(cookie)
		}
	}
}

// publicHeaders describe a message, and do not say who sends it.
var publicHeaders = []string{"Accept", "Accept-Encoding", "Connection", "Content-Encoding", "Content-Length", "Content-Type", "Last-Event-Id", "User-Agent"}

// keepPublicHeaders is for a request to a server at the upstream's origin, where any other header may be the provider's key.
func (p *proxy) keepPublicHeaders(req *http.Request, server Server) {
	before := len(req.Header)
	maps.DeleteFunc(req.Header, func(name string, _ []string) bool {
		return !slices.Contains(publicHeaders, name) && !strings.HasPrefix(name, "Mcp-")
	})
	if len(req.Header) == before || p.cassette.store == nil {
		return
	}
	if _, warned := p.guard.warned.LoadOrStore(server.Name, true); !warned {
		fmt.Fprintf(p.cassette.options.Log, "the agent reached server %s through the model's address, so its own headers are not passed on: give the agent the server's URL\n", server.Name)
	}
}

// strayServer returns an error if a request is for a server that was not given, and would bring its token to the provider.
func strayServer(req *http.Request, upstream *url.URL) error {
	rest, isForServer := strings.CutPrefix(req.URL.Path, serverPrefix)
	if !isForServer || strings.HasPrefix(upstream.Path+"/", serverPrefix) {
		return nil
	}
	name, _, _ := strings.Cut(rest, "/")
	return fmt.Errorf("the agent asks for the server %.64q, which the recorder was not given", name)
}

// strayKey returns an error if a request would bring one provider's key to where the other's is meant to go.
// An upstream that is neither's is a gateway, which the user chose for both.
func strayKey(req *http.Request, upstream *url.URL) error {
	var own, stray *llm.Vendor
	for _, vendor := range registry.Vendors() {
		key := os.Getenv(vendor.KeyVar)
		carries := func(header string) bool { return strings.TrimPrefix(req.Header.Get(header), "Bearer ") == key }
		if base, err := url.Parse(os.Getenv(vendor.BaseURLVar)); originOf(upstream) == vendor.Origin || err == nil && originOf(upstream) == originOf(base) {
			own = vendor
		} else if key != "" && slices.ContainsFunc(vendor.Headers, carries) {
			stray = vendor
		}
	}
	if own == nil || stray == nil {
		return nil
	}
	if key := os.Getenv(stray.KeyVar); key == os.Getenv(own.KeyVar) || own.KeyPrefix != "" && strings.HasPrefix(key, own.KeyPrefix) {
		return nil // one provider is asked through the other's SDK
	}
	return fmt.Errorf("a request would bring %s to %s, which is another provider: a cassette has one upstream", stray.KeyVar, upstream.Host)
}
