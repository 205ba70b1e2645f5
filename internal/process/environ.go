package process

import (
	"maps"
	"os"
	"slices"
	"strings"
)

// needed are the variables that a program needs to start, and that hold no secret.
var needed = []string{
	"HOME", "LANG", "LC_ALL", "LOGNAME", "PATH", "SHELL", "TERM", "TMPDIR", "TZ", "USER",
	"APPDATA", "COMSPEC", "HOMEDRIVE", "HOMEPATH", "LOCALAPPDATA", "PATHEXT", "PROGRAMFILES",
	"SYSTEMDRIVE", "SYSTEMROOT", "TEMP", "TMP", "USERNAME", "USERPROFILE",
}

// ServerEnviron returns the environment that MCP clients give a server: its own variables, and few of the caller's.
func ServerEnviron(own map[string]string) []string {
	environ := []string{} // not nil, which stands for the caller's whole environment
	for _, entry := range os.Environ() {
		if name, _, _ := strings.Cut(entry, "="); slices.Contains(needed, strings.ToUpper(name)) {
			environ = append(environ, entry)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(own)) {
		environ = append(environ, name+"="+own[name])
	}
	return environ
}
