package rules

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/mcpconform/mcpconform/internal/view"
)

// cutSigns are the ways in which an agent says that it left something out.
var cutSigns = view.NewWording(`...|…|trunc|omit|elid|snip|clip|trim|short|remain|exceed|limit|too l|saved|stored|preview|partial|summar|showing|char|byte|token|lines`,
	`\b(cut|more)\b`)

// envelope lists the words that appear when a result is passed on as JSON. They do not mark a cut.
var envelope = []string{"type", "text", "content", "iserror", "is", "error", "false", "null", "none", "meta", "annotations", "structuredcontent", "structured"}

func checkCutMarked(run *view.Run, t *tally) {
	for asked, call := range answers(run) {
		texts := partsOf(call, "text")
		t := t.on(ofCall(asked))
		if len(texts) == 0 || !t.covered(longResult) || len(partsOf(call, "structured")) > 0 {
			continue
		}
		told := asked.Told()
		at := slices.IndexFunc(texts, func(p view.Part) bool { return !view.Conveys(told, p.Text) })
		if at < 0 {
			t.expect(true, nil, "", "")
			continue
		}
		t.expect(cutSigns.In(asked.Added(told)) || addsAtCut(asked, texts), asked.Next.Exchange,
			fmt.Sprintf("all %d bytes, or a sign of the cut", textSize(call)), "%d bytes and no such sign", len(told))
	}
}

// addsAtCut reports whether the agent put words of its own, in any language, where the text breaks off.
// A word that is on both sides of the text is a wrapper.
func addsAtCut(asked *view.ModelCall, texts []view.Part) bool {
	text := asked.Result.AllText()
	first := texts[max(0, slices.IndexFunc(texts, asked.Delivered))]
	other, atCut := view.Around(text, first.Text)
	if !strings.Contains(text, first.Nonce) || first != texts[0] {
		other, atCut = atCut, other
	}
	wrapper := wordsOf(other)
	return slices.ContainsFunc(wordsOf(asked.Added(atCut)), func(word string) bool {
		return !slices.Contains(wrapper, word) && !slices.Contains(envelope, word)
	})
}

func wordsOf(text string) []string {
	return strings.FieldsFunc(strings.ToLower(text), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
}
