package oauth

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"time"

	"github.com/mcpconform/mcpconform/reference/internal/input"
)

const (
	callback = "http://127.0.0.1/callback"
	// patience is how long a person has to log in.
	patience = 5 * time.Minute
)

// user visits the authorization URL.
type user interface {
	// consent returns the query of the redirect.
	consent(ctx context.Context, address, state string) (url.Values, error)
	leave()
}

// newUser settles a.redirectURI. It keeps the port of the last login if that is free, which saves a registration.
func (a *account) newUser() (user, error) {
	back := input.ParseURL(cmp.Or(a.Client.RedirectURI, a.redirectURI, callback))
	if back == nil || back.Scheme != "http" || !isLoopback(back) {
		return nil, errors.New("the redirectUri must start with http://localhost or http://127.0.0.1")
	}
	if a.Browser == nil {
		a.redirectURI = back.String()
		return fetcher{*a.web, back}, nil
	}
	listener, err := net.Listen("tcp", net.JoinHostPort(back.Hostname(), back.Port()))
	if err != nil && a.Client.RedirectURI == "" {
		listener, err = net.Listen("tcp", "127.0.0.1:0")
	}
	if err != nil {
		return nil, fmt.Errorf("cannot wait for the redirect: %w", err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	back.Host = net.JoinHostPort(back.Hostname(), port)
	a.redirectURI = back.String()
	return person{a.Browser, listener}, nil
}

// fetcher stands in for a user where the authorization server asks nothing.
type fetcher struct {
	web  http.Client
	back *url.URL
}

func (f fetcher) leave() {}

func (f fetcher) consent(ctx context.Context, address, _ string) (reply url.Values, err error) {
	f.web.CheckRedirect = func(next *http.Request, via []*http.Request) error {
		if input.Origin(next.URL) != input.Origin(f.back) {
			return followGets(next, via)
		}
		reply = next.URL.Query()
		return http.ErrUseLastResponse
	}
	switch status, _, err := get(ctx, &f.web, address); {
	case reply != nil:
		return reply, nil
	case err != nil:
		return nil, failure("the authorization request failed", err)
	case status == http.StatusOK:
		return nil, errors.New("it needs a person at a browser")
	default:
		return nil, fmt.Errorf("the authorization request got HTTP %d", status)
	}
}

// person has a browser, which the authorization server sends back to the listener.
type person struct {
	browser  func(url string)
	listener net.Listener
}

func (p person) leave() { p.listener.Close() }

func (p person) consent(ctx context.Context, address, state string) (url.Values, error) {
	replies := make(chan url.Values, 1)
	server := &http.Server{ReadHeaderTimeout: defaultTimeout, Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// Any page that is open in the browser can send a request here.
		if r.URL.Query().Get("state") != state {
			http.Error(w, "This is not the login that mcpconform waits for.", http.StatusBadRequest)
			return
		}
		const page = "You can close this page and go back to the terminal.\n"
		w.Header().Set("Content-Length", fmt.Sprint(len(page)))
		fmt.Fprint(w, page)
		_ = http.NewResponseController(w).Flush() // the login does not depend on the page
		select {
		case replies <- r.URL.Query():
		default:
		}
	})}
	defer server.Close()
	go func() { _ = server.Serve(p.listener) }() // it ends with Close
	p.browser(address)
	select {
	case reply := <-replies:
		return reply, nil
	case <-ctx.Done():
	case <-time.After(patience):
	}
	return nil, errors.New("no one finished it in the browser")
}
