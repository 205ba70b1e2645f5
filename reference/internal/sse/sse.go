// Package sse reads server-sent events, as the HTML standard defines them.
//
//	events := sse.NewReader(response.Body)
//	event, err := events.Next()
package sse

import (
	"bufio"
	"bytes"
	"io"
	"math"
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

	lines   *bufio.Scanner
	afterCR bool
	scanned int // bytes of the unfinished line that hold no line end
}

// NewReader reads stream, whose lines may be of any length.
func NewReader(stream io.Reader) *Reader {
	r := &Reader{lines: bufio.NewScanner(stream)}
	r.lines.Buffer(nil, math.MaxInt)
	r.lines.Split(r.splitLine)
	return r
}

// Next returns io.EOF at a clean end. An event that the end cuts short is dropped.
func (r *Reader) Next() (Event, error) {
	var event Event
	for started := false; r.lines.Scan(); {
		line := bytes.TrimPrefix(r.lines.Bytes(), []byte("\ufeff"))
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
			if event.Data != nil {
				event.Data = append(event.Data, '\n')
			} else {
				event.Data = []byte{}
			}
			event.Data = append(event.Data, value...)
		case "":
			continue
		default:
			r.Stray = append(r.Stray, line...)
			continue
		}
		started = true
	}
	if err := r.lines.Err(); err != nil {
		return Event{}, err
	}
	return Event{}, io.EOF
}

// splitLine ends a line at LF, CRLF or CR. It never waits to see whether an LF follows a CR.
func (r *Reader) splitLine(data []byte, atEOF bool) (advance int, line []byte, err error) {
	start := 0
	if r.afterCR && bytes.HasPrefix(data, []byte("\n")) {
		start = 1
	}
	from := max(start, r.scanned)
	end := bytes.IndexAny(data[from:], "\r\n")
	if end < 0 {
		// At the end the scanner drops the unfinished line, and a further Next starts on no data.
		if r.scanned = len(data); atEOF {
			r.scanned = 0
		}
		return 0, nil, nil
	}
	end += from
	r.scanned, r.afterCR = 0, data[end] == '\r'
	return end + 1, data[start:end], nil
}
