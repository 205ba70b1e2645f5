package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
)

// TranscriptVersion is the version of the transcript's file format.
const TranscriptVersion = 1

type transcriptFile struct {
	Version int `json:"version"`
	*Transcript
}

// Encode returns the transcript as the content of a file: JSON with a version.
func (t *Transcript) Encode() ([]byte, error) {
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
	for i, x := range file.Exchanges {
		if x == nil || x.N != i+1 || x.Parent < 0 || x.Parent >= x.N {
			return nil, fmt.Errorf("%s: exchange %d is missing or misnumbered", name, i+1)
		}
	}
	return file.Transcript, nil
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
