package conversation

import (
	"cmp"
	"net/http"
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// loginEvent tells a request of a login and its answer in one line. A look at an address that has nothing is left out.
func (c *Conversation) loginEvent(a *view.AuthRequest) (_ report.Event, worthTelling bool) {
	e := toPeer(a.Exchange, c.run.Label(a.Exchange))
	if e.Fault = a.Note.Fault.String(); a.Response.Status == http.StatusNotFound && e.Fault == "" && len(c.findingsAt(a.N)) == 0 {
		return e, false
	}
	if scope := a.Params.Get("scope"); scope != "" {
		e.Title += ", scope " + scope
	}
	var got []string
	switch {
	case a.Failure() != "":
		got = append(got, a.Failure())
		if reason := cmp.Or(a.Answer.Get("error_description").Str, a.Redirect.Get("error_description")); reason != "" {
			got = append(got, reason)
		}
	case a.Endpoint == sim.Register:
		got = append(got, a.Client())
	case a.Redirect.Has("code"):
		got = append(got, "a code")
	case a.Answer.Get("refresh_token").Exists():
		got = append(got, "an access token and a refresh token")
	case a.Answer.Get("access_token").Exists():
		got = append(got, "an access token")
	}
	if got = append(got, howItEnded(a.Exchange)...); len(got) > 0 {
		e.Title += ": " + strings.Join(got, ", ")
	}
	return e, true
}

// demand says what a server wants.
func demand(c *view.Challenge) string {
	switch {
	case c.ForScopes():
		return "needs the scope " + c.Params["scope"]
	case view.Bearer(c.Exchange) != "":
		return "needs a new token"
	}
	return "needs a login"
}
