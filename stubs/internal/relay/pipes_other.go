//go:build !unix

package relay

// ignoreBrokenPipes has nothing to do where a write to a closed pipe only fails.
func ignoreBrokenPipes() {}
