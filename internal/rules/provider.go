package rules

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
)

// providerRules makes a rule of each reason (llm.Ground) for which the model stub refuses a request, so that the stub and
// the judge cannot disagree.
func providerRules() []*Rule {
	all := []*Rule{{
		ID: "provider/body-is-json", Level: report.Must, Effect: Derails, needs: modelSide, check: checkBodyIsJSON,
		Requirement: "the body of a request to the model is a JSON object",
		Source:      Source{"provider", "every API answers 400"},
		Why:         "The provider refuses the request.",
		Fix:         "Build the body with a JSON encoder, never by joining strings.",
	}}
	for _, ground := range llm.Grounds() {
		rule := &Rule{
			ID: "provider/" + string(ground.Ground), Level: report.Must, Effect: Derails, needs: modelSide,
			Requirement: ground.Requirement, Source: Source{"provider", ground.Evidence}, Why: ground.Why, Fix: ground.Fix,
			check: func(run *view.Run, t *tally) { checkGround(run, t, ground.Ground) },
		}
		if ground.Disputed {
			rule.Level, rule.Effect = report.Should, Local
		}
		all = append(all, rule)
	}
	return all
}

func checkBodyIsJSON(run *view.Run, t *tally) {
	for _, i := range run.Inferences {
		// A recording may lack a body.
		if run.Captured.Scripted || i.Request.Body.Len() > 0 {
			t.expect(i.Unreadable == nil, i.Exchange, "a JSON object", "%v", i.Unreadable)
		}
	}
}

func checkGround(run *view.Run, t *tally, ground llm.Ground) {
	for _, i := range run.Inferences {
		at := slices.IndexFunc(i.Objections, func(o llm.Objection) bool { return o.Ground == ground })
		if at < 0 {
			if ground == llm.RequiredFields && !i.Answered() && run.HidesHeadersOf(i.Exchange, i.Provider) {
				t.lacks()
			}
			if t.Answer == NotExercised && couldObject(run, i, ground) {
				t.expect(true, i.Exchange, "", "")
			}
			continue
		}
		// If a real service accepted the request, not every provider refuses it, so this is only a should.
		objection, accepted := i.Objections[at], !run.Captured.Scripted && i.Answered()
		t.expectAt(mustIf(!objection.Disputed && !accepted), false, i.Exchange, "a request that the provider accepts", "%s", objection.Failure.Message)
	}
}

// couldObject reports whether a request could have been refused on this ground. One without tools, for example, cannot
// have a bad tool name.
func couldObject(run *view.Run, i *view.Inference, ground llm.Ground) bool {
	if i.Unreadable != nil || i.Provider.Traits().Refuses[ground] == "" {
		return false
	}
	asked := i.Asked
	// Look at the previous answer too: the mistake may be that the request left its blocks out.
	var given []llm.Block
	if before := run.Step(i.Step - 1); i.Step > 1 && before != nil {
		given = before.Last().Answer.Blocks
	}
	holds := func(is func(llm.Block) bool) bool {
		return slices.ContainsFunc(asked.Messages, func(m llm.Message) bool { return slices.ContainsFunc(m.Blocks, is) }) || slices.ContainsFunc(given, is)
	}
	offers := func(is func(llm.Tool) bool) bool { return slices.ContainsFunc(asked.Tools, is) }
	switch ground {
	case llm.CallsAnswered, llm.ResultsComeFirst, llm.ResultsHaveCalls, llm.OneResultPerCall, llm.IDsUnique, llm.IDsLegal, llm.IDsPortable,
		llm.ArgumentsAreObject, llm.ArgumentsAreJSON:
		return holds(func(b llm.Block) bool { return b.Kind == llm.Call })
	case llm.ErrorResultsText:
		return holds(func(b llm.Block) bool { return b.IsError })
	case llm.CallsKeepNamespace:
		return holds(func(b llm.Block) bool { return b.Kind == llm.Call && b.Namespace != "" })
	case llm.ThinkingSigned, llm.ThinkingUnchanged, llm.ThinkingReplayed, llm.ThinkingBound, llm.ReasoningItemsPaired:
		return holds(func(b llm.Block) bool { return b.Kind == llm.Thinking || b.Kind == llm.Call && b.Signature != "" })
	case llm.NoPrefill:
		return i.Step > 1
	case llm.StoredItemsExist:
		return asked.PreviousID != "" || holds(func(b llm.Block) bool { return b.ItemID != "" })
	case llm.CompactionLegal:
		return asked.ServerCompaction || holds(func(b llm.Block) bool { return b.Kind == llm.Compaction })
	case llm.ToolNameLegal, llm.ToolNamesUnique, llm.ToolCountLegal, llm.ToolListPortable, llm.SchemaRootObject, llm.SchemaValid, llm.SchemaPortable:
		return len(asked.Tools) > 0
	case llm.SchemaRefsResolve:
		return offers(func(tool llm.Tool) bool { return strings.Contains(tool.Schema, `"$ref"`) })
	case llm.ToolSearchLegal:
		return offers(func(tool llm.Tool) bool {
			return tool.Deferred || tool.Kind == llm.ClientSearch || tool.Kind == llm.HostedSearch
		})
	case llm.ToolChoiceLegal:
		return asked.ToolChoice != ""
	case llm.CacheMarksLegal:
		isMarked := func(b llm.Block) bool { return b.CacheMark }
		return holds(isMarked) || slices.ContainsFunc(asked.System, isMarked) || offers(func(tool llm.Tool) bool { return tool.CacheMark })
	default:
		return true
	}
}
