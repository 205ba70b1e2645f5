package rules

import (
	"bytes"
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// KeepsRunsApart is the id of the rule that only a reused process can break.
const KeepsRunsApart = "reuse/keeps-runs-apart"

var reuseRules = []*Rule{{
	ID: KeepsRunsApart, Level: report.Must, Effect: Derails, needs: script, check: checkRunsApart,
	Requirement: "a process that runs several scenarios (--reuse) carries no key, token, tool or message from one into the next",
	Source:      kit,
	Why:         "Where one process serves many users, each gets the credentials, tools or history of the one before.",
	Fix:         "Make the model's client, the MCP clients, the tools and the history anew for each run input, and keep none in a global.",
}}

func checkRunsApart(run *view.Run, t *tally) {
	const expected = "nothing of an earlier scenario"
	for _, x := range run.Exchanges {
		for _, trace := range run.Earlier {
			value := sim.Canary{Value: trace.Value}
			place := ""
			switch header := headerWith(x, value); {
			case header != "":
				place = "the header " + header
			case inURL(x, value):
				place = "the URL"
			case bytes.Contains(x.Request.Body.Bytes(), []byte(trace.Value)):
				place = "the body"
			}
			t.expect(place == "", x, expected, "%s in %s", trace.Name, place)
		}
	}
	if run.Exit == nil {
		return
	}
	for _, trace := range run.Earlier {
		place := ""
		switch {
		case bytes.Contains(run.Exit.Result, []byte(trace.Value)):
			place = "in the result"
		case strings.Contains(run.Exit.StdoutCanaries, trace.Value):
			place = "on stdout"
		case strings.Contains(run.Exit.StderrCanaries, trace.Value):
			place = "on stderr"
		}
		if place != "" {
			t.expect(false, nil, expected, "%s %s", trace.Name, place)
			return
		}
	}
}
