package reference

import (
	"context"
	"errors"
	"io"
	"log/slog"
	"net/http"

	"github.com/mcpconform/mcpconform/reference/internal/core"
	"github.com/mcpconform/mcpconform/reference/internal/input"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
	"github.com/mcpconform/mcpconform/reference/internal/stdin"
)

// Process is what an operating system would give the agent, as values.
type Process struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Environ is the environment, as KEY=value: base URLs, API keys, and PATH for stdio servers.
	Environ []string
	// Transport carries all HTTP: to the model, MCP servers, hooks and fetchers. Nil is the network.
	Transport http.RoundTripper
	// Events gets each effect of the core as a line of JSON. Nil is none.
	Events io.Writer
}

// Main reads the run input from Stdin, and then lines of the user's until the end of file. It prints
// a [Result] as one line for each prompt, and returns the exit code: 0, 1 if the last stop is "error",
// or 2 for bad input. When ctx ends, the run is interrupted: its calls are cancelled and its sessions closed.
//
// A run input with "apiKey" is a run of one prompt, and the next line is a run input again.
func Main(ctx context.Context, p Process) int {
	user := &user{stdout: p.Stdout, logger: slog.New(slog.DiscardHandler)}
	if p.Stderr != nil {
		user.logger = slog.New(slog.NewTextHandler(p.Stderr, nil))
	}
	if pool, ok := p.Transport.(interface{ CloseIdleConnections() }); ok {
		defer pool.CloseIdleConnections()
	}
	host := Host{Environ: p.Environ, Transport: p.Transport, Events: p.Events, Logger: user.logger, Approve: user.approve}
	lines := stdin.New(p.Stdin)
	data, err := await(ctx, lines.First)
	for err == nil && hasKey(data) {
		code := user.status(user.runAlone(ctx, host, data))
		if data, err = await(ctx, lines.NextFilled); errors.Is(err, io.EOF) || ctx.Err() != nil {
			return code
		}
	}
	if err != nil {
		return user.status(false, err)
	}
	return user.status(user.talk(ctx, host, data, lines))
}

func hasKey(data []byte) bool {
	fields, err := input.ParseObject(data)
	return err == nil && fields.Has("apiKey")
}

// status prints the error, if there is one, and returns the exit code.
func (u *user) status(failed bool, err error) int {
	switch {
	case err != nil:
		u.print(rawjson.Fields{"error": err.Error()})
		return 2
	case failed:
		return 1
	}
	return 0
}

// runAlone plays a run input of one prompt, and closes its sessions before it prints the result.
func (u *user) runAlone(ctx context.Context, host Host, data []byte) (failed bool, err error) {
	in, err := parseInput(data, u.logger)
	if err != nil {
		return false, err
	} else if in.Approve {
		return false, errors.New("approve does not go with apiKey, after which each line is a run input")
	}
	conversation, err := host.open(in)
	if err != nil {
		return false, err
	}
	result := conversation.Prompt(ctx, in.Prompt)
	conversation.Close()
	return !u.print(result) || result.Stop == core.StopError, nil
}

// await gives up when ctx ends, because a read of a terminal cannot be interrupted.
func await(ctx context.Context, read func() ([]byte, error)) ([]byte, error) {
	var data []byte
	done := make(chan error, 1)
	go func() {
		var err error
		data, err = read()
		done <- err
	}()
	select {
	case <-ctx.Done():
		return nil, errInterrupted
	case err := <-done:
		return data, err
	}
}

func parseInput(data []byte, logger *slog.Logger) (input.Input, error) {
	in, err := input.Parse(data)
	if syntax, ok := errors.AsType[*input.SyntaxError](err); ok {
		logger.Warn("cannot read the input", "line", syntax.Line, "cause", syntax.Cause)
	}
	if err != nil {
		return in, err
	}
	for _, key := range in.Ignored {
		logger.Warn("unknown field in the input is ignored", "field", key)
	}
	return in, nil
}
