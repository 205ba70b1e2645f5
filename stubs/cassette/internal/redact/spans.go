package redact

import (
	"slices"
	"sort"
	"strings"

	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// span is a secret's place in a text.
type span struct {
	start, end int
	// rest says that the secret began in an earlier span, so that this one needs no mark.
	rest bool
}

func merge(spans []span) (merged []span) {
	slices.SortFunc(spans, func(a, b span) int { return a.start - b.start })
	for _, s := range spans {
		if last := len(merged) - 1; last >= 0 && s.start < merged[last].end {
			merged[last].end = max(merged[last].end, s.end)
		} else {
			merged = append(merged, s)
		}
	}
	return merged
}

// replace puts the mark in place of each span, and moves the ends of the chunks to fit.
func replace(text string, spans []span, chunks []tape.Chunk) string {
	if len(spans) == 0 {
		return text
	}
	var out strings.Builder
	from := 0
	for _, s := range append(merge(spans), span{len(text), len(text), true}) {
		shift := out.Len() - from
		out.WriteString(text[from:s.start])
		if !s.rest {
			out.WriteString(Mark)
		}
		for ; len(chunks) > 0 && chunks[0].End <= s.end; chunks = chunks[1:] {
			if chunks[0].End <= s.start {
				chunks[0].End += shift
			} else {
				chunks[0].End = out.Len()
			}
		}
		from = s.end
	}
	return out.String()
}

// deltaFields are the fields in which the three APIs stream text and arguments, a few characters an event.
var deltaFields = []string{"text", "thinking", "partial_json", "content", "reasoning_content", "arguments", "delta"}

// deltas is the text that one field of a stream's events adds up to.
type deltas struct {
	text string
	// parts are the pieces' places in the body, and ends where each ends in text.
	parts []span
	ends  []int
}

func joinDeltas(body string) (all []deltas) {
	for _, field := range deltaFields {
		var d deltas
		var text strings.Builder
		key, lineEnd := `"`+field+`":`, 0
		for line := range strings.Lines(body) {
			// Other events repeat the whole text, which must not run on into the next.
			if lineEnd += len(line); !strings.Contains(line, `delta"`) {
				continue
			}
			for at := range occurrences(line, key) {
				if rest, isString := strings.CutPrefix(strings.TrimLeft(line[at+len(key):], " "), `"`); isString {
					start, size := lineEnd-len(rest), stringEnd(rest, `"`)
					text.WriteString(rest[:size])
					d.parts, d.ends = append(d.parts, span{start: start, end: start + size}), append(d.ends, text.Len())
				}
			}
		}
		if d.text = text.String(); len(d.parts) > 1 {
			all = append(all, d)
		}
	}
	return all
}

// inBody turns places in the joined text into places in the body.
func (d deltas) inBody(spans []span) (placed []span) {
	for _, s := range spans {
		first := sort.SearchInts(d.ends, s.start+1)
		for i := first; i < len(d.parts); i++ {
			shift := d.parts[i].end - d.ends[i]
			placed = append(placed, span{max(s.start+shift, d.parts[i].start), min(s.end+shift, d.parts[i].end), i > first})
			if d.ends[i] >= s.end {
				break
			}
		}
	}
	return placed
}
