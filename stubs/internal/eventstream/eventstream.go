// Package eventstream writes server-sent events in any of the ways that the HTML standard allows.
//
//	stream := eventstream.New(ctx, w, scenarios.StreamStyle{LineEnd: "crlf"})
//	stream.Event("message", "1", data)
package eventstream

import (
	"bytes"
	"context"
	"encoding/json"
	"net/http"
	"slices"
	"strconv"
	"time"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
)

// Writer writes one stream, from one goroutine at a time. It reports no errors: that the reader
// has gone shows in the request's context.
type Writer struct {
	ctx     context.Context
	w       http.ResponseWriter
	style   scenarios.StreamStyle
	lineEnd string
	begun   bool
	pauses  int
	buffer  []byte
}

// New sets the headers of an event stream on w. They leave with the first event, or on [Writer.Flush].
func New(ctx context.Context, w http.ResponseWriter, style scenarios.StreamStyle) *Writer {
	if w.Header().Get("Content-Type") == "" {
		w.Header().Set("Content-Type", "text/event-stream")
	}
	w.Header().Set("Cache-Control", "no-cache")
	lineEnd := "\n"
	switch style.LineEnd {
	case "crlf":
		lineEnd = "\r\n"
	case "cr":
		lineEnd = "\r"
	}
	return &Writer{ctx: ctx, w: w, style: style, lineEnd: lineEnd}
}

// Event writes and flushes one event. An empty name or id is left out.
func (w *Writer) Event(name, id string, data []byte) { w.send(w.encode(name, id, data)) }

// Partial writes an event that breaks off in the middle of its data.
func (w *Writer) Partial(name, id string, data []byte) {
	w.send(bytes.TrimRight(w.encode(name, id, data[:len(data)/2]), "\r\n"))
}

// Prime writes an event without data, which gives the reader an id to resume from and, unless it is zero, a time to wait first.
func (w *Writer) Prime(id string, retry time.Duration) {
	var event []byte
	if retry > 0 {
		event = w.field(event, "retry", strconv.AppendInt(nil, retry.Milliseconds(), 10))
	}
	w.send(append(event, w.encode("", id, nil)...))
}

// Flush sends the headers, if no event has.
func (w *Writer) Flush() { _ = http.NewResponseController(w.w).Flush() }

// encode returns bytes that are good until its next call.
func (w *Writer) encode(name, id string, data []byte) []byte {
	const fieldNames, keptBytes = 64, 1 << 20
	event := slices.Grow(w.buffer[:0], len(name)+len(id)+len(data)+fieldNames)
	if name != "" {
		event = w.field(event, "event", []byte(name))
	}
	if id != "" {
		event = w.field(event, "id", []byte(id))
	}
	var spread bytes.Buffer
	if w.style.Multiline && json.Indent(&spread, data, "", "") == nil {
		data = spread.Bytes()
	}
	for line := range bytes.SplitSeq(data, []byte("\n")) {
		event = w.field(event, "data", line)
	}
	event = append(event, w.lineEnd...)
	if cap(event) <= keptBytes {
		w.buffer = event
	}
	return event
}

func (w *Writer) field(event []byte, name string, value []byte) []byte {
	event = append(append(event, name...), ':')
	// A reader drops one leading space, so a value that has its own needs the optional one too.
	if !w.style.NoSpace || bytes.HasPrefix(value, []byte(" ")) {
		event = append(event, ' ')
	}
	return append(append(event, value...), w.lineEnd...)
}

func (w *Writer) send(event []byte) {
	if w.style.Comments {
		event = append([]byte(": keep-alive"+w.lineEnd+w.lineEnd), event...)
	}
	w.Bytes(event)
}

// Bytes writes an event that is framed already, at the style's pace and in its pieces.
func (w *Writer) Bytes(event []byte) {
	if w.begun && !events.Sleep(w.ctx, w.style.Pace) {
		return
	}
	w.begun = true
	for len(event) > 0 {
		n := firstPiece(w.style.Split, event)
		if _, err := w.w.Write(event[:n]); err != nil {
			return
		}
		w.Flush()
		if n < len(event) && (w.style.Split == "utf8" || event[n-1] == '\r') && !w.pause() {
			return
		}
		event = event[n:]
	}
}

// pause lets the reader take what was flushed, which the network would otherwise join to the next piece.
// It reports whether the reader is still there.
func (w *Writer) pause() bool {
	const length, most = 5 * time.Millisecond, 40
	w.pauses++
	return w.pauses > most || events.Sleep(w.ctx, length)
}

// firstPiece returns how much of event goes out in the next write.
func firstPiece(split string, event []byte) int {
	const (
		fewBytes = 7
		// A huge event is split less finely until its end is near, to keep the transcript small.
		finelySplit = 4 << 10
	)
	if split != "" && len(event) > 2*finelySplit {
		return finelySplit
	}
	at := -1
	switch split {
	case "utf8":
		for i := 0; i+1 < len(event) && at < 0; i++ {
			if utf8.RuneStart(event[i]) && !utf8.RuneStart(event[i+1]) {
				at = i
			}
		}
	case "lines":
		at = bytes.IndexAny(event, "\r\n")
	case "bytes":
		return min(fewBytes, len(event))
	}
	if at < 0 {
		return len(event)
	}
	return at + 1
}
