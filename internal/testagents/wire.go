package testagents

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/sse"
	"github.com/mcpconform/mcpconform/runner"
)

// request is an HTTP request of the reference's, which has not left yet. Its URL, header and body may be changed.
type request struct {
	*http.Request
	body string
	next http.RoundTripper
}

// codec returns the API of an inference request, or nil for any other request.
func (r *request) codec() llm.Provider {
	// The HTTP+SSE transport posts to /messages too.
	if r.URL.Query().Has("sessionId") {
		return nil
	}
	return registry.ForPath(r.URL.Path)
}

// decoded returns the conversation in an inference request.
func (r *request) decoded() *llm.Request {
	return must(r.codec().DecodeRequest(llm.HTTPRequest{URL: r.URL, Header: r.Header, Body: []byte(r.body)}))
}

// rpc returns the method of a JSON-RPC request or notification, or "".
func (r *request) rpc() string { return gjson.Get(r.body, "method").String() }

// send sends the request as it is now. It may be called more than once.
func (r *request) send() (*http.Response, error) {
	out, err := http.NewRequestWithContext(r.Context(), r.Method, r.URL.String(), strings.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	out.Header = r.Header.Clone()
	return r.next.RoundTrip(out)
}

// answer makes up a JSON answer, which the stubs do not see.
func (r *request) answer(status int, body string) *http.Response {
	return &http.Response{
		StatusCode: status, Request: r.Request, Header: http.Header{"Content-Type": {"application/json"}},
		Body: io.NopCloser(strings.NewReader(body)), ContentLength: int64(len(body)),
	}
}

type transport struct {
	next   http.RoundTripper
	handle func(*request) (*http.Response, error)
}

func (t transport) RoundTrip(out *http.Request) (*http.Response, error) {
	var body []byte
	if out.Body != nil {
		body = must(io.ReadAll(out.Body))
		_ = out.Body.Close() // it is in memory
	}
	return t.handle(&request{Request: out.Clone(out.Context()), body: string(body), next: t.next})
}

// onWire takes over every HTTP request. Inlined into each of its many callers, it doubles the time to compile.
//
//go:noinline
func onWire(handle func(*request) (*http.Response, error)) Twist {
	return func(agent Agent) Agent {
		return func(ctx context.Context, p runner.Process) int {
			p.Transport = transport{p.Transport, func(r *request) (_ *http.Response, err error) {
				// A twist that was written for one scenario may not cope with another, and must not end the other tests.
				defer func() {
					if cause := recover(); cause != nil {
						err = fmt.Errorf("panic: %v", cause)
						fmt.Fprintln(p.Stderr, err)
					}
				}()
				return handle(r)
			}}
			return agent(ctx, p)
		}
	}
}

// onRequest changes the requests for which only holds.
func onRequest(only func(*request) bool, change func(*request)) Twist {
	return onWire(func(r *request) (*http.Response, error) {
		if only(r) {
			change(r)
		}
		return r.send()
	})
}

// onAnswer rewrites what the reference reads of an answer: a JSON body, or the data of each event of a stream.
// Data that becomes "" is dropped.
func onAnswer(only func(*request) bool, change func(json string) string) Twist {
	return onWire(func(r *request) (*http.Response, error) {
		response, err := r.send()
		if err == nil && only(r) {
			if isEventStream(response) {
				response.Body = sse.Rewrite(response.Body, payload.MaxBytes, func(b sse.Block) string {
					if !gjson.Valid(b.Data) {
						return b.Raw
					}
					b.Data = change(b.Data)
					return b.Encode()
				})
			} else {
				response.Body = &rewrittenBody{ReadCloser: response.Body, change: change}
			}
			response.ContentLength = -1
		}
		return response, err
	})
}

// onConversation changes each inference request in its neutral form, whatever the API.
func onConversation(change func(*llm.Request)) Twist {
	return onRequest(toModel, func(r *request) {
		conversation := r.decoded()
		change(conversation)
		r.body = string(r.codec().EncodeRequest(conversation).Body)
	})
}

func toModel(r *request) bool  { return r.codec() != nil }
func toServer(r *request) bool { return r.codec() == nil }

func ofMethod(method string) func(*request) bool {
	return func(r *request) bool { return toServer(r) && (r.rpc() == method || r.Method == method) }
}

// rewrittenBody waits for its reader, so that the reference meets a delay or a cut when it would have.
type rewrittenBody struct {
	io.ReadCloser
	change func(string) string
	ready  string
	err    error
}

func (b *rewrittenBody) Read(p []byte) (int, error) {
	for b.ready == "" {
		if b.err != nil {
			return 0, b.err
		}
		b.ready, b.err = b.nextPiece()
	}
	n := copy(p, b.ready)
	b.ready = b.ready[n:]
	return n, nil
}

func (b *rewrittenBody) nextPiece() (string, error) {
	whole, err := io.ReadAll(b.ReadCloser)
	if err != nil || !gjson.ValidBytes(whole) {
		return string(whole), cmp.Or(err, io.EOF)
	}
	return b.change(string(whole)), io.EOF
}
