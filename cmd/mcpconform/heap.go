package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"sync/atomic"
)

// ballast is never touched, so it takes no memory, but the collector counts it as live.
var ballast atomic.Pointer[[ballastBytes]byte]

const ballastBytes = 32 << 20

// collectLessOften is for commands that make much garbage and keep little, with which Go would collect every few
// megabytes. Unlike a higher GOGC, it adds a fixed amount, so a large heap grows no more than before.
func collectLessOften() {
	if os.Getenv("GOGC") == "" && os.Getenv("GOMEMLIMIT") == "" {
		ballast.Store(new([ballastBytes]byte))
	}
}

// collectTextsSooner keeps a heap of long texts from doubling, as Go would let it. A collection costs as much as the
// heap has pointers, so after each, the room for garbage is set by the part of the heap that holds some.
func collectTextsSooner() {
	if os.Getenv("GOGC") != "" || os.Getenv("GOMEMLIMIT") != "" {
		return
	}
	heap := []metrics.Sample{{Name: "/gc/heap/live:bytes"}, {Name: "/gc/scan/total:bytes"}}
	metrics.Read(heap)
	live, room := heap[0].Value.Uint64(), 8<<20+2*heap[1].Value.Uint64()
	if ballast.Load() != nil {
		room += ballastBytes
	}
	debug.SetGCPercent(int(min(100, max(10, 100*room/(live+1)))))
	runtime.AddCleanup(new(*byte), func(struct{}) { collectTextsSooner() }, struct{}{})
}

// readingLimit leaves a command that reads a recording room under a container's cap of 512 MB.
const readingLimit = 320 << 20

// collectBelow has the collector work harder near a size of heap, which Go would else let double. It is no cap.
func collectBelow(limit int64) (undo func()) {
	if os.Getenv("GOMEMLIMIT") != "" {
		return func() {}
	}
	before := debug.SetMemoryLimit(limit)
	return func() { debug.SetMemoryLimit(before) }
}
