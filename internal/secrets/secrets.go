// Package secrets says what a secret is, for every file that the kit writes and all that it prints.
//
//	r := secrets.New()
//	r.Environment(os.Environ())
//	fmt.Println(r.Text("postgres://app:hunter2@db")) // postgres://app:[redacted-1]@db
//
// A secret is known by its place (a header, a parameter, a field, a flag or a variable with a telling name) or by its shape.
// From then on it is removed everywhere and in every spelling, unless it is short or [Ordinary].
// Each value has a placeholder of its own: its variable's name, a count, or with [Redactor.Stable] a short tag.
package secrets

import (
	"encoding/json"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
)

// Redactor remembers the secrets that it has seen. It is safe for concurrent use.
type Redactor struct {
	// Spare, if set, says which values are no secrets, whatever their place. It is asked once for each.
	Spare func(value string) bool
	// Stable gives a long random key the same placeholder in every run, in whatever order the keys come.
	Stable bool

	mu       sync.Mutex
	patterns []*regexp.Regexp
	// byText has the secrets by each of their spellings.
	byText map[string]*secret
	index  index
	// values are those that are removed everywhere.
	values []string
	// numbered is the highest number of a placeholder.
	numbered int
	// named has the variables and tags after which a placeholder is named.
	named map[string]bool
	// placed says that some secret is removed only where its place gives it away.
	placed bool
}

type secret struct {
	value, mark string
	// serial is its place in values, from 1.
	serial int
	spared bool
	// issued says that a login gave it out.
	issued bool
}

// New returns a redactor that knows no secret yet.
func New() *Redactor { return &Redactor{byText: map[string]*secret{}, named: map[string]bool{}} }

// Pattern makes a secret of what a regular expression matches: with a group, of the first group.
func (r *Redactor) Pattern(pattern string) error {
	compiled, err := regexp.Compile(pattern)
	if err != nil {
		return fmt.Errorf("pattern to redact: %w", err)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.patterns = append(r.patterns, compiled)
	return nil
}

// Add makes secrets of values, even of ordinary ones.
func (r *Redactor) Add(values ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, value := range values {
		s := r.secret(value)
		s.spared = false
		r.spread(s)
	}
}

// AddIssued is [Redactor.Add] for the secrets of a login. These keep their own placeholders in headers too,
// so that a reader can tell which token a request had.
func (r *Redactor) AddIssued(values ...string) {
	r.Add(values...)
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, value := range values {
		r.byText[value].issued = r.byText[value].serial > 0
	}
}

// Replace gives a value, as it is spelled and in base64, a placeholder of the caller's.
func (r *Redactor) Replace(value, placeholder string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if len(value) >= least && value != placeholder {
		r.values = append(r.values, value)
		r.byText[value] = &secret{value: value, mark: placeholder, serial: len(r.values)}
		r.index.add(spelling{text: value, secret: r.byText[value]})
		for _, encoded := range inBase64(r.byText[value]) {
			r.index.add(encoded)
		}
	}
}

// Values returns the secrets that are removed everywhere, in the order in which they were learnt.
func (r *Redactor) Values() []string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clip(r.values)
}

func (r *Redactor) secret(value string) *secret {
	if r.byText[value] == nil {
		value = strings.Clone(value) // or it would keep a whole body in memory
		r.byText[value] = &secret{value: value, spared: r.Spare != nil && r.Spare(value)}
	}
	return r.byText[value]
}

// spread has a secret removed everywhere.
func (r *Redactor) spread(s *secret) {
	if s.serial > 0 || s.spared || len(s.value) < least || HasMark(s.value) {
		return
	}
	r.values = append(r.values, s.value)
	s.serial = len(r.values)
	seen := map[string]bool{}
	for _, one := range spell(s) {
		if !seen[one.text] {
			seen[one.text] = true
			r.index.add(one)
		}
		if r.byText[one.text] == nil {
			r.byText[one.text] = s
		}
	}
}

// learn notes a value that its place gave away.
func (r *Redactor) learn(value string) *secret {
	s := r.secret(value)
	if s.serial == 0 && !Ordinary(s.value) {
		r.spread(s)
	}
	r.placed = r.placed || s.serial == 0 && !s.spared
	return s
}

// Learn notes the secrets that a text gives away, so that they are removed from other texts too.
func (r *Redactor) Learn(text string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	r.learnText(text)
}

// Reserve keeps the placeholders in texts from being given to other secrets.
func (r *Redactor) Reserve(texts ...string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for _, text := range texts {
		r.reserve(text)
	}
}

func (r *Redactor) reserve(text string) {
	for _, mark := range Marks.FindAllString(text, -1) {
		r.numbered = max(r.numbered, markNumber(mark))
	}
}

func (r *Redactor) learnText(text string) (spans []span) {
	r.reserve(text)
	for _, s := range find(text) {
		found := text[s.start:s.end]
		if s.secret = r.byText[found]; s.secret == nil {
			s.secret = r.learn(unspell(found))
			// Whoever wrote it may not have meant the backslash or the percent sign as an escape.
			if s.secret.serial > 0 && len(found) >= least && r.byText[found] == nil {
				found = strings.Clone(found)
				r.index.add(spelling{text: found, secret: s.secret})
				r.byText[found] = s.secret
			}
		}
		if !s.secret.spared {
			spans = append(spans, s)
		}
	}
	for _, pattern := range r.patterns {
		for _, found := range pattern.FindAllStringSubmatchIndex(text, -1) {
			if len(found) > 2 {
				found = found[2:]
			}
			if found[1] > found[0] && !insideMark(text, found[0], found[1]) {
				spans = append(spans, span{start: found[0], end: found[1], secret: r.secret(text[found[0]:found[1]])})
			}
		}
	}
	return spans
}

func insideMark(text string, start, end int) bool {
	const longest = 80
	from := max(0, start-longest)
	return slices.ContainsFunc(Marks.FindAllStringIndex(text[from:min(len(text), end+longest)], -1), func(mark []int) bool {
		return from+mark[0] <= start && end <= from+mark[1]
	})
}

// spans returns the places of a text's secrets, in order and with their placeholders.
func (r *Redactor) spans(text string) []span {
	found := r.learnText(text)
	return r.marked(append(found, r.index.find(text, 0)...))
}

func (r *Redactor) marked(spans []span) []span {
	spans = merge(spans)
	for i, s := range spans {
		if s.with == "" {
			spans[i].with = r.mark(s.secret)
		}
	}
	return spans
}

func (r *Redactor) mark(s *secret) string {
	if s.mark == "" && r.Stable && unguessable(s.value) {
		if tag := tagOf(s.value); !r.named[tag] {
			s.mark, r.named[tag] = markFor(tag), true
		}
	}
	if s.mark == "" {
		r.numbered++
		s.mark = markFor(strconv.Itoa(r.numbered))
	}
	return s.mark
}

// Text returns a text without its secrets.
func (r *Redactor) Text(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	return replace(text, r.spans(text), nil)
}

// Fields removes the secrets from every exported string and raw JSON message that a pointer leads to.
func (r *Redactor) Fields(pointer any) {
	rewrite(reflect.ValueOf(pointer), func(text string) string { r.Learn(text); return text })
	rewrite(reflect.ValueOf(pointer), r.Text)
}

func rewrite(v reflect.Value, change func(string) string) {
	switch {
	case v.Kind() == reflect.Pointer && !v.IsNil():
		rewrite(v.Elem(), change)
	case !v.CanSet():
	case v.Kind() == reflect.String:
		v.SetString(change(v.String()))
	case v.Type() == reflect.TypeFor[json.RawMessage]() && v.Len() > 0:
		v.SetBytes([]byte(change(string(v.Bytes()))))
	case v.Kind() == reflect.Slice:
		for i := range v.Len() {
			rewrite(v.Index(i), change)
		}
	case v.Kind() == reflect.Struct:
		for i := range v.NumField() {
			rewrite(v.Field(i), change)
		}
	}
}

// Given returns a text without the secrets that were learnt elsewhere, and finds no new ones.
// It is for an agent's answer, which may well be about passwords.
func (r *Redactor) Given(text string) string {
	r.mu.Lock()
	defer r.mu.Unlock()
	spans := r.index.find(text, 0)
	if r.placed {
		for _, s := range find(text) {
			if s.secret = r.byText[text[s.start:s.end]]; s.secret != nil && !s.secret.spared {
				spans = append(spans, s)
			}
		}
	}
	return replace(text, r.marked(spans), nil)
}

// Holds reports whether a text or an event stream shows a secret other than the first count of [Redactor.Values].
func (r *Redactor) Holds(text string, count int) bool {
	text = readable(text)
	r.mu.Lock()
	defer r.mu.Unlock()
	return len(r.index.find(text, count)) > 0 || slices.ContainsFunc(streamed(text), func(d *deltas) bool {
		return len(r.index.find(d.text.String(), count)) > 0
	})
}
