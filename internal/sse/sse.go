// Package sse reads server-sent events as the HTML standard defines them.
//
//	var p sse.Parser
//	for _, event := range p.Feed(chunk) { ... }
package sse

import (
	"bytes"
	"strings"
)

const byteOrderMark = "\ufeff"

// Event is one event of a stream. Unlike a browser, the parser also reports events without data,
// since their id and retry fields matter to resumption.
type Event struct {
	Name  string
	Data  string
	ID    string
	Retry string
}

// IsMessage reports whether the event has the default type, which is the one that carries MCP's messages.
func (e Event) IsMessage() bool { return e.Name == "" || e.Name == "message" }

// Encode returns the event in the plainest form, which every reader takes.
func (e Event) Encode() string {
	var text strings.Builder
	for _, field := range [][2]string{{"event", e.Name}, {"id", e.ID}, {"retry", e.Retry}, {"data", e.Data}} {
		if name, value := field[0], field[1]; value != "" {
			text.WriteString(name + ": " + strings.ReplaceAll(value, "\n", "\n"+name+": ") + "\n")
		}
	}
	return text.String() + "\n"
}

// Parser reads a stream in pieces of any size. The zero value is ready to use.
type Parser struct {
	line    []byte
	data    []string
	event   Event
	filled  bool // the event has a field
	afterCR bool
	begun   bool
}

// Parse returns the finished events of a whole stream.
func Parse(stream []byte) []Event { return new(Parser).Feed(stream) }

// Begins reports whether a body of unknown type begins as a stream does: with a field or a comment.
func Begins(body []byte) bool {
	name, _, _ := bytes.Cut(bytes.TrimSpace(bytes.TrimPrefix(body, []byte(byteOrderMark))), []byte(":"))
	switch string(name) {
	case "event", "data", "id", "retry", "":
		return bytes.Contains(body, []byte(":"))
	}
	return false
}

// Feed reads more of the stream and returns the events that it finishes.
func (p *Parser) Feed(chunk []byte) []Event {
	var events []Event
	for len(chunk) > 0 {
		n, event, done := p.step(chunk)
		if chunk = chunk[n:]; done {
			events = append(events, event)
		}
	}
	return events
}

// step reads to the end of one line, or of the chunk, and returns how many bytes that was.
func (p *Parser) step(chunk []byte) (n int, event Event, done bool) {
	afterCR := p.afterCR
	if p.afterCR = false; afterCR && chunk[0] == '\n' {
		return 1, Event{}, false
	}
	end := bytes.IndexAny(chunk, "\r\n")
	if end < 0 {
		p.line = append(p.line, chunk...)
		return len(chunk), Event{}, false
	}
	line, n := chunk[:end], end+1
	if len(p.line) > 0 {
		line = append(p.line, line...)
		p.line = line[:0]
	}
	if bytes.HasPrefix(chunk[end:], []byte("\r\n")) {
		n++
	} else {
		p.afterCR = chunk[end] == '\r'
	}
	event, done = p.endLine(line)
	return n, event, done
}

func (p *Parser) endLine(line []byte) (event Event, done bool) {
	if !p.begun {
		line, p.begun = bytes.TrimPrefix(line, []byte(byteOrderMark)), true
	}
	if len(line) == 0 {
		event, done = p.event, p.filled
		event.Data = strings.Join(p.data, "\n")
		clear(p.data)
		p.event, p.data, p.filled = Event{}, p.data[:0], false
		return event, done
	}
	name, value, _ := bytes.Cut(line, []byte(":"))
	value = bytes.TrimPrefix(value, []byte(" "))
	switch field := string(name); {
	case field == "event":
		p.event.Name = string(value)
	case field == "data":
		p.data = append(p.data, string(value))
	case field == "id" && bytes.IndexByte(value, 0) < 0:
		p.event.ID = string(value)
	case field == "retry" && len(bytes.Trim(value, "0123456789")) == 0:
		p.event.Retry = string(value)
	default:
		return Event{}, false
	}
	p.filled = true
	return Event{}, false
}
