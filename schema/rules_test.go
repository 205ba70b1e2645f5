package schema

import (
	"fmt"
	"path"
	"strings"

	"github.com/mcpconform/mcpconform/internal/explain"
	"github.com/mcpconform/mcpconform/internal/rules"
)

const rulesIntro = `
    mcpconform explain mcp/sends-session-id

That command prints an entry of this page. Every rule holds in every scenario and every recording. A rule of level must
is reported as a should where the traffic leaves doubt, or in the cases that it names in brackets ("a should if ...").

A rule counts as exercised only if the run gave the agent a chance to break it. So a rule about call ids is not exercised by
a run without calls, nor is any rule while one of its [excuses](#excuses) holds.
`

const excusesIntro = `
## Excuses

An excuse is a circumstance in which breaking a rule is not the agent's fault. It holds only for the rules that name it, and
only within its scope. A result lists those that it used under ` + "`excused`" + `. A fault that costs nothing, such as a
short delay, excuses nothing.

| excuse | cause | holds for |
|---|---|---|
`

func listExcuses(page *strings.Builder, label string, excuses []*rules.Excuse) {
	var names []string
	for _, excuse := range excuses {
		names = append(names, "`"+excuse.Name+"`")
	}
	if len(names) > 0 {
		fmt.Fprintf(page, "- %s: %s\n", label, strings.Join(names, ", "))
	}
}

func rulesPage() string {
	var page strings.Builder
	escape := strings.NewReplacer("<", "&lt;", "*", `\*`).Replace
	page.WriteString(rulesIntro)
	group := ""
	for _, rule := range explain.Rules() {
		if path.Dir(rule.ID) != group {
			group = path.Dir(rule.ID)
			fmt.Fprintf(&page, "\n## %s\n", group)
		}
		fmt.Fprintf(&page, "\n### %s\n\n**%s**: %s.\n\n- Source: %s\n- Why: %s\n- Fix: %s\n",
			rule.ID, rule.Level, escape(rule.Requirement), escape(rule.Source), escape(rule.Why), escape(rule.Fix))
		listExcuses(&page, "Excused by", rules.Find(rule.ID).Excuses)
		listExcuses(&page, "Lowered to a should by", rules.Find(rule.ID).Doubts)
	}
	page.WriteString(excusesIntro)
	for _, excuse := range rules.Excuses() {
		fmt.Fprintf(&page, "| `%s` | %s | %s |\n", excuse.Name, excuse.Cause, strings.TrimSuffix(string(excuse.Scope)+", "+excuse.From, ", "))
	}
	return page.String()
}
