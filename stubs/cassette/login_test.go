package cassette_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/stubs/cassette"
)

func TestSecretsOfALoginGoHoweverPlainTheyLook(t *testing.T) {
	path := scratch(t)
	c := recorder(t, path, func(w http.ResponseWriter, req *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		switch req.URL.Path {
		case "/register":
			fmt.Fprint(w, `{"client_id": "the-client", "client_secret": "marmalade", "registration_access_token": "blueberry"}`)
		case "/authorize":
			http.Redirect(w, req, "http://localhost/back?code=pineapple&state=s", http.StatusFound)
		case "/token":
			fmt.Fprint(w, `{"access_token": "raspberry", "refresh_token": "tangerine", "id_token": "cranberry", "token_type": "Bearer"}`)
		default:
			fmt.Fprint(w, `{"jsonrpc":"2.0","id":1,"result":{"content":[{"type":"text","text":"you are raspberry"}]}}`)
		}
	})
	post(t, c, "https://as.test/register", `{"redirect_uris": ["http://localhost/back"]}`)
	send(c, request(t, http.MethodGet, "https://as.test/authorize?response_type=code&client_id=the-client", ""))
	post(t, c, "https://as.test/token", "grant_type=authorization_code&code=pineapple&code_verifier=watermelon&client_secret=marmalade",
		"Content-Type", "application/x-www-form-urlencoded")
	post(t, c, calcURL, listTools, "Authorization", "Bearer raspberry")
	finish(t, c)
	for _, secret := range strings.Fields("marmalade blueberry pineapple raspberry tangerine cranberry watermelon") {
		lacks(t, "the cassette", read(t, path), secret)
	}
	contains(t, "the cassette", read(t, path), "the-client", "you are [redacted", "Bearer [redacted-")
}

// The agent's guard sees only the proxy's address, so the proxy must not lend it to one that the guard would refuse.
func TestProxyStandsOnlyForSafeAuthorizationServers(t *testing.T) {
	c := open(t, scratch(t), cassette.Options{
		Mode: cassette.Record, Servers: []cassette.Server{{Name: "calc", URL: calcURL, Headers: map[string]string{"X-Key": "of-calc"}}},
		Transport: direct(func(w http.ResponseWriter, req *http.Request) {
			equal(t, "the server's headers at "+req.URL.Host, req.Header.Get("X-Key")+req.Header.Get("Authorization"), "")
			fmt.Fprint(w, `{"authorization_servers": ["https://as.test", "http://plain.test", "https://localhost", "file:///notes"]}`)
		}),
	})
	origin := strings.TrimSuffix(listen(t, c).Servers[0].URL, "/mcp/calc")
	got := send(wire, request(t, http.MethodGet, origin+"/.well-known/oauth-protected-resource", "")).body
	contains(t, "the metadata", got, `["`+origin+"/login-", `"http://plain.test", "https://localhost", "file:///notes"]`)
	issuer := strings.Split(got, `"`)[3]
	equal(t, "the status at the issuer", post(t, wire, issuer+"/token", "", "X-Key", "of-calc", "Authorization", "Bearer of-calc").status, http.StatusOK)
	equal(t, "the status at an origin that was not named", post(t, wire, origin+"/login-000000000000/token", "").status, http.StatusNotFound)
	finish(t, c)
}
