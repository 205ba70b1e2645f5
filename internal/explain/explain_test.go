package explain_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/internal/explain"
)

func TestEveryRuleIsExplained(t *testing.T) {
	seen := map[string]bool{}
	for _, rule := range explain.Rules() {
		if seen[rule.ID] {
			t.Errorf("two rules are called %s", rule.ID)
		}
		seen[rule.ID] = true
		text, err := explain.Text(rule.ID)
		for _, part := range []string{string(rule.Level), rule.Requirement, rule.Source, rule.Why, rule.Fix} {
			if err != nil || part == "" || !strings.Contains(text, part) {
				t.Errorf("%s lacks a part (error %v):\n%s", rule.ID, err, text)
			}
		}
	}
}

func TestExplain(t *testing.T) {
	for name, want := range map[string]string{
		"basics/two-turns":    "#   step 1 runs calc/add",
		"calls/run-once":      "unless  idempotent-tool: ",
		"golden/behaviour":    "every correct agent",
		"golden/exact":        "--level exact --golden DIR --update",
		"expect/calls":        `"calls"`,
		"mcp/send-session-id": `did you mean "mcp/sends-session-id"?`,
		"sends-session-id":    `did you mean "mcp/sends-session-id"?`,
		"basics/two-turn5":    `did you mean "basics/two-turns"?`,
	} {
		if text, err := explain.Text(name); !strings.Contains(fmt.Sprint(text, err), want) {
			t.Errorf("%s: got %q and error %v, want %q", name, text, err, want)
		}
	}
}
