package secrets

import (
	"encoding/base64"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/awsframe"
	"github.com/mcpconform/mcpconform/internal/sse"
)

// streamed returns the texts that a body's events add up to, if it is a stream.
func streamed(body string) []*deltas {
	switch {
	// Gemini streams one JSON array, unless it is asked for events.
	case strings.HasPrefix(body, "[") && strings.Contains(body, `"candidates"`):
		return joinDeltas(body, []sse.Block{{Raw: body}})
	case strings.HasPrefix(body, "{") || !strings.Contains(body, "\ndata:") && !strings.Contains(body, "\rdata:"):
		return nil
	}
	return joinDeltas(body, sse.Split(body))
}

// Joined returns the texts that a body sends in binary frames, or a few characters at a time.
func Joined(body string) (texts []string) {
	if awsframe.Begins(body) {
		body = unframe(body).text
		texts = append(texts, body)
	}
	for _, d := range streamed(body) {
		texts = append(texts, d.text.String())
	}
	return texts
}

// LearnBody is [Redactor.Learn] for a body, which may be an event stream.
func (r *Redactor) LearnBody(body string) {
	body = readable(body)
	all := streamed(body)
	var pieces []span
	for _, d := range all {
		r.Learn(d.text.String())
		for _, part := range d.parts {
			pieces = append(pieces, span{start: part.start, end: part.end})
		}
	}
	// A piece alone would give away the start of a secret, which other texts may share.
	r.Learn(replace(body, merge(pieces), nil))
}

// Body returns a body without its secrets, also those that the deltas of a stream divide.
// It moves the ends of the body's chunks to fit.
func (r *Redactor) Body(body string, ends []int) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	if awsframe.Begins(body) {
		return r.cleanFrames(body, ends)
	}
	return r.cleanBody(body, ends)
}

func (r *Redactor) cleanBody(body string, ends []int) string {
	var spans []span
	for _, d := range streamed(body) {
		spans = append(spans, d.inBody(r.spans(d.text.String()))...)
	}
	body = replace(body, merge(spans), ends)
	return replace(body, r.spans(body), ends)
}

// credentials returns the places of the secrets in the value of a header whose name says that it has some.
func credentials(name, value string) (spans []span) {
	if !strings.HasSuffix(strings.ToLower(name), "cookie") {
		scheme, _ := cutScheme(value)
		return []span{{start: len(scheme), end: len(value)}}
	}
	at := 0
	for pair := range strings.SplitSeq(value, ";") {
		spans = append(spans, span{start: at + strings.IndexByte(pair, '=') + 1, end: at + len(pair)})
		if at += len(pair) + 1; strings.EqualFold(name, "Set-Cookie") {
			break // the rest are attributes
		}
	}
	return spans
}

// LearnHeader notes the secrets of headers.
func (r *Redactor) LearnHeader(h http.Header) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, name := range slices.Sorted(maps.Keys(h)) {
		for _, value := range h[name] {
			r.learnHeader(name, value)
		}
	}
}

func (r *Redactor) learnHeader(name, value string) {
	rank := rankOfHeader(name)
	if rank == harmless {
		r.learnText(value)
		return
	}
	isCookie := strings.HasSuffix(strings.ToLower(name), "cookie")
	for _, s := range credentials(name, value) {
		// Cookies also hold settings, times and counts, which bodies have too.
		credential := strings.Trim(value[s.start:s.end], `" `)
		if isCookie && (isNumber(credential) || !secretAs(vague, credential)) || !secretAs(rank, credential) {
			continue
		}
		r.learn(credential)
		if pair, err := base64.StdEncoding.DecodeString(credential); err == nil && strings.EqualFold(value[:s.start], "Basic ") {
			user, password, _ := strings.Cut(string(pair), ":")
			if r.learn(password); random(user) {
				r.learn(user)
			}
		}
	}
}

// Header returns a copy of headers without their secrets.
func (r *Redactor) Header(h http.Header) http.Header {
	r.LearnHeader(h)
	r.mu.Lock()
	defer r.mu.Unlock()
	h = h.Clone()
	for _, name := range slices.Sorted(maps.Keys(h)) {
		for i, value := range h[name] {
			if rankOfHeader(name) != harmless {
				value = replace(value, slices.DeleteFunc(r.markCredentials(name, value), func(s span) bool { return s.with == "" }), nil)
				h[name][i] = replace(value, r.marked(r.index.find(value, 0)), nil)
			} else {
				h[name][i] = replace(value, r.spans(value), nil)
			}
		}
	}
	return h
}

func (r *Redactor) markCredentials(name, value string) []span {
	spans := credentials(name, value)
	for i, s := range spans {
		credential := value[s.start:s.end]
		if known := r.byText[credential]; known != nil && known.issued {
			spans[i].with = r.mark(known)
		} else if IsOwnMark(credential) && Marks.FindString(credential) == credential {
			continue // an entry is cleaned again when a later secret shows in it
		} else if credential != "" && (r.Spare == nil || !r.Spare(credential)) {
			spans[i].with = Mark
		}
	}
	return spans
}

// LearnServer notes the secrets in the address of a server, where a random part of the path is one too.
func (r *Redactor) LearnServer(address string) {
	r.Learn(address)
	u, err := url.Parse(address)
	if err != nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if _, has := u.User.Password(); !has {
		r.learn(u.User.Username())
	}
	parts := strings.Split(u.Path, "/")
	for i, part := range parts {
		if !HasMark(part) && (random(part) || i > 0 && secretAs(rankOf(parts[i-1]), part) || len(part) >= 16 && secretAs(vague, part)) {
			r.learn(part)
		}
	}
	query := u.Query()
	for _, name := range slices.Sorted(maps.Keys(query)) {
		if value := query.Get(name); random(value) && !strings.Contains(strings.ToLower(name), "session") {
			r.learn(value)
		}
	}
}

// URL returns the URL of a request without its user and its secrets.
func (r *Redactor) URL(address string) string {
	r.Learn(address)
	if u, err := url.Parse(address); err == nil && u.User != nil {
		u.User = nil
		address = u.String()
	}
	return r.Text(address)
}

// IsParameter reports whether a URL's parameter of this name may hold a credential.
func IsParameter(name string) bool { return rankOf(name) != harmless }
