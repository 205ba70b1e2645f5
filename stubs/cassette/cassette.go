// Package cassette records an agent's traffic with its provider and its MCP servers, and replays it.
// The file is a go-vcr v4 cassette, with keys, tokens and cookies removed.
//
// In a Go test, hand the agent this client. It fails the test if a request is not in the cassette:
//
//	client := cassette.Client(t, "testdata/weather.yaml", cassette.Options{Mode: cassette.Replay})
//
// For any other agent, [Open] a cassette and let it [Cassette.Listen] as a reverse proxy.
// [ReadTranscript] reads a recording for the rule book.
//
// If several servers on loopback share a path and change their ports, name them in Options.Servers. A test that does not
// pass does not replace its cassette.
//
// go-vcr can replay these files, with [GoVCR] or with a matcher that ignores the redacted headers. It gives each answer as
// it was recorded and takes the first match. So JSON-RPC ids must not change between runs, and requests that differ only in a
// secret must keep their order.
//
// # What a replay requires
//
// Every recorded model request and tool call must come, except one that the agent left before any answer, and those that
// the last run with [RecordMissing] did without. Pings, cancellations, OAuth discovery, the optional GET and the closing
// DELETE may come or not. A request whose answer the file did not keep, as is common in HAR files, is a miss. What coding
// agents say of the platform, kernel, shell, time zone and git status never matters to a match.
//
// The model's streams keep their recorded chunks. A stream of MCP messages comes in whole events.
package cassette

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/match"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/player"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// Mode says where answers come from.
type Mode int

// The modes.
const (
	// Replay answers from the cassette, and never uses the network.
	Replay Mode = iota
	// Record passes every request on. An existing cassette is replaced at the end, unless the recording failed.
	Record
	// RecordMissing answers from the cassette where it can, and adds the rest to it. The file need not exist.
	RecordMissing
)

// Options configures a cassette. The zero value replays at once.
type Options struct {
	Mode Mode
	// Upstream is the provider's base URL, to which the proxy sends all that is not for a server.
	// Empty means the cassette's.
	Upstream string
	// Servers are the MCP servers, beside those that the cassette names. A round tripper needs them only
	// to tell apart servers on loopback that share a path and whose ports change.
	Servers []Server
	// Transport makes the real requests. Nil means one like [http.DefaultTransport] that adds no compression.
	Transport http.RoundTripper
	// Secrets are further values to remove. Those that variables with names like *_KEY hold are found without it.
	Secrets []string
	// Redact are regular expressions for further text to remove: the first group, or with none the whole match.
	Redact []string
	// Mask is text that does not matter to a match: "dates", "paths", "uuids" or a regular expression, as in Redact.
	Mask []string
	// Ignore are JSON fields that do not matter to a match, as dotted paths in which * is any key or index.
	Ignore []string
	// Pace replays with the recorded delays.
	Pace bool
	// AllowUnused lets a replay pass even if the agent never made a model request or tool call that was recorded.
	AllowUnused bool
	// Log gets each miss and each problem as it happens, and the standard error of stdio servers. Nil means nowhere.
	Log io.Writer
}

// Server is an MCP server. To be recorded it needs a URL or a command.
type Server struct {
	// Name is any printable text.
	Name string
	URL  string
	// SSE says that the URL is one of the HTTP+SSE transport. A cassette knows that of its own servers.
	SSE bool
	// Headers are added by the proxy to a request for the server that lacks them.
	Headers map[string]string
	// ClientSecret is added by the proxy to a request for a token that the agent makes as the OAuth client ClientID.
	ClientID, ClientSecret string
	// Offers says whether the agent is to see a tool in the server's listings. Nil shows all.
	Offers func(tool string) bool
	// Command starts a stdio server, in Dir, with Env (NAME=value) added to the environment that the agent gave its [Relay].
	Command []string
	Env     []string
	Dir     string
}

// Cassette is an open recording. It is an [http.RoundTripper], and safe for concurrent use.
type Cassette struct {
	path    string
	options Options
	secrets *cleaner
	// log is the options' log, which shows no secret.
	log *secrets.Writer
	// player is nil if nothing is replayed, and store if nothing is recorded.
	player *player.Player
	store  *store
	// recorded are the entries that the file had.
	recorded []*tape.Entry
	sessions sessions
	proxy    *proxy

	mu      sync.Mutex
	summary Summary
	// problems make the run worthless, and reached has the servers that were asked anything, and "" for the upstream.
	problems []error
	reached  map[string]bool
}

// Open reads the cassette at path, or prepares to write it. A HAR file can be replayed too.
func Open(path string, options Options) (*Cassette, error) {
	if options.Mode == Replay {
		return open(path, options, nil)
	}
	writer, err := tape.NewWriter(path)
	if err != nil {
		return nil, err
	}
	c, err := open(path, options, writer)
	if err != nil {
		writer.Close()
	}
	return c, err
}

func open(path string, options Options, writer *tape.Writer) (*Cassette, error) {
	matcher, err := match.New(options.Mask, options.Ignore)
	if err != nil {
		return nil, err
	}
	old, err := readFor(options.Mode, path)
	if err != nil {
		return nil, err
	}
	if old.End == "" && options.Mode == Replay && len(options.Servers) == 0 {
		nameServers(old)
	}
	options.adopt(old)
	if err := options.check(); err != nil {
		return nil, err
	}
	if options.Mode == RecordMissing {
		old.Entries = player.WithoutFailures(old, matcher)
	}
	c := &Cassette{path: path, options: options, recorded: old.Entries, reached: map[string]bool{}}
	for _, e := range old.Entries {
		c.reached[e.Server] = true
	}
	if c.secrets, err = newCleaner(options, old.Entries); err != nil {
		return nil, err
	}
	c.log = &secrets.Writer{To: options.Log, Clean: c.secrets.Text}
	c.options.Log = c.log
	if len(old.Entries) > 0 {
		c.player = player.New(old, player.Options{Matcher: matcher, Redacted: c.secrets.redacted, Pace: options.Pace})
	}
	if options.Mode != Replay {
		if c.store, err = newStore(c, writer); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func readFor(mode Mode, path string) (*tape.Tape, error) {
	if mode == Record {
		return &tape.Tape{}, nil
	}
	t, err := tape.Read(path)
	switch {
	case mode == RecordMissing && errors.Is(err, fs.ErrNotExist):
		return &tape.Tape{}, nil
	case mode == RecordMissing && err == nil && t.Format != tape.GoVCR:
		return nil, fmt.Errorf("%s: %s can be replayed, but not added to", path, t.Format)
	}
	return t, err
}

// adopt fills in what the options leave to the cassette.
func (o *Options) adopt(t *tape.Tape) {
	if o.Upstream == "" {
		o.Upstream = t.Upstream
	}
	o.Servers = slices.Clone(o.Servers)
	for _, s := range t.Servers {
		if !slices.ContainsFunc(o.Servers, func(given Server) bool { return given.Name == s.Name }) {
			o.Servers = append(o.Servers, Server{Name: s.Name, URL: s.URL})
		}
	}
	if o.Transport == nil {
		o.Transport = http.DefaultTransport
		if usual, ok := o.Transport.(*http.Transport); ok {
			usual = usual.Clone()
			usual.DisableCompression, o.Transport = true, usual
		}
	}
	if o.Log == nil {
		o.Log = io.Discard
	}
}

func (o *Options) check() error {
	if o.Upstream != "" && !isHTTP(o.Upstream) {
		return errors.New("the upstream is not an http or https URL, such as https://api.anthropic.com")
	}
	for i, s := range o.Servers {
		switch {
		case s.Name == "" || strings.ContainsFunc(s.Name, func(r rune) bool { return !unicode.IsGraphic(r) }):
			return fmt.Errorf("server name %q: use one or more printable characters", s.Name)
		case slices.ContainsFunc(o.Servers[:i], func(other Server) bool { return other.Name == s.Name }):
			return fmt.Errorf("server name %q is used twice", s.Name)
		case s.URL != "" && !isHTTP(s.URL):
			return fmt.Errorf("server %s: its address is not an http or https URL", s.Name)
		case o.Mode == Record && (s.URL == "") == (len(s.Command) == 0):
			return fmt.Errorf("server %s: give either a URL or a command", s.Name)
		}
	}
	return nil
}

func isHTTP(address string) bool {
	u, err := url.Parse(address)
	return err == nil && (u.Scheme == "http" || u.Scheme == "https") && u.Host != ""
}

// Close ends a run in which the agent did all that it meant to, saves the cassette and says what happened.
// The error says that the recording is not to be relied on; misses are in the summary.
func (c *Cassette) Close() (Summary, error) { return c.close(tape.Finished) }

// Stop is [Cassette.Close] for a run that may not be over, so that no rule is judged by what had not happened yet.
func (c *Cassette) Stop() (Summary, error) { return c.close(tape.Stopped) }

func (c *Cassette) close(end tape.End) (Summary, error) {
	defer c.log.Flush()
	if c.proxy != nil {
		c.proxy.drain()
		defer c.proxy.close()
	}
	problem := c.problemsAt(end)
	if problem != nil {
		c.Fail("some of the agent's traffic did not go through the recorder")
	}
	c.mu.Lock()
	summary := c.summary
	c.mu.Unlock()
	spare := map[int]bool{}
	if c.player != nil {
		c.player.Unused(func(number int, e *tape.Entry) {
			spare[number] = player.Needed(e)
			summary.Unused = append(summary.Unused, Unused{Exchange: number, Request: c.describe(e), Needed: spare[number] && !e.Spare && !c.options.AllowUnused})
		})
	}
	var err error
	if c.store != nil {
		c.store.markSpare(len(c.recorded), spare)
		if summary.Missed > 0 {
			c.Fail("a request was neither replayed nor recorded")
		}
		err = c.store.close(end, &summary)
	}
	return summary, errors.Join(err, problem)
}

// TB is the part of [testing.TB] that [Client] uses.
type TB interface {
	Helper()
	Cleanup(func())
	Errorf(format string, args ...any)
	Fatalf(format string, args ...any)
	Logf(format string, args ...any)
}

// Client returns an HTTP client that records or replays, and closes the cassette when the test ends.
// Each miss fails the test with its diff, and so does a replay that leaves out a model request or a tool call.
// If the test fails or is skipped, a recording does not replace an older cassette.
func Client(t TB, path string, options Options) *http.Client {
	t.Helper()
	c, err := Open(path, options)
	if err != nil {
		t.Fatalf("%v", err)
	}
	t.Cleanup(func() {
		t.Helper()
		if !passed(t) {
			c.Fail("the test did not pass")
		}
		summary, err := c.Close()
		if err != nil {
			t.Errorf("%v", err)
		}
		if summary.KeptAt != "" {
			t.Errorf("%s: %s", path, summary)
		}
		for _, miss := range summary.Misses {
			t.Errorf("%s: %s", path, miss)
		}
		if options.Mode == Replay && summary.Incomplete() && passed(t) {
			t.Errorf("%s: the agent never made a model request or tool call that was recorded: %s", path, summary)
		} else if len(summary.Unused) > 0 {
			t.Logf("%s: %s", path, summary)
		}
	})
	return &http.Client{Transport: c}
}

type lockedWriter struct {
	mu sync.Mutex
	to io.Writer
}

func (w *lockedWriter) Write(data []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(data)
}
