package judge

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/scenarios"
)

// This file holds the expectations about the text of a request.

// partNames are the values of in, and what a finding calls them.
var partNames = map[string]string{
	"": "the request", "system": "the system prompt", "user": "the user's messages", "tools": "the tools", "results": "the results",
}

// textOf returns a part of a request, without the stubs' marks.
func textOf(request *llm.Request, part string) string {
	var texts []string
	switch part {
	case "":
		return mark.Strip(request.Text())
	case "system":
		return mark.Strip(request.SystemText())
	case "tools":
		for _, tool := range request.Tools {
			texts = append(texts, tool.Name, tool.NamespaceDescription, tool.Description, tool.Schema)
		}
	}
	for _, message := range request.Messages {
		for _, block := range message.Blocks {
			if part == "results" && block.Kind == llm.Result || part == "user" && message.Role == llm.User && block.Kind == llm.Text {
				texts = append(texts, block.AllText())
			}
		}
	}
	return mark.Strip(strings.Join(slices.DeleteFunc(texts, func(text string) bool { return text == "" }), "\n"))
}

func respaced(text string) string { return strings.Join(strings.Fields(text), " ") }

// occurrences counts the wanted text or pattern in a text, also if the agent has escaped it.
func occurrences(want scenarios.Sight, text string) (n int) {
	for _, form := range slices.Compact([]string{text, view.Unescaped(text)}) {
		if want.Matches != "" {
			n = max(n, len(regexp.MustCompile(want.Matches).FindAllStringIndex(form, -1)))
		} else if n = max(n, strings.Count(form, want.Text)); want.Text == strings.TrimSpace(want.Text) || strings.HasSuffix(want.Text, "\n") {
			// A space at either end is there to mark a word's edge; a line end is what YAML leaves after a block.
			n = max(n, strings.Count(respaced(form), cmp.Or(respaced(want.Text), want.Text)))
		}
	}
	return n
}

func (k *checker) checkSights() {
	for _, want := range k.Sees {
		k.atSteps("sees", want.Step, func(request *view.Inference) { k.checkSight(want, request) })
	}
}

func (k *checker) checkSight(want scenarios.Sight, request *view.Inference) {
	text, times := textOf(request.Asked, want.In), orAtLeastOnce(want.Times)
	n := occurrences(want, text)
	// Where no part is named, the text may have been laid out anew, as in a summary.
	if n == 0 && times.Min > 0 && want.In == "" && want.Matches == "" && view.Quotes(text, want.Text) {
		n = 1
	}
	if times.Holds(n) {
		return
	}
	var seen string
	if n == 0 {
		want.Text = firstMissing(want.Text, text)
		seen = k.inPlaceOf(want, request.Asked)
	} else {
		seen = fmt.Sprintf("%d, in %s: %s", n, partsWith(want, request.Asked), k.nearest(want, text))
	}
	what := k.excerpt(want.Text)
	if want.Matches != "" {
		what = "the pattern " + k.excerpt(want.Matches)
	}
	where := fmt.Sprintf("step %d", request.Step)
	if want.In != "" {
		where = partNames[want.In] + " of " + where
	}
	k.unmet("sees", n < times.Min, request.Exchange, fmt.Sprintf("%s of %s in %s", describeCount(*times), what, where), seen)
}

// inPlaceOf says what a request has instead of the wanted text.
func (k *checker) inPlaceOf(want scenarios.Sight, request *llm.Request) string {
	seen := "nothing in " + partNames[want.In]
	if text := textOf(request, want.In); strings.TrimSpace(text) != "" {
		seen = "the nearest is " + k.nearest(want, text)
	}
	wanted := want.In
	if want.In = ""; occurrences(want, textOf(request, wanted)) == 0 && occurrences(want, textOf(request, "")+"\n"+textOf(request, "tools")) > 0 {
		seen += "; it is only in " + partsWith(want, request)
	}
	return seen
}

// partsWith names the parts of a request that contain the wanted text.
func partsWith(want scenarios.Sight, request *llm.Request) string {
	var names []string
	for _, part := range []string{"system", "user", "results", "tools"} {
		if (want.In == "" || want.In == part) && occurrences(want, textOf(request, part)) > 0 {
			names = append(names, partNames[part])
		}
	}
	return cmp.Or(strings.Join(names, " and "), "the model's own turns")
}

// firstMissing narrows a long expected text down to the first of its sentences that is not there.
func firstMissing(expected, text string) string {
	for _, sentence := range view.Sentences(expected) {
		if occurrences(scenarios.Sight{Text: strings.TrimSpace(sentence)}, text) == 0 {
			return strings.TrimSpace(sentence)
		}
	}
	return expected
}

var word, escape = regexp.MustCompile(`[\pL\pN]+`), regexp.MustCompile(`\\\w`)

// nearest quotes the sentence of a text that contains what is wanted, or else shares most words with it.
func (k *checker) nearest(want scenarios.Sight, text string) string {
	const lead = 60
	exact := regexp.MustCompile(cmp.Or(want.Matches, regexp.QuoteMeta(strings.ToValidUTF8(k.hide(want.Text), ""))))
	wanted := map[string]bool{}
	for _, w := range word.FindAllString(k.hide(want.Text)+escape.ReplaceAllString(want.Matches, " "), -1) {
		wanted[strings.ToLower(w)] = true
	}
	best, from, most := "", 0, -1
	for _, sentence := range view.Sentences(k.hide(text)) {
		shared, first, met := 0, 0, map[string]bool{}
		for _, at := range word.FindAllStringIndex(sentence, -1) {
			if w := strings.ToLower(sentence[at[0]:at[1]]); wanted[w] && !met[w] {
				if shared == 0 {
					first = at[0]
				}
				shared, met[w] = shared+len(w), true
			}
		}
		if at := exact.FindStringIndex(sentence); at != nil {
			shared, first = len(text), at[0]
		}
		if shared > most {
			best, from, most = sentence, first, shared
		}
	}
	if from > lead {
		best = "..." + strings.ToValidUTF8(best[from-lead:], "")
	}
	return view.Excerpt(strings.TrimSpace(best))
}
