package main

import (
	"os"
	"syscall"
)

func peakOf(state *os.ProcessState) (megabytes float64) {
	return float64(state.SysUsage().(*syscall.Rusage).Maxrss) * 1024 / 1e6
}
