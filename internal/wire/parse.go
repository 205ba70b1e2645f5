// Package wire reads JSON, writes it in a given order, and has its canonical form. A body is indexed in one pass, without copying,
// and may then be walked any number of times; libraries that do not copy scan it again at each level of nesting.
//
//	body, err := wire.Parse(text)
//	for i, message := range body.Get("messages").Items() { role := message.Get("role").Str() }
package wire

import (
	"fmt"
	"math"
	"math/bits"
	"slices"
	"strings"
)

// MaxDepth is the deepest nesting that Parse accepts.
const MaxDepth = 1000

// node is a value, or an object's key. A container's children follow it, up to the node at next.
type node struct {
	start, end, next int32
	escaped          bool
}

type document struct {
	text  string
	nodes []node
}

// Parse indexes a JSON text. The value shares memory with it.
func Parse(text string) (Value, error) {
	if len(text) > math.MaxInt32 {
		return Value{}, fmt.Errorf("JSON of %d bytes is too large", len(text))
	}
	d := &document{text: text, nodes: make([]node, 0, min(len(text)/2+1, 16+len(text)/16, 2064))}
	at, ok := d.value(d.space(0), 0)
	if ok {
		if at = d.space(at); at == len(text) {
			return Value{doc: d}, nil
		}
	}
	return Value{}, fmt.Errorf("invalid JSON, or nesting deeper than %d, at byte %d", MaxDepth, at)
}

// Lenient is Parse with an absent value in place of an error.
func Lenient(text string) Value {
	v, _ := Parse(text)
	return v
}

// peek returns 0 at the end of the text, which no rule of the grammar accepts.
func (d *document) peek(at int) byte {
	if at < len(d.text) {
		return d.text[at]
	}
	return 0
}

func (d *document) space(at int) int {
	for c := d.peek(at); c == ' ' || c == '\n' || c == '\t' || c == '\r'; c = d.peek(at) {
		at++
	}
	return at
}

// value and the methods below return where they stopped, and whether that is the end of what they read.
func (d *document) value(at, depth int) (end int, ok bool) {
	index := len(d.nodes)
	if index == cap(d.nodes) {
		d.nodes = slices.Grow(d.nodes, index) // append would grow a long slice by only a quarter
	}
	d.nodes = append(d.nodes, node{})
	var escaped bool
	switch d.peek(at) {
	case '"':
		end, escaped, ok = d.quoted(at + 1)
	case '{':
		end, ok = d.container(at+1, depth+1, '}')
	case '[':
		end, ok = d.container(at+1, depth+1, ']')
	case 't':
		end, ok = d.word(at, "true")
	case 'f':
		end, ok = d.word(at, "false")
	case 'n':
		end, ok = d.word(at, "null")
	default:
		end, ok = d.number(at)
	}
	d.nodes[index] = node{int32(at), int32(end), int32(len(d.nodes)), escaped}
	return end, ok
}

func (d *document) container(at, depth int, closer byte) (_ int, ok bool) {
	if depth > MaxDepth {
		return at, false
	}
	if at = d.space(at); d.peek(at) == closer {
		return at + 1, true
	}
	for {
		if closer == '}' {
			if d.peek(at) != '"' {
				return at, false
			}
			if at, ok = d.value(at, depth); !ok {
				return at, false
			}
			if at = d.space(at); d.peek(at) != ':' {
				return at, false
			}
			at = d.space(at + 1)
		}
		if at, ok = d.value(at, depth); !ok {
			return at, false
		}
		switch at = d.space(at); d.peek(at) {
		case closer:
			return at + 1, true
		case ',':
			at = d.space(at + 1)
		default:
			return at, false
		}
	}
}

func (d *document) word(at int, word string) (int, bool) {
	if !strings.HasPrefix(d.text[at:], word) {
		return at, false
	}
	return at + len(word), true
}

func (d *document) number(at int) (_ int, ok bool) {
	if d.peek(at) == '-' {
		at++
	}
	if d.peek(at) == '0' {
		at, ok = at+1, true
	} else {
		at, ok = d.digits(at)
	}
	if ok && d.peek(at) == '.' {
		at, ok = d.digits(at + 1)
	}
	if ok && d.peek(at)|0x20 == 'e' {
		if at++; d.peek(at) == '+' || d.peek(at) == '-' {
			at++
		}
		at, ok = d.digits(at)
	}
	return at, ok
}

func (d *document) digits(start int) (int, bool) {
	at := start
	for d.peek(at)-'0' < 10 {
		at++
	}
	return at, at > start
}

func (d *document) quoted(at int) (end int, escaped, ok bool) {
	for {
		at = skipPlain(d.text, at)
		switch c := d.peek(at); {
		case c == '"':
			return at + 1, escaped, true
		case c == '\\':
			escaped = true
			if unescaped[d.peek(at+1)] != 0 {
				at += 2
			} else if _, ok := codeUnit(d.text[at:]); ok {
				at += 6
			} else {
				return at, escaped, false
			}
		case c < ' ':
			return at, escaped, false
		default:
			at++
		}
	}
}

// skipPlain moves toward the next quote, backslash or control character, eight bytes at a time,
// since long strings are nearly all of a large request.
func skipPlain(text string, at int) int {
	const ones, highs = 0x0101010101010101, 0x8080808080808080
	for ; at+8 <= len(text); at += 8 {
		s := text[at : at+8]
		word := uint64(s[0]) | uint64(s[1])<<8 | uint64(s[2])<<16 | uint64(s[3])<<24 |
			uint64(s[4])<<32 | uint64(s[5])<<40 | uint64(s[6])<<48 | uint64(s[7])<<56
		// A subtraction borrows into the high bit of each ASCII byte that is below what is subtracted.
		found := ((word - ones*' ') | ((word ^ ones*'"') - ones) | ((word ^ ones*'\\') - ones)) &^ word & highs
		if found != 0 {
			return at + bits.TrailingZeros64(found)/8
		}
	}
	return at
}
