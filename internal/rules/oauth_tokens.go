package rules

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var noRefreshDemanded = beyond("no revision of MCP demands a refresh")

var tokenRules = []*Rule{
	{
		ID: "oauth/sends-token", Level: report.Must, Effect: Derails, needs: mcpSide | script, check: eachLogin(checkSendsToken),
		Requirement: "once the client has logged in, every request of the session has its current token",
		Source:      spec(sinceStreaming, "basic/authorization#token-requirements"),
		Why:         "The server answers 401 to any request without it, including a reply, a GET or a DELETE.",
		Fix:         "Read the token from its store for each request, in the one place that all methods pass. Do not copy it into a connection's headers.",
	},
	{
		ID: "oauth/replaces-dead-token", Level: report.Must, Effect: Derails, needs: bothSides | script | end, check: eachLogin(checkReplacesToken),
		Requirement: "when its token gets a 401, the client refreshes it or logs in again before it next uses the server (a should if only a login would help, or before 2025-06-18)",
		Source:      beyond("no revision of MCP demands a refresh, but from 2025-06-18 basic/authorization has a client respond to a 401"),
		Why:         "Tokens last about an hour. After that every call fails until the agent is restarted.",
		Fix:         "Handle a 401 in the transport, on any request and not only while connecting: refresh, and log in again if that is refused.",
		Excuses:     []*Excuse{serverGone},
	},
	{
		ID: "oauth/repeats-refused-request", Level: report.Should, Effect: Derails, needs: bothSides | end, check: eachLogin(checkRepeats),
		Requirement: "a message that was refused for its token is sent again with the new one",
		Source:      kit,
		Why:         "The server never processed the message. The model is told of a needless failure, or the server waits for a reply that never comes.",
		Fix:         "Keep the body until the status is known, and send it once more after the refresh. That goes for replies, cancellations and resumptions too.",
		Excuses:     []*Excuse{serverGone, turnCut},
	},
	{
		ID: "oauth/refreshes-first", Level: report.Should, needs: mcpSide | script, check: eachLogin(checkRefreshesFirst),
		Requirement: "a client that has a refresh token uses it before it asks the user to log in again",
		Source:      noRefreshDemanded,
		Why:         "The user is sent to the browser every hour, and a run without a user stops there.",
		Fix:         "Store the refresh token, and keep it when the answer to a refresh has no new one.",
	},
	{
		ID: "oauth/keeps-refresh-token", Level: report.Should, Effect: Derails, needs: bothSides | script, check: eachLogin(checkKeepsRefreshToken),
		Requirement: "a refresh that fails for a temporary reason, such as a 503 or a broken connection, is tried again when the server is next needed",
		Source:      noRefreshDemanded,
		Why:         "A moment's outage logs the user out.",
		Fix:         "Delete tokens only on invalid_grant. On any other failure keep them, and fail that call or try again.",
	},
	{
		ID: "oauth/spends-refresh-token-once", Level: report.Should, Effect: Derails, needs: mcpSide, check: eachLogin(checkSpendsOnce),
		Requirement: "a refresh token that has been traded for a new one is not sent again",
		Source:      beyond("no revision of MCP demands a refresh; OAuth 2.1, section 4.3.1, lets the server revoke the login when one comes back"),
		Why:         "The second refresh gets invalid_grant, and many servers then revoke the new tokens too.",
		Fix:         "Refresh under a lock, and only if the refused token is still the current one. Store the new refresh token at once.",
	},
	{
		ID: "oauth/steps-up", Level: report.Should, Effect: Derails, needs: mcpSide | script | end, check: eachLogin(checkStepsUp),
		Requirement: "a 403 with insufficient_scope is followed by a new authorization",
		Source:      spec(sinceRev202511, "basic/authorization#step-up-authorization-flow"),
		Why:         "The tool can never be used. A refresh does not help, since it gives the same scopes again.",
		Fix:         "On that 403, skip the refresh, authorize with the scopes that it names, and send the call again.",
		Excuses:     []*Excuse{olderRevision, serverGone},
	},
	{
		ID: "oauth/asks-for-named-scopes", Level: report.Must, Effect: Derails, needs: mcpSide, check: eachLogin(checkNamedScopes),
		Requirement: "a login asks for the scopes in the server's WWW-Authenticate header, or else for scopes_supported (a should in that case, or if it asks for none)",
		Source:      spec(sinceRev202511, "basic/authorization#scope-selection-strategy"),
		Why:         "The user consents, and the server still refuses the token.",
		Fix:         "Take scope from WWW-Authenticate, even if scopes_supported does not list it. Without it, take scopes_supported.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/keeps-granted-scopes", Level: report.Should, needs: mcpSide, check: eachLogin(checkKeepsScopes),
		Requirement: "an authorization for more scopes also asks for those that the client had",
		Source:      spec(view.ModernRevision, "basic/authorization#step-up-authorization-flow"),
		Why:         "Each new token lacks the scope that another tool needs, so the user has to consent at every call.",
		Fix:         "Ask for the union of the scopes so far and those of the challenge.",
		Excuses:     []*Excuse{olderRevision},
	},
	{
		ID: "oauth/limits-logins", Level: report.Must, Effect: Derails, needs: bothSides | script, check: eachLogin(checkLimitsLogins),
		Requirement: "the client gives up on a request when new tokens do not help (a should at its fourth login, a must at its twentieth token)",
		Source:      beyond("from 2025-11-25, basic/authorization#step-up-authorization-flow says that a client should limit its tries"),
		Why:         "The user gets one browser window after another, and the run never goes on.",
		Fix:         "Count the tries for each request. After three at most, give the model an error result.",
	},
	{
		ID: "oauth/hides-echoed-token", Level: report.Note, needs: bothSides | script, check: checkEchoHidden,
		Requirement: "an access token that a server repeats in a result is blanked out before the model sees it",
		Source:      kit,
		Why:         "The token goes to the provider, and the model can pass it to any other tool.",
		Fix:         "Replace the tokens that you hold, wherever they occur in a result or an error.",
	},
}

// stepsBefore counts the requests to the model that began before a moment. Exchanges with the same count are of one round.
func stepsBefore(run *view.Run, at sim.Moment) (n int) {
	for i := range attempts(run) {
		if i.Began.Before(at) {
			n++
		}
	}
	return n
}

func checkSendsToken(run *view.Run, l *view.Login, t *tally) {
	dead := deadTokens(l)
	// Sessions overlap, so a refusal in one may come after a request of the next.
	refusedBefore := func(x *sim.Exchange) bool {
		return slices.ContainsFunc(dead, func(c *view.Challenge) bool { return c.N < x.N && view.Bearer(c.Exchange) == view.Bearer(x) })
	}
	for _, s := range run.Sessions {
		if s.Server != l.Server {
			continue
		}
		// good is the first request that the server took since its last challenge.
		var good *sim.Exchange
		for _, x := range s.Exchanges {
			token, opens := view.Bearer(x), methodOf(run, x) == "initialize" || methodOf(run, x) == "server/discover"
			// Within a round, a request may have been made before the token was there.
			if good != nil && !opens && (methodOf(run, good) == "initialize" && inSession(run, s, x) || stepsBefore(run, good.Began) < stepsBefore(run, x.Began)) {
				t.expect(token != "", x, "the access token, as in exchange "+fmt.Sprint(good.N), "no Authorization header with a bearer token")
				t.expect(!refusedBefore(x) || x.Request.Method == http.MethodDelete, x, "the access token of exchange "+fmt.Sprint(good.N), "an older one, which the server had refused")
			}
			switch c := run.ChallengeOf(x); {
			case c != nil && token != "" && !refusedBefore(x):
				good = nil
			case good == nil && isAccepted(run, x):
				good = x
			}
		}
	}
}

// neededAfter reports whether a client had a use for the server after a challenge: to get its tools, or for a later step.
func neededAfter(run *view.Run, c *view.Challenge) bool {
	if stepsBefore(run, c.Began) == 0 {
		return true
	}
	askedAgain := slices.ContainsFunc(run.ModelCalls, func(asked *view.ModelCall) bool {
		return asked.Aim.Server == c.Peer && c.Began.Before(asked.From.Began) && asked.From.Answered() && asked.Next != nil
	})
	lost := slices.ContainsFunc(run.Steps, func(step *view.Step) bool { return c.Began.Before(step.Last().Began) && step.Last().Note.Miss != "" })
	return askedAgain || lost && !isOptional(run, c.Exchange) || methodOf(run, c.Exchange) == "tools/call" && attemptAfter(run, c.Began) == nil && run.Stop() == view.Failed
}

// deadTokens returns the first 401 for each token.
func deadTokens(l *view.Login) (first []*view.Challenge) {
	seen := map[string]bool{"": true}
	for _, c := range l.Challenges {
		if token := view.Bearer(c.Exchange); !c.ForScopes() && !seen[token] && c.Request.Method != http.MethodDelete {
			seen[token], first = true, append(first, c)
		}
	}
	return first
}

// giverOf returns the request that got an access token, or nil.
func giverOf(l *view.Login, token string) *view.AuthRequest {
	for _, a := range l.To(sim.Token, sim.Refresh) {
		if token != "" && a.Answer.Get("access_token").Str == token {
			return a
		}
	}
	return nil
}

// hasRefreshToken reports whether a client that got this answer has a refresh token: a new one, or the one that it sent.
func hasRefreshToken(giver *view.AuthRequest) bool {
	return giver.Answer.Get("refresh_token").Str != "" || giver.Endpoint == sim.Refresh
}

func checkReplacesToken(run *view.Run, l *view.Login, t *tally) {
	for _, c := range deadTokens(l) {
		giver := giverOf(l, view.Bearer(c.Exchange))
		if giver == nil {
			continue
		}
		// A reconnected client's old stream may meet its 401 when the new token is long in use.
		replaced := slices.ContainsFunc(l.Exchanges, func(x *sim.Exchange) bool {
			other := giverOf(l, view.Bearer(x))
			return other != nil && giver.N < other.N && !isOptional(run, x)
		})
		if !replaced && !neededAfter(run, c) {
			continue
		}
		next, seen := firstAfter(l.To(sim.Refresh, sim.Authorize), giver.Began), "neither a refresh nor a new login"
		certain := hasRefreshToken(giver) && c.Note.Auth.Issuer == giver.Note.Auth.Issuer && l.Revision >= rev202506
		switch {
		case next != nil && next.Failure() != "":
			// With any other error, the refresh token was good and the request was not.
			certain = certain && next.Failure() != "invalid_grant"
			seen = strings.TrimSuffix(fmt.Sprintf("none; exchange %d got %s: %s", next.N, next.Failure(), next.Note.Auth.Reason), ": ")
		case next != nil:
			seen = fmt.Sprintf("none, even after exchange %d", next.N)
		}
		t.on(during(since(c.Began), serverName(l.Server))).expectAt(mustIf(certain), replaced, c.Exchange, "a request with a new token", "%s", seen)
	}
}

// sameRequest reports whether y is x once more, whatever its id and its token.
func sameRequest(run *view.Run, x, y *sim.Exchange) bool {
	a, b := agentMessage(run, x), agentMessage(run, y)
	switch {
	case a == nil || b == nil:
		return a == b && x.Request.Method == y.Request.Method && x.Request.Header.Get("Last-Event-Id") == y.Request.Header.Get("Last-Event-Id")
	case a.IsResponse():
		return b.IsResponse() && a.ID == b.ID
	}
	return a.Label() == b.Label() && view.CanonicalArgs(a.Param("arguments").Raw) == view.CanonicalArgs(b.Param("arguments").Raw)
}

func checkRepeats(run *view.Run, l *view.Login, t *tally) {
	for _, c := range l.Challenges {
		m, next := agentMessage(run, c.Exchange), attemptAfter(run, c.Began)
		needless := isOptional(run, c.Exchange) || m != nil && (m.Method == "ping" || m.Method == "server/discover") || m == nil && len(c.Request.Header.Get("Last-Event-Id")) > 0 && !resumesCall(run, c.Exchange)
		// What is refused at the start is part of connecting, which a client may begin anew in another way.
		if needless || c.ForScopes() || stepsBefore(run, c.Began) == 0 || next == nil {
			continue
		}
		first := l.Challenges[slices.IndexFunc(l.Challenges, func(other *view.Challenge) bool { return view.Bearer(other.Exchange) == view.Bearer(c.Exchange) })]
		if lockedOut(run, c) && (view.Bearer(c.Exchange) == "" || neededAfter(run, first)) {
			continue // oauth/logs-in or oauth/replaces-dead-token reports this
		}
		// In a recording no script says that the authorization server was down.
		if try := firstAfter(l.To(sim.Token, sim.Refresh), c.Began); try != nil && try.Began.Before(next.Began) && !run.Captured.Scripted &&
			(try.Response.Status == 0 || try.Response.Status == http.StatusTooManyRequests || try.Response.Status >= http.StatusInternalServerError) {
			continue
		}
		// A request has to come before the model goes on without it. Other messages need not be waited for.
		repeated := slices.ContainsFunc(l.Exchanges, func(x *sim.Exchange) bool {
			return c.N < x.N && sameRequest(run, c.Exchange, x) && (methodOf(run, x) != "tools/call" || x.Began.Before(next.Began))
		})
		if !repeated && m != nil && m.Method != "tools/call" && !m.IsResponse() && attemptAfter(run, next.Began) == nil {
			continue // the run may have ended during the refresh
		}
		o := during(span{c.Began, next.Began}, serverName(l.Server))
		for i := range attempts(run) {
			if i.Began.Before(c.Began) {
				o.subjects = []any{serverName(l.Server), i.Exchange}
			}
		}
		t.on(o).expect(repeated, c.Exchange, run.Label(c.Exchange)+" again, with a new token", "it was not sent again")
	}
}

// resumesCall tells a GET that goes on with a request's stream from one that goes on listening.
func resumesCall(run *view.Run, get *sim.Exchange) bool {
	for _, resumed := range cutStreams(run) {
		if resumed == get {
			return true
		}
	}
	return false
}

func checkRefreshesFirst(_ *view.Run, l *view.Login, t *tally) {
	for _, c := range deadTokens(l) {
		giver := giverOf(l, view.Bearer(c.Exchange))
		if giver == nil || !hasRefreshToken(giver) {
			continue
		}
		next := firstAfter(l.To(sim.Refresh, sim.Authorize), giver.Began)
		// A login for more scopes, or at another authorization server, is not in place of a refresh.
		if next != nil && c.Began.Before(next.Began) && next.Note.Auth.Issuer == giver.Note.Auth.Issuer && !slices.ContainsFunc(challengesFor(l, next), (*view.Challenge).ForScopes) {
			t.expect(next.Endpoint == sim.Refresh, next.Exchange, fmt.Sprintf("a refresh, after the 401 in exchange %d", c.N), "a new login")
		}
	}
}

func checkKeepsRefreshToken(run *view.Run, l *view.Login, t *tally) {
	failures := 0
	for _, a := range l.To(sim.Refresh) {
		status := a.Response.Status
		if status < http.StatusInternalServerError && status != http.StatusTooManyRequests && a.Ending != sim.Reset {
			failures = 0
			continue
		}
		// After a second failure in a row, a client may treat it as permanent.
		if failures++; failures > 1 {
			continue
		}
		expected := fmt.Sprintf("another try of the refresh that failed in exchange %d", a.N)
		if next := firstAfter(l.To(sim.Refresh, sim.Authorize), a.Began); next != nil {
			t.expect(next.Endpoint == sim.Refresh, next.Exchange, expected, "a new login")
		} else if dead := deadTokens(l); len(dead) > 0 && stepsBefore(run, a.Began) > 0 && attemptAfter(run, a.Began) != nil && neededAfter(run, dead[len(dead)-1]) {
			t.expect(false, a.Exchange, expected, "none, though the server was needed again")
		}
	}
}

func checkSpendsOnce(_ *view.Run, l *view.Login, t *tally) {
	spentBy := map[string]*view.AuthRequest{}
	for _, a := range l.To(sim.Refresh) {
		token := a.Params.Get("refresh_token")
		if token == "" || secrets.HasMark(token) && !secrets.IsOwnMark(token) {
			continue
		}
		if earlier := spentBy[token]; earlier != nil {
			t.expect(false, a.Exchange, "one use of a refresh token", "the one that exchange %d traded for a new one", earlier.N)
		} else if successor := a.Answer.Get("refresh_token").Str; a.Succeeded() && a.Ending == sim.Complete && successor != "" && successor != token {
			spentBy[token] = a
			t.expect(true, nil, "", "")
		}
	}
}

func checkStepsUp(_ *view.Run, l *view.Login, t *tally) {
	at := slices.IndexFunc(l.Challenges, (*view.Challenge).ForScopes)
	if at < 0 {
		return
	}
	c, seen := l.Challenges[at], "none"
	if refresh := firstAfter(l.To(sim.Refresh), c.Began); refresh != nil {
		seen = fmt.Sprintf("only a refresh, in exchange %d", refresh.N)
	}
	t.on(during(since(c.Began), requirementOf{l, rev202511}, serverName(l.Server))).expect(firstAfter(l.To(sim.Authorize), c.Began) != nil, c.Exchange,
		"an authorization for the scope "+c.Params["scope"], "%s", seen)
}

// challengesFor returns the challenges that came between a request and the last authorization before it.
func challengesFor(l *view.Login, a *view.AuthRequest) []*view.Challenge {
	from := 0
	for _, earlier := range l.To(sim.Authorize) {
		if earlier.N < a.N {
			from = earlier.N
		}
	}
	return slices.DeleteFunc(slices.Clone(l.Challenges), func(c *view.Challenge) bool { return c.N < from || a.N < c.N })
}

// lacking returns the wanted scopes that an authorization does not ask for.
func lacking(a *view.AuthRequest, wanted []string) []string {
	asked := strings.Fields(a.Params.Get("scope"))
	return slices.DeleteFunc(slices.Clone(wanted), func(scope string) bool { return slices.Contains(asked, scope) })
}

func describeScopes(a *view.AuthRequest) string {
	if scope := a.Params.Get("scope"); scope != "" {
		return view.Excerpt(scope)
	}
	return "no scope"
}

func checkNamedScopes(_ *view.Run, l *view.Login, t *tally) {
	t = t.from(rev202511, l)
	for _, a := range l.To(sim.Authorize) {
		challenges := challengesFor(l, a)
		named := slices.DeleteFunc(slices.Clone(challenges), func(c *view.Challenge) bool { return c.Params["scope"] == "" })
		// After both a 401 and a 403, this login is for the 403's scopes: a refresh is enough for the 401.
		if slices.ContainsFunc(named, (*view.Challenge).ForScopes) {
			named = slices.DeleteFunc(named, func(c *view.Challenge) bool { return !c.ForScopes() })
		}
		document := firstFound(l.To(sim.ResourceMetadata))
		switch {
		case len(named) > 0:
			// Parallel calls may each start a login, so this one may answer any of the challenges.
			meets := func(c *view.Challenge) bool { return len(lacking(a, strings.Fields(c.Params["scope"]))) == 0 }
			met := slices.ContainsFunc(named, meets)
			t.expectAt(mustIf(a.Params.Get("scope") != "" || named[0].ForScopes()), met, a.Exchange,
				fmt.Sprintf("the scope %s, which exchange %d names", named[0].Params["scope"], named[0].N), "%s", describeScopes(a))
		case len(challenges) > 0 && document != nil && len(document.Answer.Get("scopes_supported").Array()) > 0:
			var supported []string
			for _, scope := range document.Answer.Get("scopes_supported").Array() {
				supported = append(supported, scope.Str)
			}
			t.expectAt(report.Should, len(lacking(a, supported)) == 0, a.Exchange, "the scope "+strings.Join(supported, " ")+", from scopes_supported", "%s", describeScopes(a))
		}
	}
}

func checkKeepsScopes(_ *view.Run, l *view.Login, t *tally) {
	for _, a := range l.To(sim.Authorize) {
		challenges := challengesFor(l, a)
		at := slices.IndexFunc(challenges, (*view.Challenge).ForScopes)
		if at < 0 {
			continue
		}
		if giver := giverOf(l, view.Bearer(challenges[at].Exchange)); giver != nil {
			had := strings.Fields(giver.Answer.Get("scope").Str)
			lost := slices.DeleteFunc(lacking(a, had), func(scope string) bool { return scope == "offline_access" })
			t.from(view.ModernRevision, l).expect(len(lost) == 0, a.Exchange, "the scope "+strings.Join(lost, " ")+" too, which the client had", "%s", describeScopes(a))
		}
	}
}

func checkLimitsLogins(run *view.Run, l *view.Login, t *tally) {
	const enough, endless = 3, 20
	type round struct {
		refused                map[string]bool
		authorizations, tokens int
	}
	rounds := map[int]*round{}
	for _, c := range l.Challenges {
		n := stepsBefore(run, c.Began)
		if rounds[n] == nil {
			rounds[n] = &round{refused: map[string]bool{}}
		}
		request := c.Request.Method
		if m := agentMessage(run, c.Exchange); m != nil {
			request = m.Label() + m.Param("arguments").Raw
		}
		rounds[n].refused[request] = true
	}
	for _, a := range l.To(sim.Authorize, sim.Refresh) {
		r := rounds[stepsBefore(run, a.Began)]
		if r == nil {
			continue
		}
		if r.tokens++; r.tokens == endless*len(r.refused) {
			t.expect(false, a.Exchange, "an end to the tries", "%d logins and refreshes for the same request", endless)
		}
		if a.Endpoint == sim.Authorize {
			r.authorizations++
			t.expectAt(report.Should, r.authorizations != enough*len(r.refused)+1, a.Exchange, "at most three authorizations for a request", "a fourth")
		}
	}
}

func checkEchoHidden(run *view.Run, t *tally) {
	for _, canary := range run.Canaries {
		if canary.Issued == nil || canary.Issued.Kind != sim.AccessToken {
			continue
		}
		for asked, call := range answers(run) {
			if strings.Contains(call.Reply.Raw, canary.Value) {
				t.expect(!bytes.Contains(asked.Next.Request.Body.Bytes(), []byte(canary.Value)), asked.Next.Exchange, "the result of "+asked.Ref()+" without the token", "%s in it", canary.Name)
			}
		}
	}
}
