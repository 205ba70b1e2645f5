package cassette_test

import (
	"bytes"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/stubs/cassette"
)

// The addresses of peers that exist only behind a direct transport.
const (
	messagesURL  = "https://provider.test/v1/messages"
	chatURL      = "https://provider.test/v1/chat/completions"
	responsesURL = "https://provider.test/v1/responses"
	calcURL      = "https://calc.test/mcp"
)

func TestMain(m *testing.M) {
	if len(os.Args) > 1 && os.Args[1] == stdioRole {
		serveStdio(os.Stdin, os.Stdout)
		return
	}
	os.Exit(m.Run())
}

// direct is a transport that calls a handler.
type direct http.HandlerFunc

func (d direct) RoundTrip(req *http.Request) (*http.Response, error) {
	recorder := httptest.NewRecorder()
	d(recorder, req)
	return recorder.Result(), nil
}

// echo answers with the request's body.
func echo(w http.ResponseWriter, req *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	_, _ = io.Copy(w, req.Body)
}

// noNetwork fails the test that uses it.
type noNetwork struct{ testing.TB }

func (n noNetwork) RoundTrip(req *http.Request) (*http.Response, error) {
	n.Errorf("a replay sent %s %s to the network", req.Method, req.URL)
	return nil, errors.New("no network")
}

func scratch(t testing.TB) string { return filepath.Join(t.TempDir(), "cassette.yaml") }

func open(t testing.TB, path string, options cassette.Options) *cassette.Cassette {
	t.Helper()
	if options.Mode == cassette.Replay {
		options.Transport = noNetwork{t}
	}
	c, err := cassette.Open(path, options)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func recorder(t testing.TB, path string, handler http.HandlerFunc) *cassette.Cassette {
	t.Helper()
	return open(t, path, cassette.Options{Mode: cassette.Record, Transport: direct(handler)})
}

func listen(t testing.TB, c *cassette.Cassette) cassette.Addresses {
	t.Helper()
	addresses, err := c.Listen("")
	if err != nil {
		t.Fatal(err)
	}
	return addresses
}

func finish(t testing.TB, c *cassette.Cassette) cassette.Summary {
	t.Helper()
	summary, err := c.Close()
	if err != nil {
		t.Fatal(err)
	}
	return summary
}

// answer is a response that has been read to its end, or to the error that cut it.
type answer struct {
	status int
	header http.Header
	body   string
	err    error
}

// request takes headers as names and values in turn.
func request(t testing.TB, method, url, body string, headers ...string) *http.Request {
	t.Helper()
	req, err := http.NewRequestWithContext(t.Context(), method, url, strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	req.Header.Set("Content-Type", "application/json")
	for i := 0; i < len(headers); i += 2 {
		req.Header.Set(headers[i], headers[i+1])
	}
	return req
}

func send(via http.RoundTripper, req *http.Request) answer {
	resp, err := via.RoundTrip(req)
	if err != nil {
		return answer{err: err}
	}
	defer resp.Body.Close()
	body, err := io.ReadAll(resp.Body)
	return answer{resp.StatusCode, resp.Header, string(body), err}
}

func post(t testing.TB, via http.RoundTripper, url, body string, headers ...string) answer {
	t.Helper()
	return send(via, request(t, http.MethodPost, url, body, headers...))
}

// wire reaches a proxy, and leaves compressed bodies as they are.
var wire = &http.Transport{DisableCompression: true, DisableKeepAlives: true}

func upstream(t testing.TB, handler http.HandlerFunc) *httptest.Server {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server
}

func flush(w http.ResponseWriter, text string) {
	_, _ = io.WriteString(w, text)
	_ = http.NewResponseController(w).Flush()
}

func read(t testing.TB, path string) string {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func write(t testing.TB, text string) string {
	t.Helper()
	path := scratch(t)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

// take reads exactly the bytes of want, and so waits for no more than those.
func take(t testing.TB, from io.Reader, want string) {
	t.Helper()
	got := make([]byte, len(want))
	if n, err := io.ReadFull(from, got); err != nil || !bytes.Equal(got, []byte(want)) {
		t.Fatalf("read %q, %v; want %q", got[:n], err, want)
	}
}

func equal[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Errorf("%s is %#v, want %#v", what, got, want)
	}
}

func contains(t testing.TB, what, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%s lacks %q:\n%s", what, part, text)
		}
	}
}
