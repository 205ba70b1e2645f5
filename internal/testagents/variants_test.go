package testagents

import (
	"context"
	"os"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/conformtest"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

// everyVariant makes the tests take each variant alone too, and each blend on every API.
var everyVariant = os.Getenv("MCPCONFORM_EVERY_VARIANT") != ""

// whole makes the sweeps over the suite play all that they otherwise sample, to keep "go test" short.
var whole = everyVariant || os.Getenv("MCPCONFORM_WHOLE") != ""

// blend is one agent with several variants, each of another aspect.
type blend []Variant

// blends returns as many blends as it takes for every variant to be in one. Each round pairs them in another way.
func blends(round int) (all []blend) {
	for n := range len(slices.MaxFunc(aspects, func(a, b []Variant) int { return len(a) - len(b) })) {
		var b blend
		for i, aspect := range aspects {
			b = append(b, aspect[(n+i*round)%len(aspect)])
		}
		all = append(all, b)
	}
	return all
}

func alone() (all []blend) {
	for _, v := range Variants() {
		all = append(all, blend{v})
	}
	return all
}

func (b blend) agent() Agent {
	agent := Reference
	for _, v := range b {
		agent = v.Twist(agent)
	}
	return agent
}

func (b blend) lacks() (features []string) {
	for _, v := range b {
		features = append(features, v.Lacks...)
	}
	return features
}

func (b blend) String() string {
	var names []string
	for _, v := range b {
		names = append(names, v.Name)
	}
	return "an agent that " + strings.Join(names, "; ")
}

// fitFor leaves out the variants that lack a feature which the scenario needs.
func (b blend) fitFor(s *scenarios.Scenario) blend {
	return slices.DeleteFunc(slices.Clone(b), func(v Variant) bool {
		return slices.ContainsFunc(v.Lacks, func(feature string) bool { return slices.Contains(s.Needs, feature) })
	})
}

// least returns the fewest variants for which fails still holds.
func (b blend) least(fails func(blend) bool) blend {
	for i := len(b) - 1; i >= 0; i-- {
		if fewer := slices.Delete(slices.Clone(b), i, i+1); fails(fewer) {
			b = fewer
		}
	}
	return b
}

func (b blend) play(t *testing.T, s *scenarios.Scenario, provider string) (result report.Result) {
	p := Params(b.agent())
	p.Providers, p.Features = []string{provider}, featuresBut(b.lacks()...)
	if s.File == "" {
		p.Selectors = []string{s.ID}
	} else {
		p.Scenarios = []*scenarios.Scenario{s}
	}
	suite := must(runner.Prepare(t.Context(), p))
	c := suite.Cases()[0]
	if err := conformtest.OnFakeClock(t)(c, func(ctx context.Context) { result, _ = suite.Play(ctx, c) }); err != nil {
		t.Fatal(b, err)
	}
	result.Rerun = ""
	return result
}

func expectUnaccused(t *testing.T, b blend, s *scenarios.Scenario, provider string) {
	t.Helper()
	var accusation report.Result
	isAccused := func(b blend) bool {
		result := b.play(t, s, provider)
		if result.Status == report.Pass || result.Status == report.Skip {
			return false
		}
		accusation = result
		return true
	}
	if b = b.fitFor(s); isAccused(b) {
		t.Errorf("%s:\n%s", b.least(isAccused), &accusation)
	}
}

func TestVariantsAreNotAccused(t *testing.T) {
	t.Parallel()
	for n, s := range must(scenarios.Builtin()) {
		if s.ExactOnly {
			continue
		}
		t.Run(s.ID, func(t *testing.T) {
			t.Parallel()
			apis := slices.DeleteFunc(registry.Names(), func(api string) bool { return len(s.Providers) > 0 && !slices.Contains(s.Providers, api) })
			agents := slices.Concat(blends(0), blends(0))[n%len(blends(0)):]
			switch {
			case slices.Contains(s.Needs, "stdio"), !whole:
				// A stdio scenario takes real time, and no twist sees its MCP side.
				agents = agents[:1]
			case everyVariant:
				agents = slices.Concat(blends(0), blends(1), alone())
			default:
				agents = agents[:3]
			}
			for k, b := range agents {
				for i, api := range apis {
					if everyVariant || i == (n+k)%len(apis) {
						expectUnaccused(t, b, s, api)
					}
				}
			}
		})
	}
}

// Its note about what it dropped is longer than the history was, so only the missing calls show that it asks for no summary.
func TestDroppingTurnsBeforeAPromptAsksForNoSummary(t *testing.T) {
	t.Parallel()
	expectUnaccused(t, compactionVariants[:1], must(scenarios.Select([]string{"resume/window-still-full"}))[0], "anthropic")
}

func TestVariantsSurviveExploration(t *testing.T) {
	t.Parallel()
	agents := blends(setting(t, "ROUND", 0))
	if everyVariant {
		agents = alone()
	}
	for n, b := range agents {
		t.Run(strconv.Itoa(n), func(t *testing.T) {
			t.Log(b)
			for _, d := range expectNoDiscovery(t, exploration(t, b.agent(), 20, b.lacks()...)) {
				s := must(scenarios.Parse("shrunk.yaml", []byte(d.Scenario)))
				t.Logf("%s is broken by %s", d.Rule, b.least(func(b blend) bool { return b.play(t, s, d.Provider).Status == report.Fail }))
			}
		})
	}
}
