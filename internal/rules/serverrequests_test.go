package rules

import (
	"net/http"
	"testing"

	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

func TestSilenceIsAShouldOnlyWhereTheServerMayNotAsk(t *testing.T) {
	for capabilities, want := range map[string]report.Level{"roots": report.Must, "sampling": report.Should} {
		s := newStory()
		s.send("initialize", object{"capabilities": object{capabilities: object{}}}).reply(object{"protocolVersion": "2025-11-25"})
		s.list(s.tool("buy")).offer(s.tool("buy")).ask("buy").call("buy").returns("ok", object{"id": "a", "method": "roots/list"}).tell("ok").done()
		if got := s.outcome("mcp/answers-requests"); got.Answer != Broken || got.Breach.Level != want {
			t.Errorf("a client that declared %s got %s at level %q", capabilities, got.Answer, got.Breach.Level)
		}
	}
}

func TestProgressAfterTheReply(t *testing.T) {
	s := newStory()
	s.start().ask("buy").call("buy").returns("ok", object{"id": "a", "method": "ping", "params": object{"_meta": object{"progressToken": 1}}})
	notify := func(progress int) {
		s.send("notifications/progress", object{"progressToken": 1, "progress": progress}).respond(http.StatusAccepted, "", "")
	}
	if notify(1); s.outcome("mcp/own-progress-legal").Answer != Held {
		t.Error("progress before the reply does not hold")
	}
	s.post(sim.MCP, s.server, "http://"+s.server+"/mcp", object{"jsonrpc": "2.0", "id": "a", "result": object{}})
	if notify(2); s.outcome("mcp/own-progress-legal").Answer != Broken {
		t.Error("progress after the reply is no breach")
	}
}
