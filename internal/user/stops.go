package user

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/sim"
)

// stop is an event at which a turn is held, for the user to interrupt it, to send the next prompt, or both.
type stop struct {
	event string
	met   bool
	// release lets the turn go on from there.
	release func()
}

// disarm keeps a stop that was not met from holding a later turn.
func (s *stop) disarm() {
	if !s.met {
		s.release()
	}
}

// setStops must come before the turn's prompt is sent.
func (p *player) setStops(t *turn) {
	_, event := t.script.Interruption()
	events := []string{event}
	if next := p.next(); next != nil {
		events = append(events, next.At)
	}
	for _, event := range slices.Compact(events) {
		if event == "" {
			continue
		}
		s := &stop{event: event, release: func() {}}
		t.stops = append(t.stops, s)
		if !strings.HasPrefix(event, "asked ") { // a question is held by not answering it
			met, release := p.World.Hold(event)
			s.release = release
			p.when(met, func() { p.meet(t, s) })
		}
	}
}

func (p *player) meet(t *turn, s *stop) {
	s.met = true
	p.after(beat, func() {
		if !t.open() || p.ending {
			s.release()
			return
		}
		kind, event := t.script.Interruption()
		p.session.Together(func() {
			if event == s.event {
				p.interrupt(t, sim.InterruptionKind(kind), s)
			}
			if next := p.next(); next != nil && next.At == s.event && t == p.turns[len(p.turns)-1] {
				p.promptEarly(t, s, event != s.event)
			}
		})
	})
}

func (p *player) interrupt(t *turn, kind sim.InterruptionKind, s *stop) {
	t.Interruption = &sim.Interruption{Kind: kind, Event: s.event, At: p.World.Now()}
	switch kind {
	case sim.Cancel:
		p.session.Cancel(t.User)
		p.after(p.Patience, func() {
			if t.open() {
				t.Interruption.Released = p.World.Now()
				s.release()
				p.denyOpen(t)
			}
		})
	case sim.Kill:
		p.ending = true
		p.session.Kill()
	case sim.Quit:
		p.ending = true
		p.session.End()
		p.after(beat, s.release)
	}
}

// promptEarly sends the next prompt while a turn is held. Another user gets time for a whole turn, but a service may
// make them wait their turn.
func (p *player) promptEarly(held *turn, s *stop, release bool) {
	early := p.prompt()
	early.Event = s.event
	switch {
	case !release:
	case early.User == held.User:
		p.after(beat, s.release)
	default:
		p.when(early.over, func() { p.after(early.pause(), s.release) })
		p.after(p.Patience, s.release)
	}
}

// dropStops ends the stops of a turn that is over. A call that is still held is answered after a pause, so that a loop
// which has outlived its turn shows itself. A held answer of the model stays so, or it would seem to have been given.
func (p *player) dropStops(t *turn, pause time.Duration) {
	for _, s := range t.stops {
		if s.disarm(); strings.HasPrefix(s.event, "called ") {
			p.after(pause, s.release)
		}
	}
}
