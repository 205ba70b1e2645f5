package cassette

import (
	"net/http"
	"os"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// cleaner removes the secrets of a run from its entries.
type cleaner struct {
	*secrets.Redactor
	// swept is how many secrets were known at the last sweep.
	swept int
}

// newCleaner takes the recorded entries so that no new secret gets a placeholder that they have.
func newCleaner(options Options, recorded []*tape.Entry) (*cleaner, error) {
	c := &cleaner{Redactor: secrets.New()}
	c.Stable = true
	c.Add(options.Secrets...)
	c.Environment(os.Environ())
	c.LearnServer(options.Upstream)
	for _, server := range options.Servers {
		c.Environment(server.Env)
		c.Add(server.ClientSecret)
		c.LearnSettings(server.URL, server.Headers, server.Command, nil)
	}
	for _, e := range recorded {
		c.Reserve(textsOf(e)...)
	}
	for _, pattern := range options.Redact {
		if err := c.Pattern(pattern); err != nil {
			return nil, err
		}
	}
	return c, nil
}

func textsOf(e *tape.Entry) []string {
	texts := []string{e.URL, e.Request.Body, e.Response.Body}
	for _, header := range []http.Header{e.Request.Header, e.Response.Header} {
		for _, values := range header {
			texts = append(texts, values...)
		}
	}
	return texts
}

func (c *cleaner) learn(e *tape.Entry) {
	// A 202 may be the answer at an address that is only a session's.
	if e.Status != 0 && e.Status != http.StatusAccepted && opensSession(e) {
		c.LearnServer(e.URL)
	}
	c.AddIssued(e.LoginSecrets()...)
	c.Learn(e.URL)
	for _, m := range []tape.Message{e.Request, e.Response} {
		c.LearnHeader(m.Header)
		c.LearnBody(m.Body)
	}
}

func opensSession(e *tape.Entry) bool {
	if e.Method == http.MethodGet {
		return e.Endpoint() != nil
	}
	const longest = 64 << 10
	return len(e.Request.Body) < longest && slices.Contains([]string{"initialize", "server/discover"}, tape.RPCMethod(e.Request.Body))
}

// redacted returns a copy of an entry without its secrets, and remembers them.
func (c *cleaner) redacted(e *tape.Entry) *tape.Entry {
	e = e.Clone()
	c.learn(e)
	c.clean(e)
	return e
}

func (c *cleaner) clean(e *tape.Entry) {
	e.URL = c.URL(e.URL)
	c.message(&e.Request, nil)
	if c.message(&e.Response, e.Chunks); e.Response.Omitted {
		e.Chunks = nil
	}
}

func (c *cleaner) message(m *tape.Message, chunks []tape.Chunk) {
	if isUndecoded(*m) {
		m.Body, m.Omitted = "", true
	}
	ends := make([]int, len(chunks))
	for i, chunk := range chunks {
		ends[i] = chunk.End
	}
	m.Header, m.Body = c.Header(m.Header), c.Body(m.Body, ends)
	for i, end := range ends {
		chunks[i].End = end
	}
}

// isUndecoded reports whether a body is still compressed, or is text in which no secret could be found.
func isUndecoded(m tape.Message) bool {
	encoding := strings.TrimSpace(m.Header.Get("Content-Encoding"))
	const gzip, zstd = "\x1f\x8b\x08", "\x28\xb5\x2f\xfd"
	return m.Body != "" && (encoding != "" && !strings.EqualFold(encoding, "identity") ||
		strings.HasPrefix(m.Body, gzip) || strings.HasPrefix(m.Body, zstd) ||
		strings.Contains(strings.ToLower(m.Header.Get("Content-Type")), "utf-16"))
}

func (c *cleaner) url(address string) string { return c.URL(address) }

// sweep returns nil if no secret was learnt since the last sweep, and else what removes those from an earlier entry.
// Only the store calls it, under its lock.
func (c *cleaner) sweep() func(*tape.Entry) (changed bool) {
	since := c.swept
	if c.swept = len(c.Values()); c.swept == since {
		return nil
	}
	return func(e *tape.Entry) bool {
		holds := slices.ContainsFunc(textsOf(e), func(text string) bool { return c.Holds(text, since) })
		if holds {
			c.clean(e)
		}
		return holds
	}
}
