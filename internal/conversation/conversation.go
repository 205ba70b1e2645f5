// Package conversation tells a run as the events between the user, the agent, the model and the servers. The show
// command and the HTML report both display these.
//
//	c := conversation.Of(view.Of(transcript), result.Findings)
//	for _, event := range c.Events() { fmt.Println(event.Route(), event.Title) }
package conversation

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// The speakers, beside the servers.
const (
	user  = "user"
	agent = "agent"
	model = "model"
)

// Conversation is a run, with the findings on it.
type Conversation struct {
	run      *view.Run
	findings []report.Finding
	// contents spares the requests that share a block from reading it again.
	contents map[*llm.Block]*content
}

// Of returns the conversation of a run.
func Of(run *view.Run, findings []report.Finding) *Conversation {
	return &Conversation{run: run, findings: findings, contents: map[*llm.Block]*content{}}
}

// moment is an event, and when it happened.
type moment struct {
	report.Event
	at sim.Moment
}

// Events returns the whole run in order. What a request repeats is folded, unless a finding shows there.
func (c *Conversation) Events() []report.Event {
	moments := slices.Concat(c.userMoments(), c.serverMoments())
	var recent requests
	for _, i := range c.run.Inferences {
		request, answer := c.inference(i, recent.compare(c, i, false))
		request.Parts = fold(request, len(c.findingsAt(i.N)) > 0)
		moments = append(moments, moment{request, i.Began}, moment{answer, i.Ended})
	}
	slices.SortStableFunc(moments, func(a, b moment) int { return a.at.Seq - b.at.Seq })
	events := make([]report.Event, len(moments))
	for n, m := range moments {
		events[n] = m.Event
	}
	c.placeFindings(events)
	return events
}

func (c *Conversation) findingsAt(exchange int) []report.Finding {
	return slices.DeleteFunc(slices.Clone(c.findings), func(f report.Finding) bool { return f.Exchange != exchange })
}

// placeFindings puts each finding that names no part on the last event of its exchange, or else of the run.
func (c *Conversation) placeFindings(events []report.Event) {
	for _, f := range c.findings {
		if len(events) == 0 || slices.ContainsFunc(events, func(e report.Event) bool { return e.Shows(f) }) {
			continue
		}
		at := len(events) - 1
		for n, e := range events {
			if e.Exchange == f.Exchange && f.Exchange > 0 {
				at = n
			}
		}
		events[at].Findings = append(events[at].Findings, f.Rule)
	}
}

// The bounds on what a report keeps of a conversation. The transcript has it all.
const (
	wholeEvents  = 60
	eventsMargin = 10
	mostParts    = 24
	// Texts are longer in an event that has a finding.
	shortText, longText = 240, 1200
)

// Excerpt is [Conversation.Events] cut down for a report. A long run keeps its ends, and what is around its findings.
func (c *Conversation) Excerpt() (excerpt []report.Event) {
	events := c.Events()
	marks := []int{0, len(events) - 1}
	for n, e := range events {
		if len(e.Findings) > 0 {
			marks = append(marks, n)
		}
	}
	omitted := 0
	for n, e := range events {
		if len(events) > wholeEvents && !slices.ContainsFunc(marks, func(mark int) bool { return max(mark-n, n-mark) <= eventsMargin }) {
			omitted++
			continue
		}
		if omitted > 0 {
			excerpt = append(excerpt, report.Event{Kind: report.GapEvent, Title: count(omitted, "event") + " left out"})
		}
		excerpt, omitted = append(excerpt, shortened(e, shortText, longText, mostParts)), 0
	}
	return excerpt
}

// Skim shortens the long texts of events for a terminal.
func Skim(events []report.Event) []report.Event {
	for n, e := range events {
		events[n] = shortened(e, 2*shortText, 2*longText, len(e.Parts))
	}
	return events
}

// Fit shortens events until their texts have about so many bytes, and reports whether it had to.
func Fit(events []report.Event, room int) (fitted []report.Event, cutDown bool) {
	fitted = slices.Clone(events)
	for text, parts := room/2, room/40; sizeOf(fitted) > room && text >= shortText; text, parts = text/2, max(parts*2/3, mostParts) {
		for n, e := range events {
			fitted[n], cutDown = shortened(e, text, text, parts), true
		}
	}
	return fitted, cutDown
}

func sizeOf(events []report.Event) (size int) {
	for _, e := range events {
		for _, p := range e.Parts {
			size += len(p.Label()) + len(cmp.Or(p.Diff, p.Text))
		}
	}
	return size
}

func count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}
