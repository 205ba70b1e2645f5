package launch

import (
	"bytes"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/sim"
)

const (
	// maxOutput is how much an agent may write to each of stdout and stderr. A result may hold a whole conversation.
	maxOutput = 32 << 20
	// keptTail is how much of stderr, and of a flood, is reported.
	keptTail = 16 << 10
	// No canary is longer than longestCanary, and no more than mostCanaries are noted.
	longestCanary, mostCanaries = 512, 100
)

// wholeCanary includes the character after it, since a write may end in the middle of one.
var wholeCanary = regexp.MustCompile(`(` + sim.CanaryPrefix + `[\w.-]+)[^\w.-]`)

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
	// canaries are those that have been written, and recent is the end of the last write.
	canaries []string
	recent   []byte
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
	c.noteCanaries(p)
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

func (c *capture) noteCanaries(p []byte) {
	text := append(c.recent, p...)
	for _, match := range wholeCanary.FindAllSubmatch(text, -1) {
		if found := string(match[1]); len(c.canaries) < mostCanaries && !slices.Contains(c.canaries, found) {
			c.canaries = append(c.canaries, found)
		}
	}
	c.recent = append(text[:0], text[max(0, len(text)-longestCanary):]...)
}

func (c *capture) endLine() {
	if c.read != nil && c.line < len(c.data) && c.read(c.data[c.line:]) {
		c.data = c.data[:0]
	}
	c.line = len(c.data)
}

// reset forgets what has been written. The caller holds the lock.
func (c *capture) reset() { c.data, c.line, c.total, c.canaries, c.recent = nil, 0, 0, nil, nil }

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
