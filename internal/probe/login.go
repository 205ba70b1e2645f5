package probe

import (
	"net/http"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/reference/oauth"
)

// personsTime is added to the timeout of a request for which someone logs in at a browser.
const personsTime = 5 * time.Minute

// login is the reference agent's, and serves every connection of one probe.
type login struct {
	*oauth.Login
	network *http.Transport
	// unwanted says that the target has a token of its own.
	unwanted bool
	// clock ends the request that is being made.
	clock atomic.Pointer[time.Timer]
}

func newLogin(target Target, o Options) *login {
	l := &login{network: &http.Transport{Proxy: http.ProxyFromEnvironment, ForceAttemptHTTP2: true}}
	for name := range target.Headers {
		l.unwanted = l.unwanted || strings.EqualFold(name, "Authorization")
	}
	config := oauth.Config{Server: target.URL, Network: l.network, Timeout: o.Timeout, Client: target.Client}
	if o.Browser != nil {
		config.Browser = func(url string) {
			l.clock.Load().Reset(personsTime + o.Timeout)
			o.Browser(target.Name, url)
		}
	}
	l.Login = oauth.New(config)
	return l
}

func (l *login) transport() http.RoundTripper {
	if l.unwanted {
		return l.network
	}
	return l.Transport(l.network)
}

func (l *login) close() {
	l.Close()
	l.network.CloseIdleConnections()
}
