package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

// Excuse is a circumstance in which breaking a rule is not the agent's fault. Each rule lists the excuses that apply to it.
type Excuse struct {
	Name string
	// Cause is one sentence, in lower case and without a full stop.
	Cause string
	Scope Scope
	// From says when it begins to hold, and when it ends. Empty means as long as its scope lasts.
	From string

	find func(*view.Run, *grants)
}

// Scope is what an excuse applies to, such as one call or the whole run.
type Scope string

// The scopes.
const (
	CallScope    Scope = "that call"
	RequestScope Scope = "that request"
	AnswerScope  Scope = "that answer and its calls"
	ToolScope    Scope = "that tool"
	SessionScope Scope = "that session"
	ServerScope  Scope = "that server"
	RunScope     Scope = "the run"
)

// Excuses returns the table of excuses.
func Excuses() []*Excuse {
	return slices.Concat(faultExcuses, limitExcuses, callExcuses, toolExcuses, wireExcuses, userExcuses)
}

func with(group []*Excuse, more ...*Excuse) []*Excuse { return slices.Concat(group, more) }

// Excused is the first use of an excuse by a rule.
type Excused struct {
	Excuse *Excuse
	// Exchange shows the cause; nil if the run input does.
	Exchange *sim.Exchange
	// Lowered says that the breach stands, as a should.
	Lowered bool
}

// Reason names the excuse and its cause.
func (e Excused) Reason() string {
	reason := e.Excuse.Name + ": " + e.Excuse.Cause
	if e.Exchange != nil {
		reason += fmt.Sprintf(" (exchange %d)", e.Exchange.N)
	}
	if e.Lowered {
		reason += "; so it is a should"
	}
	return reason
}

// A subject is what an excuse is granted for: a *view.ModelCall, a *sim.Exchange, a *view.Message, a *view.Session,
// or one of these.
type (
	serverName string
	toolRef    string
	theRun     struct{}
	// requirementOf stands for the login requirements that one revision introduced.
	requirementOf struct {
		login    *view.Login
		revision string
	}
)

// span is a stretch of a run, with both ends.
type span struct{ from, to sim.Moment }

var (
	endOfRun = sim.Moment{Seq: math.MaxInt}
	always   = span{to: endOfRun}
)

func since(at sim.Moment) span { return span{at, endOfRun} }

func (s span) overlaps(other span) bool { return !s.to.Before(other.from) && !other.to.Before(s.from) }

// grant is one occurrence of a cause.
type grant struct {
	span
	shownBy *sim.Exchange
}

// grants holds the occurrences of one cause in a run.
type grants struct {
	bySubject map[any][]grant
	// all is in the order in which they were found.
	all []grant
}

// give grants the excuse to a subject for as long as that lasts.
func (g *grants) give(subject any, shownBy *sim.Exchange) { g.giveFor(always, subject, shownBy) }

func (g *grants) giveFor(s span, subject any, shownBy *sim.Exchange) {
	g.bySubject[subject] = append(g.bySubject[subject], grant{s, shownBy})
	g.all = append(g.all, grant{s, shownBy})
}

// occasion is what a check is judging: the things that it concerns, and when the agent had to act.
type occasion struct {
	span
	subjects []any
	// anything says that an excuse for any subject applies.
	anything bool
}

// concerns reports whether a grant overlaps the occasion in time. A grant with no span of its own lasts only for the turn
// in which its cause appeared.
func (o occasion) concerns(g grant) bool {
	return g.overlaps(o.span) && (g.span != always || g.shownBy == nil || !g.shownBy.Began.Before(o.from))
}

// ofCall is the occasion of a call, from the request that the model answered with it to the one with its result.
func ofCall(asked *view.ModelCall) occasion {
	o := occasion{span: since(asked.From.Began), subjects: []any{asked, asked.From.Exchange, toolRef(asked.Ref()), serverName(asked.Aim.Server), theRun{}}}
	if asked.Next != nil {
		o.to = asked.Next.Began
	}
	return o
}

// ofRequest is the occasion of a request to the model or to a server.
func ofRequest(x *sim.Exchange) occasion { return during(span{x.Began, x.Began}, x, theRun{}) }

// of is the occasion of these subjects, at any time.
func of(subjects ...any) occasion { return during(always, subjects...) }

func during(s span, subjects ...any) occasion { return occasion{span: s, subjects: subjects} }

// wholeRun is the occasion of what an agent says of the run, or the turn, as a whole.
var wholeRun = occasion{span: always, anything: true}

// ledger looks for each cause in a run once, when a rule first asks.
type ledger struct {
	run   *view.Run
	found map[*Excuse]*grants
}

func newLedger(run *view.Run) *ledger { return &ledger{run, map[*Excuse]*grants{}} }

// cover returns the first of the excuses that holds on an occasion.
func (l *ledger) cover(o occasion, excuses []*Excuse) (Excused, bool) {
	if len(o.subjects) == 0 && !o.anything {
		return Excused{}, false
	}
	for _, excuse := range excuses {
		g := l.found[excuse]
		if g == nil {
			g = &grants{bySubject: map[any][]grant{}}
			excuse.find(l.run, g)
			l.found[excuse] = g
		}
		if o.anything {
			if at := slices.IndexFunc(g.all, o.concerns); at >= 0 {
				return Excused{Excuse: excuse, Exchange: g.all[at].shownBy}, true
			}
		}
		for _, subject := range o.subjects {
			for _, granted := range g.bySubject[subject] {
				if granted.overlaps(o.span) {
					return Excused{Excuse: excuse, Exchange: granted.shownBy}, true
				}
			}
		}
	}
	return Excused{}, false
}

// forCalls returns a find function that grants an excuse for each call of the model that passes the test.
func forCalls(holds func(*view.Run, *view.ModelCall) bool) func(*view.Run, *grants) {
	return func(run *view.Run, g *grants) {
		for _, asked := range run.ModelCalls {
			if !holds(run, asked) {
				continue
			}
			shownBy := asked.From.Exchange
			if len(asked.Sent) > 0 {
				shownBy = asked.Sent[len(asked.Sent)-1].Exchange
			}
			g.give(asked, shownBy)
		}
	}
}

// forResults is forCalls for a test that also needs the server's answer.
func forResults(holds func(*view.Run, *view.ModelCall, *view.ToolCall) bool) func(*view.Run, *grants) {
	return forCalls(func(run *view.Run, asked *view.ModelCall) bool {
		call := asked.Outcome()
		return call != nil && call.Reply != nil && holds(run, asked, call)
	})
}

// forAnswers is forCalls for a test of a request to the model, or of its answer.
func forAnswers(holds func(*view.Run, *view.Inference) bool) func(*view.Run, *grants) {
	return func(run *view.Run, g *grants) {
		for _, i := range run.Inferences {
			if holds(run, i) {
				g.give(i.Exchange, i.Exchange)
			}
		}
	}
}
