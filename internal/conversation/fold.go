package conversation

import (
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/runner/report"
)

// runs splits parts into stretches of one class. A part that a finding names stands alone, and has no class.
func runs(parts []report.Block, classOf func(report.Block) string, each func(class string, run []report.Block)) {
	class := func(p report.Block) string {
		if len(p.Findings) > 0 {
			return ""
		}
		return classOf(p)
	}
	for len(parts) > 0 {
		first, n := class(parts[0]), 1
		for first != "" && n < len(parts) && class(parts[n]) == first {
			n++
		}
		each(first, parts[:n])
		parts = parts[n:]
	}
}

// fold counts what a request repeats, and gives its tools by name. With history, the messages stay.
func fold(request report.Event, history bool) (folded []report.Block) {
	runs(request.Parts, func(p report.Block) string {
		switch {
		case p.Change == report.Kept && (!history || p.Message == 0), p.Change == report.Echoed && !history:
			return "repeated"
		case p.Kind == "tool" && p.Change != report.Changed:
			return "tools " + string(p.Change)
		}
		return ""
	}, func(class string, run []report.Block) {
		switch class {
		case "":
			folded = append(folded, run[0])
		case "repeated":
			folded = append(folded, repeated(run, request.Against))
		default:
			names := make([]string, len(run))
			for n, p := range run {
				names[n] = p.Name
			}
			folded = append(folded, report.Block{Kind: "tools", Text: strings.Join(names, ", "), Change: run[0].Change})
		}
	})
	return folded
}

// repeated stands for parts that an earlier exchange has.
func repeated(run []report.Block, against int) report.Block {
	return report.Block{Kind: "folded", Change: report.Kept, Text: fmt.Sprintf("%s as in exchange %d", describe(run), against)}
}

// describe says what a stretch of parts is, such as "system prompt, 2 tools, #1 to #4".
func describe(run []report.Block) string {
	var words []string
	tools, first, last := 0, 0, 0
	for _, p := range run {
		switch {
		case p.Message > 0 && first == 0:
			first, last = p.Message, p.Message
		case p.Message > 0:
			last = p.Message
		case p.Kind == "tool":
			tools++
		}
	}
	if slices.ContainsFunc(run, func(p report.Block) bool { return p.Kind == "settings" }) {
		words = append(words, "settings")
	}
	if tools > 0 {
		words = append(words, count(tools, "tool"))
	}
	if slices.ContainsFunc(run, func(p report.Block) bool { return p.Message == 0 && p.Role == "system" }) {
		words = append(words, "system prompt")
	}
	if first != last {
		words = append(words, fmt.Sprintf("#%d to #%d", first, last))
	} else if first > 0 {
		words = append(words, fmt.Sprintf("#%d", first))
	}
	return strings.Join(words, ", ")
}

// shortened returns an event with about most parts, and texts of at most short bytes; long, where a finding shows.
// It holds on to none of the run's memory.
func shortened(e report.Event, short, long, most int) report.Event {
	parts := e.Parts
	e.Title, e.Parts = cut(e.Title, short), nil
	omitted := 0
	for n, p := range parts {
		isMarked := func(p report.Block) bool { return len(p.Findings) > 0 }
		nearMark := slices.ContainsFunc(parts[max(0, n-2):min(len(parts), n+3)], isMarked)
		if len(parts) > most && n >= most/2 && n < len(parts)-most/2 && (!nearMark || len(e.Parts) > 2*most) {
			omitted++
			continue
		}
		if omitted > 0 {
			e.Parts = append(e.Parts, report.Block{Kind: "folded", Change: parts[n-1].Change, Text: count(omitted, "more part")})
		}
		limit := short
		if isMarked(p) || len(e.Findings) > 0 && p.Change != report.Kept && p.Change != report.Dropped {
			limit = long
		}
		p.Text, p.Name, p.ID, p.Diff = cut(p.Text, limit), cut(p.Name, short), cut(p.ID, short), cut(p.Diff, max(limit, 2*longText))
		e.Parts, omitted = append(e.Parts, p), 0
	}
	return e
}

// cut keeps both ends of a long text, since what an agent does to one often shows at its end.
func cut(text string, limit int) string {
	const leastSaved = 40
	if len(text) <= limit+leastSaved {
		return strings.Clone(text)
	}
	head, tail := limit*2/3, len(text)-limit/3
	for n := 1; n < utf8.UTFMax && !utf8.RuneStart(text[head]); n++ {
		head--
	}
	for n := 1; n < utf8.UTFMax && !utf8.RuneStart(text[tail]); n++ {
		tail--
	}
	return fmt.Sprintf("%s[… %d more bytes …]%s", text[:head], tail-head, text[tail:])
}
