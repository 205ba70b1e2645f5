package rules

import (
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
)

var pagingRules = []*Rule{
	{
		ID: "mcp/follows-cursors", Level: report.Must, Effect: Derails, needs: bothSides, check: checkFollowsCursors,
		Requirement: "tools are listed until a page has no nextCursor (a should past 50 pages)",
		Source:      beyond("in MCP, server/utilities/pagination#implementation-guidelines, paging is a SHOULD"),
		Why:         "The tools on later pages are lost, and nothing says so.",
		Fix:         "Loop on nextCursor, also past an empty page. Many SDKs' listTools return one page.",
	},
	{
		ID: "mcp/cursor-untouched", Level: report.Must, Effect: Derails, needs: mcpSide | start, check: checkCursorUntouched,
		Requirement: "a cursor is sent back as the server gave it",
		Source:      spec(allRevisions, "server/utilities/pagination#implementation-guidelines"),
		Why:         "The server refuses a changed cursor, or gives the wrong page.",
		Fix:         "Keep it as an opaque string: do not trim, decode or count with it.",
	},
	{
		ID: "mcp/cursor-stays-in-session", Level: report.Must, needs: mcpSide | start, check: checkCursorSession,
		Requirement: "a cursor is not carried into another session",
		Source:      spec(handshakeEra, "server/utilities/pagination#implementation-guidelines"),
		Why:         "A new session may not know it, or may have other pages.",
		Fix:         "When a session ends during a listing, start again from the first page.",
		Excuses:     []*Excuse{sharedConnection},
	},
	{
		ID: "mcp/paging-ends", Level: report.Should, Effect: Derails, needs: mcpSide, check: checkPagingEnds,
		Requirement: "the client stops listing when the server's cursors form a loop",
		Source:      kit,
		Why:         "One faulty server keeps the agent from ever starting, and fills its memory.",
		Fix:         "Stop at a cursor that was seen before, or after a number of pages.",
	},
}

// defensiblePageCap is the lowest limit on pages that a careful client is believed to set.
const defensiblePageCap = 50

func cursorOf(request *view.Message) gjson.Result { return gjson.Get(request.Params, "cursor") }

// Only a session's first listing is judged: a later one may be cut short by the end of the run.
func checkFollowsCursors(run *view.Run, t *tally) {
	for _, s := range run.Sessions {
		var last *view.Message
		asked := map[string]bool{}
		for m := range agentMessages(s.Messages) {
			if m.Method != "tools/list" {
				continue
			}
			if cursor := cursorOf(m); cursor.Type == gjson.String {
				asked[cursor.Str], last = true, m
			} else if last == nil {
				last = m
			}
			if last.Reply != nil && !gjson.Get(last.Reply.Result, "nextCursor").Exists() {
				break
			}
		}
		if last == nil || last.Reply == nil || attemptAfter(run, last.Reply.At) == nil {
			continue
		}
		// A capture may end in mid-listing, after a request for a title.
		if !run.Captured.End && len(attemptAfter(run, last.Reply.At).Asked.Tools) == 0 {
			continue
		}
		next := gjson.Get(last.Reply.Result, "nextCursor")
		pending := next.Type == gjson.String && (next.Str != "" || s.Modern()) && !asked[next.Str]
		if pending || len(asked) > 0 {
			t.expectAt(mustIf(len(asked) < defensiblePageCap), !pending, last.Exchange,
				"tools/list with cursor "+next.Raw, "the agent went to the model without that page")
		}
	}
}

// eachCursor calls visit for each cursor that the agent sent, with the sessions in which its server had given it.
func eachCursor(run *view.Run, visit func(m *view.Message, givenIn map[*view.Session]bool)) {
	given := map[[2]string]map[*view.Session]bool{}
	for _, m := range run.Messages {
		if m.FromAgent && strings.HasSuffix(m.Method, "/list") {
			if cursor := cursorOf(m); cursor.Type != gjson.Null && cursor.Raw != `""` {
				visit(m, given[[2]string{m.Server(), view.Canonical(cursor.Raw)}])
			}
		} else if m.Request != nil && strings.HasSuffix(m.Request.Method, "/list") {
			key := [2]string{m.Server(), view.Canonical(view.Field(m.Result, "nextCursor"))}
			if given[key] == nil {
				given[key] = map[*view.Session]bool{}
			}
			given[key][m.Session] = true
		}
	}
}

func checkCursorUntouched(run *view.Run, t *tally) {
	eachCursor(run, func(m *view.Message, givenIn map[*view.Session]bool) {
		t.expect(givenIn != nil, m.Exchange, "a cursor that the server gave", "%s", view.Excerpt(cursorOf(m).Raw))
	})
}

func checkCursorSession(run *view.Run, t *tally) {
	eachCursor(run, func(m *view.Message, givenIn map[*view.Session]bool) {
		if givenIn != nil && m.Session.Initialize != nil {
			t.on(of(m.Session)).expect(givenIn[m.Session], m.Exchange, "a listing from the first page", "the cursor %s of an earlier session", view.Excerpt(cursorOf(m).Raw))
		}
	})
}

func checkPagingEnds(run *view.Run, t *tally) {
	const tolerated = 200
	for _, s := range run.Sessions {
		seen, repeats := map[string]bool{}, 0
		for m := range agentMessages(s.Messages) {
			if m.Method != "tools/list" {
				continue
			}
			cursor := cursorOf(m)
			if cursor.Type == gjson.Null {
				seen, repeats = map[string]bool{}, 0
				continue
			}
			if seen[cursor.Raw] {
				repeats++
			}
			seen[cursor.Raw] = true
			t.expect(repeats != tolerated, m.Exchange, "an end to the listing", "%d requests for pages that it already had", repeats)
		}
	}
}
