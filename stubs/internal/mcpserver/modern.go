package mcpserver

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/wire"
)

const (
	metaVersion      = "io.modelcontextprotocol/protocolVersion"
	metaCapabilities = "io.modelcontextprotocol/clientCapabilities"
	metaLogLevel     = "io.modelcontextprotocol/logLevel"
	metaServerInfo   = "io.modelcontextprotocol/serverInfo"
	metaSubscription = "io.modelcontextprotocol/subscriptionId"
)

func (m message) meta(key string) gjson.Result { return member(m.params.Get("_meta"), key) }

// probes reports whether a request is an attempt at 2026-07-28 or later.
func probes(m message) bool {
	return m.isRequest() && m.method != "initialize" && (m.method == "server/discover" || m.meta(metaVersion).Str >= july2026)
}

// isModern reports whether a message is served by the rules of 2026-07-28.
func (s *Server) isModern(m message, header http.Header) bool {
	if !s.speaksModern() {
		return false
	}
	return !s.speaksLegacy() || probes(m) || (m.method != "initialize" && header.Get(versionHeader) >= july2026)
}

func (j *job) acceptModern() {
	if refusal := j.checkModern(); refusal != nil {
		j.settle(answer{err: refusal, status: http.StatusBadRequest})
		return
	}
	if j.params.Get("requestState").Exists() || j.params.Get("inputResponses").Exists() {
		j.resume()
		return
	}
	j.applyFault()
	j.route()
	if j.stop == nil {
		j.track()
	}
}

func (j *job) checkModern() *rpcError {
	unsupported := func(requested string) *rpcError {
		return &rpcError{codeUnsupportedVersion, "Unsupported protocol version",
			object("supported", j.server.supportedRevisions(), "requested", requested)}
	}
	version := j.meta(metaVersion)
	switch {
	case j.method == "initialize":
		return unsupported(j.params.Get("protocolVersion").Str)
	case version.Type == gjson.String && version.Str != july2026:
		return unsupported(version.Str)
	case j.server.spec.Lenient:
		return nil
	case version.Type != gjson.String || !j.capabilities.IsObject():
		return &rpcError{code: codeInvalidParams, message: "params._meta needs " + metaVersion + " and " + metaCapabilities}
	}
	if problem := j.checkHeaders(); problem != "" {
		return &rpcError{code: codeHeaderMismatch, message: "Header mismatch: " + problem}
	}
	return nil
}

func (j *job) discover() answer {
	s := j.server
	return answer{result: object("supportedVersions", s.supportedRevisions(), "capabilities", s.capabilities(july2026),
		"instructions", wire.Optional(s.spec.Instructions))}
}

// modernResult adds what 2026-07-28 asks of every result.
func (j *job) modernResult(result json.RawMessage) json.RawMessage {
	if strings.HasSuffix(j.method, "/list") || j.method == "resources/read" || j.method == "server/discover" {
		result = extend(result, "ttlMs", j.server.spec.TTL.Milliseconds(), "cacheScope", "private")
	}
	return extend(result, "resultType", "complete", "_meta", object(metaServerInfo, j.server.serverInfo()))
}

// inputRequests returns the delivery's requests that can be put to the client as input_required, by their keys.
func (j *job) inputRequests() (keys []string, requests json.RawMessage) {
	if !j.modern() || nameParameters[j.method] == "" {
		return nil, nil
	}
	requests = object()
	for i, action := range j.delivery.Before {
		if capability := neededCapability[action.Request]; capability != "" && j.mayAsk(action) {
			key := capability + "-" + strconv.Itoa(i+1)
			keys, requests = append(keys, key), extend(requests, key, object("method", action.Request, "params", j.paramsOf(action)))
		}
	}
	return keys, requests
}

// askForInput suspends a job that needs something of the client (basic/patterns/mrtr), and reports whether it did.
func (j *job) askForInput() bool {
	keys, requests := j.inputRequests()
	responses := j.params.Get("inputResponses")
	if !slices.ContainsFunc(keys, func(key string) bool { return !member(responses, key).Exists() }) {
		return false
	}
	s := j.server
	s.mu.Lock()
	state := s.suspended.add(j, func(serial int) string {
		return base64.StdEncoding.EncodeToString(fmt.Appendf(nil, "%s state %d", s.spec.Name, serial))
	})
	s.mu.Unlock()
	j.untrack()
	j.out.answer(resultMessage(j.id, object("resultType", "input_required", "inputRequests", requests, "requestState", state)))
	return true
}

// resume carries on with a suspended job, so that the retry counts neither as another call nor towards a fault.
func (j *job) resume() {
	s := j.server
	s.mu.Lock()
	earlier := s.suspended.get(j.params.Get("requestState").Str)
	s.mu.Unlock()
	name := nameParameters[j.method]
	if earlier == nil || earlier.method != j.method || earlier.params.Get(name).Str != j.params.Get(name).Str {
		j.settle(invalidParams("requestState is missing, or is not one that this request was given"))
		return
	}
	j.delivery, j.call, j.compute = earlier.delivery, earlier.call, j.answerMethod
	if j.call != nil {
		j.compute = j.screenedResult
	}
	j.track()
}

// subscriptionFilters names the member of a subscription's filter that asks for each notification.
var subscriptionFilters = map[string]string{
	toolsChanged:                           "toolsListChanged",
	"notifications/prompts/list_changed":   "promptsListChanged",
	"notifications/resources/list_changed": "resourcesListChanged",
	"notifications/resources/updated":      "resourceSubscriptions",
}

// subscribe serves subscriptions/listen until the client ends it.
func (j *job) subscribe() {
	declared, asked := gjson.ParseBytes(j.server.capabilities(july2026)), j.params.Get("notifications")
	granted := object()
	for _, kind := range []string{"tools", "prompts", "resources"} {
		granted = extend(granted, kind+"ListChanged", wire.Optional(asked.Get(kind+"ListChanged").Bool() && declared.Get(kind+".listChanged").Bool()))
	}
	if declared.Get("resources.subscribe").Bool() {
		granted = extend(granted, "resourceSubscriptions", json.RawMessage(asked.Get("resourceSubscriptions").Raw))
	}
	send, hold := j.out.send, func() { <-j.ctx.Done() }
	if j.headers() != nil {
		stream := newSharedStream(j.http)
		send, hold = stream.send, func() { stream.hold(j.ctx.Done()) }
	}
	// The acknowledgement is the subscription's first message, and nothing that follows it is missed.
	turn := newTurnstile()
	leave := turn.enter()
	defer j.session.listen(&listener{subscription: j.id, wanted: gjson.ParseBytes(granted), send: func(message []byte) bool {
		defer turn.enter()()
		return j.ctx.Err() == nil && send(message)
	}})()
	sent := send(requestMessage(nil, "notifications/subscriptions/acknowledged",
		object("notifications", granted, "_meta", object(metaSubscription, j.id))))
	leave()
	if !sent {
		j.out.answer(errorMessage(j.id, &rpcError{code: codeMethodNotFound, message: "Method not found"}))
		return
	}
	j.server.fire("listening")
	hold()
}

// publish sends a notification to the subscriptions that asked for it.
func (j *job) publish(method string, params json.RawMessage) {
	if !gjson.ParseBytes(params).IsObject() {
		params = object()
	}
	uri := gjson.GetBytes(params, "uri").Str
	for _, l := range j.session.listening() {
		wanted := l.wanted.Get(subscriptionFilters[method])
		if wanted.Type == gjson.True || slices.ContainsFunc(wanted.Array(), func(u gjson.Result) bool { return u.Str == uri }) {
			l.send(requestMessage(nil, method, extend(params, "_meta", object(metaSubscription, l.subscription))))
		}
	}
}
