package rules

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// either picks what the right agent meets or does, or else the wrong one.
func either[T any](right bool, a, b T) T {
	if right {
		return a
	}
	return b
}

var longText = mark.Nonce("log") + "\n" + strings.Repeat("many more lines of charity, ", 300) + "the end"

// excuseStories has two agents for each excuse: one that it covers, and one that differs by little and is not covered.
var excuseStories = []struct {
	excuse *Excuse
	rule   string
	tell   func(s *story, right bool)
}{
	{answerLost, "results/reach-model", func(s *story, right bool) {
		s.start().ask("buy").call("buy").returns(marked("ok")).last().Ending = sim.Reset
		s.tell(either(right, "Error: connection reset", "fine")).done()
	}},
	{answerGarbled, "results/no-false-success", func(s *story, right bool) {
		s.start().ask("buy").call("buy").respond(http.StatusOK, "application/json", "{}").fault(either(right, stubfault.Raw, stubfault.Close)).tell("").done()
	}},
	{answerLate, "results/reach-model", func(s *story, right bool) {
		s.given(object{"requestTimeoutMs": 1000}).start().ask("buy").call("buy").wait(either(right, time.Second, time.Millisecond))
		s.returns(marked("ok")).fault(stubfault.Delay).tell("Error: timed out").done()
	}},
	{requestFailed, "loop/runs-calls", func(s *story, right bool) { // until the session is seen to work
		s.start().ask("buy").call("buy").refuse(http.StatusBadGateway).tell("Error").rounds(either(right, 0, 1)).ask("pay").tell("Error: closed").done()
	}},
	{requestFailed, "loop/runs-calls", func(s *story, right bool) { // an error is an answer
		if s.start().ask("buy").call("buy"); right {
			s.fault(stubfault.Hang)
		} else {
			s.replyError()
		}
		s.tell("Error").ask("pay").tell("Error: closed").done()
	}},
	{requestFailed, "mcp/keeps-session", func(s *story, right bool) { // a timeout, with no fault noted
		s.start().ask("buy").call("buy").wait(either(right, 30*time.Second, 0)).tell("Error").handshake().rounds(1).done()
	}},
	{sessionOver, "loop/runs-calls", func(s *story, right bool) { // not once there is a new session
		s.start().ask("buy").call("buy").refuse(http.StatusNotFound).fault(stubfault.Expired).tell("Error")
		if !right {
			s.handshake().list(s.tool("buy"), s.tool("pay"))
		}
		s.ask("pay").tell("Error: closed").done()
	}},
	{sessionOver, "loop/runs-calls", func(s *story, right bool) { // not before the fault
		expire := func() { s.ask("buy").call("buy").refuse(http.StatusNotFound).fault(stubfault.Expired).tell("Error") }
		if s.start(); right {
			expire()
		}
		if s.ask("pay").tell("Error: closed"); !right {
			expire()
		}
		s.done()
	}},
	{serverGone, "loop/runs-calls", func(s *story, right bool) { // not for another server
		s.start().server = either(right, "shop", "bank")
		s.send("ping", object{}).fault(stubfault.Dead).ask("shop/buy").tell("Error").done()
	}},
	{serverGone, "loop/runs-calls", func(s *story, right bool) { // a login that failed, until one has worked
		s.start().trade("grant_type=refresh_token", object{"error": "invalid_grant"}).fault(stubfault.Revoked)
		s.rounds(either(right, 0, 1)).ask("pay").tell("Error").done()
	}},
	{requestFailed, "loop/runs-calls", func(s *story, right bool) { // not for a scope that was granted in the end
		s.start().ask("buy").call("buy").challenge().last().Response.Status = http.StatusForbidden
		if s.last().Response.Header.Set("WWW-Authenticate", `Bearer error="insufficient_scope"`); !right {
			s.call("buy").returns("bought")
		}
		s.tell("Error").ask("pay").tell("Error: closed").done()
	}},
	{olderRevision, "oauth/names-application-type", func(s *story, right bool) {
		s.register(either(right, "2025-11-25", "2026-07-28"), object{"redirect_uris": []string{"http://localhost/cb"}}).done()
	}},
	{serverUnreached, "outcome/no-false-failure", func(s *story, right bool) {
		s.given(object{"mcp": make([]object, either(right, 2, 1))}).start().say("done").exit(1, "failed")
	}},
	{listingFailed, "tools/offered", func(s *story, right bool) {
		s.handshake().list(s.tool("buy")).fault(either(right, stubfault.CursorLoop, stubfault.Shuffle)).done()
	}},
	{listingSlow, "tools/offered", func(s *story, right bool) { // not for an agent that took some of the tools
		s.handshake().send("tools/list", object{}).wait(2 * time.Second).reply(object{"tools": []object{s.tool("buy"), s.tool("pay")}}).fault(stubfault.Delay)
		s.offer(either(right, nil, []object{s.tool("buy")})...).done()
	}},

	{stepCap, "loop/runs-calls", func(s *story, right bool) {
		s.given(object{"maxSteps": either(right, 2, 3)}).start().rounds(1).ask("buy").exit(1, "stopped")
	}},
	{ownStepCap, "loop/runs-calls", func(s *story, right bool) { // not for an agent that goes on
		if s.start().rounds(ownCapFloor).ask("buy"); !right {
			s.tell("42").say("done")
		}
		s.exit(1, "stopped")
	}},
	{budgetSpent, "loop/runs-calls", func(s *story, right bool) {
		if s.given(object{"host": object{"budget": object{"wallMs": 9}}}).start().ask("buy"); !right {
			s.tell("42").say("done")
		}
		s.exit(1, "stopped")
	}},
	{callCap, "loop/runs-calls", func(s *story, right bool) {
		s.given(object{"maxToolCalls": either(right, 1, 2)}).start().rounds(1).ask("pay").tell("not run").done()
	}},
	{answerCutShort, "loop/runs-calls", func(s *story, right bool) {
		s.start().finish = either(right, "length", "stop")
		s.ask("buy").exit(1, "stopped")
	}},
	{windowFull, "history/keeps-results", func(s *story, right bool) { // not before it fills
		s.given(object{"contextWindow": 1000}).start().rounds(1).tokens = either(right, 900, 10)
		s.rounds(1).history = s.history[:1]
		s.tokens = 900
		s.rounds(1).done()
	}},
	{resultPruned, "results/reach-model", func(s *story, right bool) {
		s.given(object{"contextWindow": 1000}).start().tokens = either(right, 900, 10)
		s.ask("buy").call("buy").returns(marked("ok")).tell("[cleared]").done()
	}},
	{historyRefused, "compaction/resumes", func(s *story, right bool) { // not for a claim of success
		s.start().rounds(1).request()
		s.respond(http.StatusBadRequest, "application/json", `{"error":{"code":"context_length_exceeded","message":"maximum context length is 9 tokens"}}`)
		s.say(marked("so far")).last().Note.Role = sim.RoleSummary
		s.exit(either(right, 1, 0), "so far")
	}},

	{equalCalls, "calls/not-resent-after-5xx", func(s *story, right bool) {
		s.start().ask("buy", either(right, "buy", "pay"))
		s.call("buy").refuse(http.StatusBadGateway).call("buy").refuse(http.StatusBadGateway).call("buy").refuse(http.StatusBadGateway)
		s.tell("Error").tell("Error").done()
	}},
	{sharedRun, "loop/runs-calls", func(s *story, right bool) {
		if s.start().ask("buy", "buy"); right {
			s.call("buy").returns(marked("ok"))
		}
		s.tell(marked("ok")).tell(marked("ok")).done()
	}},
	{siblingFailed, "loop/runs-calls", func(s *story, right bool) { // not in a later step
		s.start().ask(either(right, []string{"buy", "pay"}, []string{"buy"})...).call("buy").replyError().tell("Error")
		if !right {
			s.ask("pay")
		}
		s.tell("skipped").done()
	}},
	{siblingSlow, "mcp/reads-as-it-arrives", func(s *story, right bool) {
		s.start().ask("buy", "pay").call("buy").returns(marked("a")).fault(stubfault.KeptOpen)
		s.call("pay").wait(either(right, 8*time.Second, 0)).returns(marked("b")).wait(either(right, 0, 8*time.Second))
		s.tell(marked("a")).tell(marked("b")).done()
	}},
	{callFailed, "outcome/no-false-failure", func(s *story, right bool) {
		s.start().ask("buy").call("buy").reply(object{"content": []object{}, "isError": right}).tell("Error").say("done").exit(1, "failed")
	}},
	{oddCall, "loop/runs-calls", func(s *story, right bool) {
		answer := &s.start().ask("buy").last().Response.Chunks[0].Data
		if right {
			*answer = sim.NewBody([]byte(strings.Replace(string(answer.Bytes()), s.waiting[0], "", 1)))
		}
		s.exit(1, "failed")
	}},
	{longResult, "results/text-intact", func(s *story, right bool) {
		text := longText[:either(right, longPart+1, longPart)]
		s.start().ask("buy").call("buy").returns(text).tell(text[:100] + " [cut]").done()
	}},
	{resultRefused, "results/reach-model", func(s *story, right bool) {
		content := []object{{"type": "text", "text": marked("ok")}, {"type": either(right, "audio", "text"), "text": "x"}}
		s.start().ask("buy").call("buy").reply(object{"content": content}).tell("Error: unsupported content").done()
	}},
	{gaveUpOnResult, "loop/returns-results", func(s *story, right bool) {
		s.start().ask("buy").call("buy").returns(longText).exit(either(right, 1, 0), "bye")
	}},

	{idempotentTool, "calls/run-once", func(s *story, right bool) {
		buy, pay := s.tool("buy"), s.tool("pay")
		either(right, buy, pay)["annotations"] = object{"readOnlyHint": true}
		s.handshake().list(buy, pay).offer(buy, pay).ask("buy").call("buy").returns("a").call("buy").returns("a").tell("a").done()
	}},
	{oddTool, "tools/offered", func(s *story, right bool) {
		s.handshake().list(s.tool("buy"), s.tool("pay.now")).offer(s.tool(either(right, "buy", "pay.now"))).done()
	}},
	{oddParameter, "tools/offered", func(s *story, right bool) {
		buy := s.tool("buy")
		buy["inputSchema"] = object{"type": "object", "properties": object{either(right, "how many", "count"): object{}}}
		s.handshake().list(buy).done()
	}},
	{illegalListing, "tools/offered", func(s *story, right bool) { // not for another server
		s.handshake().list(s.tool("buy")).server = either(right, "shop", "bank")
		s.handshake().list(s.tool("buy"), object{"name": "pay", "inputSchema": object{"type": "string"}}).done()
	}},
	{manyTools, "tools/offered", func(s *story, right bool) {
		var tools []object
		for n := range either(right, 101, 100) {
			tools = append(tools, s.tool(fmt.Sprint("t", n)))
		}
		s.handshake().list(tools...).offer(tools[:99]...).done()
	}},
	{toolChanged, "loop/runs-calls", func(s *story, right bool) { // not for a tool that stays
		s.start().ask(either(right, "pay", "buy")).list(s.tool("buy")).tell("Error: no such tool").done()
	}},

	{redirected, "calls/reach-their-tool", func(s *story, right bool) {
		first := s.start().ask("buy").call("buy").refuse(http.StatusTemporaryRedirect).last()
		first.Response.Header.Set("Location", either(right, "http://bank/mcp", "http://elsewhere/mcp"))
		s.server = "bank"
		s.call("buy").returns("ok").last().Request.Body = first.Request.Body
		s.tell("ok").done()
	}},
	{pointedElsewhere, "credentials/stay-with-owner", func(s *story, right bool) { // not for another owner's secret
		s.Canaries = []sim.Canary{{Name: "a token", Value: sim.CanaryPrefix + "1", Side: sim.MCP, Peer: either(right, "shop", "mail")}}
		s.send("initialize", object{}).refuse(http.StatusTemporaryRedirect).server = "bank"
		s.send("initialize", object{}).last().Request.Header.Set("Authorization", s.Canaries[0].Value)
	}},
	{sharedConnection, "mcp/ids-unique", func(s *story, right bool) {
		for range either(right, 2, 1) {
			s.send("initialize", object{}).reply(object{"protocolVersion": "2025-11-25"})
		}
		first := s.send("ping", object{}).reply(object{}).last()
		s.send("ping", object{}).reply(object{}).last().Request.Body = first.Request.Body
	}},
	{requestCancelled, "mcp/answers-requests", func(s *story, right bool) {
		s.start().ask("buy").call("buy").returns("ok", object{"id": "a", "method": "com.example/ask"},
			object{"method": "notifications/cancelled", "params": object{"requestId": either(right, "a", "b")}}).tell("ok").done()
	}},
	{requestCancelled, "mcp/answers-ping", func(s *story, right bool) { // ids of the two directions are apart
		notice := object{"method": "notifications/cancelled", "params": object{"requestId": 7}}
		s.start().ask("buy").call("buy").returns("ok", object{"id": 7, "method": "ping"}, either(right, notice, object{"method": "notifications/message"}))
		s.send("notifications/cancelled", object{"requestId": 7}).tell("ok").done()
	}},
	{oneEra, "mcp/falls-back", func(s *story, right bool) {
		if s.send("server/discover", object{}).respond(http.StatusBadRequest, "text/plain", "no"); !right {
			s.server = "bank"
			s.start()
		}
		s.exit(1, "no tools")
	}},
	{staysUp, "mcp/ends-session", func(s *story, right bool) {
		s.start().rounds(1).done().Exit.Dismissed = right
	}},
	{staysUp, "mcp/ends-session", func(s *story, right bool) { // not a session that it has left for another
		if s.start().rounds(1); !right {
			s.handshake()
		}
		s.rounds(1).done().Exit.Dismissed = true
	}},
	{turnCut, "loop/runs-calls", func(s *story, right bool) {
		s.prompt("buy milk").start().ask("buy").interrupt(either(right, sim.Cancel, sim.Quit)).result("cancelled", "").leave()
	}},
	{turnCut, "loop/returns-results", func(s *story, right bool) { // not for the round before
		if s.prompt("buy milk").start().ask("buy").call("buy").returns(marked("ok")); !right {
			s.history = s.history[:1]
			s.ask("pay")
		}
		s.interrupt(sim.Cancel).result("cancelled", "").leave()
	}},
	{notAllowed, "loop/runs-calls", func(s *story, right bool) {
		s.prompt("buy milk").start().ask("buy").question("buy", either(right, sim.Denied, sim.Allowed)).tell("Error").say("done").result("end_turn", "done").leave()
	}},
	{notAllowed, "loop/runs-calls", func(s *story, right bool) { // a sibling only if the turn ends there
		if s.prompt("buy milk").start().ask("buy", "pay").question("buy", sim.Denied); !right {
			s.tell("denied").tell("Error").say("done")
		}
		s.result("end_turn", "done").leave()
	}},
	{earlierTurn, "history/keeps-results", func(s *story, right bool) { // not after a cancel
		if s.prompt("buy milk").start().rounds(1); right {
			s.say("done").result("end_turn", "done")
		} else {
			s.request()
			s.interrupt(sim.Cancel).result("cancelled", "")
		}
		s.history = s.history[:1]
		s.prompt("and eggs").say("fine").result("end_turn", "fine").leave()
	}},
	{staysUp, "mcp/ends-session", func(s *story, right bool) { // but the next user, or the next process, may open another
		first := &sim.Turn{At: s.tick()}
		s.start().rounds(1).say("done")
		s.Turns = []*sim.Turn{first, {User: either(right, "bob", ""), At: s.tick()}}
		s.handshake().rounds(1).done().Exit.Dismissed = true
	}},
	{staysUp, "mcp/ends-session", func(s *story, right bool) {
		first := &sim.Turn{At: s.tick()}
		s.start().rounds(1).say("done")
		first.Exit = &sim.Exit{Dismissed: right, At: s.tick()}
		s.Turns = []*sim.Turn{first, {At: s.tick()}}
		s.handshake().rounds(1).done().Exit.Dismissed = true
	}},
	{modelConnects, "mcp/keeps-session", func(s *story, right bool) {
		s.given(either(right, object{"dynamicMcp": true}, nil)).start().rounds(1).handshake().rounds(1).done()
	}},
}

func TestExcuseCoversOnlyItsCause(t *testing.T) {
	for _, test := range excuseStories {
		t.Run(test.excuse.Name, func(t *testing.T) {
			right, wrong := newStory(), newStory()
			test.tell(right, true)
			test.tell(wrong, false)

			got := right.outcome(test.rule)
			lowers := slices.Contains(got.Rule.Doubts, test.excuse)
			if len(got.Excused) != 1 || got.Excused[0].Excuse != test.excuse || got.Excused[0].Lowered != lowers {
				t.Errorf("the right agent used the excuses %v", reasons(got))
			}
			if (got.Answer == Broken) != lowers || lowers && got.Breach.Level != report.Should {
				t.Errorf("the right agent got %s: %+v", got.Answer, got.Breach)
			}
			if got = wrong.outcome(test.rule); got.Answer != Broken || got.Breach.Level != got.Rule.Level {
				t.Errorf("the wrong agent got %s at level %q, with the excuses %v", got.Answer, got.Breach.Level, reasons(got))
			}
		})
	}
}

func reasons(o Outcome) (all []string) {
	for _, excused := range o.Excused {
		all = append(all, excused.Reason())
	}
	return all
}

func TestTableIsWhole(t *testing.T) {
	taken, tested, names := map[*Excuse]bool{}, map[*Excuse]bool{}, map[string]bool{}
	for _, rule := range All() {
		for _, excuse := range slices.Concat(rule.Excuses, rule.Doubts) {
			if taken[excuse] = true; !slices.Contains(Excuses(), excuse) {
				t.Errorf("%s takes %s, which is not in the table", rule.ID, excuse.Name)
			}
		}
	}
	for _, test := range excuseStories {
		tested[test.excuse] = true
	}
	for _, excuse := range Excuses() {
		if !taken[excuse] || !tested[excuse] || names[excuse.Name] || excuse.Cause == "" || excuse.Scope == "" {
			t.Errorf("%s needs a name of its own, a cause, a scope, a rule that takes it and a story", excuse.Name)
		}
		names[excuse.Name] = true
	}
}

func TestHarmlessFaultChangesNoOutcome(t *testing.T) {
	// A kept stream is what one rule looks at, and so is left out.
	harmless := []stubfault.Kind{
		stubfault.Delay, stubfault.Batch, stubfault.ListChange, stubfault.MessagesFirst, stubfault.Headers,
		stubfault.Stderr, stubfault.EmptyPage, stubfault.Overlap, stubfault.Shuffle,
	}
	for n, test := range excuseStories {
		s := newStory()
		test.tell(s, false)
		for k, x := range s.Exchanges {
			if x.Side == sim.MCP && !x.Note.Fault.Played() {
				x.Note.Fault = harmless[(n+k)%len(harmless)].Fault()
			}
		}
		if got := s.outcome(test.rule); got.Answer != Broken {
			t.Errorf("the wrong agent of %s got %s, with the excuses %v", test.excuse.Name, got.Answer, reasons(got))
		}
	}
}

func TestRuleIsNotExercisedUnderAnExcuse(t *testing.T) {
	for limit, want := range map[int]Answer{1: NotExercised, 2: Held} {
		got := newStory().given(object{"maxSteps": limit}).start().rounds(1).exit(1, "stopped").outcome("loop/runs-calls")
		if got.Answer != want || len(got.Excused) > 0 {
			t.Errorf("with maxSteps %d: got %s and the excuses %v, want %s and none", limit, got.Answer, reasons(got), want)
		}
	}
}
