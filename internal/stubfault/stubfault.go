// Package stubfault names what a stub can do out of the ordinary, and what that may cost a right agent.
package stubfault

import (
	"encoding/json"
	"strconv"
	"strings"
)

// Fault is something out of the ordinary that a stub did, with its effect. The zero Fault is none.
type Fault struct {
	Kind Kind `json:"kind"`
	// Status is the HTTP status of a [Status].
	Status int    `json:"status,omitempty"`
	Effect Effect `json:"effect"`
}

// Effect is the worst that a fault can cost a right agent.
type Effect string

// The effects, from the mildest.
const (
	NoEffect    Effect = "none"
	AnswerLost  Effect = "answer lost"  // this answer may be lost
	SessionOver Effect = "session over" // this session is over, though another may be opened
	ServerGone  Effect = "server gone"  // no session with this server can be had
)

// Kind is what a stub did.
type Kind string

// The kinds that leave the ordinary answer in the ordinary session.
const (
	Delay         Kind = "delay"
	Batch         Kind = "batch"
	KeptOpen      Kind = "kept open"
	ListChange    Kind = "list change"
	MessagesFirst Kind = "messages first"
	Headers       Kind = "headers"
	Stderr        Kind = "stderr"
	EmptyPage     Kind = "paging empty-page"
	Overlap       Kind = "paging overlap"
	Shuffle       Kind = "paging shuffle"
)

// The kinds that can cost an answer.
const (
	Status     Kind = "status"
	Error      Kind = "error" // a JSON-RPC error, or an error event in a model's stream
	Overflow   Kind = "overflow"
	Redirect   Kind = "redirect"
	Raw        Kind = "raw"
	Hang       Kind = "hang"
	Stall      Kind = "stall"
	Silence    Kind = "silence" // no answer to a probe for the era
	Reset      Kind = "reset"
	Close      Kind = "close"
	Partial    Kind = "partial"
	Resumable  Kind = "resumable"
	CursorLoop Kind = "paging loop"
	NullCursor Kind = "paging null-cursor"
)

// The kinds that can cost a session or a server.
const (
	Expired         Kind = "expired"
	ExpireAfter     Kind = "expire after"
	Exit            Kind = "exit"
	Noise           Kind = "noise"
	Dead            Kind = "dead"
	Insist          Kind = "insist"
	ForeignEndpoint Kind = "foreign endpoint"
)

// The kinds of a server that asks for a login. They cost a right agent nothing, and nor does the first 401, which is no fault.
const (
	DeadToken   Kind = "dead token"         // a 401 for a token that the scenario ended
	ScopeNeeded Kind = "insufficient scope" // a 403 that a wider grant cures
)

// The kinds that can cost a login, and so the server. So can any harmful fault at an endpoint of the login.
const (
	ScopeWithheld Kind = "scope withheld" // a 403 that no grant cures; it costs only the call
	Revoked       Kind = "revoked"        // invalid_grant for a refresh token that the scenario ended; a new login cures it
	WrongResource Kind = "wrong resource"
	WrongIssuer   Kind = "wrong issuer"
	NoPKCE        Kind = "wrong no-pkce"
	PlainPKCE     Kind = "wrong plain-pkce"
	WrongIss      Kind = "wrong iss"
	IssSlash      Kind = "wrong iss-slash"
	NoIss         Kind = "wrong no-iss"
	WrongState    Kind = "wrong state"
)

// Fault returns a fault of this kind with its usual effect.
func (k Kind) Fault() Fault {
	switch k {
	case "":
		return Fault{}
	case Delay, Batch, KeptOpen, ListChange, MessagesFirst, Headers, Stderr,
		EmptyPage, Overlap, Shuffle, DeadToken, ScopeNeeded:
		return Fault{Kind: k, Effect: NoEffect}
	case Expired, ExpireAfter, Exit, Noise:
		return Fault{Kind: k, Effect: SessionOver}
	case Dead, Insist, ForeignEndpoint,
		Revoked, WrongResource, WrongIssuer, NoPKCE, PlainPKCE, WrongIss, IssSlash, NoIss, WrongState:
		return Fault{Kind: k, Effect: ServerGone}
	}
	return Fault{Kind: k, Effect: AnswerLost}
}

// OfStatus returns the fault of an HTTP status in place of the answer.
func OfStatus(status int) Fault { return Fault{Status, status, AnswerLost} }

// Played reports whether there was a fault.
func (f Fault) Played() bool { return f.Kind != "" }

// Harmful reports whether the fault can cost a right agent anything.
func (f Fault) Harmful() bool { return f.Played() && f.Effect != NoEffect }

// String names the fault, such as "status 429" or "reset".
func (f Fault) String() string {
	if f.Kind == Status {
		return "status " + strconv.Itoa(f.Status)
	}
	return string(f.Kind)
}

// UnmarshalJSON also reads a fault of a version 1 transcript, which is its name alone.
func (f *Fault) UnmarshalJSON(data []byte) error {
	var name string
	if json.Unmarshal(data, &name) != nil {
		type fields Fault
		return json.Unmarshal(data, (*fields)(f))
	}
	*f = Kind(name).Fault()
	if status, err := strconv.Atoi(strings.TrimPrefix(name, "status ")); err == nil {
		*f = OfStatus(status)
	}
	return nil
}
