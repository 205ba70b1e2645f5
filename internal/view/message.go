package view

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/sse"
	"github.com/mcpconform/mcpconform/sim"
)

// Message is one JSON-RPC message, or what was sent in place of one.
type Message struct {
	jsonrpc.Message
	// Exchange carried it: as the request's body if it is the agent's, else in the response.
	Exchange  *sim.Exchange
	Session   *Session
	FromAgent bool
	At        sim.Moment
	Batched   bool
	// EventID is the id of the SSE event that carried it.
	EventID string
	// Reply is a request's response, and Request a response's request; nil if none was seen.
	Reply, Request *Message
	// Cancellation is the first notice by which its sender gave up a request, or nil.
	Cancellation *Message
}

// Server is the name of the server at the other end.
func (m *Message) Server() string { return m.Exchange.Peer }

// Refused reports whether the server turned the agent's message away with an HTTP status.
func (m *Message) Refused() bool { return m.FromAgent && m.Exchange.Response.Status >= 300 }

// Label names the message in a few words.
func (m *Message) Label() string {
	switch {
	case m.Malformed:
		return "(not a JSON object)"
	case m.Method == "tools/call":
		return m.Method + " " + m.Param("name").String()
	case m.Method == "tools/list" && Field(m.Params, "cursor") != "":
		return m.Method + " (a later page)"
	case m.Method != "":
		return m.Method
	case m.Error != "":
		return "error " + Field(m.Error, "code")
	case m.Request != nil:
		return "result of " + m.Request.Method
	}
	return "result"
}

func (r *Run) readMessages() {
	sessions := newSessionFinder(r)
	for _, x := range r.Exchanges {
		if x.Side != sim.MCP {
			continue
		}
		sent := agentMessages(x)
		all := sent
		// Whatever the body of a challenge holds, it answers no request.
		if r.ChallengeOf(x) == nil {
			all = append(sent, serverMessages(x)...)
		}
		session := sessions.place(x, all)
		for _, m := range all {
			m.Session = session
		}
		r.messagesOf[x.N] = all
		r.Messages = append(r.Messages, all...)
	}
	slices.SortStableFunc(r.Messages, func(a, b *Message) int { return a.At.Seq - b.At.Seq })
	for _, m := range r.Messages {
		m.Session.Messages = append(m.Session.Messages, m)
	}
	for _, s := range r.Sessions {
		r.pairReplies(s.Messages)
		pairCancellations(s.Messages)
		s.readHandshake()
	}
}

func agentMessages(x *sim.Exchange) []*Message {
	if x.Request.Method != "POST" && x.Request.Method != sim.MethodStdin {
		return nil
	}
	return parseMessages(payload.Text(x.Request.Body.Bytes()), Message{Exchange: x, FromAgent: true, At: x.Began})
}

// serverMessages leaves out what is not JSON-RPC, such as an error page or noise on stdout.
func serverMessages(x *sim.Exchange) []*Message {
	var messages []*Message
	add := func(text, eventID string, at sim.Moment) {
		for _, m := range parseMessages(text, Message{Exchange: x, At: at, EventID: eventID}) {
			if m.Method != "" || m.IsResponse() {
				messages = append(messages, m)
			}
		}
	}
	chunks := x.Response.Chunks
	switch {
	case len(chunks) == 0:
	case x.Request.Method == sim.MethodSpawn:
		// A line is joined only once its end has come, and only if it came in pieces.
		var pieces []string
		for _, chunk := range chunks {
			for piece := range strings.Lines(payload.Text(chunk.Data.Bytes())) {
				piece, ends := strings.CutSuffix(piece, "\n")
				if pieces = append(pieces, piece); ends {
					add(strings.Join(pieces, ""), "", chunk.At)
					pieces = pieces[:0]
				}
			}
		}
	case IsEventStream(x):
		var parser sse.Parser
		for _, chunk := range chunks {
			for _, event := range parser.Feed(chunk.Data.Bytes()) {
				if event.IsMessage() {
					add(event.Data, event.ID, chunk.At)
				}
			}
		}
	default:
		add(payload.Text(x.Response.Bytes()), "", chunks[len(chunks)-1].At)
	}
	return messages
}

// IsEventStream reports whether the exchange was answered with server-sent events.
func IsEventStream(x *sim.Exchange) bool {
	return strings.HasPrefix(strings.ToLower(x.Response.Header.Get("Content-Type")), "text/event-stream")
}

func parseMessages(text string, base Message) []*Message {
	parsed, batch := jsonrpc.Parse(text)
	messages := make([]*Message, len(parsed))
	for i := range parsed {
		base.Message, base.Batched = parsed[i], batch
		messages[i] = new(base)
	}
	return messages
}

// requestKey names a request within its session.
type requestKey struct {
	fromAgent bool
	id        string
}

// Cancels returns the canonical id of the request that a notice gives up, and false for any other message.
func (m *Message) Cancels() (id string, is bool) {
	if m.Method != "notifications/cancelled" {
		return "", false
	}
	return Canonical(Field(m.Params, "requestId")), true
}

func pairCancellations(messages []*Message) {
	notices := map[requestKey]*Message{}
	for _, m := range slices.Backward(messages) {
		if id, is := m.Cancels(); is {
			notices[requestKey{m.FromAgent, id}] = m
		}
	}
	for _, m := range messages {
		if len(notices) > 0 {
			m.Cancellation = notices[requestKey{m.FromAgent, Canonical(m.ID)}]
		}
	}
}

func (r *Run) pairReplies(messages []*Message) {
	waiting := map[requestKey][]*Message{}
	for _, m := range messages {
		id := Canonical(m.ID)
		if m.IsRequest() {
			k := requestKey{m.FromAgent, id}
			waiting[k] = append(waiting[k], m)
		}
		k := requestKey{!m.FromAgent, id}
		if !m.IsResponse() || len(waiting[k]) == 0 {
			continue
		}
		// Where an id is in use twice, a response belongs to the request of its own exchange, or else to one that met no challenge.
		at := slices.IndexFunc(waiting[k], func(request *Message) bool { return request.Exchange == m.Exchange })
		if at < 0 {
			at = max(0, slices.IndexFunc(waiting[k], func(request *Message) bool { return r.ChallengeOf(request.Exchange) == nil }))
		}
		m.Request, waiting[k][at].Reply = waiting[k][at], m
		// A reply that met a challenge is sent again.
		if r.ChallengeOf(m.Exchange) == nil {
			waiting[k] = slices.Delete(waiting[k], at, at+1)
		}
	}
}
