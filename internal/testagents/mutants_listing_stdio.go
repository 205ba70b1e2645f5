package testagents

import "github.com/tidwall/gjson"

func init() {
	mutants = append(mutants, Mutant{
		Name: "reads only the responses of a stdio server", Rule: "mcp/answers-ping", Scenarios: []string{"server-requests/before-listing-stdio"},
		Special: "it takes a stdio server that asks before it lists",
		Twist: stdioClient{read: func(line string) string {
			if gjson.Get(line, "method").Exists() {
				return ""
			}
			return line
		}}.twist,
	})
}
