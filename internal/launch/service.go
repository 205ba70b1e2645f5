package launch

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/mcpconform/mcpconform/internal/runinput"
)

const (
	// pollInterval is how often a service is asked whether it is ready.
	pollInterval = 20 * time.Millisecond
	// dyingTime is how long a service that dropped a request has to show that it died.
	dyingTime = time.Second
)

var errHungUp = errors.New("the user hung up")

// request is what a service is sent for each prompt.
type request struct {
	// Ready is a path that is polled until it answers 2xx. Default: wait until the port accepts.
	Ready string `yaml:"ready"`
	// Method is the HTTP method. Default: POST.
	Method string `yaml:"method" oneof:"POST PUT PATCH GET"`
	// Path is a template, such as `/chats/{{.conversation}}` or `/ask?q={{urlquery .prompt}}`.
	Path string `yaml:"path" required:"true"`
	// Headers are templates by name. Default: `Content-Type: application/json`.
	Headers map[string]string `yaml:"headers"`
	// Body is a template. Default: `{"prompt": ...}`.
	Body string `yaml:"body"`
}

// service drives an agent that answers each prompt as an HTTP request.
type service struct {
	session *Session
	plan    *plan
	// address is a name, since some servers take localhost for ::1 alone.
	address string
	client  *http.Client
	// alive ends with the process.
	alive context.Context
	died  context.CancelFunc

	// open has, by user, the function that aborts the request in progress.
	open map[string]context.CancelCauseFunc
	// unready says why it could not be asked yet; empty once it could.
	unready string
}

func openService(s *Session) (way, error) {
	port, err := reservePort()
	if err != nil {
		return nil, err
	}
	w := &service{
		session: s, address: net.JoinHostPort("localhost", port), open: map[string]context.CancelCauseFunc{},
		unready: "nothing answered on its {{.port}}, " + port,
		client: &http.Client{
			Transport:     &http.Transport{DisableKeepAlives: true},
			CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		},
	}
	w.alive, w.died = context.WithCancel(s.ctx)
	context.AfterFunc(w.alive, func() { reserved.Delete(port) })
	if w.plan, err = s.prepare(place{port: port}); err != nil {
		return nil, err
	}
	if err := s.spawn(w.plan, nil, w.exited); err != nil {
		return nil, err
	}
	// Stdin stays open, as some development servers stop at its end.
	s.child.stdin.push(w.plan.stdin)
	w.prompt("", runinput.Read(s.job.Input).Prompt)
	return w, nil
}

// reserved holds the ports that services have been given, and may not have opened yet.
var reserved sync.Map

// reservePort picks a free port below those that the system hands out, which a stub could get meanwhile.
func reservePort() (port string, err error) {
	const lowest, highest, tries = 20000, 32767, 100
	for range tries {
		port = strconv.Itoa(lowest + rand.IntN(highest-lowest))
		if _, taken := reserved.LoadOrStore(port, true); taken {
			continue
		}
		var listener net.Listener
		if listener, err = net.Listen("tcp", "127.0.0.1:"+port); err == nil {
			return port, listener.Close()
		}
		reserved.Delete(port)
	}
	return "", fmt.Errorf("finding a free port for the agent: %w", err)
}

func (w *service) prompt(user, text string) {
	s := w.session
	data := maps.Clone(w.plan.data)
	data["prompt"], data["conversation"] = text, s.conversation(user)
	ctx, hangUp := context.WithCancelCause(context.WithoutCancel(s.ctx))
	w.open[user] = hangUp
	ready := w.unready == ""
	s.working.Go(func() {
		defer hangUp(nil)
		// What it sent before it died can still be read.
		defer context.AfterFunc(w.alive, func() { time.AfterFunc(dyingTime, func() { hangUp(nil) }) })()
		var result *Result
		if ready || w.awaitReady() {
			result = w.ask(ctx, data)
		}
		s.mu.Lock()
		defer s.mu.Unlock()
		if !errors.Is(context.Cause(ctx), errHungUp) {
			w.finish(user, result)
		}
	})
}

// awaitReady returns false if the process ends first.
func (w *service) awaitReady() bool {
	for ; w.alive.Err() == nil; time.Sleep(pollInterval) {
		if why, err := w.probe(w.alive); err == nil {
			w.session.mu.Lock()
			w.unready = why
			w.session.mu.Unlock()
			if why == "" {
				return true
			}
		}
	}
	return false
}

// probe fails if nothing answers, and says why a service that does answer is not ready.
func (w *service) probe(ctx context.Context) (unready string, err error) {
	path := w.session.spec.file.HTTP.Ready
	if path == "" {
		conn, err := new(net.Dialer).DialContext(ctx, "tcp", w.address)
		if err != nil {
			return "", err
		}
		return "", conn.Close()
	}
	probe, err := http.NewRequestWithContext(ctx, http.MethodGet, "http://"+w.address+path, nil)
	if err != nil {
		return "", err
	}
	answer, err := w.client.Do(probe)
	if err != nil {
		return "", err
	}
	if answer.StatusCode/100 != 2 {
		unready = fmt.Sprintf("it was never ready: GET %s answered %d", path, answer.StatusCode)
	}
	return unready, answer.Body.Close()
}

// ask returns nil if the process died before it had answered, since its exit says more than a broken connection does.
func (w *service) ask(ctx context.Context, data fields) *Result {
	result, err := w.exchange(ctx, data)
	if err == nil {
		return result
	}
	select {
	case <-ctx.Done():
	case <-w.alive.Done():
	case <-time.After(dyingTime):
		return failed("the request failed: "+w.plan.mask(err.Error()), "")
	}
	return nil
}

func (w *service) exchange(ctx context.Context, data fields) (*Result, error) {
	spec := w.session.spec
	asked, err := spec.file.request(w.address, data)
	if err != nil {
		return nil, err
	}
	answer, err := w.client.Do(asked.WithContext(ctx))
	if err != nil {
		return nil, cmp.Or(errors.Unwrap(err), err) // without the URL, whose port differs in each run
	}
	defer answer.Body.Close()
	body, err := io.ReadAll(http.MaxBytesReader(nil, answer.Body, maxOutput))
	if err != nil {
		return nil, fmt.Errorf("reading the answer: %w", err)
	}
	body = []byte(w.plan.mask(string(body)))
	if answer.StatusCode/100 != 2 {
		said := strings.TrimSpace(answer.Header.Get("Location") + " " + tail(string(bytes.TrimSpace(body))))
		return failed(strings.TrimSuffix(fmt.Sprintf("%s answered %d: %s", asked.Method, answer.StatusCode, said), ": "), ""), nil
	}
	return spec.readBody(answer.Header.Get("Content-Type"), body), nil
}

// request fills in the templates under http.
func (f *launchFile) request(address string, data fields) (*http.Request, error) {
	e, r := &expansion{file: f}, f.HTTP
	method, body := cmp.Or(r.Method, http.MethodPost), r.Body
	if body == "" && method != http.MethodGet {
		body = `{"prompt": {{json .prompt}}}`
	}
	asked, err := http.NewRequest(method, "http://"+address+e.text(r.Path, data, "http", "path"), strings.NewReader(e.text(body, data, "http", "body")))
	if err != nil {
		return nil, cmp.Or(e.err, f.errorf([]any{"http", "path"}, "%w; quote what goes into it, as in {{urlquery .prompt}}", errors.Unwrap(err)))
	}
	if body != "" {
		asked.Header.Set("Content-Type", "application/json")
	}
	for name, value := range r.Headers {
		asked.Header.Set(name, e.text(value, data, "http", "headers", name))
	}
	asked.Host = cmp.Or(asked.Header.Get("Host"), asked.Host)
	return asked, e.err
}

func (w *service) finish(user string, result *Result) {
	if delete(w.open, user); result != nil {
		w.session.emit(Event{User: user, Result: result})
	}
	w.settle()
}

// settle takes the next step once no request is open.
func (w *service) settle() {
	switch s := w.session; {
	case len(w.open) > 0 || s.way != w:
	case s.child.exit != nil:
		s.exited(s.child.exit)
	case s.ending && w.alive.Err() == nil:
		s.child.dismiss(0)
	}
}

func (w *service) cancel(user string) {
	if hangUp := w.open[user]; hangUp != nil {
		hangUp(errHungUp)
		w.finish(user, cancelled(""))
	}
}

func (w *service) answer(string, bool) {}

func (w *service) end() { w.settle() }

func (w *service) exited(c *child) {
	w.died()
	if c.exit.Killed != "" && w.unready != "" {
		c.exit.Killed += "; " + w.unready
	}
	// Its stdout is a log, as its stderr is.
	c.exit.Stderr = tail(string(c.output) + c.exit.Stderr)
	w.settle()
}
