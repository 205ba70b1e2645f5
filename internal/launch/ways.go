package launch

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Need is something that a conversation asks of the way in which the agent is driven.
type Need string

// The needs. The first four are features too, which an agent declares.
const (
	Turns    Need = "turns"
	Cancel   Need = "cancel"
	Approval Need = "approval"
	Resume   Need = "resume"
	// Early is a prompt that comes while a turn of the same user is open.
	Early Need = "early"
	// Users is a second user of the same process.
	Users Need = "users"
)

// wayName is one of the four ways to drive an agent, as a message calls it.
type wayName string

const (
	byLines    wayName = "lines on stdio"
	byACP      wayName = "ACP"
	byCommands wayName = "a command for each prompt"
	byHTTP     wayName = "HTTP"
)

// lacks is what each way does not support.
var lacks = map[wayName][]Need{
	byLines:    {Users},
	byACP:      {Early},
	byCommands: {Approval, Early, Users},
	byHTTP:     {Approval, Early},
}

var needNames = map[Need]string{
	Approval: "the approval of calls", Early: "a prompt in the middle of a turn", Users: "a second user",
}

// way returns how the agent is driven through a conversation, or else through one prompt.
func (s *Spec) way(conversation bool) wayName {
	switch f := s.file; {
	case s.acp, conversation && f != nil && f.ACP != nil:
		return byACP
	case f != nil && f.HTTP != nil:
		return byHTTP
	case !conversation, f != nil && f.Resume != nil:
		return byCommands
	}
	return byLines
}

// open starts the agent in the way that suits the job.
func (s *Session) open() (way, error) {
	if s.job.loop != nil {
		return s.job.loop.open(s)
	}
	switch s.spec.way(len(s.job.Needs) > 0) {
	case byACP:
		return openACP(s)
	case byHTTP:
		return openService(s)
	case byCommands:
		return openCommands(s)
	}
	return openLines(s)
}

// UseACP makes every scenario go by the Agent Client Protocol.
func (s *Spec) UseACP() error {
	if f := s.file; s.function != nil {
		return errors.New("--acp needs the command of an agent that speaks it, after --")
	} else if f != nil && f.ACP == nil && (f.HTTP != nil || f.Resume != nil || f.Stdin != nil || len(f.Output) > 0) {
		return errors.New("ACP uses the agent's stdin and stdout, so it cannot be used with a launch file that has stdin, output, resume or http")
	}
	s.acp = true
	return nil
}

// IsService reports whether the agent is driven over HTTP.
func (s *Spec) IsService() bool { return s.way(false) == byHTTP }

// IsACP reports whether even one prompt goes by the Agent Client Protocol.
func (s *Spec) IsACP() bool { return s.acp }

// Cannot says why the way in which the agent is driven does not support a conversation with these needs, or returns "".
func (s *Spec) Cannot(needs ...Need) string {
	way := s.way(true)
	for _, need := range needs {
		switch resumes, known := s.learnt.Load(string(Resume)); {
		case slices.Contains(lacks[way], need):
			return "it needs " + needNames[need] + ", which is not possible with " + string(way)
		case way == byLines && s.file != nil && (s.file.Stdin != nil || len(s.file.Output) > 0):
			return "it needs a conversation, and the launch file has none of resume, acp and http"
		case way == byHTTP && need == Users && !s.file.HTTP.namesConversation():
			return "it needs a second user, and the request under http does not use {{.conversation}}"
		case way == byACP && need == Resume && known && resumes == false:
			return "it needs session/load or session/resume, and the agent's answer to initialize offers neither"
		}
	}
	return ""
}

// Tells reports whether a field of the run input reaches the agent in a conversation: on stdin, or by a template.
func (s *Spec) Tells(field string) bool {
	way, f := s.way(true), s.file
	if f == nil || way == byLines {
		return way == byLines
	}
	in := f.invocation(way, true)
	if way == byCommands && in.stdin == nil {
		return true
	}
	return strings.Contains(fmt.Sprint(in.command, in.args, *cmp.Or(in.stdin, new("")), f.Env, f.Files, f.HTTP), "."+field)
}

// Offers returns the features that need no declaration: those of the way in which the agent is driven, and those
// that it has shown over ACP so far.
func (s *Spec) Offers() (features []string) {
	switch s.way(true) {
	case byCommands:
		features = []string{string(Turns), string(Cancel), string(Resume)}
	case byACP:
		features = []string{string(Turns), string(Cancel)}
	case byHTTP:
		if s.file.HTTP.namesConversation() {
			features = []string{string(Turns)}
		}
	}
	for feature, has := range s.learnt.Range {
		if has == true {
			features = append(features, feature.(string))
		}
	}
	return features
}

func (r *request) namesConversation() bool {
	sources := slices.AppendSeq([]string{r.Path, r.Body}, maps.Values(r.Headers))
	return strings.Contains(strings.Join(sources, " "), ".conversation")
}
