package cassette_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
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

// BenchmarkReplay opens a cassette and replays all of it, for 1,000 exchanges and for 10,000, and reports the ratio.
func BenchmarkReplay(b *testing.B) {
	const small, large = 1_000, 10_000
	paths := map[int]string{small: benchCassette(b, small), large: benchCassette(b, large)}
	for _, player := range []struct {
		name string
		open func(path string) http.RoundTripper
	}{
		{"mcpconform", func(path string) http.RoundTripper { return open(b, path, cassette.Options{}) }},
		{"go-vcr", func(path string) http.RoundTripper { return goVCR(b, path, vcr.WithMode(vcr.ModeReplayOnly)) }},
	} {
		for _, order := range []string{"in-order", "shuffled"} {
			replay := func(b *testing.B, count int) time.Duration {
				numbers := rand.New(rand.NewPCG(1, 1)).Perm(count)
				if order == "in-order" {
					slices.Sort(numbers)
				}
				start := time.Now()
				via := player.open(paths[count])
				for _, n := range numbers {
					if got := post(b, via, messagesURL, benchBody(n)); got.body != numbered(n) {
						b.Fatalf("request %d got %q, %v", n, got.body, got.err)
					}
				}
				return time.Since(start)
			}
			b.Run(player.name+"/"+order, func(b *testing.B) {
				var few, many time.Duration
				for b.Loop() {
					// Both sizes replay as many exchanges, so that the machine's noise weighs on them alike.
					for range large / small {
						few += replay(b, small) / (large / small)
					}
					many += replay(b, large)
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(few.Seconds()*1000/float64(b.N), "ms/1k")
				b.ReportMetric(many.Seconds()*1000/float64(b.N), "ms/10k")
				b.ReportMetric(float64(many)/float64(few), "ratio")
			})
		}
	}
}
