package report

import (
	"fmt"
	"slices"
	"strings"
)

// Event is one thing that was said in a run. It has the same form on every API.
type Event struct {
	// Kind says between whom it passes.
	Kind EventKind `json:"kind"`
	// Exchange is the number of the exchange that it belongs to; 0 for what passes between the user and the agent.
	Exchange int `json:"exchange,omitempty"`
	// From is `user`, `agent`, `model` or a server's name.
	From string `json:"from,omitempty"`
	// To is one of the same.
	To string `json:"to,omitempty"`
	// Title says in a few words what it is.
	Title string `json:"title"`
	// Fault is the misbehaviour that the scenario asked for here.
	Fault string `json:"fault,omitempty"`
	// Against is the exchange of the earlier request with which a request's parts are compared.
	Against int `json:"against,omitempty"`
	// Parts are its content.
	Parts []Block `json:"parts,omitempty"`
	// Findings are the rules of the findings that show here.
	Findings []string `json:"findings,omitempty"`
}

// EventKind says between whom an event passes.
type EventKind string

// The kinds of event.
const (
	UserEvent    EventKind = "user"    // a prompt, or how the agent ended
	RequestEvent EventKind = "request" // to the model
	AnswerEvent  EventKind = "answer"  // from the model
	MCPEvent     EventKind = "mcp"     // to or from a server
	GapEvent     EventKind = "gap"     // stands for events that a report leaves out
)

// Block is a part of an event, such as a message's text or a tool's definition.
type Block struct {
	// Kind is text, thinking, call, result, image, compaction, reference or other for a part of a message; else
	// settings, tool, tools, error, stderr, json, head, fields, body, wire, or folded for parts that are only counted.
	Kind string `json:"kind"`
	// Message is its message's place in a request, from 1.
	Message int `json:"message,omitempty"`
	// Role is that message's role.
	Role string `json:"role,omitempty"`
	// Name is a tool's name.
	Name string `json:"name,omitempty"`
	// ID pairs a call with its result.
	ID string `json:"id,omitempty"`
	// Notes are what else it carries, such as "error", "signed" or "cache mark".
	Notes []string `json:"notes,omitempty"`
	// Text is the text, or a call's arguments.
	Text string `json:"text,omitempty"`
	// Change is how it compares with the request before.
	Change Change `json:"change,omitempty"`
	// Diff shows how a changed part differs from its earlier form.
	Diff string `json:"diff,omitempty"`
	// Findings are the rules of the findings that name this part.
	Findings []string `json:"findings,omitempty"`
}

// Change is how a part of a request compares with the earlier request, followed by its answer.
type Change string

// The changes.
const (
	Kept    Change = "kept"
	Added   Change = "added"
	Echoed  Change = "echoed" // added, and just as the model's answer had it
	Changed Change = "changed"
	Moved   Change = "moved"
	Dropped Change = "dropped"
)

// Sign is the character that stands for the change.
func (c Change) Sign() string {
	switch c {
	case Added, Echoed:
		return "+"
	case Changed, Moved:
		return "~"
	case Dropped:
		return "-"
	default:
		return " "
	}
}

// Label names the part, such as "#3 user result toolu_1 (error)".
func (p Block) Label() string {
	var words []string
	if p.Message > 0 {
		words = append(words, fmt.Sprintf("#%d", p.Message))
	}
	kind := p.Kind
	if kind == "text" || kind == "json" || kind == "folded" || kind == "other" && p.Name != "" {
		kind = ""
	}
	words = slices.DeleteFunc(append(words, p.Role, kind, p.Name, p.ID), func(word string) bool { return word == "" })
	notes := p.Notes
	if p.Change.Alters() {
		notes = append([]string{string(p.Change)}, notes...)
	}
	if len(notes) > 0 {
		words = append(words, "("+strings.Join(notes, ", ")+")")
	}
	return strings.Join(words, " ")
}

// Alters reports whether the request does more than append to the earlier one.
func (c Change) Alters() bool { return c == Changed || c == Moved || c == Dropped }

// Alters reports whether the event is a request that changes or drops something of the earlier one.
func (e Event) Alters() bool {
	return slices.ContainsFunc(e.Parts, func(p Block) bool { return p.Change.Alters() })
}

// Shows reports whether a finding shows at the event. Several findings may share a rule, each at its own exchange.
func (e Event) Shows(f Finding) bool {
	return slices.Contains(e.Findings, f.Rule) && (f.Exchange == e.Exchange || f.Exchange == 0)
}

// Route says who speaks to whom.
func (e Event) Route() string {
	if e.From == "" {
		return ""
	}
	return e.From + " → " + e.To
}
