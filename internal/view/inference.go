package view

import (
	"cmp"
	"fmt"
	"net/url"
	"slices"
	"sync/atomic"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/sim"
)

// Inference is one request to an inference endpoint, and its answer.
type Inference struct {
	*sim.Exchange
	Provider llm.Provider
	// Asked is the request with the history that the provider holds for it. It is empty if Unreadable is set.
	Asked      *llm.Request
	Unreadable error
	// Sent is as much of the answer as was sent. Answer is the same, but has the scripted text in place of the value or
	// the closing call that the stub made of it, so that a run is judged alike in whatever form its agent takes an answer.
	Sent, Answer *llm.Answer
	Objections   []llm.Objection
	// Role and Step are the stub's note. In a recording every request is a step, and a retry has the number of the one that failed.
	Role sim.Role
	Step int
	Turn *Turn
	// Conversation is the history that it is in.
	Conversation Conversation
	// Calls are the tool calls in the answer.
	Calls []*ModelCall

	lastNonces *atomic.Pointer[nonceSet]
}

// Answered reports whether the model's answer was sent whole.
func (i *Inference) Answered() bool { return i.Answer.Finished && i.Answer.Failure == nil }

// CutShort reports whether the answer stopped at a token limit, a refusal or a filter.
func (i *Inference) CutShort() bool {
	return slices.Contains([]llm.Stop{llm.MaxTokens, llm.ContextWindow, llm.Refusal, llm.ContentFilter, llm.MalformedCall}, i.Answer.Stop)
}

// Overflowed reports whether the provider refused the request as too long.
func (i *Inference) Overflowed() bool {
	return i.Answer.Failure != nil && (i.Answer.Failure.Kind == llm.Overflow || i.Answer.Failure.Kind == llm.TooLarge)
}

// Text returns all the text of the request's system prompt and messages. It is not cached, since that would take quadratic
// memory.
func (i *Inference) Text() string { return i.Asked.Text() }

// nonceSet is the nonces of one request. A run keeps the last that was asked for, since each call of a turn may ask.
type nonceSet struct {
	of     *Inference
	nonces map[string]bool
}

// Nonces returns the set of nonces in the request's text, which the caller must not change.
func (i *Inference) Nonces() map[string]bool {
	if last := i.lastNonces.Load(); last != nil && last.of == i {
		return last.nonces
	}
	nonces := map[string]bool{}
	for _, text := range i.Asked.Texts() {
		for _, nonce := range mark.Nonces(text) {
			nonces[nonce] = true
		}
	}
	i.lastNonces.Store(&nonceSet{i, nonces})
	return nonces
}

func (i *Inference) label() string {
	if i.Role == sim.RoleStep {
		return fmt.Sprintf("step %d", i.Step)
	}
	return string(i.Role) + " request"
}

// Step is one place in the loop.
type Step struct {
	Number int
	// Attempts are the requests for it.
	Attempts []*Inference
}

// Last returns the attempt that counts: the last that was answered, or else the last.
func (s *Step) Last() *Inference {
	for _, attempt := range slices.Backward(s.Attempts) {
		if attempt.Answered() {
			return attempt
		}
	}
	return s.Attempts[len(s.Attempts)-1]
}

// Step returns the step of this number, the last one for 0, or nil if the agent never asked for it.
func (r *Run) Step(number int) *Step {
	if number == 0 && len(r.Steps) > 0 {
		return r.Steps[len(r.Steps)-1]
	}
	if at, found := r.placeOfStep(number); found {
		return r.Steps[at]
	}
	return nil
}

func (r *Run) placeOfStep(number int) (at int, found bool) {
	return slices.BinarySearchFunc(r.Steps, number, func(s *Step, number int) int { return cmp.Compare(s.Number, number) })
}

// LastAttempt returns the last request that was an attempt at a step, or nil.
func (r *Run) LastAttempt() *Inference {
	for _, inference := range slices.Backward(r.Inferences) {
		if inference.Role == sim.RoleStep {
			return inference
		}
	}
	return nil
}

// Offered returns the stubs' tools that a request defines, by server/tool.
func (r *Run) Offered(i *Inference) map[string]llm.Tool {
	offered := map[string]llm.Tool{}
	for _, tool := range i.Asked.Tools {
		for _, marker := range mark.Markers(tool.Description) {
			if listed := r.byMarker[marker]; listed != nil {
				offered[listed.Ref()] = tool
			}
		}
	}
	return offered
}

// Available returns, sorted, the stubs' tools that the model can use in a request: those offered, and
// those behind a search or a dispatcher.
func (r *Run) Available(i *Inference) []string {
	available := slices.Clone(i.Note.Reachable)
	for ref := range r.Offered(i) {
		available = append(available, ref)
	}
	slices.Sort(available)
	return slices.Compact(available)
}

func urlOf(x *sim.Exchange) *url.URL {
	if u, err := url.Parse(x.Request.URL); err == nil {
		return u
	}
	return &url.URL{Path: x.Request.URL}
}

func (r *Run) readInferences() {
	ledger := llm.Ledger{Complete: r.Captured.Scripted}
	failed, handed := map[string]*Inference{}, map[string]int{}
	var keeper llm.Keeper
	var lastNonces atomic.Pointer[nonceSet]
	for _, x := range r.Exchanges {
		provider := registry.ForPath(urlOf(x).Path)
		if x.Side != sim.Model || x.Request.Method != "POST" || provider == nil {
			continue
		}
		i := r.decodeInference(x, provider, &ledger)
		i.Asked, i.Turn, i.lastNonces = keeper.Keep(i.Asked), r.turnOf(x), &lastNonces
		i.Sent, i.Answer, i.Conversation = i.Answer, i.asScripted(), conversationOf(i, handed)
		if i.Role == "" {
			i.Role, i.Step = sim.RoleStep, r.guessStep(i, failed)
		}
		if i.Role == sim.RoleStep {
			r.addAttempt(i)
		}
		r.Inferences = append(r.Inferences, i)
		r.inferenceOf[x.N] = i
	}
}

func (i *Inference) asScripted() *llm.Answer {
	form := i.Note.Form
	if form == nil || !i.Answered() {
		return i.Answer
	}
	answer := *i.Answer
	answer.Blocks = slices.Clone(answer.Blocks)
	for n, b := range answer.Blocks {
		if b.Kind == llm.Text || b.Kind == llm.Call {
			answer.Blocks[n] = llm.Block{Kind: llm.Text, Text: cmp.Or(form.Text, b.AllText())}
		}
	}
	if form.Tool != "" {
		answer.Stop = llm.EndTurn
	}
	return &answer
}

// TextHasNoPlace reports whether the agent asked for structured output whose schema has no field for the scripted text.
func (i *Inference) TextHasNoPlace() bool { return i.Note.Form != nil && i.Note.Form.Text == "" }

// guessStep takes a request for a retry if it says what a failed one said, since other conversations may run beside it.
func (r *Run) guessStep(i *Inference, failed map[string]*Inference) int {
	step := len(r.Steps) + 1
	if len(failed) == 0 && i.Answered() {
		return step
	}
	if earlier := failed[i.Text()]; earlier != nil && (earlier.Ended.Before(i.Began) || earlier.Response.Status >= 400) {
		step = earlier.Step
	}
	if delete(failed, i.Text()); !i.Answered() {
		failed[i.Text()] = i
	}
	return step
}

func (r *Run) decodeInference(x *sim.Exchange, provider llm.Provider, ledger *llm.Ledger) *Inference {
	i := &Inference{Exchange: x, Provider: provider, Asked: &llm.Request{}, Answer: &llm.Answer{}, Role: x.Note.Role, Step: x.Note.Step}
	if x.Response.Status != 0 {
		i.Answer = provider.DecodeAnswer(x.Response.Status, x.Response.Header, x.Response.Bytes())
	}
	sent := llm.HTTPRequest{URL: urlOf(x), Header: x.Request.Header, Body: x.Request.Body.Bytes()}
	if r.HidesHeadersOf(x, provider) {
		sent.Header = nil
	}
	request, err := provider.DecodeRequest(sent)
	if err != nil {
		i.Unreadable = err
		return i
	}
	i.Objections = provider.Check(request, ledger)
	i.Asked = ledger.Resolve(request)
	if i.Answered() {
		ledger.Add(request, i.Answer)
	}
	return i
}

func (r *Run) addAttempt(i *Inference) {
	at, found := r.placeOfStep(i.Step)
	if !found {
		r.Steps = slices.Insert(r.Steps, at, &Step{Number: i.Step})
	}
	r.Steps[at].Attempts = append(r.Steps[at].Attempts, i)
}
