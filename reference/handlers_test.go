package reference_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/mcpconform/mcpconform/reference"
)

// inquisitive is a server that makes every request of a client before it lists its tools. It records
// the client's capabilities, then each reply.
func inquisitive(seen *journal) *server {
	requests := []string{
		`"method":"ping"`,
		`"method":"roots/list"`,
		`"method":"sampling/createMessage","params":{"maxTokens":9,"messages":[{"role":"user","content":{"type":"text","text":"hi"}}]}`,
		`"method":"elicitation/create","params":{"message":"?","requestedSchema":{"type":"object","properties":{"n":{"type":"integer","default":7}}}}`,
		`"method":"elicitation/create","params":{"mode":"url","message":"?","url":"https://s.test/consent","elicitationId":"e"}`,
	}
	replies := make(chan string, 1)
	return &server{override: func(w http.ResponseWriter, _ *http.Request, m rpc) bool {
		switch {
		case m.Method == "initialize":
			seen.add(string(m.Params.Capabilities))
		case m.Result != nil || m.Error != nil:
			replies <- string(m.Result) + string(m.Error)
		case m.Method == "tools/list":
			for id, request := range requests {
				stream(w, fmt.Sprintf("data: {\"jsonrpc\":\"2.0\",\"id\":%d,%s}\n\n", id, request))
				seen.add(<-replies)
			}
			stream(w, "data: "+m.usualReply()+"\n\n")
			return true
		}
		return false
	}}
}

func TestHostServesOnlyWhatItDeclares(t *testing.T) {
	const (
		notFound = `{"code":-32601,"message":"Method not found"}`
		sampled  = `{"content":{"type":"text","text":"hello"},"model":"m","role":"assistant"}`
		accepted = `{"action":"accept"}`
	)
	failing := func(_ context.Context, server string, _ json.RawMessage) (json.RawMessage, error) {
		return nil, errors.New("not for " + server)
	}
	for name, test := range map[string]struct {
		host reference.Host
		want []string
	}{
		"nothing": {reference.Host{}, []string{`{}`, `{}`, notFound, notFound, notFound, notFound}},
		"everything": {
			reference.Host{Roots: []string{"file:///a"}, Sampling: answering(sampled), FormElicitation: answering(accepted), URLElicitation: answering(accepted)},
			[]string{
				`{"sampling":{},"elicitation":{"form":{},"url":{}},"roots":{}}`, `{}`,
				`{"roots":[{"uri":"file:///a"}]}`, sampled, `{"action":"accept","content":{"n":7}}`, accepted,
			},
		},
		"one mode, which fails": {
			reference.Host{FormElicitation: failing},
			[]string{
				`{"elicitation":{"form":{}}}`, `{}`, notFound, notFound,
				`{"code":-32603,"message":"not for s"}`, `{"code":-32602,"message":"this mode of elicitation was not declared"}`,
			},
		},
	} {
		inBubble(t, name, func(t *testing.T, n *network) {
			seen := &journal{}
			n.Handle("s.test/", inquisitive(seen))
			test.host.Transport = n.transport
			complete(t, test.host, script(say("done")), reference.Server{Name: "s", URL: "http://s.test/mcp"})

			check(t, "capabilities and replies", seen.all(), test.want)
		})
	}
}
