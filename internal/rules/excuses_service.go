package rules

import (
	"slices"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

var staysUp = &Excuse{
	Name: "stays-up", Scope: SessionScope, From: "until the agent replaces that session",
	Cause: "the agent stays up for further prompts, as a service does, until the kit or its owner ends it",
	find: func(run *view.Run, g *grants) {
		ranBefore := run.Captured.Scripted && !run.Captured.Start
		stays := func(exit *sim.Exit) bool { return ranBefore || exit != nil && exit.Dismissed }
		if stays(run.Exit) {
			g.give(theRun{}, nil)
		}
		for _, s := range run.Sessions {
			if stays(exitAfter(run, s)) && !isReplaced(run, s) {
				g.give(s, nil)
			}
		}
	},
}

// isReplaced reports whether a process made a user's calls in a session, and then left it for a new one with the same
// server. Another user may have a session of their own.
func isReplaced(run *view.Run, s *view.Session) bool {
	var last *view.ToolCall
	for _, call := range run.ToolCalls {
		if call.Session == s {
			last = call
		}
	}
	user := func(call *view.ToolCall) string {
		if call.Cause == nil {
			return ""
		}
		return call.Cause.From.Turn.Played.User
	}
	return last != nil && slices.ContainsFunc(run.ToolCalls, func(later *view.ToolCall) bool {
		return later.Server() == s.Server && last.At.Before(later.Session.Exchanges[0].Began) &&
			user(later) == user(last) && exitAfter(run, later.Session) == exitAfter(run, s)
	})
}
