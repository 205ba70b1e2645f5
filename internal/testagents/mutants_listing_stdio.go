package testagents

import "github.com/mcpconform/mcpconform/sim/llm"

func init() {
	mutants = append(mutants, Mutant{
		Name: "goes on without a server that asks first", Rule: "tools/offered", Scenarios: []string{"server-requests/before-listing-stdio"},
		Twist: onConversation(func(r *llm.Request) { r.Tools = nil }),
	})
}
