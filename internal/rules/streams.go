package rules

import (
	"fmt"
	"iter"
	"regexp"
	"strconv"
	"time"

	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var streamRules = []*Rule{
	{
		ID: "mcp/resumes-stream", Level: report.Should, Effect: Derails, needs: mcpSide | end, check: checkResumes,
		Requirement: "if the server sends an event id and closes the stream before the response, the client resumes it by a GET with Last-Event-ID",
		Source:      spec("2025-11-25", "basic/transports#resumability-and-redelivery"),
		Why:         "Servers close long streams on purpose. The tool runs, and its result is lost.",
		Fix:         "Keep each stream's last event id, also of an event without data.",
	},
	{
		ID: "mcp/waits-to-resume", Level: report.Must, needs: mcpSide | timing, check: checkWaitsToResume,
		Requirement: "a stream is not resumed before its retry time has passed",
		Source:      spec("2025-11-25", "basic/transports#sending-messages-to-the-server"),
		Why:         "The server closed the stream to shed load, and gets a busy loop.",
		Fix:         "Read the stream's retry field, in milliseconds.",
	},
	{
		ID: "mcp/reads-as-it-arrives", Level: report.Should, needs: bothSides | script | timing, check: checkReadsAsItArrives,
		Requirement: "a response on an event stream is used without waiting for the stream to end",
		Source:      kit,
		Why:         "A server need not close the stream after its response. Each call then lasts until something times out.",
		Fix:         "Parse events as they arrive, and stop reading at the response with the request's id.",
		Excuses:     []*Excuse{siblingSlow},
	},
	{
		ID: "mcp/no-get-storm", Level: report.Should, needs: mcpSide | timing, check: checkGetStorm,
		Requirement: "a GET stream that is refused, or ends at once, is not asked for again and again",
		Source:      kit,
		Why:         "Every running agent sends the server a steady flood of useless requests.",
		Fix:         "Take 405 as final. Back off on other endings, and reset the backoff only after a stream has lasted.",
	},
}

var (
	eventIDField = regexp.MustCompile(`(?:^|[\r\n])id: ?([^\r\n]+)`)
	retryField   = regexp.MustCompile(`(?:^|[\r\n])retry: ?(\d+)`)
)

func lastField(field *regexp.Regexp, x *sim.Exchange) string {
	all := field.FindAllSubmatch(x.Response.Bytes(), -1)
	if len(all) == 0 {
		return ""
	}
	return string(all[len(all)-1][1])
}

// cutStreams yields each request whose stream the server closed after an event id, and the GET that resumed it, or nil.
func cutStreams(run *view.Run) iter.Seq2[*view.Message, *sim.Exchange] {
	return func(yield func(*view.Message, *sim.Exchange) bool) {
		for m := range agentMessages(run.Messages) {
			x := m.Exchange
			answeredHere := m.Reply != nil && m.Reply.Exchange == x
			if !m.IsRequest() || answeredHere || m.Session.Revision != "2025-11-25" || !view.IsEventStream(x) || x.Ending != sim.Complete {
				continue
			}
			if id := lastField(eventIDField, x); id != "" && !yield(m, resumption(m.Session, id)) {
				return
			}
		}
	}
}

func resumption(s *view.Session, eventID string) *sim.Exchange {
	for _, x := range s.Exchanges {
		if x.Request.Method == "GET" && x.Request.Header.Get("Last-Event-Id") == eventID {
			return x
		}
	}
	return nil
}

func checkResumes(run *view.Run, t *tally) {
	timeout := requestTimeout(run)
	for m, resumed := range cutStreams(run) {
		// The call's deadline may pass while the client waits to resume.
		if resumed == nil && timeout > 0 && m.Exchange.Ended.Time-m.At.Time > timeout/2 {
			continue
		}
		t.expect(resumed != nil, m.Exchange, "GET with Last-Event-ID: "+lastField(eventIDField, m.Exchange), "none")
	}
}

// timerSlack is how early a timer may fire, as in the official MCP suite.
const timerSlack = 50 * time.Millisecond

func checkWaitsToResume(run *view.Run, t *tally) {
	for m, resumed := range cutStreams(run) {
		milliseconds, err := strconv.Atoi(lastField(retryField, m.Exchange))
		if err != nil || resumed == nil {
			continue
		}
		chunks := m.Exchange.Response.Chunks
		retry, waited := time.Duration(milliseconds)*time.Millisecond, resumed.Began.Time-chunks[len(chunks)-1].At.Time
		t.expect(waited >= retry-timerSlack, resumed, fmt.Sprintf("a wait of %v", retry), "%v", waited.Round(time.Millisecond))
	}
}

func checkReadsAsItArrives(run *view.Run, t *tally) {
	const nearlyAsLongAsKept = 7500 * time.Millisecond
	for _, call := range run.ToolCalls {
		if call.Exchange.Note.Fault.Kind != stubfault.KeptOpen || call.Reply == nil || !view.IsEventStream(call.Exchange) {
			continue
		}
		if next := attemptAfter(run, call.Reply.At); next != nil {
			waited := next.Began.Time - call.Reply.At.Time
			t.on(of(call.Cause)).expect(waited < nearlyAsLongAsKept, call.Exchange, "the next step as soon as the response is there", "it came %v later, as the stream ended", waited.Round(time.Second))
		}
	}
}

func checkGetStorm(run *view.Run, t *tally) {
	// By the tenth try, even a backoff that doubles from 10 ms waits longer than this.
	const tries, shortWait = 10, 1200 * time.Millisecond
	for _, s := range run.Sessions {
		var futile []*sim.Exchange
		for _, x := range s.Exchanges {
			if s.Transport == view.StreamableHTTP && x.Request.Method == "GET" && isEndpoint(x) && x.Ending == sim.Complete && len(run.MessagesOf(x)) == 0 {
				futile = append(futile, x)
			}
		}
		if n := len(futile); n > 0 {
			storm := n >= tries && futile[n-1].Began.Time-futile[n-2].Began.Time < shortWait
			t.expect(!storm, futile[n-1], "a backoff, or no more GETs", "%d GETs in %v", n, (futile[n-1].Began.Time - futile[0].Began.Time).Round(time.Millisecond))
		}
	}
}
