package view

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/sim"
)

// ReadQuestion finds the call that a question is about: by the surest sign, the latest answer first, and within an
// answer the first that was not asked about yet.
func (r *Run) ReadQuestion(t *Turn, asked *sim.Question) *Question {
	q, args := &Question{Question: asked}, CanonicalArgs(string(asked.Args))
	for _, i := range slices.Backward(r.Inferences) {
		if q.At.Before(i.Began) || i.Turn.Played.User != t.Played.User {
			continue
		}
		if r.callIndexes[i] == nil {
			r.callIndexes[i] = indexCalls(i.Calls)
		}
		if q.Call = r.callIndexes[i].find(q, args); q.Call != nil {
			// A question that was withdrawn may be asked again.
			if q.Call.Question == nil || q.Call.Question.Decision == "" {
				q.Call.Question = q
			}
			break
		}
	}
	return q
}

// callIndex has the calls of one answer, so that a question about each does not take quadratic time.
type callIndex struct {
	all          []*ModelCall
	byID, byArgs map[string][]*ModelCall
	searches     map[search]*fitting
}

// search is a sign by its place, and what that sign reads of a question.
type search struct {
	sign int
	key  likeness
}

// fitting are the calls that a search found. All before unasked have a question.
type fitting struct {
	calls   []*ModelCall
	unasked int
}

func indexCalls(calls []*ModelCall) *callIndex {
	x := &callIndex{calls, map[string][]*ModelCall{}, map[string][]*ModelCall{}, map[search]*fitting{}}
	for _, c := range calls {
		x.byID[c.ID] = append(x.byID[c.ID], c)
		for _, args := range slices.Compact([]string{CanonicalArgs(c.Args), CanonicalArgs(c.arguments())}) {
			x.byArgs[args] = append(x.byArgs[args], c)
		}
	}
	return x
}

func (x *callIndex) find(q *Question, args string) *ModelCall {
	sameName := func(c *ModelCall) bool { return c.Name == q.Tool }
	named := func(c *ModelCall) bool {
		return sameName(c) || c.Aim.Tool != "" && strings.Contains(lettersOf(q.Tool), lettersOf(c.Aim.Tool))
	}
	for n, sign := range []struct {
		key   likeness
		among []*ModelCall
		fits  func(*ModelCall) bool
	}{
		{likeness{ref: q.CallID}, x.byID[q.CallID], func(*ModelCall) bool { return q.CallID != "" }},
		{likeness{q.Tool, args}, x.byArgs[args], sameName},
		{likeness{q.Tool, args}, x.byArgs[args], named},
		{likeness{args: args}, x.byArgs[args], func(*ModelCall) bool { return args != "{}" }},
		{likeness{ref: q.Tool}, x.all, sameName},
		{likeness{ref: q.Tool}, x.all, named},
	} {
		if len(sign.among) == 0 {
			continue
		}
		f := x.searches[search{n, sign.key}]
		if f == nil {
			f = &fitting{calls: only(sign.among, sign.fits)}
			x.searches[search{n, sign.key}] = f
		}
		for ; f.unasked < len(f.calls); f.unasked++ {
			if c := f.calls[f.unasked]; c.Question == nil {
				return c
			}
		}
		if len(f.calls) > 0 {
			return f.calls[0]
		}
	}
	return nil
}
