package core

import (
	"encoding/json"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reference/internal/index"
	"github.com/mcpconform/mcpconform/reference/internal/input"
	"github.com/mcpconform/mcpconform/reference/internal/provider"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// slot holds a call's place in its turn, so that results go back in call order.
type slot struct {
	provider.Result
	tool     string // as the model named it
	waiting  bool
	connects *Server // set by an mcp_connect that passed its checks
}

func (s *slot) fail(text string) { s.Text, s.IsError, s.waiting = text, true, false }

func (a *Agent) addSlot(call provider.Call) *slot {
	s := &slot{Result: provider.Result{CallID: call.ID}, tool: call.Name}
	if len(a.turn) == 0 {
		a.slots, a.settled = map[string]*slot{}, 0
	}
	a.turn, a.slots[call.ID] = append(a.turn, s), s
	return s
}

func (a *Agent) startTurn(calls []provider.Call) {
	for _, call := range calls {
		a.startCall(call, a.addSlot(call))
	}
	if len(a.held) > 0 {
		a.emit(Ask{Calls: a.held})
	}
}

func (a *Agent) decided(allowed []bool) {
	for i, call := range a.held {
		if i < len(allowed) && allowed[i] {
			a.emit(call)
		} else {
			a.returned(Returned{ID: call.ID, Error: "not run: the user denied this call"})
		}
	}
	a.held = nil
}

func (a *Agent) refuseCalls(calls []provider.Call, reason string) {
	for _, call := range calls {
		a.addSlot(call).fail("not run: " + reason)
	}
	a.endTurn()
}

func (a *Agent) startCall(call provider.Call, slot *slot) {
	if strings.TrimSpace(call.Arguments) == "" {
		call.Arguments = "{}"
	}
	arguments := rawjson.ParseObject([]byte(call.Arguments))
	at := slices.IndexFunc(a.offered, func(o offer) bool { return o.Name == call.Name })
	switch {
	case at < 0:
		slot.fail("unknown tool " + call.Name)
		return
	case arguments == nil:
		slot.fail("invalid arguments: not a JSON object")
		return
	case a.config.MaxToolCalls != input.Unlimited && a.callsSent >= a.config.MaxToolCalls:
		slot.fail("not run: the tool call cap was reached")
		return
	}

	a.callsSent++
	if a.callHandoff(call.Name, slot) {
		return
	}
	switch tool := a.offered[at]; tool.Name {
	case connectTool:
		a.callConnect(arguments, slot)
	case disconnectTool:
		a.callDisconnect(arguments, slot)
	case index.SearchTool:
		a.callSearch(arguments, slot)
	case index.ReadSkill:
		slot.waiting = true
		a.emit(ReadSkill{ID: call.ID, Server: arguments.String("server"), Name: arguments.String("name")})
	case index.WriteSkill:
		a.callWriteSkill(json.RawMessage(call.Arguments), slot)
	default:
		a.index.Expand(tool.Name)
		slot.waiting = true
		effect := Call{
			ID: call.ID, Server: tool.server.Name, Tool: tool.ownName, Name: tool.Name, ReadOnly: tool.ReadOnly,
			Arguments: json.RawMessage(call.Arguments), TimeoutMs: a.deadlineMs(arguments),
		}
		if a.config.Approve {
			a.held = append(a.held, effect)
		} else {
			a.emit(effect)
		}
	}
}

// deadlineMs gives a tool that is asked to wait the time to do so.
func (a *Agent) deadlineMs(arguments rawjson.Object) int {
	wait := max(arguments.Number("waitMs"), arguments.Number("timeoutMs"), 0)
	return a.config.RequestTimeoutMs + int(min(wait, float64(a.config.MaxWaitMs)))
}

func (a *Agent) returned(event Returned) {
	slot := a.slots[event.ID]
	if event.Error != "" {
		slot.fail(event.Error)
		return
	}
	slot.Result, slot.waiting = renderResult(event.ID, rawjson.ParseObject(event.Result), a.api.TakesImages()), false
}

func (a *Agent) isCalling() bool {
	for a.settled < len(a.turn) && !a.turn[a.settled].waiting {
		a.settled++
	}
	return a.settled < len(a.turn)
}

// endTurn lets the turn's changes to the servers take hold, and appends its results. Each result
// is an effect of its own, so that no effect is larger than one result.
func (a *Agent) endTurn() {
	a.removeServers()
	for i, slot := range a.turn {
		if slot.connects != nil {
			a.reportConnect(slot)
		}
		slot.Name, slot.Text = slot.tool, cut(slot.Text, a.config.ContextWindow*3)
		message, join := a.api.ResultMessage(slot.Result), i > 0 && a.api.JoinsUserTurns()
		a.append(message, join)
		a.window.noteResult(message, join)
	}
	a.turn, a.slots = nil, nil
}
