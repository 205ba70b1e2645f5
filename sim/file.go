package sim

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"

	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/stubfault"
	"github.com/mcpconform/mcpconform/internal/textfile"
)

const transcriptVersion = 2

type transcriptFile struct {
	Version int `json:"version"`
	*Transcript
}

// Encode returns the transcript as the content of a file: JSON with a version. A long request that is much like an
// earlier one is written as {"like": N, "head": H, "middle": "...", "tail": T}: the first H and last T bytes of the
// request of exchange N, with the middle between them.
func (t *Transcript) Encode() ([]byte, error) {
	var bodies payload.Sharer
	var long payload.Aside
	t = &Transcript{Header: t.Header, Exchanges: append([]*Exchange{}, t.Exchanges...)}
	for i, x := range t.Exchanges {
		own := *x
		own.Request.Body = Body(long.Take(bodies.Share(x.Request.Body.Bytes(), x.N)))
		own.Response.Chunks = slices.Clone(own.Response.Chunks)
		for n, chunk := range own.Response.Chunks {
			own.Response.Chunks[n].Data = Body(long.Take(payload.Body(chunk.Data)))
		}
		t.Exchanges[i] = &own
	}
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", " ")
	if err := encoder.Encode(transcriptFile{transcriptVersion, t}); err != nil {
		return nil, err
	}
	return long.PutBack(out.Bytes()), nil
}

// DecodeTranscript reads what [Transcript.Encode] wrote. The name is for errors.
func DecodeTranscript(name string, data []byte) (*Transcript, error) {
	file := transcriptFile{Transcript: &Transcript{}}
	if err := json.Unmarshal(data, &file); err != nil {
		return nil, fmt.Errorf("%s:%d: not a whole transcript: %w", name, textfile.JSONLine(data, err), err)
	}
	switch {
	case file.Version > transcriptVersion:
		return nil, fmt.Errorf("%s: transcript version %d is newer than this mcpconform reads (%d): upgrade mcpconform", name, file.Version, transcriptVersion)
	case file.Version < 1 || file.Exchanges == nil:
		return nil, fmt.Errorf(`%s: not a transcript: it lacks "version" or "exchanges"`, name)
	}
	for i, turn := range file.Turns {
		if turn == nil || slices.Contains(turn.Questions, nil) {
			return nil, fmt.Errorf("%s: turn %d, or one of its questions, is missing", name, i+1)
		}
	}
	total := int64(0)
	for i, x := range file.Exchanges {
		if x == nil || x.N != i+1 || x.Parent < 0 || x.Parent >= x.N {
			return nil, fmt.Errorf("%s: exchange %d is missing or misnumbered", name, i+1)
		}
		if err := linkBody(x, file.Exchanges[:i]); err != nil {
			return nil, fmt.Errorf("%s: exchange %d: %w", name, x.N, err)
		}
		if total += int64(x.Request.Body.Len()); total > payload.MaxTotalBytes {
			return nil, fmt.Errorf("%s: it holds %w", name, payload.ErrTooMuch)
		}
	}
	if file.Version == 1 {
		endSessionsAtCuts(file.Exchanges)
	}
	return file.Transcript, nil
}

// linkBody joins a request that is like an earlier one to that one.
func linkBody(x *Exchange, earlier []*Exchange) error {
	for _, chunk := range x.Response.Chunks {
		if _, isLike := payload.Body(chunk.Data).Like(); isLike {
			return errors.New(`only a request can be "like" another`)
		}
	}
	body := payload.Body(x.Request.Body)
	switch like, isLike := body.Like(); {
	case !isLike:
		return nil
	case like < 1 || like > len(earlier):
		return fmt.Errorf("its request is like that of exchange %d, which does not come before it", like)
	default:
		return body.Link(payload.Body(earlier[like-1].Request.Body))
	}
}

// endSessionsAtCuts gives the effect that a name in a version 1 transcript does not tell:
// to cut the stream that carries a session's answers ends the session.
func endSessionsAtCuts(exchanges []*Exchange) {
	for _, x := range exchanges {
		if x.Parent > 0 {
			if fault := &exchanges[x.Parent-1].Note.Fault; fault.Effect == stubfault.AnswerLost {
				fault.Effect = stubfault.SessionOver
			}
		}
	}
}
