package launch

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/ports"
)

const (
	browserPoll = 20 * time.Millisecond
	// callbackPatience is how long an agent may take to listen at its redirect address, after it has opened the browser.
	callbackPatience = 3 * time.Second
)

// browserClient uses no proxy and follows no redirect by itself.
var browserClient = &http.Client{
	Transport:     &http.Transport{DisableKeepAlives: true},
	CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
}

// hasBrowser reports whether the agent's process may come to a login.
func (j Job) hasBrowser() bool { return len(j.Logins) > 0 || j.loop != nil }

func (s scratch) browser() string { return filepath.Join(string(s), "browser", "xdg-open") }
func (s scratch) opened() string  { return filepath.Join(string(s), "opened") }

// useBrowser makes the usual ways to open a page lead to the kit.
func (e environ) useBrowser(dir scratch) {
	e["BROWSER"] = dir.browser()
	e["PATH"] = strings.Join(append([]string{filepath.Dir(dir.browser())}, filepath.SplitList(e["PATH"])...), string(os.PathListSeparator))
}

// startBrowser writes the programs that stand for a browser, and consents at what they are given until the session ends.
// They only write the address down: one that followed it would hang an agent that listens once its browser has returned.
func (s *Session) startBrowser() error {
	folder := filepath.Dir(s.dir.browser())
	if err := os.Mkdir(folder, 0o700); err != nil {
		return err
	}
	script := "#!/bin/sh\nprintf '%s\\n' \"$@\" >>" + Quote([]string{s.dir.opened()}) + "\n"
	for _, name := range []string{"xdg-open", "open"} {
		if err := os.WriteFile(filepath.Join(folder, name), []byte(script), 0o700); err != nil {
			return err
		}
	}
	s.working.Go(func() {
		for read := 0; pause(s.ctx, browserPoll); {
			opened, _ := os.ReadFile(s.dir.opened()) // it is absent until the first page
			for line := range bytes.Lines(opened[min(read, len(opened)):]) {
				if address, whole := bytes.CutSuffix(line, []byte("\n")); whole {
					read += len(line)
					s.mu.Lock()
					s.consent(string(address))
					s.mu.Unlock()
				}
			}
		}
	})
	return nil
}

func pause(ctx context.Context, length time.Duration) bool {
	select {
	case <-time.After(length):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

func withoutQuery(u *url.URL) string { return u.Scheme + "://" + u.Host + u.EscapedPath() }

// consent plays the user at an address, if that is the authorization endpoint of one of the job's stubs. An address that
// is both printed and opened counts once. The caller holds the lock.
func (s *Session) consent(address string) {
	page, err := url.Parse(address)
	if err != nil || page.RawQuery == "" || slices.Contains(s.consented, address) {
		return
	}
	for _, endpoints := range s.job.Logins {
		if slices.Contains(endpoints, withoutQuery(page)) {
			s.consented = append(s.consented, address)
			login := s.login
			s.working.Go(func() { follow(s.ctx, page, login) })
		}
	}
}

// follow opens the page, and takes its redirect to the agent. If nothing listens there, it is pasted into the login command.
func follow(ctx context.Context, page *url.URL, login *loginRun) {
	defer login.consented()
	back, _ := visit(ctx, page)
	asked, err := url.Parse(page.Query().Get("redirect_uri"))
	if back == nil || err != nil || withoutQuery(back) != withoutQuery(asked) {
		return
	}
	if back.Scheme != "http" || !ports.IsLoopback(back.Hostname()) {
		login.paste(back)
		return
	}
	for end := time.Now().Add(callbackPatience); time.Now().Before(end); {
		if _, listens := visit(ctx, back); listens {
			return
		}
		login.paste(back)
		if !pause(ctx, browserPoll) {
			return
		}
	}
}

// visit gets a page, and returns where it redirects to, if anywhere.
func visit(ctx context.Context, page *url.URL) (next *url.URL, listens bool) {
	request, _ := http.NewRequestWithContext(ctx, http.MethodGet, page.String(), nil) // the URL has been parsed
	response, err := browserClient.Do(request)
	if err != nil {
		failure, ok := errors.AsType[*net.OpError](err)
		return nil, !ok || failure.Op != "dial"
	}
	defer response.Body.Close()
	_, _ = io.Copy(io.Discard, response.Body) // an agent may count on its page being read
	next, _ = response.Location()
	return next, true
}
