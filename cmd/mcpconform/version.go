package main

import "runtime/debug"

// releaseVersion is set by scripts/release.
var releaseVersion string

// kitVersion is the version of a release, or else the one that the go command recorded.
func kitVersion() string {
	if releaseVersion != "" {
		return releaseVersion
	}
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "" {
		return info.Main.Version
	}
	return "(devel)"
}
