package reference

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"

	"github.com/mcpconform/mcpconform/reference/internal/core"
	"github.com/mcpconform/mcpconform/reference/internal/durable"
	"github.com/mcpconform/mcpconform/reference/internal/input"
	"github.com/mcpconform/mcpconform/reference/internal/provider"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

const (
	stateFile    = "conversation.json"
	stateVersion = 1
)

// saved is the content of the state file.
type saved struct {
	Version  int    `json:"version"`
	Provider string `json:"provider"`
	// Author is a hash of the endpoint and the model, as a URL may hold a key.
	Author   string             `json:"author"`
	Prefix   string             `json:"prefix,omitempty"`
	Messages []provider.Message `json:"messages"`
	core.Memory
}

// state keeps a conversation in a folder.
type state struct {
	folder, provider, author string
	secrets                  []string
}

var namesSecret = regexp.MustCompile(`(?i)auth|key|token|secret|password|cookie`)

func newState(in input.Input, endpoint string, keys []string) *state {
	s := &state{
		folder: in.State, provider: in.Provider, secrets: slices.Clone(keys),
		author: fmt.Sprintf("%x", sha256.Sum256([]byte(endpoint+" "+in.Model))),
	}
	for _, server := range in.Servers {
		for _, settings := range []map[string]string{server.Headers, server.Env} {
			for name, value := range settings {
				if namesSecret.MatchString(name) {
					s.secrets = append(s.secrets, secretsIn(map[string][]string{name: {value}})...)
				}
			}
		}
	}
	return s
}

// load returns fresh if nothing is saved, as after a first run that was killed.
func (s *state) load(resume bool, fresh saved) (saved, error) {
	if info, err := os.Stat(s.folder); err != nil || !info.IsDir() {
		return saved{}, fmt.Errorf("%s is not a folder", s.folder)
	}
	path := filepath.Join(s.folder, stateFile)
	data, err := os.ReadFile(path)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return fresh, nil
	case err != nil:
		return saved{}, err
	case !resume:
		return saved{}, fmt.Errorf("%s holds a conversation: resume it, or name another folder", s.folder)
	}

	fields, err := input.ParseObject(data)
	if syntax, ok := errors.AsType[*input.SyntaxError](err); ok {
		return saved{}, fmt.Errorf("%s:%d: %s", path, syntax.Line, syntax.Cause)
	}
	if fields.Number("version") != stateVersion {
		return saved{}, fmt.Errorf("%s is not of version %d", path, stateVersion)
	}
	var past saved
	if err := json.Unmarshal(rawjson.Marshal(fields), &past); err != nil {
		return saved{}, fmt.Errorf("%s: %w", path, err)
	}
	if past.Messages == nil || len(fields.Objects("messages")) != len(past.Messages) {
		return saved{}, fmt.Errorf("%s: messages must be a list of messages", path)
	}
	if past.Provider != s.provider || past.Author != s.author {
		past.Messages = provider.Carry(past.Messages, provider.For(past.Provider), provider.For(s.provider))
	}
	return past, nil
}

// save strikes out the keys, which a server's result or the user may have quoted.
func (s *state) save(transcript *provider.Transcript, memory core.Memory) error {
	file := saved{
		Version: stateVersion, Provider: s.provider, Author: s.author,
		Prefix: transcript.Prefix, Messages: transcript.Messages(), Memory: memory,
	}
	data := rawjson.Marshal(file)
	if !bytes.Equal(redact(data, s.secrets), data) {
		file.Prefix = "redacted" // thinking does not survive a change before it
		data = redact(rawjson.Marshal(file), s.secrets)
	}
	return durable.Write(filepath.Join(s.folder, stateFile), append(data, '\n'))
}
