// Package player answers requests from a recording, each in constant time.
//
// Every answer is a stream of pieces. Most are due as soon as their request comes. A piece that followed
// a later request in the recording, as the answers of a stdio server do, waits for that request.
package player

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"slices"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/match"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// anyPeer is the scope of a request to loopback, whose address says nothing about who was meant.
const anyPeer = "*"

// Options says how to play.
type Options struct {
	Matcher *match.Matcher
	// Redacted returns a copy of a live request as it would be recorded.
	Redacted func(*tape.Entry) *tape.Entry
	// Pace keeps the recorded delays.
	Pace bool
}

// Player is safe for concurrent use.
type Player struct {
	Options
	playsLogins bool
	slots       []*slot
	named       bool
	// endpoints are the streams of the HTTP+SSE transport, by the address that they give for POSTs: whole, and as server and path.
	endpoints map[string]*slot
	rpcPaths  map[string]bool

	mu       sync.Mutex
	buckets  map[key]*bucket
	blanks   blanks
	sessions sessions
}

type key struct {
	scope string
	sum   [sha256.Size]byte
}

// bucket holds the recorded requests of one meaning, in order.
type bucket struct {
	key
	line
	// bySession has those of each MCP session.
	bySession map[string]*line
	text      string // kept only if it holds a redacted secret
}

type line struct {
	slots []*slot
	next  int
}

// first returns the first slot that is unused, or else the last.
func (l *line) first() *slot {
	for l.next < len(l.slots)-1 && l.slots[l.next].used {
		l.next++
	}
	return l.slots[l.next]
}

// slot is a recorded request.
type slot struct {
	*tape.Entry
	number int
	parent *slot
	scopes []string
	route  string
	// pieces are sent when the request comes, each to its own stream.
	pieces []piece

	used   bool
	live   identifiers
	queue  *queue
	sketch match.Sketch
}

// New indexes a recording.
func New(t *tape.Tape, options Options) *Player {
	p := &Player{
		Options: options, endpoints: map[string]*slot{}, rpcPaths: map[string]bool{},
		buckets: map[key]*bucket{}, blanks: newBlanks(), sessions: newSessions(),
	}
	parents, slotOf := t.Parents(), map[*tape.Entry]*slot{}
	met, loginFailed := metChallenges(t, options.Matcher)
	p.playsLogins = loginFailed
	for i, e := range t.Entries {
		s := &slot{Entry: e, number: i + 1, parent: slotOf[parents[e]], queue: newQueue()}
		slotOf[e], p.slots, p.named = s, append(p.slots, s), p.named || e.Server != ""
		if endpoint := e.Endpoint(); endpoint != nil {
			p.endpoints[e.Server+endpoint.RequestURI()], p.endpoints[endpoint.String()] = s, s
		}
		if e.Process == 0 && tape.RPC(e.Request.Body) != nil {
			p.rpcPaths[parseURL(e.URL).Path] = true
		}
		if s.used = met[e]; s.IsRequest() && !met[e] {
			p.index(s)
		}
	}
	cutPieces(slices.DeleteFunc(slices.Clone(p.slots), func(s *slot) bool { return met[s.Entry] }))
	return p
}

func (s *slot) childScope() string { return fmt.Sprint("inside ", s.number) }

func portScope(e *tape.Entry) string { return "at " + parseURL(e.URL).Host }

func (p *Player) index(s *slot) {
	p.blanks.note(s.Response.Body)
	switch {
	case s.parent != nil:
		s.scopes = []string{s.parent.childScope()}
	case s.Server != "":
		s.scopes = []string{anyPeer, "host " + parseURL(s.URL).Hostname(), "server " + s.Server}
	default:
		s.scopes = []string{anyPeer, "host " + parseURL(s.URL).Hostname()}
	}
	if s.parent == nil {
		s.scopes = append(s.scopes, portScope(s.Entry))
	}
	meaning := p.meaningOf(s.Entry)
	text := meaning.Text()
	s.route = meaning.Route
	sum := sha256.Sum256([]byte(text))
	for _, scope := range s.scopes {
		b := p.buckets[key{scope, sum}]
		if b == nil {
			b = &bucket{key: key{scope, sum}}
			p.buckets[key{scope, sum}] = b
			p.blanks.add(scope, text, b)
		}
		b.add(s)
	}
}

func parseURL(address string) *url.URL {
	if u, err := url.Parse(address); err == nil {
		return u
	}
	return &url.URL{}
}

// streamOf returns the stream of the HTTP+SSE transport that a request is posted for, or nil.
func (p *Player) streamOf(live *tape.Entry) *slot {
	return cmp.Or(p.endpoints[live.URL], p.endpoints[live.Server+parseURL(live.URL).RequestURI()])
}

func (p *Player) scopeOf(live *tape.Entry, process *Playback) string {
	u := parseURL(live.URL)
	switch stream := p.streamOf(live); {
	case process != nil:
		return process.slot.childScope()
	case stream != nil && live.Method == http.MethodPost:
		return stream.childScope()
	case live.Server != "" && (p.named || live.Method == sim.MethodSpawn):
		return "server " + live.Server
	case u.Hostname() == "localhost" || net.ParseIP(u.Hostname()).IsLoopback():
		return anyPeer
	}
	return "host " + u.Hostname()
}

// Play returns the recorded answer to a request, or nil. A line for a stdio server comes with the playback of its process.
func (p *Player) Play(live *tape.Entry, process *Playback) *Playback {
	scope := p.scopeOf(live, process)
	exact := func(text string) *Playback {
		sum := sha256.Sum256([]byte(text))
		p.mu.Lock()
		defer p.mu.Unlock()
		// Where a port has stayed the same, it tells apart servers that are sent the same.
		if b := p.buckets[key{portScope(live), sum}]; b != nil && scope == anyPeer {
			return p.take(b, live)
		}
		return p.take(p.buckets[key{scope, sum}], live)
	}
	raw := p.meaningOf(live).Text()
	if playback := exact(raw); playback != nil {
		return playback
	}
	redacted := p.Redacted(live)
	if redacted.Request.Omitted {
		return nil
	}
	text := p.meaningOf(redacted).Text()
	if playback := exact(text); playback != nil {
		return playback
	}
	return p.playRedacted(scope, text, raw, live)
}

func (p *Player) take(b *bucket, live *tape.Entry) *Playback {
	if b == nil {
		return nil
	}
	s := p.sessions.choose(b, sessionOf(live))
	if s == nil {
		return nil
	}
	if s.Response.Omitted {
		s.used = true
		return nil
	}
	again := s.used
	if again {
		if !repeatable(s.Entry) {
			return nil
		}
		s.queue = newQueue()
	}
	s.used, s.live = true, mapIdentifiers(s.Request.Body, live.Request.Body)
	var start time.Time
	if p.Pace {
		start = time.Now()
	}
	for _, piece := range s.pieces {
		if !again || piece.stream == s || piece.owner == s {
			piece.stream.queue.push(piece.release(start, s.Began))
		}
	}
	return &Playback{Entry: s.Entry, slot: s, queue: s.queue, start: start, Again: again}
}

// Unused calls visit for each recorded request that never came, with its place in the recording, from 1.
func (p *Player) Unused(visit func(number int, e *tape.Entry)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, s := range p.slots {
		if !s.used && s.IsRequest() && !p.Optional(s.Entry) && !s.IsLogin() {
			visit(s.number, s.Entry)
		}
	}
}

// Nearest returns the place of the recorded request that is most like a missed one, and how the two differ.
// The place is 0 if nothing was recorded for that peer; the diff is empty if that request was played already.
func (p *Player) Nearest(live *tape.Entry, process *Playback) (number int, diff string) {
	scope, meaning := p.scopeOf(live, process), p.meaningOf(p.Redacted(live))
	sketch := meaning.Sketch()
	p.mu.Lock()
	defer p.mu.Unlock()
	var best *slot
	var bestRank []int
	for _, s := range p.slots {
		if !slices.Contains(s.scopes, scope) {
			continue
		}
		if s.sketch == nil {
			s.sketch = p.meaningOf(s.Entry).Sketch()
		}
		// A request that is still to come is the likelier one to have changed.
		distance := s.sketch.Distance(sketch)
		rank := []int{min(distance, 1), count(s.route != meaning.Route), count(s.used), distance}
		if best == nil || slices.Compare(rank, bestRank) < 0 {
			best, bestRank = s, rank
		}
	}
	if best == nil {
		return 0, ""
	}
	return best.number, match.Diff(p.meaningOf(p.Redacted(best.Entry)), meaning)
}

func count(condition bool) int {
	if condition {
		return 1
	}
	return 0
}
