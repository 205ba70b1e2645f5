package sse

import (
	"bytes"
	"fmt"
	"io"
	"strings"

	"github.com/mcpconform/mcpconform/internal/payload"
)

// Block is a part of a stream as it was written: an event, a line between events, or the rest of a cut stream.
// Only the first has fields. The blocks of a stream add up to it.
type Block struct {
	Event
	Raw string
}

// WithData returns the block's text with other data, changed as little as can be.
func (b Block) WithData(data string) string {
	switch before, after, found := strings.Cut(b.Raw, b.Data); {
	case data == b.Data:
		return b.Raw
	case found && !strings.Contains(after, b.Data) && !strings.Contains(data, "\n"):
		return before + data + after
	}
	b.Data = data
	return b.Encode()
}

// splitter divides a stream into blocks.
type splitter struct {
	parser Parser
	raw    []byte
}

func (s *splitter) feed(chunk []byte, visit func(Block)) {
	for len(chunk) > 0 {
		n, event, _ := s.parser.step(chunk)
		s.raw, chunk = append(s.raw, chunk[:n]...), chunk[n:]
		if s.parser.isBetweenBlocks() {
			s.flush(event, visit)
		}
	}
}

func (s *splitter) flush(event Event, visit func(Block)) {
	if len(s.raw) > 0 {
		visit(Block{event, string(s.raw)})
		s.raw = s.raw[:0]
	}
}

// Split divides a whole stream into blocks.
func Split(stream string) (blocks []Block) {
	var parser Parser
	data, start := payload.FromText(stream).Bytes(), 0
	for at := 0; at < len(data); {
		n, event, _ := parser.step(data[at:])
		if at += n; parser.isBetweenBlocks() || at == len(data) {
			blocks, start = append(blocks, Block{event, stream[start:at]}), at
		}
	}
	return blocks
}

func (p *Parser) isBetweenBlocks() bool { return !p.filled && len(p.line) == 0 }

// Rewrite returns the stream with what change gives for each block, as soon as that is whole.
// An event of over limit bytes is an error.
func Rewrite(stream io.ReadCloser, limit int, change func(Block) string) io.ReadCloser {
	return &rewriter{ReadCloser: stream, limit: limit, change: change}
}

type rewriter struct {
	io.ReadCloser
	limit    int
	change   func(Block) string
	splitter splitter
	ready    bytes.Buffer
	err      error
}

func (r *rewriter) Read(p []byte) (int, error) {
	pass := func(b Block) { r.ready.WriteString(r.change(b)) }
	for r.ready.Len() == 0 && len(p) > 0 {
		if r.err != nil {
			return 0, r.err
		}
		var n int
		n, r.err = r.ReadCloser.Read(p)
		if r.splitter.feed(p[:n], pass); len(r.splitter.raw) > r.limit {
			r.err = fmt.Errorf("an event of the stream is over %d bytes", r.limit)
		} else if r.err != nil {
			r.splitter.flush(Event{}, pass)
		}
	}
	return r.ready.Read(p)
}
