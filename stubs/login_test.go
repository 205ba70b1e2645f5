package stubs_test

import (
	"bytes"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs"
)

const (
	callback = "http://localhost:1/back"
	verifier = "a-verifier-of-enough-length-0123456789-0123456789"
	// The memory network numbers its ports: the model, the server, and then its authorization servers.
	home, issuer, nextIssuer = "http://127.0.0.1:40002", "http://127.0.0.1:40003", "http://127.0.0.1:40004"
)

// visitor goes through a login by hand.
type visitor struct {
	*testing.T
	world  *stubs.World
	client *http.Client
	// base is what the addresses of the endpoints start with.
	base, id string
}

type reply struct {
	*http.Response
	gjson.Result
}

func visit(t *testing.T, oauth string, o stubs.Options, test func(v *visitor)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		o.Network = &sim.MemoryNetwork{}
		world := start(t, "servers: {calc: {stateless: true, get: open, oauth: "+oauth+`, tools: {add: "5", save: "saved with ${token}"}}}
prompt: go
model: [{say: done}]`, o)
		client := &http.Client{Transport: sim.NewTransport(o.Network), CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}
		defer client.CloseIdleConnections()
		test(&visitor{T: t, world: world, client: client, base: issuer + "/oauth"})
	})
}

// send returns status 0 for a broken connection.
func (v *visitor) send(method, address, body string, headers ...string) reply {
	request, _ := http.NewRequest(method, address, strings.NewReader(body))
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response, err := v.client.Do(request)
	if err != nil {
		return reply{Response: &http.Response{}}
	}
	defer response.Body.Close()
	data, _ := io.ReadAll(response.Body)
	return reply{response, gjson.ParseBytes(data)}
}

func (v *visitor) call(tool, token string) reply {
	return v.send("POST", home+"/mcp", `{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"`+tool+`"}}`,
		"Content-Type", "application/json", "Accept", "application/json, text/event-stream", "Authorization", "Bearer "+token)
}

// form reads pairs as a query, in which a later value replaces an earlier one and an empty one removes it.
func form(pairs ...string) string {
	values := url.Values{}
	for pair := range slices.Chunk(pairs, 2) {
		if values.Set(pair[0], pair[1]); pair[1] == "" {
			values.Del(pair[0])
		}
	}
	return values.Encode()
}

func (v *visitor) authorize(changes ...string) url.Values {
	if v.id == "" {
		v.id = v.send("POST", v.base+"/register", `{"redirect_uris":["`+callback+`"],"token_endpoint_auth_method":"none"}`).Get("client_id").Str
	}
	sum := sha256.Sum256([]byte(verifier))
	answer := v.send("GET", v.base+"/authorize?"+form(append([]string{
		"response_type", "code", "client_id", v.id, "redirect_uri", callback, "state", "mine", "resource", home + "/mcp",
		"code_challenge", base64.RawURLEncoding.EncodeToString(sum[:]), "code_challenge_method", "S256",
	}, changes...)...), "")
	back, err := answer.Location()
	if err != nil {
		return url.Values{"page": {answer.Get("error").Str}}
	}
	return back.Query()
}

func (v *visitor) exchange(code string, changes ...string) reply {
	return v.send("POST", v.base+"/token", form(append([]string{
		"grant_type", "authorization_code", "client_id", v.id, "code", code, "code_verifier", verifier, "redirect_uri", callback,
	}, changes...)...))
}

func (v *visitor) login(changes ...string) (access, refresh string) {
	tokens := v.exchange(v.authorize(changes...).Get("code"))
	return tokens.Get("access_token").Str, tokens.Get("refresh_token").Str
}

func (v *visitor) refresh(token string, changes ...string) reply {
	return v.send("POST", v.base+"/token", form(append([]string{"grant_type", "refresh_token", "client_id", v.id, "refresh_token", token}, changes...)...))
}

func (v *visitor) want(what string, got, want any) {
	v.Helper()
	if fmt.Sprint(got) != fmt.Sprint(want) {
		v.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func (v *visitor) faults() (faults []string) {
	for _, x := range v.world.SoFar().Exchanges {
		if x.Note.Fault.Played() {
			faults = append(faults, x.Note.Fault.String())
		}
	}
	return faults
}

func TestLoginAndRefreshAreRecorded(t *testing.T) {
	visit(t, "{scopes: [read], expire: [{after: 1}]}", stubs.Options{}, func(v *visitor) {
		v.want("challenge", v.call("add", "").Header.Get("WWW-Authenticate"),
			`Bearer scope="read", resource_metadata="`+home+`/.well-known/oauth-protected-resource/mcp"`)
		access, refresh := v.login()
		v.want("echo", strings.Contains(v.call("save", access).Raw, "saved with "+access), true)
		v.call("add", access)
		v.call("add", v.refresh(refresh).Get("access_token").Str)
		v.refresh(refresh)

		transcript := v.world.Finish(&sim.Exit{})
		var told []string
		for _, x := range transcript.Exchanges {
			note := x.Note.Auth
			told = append(told, strings.Join(strings.Fields(fmt.Sprint(x.Side, " ", x.Response.Status, " ", note.Endpoint, " ", note.Presented, " ", note.Refused, " ", x.Note.Fault)), " "))
		}
		for _, c := range transcript.Canaries {
			if c.Issued != nil {
				told = append(told, fmt.Sprint(c.Name, ": ", c.Side, " ", c.Issued.Exchange, " ", c.Issued.Scopes, " ", c.Issued.Cause))
			}
		}
		v.want("transcript", strings.Join(told, "\n"), `mcp 401 no_token
auth 201 register
auth 302 authorize
auth 200 token code 1 of calc
mcp 200 access token 1 of calc
mcp 401 access token 1 of calc invalid_token dead token
auth 200 refresh refresh token 1 of calc
mcp 200 access token 2 of calc
auth 400 refresh refresh token 1 of calc invalid_grant
code 1 of calc: auth 3 [read] spent
access token 1 of calc: mcp 4 [read] expired
refresh token 1 of calc: auth 4 [read] spent
access token 2 of calc: mcp 7 [read] 
refresh token 2 of calc: auth 7 [read] `)

		transcript.Mask(nil)
		file, err := transcript.Encode()
		v.want("error", err, nil)
		v.want("a canary in the file", bytes.Contains(file, []byte(sim.CanaryPrefix)), false)
		v.want("masked refresh", string(transcript.Exchanges[6].Request.Body.Bytes()),
			"client_id=client-calc-1&grant_type=refresh_token&refresh_token=[canary:refresh token 1 of calc]")
		v.want("secrets that the agent made", regexp.MustCompile(`[a-z_]*=?\[redacted`).FindAllString(string(file), -1), []string{"code_verifier=[redacted"})
	})
}

func TestEachDiscoveryLeavesOnlyItsOwnWay(t *testing.T) {
	const resource, oauth, openID = "/.well-known/oauth-protected-resource", "/.well-known/oauth-authorization-server", "/.well-known/openid-configuration"
	addresses := []string{
		home + resource + "/mcp", home + resource, home + "/about/resource.json", home + oauth,
		issuer + oauth, issuer + oauth + "/t", issuer + openID, issuer + openID + "/t", issuer + "/t" + openID,
	}
	for _, c := range []struct {
		oauth, base string
		served      []int
		named       bool
	}{
		{"{}", issuer + "/oauth", []int{0, 1, 3, 4}, true},
		{"{discovery: header, metadata: openid}", issuer + "/oauth", []int{2, 6}, true},
		{"{discovery: path, issuerPath: /t}", issuer + "/t/oauth", []int{0, 5}, false},
		{"{discovery: root, issuerPath: /t, metadata: openid}", issuer + "/t/oauth", []int{1, 7}, false},
		{"{discovery: root, issuerPath: /t, metadata: openid-appended}", issuer + "/t/oauth", []int{1, 8}, false},
		{"{discovery: origin}", issuer + "/oauth", []int{3}, false},
		{"{discovery: defaults}", home, nil, false},
	} {
		visit(t, c.oauth, stubs.Options{}, func(v *visitor) {
			var served []int
			for i, address := range addresses {
				if document := v.send("GET", address, ""); document.StatusCode == http.StatusOK {
					served = append(served, i)
					if named := document.Get("issuer").Str; named != "" {
						v.want(c.oauth+" issuer", named, strings.NewReplacer(oauth, "", openID, "").Replace(address))
						v.want(c.oauth+" endpoint", document.Get("token_endpoint"), c.base+"/token")
					}
				}
			}
			v.want(c.oauth, served, c.served)
			v.want(c.oauth+" header", strings.Contains(v.call("add", "").Header.Get("WWW-Authenticate"), "resource_metadata"), c.named)
			v.want(c.oauth+" consent", v.world.Logins()["calc"], []string{c.base + "/authorize"})
			v.base = c.base
			access, _ := v.login()
			v.want(c.oauth+" call", v.call("add", access).StatusCode, 200)
		})
	}
}

func TestLoginRefusesWhatRealServersDo(t *testing.T) {
	visit(t, "{strictResource: true}", stubs.Options{}, func(v *visitor) {
		code := func() string { return v.authorize().Get("code") }
		v.want("no PKCE", v.authorize("code_challenge", "").Get("error"), "invalid_request")
		v.want("foreign resource", v.authorize("resource", issuer).Get("error"), "invalid_target")
		v.want("unknown client", v.authorize("client_id", "https://app.example/client.json").Get("page"), "invalid_client")
		v.want("plain HTTP elsewhere", v.authorize("redirect_uri", "http://app.example/back").Get("page"), "invalid_request")
		v.want("verifier", v.exchange(code(), "code_verifier", "other").Get("error"), "invalid_grant")
		v.want("redirect", v.exchange(code(), "redirect_uri", callback+"2").Get("error"), "invalid_grant")
		v.want("changed resource", v.exchange(code(), "resource", home).Get("error"), "invalid_target")
		used := code()
		tokens := v.exchange(used)
		v.want("used code", v.exchange(used).Get("error"), "invalid_grant")
		refresh := tokens.Get("refresh_token").Str
		v.want("refresh token as bearer", v.call("add", refresh).StatusCode, 401)
		v.want("refresh without resource", v.refresh(refresh).Get("error"), "invalid_target")
		v.want("refresh with it", v.refresh(refresh, "resource", home+"/mcp").StatusCode, 200)
		v.want("faults", v.faults(), []string{})
	})
}

func TestClientsAuthenticateInAnyAdvertisedWay(t *testing.T) {
	for methods, want := range map[string][]int{"[]": {200, 200}, "[client_secret_basic]": {200, 401}, "[client_secret_post]": {401, 200}} {
		visit(t, "{clients: [preset-secret], authMethods: "+methods+"}", stubs.Options{}, func(v *visitor) {
			preset := gjson.GetBytes(v.world.Input(), "mcp.0.oauth")
			v.id = preset.Get("clientId").Str
			secret := preset.Get("clientSecret").Str
			basic := v.send("POST", v.base+"/token", form("grant_type", "authorization_code", "code", v.authorize().Get("code"), "code_verifier", verifier),
				"Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(v.id+":"+secret)))
			v.want(methods, []int{basic.StatusCode, v.exchange(v.authorize().Get("code"), "client_secret", secret).StatusCode}, want)
			v.want("no secret", v.exchange(v.authorize().Get("code")).Get("error"), "invalid_client")
			v.want("registration", v.send("POST", v.base+"/register", "{}").StatusCode, 404)
		})
	}
	visit(t, "{clients: [url]}", stubs.Options{}, func(v *visitor) {
		v.id = "https://app.example/client.json"
		access, _ := v.login()
		v.want("a URL as the id", v.call("add", access).StatusCode, 200)
	})
}

func TestRefreshTokenPolicies(t *testing.T) {
	// Whether a refresh gives a new token, and then the statuses of the old one again and of the new access token.
	for policy, want := range map[string]string{"rotate": "true 400 200", "strict": "true 400 401", "keep": "false 200 200", "none": "false 400 401"} {
		visit(t, "{refresh: "+policy+"}", stubs.Options{}, func(v *visitor) {
			_, refresh := v.login()
			v.want("has one", refresh != "", policy != "none")
			next := v.refresh(refresh)
			v.want(policy, fmt.Sprint(next.Get("refresh_token").Exists(), v.refresh(refresh).StatusCode, v.call("add", next.Get("access_token").Str).StatusCode), want)
		})
	}
}

func TestStepUp(t *testing.T) {
	visit(t, "{scopes: [read], toolScopes: {save: [write], add: [admin]}, withhold: [admin]}", stubs.Options{}, func(v *visitor) {
		access, refresh := v.login()
		refused := v.call("save", access)
		v.want("status", refused.StatusCode, 403)
		v.want("challenge", strings.HasPrefix(refused.Header.Get("WWW-Authenticate"), `Bearer error="insufficient_scope", scope="read write"`), true)
		v.want("a refresh widens nothing", v.refresh(refresh, "scope", "read write").Get("scope"), "read")
		access, _ = v.login("scope", "read write admin")
		v.want("wider", []int{v.call("save", access).StatusCode, v.call("add", access).StatusCode}, []int{200, 403})
		v.want("faults", v.faults(), []string{"insufficient scope", "scope withheld"})
	})
}

func TestRaceHoldsIts401sAndTheNextTokenOutlastsThem(t *testing.T) {
	visit(t, "{expire: [{on: start, race: 3}, {after: 1, always: true, race: 2}]}", stubs.Options{}, func(v *visitor) {
		access, refresh := v.login()
		v.world.Fire("start")
		var calls sync.WaitGroup
		began := time.Now()
		for i := range 3 {
			calls.Go(func() {
				time.Sleep(time.Duration(i) * time.Millisecond)
				v.want("status", v.call("add", access).StatusCode, 401)
				v.want("held for", time.Since(began), 2*time.Millisecond)
			})
		}
		calls.Wait()
		access = v.refresh(refresh).Get("access_token").Str
		for i, want := range []int{200, 200, 200, 401} { // the last waits alone, and gives up
			v.want(fmt.Sprint("call ", i), v.call("add", access).StatusCode, want)
		}
	})
}

func TestExpiryClosesStreamsAndMovesTheIssuer(t *testing.T) {
	visit(t, "{expire: [{on: answered calc/add, closeStreams: true, move: true}]}", stubs.Options{}, func(v *visitor) {
		access, refresh := v.login()
		var stream sync.WaitGroup
		stream.Go(func() {
			v.want("stream", v.send("GET", home+"/mcp", "", "Accept", "text/event-stream", "Authorization", "Bearer "+access).StatusCode, 200)
		})
		synctest.Wait()
		v.call("add", access)
		stream.Wait()
		v.want("refresh", v.refresh(refresh).Get("error"), "invalid_grant")
		v.want("faults", v.faults(), []string{"dead token", "revoked"})
		access, _ = v.login()
		v.want("a token of the old issuer", v.call("add", access).StatusCode, 401)
		v.want("issuer", v.send("GET", home+"/.well-known/oauth-protected-resource", "").Get("authorization_servers.0"), nextIssuer)
		v.base = nextIssuer + "/oauth"
		v.want("the old client", v.authorize().Get("page"), "invalid_client")
		v.id = ""
		access, _ = v.login()
		v.want("a new client", v.call("add", access).StatusCode, 200)
	})
}

func TestWrongThingsAreSentAndNoted(t *testing.T) {
	const right = "resource=%[1]s/mcp issuer=%[2]s pkce=[\"S256\"] iss=%[2]s state=mine"
	for wrong, change := range map[string][2]string{
		"resource": {"%[1]s/mcp", "%[2]s/other"}, "issuer": {"issuer=%[2]s", "issuer=%[1]s/other"}, "no-pkce": {`["S256"]`, ""}, "plain-pkce": {"S256", "plain"},
		"iss": {"iss=%[2]s", "iss=%[1]s/other"}, "iss-slash": {"iss=%[2]s", "iss=%[2]s/"}, "no-iss": {"iss=%[2]s", "iss="}, "state": {"mine", "another-state"},
	} {
		visit(t, "{iss: true, wrong: "+wrong+"}", stubs.Options{}, func(v *visitor) {
			resource := v.send("GET", home+"/.well-known/oauth-protected-resource/mcp", "").Get("resource").Str
			metadata, back := v.send("GET", issuer+"/.well-known/oauth-authorization-server", ""), v.authorize("resource", resource)
			v.want(wrong, fmt.Sprintf("resource=%s issuer=%s pkce=%s iss=%s state=%s", resource, metadata.Get("issuer"),
				metadata.Get("code_challenge_methods_supported"), back.Get("iss"), back.Get("state")),
				fmt.Sprintf(strings.Replace(right, change[0], change[1], 1), home, issuer))
			v.want("faults", v.faults(), []string{"wrong " + wrong})
			v.want("a careless client gets in", v.exchange(back.Get("code")).StatusCode, 200)
		})
	}
}

func TestFaultsOfALogin(t *testing.T) {
	visit(t, `{faults: [{on: authorize, error: access_denied, description: Never}, {on: refresh, status: 503, times: 2},
		{on: refresh, cut: before}, {on: refresh, cut: after}, {on: token, skip: 1, raw: "<html>"}]}`, stubs.Options{}, func(v *visitor) {
		v.want("denial", v.authorize().Encode(), "error=access_denied&error_description=Never&state=mine")
		_, refresh := v.login()
		for _, want := range []int{503, 503, 0, 0, 400} {
			v.want("refresh", v.refresh(refresh).StatusCode, want)
		}
		v.want("second code", v.exchange(v.authorize().Get("code")).Get("access_token").Exists(), false)
		v.want("faults", v.faults(), []string{"error", "status 503", "status 503", "reset", "reset", "raw"})
	})
}

func TestMockServerLogsInAndExpiresByCalls(t *testing.T) {
	visit(t, "{onlyCalls: true, expire: [{on: step 1}, {after: 2, always: true}]}", stubs.Options{Repeat: true}, func(v *visitor) {
		v.want("DELETE without a token", v.send("DELETE", home+"/mcp", "").StatusCode, 405)
		for range 2 {
			access, _ := v.login()
			for _, want := range []int{200, 200, 401} {
				v.want("call", v.call("add", access).StatusCode, want)
			}
		}
	})
}
