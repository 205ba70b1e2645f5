// Package tooltest calls tools that are Go functions, for the tests of the stateful servers.
package tooltest

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/scenarios"
)

// Tools is a server's tools.
type Tools []scenarios.Tool

// Call returns a tool's text or structured content, after "error: " if it failed.
func (all Tools) Call(ctx context.Context, name, args string) string {
	reply := all[slices.IndexFunc(all, func(t scenarios.Tool) bool { return t.Name == name })].Func(ctx, json.RawMessage(args))
	text := string(reply.Structured)
	if reply.Result != nil {
		text = *reply.Result
	}
	if reply.IsError {
		return "error: " + text
	}
	return text
}

// Want fails the test unless the call gives want. A want that ends in … is the start of the answer.
func (all Tools) Want(t *testing.T, name, args, want string) {
	t.Helper()
	got := all.Call(t.Context(), name, args)
	if start, partial := strings.CutSuffix(want, "…"); got != want && (!partial || !strings.HasPrefix(got, start)) {
		t.Errorf("%s %.200s\n got %s\nwant %s", name, args, got, want)
	}
}

// Server reads a server named s that is written in YAML's flow style.
func Server(t *testing.T, server string) *scenarios.Server {
	t.Helper()
	text := "prompt: x\nmodel: [{say: x}]\nservers:\n  s: " + strings.Join(strings.Fields(server), " ")
	scenario, err := scenarios.Parse("test.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return &scenario.Servers[0]
}
