package testagents

import (
	"bufio"
	"bytes"
	"context"
	"io"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/runner"
)

// This file holds the twists of what passes between the user and the agent: the lines of stdin and stdout.

// withRunInput makes a twist for each start of the agent from its run input.
func withRunInput(build func(input gjson.Result) Twist) Twist {
	return func(agent Agent) Agent {
		return func(ctx context.Context, p runner.Process) int {
			rest := bufio.NewReader(p.Stdin)
			input, _ := rest.ReadString('\n') // the agent meets the end of the input itself
			p.Stdin = io.MultiReader(strings.NewReader(input), rest)
			return build(gjson.Parse(input))(agent)(ctx, p)
		}
	}
}

// onInput rewrites the run input.
func onInput(change func(input string) string) Twist {
	return perRun(func() Twist {
		first := true
		return onStdin(func(line string, _ io.Writer) string {
			if first {
				first = false
				return change(line)
			}
			return line
		})
	})
}

// onStdin rewrites each line that the agent reads, and is called with "" at the end of the input. A line that becomes
// "" is dropped. What it writes to stdout, the user takes for the agent's.
func onStdin(change func(line string, stdout io.Writer) string) Twist {
	return func(agent Agent) Agent {
		return func(ctx context.Context, p runner.Process) int {
			stdout := p.Stdout
			p.Stdin = &lineReader{from: bufio.NewReader(p.Stdin), change: func(line string) string { return change(line, stdout) }}
			return agent(ctx, p)
		}
	}
}

type lineReader struct {
	from   *bufio.Reader
	change func(string) string
	ready  string
	ended  bool
}

func (r *lineReader) Read(p []byte) (int, error) {
	// Lines that came in one write are all seen before the agent acts on the first, as in an event loop.
	for r.ready == "" || r.from.Buffered() > 0 {
		if r.ended {
			return 0, io.EOF
		}
		line, _ := r.from.ReadString('\n') // any error is the end, where the line is empty
		r.ended = line == ""
		if changed := r.change(strings.TrimSpace(line)); changed != "" {
			r.ready += changed + "\n"
		}
	}
	n := copy(p, r.ready)
	r.ready = r.ready[n:]
	return n, nil
}

// onStdout rewrites each line that the agent prints. A line that becomes "" is dropped.
func onStdout(change func(line string) string) Twist {
	return func(agent Agent) Agent {
		return func(ctx context.Context, p runner.Process) int {
			p.Stdout = &lineWriter{to: p.Stdout, change: change}
			return agent(ctx, p)
		}
	}
}

type lineWriter struct {
	to      io.Writer
	change  func(string) string
	mu      sync.Mutex
	pending []byte
}

func (w *lineWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for w.pending = append(w.pending, p...); bytes.Contains(w.pending, []byte("\n")); {
		line, rest, _ := bytes.Cut(w.pending, []byte("\n"))
		if w.pending = rest; len(line) > 0 {
			printLine(w.to, w.change(string(line)))
		}
	}
	return len(p), nil
}

func printLine(stdout io.Writer, line string) {
	if line != "" {
		_, _ = io.WriteString(stdout, line+"\n") // it is in memory
	}
}

func isResult(line string) bool { return gjson.Get(line, "stop").Exists() }

// onExit rewrites each result, which is one line of JSON, and the exit code that would follow it.
func onExit(change func(result string, code int) (string, int)) Twist {
	return func(agent Agent) Agent {
		return func(ctx context.Context, p runner.Process) int {
			var last string
			code := onStdout(func(line string) string {
				if gjson.Get(line, "ask").Exists() {
					return line
				}
				if last = line; !isResult(line) {
					return "" // a refusal of the input, whose code is not known yet
				}
				result, _ := change(line, map[bool]int{true: 1}[gjson.Get(line, "stop").Str == "error"])
				return result
			})(agent)(ctx, p)
			result, code := change(last, code)
			if !isResult(last) {
				printLine(p.Stdout, result)
			}
			return code
		}
	}
}
