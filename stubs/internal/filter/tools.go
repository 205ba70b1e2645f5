package filter

import (
	"reflect"
	"regexp"
	"slices"

	"github.com/mcpconform/mcpconform/scenarios"
)

var toolName = regexp.MustCompile(`^[\w.-]{1,128}$`)

// AddTools returns a server's tools with those of the chain's extensions. A name that is taken stays with its owner,
// unless the scenario only declares it, as it must for its script to call the tool.
func (c *Chain) AddTools(tools []scenarios.Tool) []scenarios.Tool {
	tools = slices.Clone(tools)
	for _, link := range c.links {
		for _, tool := range link.Tools {
			switch at := slices.IndexFunc(tools, func(t scenarios.Tool) bool { return t.Name == tool.Name }); {
			case at < 0:
				tools = append(tools, tool)
			case reflect.DeepEqual(tools[at], scenarios.Tool{Name: tool.Name}):
				tools[at] = tool
			default:
				report(c.log, "the tool %s of filter %s is skipped: server %s has one of that name", tool.Name, link.Name, c.server)
			}
		}
	}
	return tools
}
