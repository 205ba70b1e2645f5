// Package sse reads server-sent events, as the HTML standard defines them.
//
//	events := sse.NewReader(response.Body)
//	event, err := events.Next()
package sse

import (
	"bufio"
	"bytes"
	"io"
	"mime"
	"net/http"
	"strconv"
)

// ContentType is the media type of an event stream.
const ContentType = "text/event-stream"

// IsStream reports whether the headers announce an event stream.
func IsStream(header http.Header) bool {
	mediaType, _, _ := mime.ParseMediaType(header.Get("Content-Type"))
	return mediaType == ContentType
}

// Event is one event. Its data may be empty: a server sends such events for their id.
type Event struct {
	Name, ID string
	RetryMs  int
	Data     []byte
}

// Reader yields the events of one stream. The caller limits the stream's size.
type Reader struct {
	// Stray has the lines since the last event that were no field of one.
	Stray []byte

	stream  *bufio.Reader
	afterCR bool
	err     error
}

// NewReader reads stream, whose lines may be of any length.
func NewReader(stream io.Reader) *Reader { return &Reader{stream: bufio.NewReader(stream)} }

// Next returns io.EOF at a clean end. An event that the end cuts short is dropped.
func (r *Reader) Next() (Event, error) {
	var event Event
	for started := false; ; {
		line := bytes.TrimPrefix(r.readLine(), []byte("\ufeff"))
		if r.err != nil {
			return Event{}, r.err
		}
		if len(line) == 0 && started {
			r.Stray = nil
			return event, nil
		}
		name, value, _ := bytes.Cut(line, []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(name) {
		case "event":
			event.Name = string(value)
		case "id":
			event.ID = string(value)
		case "retry":
			event.RetryMs, _ = strconv.Atoi(string(value))
		case "data":
			switch {
			case event.Data != nil:
				event.Data = append(append(event.Data, '\n'), value...)
			case value != nil:
				event.Data = value
			default:
				event.Data = []byte{}
			}
		case "":
			continue
		default:
			r.Stray = append(r.Stray, line...)
			continue
		}
		started = true
	}
}

// readLine returns a line that the caller may keep, or sets r.err. A line ends at LF, CRLF or CR, and it never waits
// to see whether an LF follows a CR.
func (r *Reader) readLine() []byte {
	var pieces [][]byte
	for r.err == nil {
		if _, r.err = r.stream.Peek(1); r.err != nil {
			break
		}
		// What is buffered can be peeked at and discarded without fail.
		data, _ := r.stream.Peek(r.stream.Buffered())
		end := bytes.IndexAny(data, "\r\n")
		restOfCRLF := r.afterCR && data[0] == '\n'
		r.afterCR = end >= 0 && data[end] == '\r'
		if end < 0 {
			pieces = append(pieces, bytes.Clone(data))
			_, _ = r.stream.Discard(len(data))
			continue
		}
		line := bytes.Join(append(pieces, data[:end]), nil)
		if _, _ = r.stream.Discard(end + 1); !restOfCRLF {
			return line
		}
	}
	return nil
}
