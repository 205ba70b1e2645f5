package provider

import (
	"slices"
	"strconv"
)

// idSet holds the ids that a run has used: providers refuse a history that has one twice.
type idSet map[string]bool

// claim returns id, or call_<n> with the smallest free n if id is missing or taken.
func (s idSet) claim(id string) string {
	for n := 1; id == "" || s[id]; n++ {
		id = "call_" + strconv.Itoa(n)
	}
	s[id] = true
	return id
}

// callList collects the calls of one answer.
type callList struct {
	ids      idSet
	received []Call // as they came
	calls    []Call // with unique ids
}

// add returns the id that the call goes by, or false if it repeats an earlier one exactly.
func (l *callList) add(call Call) (id string, ok bool) {
	if call.ID != "" && slices.Contains(l.received, call) {
		return "", false
	}
	l.received = append(l.received, call)
	call.ID = l.ids.claim(call.ID)
	l.calls = append(l.calls, call)
	return call.ID, true
}
