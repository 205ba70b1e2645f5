package mcpserver

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/authserver"
)

// toolCall is one call of a tool.
type toolCall struct {
	tool *tool
	args gjson.Result
	// subject tells the call from every other of the run, whatever order calls arrive in.
	subject []string
	reply   scenarios.Reply
	// token is the access token that it came with, at a server that asks for a login.
	token string
	// nth is how many times the tool has been called, this call included.
	nth int
	// pending says that the reply has yet to be chosen, since a hook or the tool's function may take time.
	pending bool
	// unmarked says that nobody will follow the answer's nonces.
	unmarked bool
	// turnedAway says that the reply is a hook's refusal.
	turnedAway bool
}

func (j *job) acceptCall() {
	name, args := j.params.Get("name"), j.params.Get("arguments")
	t := j.catalog().find(name.Str)
	if args.Type == gjson.Null && (!args.Exists() || j.server.spec.Lenient) {
		args = gjson.Parse("{}")
	}
	switch {
	case name.Type != gjson.String || !args.IsObject():
		j.settle(invalidParams("tools/call needs a string name, and arguments that are an object"))
		return
	case t == nil:
		j.settle(invalidParams("Unknown tool: " + name.Str))
		return
	}
	j.call, j.compute = &toolCall{tool: t, args: args, unmarked: j.server.options.Repeat}, j.screenedResult
	if j.server.options.Login != nil {
		j.call.token = authserver.BearerToken(j.http.Header)
	}
	j.track()
	runs := !replacesAnswer(&j.delivery)
	j.call.nth = j.countCall(runs)
	j.call.pending = runs && (t.Func != nil || j.server.options.Hooks.Call != nil)
	if runs && !j.call.pending {
		j.runTool()
	}
	j.server.fire("called", t.Name)
}

func (j *job) runTool() {
	t := j.call.tool
	if t.Func == nil {
		j.adoptReply(j.chooseReply(j.call.nth))
	}
	j.session.locked(func() { j.session.called[t.Name] = true })
	if t.Func != nil {
		j.adoptReply(t.Func(context.WithValue(j.work, jobKey{}, j), json.RawMessage(j.call.args.Raw)))
	}
}

// countCall gives the call its subject, and returns how many times the tool has run.
func (j *job) countCall(runs bool) int {
	c, t := j.catalog(), j.call.tool
	digest := mark.Nonce(view.Canonical(j.call.args.Raw))
	c.mu.Lock()
	defer c.mu.Unlock()
	if runs {
		t.count++
	}
	if t.repeats == nil || len(t.repeats) > maxRecent {
		t.repeats = map[string]int{}
	}
	// A call that was turned away must not change the nonces of the one that is sent again.
	if runs || j.delivery.Error != nil {
		t.repeats[digest]++
	}
	j.call.subject = []string{c.server, t.Name, digest, strconv.Itoa(t.repeats[digest])}
	return t.count
}

func (j *job) chooseReply(nth int) scenarios.Reply {
	for _, c := range j.call.tool.Cases {
		unlocked := c.After == ""
		j.session.locked(func() { unlocked = unlocked || j.session.called[c.After] })
		if unlocked && (c.Nth == 0 || c.Nth == nth) && (len(c.When) == 0 || view.Holds(j.call.args.Raw, string(c.When))) {
			return c.Reply
		}
	}
	return j.call.tool.Reply
}

func (j *job) adoptReply(reply scenarios.Reply) {
	j.call.reply, j.delivery = reply, overlay(j.delivery, reply.Delivery)
}

// resolveCall runs a call that is pending. A panic becomes the call's error, as it does in real servers.
func (j *job) resolveCall() {
	if j.call == nil || !j.call.pending {
		return
	}
	j.call.pending = false
	defer func() {
		if cause := recover(); cause != nil {
			j.delivery.Error = &scenarios.RPCError{Message: fmt.Sprint("the tool panicked: ", cause)}
		}
	}()
	if j.screenCall() {
		j.runTool()
	}
}

// nonce returns the mark of one part of the answer, or "" if it is to have none.
func (c *toolCall) nonce(part string) string {
	if c == nil || c.unmarked || c.reply.Verbatim {
		return ""
	}
	return mark.Nonce(append(slices.Clone(c.subject), part)...)
}

// mark adds a part's nonce to its text. An empty text stays empty, since that is its point.
func (c *toolCall) mark(text, part string) string {
	if nonce := c.nonce(part); nonce != "" && text != "" {
		return text + " " + nonce
	}
	return text
}
