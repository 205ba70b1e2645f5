// Package payload is the inside of a transcript's bodies: how long requests share memory, and how they are written.
package payload

import (
	"encoding/json"
	"fmt"
	"unicode/utf8"
	"unsafe"
)

// The limits of one run's requests. They are far above what an agent at work needs.
const (
	// MaxBytes is the largest request body, after decompression.
	MaxBytes = 64 << 20
	// MaxTotalBytes is the most in all request bodies.
	MaxTotalBytes = 2 << 30
)

// The errors for those limits.
var (
	ErrTooLarge = fmt.Errorf("a request of more than %d MiB", MaxBytes>>20)
	ErrTooMuch  = fmt.Errorf("more than %d GiB of requests", MaxTotalBytes>>30)
)

// Body is a payload that never changes. The zero value is empty.
type Body struct {
	// data is the payload, or what it has between the parts that it shares.
	data   []byte
	shares *sharing
}

// New returns a body that keeps data.
func New(data []byte) Body { return Body{data: data} }

// Bytes returns the payload, which the caller must not change. That of a long request is put together on each call.
func (b Body) Bytes() []byte {
	if b.shares == nil {
		return b.data
	}
	return b.assemble()
}

// FromText returns a body that shares memory with a text.
func FromText(text string) Body { return New(unsafe.Slice(unsafe.StringData(text), len(text))) }

// Text returns a payload's bytes as a string without copying them, which is safe since they never change.
func Text(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Len returns the payload's length.
func (b Body) Len() int {
	if b.shares == nil {
		return len(b.data)
	}
	return b.shares.head + len(b.data) + b.shares.tail
}

// Unshared returns how many of its bytes are in no other body.
func (b Body) Unshared() int { return len(b.data) }

// bodyObject is a body that is not written as a string: one in base64, or the first Head and last Tail bytes of the
// request of exchange Like, with Middle between them.
type bodyObject struct {
	Base64 []byte  `json:"base64,omitempty"`
	Like   int     `json:"like,omitempty"`
	Head   int     `json:"head,omitempty"`
	Middle *string `json:"middle,omitempty"`
	Tail   int     `json:"tail,omitempty"`
}

// MarshalJSON writes text as a string and anything else as base64.
func (b Body) MarshalJSON() ([]byte, error) {
	if s := b.shares; s != nil && s.like > 0 {
		return json.Marshal(bodyObject{Like: s.like, Head: s.head, Middle: new(Text(b.data)), Tail: s.tail})
	}
	data := b.Bytes()
	if utf8.Valid(data) {
		return json.Marshal(Text(data))
	}
	return json.Marshal(bodyObject{Base64: data})
}

// UnmarshalJSON reads what MarshalJSON writes.
func (b *Body) UnmarshalJSON(data []byte) error {
	var text string
	if json.Unmarshal(data, &text) == nil {
		*b = FromText(text)
		return nil
	}
	object := bodyObject{Middle: &text}
	if err := json.Unmarshal(data, &object); err != nil || object.Like == 0 {
		*b = New(object.Base64)
		return err
	}
	*b = Body{data: FromText(text).data, shares: &sharing{like: object.Like, head: object.Head, tail: object.Tail}}
	return nil
}

// Like reports whether a body that was just read is written as like the request of an exchange, and of which.
func (b Body) Like() (exchange int, isLike bool) {
	if b.shares == nil {
		return 0, false
	}
	return b.shares.like, true
}

// Link completes such a body with that request.
func (b Body) Link(base Body) error {
	s := b.shares
	if s.head < 0 || s.tail < 0 || s.head > base.Len()-s.tail {
		return fmt.Errorf("its request shares more with that of exchange %d than that has", s.like)
	}
	if s.base, s.like = base, 0; b.Len() > MaxBytes {
		return ErrTooLarge
	}
	return nil
}
