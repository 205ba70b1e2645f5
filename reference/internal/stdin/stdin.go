// Package stdin reads the run input, then what the user says, one JSON object a line.
package stdin

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"

	"github.com/mcpconform/mcpconform/reference/internal/input"
)

const maxBytes = 256 << 20

// Lines is stdin, with a limit on the size of each line.
type Lines struct {
	limit  *io.LimitedReader
	reader *bufio.Reader
	// Number counts the lines read.
	Number int
}

// New reads nothing yet.
func New(stdin io.Reader) *Lines {
	limit := &io.LimitedReader{R: stdin}
	return &Lines{limit: limit, reader: bufio.NewReader(limit)}
}

// First returns line 1 if it is whole JSON, and otherwise everything to the end of file.
func (l *Lines) First() ([]byte, error) {
	line, err := l.Next()
	if errors.Is(err, io.EOF) {
		return nil, nil
	} else if err != nil || json.Valid(bytes.TrimPrefix(line, []byte("\ufeff"))) {
		return line, err
	}
	rest, err := io.ReadAll(l.reader)
	if err = l.check(err); err != nil {
		return nil, err
	}
	all := input.ToUTF8(append(line, rest...))
	if line, rest, _ := bytes.Cut(all, []byte("\n")); json.Valid(line) { // lines in UTF-16
		l.reader.Reset(bytes.NewReader(rest))
		return line, nil
	}
	return all, nil
}

// Next returns the next line, or [io.EOF].
func (l *Lines) Next() ([]byte, error) {
	l.limit.N = maxBytes + 1
	line, err := l.reader.ReadBytes('\n')
	if errors.Is(err, io.EOF) {
		if len(line) == 0 {
			return nil, io.EOF
		}
		err = nil
	}
	l.Number++
	return line, l.check(err)
}

// NextFilled is [Lines.Next], but passes over blank lines.
func (l *Lines) NextFilled() ([]byte, error) {
	for {
		if line, err := l.Next(); err != nil || len(bytes.TrimSpace(line)) > 0 {
			return line, err
		}
	}
}

func (l *Lines) check(err error) error {
	if err != nil {
		return fmt.Errorf("input: %w", err)
	} else if l.limit.N == 0 {
		return fmt.Errorf("input is over %d MiB", maxBytes>>20)
	}
	return nil
}
