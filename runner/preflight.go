package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/judge"
	"github.com/mcpconform/mcpconform/internal/launch"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/safetext"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

const preflightScenario = `
servers:
  calc:
    tools: {add: "5"}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
`

// trial is a run of the preflight, with one API on offer.
type trial struct {
	*view.Run
	job launch.Job
}

// preflight settles the APIs to run on, and refuses an agent that is not wired to the stubs or lacks an API that was named.
// An agent may need its own servers by name, so it has a second chance with those of the user's first scenario.
func (s *Suite) preflight(ctx context.Context, selected []*scenarios.Scenario) (err error) {
	if s.probe, err = scenarios.Parse("preflight", []byte(preflightScenario)); err != nil {
		return err
	}
	named := slices.Clone(s.providers)
	at := slices.IndexFunc(selected, func(own *scenarios.Scenario) bool { return !s.builtin[own] && len(own.Servers) > 0 })
	err = s.settleAPIs(ctx)
	if at < 0 {
		return err
	}
	// A guardrail may turn the kit's prompt away, and a scenario's own may be one that the agent is to block or rewrite.
	for _, prompt := range []string{s.probe.Prompt, selected[at].Prompt} {
		if err == nil || ctx.Err() != nil {
			break
		}
		s.providers, s.probe = slices.Clone(named), s.plainly(selected[at], prompt)
		err = s.settleAPIs(ctx)
	}
	return err
}

// plainly returns a preflight scenario with the server names and tools of the user's own, but with no faults and no real servers.
func (s *Suite) plainly(own *scenarios.Scenario, prompt string) *scenarios.Scenario {
	plain := &scenarios.Scenario{ID: "preflight", Prompt: prompt, Input: own.Input, Model: []scenarios.Turn{{Say: new("Done.")}}}
	for _, server := range own.Servers {
		stub := scenarios.Server{Name: server.Name, Tools: server.Tools, Bearer: server.Bearer}
		if slices.Contains(s.features, server.Transport) {
			stub.Transport = server.Transport
		}
		plain.Servers = append(plain.Servers, stub)
	}
	return plain
}

func (s *Suite) settleAPIs(ctx context.Context) error {
	declared := s.agent.spec.Providers
	all := slices.ContainsFunc(s.params.Providers, func(name string) bool { return strings.TrimSpace(name) == "all" })
	if all || len(s.providers) == 0 {
		s.providers = slices.Clone(declared)
	}
	for _, provider := range s.providers {
		if len(declared) > 0 && !slices.Contains(declared, provider) {
			return fmt.Errorf("%s speaks %s, not %s", s.agent.name(), strings.Join(declared, " and "), provider)
		}
	}
	named := len(s.providers) > 0
	if !named {
		s.providers = registry.Names()
	}
	switch {
	case s.params.SkipPreflight:
		return nil
	case named || all:
		return s.confirmAPIs(ctx, named)
	}
	spoken, err := s.findAPI(ctx, s.providers)
	s.providers = []string{spoken}
	return err
}

// findAPI offers each API in turn, and returns the first that the agent speaks.
func (s *Suite) findAPI(ctx context.Context, offers []string) (string, error) {
	var silent []trial
	for _, offer := range offers {
		t, err := s.try(ctx, offer)
		if err != nil {
			return "", err
		}
		if spoken := judge.Spoken(t.Run); spoken != "" {
			return spoken, s.checkWiring(t)
		}
		if silent = append(silent, t); t.Exit.Killed != "" {
			break
		}
	}
	if at := slices.IndexFunc(silent, trial.brokeMCP); at >= 0 {
		return silent[at].Provider, nil
	}
	return "", s.silence(silent)
}

// confirmAPIs keeps the APIs that the agent speaks. Where they were named, it must speak them all.
func (s *Suite) confirmAPIs(ctx context.Context, named bool) error {
	var silent []trial
	var confirmed []string
	for _, offer := range s.providers {
		t, err := s.try(ctx, offer)
		if err != nil {
			return err
		}
		switch spoken := judge.Spoken(t.Run); {
		case spoken == offer:
			if err := s.checkWiring(t); err != nil {
				return err
			}
			confirmed = append(confirmed, offer)
		case spoken != "" && named:
			return fmt.Errorf("the run input named the API %s, but the agent spoke %s; use --provider %[2]s, or take %[1]s out of --provider and the launch file", offer, spoken)
		case spoken != "":
		case t.brokeMCP():
			confirmed = append(confirmed, offer)
		case named, t.Exit.Killed != "" && len(t.Exchanges) == 0 && offer == s.providers[0]:
			return s.silence([]trial{t})
		default:
			silent = append(silent, t)
		}
	}
	if s.providers = confirmed; len(confirmed) > 0 {
		return nil
	}
	if len(silent) == 0 {
		return errors.New("the agent never spoke the API that the run input named; name its API with --provider")
	}
	return s.silence(silent)
}

func (s *Suite) try(ctx context.Context, provider string) (trial, error) {
	began := time.Now()
	transcript, job, err := s.agent.play(ctx, Case{s.probe, provider}, true, new(peers))
	if ctx.Err() != nil {
		return trial{}, fmt.Errorf("the preflight was stopped: %w", context.Cause(ctx))
	}
	if err != nil {
		return trial{}, err
	}
	s.usual = time.Since(began)
	return trial{view.Of(transcript), job}, nil
}

// brokeMCP reports whether the agent is wired up but too faulty to get to the model, and so can be judged.
func (t trial) brokeMCP() bool {
	return slices.ContainsFunc(rules.Apply(t.Run), func(o rules.Outcome) bool {
		return o.Answer == rules.Broken && o.Breach.Level == report.Must && o.Rule.Source.Basis == "spec"
	})
}

func (t trial) reached(side sim.Side) *sim.Exchange {
	if at := slices.IndexFunc(t.Exchanges, func(x *sim.Exchange) bool { return x.Side == side }); at >= 0 {
		return t.Exchanges[at]
	}
	return nil
}

var asksApproval = regexp.MustCompile(`(?i)approv|permission|denied|declined|rejected|not allowed|confirm|user cancel`)

func (s *Suite) checkWiring(t trial) error {
	if t.reached(sim.MCP) == nil && s.agent.spec.IsACP() {
		return s.refusal(t, "the agent asked the model, but connected to no MCP server", `It must connect to the "mcpServers" of session/new.`)
	}
	if t.reached(sim.MCP) == nil {
		return s.refusal(t, "the agent asked the model, but connected to no MCP server",
			`Give it the servers: "mcp" of the JSON on its stdin, or the file that $MCPCONFORM_MCP_CONFIG names. `+
				"If it takes them from flags or a config file, write a launch file (mcpconform init).")
	}
	prompt := t.Given.Prompt
	if !slices.ContainsFunc(t.Inferences, func(i *view.Inference) bool { return view.Conveys(i.Text(), prompt) }) && !t.brokeMCP() {
		advice := `Each scenario has its own prompt: "prompt" of the JSON on its stdin. To pass it as an argument, a variable ` +
			"or plain text on stdin, write a launch file (mcpconform init) that has {{.prompt}} there."
		if s.agent.spec.IsService() {
			advice = "Under http in the launch file, write {{json .prompt}} in the field of body that the service reads."
		}
		return s.refusal(t, "the agent asked the model, but did not send the scenario's prompt, "+view.Excerpt(prompt), advice)
	}
	if len(t.ModelCalls) == 0 || len(t.ToolCalls) > 0 {
		return nil
	}
	if words := cmp.Or(t.ModelCalls[0].Told(), t.Exit.Answer+t.Exit.Stderr); asksApproval.MatchString(words) {
		return s.refusal(t, "the agent did not make the model's tool call, and seems to want approval for it: "+view.Excerpt(words),
			"Start it in a mode that allows the tools of the scenario's MCP servers without asking.")
	}
	return nil
}

// silence explains trials in which no inference request came.
func (s *Suite) silence(trials []trial) error {
	var offered []string
	t := trials[0]
	for _, other := range trials {
		if offered = append(offered, other.Provider); len(other.Exchanges) > len(t.Exchanges) {
			t = other
		}
	}
	ending := fmt.Sprintf("it exited with code %d", t.Exit.Code)
	var variables, bases []string
	for _, vendor := range registry.Vendors() {
		variables = append(variables, "$"+vendor.BaseURLVar)
		bases = append(bases, "ORIGIN"+vendor.BasePath+" for "+vendor.Name)
	}
	advice := `Point it at the model stub: "endpoint" of the JSON on its stdin, or ` + strings.Join(variables, " or ") + ". " +
		`The prompt is "prompt" of that JSON. If it takes these from flags or a config file, write a launch file (mcpconform init).`
	if s.agent.spec.IsService() || s.agent.spec.IsACP() {
		advice = "Point it at the model stub: " + strings.Join(variables, " or ") + ", or {{.endpoint}} in a launch file's env, args or files."
	}
	switch stray := t.reached(sim.Model); {
	case stray != nil:
		advice = fmt.Sprintf("It sent %s, which is not an endpoint of a model API. The base URL is %s.", t.Describe(stray), strings.Join(bases, ", "))
	case s.agent.spec.IsService() && t.Exit.Dismissed:
		advice = "Check path, method, headers and body under http against its answer above. " + advice
	case s.agent.spec.IsService() && t.Exit.Killed != "":
		advice = "It must listen on $PORT, which is {{.port}} in the launch file, and answer ready with 2xx. If it starts slowly, raise --timeout. " + advice
	case s.agent.spec.IsACP() && t.Exit.Killed != "":
		advice = "Check that this is the command with which it speaks ACP. If it starts slowly, raise --timeout. " + advice
	case strings.Contains(t.Exit.Killed, launch.Listening):
		advice = "It seems to be a service that waits for a request. Say how to ask it, with http: in a launch file (mcpconform init --http /chat)."
	case t.Exit.Killed != "":
		advice = "If it starts slowly, raise --timeout. If it waits for a terminal or a login, start it in its non-interactive mode. " +
			"If it is a service, give it http: in a launch file. " + advice
	case t.Exit.Code != 0:
		advice = "If it lacks a variable, pass that with --env NAME: its environment is nearly empty, and HOME is a scratch folder. " + advice
	}
	if t.Exit.Dismissed {
		ending = "it answered without asking the model"
	} else if t.Exit.Killed != "" {
		ending = "it was stopped: " + t.Exit.Killed
	}
	return s.refusal(t, fmt.Sprintf("the agent sent no request to the model (APIs tried: %s); %s", strings.Join(offered, ", "), ending), advice)
}

func (s *Suite) refusal(t trial, cause, advice string) error {
	const shownLines, longestLine = 12, 400
	lines := []string{safetext.Line(cause)}
	if s.params.Main == nil {
		for _, line := range safetext.Lines(s.agent.secrets.Given(s.agent.spec.Describe(t.job))) {
			lines = append(lines, "  "+line)
		}
	}
	answerLabel := "stdout"
	if t.Exit.Dismissed {
		answerLabel = "answer"
	}
	for _, stream := range [][2]string{{answerLabel, cmp.Or(string(t.Exit.Result), t.Exit.Answer)}, {"stderr", t.Exit.Stderr}} {
		label := stream[0]
		for _, line := range safetext.LastLines(stream[1], shownLines) {
			lines, label = append(lines, fmt.Sprintf("  %-8s %s", label, safetext.Cut(line, longestLine))), ""
		}
	}
	return errors.New(strings.Join(append(lines, safetext.Line(advice)), "\n"))
}
