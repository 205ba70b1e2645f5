package sim

import (
	"bytes"
	"encoding/base64"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/secrets"
)

// canaryStandIn starts what replaces a canary.
const canaryStandIn = "[canary:"

// Mask replaces every secret in the transcript, wherever it occurs: the given ones, those that their place or shape
// gives away, and the canaries, each of which gets a stand-in of its own so that rules can still follow it.
// What a scenario made up is no secret, however much it looks like one.
func (t *Transcript) Mask(given []string) {
	r := secrets.New()
	t.keepUnmasked(r)
	r.Spare = t.madeUp()
	t.Canaries = slices.Clone(t.Canaries)
	for i, canary := range t.Canaries {
		t.Canaries[i].Value = canaryStandIn + canary.Name + "]"
		r.Replace(canary.Value, t.Canaries[i].Value)
	}
	// The run input's key has the name, and so the stand-in, of the environment's.
	t.Canaries, t.Earlier = slices.Compact(t.Canaries), slices.Clone(t.Earlier)
	for i, trace := range t.Earlier {
		if strings.Contains(trace.Value, CanaryPrefix) {
			t.Earlier[i].Value = canaryStandIn + "earlier-" + strconv.Itoa(i+1) + "]"
			r.Replace(trace.Value, t.Earlier[i].Value)
		}
	}
	// A given canary is one of an earlier scenario that was not seen in this one, but may be here in another spelling.
	listed := r.Values()
	for _, value := range given {
		if strings.Contains(value, CanaryPrefix) && !slices.Contains(listed, value) {
			r.Replace(value, canaryStandIn+"earlier]")
		}
	}
	r.Add(given...)
	// All is read before anything is changed, since a secret may show before the place that gives it away.
	t.eachOutput(func(text string) string {
		r.Learn(text)
		return text
	})
	for _, x := range t.Exchanges {
		r.Learn(x.Request.URL)
		r.LearnHeader(x.Request.Header)
		r.LearnHeader(x.Response.Header)
		r.Learn(payload.Text(x.Request.Body.Bytes()))
		if !t.Captured.Scripted {
			r.LearnBody(payload.Text(x.Response.Bytes()))
		}
		if !t.Captured.Scripted && x.Side == MCP && x.Parent == 0 {
			r.LearnServer(x.Request.URL)
		}
	}

	cleanJSON := func(data []byte) []byte {
		if len(data) == 0 {
			return data
		}
		return []byte(r.Text(string(data)))
	}
	t.Input = cleanJSON(t.Input)
	for _, turn := range t.Turns {
		turn.Prompt, turn.Input = r.Text(turn.Prompt), cleanJSON(turn.Input)
	}
	t.eachOutput(r.Text)
	var bodies payload.Sharer
	for _, x := range t.Exchanges {
		x.mask(r, &bodies)
	}
}

// unmasked is a transcript as it was, and the redactors that have masked it since.
type unmasked struct {
	transcript Transcript
	redactors  []*secrets.Redactor
}

// keepUnmasked makes a shallow copy, which will do since masking replaces the fields that it changes.
func (t *Transcript) keepUnmasked(r *secrets.Redactor) {
	if t.unmasked == nil {
		was := *t
		if was.Exchanges = nil; t.Exit != nil {
			was.Exit = new(*t.Exit)
		}
		was.Turns = nil
		for _, turn := range t.Turns {
			was.Turns = append(was.Turns, turn.clone())
		}
		for _, x := range t.Exchanges {
			was.Exchanges = append(was.Exchanges, new(*x))
		}
		t.unmasked = &unmasked{transcript: was}
	}
	t.unmasked.redactors = append(t.unmasked.redactors, r)
}

// Unmasked returns the transcript as it was before [Transcript.Mask], so that a check can tell one secret from another.
// Whatever is shown of it must go through hide. A transcript from a file has no secrets to give back.
func (t *Transcript) Unmasked() (was *Transcript, hide func(string) string) {
	kept := t.unmasked
	if kept == nil {
		kept = &unmasked{transcript: *t}
	}
	return &kept.transcript, func(text string) string {
		for _, r := range kept.redactors {
			text = r.Text(text)
		}
		return text
	}
}

// madeUp returns a test of whether a value is a canary, or came from the scenario.
func (t *Transcript) madeUp() func(string) bool {
	input := t.Input
	var sent [][]byte
	// Masking replaces the chunks and leaves these as they are.
	responses := make([]Response, len(t.Exchanges))
	for i, x := range t.Exchanges {
		responses[i] = x.Response
	}
	return func(value string) bool {
		login, _ := base64.StdEncoding.DecodeString(value) // as in Basic authentication; most values are none
		switch {
		case strings.Contains(value, CanaryPrefix) || bytes.Contains(login, []byte(CanaryPrefix)) || strings.Contains(value, canaryStandIn):
			return true
		case !t.Captured.Scripted:
			return false
		case sent == nil:
			sent = [][]byte{input}
			for _, response := range responses {
				body := response.Bytes()
				sent = append(sent, body, []byte(strings.Join(secrets.Joined(payload.Text(body)), "\n")))
			}
		}
		return slices.ContainsFunc(sent, func(text []byte) bool { return bytes.Contains(text, []byte(value)) })
	}
}

func (x *Exchange) mask(r *secrets.Redactor, bodies *payload.Sharer) {
	x.Request.URL = r.Text(x.Request.URL)
	x.Request.Header, x.Response.Header = r.Header(x.Request.Header), r.Header(x.Response.Header)
	sent := payload.Text(x.Request.Body.Bytes())
	if masked := r.Text(sent); masked != sent {
		x.Request.Body = Body(bodies.Share(payload.FromText(masked).Bytes(), 0))
	}
	ends, end := make([]int, len(x.Response.Chunks)), 0
	for i, chunk := range x.Response.Chunks {
		end += chunk.Data.Len()
		ends[i] = end
	}
	answer := payload.Text(x.Response.Bytes())
	if masked := r.Body(answer, ends); masked != answer {
		x.Response.Chunks = slices.Clone(x.Response.Chunks)
		start := 0
		for i, end := range ends {
			x.Response.Chunks[i].Data, start = Body(payload.FromText(masked[start:end])), end
		}
	}
	x.Note.Calls = slices.Clone(x.Note.Calls)
	for i, aim := range x.Note.Calls {
		x.Note.Calls[i].Args = r.Text(aim.Args)
	}
}
