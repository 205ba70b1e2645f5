package report

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/safetext"
	"github.com/mcpconform/mcpconform/internal/textfile"
)

// maxFileBytes is the most bytes that [Load] reads.
const maxFileBytes = 128 << 20

// maxResults bounds the memory of [Load], since a result takes far more of it than its shortest JSON does.
const maxResults = 500_000

var (
	statuses = []Status{Pass, Fail, Skip, Inconclusive, XFail, XPass, Error}
	levels   = []Level{Must, Should, Note}
)

// WriteJSON writes the report in the format that [Load] reads. Results and findings are lists even when empty.
func (r *Report) WriteJSON(w io.Writer) error {
	whole := *r
	whole.Version, whole.Results = Version, append([]Result{}, r.Results...)
	for i, res := range whole.Results {
		if res.Findings == nil {
			whole.Results[i].Findings = []Finding{}
		}
	}
	var doc bytes.Buffer
	encoder := json.NewEncoder(&doc)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	if err := encoder.Encode(whole); err != nil {
		return err
	}
	_, err := w.Write(safetext.JSON(doc.Bytes()))
	return err
}

// Load reads a JSON report, in UTF-8 or UTF-16. It ignores fields that it does not know.
func Load(path string) (*Report, error) {
	data, err := textfile.Read(path, maxFileBytes)
	if err != nil {
		return nil, err
	}
	if bytes.TrimSpace(data)[0] != '{' {
		return nil, fmt.Errorf("%s: this is not a JSON report, which --json writes and which starts with {", path)
	}
	if gjson.GetBytes(data, "results.#").Int() > maxResults {
		return nil, fmt.Errorf("%s: the report passes the limit of %d results", path, maxResults)
	}
	var r Report
	// A value of the wrong type leaves the rest decoded, and a foreign or newer file is the better explanation.
	err = json.Unmarshal(data, &r)
	wrongType, _ := errors.AsType[*json.UnmarshalTypeError](err)
	switch syntax, broken := errors.AsType[*json.SyntaxError](err); {
	case broken && syntax.Error() == "unexpected end of JSON input":
		return nil, fmt.Errorf("%s:%d: the report is cut off", path, textfile.JSONLine(data, err))
	case broken:
		return nil, fmt.Errorf("%s:%d: bad JSON: %w", path, textfile.JSONLine(data, err), err)
	case r.Version > Version:
		return nil, fmt.Errorf("%s: the report has version %d, and this mcpconform reads up to %d; install a newer one", path, r.Version, Version)
	case r.Version < 1 || r.Results == nil:
		return nil, fmt.Errorf(`%s: this is not a report of mcpconform: it lacks the number "version" or the list "results"`, path)
	case wrongType != nil:
		return nil, fmt.Errorf("%s:%d: %s cannot be a JSON %s", path, textfile.JSONLine(data, err), wrongType.Field, wrongType.Value)
	case err != nil:
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	if err := r.validate(); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return &r, nil
}

func (r *Report) validate() error {
	if s := r.Shard; s != (Shard{}) && (s.Index < 1 || s.Index > s.Count) {
		return fmt.Errorf("there is no shard %s", s)
	}
	for i, res := range r.Results {
		if res.Scenario == "" {
			return fmt.Errorf("results[%d] names no scenario", i)
		}
		if !slices.Contains(statuses, res.Status) {
			return fmt.Errorf("results[%d] has the status %q; want one of %v", i, oneLine(string(res.Status)), statuses)
		}
		for j, f := range res.Findings {
			if !slices.Contains(levels, f.Level) {
				return fmt.Errorf("results[%d].findings[%d] has the level %q; want one of %v", i, j, oneLine(string(f.Level)), levels)
			}
		}
	}
	return nil
}
