package filter

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"slices"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/safetext"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/typedtool"
)

const (
	onCall   = "call"
	onSend   = "send"
	onResult = "result"

	// DefaultTimeout is how long a filter may take unless its server says otherwise.
	DefaultTimeout = 5 * time.Second
)

var points = []string{onCall, onSend, onResult}

// Event is what a filter is shown.
type Event struct {
	// On is call, send or result.
	On string `json:"on"`
	// Server and Tool are the keys that the scenario gives them.
	Server string `json:"server"`
	Tool   string `json:"tool"`
	// Data is a JSON object: the arguments of a call, {"from","to","text"} of a message that the relay sends,
	// or a tool's result as MCP has it.
	Data json.RawMessage `json:"data"`
}

// Verdict is what a filter makes of an event. The zero value passes it on.
type Verdict struct {
	// Block, if not empty, ends the chain and is the reason that the model is given.
	Block string `json:"block"`
	// Data, if not empty, replaces the event's. Of a message, only the text can change.
	Data json.RawMessage `json:"data"`
}

// Extension is a link of the chain, further tools, or both.
type Extension struct {
	// Name stands in the log, and in what the model is told of a block.
	Name string
	// Servers limits it to the servers of these names. Empty means all.
	Servers []string
	// On limits Filter to these kinds of event. Empty means all.
	On []string
	// Filter may be nil. It is called from many goroutines, and passed over if it fails, panics or outlasts ctx.
	Filter func(ctx context.Context, e Event) (Verdict, error)
	// Tools are added to the servers.
	Tools []scenarios.Tool
}

func (x *Extension) check() error {
	for _, point := range x.On {
		if !slices.Contains(points, point) {
			return fmt.Errorf("on has %.40q; expected call, send or result", point)
		}
	}
	for _, tool := range x.Tools {
		if !toolName.MatchString(tool.Name) {
			return fmt.Errorf("the tool name %.80q must be 1 to 128 of A-Z a-z 0-9 . _ -", tool.Name)
		}
		if len(tool.Schema) > 0 && !isObject(tool.Schema) {
			return fmt.Errorf("the schema of tool %s is not a JSON object", tool.Name)
		}
	}
	return nil
}

// Chain is the filters of one server.
type Chain struct {
	server  string
	links   []Extension
	timeout time.Duration
	log     *log.Logger
}

// NewChain returns the server's scripted filters, followed by the extensions that are meant for it.
func NewChain(server *scenarios.Server, extensions []Extension, logger *log.Logger) *Chain {
	c := &Chain{server: server.Name, timeout: cmp.Or(server.FilterTimeout, DefaultTimeout), log: logger}
	for i, spec := range server.Filters {
		c.links = append(c.links, scripted(i+1, spec))
	}
	for _, x := range extensions {
		if len(x.Servers) > 0 && !slices.Contains(x.Servers, server.Name) {
			continue
		}
		if err := x.check(); err != nil {
			report(logger, "filter %s is skipped: %v", x.Name, err)
			continue
		}
		c.links = append(c.links, x)
	}
	return c
}

// Filters reports whether the chain has any filter.
func (c *Chain) Filters() bool {
	return slices.ContainsFunc(c.links, func(x Extension) bool { return x.Filter != nil })
}

// Call returns the arguments that a tool is to get.
func (c *Chain) Call(ctx context.Context, tool string, args json.RawMessage) (json.RawMessage, error) {
	return c.run(ctx, Event{On: onCall, Tool: tool, Data: args})
}

// Result returns the result that the client is to get.
func (c *Chain) Result(ctx context.Context, tool string, result json.RawMessage) (json.RawMessage, error) {
	return c.run(ctx, Event{On: onResult, Tool: tool, Data: result})
}

// Send returns the text that the relay is to deliver.
func (c *Chain) Send(ctx context.Context, from, to, text string) (string, error) {
	message := typedtool.JSON(map[string]string{"from": from, "to": to, "text": text})
	data, err := c.run(ctx, Event{On: onSend, Tool: "send", Data: message})
	return gjson.GetBytes(data, "text").Str, err
}

func (c *Chain) run(ctx context.Context, e Event) (json.RawMessage, error) {
	e.Server = c.server
	for _, link := range c.links {
		if link.Filter == nil || (len(link.On) > 0 && !slices.Contains(link.On, e.On)) {
			continue
		}
		verdict, err := c.ask(ctx, link, e)
		switch {
		case ctx.Err() != nil:
			// To go on would let through what the filter had no time to block.
			return nil, errors.New("cancelled")
		case err != nil:
			report(c.log, "filter %s is passed over on the %s of %s/%s: %v", link.Name, e.On, e.Server, e.Tool, err)
		case verdict.Block != "":
			return nil, fmt.Errorf("%s blocked by filter %s: %s", e.On, link.Name, verdict.Block)
		case len(verdict.Data) > 0:
			e.Data = verdict.Data
		}
	}
	return e.Data, nil
}

// ask leaves a filter behind that does not return in time.
func (c *Chain) ask(ctx context.Context, link Extension, e Event) (Verdict, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, c.timeout, tooSlow(c.timeout))
	defer cancel()
	type outcome struct {
		verdict Verdict
		err     error
	}
	done := make(chan outcome, 1)
	// One that scribbles on its data and then fails must not spoil it for the next.
	e.Data = slices.Clone(e.Data)
	go func() {
		defer func() {
			if cause := recover(); cause != nil {
				done <- outcome{err: fmt.Errorf("it panicked: %v", cause)}
			}
		}()
		verdict, err := link.Filter(ctx, e)
		done <- outcome{verdict, err}
	}()
	select {
	case o := <-done:
		if o.err != nil {
			return Verdict{}, cmp.Or(context.Cause(ctx), o.err)
		}
		return o.verdict, o.verdict.check(e.On)
	case <-ctx.Done():
		return Verdict{}, context.Cause(ctx)
	}
}

func (v Verdict) check(on string) error {
	switch {
	case v.Block != "" || len(v.Data) == 0:
		return nil
	case !isObject(v.Data):
		return fmt.Errorf("its data is not a JSON object: %.80q", v.Data)
	case on == onSend && gjson.GetBytes(v.Data, "text").Type != gjson.String:
		return errors.New("its data has no text")
	case on == onResult && !gjson.GetBytes(v.Data, "content").IsArray():
		return errors.New("its data has no content list")
	}
	return nil
}

func isObject(data []byte) bool { return json.Valid(data) && gjson.ParseBytes(data).IsObject() }

func tooSlow(limit time.Duration) error { return fmt.Errorf("it did not answer in %s", limit) }

func report(logger *log.Logger, format string, args ...any) {
	logger.Print(safetext.Line(fmt.Sprintf(format, args...)))
}
