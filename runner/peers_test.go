package runner_test

import (
	"context"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/internal/testagents"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs"
)

func TestPeersRunIsJudgedAndKept(t *testing.T) {
	inBubble(t, "wrong only as a peer", func(t *testing.T) {
		p := paramsOf(withInput(func(in input) { in["prompt"], _, _ = strings.Cut(in["prompt"].(string), "\n") }))
		p.Selectors, p.Out = []string{"stateful/relay-two-agents"}, t.TempDir()
		wantResult(t, run(t, p).Results[0], report.Fail, "history/keeps-task", "the run of peer lab/twin")
		kept, err := os.ReadFile(filepath.Join(p.Out, "stateful", "relay-two-agents", "openai-peer-1.json"))
		if err != nil || !strings.Contains(string(kept), "how many tests are there?") {
			t.Errorf("the peer's transcript lacks the message: %v", err)
		}
	})
}

func TestPeerThatOutlastsTheCaseIsNotJudged(t *testing.T) {
	inBubble(t, "no wait", func(t *testing.T) {
		p := paramsOf(testagents.Reference)
		p.Selectors, p.Scenarios = nil, []*scenarios.Scenario{parse(t, "no-wait", `
servers:
  office: {relay: {daemons: {lab: {agents: {twin: {turn: {model: [{say: late, delay: 20s}]}}}}}}}
prompt: tell your twin
model:
  - call: {tool: office/send, args: {daemon: lab, agent: twin, text: hello}}
  - {say: told, delay: 1s}`)}
		wantResult(t, run(t, p).Results[0], report.Pass)
	})
}

func TestExtensionsReachTheScenariosServers(t *testing.T) {
	inBubble(t, "block and tool", func(t *testing.T) {
		p := paramsOf(testagents.Reference)
		p.Extensions = []stubs.Extension{{
			Name: "read-only", On: []string{"call"},
			Filter: func(_ context.Context, e stubs.Event) (stubs.Verdict, error) {
				if e.Tool == "remove" {
					return stubs.Verdict{Block: "this store is read-only"}, nil
				}
				return stubs.Verdict{}, nil
			},
			Tools: []scenarios.Tool{{Name: "owner", Reply: scenarios.Reply{Result: new("the archive")}}},
		}}
		p.Selectors, p.Scenarios = nil, []*scenarios.Scenario{parse(t, "extended", `
servers:
  notes: {batch: {entries: {a: x}}, tools: {owner: {}}}
prompt: tidy up
model:
  - calls: [{tool: notes/remove, args: {key: a}}, notes/owner]
  - say: I may not
expect:
  told: [{call: 1, text: this store is read-only}, {call: 2, text: the archive}]`)}
		wantResult(t, run(t, p).Results[0], report.Pass)
	})
}
