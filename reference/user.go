package reference

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"slices"
	"sync"

	"github.com/mcpconform/mcpconform/reference/internal/core"
	"github.com/mcpconform/mcpconform/reference/internal/input"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
	"github.com/mcpconform/mcpconform/reference/internal/stdin"
)

// user is whoever writes lines to a [Process] and reads its output.
type user struct {
	stdout io.Writer
	logger *slog.Logger

	mu        sync.Mutex
	prompts   []prompt // those without a result; the first is running
	questions map[string]chan bool
	arrived   chan struct{} // holds a token once a prompt has come
	ended     chan struct{} // closed at the end of file
	fault     error         // why the input ended early
}

type prompt struct {
	text   string
	ctx    context.Context
	cancel context.CancelCauseFunc
}

// talk runs each prompt in its turn, and reports whether the last one failed.
func (u *user) talk(ctx context.Context, host Host, first []byte, lines *stdin.Lines) (failed bool, err error) {
	in, err := parseInput(first, u.logger)
	if err != nil {
		return false, err
	}
	conversation, err := host.open(in)
	if err != nil {
		return false, err
	}
	defer conversation.Close()
	u.arrived, u.ended = make(chan struct{}, 1), make(chan struct{})
	u.add(ctx, in.Prompt)
	go func() {
		defer close(u.ended)
		u.fault = u.listen(ctx, lines)
	}()

	for {
		next, ok := u.next(ctx)
		if !ok && ctx.Err() == nil {
			return failed, u.fault
		} else if !ok {
			return failed, nil
		}
		result := conversation.Prompt(next.ctx, next.text)
		if u.finish() {
			conversation.Close() // whoever reads the last result may not wait for the exit
		}
		if !u.print(result) {
			return true, nil
		}
		if failed = result.Stop == core.StopError; ctx.Err() != nil {
			return failed, nil
		}
	}
}

// listen reads to the end of file, or to a line that is no JSON object.
func (u *user) listen(ctx context.Context, lines *stdin.Lines) error {
	for {
		data, err := lines.Next()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		switch line, err := input.ParseObject(data); {
		case len(bytes.TrimSpace(data)) == 0:
		case err != nil:
			return fmt.Errorf("line %d must be one JSON object", lines.Number)
		case line.Has("prompt"):
			u.add(ctx, line.String("prompt"))
		case line.Bool("cancel"):
			u.cancel()
		case line.Has("deny"):
			u.answer(line.String("deny"), false)
		case line.Has("allow"):
			u.answer(line.String("allow"), true)
		default:
			u.logger.Warn("a line with no prompt, cancel, allow or deny is ignored", "line", lines.Number)
		}
	}
}

func (u *user) add(ctx context.Context, text string) {
	u.mu.Lock()
	defer u.mu.Unlock()
	ctx, cancel := context.WithCancelCause(ctx)
	u.prompts = append(u.prompts, prompt{text, ctx, cancel})
	select {
	case u.arrived <- struct{}{}:
	default:
	}
}

// next waits for a prompt, and returns false if none will come.
func (u *user) next(ctx context.Context) (prompt, bool) {
	for over := false; ; {
		u.mu.Lock()
		prompts := u.prompts
		u.mu.Unlock()
		if len(prompts) > 0 {
			return prompts[0], true
		} else if over {
			return prompt{}, false
		}
		select {
		case <-u.arrived:
		case <-u.ended:
			over = true
		case <-ctx.Done():
			return prompt{}, false
		}
	}
}

// finish takes the running prompt off the list, and reports whether it is known to be the last.
func (u *user) finish() (last bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	u.prompts[0].cancel(nil)
	u.prompts = u.prompts[1:]
	select {
	case <-u.ended:
		return len(u.prompts) == 0
	default:
		return false
	}
}

// cancel ends the running prompt. Those that wait behind it still run.
func (u *user) cancel() {
	u.mu.Lock()
	defer u.mu.Unlock()
	if len(u.prompts) > 0 {
		u.prompts[0].cancel(ErrCancelled)
	}
}

func (u *user) answer(id string, allow bool) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if answer, open := u.questions[id]; open {
		answer <- allow
		delete(u.questions, id)
	}
}

// approve asks all its questions at once. The end of file denies those that are open.
func (u *user) approve(ctx context.Context, questions []Question) []bool {
	answers := make([]chan bool, len(questions))
	u.mu.Lock()
	u.questions = map[string]chan bool{}
	for i, question := range questions {
		answers[i] = make(chan bool, 1)
		u.questions[question.ID] = answers[i]
	}
	u.mu.Unlock()
	if slices.ContainsFunc(questions, func(question Question) bool { return !u.print(question) }) {
		return nil
	}

	allowed := make([]bool, len(questions))
	for i, answer := range answers {
		select {
		case allowed[i] = <-answer:
		case <-u.ended:
			allowed[i] = len(answer) > 0 && <-answer
		case <-ctx.Done():
			return nil
		}
	}
	return allowed
}

func (u *user) print(value any) (ok bool) {
	_, err := fmt.Fprintf(u.stdout, "%s\n", rawjson.Marshal(value))
	return err == nil
}
