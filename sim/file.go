package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
)

// TranscriptVersion is the version of the transcript's file format.
const TranscriptVersion = 1

type transcriptFile struct {
	Version int `json:"version"`
	*Transcript
}

// Encode returns the transcript as the content of a file: JSON with a version. A long request that is much like an
// earlier one is written as {"like": N, "head": H, "middle": "...", "tail": T}: the first H and last T bytes of the
// request of exchange N, with the middle between them.
func (t *Transcript) Encode() ([]byte, error) {
	var bodies sharer
	t = &Transcript{Header: t.Header, Exchanges: append([]*Exchange{}, t.Exchanges...)}
	for i, x := range t.Exchanges {
		own := *x
		own.Request.Body = bodies.share(x.Request.Body.Bytes(), x.N)
		t.Exchanges[i] = &own
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	err := encoder.Encode(transcriptFile{TranscriptVersion, t})
	return out.Bytes(), err
}

// DecodeTranscript reads what [Transcript.Encode] wrote. The name is for errors.
func DecodeTranscript(name string, data []byte) (*Transcript, error) {
	file := transcriptFile{Transcript: &Transcript{}}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("%s:%d: not a whole transcript: %w", name, errorLine(data, err), err)
	}
	switch {
	case file.Version > TranscriptVersion:
		return nil, fmt.Errorf("%s: transcript version %d is newer than this mcpconform reads (%d): upgrade it", name, file.Version, TranscriptVersion)
	case file.Version < 1 || file.Exchanges == nil:
		return nil, fmt.Errorf(`%s: not a transcript: it lacks "version" or "exchanges"`, name)
	}
	total := int64(0)
	for i, x := range file.Exchanges {
		if x == nil || x.N != i+1 || x.Parent < 0 || x.Parent >= x.N {
			return nil, fmt.Errorf("%s: exchange %d is missing or misnumbered", name, i+1)
		}
		if err := linkBody(x, file.Exchanges[:i]); err != nil {
			return nil, fmt.Errorf("%s: exchange %d: %w", name, x.N, err)
		}
		if total += int64(x.Request.Body.Len()); total > maxSentBytes {
			return nil, fmt.Errorf("%s: it holds %w", name, errSentTooMuch)
		}
	}
	return file.Transcript, nil
}

// linkBody joins a request that is like an earlier one to that one.
func linkBody(x *Exchange, earlier []*Exchange) error {
	if slices.ContainsFunc(x.Response.Chunks, func(c Chunk) bool { return c.Data.shares != nil }) {
		return errors.New(`only a request can be "like" another`)
	}
	s := x.Request.Body.shares
	if s == nil {
		return nil
	}
	if s.like < 1 || s.like > len(earlier) {
		return fmt.Errorf("its request is like that of exchange %d, which does not come before it", s.like)
	}
	s.base = earlier[s.like-1].Request.Body
	if s.head < 0 || s.tail < 0 || s.head > s.base.Len()-s.tail {
		return fmt.Errorf("its request shares more with that of exchange %d than that has", s.like)
	}
	if s.like = 0; x.Request.Body.Len() > MaxRequestBytes {
		return errTooLarge
	}
	return nil
}

func errorLine(data []byte, err error) int {
	offset := int64(len(data))
	var syntax *json.SyntaxError
	var mistyped *json.UnmarshalTypeError
	switch {
	case errors.As(err, &syntax) && !errors.Is(err, io.ErrUnexpectedEOF):
		offset = syntax.Offset
	case errors.As(err, &mistyped):
		offset = mistyped.Offset
	}
	return 1 + bytes.Count(data[:min(offset, int64(len(data)))], []byte("\n"))
}
