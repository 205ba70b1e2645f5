// Package events lets one stub hold an answer until something has happened at another.
//
//	bus := events.New()
//	go bus.Fire("called calc/add")
//	bus.Await(ctx, []string{"called calc/add"})
package events

import (
	"context"
	"sync"
	"time"
)

// Patience is how long a stub waits for something that a right agent may never do.
const Patience = 2 * time.Second

// Bus remembers the named things that have happened in a run. A nil Bus forgets them and never waits.
type Bus struct {
	mu    sync.Mutex
	gates map[string]chan struct{}
	holds map[string]*Hold
	// effects wait for events that have not happened yet.
	effects map[string][]func()
}

// New returns a bus on which nothing has happened.
func New() *Bus {
	return &Bus{gates: map[string]chan struct{}{}, holds: map[string]*Hold{}, effects: map[string][]func(){}}
}

// Fire says that the named event has happened. It may be said more than once.
func (b *Bus) Fire(name string) {
	if b == nil {
		return
	}
	gate := b.gate(name)
	b.mu.Lock()
	select {
	case <-gate:
	default:
		close(gate)
	}
	effects := b.effects[name]
	delete(b.effects, name)
	b.mu.Unlock()
	for _, effect := range effects {
		effect()
	}
}

// On has the first [Bus.Fire] of an event run effect before it returns.
func (b *Bus) On(name string, effect func()) {
	if b == nil {
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	b.effects[name] = append(b.effects[name], effect)
}

// Fired reports whether the named event has happened.
func (b *Bus) Fired(name string) bool {
	if b == nil {
		return false
	}
	select {
	case <-b.gate(name):
		return true
	default:
		return false
	}
}

// Await returns when all the named events have happened, ctx has ended or [Patience] has run out.
func (b *Bus) Await(ctx context.Context, names []string) {
	if b == nil || len(names) == 0 {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, Patience)
	defer cancel()
	for _, name := range names {
		select {
		case <-b.gate(name):
		case <-ctx.Done():
			return
		}
	}
}

func (b *Bus) gate(name string) chan struct{} {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.gates[name] == nil {
		b.gates[name] = make(chan struct{})
	}
	return b.gates[name]
}

// Sleep waits for d, and reports whether ctx is still live.
func Sleep(ctx context.Context, d time.Duration) bool {
	if d > 0 {
		timer := time.NewTimer(d)
		defer timer.Stop()
		select {
		case <-timer.C:
		case <-ctx.Done():
		}
	}
	return ctx.Err() == nil
}
