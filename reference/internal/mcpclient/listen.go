package mcpclient

import (
	"cmp"
	"context"
	"net/http"
	"time"

	"github.com/mcpconform/mcpconform/reference/internal/fetch"
	"github.com/mcpconform/mcpconform/reference/internal/sse"
)

const (
	// openGrace is how long the session waits for a listening stream: some servers hold its headers back.
	openGrace = 2 * time.Second
	// healthyLife tells a stream that a proxy timed out from one that the server ends at once.
	healthyLife = 10 * time.Second
)

// listen opens the GET stream, which is optional: whatever becomes of it, the session goes on.
func (s *streamable) listen(ctx context.Context) {
	opening, opened := context.WithTimeout(ctx, openGrace)
	defer opened()
	s.workers.Go(func() {
		position := streamPosition{retryMs: defaultRetryMs}
		for s.readStream(&position, opened) && !s.expired.Load() {
			if !sleep(s.ctx, time.Duration(position.retryMs)*time.Millisecond) {
				return
			}
		}
	})
	<-opening.Done()
}

type streamPosition struct {
	lastEventID string
	retryMs     int
}

// readStream reads one GET to its end, and reports whether another is worth opening.
func (s *streamable) readStream(position *streamPosition, opened func()) bool {
	response, err := s.request(s.ctx, http.MethodGet, position.lastEventID)
	opened()
	if err != nil {
		return false
	}
	defer response.Body.Close()
	if !fetch.Succeeded(response) || !sse.IsStream(response.Header) {
		return false
	}
	start, progressed := time.Now(), false
	for events := sse.NewReader(response.Body); ; {
		event, err := events.Next()
		if err != nil {
			return progressed || time.Since(start) >= healthyLife
		}
		for _, message := range messagesIn(event) {
			progressed = progressed || event.ID != "" && event.ID != position.lastEventID
			s.deliver(s.ctx, message)
		}
		// An id alone counts once, or a server that only primes its streams would be polled for ever.
		progressed = progressed || event.ID != "" && position.lastEventID == ""
		position.lastEventID = cmp.Or(event.ID, position.lastEventID)
		position.retryMs = cmp.Or(max(event.RetryMs, 0), position.retryMs)
	}
}
