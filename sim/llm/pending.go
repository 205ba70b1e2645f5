package llm

import "net/http"

type pending struct{}
type anthropic struct{ pending }
type chat struct{ pending }
type responses struct{ pending }

func (anthropic) Name() string                                        { return "anthropic" }
func (chat) Name() string                                             { return "openai" }
func (responses) Name() string                                        { return "openai-responses" }
func (pending) DecodeRequest([]byte) (*Request, error)                { return &Request{}, nil }
func (pending) EncodeRequest(*Request) []byte                         { return nil }
func (pending) Check(http.Header, *Request, *Ledger) []Objection      { return nil }
func (pending) EncodeAnswer(*Request, *Answer, []Quirk) []byte        { return nil }
func (pending) EncodeStream(*Request, *Answer, []Quirk) []Frame       { return nil }
func (pending) EncodeFailure(Failure) []byte                          { return nil }
func (pending) EncodeStreamFailure(Failure, []Frame, []Quirk) []Frame { return nil }
func (pending) DecodeAnswer(int, string, []byte) *Answer              { return &Answer{} }

// Add records an answer.
func (l *Ledger) Add(req *Request, a *Answer) {}

// Resolve returns the request as the model sees it.
func (l *Ledger) Resolve(req *Request) *Request { return req }

// GroundInfo describes a ground.
type GroundInfo struct {
	Ground                          Ground
	Requirement, Evidence, Why, Fix string
	Disputed                        bool
}

// Grounds returns every ground.
func Grounds() []GroundInfo { return nil }
