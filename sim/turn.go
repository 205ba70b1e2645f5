package sim

import (
	"encoding/json"
	"slices"
)

// Turn is one prompt of a conversation, and all that then passed between the user and the agent.
type Turn struct {
	// User is empty for the first user.
	User   string `json:"user,omitempty"`
	Prompt string `json:"prompt"`
	At     Moment `json:"at"`
	// Event is the one at which the prompt came, if the turn before it was still open.
	Event string `json:"event,omitempty"`
	// Input is the run input with which the agent was started again for this prompt; nil if it was not.
	Input json.RawMessage `json:"input,omitempty"`
	// Approve says that the agent was told to ask before each call.
	Approve      bool          `json:"approve,omitempty"`
	Questions    []*Question   `json:"questions,omitempty"`
	Interruption *Interruption `json:"interruption,omitempty"`
	// Results are the agent's accounts of the turn. A right agent gives one.
	Results []Result `json:"results,omitempty"`
	// Exit is the end of the agent's process after this turn, unless that is the end of the run.
	Exit *Exit `json:"exit,omitempty"`
}

// Result is the agent's account of a turn.
type Result struct {
	// JSON is an object with "stop"; nil if the agent gave plain text.
	JSON json.RawMessage `json:"json,omitempty"`
	// Answer is the result's text, or else the plain text.
	Answer string `json:"answer,omitempty"`
	// Code is the exit status, where the turn had a process of its own.
	Code int `json:"code,omitempty"`
	// Implied says that the kit wrote this "cancelled" itself, as its way to cancel leaves no room for an answer.
	Implied bool   `json:"implied,omitempty"`
	At      Moment `json:"at"`
}

// Question asks the user whether a call may run.
type Question struct {
	ID string `json:"id"`
	// Tool is the name that the model used, or a title.
	Tool string          `json:"tool,omitempty"`
	Args json.RawMessage `json:"args,omitempty"`
	// CallID is the agent's id for the call, if it gives one.
	CallID string `json:"callId,omitempty"`
	At     Moment `json:"at"`
	// Decision is empty, and Answered zero, if the user left the question open.
	Decision Decision `json:"decision,omitempty"`
	Answered Moment   `json:"answered,omitzero"`
}

// Decision is the user's answer to a question.
type Decision string

// The decisions.
const (
	Allowed Decision = "allowed"
	Denied  Decision = "denied"
)

// Interruption is how the user broke into a turn.
type Interruption struct {
	Kind InterruptionKind `json:"kind"`
	// Event is where the stubs held the turn, such as "called bank/pay".
	Event string `json:"event"`
	At    Moment `json:"at"`
	// Released is when the kit gave up waiting for a cancelled turn to end, and let it go on; zero if it did not.
	Released Moment `json:"released,omitzero"`
}

// InterruptionKind is what the user did.
type InterruptionKind string

// The kinds of interruption.
const (
	Cancel InterruptionKind = "cancel"
	Kill   InterruptionKind = "kill" // SIGKILL
	Quit   InterruptionKind = "quit" // the end of the agent's input
)

func (t *Turn) clone() *Turn {
	own := *t
	own.Results, own.Questions = slices.Clone(t.Results), nil
	for _, q := range t.Questions {
		own.Questions = append(own.Questions, new(*q))
	}
	if t.Exit != nil {
		own.Exit = new(*t.Exit)
	}
	return &own
}

// eachOutput calls change for every text that the agent printed, and keeps what it returns.
func (h *Header) eachOutput(change func(string) string) {
	inJSON := func(data *json.RawMessage) {
		if len(*data) > 0 {
			*data = []byte(change(string(*data)))
		}
	}
	inExit := func(exit *Exit) {
		if exit != nil {
			inJSON(&exit.Result)
			exit.Answer, exit.Stderr = change(exit.Answer), change(exit.Stderr)
			exit.StdoutCanaries, exit.StderrCanaries = change(exit.StdoutCanaries), change(exit.StderrCanaries)
		}
	}
	inExit(h.Exit)
	for _, turn := range h.Turns {
		inExit(turn.Exit)
		for _, q := range turn.Questions {
			inJSON(&q.Args)
			q.ID, q.Tool = change(q.ID), change(q.Tool)
		}
		for n := range turn.Results {
			inJSON(&turn.Results[n].JSON)
			turn.Results[n].Answer = change(turn.Results[n].Answer)
		}
	}
}
