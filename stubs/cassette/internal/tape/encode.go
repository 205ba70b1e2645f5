package tape

import (
	"fmt"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/sim"
)

const chunksPerLine = 8

// Encode returns the tape as the content of a cassette.
func (t *Tape) Encode() []byte {
	return appendEnd(appendEntries(t.appendHead(nil), t.Entries, 0), t.End)
}

func (t *Tape) appendHead(out []byte) []byte {
	out = fmt.Appendf(out, "---\nversion: %d\nmcpconform:\n  version: %d\n", vcrVersion, ownVersion)
	if t.Upstream != "" {
		out = fmt.Appendf(out, "  upstream: %s\n", scalar(t.Upstream))
	}
	if len(t.Servers) > 0 {
		out = append(out, "  servers:\n"...)
	}
	for _, server := range t.Servers {
		out = fmt.Appendf(out, "    - name: %s\n", scalar(server.Name))
		if server.URL != "" {
			out = fmt.Appendf(out, "      url: %s\n", scalar(server.URL))
		}
	}
	return append(out, "interactions:\n"...)
}

func appendEnd(out []byte, end End) []byte { return fmt.Appendf(out, "end: %s\n", end) }

func appendEntries(out []byte, entries []*Entry, firstID int) []byte {
	for i, e := range entries {
		out = fmt.Appendf(out, "  - id: %d\n    request:\n      method: %s\n      url: %s\n", firstID+i, scalar(e.Method), scalar(e.URL))
		if u, err := url.Parse(e.URL); err == nil && e.Process == 0 {
			out = fmt.Appendf(out, "      host: %s\n", scalar(u.Host))
		}
		out = e.appendMessage(out, e.Request, int64(len(e.Request.Body)))

		status := strings.TrimSpace(fmt.Sprint(e.Status, " ", http.StatusText(e.Status)))
		out = fmt.Appendf(out, "    response:\n      code: %d\n", e.Status)
		if e.Process == 0 {
			out = fmt.Appendf(out, "      status: %s\n      duration: %s\n", scalar(status), duration(e.Answered-e.Began))
		}
		if e.Response.Encoding != "" {
			out = append(out, "      uncompressed: true\n"...)
		}
		length := int64(-1)
		if e.Response.Header.Get("Content-Length") != "" {
			length = int64(len(e.Response.Body))
		}
		out = e.appendExtension(e.appendMessage(out, e.Response, length))
	}
	return out
}

func (e *Entry) appendMessage(out []byte, m Message, length int64) []byte {
	if e.Process == 0 {
		out = fmt.Appendf(out, "      proto: HTTP/1.1\n      proto_major: 1\n      proto_minor: 1\n      content_length: %d\n", length)
	}
	if len(m.Header) > 0 {
		out = append(out, "      headers:\n"...)
	}
	for _, name := range slices.Sorted(maps.Keys(m.Header)) {
		var values []string
		for _, value := range m.Header[name] {
			if name == "Content-Length" && e.Method != http.MethodHead {
				value = strconv.Itoa(len(m.Body)) // decompression and redaction change it
			}
			values = append(values, scalar(value))
		}
		if len(values) > 0 {
			out = fmt.Appendf(out, "        %s: [%s]\n", scalar(name), strings.Join(values, ", "))
		}
	}
	if m.Body != "" {
		out = fmt.Appendf(out, "      body: %s\n", block(m.Body, "        "))
	}
	return out
}

func (e *Entry) appendExtension(out []byte) []byte {
	out = append(out, "    mcpconform:\n"...)
	field := func(key, value string, set bool) {
		if set {
			out = fmt.Appendf(out, "      %s: %s\n", key, value)
		}
	}
	field("server", scalar(e.Server), e.Server != "")
	field("process", strconv.Itoa(e.Process), e.Process != 0)
	field("began", duration(e.Began), true)
	field("took", duration(e.Ended-e.Began), e.Ended != e.Began)
	field("ending", string(e.Ending), e.Ending != sim.Complete)
	field("request_encoding", scalar(e.Request.Encoding), e.Request.Encoding != "")
	field("response_encoding", scalar(e.Response.Encoding), e.Response.Encoding != "")
	field("chunks", e.chunkList(), len(e.Chunks) > 0 && e.Process == 0)
	return out
}

// chunkList writes each chunk as its size and its time since the request.
func (e *Entry) chunkList() string {
	list, start := []byte{'['}, 0
	for i, c := range e.Chunks {
		switch {
		case i == 0:
		case i%chunksPerLine == 0:
			list = append(list, ",\n        "...)
		default:
			list = append(list, ", "...)
		}
		list, start = fmt.Appendf(list, "%d@%s", c.End-start, duration(c.At-e.Began)), c.End
	}
	return string(append(list, ']'))
}

func duration(d time.Duration) string { return strings.Replace(d.String(), "µ", "u", 1) }
