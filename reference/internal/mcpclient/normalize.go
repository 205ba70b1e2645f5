package mcpclient

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpconform/mcpconform/reference/internal/sse"
)

// defaultRetryMs is the wait before a stream is resumed, if the server named none.
const defaultRetryMs = 500

// normalize turns the answer to a request into the one form that go-sdk always reads rightly: an
// event stream with LF line ends, whole events, and one valid message in each.
func normalize(response *http.Response, request *http.Request, resumable bool) error {
	if sse.IsStream(response.Header) {
		response.Body = newCleanStream(response.Body, resumable)
		return nil
	}
	call := postedCall(request)
	if call == nil {
		return nil
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	messages := decodeMessages(body)
	if !slices.ContainsFunc(messages, func(m jsonrpc.Message) bool { return answerTo(call, m) != nil }) {
		return errInvalid
	}
	events := &backlog{}
	events.add(body, messages)
	response.Header.Set("Content-Type", sse.ContentType)
	response.Body = io.NopCloser(events)
	return nil
}

func postedCall(request *http.Request) *jsonrpc.Request {
	if request.GetBody == nil {
		return nil
	}
	// The body is in memory and is go-sdk's own encoding, so none of this fails.
	body, _ := request.GetBody()
	data, _ := io.ReadAll(body)
	// Only these two are needed, and go-sdk's decoder takes 64 KB for any message.
	var posted struct {
		ID     any
		Method string
	}
	_ = json.Unmarshal(data, &posted)
	id, _ := jsonrpc.MakeID(posted.ID)
	if posted.Method == "" {
		return nil
	}
	return asCall(&jsonrpc.Request{ID: id, Method: posted.Method})
}

// backlog holds the events that go-sdk has yet to read.
type backlog struct{ bytes.Buffer }

// add writes an event for each of the messages that were decoded from data.
func (b *backlog) add(data []byte, messages []jsonrpc.Message) {
	if len(messages) == 1 && bytes.HasPrefix(bytes.TrimSpace(data), []byte("{")) {
		// To encode a long result again would copy it three times.
		b.Grow(len("data: \n\n") + len(data))
		b.WriteString("data: ")
		_ = json.Compact(&b.Buffer, data) // it has been decoded
		b.WriteString("\n\n")
		return
	}
	for _, message := range messages {
		fmt.Fprintf(b, "data: %s\n", encodeLine(message))
	}
}

func (b *backlog) Read(p []byte) (int, error) {
	n, err := b.Buffer.Read(p)
	if b.Len() == 0 {
		b.Buffer = bytes.Buffer{} // or a stream would keep the memory of its longest event
	}
	return n, err
}

// messagesIn skips events of other names than the default.
func messagesIn(event sse.Event) []jsonrpc.Message {
	if event.Name != "" && event.Name != "message" {
		return nil
	}
	return decodeMessages(event.Data)
}

// cleanStream rewrites an event stream as it is read.
type cleanStream struct {
	io.Closer
	events    *sse.Reader
	ready     backlog
	resumable bool
	retryMs   int
	// wantsEndpoint is set until an HTTP+SSE stream has given its first event.
	wantsEndpoint bool
	// messages counts those that it has read.
	messages int64
}

func newCleanStream(body io.ReadCloser, resumable bool) *cleanStream {
	return &cleanStream{Closer: body, events: sse.NewReader(body), resumable: resumable, retryMs: defaultRetryMs}
}

func (s *cleanStream) Read(p []byte) (int, error) {
	for s.ready.Len() == 0 {
		event, err := s.events.Next()
		if err != nil {
			return 0, err
		}
		if s.wantsEndpoint && event.Name == "endpoint" {
			s.wantsEndpoint = false
			fmt.Fprintf(&s.ready, "event: endpoint\ndata: %s\n\n", event.Data)
		}
		messages := messagesIn(event)
		s.messages += int64(len(messages))
		s.ready.add(event.Data, messages)
		if s.resumable && (event.ID != "" || event.RetryMs > 0) {
			s.retryMs = cmp.Or(max(event.RetryMs, 0), s.retryMs)
			fmt.Fprintf(&s.ready, "id: %s\nretry: %d\n\n", event.ID, s.retryMs)
		}
	}
	return s.ready.Read(p)
}
