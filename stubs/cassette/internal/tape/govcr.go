package tape

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	vcr "gopkg.in/dnaeon/go-vcr.v4/pkg/cassette"
	"gopkg.in/yaml.v3"

	"github.com/mcpconform/mcpconform/sim"
)

// cassetteHead is all of a cassette but its interactions.
type cassetteHead struct {
	Version int      `yaml:"version"`
	Own     *ownHead `yaml:"mcpconform"`
	End     End      `yaml:"end,omitempty"`
}

type ownHead struct {
	Version  int      `yaml:"version"`
	Upstream string   `yaml:"upstream,omitempty"`
	Servers  []Server `yaml:"servers,omitempty"`
}

type interaction struct {
	vcr.Interaction `yaml:",inline"`
	Own             *extension `yaml:"mcpconform"`
}

type extension struct {
	Server           string        `yaml:"server,omitempty"`
	Process          int           `yaml:"process,omitempty"`
	Spare            bool          `yaml:"spare,omitempty"`
	Began            time.Duration `yaml:"began"`
	Took             time.Duration `yaml:"took,omitempty"`
	Ending           sim.Ending    `yaml:"ending,omitempty"`
	RequestEncoding  string        `yaml:"request_encoding,omitempty"`
	ResponseEncoding string        `yaml:"response_encoding,omitempty"`
	RequestOmitted   bool          `yaml:"request_omitted,omitempty"`
	ResponseOmitted  bool          `yaml:"response_omitted,omitempty"`
	Chunks           []string      `yaml:"chunks,omitempty,flow"`
}

func (h *cassetteHead) check(name string, lines int) error {
	switch {
	case h.Version > vcr.CassetteFormatVersion:
		return fmt.Errorf("%s: cassette version %d is newer than this mcpconform reads (%d): upgrade mcpconform", name, h.Version, vcr.CassetteFormatVersion)
	case h.Own != nil && h.Own.Version > ownVersion:
		return fmt.Errorf("%s: format version %d is newer than this mcpconform reads (%d): upgrade mcpconform", name, h.Own.Version, ownVersion)
	case h.Own != nil && !slices.Contains([]End{Finished, Stopped, Interrupted, Extended}, h.End):
		return fmt.Errorf(`%s:%d: the file is cut off: its last line, such as "end: finished", is missing`, name, lines)
	}
	return nil
}

// modernize gives a unit to a duration that is empty or in nanoseconds, as earlier releases of go-vcr wrote it.
func modernize(item *yaml.Node) *yaml.Node {
	if duration := valueOf(valueOf(item, "response"), "duration"); duration != nil {
		if _, err := strconv.ParseUint("0"+duration.Value, 10, 63); err == nil {
			duration.SetString("0" + duration.Value + "ns")
		}
	}
	return item
}

// entry takes began as the time of an interaction that has none of its own.
func (in *interaction) entry(began time.Duration) (*Entry, error) {
	if in.Request.Method == "" || in.Request.URL == "" {
		return nil, errors.New("it lacks the request's method or url: is the file cut off?")
	}
	latency := in.Response.Duration
	own := cmp.Or(in.Own, &extension{Began: began, Took: latency})
	e := &Entry{
		Server: own.Server, Process: own.Process, Spare: own.Spare, Method: in.Request.Method, URL: in.Request.URL, Status: in.Response.Code,
		Request:  Message{Header: canonical(in.Request.Headers), Body: in.Request.Body, Encoding: own.RequestEncoding, Omitted: own.RequestOmitted},
		Response: Message{Header: canonical(in.Response.Headers), Body: in.Response.Body, Encoding: own.ResponseEncoding, Omitted: own.ResponseOmitted},
		Began:    own.Began, Answered: own.Began + latency, Ended: own.Began + max(own.Took, latency), Ending: cmp.Or(own.Ending, sim.Complete),
	}
	var err error
	if e.Chunks, err = parseChunks(own.Chunks, e.Began); err != nil {
		return nil, err
	}
	return e, cmp.Or(e.validate(), e.Decompress())
}

func parseChunks(list []string, began time.Duration) ([]Chunk, error) {
	var chunks []Chunk
	last := Chunk{At: began}
	for _, text := range list {
		sizeText, afterText, _ := strings.Cut(text, "@")
		size, sizeErr := strconv.Atoi(sizeText)
		after, afterErr := time.ParseDuration(afterText)
		if sizeErr != nil || afterErr != nil || size < 0 || size > MaxFileBytes {
			return nil, fmt.Errorf("chunk %q is not a size and a time, such as 120@35ms", text)
		}
		last = Chunk{At: max(last.At, began+after), End: last.End + size}
		chunks = append(chunks, last)
	}
	return chunks, nil
}

// FromGoVCR returns an interaction of go-vcr's recorder as an entry, which shares nothing changeable with it.
func FromGoVCR(in *vcr.Interaction) (*Entry, error) { return (&interaction{Interaction: *in}).entry(0) }

// GoVCR returns the entry as go-vcr keeps it.
func (e *Entry) GoVCR() vcr.Interaction { return e.interaction(0).Interaction }
