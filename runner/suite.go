package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/mcpconform/mcpconform/golden"
	"github.com/mcpconform/mcpconform/internal/judge"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/internal/user"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs"
)

// Suite is an agent that is known to start, and the cases to play with it.
type Suite struct {
	params   Params
	agent    *agent
	features []string
	waived   map[string]string
	// providers are the APIs to run on.
	providers []string
	// probe is the scenario of the preflight.
	probe   *scenarios.Scenario
	builtin map[*scenarios.Scenario]bool
	cases   []Case
	// exercised holds the ids of the rules that were put to the test.
	exercised sync.Map
	// alone is held for writing by a call of Play that gives a case its second try.
	alone sync.RWMutex
	// kept counts the bytes of the transcripts that were written.
	kept atomic.Int64
	pool pool
	// ownProcesses says that the agent's output lags behind its scenarios, so that no more of them share a process.
	ownProcesses atomic.Bool
	// usual is how long the last trial of the preflight took.
	usual time.Duration
}

// Prepare checks the parameters, loads the scenarios and their goldens, and runs the preflight.
func Prepare(ctx context.Context, p Params) (*Suite, error) {
	if p.Filters != "" {
		loaded, err := stubs.LoadExtensions(ctx, p.Filters, nil)
		if err != nil {
			return nil, err
		}
		p.Extensions = slices.Concat(p.Extensions, loaded)
	}
	s := &Suite{params: p, builtin: map[*scenarios.Scenario]bool{}}
	if err := s.readParams(); err != nil {
		return nil, err
	}
	selected, err := s.loadScenarios()
	if err != nil {
		return nil, err
	}
	if err := s.preflight(ctx, selected); err != nil {
		return nil, err
	}
	s.features = slices.DeleteFunc(scenarios.FeatureNames(), func(name string) bool {
		return !slices.Contains(s.features, name) && !slices.Contains(s.agent.spec.Offers(), name)
	})
	s.cases = s.shardOf(s.casesOf(selected))
	if len(s.cases) == 0 {
		return nil, fmt.Errorf("shard %s is empty, since there are fewer cases than shards", p.Shard)
	}
	for _, c := range s.cases {
		if _, err := s.goldensOf(c); err != nil {
			return nil, err
		}
	}
	if s.agent.reuse && !p.SkipPreflight {
		if err := s.checkLoop(ctx); err != nil {
			s.Close()
			return nil, err
		}
	}
	return s, nil
}

// Cases returns the cases in the order of the report, skipped ones too.
func (s *Suite) Cases() []Case { return slices.Clone(s.cases) }

// Providers returns the APIs on which the agent runs.
func (s *Suite) Providers() []string { return slices.Clone(s.providers) }

// Jobs returns how many cases are to run at once.
func (s *Suite) Jobs() int { return s.agent.jobs() }

// Features returns the features that the agent declares.
func (s *Suite) Features() []string { return slices.Clone(s.features) }

func (s *Suite) readParams() (err error) {
	p := &s.params
	p.Level = cmp.Or(p.Level, string(golden.Behaviour))
	levels := []string{string(golden.Behaviour), string(golden.Exact)}
	switch {
	case !slices.Contains(levels, p.Level):
		return fmt.Errorf("unknown level %q; %s", p.Level, suggest.Hint(p.Level, levels))
	case p.Jobs < 0:
		return fmt.Errorf("the number of jobs is %d; it must be at least 1", p.Jobs)
	case p.Timeout < 0:
		return fmt.Errorf("the time limit is %s; it must be more than 0", p.Timeout)
	case p.Shard.Index < min(1, p.Shard.Count) || p.Shard.Index > p.Shard.Count || p.Shard.Count < 0:
		return fmt.Errorf("there is no shard %s; they are counted from 1, as in 1/4", p.Shard)
	}
	if err := s.checkFolders(); err != nil {
		return err
	}
	if s.agent, err = newAgent(*p); err != nil {
		return err
	}
	if s.waived, err = waivers(p.Waive, s.agent.spec.Waived); err != nil {
		return err
	}
	if s.providers, err = chooseAmong("provider", p.Providers, registry.Names()); err != nil {
		return err
	}
	s.features, err = chooseAmong("feature", slices.Concat(p.Features, s.agent.spec.Features), scenarios.FeatureNames())
	return err
}

// waivers returns the reasons by rule: those of a launch file, and an empty one for each further id.
func waivers(ids []string, declared map[string]string) (map[string]string, error) {
	waived := map[string]string{}
	for _, id := range ids {
		if err := rules.CheckID(id); err != nil {
			return nil, fmt.Errorf("--waive names %w", err)
		}
		waived[id] = ""
	}
	maps.Copy(waived, declared)
	return waived, nil
}

// chooseAmong returns the chosen names in the order of valid, each once.
func chooseAmong(kind string, chosen, valid []string) ([]string, error) {
	wanted := map[string]bool{}
	for _, name := range chosen {
		name = strings.TrimSpace(name)
		if name != "all" && name != "" && !slices.Contains(valid, name) {
			return nil, fmt.Errorf("unknown %s %q; %s", kind, name, suggest.Hint(name, append(slices.Clone(valid), "all")))
		}
		wanted[name] = true
	}
	return slices.DeleteFunc(slices.Clone(valid), func(name string) bool { return !wanted[name] && !wanted["all"] }), nil
}

func (s *Suite) loadScenarios() (all []*scenarios.Scenario, err error) {
	if len(s.params.Selectors) > 0 || len(s.params.Scenarios) == 0 {
		if all, err = scenarios.Select(s.params.Selectors); err != nil {
			return nil, err
		}
	}
	for _, scenario := range all {
		s.builtin[scenario] = scenario.File == ""
	}
	for _, scenario := range s.params.Scenarios {
		if scenario.ID == "" {
			return nil, errors.New("a scenario has no ID")
		}
		if err := scenario.Validate(); err != nil {
			return nil, err
		}
		all = append(all, scenario)
	}
	if all, err = scenarios.Without(all, s.params.Skip); err != nil {
		return nil, fmt.Errorf("--skip: %w", err)
	} else if len(all) == 0 {
		return nil, errors.New("--skip leaves no scenario to run")
	}
	for _, scenario := range all {
		if err := checkHeldRules(scenario); err != nil {
			return nil, err
		}
		if reach := scenario.Reach(); reach != "" && !s.params.AllowReal && !s.builtin[scenario] {
			return nil, fmt.Errorf("%s %s; read it as you would a script, and then pass --allow-real", cmp.Or(scenario.File, scenario.ID), reach)
		}
	}
	return all, nil
}

// checkHeldRules does what the loader cannot, since it does not know the rule book.
func checkHeldRules(s *scenarios.Scenario) error {
	for _, id := range judge.HeldRules(s) {
		err := rules.CheckID(id)
		if err == nil {
			continue
		}
		place := cmp.Or(s.File, s.ID)
		if before, _, found := strings.Cut(s.Source, id); found {
			place = fmt.Sprintf("%s:%d", place, 1+strings.Count(before, "\n"))
		}
		return fmt.Errorf("%s: holds names %w", place, err)
	}
	return nil
}

// casesOf gives a scenario that is for none of the run's APIs one case, which is skipped.
func (s *Suite) casesOf(selected []*scenarios.Scenario) (cases []Case) {
	for _, scenario := range selected {
		before := len(cases)
		for _, provider := range s.providers {
			if isFor(scenario, provider) {
				cases = append(cases, Case{scenario, provider})
			}
		}
		if len(cases) == before {
			cases = append(cases, Case{scenario, s.providers[0]})
		}
	}
	return cases
}

// inWords gives a list as a, b and c.
func inWords(names []string) string {
	last := len(names) - 1
	return strings.TrimPrefix(strings.Join(names[:last], ", ")+" and "+names[last], " and ")
}

func isFor(s *scenarios.Scenario, provider string) bool {
	return len(s.Providers) == 0 || slices.Contains(s.Providers, provider)
}

// shardOf deals the cases out in the order of their names, those that run first, so that shards are
// balanced and do not depend on the order of the selectors.
func (s *Suite) shardOf(cases []Case) []Case {
	shard := s.params.Shard
	if shard.Count == 0 {
		return cases
	}
	skipped := map[Case]int{}
	for _, c := range cases {
		reason, _ := s.reasonToSkip(c)
		skipped[c] = min(1, len(reason))
	}
	dealt := slices.SortedFunc(slices.Values(cases), func(a, b Case) int {
		return cmp.Or(skipped[a]-skipped[b], strings.Compare(a.Scenario.ID, b.Scenario.ID), strings.Compare(a.Provider, b.Provider))
	})
	mine := map[Case]bool{}
	for n, c := range dealt {
		mine[c] = n%shard.Count == shard.Index-1
	}
	return slices.DeleteFunc(cases, func(c Case) bool { return !mine[c] })
}

// reasonToSkip returns "" for a case that runs.
func (s *Suite) reasonToSkip(c Case) (reason string, missing []string) {
	needs := c.Scenario.AllNeeds()
	isPort := s.params.Level == string(golden.Exact) && s.params.Golden == ""
	if isPort {
		needs = append(needs, c.Scenario.Wants...)
	}
	missing = slices.DeleteFunc(needs, func(need string) bool { return slices.Contains(s.features, need) })
	switch {
	case !isFor(c.Scenario, c.Provider):
		return "it runs only on " + inWords(c.Scenario.Providers), nil
	case c.Scenario.ExactOnly && !s.params.ExactOnly && !isPort:
		return "it runs only at --level exact, for ports of the reference agent", nil
	case s.agent.spec.Cannot(user.Needs(c.Scenario)...) != "":
		return s.agent.spec.Cannot(user.Needs(c.Scenario)...), nil
	case s.unspoken(c) != "":
		return "it switches to " + s.unspoken(c) + ", which is not among the launch file's providers", nil
	case s.untold(c) != "":
		return "it switches the " + s.untold(c) + ", and no launch file passes {{." + s.untold(c) + "}} to the agent", nil
	case len(missing) > 0:
		return "it needs --features " + strings.Join(missing, ","), missing
	}
	return "", nil
}

// untold returns a field that a case switches and that does not reach the agent, which would then pass by ignoring it.
func (s *Suite) untold(c Case) string {
	for _, turn := range c.Scenario.Then {
		switch change := turn.Switch; {
		case change == nil:
		case change.Provider != "" && !s.agent.spec.Tells("provider"):
			return "provider"
		case change.Model != "" && !s.agent.spec.Tells("model"):
			return "model"
		}
	}
	return ""
}

// unspoken returns an API that a case switches to and that the agent is known not to speak, or "".
func (s *Suite) unspoken(c Case) string {
	provider, spoken := c.Provider, s.agent.spec.Providers
	for _, turn := range c.Scenario.Then {
		if turn.Switch != nil {
			if provider = turn.Switch.From(provider); len(spoken) > 0 && !slices.Contains(spoken, provider) {
				return provider
			}
		}
	}
	return ""
}
