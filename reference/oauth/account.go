package oauth

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"
	"golang.org/x/oauth2/clientcredentials"
)

// The ways in which a client authenticates at the token endpoint.
const (
	asPublic = "none"
	byBasic  = "client_secret_basic"
	byPost   = "client_secret_post"
)

// account gets tokens, one request at a time. Its errors are in its own words: see [Error].
type account struct {
	Config
	server     *url.URL
	web        *http.Client
	keepSecret func(string)

	issuer      string // that client and grant belong to
	client      client
	grant       grant
	redirectURI string // of the last login
	// presetIssuer is where the preset client was first used. No other gets its secret.
	presetIssuer string
}

type client struct {
	id, secret, method string
	redirectURI        string // that it was registered with; empty for a client that was not registered here
}

func (c client) style() oauth2.AuthStyle {
	if c.method == byBasic && c.secret != "" {
		return oauth2.AuthStyleInHeader
	}
	return oauth2.AuthStyleInParams
}

type grant struct {
	accessToken, refreshToken string
	tokenURL, resource        string
	scopes                    []string // that were asked for
	stepUps                   []string // the scopes of each 403 that a login has answered
}

func newAccount(config Config, server *url.URL, keepSecret func(string)) *account {
	return &account{Config: config, server: server, keepSecret: keepSecret, web: &http.Client{
		Transport: guard{config.Network, server}, Timeout: cmp.Or(config.Timeout, defaultTimeout), CheckRedirect: followGets,
	}}
}

// answer gets a token that meets the challenge: by a refresh where that can do, and else from the user.
func (a *account) answer(ctx context.Context, c challenge) error {
	stepUp := c.status == http.StatusForbidden
	if stepUp && slices.Contains(a.grant.stepUps, c.scope) {
		return errors.New("the server wants a scope that the last login did not get")
	}
	ctx = context.WithValue(ctx, oauth2.HTTPClient, a.web)
	// A refresh can do without the metadata, which is read to see whether the server has changed its issuer.
	resource, undiscovered := a.findResource(ctx, c.metadataURL)
	if undiscovered == nil && !slices.Contains(resource.AuthorizationServers, a.issuer) {
		a.issuer, a.client, a.grant = resource.AuthorizationServers[0], client{}, grant{}
	}
	if !stepUp && a.grant.refreshToken != "" {
		if err := a.refresh(ctx); err == nil || a.grant.refreshToken != "" {
			return err
		}
	}
	if undiscovered != nil {
		return undiscovered
	}
	err := a.authorize(ctx, resource, c)
	if err == nil && stepUp {
		a.grant.stepUps = append(a.grant.stepUps, c.scope)
	}
	return err
}

// refresh gives up the refresh token only if the authorization server says that it is no good.
func (a *account) refresh(ctx context.Context) error {
	// Of x/oauth2's ways to ask for a token, only this one can send a refresh with a further parameter.
	request := clientcredentials.Config{
		ClientID: a.client.id, ClientSecret: a.client.secret, AuthStyle: a.client.style(), TokenURL: a.grant.tokenURL,
		EndpointParams: url.Values{"grant_type": {"refresh_token"}, "refresh_token": {a.grant.refreshToken}, "resource": {a.grant.resource}},
	}
	token, err := request.Token(ctx)
	if err != nil {
		if isFinal(err) {
			a.grant.accessToken, a.grant.refreshToken = "", ""
		}
		return a.tokenFailure("the refresh", err)
	}
	a.keep(token)
	return nil
}

func isFinal(err error) bool {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	return ok && refusal.Response.StatusCode <= http.StatusUnauthorized &&
		!slices.Contains([]string{"", "server_error", "temporarily_unavailable", "slow_down"}, refusal.ErrorCode)
}

func (a *account) tokenFailure(what string, err error) error {
	refusal, ok := errors.AsType[*oauth2.RetrieveError](err)
	if !ok {
		return failure(what+" got no token", err)
	}
	if refusal.ErrorCode == "invalid_client" && isFinal(err) {
		a.client = client{}
	}
	return fmt.Errorf("%s got HTTP %d%s", what, refusal.Response.StatusCode, quoteCode(refusal.ErrorCode))
}

func (a *account) keep(token *oauth2.Token) {
	a.keepSecret(token.AccessToken)
	a.keepSecret(token.RefreshToken)
	a.grant.accessToken, a.grant.refreshToken = token.AccessToken, cmp.Or(token.RefreshToken, a.grant.refreshToken)
}

// authorize asks the user. If it fails, the grant that there was stays.
func (a *account) authorize(ctx context.Context, resource *resource, c challenge) error {
	metadata, err := a.findIssuer(ctx, resource)
	if err != nil {
		return err
	}
	user, err := a.newUser()
	if err != nil {
		return err
	}
	defer user.leave()
	if err := a.identify(ctx, metadata); err != nil {
		return err
	}
	config := oauth2.Config{
		ClientID: a.client.id, ClientSecret: a.client.secret, RedirectURL: a.redirectURI, Scopes: a.scopes(c, resource, metadata),
		Endpoint: oauth2.Endpoint{AuthURL: metadata.AuthorizationEndpoint, TokenURL: metadata.TokenEndpoint, AuthStyle: a.client.style()},
	}
	state, verifier, audience := rand.Text(), oauth2.GenerateVerifier(), oauth2.SetAuthURLParam("resource", resource.Resource)
	reply, err := user.consent(ctx, config.AuthCodeURL(state, oauth2.S256ChallengeOption(verifier), audience), state)
	if err != nil {
		return err
	}
	// The issuer comes before the error fields, which another issuer may have written (RFC 9207).
	switch {
	case reply.Get("state") != state:
		return errors.New("the redirect has the wrong state")
	case reply.Get("iss") != metadata.Issuer && (reply.Has("iss") || metadata.AuthorizationResponseIssParameterSupported):
		return errors.New("the redirect does not name the right issuer")
	case reply.Has("error") || reply.Get("code") == "":
		return errors.New("consent was not given" + quoteCode(reply.Get("error")))
	}
	a.keepSecret(reply.Get("code"))
	token, err := config.Exchange(ctx, reply.Get("code"), oauth2.VerifierOption(verifier), audience)
	if err != nil {
		return a.tokenFailure("the code", err)
	}
	a.grant = grant{tokenURL: metadata.TokenEndpoint, resource: resource.Resource, scopes: config.Scopes, stepUps: a.grant.stepUps}
	a.keep(token)
	return nil
}

// scopes keeps those of earlier logins, or two tools that need different ones would take turns to log in.
func (a *account) scopes(c challenge, resource *resource, metadata *oauthex.AuthServerMeta) []string {
	needed := strings.Fields(c.scope)
	if len(needed) == 0 {
		needed = resource.ScopesSupported
	}
	all := slices.Concat(a.grant.scopes, needed)
	// Alone it would replace the default scopes.
	if len(all) > 0 && slices.Contains(metadata.ScopesSupported, "offline_access") {
		all = append(all, "offline_access")
	}
	slices.Sort(all)
	return slices.Compact(all)
}

// identify settles a.client.
func (a *account) identify(ctx context.Context, metadata *oauthex.AuthServerMeta) error {
	supported := metadata.TokenEndpointAuthMethodsSupported
	switch {
	case a.Client.ID != "":
		if a.presetIssuer = cmp.Or(a.presetIssuer, a.issuer); a.presetIssuer != a.issuer {
			return errors.New("the server has changed its authorization server, and the preset client belongs to the old one")
		}
		a.client = client{id: a.Client.ID, secret: a.Client.Secret, method: firstOf(supported, byBasic, byPost, asPublic)}
	case a.MetadataURL != "" && metadata.ClientIDMetadataDocumentSupported:
		a.client = client{id: a.MetadataURL}
	case a.client.redirectURI == a.redirectURI:
	case metadata.RegistrationEndpoint == "":
		return errors.New("the authorization server registers no clients: give the server a clientId under oauth")
	default:
		method := firstOf(supported, asPublic, byBasic, byPost)
		given, err := oauthex.RegisterClient(ctx, metadata.RegistrationEndpoint, &oauthex.ClientRegistrationMetadata{
			ClientName: "mcpconform", ApplicationType: "native", RedirectURIs: []string{a.redirectURI},
			GrantTypes: []string{"authorization_code", "refresh_token"}, ResponseTypes: []string{"code"}, TokenEndpointAuthMethod: method,
		}, a.web)
		if refusal, ok := errors.AsType[*oauthex.ClientRegistrationError](err); ok {
			return errors.New("the registration was refused" + quoteCode(refusal.ErrorCode))
		} else if err != nil {
			return failure("the registration failed", err)
		}
		a.keepSecret(given.ClientSecret)
		a.client = client{given.ClientID, given.ClientSecret, cmp.Or(given.TokenEndpointAuthMethod, method), a.redirectURI}
		// A refresh token is of no use to another client.
		a.grant.refreshToken = ""
	}
	if a.client.method == asPublic {
		a.client.secret = ""
	}
	return nil
}

// firstOf returns the first preferred method that is supported, or else the very first.
func firstOf(supported []string, preferred ...string) string {
	return preferred[max(0, slices.IndexFunc(preferred, func(method string) bool { return slices.Contains(supported, method) }))]
}

var errorCode = regexp.MustCompile(`^[a-z_]{1,40}$`)

// quoteCode passes on an error code such as access_denied, and no other text of a server's.
func quoteCode(code string) string {
	if !errorCode.MatchString(code) {
		return ""
	}
	return " (" + code + ")"
}
