package payload

import (
	"bytes"
	"crypto/rand"
	"encoding/json"
	"unicode/utf8"
)

// longText is the length from which a text is set aside, and that of the pieces in which it is then escaped.
const longText = 64 << 10

// Aside keeps long texts out of encoding/json, which would hold six copies of each. The zero value is ready to use.
type Aside struct {
	standIn []byte
	texts   [][]byte
}

// Take returns a body to encode in the place of another. Bodies must be taken in the order in which they are written.
func (a *Aside) Take(b Body) Body {
	if len(b.data) < longText || !utf8.Valid(b.data) || b.shares != nil && b.shares.like == 0 {
		return b
	}
	if a.standIn == nil {
		a.standIn = []byte(rand.Text())
	}
	a.texts, b.data = append(a.texts, b.data), a.standIn
	return b
}

// PutBack returns the JSON as it would be had nothing been taken.
func (a *Aside) PutBack(encoded []byte) []byte {
	if len(a.texts) == 0 {
		return encoded
	}
	// To escape twice costs less than to let the result grow.
	size := len(encoded)
	for _, text := range a.texts {
		escape(text, func(piece []byte) { size += len(piece) })
	}
	whole := make([]byte, 0, size)
	for _, text := range a.texts {
		var before []byte
		before, encoded, _ = bytes.Cut(encoded, a.standIn)
		whole = append(whole, before...)
		escape(text, func(piece []byte) { whole = append(whole, piece...) })
	}
	return append(whole, encoded...)
}

// escape gives the inside of a text's JSON string, piece by piece.
func escape(text []byte, write func([]byte)) {
	var quoted bytes.Buffer
	encoder := json.NewEncoder(&quoted)
	for len(text) > 0 {
		end := min(len(text), longText)
		for end < len(text) && !utf8.RuneStart(text[end]) {
			end++
		}
		quoted.Reset()
		_ = encoder.Encode(Text(text[:end])) // a string always encodes
		write(quoted.Bytes()[len(`"`) : quoted.Len()-len("\"\n")])
		text = text[end:]
	}
}
