package launch

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/url"
	"path/filepath"
	"regexp"
	"sync"
	"time"

	"github.com/creack/pty"

	"github.com/mcpconform/mcpconform/internal/process"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

// loginPatience is how long a login command may go on once the user has answered. One that has refused the redirect
// may wait forever for another.
const loginPatience = 10 * time.Second

var errStillWaiting = errors.New("it was still running " + loginPatience.String() + " after the user had answered")

// printedURL ends at what a terminal's colours, a link or a sentence put around an address.
var printedURL = regexp.MustCompile(`http://[^\x00-\x20"'<>]*[^\x00-\x20"'<>.,;)\]]`)

// loginRun is one run of the login command. A nil one ignores the user.
type loginRun struct {
	stdin  *feed
	pasted sync.Once
	stop   context.CancelCauseFunc
}

func (l *loginRun) paste(redirect *url.URL) {
	if l != nil {
		l.pasted.Do(func() { l.stdin.push([]byte(redirect.String() + "\n")) })
	}
}

func (l *loginRun) consented() {
	if l != nil {
		time.AfterFunc(loginPatience, func() { l.stop(errStillWaiting) })
	}
}

// LogsIn reports whether the agent has a login command, and so keeps tokens in its home.
func (s *Spec) LogsIn() bool { return s.file != nil && s.file.Login != nil }

// loginArgv returns the login command for a server.
func (f *launchFile) loginArgv(data, server fields) ([]string, error) {
	in := invocation{command: f.Command, args: f.Login.Args, argsAt: yamlfile.Path{"login"}}
	if len(f.Login.Command) > 0 {
		in.command, in.commandAt = f.Login.Command, in.argsAt
	}
	p := &plan{files: map[string][]byte{}, data: maps.Clone(data)}
	p.data["server"] = server
	err := f.expand(p, in, "")
	return p.argv, err
}

func (f *launchFile) checkLogin() error {
	if f.Login == nil {
		return nil
	}
	if len(f.Login.Command)+len(f.Login.Args) == 0 {
		return f.errorf(yamlfile.Path{"login"}, "login needs command or args")
	}
	data := sampleData()
	_, err := f.loginArgv(data, data["mcp"].([]fields)[0])
	return err
}

func (j Job) loggedIn() {
	if j.LoggedIn != nil {
		j.LoggedIn()
	}
}

// logIn readies the browser and runs the login commands. A login that fails costs only its server, so the agent
// still starts.
func (s *Session) logIn(job Job) (err error) {
	// A login command is not part of a conversation, so it gets the files and variables of a single prompt.
	s.job = job
	s.job.Needs = nil
	defer job.loggedIn()
	if !job.hasBrowser() || s.spec.function != nil {
		return nil
	}
	if err := s.startBrowser(); err != nil {
		return fmt.Errorf("writing the agent's browser: %w", err)
	}
	if s.callbackPort, err = reservePort(); err != nil {
		return err
	}
	context.AfterFunc(s.ctx, func() { reserved.Delete(s.callbackPort) })
	if !s.spec.LogsIn() {
		return nil
	}
	p, err := s.prepare(place{})
	if err != nil {
		return err
	}
	for _, server := range p.data["mcp"].([]fields) {
		if name := server["name"].(string); job.Logins[name] != nil {
			if p.argv, err = s.spec.file.loginArgv(p.data, server); err == nil {
				err = s.runLogin(p, name)
			}
			if err != nil {
				return fmt.Errorf("the login to %s: %w", name, err)
			}
		}
	}
	return nil
}

func (s *Session) runLogin(p *plan, server string) error {
	ctx, stop := context.WithCancelCause(s.ctx)
	defer stop(nil)
	run := &loginRun{stdin: &feed{queue: newQueue[[]byte]()}, stop: stop}
	defer run.stdin.close()
	var stdin io.Reader = run.stdin
	if s.spec.file.Login.Terminal {
		keyboard, terminal, err := pty.Open()
		if err != nil {
			return fmt.Errorf("opening a terminal: %w", err)
		}
		defer keyboard.Close()
		defer terminal.Close()
		stdin = terminal
		go func() { _, _ = io.Copy(keyboard, run.stdin) }() // the command need not read it
	}
	watch := func(name string) *capture {
		return &capture{mu: &s.mu, name: name, keep: maxOutput, stop: stop, read: func(line []byte) bool {
			for _, address := range printedURL.FindAll(line, -1) {
				s.consent(string(address))
			}
			return false
		}}
	}
	stdout, stderr := watch("stdout"), watch("stderr")
	s.mu.Lock()
	s.login = run
	s.mu.Unlock()
	status, err := process.Run(ctx, process.Command{
		Argv: p.argv, Env: p.env.list(), Dir: p.workdir, Stdin: stdin, Stdout: stdout, Stderr: stderr, Mark: filepath.Base(string(s.dir)),
	})
	if err != nil {
		return s.spec.startError(p.argv, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	stdout.close()
	stderr.close()
	s.login = nil
	s.loginOutput += p.mask(string(stdout.data) + string(stderr.data))
	if status.Stopped != nil {
		s.loginOutput += fmt.Sprintf("\nmcpconform ended the login to %s: %v\n", server, status.Stopped)
	} else if status.Code != 0 {
		s.loginOutput += fmt.Sprintf("\nmcpconform: the login to %s exited with status %d\n", server, status.Code)
	}
	return nil
}
