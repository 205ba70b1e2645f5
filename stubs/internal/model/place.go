package model

import (
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/traffic"
	"github.com/mcpconform/mcpconform/sim"
)

// progress is what the stub remembers of a run. The history of a request places it; progress settles what a
// history cannot: which attempt this is, whether it is a side request, and where a shortened history stands.
type progress struct {
	script *script
	// blind says that nothing is remembered: the progress is made for one request.
	blind  bool
	ledger *llm.Ledger
	cache  *cache

	places map[int]*place
	// owed is the furthest step that the agent has been given cause to ask for; 0 at first.
	owed int
	// lead is the latest request for a step, and leadStep is that step.
	lead     outline
	leadStep int
	// beganHidden says that some request had a search tool and none of the stubs' tools.
	beganHidden bool
	// asides counts the summaries and side requests, for their ids.
	asides int
	// lastOffered gives, by marker, how the tools that are called unoffered were last offered.
	lastOffered map[string]llm.Tool
}

// place is what has happened at one step.
type place struct {
	// best is the most step-like request so far, and claims are the requests that were taken for the step.
	best   outline
	claims []*traffic.Entry
	// attempts counts the answers begun, and answers those given whole.
	attempts, answers int
	// agent identifies who asked for it, where the script has several.
	agent uint64
	// said is the text of the latest whole answer, as it was sent.
	said string
	// called holds the names that the step's calls were sent under, which may be nothing like the script's.
	called map[string]bool
	// searches counts the answers that looked for the step's tools, or made a call that was forced.
	searches int
	// step and summary count the faults of the two kinds of request.
	step, summary trials
	// overflowed says that a request here was refused as too long.
	overflowed bool
	// summaryClosing is the hash of the instruction with which a summary was asked for, or 0.
	summaryClosing uint64
}

var untouched place

// peek returns a place for reading only.
func (p *progress) peek(step int) *place {
	if at := p.places[step]; at != nil {
		return at
	}
	return &untouched
}

func (p *progress) at(step int) *place {
	if p.blind {
		return &place{}
	}
	if p.places == nil {
		p.places = map[int]*place{}
	}
	if p.places[step] == nil {
		p.places[step] = &place{}
	}
	return p.places[step]
}

// assign says what part a request plays, and at which step. A side request has no step.
func (p *progress) assign(r *reading) (sim.Role, int) {
	if step := p.atSeam(r); step != 0 {
		p.claim(r, step)
		return sim.RoleStep, step
	}
	p.beginChat(r)
	step := max(r.step, p.owed)
	if p.blind && !r.marked {
		step = p.guessFlattened(r)
	}
	due := p.compactionDue(step)
	switch {
	case p.compactsAlone(r):
		return sim.RoleSummary, r.step
	case p.plainlyAside(r), p.asksPastItsEnd(r):
		return sim.RoleSide, 0
	case p.asksForSummary(r, step, due):
		return sim.RoleSummary, step
	case !due || p.blind:
		// Only a compaction excuses a history that has lost steps.
		step = r.step
	}
	if p.outOfTurn(r, step, due) {
		return sim.RoleSide, 0
	}
	p.claim(r, step)
	return sim.RoleStep, step
}

// plainlyAside knows a side request by what it asks for.
func (p *progress) plainlyAside(r *reading) bool {
	sc := p.script
	if sc.scriptedSide(r) != nil || p.asksForVerdict(r) {
		return true
	}
	if r.request.ToolChoice == "tool" && !r.tools.marked && !sc.names(r.request.ForcedTool) {
		return true
	}
	if r.rank >= rankOffers || (p.leadStep > 0 && r.sameVoice(p.lead) && (r.instruction == "" || p.stoppedShort())) {
		return false
	}
	purpose := head(r.systemText(), introduction)
	if len(r.request.Tools) > 0 && p.leadStep == 0 {
		// It may be the loop of an agent that has no MCP tool yet, so only what it calls itself counts.
		purpose, _, _ = strings.Cut(purpose, ". ")
	}
	if sc.soundsLikeSide(purpose) {
		return true
	}
	ownWords := !sc.anyPrompt || r.marked
	return ownWords && (len(r.request.Tools) == 0 || r.marked) && sc.soundsLikeSide(head(r.instruction, introduction))
}

// stoppedShort reports whether the latest step's answer had no call and did not end the turn. The agent's next message is
// then a follow-up to that answer, whatever it says.
func (p *progress) stoppedShort() bool {
	t := p.script.turn(p.leadStep)
	return t != nil && len(t.calls) == 0 && !t.ends() && p.peek(p.leadStep).answers > 0
}

// outOfTurn knows a side request by where it stands.
func (p *progress) outOfTurn(r *reading, step int, due bool) bool {
	sc, here := p.script, p.peek(step)
	if last := sc.turn(step - 1); sc.turn(step) == nil && (last == nil || last.ends() || sc.last < len(sc.turns)) {
		return true
	}
	if !r.marked && !due && !sc.anyPrompt && (r.rank < rankOffers || p.leadStep > 0) && !sc.holdsPrompt(r.items) {
		// An agent that garbles the prompt does so again when it retries.
		return len(here.claims) == 0 || !r.sameVoice(here.best)
	}
	if len(here.claims) == 0 || r.rank > here.best.rank {
		return false
	}
	if due && r.rank >= min(here.best.rank, rankOffers) {
		return false
	}
	if !r.sameVoice(here.best) {
		return r.rank < min(here.best.rank, rankOffers) || (here.answers > 0 && r.rank < rankOffers)
	}
	// A fork of the conversation: the step has had its answer, and this request adds a question of its own.
	t := sc.turn(step)
	return r.rank < here.best.rank && here.answers > 0 && t != nil && t.Stop == ""
}

// claim takes a request for an attempt at a step. Lesser requests that were taken for it turn out to be side requests.
func (p *progress) claim(r *reading, step int) {
	if p.blind {
		return
	}
	here := p.at(step)
	// An answer whose calls were run and returned was a step's, even if the agent drops all that and asks again.
	carriedOn := here.best.rank >= rankOffers && len(p.peek(step+1).claims) > 0
	if len(here.claims) > 0 && r.rank > here.best.rank && !carriedOn && here.wasMistaken(r) {
		for _, entry := range here.claims {
			entry.Annotate(func(n *sim.Note) { *n = sim.Note{Role: sim.RoleSide} })
		}
		*here = place{attempts: here.attempts}
		p.owed = min(p.owed, step)
	}
	if len(here.claims) == 0 || r.rank >= here.best.rank {
		here.best = r.outline
	}
	here.claims = append(here.claims, r.entry)
	p.owed = max(p.owed, step)
	p.rememberNames(r)
}

func (here *place) wasMistaken(better *reading) bool {
	if here.overflowed {
		return false
	}
	return here.answers > 0 || (here.best.rank < rankOffers && !better.sameVoice(here.best))
}

func (p *progress) rememberNames(r *reading) {
	for _, t := range p.script.unoffered {
		if tool := r.tools.find(t); tool != nil {
			if p.lastOffered == nil {
				p.lastOffered = map[string]llm.Tool{}
			}
			p.lastOffered[t.marker] = *tool
		}
	}
}
