package rules

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// Answer is what a rule says of a run.
type Answer string

// The answers.
const (
	Held         Answer = "held"
	Broken       Answer = "broken"
	NotExercised Answer = "not exercised"
	Unknown      Answer = "unknown" // its evidence was not captured
)

// Outcome is the result of checking one rule on a run.
type Outcome struct {
	Rule   *Rule
	Answer Answer
	// Breach is the first breach of the highest level, and Repeats counts the others.
	Breach  Breach
	Repeats int
	// Others are the first few of the repeats that read differently or concern another server.
	// A baseline entry for one message must not hide them, and the judge sets each one's level separately.
	Others []Breach
	// Undecided says why the run ended too soon to tell.
	Undecided string
	// Waiting says that the agent was then waiting, as for a retry, and not working.
	Waiting bool
	// Excused are the excuses without which it would have been broken, or broken at a higher level.
	Excused []Excused
	// Overridden are the overrides without which it would have been broken.
	Overridden []Override
}

// Override sets a rule aside where a scenario expects what the rule forbids. With neither Tool nor Exchange, it does so for the whole run.
type Override struct {
	Rule string
	// Tool is server/tool.
	Tool     string
	Exchange *sim.Exchange
	// Reason names the expectation.
	Reason string
}

func (o Override) covers(t *tally, x *sim.Exchange) bool {
	return o.Rule == t.Rule.ID && (o.Exchange == nil || o.Exchange == x) && (o.Tool == "" || slices.Contains(t.occasion.subjects, any(toolRef(o.Tool))))
}

// Breach is one place at which a rule is broken.
type Breach struct {
	// Level is the rule's, or should where the rule allows for doubt.
	Level report.Level
	// Exchange shows it; nil for the run's end.
	Exchange       *sim.Exchange
	Expected, Seen string
}

func (b Breach) peer() string {
	if b.Exchange == nil {
		return ""
	}
	return b.Exchange.Peer
}

// Apply judges a run by every rule.
func Apply(run *view.Run, overrides ...Override) []Outcome {
	have, excuses := captured(run.Transcript), newLedger(run)
	outcomes := make([]Outcome, len(All()))
	for i, rule := range All() {
		outcomes[i] = Outcome{Rule: rule, Answer: Unknown}
		t := tally{Outcome: &outcomes[i], excuses: excuses, overrides: overrides}
		if have&rule.needs == rule.needs {
			t.Answer = NotExercised
			t.apply(run)
		}
	}
	return outcomes
}

// tally collects what a check finds.
type tally struct {
	*Outcome
	excuses   *ledger
	overrides []Override
	occasion  occasion
	// turn is the one that is being judged, in a conversation of several; else nil.
	turn *view.Turn
}

func (t *tally) apply(run *view.Run) {
	if !t.Rule.eachTurn {
		t.Rule.check(run, t)
		return
	}
	for _, turn := range run.Turns {
		if len(run.Turns) > 1 {
			t.turn = turn
		}
		t.Rule.check(turn.Run, t)
	}
}

// on returns a tally for checks about one occasion, such as a call. Excuses apply only to checks that are made through it.
func (t *tally) on(o occasion) *tally {
	if o.anything && t.turn != nil {
		o.from = t.turn.Played.At
		if t.turn.Exit != nil {
			o.to = t.turn.Exit.At
		}
	}
	own := *t
	own.occasion = o
	return &own
}

// covered reports whether one of the excuses holds on the occasion.
func (t *tally) covered(excuses ...*Excuse) bool {
	_, found := t.excuses.cover(t.occasion, excuses)
	return found
}

func (t *tally) use(excused Excused) {
	if !slices.ContainsFunc(t.Excused, func(e Excused) bool { return e.Excuse == excused.Excuse }) {
		t.Excused = append(t.Excused, excused)
	}
}

// expect records that the rule was exercised, and if ok is false that it was broken at x.
func (t *tally) expect(ok bool, x *sim.Exchange, expected, seen string, seenArgs ...any) {
	t.expectAt(t.Rule.Level, ok, x, expected, seen, seenArgs...)
}

// expectAt is expect for a rule whose level depends on the case.
func (t *tally) expectAt(level report.Level, ok bool, x *sim.Exchange, expected, seen string, seenArgs ...any) {
	if ok {
		// Where an excuse holds, the rule could not have been broken.
		if t.Answer == NotExercised && !t.covered(t.Rule.Excuses...) {
			t.Answer = Held
		}
		return
	}
	if excused, found := t.excuses.cover(t.occasion, t.Rule.Excuses); found {
		t.use(excused)
		return
	}
	if at := slices.IndexFunc(t.overrides, func(o Override) bool { return o.covers(t, x) }); at >= 0 {
		t.Overridden = append(t.Overridden, t.overrides[at])
		return
	}
	if doubt, found := t.excuses.cover(t.occasion, t.Rule.Doubts); found && level == report.Must {
		doubt.Lowered, level = true, report.Should
		t.use(doubt)
	}
	breach := Breach{level, x, expected, fmt.Sprintf(seen, seenArgs...)}
	if t.turn != nil && x == nil {
		breach.Seen = fmt.Sprintf("in turn %d, %s", t.turn.Number, breach.Seen)
		// The run's last exchange may be of another turn.
		if cut := t.turn.Unfinished(); len(cut) > 0 {
			breach.Exchange = cut[0].Exchange
		} else if last := t.turn.LastAttempt(); last != nil {
			breach.Exchange = last.Exchange
		}
	}
	if t.Answer != Broken {
		t.Answer, t.Breach = Broken, breach
		return
	}
	if t.Repeats++; level == report.Must && t.Breach.Level != report.Must {
		t.Breach, breach = breach, t.Breach
	}
	t.keepOther(breach)
}

func (t *tally) keepOther(breach Breach) {
	const mostOfALevel = 8
	alike := func(b Breach) bool {
		return b.Expected == breach.Expected && b.Seen == breach.Seen && b.peer() == breach.peer()
	}
	ofLevel := slices.DeleteFunc(slices.Clone(t.Others), func(b Breach) bool { return b.Level != breach.Level })
	if !alike(t.Breach) && !slices.ContainsFunc(ofLevel, alike) && len(ofLevel) < mostOfALevel {
		t.Others = append(t.Others, breach)
	}
}

// lacks notes that the recording is missing something that the rule needs. The rest can still show a breach.
func (t *tally) lacks() {
	if t.Answer != Broken {
		t.Answer = Unknown
	}
}

// reading makes a check unknown where a recorder may have filtered the header that it reads.
func reading(header string, check func(*view.Run, *tally)) func(*view.Run, *tally) {
	return func(run *view.Run, t *tally) {
		if run.Hides(header) {
			t.lacks()
		} else {
			check(run, t)
		}
	}
}

// mustIf returns must if the breach is certain, and should otherwise.
func mustIf(certain bool) report.Level {
	if certain {
		return report.Must
	}
	return report.Should
}
