package xray

import "slices"

// Comparison is the differences between two runs.
type Comparison struct {
	Version int       `json:"version"`
	A       *Analysis `json:"a"`
	B       *Analysis `json:"b"`
	// Opening compares the first requests that offer tools; nil unless both runs have a request.
	Opening *Opening `json:"firstRequest,omitempty"`
}

// Opening is how the first requests of two runs differ.
type Opening struct {
	A Request `json:"a"`
	B Request `json:"b"`
	// Saved is the share of A's tokens in tools and system prompt that B does without. The system prompt
	// counts because an agent that hides tools may list them there.
	Saved float64 `json:"estimatedSaved"`
	// OnlyA and OnlyB name the tools that one of them offers.
	OnlyA []string `json:"toolsOnlyInA"`
	OnlyB []string `json:"toolsOnlyInB"`
	// Change is the first thing that differs, which ends what B could read from a cache that A filled.
	Change *Miss `json:"firstChange,omitempty"`
}

// Compare compares two analyses that [Of] made.
func Compare(a, b *Analysis) *Comparison {
	c := &Comparison{Version: Version, A: a, B: b}
	if a.opening == nil || b.opening == nil {
		return c
	}
	was, is := a.opening.toolNames(), b.opening.toolNames()
	o := &Opening{A: a.openingRequest(), B: b.openingRequest(), OnlyA: without(was, is), OnlyB: without(is, was)}
	o.Saved = share(fixed(o.A)-fixed(o.B), fixed(o.A))
	if o.Change = firstChange(a.opening, b.opening); o.Change != nil {
		o.Change.Lost = min(o.A.Estimated.Input, o.B.Estimated.Input)
		if shared := a.opening.shared(b.opening); shared > 0 {
			o.Change.Lost -= a.opening.parts[shared-1].end
		}
	}
	c.Opening = o
	return c
}

func (a *Analysis) openingRequest() Request {
	return a.Requests[slices.IndexFunc(a.Requests, func(r Request) bool { return r.Exchange == a.opening.N })]
}

func fixed(r Request) int { return r.Estimated.Tools + r.Estimated.System }
