package rules

import (
	"fmt"
	"slices"
	"time"

	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var cancellationRules = []*Rule{
	{
		ID: "mcp/cancels-own-requests", Level: report.Must, needs: mcpSide | start, check: checkCancelsOwn,
		Requirement: "a cancellation names a request that the client sent, and never initialize",
		Source:      spec(allRevisions, "basic/utilities/cancellation#behavior-requirements"),
		Why:         "The server cannot find the request, and its work goes on.",
		Fix:         "Put the JSON-RPC id in requestId, with its type kept. Give up on initialize by closing the connection.",
	},
	{
		ID: "mcp/cancels-only-running", Level: report.Should, needs: bothSides, check: checkCancelsOnlyRunning,
		Requirement: "a call whose result the client has used is not cancelled",
		Source:      spec(allRevisions, "basic/utilities/cancellation#behavior-requirements"),
		Why:         "A server may undo or log finished work as abandoned. What a client believes cannot be seen, so this is a should.",
		Fix:         "Remove the abort listener when the response arrives.",
	},
	{
		ID: "mcp/cancels-abandoned", Level: report.Should, needs: bothSides | end, check: checkCancelsAbandoned,
		Requirement: "a client that stops waiting for a call cancels it",
		Source:      spec(sinceStreaming, "basic/lifecycle#timeouts"),
		Why:         "The server goes on with work, and its side effects, that the model was told had failed.",
		Fix:         "Send notifications/cancelled before closing. Only under 2026-07-28 over HTTP is closing the stream enough.",
		Excuses:     []*Excuse{answerGarbled},
	},
	{
		ID: "calls/get-their-time", Level: report.Must, Effect: Derails, needs: bothSides | timing | script, check: checkNotEarly,
		Requirement: "a call is not given up long before the configured timeout",
		Source:      kit,
		Why:         "Work that would have finished is thrown away.",
		Fix:         "Start a timer for each request, in milliseconds, and share none between calls.",
		Excuses:     []*Excuse{answerGarbled, turnCut},
	},
}

func checkCancelsOwn(run *view.Run, t *tally) {
	// A cancellation can overtake its request, or outlive its session.
	methods := map[[2]string]string{}
	for m := range agentMessages(run.Messages) {
		if key := [2]string{m.Server(), view.Canonical(m.ID)}; m.IsRequest() && (methods[key] == "" || methods[key] == "initialize") {
			methods[key] = m.Method
		}
	}
	for m := range agentMessages(run.Messages) {
		id, cancels := m.Cancels()
		if !cancels {
			continue
		}
		named := methods[[2]string{m.Server(), id}]
		if named == "initialize" {
			t.expect(false, m.Exchange, "no cancellation of initialize", "requestId %s", id)
		} else {
			t.expect(named != "", m.Exchange, "the id of a request to this server", "requestId %s", view.Excerpt(id))
		}
	}
}

func checkCancelsOnlyRunning(run *view.Run, t *tally) {
	byID := map[string][]*view.ToolCall{}
	for _, call := range run.ToolCalls {
		if call.Cancellation != nil {
			id := view.Canonical(call.ID)
			byID[id] = append(byID[id], call)
		}
	}
	for m := range agentMessages(run.Messages) {
		id, cancels := m.Cancels()
		if !cancels {
			continue
		}
		used := slices.ContainsFunc(byID[id], func(call *view.ToolCall) bool {
			return call.Session == m.Session && call.Cause != nil && call.Reply != nil &&
				call.Reply.At.Before(m.At) && slices.ContainsFunc(followed(call), call.Cause.Delivered)
		})
		t.expect(!used, m.Exchange, "no cancellation", "one for request %s, whose result was given to the model", id)
	}
}

// gaveUp returns when the agent was first seen to have stopped waiting for a call that the server was still working on.
func gaveUp(run *view.Run, call *view.ToolCall) (sim.Moment, bool) {
	// The agent may learn of a process's exit before the transcript does.
	if call.Exchange.Note.Fault.Kind == stubfault.Exit {
		return sim.Moment{}, false
	}
	if call.Cause == nil || !call.Ran() {
		return sim.Moment{}, false
	}
	var at sim.Moment
	switch turn := call.Cause.From.Turn; {
	case turn.Interrupted(sim.Cancel) && heeded(turn) && slices.Contains(turn.Unfinished(), call.Cause.From):
		at = turn.Played.Results[0].At
	case call.Cause.Next == nil, call.Cause.Next.Turn != turn && turn.Interrupted(sim.Kill):
		return sim.Moment{}, false
	default:
		at = call.Cause.Next.Began
	}
	if notice := call.Cancellation; notice != nil && notice.At.Before(at) {
		at = notice.At
	}
	carrier := call.Exchange
	if at, found := slices.BinarySearchFunc(run.Exchanges, carrier.Parent, func(x *sim.Exchange, n int) int { return x.N - n }); found {
		carrier = run.Exchanges[at]
	}
	endedByServer := carrier.Ending != sim.Abandoned && carrier.Ended.Before(at)
	return at, !endedByServer && (call.Reply == nil || at.Before(call.Reply.At))
}

func checkCancelsAbandoned(run *view.Run, t *tally) {
	for _, call := range run.ToolCalls {
		s := call.Session
		if _, abandoned := gaveUp(run, call); !abandoned || s.Revision < "2025-03-26" {
			continue
		}
		closes := s.Modern() && s.Transport == view.StreamableHTTP && call.Exchange.Ending == sim.Abandoned
		then := "the turn was cancelled"
		if next := call.Cause.Next; next != nil && next.Turn == call.Cause.From.Turn {
			then = fmt.Sprint("the agent went on in exchange ", next.N)
		}
		t.on(ofCall(call.Cause)).expect(closes || call.Cancellation != nil, call.Exchange,
			"notifications/cancelled for request "+call.ID, "none, though %s", then)
	}
}

func checkNotEarly(run *view.Run, t *tally) {
	timeout := requestTimeout(run)
	for _, call := range run.ToolCalls {
		if at, abandoned := gaveUp(run, call); abandoned && timeout > 0 {
			// The agent's timer may have started as soon as the model was asked, so only that much is sure.
			waited := at.Time - call.Cause.From.Began.Time
			t.on(ofCall(call.Cause)).expect(waited >= timeout*4/5, call.Exchange, fmt.Sprintf("a wait of %v", timeout), "it was given up within %v", waited.Round(time.Millisecond))
		}
	}
}

// requestTimeout returns the deadline that the run gave the agent for a call, or zero.
func requestTimeout(run *view.Run) time.Duration {
	return time.Duration(run.Given.RequestTimeoutMs) * time.Millisecond
}

// heeded reports whether a cancelled turn ended without waiting for the answer that the stubs were holding back.
func heeded(turn *view.Turn) bool {
	return turn.Played.Interruption.Released.Seq == 0 && len(turn.Played.Results) > 0
}
