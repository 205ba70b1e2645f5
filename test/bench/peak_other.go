//go:build !linux

package main

import "os"

// peakOf lets the package's Go benchmarks build where the command does not run.
func peakOf(*os.ProcessState) float64 { return 0 }
