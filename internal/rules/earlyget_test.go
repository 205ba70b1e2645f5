package rules

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/sim"
)

func TestEarlyGETMayBeOvertaken(t *testing.T) {
	// Each word is a GET after the listing: bare has no session id, and the others get a 405 or a stream that ends.
	for gets, want := range map[string]Answer{
		"refused bare":      Held,
		"bare refused":      Held,
		"bare":              Broken,
		"ended bare":        Broken,
		"refused bare bare": Broken,
	} {
		s := newStory().start()
		for get := range strings.FieldsSeq(gets) {
			s.send("ping", nil).respond(http.StatusMethodNotAllowed, "", "")
			x := s.last()
			x.Request.Method, x.Request.Body = "GET", sim.NewBody(nil)
			x.Request.Header.Set("Accept", "text/event-stream")
			switch get {
			case "bare":
				x.Request.Header.Del(sessionHeader)
			case "ended":
				x.Response.Status = http.StatusOK
			}
		}
		if got := s.outcome("mcp/sends-session-id").Answer; got != want {
			t.Errorf("%s: got %v, want %v", gets, got, want)
		}
	}
}
