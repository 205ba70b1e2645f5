package main

import (
	"bufio"
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
)

func TestServeEndsByStdinAndJudgesTheResult(t *testing.T) {
	inEmptyProject(t, servedFiles)
	for _, c := range []struct {
		name, line string
		silent     bool
		code       exitStatus
		want       string
	}{
		{name: "end of file", want: "1 passed"},
		{name: "a blank line", line: "\r\n", want: "1 passed"},
		{name: "the right result", line: `{"stop": "end_turn", "text": "done"}` + "\n", want: "1 passed"},
		{name: "a wrong answer", line: `{"stop": "end_turn", "text": "other"}` + "\n", code: exitFailed, want: "other"},
		{name: "a wrong ending", line: `{"stop": "error", "error": "broke"}` + "\n", code: exitFailed, want: "broke"},
		{name: "only an error", line: `{"error": "broke"}` + "\n", code: exitFailed, want: "broke"},
		{name: "no result", line: `"done"` + "\n", code: exitUnable, want: "must be a JSON object"},
		{name: "no traffic", silent: true, code: exitUnable, want: "1 inconclusive"},
		{name: "a result without traffic", silent: true, line: `{"stop": "end_turn", "text": "done"}` + "\n", code: exitFailed, want: "1 failed"},
	} {
		t.Run(c.name, func(t *testing.T) {
			stdin, caller := io.Pipe()
			defer caller.Close()
			reader, writer := io.Pipe()
			root := newRootCommand()
			root.SetArgs([]string{"serve", "add.yaml", "--stdin"})
			root.SetIn(stdin)
			root.SetOut(writer)
			go func() { writer.CloseWithError(root.ExecuteContext(t.Context())) }()
			stdout := bufio.NewReader(reader)
			input, _ := stdout.ReadString('\n')
			env, _ := stdout.ReadString('\n')
			if url := gjson.Get(env, "env.ANTHROPIC_BASE_URL").Str; url == "" || url != gjson.Get(input, "endpoint").Str {
				t.Fatalf("the variables %s do not lead to the model of %s", env, input)
			}
			if !c.silent {
				servedReference(t, "end_turn")(input)
			}
			if c.line == "" {
				caller.Close()
			} else if _, err := io.WriteString(caller, c.line); err != nil {
				t.Fatal(err)
			}
			rest, err := io.ReadAll(stdout)
			code, isStatus := errors.AsType[exitStatus](err)
			if err != nil && !isStatus {
				code, rest = exitUnable, []byte(err.Error())
			}
			if code != c.code || !strings.Contains(string(rest), c.want) {
				t.Errorf("got status %d and %s, want %d and %q", code, rest, c.code, c.want)
			}
		})
	}
}
