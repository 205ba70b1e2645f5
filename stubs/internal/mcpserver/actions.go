package mcpserver

import (
	"context"
	"encoding/json"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
)

const (
	toolsChanged   = "notifications/tools/list_changed"
	logMessage     = "notifications/message"
	progressNotice = "notifications/progress"
	elicit         = "elicitation/create"
)

var stockParams = map[string]json.RawMessage{
	logMessage: json.RawMessage(`{"level":"info","logger":"stub","data":"working"}`),
	// The schema lets these be absent, but go-sdk v1.8.0 then fails to read an input_required result.
	"roots/list": json.RawMessage(`{}`),
	"sampling/createMessage": json.RawMessage(
		`{"messages":[{"role":"user","content":{"type":"text","text":"Say hello."}}],"maxTokens":16}`),
	elicit: json.RawMessage(
		`{"message":"What is your name?","requestedSchema":{"type":"object","properties":{"name":{"type":"string"}}}}`),
	"notifications/resources/updated": json.RawMessage(`{"uri":"file:///notes.txt"}`),
	"notifications/cancelled":         json.RawMessage(`{"requestId":"never-sent"}`),
}

// neededCapability is what a client must have declared to be sent a request.
var neededCapability = map[string]string{"roots/list": "roots", "sampling/createMessage": "sampling", elicit: "elicitation"}

func (j *job) paramsOf(action scenarios.Action) json.RawMessage {
	if len(action.Params) > 0 {
		return j.server.expand(compact(action.Params))
	}
	return stockParams[action.Request+action.Notify]
}

func (j *job) act(action scenarios.Action) {
	switch {
	case j.ctx.Err() != nil:
	case action.Notify != "":
		j.notify(action)
	case !j.modern() && j.mayAsk(action):
		j.ask(action)
	}
}

func (j *job) mayAsk(action scenarios.Action) bool {
	capability, needed := neededCapability[action.Request]
	if !needed || action.Undeclared {
		return true
	}
	declared := j.capabilities.Get(capability)
	if capability == "sampling" && gjson.GetBytes(action.Params, "[tools,toolChoice].0").Exists() {
		return j.revision >= november2025 && declared.Get("tools").Exists()
	}
	if action.Request != elicit || !declared.IsObject() {
		return declared.IsObject()
	}
	if gjson.GetBytes(action.Params, "mode").Str == "url" {
		return declared.Get("url").Exists()
	}
	// A capability that names no mode stands for forms.
	return j.revision >= june2025 && (declared.Get("form").Exists() || !declared.Get("url").Exists())
}

func (j *job) ask(action scenarios.Action) {
	id := compact(action.ID)
	if string(id) == `"same"` {
		id = j.id
	}
	if len(id) == 0 {
		id = nil
	}
	id, replied := j.session.expectReply(id)
	if !j.push(requestMessage(id, action.Request, j.paramsOf(action)), action.OnGet) {
		return
	}
	patience, cancel := context.WithTimeout(j.ctx, events.Patience)
	defer cancel()
	select {
	case <-replied:
	case <-patience.Done():
	}
}

func (j *job) notify(action scenarios.Action) {
	method, params := action.Notify, j.paramsOf(action)
	if method == toolsChanged {
		j.catalog().change(nil, nil)
	}
	if method == progressNotice && params == nil {
		token := j.meta("progressToken")
		if !token.Exists() {
			return
		}
		j.progress++
		params = object("progressToken", json.RawMessage(token.Raw), "progress", j.progress)
	}
	switch {
	case j.modern() && subscriptionFilters[method] != "":
		j.publish(method, params)
	case j.modern() && method == logMessage && !j.meta(metaLogLevel).Exists():
	default:
		j.push(requestMessage(nil, method, params), action.OnGet && !j.modern())
	}
}

// push sends a message on the GET stream if that is asked for and open, and else on the request's own stream.
func (j *job) push(message []byte, onGet bool) bool {
	// The answer to a POST without a request cannot be a stream.
	streamless := j.id == nil && j.headers() != nil && j.method != "GET"
	if onGet || streamless {
		for _, l := range j.session.listening() {
			if l.subscription == nil && l.send(message) {
				return true
			}
		}
	}
	return !streamless && j.out.send(message)
}
