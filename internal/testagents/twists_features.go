package testagents

import (
	"cmp"
	"net/http"
	"sync"
	"sync/atomic"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
)

const (
	capabilitiesPath = `params._meta.io\.modelcontextprotocol/clientCapabilities`
	everyFeature     = `{"roots":{"listChanged":true},"sampling":{"tools":{}},"elicitation":{"form":{},"url":{}}}`
	formsOnly        = `{"elicitation":{}}`
	methodNotFound   = `{"error":{"code":-32601,"message":"Method not found"}}`
	invalidParams    = `{"error":{"code":-32602,"message":"Invalid params"}}`
)

// features serves roots, sampling and elicitation in the reference's place, over HTTP and in both eras.
// With nothing but declares set, it does so rightly.
type features struct {
	declares string
	// reply gives the result or the error for a question. With "" it is the right one.
	reply func(q question) string
	// sample changes the request to the model.
	sample func(*llm.Request)
}

// question is a server's request, or an entry of inputRequests.
type question struct {
	gjson.Result
	// via is a request to that server, and model the last one to the model.
	via, model *request
}

func (q question) is(method string) bool { return q.Get("method").Str == method }

func (q question) notify(method, params string) {
	q.via.sibling(setRaw(set(`{"jsonrpc":"2.0"}`, "method", method), "params", params)).sendAside()
}

func (f features) twist(agent Agent) Agent {
	return perRun(func() Twist {
		var waiting sync.Map
		var model atomic.Pointer[request]
		remember := onAnswer(toServer, func(message string) string {
			if m := gjson.Parse(message); m.Get("method").Exists() {
				waiting.Store(m.Get("id").Raw, m)
			}
			return message
		})
		return all(onWire(func(r *request) (*http.Response, error) {
			id := gjson.Get(r.body, "id").Raw
			switch {
			case toModel(r):
				model.Store(r)
			case r.rpc() == "initialize":
				r.body = setRaw(r.body, "params.capabilities", f.declares)
			case gjson.Get(r.body, capabilitiesPath).Exists():
				if r.body = setRaw(r.body, capabilitiesPath, f.declares); r.rpc() == "tools/call" {
					return f.callWithInput(r, model.Load())
				}
			case isReply(r):
				if asked, found := waiting.Load(id); found {
					r.body = setRaw(set(f.answer(question{asked.(gjson.Result), r, model.Load()}), "jsonrpc", "2.0"), "id", id)
				}
			}
			return r.send()
		}), remember)
	})(agent)
}

func (f features) callWithInput(r, model *request) (*http.Response, error) {
	id := gjson.Get(r.body, "id").Raw
	_, first := r.sibling(set(r.body, "id", "first "+id)).sendAside()
	requests := gjson.Get(first, "result.inputRequests")
	if !requests.Exists() {
		return r.answer(http.StatusOK, setRaw(first, "id", id)), nil
	}
	for key, asked := range requests.ForEach {
		result := gjson.Get(f.answer(question{asked, r, model}), "result")
		if !result.Exists() {
			return replyWith(r, `{"isError":true,"content":[{"type":"text","text":"Error: the input was refused"}]}`), nil //nolint:bodyclose // the agent closes it
		}
		r.body = setRaw(r.body, "params.inputResponses."+key.Str, result.Raw)
	}
	r.body = setRaw(r.body, "params.requestState", gjson.Get(first, "result.requestState").Raw)
	return r.send()
}

func (f features) answer(q question) string {
	if f.reply != nil {
		if reply := f.reply(q); reply != "" {
			return reply
		}
	}
	declared := func(path string) bool { return gjson.Get(f.declares, path).Exists() }
	switch mode := cmp.Or(q.Get("params.mode").Str, "form"); {
	case q.is("ping"):
		return `{"result":{}}`
	case q.is("roots/list") && declared("roots"):
		return `{"result":{"roots":[{"uri":"file:///project"}]}}`
	case q.is("elicitation/create") && (declared("elicitation."+mode) || mode == "form" && gjson.Get(f.declares, "elicitation").Raw == "{}"):
		return `{"result":{"action":"decline"}}`
	case q.is("elicitation/create") && declared("elicitation"), q.Get("params.tools").Exists() && !declared("sampling.tools"):
		return invalidParams
	case q.is("sampling/createMessage") && declared("sampling"):
		return f.sampled(q)
	}
	return methodNotFound
}

// sampled asks the model, and returns its answer as a result.
func (f features) sampled(q question) string {
	conversation := &llm.Request{
		Model: q.model.decoded().Model, Messages: []llm.Message{fromUser(q.Get("params.messages.0.content.text").Str)},
		MaxTokens: int(q.Get("params.maxTokens").Int()), ToolChoice: q.Get("params.toolChoice.mode").Str,
	}
	for _, tool := range q.Get("params.tools").Array() {
		own := ownTool(tool.Get("name").Str)
		own.Schema = tool.Get("inputSchema").Raw
		conversation.Tools = append(conversation.Tools, own)
	}
	if f.sample != nil {
		f.sample(conversation)
	}
	codec := q.model.codec()
	aside := q.model.sibling(string(codec.EncodeRequest(conversation).Body))
	aside.Request = aside.WithContext(q.via.Context())
	header, body := aside.sendAside()
	answer := codec.DecodeAnswer(http.StatusOK, header, []byte(body))
	content := set(`{"type":"text"}`, "text", answer.Text())
	for _, call := range answer.Calls() {
		content = setRaw(set(`{"type":"tool_use","id":"use-1"}`, "name", call.Name), "input", call.Args)
	}
	return setRaw(`{"result":{"role":"assistant","model":"stub"}}`, "result.content", content)
}

// replying is a client that declares these capabilities, and has a reply of its own for one method.
func replying(declares, method string, reply func(question) string) Twist {
	return features{declares: declares, reply: func(q question) string {
		if q.is(method) {
			return reply(q)
		}
		return ""
	}}.twist
}

func always(reply string) func(question) string { return func(question) string { return reply } }

// fetch sends a GET for an address that a server named.
func (r *request) fetch(address string) {
	(&request{Request: must(http.NewRequestWithContext(r.Context(), http.MethodGet, address, nil)), next: r.next}).sendAside()
}
