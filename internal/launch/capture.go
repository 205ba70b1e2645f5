package launch

import (
	"bytes"
	"context"
	"fmt"
	"strings"
	"sync"
)

const (
	// maxOutput is how much an agent may write to each of stdout and stderr. A result may hold a whole conversation.
	maxOutput = 32 << 20
	// keptTail is how much of stderr, and of a flood, is reported.
	keptTail = 16 << 10
)

// capture keeps the end of a stream, and stops the agent when the stream passes maxOutput.
type capture struct {
	mu   *sync.Mutex
	name string
	keep int
	stop context.CancelCauseFunc
	// read, if set, is offered each line. One that it takes is dropped, with all before it.
	read func(line []byte) (taken bool)

	data []byte
	// line is where in data the unfinished line starts.
	line, total int
	closed      bool
}

func (c *capture) Write(p []byte) (int, error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.closed {
		return len(p), nil
	}
	if c.total += len(p); c.total > maxOutput {
		c.stop(c.flood())
		return len(p), nil
	}
	for piece := range bytes.Lines(p) {
		if c.data = append(c.data, piece...); piece[len(piece)-1] == '\n' {
			c.endLine()
		}
	}
	if len(c.data) > 2*c.keep {
		c.data = append(c.data[:0], c.data[len(c.data)-c.keep:]...)
	}
	return len(p), nil
}

func (c *capture) endLine() {
	if c.read != nil && c.line < len(c.data) && c.read(c.data[c.line:]) {
		c.data = c.data[:0]
	}
	c.line = len(c.data)
}

// reset forgets what has been written. The caller holds the lock.
func (c *capture) reset() { c.data, c.line, c.total = nil, 0, 0 }

// close reads a last line that has no newline, and ignores what is written later. The caller holds the lock.
func (c *capture) close() {
	c.endLine()
	c.closed = true
}

// flood returns nil if the stream kept to the limit.
func (c *capture) flood() error {
	if c.total <= maxOutput {
		return nil
	}
	return fmt.Errorf("it wrote more than %d MiB to %s", maxOutput>>20, c.name)
}

// tail returns the end of text, as valid UTF-8.
func tail(text string) string {
	return strings.Clone(strings.ToValidUTF8(text[max(0, len(text)-keptTail):], "\uFFFD"))
}
