package launch

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// scratch is the folder that holds one run's home, working directory and config files.
type scratch string

// scratches holds the folders that are in use, as keys.
var scratches sync.Map

// RemoveScratch removes the scratch folders of all sessions. It is for a program about to exit, whose agents have been killed.
func RemoveScratch() {
	var removing sync.WaitGroup
	for s := range scratches.Range {
		removing.Go(s.(scratch).removeAll)
	}
	removing.Wait()
}

func newScratch() (scratch, error) {
	// Agents compare paths after resolving links, and on macOS the temporary folder is behind one.
	temp, err := filepath.EvalSymlinks(os.TempDir())
	if err != nil {
		return "", err
	}
	// The name is long, and always as long, since it also marks the agent's processes.
	dir, err := filepath.Abs(filepath.Join(temp, "mcpconform-"+strings.ToLower(rand.Text()[:16])))
	if err != nil {
		return "", err
	}
	s := scratch(dir)
	if err := os.Mkdir(dir, 0o700); err != nil {
		return "", err
	}
	scratches.Store(s, true)
	err = errors.Join(os.Mkdir(s.home(), 0o700), os.Mkdir(s.work(), 0o700), os.Mkdir(s.state(), 0o700), copyToolVersions(s.home()))
	if err != nil {
		s.remove()
	}
	return s, err
}

func (s scratch) home() string      { return filepath.Join(string(s), "home") }
func (s scratch) work() string      { return filepath.Join(string(s), "work") }
func (s scratch) mcpConfig() string { return filepath.Join(string(s), "mcp.json") }
func (s scratch) state() string     { return filepath.Join(string(s), "state") }

// saveState copies the state folder, and returns what puts the copy in its place.
func (s scratch) saveState() (restore func() error) {
	saved := s.state() + ".saved"
	err := os.CopyFS(saved, os.DirFS(s.state()))
	return func() error { return errors.Join(err, os.RemoveAll(s.state()), os.Rename(saved, s.state())) }
}

// writeFiles writes files by their full paths.
func writeFiles(files map[string][]byte) error {
	for path, data := range files {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := os.WriteFile(path, data, 0o600); err != nil {
			return err
		}
	}
	return nil
}

func (s scratch) remove() {
	s.removeAll()
	scratches.Delete(s)
}

func (s scratch) removeAll() {
	if os.RemoveAll(string(s)) == nil {
		return
	}
	// Package managers leave folders that cannot be written.
	_ = filepath.WalkDir(string(s), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			_ = os.Chmod(path, 0o700)
		}
		return nil
	})
	_ = os.RemoveAll(string(s))
}
