package tape

import (
	"net/http"
	"net/url"
	"strings"

	"github.com/tidwall/gjson"
)

// IsChallenge reports whether the answer asks for an OAuth login, or for one with more scopes.
func (e *Entry) IsChallenge() bool {
	challenge := strings.ToLower(strings.Join(e.Response.Header.Values("WWW-Authenticate"), " "))
	return e.Status == http.StatusUnauthorized && (challenge == "" || strings.Contains(challenge, "bearer")) ||
		e.Status == http.StatusForbidden && strings.Contains(challenge, "insufficient_scope")
}

// IsLogin reports whether a request is a step of an OAuth login: for metadata, a client, consent or a token.
func (e *Entry) IsLogin() bool {
	if e.Method == http.MethodPost {
		return e.loginForm().Has("grant_type") || len(e.Request.Body) < maxFormBytes && gjson.Get(e.Request.Body, "redirect_uris").IsArray()
	}
	u, err := url.Parse(e.URL)
	if err != nil || e.Method != http.MethodGet {
		return false
	}
	return strings.Contains(u.Path, "/.well-known/oauth-") || strings.Contains(u.Path, "/.well-known/openid-") ||
		u.Query().Has("response_type") && u.Query().Has("client_id") || gjson.Get(e.Response.Body, "authorization_servers").IsArray()
}

// RedeemsCode reports whether a request asks for a token in return for a user's consent.
func (e *Entry) RedeemsCode() bool { return e.loginForm().Get("grant_type") == "authorization_code" }

// LoginStep returns a request of a login without what is new each time, such as its state, verifier and redirect URI.
func (e *Entry) LoginStep() *Entry {
	address, _, _ := strings.Cut(e.URL, "?")
	return &Entry{Method: e.Method, URL: address, Request: Message{Body: e.loginForm().Get("grant_type")}}
}

// RedirectFor returns the answer to a recorded authorization request for a live one, which has a state and an address of its own.
// It returns "" for any other request.
func (e *Entry) RedirectFor(live url.Values) string {
	if !live.Has("response_type") {
		return ""
	}
	recorded, err := url.Parse(e.Response.Header.Get("Location"))
	if err != nil || !recorded.Query().Has("code") && !recorded.Query().Has("error") {
		return ""
	}
	query := recorded.Query()
	if asked, err := url.Parse(e.URL); err == nil && query.Has("state") && query.Get("state") == asked.Query().Get("state") {
		query.Set("state", live.Get("state"))
	}
	back, _, _ := strings.Cut(live.Get("redirect_uri"), "?")
	return back + "?" + query.Encode()
}

const maxFormBytes = 64 << 10

func (e *Entry) loginForm() url.Values {
	if len(e.Request.Body) > maxFormBytes || strings.HasPrefix(e.Request.Body, "{") {
		return nil
	}
	form, _ := url.ParseQuery(e.Request.Body) // what can be read is enough
	return form
}

// LoginSecrets returns the codes, verifiers, tokens and client secrets of a step of a login, however harmless they look.
func (e *Entry) LoginSecrets() (secrets []string) {
	if !e.IsLogin() {
		return nil
	}
	request, redirect := e.loginForm(), url.Values{}
	if u, err := url.Parse(e.Response.Header.Get("Location")); err == nil {
		redirect = u.Query()
	}
	for _, name := range []string{"code", "code_verifier", "access_token", "refresh_token", "id_token", "client_secret", "registration_access_token"} {
		secrets = append(secrets, request.Get(name), redirect.Get(name))
		if e.Status/100 == 2 { // in an error, "code" is the error's
			secrets = append(secrets, gjson.Get(e.Response.Body, name).Str)
		}
	}
	return secrets
}
