package messaging

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"sync"

	"github.com/mcpconform/mcpconform/internal/atomicfile"
	"github.com/mcpconform/mcpconform/internal/textfile"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

const (
	registryVersion = 1
	maxDaemons      = 100
	maxRegistrySize = 1 << 20
)

// registryFile is the registry on disk.
type registryFile struct {
	Version int `json:"version" yaml:"version" range:"1 1"`
	// Daemons gives each daemon's pairing offer by its name.
	Daemons map[string]string `json:"daemons" yaml:"daemons" required:"true"`
}

// registry gives the offers of the paired daemons by name. Its file is read at every use, since others may edit it.
type registry struct {
	path string

	mu sync.Mutex
	// held is the registry if there is no path, and what it starts with while there is no file.
	held map[string]string
}

func (r *registry) read() (map[string]string, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.load()
}

// edit keeps what change does to the offers, unless it fails or they could not be read.
func (r *registry) edit(change func(offers map[string]string) error) error {
	r.mu.Lock()
	defer r.mu.Unlock()
	offers, err := r.load()
	if err != nil {
		return err
	}
	if err := change(offers); err != nil {
		return err
	}
	if r.path == "" {
		r.held = offers
		return nil
	}
	text, err := json.MarshalIndent(registryFile{registryVersion, offers}, "", "  ")
	if err != nil {
		return err
	}
	return atomicfile.Write(r.path, append(text, '\n'))
}

func (r *registry) load() (map[string]string, error) {
	if r.path == "" {
		return maps.Clone(r.held), nil
	}
	file := registryFile{Daemons: map[string]string{}}
	text, err := textfile.Read(r.path, maxRegistrySize)
	if errors.Is(err, fs.ErrNotExist) {
		return maps.Clone(r.held), nil
	}
	if err == nil {
		// JSON is YAML, and this reader names the line of a fault.
		_, err = yamlfile.DecodeVersion(r.path, text, &file, registryVersion)
	}
	if err != nil {
		return nil, fmt.Errorf("the registry cannot be read, and is left as it is: %w", err)
	}
	return file.Daemons, nil
}
