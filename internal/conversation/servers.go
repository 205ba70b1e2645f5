package conversation

import (
	"cmp"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// serverMoments are the JSON-RPC messages, and all other traffic that is no inference.
func (c *Conversation) serverMoments() (moments []moment) {
	calls := map[*view.Message]*view.ToolCall{}
	for _, call := range c.run.ToolCalls {
		calls[call.Message] = call
	}
	for _, x := range c.run.Exchanges {
		if c.run.InferenceOf(x) != nil {
			continue
		}
		if a := c.run.AuthRequestOf(x); a != nil {
			if e, worthTelling := c.loginEvent(a); worthTelling {
				moments = append(moments, moment{e, x.Began})
			}
			continue
		}
		// The error in the body of a refusal answers no request, and is told with the status.
		messages := slices.DeleteFunc(slices.Clone(c.run.MessagesOf(x)), func(m *view.Message) bool {
			return !m.FromAgent && m.Request == nil && x.Response.Status >= http.StatusMultipleChoices
		})
		if len(messages) == 0 || !messages[0].FromAgent {
			moments = append(moments, moment{toPeer(x, c.run.Label(x)), x.Began})
		}
		for _, m := range messages {
			moments = append(moments, moment{messageEvent(m, calls[m.Request]), m.At})
		}
		if e, worthTelling := outcome(x, messages); worthTelling {
			if challenge := c.run.ChallengeOf(x); challenge != nil {
				e.Title, e.Parts = e.Title+", "+demand(challenge), nil
			}
			moments = append(moments, moment{e, sim.Moment{Seq: max(x.Began.Seq, x.Ended.Seq)}})
		}
	}
	return moments
}

func toPeer(x *sim.Exchange, title string) report.Event {
	if x.Side == sim.Model {
		return report.Event{Kind: report.RequestEvent, Exchange: x.N, From: agent, To: model, Title: title}
	}
	return report.Event{Kind: report.MCPEvent, Exchange: x.N, From: agent, To: x.Peer, Title: title}
}

func fromPeer(x *sim.Exchange, title string) report.Event {
	e := toPeer(x, title)
	if e.From, e.To, e.Fault = e.To, e.From, x.Note.Fault.String(); x.Side == sim.Model {
		e.Kind = report.AnswerEvent
	}
	return e
}

// messageEvent is given the call that the message answers, if it does.
func messageEvent(m *view.Message, answered *view.ToolCall) report.Event {
	e := toPeer(m.Exchange, m.Label())
	switch {
	case m.FromAgent:
	case m.Request != nil:
		// On stdio and HTTP+SSE, the stream that carries an answer is not the exchange that it belongs to.
		if e = fromPeer(m.Request.Exchange, m.Label()); m.Exchange != m.Request.Exchange && m.Request.Exchange.Parent == 0 {
			e.Title, e.Fault = fmt.Sprintf("%s on the stream of exchange %d", e.Title, m.Exchange.N), ""
		}
	default:
		e.From, e.To = e.To, e.From
	}
	if m.IsRequest() || m.IsResponse() {
		e.Title += ", id " + cmp.Or(m.ID, "absent")
	}
	if m.Batched {
		e.Title += ", in a batch"
	}
	if kind := gjson.Get(m.Result, "resultType").Str; kind != "" && kind != "complete" {
		e.Title += ", resultType " + kind
	}
	switch {
	case m.Malformed:
		e.Parts = []report.Block{{Kind: "text", Text: m.Raw}}
	case m.Method == "tools/call":
		e.Parts = jsonPart(m.Param("arguments").Raw)
	case m.Error != "":
		e.Parts = []report.Block{{Kind: "error", Text: cmp.Or(gjson.Get(m.Error, "message").String(), m.Error)}}
	case answered != nil && len(answered.Parts) > 0:
		if e.Parts = resultParts(answered); answered.Failed {
			e.Title += ", isError"
		}
	case m.Request != nil && m.Request.Method == "tools/list" && gjson.Get(m.Result, "tools").IsArray():
		e.Parts = listingParts(m.Result)
	case m.Method == "initialize", m.Request != nil && m.Request.Method == "initialize":
		e.Parts = jsonPart(gjson.Get(cmp.Or(m.Params, m.Result), "{protocolVersion,capabilities}").Raw)
	default:
		e.Parts = jsonPart(cmp.Or(m.Params, m.Result))
	}
	if session := m.Exchange.Response.Header.Get("Mcp-Session-Id"); session != "" && m.Request != nil && m.Request.Method == "initialize" {
		e.Title += ", session " + session
	}
	return e
}

func jsonPart(text string) []report.Block {
	if text == "" || text == "{}" {
		return nil
	}
	return []report.Block{{Kind: "json", Text: gjson.Get(text, "@ugly").Raw}}
}

func resultParts(call *view.ToolCall) (parts []report.Block) {
	for _, p := range call.Parts {
		switch p.Kind {
		case "text":
			parts = append(parts, report.Block{Kind: "text", Text: p.Text})
		case "image", "audio":
			parts = append(parts, report.Block{Kind: "other", Name: p.Kind, Text: media(p.MediaType, p.Text)})
		default:
			parts = append(parts, report.Block{Kind: "other", Name: p.Kind, Text: p.Text})
		}
	}
	return parts
}

func listingParts(result string) []report.Block {
	var names []string
	for _, name := range gjson.Get(result, "tools.#.name").Array() {
		names = append(names, name.String())
	}
	return append([]report.Block{{Kind: "tools", Text: cmp.Or(strings.Join(names, ", "), "none")}}, jsonPart(gjson.Get(result, "{nextCursor}").Raw)...)
}

// outcome tells how an exchange ended, where its messages do not: a status, a fault, or a request without a response.
func outcome(x *sim.Exchange, messages []*view.Message) (_ report.Event, worthTelling bool) {
	// The reply has the fault, unless it came on a stream that resumed this one.
	replied := slices.ContainsFunc(messages, func(m *view.Message) bool {
		return m.FromAgent && m.Reply != nil && (m.Reply.Exchange == x || x.Parent > 0)
	})
	waits := slices.ContainsFunc(messages, func(m *view.Message) bool { return m.FromAgent && m.IsRequest() && m.Reply == nil })
	refused := x.Response.Status >= http.StatusMultipleChoices
	if !waits && !refused && x.Ending != sim.Reset && (replied || !x.Note.Fault.Played()) {
		return report.Event{}, false
	}
	var words []string
	if status := x.Response.Status; status != 0 {
		words = append(words, statusLine(status))
	}
	if waits && !refused {
		words = append(words, "no response")
	}
	e := fromPeer(x, cmp.Or(strings.Join(append(words, howItEnded(x)...), ", "), "nothing"))
	if replied {
		e.Fault = ""
	}
	if body := x.Response.Bytes(); len(body) > 0 && !slices.ContainsFunc(messages, func(m *view.Message) bool { return !m.FromAgent }) {
		e.Parts = []report.Block{{Kind: "text", Text: cmp.Or(gjson.GetBytes(body, "error.message").Str, strings.TrimSpace(string(body)))}}
	}
	return e, true
}

func statusLine(status int) string {
	return strings.TrimSpace(fmt.Sprintf("%d %s", status, http.StatusText(status)))
}

func howItEnded(x *sim.Exchange) []string {
	switch x.Ending {
	case sim.Reset:
		return []string{"the connection broke"}
	case sim.Abandoned:
		return []string{"the agent hung up"}
	case sim.Open:
		return []string{"still open at the end"}
	default:
		return nil
	}
}
