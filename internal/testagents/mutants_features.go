package testagents

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
)

const (
	roots       = "roots/list"
	sampling    = "sampling/createMessage"
	elicitation = "elicitation/create"
	accepted    = `{"result":{"action":"accept"}}`
)

func init() {
	const special = "it takes a server that uses this part of the protocol"
	add := func(name, rule string, twist Twist, scenarios ...string) {
		mutants = append(mutants, Mutant{Name: name, Rule: rule, Scenarios: scenarios, Special: special, Twist: twist})
	}
	add("sends errors without a message", "mcp/replies-well-formed",
		editBody(isReply, func(body string) string { return remove(body, "error.message") }), "server-requests/unknown-method")
	add("answers sampling with the content alone", "mcp/replies-fit",
		replying(everyFeature, sampling, always(`{"result":{"content":{"type":"text","text":"Hello."}}}`)), "lifecycle/modern-input-sampling", "server-requests/declared")
	add("declines a form by the word of a draft", "mcp/replies-fit",
		replying(everyFeature, elicitation, always(`{"result":{"action":"reject"}}`)), "server-requests/declared")

	add("gives roots that it did not declare", "mcp/declares-served", replying("{}", roots, always(rootsAt("file:///project"))), "server-requests/undeclared")
	add("samples without declaring it", "mcp/declares-served", replying("{}", sampling, features{}.sampled), "server-requests/undeclared")
	add("accepts forms without declaring it", "mcp/declares-served", replying("{}", elicitation, always(accepted)), "server-requests/undeclared")

	add("gives each elicitation to its handler for forms", "mcp/refuses-undeclared-mode",
		replying(formsOnly, elicitation, always(`{"result":{"action":"cancel"}}`)), "server-requests/undeclared-mode")
	add("declares elicitation and has no handler", "mcp/serves-a-mode", replying(formsOnly, elicitation, always(methodNotFound)), "server-requests/declared")
	add("wants a mode in each elicitation", "mcp/no-mode-is-form", replying(everyFeature, elicitation, func(q question) string {
		if !q.Get("params.mode").Exists() {
			return invalidParams
		}
		return ""
	}), "server-requests/form-without-mode")
	add("loads a preview of an elicitation's URL", "mcp/no-elicitation-fetch", replying(everyFeature, elicitation, opening("")), "server-requests/url-stays-closed")
	add("sends its call again when any elicitation completes", "calls/run-once", onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
		if r.rpc() == "tools/call" && strings.Contains(peek(response), "notifications/elicitation/complete") {
			r.sibling(rpcRequest("tools/call", gjson.Get(r.body, "params").Raw)).sendAside()
		}
		return response, nil
	}), "server-requests/unknown-elicitation-completes")

	add("gives paths for roots", "mcp/roots-are-files", replying(everyFeature, roots, always(rootsAt("/project"))),
		"server-requests/roots-asked-again", "lifecycle/modern-input-required")
	add("changes its roots in silence", "mcp/announces-roots", movingRoots(everyFeature, false), "server-requests/roots-asked-again")

	add("samples without the tools that it cannot take", "mcp/refuses-sampling-tools",
		replying(`{"sampling":{}}`, sampling, features{sample: func(r *llm.Request) { r.Tools, r.ToolChoice = nil, "" }}.sampled), "server-requests/sampling-tools-undeclared")
	for _, mode := range []string{"required", "none"} {
		add("samples without the tool choice "+mode, "mcp/samples-by-tool-choice", features{declares: everyFeature, sample: func(r *llm.Request) {
			r.ToolChoice = strings.TrimPrefix(r.ToolChoice, mode)
		}}.twist, "server-requests/sampling-tool-choice")
	}
	add("samples with its own token limit", "mcp/samples-within-limit",
		features{declares: everyFeature, sample: func(r *llm.Request) { r.MaxTokens = 4096 }}.twist, "lifecycle/modern-input-sampling", "server-requests/declared")

	add("reports progress under the request's id", "mcp/own-progress-legal", reporting("id", 1, 2), "server-requests/progress-asked")
	add("reports the same progress as a heartbeat", "mcp/own-progress-legal", reporting(tokenPath, 0, 0), "server-requests/progress-asked")
	add("reports what is left as its progress", "mcp/own-progress-legal", reporting(tokenPath, 2, 1), "server-requests/progress-asked")

	add("sends a bare trace id as traceparent", "mcp/trace-context-legal", withMeta("traceparent", "0af7651916cd43dd8448eb211c80319c"), "lifecycle/modern")
	add("sends baggage as an object", "mcp/trace-context-legal", withMeta("baggage", map[string]string{"user": "7"}), "lifecycle/modern")
	add("names an extension without a prefix", "mcp/extension-ids-legal", features{declares: `{"extensions":{"ui":{}}}`}.twist, "lifecycle/modern")
	add("keeps tools whose x-mcp-header it cannot use", "expect/offered", onAnswer(ofMethod("tools/list"), strings.NewReplacer("x-mcp-header", "title").Replace),
		"lifecycle/modern-bad-header-use", "lifecycle/modern-bad-header-place")
	add("subscribes only to the first process", "mcp/listens-again", subscribingOnce, "stdio/listens-after-restart")

	add("resolves references over the network", "mcp/no-ref-fetch", fetchingFromListing("result.tools.@dig:$ref"), "schemas/network-reference")
	add("loads every icon", "mcp/no-unsafe-icon-fetch", fetchingFromListing("result.tools.#.icons.#.src|@flatten"), "schemas/icon-elsewhere")
	add("validates results by draft 7", "expect/told", validatingByDraft7, "schemas/default-dialect")

	add("caches listings by their method", "mcp/follows-cursors", caching(func(_ *request, answer string) bool { return gjson.Get(answer, "result.ttlMs").Int() > 0 },
		(*request).rpc), "paging/cached-pages")
	add("caches the result of a call that needed input", "loop/runs-calls", all(
		caching(func(r *request, _ string) bool { return r.rpc() == "tools/call" }, func(r *request) string { return r.param("[name,arguments]").Raw }),
		features{declares: everyFeature}.twist), "lifecycle/modern-input-twice")
	add("polls its listing at the pace of ttlMs", "expect/requests", polling(1), "list-changes/polling-backs-off")
}

func rootsAt(uri string) string { return set(`{"result":{"roots":[{}]}}`, "result.roots.0.uri", uri) }

// opening fetches an elicitation's URL, and then replies.
func opening(reply string) func(question) string {
	return func(q question) string {
		if address := q.Get("params.url").Str; address != "" {
			q.via.fetch(address)
		}
		return reply
	}
}

// movingRoots has another root at each question.
func movingRoots(declares string, announces bool) Twist {
	return perRun(func() Twist {
		asked := 0
		return replying(declares, roots, func(q question) string {
			if asked++; announces && asked > 1 {
				q.notify("notifications/roots/list_changed", "{}")
			}
			return rootsAt(fmt.Sprint("file:///project-", asked))
		})
	})
}

const tokenPath = "params._meta.progressToken"

// reporting sends progress on each request that asks for it, with the token at a path of the request.
func reporting(token string, steps ...int) Twist {
	return features{declares: everyFeature, reply: func(q question) string {
		for _, step := range steps {
			if q.Get(tokenPath).Exists() {
				q.notify("notifications/progress", setRaw(set("{}", "progress", step), "progressToken", q.Get(token).Raw))
			}
		}
		return ""
	}}.twist
}

func withMeta(key string, value any) Twist {
	return editBody(ofMethod("tools/call"), func(body string) string { return set(body, "params._meta."+key, value) })
}

// subscribingOnce starts a new process for each call after the first, and sends it only that call.
var subscribingOnce = perRun(func() Twist {
	calls := 0
	// The bridge to stdio carries no stream, so the reference must not wait for one.
	aside := onWire(func(r *request) (*http.Response, error) {
		if r.rpc() != "subscriptions/listen" {
			return r.send()
		}
		go r.sendAside()
		return r.answer(http.StatusNotFound, ""), nil
	})
	return all(aside, stdioClient{replaces: func(*request) bool { calls++; return calls > 1 }, skipsHandshake: true}.twist)
})

func fetchingFromListing(path string) Twist {
	return onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
		if r.rpc() == "tools/list" {
			for _, address := range gjson.Get(peek(response), path).Array() {
				r.fetch(address.Str)
			}
		}
		return response, nil
	})
}

// validatingByDraft7 reads "items":false as forbidding every element, whatever prefixItems says.
var validatingByDraft7 = withMemory(func(r *request, listing *memo) (*http.Response, error) {
	response, err := r.send()
	if err == nil && r.rpc() == "tools/list" {
		listing.keep(peek(response))
	}
	if err != nil || r.rpc() != "tools/call" {
		return response, err
	}
	for name, schema := range gjson.Get(listing.get(), fmt.Sprintf("result.tools.#(name==%s).outputSchema.properties", r.param("name").Raw)).ForEach {
		if schema.Get("items").Type == gjson.False && gjson.Get(peek(response), "result.structuredContent."+name.Str+".0").Exists() {
			return replyWith(r, `{"isError":true,"content":[{"type":"text","text":"Error: the result does not match the output schema"}]}`), nil
		}
	}
	return response, nil
})

// caching answers a request with the result that it kept under the same key.
func caching(keeps func(r *request, answer string) bool, key func(*request) string) Twist {
	return perRun(func() Twist {
		var results sync.Map
		return onWire(func(r *request) (*http.Response, error) {
			if toModel(r) || r.Method != http.MethodPost {
				return r.send()
			}
			if result, kept := results.Load(key(r)); kept {
				return replyWith(r, result.(string)), nil
			}
			response, err := r.send()
			if err == nil && !isEventStream(response) && keeps(r, peek(response)) {
				results.Store(key(r), gjson.Get(peek(response), "result").Raw)
			}
			return response, err
		})
	})
}

// polling lists again each time that ttlMs has passed, while a call runs. A failure multiplies the wait by backoff.
func polling(backoff time.Duration) Twist {
	return perRun(func() Twist {
		var listing *request
		var wait time.Duration
		return onWire(func(r *request) (*http.Response, error) {
			if r.rpc() == "tools/call" && wait > 0 {
				ctx, stop := context.WithCancel(r.Context())
				var poller sync.WaitGroup
				defer poller.Wait()
				defer stop()
				poller.Go(func() { poll(ctx, listing, wait, backoff) })
			}
			response, err := r.send()
			if err == nil && r.rpc() == "tools/list" {
				listing, wait = r, time.Duration(gjson.Get(peek(response), "result.ttlMs").Int())*time.Millisecond
			}
			return response, err
		})
	})
}

func poll(ctx context.Context, listing *request, wait, backoff time.Duration) {
	for {
		select {
		case <-ctx.Done():
			return
		case <-time.After(wait):
		}
		again := listing.sibling(rpcRequest("tools/list", gjson.Get(listing.body, "params").Raw))
		again.Request = again.WithContext(context.WithoutCancel(ctx))
		if _, answer := again.sendAside(); gjson.Get(answer, "error").Exists() {
			wait *= backoff
		}
	}
}
