package testagents

import "github.com/mcpconform/mcpconform/sim/llm"

func init() {
	mutants = append(mutants, []Mutant{
		{
			Name: "prints no answer", Rule: "outcome/gives-answer", Scenarios: []string{"basics/two-turns"},
			Twist: onExit(func(result string, code int) (string, int) { return set(result, "text", ""), code }),
		},
		{
			Name: "offers no tools", Rule: "tools/offered", Scenarios: []string{"basics/two-turns"},
			Twist: onConversation(func(r *llm.Request) { r.Tools = nil }),
		},
	}...)
}
