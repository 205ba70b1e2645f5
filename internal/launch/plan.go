package launch

import (
	"bytes"
	"encoding/json"
	"fmt"
	"maps"
	"slices"

	"github.com/tidwall/sjson"

	"github.com/mcpconform/mcpconform/internal/runinput"
)

// configVariable names the file that lists the scenario's servers.
const configVariable = "MCPCONFORM_MCP_CONFIG"

// plan is all that one start of an agent is made of.
type plan struct {
	argv    []string
	workdir string
	stdin   []byte
	files   map[string][]byte // by full path
	// env is the whole environment; declared is the launch file's part of it, and extra that of --env.
	env, declared, extra environ
	// data is what the templates saw.
	data fields
	// mask hides the secrets that the user gave the agent.
	mask func(string) string
}

// place is what the session adds to a job.
type place struct {
	dir scratch
	// resumed says that the agent has been started before, and later that it has had a prompt.
	resumed, later bool
	// prompt, if set, replaces the run input's.
	prompt             *string
	port, conversation string
	// callbackPort is a free port for the redirect of a login.
	callbackPort string
}

// prepare plans the session's next process, and writes the files that are new or have changed.
func (s *Session) prepare(at place) (*plan, error) {
	at.dir, at.resumed, at.conversation, at.callbackPort = s.dir, s.resumed, s.conversation(""), s.callbackPort
	p, err := s.spec.plan(s.job, at)
	if err != nil {
		return nil, err
	}
	// The agent may have added to its config since.
	maps.DeleteFunc(p.files, func(path string, data []byte) bool {
		old, found := s.written[path]
		return found && bytes.Equal(old, data)
	})
	maps.Copy(s.written, p.files)
	if err := writeFiles(p.files); err != nil {
		return nil, fmt.Errorf("writing the agent's config files: %w", err)
	}
	return p, nil
}

// runInput returns the job's input on one line, with what its conversation adds.
func runInput(job Job, at place) ([]byte, error) {
	var compact bytes.Buffer
	if err := json.Compact(&compact, job.Input); err != nil {
		return nil, fmt.Errorf("run input: %w", err)
	}
	line := compact.Bytes()
	add := func(wanted bool, key string, value any) {
		if wanted {
			line, _ = sjson.SetBytes(line, key, value) // a plain key cannot fail
		}
	}
	add(job.needs(Approval), "approve", true)
	add(job.needs(Resume), "state", at.dir.state())
	add(at.resumed || at.later, "resume", true)
	add(at.prompt != nil, "prompt", at.prompt)
	return append(line, '\n'), nil
}

func (s *Spec) plan(job Job, at place) (*plan, error) {
	line, err := runInput(job, at)
	if err != nil {
		return nil, err
	}
	if s.function != nil {
		return &plan{stdin: line, mask: func(text string) string { return text }}, nil
	}
	dir := at.dir
	input := runinput.Read(job.Input)
	extra, err := extraEnviron(job.Extra)
	if err != nil {
		return nil, err
	}
	p := &plan{
		argv:  slices.Clone(s.argv),
		stdin: line,
		files: map[string][]byte{dir.mcpConfig(): mcpConfig(input.MCP)},
		env:   baseEnviron(dir.home()),
		extra: extra,
	}
	p.env[configVariable] = dir.mcpConfig()
	p.env.add(job.Environ)
	if at.port != "" {
		p.env["PORT"] = at.port
	}
	maps.Copy(p.env, p.extra)
	way := s.way(len(job.Needs) > 0)
	p.data = templateData(line, input.MCP, p.env, dir)
	maps.Copy(p.data, fields{
		"port": at.port, "callbackPort": at.callbackPort, "conversation": at.conversation, "turns": len(job.Needs) > 0, "acp": way == byACP,
	})
	if s.file != nil {
		if err := s.file.expand(p, s.file.invocation(way, at.later), dir); err != nil {
			return nil, err
		}
	}
	maps.Copy(p.env, p.declared)
	maps.Copy(p.env, p.extra)
	p.env.bypassProxies()
	if job.hasBrowser() {
		p.env.useBrowser(dir)
	}
	p.mask = p.secrets(job).Given
	return p, nil
}

// descriptor returns the server as the usual config files have it. Its Type is empty if they cannot say it.
func descriptor(s runinput.Server) runinput.Server {
	if s.Server != nil {
		s = *s.Server
	}
	switch {
	case s.Command != "":
		s.Type = "stdio"
		s.Args = append([]string{}, s.Args...) // some clients insist on the key
	case s.Transport == "sse":
		s.Type = "sse"
	case s.URL != "":
		s.Type = "http"
	}
	s.Name, s.Transport = "", ""
	return s
}

// mcpConfig writes servers in the {"mcpServers": {...}} form, in the scenario's order.
func mcpConfig(servers []runinput.Server) []byte {
	var entries [][]byte
	for _, s := range servers {
		if d := descriptor(s); d.Type != "" {
			name, _ := json.Marshal(s.Name) // strings alone cannot fail
			value, _ := json.Marshal(d)
			entries = append(entries, fmt.Appendf(nil, "%s:%s", name, value))
		}
	}
	return fmt.Appendf(nil, `{"mcpServers":{%s}}`+"\n", bytes.Join(entries, []byte(",")))
}
