// Package oauth logs in to an MCP server that answers 401, and keeps its token alive. Tokens stay in memory.
//
//	login := oauth.New(oauth.Config{Server: url, Network: http.DefaultTransport})
//	defer login.Close()
//	client := &http.Client{Transport: login.Transport(http.DefaultTransport)}
//
// go-sdk reads the challenge and the authorization server's metadata and registers the client, and
// x/oauth2 asks for tokens. go-sdk's AuthorizationCodeHandler (v1.8.0), which joins those steps, is not used:
//   - It answers each 401 with a new registration and a new login, so parallel calls get one each.
//   - It refreshes by the clock alone, and without the resource parameter.
//   - It takes metadata for another resource as none, and goes on to the default paths.
//   - It prefers a metadata URL to a preset client, and takes any PKCE method for S256.
//   - Its errors quote the authorization server's answers, which may hold secrets.
package oauth

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"github.com/mcpconform/mcpconform/reference/internal/input"
)

const (
	defaultTimeout = 30 * time.Second
	// maxStepUps is how often one request may have the user asked for more scopes.
	maxStepUps = 2
	// maxSends ends a request whose token other requests keep replacing.
	maxSends = 6
)

// Config says where to log in, and as whom.
type Config struct {
	// Server is the MCP server's URL. Its token goes to that origin and no other.
	Server string
	// Network carries the requests for metadata and tokens. It is required, and must not follow redirects.
	Network http.RoundTripper
	// Timeout is for each of those requests. Zero is 30 s.
	Timeout time.Duration

	// Client is used if it has an ID. Else MetadataURL is the id, where the authorization server
	// takes a client ID metadata document. Else a client is registered.
	Client      Client
	MetadataURL string

	// Browser shows a person an http or https URL, and returns at once. A listener on loopback takes the
	// redirect. Nil fetches the URL instead, which works where consent is given at once, as in a test.
	Browser func(url string)
}

// Client is a client that was registered beforehand.
type Client struct {
	ID     string `json:"clientId,omitempty"`
	Secret string `json:"clientSecret,omitempty"` // none for a public client
	// RedirectURI is an http URL on loopback. Empty is /callback on a free port of 127.0.0.1.
	RedirectURI string `json:"redirectUri,omitempty"`
}

// Error is a refused request that no login cured. It holds no secret and no URL, so a model may read it.
type Error struct {
	Status int // of the refusal: 401 or 403
	Reason string
}

func (e *Error) Error() string { return fmt.Sprintf("HTTP %d: login failed: %s", e.Status, e.Reason) }

// Login holds one server's credentials. It is safe for concurrent use.
type Login struct {
	origin  string
	ctx     context.Context // ends at Close
	cancel  context.CancelFunc
	running sync.WaitGroup
	account *account // only the running renewal uses it

	mu      sync.Mutex
	token   string
	latest  *renewal
	secrets []string
}

// renewal is one attempt to get a token, which all the requests that were refused meanwhile share.
type renewal struct {
	challenge challenge
	done      chan struct{}
	err       error
}

func (r *renewal) isRunning() bool {
	if r == nil {
		return false
	}
	select {
	case <-r.done:
		return false
	default:
		return true
	}
}

// New sends nothing until the server refuses a request.
func New(config Config) *Login {
	server := cmp.Or(input.ParseURL(config.Server), &url.URL{})
	l := &Login{origin: input.Origin(server)}
	l.ctx, l.cancel = context.WithCancel(context.Background())
	l.account = newAccount(config, server, l.keepSecret)
	l.keepSecret(config.Client.Secret)
	return l
}

// Close gives up a login that is under way.
func (l *Login) Close() {
	l.mu.Lock()
	l.cancel()
	l.mu.Unlock()
	l.running.Wait()
}

// Secrets are the tokens, codes and client secrets so far, for striking out of what a server says.
func (l *Login) Secrets() []string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.secrets)
}

func (l *Login) keepSecret(secret string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if secret != "" && !slices.Contains(l.secrets, secret) {
		l.secrets = append(l.secrets, secret)
	}
}

// Transport adds the token to the server's requests. If one is refused, it gets a new token and sends
// the request again, which is safe because a refused request has not run. It fails with an [Error].
func (l *Login) Transport(next http.RoundTripper) http.RoundTripper { return transport{l, next} }

type transport struct {
	*Login
	next http.RoundTripper
}

func (t transport) RoundTrip(request *http.Request) (*http.Response, error) {
	if input.Origin(request.URL) != t.origin {
		return t.next.RoundTrip(request)
	}
	// A DELETE ends a session, which is not worth a login.
	repeatable := request.Method != http.MethodDelete && (request.GetBody != nil || request.Body == nil || request.Body == http.NoBody)
	renewals := map[int]int{http.StatusUnauthorized: 1, http.StatusForbidden: maxStepUps} // that are left, by status
	for sends := 1; ; sends++ {
		attempt := request.Clone(request.Context())
		if sends > 1 && request.GetBody != nil {
			var err error
			if attempt.Body, err = request.GetBody(); err != nil {
				return nil, err
			}
		}
		token, finished := t.current()
		if token != "" {
			attempt.Header.Set("Authorization", "Bearer "+token)
		}
		response, err := t.next.RoundTrip(attempt)
		if err != nil {
			return nil, err
		}
		refusal, refused := challengeIn(response)
		if !refused || !repeatable {
			return response, nil
		}
		response.Body.Close()
		if renewals[refusal.status] == 0 || sends == maxSends {
			return nil, &Error{refusal.status, "the server refuses the new token too"}
		}
		own, err := t.renew(request.Context(), refusal, finished)
		if err != nil {
			return nil, err
		} else if own {
			renewals[refusal.status]--
		}
	}
}

// current returns the token, and the latest renewal unless that is still running.
func (l *Login) current() (token string, finished *renewal) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.latest.isRunning() {
		return l.token, nil
	}
	return l.token, l.latest
}

// renew waits for a token that is newer than the renewal known, and reports whether it was got for this
// challenge. A renewal outlives the request that started it: to hang up on a refresh would lose a rotated token.
func (l *Login) renew(ctx context.Context, refusal challenge, known *renewal) (own bool, err error) {
	for {
		l.mu.Lock()
		if l.latest == known && l.ctx.Err() == nil {
			l.start(refusal)
		}
		r := l.latest
		l.mu.Unlock()
		if r == known {
			return false, l.ctx.Err()
		}
		select {
		case <-r.done:
		case <-ctx.Done():
			return false, ctx.Err()
		}
		own = r.challenge.status == refusal.status && r.challenge.scope == refusal.scope
		if r.err == nil {
			return own, nil
		} else if own {
			return true, &Error{refusal.status, r.err.Error()}
		}
		known = r
	}
}

// start needs l.mu.
func (l *Login) start(refusal challenge) {
	r := &renewal{challenge: refusal, done: make(chan struct{})}
	l.latest = r
	l.running.Go(func() {
		err := l.account.answer(l.ctx, refusal)
		l.mu.Lock()
		defer l.mu.Unlock()
		l.token, r.err = l.account.grant.accessToken, err
		close(r.done)
	})
}

// challenge is a 401, or a 403 for want of a scope.
type challenge struct {
	status             int
	scope, metadataURL string
}

func challengeIn(response *http.Response) (c challenge, ok bool) {
	c.status = response.StatusCode
	if c.status != http.StatusUnauthorized && c.status != http.StatusForbidden {
		return c, false
	}
	offered, _ := oauthex.ParseWWWAuthenticate(response.Header.Values("WWW-Authenticate")) // a broken header counts as none
	for _, one := range offered {
		if one.Scheme == "bearer" {
			c.scope, c.metadataURL = strings.TrimSpace(one.Params["scope"]), one.Params["resource_metadata"]
			return c, c.status == http.StatusUnauthorized || one.Params["error"] == "insufficient_scope"
		}
	}
	return c, c.status == http.StatusUnauthorized && len(offered) == 0
}
