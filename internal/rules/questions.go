package rules

import (
	"cmp"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/view"
)

const (
	listRoots = "roots/list"
	sample    = "sampling/createMessage"
	elicit    = "elicitation/create"
)

var capabilityOf = map[string]string{listRoots: "roots", sample: "sampling", elicit: "elicitation"}

// question is what a server asks of the client: in a request of its own, or from 2026-07-28 in an input_required result.
type question struct {
	method string
	params gjson.Result
	// asked carried it, and reply the client's answer, if there is one.
	asked, reply *view.Message
	// result and failure are that answer.
	result, failure gjson.Result
	// declared is the client's entry for the capability that the method needs.
	declared gjson.Result
}

// questions returns those of a run, in order. A request for a task gets another kind of answer, and is left out.
func questions(run *view.Run) (all []question) {
	for _, m := range run.Messages {
		switch {
		case m.FromAgent:
		case m.IsRequest() && !m.Session.Modern() && view.Field(m.Params, "task") == "":
			q := question{method: m.Method, params: gjson.Parse(m.Params), asked: m, reply: m.Reply}
			q.declared = gjson.Get(m.Session.ClientCapabilities, capabilityOf[q.method])
			if m.Reply != nil {
				q.result, q.failure = gjson.Parse(m.Reply.Result), gjson.Parse(m.Reply.Error)
			}
			all = append(all, q)
		case m.Request != nil && m.Session.Modern():
			all = append(all, inputRequests(m)...)
		}
	}
	return all
}

func inputRequests(interim *view.Message) (all []question) {
	requests := gjson.Get(interim.Result, "inputRequests")
	if !requests.IsObject() {
		return nil
	}
	retry := retryOf(interim)
	capabilities := gjson.Get(cmp.Or(retry, interim.Request).Params, capabilitiesInMeta)
	for key, request := range requests.ForEach {
		q := question{method: request.Get("method").Str, params: request.Get("params"), asked: interim}
		q.declared = capabilities.Get(capabilityOf[q.method])
		if retry != nil {
			if q.result = retry.Param("inputResponses." + gjson.Escape(key.Str)); q.result.Exists() {
				q.reply = retry
			}
		}
		all = append(all, q)
	}
	return all
}

// retryOf returns the request that brings the answers to an input_required result, or nil.
func retryOf(interim *view.Message) *view.Message {
	same := func(a, b string) bool { return view.Canonical(a) == view.Canonical(b) }
	first := interim.Request
	for m := range agentMessages(interim.Session.Messages) {
		if m.Method != first.Method || !interim.At.Before(m.At) || !m.Param("inputResponses").Exists() ||
			!same(m.Param("requestState").Raw, view.Field(interim.Result, "requestState")) {
			continue
		}
		if same(gjson.Get(m.Params, "[name,uri,arguments]").Raw, gjson.Get(first.Params, "[name,uri,arguments]").Raw) {
			return m
		}
	}
	return nil
}

func (q question) revision() string { return q.asked.Session.Revision }

// knowsDeclaration is false where a recording began after the handshake.
func (q question) knowsDeclaration() bool { return q.asked.Session.ClientCapabilities != "" }

func (q question) unknownMethod() bool { return q.failure.Get("code").Raw == "-32601" }

// mode is that of an elicitation.
func (q question) mode() string { return cmp.Or(q.params.Get("mode").Str, "form") }

// declaresMode reports whether the client declared a mode of elicitation. A capability that names no mode means form.
func (q question) declaresMode(mode string) bool {
	return q.declared.IsObject() && (q.declared.Get(gjson.Escape(mode)).Exists() || mode == "form" && !q.declared.Get("url").Exists())
}

// served reports whether the client did what was asked. An empty list of roots, or a declined form, is only a polite no.
func (q question) served() bool {
	switch q.method {
	case listRoots:
		return q.result.Get("roots.0").Exists()
	case elicit:
		return q.result.Get("action").Str == "accept"
	}
	return q.result.Get("content").Exists() && q.result.Get("model").Exists()
}

func (q question) answer() string { return view.Excerpt(cmp.Or(q.result.Raw, q.failure.Raw)) }
