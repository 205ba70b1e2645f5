package filter

import (
	"context"
	"encoding/json"
	"errors"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/typedtool"
)

// scripted returns a scenario's filter, named by its place in the chain.
func scripted(place int, spec scenarios.Filter) Extension {
	return Extension{Name: strconv.Itoa(place), On: []string{spec.On}, Filter: func(ctx context.Context, e Event) (Verdict, error) {
		if spec.Tool != "" && spec.Tool != e.Tool {
			return Verdict{}, nil
		}
		matched := spec.Match == ""
		rewritten := rewrite(gjson.ParseBytes(e.Data), "", func(path, text string) string {
			if !isPayload(e.On, path) || !strings.Contains(text, spec.Match) {
				return text
			}
			if matched = true; spec.Replace == nil {
				return text
			}
			return strings.ReplaceAll(text, spec.Match, *spec.Replace)
		})
		switch {
		case !matched:
			return Verdict{}, nil
		case spec.Fail == "hang":
			<-ctx.Done()
			return Verdict{}, ctx.Err()
		case spec.Fail == "crash":
			return Verdict{}, errors.New("it crashed, as the scenario says")
		}
		return Verdict{Block: spec.Block, Data: rewritten}, nil
	}}
}

// isPayload tells what somebody wrote from the frame around it, such as a block's type or an image's bytes.
func isPayload(on, path string) bool {
	switch on {
	case onSend:
		return path == "/text"
	case onResult:
		return path == "/content/text" || path == "/content/resource/text" || strings.HasPrefix(path, "/structuredContent")
	}
	return true
}

// rewrite changes the strings of a JSON value, and keeps its keys in order and its numbers as written.
// A path is the keys that lead to a string, without positions in lists.
func rewrite(value gjson.Result, path string, change func(path, text string) string) json.RawMessage {
	var parts []string
	switch {
	case value.Type == gjson.String:
		if text := change(path, value.Str); text != value.Str {
			return typedtool.JSON(text)
		}
	case value.IsArray():
		for _, element := range value.ForEach {
			parts = append(parts, string(rewrite(element, path, change)))
		}
		return json.RawMessage("[" + strings.Join(parts, ",") + "]")
	case value.IsObject():
		for key, member := range value.ForEach {
			parts = append(parts, key.Raw+":"+string(rewrite(member, path+"/"+key.Str, change)))
		}
		return json.RawMessage("{" + strings.Join(parts, ",") + "}")
	}
	return json.RawMessage(value.Raw)
}
