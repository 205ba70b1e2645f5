// Package redact removes keys, tokens and cookies from recorded exchanges.
//
// A secret is known by its place (a header, a parameter or a JSON field with a telling name), by its shape,
// or because its value was once seen in such a place.
package redact

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// Mark stands where a secret was.
const Mark = "[redacted]"

// leastSecret keeps a dummy key such as "x" from being replaced wherever that letter occurs.
const leastSecret = 8

// Redactor remembers the secrets that it has seen. It is not safe for concurrent use.
type Redactor struct {
	patterns []*regexp.Regexp
	// values are the secrets, in each of their spellings.
	values []string
	known  map[string]bool
}

// New returns a redactor that also removes these values, and what these patterns match: with a group, the first group.
func New(values, patterns []string) (*Redactor, error) {
	r := &Redactor{known: map[string]bool{}}
	for _, pattern := range patterns {
		compiled, err := regexp.Compile(pattern)
		if err != nil {
			return nil, fmt.Errorf("pattern to redact: %w", err)
		}
		r.patterns = append(r.patterns, compiled)
	}
	for _, value := range values {
		r.learn(value)
	}
	return r, nil
}

// Count returns a number that grows with each new secret.
func (r *Redactor) Count() int { return len(r.values) }

func (r *Redactor) learn(secret string) {
	if len(secret) < leastSecret || r.known[secret] || strings.Contains(secret, Mark) {
		return
	}
	quoted, _ := json.Marshal(secret) // a string always encodes
	escaped := string(quoted[1 : len(quoted)-1])
	for _, spelling := range []string{
		secret, escaped, strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(secret), strings.ReplaceAll(escaped, "/", `\/`),
		url.QueryEscape(secret), url.PathEscape(secret), base64.RawStdEncoding.EncodeToString([]byte(secret)),
	} {
		if !r.known[spelling] {
			r.known[spelling], r.values = true, append(r.values, spelling)
		}
	}
}

// Learn notes the secrets that an entry shows by their place.
func (r *Redactor) Learn(e *tape.Entry) {
	r.LearnURL(e.URL)
	for _, m := range []tape.Message{e.Request, e.Response} {
		for name, values := range m.Header {
			for _, value := range values {
				r.learnHeader(name, value)
			}
		}
		for _, s := range fieldSpans(m.Body) {
			// A plain word is no secret elsewhere, even if somebody made it a password.
			if value := m.Body[s.start:s.end]; strings.ContainsFunc(value, isNotLetter) || len(value) >= leastToken {
				r.learn(value)
			}
		}
		if isForm(m) {
			r.learnParameters(m.Body)
		}
	}
}

// LearnURL notes the secrets in a URL's user and query.
func (r *Redactor) LearnURL(address string) {
	if u, err := url.Parse(address); err == nil {
		password, has := u.User.Password()
		if !has {
			password = u.User.Username()
		}
		r.learn(password)
		r.learnParameters(u.RawQuery)
	}
}

func (r *Redactor) learnParameters(query string) {
	for _, s := range parameterSpans(query, 0) {
		r.learn(query[s.start:s.end])
		if value, err := url.QueryUnescape(query[s.start:s.end]); err == nil {
			r.learn(value)
		}
	}
}

func (r *Redactor) learnHeader(name, value string) {
	switch name = http.CanonicalHeaderKey(name); {
	case name == "Cookie" || name == "Set-Cookie":
		for pair := range strings.SplitSeq(value, ";") {
			// A number in a cookie is a time or a count, which bodies hold too.
			if _, cookie, _ := strings.Cut(pair, "="); strings.Trim(cookie, "0123456789") != "" {
				r.learn(strings.Trim(cookie, `" `))
			}
			if name == "Set-Cookie" {
				break // the rest are attributes
			}
		}
	case secretName(name):
		scheme, credential := cutScheme(value)
		r.learn(credential)
		if pair, err := base64.StdEncoding.DecodeString(credential); err == nil && strings.EqualFold(scheme, "Basic ") {
			_, password, _ := strings.Cut(string(pair), ":")
			r.learn(password)
		}
	}
}

// Holds reports whether an entry may show a secret that was learned since [Redactor.Count] returned count.
func (r *Redactor) Holds(e *tape.Entry, count int) bool {
	texts := []string{e.URL, e.Request.Body, e.Response.Body}
	for _, header := range []http.Header{e.Request.Header, e.Response.Header} {
		for _, values := range header {
			texts = append(texts, values...)
		}
	}
	if e.Response.IsEventStream() {
		for _, d := range joinDeltas(e.Response.Body) {
			texts = append(texts, d.text)
		}
	}
	return slices.ContainsFunc(r.values[count:], func(value string) bool {
		return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, value) })
	})
}

// Entry removes the secrets from an entry, also those that chunks or the deltas of a stream divide.
func (r *Redactor) Entry(e *tape.Entry) {
	e.URL = r.URL(e.URL)
	r.message(&e.Request, nil)
	r.message(&e.Response, e.Chunks)
}

func (r *Redactor) message(m *tape.Message, chunks []tape.Chunk) {
	for name, values := range m.Header {
		for i, value := range values {
			values[i] = r.header(name, value)
		}
	}
	if m.IsEventStream() {
		var spans []span
		for _, d := range joinDeltas(m.Body) {
			spans = append(spans, d.inBody(merge(r.spans(d.text)))...)
		}
		m.Body = replace(m.Body, spans, chunks)
	}
	spans := r.spans(m.Body)
	if isForm(*m) {
		spans = append(spans, parameterSpans(m.Body, 0)...)
	}
	m.Body = replace(m.Body, spans, chunks)
}

func (r *Redactor) header(name, value string) string {
	switch name = http.CanonicalHeaderKey(name); {
	case value == "":
		return ""
	case secretName(name):
		scheme, _ := cutScheme(value)
		return scheme + Mark
	case name == "Location" || name == "Referer":
		return r.URL(value)
	}
	return r.Text(value)
}

// URL returns a URL without its user and its secrets.
func (r *Redactor) URL(address string) string { return r.Text(Parameters(address)) }

// Parameters returns a URL without its user and without the values of parameters that are secret by name.
func Parameters(address string) string {
	if u, err := url.Parse(address); err == nil && u.User != nil {
		u.User = nil
		address = u.String()
	}
	if at := strings.IndexByte(address, '?'); at >= 0 {
		return replace(address, parameterSpans(address, at+1), nil)
	}
	return address
}

// Text returns text without its secrets.
func (r *Redactor) Text(text string) string { return replace(text, r.spans(text), nil) }

func (r *Redactor) spans(text string) []span {
	spans := append(fieldSpans(text), shapeSpans(text)...)
	for _, value := range r.values {
		for at := range occurrences(text, value) {
			spans = append(spans, span{start: at, end: at + len(value)})
		}
	}
	for _, pattern := range r.patterns {
		for _, found := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if len(found) > 2 {
				found = found[2:]
			}
			if found[1] > found[0] && !insideMark(text, found[0], found[1]) {
				spans = append(spans, span{start: found[0], end: found[1]})
			}
		}
	}
	return spans
}

func insideMark(text string, start, end int) bool {
	return strings.Contains(text[max(0, min(start, end-len(Mark))):min(len(text), start+len(Mark))], Mark) && end-start <= len(Mark)
}

func isForm(m tape.Message) bool {
	return strings.HasPrefix(m.Header.Get("Content-Type"), "application/x-www-form-urlencoded") && !strings.HasPrefix(m.Body, "{")
}
