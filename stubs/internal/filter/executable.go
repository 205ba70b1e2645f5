package filter

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/process"
	"github.com/mcpconform/mcpconform/internal/textfile"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/typedtool"
)

const (
	protocolVersion = 1
	onLoad          = "load"
	onTool          = "tool"

	maxStdout   = 64 << 20
	maxStderr   = 2 << 10
	toolTimeout = time.Minute
	killGrace   = 100 * time.Millisecond
)

// manifest is an executable's answer to the event load.
type manifest struct {
	On      []string `json:"on"`
	Servers []string `json:"servers"`
	Tools   []struct {
		Name        string          `json:"name"`
		Description string          `json:"description"`
		InputSchema json.RawMessage `json:"inputSchema"`
	} `json:"tools"`
}

// Load returns an extension for each executable in a folder, in the order of their names. One that does not describe
// itself within the timeout is logged and skipped. Folders, and names that start with a dot, are ignored.
func Load(ctx context.Context, folder string, timeout time.Duration, logger *log.Logger) ([]Extension, error) {
	entries, err := os.ReadDir(folder)
	if err == nil {
		// A bare name would be looked up in PATH.
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return nil, fmt.Errorf("reading the filters: %w", err)
	}
	var extensions []Extension
	for _, entry := range entries {
		if entry.IsDir() || strings.HasPrefix(entry.Name(), ".") {
			continue
		}
		x, err := executable(filepath.Join(folder, entry.Name())).load(ctx, timeout)
		switch {
		case ctx.Err() != nil:
			return nil, ctx.Err()
		case err != nil:
			report(logger, "filter %s is skipped: %v", entry.Name(), err)
		default:
			extensions = append(extensions, x)
		}
	}
	return extensions, nil
}

// executable is the path of a program that is started once for each event.
type executable string

func (path executable) load(ctx context.Context, timeout time.Duration) (Extension, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, timeout, tooSlow(timeout))
	defer cancel()
	var m manifest
	if err := path.exchange(ctx, Event{On: onLoad, Data: json.RawMessage("{}")}, &m); err != nil {
		return Extension{}, err
	}
	if len(m.On)+len(m.Tools) == 0 {
		return Extension{}, errors.New(`it answered load with neither "on" nor "tools"`)
	}
	x := Extension{Name: filepath.Base(string(path)), Servers: m.Servers, On: m.On}
	if len(m.On) > 0 {
		x.Filter = path.filter
	}
	for _, tool := range m.Tools {
		x.Tools = append(x.Tools, scenarios.Tool{Name: tool.Name, Description: tool.Description, Schema: tool.InputSchema, Func: path.tool(tool.Name)})
	}
	return x, x.check()
}

func (path executable) filter(ctx context.Context, e Event) (verdict Verdict, err error) {
	err = path.exchange(ctx, e, &verdict)
	if string(verdict.Data) == "null" {
		verdict.Data = nil
	}
	return verdict, err
}

func (path executable) tool(name string) func(context.Context, json.RawMessage) scenarios.Reply {
	return func(ctx context.Context, args json.RawMessage) scenarios.Reply {
		ctx, cancel := context.WithTimeoutCause(ctx, toolTimeout, tooSlow(toolTimeout))
		defer cancel()
		var out struct {
			Text       *string                    `json:"text"`
			Structured map[string]json.RawMessage `json:"structured"`
			IsError    bool                       `json:"isError"`
		}
		if err := path.exchange(ctx, Event{On: onTool, Tool: name, Data: args}, &out); err != nil {
			return typedtool.Failure(fmt.Errorf("the tool %s failed: %w", name, err))
		}
		reply := scenarios.Reply{Result: out.Text, IsError: out.IsError}
		if out.Structured != nil {
			reply.Structured, reply.Mirror = typedtool.JSON(out.Structured), out.Text == nil
		}
		return reply
	}
}

// exchange runs the program on one event. If it prints nothing, answer stays as it is.
func (path executable) exchange(ctx context.Context, e Event, answer any) error {
	request := typedtool.JSON(struct {
		Version int `json:"version"`
		Event
	}{protocolVersion, e})
	stdout, stderr := &head{limit: maxStdout}, &head{limit: maxStderr}
	status, err := process.Run(ctx, process.Command{
		Argv: []string{string(path)}, Stdin: bytes.NewReader(append(request, '\n')), Stdout: stdout, Stderr: stderr, Grace: killGrace,
	})
	switch {
	case err != nil || status.Stopped != nil:
		return cmp.Or(err, status.Stopped)
	case status.Code != 0:
		return fmt.Errorf("exit status %d, with %q on stderr", status.Code, bytes.TrimSpace(stderr.kept))
	case stdout.over:
		return fmt.Errorf("it printed more than %d MiB", maxStdout>>20)
	}
	return decodeAnswer(stdout.kept, answer)
}

// decodeAnswer refuses unknown keys, since a misspelt block would otherwise pass in silence.
func decodeAnswer(printed []byte, answer any) error {
	text, err := textfile.Decode("stdout", printed)
	if errors.Is(err, textfile.ErrEmpty) {
		return nil
	}
	if err != nil {
		return err
	}
	if !isObject(text) {
		return fmt.Errorf("it printed %.80q, which is not one JSON object", text)
	}
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(answer); err != nil {
		return fmt.Errorf("it printed %.80q: %w", text, err)
	}
	return nil
}

// head keeps the start of what is written to it.
type head struct {
	limit int
	kept  []byte
	over  bool
}

func (h *head) Write(p []byte) (int, error) {
	room := min(len(p), h.limit-len(h.kept))
	h.kept, h.over = append(h.kept, p[:room]...), h.over || room < len(p)
	return len(p), nil
}
