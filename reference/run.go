package reference

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/reference/internal/core"
	"github.com/mcpconform/mcpconform/reference/internal/provider"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// eventsVersion is the version of the format of [Host.Events], which a conversation's first line gives.
const eventsVersion = 1

// mostAtOnce bounds the calls in flight, each of which takes a connection and several goroutines.
const mostAtOnce = 256

var errInterrupted = errors.New("interrupted")

// run performs the effects of one prompt.
type run struct {
	*Conversation

	cause         func() error // why the run's context has ended, or nil
	calls, events int
	relisted      bool  // for the step that is being asked for
	halt          error // once set, nothing new is started
}

func (r *run) loop(caller context.Context, prompt string) Result {
	ctx, stop := r.bound(caller)
	defer stop()

	for queue := []core.Event{core.Prompted{Text: prompt}}; len(queue) > 0; {
		queue = append(queue[1:], r.perform(ctx, r.agent.Handle(queue[0]))...)
	}
	if r.halt != nil {
		r.perform(ctx, r.agent.Handle(core.Halted{Error: r.halt.Error(), Cancelled: errors.Is(r.halt, ErrCancelled)}))
	}
	return r.result(r.agent.Outcome())
}

// bound returns a context whose cause is the run's error: a cancel, an interruption or the wall budget.
func (r *run) bound(caller context.Context) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.WithoutCancel(caller))
	interrupt := func() {
		if errors.Is(context.Cause(caller), ErrCancelled) {
			cancel(ErrCancelled)
		}
		cancel(errInterrupted)
	}
	release := context.AfterFunc(caller, interrupt)
	r.cause = func() error {
		if caller.Err() != nil {
			interrupt() // AfterFunc's goroutine may not have run yet
		}
		return context.Cause(ctx)
	}
	stopClock := func() {}
	if r.host.Budget.Wall != 0 {
		ctx, stopClock = context.WithTimeoutCause(ctx, r.host.Budget.Wall, overBudget("wallMs"))
	}
	return ctx, func() { stopClock(); release(); cancel(nil) }
}

// perform does one event's effects, and returns the events that they give, in the same order.
func (r *run) perform(ctx context.Context, effects []core.Effect) []core.Event {
	events := make([]core.Event, len(effects))
	var running sync.WaitGroup
	inFlight := make(chan struct{}, mostAtOnce)
	for i, effect := range effects {
		if _, isStep := effect.(core.Infer); isStep {
			if events[i] = r.relist(ctx); events[i] != nil {
				continue
			}
		}
		admitted := r.admit(effect)
		// Past a halt, the transcript and the sessions are still put in order.
		switch effect := effect.(type) {
		case core.Append:
			r.transcript.Append(effect.Message, effect.Join)
		case core.Replace:
			r.transcript.Restart(effect.Messages, effect.Keep)
		case core.HandOver:
			r.model.API = provider.For(effect.Provider)
			r.transcript = provider.NewTranscript(r.model.API, nil)
		case core.Disconnect:
			r.servers.disconnect(effect.Server)
		}
		if !admitted {
			continue
		}
		switch effect := effect.(type) {
		case core.Connect:
			running.Go(func() { events[i] = r.servers.connect(ctx, effect) })
		case core.Call:
			inFlight <- struct{}{}
			running.Go(func() {
				defer func() { <-inFlight }()
				events[i] = r.servers.call(ctx, effect)
			})
		case core.Ask:
			events[i] = r.approve(ctx, effect.Calls)
		case core.ReadSkill:
			events[i] = r.skills.read(effect)
		case core.WriteSkill:
			events[i] = r.skills.write(effect)
		case core.Infer:
			events[i] = r.ask(ctx, effect.Request, effect.Closing, 0)
		case core.Summarize:
			events[i] = r.ask(ctx, effect.Request, effect.Closing, effect.Halvings)
		}
	}
	running.Wait()
	return slices.DeleteFunc(events, func(event core.Event) bool { return event == nil })
}

// relist returns nil if no tools changed. It lists once a step, however often a server announces.
func (r *run) relist(ctx context.Context) core.Event {
	if !r.relisted && r.halt == nil && r.cause() == nil {
		if tools := r.servers.relist(ctx); len(tools) > 0 {
			r.relisted = true
			return core.Relisted{Tools: tools}
		}
	}
	r.relisted = false
	return nil
}

// admit charges an effect to the budget and logs it, unless the run is halted.
func (r *run) admit(effect core.Effect) bool {
	if r.halt != nil {
		return false
	}
	r.events++
	switch effect.(type) {
	case core.Infer, core.Summarize, core.Connect, core.Call:
		r.calls++
		r.halt = r.cause()
	case core.Ask:
		r.halt = r.cause()
	}
	switch budget := r.host.Budget; {
	case r.halt != nil:
	case budget.Calls != 0 && r.calls > max(budget.Calls, 0):
		r.halt = overBudget("calls")
	case budget.Events != 0 && r.events > budget.Events:
		r.halt = overBudget("events")
	case r.host.Events != nil:
		line := rawjson.ParseObject(rawjson.Marshal(effect))
		line.Set("kind", effect.Kind())
		if !r.logged {
			r.logged = true
			line.Set("version", eventsVersion)
		}
		if _, err := r.host.Events.Write(append(rawjson.Marshal(line), '\n')); err != nil {
			r.halt = fmt.Errorf("events: %w", err)
		}
	}
	return r.halt == nil
}

func overBudget(what string) error { return fmt.Errorf("budget: %s exceeded", what) }

// approve asks the user about an answer's calls.
func (r *run) approve(ctx context.Context, calls []core.Call) core.Event {
	questions := make([]Question, len(calls))
	for i, call := range calls {
		questions[i] = Question{ID: call.ID, Tool: call.Name, Args: call.Arguments, ReadOnly: call.ReadOnly}
	}
	allowed := r.host.Approve(ctx, questions)
	if r.halt = r.cause(); r.halt != nil {
		return nil
	}
	return core.Decided{Allowed: allowed}
}

// ask splices the transcript into a request and sends it.
func (r *run) ask(ctx context.Context, request provider.Request, closing string, halvings int) core.Event {
	r.transcript.Follow(request)
	draft := r.transcript.Draft()
	for range halvings {
		draft.DropResults()
	}
	if closing != "" {
		draft.Append(r.model.API.UserMessage(closing), r.model.API.JoinsUserTurns())
	}
	answer, failure := r.model.Ask(ctx, request, draft)
	switch {
	case failure == nil:
		return core.Answered{Answer: answer}
	case r.cause() != nil:
		r.halt = r.cause()
		return nil
	default:
		return core.Failed{Error: failure.Message, TooLong: failure.TooLong, HasResults: draft.ResultBytes() > 0}
	}
}

func (r *run) result(outcome core.Outcome) Result {
	result := Result{
		Stop: outcome.Stop, Text: outcome.Text, Steps: outcome.Steps, Usage: outcome.Usage,
		Compactions: outcome.Compactions, Tools: outcome.Tools, Servers: []ServerStatus{},
		Messages: slices.Clone(r.transcript.Messages()), Graph: r.servers.graph(), Error: outcome.Error,
	}
	for _, server := range outcome.Servers {
		status := ServerStatus{
			Name: server.Name, Phase: server.Phase, Tools: []string{},
			URL: server.URL, Hook: server.Hook, Command: server.Command,
			ProtocolVersion: server.ProtocolVersion, Error: server.Error, Dynamic: server.Dynamic,
		}
		for _, tool := range server.Tools {
			status.Tools = append(status.Tools, tool.Name)
		}
		result.Servers = append(result.Servers, status)
	}
	return result
}
