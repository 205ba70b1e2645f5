package launch

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"

	"github.com/tidwall/gjson"
)

// adapter speaks lines on stdio. It saves each prompt, and answers with all that it has saved.
func adapter(stdin io.Reader, stdout io.Writer) int {
	var file, seen string
	for lines := bufio.NewScanner(stdin); lines.Scan(); {
		line := gjson.Parse(lines.Text())
		if state := line.Get("state").Str; state != "" {
			file = filepath.Join(state, "seen")
			defer func() { _ = os.WriteFile(file, []byte(seen+"bye "), 0o600) }()
		}
		if line.Get("resume").Bool() {
			data, _ := os.ReadFile(file)
			seen = string(data) + line.Get("model").Str + ":"
		}
		prompt := line.Get("prompt").Str
		if prompt != "" {
			seen += prompt + " "
			_ = os.WriteFile(file, []byte(seen), 0o600)
		}
		switch {
		case line.Get("cancel").Bool():
			fmt.Fprintln(stdout, `{"stop": "cancelled"}`)
		case prompt == "pay":
			fmt.Fprintf(stdout, "thinking\n{\"ask\": \"q\", \"tool\": \"pay\", \"args\": {\"asked\": %t}}\r\n", line.Get("approve").Bool())
		case prompt == "refuse":
			fmt.Fprintln(stdout, `{"error": "no"}`)
		case prompt == "quit":
			fmt.Fprint(stdout, `{"stop": "end_turn"}`)
			return 3
		case prompt == "":
			fmt.Fprintf(stdout, "{\"stop\": \"end_turn\", \"text\": %q}\n", line.Raw)
		default:
			fmt.Fprintf(stdout, "{\"log\": 1}\n{\"stop\": \"end_turn\", \"text\": %q}\n", strings.TrimSpace(seen))
		}
	}
	return 0
}

func begin(t *testing.T, spec *Spec, prompt string, needs ...Need) *Session {
	t.Helper()
	session, err := spec.Start(t.Context(), Job{Input: fmt.Appendf(nil, `{"prompt": %q}`, prompt), Needs: needs})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(session.Close)
	return session
}

// expect reads an event for each line, and returns the last.
func expect(t *testing.T, session *Session, lines ...string) (event Event) {
	t.Helper()
	for _, want := range lines {
		var got string
		switch event = <-session.Events(); {
		case event.Result != nil:
			got = fmt.Sprint(event.User, " ", gjson.GetBytes(event.Result.JSON, "stop"), " ", event.Result.Answer)
		case event.Question != nil:
			got = fmt.Sprintf("%s ask %s %s", event.User, event.Question.Tool, event.Question.Args)
		default:
			got = fmt.Sprint("exit ", event.Exit.Code, " ", event.Exit.Killed)
		}
		if got = strings.TrimSpace(got); got != want {
			t.Fatalf("got the event %q (%+v), want %q", got, event.Exit, want)
		}
	}
	return event
}

func restart(t *testing.T, session *Session, input string, needs ...Need) {
	t.Helper()
	if err := session.Restart(Job{Input: []byte(input), Needs: needs}); err != nil {
		t.Fatal(err)
	}
}

func TestLines(t *testing.T) {
	for name, play := range map[string]func(*testing.T, *Spec){
		"turns, a question and a cancel": func(t *testing.T, spec *Spec) {
			session := begin(t, spec, "pay", Turns, Approval, Cancel)
			session.Answer(expect(t, session, `ask pay {"asked": true}`).Question.ID, false)
			expect(t, session, `end_turn {"deny":"q"}`)
			session.Prompt("", "two")
			session.Cancel("")
			session.End()
			session.Prompt("", "too late")
			expect(t, session, "end_turn pay two", "cancelled", "exit 0")
		},
		"a clean restart, then a kill": func(t *testing.T, spec *Spec) {
			session := begin(t, spec, "one", Turns, Resume)
			session.End()
			expect(t, session, "end_turn one", "exit 0")
			restart(t, session, `{"prompt": "two", "model": "m"}`, Turns, Resume)
			expect(t, session, "end_turn one bye m:two")
			checkError(t, session.Restart(Job{}), "still running")
			session.Kill()
			expect(t, session, "exit -1 "+Killed)
			restart(t, session, `{"prompt": "three"}`, Turns, Resume)
			expect(t, session, "end_turn one bye m:two :three")
		},
		"a line with only an error ends it": func(t *testing.T, spec *Spec) {
			expect(t, begin(t, spec, "refuse", Turns), `{"error": "no"}`, "exit 0")
		},
		"a last line needs no newline": func(t *testing.T, spec *Spec) {
			expect(t, begin(t, spec, "quit", Turns), "end_turn", "exit 3")
		},
		"one prompt is followed by end of file": func(t *testing.T, spec *Spec) {
			expect(t, begin(t, spec, "one"), "end_turn one", "exit 0")
		},
		"the end of the context stops it": func(t *testing.T, spec *Spec) {
			session := begin(t, spec, "one", Turns)
			expect(t, session, "end_turn one")
			session.stop(errors.New("time limit"))
			if exit := (<-session.Events()).Exit; exit.Killed != "time limit" {
				t.Errorf("got %+v, want the time limit", exit)
			}
		},
	} {
		t.Run(name+"/process", func(t *testing.T) { play(t, Command(player("adapter"))) })
		t.Run(name+"/function", func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				play(t, InProcess(func(_ context.Context, p Process) int { return adapter(p.Stdin, p.Stdout) }))
			})
		})
	}
}

func TestCancelAndPromptComeInOneWrite(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		writes := make(chan string, 3)
		session := begin(t, InProcess(func(_ context.Context, p Process) int {
			for buffer := make([]byte, 4096); ; {
				n, err := p.Stdin.Read(buffer)
				if err != nil {
					return 0
				}
				writes <- string(buffer[:n])
			}
		}), "first", Turns, Cancel)
		<-writes
		session.Together(func() {
			session.Cancel("")
			synctest.Wait()
			session.Prompt("", "second")
		})
		if got, want := <-writes, `{"cancel":true}`+"\n"+`{"prompt":"second"}`+"\n"; got != want {
			t.Errorf("the agent read %q, want %q", got, want)
		}
	})
}
