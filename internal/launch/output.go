package launch

import (
	"bytes"
	"cmp"
	"encoding/json"
	"regexp"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mcpconform/mcpconform/internal/sse"
)

// ReadOutput reads an agent's stdout. If its last line is a JSON object with "stop", that is the result,
// and the answer is its "text". Otherwise all of it is the answer.
func ReadOutput(stdout []byte) (result json.RawMessage, answer string) {
	stdout = trimOutput(stdout)
	last := bytes.TrimSpace(stdout[bytes.LastIndexByte(stdout, '\n')+1:])
	if isObject(last) && gjson.GetBytes(last, "stop").Exists() {
		return bytes.Clone(last), gjson.GetBytes(last, "text").String()
	}
	return nil, strings.ToValidUTF8(string(stdout), "\uFFFD")
}

// IsRefusal reports whether a line is a JSON object with only "error", by which an agent refuses its run input.
func IsRefusal(line []byte) bool {
	members := gjson.ParseBytes(line).Map()
	return len(members) == 1 && members["error"].Exists() && isObject(line)
}

// read reads the whole output of a turn.
func (s *Spec) read(output []byte) *Result {
	r := &Result{}
	if s.file != nil && len(s.file.Output) > 0 {
		r.JSON, r.Answer = readByRules(s.file.Output, output)
	} else {
		r.JSON, r.Answer = ReadOutput(output)
	}
	return r
}

// readBody reads the answer to a request. An event stream is read as JSON lines, in which "event" is each event's name
// and "data" is its data, if that is no object.
func (s *Spec) readBody(contentType string, body []byte) *Result {
	var compact bytes.Buffer
	if json.Compact(&compact, trimOutput(body)) == nil {
		return s.read(compact.Bytes())
	}
	if !strings.Contains(contentType, "text/event-stream") {
		return s.read(body)
	}
	var lines, text []byte
	for _, event := range sse.Parse(append(body, "\n\n"...)) {
		if event.Data == "[DONE]" && len(s.file.Output) == 0 {
			continue
		}
		line := bytes.TrimSpace([]byte(gjson.Get(event.Data, "@ugly").Raw))
		if !isObject(bytes.TrimSpace([]byte(event.Data))) {
			line, _ = json.Marshal(fields{"data": event.Data}) // a string cannot fail
			text = append(text, event.Data...)
		}
		if !gjson.GetBytes(line, "event").Exists() {
			line, _ = sjson.SetBytes(line, "event", cmp.Or(event.Name, "message"))
		}
		lines = append(append(lines, line...), '\n')
	}
	result := s.read(lines)
	if len(s.file.Output) == 0 && result.JSON == nil && len(text) > 0 {
		result.Answer = strings.ToValidUTF8(string(text), "\uFFFD")
	}
	return result
}

func (a account) result() *Result {
	text, _ := json.Marshal(a) // strings alone cannot fail
	return &Result{JSON: text, Answer: a.Text}
}

func failed(why, text string) *Result { return account{Stop: "error", Text: text, Error: why}.result() }

func cancelled(text string) *Result {
	result := account{Stop: "cancelled", Text: text}.result()
	result.Implied = true
	return result
}

func trimOutput(stdout []byte) []byte {
	return bytes.TrimSpace(bytes.TrimPrefix(stdout, []byte("\uFEFF")))
}

func isObject(data []byte) bool { return bytes.HasPrefix(data, []byte("{")) && json.Valid(data) }

// outputRule takes parts of the result from the events or the text that it matches.
type outputRule struct {
	// When gives the values that a JSON event must have, by dotted path.
	When map[string]string `yaml:"when"`
	// Match is a regular expression over plain output, in place of `when`.
	Match string `yaml:"match"`
	// Text is the path to the answer in the event, or with `match` the name of a group.
	Text string `yaml:"text"`
	// Error is the same for an error message.
	Error string `yaml:"error"`
	// JoinBy is a path into the event. The texts of events in a row that have the same value there are one answer.
	JoinBy string `yaml:"joinBy"`
	// Stop is the ending that a match stands for.
	Stop string `yaml:"stop" oneof:"end_turn max_steps max_tokens refusal error"`

	pattern *regexp.Regexp
}

// account is the result that output rules put together.
type account struct {
	Stop  string `json:"stop"`
	Text  string `json:"text"`
	Error string `json:"error,omitempty"`

	// message is the value at JoinBy of the event that last gave text.
	message string
}

// readByRules applies every rule to every event in turn, then the rules for plain text. The last match wins.
func readByRules(rules []outputRule, stdout []byte) (result json.RawMessage, answer string) {
	stdout = trimOutput(stdout)
	var a account
	for _, event := range events(stdout) {
		for _, rule := range rules {
			if rule.pattern == nil && rule.matches(event) {
				a.take(rule, func(path string) string { return event.Get(path).String() })
			}
		}
	}
	for _, rule := range rules {
		if rule.pattern == nil {
			continue
		}
		for _, groups := range rule.pattern.FindAllSubmatch(stdout, -1) {
			a.take(rule, func(name string) string { return string(groups[rule.pattern.SubexpIndex(name)]) })
		}
	}
	if a.Stop != "" {
		result = a.result().JSON
	}
	return result, strings.ToValidUTF8(a.Text, "\uFFFD")
}

func (r outputRule) matches(event gjson.Result) bool {
	for path, want := range r.When {
		if event.Get(path).String() != want {
			return false
		}
	}
	return true
}

func (a *account) take(rule outputRule, read func(string) string) {
	if rule.Stop != "" {
		a.Stop, a.Error = rule.Stop, ""
	}
	if rule.Text != "" {
		if text := read(rule.Text); text != "" {
			a.addText(rule, text, read)
		}
	}
	if rule.Error != "" {
		a.Error = read(rule.Error)
	}
}

func (a *account) addText(rule outputRule, text string, read func(string) string) {
	var message string
	if rule.JoinBy != "" && rule.pattern == nil {
		message = read(rule.JoinBy)
	}
	if message == "" || message != a.message {
		a.Text = ""
	}
	a.Text, a.message = a.Text+text, message
}

// events reads stdout as one JSON object, an array of them, or JSON lines among other lines.
func events(stdout []byte) []gjson.Result {
	if json.Valid(stdout) {
		return gjson.ParseBytes(stdout).Array()
	}
	var all []gjson.Result
	for line := range bytes.Lines(stdout) {
		if line = bytes.TrimSpace(line); isObject(line) {
			all = append(all, gjson.ParseBytes(line))
		}
	}
	return all
}
