package scenarios

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/mcpconform/mcpconform/internal/textfile"
	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

// maxReported is how many bad files of a folder are named before the loader gives up.
const maxReported = 10

// Load reads one file, or every .yaml and .yml file under a folder in the order of their paths.
// It passes over the names in a folder that start with a dot or an underscore.
func Load(name string) ([]*Scenario, error) {
	if info, err := os.Stat(name); err == nil && info.IsDir() {
		return loadFolder(os.DirFS(name), name)
	}
	text, err := textfile.Read(name, yamlfile.MaxSize)
	if err != nil {
		return nil, err
	}
	s, err := Parse(name, text)
	if err != nil {
		return nil, err
	}
	return []*Scenario{s}, nil
}

// LoadFS is [Load] for a whole file system, such as an embedded one. The ids are the paths inside it.
func LoadFS(files fs.FS) ([]*Scenario, error) { return loadFolder(files, ".") }

func loadFolder(files fs.FS, folder string) ([]*Scenario, error) {
	names, err := scenarioFiles(files)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", folder, err)
	}
	if len(names) == 0 {
		return nil, fmt.Errorf("%s: the folder holds no .yaml or .yml file", folder)
	}
	var all []*Scenario
	var failures []error
	for _, name := range names {
		if len(failures) == maxReported {
			failures = append(failures, fmt.Errorf("%s: stopped after %d bad files", folder, maxReported))
			break
		}
		if s, err := loadFile(files, name, filepath.Join(folder, name)); err != nil {
			failures = append(failures, err)
		} else {
			all = append(all, s)
		}
	}
	if len(failures) > 0 {
		return nil, errors.Join(failures...)
	}
	return distinct(all)
}

func loadFile(files fs.FS, name, shown string) (*Scenario, error) {
	// Opening a named pipe would wait for a writer.
	if info, err := fs.Stat(files, name); err == nil && !info.Mode().IsRegular() {
		return nil, fmt.Errorf("%s: this is not a regular file", shown)
	}
	file, err := files.Open(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", shown, err)
	}
	defer file.Close()
	text, err := textfile.ReadFile(shown, file, yamlfile.MaxSize)
	if err != nil {
		return nil, err
	}
	return Parse(shown, text)
}

func scenarioFiles(files fs.FS) (names []string, err error) {
	err = fs.WalkDir(files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		ignored := strings.HasPrefix(entry.Name(), ".") || strings.HasPrefix(entry.Name(), "_")
		switch {
		case ignored && entry.IsDir():
			return fs.SkipDir
		case !ignored && !entry.IsDir() && isYAML(name):
			names = append(names, name)
		}
		return nil
	})
	return names, err
}

func isYAML(name string) bool {
	extension := strings.ToLower(path.Ext(name))
	return extension == ".yaml" || extension == ".yml"
}

// idOf makes a path into an id. Goldens and outputs are filed under ids, so none leads out of a folder.
func idOf(name string) string {
	if filepath.IsAbs(name) {
		here, _ := os.Getwd() // without it, the name is not inside
		if inside, err := filepath.Rel(here, name); err == nil && filepath.IsLocal(inside) {
			name = inside
		}
	}
	id := filepath.ToSlash(strings.TrimPrefix(name, filepath.VolumeName(name)))
	if stem := strings.TrimSuffix(id, path.Ext(id)); isYAML(id) && strings.Trim(path.Base(stem+"."), ".") != "" {
		id = stem
	}
	return path.Clean("/" + id)[1:]
}

// distinct drops a scenario that was named twice, and refuses two that share an id.
func distinct(all []*Scenario) ([]*Scenario, error) {
	byID := make(map[string]*Scenario, len(all))
	var kept []*Scenario
	for _, s := range all {
		first := byID[s.ID]
		switch {
		case first == nil:
			byID[s.ID] = s
			kept = append(kept, s)
		case first.Source != s.Source:
			return nil, fmt.Errorf("%s and %s have the same id %q; rename one", origin(first), origin(s), s.ID)
		}
	}
	return kept, nil
}

func origin(s *Scenario) string {
	if s.File == "" {
		return "a built-in scenario"
	}
	return s.File
}
