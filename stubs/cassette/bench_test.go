//go:build unix

package cassette_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	vcr "gopkg.in/dnaeon/go-vcr.v4/pkg/recorder"

	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

func benchBody(n int) string {
	return fmt.Sprintf(`{"model":"m","system":"%s","messages":[{"role":"user","content":"question %06d"}]}`, strings.Repeat("Be brief. ", 40), n)
}

func benchCassette(b *testing.B, count int) string {
	recording := &tape.Tape{End: tape.Finished}
	for n := range count {
		header, at := http.Header{"Content-Type": {"application/json"}}, time.Duration(n)*time.Millisecond
		recording.Entries = append(recording.Entries, &tape.Entry{
			Method: http.MethodPost, URL: messagesURL, Status: http.StatusOK, Began: at, Answered: at, Ended: at, Ending: sim.Complete,
			Request: tape.Message{Header: header, Body: benchBody(n)}, Response: tape.Message{Header: header, Body: numbered(n)},
		})
	}
	return write(b, string(recording.Encode()))
}

// cpuTime is what this process has used. Replay waits for nothing, and other work on the machine changes this less than the clock.
func cpuTime(b *testing.B) time.Duration {
	var usage syscall.Rusage
	if err := syscall.Getrusage(syscall.RUSAGE_SELF, &usage); err != nil {
		b.Fatal(err)
	}
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}

// replayAll returns the CPU time that it takes to open a cassette and to ask for each of its exchanges.
func replayAll(b *testing.B, open func() http.RoundTripper, count int, shuffled bool) time.Duration {
	numbers := rand.New(rand.NewPCG(1, 1)).Perm(count)
	if !shuffled {
		slices.Sort(numbers)
	}
	start := cpuTime(b)
	via := open()
	for _, n := range numbers {
		if got := post(b, via, messagesURL, benchBody(n)); got.body != numbered(n) {
			b.Fatalf("request %d got %q, %v", n, got.body, got.err)
		}
	}
	return cpuTime(b) - start
}

// BenchmarkReplay replays a cassette and one of ten times its length, and reports the ratio of the times.
func BenchmarkReplay(b *testing.B) {
	const times = 10
	for _, player := range []struct {
		name string
		open func(b *testing.B, path string) http.RoundTripper
	}{
		{"mcpconform", func(b *testing.B, path string) http.RoundTripper { return open(b, path, cassette.Options{}) }},
		{"go-vcr", func(b *testing.B, path string) http.RoundTripper {
			return goVCR(b, path, vcr.WithMode(vcr.ModeReplayOnly))
		}},
	} {
		for _, order := range []string{"in-order", "shuffled"} {
			for _, small := range []int{100, 1_000} {
				b.Run(fmt.Sprintf("%s/%s/%d-to-%d", player.name, order, small, times*small), func(b *testing.B) {
					if testing.Short() && player.name == "go-vcr" && small > 100 {
						b.Skip("it takes minutes")
					}
					paths := map[int]string{small: benchCassette(b, small), times * small: benchCassette(b, times*small)}
					replay := func(count int) time.Duration {
						return replayAll(b, func() http.RoundTripper { return player.open(b, paths[count]) }, count, order == "shuffled")
					}
					var few, many time.Duration
					for b.Loop() {
						// Both sizes replay as many exchanges, so that the machine's noise weighs on them alike.
						for range times {
							few += replay(small) / times
						}
						many += replay(times * small)
					}
					b.ReportMetric(0, "ns/op")
					b.ReportMetric(few.Seconds()*1000/float64(b.N), "cpu-ms/small")
					b.ReportMetric(many.Seconds()*1000/float64(b.N), "cpu-ms/large")
					b.ReportMetric(float64(many)/float64(few), "ratio")
				})
			}
		}
	}
}
