package main

import (
	"bufio"
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"strings"

	"github.com/mcpconform/mcpconform/internal/launch"
	"github.com/mcpconform/mcpconform/internal/safetext"
	"github.com/mcpconform/mcpconform/sim"
)

// writeEnviron prints NAME=value entries as a line of JSON.
func writeEnviron(w io.Writer, environ []string) error {
	env := map[string]string{}
	for _, entry := range environ {
		name, value, _ := strings.Cut(entry, "=")
		env[name] = value
	}
	return json.NewEncoder(w).Encode(map[string]any{"env": env})
}

// firstLine delivers the first line of r, or what there was of one when r ended.
func firstLine(r io.Reader) <-chan []byte {
	found := make(chan []byte, 1)
	go func() {
		line, _ := bufio.NewReader(r).ReadBytes('\n') // any error means that the caller has gone
		found <- line
	}()
	return found
}

// statedExit reads the line that ends serve --stdin. A blank one says nothing of the agent's ending.
func statedExit(line []byte) (*sim.Exit, error) {
	if line = bytes.TrimSpace(line); len(line) == 0 {
		return nil, nil
	}
	if launch.IsRefusal(line) {
		return &sim.Exit{Answer: string(line), Code: exitUnable}, nil
	}
	result, answer := launch.ReadOutput(line)
	if result == nil {
		return nil, fmt.Errorf(`the agent's result must be a JSON object such as {"stop": "end_turn", "text": "5"}, not %q`, safetext.Cut(string(line), 100))
	}
	return &sim.Exit{Dismissed: true, Result: result, Answer: answer}, nil
}
