package report

import "slices"

// A run of more exchanges than wholeDiagram is drawn only at its ends and around its findings.
const (
	wholeDiagram  = 60
	diagramMargin = 10
)

// diagram is a sequence diagram. The agent's lane lies between the model's and the servers'.
type diagram struct {
	// Servers are the lanes after those of the model and the agent.
	Servers []string
	Steps   []step
}

// Lanes is the number of lanes.
func (d diagram) Lanes() int { return 2 + len(d.Servers) }

type step struct {
	Exchange
	// Span is how many lanes the arrows cross.
	Span int
	// Findings are those that point at this exchange.
	Findings []Finding
	// Omitted counts the exchanges before it that are not drawn.
	Omitted int
}

func (r Result) diagram() diagram {
	findings := map[int][]Finding{}
	for _, f := range r.Findings {
		findings[f.Exchange] = append(findings[f.Exchange], f)
	}
	delete(findings, 0)
	marks := []int{0, len(r.Traffic) - 1}
	for i, x := range r.Traffic {
		if findings[x.N] != nil {
			marks = append(marks, i)
		}
	}
	var d diagram
	omitted := 0
	for i, x := range r.Traffic {
		near := func(mark int) bool { return max(mark-i, i-mark) <= diagramMargin }
		if len(r.Traffic) > wholeDiagram && !slices.ContainsFunc(marks, near) {
			omitted++
			continue
		}
		s := step{Exchange: x, Span: 1, Findings: findings[x.N], Omitted: omitted}
		if x.Peer != "" {
			if !slices.Contains(d.Servers, x.Peer) {
				d.Servers = append(d.Servers, x.Peer)
			}
			s.Span += slices.Index(d.Servers, x.Peer)
		}
		d.Steps, omitted = append(d.Steps, s), 0
	}
	return d
}
