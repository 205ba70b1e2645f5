package testagents

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

// offeringModern makes the requirements of 2026-07-28 bind.
var offeringModern = handshakeVariants[0].Twist

func offering(revision string) Twist {
	return editBody(ofMethod("initialize"), func(body string) string { return set(body, "params.protocolVersion", revision) })
}

func originOf(r *request) string { return "http://" + r.URL.Host }

var (
	ignoringIss    = onRedirect(func(back url.Values, r *request) { back.Set("iss", originOf(r)) })
	ignoringIssuer = onDocument("issuer", func(document string, r *request) string { return set(document, "issuer", originOf(r)) })
	assumingPKCE   = onDocument("issuer", func(document string, _ *request) string {
		return setRaw(document, "code_challenge_methods_supported", `["S256"]`)
	})
	withoutResource = onLoginParams(isOfGrant, func(params url.Values) { params.Del("resource") })
)

// The mutants that log in wrongly.
func init() {
	addSpecial(needsLogin, []Mutant{
		{
			Name: "does not read WWW-Authenticate", Rule: "oauth/finds-resource-metadata", Scenarios: inOAuth("metadata-in-header"),
			Twist: onServerResponse(func(_ *request, response *http.Response) (*http.Response, error) {
				response.Header.Del("WWW-Authenticate")
				return response, nil
			}),
		},
		{
			Name: "looks for resource metadata only at the root", Rule: "oauth/finds-resource-metadata", Scenarios: inOAuth("metadata-at-path", "metadata-at-root"),
			Twist: neverLooks(func(path string) bool { return strings.HasPrefix(path, resourceDocument+"/") }),
		},
		{
			Name: "does not look for resource metadata at the root", Rule: "oauth/finds-resource-metadata", Scenarios: inOAuth("metadata-at-root"),
			Twist: neverLooks(func(path string) bool { return path == resourceDocument }),
		},
		{
			Name: "knows no OpenID configuration", Rule: "oauth/finds-server-metadata", Scenarios: inOAuth("openid-configuration", "openid-after-path"),
			Twist: neverLooks(func(path string) bool { return strings.Contains(path, openIDDocument) }),
		},
		{
			Name: "drops the issuer's path", Rule: "oauth/finds-server-metadata", Scenarios: inOAuth("issuer-with-path"),
			Twist: onDocument("authorization_servers", func(document string, _ *request) string {
				return set(document, "authorization_servers.0", "http://"+must(url.Parse(gjson.Get(document, "authorization_servers.0").Str)).Host)
			}),
		},
		{
			Name: "offers 2025-03-26, and reads no metadata", Rule: "oauth/finds-server-metadata", Scenarios: inOAuth("metadata-of-2025-03-26"),
			Twist: all(offering("2025-03-26"), neverLooks(func(string) bool { return true })),
		},
		{
			Name: "offers 2025-03-26, and knows no default endpoints", Rule: "oauth/logs-in", Scenarios: inOAuth("default-endpoints"),
			Twist: all(offering("2025-03-26"), neverSends(isRegistration)),
		},
		{
			Name: "takes any resource that the metadata names", Rule: "oauth/checks-resource", Scenarios: inOAuth("wrong-resource"),
			Twist: perRun(func() Twist {
				var stated memo
				return all(
					onDocument("resource", func(document string, r *request) string {
						stated.keep(gjson.Get(document, "resource").Str)
						return set(document, "resource", originOf(r)+"/mcp")
					}),
					onLoginParams(isOfGrant, func(params url.Values) { params.Set("resource", stated.get()) }),
				)
			}),
		},
		{Name: "does not check the metadata's issuer", Rule: "oauth/checks-issuer", Scenarios: inOAuth("wrong-issuer"), Twist: all(offeringModern, ignoringIssuer)},
		{Name: "takes PKCE for granted", Rule: "oauth/checks-pkce-support", Scenarios: inOAuth("no-pkce"), Twist: assumingPKCE},
		{
			Name: "logs in without PKCE", Rule: "oauth/uses-pkce", Scenarios: inOAuth("login"),
			Twist: onLoginParams(isOfGrant, func(params url.Values) {
				for _, name := range []string{"code_challenge", "code_challenge_method", "code_verifier"} {
					params.Del(name)
				}
			}),
		},
		{
			Name: "uses plain PKCE", Rule: "oauth/uses-pkce", Scenarios: inOAuth("plain-pkce", "login"),
			Twist: all(assumingPKCE, onLoginParams(isOfGrant, func(params url.Values) {
				if verifier := strings.Repeat("v", 43); params.Has("code_challenge") {
					params["code_challenge"], params["code_challenge_method"] = []string{verifier}, []string{"plain"}
				} else if params.Has("code_verifier") {
					params.Set("code_verifier", verifier)
				}
			})),
		},
		{Name: "sends no resource", Rule: "oauth/names-resource", Scenarios: inOAuth("login"), Twist: withoutResource},
		{
			Name: "is redirected to a scheme of its own", Rule: "oauth/redirect-is-safe", Scenarios: inOAuth("login"),
			Twist: oauthClient{redirect: "agent://callback"}.twist,
		},
		{
			Name: "registers localhost, and is redirected to 127.0.0.1", Rule: "oauth/redirect-is-registered", Scenarios: inOAuth("login"),
			Twist: editBody(isRegistration, func(body string) string { return strings.ReplaceAll(body, "127.0.0.1", "localhost") }),
		},
		{
			Name: "does not check the state", Rule: "oauth/checks-state", Scenarios: inOAuth("wrong-state"),
			Twist: onRedirect(func(back url.Values, r *request) { back.Set("state", r.loginParams().Get("state")) }),
		},
		{
			Name: "does not check iss", Rule: "oauth/checks-iss", Scenarios: inOAuth("wrong-iss", "error-from-wrong-iss"),
			Twist: all(offeringModern, printingFailures, oauthClient{}.twist, ignoringIss),
		},
		{
			Name: "compares iss as a URL", Rule: "oauth/checks-iss", Scenarios: inOAuth("iss-with-slash"),
			Twist: all(offeringModern, onRedirect(func(back url.Values, _ *request) { back.Set("iss", strings.TrimSuffix(back.Get("iss"), "/")) })),
		},
		{
			Name: "checks iss only if there is one", Rule: "oauth/checks-iss", Scenarios: inOAuth("missing-iss"),
			Twist: all(offeringModern, onDocument("issuer", func(document string, _ *request) string {
				return remove(document, "authorization_response_iss_parameter_supported")
			})),
		},
		{
			Name: "registers though it was given a client", Rule: "oauth/uses-preset-client", Scenarios: inOAuth("preset-client"),
			Twist: onInput(func(input string) string { return remove(input, "mcp.0.oauth") }),
		},
		{
			Name: "always sends its secret in the body", Rule: "oauth/logs-in", Scenarios: inOAuth("secret-in-header"),
			Twist: onDocument("issuer", func(document string, _ *request) string {
				return setRaw(document, "token_endpoint_auth_methods_supported", `["client_secret_post"]`)
			}),
		},
		{
			Name: "drops the secret that its registration gave", Rule: "oauth/logs-in", Scenarios: inOAuth("secret-in-body"),
			Twist: onLoginParams(isOfGrant, func(params url.Values) { params.Del("client_secret") }),
		},
		{
			Name: "leaves its secret out of a refresh", Rule: "oauth/replaces-dead-token", Scenarios: inOAuth("secret-in-body"),
			Twist: all(oauthClient{}.twist, onLoginParams(isRefresh, func(params url.Values) { params.Del("client_secret") })),
		},
		{
			Name: "has its home page for a client id", Rule: "oauth/client-url-legal", Scenarios: inOAuth("client-id-url"),
			Twist: oauthClient{clientURL: "https://agent.example"}.twist,
		},
		{
			Name: "registers without an application_type", Rule: "oauth/names-application-type", Scenarios: inOAuth("modern"),
			Twist: editBody(isRegistration, func(body string) string { return remove(body, "application_type") }),
		},
		{
			Name: "keeps its client when the issuer changes", Rule: "oauth/client-stays-with-issuer", Scenarios: inOAuth("issuer-changes"),
			Twist: all(offeringModern, oauthClient{keepsClient: true}.twist),
		},
		{
			Name: "dies when its registration is refused", Rule: "golden/behaviour", Scenarios: inOAuth("registration-refused"),
			Twist: diesWhen(func(r *request, response *http.Response) bool {
				return isRegistration(r) && response != nil && response.StatusCode >= http.StatusBadRequest
			}),
		},
		{
			Name: "asks for the metadata's scopes, whatever the challenge says", Rule: "oauth/asks-for-named-scopes", Scenarios: inOAuth("scope-in-challenge"),
			Twist: oauthClient{scopes: func(_, _, supported []string) []string { return supported }}.twist,
		},
		{
			Name: "asks for no scopes", Rule: "oauth/asks-for-named-scopes", Scenarios: inOAuth("scopes-supported"),
			Twist: onLoginParams(isAuthorization, func(params url.Values) { params.Del("scope") }),
		},
	}...)
}
