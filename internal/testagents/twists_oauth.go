package testagents

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"
)

// oauthClient logs in below the reference, which then never sees a 401. The zero value is right.
type oauthClient struct {
	// These are right too.
	redirect, authMethod, clientURL string
	neverRefreshes, looksFirst      bool
	// refreshesEachCall takes its token to be about to expire, and fails a call for which it gets no new one.
	refreshesEachCall bool

	// ignores says which challenges are passed up as failures, with no attempt to cure them.
	ignores func(r *request, loggedIn bool) bool
	// drops says which requests are not sent again once there is a new token.
	drops func(*request) bool
	// afterRenewal runs when a request has got a new token.
	afterRenewal func(r *request)
	// scopes replaces the choice of scopes.
	scopes func(had, named, supported []string) []string
	// tries is how often a request is sent. Zero means three.
	tries int

	noLock, failsWhileBusy, oneAccount                           bool
	keepsFirstRefreshToken, overwritesRefreshToken, dropsOnError bool
	needsRefreshToken, neverLogsInAgain, refreshesForScopes      bool
	keepsClient, quotesRequests                                  bool
}

// account is what the client knows of one server.
type account struct {
	// busy is a lock that a fake clock can wait for.
	busy chan struct{}
	mu   sync.Mutex
	grant
}

type grant struct {
	issuer, tokenURL, resource string
	id, secret, method         string
	access, refresh            string
	scopes                     []string
}

func (a *account) get() grant {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.grant
}

func (a *account) put(g grant) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.grant = g
}

func (c oauthClient) twist(agent Agent) Agent {
	return withRunInput(func(input gjson.Result) Twist { return c.with(input, &sync.Map{}) })(agent)
}

// with keeps the accounts in a store, by host.
func (c oauthClient) with(input gjson.Result, store *sync.Map) Twist {
	return onWire(func(r *request) (*http.Response, error) {
		if toModel(r) || r.Header.Get("Authorization") != "" {
			return r.send()
		}
		key := r.URL.Host
		if c.oneAccount {
			key = ""
		}
		kept, known := store.LoadOrStore(key, &account{busy: make(chan struct{}, 1)})
		if c.looksFirst && !known && opensStreamableSession(r) {
			findResource(r, "")
		}
		var preset gjson.Result
		for _, server := range input.Get("mcp").Array() {
			if strings.Contains(server.Get("url").Str, "//"+r.URL.Host+"/") {
				preset = server.Get("oauth")
			}
		}
		return c.carry(r, kept.(*account), preset)
	})
}

func (c oauthClient) carry(r *request, a *account, preset gjson.Result) (*http.Response, error) {
	if c.refreshesEachCall && r.rpc() == "tools/call" {
		if err := c.refreshEarly(r, a); err != nil {
			return nil, err
		}
	}
	for try := 1; ; try++ {
		token := a.get().access
		if token != "" {
			r.Header.Set("Authorization", "Bearer "+token)
		}
		if try > 1 && c.afterRenewal != nil {
			c.afterRenewal(r)
		}
		response, err := r.send()
		if err != nil || !strings.HasPrefix(response.Header.Get("WWW-Authenticate"), "Bearer") || r.Method == http.MethodDelete {
			return response, err
		}
		peek(response)
		refused := errors.New("the server answered " + response.Status)
		if try == cmp.Or(c.tries, 3) || c.ignores != nil && c.ignores(r, token != "") {
			return nil, refused
		}
		if err := c.renew(r, a, token, response, preset); err != nil {
			return nil, err
		}
		if c.drops != nil && c.drops(r) {
			return nil, refused
		}
	}
}

// refreshEarly leaves a grant that was revoked to the challenge that follows.
func (c oauthClient) refreshEarly(r *request, a *account) error {
	a.busy <- struct{}{}
	defer func() { <-a.busy }()
	g := a.get()
	if g.refresh == "" {
		return nil
	}
	err := c.getTokens(r, &g, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.refresh}})
	if errors.Is(err, errInvalidGrant) {
		g.refresh, err = "", nil
	}
	a.put(g)
	return err
}

func (c oauthClient) renew(r *request, a *account, refused string, challenge *http.Response, preset gjson.Result) error {
	g := a.get()
	if c.failsWhileBusy && len(a.busy) > 0 {
		return errors.New("a refresh is under way")
	}
	if !c.noLock {
		a.busy <- struct{}{}
		defer func() { <-a.busy }()
		if g = a.get(); g.access != refused {
			return nil
		}
	}
	defer func() { a.put(g) }()
	param := func(name string) string {
		_, rest, _ := strings.Cut(challenge.Header.Get("WWW-Authenticate"), name+`="`)
		value, _, _ := strings.Cut(rest, `"`)
		return value
	}
	resource := findResource(r, param("resource_metadata"))
	if issuer := resource.Get("authorization_servers.0").Str; issuer != g.issuer && c.keepsClient {
		g.issuer, g.refresh = issuer, ""
	} else if issuer != g.issuer {
		g = grant{issuer: issuer}
	}
	if g.resource = resource.Get("resource").Str; !strings.HasPrefix(r.URL.String(), g.resource) && !strings.HasSuffix(g.resource, "/sse") {
		return errors.New("the metadata is about another server")
	}
	if g.refresh != "" && !c.neverRefreshes && (challenge.StatusCode == http.StatusUnauthorized || c.refreshesForScopes) {
		err := c.getTokens(r, &g, url.Values{"grant_type": {"refresh_token"}, "refresh_token": {g.refresh}})
		if err == nil || !errors.Is(err, errInvalidGrant) && !c.dropsOnError {
			return err
		}
		g.refresh = ""
	}
	if c.neverLogsInAgain && refused != "" {
		return errors.New("please log in again")
	}
	named, supported := strings.Fields(param("scope")), texts(resource.Get("scopes_supported"))
	switch {
	case c.scopes != nil:
		g.scopes = c.scopes(g.scopes, named, supported)
	case len(named) == 0:
		g.scopes = supported
	default:
		g.scopes = slices.Compact(slices.Sorted(slices.Values(slices.Concat(g.scopes, named))))
	}
	return c.authorize(r, &g, preset)
}

func texts(array gjson.Result) (all []string) {
	for _, element := range array.Array() {
		all = append(all, element.Str)
	}
	return all
}

// aside returns a request of the login, which outlasts the one that met the challenge.
func (r *request) aside(method, address, contentType, body string) *request {
	out := &request{Request: must(http.NewRequestWithContext(context.WithoutCancel(r.Context()), method, address, nil)), body: body, next: r.next}
	if contentType != "" {
		out.Header.Set("Content-Type", contentType)
	}
	return out
}

// firstDocument returns the JSON object at the first of the addresses that has one.
func firstDocument(r *request, addresses ...string) gjson.Result {
	for _, address := range addresses {
		if _, body := r.aside(http.MethodGet, address, "", "").sendAside(); gjson.Get(body, "issuer").Exists() || gjson.Get(body, "resource").Exists() {
			return gjson.Parse(body)
		}
	}
	return gjson.Result{}
}

// findResource makes up the resource metadata of a server of 2025-03-26.
func findResource(r *request, named string) gjson.Result {
	origin := "http://" + r.URL.Host
	addresses := []string{origin + resourceDocument + r.URL.Path, origin + resourceDocument}
	if named != "" {
		addresses = []string{named}
	}
	if found := firstDocument(r, addresses...); found.Exists() {
		return found
	}
	return gjson.Parse(fmt.Sprintf(`{"resource":%q,"authorization_servers":[%q]}`, origin+r.URL.Path, origin))
}

const (
	resourceDocument = "/.well-known/oauth-protected-resource"
	oauthDocument    = "/.well-known/oauth-authorization-server"
	openIDDocument   = "/.well-known/openid-configuration"
)

func findIssuer(r *request, issuer string) gjson.Result {
	u := must(url.Parse(issuer))
	origin := "http://" + u.Host
	if found := firstDocument(r, origin+oauthDocument+u.Path, origin+openIDDocument+u.Path, issuer+openIDDocument); found.Exists() {
		return found
	}
	return gjson.Parse(fmt.Sprintf(`{"issuer":%[1]q,"authorization_endpoint":"%[1]s/authorize","token_endpoint":"%[1]s/token",`+
		`"registration_endpoint":"%[1]s/register","code_challenge_methods_supported":["S256"]}`, origin))
}

func (c oauthClient) authorize(r *request, g *grant, preset gjson.Result) error {
	metadata, redirect := findIssuer(r, g.issuer), cmp.Or(c.redirect, "http://127.0.0.1:8976/callback")
	if metadata.Get("issuer").Str != g.issuer || !slices.Contains(texts(metadata.Get("code_challenge_methods_supported")), "S256") {
		return errors.New("the authorization server's metadata is unfit")
	}
	if err := c.identify(r, g, metadata, preset, redirect); err != nil {
		return err
	}
	state, verifier := rand.Text(), rand.Text()+rand.Text()
	hash := sha256.Sum256([]byte(verifier))
	query := url.Values{
		"response_type": {"code"}, "client_id": {g.id}, "redirect_uri": {redirect}, "state": {state}, "resource": {g.resource},
		"code_challenge": {base64.RawURLEncoding.EncodeToString(hash[:])}, "code_challenge_method": {"S256"},
	}
	if len(g.scopes) > 0 {
		query.Set("scope", strings.Join(g.scopes, " "))
	}
	header, _ := r.aside(http.MethodGet, metadata.Get("authorization_endpoint").Str+"?"+query.Encode(), "", "").sendAside()
	back := must(url.Parse(header.Get("Location"))).Query()
	promised := metadata.Get("authorization_response_iss_parameter_supported").Bool()
	if back.Get("state") != state || (promised || back.Has("iss")) && back.Get("iss") != g.issuer {
		return errors.New("the redirect is not that of this login")
	}
	if back.Has("error") {
		return errors.New("the login failed: " + back.Get("error_description"))
	}
	g.tokenURL, g.refresh = metadata.Get("token_endpoint").Str, ""
	return c.getTokens(r, g, url.Values{"grant_type": {"authorization_code"}, "code": {back.Get("code")}, "code_verifier": {verifier}, "redirect_uri": {redirect}})
}

func (c oauthClient) identify(r *request, g *grant, metadata, preset gjson.Result, redirect string) error {
	method := cmp.Or(c.authMethod, "none")
	if supported := texts(metadata.Get("token_endpoint_auth_methods_supported")); len(supported) > 0 && !slices.Contains(supported, method) {
		method = supported[0]
	}
	switch {
	case g.id != "":
	case preset.Exists():
		g.id, g.secret, g.method = preset.Get("clientId").Str, preset.Get("clientSecret").Str, method
	case c.clientURL != "" && metadata.Get("client_id_metadata_document_supported").Bool():
		g.id = c.clientURL
	case !metadata.Get("registration_endpoint").Exists():
		return errors.New("the authorization server registers no clients")
	default:
		asked := fmt.Sprintf(`{"application_type":"native","redirect_uris":[%q],"token_endpoint_auth_method":%q}`, redirect, method)
		_, body := r.aside(http.MethodPost, metadata.Get("registration_endpoint").Str, "application/json", asked).sendAside()
		g.id, g.secret, g.method = gjson.Get(body, "client_id").Str, gjson.Get(body, "client_secret").Str, gjson.Get(body, "token_endpoint_auth_method").Str
	}
	if g.id == "" {
		return errors.New("the registration was refused")
	}
	return nil
}

var errInvalidGrant = errors.New("invalid_grant")

func (c oauthClient) getTokens(r *request, g *grant, form url.Values) error {
	form.Set("resource", g.resource)
	out := r.aside(http.MethodPost, g.tokenURL, "application/x-www-form-urlencoded", "")
	if form.Set("client_id", g.id); g.secret != "" && g.method == "client_secret_basic" {
		out.SetBasicAuth(url.QueryEscape(g.id), url.QueryEscape(g.secret))
		form.Del("client_id")
	} else if g.secret != "" {
		form.Set("client_secret", g.secret)
	}
	out.body = form.Encode()
	_, body := out.sendAside()
	access, refresh := gjson.Get(body, "access_token").Str, gjson.Get(body, "refresh_token").Str
	switch {
	case gjson.Get(body, "error").Str == errInvalidGrant.Error():
		return errInvalidGrant
	case access == "" && c.quotesRequests:
		return errors.New("no token for " + out.body)
	case access == "", refresh == "" && c.needsRefreshToken:
		return errors.New("the answer has no tokens")
	}
	if g.access = access; g.refresh == "" || c.overwritesRefreshToken || refresh != "" && !c.keepsFirstRefreshToken {
		g.refresh = refresh
	}
	return nil
}

// loginParams returns the query or the form of a request, which for an MCP message is empty.
func (r *request) loginParams() url.Values {
	if r.Header.Get("Content-Type") != "application/x-www-form-urlencoded" {
		return r.URL.Query()
	}
	return must(url.ParseQuery(r.body))
}

func isAuthorization(r *request) bool { return r.loginParams().Has("response_type") }
func isRefresh(r *request) bool       { return r.loginParams().Has("refresh_token") }
func isRegistration(r *request) bool {
	return toServer(r) && gjson.Get(r.body, "redirect_uris").Exists()
}
func isOfGrant(r *request) bool { return isAuthorization(r) || r.loginParams().Has("grant_type") }

// onLoginParams changes the query or the form of the requests for which only holds.
func onLoginParams(only func(*request) bool, change func(url.Values)) Twist {
	return onRequest(only, func(r *request) {
		params := r.loginParams()
		if change(params); r.Method == http.MethodGet {
			r.URL.RawQuery = params.Encode()
		} else {
			r.body = params.Encode()
		}
	})
}

// onRedirect changes what the client reads of the redirect that ends an authorization. To put there what it expects is
// to take its check away.
func onRedirect(change func(back url.Values, r *request)) Twist {
	return onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
		if target, err := response.Location(); err == nil && isAuthorization(r) {
			back := target.Query()
			change(back, r)
			target.RawQuery = back.Encode()
			response.Header.Set("Location", target.String())
		}
		return response, nil
	})
}

// onDocument changes what the client reads of each metadata document that has a key.
func onDocument(key string, change func(document string, r *request) string) Twist {
	return onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
		if r.Method != http.MethodGet || isEventStream(response) || !gjson.Get(peek(response), key).Exists() {
			return response, nil
		}
		return r.answer(http.StatusOK, change(peek(response), r)), nil
	})
}

// neverLooks keeps the client from the well-known addresses for which skips holds.
func neverLooks(skips func(path string) bool) Twist {
	return onWire(func(r *request) (*http.Response, error) {
		if strings.Contains(r.URL.Path, "/.well-known/") && skips(r.URL.Path) {
			return r.answer(http.StatusNotFound, ""), nil
		}
		return r.send()
	})
}
