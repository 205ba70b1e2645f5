package reference

import (
	"context"
	"fmt"
	"io"
	"log/slog"
	"net/http"

	"github.com/mcpconform/mcpconform/reference/internal/core"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

const maxInputBytes = 256 << 20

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

// Main reads the run input from Stdin, prints the [Result] as one line, and returns the exit code:
// 0, 1 if the stop is "error", or 2 for bad input. When ctx ends, the run is interrupted: its calls
// are cancelled and its sessions closed.
func Main(ctx context.Context, p Process) int {
	host := Host{Environ: p.Environ, Transport: p.Transport, Events: p.Events}
	if p.Stderr != nil {
		host.Logger = slog.New(slog.NewTextHandler(p.Stderr, nil))
	}
	if pool, ok := p.Transport.(interface{ CloseIdleConnections() }); ok {
		defer pool.CloseIdleConnections()
	}

	var result Result
	data, err := readInput(ctx, p.Stdin)
	if err == nil {
		result, err = host.runJSON(ctx, data)
	}
	if err != nil {
		fmt.Fprintf(p.Stdout, "%s\n", rawjson.Marshal(rawjson.Fields{"error": err.Error()}))
		return 2
	}
	if _, err := fmt.Fprintf(p.Stdout, "%s\n", rawjson.Marshal(result)); err != nil || result.Stop == core.StopError {
		return 1
	}
	return 0
}

// readInput gives up when ctx ends, because a read of a terminal cannot be interrupted.
func readInput(ctx context.Context, stdin io.Reader) ([]byte, error) {
	var data []byte
	read := make(chan error, 1)
	go func() {
		var err error
		data, err = io.ReadAll(io.LimitReader(stdin, maxInputBytes+1))
		read <- err
	}()
	select {
	case <-ctx.Done():
		return nil, errInterrupted
	case err := <-read:
		if err != nil {
			return nil, fmt.Errorf("input: %w", err)
		} else if len(data) > maxInputBytes {
			return nil, fmt.Errorf("input is over %d MiB", maxInputBytes>>20)
		}
		return data, nil
	}
}
