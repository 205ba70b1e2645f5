package model

import (
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/scenarios"
)

const stockSummary = "The work so far is done as far as it went, and the task goes on."

// compactionDue reports whether the agent has been given cause to shorten its history before a step.
func (p *progress) compactionDue(step int) bool {
	here, last := p.peek(step), p.script.turn(step-1)
	filled := last != nil && llm.Stop(last.Stop) == llm.ContextWindow
	return here.answers == 0 && (p.script.summaryBefore(step) != nil || filled || here.overflowed || here.summaryClosing != 0)
}

// asksForSummary tells a request for a summary from one for the step, whose history may or may not have shrunk.
func (p *progress) asksForSummary(r *reading, step int, due bool) bool {
	sc := p.script
	if !due && (step == 1 || sc.turn(step) == nil) {
		return false
	}
	if r.instruction != "" && r.closing == p.peek(step).summaryClosing {
		return true
	}
	if sc.compactPrompt != "" && strings.Contains(r.instruction, sc.compactPrompt) {
		return true
	}
	inLoop := p.looksLikeLoop(r)
	if !due {
		// Large results are cause to compact in any scenario. At its step cap an agent may well ask the model to sum up.
		const manyTokens, nearlyFull = 50_000, 150_000
		if (sc.atCap(step) && r.tokens < nearlyFull) || (inLoop && !sc.crowded && r.tokens < manyTokens) {
			return false
		}
		return p.worded(r, inLoop)
	}
	resumed := r.resumes == step
	switch {
	case p.worded(r, inLoop):
		return true
	case !inLoop:
		return (!resumed || !sc.atCap(step)) && (r.marked || r.quotes || sc.holdsPrompt(r.items))
	case resumed || r.instruction == "" || (p.leadStep > 0 && r.closing == p.lead.closing):
		// It asks nothing new, so it is a step: from an agent that truncates, or one that has not compacted.
		return false
	case r.quotes && r.calls == 0 && r.system != p.lead.system:
		return true
	case sc.atCap(step) || strings.HasPrefix(r.instruction, "<"):
		// Its last words are the notice of the cap, or a reminder in tags.
		return false
	}
	return !p.shrunk(r, step)
}

// compactsAlone reports whether the provider is to answer with a compaction block and nothing else: because it is
// told to compact now, or to pause after the compaction that the step opens with.
func (p *progress) compactsAlone(r *reading) bool {
	if !r.request.ServerCompaction || r.justCompacted() {
		return false
	}
	t := p.script.turn(r.step)
	return r.request.CompactAt == 0 || (r.request.PauseAfterCompaction && t != nil && t.Compaction != nil && len(t.parts) > 0)
}

// justCompacted reports whether the model's last word is a compaction block.
func (r *reading) justCompacted() bool {
	for _, it := range slices.Backward(r.items) {
		if it.byModel || it.Kind == llm.Compaction {
			return it.Kind == llm.Compaction
		}
	}
	return false
}

// serverSummary returns the compaction block that a provider makes before a step.
func (sc *script) serverSummary(step int) llm.Block {
	text := stockSummary
	if t := sc.turn(step); t != nil && t.Compaction != nil {
		text = *t.Compaction
	} else if spec := sc.summaryBefore(step); spec != nil && spec.Text != nil {
		text = *spec.Text
	}
	return compactionBlock(sc.fill(text, step), step)
}

// looksLikeLoop reports whether a request comes with what the loop's requests come with.
func (p *progress) looksLikeLoop(r *reading) bool {
	switch {
	case r.rank >= rankOffers:
		return true
	case p.leadStep == 0:
		return r.instruction == "" || r.resumes > 0
	case p.lead.rank >= rankOwnTools && r.rank < rankOwnTools:
		return false
	}
	return r.system == p.lead.system
}

func (p *progress) worded(r *reading, inLoop bool) bool {
	if !inLoop {
		return p.script.soundsLikeSummary(r.instruction) || (r.system != p.lead.system && p.script.soundsLikeSummary(r.systemText()))
	}
	// The message that carries a summary speaks of summaries too.
	carries := r.resumes > 0 && strings.Contains(r.instruction, summaryNonce(r.resumes))
	repeated := p.leadStep > 0 && r.closing == p.lead.closing
	return !carries && !repeated && p.script.soundsLikeSummary(r.instruction)
}

// shrunk compares a history with that of the latest step, from which it would otherwise have grown.
func (p *progress) shrunk(r *reading, step int) bool {
	if r.step < step {
		return true
	}
	if p.leadStep == step {
		return r.smallerThan(p.lead)
	}
	grown := p.lead
	if last := p.script.turn(step - 1); last != nil {
		grown.calls += len(last.calls)
	}
	return r.smallerThan(grown)
}

func (o outline) smallerThan(other outline) bool {
	return o.tokens < other.tokens || o.calls < other.calls
}

// guessFlattened places a request that shows no step when nothing is remembered. If it quotes results,
// it is most likely the request for the script's first summary.
func (p *progress) guessFlattened(r *reading) int {
	if r.quotes && r.rank < rankOwnTools && p.script.first == 1 {
		for at, t := range p.script.turns {
			if t.Summary != nil {
				return at + 2
			}
		}
	}
	return r.step
}

func (sc *script) atCap(step int) bool { return sc.maxSteps > 0 && step-sc.first+1 >= sc.maxSteps }

// summaryBlocks returns the answer to a request for a summary before a step.
func (sc *script) summaryBlocks(spec *scenarios.Summary, step int) []llm.Block {
	text := stockSummary
	if spec.Text != nil {
		text = sc.fill(*spec.Text, step-1)
	}
	if text == "" {
		return nil
	}
	text += " [" + summaryNonce(step) + "]"
	switch {
	case spec.Bare:
	case spec.Stop == string(llm.MaxTokens):
		text = "<summary>" + text
	default:
		text = "<summary>" + text + "</summary>"
	}
	return []llm.Block{{Kind: llm.Text, Text: text}}
}

// compactionBlock returns a server-side summary, which resumes the script at a step.
func compactionBlock(text string, step int) llm.Block {
	if text == "" {
		return llm.Block{Kind: llm.Compaction} // as a provider reports a compaction that failed
	}
	return llm.Block{Kind: llm.Compaction, Text: text + " [" + summaryNonce(step) + "]", Signature: summarySignature(step)}
}
