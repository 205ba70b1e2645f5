package testagents

import (
	"context"
	"fmt"
	"io"
	"net/http"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/runner"
)

const (
	sessionIDHeader = "Mcp-Session-Id"
	revisionHeader  = "Mcp-Protocol-Version"

	initializeParams  = `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"mutant","version":"1"}}`
	initializedNotice = `{"jsonrpc":"2.0","method":"notifications/initialized"}`
)

// withoutHeader leaves a header out of the requests for which only holds.
func withoutHeader(only func(*request) bool, name string) Twist {
	return onRequest(only, func(r *request) { r.Header.Del(name) })
}

// editBody rewrites the bodies of the requests for which only holds.
func editBody(only func(*request) bool, change func(body string) string) Twist {
	return onRequest(only, func(r *request) { r.body = change(r.body) })
}

// onServerResponse lets the twist replace a server's answer before the reference sees it.
func onServerResponse(change func(*request, *http.Response) (*http.Response, error)) Twist {
	return onWire(func(r *request) (*http.Response, error) {
		response, err := r.send()
		if err != nil || !toServer(r) {
			return response, err
		}
		return change(r, response)
	})
}

// neverSends keeps messages from the server, and lets the reference believe that they were taken.
func neverSends(only func(*request) bool) Twist {
	return onWire(func(r *request) (*http.Response, error) {
		if only(r) {
			return r.answer(http.StatusAccepted, ""), nil
		}
		return r.send()
	})
}

// answerTest says something of a server's answer to a request. The response is nil if none came.
type answerTest func(*request, *http.Response) bool

// diesWhen ends the run with an error, and says no more to the model, once a server's answer is fatal to it.
func diesWhen(fatal answerTest) Twist {
	return perRun(func() Twist {
		var dead atomic.Bool
		return all(
			onWire(func(r *request) (*http.Response, error) {
				if toModel(r) && dead.Load() {
					return r.answer(http.StatusBadRequest, `{"error":{"message":"a server failed"}}`), nil
				}
				response, err := r.send()
				if toServer(r) && fatal(r, response) {
					dead.Store(true)
				}
				return response, err
			}),
			onExit(func(result string, code int) (string, int) {
				if dead.Load() {
					return `{"stop":"error","error":"a server failed"}`, 1
				}
				return result, code
			}),
		)
	})
}

// peek returns a whole body, and leaves it to be read again.
func peek(response *http.Response) string {
	body, _ := io.ReadAll(response.Body) // the reference meets a cut body as one that does not parse
	_ = response.Body.Close()
	response.Body = io.NopCloser(strings.NewReader(string(body)))
	return string(body)
}

// sibling returns another message to the same server in the same session.
func (r *request) sibling(body string) *request {
	return &request{Request: r.Clone(r.Context()), body: body, next: r.next}
}

// sendAside sends the request, and returns an answer that is read to its end; an empty one if none came.
func (r *request) sendAside() (http.Header, string) {
	response, err := r.send()
	if err != nil {
		return http.Header{}, ""
	}
	return response.Header, peek(response)
}

var asideIDs atomic.Int64

// rpcRequest returns a request with an id that the reference does not use.
func rpcRequest(method, params string) string {
	return fmt.Sprintf(`{"jsonrpc":"2.0","id":"aside-%d","method":%q,"params":%s}`, asideIDs.Add(1), method, params)
}

// openAnotherSession repeats the handshake beside the reference, and returns the new session's id.
func (r *request) openAnotherSession() string {
	opening := r.sibling(rpcRequest("initialize", initializeParams))
	opening.Header.Del(sessionIDHeader)
	header, _ := opening.sendAside()
	ready := r.sibling(initializedNotice)
	ready.Header.Set(sessionIDHeader, header.Get(sessionIDHeader))
	ready.sendAside()
	return header.Get(sessionIDHeader)
}

// withMemory takes over requests to servers, with a text that lasts for the run.
func withMemory(handle func(r *request, kept *memo) (*http.Response, error)) Twist {
	return func(agent Agent) Agent {
		return func(ctx context.Context, p runner.Process) int {
			var kept memo
			return onWire(func(r *request) (*http.Response, error) {
				if toModel(r) {
					return r.send()
				}
				return handle(r, &kept)
			})(agent)(ctx, p)
		}
	}
}

// memo is a text that concurrent requests share.
type memo struct {
	mu   sync.Mutex
	text string
}

func (m *memo) get() string {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.text
}

// keep stores the text, unless it is empty.
func (m *memo) keep(text string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if text != "" {
		m.text = text
	}
}

func (r *request) param(path string) gjson.Result { return gjson.Get(r.body, "params."+path) }

// givesUpSoon stands for a client whose fault leaves it waiting until its deadline.
var givesUpSoon = withInput("requestTimeoutMs", 1500)

// dropsMessages keeps from the reference those messages of a server's event streams for which lost holds.
func dropsMessages(only func(*request) bool, lost func(message gjson.Result) bool) Twist {
	return onAnswer(only, func(message string) string {
		if lost(gjson.Parse(message)) {
			return ""
		}
		return message
	})
}

// hasMethod reports whether a message's method starts so.
func hasMethod(prefix string) func(gjson.Result) bool {
	return func(message gjson.Result) bool { return strings.HasPrefix(message.Get("method").Str, prefix) }
}
