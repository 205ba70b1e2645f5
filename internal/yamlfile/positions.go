package yamlfile

import (
	"fmt"
	"slices"
	"strings"
)

// Path leads to a value by keys (strings) and positions in lists (ints, from 0). It follows the long form of
// the file, whatever shorthand was used; an entry of a list that is written as a map goes by its name.
type Path []any

// To returns the path that goes on by these steps.
func (p Path) To(steps ...any) Path { return slices.Concat(p, steps) }

// String writes the path as model[0].calls.
func (p Path) String() string {
	var text strings.Builder
	for _, step := range p {
		if index, ok := step.(int); ok {
			fmt.Fprintf(&text, "[%d]", index)
		} else {
			fmt.Fprintf(&text, ".%v", step)
		}
	}
	return strings.TrimPrefix(text.String(), ".")
}

// Positions knows the line of each decoded value, so that checks after decoding can name it.
type Positions struct {
	file string
	root place
}

// Line returns the line of the value at path or, if that is absent, of the nearest value around it.
func (p *Positions) Line(path Path) int {
	at := &p.root
	for _, step := range path {
		next := at.inside[step]
		if next == nil {
			break
		}
		at = next
	}
	return at.line
}

// Errorf returns an error about the value at path. A nil Positions, for a value made in Go, names the path instead.
func (p *Positions) Errorf(path Path, format string, args ...any) error {
	cause := fmt.Errorf(format, args...)
	switch {
	case p != nil:
		return fmt.Errorf("%s:%d: %w", p.file, p.Line(path), cause)
	case len(path) > 0:
		return fmt.Errorf("%s: %w", path, cause)
	}
	return cause
}

type place struct {
	line   int
	inside map[any]*place
}

func (p *place) add(step any, line int) *place {
	if p.inside == nil {
		p.inside = map[any]*place{}
	}
	child := &place{line: line}
	p.inside[step] = child
	return child
}
