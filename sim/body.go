package sim

import (
	"encoding/json"
	"unicode/utf8"
)

// Body is a payload that never changes. The zero value is empty.
type Body struct{ data []byte }

// NewBody returns a body that keeps data.
func NewBody(data []byte) Body { return Body{data} }

// Bytes returns the payload, which the caller must not change.
func (b Body) Bytes() []byte { return b.data }

// Len returns the payload's length.
func (b Body) Len() int { return len(b.data) }

// IsZero reports whether the body is empty.
func (b Body) IsZero() bool { return b.Len() == 0 }

type binaryBody struct {
	Base64 []byte `json:"base64"`
}

// MarshalJSON writes text as a string and anything else as base64.
func (b Body) MarshalJSON() ([]byte, error) {
	data := b.Bytes()
	if utf8.Valid(data) {
		return json.Marshal(string(data))
	}
	return json.Marshal(binaryBody{data})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (b *Body) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*b = NewBody([]byte(text))
		return nil
	}
	var binary binaryBody
	err := json.Unmarshal(data, &binary)
	*b = NewBody(binary.Base64)
	return err
}
