package judge

import (
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// verdictOfChats judges each chat by itself, and gives the worst verdict.
func (c Case) verdictOfChats(chats []*sim.Transcript) (worst Verdict) {
	badness := func(v Verdict) int {
		return slices.Index([]report.Status{report.Skip, report.Pass, report.Inconclusive, report.Fail}, v.Status)<<16 + len(v.Findings)
	}
	for n, chat := range chats {
		own := c
		own.Run = view.Of(chat)
		// Only the rules judge a later chat if it has another prompt, or if the scenario's faults were used up by the first.
		ofItsOwn := len(own.Run.Steps) > 0 && !view.Conveys(own.Run.Steps[0].Last().Text(), own.Run.Given.Prompt)
		if n > 0 && (ofItsOwn || c.Scenario != nil && isScripted(c.Scenario)) {
			own.Scenario, own.Goldens, own.OwnGoldens = nil, nil, nil
		}
		if ofItsOwn && n > 0 {
			own.Run.Given.Prompt = ""
		}
		v := own.verdict()
		if v.Status == report.Inconclusive {
			v.Reason = fmt.Sprintf("in chat %d of %d, %s", n+1, len(chats), v.Reason)
		}
		if n == 0 || badness(v) > badness(worst) {
			worst = v
		}
	}
	return worst
}
