// Package traffic records what an agent and the stubs say to each other.
//
//	recorder := traffic.NewRecorder()
//	server := &http.Server{Handler: recorder.Handler(sim.MCP, "calc", stub)}
//	// ... let the agent run ...
//	transcript := recorder.Transcript()
package traffic

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/sim"
)

// The limits of one run. They are far above what an agent at work needs.
const (
	// MaxExchanges is the most requests in one run.
	MaxExchanges = 20_000
	// maxLoginExchanges is the most that belong to logins. Each login adds secrets, which are looked for in all the traffic.
	maxLoginExchanges = 1000
	// maxKeptBytes is the most traffic that is not a repeat, answers included.
	maxKeptBytes = 256 << 20
)

var (
	errTooMany       = fmt.Errorf("more than %d requests", MaxExchanges)
	errTooManyLogins = fmt.Errorf("more than %d requests to log in", maxLoginExchanges)
	errKeptTooMuch   = fmt.Errorf("more than %d MiB of distinct traffic", maxKeptBytes>>20)
)

// Recorder builds a transcript as a run goes on. A nil Recorder records nothing.
type Recorder struct {
	start   time.Time
	first   chan struct{}
	overrun chan struct{}

	mu         sync.Mutex
	seq        int
	exchanges  []*sim.Exchange
	ofLogins   int
	excess     string
	bodies     payload.Sharer
	sent, kept int64
	// modelChanges counts what was recorded of the model's side.
	modelChanges int
}

// NewRecorder returns a recorder whose time starts now.
func NewRecorder() *Recorder {
	return &Recorder{start: time.Now(), first: make(chan struct{}), overrun: make(chan struct{})}
}

// First is closed when the first request comes.
func (r *Recorder) First() <-chan struct{} {
	if r == nil {
		return nil
	}
	return r.first
}

// Overrun is closed when the run passes a limit; [Recorder.Excess] then says which.
func (r *Recorder) Overrun() <-chan struct{} {
	if r == nil {
		return nil
	}
	return r.overrun
}

// Excess names the limit that the run passed, if any.
func (r *Recorder) Excess() string {
	if r == nil {
		return ""
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.excess
}

func (r *Recorder) exceed(limit string) {
	if r == nil {
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.excess == "" {
		r.excess = limit
		close(r.overrun)
	}
}

// Now returns a new moment, later than all before it.
func (r *Recorder) Now() sim.Moment {
	if r == nil {
		return sim.Moment{}
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.tick()
}

func (r *Recorder) tick() sim.Moment {
	r.seq++
	return sim.Moment{Seq: r.seq, Time: time.Since(r.start)}
}

// Begin records a request that has arrived whole. It returns nil past the limits of a run.
func (r *Recorder) Begin(side sim.Side, peer string, request sim.Request) *Entry {
	if r == nil {
		return nil
	}
	r.mu.Lock()
	if err := r.admit(side, &request); err != nil {
		r.mu.Unlock()
		r.exceed(err.Error())
		return nil
	}
	defer r.mu.Unlock()
	x := &sim.Exchange{N: len(r.exchanges) + 1, Side: side, Peer: peer, Request: request, Began: r.tick(), Ending: sim.Open}
	r.exchanges = append(r.exchanges, x)
	r.changed(x)
	if x.N == 1 {
		close(r.first)
	}
	return &Entry{recorder: r, exchange: x}
}

func (r *Recorder) admit(side sim.Side, request *sim.Request) error {
	if side == sim.Auth {
		r.ofLogins++
	}
	switch r.sent += int64(request.Body.Len()); {
	case len(r.exchanges) >= MaxExchanges:
		return errTooMany
	case r.ofLogins > maxLoginExchanges:
		return errTooManyLogins
	case r.sent > payload.MaxTotalBytes:
		return payload.ErrTooMuch
	case r.kept > maxKeptBytes:
		return errKeptTooMuch
	}
	body := r.bodies.Share(request.Body.Bytes(), 0)
	request.Body = sim.Body(body)
	r.kept += int64(body.Unshared() + len(request.URL))
	for _, values := range request.Header {
		for _, value := range values {
			r.kept += int64(len(value))
		}
	}
	return nil
}

func (r *Recorder) changed(x *sim.Exchange) {
	if x.Side == sim.Model {
		r.modelChanges++
	}
}

// ModelChanges returns a number that grows whenever anything is recorded of the model's side.
func (r *Recorder) ModelChanges() int {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.modelChanges
}

// Transcript returns a copy of the traffic so far, with an empty header.
func (r *Recorder) Transcript() *sim.Transcript {
	r.mu.Lock()
	defer r.mu.Unlock()
	t := &sim.Transcript{Exchanges: make([]*sim.Exchange, len(r.exchanges))}
	now := r.tick()
	for i, x := range r.exchanges {
		snapshot := *x
		snapshot.Response.Chunks = slices.Clip(x.Response.Chunks)
		if snapshot.Ending == sim.Open {
			snapshot.Ended = now
		}
		t.Exchanges[i] = &snapshot
	}
	return t
}

// Entry is an exchange that is being recorded. A nil Entry records nothing.
type Entry struct {
	recorder *Recorder
	exchange *sim.Exchange
}

// N returns the exchange's number.
func (e *Entry) N() int {
	if e == nil {
		return 0
	}
	return e.exchange.N
}

func (e *Entry) update(change func(*sim.Exchange)) {
	if e == nil {
		return
	}
	e.recorder.mu.Lock()
	defer e.recorder.mu.Unlock()
	change(e.exchange)
	e.recorder.changed(e.exchange)
}

// Annotate changes the exchange's note, also after it has ended.
func (e *Entry) Annotate(change func(*sim.Note)) { e.update(func(x *sim.Exchange) { change(&x.Note) }) }

// SetParent says whose stream carries the answers to this exchange.
func (e *Entry) SetParent(parent *Entry) { e.update(func(x *sim.Exchange) { x.Parent = parent.N() }) }

// Respond records the start of the answer.
func (e *Entry) Respond(status int, header http.Header) {
	e.update(func(x *sim.Exchange) { x.Response.Status, x.Response.Header = status, header.Clone() })
}

// Write records a chunk of the answer. Call it before the bytes leave, so that
// whatever the agent does about them comes later in the transcript.
func (e *Entry) Write(data []byte) {
	e.update(func(x *sim.Exchange) {
		e.recorder.kept += int64(len(data))
		x.Response.Chunks = append(x.Response.Chunks, sim.Chunk{At: e.recorder.tick(), Data: sim.NewBody(bytes.Clone(data))})
	})
}

// End records how the exchange ended. Only the first call counts.
func (e *Entry) End(how sim.Ending) {
	e.update(func(x *sim.Exchange) {
		if x.Ending == sim.Open {
			x.Ending, x.Ended = how, e.recorder.tick()
		}
	})
}
