package rules

import (
	"cmp"
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

// This file holds the excuses that a server's faults give. A fault without an effect gives none.

var faultExcuses = []*Excuse{answerLost, answerGarbled, answerLate, requestFailed, sessionOver, serverGone, serverUnreached, listingFailed, listingSlow}

const untilReachedAgain = "until that server answers the agent again"

var (
	answerLost = &Excuse{
		Name: "answer-lost", Scope: CallScope,
		Cause: "the connection was reset, perhaps before the agent read the result, and the agent told the model that the call failed",
		find: forResults(func(_ *view.Run, asked *view.ModelCall, call *view.ToolCall) bool {
			return call.Reply.Exchange.Ending == sim.Reset && asked.ToldOfFailure()
		}),
	}
	answerGarbled = &Excuse{
		Name: "answer-garbled", Scope: CallScope,
		Cause: "the server sent something other than a valid response, and the agent may have accepted that as the response",
		find: forCalls(func(_ *view.Run, asked *view.ModelCall) bool {
			return slices.ContainsFunc(asked.Sent, func(call *view.ToolCall) bool { return call.Exchange.Note.Fault.Kind == stubfault.Raw })
		}),
	}
	answerLate = &Excuse{
		Name: "answer-late", Scope: CallScope,
		Cause: "the result may have arrived just after the agent's timeout, and the agent told the model that the call failed",
		find: forCalls(func(run *view.Run, asked *view.ModelCall) bool {
			call, timeout := asked.Outcome(), requestTimeout(run)
			if call == nil || timeout == 0 || !asked.ToldOfFailure() {
				return false
			}
			over := call.Exchange.Ended
			if call.Reply != nil {
				over = call.Reply.At
			}
			return asked.Next.Began.Time-asked.From.Began.Time >= timeout && over.Time-asked.Sent[0].At.Time > timeout/2
		}),
	}
	requestFailed = &Excuse{
		Name: "request-failed", Scope: SessionScope, From: untilReachedAgain,
		Cause: "a request was refused, broken off or left waiting, after which a client may drop its connection",
		find:  forServerFaults(failedRequest),
	}
	sessionOver = &Excuse{
		Name: "session-over", Scope: SessionScope, From: untilReachedAgain,
		Cause: "the session expired, its stream or process ended, or the server printed something that is not JSON-RPC",
		find:  forServerFaults(hasEffect(stubfault.SessionOver)),
	}
	serverGone = &Excuse{
		Name: "server-gone", Scope: ServerScope, From: untilReachedAgain,
		Cause: "the server is down, its login cannot succeed, or it insists on a revision or an address that a client may refuse",
		find:  forServerFaults(hasEffect(stubfault.ServerGone)),
	}
	listingFailed = &Excuse{
		Name: "listing-failed", Scope: ServerScope, From: untilReachedAgain,
		Cause: "a listing of tools got an error, or pages that a client may refuse",
		find: forServerFaults(func(run *view.Run, x *sim.Exchange) bool {
			return x.Note.Fault.Effect == stubfault.AnswerLost && methodOf(run, x) == "tools/list"
		}),
	}
	serverUnreached = &Excuse{
		Name: "server-unreached", Scope: RunScope,
		Cause: "a server of the run input was never reached",
		find: func(run *view.Run, g *grants) {
			reached := map[string]bool{}
			for _, s := range run.Sessions {
				reached[s.Server] = true
			}
			if len(run.Given.MCP) > len(reached) {
				g.give(theRun{}, nil)
			}
		},
	}
	listingSlow = &Excuse{
		Name: "listing-slow", Scope: ServerScope,
		Cause: "the server was slow to start (a second, or half the timeout if that is less), and the agent went on without it",
		find:  findSlowListings,
	}
)

func hasEffect(effect stubfault.Effect) func(*view.Run, *sim.Exchange) bool {
	return func(_ *view.Run, x *sim.Exchange) bool { return x.Note.Fault.Effect == effect }
}

// agentMessage returns the first message that the agent sent in an exchange, or nil.
func agentMessage(run *view.Run, x *sim.Exchange) *view.Message {
	if messages := run.MessagesOf(x); len(messages) > 0 && messages[0].FromAgent {
		return messages[0]
	}
	return nil
}

func methodOf(run *view.Run, x *sim.Exchange) string {
	if m := agentMessage(run, x); m != nil {
		return m.Method
	}
	return ""
}

func failedRequest(run *view.Run, x *sim.Exchange) bool {
	m, fault := agentMessage(run, x), x.Note.Fault
	switch {
	case run.ChallengeOf(x) != nil:
		return lockedOut(run, run.ChallengeOf(x)) || neverAllowed(run, run.ChallengeOf(x))
	case x.Side == sim.Auth:
		return false
	case m != nil && m.Probes() && !m.Session.Modern():
		return false // an older server refuses it without harm
	case fault.Kind == stubfault.Error:
		return methodOf(run, x) != "tools/call" && methodOf(run, x) != "tools/list"
	case fault.Kind == stubfault.CursorLoop, fault.Kind == stubfault.NullCursor, fault.Effect == stubfault.SessionOver, fault.Effect == stubfault.ServerGone:
		return false
	case fault.Effect == stubfault.AnswerLost, x.Ending == sim.Reset:
		return true
	case x.Request.Method == "POST" && x.Response.Status >= 400:
		// A refused initialize is how a client finds the HTTP+SSE transport.
		return methodOf(run, x) != "initialize" ||
			!slices.ContainsFunc(run.Sessions, func(s *view.Session) bool { return s.Server == x.Peer && s.Transport == view.HTTPSSE })
	}
	return m != nil && m.IsRequest() && timedOut(run, m)
}

// patience is the shortest wait that the rules accept as an agent's timeout.
func patience(run *view.Run) time.Duration {
	return min(time.Second, cmp.Or(requestTimeout(run)/2, time.Second))
}

// timedOut reports whether the agent waited for an answer, and then went on without it.
func timedOut(run *view.Run, request *view.Message) bool {
	if request.Reply != nil && request.Reply.At.Time-request.At.Time < patience(run) || request.Method == "subscriptions/listen" {
		return false
	}
	var wentOn sim.Moment
	switch notice, next := request.Cancellation, attemptAfter(run, request.At); {
	case notice != nil:
		wentOn = notice.At
	case request.Exchange.Ending == sim.Abandoned:
		wentOn = request.Exchange.Ended
	case next != nil:
		wentOn = next.Began
	default:
		return false
	}
	return wentOn.Time-request.At.Time >= patience(run) && (request.Reply == nil || wentOn.Before(request.Reply.At))
}

// forServerFaults grants an excuse for a server, from a fault until the agent is seen to have got over it.
func forServerFaults(holds func(*view.Run, *sim.Exchange) bool) func(*view.Run, *grants) {
	return func(run *view.Run, g *grants) {
		for _, s := range run.Sessions {
			for _, x := range s.Exchanges {
				if holds(run, x) {
					from := playedAt(x)
					g.giveFor(span{from, reachedAgain(run, s, x, from)}, serverName(x.Peer), x)
				}
			}
		}
		for _, l := range run.Logins {
			for _, a := range l.Requests {
				if holds(run, a.Exchange) {
					g.giveFor(span{a.Began, reachedAgain(run, nil, a.Exchange, a.Began)}, serverName(a.Peer), a.Exchange)
				}
			}
		}
	}
}

// playedAt returns the earliest moment at which the agent can have met the fault of an exchange.
func playedAt(x *sim.Exchange) sim.Moment {
	// A process or a stream that carries many answers is cut after the last of them.
	carries := x.Request.Method == sim.MethodSpawn || x.Request.Method == "GET"
	if chunks := x.Response.Chunks; carries && len(chunks) > 0 && x.Note.Fault.Kind != stubfault.Noise && x.Note.Fault.Effect != stubfault.ServerGone {
		return chunks[len(chunks)-1].At
	}
	return x.Began
}

// reachedAgain returns when the agent recovered from a fault: the server's next answer to a listing or a call that was
// sent in a new session, in a later step, or as part of connecting.
func reachedAgain(run *view.Run, s *view.Session, fault *sim.Exchange, from sim.Moment) sim.Moment {
	nextStep, method := attemptAfter(run, from), methodOf(run, fault)
	starting := method == "initialize" || method == "tools/list"
	for m := range agentMessages(run.Messages) {
		if !from.Before(m.At) || m.Server() != fault.Peer || m.Method != "tools/list" && m.Method != "tools/call" ||
			m.Reply == nil || m.Reply.Result == "" || m.Exchange.Note.Fault.Harmful() {
			continue
		}
		if m.Session != s || nextStep != nil && nextStep.Began.Before(m.At) && m.Method == "tools/call" || starting && m.Method == "tools/list" {
			return m.Reply.At
		}
	}
	return endOfRun
}

func findSlowListings(run *view.Run, g *grants) {
	first := run.Step(1)
	if first == nil {
		return
	}
	available := run.Available(first.Last())
	for m := range agentMessages(run.Messages) {
		offered := func(tool *view.ListedTool) bool {
			return tool.Server == m.Server() && slices.Contains(available, tool.Ref())
		}
		if m.Exchange.Note.Fault.Played() && m.Reply != nil && m.At.Before(first.Last().Began) &&
			m.Reply.At.Time-m.At.Time >= patience(run) && !slices.ContainsFunc(run.Listed, offered) {
			g.give(serverName(m.Server()), m.Exchange)
		}
	}
}
