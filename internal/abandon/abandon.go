// Package abandon stops waiting for a computation that takes no context, such as judging a long run.
package abandon

import (
	"context"
	"fmt"
	"runtime/debug"
	"time"
)

// patience lets short work finish though its context has ended.
const patience = 100 * time.Millisecond

// After returns what work does, or the context's cause soon after that ends. The work then runs on unheeded, so it
// must change nothing that the caller reads. Its panic is the caller's.
func After[T any](ctx context.Context, work func() (T, error)) (T, error) {
	var value, none T
	var err error
	done := make(chan string, 1)
	go func() {
		defer close(done)
		defer func() {
			if cause := recover(); cause != nil {
				done <- fmt.Sprintf("%v\n%s", cause, debug.Stack())
			}
		}()
		value, err = work()
	}()
	var panicked string
	select {
	case panicked = <-done:
	case <-ctx.Done():
		select {
		case panicked = <-done:
		case <-time.After(patience):
			return none, context.Cause(ctx)
		}
	}
	if panicked != "" {
		panic(panicked)
	}
	return value, err
}
