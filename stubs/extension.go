package stubs

import (
	"context"
	"log"

	"github.com/mcpconform/mcpconform/stubs/internal/filter"
)

// Extension is a link of the servers' filter chains, further tools, or both. It is trusted code.
//
//	stubs.Extension{Name: "read-only", On: []string{"call"},
//		Filter: func(ctx context.Context, e stubs.Event) (stubs.Verdict, error) {
//			if e.Tool == "remove" {
//				return stubs.Verdict{Block: "this store is read-only"}, nil
//			}
//			return stubs.Verdict{}, nil
//		}}
//
// Servers limits it to some servers, and Tools adds tools to them.
type Extension = filter.Extension

// Event is what a filter is shown: On (call, send or result), Server, Tool, and a JSON object as Data.
type Event = filter.Event

// Verdict is a filter's answer: a reason to Block, or Data in place of the event's. The zero value passes.
type Verdict = filter.Verdict

// LoadExtensions starts each executable in a folder, in the order of their names, and returns those that describe
// themselves. The others are logged, to the standard logger if logger is nil. docs/stateful-servers.md has an example.
func LoadExtensions(ctx context.Context, folder string, logger *log.Logger) ([]Extension, error) {
	if logger == nil {
		logger = log.Default()
	}
	return filter.Load(ctx, folder, filter.DefaultTimeout, logger)
}
