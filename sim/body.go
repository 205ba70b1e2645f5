package sim

import (
	"encoding/json"
	"unicode/utf8"
)

// Body is a payload that never changes. The zero value is empty.
type Body struct {
	// data is the payload, or what it has between the parts that it shares.
	data   []byte
	shares *sharing
}

// NewBody returns a body that keeps data.
func NewBody(data []byte) Body { return Body{data: data} }

// Bytes returns the payload, which the caller must not change. That of a long request is put together on each call.
func (b Body) Bytes() []byte {
	if b.shares == nil {
		return b.data
	}
	return b.assemble()
}

// Len returns the payload's length.
func (b Body) Len() int {
	if b.shares == nil {
		return len(b.data)
	}
	return b.shares.head + len(b.data) + b.shares.tail
}

// IsZero reports whether the body is empty.
func (b Body) IsZero() bool { return b.Len() == 0 }

// bodyObject is a body that is not written as a string: one in base64, or the first Head and last Tail bytes of the
// request of exchange Like, with Middle between them.
type bodyObject struct {
	Base64 []byte  `json:"base64,omitempty"`
	Like   int     `json:"like,omitempty"`
	Head   int     `json:"head,omitempty"`
	Middle *string `json:"middle,omitempty"`
	Tail   int     `json:"tail,omitempty"`
}

// MarshalJSON writes text as a string and anything else as base64. See also [Transcript.Encode].
func (b Body) MarshalJSON() ([]byte, error) {
	if s := b.shares; s != nil && s.like > 0 {
		return json.Marshal(bodyObject{Like: s.like, Head: s.head, Middle: new(string(b.data)), Tail: s.tail})
	}
	data := b.Bytes()
	if utf8.Valid(data) {
		return json.Marshal(string(data))
	}
	return json.Marshal(bodyObject{Base64: data})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (b *Body) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*b = NewBody([]byte(text))
		return nil
	}
	object := bodyObject{Middle: &text}
	if err := json.Unmarshal(data, &object); err != nil || object.Like == 0 {
		*b = NewBody(object.Base64)
		return err
	}
	*b = Body{data: []byte(text), shares: &sharing{like: object.Like, head: object.Head, tail: object.Tail}}
	return nil
}
