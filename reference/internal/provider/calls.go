package provider

import "strconv"

// idSet holds the ids that a run has used: providers refuse a history that has one twice.
type idSet map[string]bool

// claim returns id, or call_<n> with the smallest free n if id is missing or taken. The numbers up to *taken are not free.
func (s idSet) claim(id string, taken *int) string {
	for id == "" || s[id] {
		*taken++
		id = "call_" + strconv.Itoa(*taken)
	}
	s[id] = true
	return id
}

// callList collects the calls of one answer.
type callList struct {
	ids      idSet
	taken    int
	received map[Call]bool // as they came
	calls    []Call        // with unique ids
}

// add returns the id that the call goes by, or false if it repeats an earlier one exactly.
func (l *callList) add(call Call) (id string, ok bool) {
	if call.ID != "" && l.received[call] {
		return "", false
	}
	if l.received == nil {
		l.received = map[Call]bool{}
	}
	l.received[call] = true
	call.ID = l.ids.claim(call.ID, &l.taken)
	l.calls = append(l.calls, call)
	return call.ID, true
}
