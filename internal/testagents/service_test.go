package testagents

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"runtime/debug"
	"slices"
	"strconv"
	"sync"
	"syscall"
	"testing"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/launch"
	"github.com/mcpconform/mcpconform/internal/user"
	"github.com/mcpconform/mcpconform/runner"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/scenarios"
)

var update = flag.Bool("update", false, "rewrite the goldens of the scenarios with a second user")

// serviceVariable makes the test binary a service: the reference, or the mutant of that name.
const serviceVariable = "MCPCONFORM_TEST_SERVICE"

func TestMain(m *testing.M) {
	name, isService := os.LookupEnv(serviceVariable)
	if !isService {
		debug.SetGCPercent(300) // the runs make much garbage, and keep little
		// Scenarios with real processes wait in real time, which would leave the CPUs idle. -parallel still overrides it.
		_ = flag.Set("test.parallel", strconv.Itoa(3*runtime.GOMAXPROCS(0))) // package testing has the flag
		os.Exit(m.Run())
	}
	agent := Reference
	if at := slices.IndexFunc(mutants, func(m Mutant) bool { return m.Name == name }); at >= 0 {
		agent = mutants[at].Twist(agent)
	}
	serve(agent)
}

// serve runs the agent once for each conversation, and passes it the prompts that come over HTTP.
func serve(agent Agent) {
	type chat struct {
		stdin  *io.PipeWriter
		stdout *bufio.Reader
	}
	var (
		mu      sync.Mutex
		chats   = map[string]chat{}
		running sync.WaitGroup
	)
	input := must(bufio.NewReader(os.Stdin).ReadString('\n'))
	ended, stop := signal.NotifyContext(context.Background(), syscall.SIGTERM)
	defer stop()
	answer := func(w http.ResponseWriter, r *http.Request) {
		body := gjson.ParseBytes(must(io.ReadAll(r.Body)))
		line := set("{}", "prompt", body.Get("prompt").Str)
		mu.Lock()
		c, known := chats[body.Get("chat").Str]
		if !known {
			stdin, toAgent := io.Pipe()
			fromAgent, stdout := io.Pipe()
			c, line = chat{toAgent, bufio.NewReader(fromAgent)}, gjson.Get(set(input, "prompt", body.Get("prompt").Str), "@ugly").Raw
			chats[body.Get("chat").Str] = c
			running.Go(func() {
				agent(context.Background(), runner.Process{Stdin: stdin, Stdout: stdout, Stderr: os.Stderr, Environ: os.Environ(), Transport: http.DefaultTransport})
			})
		}
		mu.Unlock()
		printLine(c.stdin, line)
		defer context.AfterFunc(r.Context(), func() { printLine(c.stdin, `{"cancel":true}`) })()
		printLine(w, must(c.stdout.ReadString('\n')))
	}
	go func() { panic(http.ListenAndServe("127.0.0.1:"+os.Getenv("PORT"), http.HandlerFunc(answer))) }()
	<-ended.Done()
	mu.Lock()
	defer mu.Unlock()
	for _, c := range chats {
		c.stdin.Close()
	}
	running.Wait()
}

// serviceParams returns the parameters that run the mutant of this name, or else the reference, as a service.
func serviceParams(t *testing.T, name string) runner.Params {
	file := filepath.Join(t.TempDir(), "service.yaml")
	text := fmt.Sprintf(`version: 1
command: [%q]
env: {PORT: "{{.port}}", %s: %q}
http: {path: /, body: '{"prompt": {{json .prompt}}, "chat": {{json .conversation}}}'}
`, must(os.Executable()), serviceVariable, name)
	if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return runner.Params{Launch: file, Features: []string{"cancel"}, SkipPreflight: true, Providers: []string{"anthropic"}}
}

// needsService reports whether a scenario has a second user, whom lines on stdio cannot carry.
func needsService(s *scenarios.Scenario) bool { return slices.Contains(user.Needs(s), launch.Users) }

func TestReferencePassesAsAService(t *testing.T) {
	p := serviceParams(t, "reference")
	for _, s := range must(scenarios.Builtin()) {
		if needsService(s) {
			p.Selectors = append(p.Selectors, s.ID)
		}
	}
	if p.Strict, p.Level = true, "exact"; *update {
		p.Golden, p.Update, p.Providers = "../../golden/builtin", true, nil
		must(must(runner.Prepare(t.Context(), p)).Run(t.Context(), runner.Watch{})) // on every API
	}
	playAll(t, p, func(t *testing.T, _ runner.Case, result report.Result) {
		if result.Status != report.Pass {
			t.Error(result)
		}
	})
}
