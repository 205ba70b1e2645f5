package testagents

import (
	"bufio"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/runner"
)

// perProcess gives each run input of a process to the same agent, which build makes once. Its state lasts that long.
func perProcess(build func() Twist) Twist {
	return func(inner Agent) Agent {
		return func(ctx context.Context, p runner.Process) (code int) {
			agent, lines := build()(inner), bufio.NewReader(p.Stdin)
			for ctx.Err() == nil {
				line, err := lines.ReadString('\n')
				if err != nil {
					break
				}
				p.Stdin = strings.NewReader(line)
				code = agent(ctx, p)
			}
			return code
		}
	}
}

// keepingFirst uses the first run input's value of a field in every later run that has the field.
func keepingFirst(path string) Twist {
	return perProcess(func() Twist {
		var first gjson.Result
		return onInput(func(input string) string {
			if own := gjson.Get(input, path); !own.Exists() {
				return input
			} else if !first.Exists() {
				first = own
			}
			return set(input, path, first.Value())
		})
	})
}

// carrying shows change each request, and the last one of the run before.
func carrying(change func(r, earlier *llm.Request)) Twist {
	return perProcess(func() Twist {
		var last *llm.Request
		return perRun(func() Twist {
			earlier := last
			return rewording(func(r *llm.Request) {
				if last = new(*r); earlier != nil {
					change(r, earlier)
				}
			})
		})
	})
}

func init() {
	const rule, special = "reuse/keeps-runs-apart", "it needs a process that has played another scenario"
	leaks := map[string]Twist{
		"keeps the first run's key":   keepingFirst("apiKey"),
		"keeps the first run's token": keepingFirst("mcp.0.headers"),
		"offers the last run's tools too": carrying(func(r, earlier *llm.Request) {
			for n, tool := range earlier.Tools {
				tool.Name = "old" + strings.Repeat("_", n) + tool.Name
				r.Tools = append(slices.Clip(r.Tools), tool)
			}
		}),
		"keeps the last run's history": carrying(func(r, earlier *llm.Request) {
			r.Messages = slices.Concat(earlier.Messages, []llm.Message{{Role: llm.Assistant, Blocks: []llm.Block{textOf("Done.")}}}, r.Messages)
		}),
		"remembers the last user's prompt": carrying(func(r, earlier *llm.Request) {
			r.System = append(slices.Clip(r.System), textOf("Asked before: "+earlier.Messages[0].Blocks[0].Text))
		}),
	}
	for _, name := range slices.Sorted(maps.Keys(leaks)) {
		mutants = append(mutants, Mutant{Name: name, Rule: rule, Scenarios: []string{"credentials/bearer-token"}, Special: special, Reused: true, Twist: leaks[name]})
	}
}
