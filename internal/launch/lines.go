package launch

import (
	"encoding/json"

	"github.com/tidwall/gjson"
)

// lines drives an adapter by JSON lines on its stdin and stdout.
type lines struct {
	session *Session
	// open counts the prompts that have no result yet.
	open int
}

func openLines(s *Session) (way, error) {
	p, err := s.prepare(place{})
	if err != nil {
		return nil, err
	}
	l := &lines{session: s, open: 1}
	if err := s.spawn(p, l.read, l.exited); err != nil {
		return nil, err
	}
	s.child.stdin.push(p.stdin)
	return l, nil
}

func (l *lines) prompt(_, text string) {
	l.open++
	l.session.child.send(fields{"prompt": text})
}

func (l *lines) cancel(string) { l.session.child.send(fields{"cancel": true}) }

func (l *lines) answer(id string, allow bool) {
	verb := "deny"
	if allow {
		verb = "allow"
	}
	l.session.child.send(fields{verb: id})
}

func (l *lines) end() { l.session.child.stdin.close() }

func (l *lines) read(line []byte) (taken bool) {
	if !isObject(line) {
		return false
	}
	switch members := gjson.ParseBytes(line).Map(); {
	case members["stop"].Exists():
		l.open = max(0, l.open-1)
		l.session.emit(Event{Result: &Result{JSON: line, Answer: members["text"].String()}})
		return true
	case members["ask"].Exists():
		question := &Question{ID: members["ask"].String(), Tool: members["tool"].String()}
		if args := members["args"]; args.Exists() {
			question.Args = json.RawMessage(args.Raw)
		}
		l.session.emit(Event{Question: question})
		return true
	case IsRefusal(line):
		// The line is reported with the rest of its output, once it has exited.
		l.session.ending = true
		l.end()
	}
	return false
}

func (l *lines) exited(c *child) {
	if _, rest := ReadOutput(c.output); l.open > 0 && rest != "" {
		l.session.emit(Event{Result: &Result{Answer: rest}})
	}
	l.session.exited(c.exit)
}
