package testagents

import (
	"context"
	"io"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"
)

var callVariants = []Variant{
	// The reference's deadlines would run while a call waits for its turn.
	{Name: "runs calls one at a time", Lacks: []string{"deadlines", "wait-deadlines"}, Twist: perRun(func() Twist {
		turn := make(chan struct{}, 1)
		var unsent sync.Map
		return onWire(func(r *request) (*http.Response, error) {
			if _, waits := unsent.Load(r.URL.Host + r.param("requestId").Raw); waits {
				return r.answer(http.StatusAccepted, ""), nil // what was never sent is not cancelled
			}
			if r.rpc() != "tools/call" {
				return r.send()
			}
			id := r.URL.Host + gjson.Get(r.body, "id").Raw
			unsent.Store(id, true)
			if turn <- struct{}{}; r.Context().Err() == nil {
				unsent.Delete(id)
			}
			release := sync.OnceFunc(func() { <-turn })
			response, err := r.send()
			if err != nil {
				release()
				return nil, err
			}
			context.AfterFunc(r.Context(), release)
			response.Body = watchedBody{response.Body, release}
			return response, nil
		})
	})},
	{Name: "asks for progress, and adds its own _meta", Twist: editBody(ofMethod("tools/call"), func(body string) string {
		return set(set(body, "params._meta.progressToken", "p-"+gjson.Get(body, "id").String()), `params._meta.example\.com/trace`, "t1")
	})},
	{Name: "sends its JSON indented", Twist: editBody(toServer, func(body string) string {
		if !gjson.Valid(body) { // none, or a login's form
			return body
		}
		return gjson.Get(body, "@pretty").Raw
	})},
}

// watchedBody says when it has been read or closed.
type watchedBody struct {
	io.ReadCloser
	done func()
}

func (b watchedBody) Read(p []byte) (int, error) {
	n, err := b.ReadCloser.Read(p)
	if err != nil {
		b.done()
	}
	return n, err
}

func (b watchedBody) Close() error {
	b.done()
	return b.ReadCloser.Close()
}

// opensStreamableSession is true of initialize on Streamable HTTP.
func opensStreamableSession(r *request) bool {
	return r.rpc() == "initialize" && strings.Contains(r.Header.Get("Accept"), "text/event-stream") && r.URL.RawQuery == ""
}

// probe sends a request of the agent's own to a server, and does not wait long for it.
func (r *request) probe() {
	ctx, cancel := context.WithTimeout(r.Context(), 300*time.Millisecond)
	defer cancel()
	r.Request = r.WithContext(ctx)
	r.sendAside()
}

var handshakeVariants = []Variant{
	{Name: "sends server/discover first", Twist: onRequest(opensStreamableSession, func(r *request) {
		discover := r.sibling(rpcRequest("server/discover", `{"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28",`+
			`"io.modelcontextprotocol/clientInfo":{"name":"variant","version":"1"},"io.modelcontextprotocol/clientCapabilities":{}}}`))
		discover.Header.Set(revisionHeader, "2026-07-28")
		discover.Header.Set("Mcp-Method", "server/discover")
		discover.probe()
	})},
	{Name: "offers 2025-06-18", Twist: editBody(ofMethod("initialize"), func(body string) string {
		return set(set(body, "params.protocolVersion", "2025-06-18"), "params.clientInfo.title", "A variant")
	})},
	{Name: "tries a GET before initialize", Twist: onRequest(opensStreamableSession, func(r *request) {
		get := r.sibling("")
		get.Method = http.MethodGet
		get.Header.Del("Content-Type")
		get.Header.Set("Accept", "text/event-stream")
		get.probe()
	})},
}

var sessionVariants = []Variant{
	// The reference listens to a server that says that its tools may change.
	{Name: "opens a GET stream to every server", Twist: onAnswer(opensStreamableSession, func(json string) string {
		if gjson.Get(json, "result.capabilities.tools").IsObject() {
			return set(json, "result.capabilities.tools.listChanged", true)
		}
		return json
	})},
	{Name: "leaves its sessions open", Twist: neverSends(ofMethod(http.MethodDelete))},
	{Name: "pings before it lists", Twist: onRequest(ofMethod("tools/list"), func(r *request) {
		if r.Header.Get(sessionIDHeader) != "" && !r.param("cursor").Exists() {
			r.sibling(rpcRequest("ping", "{}")).probe()
		}
	})},
}
