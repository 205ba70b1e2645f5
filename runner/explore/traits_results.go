package explore

import (
	"encoding/json"
	"time"

	"github.com/mcpconform/mcpconform/scenarios"
)

// onReply makes a trait of a change to some answer.
func onReply(change func(*draft, *scenarios.Reply)) func(*draft) {
	return func(d *draft) {
		_, reply := d.reply()
		change(d, reply)
	}
}

// resultTraits vary what tools return.
var resultTraits = []trait{
	{30, "", onReply(func(d *draft, r *scenarios.Reply) {
		r.Result = new(pick(d, d.text(), d.text(), d.text(), "Error: is in line 3"))
	})},
	{5, "", onReply(func(d *draft, r *scenarios.Reply) {
		r.Size, r.Fill = pick(d, 3000, 3000, 20_000, 70_000), pick(d, "", "日本語🙂")
	})},
	{12, "", onReply(func(d *draft, r *scenarios.Reply) {
		r.Content = append(r.Content, scenarios.Content{Text: new("second block")}, scenarios.Content{Text: new(pick(d, "", d.text()))})
	})},
	{20, "", addContent},
	{15, "", onReply(func(d *draft, r *scenarios.Reply) {
		r.Structured = json.RawMessage(pick(d, `{"count":7,"unit":"kg"}`, `{"id":9007199254740993,"note":"<ü>"}`, `{"rows":[{"a":null}],"ok":false}`))
		if r.Mirror = d.oneIn(3); !d.oneIn(3) {
			r.Result = nil
		}
	})},
	{4, "", func(d *draft) {
		_, tool := d.called()
		tool.OutputSchema = jsonOf(`{"type":"object","properties":{"count":{"type":"integer"}},"required":["count"]}`)
		tool.Structured, tool.Mirror, tool.Result = jsonOf(`{"count":7,"unit":"kg"}`), true, nil
	}},
	{8, "", onReply(func(d *draft, r *scenarios.Reply) {
		*r = scenarios.Reply{Result: pick(d, nil, new(""), new(" \n"), new("0")), Verbatim: true}
	})},
	{18, "", onReply(func(_ *draft, r *scenarios.Reply) { r.IsError = true })},
}

func addContent(d *draft) {
	server, reply := d.reply()
	choices := []scenarios.Content{
		{Image: "image/png"}, {Image: pick(d, "image/jpeg", "image/gif", "image/webp", "image/svg+xml")},
		{Resource: "file:///report.txt", Text: new("text of the report")}, {Resource: "file:///report.bin"},
	}
	if server.Revision == "" || server.Revision >= "2025-06-18" {
		choices = append(choices, scenarios.Content{Audio: "audio/wav"}, scenarios.Content{Link: "file:///out/result.csv"},
			scenarios.Content{Raw: jsonOf(`{"type":"text","text":"for the model","annotations":{"audience":["assistant"],"priority":1}}`)})
	}
	if reply.Content = append(reply.Content, pick(d, choices...)); d.oneIn(3) {
		reply.Result = nil
	}
}

// deliveryTraits vary when and whether answers arrive, and what servers send beside them.
var deliveryTraits = []trait{
	{20, "", func(d *draft) {
		// The first call of a turn is answered last.
		if calls := d.step().Calls; len(calls) > 1 && calls[0].Tool != "" && calls[1].Tool != "" && calls[0].Tool != calls[1].Tool {
			if _, tool := d.find(calls[0].Tool); d.oneIn(4) {
				tool.Until = []string{"answered " + string(calls[1].Tool)}
			} else {
				tool.Delay = 50 * time.Millisecond
			}
		}
	}},
	{6, "", onReply(func(d *draft, r *scenarios.Reply) {
		r.Delay, r.Progress = pick(d, 100*time.Millisecond, longestDelay), 40*time.Millisecond
	})},
	{4, "", func(d *draft) {
		if server, reply := d.reply(); isStreamable(server) {
			server.Answer, reply.KeepOpen = "sse", true
		}
	}},
	{20, "", addServerMessages},
	{10, "", addListChange},
	{20, "", func(d *draft) {
		if server, reply := d.reply(); server.Revision == "2025-03-26" {
			reply.Batch = true
		}
	}},
	{12, "", func(d *draft) {
		d.failCall(d.server(), scenarios.Delivery{Error: &scenarios.RPCError{
			Code: pick(d, 0, -32602, -32000, -32601), Message: "the ledger is locked", Data: pick(d, nil, jsonOf(`{"retry":false}`)),
		}})
	}},
	{10, "", func(d *draft) {
		if server := d.server(); isStreamable(server) {
			failure := scenarios.Delivery{Status: pick(d, 400, 403, 429, 500, 502, 503, 504)}
			if failure.Status == 429 {
				failure.Headers = map[string]string{"Retry-After": "1"}
			}
			d.failCall(server, failure)
		}
	}},
	{15, "", func(d *draft) {
		if server := d.server(); hasSession(server) {
			fault := scenarios.ServerFault{On: "tools/call", Skip: pick(d, 0, 0, 1), Times: pick(d, 0, 0, 0, 2)}
			if fault.Expire = pick(d, "before", "before", "after"); d.oneIn(5) {
				fault.On, fault.Times = "tools/list", 0
			}
			server.Faults = append(server.Faults, fault)
		}
	}},
	{15, "", addCut},
	{8, "deadlines", func(d *draft) {
		d.wantDeadline()
		d.failCall(d.server(), pick(d, scenarios.Delivery{Hang: true}, scenarios.Delivery{Hang: true, Progress: 500 * time.Millisecond},
			scenarios.Delivery{Delay: deadline + time.Second}, scenarios.Delivery{Delay: deadline / 4}))
	}},
	{4, "deadlines", func(d *draft) {
		d.wantDeadline()
		d.failCall(d.server(), scenarios.Delivery{Raw: new(pick(d, "<html>Bad gateway</html>", `{"jsonrpc":"2.0","id":${id}}`,
			`{"jsonrpc":"2.0","id":"other","result":{"content":[]}}`, `{"jsonrpc":"2.0","id":${id},"result":{"content":"text"}}`))})
	}},
	{5, "wait-deadlines", func(d *draft) {
		if d.has("deadlines") {
			d.wantDeadline()
			d.setInput("maxWaitMs", 2*deadline.Milliseconds())
			server, slow := d.server(), plainTool("wait")
			slow.Delay, slow.Hang = deadline+deadline/4, d.oneIn(3)
			server.Tools = append(server.Tools, slow)
			args := jsonOf(`{%q:%d}`, pick(d, "waitMs", "timeoutMs"), pick(d, deadline.Milliseconds(), 1e12))
			d.addCall(d.step(), scenarios.Call{Tool: refOf(server, slow.Name), Args: args})
		}
	}},
	{4, "", func(d *draft) {
		if name := d.server().Name; isStreamable(d.named(name)) {
			target := d.addServer("elsewhere")
			target.Unlisted, target.Lenient = true, true
			d.named(name).Bearer = true
			d.failCall(d.named(name), scenarios.Delivery{Redirect: target.Name})
		}
	}},
	{8, "", func(d *draft) {
		if server := d.server(); isStreamable(server) {
			server.Faults = append(server.Faults, pick(d,
				scenarios.ServerFault{On: "DELETE", Delivery: scenarios.Delivery{Status: pick(d, 405, 500)}},
				scenarios.ServerFault{On: "GET", Always: true, Delivery: scenarios.Delivery{Status: pick(d, 400, 500)}},
				scenarios.ServerFault{On: pick(d, "initialize", "tools/list"), Delivery: scenarios.Delivery{Delay: 200 * time.Millisecond}},
			))
		}
	}},
}

// deadline is the requestTimeoutMs of the scenarios that have one. A busy machine must not reach it by itself.
const deadline = 2500 * time.Millisecond

// wantDeadline gives the agent a deadline if it takes one. If not, the draft is unfair and is drawn again.
func (d *draft) wantDeadline() {
	if d.has("deadlines") {
		d.setInput("requestTimeoutMs", deadline.Milliseconds())
	}
}

// failCall spoils one of a server's first calls.
func (d *draft) failCall(server *scenarios.Server, how scenarios.Delivery) {
	server.Faults = append(server.Faults, scenarios.ServerFault{On: "tools/call", Skip: pick(d, 0, 0, 0, 1), Delivery: how})
}

func addCut(d *draft) {
	server, cut := d.server(), scenarios.Delivery{Cut: "reset"}
	switch {
	case server.Transport == "stdio":
		cut.Cut = "exit"
	case !isStreamable(server) && server.Transport != "sse":
		return
	case d.has("deadlines") && !d.oneIn(3):
		d.wantDeadline()
		if cut.Cut = pick(d, "reset", "close", "partial", "resumable", "resumable"); cut.Cut == "resumable" {
			cut.Retry = pick(d, 0, 600*time.Millisecond)
		}
	}
	d.failCall(server, cut)
}

func addServerMessages(d *draft) {
	var actions []scenarios.Action
	for range d.between(1, 2) {
		action := pick(d,
			scenarios.Action{Request: "ping"}, scenarios.Action{Request: "ping", ID: json.RawMessage(pick(d, `"same"`, `0`, `"p-1"`))},
			scenarios.Action{Request: pick(d, "roots/list", "sampling/createMessage", "elicitation/create"), Undeclared: d.oneIn(2)},
			scenarios.Action{Request: "example/unknown", Params: jsonOf(`{"n":1}`)},
			scenarios.Action{Notify: pick(d, "notifications/message", "notifications/progress", "notifications/cancelled", "notifications/example")},
		)
		action.OnGet = d.oneIn(5)
		actions = append(actions, action)
	}
	server, reply := d.reply()
	switch {
	case server.Transport == "hook":
	case d.oneIn(6):
		server.Faults = append(server.Faults, scenarios.ServerFault{On: "tools/list", Delivery: scenarios.Delivery{Before: actions}})
	default:
		reply.Before = actions
	}
}

// addListChange lets a call show a tool, or hide one. The script then calls it whether or not it is on offer.
func addListChange(d *draft) {
	server, tool := d.called()
	if server.Transport == "hook" {
		return
	}
	extra := plainTool("changing")
	if extra.Hidden = !d.oneIn(3); extra.Hidden {
		tool.Show = []string{extra.Name}
	} else {
		tool.Hide = []string{extra.Name}
	}
	server.Tools = append(server.Tools, extra)
	d.addStep(scenarios.Call{Tool: refOf(server, extra.Name), Unoffered: true})
}
