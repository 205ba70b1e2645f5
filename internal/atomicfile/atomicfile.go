// Package atomicfile writes files so that a reader, or a crash, finds the old content or the new.
package atomicfile

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Write replaces the file at path with data, and makes its folder if need be.
// It follows a symbolic link, keeps the file's mode, and writes straight into a device, a pipe or a [Stream].
func Write(path string, data []byte) error {
	if err := write(path, data); err != nil {
		return fmt.Errorf("writing %s: %w", path, err)
	}
	return nil
}

func write(path string, data []byte) error {
	if stream := Stream(path); stream != nil {
		_, err := stream.Write(data)
		return err
	}
	mode := fs.FileMode(0o644)
	if info, err := os.Stat(path); err == nil {
		if !info.Mode().IsRegular() {
			return os.WriteFile(path, data, mode)
		}
		mode = info.Mode().Perm()
	}
	path = Target(path)
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temp, err := begin(filepath.Dir(path))
	if err != nil {
		return err
	}
	defer end(temp)
	_, err = temp.Write(data)
	if err := errors.Join(err, temp.Chmod(mode), temp.Sync(), temp.Close()); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}

// unfinished are the temporary files of the writes that are under way. After [Abort] the map is nil.
var unfinished = struct {
	sync.Mutex
	files map[*os.File]bool
}{files: map[*os.File]bool{}}

func begin(folder string) (*os.File, error) {
	unfinished.Lock()
	defer unfinished.Unlock()
	if unfinished.files == nil {
		return nil, errors.New("the program is ending")
	}
	temp, err := os.CreateTemp(folder, ".mcpconform-*")
	if err == nil {
		unfinished.files[temp] = true
	}
	return temp, err
}

func end(temp *os.File) {
	unfinished.Lock()
	defer unfinished.Unlock()
	os.Remove(temp.Name())
	delete(unfinished.files, temp)
}

// Abort undoes the writes that are under way, and refuses all later ones. It is for a program about to exit.
func Abort() {
	unfinished.Lock()
	defer unfinished.Unlock()
	for temp := range unfinished.files {
		temp.Close() // Windows removes no open file
		os.Remove(temp.Name())
	}
	unfinished.files = nil
}

// Stream returns stdout or stderr if path names it, and else nil. A shell may have sent either to a log, which
// must be added to and not replaced.
func Stream(path string) *os.File {
	switch path {
	case "/dev/stdout", "/dev/fd/1", "/proc/self/fd/1":
		return os.Stdout
	case "/dev/stderr", "/dev/fd/2", "/proc/self/fd/2":
		return os.Stderr
	}
	return nil
}

// Target returns the absolute path of the file that [Write] replaces or makes. It follows links, also to what is
// not there yet.
func Target(path string) string {
	// Paths are joined by hand, since cleaning link/.. would take it to another folder.
	const slash = string(filepath.Separator)
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(path) && filepath.VolumeName(path) == "" && !strings.HasPrefix(filepath.ToSlash(path), "/") {
		path = here + slash + path
	}
	const mostLinks = 40
	links, missing := 0, ""
	for {
		if real, err := filepath.EvalSymlinks(path); err == nil {
			return filepath.Join(real, missing)
		}
		folder, name := filepath.Split(strings.TrimRight(filepath.FromSlash(path), slash))
		switch link, err := os.Readlink(folder + name); {
		case name == "" || links > mostLinks:
			return filepath.Join(path, missing)
		case err != nil:
			path, missing = folder, filepath.Join(name, missing)
		case filepath.IsAbs(link):
			path, links = link, links+1
		default:
			path, links = folder+link, links+1
		}
	}
}
