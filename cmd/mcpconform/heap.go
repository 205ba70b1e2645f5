package main

import "os"

// ballast is never touched, so it takes no memory, but the collector counts it as live.
var ballast []byte //nolint:unused // it is there to be kept alive

// collectLessOften is for commands that make much garbage and keep little, with which Go would collect every few
// megabytes. Unlike a higher GOGC, it adds a fixed amount, so a large heap grows no more than before.
func collectLessOften() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast = make([]byte, 32<<20)
	}
}
