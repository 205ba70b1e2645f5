// Package rules is the rule book: what holds for every right agent in every scenario.
//
//	for _, outcome := range rules.Apply(view.Of(transcript)) {
//		fmt.Println(outcome.Rule.ID, outcome.Answer)
//	}
//
// A rule is a pure function of a transcript. Each keeps its requirement, source and advice beside its check.
package rules

import (
	"fmt"
	"slices"
	"strings"
	"sync"

	"github.com/mcpconform/mcpconform/internal/suggest"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// Rule is one requirement on an agent.
type Rule struct {
	ID    string
	Level report.Level
	// Requirement is one sentence, in lower case and without a full stop.
	Requirement string
	Source      Source
	// Why says how it hurts, and Fix how it is usually mended.
	Why, Fix string
	// Effect says how a breach affects the rest of the run.
	Effect Effect
	// Excuses waive a breach where one of them holds, and Doubts lower it to a should.
	Excuses, Doubts []*Excuse

	needs evidence
	// eachTurn has check judge every turn as a run of its own. A check that reads the prompt, the last request or
	// the result needs that.
	eachTurn bool
	check    func(*view.Run, *tally)
}

// Effect is how a breach affects the rest of a run.
type Effect int

// The effects.
const (
	// Local does not change the rest of the run.
	Local Effect = iota
	// Derails can change the rest of the run, and so explains later findings.
	Derails
	// Symptom derails too, but is counted as a consequence where another breach came first.
	Symptom
	// Refusable is a malformed request. It counts as Derails if the server refuses the request, and as Local otherwise.
	Refusable
)

// Source is what a rule rests on.
type Source struct {
	// Basis is spec, provider or kit.
	Basis string
	// Citation is the revisions and section, or the provider's evidence.
	Citation string
}

func spec(revisions, section string) Source {
	return Source{"spec", "MCP " + revisions + ", " + section}
}

var kit = Source{"kit", "mcpconform's own requirement"}

// beyond is the source of a rule that asks more than the specification does.
func beyond(specification string) Source {
	return Source{kit.Basis, kit.Citation + "; " + specification}
}

var jsonRPC = Source{"spec", "JSON-RPC 2.0, section 5, which MCP takes over in basic/index#messages"}

// The ranges of revisions that sources cite.
const (
	allRevisions   = "2024-11-05 and later"
	handshakeEra   = "2024-11-05 to 2025-11-25"
	sessionEra     = "2025-03-26 to 2025-11-25"
	sinceStreaming = "2025-03-26 and later"
	since202506    = "2025-06-18 and later"
	since202511    = november2025 + " and later"
	november2025   = "2025-11-25"
)

// evidence is a set of things that a transcript must have captured for a rule to be judged.
type evidence int

const (
	modelSide evidence = 1 << iota
	mcpSide
	start
	end
	timing
	script
	exit

	bothSides = modelSide | mcpSide
)

func captured(t *sim.Transcript) (have evidence) {
	c := t.Captured
	for kind, present := range map[evidence]bool{
		modelSide: c.Model, mcpSide: c.MCP, start: c.Start, end: c.End, timing: c.Timing, script: c.Scripted, exit: t.Exit != nil,
	} {
		if present {
			have |= kind
		}
	}
	return have
}

// All returns the rule book, sorted by id.
var All = sync.OnceValue(func() []*Rule {
	all := slices.Concat(
		messageRules, lifecycleRules, serverRequestRules, cancellationRules, pagingRules, httpRules, sessionRules,
		streamRules, modernRules, stdioRules, credentialRules, reuseRules, providerRules(), toolRules, callRules, resultRules,
		clientFeatureRules, fetchRules,
		failureRules, historyRules, cacheRules, compactionRules, retryRules, loopRules, outcomeRules,
		turnRules, userCancelRules, approvalRules, discoveryRules, loginRules, tokenRules,
	)
	slices.SortFunc(all, func(a, b *Rule) int { return strings.Compare(a.ID, b.ID) })
	return all
})

// Find returns the rule with this id, or nil.
func Find(id string) *Rule {
	at, found := slices.BinarySearchFunc(All(), id, func(r *Rule, id string) int { return strings.Compare(r.ID, id) })
	if !found {
		return nil
	}
	return All()[at]
}

// CheckID returns an error that names the nearest rule, if there is none of this id.
func CheckID(id string) error {
	if Find(id) != nil {
		return nil
	}
	var ids []string
	for _, rule := range All() {
		ids = append(ids, rule.ID)
	}
	nearest, _ := suggest.Nearest(id, ids)
	return fmt.Errorf("%q, which is no rule; did you mean %q?", id, nearest)
}
