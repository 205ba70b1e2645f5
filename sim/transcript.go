// Package sim is the world of a run: its network, and the [Transcript] of all that crosses it.
//
//	transcript, err := sim.DecodeTranscript("anthropic.json", data)
//	for _, x := range transcript.Exchanges {
//		fmt.Println(x.Side, x.Request.Method, x.Response.Status)
//	}
//
// Time is the time package's, so under testing/synctest a run on a [MemoryNetwork] has a fake clock.
package sim

import (
	"encoding/json"
	"net/http"
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/internal/stubfault"
)

// Transcript is everything that is known of one run. Rules are pure functions of it.
type Transcript struct {
	Header
	// Exchanges are in the order in which they began.
	Exchanges []*Exchange `json:"exchanges"`

	// unmasked is kept by [Transcript.Mask], and never written.
	unmasked *unmasked
}

// Source is a [*Transcript]. The kit also passes its decoded form of one, so that a run is decoded only once.
type Source interface {
	Recorded() *Transcript
}

// Recorded returns t, which makes it a [Source].
func (t *Transcript) Recorded() *Transcript { return t }

// Header holds the facts of a run that are not traffic.
type Header struct {
	// Scenario is the scenario's id; empty for a recording.
	Scenario string `json:"scenario,omitempty"`
	Provider string `json:"provider,omitempty"`
	// Input is the run input that the agent was given.
	Input json.RawMessage `json:"input,omitempty"`
	// Canaries are the fake secrets that the agent was given.
	Canaries []Canary `json:"canaries,omitempty"`
	// Earlier holds what the agent's process was given in earlier scenarios: all that shows in this one, or else its last key.
	Earlier []Trace `json:"earlier,omitempty"`
	// Waived gives the reasons, by rule, for which the run let the agent break rules. A reason may be empty.
	Waived map[string]string `json:"waived,omitempty"`
	// Turns are the turns of a conversation. A run of one prompt has none: Input and Exit say it all.
	Turns []*Turn `json:"turns,omitempty"`
	// Exit is how the agent ended, with its last result; nil if that was not seen.
	Exit     *Exit    `json:"exit,omitempty"`
	Captured Captured `json:"captured"`
}

// Captured says which evidence a transcript holds, so that a rule can tell "absent" from "not seen".
type Captured struct {
	Model bool `json:"model"`
	MCP   bool `json:"mcp"`
	// Start and End say that capture began before the agent did, and lasted until it was done.
	Start bool `json:"start"`
	End   bool `json:"end"`
	// Timing says that moments are real, and not made up from the order of a file's entries.
	Timing bool `json:"timing"`
	// Scripted says that the kit's stubs answered, so that exchanges have notes, tools markers and results nonces.
	Scripted bool `json:"scripted"`
	// Filtered says that another program recorded it, and may have removed or replaced headers.
	Filtered bool `json:"filtered,omitempty"`
}

// CanaryPrefix is in every fake secret. A credential without it may be real, and is never recorded.
const CanaryPrefix = secrets.CanaryPrefix

// Canary is a fake secret, which only its owner may be sent.
type Canary struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Side  Side   `json:"side"`
	// Peer is the owner on the MCP side, or the server whose login it belongs to.
	Peer string `json:"peer,omitempty"`
	// Issued is set for what an authorization server gave out.
	Issued *Issued `json:"issued,omitempty"`
}

// Trace is a secret, a mark or some words by which one scenario is known in another.
type Trace struct {
	Name  string `json:"name"`
	Value string `json:"value"`
}

// Exit is how an agent's run ended.
type Exit struct {
	// Code is the exit code; -1 if a signal or a panic ended it.
	Code int `json:"code"`
	// Killed says why the kit ended the agent; empty if it ended by itself.
	Killed string `json:"killed,omitempty"`
	// Dismissed says that the agent stays up for further prompts, as a service does, and that the kit ended it
	// once it had answered. Code is then 0, and At is when it was told to go.
	Dismissed bool `json:"dismissed,omitempty"`
	// Reused says that the agent printed its result and stayed for another scenario. Code then follows from the
	// result: 1 for the stop "error", 2 for a line with only "error", and else 0.
	Reused bool `json:"reused,omitempty"`
	// Result is the agent's own account, a JSON object with "stop"; nil if it printed plain text.
	Result json.RawMessage `json:"result,omitempty"`
	// Answer is the result's text, or else its standard output.
	Answer string `json:"answer,omitempty"`
	// Stderr is the end of its standard error.
	Stderr string `json:"stderr,omitempty"`
	// StdoutCanaries and StderrCanaries list the fake secrets in the whole of each stream, of which little else is kept.
	StdoutCanaries string `json:"stdoutCanaries,omitempty"`
	StderrCanaries string `json:"stderrCanaries,omitempty"`
	At             Moment `json:"at"`
}

// Side is which of the agent's kinds of peer an exchange is with.
type Side string

// The sides.
const (
	Model Side = "model"
	MCP   Side = "mcp"
	// Auth is a login: all that goes to a server's authorization server, and the search for it at the server's own origin.
	Auth Side = "auth"
)

// The methods of the exchanges that stand for a stdio server's traffic.
const (
	// MethodSpawn is the process: its response chunks are its stdout, and it ends when the process does.
	// Its request has one "Env" header, NAME=value, for each variable that holds a canary.
	MethodSpawn = "SPAWN"
	// MethodStdin is one line that the agent wrote to the process.
	MethodStdin = "STDIN"
	// MethodSignal is a step of its shutdown; the body is "EOF", "SIGTERM" or "SIGINT".
	MethodSignal = "SIGNAL"
)

// Exchange is one HTTP request and its answer, or one event of a stdio server.
type Exchange struct {
	// N is its position in the transcript, from 1.
	N    int  `json:"n"`
	Side Side `json:"side"`
	// Peer is the MCP server's name.
	Peer string `json:"peer,omitempty"`
	// Place says where a cassette or a HAR file has it, such as "line 12".
	Place string `json:"place,omitempty"`
	// Parent is the N of the exchange whose stream carries the answers to this one:
	// a stdio server's process, or the event stream of the HTTP+SSE transport.
	Parent   int      `json:"parent,omitempty"`
	Request  Request  `json:"request"`
	Response Response `json:"response"`
	Began    Moment   `json:"began"`
	Ended    Moment   `json:"ended"`
	Ending   Ending   `json:"ending"`
	Note     Note     `json:"note,omitzero"`
}

// Request is what the agent sent.
type Request struct {
	Method string `json:"method"`
	// URL is absolute.
	URL    string      `json:"url,omitempty"`
	Header http.Header `json:"header,omitempty"`
	// Body is free of any content encoding.
	Body Body `json:"body,omitzero"`
}

// Response is what the agent was sent.
type Response struct {
	// Status is 0 if no answer began.
	Status int         `json:"status,omitempty"`
	Header http.Header `json:"header,omitempty"`
	// Chunks are the writes of the body, free of any content encoding.
	Chunks []Chunk `json:"chunks,omitempty"`
}

// Bytes returns the whole body.
func (r Response) Bytes() []byte {
	if len(r.Chunks) == 1 {
		return r.Chunks[0].Data.Bytes()
	}
	size := 0
	for _, c := range r.Chunks {
		size += c.Data.Len()
	}
	all := slices.Grow([]byte(nil), size)
	for _, c := range r.Chunks {
		all = append(all, c.Data.Bytes()...)
	}
	return all
}

// Chunk is one write of a response.
type Chunk struct {
	At   Moment `json:"at"`
	Data Body   `json:"data"`
}

// Moment is a point in a run.
type Moment struct {
	// Seq orders the moments of a run, from 1. Compare it, not Time, which a fake clock holds still.
	Seq int `json:"seq"`
	// Time is counted from the start of the run.
	Time time.Duration `json:"ns"`
}

// Before reports whether m came first.
func (m Moment) Before(other Moment) bool { return m.Seq < other.Seq }

// Ending is how an exchange ended.
type Ending string

// The endings.
const (
	Complete  Ending = "complete"  // the answer was finished
	Reset     Ending = "reset"     // the peer broke the connection
	Abandoned Ending = "abandoned" // the agent hung up first
	Open      Ending = "open"      // it was still going on when the run was judged
)

// Note is a stub's account of what it did with a request. It holds facts, not verdicts.
type Note struct {
	// Role is what the model stub took the request for.
	Role Role `json:"role,omitempty"`
	// Step is the place in the script, from 1. For a summary it is the step that comes next.
	Step int `json:"step,omitempty"`
	// Turn is the turn of a conversation that the step is in, from 1.
	Turn int `json:"turn,omitempty"`
	// Conversation is the step at which another agent began the history that this step is in; 0 for the first agent's.
	// Nested says that it was used as a tool, so that its answer goes to its caller.
	Conversation int  `json:"conversation,omitempty"`
	Nested       bool `json:"nested,omitempty"`
	// Fault is what the scenario had the stub do here in place of the ordinary.
	Fault stubfault.Fault `json:"fault,omitzero"`
	// Miss says why the step could not be played as scripted, such as a tool that was not offered.
	Miss string `json:"miss,omitempty"`
	// Hidden says that the miss is the kit's: the tool is behind something that the stub cannot get past.
	Hidden bool `json:"hidden,omitempty"`
	// Calls are what the answer's tool calls aim at, in order.
	Calls []Aim `json:"calls,omitempty"`
	// Reachable lists, as server/tool, the tools that are not in the request but that the stub knows it can reach.
	Reachable []string `json:"reachable,omitempty"`
	// Form is set where a scripted text was sent as a value of the agent's schema, or as a call.
	Form *Form `json:"form,omitempty"`
	// Side is the `when` of the scenario's answer that a side request got.
	Side string `json:"side,omitempty"`
	// Auth is set on the side [Auth], and on each request to a server that asks for a login.
	Auth AuthNote `json:"auth,omitzero"`
}

// Form is what the model stub made of a scripted text.
type Form struct {
	// Tool is the agent's own tool that was called in its place; empty if the answer is a JSON text.
	Tool string `json:"tool,omitempty"`
	// Text is the scripted text, if the stub put it whole into the value.
	Text string `json:"text,omitempty"`
}

// Aim is the target of a scripted call, whatever name or dispatcher carries it. It is zero for a call to no server.
type Aim struct {
	Server string `json:"server,omitempty"`
	// Tool is the name that the server lists.
	Tool string `json:"tool,omitempty"`
	Args string `json:"args,omitempty"`
}

// Role is the part that an inference request plays in a run.
type Role string

// The roles.
const (
	RoleStep    Role = "step"    // an attempt at a step of the loop
	RoleSummary Role = "summary" // a request for a compaction's summary
	RoleReach   Role = "reach"   // answered with a call that uncovers a hidden tool, or that the request forces
	RoleSide    Role = "side"    // a title, a classifier, a token count
)
