package cassette

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// store puts each finished exchange on disk.
type store struct {
	secrets *secrets
	log     io.Writer
	start   time.Time
	// latest is the last time given out, and processes the last process number.
	latest, processes atomic.Int64

	mu     sync.Mutex
	tape   *tape.Tape
	writer *tape.Writer
	// old counts the entries that the file had.
	old    int
	open   map[*capture]bool
	err    error
	closed bool
}

func newStore(c *Cassette) (*store, error) {
	writer, err := tape.NewWriter(c.path)
	if err != nil {
		return nil, err
	}
	s := &store{
		secrets: c.secrets, log: c.options.Log, writer: writer, old: len(c.recorded), open: map[*capture]bool{},
		tape: &tape.Tape{Upstream: c.secrets.url(c.options.Upstream), End: tape.Interrupted},
	}
	for _, server := range c.options.Servers {
		s.tape.Servers = append(s.tape.Servers, tape.Server{Name: server.Name, URL: c.secrets.url(server.URL)})
	}
	for _, e := range c.recorded {
		s.tape.Entries, s.tape.End = append(s.tape.Entries, c.secrets.redacted(e)), tape.Extended
		s.latest.Store(max(s.latest.Load(), int64(e.Ended)))
		s.processes.Store(max(s.processes.Load(), int64(e.Process)))
	}
	s.start = time.Now().Add(-time.Duration(s.latest.Load()))
	return s, nil
}

// now never gives the same time twice, so that times alone keep the order of events.
func (s *store) now() time.Duration {
	for {
		latest := s.latest.Load()
		now := max(time.Since(s.start).Round(time.Microsecond), time.Duration(latest)+time.Microsecond)
		if s.latest.CompareAndSwap(latest, int64(now)) {
			return now
		}
	}
}

func (s *store) begin(c *capture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.open[c] = true
}

// finish saves an exchange, unless that has been done.
func (s *store) finish(c *capture, ending sim.Ending) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open[c] {
		delete(s.open, c)
		s.keep(c.snapshot(ending))
		s.save()
	}
}

func (s *store) drop(c *capture) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.open, c)
}

// event saves an event of a stdio server.
func (s *store) event(e tape.Entry) {
	s.mu.Lock()
	defer s.mu.Unlock()
	now := s.now()
	e.Began, e.Answered, e.Ended, e.Ending = now, now, now, sim.Complete
	s.keep(&e, nil)
	s.save()
}

func (s *store) abort(err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fail(err)
}

// refresh saves what an open stream has carried so far.
func (s *store) refresh() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.save()
}

func (s *store) keep(e *tape.Entry, err error) {
	if s.fail(err); s.err == nil && !s.closed {
		s.tape.Entries = append(s.tape.Entries, s.secrets.redacted(e))
	}
}

// fail stops the recording and lets the traffic go on, since the agent's run is paid for.
func (s *store) fail(err error) {
	if err != nil && s.err == nil {
		s.err = fmt.Errorf("the recording stopped early: %w", err)
		fmt.Fprintln(s.log, s.err)
	}
}

func (s *store) save() {
	if s.err != nil || s.closed || len(s.tape.Entries) == s.old {
		return
	}
	// A GET stream may last all through the run, and carry the answers of exchanges that have finished.
	var streams []*tape.Entry
	for _, c := range s.inOrder() {
		if c.lasting.Load() {
			if e, err := c.snapshot(sim.Open); err == nil {
				streams = append(streams, s.secrets.redacted(e))
			}
		}
	}
	if s.secrets.sweep(s.tape.Entries) {
		s.writer.Forget()
	}
	s.fail(s.writer.Save(s.tape, streams))
}

func (s *store) inOrder() []*capture {
	return slices.SortedFunc(maps.Keys(s.open), func(a, b *capture) int { return cmp.Compare(a.began, b.began) })
}

// close writes the cassette in its final order, and returns how many requests were added to it.
func (s *store) close(end tape.End) (added int, err error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, c := range s.inOrder() {
		s.keep(c.snapshot(sim.Open))
	}
	clear(s.open)
	s.writer.Forget()
	if s.old == 0 {
		s.tape.End = end
	}
	s.tape.Sort()
	s.save()
	s.closed = true
	for _, e := range s.tape.Entries[s.old:] {
		if e.IsRequest() {
			added++
		}
	}
	return added, s.err
}
