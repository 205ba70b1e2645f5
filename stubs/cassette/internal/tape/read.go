package tape

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tidwall/gjson"
	"gopkg.in/yaml.v3"

	"github.com/mcpconform/mcpconform/internal/textfile"
	"github.com/mcpconform/mcpconform/sim"
)

type cassetteFile struct {
	Version int `yaml:"version"`
	Own     *struct {
		Version  int      `yaml:"version"`
		Upstream string   `yaml:"upstream"`
		Servers  []Server `yaml:"servers"`
	} `yaml:"mcpconform"`
	Interactions yaml.Node `yaml:"interactions"`
	End          End       `yaml:"end"`
}

type interaction struct {
	Request struct {
		Method  string      `yaml:"method"`
		URL     string      `yaml:"url"`
		Headers http.Header `yaml:"headers"`
		Body    string      `yaml:"body"`
	} `yaml:"request"`
	Response struct {
		Code     *int        `yaml:"code"`
		Duration string      `yaml:"duration"`
		Headers  http.Header `yaml:"headers"`
		Body     string      `yaml:"body"`
	} `yaml:"response"`
	Own *extension `yaml:"mcpconform"`
}

type extension struct {
	Server           string        `yaml:"server"`
	Process          int           `yaml:"process"`
	Began            time.Duration `yaml:"began"`
	Took             time.Duration `yaml:"took"`
	Ending           sim.Ending    `yaml:"ending"`
	RequestEncoding  string        `yaml:"request_encoding"`
	ResponseEncoding string        `yaml:"response_encoding"`
	Chunks           []string      `yaml:"chunks"`
}

// Read reads a cassette or a HAR file.
func Read(path string) (*Tape, error) {
	text, err := textfile.Read(path, MaxFileBytes)
	if err != nil {
		return nil, err
	}
	return Decode(path, text)
}

// Decode reads the text of a cassette or a HAR file, which is UTF-8. The name is for errors.
func Decode(name string, text []byte) (*Tape, error) {
	isJSON := bytes.HasPrefix(bytes.TrimSpace(text), []byte("{"))
	switch {
	case isJSON && gjson.GetBytes(text, "log").Exists():
		return decodeHAR(name, text)
	case !bytes.Contains(text, []byte("interactions")):
		return nil, notRecording(name)
	}
	var file cassetteFile
	if err := yaml.Unmarshal(text, &file); err != nil {
		if _, mistyped := errors.AsType[*yaml.TypeError](err); mistyped {
			return nil, yamlError(name, "not a go-vcr cassette", err)
		}
		return nil, yamlError(name, "the file is cut off or is not valid YAML", err)
	}
	if err := file.check(name, 1+bytes.Count(bytes.TrimSpace(text), []byte("\n"))); err != nil {
		return nil, err
	}
	t := &Tape{}
	if file.Own != nil {
		t.Upstream, t.Servers, t.End, t.Timed = file.Own.Upstream, file.Own.Servers, file.End, true
	}
	var room budget
	var latest time.Duration
	for i, node := range file.Interactions.Content {
		var in interaction
		if err := node.Decode(&in); err != nil {
			return nil, yamlError(name, fmt.Sprintf("exchange %d", i+1), err)
		}
		e, err := in.entry(latest + time.Microsecond)
		if err == nil {
			err = room.spend(e)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: exchange %d: %w", name, node.Line, i+1, err)
		}
		e.Place = fmt.Sprint("line ", node.Line)
		t.Entries, t.Timed, latest = append(t.Entries, e), t.Timed && in.Own != nil, max(latest, e.Ended)
	}
	t.Sort()
	return t, nil
}

func notRecording(name string) error {
	return fmt.Errorf(`%s: not a recording, or cut off near its start: it has neither a cassette's "interactions" nor a HAR file's "log"`, name)
}

func (f *cassetteFile) check(name string, lines int) error {
	switch {
	case f.Interactions.IsZero():
		return notRecording(name)
	case f.Version == 0:
		return fmt.Errorf(`%s: not a go-vcr cassette: it has no "version"`, name)
	case f.Version != vcrVersion:
		return fmt.Errorf("%s: cassette version %d is not the one of go-vcr v4 (%d): record it again", name, f.Version, vcrVersion)
	case f.Own != nil && f.Own.Version > ownVersion:
		return fmt.Errorf("%s: format version %d is newer than this mcpconform reads (%d): upgrade it", name, f.Own.Version, ownVersion)
	case f.Own != nil && !slices.Contains([]End{Finished, Stopped, Interrupted, Extended}, f.End):
		return fmt.Errorf(`%s:%d: the file is cut off: its last line, such as "end: finished", is missing`, name, lines)
	case f.Interactions.Kind != yaml.SequenceNode && f.Interactions.Tag != "!!null":
		return fmt.Errorf(`%s:%d: not a go-vcr cassette: "interactions" is not a list`, name, f.Interactions.Line)
	case len(f.Interactions.Content) == 0:
		return fmt.Errorf("%s: the cassette is empty: it holds no exchanges", name)
	}
	return nil
}

var yamlLine = regexp.MustCompile(`line (\d+): (.*)`)

func yamlError(name, what string, err error) error {
	if found := yamlLine.FindStringSubmatch(err.Error()); found != nil {
		cause, _, _ := strings.Cut(found[2], " into ") // the rest names a Go type
		return fmt.Errorf("%s:%s: %s: %s", name, found[1], what, strings.Replace(cause, "cannot unmarshal", "unexpected", 1))
	}
	return fmt.Errorf("%s: %s: %w", name, what, err)
}

// entry takes began as the time of an interaction that has none of its own.
func (in *interaction) entry(began time.Duration) (*Entry, error) {
	if in.Request.Method == "" || in.Request.URL == "" || in.Response.Code == nil {
		return nil, errors.New("it lacks the request's method or url, or the response's code: is the file cut off?")
	}
	latency, err := parseLatency(in.Response.Duration)
	if err != nil {
		return nil, err
	}
	own := cmp.Or(in.Own, &extension{Began: began, Took: latency})
	e := &Entry{
		Server: own.Server, Process: own.Process, Method: in.Request.Method, URL: in.Request.URL, Status: *in.Response.Code,
		Request:  Message{Header: canonical(in.Request.Headers), Body: in.Request.Body, Encoding: own.RequestEncoding},
		Response: Message{Header: canonical(in.Response.Headers), Body: in.Response.Body, Encoding: own.ResponseEncoding},
		Began:    own.Began, Answered: own.Began + latency, Ended: own.Began + max(own.Took, latency), Ending: cmp.Or(own.Ending, sim.Complete),
	}
	if err := e.validate(); err != nil {
		return nil, err
	}
	if e.Chunks, err = parseChunks(own.Chunks, e.Began); err != nil {
		return nil, err
	}
	return e, e.Decompress()
}

// Decompress frees both bodies of their content encodings.
func (e *Entry) Decompress() (err error) {
	if _, err = e.Request.Decompress(nil); err != nil {
		return err
	}
	e.Chunks, err = e.Response.Decompress(e.Chunks)
	e.fitChunks()
	return err
}

func (e *Entry) validate() error {
	if _, err := url.Parse(e.URL); err != nil {
		return fmt.Errorf("its url is not one: %w", errors.Unwrap(err)) // the URL itself may hold a key
	}
	unanswered := e.Status == 0 && (e.Ending != sim.Complete || e.Process != 0)
	switch {
	case !slices.Contains([]sim.Ending{sim.Complete, sim.Reset, sim.Abandoned, sim.Open}, e.Ending):
		return fmt.Errorf("ending %q is not complete, reset, abandoned or open", e.Ending)
	case !unanswered && (e.Status < 100 || e.Status > 999):
		return fmt.Errorf("code %d is not an HTTP status: is the file cut off?", e.Status)
	case e.Began < 0 || e.Ended < e.Began:
		return errors.New("its times are out of range")
	}
	return nil
}

// parseLatency reads a duration, or the nanoseconds that go-vcr once wrote.
func parseLatency(text string) (time.Duration, error) {
	if _, err := strconv.Atoi(text); err == nil || text == "" {
		text = "0" + text + "ns"
	}
	latency, err := time.ParseDuration(text)
	if err != nil || latency < 0 {
		return 0, fmt.Errorf("duration %q is not a length of time, such as 12ms", text)
	}
	return latency, nil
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

func canonical(header http.Header) http.Header {
	out := make(http.Header, len(header))
	for name, values := range header {
		name = http.CanonicalHeaderKey(name)
		out[name] = append(out[name], values...)
	}
	return out
}

// budget holds a file to its limits as it is read, since aliases and compression can make much of little.
type budget struct{ entries, bytes int }

var (
	errTooMany  = fmt.Errorf("the recording passes the limit of %d exchanges", MaxEntries)
	errTooLarge = fmt.Errorf("the recording passes the limit of %d MiB", MaxFileBytes>>20)
)

func (b *budget) spend(e *Entry) error {
	b.entries++
	b.bytes += len(e.URL) + e.Request.size() + e.Response.size()
	switch {
	case max(len(e.Request.Body), len(e.Response.Body)) > MaxBodyBytes:
		return ErrBodyTooLarge
	case b.entries > MaxEntries:
		return errTooMany
	case b.bytes > MaxFileBytes:
		return errTooLarge
	}
	return nil
}
