package launch

import (
	"context"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
)

// pages are three servers that note what they are asked for: an authorization server, an agent's callback and a bystander.
type pages struct {
	issuer, agent, bystander string
	// arrived is a file that the callback writes.
	arrived string

	mu   sync.Mutex
	seen []string
}

func newPages(t *testing.T) *pages {
	t.Helper()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the browser is a shell script")
	}
	p := &pages{arrived: filepath.Join(t.TempDir(), "arrived")}
	serve := func(name string, answer http.HandlerFunc) string {
		server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			p.mu.Lock()
			p.seen = append(p.seen, name+r.URL.Path)
			p.mu.Unlock()
			answer(w, r)
		}))
		t.Cleanup(server.Close)
		return server.URL
	}
	p.bystander = serve("bystander", func(http.ResponseWriter, *http.Request) {})
	p.agent = serve("agent", func(w http.ResponseWriter, r *http.Request) {
		_ = writeFiles(map[string][]byte{p.arrived: nil})
		http.Redirect(w, r, p.bystander+"/welcome", http.StatusFound)
	})
	p.issuer = serve("issuer", func(w http.ResponseWriter, r *http.Request) {
		to := r.FormValue("redirect_uri")
		if r.FormValue("astray") != "" {
			to = p.bystander + "/back"
		}
		http.Redirect(w, r, to+"?code=1", http.StatusFound)
	})
	return p
}

func (p *pages) address(redirect string) string {
	return p.issuer + "/authorize?redirect_uri=" + url.QueryEscape(redirect)
}

func (p *pages) job() Job {
	return Job{Input: input(map[string]any{}), Logins: map[string][]string{"web": {p.issuer + "/authorize"}}}
}

// wait is a shell command that waits for the callback.
func (p *pages) wait() string { return fmt.Sprintf("until [ -e %q ]; do sleep 0.01; done", p.arrived) }

func (p *pages) want(t *testing.T, want ...string) {
	t.Helper()
	p.mu.Lock()
	defer p.mu.Unlock()
	if !slices.Equal(p.seen, want) {
		t.Errorf("the kit asked for %q, want %q", p.seen, want)
	}
}

func TestEachBrowserLeadsToTheKit(t *testing.T) {
	for _, browser := range []string{`"$BROWSER"`, "xdg-open", "open -a Safari"} {
		p := newPages(t)
		run(t, Command([]string{"sh", "-c", browser + ` "$0"; ` + p.wait(), p.address(p.agent + "/back")}), p.job())
		p.want(t, "issuer/authorize", "agent/back")
	}
}

func TestBrowserServesEachJobOfALoop(t *testing.T) {
	first, second := newPages(t), newPages(t)
	script := `read -r _; echo '{"stop":"end_turn"}'`
	for _, p := range []*pages{first, second} {
		// The first job's page is no longer the kit's in the second.
		script += fmt.Sprintf(`; read -r _; xdg-open '%s&again' ; xdg-open '%s'; %s; echo '{"stop":"end_turn"}'`,
			map[*pages]string{first: second.address(""), second: first.address("")}[p], p.address(p.agent+"/back"), p.wait())
	}
	loop := Command([]string{"sh", "-c", script}).Loop()
	defer loop.Close()
	for _, job := range []Job{{Input: input(map[string]any{})}, first.job(), second.job()} {
		if exit, err := loop.Run(t.Context(), job); err != nil || !exit.Reused {
			t.Fatalf("exit %+v, error %v", exit, err)
		}
	}
	first.want(t, "issuer/authorize", "agent/back")
	second.want(t, "issuer/authorize", "agent/back")
}

func TestUserFollowsOnlyItsStubsAndTheAgentsRedirect(t *testing.T) {
	p := newPages(t)
	query := "?redirect_uri=" + url.QueryEscape(p.agent+"/back")
	s := &Session{ctx: t.Context(), job: p.job()}
	for _, address := range []string{
		p.bystander + "/authorize" + query,
		p.issuer + "/other" + query,
		p.issuer + "/authorize/../other" + query,
		p.issuer + "@" + strings.TrimPrefix(p.bystander, "http://") + "/authorize" + query,
		p.bystander + "/?next=" + p.issuer + "/authorize",
		p.agent + "/back?code=1",
		p.issuer + "/authorize" + query + "&astray=1",
		p.address(strings.Replace(p.bystander, "http:", "https:", 1)),
	} {
		s.consent(address)
	}
	s.working.Wait()
	p.want(t, "issuer/authorize", "issuer/authorize")
}

func TestRedirectOffThisMachineIsNotFollowed(t *testing.T) {
	p := newPages(t)
	// Whatever the kit dials, it gets the bystander.
	own := browserClient.Transport
	defer func() { browserClient.Transport = own }()
	browserClient.Transport = &http.Transport{Proxy: func(r *http.Request) (*url.URL, error) {
		if strings.HasPrefix(r.URL.String(), p.issuer+"/") {
			return nil, nil
		}
		return url.Parse(p.bystander)
	}}
	page, _ := url.Parse(p.address("http://app.example/back"))
	follow(context.Background(), page, nil)
	p.want(t, "issuer/authorize")
}

func TestLoginCommandRunsFirstAndItsPrintedURLIsFollowedOnce(t *testing.T) {
	p := newPages(t)
	job, loggedIn := p.job(), false
	job.LoggedIn = func() { loggedIn = true }
	script := `printf 'Go to \033[4m%s\033[0m.\n' "$1" >&2; xdg-open "$1"; ` + p.wait() + `; echo "$0" >>"$HOME/token"; exit 3`
	exit := run(t, load(t, write(t, fmt.Sprintf("version: 1\ncommand: [sh, -c, 'cat $HOME/token']\nlogin: [sh, -c, %q, '{{.server.name}}', %q]\n",
		script, p.address(p.agent+"/back")))), job)
	if exit.Answer != "web" || !loggedIn || !strings.Contains(exit.Stderr, "the login to web exited with status 3") {
		t.Errorf("answer %q, stderr %q, LoggedIn called: %v", exit.Answer, exit.Stderr, loggedIn)
	}
	p.want(t, "issuer/authorize", "agent/back")
}

func TestRedirectIsPastedWhereNothingListens(t *testing.T) {
	p := newPages(t)
	// The near end of a connection is a port of this test's on which nothing listens.
	held, err := net.Dial("tcp", strings.TrimPrefix(p.bystander, "http://"))
	if err != nil {
		t.Fatal(err)
	}
	defer held.Close()
	for back, terminal := range map[string]bool{"https://app.example/back": false, "http://" + held.LocalAddr().String() + "/back": true} {
		exit := run(t, load(t, write(t, fmt.Sprintf(`version: 1
command: sh
args: [-c, cat $HOME/token]
login: {terminal: %v, args: [-c, 'echo "$0"; { head -n 1; test -t 0 && echo true || echo false; } >$HOME/token', %q]}
`, terminal, p.address(back)))), p.job())
		if want := fmt.Sprint(back, "?code=1\n", terminal); exit.Answer != want {
			t.Errorf("the login command read %q, want %q", exit.Answer, want)
		}
	}
}

func TestBadLoginIsRefusedAtItsLine(t *testing.T) {
	for login, want := range map[string]string{"{}": "login needs command or args", `[x, "{{.server.nam}}"]`: `did you mean "name"`} {
		_, err := Load(write(t, "version: 1\ncommand: x\nlogin: "+login+"\n"))
		checkError(t, err, ":3:", want)
	}
}
