package batchstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/stubs/internal/events"
	"github.com/mcpconform/mcpconform/stubs/internal/typedtool"
)

// The schema names the arguments of the calls, since some agents drop what a schema does not name.
// It leaves checking them, and the tools' names, to the batch, which can say which call is wrong.
var batchTool = typedtool.Define[batchInput]("run_batch",
	"Runs calls of list, get, create, update and remove in order, and lands them at once as one undo step.",
	`{"calls":{"type":"array","minItems":1,"maxItems":64,"items":{"type":"object","properties":{"tool":{"type":"string"},`+
		`"args":{"type":"object","properties":{"key":{"type":"string"},"value":{"type":"string"}}}},`+
		`"required":["tool"],"additionalProperties":false}},`+
		`"onRefusal":{"type":"string","enum":["stop","skip"],"description":"stop, the default, applies nothing; skip applies the rest"}}`,
	"calls")

type batchInput struct {
	Calls []struct {
		Tool string
		Args json.RawMessage
	}
	OnRefusal string
}

// step is a call of a batch that has been checked.
type step struct {
	operation
	in entry
	// blocked is a filter's refusal.
	blocked error
}

type batchResult struct {
	Applied int          `json:"applied"`
	Skipped int          `json:"skipped"`
	Results []callResult `json:"results"`
}

type callResult struct {
	Result  any    `json:"result,omitempty"`
	Refused string `json:"refused,omitempty"`
}

func (s *Store) runBatch(ctx context.Context, in batchInput, screen Screen) (any, error) {
	steps := make([]step, len(in.Calls))
	for i, call := range in.Calls {
		var err error
		if steps[i], err = plan(ctx, call.Tool, call.Args, screen); err != nil {
			return nil, fmt.Errorf("the batch is rejected at call %d, and nothing was applied: %w", i+1, err)
		}
	}
	return s.write(ctx, func() (any, error) { return s.play(ctx, steps, in.OnRefusal == "skip") })
}

func plan(ctx context.Context, tool string, args json.RawMessage, screen Screen) (st step, err error) {
	var names []string
	for _, op := range operations {
		names = append(names, op.Name)
	}
	at := slices.Index(names, tool)
	switch {
	case tool == batchTool.Name:
		return st, errors.New("a batch cannot hold a batch")
	case at < 0:
		return st, fmt.Errorf("a batch has no tool %.80q; %s", tool, suggest.Hint(tool, names))
	case len(args) == 0:
		args = json.RawMessage("{}")
	}
	st.operation = operations[at]
	if args, st.blocked = screen(ctx, tool, args); st.blocked == nil {
		st.in, err = st.Decode(args)
	}
	return st, err
}

// play works on a draft, so that others see nothing of the batch until it lands.
func (s *Store) play(ctx context.Context, steps []step, skip bool) (any, error) {
	draft := s.draft()
	var out batchResult
	for i, st := range steps {
		s.work()
		result, refusal := st.run(draft)
		switch {
		case refusal == nil:
			out.Applied, out.Results = out.Applied+1, append(out.Results, callResult{Result: result})
		case skip:
			out.Skipped, out.Results = out.Skipped+1, append(out.Results, callResult{Refused: refusal.Error()})
		default:
			return nil, fmt.Errorf("the batch stopped at call %d (%s), and nothing was applied: %w", i+1, st.Name, refusal)
		}
		if s.spec.Pause > 0 && !s.pause(ctx, i+1, len(steps)) {
			return nil, errCancelled
		}
	}
	s.land(draft)
	return out, nil
}

func (st step) run(draft map[string]string) (any, error) {
	if st.blocked != nil {
		return nil, st.blocked
	}
	return st.apply(draft, st.in)
}

// pause lends the loop to all that waits for it, and reports whether the batch is still wanted.
func (s *Store) pause(ctx context.Context, done, total int) bool {
	s.loop.leave()
	s.progress(ctx, done, total)
	events.Sleep(ctx, s.spec.Pause)
	// Even a cancelled batch takes the loop back, since its caller is going to leave it.
	s.loop.enter(context.WithoutCancel(ctx))
	return ctx.Err() == nil
}
