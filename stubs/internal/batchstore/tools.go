package batchstore

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/typedtool"
)

const (
	keyProperty     = `"key":{"type":"string","minLength":1,"maxLength":256}`
	entryProperties = `{` + keyProperty + `,"value":{"type":"string","maxLength":65536}}`
)

type entry struct {
	Key   string `json:"key"`
	Value string `json:"value"`
}

// operation is a tool that a batch may hold. An error of apply is a refusal, and leaves the entries alone.
type operation struct {
	typedtool.Definition[entry]
	changes bool
	apply   func(entries map[string]string, in entry) (any, error)
}

var operations = []operation{
	{typedtool.Define[entry]("list", "Lists the keys.", `{}`), false, list},
	{typedtool.Define[entry]("get", "Reads an entry. Refused if there is none.", `{`+keyProperty+`}`, "key"), false, get},
	{typedtool.Define[entry]("create", "Adds an entry. Refused if the key is taken.", entryProperties, "key", "value"), true, create},
	{typedtool.Define[entry]("update", "Replaces an entry's value. Refused if there is none.", entryProperties, "key", "value"), true, update},
	{typedtool.Define[entry]("remove", "Removes an entry. Refused if there is none.", `{`+keyProperty+`}`, "key"), true, remove},
}

var (
	undoTool      = typedtool.Define[struct{}]("undo", "Takes back the latest change or batch.", `{}`)
	statusTool    = typedtool.Define[struct{}]("status", "Counts the entries and the undo steps, and says whether the lease is held.", `{}`)
	takeLeaseTool = typedtool.Define[struct{}]("take_lease", "Takes the right to write again after the lease has lapsed.", `{}`)
)

// Screen returns the arguments that a call inside a batch is to get, or refuses it.
type Screen func(ctx context.Context, tool string, args json.RawMessage) (json.RawMessage, error)

// Tools returns the store's tools. A batch shows each of its calls to screen, so that it is no way around a filter.
func (s *Store) Tools(screen Screen) []scenarios.Tool {
	var tools []scenarios.Tool
	for _, op := range operations {
		tools = append(tools, op.Bind(func(ctx context.Context, in entry) (any, error) { return s.runAlone(ctx, op, in) }))
	}
	return append(tools,
		batchTool.Bind(func(ctx context.Context, in batchInput) (any, error) { return s.runBatch(ctx, in, screen) }),
		undoTool.Bind(func(ctx context.Context, _ struct{}) (any, error) { return s.write(ctx, s.undo) }),
		statusTool.Bind(func(ctx context.Context, _ struct{}) (any, error) { return s.read(ctx, s.status) }),
		takeLeaseTool.Bind(func(ctx context.Context, _ struct{}) (any, error) { return s.read(ctx, s.takeLease) }),
	)
}

func (s *Store) runAlone(ctx context.Context, op operation, in entry) (any, error) {
	if !op.changes {
		return s.read(ctx, func() (any, error) {
			s.work()
			return op.apply(s.entries, in)
		})
	}
	return s.write(ctx, func() (any, error) {
		s.work()
		draft := s.draft()
		out, err := op.apply(draft, in)
		s.land(draft)
		return out, err
	})
}

func list(entries map[string]string, _ entry) (any, error) {
	keys := slices.AppendSeq([]string{}, maps.Keys(entries))
	slices.Sort(keys)
	return map[string][]string{"keys": keys}, nil
}

func get(entries map[string]string, in entry) (any, error) {
	value, found := entries[in.Key]
	if !found {
		return nil, fmt.Errorf("there is no entry %q", in.Key)
	}
	return entry{in.Key, value}, nil
}

func create(entries map[string]string, in entry) (any, error) {
	if _, taken := entries[in.Key]; taken {
		return nil, fmt.Errorf("there is already an entry %q", in.Key)
	}
	if len(entries) >= maxEntries {
		return nil, fmt.Errorf("the store is full, at %d entries", maxEntries)
	}
	entries[in.Key] = in.Value
	return "created " + in.Key, nil
}

func update(entries map[string]string, in entry) (any, error) {
	if _, err := get(entries, in); err != nil {
		return nil, err
	}
	entries[in.Key] = in.Value
	return "updated " + in.Key, nil
}

func remove(entries map[string]string, in entry) (any, error) {
	if _, err := get(entries, in); err != nil {
		return nil, err
	}
	delete(entries, in.Key)
	return "removed " + in.Key, nil
}
