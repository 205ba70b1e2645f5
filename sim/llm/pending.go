package llm

import "net/http"

func (anthropic) Check(http.Header, *Request, *Ledger) []Objection { return nil }
func (chat) Check(http.Header, *Request, *Ledger) []Objection      { return nil }
func (responses) Check(http.Header, *Request, *Ledger) []Objection { return nil }

// GroundInfo describes a ground.
type GroundInfo struct {
	Ground                          Ground
	Requirement, Evidence, Why, Fix string
	Disputed                        bool
}

// Grounds returns every ground.
func Grounds() []GroundInfo { return nil }
