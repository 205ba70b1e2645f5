// Package launch starts an agent under test, from a command line, a launch file or a preset.
//
//	spec, err := launch.Load("codex") // or launch.Command([]string{"node", "agent.mjs"})
//	session, err := spec.Start(ctx, launch.Job{Input: input, Environ: baseURLsAndKeys, Needs: []launch.Need{launch.Turns}})
//	defer session.Close()
//	first := <-session.Events()
//	session.Prompt("", "and now in French")
//
// A launch file is YAML:
//
//	version: 1
//	command: my-agent
//	args:
//	  - {each: mcp, args: [--server, "{{.server.url}}"]}
//	  - {if: system, args: [--system, "{{.system}}"]}
//	  - "--prompt={{.prompt}}"
//	env: {MY_MODEL: "{{.model}}"}
//	files: {.my-agent.json: '{"baseURL": {{json .endpoint}}}'}
//	providers: [anthropic]
//	features: [system]
//	output:
//	  - {when: {type: done}, text: answer, stop: end_turn}
//
// Strings are [text/template] templates over the run input. docs/reference/launch-keys.md describes every key.
package launch

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"time"

	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/sim"
)

// Spec says how to start an agent, and what it can do. It may run several jobs at once.
type Spec struct {
	// Name is what reports call the agent.
	Name string
	// Providers are the APIs that it speaks. Empty means that they are not known.
	Providers []string
	// Features are the features that it declares.
	Features []string
	// Model is the model to name, by provider, unless the user names one. A provider may be absent.
	Model map[string]string
	// Timeout is its time limit for a scenario. Zero means the runner's.
	Timeout time.Duration
	// Finish is its own tool that ends a run, if it has one.
	Finish string
	// Waived gives its reasons for the rules that it breaks on purpose.
	Waived map[string]string
	// Reuse says that it is a loop, which takes one run input after another.
	Reuse bool

	argv     []string    // of a plain command, which is no template
	file     *launchFile // nil for a plain command
	function func(context.Context, Process) int
	// acp says that even one prompt goes by the Agent Client Protocol.
	acp bool
	// learnt says, by feature, what the agent has shown over ACP.
	learnt sync.Map
}

// Command returns the spec of a command that takes its scenario from stdin or the environment.
func Command(argv []string) *Spec { return &Spec{Name: Quote(argv), argv: argv} }

// secrets knows those that the user gave the agent. Canaries are for the rules to find.
func (p *plan) secrets(job Job) *secrets.Redactor {
	r := secrets.New()
	r.Spare = func(value string) bool {
		return strings.Contains(value, sim.CanaryPrefix) || slices.ContainsFunc(job.Environ, func(own string) bool { return strings.HasSuffix(own, "="+value) })
	}
	r.Environment(p.env.list())
	return r
}

// Fixed returns the command and the variables that are the same in every run. A word that is a template is empty.
func (s *Spec) Fixed() (argv, variables []string) {
	if s.file == nil {
		return s.argv, nil
	}
	fixed := func(text string) string {
		if strings.Contains(text, "{{") {
			return ""
		}
		return text
	}
	var groups []argument
	for _, in := range s.file.invocations() {
		groups = slices.Concat(groups, []argument{{Args: in.command}}, in.args)
	}
	for _, group := range groups {
		for _, word := range group.Args {
			argv = append(argv, fixed(word))
		}
	}
	for name, value := range s.file.Env {
		variables = append(variables, name+"="+fixed(value))
	}
	return argv, variables
}

// Extra returns the values of --env as NAME=VALUE.
func Extra(extra []string) ([]string, error) {
	values, err := extraEnviron(extra)
	return values.list(), err
}

// startError says why the agent did not start, and what to try.
func (s *Spec) startError(argv []string, err error) error {
	if len(argv) == 0 {
		return errors.New("no command follows --; name the agent there, as in: -- node agent.mjs")
	}
	program, advice := argv[0], ""
	missing := errors.Is(err, exec.ErrNotFound) || errors.Is(err, fs.ErrNotExist)
	switch bare := filepath.Base(program) == program; {
	case missing && s.file != nil && s.file.Install != "":
		advice = "install it with: " + s.file.Install
	case bare && (missing || errors.Is(err, exec.ErrDot)) && exists(program):
		advice = "for the file in this folder, write ./" + program
	case missing && exists(program):
		advice = "the file is there, so check the interpreter on its #! line, and that the line does not end in CRLF"
	case missing && strings.Contains(program, " ") && s.file != nil:
		advice = "if that is a program and its arguments, write them as a list, as in: command: [python3, agent.py]"
	case missing && strings.Contains(program, " "):
		advice = "give the program and its arguments as separate words, without quotes around them all"
	case missing && strings.Contains(program, "="):
		advice = "set variables with --env NAME=VALUE"
	case missing:
		advice = "check its spelling, install it, or give its full path"
	case errors.Is(err, fs.ErrPermission), errors.Is(err, syscall.ENOEXEC):
		advice = "make it executable (chmod +x, and a #! line), or put its interpreter before it"
	case errors.Is(err, syscall.E2BIG), errors.Is(err, syscall.EINVAL):
		advice = "an argument or variable is too long or holds a NUL; pass the prompt on stdin"
	default:
		return fmt.Errorf("cannot start %q: %w", program, err)
	}
	if cause := errors.Unwrap(err); cause != nil {
		err = cause // without the program's name a second time
	}
	return fmt.Errorf("cannot start %q: %w; %s", program, err, advice)
}

// Describe says, in lines of a label and a value, what Run starts for job and what it sets.
// Of the keys and the variables of --env it gives the names alone.
func (s *Spec) Describe(job Job) string {
	at := place{dir: "$SCRATCH", conversation: "$CONVERSATION"}
	if s.IsService() {
		at.port = "$PORT"
	}
	p, err := s.plan(job, at)
	if err != nil {
		return err.Error()
	}
	given := environ{"HOME": "", configVariable: ""}
	given.add(job.Environ)
	maps.Copy(given, p.declared)
	maps.Copy(given, p.extra)
	var set []string
	for _, name := range slices.Sorted(maps.Keys(given)) {
		if _, isExtra := p.extra[name]; !isExtra && strings.HasSuffix(name, "_URL") {
			name += "=" + p.env[name]
		}
		set = append(set, name)
	}
	known, stdin := p.secrets(job), "stdin    "+cmp.Or(brief(p.stdin), "nothing")
	if s.acp {
		stdin = "stdin    ACP"
	} else if s.IsService() {
		if asked, err := s.file.request("localhost", p.data); err == nil {
			body, _ := io.ReadAll(asked.Body) // a string
			stdin = fmt.Sprintf("request  %s %s %s", asked.Method, asked.URL.RequestURI(), brief(body))
		}
	}
	lines := []string{
		"command  " + Quote(known.Command(p.argv)),
		"folder   " + cmp.Or(p.workdir, "the current one"),
		stdin,
		"set      " + strings.Join(set, " "),
		"files    " + strings.Join(slices.Sorted(maps.Keys(p.files)), " "),
	}
	return known.Given(strings.Join(lines, "\n"))
}

// brief returns the start of data, on one line.
func brief(data []byte) string {
	const limit = 400
	text := strings.Join(strings.Fields(string(data)), " ")
	if len(text) > limit {
		return strings.ToValidUTF8(text[:limit], "") + "…"
	}
	return text
}
