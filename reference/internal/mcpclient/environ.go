package mcpclient

import (
	"fmt"
	"maps"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// inherited are the variables that a program needs to start, and that hold no secret.
var inherited = []string{
	"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER",
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES",
	"SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
}

func childEnviron(environ []string, own map[string]string) []string {
	env := []string{} // not nil, which exec takes for this process's whole environment
	for _, entry := range environ {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(inherited, strings.ToUpper(name)) {
			env = append(env, entry)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		env = append(env, name+"="+own[name])
	}
	return env
}

// lookPath searches the child's PATH, where exec would search this process's.
func lookPath(command string, env []string) (string, error) {
	if filepath.Base(command) != command {
		return command, nil
	}
	var folders []string
	for _, entry := range env {
		if name, value, _ := strings.Cut(entry, "="); strings.EqualFold(name, "PATH") {
			folders = filepath.SplitList(value)
		}
	}
	for _, folder := range folders {
		if path, err := exec.LookPath(filepath.Join(folder, command)); err == nil && filepath.IsAbs(path) {
			return path, nil
		}
	}
	return "", fmt.Errorf("%q is not in PATH", command)
}
