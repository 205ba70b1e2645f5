package batchstore

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"time"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
)

const (
	maxEntries   = 10_000
	maxUndoSteps = 100
)

// Instructions is the store's contract, for the model.
const Instructions = "A store of texts by key. Each change is one undo step. run_batch runs 1 to 64 calls of list, get, create, " +
	"update and remove in order, each seeing those before it, and lands them at once as one undo step. If a call is refused, " +
	"onRefusal stop applies nothing, and skip reports it and applies the rest. An unknown tool, invalid input or a nested " +
	"batch rejects the whole batch."

var errCancelled = errors.New("cancelled; nothing was applied")

// Store is the state that the server's sessions share.
type Store struct {
	spec     *scenarios.Batch
	progress func(ctx context.Context, done, total int)
	life     context.Context
	close    context.CancelFunc

	// writer is held through a whole change, pauses included, so that nothing changes under a batch.
	writer queue
	// loop is held by whatever the store is doing, and guards the rest.
	loop queue
	// entries is replaced and never changed, so that an undo step is the map before.
	entries  map[string]string
	earlier  []map[string]string
	leaseEnd time.Time
}

// New returns a store that holds the spec's entries. It calls progress in each pause of a batch.
func New(spec *scenarios.Batch, progress func(ctx context.Context, done, total int)) *Store {
	s := &Store{spec: spec, progress: progress, writer: make(queue, 1), loop: make(queue, 1), entries: spec.Entries}
	s.life, s.close = context.WithCancel(context.Background())
	if spec.Lease > 0 {
		s.leaseEnd = time.Now().Add(spec.Lease)
		go s.renewLease()
	}
	return s
}

// Close stops the lease's timer and cuts work short.
func (s *Store) Close() { s.close() }

// Ping returns when the store is free to answer.
func (s *Store) Ping(ctx context.Context) {
	if s.loop.enter(ctx) {
		s.loop.leave()
	}
}

// queue lets one goroutine in at a time, in the order of arrival. Waiting in it lets the clock of testing/synctest advance.
type queue chan struct{}

// enter reports false if ctx ended first.
func (q queue) enter(ctx context.Context) bool {
	if ctx.Err() != nil {
		return false
	}
	select {
	case q <- struct{}{}:
		return true
	case <-ctx.Done():
		return false
	}
}

func (q queue) leave() { <-q }

// read runs look on the loop.
func (s *Store) read(ctx context.Context, look func() (any, error)) (any, error) {
	if !s.loop.enter(ctx) {
		return nil, errCancelled
	}
	defer s.loop.leave()
	return look()
}

// write runs change on the loop, when no batch is under way.
func (s *Store) write(ctx context.Context, change func() (any, error)) (any, error) {
	if !s.writer.enter(ctx) {
		return nil, errCancelled
	}
	defer s.writer.leave()
	return s.read(ctx, func() (any, error) {
		if s.leaseState() == leaseLapsed {
			return nil, fmt.Errorf("the store's lease of %s has lapsed; call take_lease, then try again", s.spec.Lease)
		}
		return change()
	})
}

// work takes the time of one call. A cancellation cannot be seen meanwhile.
func (s *Store) work() { events.Sleep(s.life, s.spec.Work) }

func (s *Store) draft() map[string]string {
	draft := make(map[string]string, len(s.entries))
	maps.Copy(draft, s.entries)
	return draft
}

// land makes a draft the store's entries, as one undo step if it differs from them.
func (s *Store) land(draft map[string]string) {
	if maps.Equal(draft, s.entries) {
		return
	}
	if s.earlier = append(s.earlier, s.entries); len(s.earlier) > maxUndoSteps {
		s.earlier[0], s.earlier = nil, s.earlier[1:]
	}
	s.entries = draft
}

func (s *Store) undo() (any, error) {
	last := len(s.earlier) - 1
	if last < 0 {
		return nil, errors.New("there is nothing to undo")
	}
	s.entries, s.earlier = s.earlier[last], s.earlier[:last]
	return s.status()
}

func (s *Store) status() (any, error) {
	return struct {
		Lease     string `json:"lease,omitempty"`
		Entries   int    `json:"entries"`
		UndoSteps int    `json:"undoSteps"`
	}{s.leaseState(), len(s.entries), len(s.earlier)}, nil
}
