package rules

import (
	"iter"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

// This file holds the questions that several rules ask of a run.

// agentMessages yields what the agent sent to servers, except what is not a JSON object.
func agentMessages(messages []*view.Message) iter.Seq[*view.Message] {
	return func(yield func(*view.Message) bool) {
		for _, m := range messages {
			if m.FromAgent && !m.Malformed && !yield(m) {
				return
			}
		}
	}
}

// sent returns the first message of a method that the agent sent after a moment, or nil.
func sent(messages []*view.Message, method string, after sim.Moment) *view.Message {
	for m := range agentMessages(messages) {
		if m.Method == method && after.Before(m.At) {
			return m
		}
	}
	return nil
}

// sentTo is sent for all sessions of a server.
func sentTo(run *view.Run, server, method string, after sim.Moment) *view.Message {
	for _, s := range run.Sessions {
		if s.Server != server {
			continue
		}
		if m := sent(s.Messages, method, after); m != nil {
			return m
		}
	}
	return nil
}

// attempts yields the readable requests for steps of the loop.
func attempts(run *view.Run) iter.Seq[*view.Inference] {
	return func(yield func(*view.Inference) bool) {
		for _, i := range run.Inferences {
			if i.Role == sim.RoleStep && i.Unreadable == nil && !yield(i) {
				return
			}
		}
	}
}

// attemptAfter returns the first request for a step that began after a moment, or nil.
func attemptAfter(run *view.Run, at sim.Moment) *view.Inference {
	for i := range attempts(run) {
		if at.Before(i.Began) {
			return i
		}
	}
	return nil
}

// lastInference returns the last request that was part of the loop, or nil.
func lastInference(run *view.Run) *view.Inference {
	for _, i := range slices.Backward(run.Inferences) {
		if i.Role != sim.RoleSide {
			return i
		}
	}
	return nil
}

// endedItself reports whether the agent was seen to end without the kit's help.
func endedItself(run *view.Run) bool { return run.Exit != nil && run.Exit.Killed == "" }

// exitAfter returns the exit of the agent's process that had a session, or nil if that was not seen.
func exitAfter(run *view.Run, s *view.Session) *sim.Exit {
	for _, turn := range run.Turns {
		if exit := turn.Played.Exit; exit != nil && s.Exchanges[0].Began.Before(exit.At) {
			return exit
		}
	}
	return run.Exit
}

// isEndpoint tells the MCP endpoint from the addresses at which a client looks for an authorization server.
func isEndpoint(x *sim.Exchange) bool {
	url := x.Request.URL
	return !strings.Contains(url, "/.well-known/") && !strings.HasSuffix(url, "/register") &&
		slices.Contains([]string{"POST", "GET", "DELETE"}, x.Request.Method)
}

// streamable yields the Streamable HTTP exchanges whose headers were captured.
func streamable(run *view.Run) iter.Seq2[*view.Session, *sim.Exchange] {
	return func(yield func(*view.Session, *sim.Exchange) bool) {
		for _, s := range run.Sessions {
			for _, x := range s.Exchanges {
				if s.Transport == view.StreamableHTTP && isEndpoint(x) && len(x.Request.Header) > 0 && !yield(s, x) {
					return
				}
			}
		}
	}
}
