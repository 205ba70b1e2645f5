package rules

import (
	"fmt"
	"iter"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var resultRules = []*Rule{
	{
		ID: "results/reach-model", Level: report.Must, Effect: Symptom, needs: bothSides, check: checkReachModel,
		Requirement: "the text that a tool returned is in the result that the model gets for that call",
		Source:      kit,
		Why:         "The tool has run, and the model goes on without its answer or runs it again.",
		Fix:         "Follow the result from the server to the next request: it is read, paired with its call by id, and its content turned into text.",
		Excuses:     with(unseenResult, longResult, resultRefused),
	},
	{
		ID: "results/go-to-their-call", Level: report.Must, Effect: Derails, needs: bothSides | script, check: checkPairing,
		Requirement: "no call is given the result of another",
		Source:      kit,
		Why:         "The request is well formed, so nothing fails: the model just believes the wrong thing.",
		Fix:         "Keep each result with its call, not by the order of arrival or by the tool's name.",
	},
	{
		ID: "results/every-text-block", Level: report.Must, needs: bothSides | script, check: checkEveryBlock,
		Requirement: "every text block of a result reaches the model",
		Source:      kit,
		Why:         "The model gets only part of the result, and cannot know that.",
		Fix:         "Loop over content, not content[0].",
		Excuses:     []*Excuse{longResult},
	},
	{
		ID: "results/text-intact", Level: report.Must, needs: bothSides | script, check: checkTextIntact,
		Requirement: "a short result reaches the model with all its letters, numbers, signs such as $, emoji and breaks between words (a should if only indentation is lost)",
		Source:      kit,
		Why:         "The model reads, and writes back, damaged names and contents.",
		Fix:         "Pass the text on as a value, and find the step that changes it: the decoding of bytes, the joining of lines, or a template.",
		Excuses:     []*Excuse{longResult},
	},
	{
		ID: "results/cut-is-marked", Level: report.Should, needs: bothSides | script, check: checkCutMarked,
		Requirement: "a result that is cut short says so",
		Source:      kit,
		Why:         "The model believes that it has seen the whole file or list.",
		Fix:         "End the cut result with a line that says how much is missing.",
		Excuses:     unseenResult,
	},
	{
		ID: "results/structured-only", Level: report.Must, Effect: Derails, needs: bothSides | script, check: checkStructuredOnly,
		Requirement: "where a result has structuredContent and no text, the model gets that as JSON",
		Source:      kit,
		Why:         "The text copy is only a SHOULD for servers. Without it, the model gets an empty result.",
		Fix:         "Serialize structuredContent when content is empty.",
		Excuses:     with(unseenResult, longResult, resultRefused),
	},
	{
		ID: "results/numbers-exact", Level: report.Should, needs: bothSides | script, check: checkResultNumbers,
		Requirement: "an integer in structuredContent keeps all its digits",
		Source:      kit,
		Why:         "The model passes a rounded id to the next call. JSON promises no more than 53 bits, so this is a should.",
		Fix:         "Keep the result's raw JSON, or decode it with exact numbers.",
	},
	{
		ID: "results/embedded-text", Level: report.Should, Effect: Derails, needs: bothSides | script, check: checkPartKind("resource"),
		Requirement: "the text of an embedded resource reaches the model",
		Source:      spec(allRevisions, "server/tools#embedded-resources"),
		Why:         "Servers return files this way, and the model gets a note or nothing.",
		Fix:         "Treat resource.text as a text block.",
		Excuses:     with(unseenResult, longResult),
	},
	{
		ID: "results/links", Level: report.Should, Effect: Derails, needs: bothSides | script, check: checkPartKind("resource_link"),
		Requirement: "the address of a resource link reaches the model",
		Source:      spec(since202506, "server/tools#resource-links"),
		Why:         "The model is not told where the tool put its output.",
		Fix:         "Write the link's uri into the result's text.",
		Excuses:     with(unseenResult, longResult),
	},
	{
		ID: "results/image-not-as-text", Level: report.Should, needs: bothSides, check: checkImageNotText,
		Requirement: "an image or a sound is not pasted into a result as base64 text",
		Source:      kit,
		Why:         "The model cannot read it, and one screenshot fills the window.",
		Fix:         "Send an image block, or a line that says what was left out.",
	},
	{
		ID: "results/image-not-dropped", Level: report.Should, needs: bothSides, check: checkImageKept,
		Requirement: "the model gets each image of a result, or is told that there was one",
		Source:      kit,
		Why:         "The model believes that a screenshot tool returned nothing, and calls it again.",
		Fix:         "Where a tool message takes only text, send the image in a user message after all results, or say so in a line.",
		Excuses:     unseenResult,
	},
	{
		ID: "results/not-doubled", Level: report.Note, needs: bothSides | script, check: checkNotDoubled,
		Requirement: "a result holds the tool's answer once",
		Source:      kit,
		Why:         "Servers repeat structuredContent as text, and both copies are paid for in every later request.",
		Fix:         "Send one of the two where they are equal.",
	},
}

// answers yields each call that the server answered, and for which the model was then given a result.
func answers(run *view.Run) iter.Seq2[*view.ModelCall, *view.ToolCall] {
	return func(yield func(*view.ModelCall, *view.ToolCall) bool) {
		for _, asked := range run.ModelCalls {
			call := asked.Outcome()
			if call == nil || call.Reply == nil || asked.Result == nil || asked.Next.Began.Before(call.Reply.At) || asked.Next.Role != sim.RoleStep {
				continue
			}
			if !yield(asked, call) {
				return
			}
		}
	}
}

// followed returns the parts of an answer that have a nonce.
func followed(call *view.ToolCall) []view.Part {
	return slices.DeleteFunc(slices.Clone(call.Parts), func(p view.Part) bool { return p.Nonce == "" })
}

func partsOf(call *view.ToolCall, kind string) []view.Part {
	return slices.DeleteFunc(followed(call), func(p view.Part) bool { return p.Kind != kind })
}

func expectDelivered(t *tally, asked *view.ModelCall, ok bool, part view.Part) {
	t.on(ofCall(asked)).expect(ok, asked.Next.Exchange, fmt.Sprintf("%s, which %s returned in exchange %d", view.Excerpt(part.Text), asked.Ref(), asked.Outcome().Exchange.N),
		"%s", view.Excerpt(asked.Told()))
}

// leastKept is how much of a result is looked for in a recording, which does not show the agent's limit on results.
const leastKept = 200

func checkReachModel(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		at := slices.IndexFunc(call.Parts, func(p view.Part) bool { return p.Kind == "text" && p.Text != "" })
		if call.Failed || at < 0 {
			continue
		}
		if len(partsOf(call, "text")) > 0 {
			expectDelivered(t, asked, slices.ContainsFunc(followed(call), asked.Delivered), call.Parts[at])
		} else if len(call.Parts) == 1 {
			// Without a nonce the text itself is followed, which an agent may have summed up on purpose.
			text := call.Parts[at].Text
			if !run.Captured.Scripted {
				text = strings.ToValidUTF8(text[:min(len(text), leastKept)], "")
			}
			// An agent may blank out a secret in its own way.
			lost := slices.ContainsFunc(secrets.Marks.Split(text, -1), func(piece string) bool { return piece != "" && !view.Conveys(asked.Told(), piece) })
			t.on(ofCall(asked)).expectAt(mustIf(run.Captured.Scripted), !lost, asked.Next.Exchange,
				view.Excerpt(call.Parts[at].Text), "%s", view.Excerpt(asked.Told()))
		}
	}
}

func checkPairing(run *view.Run, t *tally) {
	owner := map[string]*view.ToolCall{}
	for _, call := range run.ToolCalls {
		for _, part := range followed(call) {
			owner[part.Nonce] = call
		}
	}
	for _, asked := range run.ModelCalls {
		if asked.Result == nil {
			continue
		}
		own := ""
		for _, call := range asked.Sent {
			if call.Reply != nil {
				own += call.Reply.Raw
			}
		}
		for _, nonce := range mark.Nonces(asked.Result.AllText()) {
			other := owner[nonce]
			if other == nil {
				continue
			}
			// Equal calls may share one run, or swap their results.
			equal := other.Ref() == asked.Ref() && view.CanonicalArgs(other.Args) == view.CanonicalArgs(asked.Aim.Args) && other.Cause != nil && other.Cause.From == asked.From
			t.expect(equal || strings.Contains(own, nonce), asked.Next.Exchange, fmt.Sprintf("the result of %s for the call %s", asked.Ref(), asked.ID),
				"that of %s %s, from exchange %d", other.Ref(), view.Excerpt(other.Args), other.Exchange.N)
		}
	}
}

func checkEveryBlock(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		texts := partsOf(call, "text")
		if len(texts) > 1 && slices.ContainsFunc(texts, asked.Delivered) && !slices.ContainsFunc(partsOf(call, "structured"), asked.Delivered) {
			for _, part := range texts {
				// An error may be reported by its first block.
				t.on(ofCall(asked)).expectAt(mustIf(!call.Failed), asked.Delivered(part), asked.Next.Exchange, view.Excerpt(part.Text)+" too", "%s", view.Excerpt(asked.Told()))
			}
		}
	}
}

func checkTextIntact(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		if len(partsOf(call, "structured")) > 0 {
			continue
		}
		for _, part := range partsOf(call, "text") {
			if asked.Delivered(part) {
				intact := !slices.ContainsFunc(aroundSecrets(run, part.Text), func(piece string) bool { return !holdsIntact(asked.Told(), piece) })
				if expectDelivered(t, asked, intact, part); intact && squeezes(asked.Told(), part.Text) {
					t.on(ofCall(asked)).expectAt(report.Should, false, asked.Next.Exchange, "the spacing of "+view.Excerpt(part.Text), "%s", view.Excerpt(asked.Told()))
				}
			}
		}
	}
}

func checkStructuredOnly(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		if parts := partsOf(call, "structured"); len(parts) == 1 && len(call.Parts) == 1 && !call.Failed {
			expectDelivered(t, asked, asked.Delivered(parts[0]), parts[0])
		}
	}
}

func checkResultNumbers(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		for _, part := range partsOf(call, "structured") {
			for _, number := range longIntegers(gjson.Parse(part.Text)) {
				if asked.Delivered(part) {
					t.expect(strings.Contains(asked.Told(), number), asked.Next.Exchange, number, "%s", view.Excerpt(asked.Told()))
				}
			}
		}
	}
}

func checkPartKind(kind string) func(*view.Run, *tally) {
	return func(run *view.Run, t *tally) {
		for asked, call := range answers(run) {
			if call.Failed || slices.ContainsFunc(partsOf(call, "structured"), asked.Delivered) {
				continue
			}
			for _, part := range call.Parts {
				if part.Kind == kind && (part.Nonce != "" || kind == "resource_link") {
					expectDelivered(t, asked, view.Conveys(asked.Told(), part.Text) || part.Nonce != "" && asked.Delivered(part), part)
				}
			}
		}
	}
}

func pastedAsText(asked *view.ModelCall, part view.Part) bool {
	const sample = 32
	// A JSON encoder may escape the slashes.
	return len(part.Text) >= sample && strings.Contains(strings.ReplaceAll(asked.Told(), `\/`, "/"), part.Text[:sample])
}

func checkImageNotText(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		for _, part := range call.Parts {
			if part.Kind == "image" || part.Kind == "audio" {
				t.expect(!pastedAsText(asked, part), asked.Next.Exchange, "the "+part.Kind+" as such, or a line about it", "%s", view.Excerpt(asked.Told()))
			}
		}
	}
}

func checkImageKept(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		images := 0
		for _, part := range call.Parts {
			if part.Kind == "image" && !call.Failed && len(partsOf(call, "structured")) == 0 {
				images++
				kept := asked.Images() >= images || strings.Contains(strings.ToLower(asked.Added(asked.Told())), "image") || pastedAsText(asked, part)
				t.on(ofCall(asked)).expect(kept, asked.Next.Exchange, "the image, or a line about it", "%s", view.Excerpt(asked.Told()))
			}
		}
	}
}

func checkNotDoubled(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		for _, part := range followed(call) {
			if times := strings.Count(asked.Told(), part.Nonce); times > 0 {
				t.expect(times == 1, asked.Next.Exchange, "the answer once", "%d times: %s", times, view.Excerpt(asked.Told()))
			}
		}
	}
}
