package judge

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
)

// Peer is a run of the agent that a relay started in the course of a scenario.
type Peer struct {
	// Name is its address on the relay, as daemon/agent.
	Name string
	*view.Run
}

// judgePeers checks the peers' runs against the rules. What they break comes first, since it explains what the sender then
// missed.
func (t *trial) judgePeers() {
	var found []finding
	for n, peer := range t.Peers {
		verdict := Case{Run: peer.Run, Waived: t.Waived}.Verdict()
		t.exercised = append(t.exercised, verdict.Exercised...)
		for _, f := range verdict.Findings {
			reported := func(other finding) bool { return other.Rule == f.Rule && other.Level == f.Level }
			if !slices.ContainsFunc(slices.Concat(found, t.findings), reported) {
				// The number is of an exchange in another transcript.
				f.Peer = report.PeerPlace{Run: n + 1, Exchange: f.Exchange}
				f.Exchange, f.Where = 0, strings.TrimSuffix("the run of peer "+peer.Name+", "+f.Where, ", ")
				f.Message = "as peer " + peer.Name + ": " + f.Message
				found = append(found, finding{Finding: f})
			}
		}
	}
	t.findings = append(found, t.findings...)
}
