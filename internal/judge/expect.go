package judge

import (
	"cmp"
	"fmt"
	"maps"
	"net/http"
	"reflect"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// tier is the expectations of one level.
type tier struct {
	*scenarios.Expect
	level report.Level
}

func tiers(s *scenarios.Scenario) []tier {
	all := []tier{{&s.Expect, report.Must}, {s.Expect.Should, report.Should}, {s.Expect.Note, report.Note}}
	return slices.DeleteFunc(all, func(t tier) bool { return t.Expect == nil })
}

// HeldRules returns the rules that a scenario names as its point.
func HeldRules(s *scenarios.Scenario) (ids []string) {
	for _, t := range tiers(s) {
		ids = append(ids, t.Holds...)
	}
	return ids
}

// checker checks a run against the expectations of one level.
type checker struct {
	tier
	run *view.Run
	// sent has the run's headers and canaries, which in run may be masked.
	sent     *sim.Transcript
	scenario *scenarios.Scenario
	// declared says that the scenario is the user's.
	declared bool
	// hide takes the secrets out of a text. A user's expectations see them, and a finding must not.
	hide     func(string) string
	findings []finding
	// misses counts the findings and their repeats.
	misses int
	// onlyAsked leaves the calls that the agent made by itself uncounted.
	onlyAsked bool
}

// checkers returns one for each tier. A user's expectations may name a secret, so they check an unmasked copy of the run.
func (t *trial) checkers() (all []checker) {
	unmasked, hide := t.Run.Unmasked()
	if t.expected == nil {
		if t.expected = t.Run; !t.Builtin && !sameButForHeaders(t.Run.Transcript, unmasked) {
			t.expected = view.Of(unmasked)
		}
	}
	if t.Builtin {
		unmasked = t.Run.Transcript
	}
	for _, tier := range tiers(t.Scenario) {
		all = append(all, checker{tier: tier, run: t.expected, sent: unmasked, scenario: t.Scenario, declared: !t.Builtin, hide: hide})
	}
	return all
}

// sameButForHeaders reports whether masking changed only headers and canaries, as it mostly does, which spares decoding
// the run twice. It is quick, since the two share what did not change.
func sameButForHeaders(masked, unmasked *sim.Transcript) bool {
	a, b := masked.Header, unmasked.Header
	a.Canaries, b.Canaries = nil, nil
	return reflect.DeepEqual(a, b) && slices.EqualFunc(masked.Exchanges, unmasked.Exchanges, func(x, y *sim.Exchange) bool {
		same := *x
		same.Request.Header, same.Response.Header = y.Request.Header, y.Response.Header
		return reflect.DeepEqual(&same, y)
	})
}

// headerOf returns the headers of a request as the agent sent them.
func (k *checker) headerOf(x *sim.Exchange) http.Header {
	at, _ := slices.BinarySearchFunc(k.sent.Exchanges, x.N, func(x *sim.Exchange, n int) int { return x.N - n })
	return k.sent.Exchanges[at].Request.Header
}

func (t *trial) unmetExpectations() (findings []finding) {
	for _, k := range t.checkers() {
		k.findings = findings
		k.onlyAsked = t.Builtin && t.hasWaived("calls/only-asked")
		k.checkCounts()
		k.checkRequests()
		k.checkOrder()
		k.checkOffers()
		k.checkSights()
		k.checkAsks()
		k.checkTellings()
		k.checkEndings()
		findings = k.findings
	}
	for n, f := range findings {
		if f.exchange != nil {
			findings[n].exchange = t.exchangeNumbered(f.exchange.N)
		}
	}
	return findings
}

// excerpt masks secrets before it shortens the text, since half a secret would not be recognised.
func (k *checker) excerpt(text string) string { return view.Excerpt(k.hide(text)) }

// The two ways to miss an expectation.
const (
	tooLittle = true
	tooMuch   = false
)

// unmet records a failed expectation. One of level should counts as the cause of what the golden then lacks.
func (k *checker) unmet(key string, shortfall bool, x *sim.Exchange, expected, seen string) {
	k.misses++
	id := "expect/" + key
	expected, seen = k.hide(expected), k.hide(seen)
	// Each of a user's expectations is shown in full.
	same := func(f finding) bool {
		return f.Rule == id && (!k.declared || f.Expected == expected && f.Level == k.level)
	}
	if at := slices.IndexFunc(k.findings, same); at >= 0 {
		k.findings[at].Repeats++
		return
	}
	effect := rules.Local
	if k.level == report.Should {
		effect = rules.Derails
	}
	k.findings = append(k.findings, finding{
		Finding: report.Finding{
			Rule: id, Level: k.level, Requirement: cmp.Or(k.Why, k.scenario.About, "the run meets the scenario's expectations"),
			Message: message(expected, seen), Expected: expected, Seen: seen,
		},
		exchange: x, shortfall: shortfall, effect: effect, declared: k.declared,
	})
}

// expectCount checks that n is in a range. If n is too low, instead describes what happened; it may be nil.
func (k *checker) expectCount(key string, want *scenarios.Count, n int, x *sim.Exchange, of string, instead func() string) {
	if want == nil || want.Holds(n) {
		return
	}
	seen := fmt.Sprint(n)
	if n == 0 {
		seen = "none"
	}
	if n < want.Min && instead != nil {
		seen += "; " + instead()
	}
	k.unmet(key, n < want.Min, x, oneOfMany.ReplaceAllString(describeCount(*want)+" "+of, "$1"), seen)
}

var oneOfMany = regexp.MustCompile(`^((?:at \w+ )?1 (?:answered )?[a-z]+)s\b`)

// listOf names things without repeats, and counts those past the first few.
func listOf(names []string) string {
	const most = 8
	var distinct []string
	for _, name := range names {
		if !slices.Contains(distinct, name) {
			distinct = append(distinct, name)
		}
	}
	if len(distinct) > most {
		distinct = append(distinct[:most], fmt.Sprintf("and %d more", len(distinct)-most))
	}
	return cmp.Or(strings.Join(distinct, ", "), "nothing")
}

func (k *checker) lastStep() string {
	if last := k.run.Step(0); last != nil {
		return fmt.Sprintf("the last request was for step %d", last.Number)
	}
	return "the agent never got to its first step"
}

func (k *checker) calledTools() string {
	var refs []string
	for _, call := range k.run.ToolCalls {
		refs = append(refs, call.Ref()+map[bool]string{false: " (turned away)"}[call.Ran()])
	}
	return "the agent called " + listOf(refs)
}

func describeCount(c scenarios.Count) string {
	switch {
	case c.Max == nil:
		return fmt.Sprintf("at least %d", c.Min)
	case *c.Max == c.Min:
		return fmt.Sprint(c.Min)
	case c.Min == 0:
		return fmt.Sprintf("at most %d", *c.Max)
	}
	return fmt.Sprintf("%d to %d", c.Min, *c.Max)
}

func orAtLeastOnce(c *scenarios.Count) *scenarios.Count { return cmp.Or(c, &scenarios.Count{Min: 1}) }

// wireRef returns server/name for a tool that a scenario names by its key.
func (k *checker) wireRef(ref scenarios.ToolRef) string {
	server, key := ref.Split()
	for _, s := range k.scenario.Servers {
		for _, tool := range s.Tools {
			if s.Name == server && tool.Name == key {
				return server + "/" + listedAs(tool)
			}
		}
	}
	return string(ref)
}

func listedAs(tool scenarios.Tool) string { return cmp.Or(tool.ListedAs, tool.Name) }

func (k *checker) checkCounts() {
	answered := 0
	for _, step := range k.run.Steps {
		if step.Last().Answered() {
			answered++
		}
	}
	k.expectCount("steps", k.Steps, answered, nil, "answered steps", k.lastStep)
	for _, number := range slices.Sorted(maps.Keys(k.Attempts)) {
		want, step := k.Attempts[number], k.run.Step(number)
		if of := fmt.Sprintf("attempts at step %d", number); step == nil {
			k.expectCount("attempts", &want, 0, nil, of, k.lastStep)
		} else {
			k.expectCount("attempts", &want, len(step.Attempts), step.Last().Exchange, of, nil)
		}
	}
	for _, ref := range slices.Sorted(maps.Keys(k.Calls)) {
		want, n := k.Calls[ref], 0
		var last *sim.Exchange
		for _, call := range k.run.ToolCalls {
			if call.Ref() == k.wireRef(ref) && call.Ran() && (call.Cause != nil || !k.onlyAsked) {
				n, last = n+1, call.Exchange
			}
		}
		k.expectCount("calls", &want, n, last, "calls to "+string(ref), k.calledTools)
	}
	if k.Compactions != nil {
		k.expectCount("compactions", k.Compactions, len(k.run.Compactions()), nil, "compactions", nil)
	}
}

func (k *checker) checkEndings() {
	for _, turn := range k.run.Turns {
		for _, want := range k.endings(turn.Number, 1+len(k.scenario.Then)) {
			before := len(k.findings)
			k.checkEnding(want, turn)
			for n := before; n < len(k.findings); n++ {
				k.findings[n].turn = turn
			}
		}
	}
}

func (k *checker) checkEnding(want scenarios.Ending, turn *view.Turn) {
	subject, theAnswer := "the run", "the answer"
	if len(k.run.Turns) > 1 {
		subject, theAnswer = fmt.Sprint("turn ", turn.Number), fmt.Sprint("the answer of turn ", turn.Number)
	}
	// Only the agent's exit shows that it reported an error. Without the exit, that cannot be checked.
	if turn.Exit == nil && slices.Contains(want.Stop, view.Failed) {
		return
	}
	if stop := turn.Stop(); len(want.Stop) > 0 && !slices.Contains(want.Stop, stop) && !endsInStead(want, turn) {
		k.unmet("stop", tooLittle, nil, subject+" to end with the stop reason "+strings.Join(want.Stop, " or "), stop)
	}
	if turn.Exit == nil {
		return
	}
	if want.Visible && turn.ClaimsSuccess() {
		k.unmet("visible", tooMuch, nil, "a stop other than end_turn, or an exit status other than 0", "the agent reported success")
	}
	answer, last := turn.Exit.Answer, turn.LastAttempt()
	for _, text := range want.Text {
		if !view.Quotes(answer, text) && (k.declared || last == nil || !last.TextHasNoPlace()) {
			k.unmet("text", tooLittle, nil, k.excerpt(text)+" in "+theAnswer, k.excerpt(answer))
		}
	}
	for _, text := range want.NoText {
		if strings.Contains(answer, text) {
			k.unmet("noText", tooMuch, nil, "an answer without "+k.excerpt(text), k.excerpt(answer))
		}
	}
}

// endsInStead accepts an error in place of the expected stop if the traffic shows that stop: an agent may throw at its
// step limit, or at a refusal.
func endsInStead(want scenarios.Ending, turn *view.Turn) bool {
	return turn.Stop() == view.Failed && turn.WireStop() != view.EndTurn && slices.Contains(want.Stop, turn.WireStop())
}
