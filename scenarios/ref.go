package scenarios

import "strings"

// Split returns the server's name and the tool's key.
func (r ToolRef) Split() (server, tool string) {
	server, tool, _ = strings.Cut(string(r), "/")
	return server, tool
}

// Parts returns the answer's blocks in the order in which the model gives them.
func (t Turn) Parts() []Block {
	if len(t.Blocks) > 0 {
		return t.Blocks
	}
	var parts []Block
	if t.Think != nil {
		parts = append(parts, Block{Think: t.Think})
	}
	if t.Say != nil {
		parts = append(parts, Block{Say: t.Say})
	}
	for i := range t.Calls {
		parts = append(parts, Block{Call: &t.Calls[i]})
	}
	return parts
}

// Holds reports whether n is in the range.
func (c Count) Holds(n int) bool { return n >= c.Min && (c.Max == nil || n <= *c.Max) }
