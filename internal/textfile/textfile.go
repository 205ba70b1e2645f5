// Package textfile reads text as editors and shells save it: UTF-8, or what a byte order mark names,
// with any line ending. What it returns is UTF-8 with \n.
//
//	text, err := textfile.Read("agent.yaml", 1<<20)
package textfile

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/encoding/unicode/utf32"
	"golang.org/x/text/transform"
)

// ErrEmpty is the cause when a file holds nothing but white space.
var ErrEmpty = errors.New("the file is empty")

// Read reads and decodes a file of at most limit bytes. The file may be a pipe.
func Read(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, failure(path, err)
	}
	defer file.Close()
	return ReadFile(path, file, limit)
}

// ReadFile is [Read] for a file that is open, such as one of an [fs.FS].
func ReadFile(name string, file fs.File, limit int64) ([]byte, error) {
	info, err := file.Stat()
	switch {
	case err != nil:
		return nil, failure(name, err)
	case info.IsDir():
		return nil, fmt.Errorf("%s: this is a folder, not a file", name)
	case info.Size() > limit:
		return nil, TooLarge(name, limit)
	}
	data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
	switch _, err := data.ReadFrom(io.LimitReader(file, limit+1)); {
	case err != nil:
		return nil, failure(name, err)
	case int64(data.Len()) > limit:
		return nil, TooLarge(name, limit)
	}
	return Decode(name, data.Bytes())
}

// TooLarge is the error for a file of more than limit bytes.
func TooLarge(name string, limit int64) error {
	if limit > 0 && limit%(1<<20) == 0 {
		return fmt.Errorf("%s: the file is larger than the limit of %d MiB", name, limit>>20)
	}
	return fmt.Errorf("%s: the file is larger than the limit of %d bytes", name, limit)
}

// Decode turns a file's bytes into UTF-8 with \n line endings.
func Decode(name string, data []byte) ([]byte, error) {
	decoder := unicode.BOMOverride(transform.Nop)
	if bytes.HasPrefix(data, []byte("\xff\xfe\x00\x00")) || bytes.HasPrefix(data, []byte("\x00\x00\xfe\xff")) {
		decoder = utf32.UTF32(utf32.LittleEndian, utf32.ExpectBOM).NewDecoder() // BOMOverride knows no UTF-32
	}
	if !utf8.Valid(data) { // else it would only be copied
		var err error
		if data, _, err = transform.Bytes(decoder, data); err != nil {
			return nil, failure(name, err)
		}
	}
	data = bytes.TrimLeft(data, "\uFEFF")
	if bytes.IndexByte(data, 0) >= 0 {
		return nil, fmt.Errorf("%s: the file is binary, or UTF-16 without a byte order mark; save text with the encoding UTF-8", name)
	}
	if bytes.IndexByte(data, '\r') >= 0 {
		data = bytes.ReplaceAll(data, []byte("\r\n"), []byte("\n"))
		data = bytes.ReplaceAll(data, []byte("\r"), []byte("\n"))
	}
	if !utf8.Valid(data) {
		return nil, notUTF8(name, data)
	}
	if len(bytes.TrimSpace(data)) == 0 {
		return nil, failure(name, ErrEmpty)
	}
	return data, nil
}

// notUTF8 names the first bad byte. A legacy code page cannot be told from another, so none is guessed.
func notUTF8(name string, data []byte) error {
	at := 0
	for {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			line := 1 + bytes.Count(data[:at], []byte("\n"))
			return fmt.Errorf("%s:%d: byte 0x%02X is not UTF-8; save the file with the encoding UTF-8", name, line, data[at])
		}
		at += size
	}
}

// failure puts the name first, and only once.
func failure(name string, err error) error {
	if pathError, ok := errors.AsType[*fs.PathError](err); ok {
		err = pathError.Err
	}
	return fmt.Errorf("%s: %w", name, err)
}

// JSONLine returns the line of text that an error of [json.Unmarshal] is about, or the last if it names no place.
func JSONLine(text []byte, err error) int {
	read := int64(len(text))
	if syntax, ok := errors.AsType[*json.SyntaxError](err); ok {
		read = min(read, syntax.Offset)
	} else if mistyped, ok := errors.AsType[*json.UnmarshalTypeError](err); ok {
		read = min(read, mistyped.Offset)
	}
	// The fault is the last byte that was read, which may itself be a line's end.
	return 1 + bytes.Count(text[:max(read-1, 0)], []byte("\n"))
}
