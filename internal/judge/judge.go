package judge

import (
	"cmp"
	"math"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/golden"
	"github.com/mcpconform/mcpconform/internal/conversation"
	"github.com/mcpconform/mcpconform/internal/rules"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/runner/xray"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/sim"
)

// Case is a run, with the scenario and the goldens that it is judged by.
type Case struct {
	Run *view.Run
	// Scenario is nil for a recording, which only the rules judge.
	Scenario *scenarios.Scenario
	// Builtin says that the scenario is the kit's, whose expectations allow for every right agent.
	Builtin bool
	// Goldens are the built-in ones, and OwnGoldens the agent's.
	Goldens, OwnGoldens []golden.Golden
	// Lacking says which golden was asked for and is not there.
	Lacking string
	// API is the one that the result is filed under. Empty means whichever the agent spoke.
	API string
	// Undeclared are the features that the scenario wants, and that the agent does not declare.
	Undeclared []string
	// Peers are the further runs of the agent that the scenario started.
	Peers []Peer
	// Waived gives the reasons, by rule, for which the agent breaks rules on purpose.
	Waived map[string]string
	// Strict makes a should fail.
	Strict bool
}

// Verdict is a result whose scenario and provider are not filled in yet.
type Verdict struct {
	report.Result
	// Exercised holds the ids of the rules that were put to the test.
	Exercised []string
	// OutOfTime says that the time limit left something open, which a longer one may settle.
	OutOfTime bool
	// Waiting says that the agent was waiting when its time ran out.
	Waiting bool
}

// Skipped returns the result of a scenario that is not for this agent. Missing are the features that it lacks.
func Skipped(reason string, missing []string) report.Result {
	return report.Result{Status: report.Skip, Reason: reason, Missing: missing, Findings: []report.Finding{}}
}

// Errored returns the result of a run that the kit could not play or judge.
func Errored(err error) report.Result {
	return report.Result{Status: report.Error, Reason: err.Error(), Findings: []report.Finding{}}
}

// trial is a case while it is judged.
type trial struct {
	Case
	// expected is the run as the expectations read it.
	expected  *view.Run
	met       []irregularity
	findings  []finding
	excused   []report.Excuse
	exercised []string
	unknown   []string
	// undecided says why the time limit came too soon to tell.
	undecided string
	waiting   bool
}

// finding is a report's finding, with what is needed to tell causes from consequences.
type finding struct {
	report.Finding
	exchange *sim.Exchange
	// turn is the one whose ending it is about, if it is about one.
	turn   *view.Turn
	effect rules.Effect
	// shortfall says that the finding is about something missing, such as a call. An earlier finding may explain that.
	shortfall bool
	// declared says that the user asked for this, so that no other finding lowers or hides it.
	declared bool
	// waived says that the agent breaks this rule on purpose.
	waived bool
}

func (f finding) moment() int {
	if f.exchange == nil {
		return math.MaxInt
	}
	return f.exchange.Began.Seq
}

// isAside reports whether it is an MCP mistake that does not change the rest of the run, and so explains no other finding.
func (f finding) isAside() bool { return f.effect == rules.Local && isOfMCP(f.Rule) }

func isOfMCP(rule string) bool { return strings.HasPrefix(rule, "mcp/") }

// Verdict judges the run.
func (c Case) Verdict() Verdict {
	if chats := c.Run.Chats(); chats != nil {
		return c.verdictOfChats(chats)
	}
	return c.verdict()
}

func (c Case) verdict() Verdict {
	if spoken := Spoken(c.Run); c.API != "" && spoken != "" && spoken != c.API {
		reason := "the run input named the API " + c.API + ", but the agent spoke " + spoken
		return Verdict{Result: report.Result{Status: report.Inconclusive, Reason: reason, Findings: []report.Finding{}}}
	}
	if c.Scenario != nil && len(c.Run.Transcript.Turns) == 0 && slices.Contains(c.Scenario.AllNeeds(), "turns") {
		return Verdict{Result: Skipped("it is a conversation, which needs mcpconform run to play the user", nil)}
	}
	t := &trial{Case: c}
	t.applyRules()
	t.waive()
	// If no agent ever connected to serve, there is nothing to check the expectations against.
	if c.Scenario != nil && (len(c.Run.Exchanges) > 0 || c.Run.Exit != nil) {
		t.met = irregularities(c.Run, c.Scenario)
		t.findings = slices.Concat(t.findings, t.unmetExpectations(), t.goldenDifferences())
		t.undecided = cmp.Or(t.undecided, t.slowStart())
	}
	doubt := cmp.Or(t.hiddenTool(), t.undecided, t.barredByWaiver())
	if doubt != "" {
		t.findings = slices.DeleteFunc(t.findings, func(f finding) bool { return f.shortfall || f.effect == rules.Symptom })
	}
	t.waiveConsequences()
	t.applyAtMost()
	t.traceCauses()
	t.judgePeers()
	point := t.findPoint()
	if point.quit && doubt == "" && !slices.ContainsFunc(t.findings, func(f finding) bool { return f.Level == report.Must && !f.isAside() }) {
		t.findings = append(t.findings, t.quitting())
	}

	v := Verdict{Result: t.result(), Exercised: t.exercised, Waiting: t.waiting}
	fails := func(f finding) bool { return f.Level == report.Must || c.Strict && f.Level == report.Should }
	switch unused := t.unusedWants(); {
	case slices.ContainsFunc(t.findings, fails):
		v.Status = report.Fail
		if c.Run.Stop() == view.Killed {
			v.Reason = "the agent was stopped: " + c.Run.Exit.Killed
		}
		// If a baseline accepts these findings, the result may have to become inconclusive rather than pass.
		if !slices.ContainsFunc(t.findings, func(f finding) bool { return fails(f) && (f.effect != rules.Local || rules.Find(f.Rule) == nil) }) {
			v.Doubt = cmp.Or(doubt, point.doubt, c.Lacking)
			v.OutOfTime = doubt != "" && doubt == t.undecided
		}
	case doubt != "":
		v.Status, v.Reason, v.OutOfTime = report.Inconclusive, doubt, doubt == t.undecided
	case len(unused) > 0:
		v.Result = Skipped("nothing failed, but the agent did not use what the scenario tests; it needs --features "+strings.Join(unused, ","), unused)
	case point.reached == "" || c.Lacking != "":
		v.Status, v.Reason = report.Inconclusive, cmp.Or(point.doubt, c.Lacking)
	default:
		v.Status, v.Reached = report.Pass, point.reached
	}
	return v
}

// Spoken returns the API of the loop's requests, or else of any request, or "".
func Spoken(run *view.Run) string {
	if len(run.Steps) > 0 {
		return run.Steps[0].Last().Provider.Name()
	}
	if len(run.Inferences) > 0 {
		return run.Inferences[0].Provider.Name()
	}
	return ""
}

func (t *trial) applyRules() {
	for _, outcome := range rules.Apply(t.Run, t.overrides()...) {
		t.undecided, t.waiting = cmp.Or(t.undecided, outcome.Undecided), t.waiting || outcome.Waiting
		for _, excused := range outcome.Excused {
			t.excuse(outcome.Rule.ID, excused.Reason())
		}
		for _, override := range outcome.Overridden {
			t.excuse(outcome.Rule.ID, "the scenario expects "+override.Reason)
		}
		switch outcome.Answer {
		case rules.Unknown:
			t.unknown = append(t.unknown, outcome.Rule.ID)
		case rules.Broken:
			t.findings = append(t.findings, t.breachOf(outcome))
			fallthrough
		case rules.Held:
			t.exercised = append(t.exercised, outcome.Rule.ID)
		case rules.NotExercised:
		}
	}
	// Symptoms go last. One is located at the answer that the agent ignored, which can be earlier than its cause.
	slices.SortStableFunc(t.findings, func(a, b finding) int {
		return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a.moment(), b.moment()))
	})
}

func rank(f finding) int {
	switch {
	case f.effect == rules.Symptom:
		return 1
	case f.Rule == rules.KeepsRunsApart: // an old key is also a wrong one
		return -1
	}
	return 0
}

func (t *trial) breachOf(outcome rules.Outcome) finding {
	rule, breach := outcome.Rule, outcome.Breach
	level := breach.Level
	if t.Scenario != nil {
		for _, tier := range tiers(t.Scenario) {
			if slices.Contains(tier.Holds, rule.ID) && weight(tier.level) > weight(level) {
				level = tier.level
			}
		}
	}
	return finding{
		Finding: report.Finding{
			Rule: rule.ID, Level: level, Requirement: rule.Requirement, Source: rule.Source.Citation,
			Message: message(breach.Expected, breach.Seen), Expected: breach.Expected, Seen: breach.Seen, Repeats: outcome.Repeats,
			Others: otherBreaches(outcome, level),
		},
		exchange: breach.Exchange, effect: t.effectOf(rule, breach.Exchange),
	}
}

func (t *trial) effectOf(rule *rules.Rule, breach *sim.Exchange) rules.Effect {
	refused := func(x *sim.Exchange) bool {
		return x.Peer == breach.Peer && x.N >= breach.N &&
			slices.Contains([]int{http.StatusBadRequest, http.StatusNotAcceptable, http.StatusUnsupportedMediaType}, x.Response.Status)
	}
	switch {
	case rule.Effect != rules.Refusable:
		return rule.Effect
	case slices.ContainsFunc(t.Run.Exchanges, refused):
		return rules.Derails
	}
	return rules.Local
}

func message(expected, seen string) string { return "expected " + expected + "; seen: " + seen }

// result returns the result without its status.
func (t *trial) result() report.Result {
	result := report.Result{Findings: make([]report.Finding, len(t.findings)), Unknown: t.unknown, Excused: t.excused}
	for n, f := range t.findings {
		if f.exchange != nil {
			f.Exchange, f.Where = f.exchange.N, t.Run.Describe(f.exchange)
		}
		result.Findings[n] = t.advised(f)
	}
	if t.Scenario != nil {
		suggestDeclarations(t.Run, result.Findings)
	}
	result.Traffic, result.Conversation = outline(t.Run, result.Findings), conversation.Of(t.Run, result.Findings).Excerpt()
	if len(t.Run.Inferences) > 1 {
		result.Cache = xray.Of(t.Run)
	}
	if len(t.findings) > 0 && t.Run.Exit != nil {
		result.Stderr = t.Run.Exit.Stderr
	}
	return result
}

// hiddenTool says why the stub could not get at a tool that the agent may well have, or "".
func (t *trial) hiddenTool() string {
	for _, x := range t.Run.Exchanges {
		if x.Note.Hidden {
			return x.Note.Miss
		}
	}
	return ""
}

// unusedWants returns the features under the scenario's wants that the agent neither declared nor used.
func (t *trial) unusedWants() []string {
	// MCP findings do not prevent the skip: other scenarios report them, and this one tests something else.
	onModelSide := func(f finding) bool { return !isOfMCP(f.Rule) }
	if len(t.Undeclared) == 0 || slices.ContainsFunc(t.findings, onModelSide) {
		return nil
	}
	used := map[string]bool{"compaction": len(t.Run.Compactions()) > 0}
	for _, i := range t.Run.Inferences {
		used["stream"] = used["stream"] || i.Role == sim.RoleStep && i.Asked.Stream
		used["system"] = used["system"] || len(i.Asked.System) > 0
		used["compaction"] = used["compaction"] || i.Role == sim.RoleSummary
	}
	return slices.DeleteFunc(slices.Clone(t.Undeclared), func(want string) bool { return used[want] })
}
