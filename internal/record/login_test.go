package record_test

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/record"
	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/reference"
	"github.com/mcpconform/mcpconform/reference/oauth"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs"
	"github.com/mcpconform/mcpconform/stubs/cassette"
)

// logins are the oauth blocks of servers to record.
var logins = []string{
	`{iss: true, expire: [{after: 1}], strictResource: true}`,
	`{discovery: header, metadata: openid-appended, issuerPath: /tenant, scopes: [read], toolScopes: {save: [write]}}`,
	`{discovery: path, metadata: openid, issuerPath: /tenant, onlyCalls: true, authMethods: [client_secret_post]}`,
	`{discovery: root, iss: true, clients: [preset-secret], authMethods: [client_secret_basic], expire: [{after: 1}]}`,
	`{discovery: origin, iss: true, clients: [preset-secret]}`,
	`{discovery: defaults}`,
}

// guarded is a stub that asks for a login, and a cassette for it.
type guarded struct {
	*testing.T
	world  *stubs.World
	server cassette.Server
	path   string
	// upstream is empty for a client that asks no model.
	upstream string
}

func startGuarded(t *testing.T, login, moreKeys string) *guarded {
	s, err := scenarios.Parse("login.yaml", []byte(`prompt: go
servers: {calc: {`+moreKeys+`oauth: `+login+`, tools: {add: "5", save: "saved"}}}
model: [{call: calc/add}, {call: calc/save}, {say: done}]`))
	if err != nil {
		t.Fatal(err)
	}
	world, err := stubs.Start(s, stubs.Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(world.Close)
	return &guarded{t, world, record.ServerOf(runinput.Read(world.Input()).MCP[0]), filepath.Join(t.TempDir(), "cassette.yaml"), world.URL()}
}

// through runs an agent at the proxy's addresses.
func (g *guarded) through(mode cassette.Mode, agent func(model, server string)) {
	g.Helper()
	options := cassette.Options{Mode: mode}
	if mode != cassette.Replay {
		options.Upstream, options.Servers = g.upstream, []cassette.Server{g.server}
	}
	c, err := cassette.Open(g.path, options)
	if err != nil {
		g.Fatal(err)
	}
	at, err := c.Listen("")
	if err != nil {
		g.Fatal(err)
	}
	agent(at.URL, at.Servers[0].URL)
	if summary, err := c.Close(); err != nil || summary.Missed > 0 || summary.KeptAt != "" || summary.Incomplete() {
		g.Fatalf("%v: %s %v", err, summary, summary.Misses)
	}
}

// reference knows the preset client's id, and leaves its secret to the proxy. It stops after that many calls, unless that is 0.
func (g *guarded) reference(browser func(server, url string), calls int) func(model, server string) {
	return func(model, server string) {
		entry := reference.Server{Name: "calc", URL: server, OAuth: oauth.Client{ID: g.server.ClientID}}
		if g.server.SSE {
			entry.Transport = "sse"
		}
		result, err := reference.Host{Environ: g.world.Environ(), Browser: browser, Budget: reference.Budget{Calls: calls}}.Run(g.Context(), reference.Input{
			Prompt: "go", Endpoint: model, MCP: []reference.Server{entry}, RequestTimeoutMs: 20_000,
		})
		if text, _ := json.Marshal(result); err != nil || strings.Contains(string(text), "login failed") || calls == 0 && result.Text != "done" {
			g.Fatalf("%v: %s", err, text)
		}
	}
}

func (g *guarded) browse(_, url string) {
	request, _ := http.NewRequestWithContext(g.Context(), http.MethodGet, url, nil)
	request.Header.Set("Accept", "text/html")
	response, err := http.DefaultClient.Do(request)
	if err != nil || response.Body.Close() != nil || response.StatusCode != http.StatusOK {
		g.Errorf("the browser got %v, %v", response, err)
	}
}

// finish stops the stubs, and holds that the cassette has none of their secrets and that check finds nothing.
func (g *guarded) finish(wantFindings ...string) {
	g.Helper()
	live := g.world.SoFar()
	g.world.Close()
	text, err := os.ReadFile(g.path)
	if err != nil {
		g.Fatal(err)
	}
	var planted []string
	for _, canary := range live.Canaries {
		planted = append(planted, canary.Value)
	}
	verifiers := 0
	for _, x := range live.Exchanges {
		if _, rest, has := strings.Cut(string(x.Request.Body.Bytes()), "code_verifier="); has {
			planted, verifiers = append(planted, rest[:20]), verifiers+1
		}
	}
	for _, secret := range planted {
		if strings.Contains(string(text), secret) {
			g.Errorf("the cassette holds %s", secret)
		}
	}
	transcript, err := cassette.ReadTranscript(g.path)
	if err != nil || verifiers == 0 {
		g.Fatalf("%d logins; error: %v", verifiers, err)
	}
	for name, file := range map[string]*sim.Transcript{"the cassette": transcript, "a HAR file": viaHAR(g.T, live.Exchanges)} {
		kept, _ := json.Marshal(file)
		for _, secret := range planted {
			if strings.Contains(string(kept), secret) {
				g.Errorf("what is read of %s holds %s", name, secret)
			}
		}
		if !strings.Contains(gjson.GetBytes(kept, "exchanges.#.side").Raw, string(sim.Auth)) {
			g.Errorf("what is read of %s has no login", name)
		}
		result, found := runner.Check(name, file, false), []string{}
		for _, f := range result.Findings {
			found = append(found, string(f.Level)+" "+f.Rule)
		}
		if !slices.Equal(found, wantFindings) {
			g.Errorf("want the findings %q, got:\n%s", wantFindings, result)
		}
	}
}

func TestLoginIsRecordedAndReplaysWithoutOne(t *testing.T) {
	for i, login := range logins {
		for _, byBrowser := range []bool{false, true} {
			t.Run(fmt.Sprint(i, "/", byBrowser), func(t *testing.T) {
				isSSE := i == 1 && byBrowser
				g := startGuarded(t, login, map[bool]string{true: "transport: sse, "}[isSSE])
				g.through(cassette.Record, g.reference(map[bool]func(string, string){true: g.browse}[byBrowser], 0))
				g.finish()
				g.through(cassette.Replay, g.reference(func(_, url string) { t.Errorf("the replay opens %s", url) }, 0))
			})
		}
	}
}

func TestFailedLoginReplaysAsItWasRecorded(t *testing.T) {
	for _, fault := range []string{"{on: refresh, status: 500, always: true}", "{on: token, error: invalid_request, always: true}", "{on: authorize, error: access_denied, always: true}"} {
		for _, byBrowser := range []bool{false, true} {
			g := startGuarded(t, "{iss: true, onlyCalls: true, expire: [{after: 1}], faults: ["+fault+"]}", "")
			host := reference.Host{Environ: g.world.Environ()}
			if byBrowser {
				host.Browser = func(_, url string) {
					request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, url, nil)
					request.Header.Set("Accept", "text/html")
					if response, err := http.DefaultClient.Do(request); err != nil || response.Body.Close() != nil {
						t.Errorf("%s: the browser got %v", fault, err)
					}
				}
			}
			agent := func(model, server string) {
				result, err := host.Run(t.Context(), reference.Input{Prompt: "go", Endpoint: model, MCP: []reference.Server{{Name: "calc", URL: server}}})
				if text, _ := json.Marshal(result); err != nil || result.Text != "done" || !strings.Contains(string(text), "login failed") {
					t.Errorf("%s: %v: %s", fault, err, text)
				}
			}
			g.through(cassette.Record, agent)
			g.world.Close()
			g.through(cassette.Replay, agent)
		}
	}
}

func TestCheckFindsADeadTokenThatIsNotReplaced(t *testing.T) {
	g := startGuarded(t, "{expire: [{after: 1}]}", "")
	g.through(cassette.Record, g.reference(nil, 0))
	transcript, err := cassette.ReadTranscript(g.path)
	if err != nil {
		t.Fatal(err)
	}
	// This leaves an agent that goes on without the refused call.
	refusals := 0
	transcript.Exchanges = slices.DeleteFunc(transcript.Exchanges, func(x *sim.Exchange) bool {
		isLost := refusals == 2 && x.Side != sim.Model
		if x.Response.Status == http.StatusUnauthorized {
			refusals++
		}
		return isLost
	})
	found, _ := json.Marshal(runner.Check("cassette", transcript, false).Findings)
	if !strings.Contains(string(found), `"oauth/re`) {
		t.Errorf("the findings are %s", found)
	}
}

func TestLoginComesWhenSomethingIsMissing(t *testing.T) {
	g := startGuarded(t, "{}", "")
	g.through(cassette.Record, g.reference(nil, 3))
	g.through(cassette.RecordMissing, g.reference(nil, 0))
	g.finish()
	g.through(cassette.Replay, g.reference(nil, 0))
}

func TestProxyLeavesAWrongLoginWrong(t *testing.T) {
	for wrong, want := range map[string]string{"resource": "another resource", "issuer": "another issuer", "iss": "right issuer", "iss-slash": "right issuer"} {
		g := startGuarded(t, "{iss: true, wrong: "+wrong+"}", "")
		c, err := cassette.Open(g.path, cassette.Options{Mode: cassette.Record, Upstream: g.world.URL(), Servers: []cassette.Server{g.server}})
		if err != nil {
			t.Fatal(err)
		}
		at, _ := c.Listen("")
		result, _ := reference.Host{Environ: g.world.Environ(), Browser: g.browse}.Run(t.Context(), reference.Input{
			Prompt: "go", Endpoint: at.URL, MCP: []reference.Server{{Name: "calc", URL: at.Servers[0].URL}},
		})
		_, _ = c.Close() // the recording has failed
		if got := result.Servers[0].Error; !strings.Contains(got, want) {
			t.Errorf("wrong: %s: the server's error is %q, want %q in it", wrong, got, want)
		}
	}
}

func TestInteropOfficialClientLogsInThroughRecord(t *testing.T) {
	modules := os.Getenv("MCPCONFORM_NODE_MODULES")
	if modules == "" {
		t.Skip("MCPCONFORM_NODE_MODULES is not set; see .ci/interop")
	}
	script, err := os.ReadFile(filepath.Join("testdata", "login-client.mjs"))
	if err != nil {
		t.Fatal(err)
	}
	for i, login := range logins {
		t.Run(fmt.Sprint(i), func(t *testing.T) {
			g := startGuarded(t, login, "")
			g.upstream = ""
			client := func(wantsLogin bool) func(_, server string) {
				return func(_, server string) {
					node := exec.CommandContext(t.Context(), "node", "--input-type=module", "-e", string(script), server, cmp.Or(g.server.ClientID, "none"))
					node.Dir = filepath.Dir(modules)
					out, err := node.CombinedOutput()
					if err != nil || !strings.Contains(string(out), "saved") || strings.Contains(string(out), "logged in") != wantsLogin {
						t.Fatalf("%v: %s", err, out)
					}
				}
			}
			g.through(cassette.Record, client(true))
			if strings.Contains(login, "discovery: origin") || strings.Contains(login, "discovery: defaults") {
				g.finish("should oauth/names-resource") // without resource metadata, this client names none
			} else {
				g.finish()
			}
			g.through(cassette.Replay, client(false))
		})
	}
}
