package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/view"
)

// This file holds the excuses that come from what a server lists.

var toolExcuses = []*Excuse{idempotentTool, oddTool, oddParameter, illegalListing, manyTools, toolChanged}

var (
	ordinaryName      = regexp.MustCompile(`^[A-Za-z][A-Za-z0-9_-]{0,23}$`)
	portableParameter = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)
)

var (
	idempotentTool = &Excuse{
		Name: "idempotent-tool", Scope: RequestScope,
		Cause: "the tool is marked idempotent or read-only, or the recording began too late to show whether it is",
		find: func(run *view.Run, g *grants) {
			for _, call := range run.ToolCalls {
				switch tool := run.Listing(call.Server(), call.Tool); {
				case tool == nil && !run.Captured.Start:
					g.give(call.Exchange, call.Exchange)
				case tool != nil && (gjson.Get(tool.Raw, "annotations.idempotentHint").Bool() || gjson.Get(tool.Raw, "annotations.readOnlyHint").Bool()):
					g.give(call.Exchange, tool.In.Exchange)
				}
			}
		},
	}
	oddTool = &Excuse{
		Name: "odd-tool", Scope: ToolScope,
		Cause: "a provider might refuse the tool's name or schema, or the tool needs special handling, such as taskSupport",
		find: forTools(func(tool *view.ListedTool) bool {
			odd := []string{`"$ref"`, `"oneOf"`, `"anyOf"`, `"allOf"`, `"not"`, `"$schema"`, "x-mcp-header", "taskSupport", "visibility"}
			return !ordinaryName.MatchString(tool.Name) || gjson.Get(tool.Schema, "type").Str != "object" || !gjson.Get(tool.Schema, "properties").IsObject() ||
				slices.ContainsFunc(odd, func(word string) bool { return strings.Contains(tool.Raw, word) })
		}),
	}
	oddParameter = &Excuse{
		Name: "odd-parameter", Scope: ToolScope,
		Cause: "a provider might refuse the name of one of the tool's parameters",
		find: forTools(func(tool *view.ListedTool) bool {
			return slices.ContainsFunc(gjson.Get(tool.Schema, "properties.@keys").Array(), func(key gjson.Result) bool {
				return !portableParameter.MatchString(key.Str)
			})
		}),
	}
	illegalListing = &Excuse{
		Name: "illegal-listing", Scope: ServerScope, From: "from that listing",
		Cause: "the server listed a schema that is not an object, or two tools with one name, so the agent may reject the whole list",
		find: func(run *view.Run, g *grants) {
			markers := map[string]string{}
			for _, tool := range run.Listed {
				if marker, seen := markers[tool.Ref()]; seen && marker != tool.Marker || gjson.Get(tool.Schema, "type").Str != "object" {
					g.giveFor(since(tool.In.At), serverName(tool.Server), tool.In.Exchange)
				}
				markers[tool.Ref()] = tool.Marker
			}
		},
	}
	manyTools = &Excuse{
		Name: "many-tools", Scope: RunScope, From: "from that listing",
		Cause: "over 100 tools are listed, which is more than some providers take",
		find: func(run *view.Run, g *grants) {
			const fewestAllowed = 100
			refs := map[string]bool{}
			for _, tool := range run.Listed {
				if refs[tool.Ref()] = true; len(refs) > fewestAllowed {
					g.giveFor(since(tool.In.At), theRun{}, tool.In.Exchange)
					return
				}
			}
		},
	}
	toolChanged = &Excuse{
		Name: "tool-changed", Scope: ToolScope, From: "from the request for that listing until the tool is listed and offered",
		Cause: "a new listing added or dropped the tool",
		find:  findChangedTools,
	}
)

func forTools(holds func(*view.ListedTool) bool) func(*view.Run, *grants) {
	return func(run *view.Run, g *grants) {
		for _, tool := range run.Listed {
			if holds(tool) {
				g.give(toolRef(tool.Ref()), tool.In.Exchange)
			}
		}
	}
}

// roster is the tools on all pages of one listing.
type roster struct {
	request *view.Message
	tools   map[string]bool
}

// rosters returns each server's listings, in order.
func rosters(run *view.Run) map[string][]roster {
	byPage := map[*view.Message][]string{}
	for _, tool := range run.Listed {
		byPage[tool.In] = append(byPage[tool.In], tool.Ref())
	}
	all := map[string][]roster{}
	for m := range agentMessages(run.Messages) {
		if m.Method != "tools/list" {
			continue
		}
		list := all[m.Server()]
		if len(list) == 0 || cursorOf(m).Type == gjson.Null {
			list = append(list, roster{m, map[string]bool{}})
		}
		for _, ref := range byPage[m.Reply] {
			list[len(list)-1].tools[ref] = true
		}
		all[m.Server()] = list
	}
	return all
}

func findChangedTools(run *view.Run, g *grants) {
	for _, list := range rosters(run) {
		for n, after := range list[1:] {
			before, from := list[n], after.request.At
			for ref := range before.tools {
				if after.tools[ref] {
					continue
				}
				s := since(from)
				if back := slices.IndexFunc(list[n+1:], func(r roster) bool { return r.tools[ref] }); back >= 0 {
					s.to = list[n+1+back].request.At
				}
				g.giveFor(s, toolRef(ref), after.request.Exchange)
			}
			for ref := range after.tools {
				if before.tools[ref] {
					continue
				}
				s := since(from)
				for i := range attempts(run) {
					if from.Before(i.Began) && slices.Contains(run.Available(i), ref) {
						s.to.Seq = i.Began.Seq - 1
						break
					}
				}
				g.giveFor(s, toolRef(ref), after.request.Exchange)
			}
		}
	}
}
