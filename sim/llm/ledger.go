package llm

// Ledger is what a provider remembers of its own answers.
type Ledger struct{}
