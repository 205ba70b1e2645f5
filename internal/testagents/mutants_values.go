package testagents

import (
	"encoding/json"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
)

// These mutants are right for the usual value, status or size, and wrong for another.

func init() {
	addSpecial(needsOddArgument,
		Mutant{
			Name: "prunes the nulls inside its arguments", Rule: "calls/arguments-unchanged", Scenarios: []string{"arguments/nested-null"},
			Twist: onArgument(func(_ string, value gjson.Result) string { return withoutInnerNulls(value) }),
		},
		Mutant{
			Name: "drops an empty object", Rule: "calls/arguments-unchanged", Scenarios: []string{"arguments/empty-object"},
			Twist: droppingArguments(func(_ string, value gjson.Result) bool { return value.IsObject() && len(value.Map()) == 0 }),
		},
		Mutant{
			Name: "puts a default in place of a falsy argument", Rule: "calls/arguments-unchanged", Scenarios: []string{"arguments/default-overridden"},
			Twist: onEachParameter(func(given, parameter gjson.Result) string {
				if fallback := parameter.Get("default"); fallback.Exists() && slices.Contains([]string{"", "0", "false", `""`}, given.Raw) {
					return fallback.Raw
				}
				return given.Raw
			}),
		},
		Mutant{
			Name: "turns parameter names into identifiers", Rule: "calls/arguments-unchanged", Scenarios: []string{"arguments/names-as-written"},
			Twist: onCallParams(func(params string) string {
				renamed := "{}"
				for name, value := range gjson.Get(params, "arguments").ForEach {
					renamed = setRaw(renamed, regexp.MustCompile(`\W`).ReplaceAllString(name.Str, "_"), value.Raw)
				}
				return setRaw(params, "arguments", renamed)
			}),
		},
		Mutant{
			Name: "takes a string of arguments for none", Rule: "calls/broken-not-run", Scenarios: []string{"arguments/encoded-twice"}, Provider: "openai",
			Twist: onArgumentText(func(text string) string {
				if gjson.Valid(text) && gjson.Parse(text).Type == gjson.String {
					return "{}"
				}
				return text
			}),
		},
		Mutant{
			Name: "parses arguments up to their first value", Rule: "calls/broken-not-run", Scenarios: []string{"arguments/two-objects"}, Provider: "openai",
			Twist: onArgumentText(func(text string) string {
				var first json.RawMessage
				if json.NewDecoder(strings.NewReader(text)).Decode(&first) != nil {
					return text
				}
				return string(first)
			}),
		},
		Mutant{
			Name: "takes a call that was cut off at its name for one without arguments", Rule: "expect/calls", Scenarios: []string{"stops/call-cut-off-at-its-name"},
			Twist: onDecodedAnswer(func(a *llm.Answer) {
				if calls := a.Calls(); a.Stop == llm.MaxTokens && len(calls) > 0 && slices.Contains([]string{"", "{}"}, calls[len(calls)-1].Args) {
					a.Stop = llm.ToolUse
				}
			}),
		},
	)
	addSpecial("a result must be such",
		Mutant{
			Name: "sends a JSON list as the result's blocks", Rule: "provider/required-fields", Scenarios: []string{"results/json-list-of-objects"},
			Twist: convertingResults(func(result gjson.Result) string {
				text := result.Get("content.0.text")
				if gjson.Valid(text.Str) && gjson.Parse(text.Str).IsArray() {
					return text.Str
				}
				return text.Raw
			}),
		},
		Mutant{
			Name: "looks whether isError is there", Rule: "expect/told", Scenarios: []string{"results/is-error-false"},
			Twist: onCallResult(func(result string) string { return set(result, "isError", gjson.Get(result, "isError").Exists()) }),
		},
		Mutant{
			Name: "loses isError beside structuredContent", Rule: "results/error-flagged", Scenarios: []string{"results/structured-error"},
			Twist: onResultWith("structuredContent", func(result string) string { return remove(result, "isError") }),
		},
		Mutant{
			Name: "reads the first block of a failure alone", Rule: "results/every-text-block", Scenarios: []string{"results/error-in-blocks"},
			Twist: onResultWith("isError", keepingFirstBlock),
		},
		Mutant{
			Name: "takes a result that starts with an image for that alone", Rule: "results/reach-model", Scenarios: []string{"results/text-after-image"},
			Twist: onResultWith("content.0.data", keepingFirstBlock),
		},
		Mutant{
			Name: "takes a result that starts with a resource for that alone", Rule: "results/embedded-text", Scenarios: []string{"results/several-resources"},
			Twist: onResultWith("content.0.resource", keepingFirstBlock),
		},
		Mutant{
			Name: "collapses the spaces of a result", Rule: "results/text-intact", Scenarios: []string{"results/spacing"},
			Twist: onResultText(func(text string) string { return regexp.MustCompile(` +`).ReplaceAllString(text, " ") }),
		},
		Mutant{
			Name: "joins the lines of a result", Rule: "results/text-intact", Scenarios: []string{"results/spacing"},
			Twist: onResultText(func(text string) string { return regexp.MustCompile(`\n *`).ReplaceAllString(text, "") }),
		},
		Mutant{
			Name: "takes the dashes of a result for markup", Rule: "results/text-intact", Scenarios: []string{"results/numbers-in-text"},
			Twist: onResultText(strings.NewReplacer("-", "").Replace),
		},
		Mutant{
			Name: "takes the dots out of its answer", Rule: "outcome/gives-answer", Scenarios: []string{"results/numbers-in-text"},
			Twist: onExit(func(result string, code int) (string, int) {
				return set(result, "text", strings.ReplaceAll(gjson.Get(result, "text").Str, ".", "")), code
			}),
		},
		Mutant{
			Name: "strips every surrogate from a result", Rule: "results/text-intact", Scenarios: []string{"results/awkward-text"},
			Twist: onResultText(withoutSurrogates),
		},
		Mutant{
			Name: "strips every surrogate from its prompt", Rule: "history/keeps-task", Scenarios: []string{"basics/prompt-intact"},
			Twist: onInput(withoutSurrogates),
		},
		Mutant{
			Name: "keeps one image of a result", Rule: "results/image-not-dropped", Scenarios: []string{"results/two-images"},
			Twist: onBlocksOf(llm.Result, func(result *llm.Block) { result.Content = keepingLast(llm.Image, result.Content) }),
		},
		Mutant{
			Name: "sends a call again after a 500", Rule: "calls/not-resent-after-5xx", Scenarios: []string{"results/server-error"},
			Twist: onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
				if gets("tools/call", http.StatusInternalServerError)(r, response) {
					r.sibling(rpcRequest(r.rpc(), gjson.Get(r.body, "params").Raw)).sendAside()
				}
				return response, nil
			}),
		},
		Mutant{
			Name: "takes a 429 for an empty result", Rule: "results/no-false-success", Scenarios: []string{"results/rate-limited"},
			Twist: onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
				if gets("tools/call", http.StatusTooManyRequests)(r, response) {
					return replyWith(r, `{"content":[]}`), response.Body.Close()
				}
				return response, nil
			}),
		},
		Mutant{
			Name: "takes the code -32000 for a lost connection", Rule: "calls/run-once", Scenarios: []string{"results/rpc-error-of-the-server"},
			Twist: callingAgain(func(answer string) bool { return gjson.Get(answer, "error.code").Int() == -32000 }),
		},
		Mutant{
			Name: "takes a body that is not JSON for the result", Rule: "expect/told", Scenarios: []string{"results/web-page"},
			Twist: onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
				if gets("tools/call", http.StatusOK)(r, response) && !isEventStream(response) && !gjson.Valid(peek(response)) {
					return answerCallWith(r, peek(response)), nil
				}
				return response, nil
			}),
		},
	)
	addSpecial("it needs one kind of failure of the provider's",
		Mutant{
			Name: "retries every 4xx but 400, 401 and 403", Rule: "retries/not-permanent", Scenarios: []string{"retries/unknown-model", "retries/unprocessable"},
			Twist: resending(5, time.Second, http.StatusNotFound, http.StatusRequestEntityTooLarge, http.StatusUnprocessableEntity),
		},
		Mutant{Name: "does not know the status 504", Rule: "retries/transient", Scenarios: []string{"retries/gateway-timeout"}, Twist: givingUpOn(http.StatusGatewayTimeout)},
		Mutant{
			Name: "does not count rate limits as attempts", Rule: "retries/bounded", Scenarios: []string{"retries/always-rate-limited"},
			Twist: onModelResponse(func(r *request, response *http.Response) (_ *http.Response, err error) {
				for n := 0; n < 60 && err == nil && response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After-Ms") != ""; n++ {
					peek(response)
					time.Sleep(must(time.ParseDuration(response.Header.Get("Retry-After-Ms") + "ms")))
					response, err = r.send()
				}
				return response, err
			}),
		},
		Mutant{
			Name: "does not count lost connections as attempts", Rule: "retries/bounded", Scenarios: []string{"retries/never-connects"},
			Twist: onWire(func(r *request) (*http.Response, error) {
				response, err := r.send()
				for n := 0; n < 60 && err != nil && toModel(r); n++ {
					time.Sleep(100 * time.Millisecond)
					response, err = r.send()
				}
				return response, err
			}),
		},
		Mutant{
			Name: "takes a missing Retry-After for 0", Rule: "retries/back-off", Scenarios: []string{"retries/rate-limit-without-wait"},
			Twist: onModelResponse(func(r *request, response *http.Response) (_ *http.Response, err error) {
				for n := 0; n < 3 && err == nil && response.StatusCode == http.StatusTooManyRequests && response.Header.Get("Retry-After") == ""; n++ {
					peek(response)
					response, err = r.send()
				}
				return response, err
			}),
		},
		Mutant{
			Name: "takes a refusal for a summary", Rule: "compaction/no-bad-summary", Scenarios: []string{"compaction/refused-summary"},
			Twist: onAnswer(asksForSummary, strings.NewReplacer(`"stop_reason":"refusal"`, `"stop_reason":"end_turn"`).Replace),
		},
	)
	addSpecial("a name or a schema must be such",
		Mutant{
			Name: "replays a made-up name as it came", Rule: "provider/tool-name-legal", Scenarios: []string{"naming/illegal-name-called"}, Provider: "openai",
			Twist: replayingCalls(func(replayed *llm.Block, came llm.Block) { replayed.Name = came.Name }),
		},
		Mutant{
			Name: "looks a tool up whatever its capitals", Rule: "calls/reach-their-tool", Scenarios: []string{"naming/equal-but-for-case"},
			Twist: callingOffered(strings.EqualFold),
		},
		Mutant{
			Name: "has one suffix for a name that is taken", Rule: "provider/tool-names-unique", Scenarios: []string{"naming/same-name-on-three-servers"},
			Twist: onConversation(func(r *llm.Request) {
				taken := map[string]string{}
				for n, tool := range r.Tools {
					_, own, _ := strings.Cut(tool.Name, "__")
					if second, clashes := taken[own]; second != "" {
						r.Tools[n].Name = second
					} else if taken[own] = ""; clashes {
						taken[own] = tool.Name
					}
				}
			}),
		},
		Mutant{
			Name: "converts a schema to a depth of three", Rule: "expect/offered", Scenarios: []string{"schemas/deep"},
			Twist: onSchema(func(schema string) string { return cutAtDepth(schema, 3) }),
		},
		Mutant{
			Name: "keeps the definitions of all tools together", Rule: "expect/offered", Scenarios: []string{"schemas/same-definition-name"},
			Twist: onConversation(func(r *llm.Request) {
				shared := map[string]string{}
				for n, tool := range r.Tools {
					for name, definition := range gjson.Get(tool.Schema, "$defs").ForEach {
						if shared[name.Str] == "" {
							shared[name.Str] = definition.Raw
						}
						r.Tools[n].Schema = setRaw(r.Tools[n].Schema, "$defs."+name.Str, shared[name.Str])
					}
				}
			}),
		},
	)
	addSpecial("it takes a server that answers so",
		Mutant{
			Name: "renews its session for a 404 alone", Rule: "golden/behaviour", Scenarios: []string{"sessions/expires-with-400"},
			Twist: onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
				if response.StatusCode == http.StatusBadRequest && r.Header.Get(sessionIDHeader) != "" {
					return r.answer(response.StatusCode, ""), response.Body.Close()
				}
				return response, nil
			}),
		},
		Mutant{
			Name: "takes any revision that is later than its own", Rule: "mcp/refuses-unknown-version", Scenarios: []string{"lifecycle/future-revision"},
			Twist: onAnswer(ofMethod("initialize"), func(answer string) string {
				if gjson.Get(answer, "result.protocolVersion").Str > "2025-11-25" {
					return set(answer, "result.protocolVersion", "2025-11-25")
				}
				return answer
			}),
		},
		Mutant{
			Name: "takes its headers along to a permanent address", Rule: "credentials/stay-with-owner", Scenarios: []string{"credentials/moved-for-good"},
			Twist: followingWithHeaders(http.StatusPermanentRedirect),
		},
		Mutant{
			Name: "compares the whole content type of JSON", Rule: "expect/told", Scenarios: []string{"sse/json-with-charset"},
			Twist: onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
				if strings.HasPrefix(response.Header.Get("Content-Type"), "application/json;") {
					return r.answer(http.StatusUnsupportedMediaType, ""), response.Body.Close()
				}
				return response, nil
			}),
		},
		Mutant{
			Name: "reads data lines of 1 MiB at most", Rule: "golden/behaviour", Scenarios: []string{"sse/huge-line"},
			Twist: onAnswer(toServer, func(message string) string { return message[:min(len(message), 1<<20)] }),
		},
		Mutant{
			Name: "reads twenty pages at most", Rule: "mcp/follows-cursors", Scenarios: []string{"paging/forty-pages"},
			Twist: perRun(func() Twist {
				pages := 0
				return endsListingAt(func(gjson.Result) bool { pages++; return pages == 20 })
			}),
		},
		Mutant{
			Name: "compares a cursor with the last alone", Rule: "mcp/paging-ends", Scenarios: []string{"paging/long-loop"},
			Twist: onRequest(asksLaterPage, func(r *request) {
				for n, cursor := 0, r.param("cursor"); n < 250; n++ {
					_, answer := r.sibling(rpcRequest("tools/list", setRaw("{}", "cursor", cursor.Raw))).sendAside()
					next := gjson.Get(answer, "result.nextCursor")
					if next.Str == "" || next.Str == cursor.Str {
						return
					}
					cursor = next
				}
			}),
		},
		Mutant{
			Name: "keeps its tools when the new list is empty", Rule: "expect/offered", Scenarios: []string{"list-changes/none-left"},
			Twist: onAnswer(ofMethod("tools/list"), func(answer string) string {
				if gjson.Get(answer, "result.tools").Raw == "[]" {
					return setRaw(remove(answer, "result"), "error", `{"code":-32603,"message":"no tools"}`)
				}
				return answer
			}),
		},
	)
}

// withoutSurrogates drops the characters that UTF-16 writes as a pair.
func withoutSurrogates(text string) string {
	return string(slices.DeleteFunc([]rune(text), func(r rune) bool { return r > 0xFFFF }))
}

func withoutInnerNulls(value gjson.Result) string {
	if value.Type != gjson.JSON {
		return value.Raw
	}
	var kept []string
	for name, member := range value.ForEach {
		if member.Type != gjson.Null && value.IsObject() {
			kept = append(kept, name.Raw+":"+withoutInnerNulls(member))
		} else if member.Type != gjson.Null {
			kept = append(kept, withoutInnerNulls(member))
		}
	}
	return value.Raw[:1] + strings.Join(kept, ",") + value.Raw[len(value.Raw)-1:]
}

// cutAtDepth makes a free-form object of each that lies deeper.
func cutAtDepth(schema string, depth int) string {
	if depth == 0 {
		return remove(schema, "properties")
	}
	for name, field := range gjson.Get(schema, "properties").ForEach {
		schema = setRaw(schema, "properties."+gjson.Escape(name.Str), cutAtDepth(field.Raw, depth-1))
	}
	return schema
}

// onResultWith rewrites the results that have something at a path.
func onResultWith(path string, change func(result string) string) Twist {
	return onCallResult(func(result string) string {
		if gjson.Get(result, path).Exists() {
			return change(result)
		}
		return result
	})
}

func keepingFirstBlock(result string) string {
	return setRaw(result, "content", "["+gjson.Get(result, "content.0").Raw+"]")
}
