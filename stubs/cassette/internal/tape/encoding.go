package tape

import (
	"compress/gzip"
	"compress/zlib"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/zstd"
)

// ErrBodyTooLarge is the cause when a body passes [MaxBodyBytes].
var ErrBodyTooLarge = fmt.Errorf("a body is larger than the limit of %d MiB", MaxBodyBytes>>20)

// Compressor writes a content encoding, and can send out all that it has been given so far.
type Compressor interface {
	io.WriteCloser
	Flush() error
}

type coding struct {
	reader func(io.Reader) (io.ReadCloser, error)
	writer func(io.Writer) Compressor
}

var codings = map[string]coding{
	"gzip": {
		func(r io.Reader) (io.ReadCloser, error) { return gzip.NewReader(r) },
		func(w io.Writer) Compressor { return gzip.NewWriter(w) },
	},
	"deflate": {zlib.NewReader, func(w io.Writer) Compressor { return zlib.NewWriter(w) }},
	"br": {
		func(r io.Reader) (io.ReadCloser, error) { return io.NopCloser(brotli.NewReader(r)), nil },
		func(w io.Writer) Compressor { return brotli.NewWriter(w) },
	},
	"zstd": {
		func(r io.Reader) (io.ReadCloser, error) {
			decoder, err := zstd.NewReader(r, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(MaxBodyBytes))
			if err != nil {
				return nil, err
			}
			return decoder.IOReadCloser(), nil
		},
		func(w io.Writer) Compressor {
			encoder, _ := zstd.NewWriter(w, zstd.WithEncoderConcurrency(1)) // fails only for a bad option
			return encoder
		},
	},
}

// NewCompressor returns a writer of the encoding, or nil if it is not a known one.
func NewCompressor(encoding string, w io.Writer) Compressor {
	if c, known := codings[encoding]; known {
		return c.writer(w)
	}
	return nil
}

// Decompress frees the message's body of its content encoding, and returns the chunks for the new body.
// A stream that was cut yields as much as can be read. A body in an unknown encoding, or that is not
// in the one it claims, stays as it is.
func (m *Message) Decompress(chunks []Chunk) ([]Chunk, error) {
	encoding := strings.ToLower(strings.TrimSpace(m.Header.Get("Content-Encoding")))
	c, known := codings[encoding]
	if !known || m.Body == "" {
		return chunks, nil
	}
	source := &chunkReader{body: m.Body, chunks: chunks}
	reader, err := c.reader(source)
	if err != nil {
		return chunks, nil
	}
	defer reader.Close()
	var body strings.Builder
	var decoded []Chunk
	for buffer := make([]byte, 32<<10); err == nil; {
		var n int
		n, err = reader.Read(buffer)
		if body.Write(buffer[:n]); body.Len() > MaxBodyBytes {
			return nil, ErrBodyTooLarge
		}
		if n == 0 || len(chunks) == 0 {
			continue
		}
		at := chunks[source.current].At
		if len(decoded) > 0 && decoded[len(decoded)-1].At == at {
			decoded = decoded[:len(decoded)-1]
		}
		decoded = append(decoded, Chunk{at, body.Len()})
	}
	if body.Len() == 0 && !errors.Is(err, io.EOF) {
		return chunks, nil
	}
	m.Body, m.Encoding = body.String(), encoding
	m.Header.Del("Content-Encoding")
	return decoded, nil
}

// chunkReader never reads across the end of a chunk, so that what is decoded can be given its time.
type chunkReader struct {
	body            string
	chunks          []Chunk
	offset, current int
}

func (r *chunkReader) Read(p []byte) (int, error) {
	if r.offset == len(r.body) {
		return 0, io.EOF
	}
	for r.current < len(r.chunks)-1 && r.offset >= r.chunks[r.current].End {
		r.current++
	}
	end := len(r.body)
	if r.current < len(r.chunks)-1 {
		end = min(end, r.chunks[r.current].End)
	}
	n := copy(p, r.body[r.offset:end])
	r.offset += n
	return n, nil
}
