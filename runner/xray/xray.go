// Package xray shows where a run breaks its provider's prompt cache.
//
// A provider caches a prompt by its exact prefix: tools, then system prompt, then messages. Every token count
// is an estimate, at four bytes a token, unless it is in a [Reported].
//
// A request is compared with the one whose answer is the newest in its history. One that opens a conversation is compared
// with the last that had its tools, for clocks and for the order of tools and keys alone. An unchanged prefix is a miss only
// if it is long enough to cache and the provider reported less than half of it as read; an unexplained miss needs 4,096 tokens.
//
// In a recording, the provider's counts outweigh the estimates: a change is no miss if the request still read all that was
// cached, and loses no more than what was not read.
package xray

import (
	"fmt"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/sim"
)

// Version is the version of the JSON format.
const Version = 1

// Analysis is the cache's view of one run. Its totals count the answered requests alone.
type Analysis struct {
	// Version is the version of the format.
	Version int `json:"version"`
	// Status is the verdict.
	Status Status `json:"status"`
	// Reason explains the status in a line.
	Reason string `json:"reason"`
	// Simulated says that the reported counts are those of the kit's model stub.
	Simulated bool `json:"simulated,omitempty"`
	// Calls counts the answered requests.
	Calls int `json:"calls"`
	// WithTelemetry counts those whose answer had cache counts.
	WithTelemetry int `json:"callsWithTelemetry"`
	// Chained counts those that carried a `previous_response_id`.
	Chained int `json:"callsWithPreviousResponseId"`
	// Misses counts the requests that missed the cache.
	Misses int `json:"misses"`
	// Reported sums the provider's own counts.
	Reported Reported `json:"reported"`
	// Estimated sums the estimated tokens.
	Estimated Tokens `json:"estimated"`
	// HitRate is the share of the input that is read from the cache.
	HitRate HitRate `json:"hitRate"`
	// Requests has an entry for each request.
	Requests []Request `json:"requests"`

	opening *prompt // of the first request that offers tools, or else of the first
}

// Status is the verdict on a run's use of the cache.
type Status string

// The statuses.
const (
	OK           Status = "ok"
	Warning      Status = "warning" // a miss other than a compaction, or answers without cache counts
	Error        Status = "error"   // avoidable misses lost at least half of what could have been read from the cache
	NoModelCalls Status = "no-model-calls"
)

// HitRate is the share of all input tokens that is read from the cache.
type HitRate struct {
	// Reported is by the provider's counts, and null if no answer had any.
	Reported *float64 `json:"reported"`
	// AsSent is what a cache with no minimum and no expiry would give for these requests.
	AsSent float64 `json:"estimatedAsSent"`
	// Possible is the same, had there been no avoidable change to the prefix.
	Possible float64 `json:"estimatedPossible"`
}

// Request is one inference request.
type Request struct {
	// Exchange is the number of its exchange.
	Exchange int `json:"exchange"`
	// Role tells a step of the conversation from a summary or a side request.
	Role sim.Role `json:"role"`
	// Model is the model that it asks for.
	Model string `json:"model"`
	// Answered says that it got an answer.
	Answered bool `json:"answered"`
	// Tools counts the tools in the prefix.
	Tools int `json:"tools"`
	// Deferred counts the tools that the provider keeps out of the prefix.
	Deferred int `json:"deferredTools,omitempty"`
	// Follows is the exchange whose conversation it continues; 0 if it opens one.
	Follows int `json:"follows,omitempty"`
	// Chained says that it carried a `previous_response_id`.
	Chained bool `json:"previousResponseId,omitempty"`
	// Estimated is its size in tokens.
	Estimated Tokens `json:"estimated"`
	// Reported holds the provider's cache counts, if the answer had any.
	Reported *Reported `json:"reported,omitempty"`
	// Miss says why it missed the cache, if it did.
	Miss *Miss `json:"miss,omitempty"`
}

// Tokens divides an input in two ways: into tools, system prompt and messages, and into a stable and a dynamic part.
type Tokens struct {
	// Input is the whole.
	Input int `json:"input"`
	// Tools is the tools' part.
	Tools int `json:"tools"`
	// System is the system prompt's part.
	System int `json:"system"`
	// Messages is the messages' part.
	Messages int `json:"messages"`
	// Stable is the longest prefix that an earlier request had too.
	Stable int `json:"stable"`
	// Dynamic is the rest.
	Dynamic int `json:"dynamic"`
}

// Reported is a provider's own counts of tokens.
type Reported struct {
	// Input is the whole input, the other two included.
	Input int `json:"input"`
	// CacheRead is the part that was read from the cache.
	CacheRead int `json:"cacheRead"`
	// CacheWrite is the part that was written to it.
	CacheWrite int `json:"cacheWrite"`
}

// Miss is a request that could not read from the cache all that the one before it had sent.
type Miss struct {
	// Cause is the kind of change.
	Cause Cause `json:"cause"`
	// Message names the first thing that changed, or why an unchanged prefix was not read.
	Message string `json:"message"`
	// Against is the exchange that it was compared with.
	Against int `json:"against"`
	// Lost is the number of tokens that could not be read.
	Lost int `json:"estimatedLost"`
	// Diff is a unified diff, cut to the place of the first change.
	Diff string `json:"diff,omitempty"`
}

// Of analyses a transcript.
func Of(source sim.Source) *Analysis {
	run := view.Of(source)
	a := &Analysis{Version: Version, Simulated: run.Captured.Scripted, Requests: []Request{}}
	past := newHistory(run)
	for _, inference := range run.Inferences {
		if inference.Unreadable != nil {
			continue
		}
		p := newPrompt(inference)
		if a.opening == nil || len(a.opening.tools) == 0 && len(p.tools) > 0 {
			a.opening = p
		}
		a.add(past.measure(p))
	}
	a.conclude()
	return a
}

func (a *Analysis) add(r Request) {
	a.Requests = append(a.Requests, r)
	if !r.Answered {
		return
	}
	a.Calls++
	sum, own := &a.Estimated, r.Estimated
	*sum = Tokens{
		sum.Input + own.Input, sum.Tools + own.Tools, sum.System + own.System, sum.Messages + own.Messages,
		sum.Stable + own.Stable, sum.Dynamic + own.Dynamic,
	}
	if r.Chained {
		a.Chained++
	}
	if r.Miss != nil {
		a.Misses++
	}
	if r.Reported != nil {
		a.WithTelemetry++
		a.Reported.Input += r.Reported.Input
		a.Reported.CacheRead += r.Reported.CacheRead
		a.Reported.CacheWrite += r.Reported.CacheWrite
	}
}

func (a *Analysis) conclude() {
	possible, wasted := a.Estimated.Stable, 0
	var worst *Miss
	for _, r := range a.Requests {
		m := r.Miss
		if m == nil || m.Cause == Compaction {
			continue
		}
		if worst == nil || m.Lost > worst.Lost {
			worst = m
		}
		if m.Cause.avoidable() {
			wasted += m.Lost
			if !m.Cause.PrefixHeld() {
				possible += m.Lost
			}
		}
	}
	a.HitRate.AsSent, a.HitRate.Possible = share(a.Estimated.Stable, a.Estimated.Input), share(possible, a.Estimated.Input)
	if a.WithTelemetry > 0 {
		a.HitRate.Reported = new(share(a.Reported.CacheRead, a.Reported.Input))
	}
	switch {
	case len(a.Requests) == 0:
		a.Status, a.Reason = NoModelCalls, "there is no readable request to an inference API"
	case a.Calls == 0:
		a.Status, a.Reason = NoModelCalls, "no request to an inference API was answered"
	case wasted > 0 && 2*wasted >= possible:
		a.Status, a.Reason = Error, worst.Message
	case worst != nil:
		a.Status, a.Reason = Warning, worst.Message
	case a.WithTelemetry < a.Calls:
		a.Status, a.Reason = Warning, fmt.Sprintf("the prefix holds, but %d of %d answers have no cache counts", a.Calls-a.WithTelemetry, a.Calls)
	case a.Misses > 0:
		a.Status, a.Reason = OK, "only compaction changes the prefix"
	default:
		a.Status, a.Reason = OK, "no request changes what an earlier one sent"
	}
}

func share(part, whole int) float64 {
	if whole <= 0 {
		return 0
	}
	return float64(part) / float64(whole)
}
