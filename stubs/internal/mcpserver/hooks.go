package mcpserver

import (
	"context"
	"encoding/json"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/scenarios"
)

// Hooks let code outside the package take part in requests. Each may be nil, and may take time.
type Hooks struct {
	// Call sees a call's arguments before the tool does, and Result its answer before the client does.
	// Each returns the JSON object to go on with, or an error that becomes the tool's failure.
	Call, Result func(ctx context.Context, tool string, data json.RawMessage) (json.RawMessage, error)
	// Ping returns when a ping may be answered.
	Ping func(ctx context.Context)
}

type jobKey struct{}

// Progress reports on the call that a tool's function was given ctx for, if the client asked for reports.
// It must be called from the function's own goroutine.
func Progress(ctx context.Context, done, total int) {
	j, ok := ctx.Value(jobKey{}).(*job)
	if !ok || ctx.Err() != nil {
		return
	}
	if token := j.meta("progressToken"); token.Exists() {
		params := object("progressToken", json.RawMessage(token.Raw), "progress", done, "total", total)
		j.act(scenarios.Action{Notify: progressNotice, Params: params})
	}
}

// hooked reports whether a hook has a say in the job.
func (j *job) hooked() bool {
	hooks := &j.server.options.Hooks
	return (j.call != nil && (hooks.Call != nil || hooks.Result != nil)) || (j.method == "ping" && hooks.Ping != nil)
}

func (j *job) ping() answer {
	if hook := j.server.options.Hooks.Ping; hook != nil {
		hook(j.ctx)
	}
	return answer{result: object()}
}

// screenCall reports whether the tool may run.
func (j *job) screenCall() bool {
	hook := j.server.options.Hooks.Call
	if hook == nil {
		return true
	}
	args, err := hook(j.work, j.call.tool.Name, json.RawMessage(j.call.args.Raw))
	if err != nil {
		j.call.turnAway(err)
		return false
	}
	j.call.args = gjson.ParseBytes(args)
	return true
}

// screenedResult is the call's answer as the hook leaves it. A call that was turned away has no answer of the tool's to see.
func (j *job) screenedResult() answer {
	a, hook := j.callResult(), j.server.options.Hooks.Result
	if hook == nil || j.call.turnedAway {
		return a
	}
	result, err := hook(j.ctx, j.call.tool.Name, a.result)
	if err != nil {
		j.call.turnAway(err)
		return j.callResult()
	}
	return answer{result: compact(result)}
}

func (c *toolCall) turnAway(reason error) {
	c.reply, c.turnedAway = scenarios.Reply{Result: new(reason.Error()), IsError: true}, true
}

// fill puts the call's arguments into a scripted text. What a function or a hook wrote is data, and stays as it is.
func (c *toolCall) fill(text string) string {
	if c.tool.Func != nil || c.turnedAway {
		return text
	}
	if c.token != "" {
		text = strings.ReplaceAll(text, "${token}", c.token)
	}
	return expand(text, c.args)
}
