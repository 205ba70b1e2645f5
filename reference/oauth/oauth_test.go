package oauth_test

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpconform/mcpconform/reference/oauth"
)

const (
	server = "https://mcp.test/mcp"
	issuer = "https://as.test"
)

// peers are a server and its authorization server, behind a transport that opens no socket.
type peers struct {
	// answers replace the usual ones, by path or by "refresh", as "STATUS BODY" or "STATUS LOCATION".
	answers map[string]string
	// slow is how long a refresh takes.
	slow time.Duration

	mu      sync.Mutex
	issued  int
	live    string
	asked   []string // the path of each request, or "refresh N"
	foreign []string // URLs of other hosts
}

func (p *peers) RoundTrip(r *http.Request) (*http.Response, error) {
	_ = r.ParseForm()
	step := r.URL.Path
	if r.Form.Get("grant_type") == "refresh_token" {
		time.Sleep(p.slow)
		step = "refresh"
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.asked = append(p.asked, strings.TrimSpace(step+" "+strings.TrimPrefix(r.Form.Get("refresh_token"), "refresh-")))
	w := httptest.NewRecorder()
	w.Header().Set("Content-Type", "application/json")
	answer, isScripted := p.answers[step]
	switch {
	case r.URL.Host != "mcp.test" && r.URL.Host != "as.test":
		p.foreign, answer = append(p.foreign, r.URL.String()+r.Header.Get("Authorization")), "404 "
	case isScripted:
	case step == "/mcp" && r.Header.Get("Authorization") == "Bearer "+p.live:
		answer = "200 ok"
	case step == "/mcp":
		w.Header().Set("WWW-Authenticate", `Bearer resource_metadata="https://mcp.test/resource"`)
		answer = "401 "
	case step == "/resource":
		answer = resourceAt(issuer)
	case step == "/.well-known/oauth-authorization-server":
		answer = metadataWith(issuer + "/authorize")
	case step == "/register":
		answer = `201 {"client_id": "c"}`
	case step == "/authorize":
		answer = "302 " + r.Form.Get("redirect_uri") + "?code=the-code&state=" + r.Form.Get("state")
	case r.Form.Get("resource") == server:
		p.issued++
		p.live, answer = fmt.Sprint("access-", p.issued), fmt.Sprintf(`200 {"access_token": "access-%d", "refresh_token": "refresh-%[1]d"}`, p.issued)
	default:
		answer = "404 "
	}
	var status int
	_, _ = fmt.Sscan(answer, &status)
	if status/100 == 3 {
		w.Header().Set("Location", answer[4:])
	}
	w.WriteHeader(status)
	_, _ = io.WriteString(w, answer[4:])
	return w.Result(), nil
}

func resourceAt(issuer string) string {
	return fmt.Sprintf(`200 {"resource": %q, "authorization_servers": [%q]}`, server, issuer)
}

func metadataWith(authorize string) string {
	return fmt.Sprintf(`200 {"issuer": %q, "authorization_endpoint": %q, "token_endpoint": "%[1]s/token", "registration_endpoint": "%[1]s/register",
		"code_challenge_methods_supported": ["S256"]}`, issuer, authorize)
}

// expire ends the access token, and forgets the requests so far.
func (p *peers) expire(answers map[string]string) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.live, p.asked, p.answers = "dead", nil, answers
}

func (p *peers) logins() string {
	return strings.Join(slices.DeleteFunc(slices.Clone(p.asked), func(step string) bool {
		return !strings.HasPrefix(step, "refresh") && step != "/authorize" && step != "/register"
	}), ", ")
}

func start(t *testing.T, p *peers, browser func(string)) (call func(context.Context, string) error) {
	login := oauth.New(oauth.Config{Server: server, Network: p, Browser: browser})
	t.Cleanup(login.Close)
	return func(ctx context.Context, address string) error {
		request, _ := http.NewRequestWithContext(ctx, http.MethodPost, address, strings.NewReader("{}"))
		response, err := login.Transport(p).RoundTrip(request)
		if err == nil {
			response.Body.Close()
		}
		return err
	}
}

func TestParallelRequestsShareARefreshAndItsFailure(t *testing.T) {
	for _, test := range []struct{ refresh, wantErr, want string }{
		{"", "<nil>", "refresh 1"},
		{`503 the token refresh-1 is secret`, "HTTP 401: login failed: the refresh got HTTP 503", "refresh 1, refresh 1"},
		{`400 {"error": "temporarily_unavailable"}`, "HTTP 401: login failed: the refresh got HTTP 400 (temporarily_unavailable)", "refresh 1, refresh 1"},
		{`307 https://other.test/token`, "HTTP 401: login failed: the refresh got HTTP 307", "refresh 1, refresh 1"},
		{`400 {"error": "invalid_grant"}`, "<nil>", "refresh 1, /authorize"},
		{`401 {"error": "invalid_client"}`, "<nil>", "refresh 1, /register, /authorize"},
	} {
		synctest.Test(t, func(t *testing.T) {
			p := &peers{slow: time.Second}
			call := start(t, p, nil)
			_ = call(t.Context(), server)
			if p.expire(map[string]string{"refresh": test.refresh}); test.refresh == "" {
				p.expire(nil)
			}
			var calls sync.WaitGroup
			for range 5 {
				calls.Go(func() {
					if err := call(t.Context(), server); fmt.Sprint(err) != test.wantErr {
						t.Errorf("%s: got the error %v, want %s", test.refresh, err, test.wantErr)
					}
				})
			}
			calls.Wait()
			p.answers = nil
			if err := call(t.Context(), server); err != nil || p.logins() != test.want || p.foreign != nil {
				t.Errorf("%s: it asked for %s and %v, want %s; error: %v", test.refresh, p.logins(), p.foreign, test.want, err)
			}
		})
	}
}

func TestRefreshOutlivesItsRequest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		p := &peers{slow: 2 * time.Second}
		call := start(t, p, nil)
		_ = call(t.Context(), server)
		p.expire(nil)
		hasty, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if first, second := call(hasty, server), call(t.Context(), server); first == nil || second != nil || p.logins() != "refresh 1" {
			t.Errorf("the calls ended with %v and %v, after %s", first, second, p.logins())
		}
	})
}

func TestRequestIsRepeatedOnce(t *testing.T) {
	p := &peers{}
	call := start(t, p, nil)
	_ = call(t.Context(), server)
	p.expire(map[string]string{"/mcp": "401 ", "/.well-known/oauth-protected-resource/mcp": resourceAt(issuer)})
	const want = "/mcp /.well-known/oauth-protected-resource/mcp refresh 1 /mcp"
	if err := call(t.Context(), server); err == nil || strings.Join(p.asked, " ") != want {
		t.Errorf("it asked for %v, want %s; error: %v", p.asked, want, err)
	}
}

func TestTokenStaysAtItsOrigin(t *testing.T) {
	p := &peers{}
	call := start(t, p, nil)
	_, _ = call(t.Context(), server), call(t.Context(), "https://other.test/mcp")
	if p.issued != 1 || !slices.Equal(p.foreign, []string{"https://other.test/mcp"}) {
		t.Errorf("after %d tokens, the other host got %v", p.issued, p.foreign)
	}
}

func TestUnsafeURLIsNeitherFetchedNorOpened(t *testing.T) {
	for _, address := range []string{"file:///notes", "file://localhost/notes", "editor://localhost/run", "javascript:1", "--flag", "http://plain.test/a", "https://localhost/a", ""} {
		for step, answer := range map[string]string{"/resource": resourceAt(address), "/.well-known/oauth-authorization-server": metadataWith(address)} {
			p := &peers{answers: map[string]string{step: answer}}
			call := start(t, p, func(url string) { t.Errorf("it opens %s", url) })
			if err := call(t.Context(), server); err == nil || p.foreign != nil || p.logins() != "" {
				t.Errorf("%q in %s: it asked for %v and %v; error: %v", address, step, p.asked, p.foreign, err)
			}
		}
	}
}

func TestListenerTakesOnlyItsOwnRedirect(t *testing.T) {
	p := &peers{}
	var statuses []int
	call := start(t, p, func(address string) {
		u, _ := url.Parse(address)
		for _, query := range []string{"?code=forged&state=guessed", "?code=the-code&state=" + u.Query().Get("state")} {
			if response, err := http.Get(u.Query().Get("redirect_uri") + query); err == nil {
				response.Body.Close()
				statuses = append(statuses, response.StatusCode)
			}
		}
	})
	if err := call(t.Context(), server); err != nil || !slices.Equal(statuses, []int{400, 200}) {
		t.Errorf("the browser got %v; error: %v", statuses, err)
	}
}
