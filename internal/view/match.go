package view

import (
	"slices"
	"sort"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/sim"
)

// recentCalls is how far back a tools/call is looked for among the model's calls. An answer counts whole.
const recentCalls = 512

// candidate is a call of the model, with what matching asks of it again and again.
type candidate struct {
	*ModelCall
	// n is its place among the model's calls.
	n int
	likeness
	result string
	nonces []string
}

// arrival is the same for a tools/call.
type arrival struct {
	*ToolCall
	likeness
	nonces []string
}

// likeness is a tool and canonical arguments.
type likeness struct{ ref, args string }

// pass is one way to match. A tools/call is tried only on the free calls that have its key, so that a turn with many calls
// does not take quadratic time.
type pass struct {
	key func(likeness) likeness
	// free may turn false as calls are matched, and never true again.
	free func(*candidate) bool
	fits func(*candidate, *arrival) bool
	// skips, if set, spares the search for a tools/call that no call can fit.
	skips func(*arrival) bool
	// byResult asks that the call's result hold the server's answer.
	byResult bool
}

// passes go from the surest match to the loosest, so that a changed call cannot take the place of an unchanged (faithful) one.
func (r *Run) passes() []pass {
	whole := func(l likeness) likeness { return l }
	always := func(*candidate) bool { return true }
	notRun := func(c *candidate) bool { return c.Outcome() == nil }
	equal := func(c *candidate, sent *arrival) bool {
		return c.likeness == sent.likeness && c.pendingAt(sent.At) && !r.retriedBy(c.From, sent.At)
	}
	cameToNothing := func(sent *arrival) bool { return sent.Reply == nil || !sent.Ran() }
	allAnswered := !slices.ContainsFunc(r.ToolCalls, func(sent *ToolCall) bool { return sent.Reply == nil })
	// Equal calls of one answer may arrive in any order, so those that the results tell apart go first.
	known := pass{key: whole, free: notRun, fits: equal, byResult: true}
	if !r.Captured.Scripted { // the call's aim is a guess
		known.key = func(l likeness) likeness { return likeness{args: l.args} }
		known.fits = func(c *candidate, sent *arrival) bool {
			return equal(c, sent) || c.args == sent.args && c.pendingAt(sent.At) &&
				(c.Aim.Tool == sent.Tool || strings.Contains(lettersOf(c.Name), lettersOf(sent.Tool)))
		}
	}
	return []pass{
		known,
		// Faithful, and a success on both sides.
		{key: whole, free: func(c *candidate) bool { return notRun(c) && !c.ToldOfFailure() }, fits: equal,
			skips: func(sent *arrival) bool { return cameToNothing(sent) || sent.Failed }},
		// Faithful.
		{key: whole, free: func(c *candidate) bool { return len(c.Sent) == 0 }, fits: equal},
		// Faithful, after a refusal.
		{key: whole, free: notRun, fits: equal},
		// An attempt that came to nothing, or the one after it.
		{key: whole, free: always, fits: func(c *candidate, sent *arrival) bool {
			return equal(c, sent) && (c.Outcome().Reply == nil && c.Outcome().At.Before(sent.At) ||
				cameToNothing(sent) && sent.At.Before(c.Outcome().At))
		}, skips: func(sent *arrival) bool { return allAnswered && !cameToNothing(sent) }},
		// Repeated.
		{key: whole, free: always, fits: equal},
		// Arguments changed, or sent to the wrong tool.
		{key: func(likeness) likeness { return likeness{} }, free: notRun, fits: func(c *candidate, sent *arrival) bool {
			return (c.ref == sent.ref || c.ref == sent.Tool || c.args == sent.args) && c.pendingAt(sent.At)
		}},
		// Late; in a recording it may be the agent's own.
		{key: whole, free: always, fits: func(c *candidate, sent *arrival) bool { return c.likeness == sent.likeness && r.Captured.Scripted }},
	}
}

// matchCalls finds the model's call behind each tools/call.
func (r *Run) matchCalls() {
	m := matcher{holders: map[string][]*candidate{}}
	for n, call := range r.ModelCalls {
		c := &candidate{ModelCall: call, n: n, likeness: likeness{call.Ref(), CanonicalArgs(call.arguments())}}
		if c.Result != nil {
			c.result = c.Result.AllText()
			c.nonces = mark.Nonces(c.result)
		}
		for _, nonce := range c.nonces {
			m.holders[nonce] = append(m.holders[nonce], c)
		}
		m.calls = append(m.calls, c)
	}
	given := r.argumentsLessAdded()
	for _, call := range r.ToolCalls {
		sent := &arrival{ToolCall: call, likeness: likeness{call.Ref(), given[call]}}
		for _, part := range call.Parts {
			if part.Nonce != "" {
				sent.nonces = append(sent.nonces, part.Nonce)
			}
		}
		m.unmatched = append(m.unmatched, sent)
	}
	for _, p := range r.passes() {
		if len(m.unmatched) > 0 {
			m.apply(p)
		}
	}
	for _, c := range r.ModelCalls {
		slices.SortFunc(c.Sent, func(a, b *ToolCall) int { return a.At.Seq - b.At.Seq })
	}
}

// matcher keeps every list of calls in the order of the run.
type matcher struct {
	calls []*candidate
	// holders has the calls by the nonces in their results.
	holders   map[string][]*candidate
	unmatched []*arrival
	// alike has, for one pass, the calls of long stretches, grouped by their results.
	alike map[stretch][][]*candidate
}

// stretch is the part of a pool between two places among the model's calls.
type stretch struct {
	pool       likeness
	start, end int
}

func (m *matcher) apply(p pass) {
	pools := map[likeness][]*candidate{}
	m.alike = map[stretch][][]*candidate{}
	for _, c := range m.calls {
		if key := p.key(c.likeness); p.free(c) {
			pools[key] = append(pools[key], c)
		}
	}
	for _, sent := range m.unmatched {
		if p.skips != nil && p.skips(sent) {
			continue
		}
		key := p.key(sent.likeness)
		if c := m.best(p, pools[key], sent); c != nil {
			if sent.Cause, c.Sent = c.ModelCall, append(c.Sent, sent.ToolCall); !p.free(c) {
				at := placeOf(pools[key], c.n)
				pools[key] = slices.Delete(pools[key], at, at+1)
			}
		}
	}
	m.unmatched = slices.DeleteFunc(m.unmatched, func(sent *arrival) bool { return sent.Cause != nil })
}

// best returns a call of the latest answer that has a fitting one: the last whose result holds this answer, else the first.
func (m *matcher) best(p pass, pool []*candidate, sent *arrival) *candidate {
	end := sort.Search(len(m.calls), func(n int) bool { return sent.At.Before(m.calls[n].From.Began) })
	start := max(0, end-recentCalls)
	if start < end {
		start -= m.calls[start].Position - 1
	}
	fits := func(c *candidate) bool { return p.fits(c, sent) && p.free(c) }
	carrier := func() *candidate {
		calls, narrowed := m.mayCarry(pool, sent)
		if calls = between(calls, start, end); narrowed || len(calls) <= recentCalls {
			return lastOf(calls, func(c *candidate) bool { return c.carries(sent) && fits(c) })
		}
		s := stretch{p.key(sent.likeness), start, end}
		if m.alike[s] == nil {
			m.alike[s] = groupByResult(calls)
		}
		return lastCarrier(m.alike[s], sent, p.free, fits)
	}
	if p.byResult {
		return carrier()
	}
	last := lastOf(between(pool, start, end), fits)
	if last == nil {
		return nil
	}
	start, end = last.n-last.Position+1, last.n+1
	if c := carrier(); c != nil {
		return c
	}
	pool = between(pool, start, end)
	return pool[slices.IndexFunc(pool, fits)]
}

// groupByResult groups calls whose results hold the same answers. Each group has its latest call first.
func groupByResult(calls []*candidate) (groups [][]*candidate) {
	type told struct {
		text  string
		image bool
	}
	places := map[told]int{}
	for _, c := range slices.Backward(calls) {
		if c.Result == nil {
			continue
		}
		key := told{c.result, c.ShowsImage()}
		if _, known := places[key]; !known {
			places[key], groups = len(groups), append(groups, nil)
		}
		groups[places[key]] = append(groups[places[key]], c)
	}
	return groups
}

// lastCarrier returns the last fitting call whose result holds an answer. It reads one result of each group.
func lastCarrier(groups [][]*candidate, sent *arrival, free, fits func(*candidate) bool) (last *candidate) {
	for n, group := range groups {
		for len(group) > 0 && !free(group[0]) {
			group = group[1:]
			groups[n] = group
		}
		if len(group) == 0 || last != nil && group[0].n < last.n || !group[0].carries(sent) {
			continue
		}
		if at := slices.IndexFunc(group, fits); at >= 0 && (last == nil || group[at].n > last.n) {
			last = group[at]
		}
	}
	return last
}

// mayCarry returns a list that has all the calls of a pool whose results hold an answer: a shorter one, or else the pool.
func (m *matcher) mayCarry(pool []*candidate, sent *arrival) (_ []*candidate, narrowed bool) {
	if !slices.ContainsFunc(sent.Parts, func(p Part) bool { return sent.sign(p) != "" }) {
		return nil, true
	}
	if len(sent.nonces) == 0 || slices.ContainsFunc(sent.Parts, func(p Part) bool { return p.Kind == "image" && p.Nonce != "" }) {
		return pool, false
	}
	var holders []*candidate
	for _, nonce := range sent.nonces {
		if len(holders)+len(m.holders[nonce]) >= len(pool) {
			return pool, false
		}
		holders = append(holders, m.holders[nonce]...)
	}
	slices.SortFunc(holders, func(a, b *candidate) int { return a.n - b.n })
	return holders, true
}

func placeOf(calls []*candidate, n int) int {
	return sort.Search(len(calls), func(at int) bool { return calls[at].n >= n })
}

func between(calls []*candidate, start, end int) []*candidate {
	return calls[placeOf(calls, start):placeOf(calls, end)]
}

func lastOf(calls []*candidate, fits func(*candidate) bool) *candidate {
	for _, c := range slices.Backward(calls) {
		if fits(c) {
			return c
		}
	}
	return nil
}

// argumentsLessAdded returns each tools/call's arguments without those that the model never gives that tool,
// so that the calls of an agent that adds a tenant to each are told apart as well as any.
func (r *Run) argumentsLessAdded() map[*ToolCall]string {
	known := map[string]map[string]bool{}
	for _, c := range r.ModelCalls {
		if known[c.Ref()] == nil {
			known[c.Ref()] = map[string]bool{}
		}
		for name := range gjson.Parse(c.arguments()).ForEach {
			known[c.Ref()][name.Str] = true
		}
	}
	given := make(map[*ToolCall]string, len(r.ToolCalls))
	for _, sent := range r.ToolCalls {
		args, names := sent.Args, known[sent.Ref()]
		if parsed := gjson.Parse(args); names != nil && r.Captured.Scripted && parsed.IsObject() {
			var kept []string
			for name, value := range parsed.ForEach {
				if names[name.Str] {
					kept = append(kept, name.Raw+":"+value.Raw)
				}
			}
			args = "{" + strings.Join(kept, ",") + "}"
		}
		given[sent] = CanonicalArgs(args)
	}
	return given
}

// retriedBy reports whether an answer broke off, and a whole one had taken its place by some moment.
func (r *Run) retriedBy(i *Inference, at sim.Moment) bool {
	if i.Answered() {
		return false
	}
	step := r.Step(i.Step)
	return step != nil && step.Last().Answered() && step.Last().Began.Before(at)
}

// pendingAt reports whether the model had not yet been given a result for the call.
func (c *ModelCall) pendingAt(at sim.Moment) bool { return c.Next == nil || at.Before(c.Next.Began) }

// carries reports whether the call's result holds the answer to a tools/call.
func (c *candidate) carries(sent *arrival) bool {
	if c.Result == nil || len(sent.nonces) == 0 && len(c.nonces) > 0 {
		return false
	}
	return slices.ContainsFunc(sent.Parts, func(p Part) bool {
		sign := sent.sign(p)
		return sign != "" && (strings.Contains(c.result, sign) || p.Kind == "image" && c.ShowsImage())
	})
}

// sign returns what to look for to recognise a part: its nonce, since identical calls return the same text, or else its text.
func (sent *arrival) sign(p Part) string {
	if len(sent.nonces) > 0 {
		return p.Nonce
	}
	return p.Text
}
