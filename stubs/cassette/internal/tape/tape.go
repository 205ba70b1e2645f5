// Package tape reads and writes recordings: go-vcr v4 cassettes, and for reading also those of vcrpy and
// of Ruby's VCR, and HAR files.
//
// A cassette of ours is go-vcr's format version 2 with three more keys, which go-vcr ignores:
//
//	mcpconform:            # at the top: our format's version, the upstream and the MCP servers
//	interactions:
//	  - mcpconform:        # in each interaction: server, process, times, ending, encodings, omissions, chunks
//	end: finished          # last, so that a file without it is known to be cut off
//
// Bodies are kept decompressed. Each event of a stdio server is an interaction whose method is one of
// SPAWN, STDIN, STDOUT, SIGNAL and EXIT.
//
// The end is finished, stopped, interrupted or extended, and a chunk is SIZE@TIME. Bodies are broken into short lines, so that
// a changed word is a changed line. The encodings gzip, deflate, br and zstd are decoded.
//
// Of other recorders' files it reads go-vcr's versions 1 and 2; vcrpy's YAML and JSON, with compressed, binary, streamed and
// parsed bodies and the older layout for httpx; VCR's YAML, JSON and .zz; and HAR 1.2, with Polly.JS's bodies in base64 or hex.
// A file in JSON is read into memory whole, and so is YAML from its first anchor on.
package tape

import (
	"cmp"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/sim"
)

// The limits of a recording. Bodies count as decompressed.
const (
	MaxFileBytes = 256 << 20
	MaxBodyBytes = payload.MaxBytes
	MaxEntries   = 100_000
)

const ownVersion = 1

// The methods of a stdio server's events, beside those of package sim.
const (
	MethodStdout = "STDOUT" // a line that the server wrote
	MethodExit   = "EXIT"   // the end of its output
)

// End is how a recording ended.
type End string

// The ends.
const (
	Finished    End = "finished"    // the agent was done
	Stopped     End = "stopped"     // the recorder was told to stop
	Interrupted End = "interrupted" // the recorder was killed, or is still running
	Extended    End = "extended"    // a later run added to it
)

// Tape is a recording.
type Tape struct {
	// Upstream is the provider's base URL, if the recording went through the proxy.
	Upstream string
	Servers  []Server
	// Entries are in the order in which they began.
	Entries []*Entry
	// End is empty for another program's file.
	End End
	// Timed says that the entries' times were measured.
	Timed  bool
	Format Format
}

// Format is the layout of a recording's file.
type Format string

// The formats, as a sentence names them.
const (
	GoVCR Format = ""
	VCR   Format = "a cassette of vcrpy or VCR"
	HAR   Format = "a HAR file"
	Polly Format = "a recording of Polly.JS"
)

// Server is an MCP server of a recording.
type Server struct {
	Name string `yaml:"name"`
	// URL is empty for a stdio server.
	URL string `yaml:"url,omitempty"`
}

// Entry is one HTTP exchange, or one event of a stdio server.
type Entry struct {
	// Server is the name of the MCP server; empty for the provider, or if nobody named it.
	Server string
	// Process numbers the runs of stdio servers, from 1; it is 0 for HTTP.
	Process int
	// Place says where its file has it, as "line 12" or "entry 3"; empty if it was not read from one.
	Place string
	// Spare says that the run that last added to the cassette did not ask for it, so that a replay need not.
	Spare bool

	Method, URL string
	Request     Message
	// Status is 0 if no answer began.
	Status   int
	Response Message
	// Chunks divide the response's body as it arrived.
	Chunks []Chunk

	// The times count from the start of the recording.
	Began, Answered, Ended time.Duration
	Ending                 sim.Ending
}

// Message is the headers and body of a request or a response.
type Message struct {
	Header http.Header
	Body   string
	// Encoding is the content encoding that the body had on the wire, and is now free of.
	Encoding string
	// Omitted says that there was a body, and that the file does not hold it.
	Omitted bool
}

// Chunk is a part of a body that arrived at one time.
type Chunk struct {
	At time.Duration
	// End is the offset in the body at which it ends.
	End int
}

// IsEventStream reports whether the message is server-sent events.
func (m Message) IsEventStream() bool {
	return strings.HasPrefix(strings.ToLower(m.Header.Get("Content-Type")), "text/event-stream")
}

// IsRequest reports whether the entry is something that the agent asked for, unlike a stdio server's output and end.
func (e *Entry) IsRequest() bool {
	return e.Method != MethodStdout && e.Method != MethodExit && e.Method != sim.MethodSignal
}

// Clone returns a copy that shares nothing changeable.
func (e *Entry) Clone() *Entry {
	c := *e
	c.Request.Header, c.Response.Header, c.Chunks = e.Request.Header.Clone(), e.Response.Header.Clone(), slices.Clone(e.Chunks)
	return &c
}

// Sort puts the entries in the order in which they began.
func (t *Tape) Sort() {
	slices.SortStableFunc(t.Entries, func(a, b *Entry) int { return cmp.Compare(a.Began, b.Began) })
}

// fitChunks makes the chunks cover the body exactly, which a person may have edited.
func (e *Entry) fitChunks() {
	size, start := len(e.Response.Body), 0
	var fitted []Chunk
	for _, c := range e.Chunks {
		if c.End = min(c.End, size); c.End > start {
			fitted, start = append(fitted, c), c.End
		}
	}
	switch {
	case start == size:
	case len(fitted) > 0:
		fitted[len(fitted)-1].End = size
	default:
		fitted = []Chunk{{At: e.Ended, End: size}}
	}
	e.Chunks = fitted
}

func (m Message) size() int {
	const perValue = 16 // so that many empty values count too
	size := len(m.Body)
	for name, values := range m.Header {
		size += len(name) + perValue
		for _, value := range values {
			size += len(value) + perValue
		}
	}
	return size
}
