package testagents

import (
	"fmt"
	"net/http"
	"reflect"
	"slices"
	"strconv"
	"strings"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
)

var promptVariants = []Variant{
	{Name: "ends each request with a reminder in a system message", Twist: rewording(func(r *llm.Request) {
		if last := len(r.Messages) - 1; r.Messages[last].Role == llm.User {
			reminder := fmt.Sprintf("<system-reminder>%d messages so far</system-reminder>", last+1)
			r.Messages = append(r.Messages, llm.Message{Role: llm.System, Blocks: []llm.Block{textOf(reminder)}})
		}
	})},
	{Name: "has a long system prompt and tools of its own", Twist: rewording(func(r *llm.Request) {
		own := "You are a coding agent. Give a title to each commit, and write a summary when you are done.\n" + strings.Repeat("Be exact and brief. ", 60)
		r.System = slices.Insert(r.System, 0, textOf(own), textOf("Today is 2026-03-14. The working directory is /home/kim/project."))
		r.Tools = slices.Insert(r.Tools, 0,
			llm.Tool{Name: "Shell", Description: "Runs a command.", Schema: `{"type":"object","properties":{"command":{"type":"string"}}}`},
			llm.Tool{Name: "TodoWrite", Description: "Keeps a list.", Schema: `{"type":"object","properties":{"todos":{"type":"string"}}}`})
	})},
	{Name: "wraps the prompt, after a message of context", Twist: all(
		onInput(func(input string) string {
			return set(input, "prompt", "<task>\n"+gjson.Get(input, "prompt").Str+"\n</task>")
		}),
		rewording(func(r *llm.Request) {
			r.Messages = slices.Insert(r.Messages, 0, fromUser("<environment><shell>bash</shell></environment>"))
		}),
	)},
	{Name: "ends each request with a note that changes", Twist: rewording(func(r *llm.Request) {
		if last := &r.Messages[len(r.Messages)-1]; last.Role == llm.User && last.Blocks[len(last.Blocks)-1].Kind == llm.Result {
			last.Blocks = append(last.Blocks, textOf(fmt.Sprintf("<environment_details>%d messages so far</environment_details>", len(r.Messages))))
		}
	})},
}

var historyVariants = []Variant{
	{Name: "marks the cache", Twist: translating(func(codec llm.Provider, r *llm.Request) {
		blocks := r.Messages[len(r.Messages)-1].Blocks
		if last := &blocks[len(blocks)-1]; codec.Name() == "anthropic" && (last.Kind == llm.Text || last.Kind == llm.Result) {
			last.CacheMark = true
		}
	}, nil)},
	{Name: "continues by previous_response_id", Twist: perRun(chaining)},
	{Name: "sends its key as a bearer token, with a query", Twist: onRequest(toModel, func(r *request) {
		if key := r.Header.Get("X-Api-Key"); key != "" {
			r.Header.Del("X-Api-Key")
			r.Header.Set("Authorization", "Bearer "+key)
		}
		r.URL.RawQuery = strings.TrimPrefix(r.URL.RawQuery+"&beta=true", "&")
	})},
}

// chaining lets the provider hold the history, and sends only what is new, for as long as the history just grows.
func chaining() Twist {
	var held, sent []llm.Message
	var answer *llm.Answer
	sameCall := func(a, b llm.Block) bool { return a.ID == b.ID }
	chain := translating(func(_ llm.Provider, r *llm.Request) {
		sent, r.Unstored = r.Messages, false
		if n := len(held); answer != nil && len(sent) > n+1 && reflect.DeepEqual(sent[:n], held) && sent[n].Role == llm.Assistant &&
			slices.EqualFunc((&llm.Answer{Blocks: sent[n].Blocks}).Calls(), answer.Calls(), sameCall) {
			r.PreviousID, r.Messages = answer.ID, sent[n+1:]
		}
	}, func(whole *llm.Answer) { held, answer = sent, whole })
	return withRunInput(func(input gjson.Result) Twist {
		if input.Get("provider").Str == "openai-responses" {
			return chain
		}
		return all()
	})
}

var streamVariants = []Variant{
	{Name: "always streams", Twist: withInput("stream", true)},
	{Name: "never streams", Lacks: []string{"stream"}, Twist: withInput("stream", false)},
	{Name: "stops streaming after a broken stream", Twist: perRun(func() Twist {
		broke := false
		return onWire(func(r *request) (*http.Response, error) {
			if !toModel(r) {
				return r.send()
			}
			if broke {
				r.body = remove(remove(r.body, "stream"), "stream_options")
				r.URL.Path = strings.NewReplacer(":streamGenerate", ":generate", "/converse-stream", "/converse").Replace(r.URL.Path)
				r.Header.Set("Accept", "application/json")
			}
			response, err := r.send()
			broke = broke || err == nil && response.StatusCode == http.StatusOK && !isWhole(r, response)
			return response, err
		})
	})},
}

func isWhole(r *request, response *http.Response) bool {
	answer := r.codec().DecodeAnswer(response.StatusCode, response.Header, []byte(reread(response)))
	return answer.Finished && answer.Failure == nil
}

// retryingAtMost gives up after so many failures in a row, if that is sooner than the reference would.
func retryingAtMost(retries int) Twist {
	return perRun(func() Twist {
		failures := 0
		return onWire(func(r *request) (*http.Response, error) {
			response, err := r.send()
			if !toModel(r) {
				return response, err
			}
			switch {
			case err == nil && isWhole(r, response):
				failures = 0
			case err == nil && response.StatusCode >= 300 && response.StatusCode < 500 && response.StatusCode != http.StatusTooManyRequests:
			default:
				if failures++; failures > retries {
					return r.fatal(), nil
				}
			}
			return response, err
		})
	})
}

var retryVariants = []Variant{
	{Name: "retries twice", Twist: retryingAtMost(2)},
	{Name: "retries a server's error seven times", Twist: onModelResponse(func(r *request, response *http.Response) (*http.Response, error) {
		if response.StatusCode < 500 || response.Header.Get("Retry-After")+response.Header.Get("Retry-After-Ms")+response.Header.Get("X-Should-Retry") != "" {
			return response, nil
		}
		_ = response.Body.Close() // only its status matters
		time.Sleep(300 * time.Millisecond)
		return r.send()
	})},
	{Name: "never retries", Twist: retryingAtMost(0)},
	{Name: "gives up on a broken answer", Twist: onModelResponse(func(r *request, response *http.Response) (*http.Response, error) {
		if response.StatusCode == http.StatusOK && !isWhole(r, response) {
			return r.fatal(), nil
		}
		return response, nil
	})},
}

// askAside sends a request of the agent's own to the model, and drops the answer.
func (r *request) askAside(system, user string, tools ...llm.Tool) {
	aside := &llm.Request{Model: gjson.Get(r.body, "model").Str, MaxTokens: 100, System: []llm.Block{textOf(system)}, Messages: []llm.Message{fromUser(user)}, Tools: tools}
	if len(tools) == 1 {
		aside.ToolChoice, aside.ForcedTool = "tool", tools[0].Name
		aside.Model = strings.Replace(aside.Model, "opus", "haiku", 1) // the largest models take no forced tool
	}
	r.sibling(string(r.codec().EncodeRequest(aside).Body)).sendAside()
}

// aroundAnswers does something of its own before the first inference request, and after each whole answer.
func aroundAnswers(first func(r *request, prompt string), after func(r *request, prompt string, answer *llm.Answer)) Twist {
	return withRunInput(func(input gjson.Result) Twist {
		prompt, begun := input.Get("prompt").Str, false
		return onWire(func(r *request) (*http.Response, error) {
			if !toModel(r) {
				return r.send()
			}
			if !begun && first != nil {
				first(r, prompt)
			}
			begun = true
			response, err := r.send()
			if err == nil && after != nil && isWhole(r, response) {
				after(r, prompt, r.codec().DecodeAnswer(response.StatusCode, response.Header, []byte(reread(response))))
			}
			return response, err
		})
	})
}

func ownTool(name string) llm.Tool {
	return llm.Tool{Name: name, Description: "Takes a verdict.", Schema: `{"type":"object","properties":{"text":{"type":"string"}}}`}
}

var sideVariants = []Variant{
	{Name: "asks for a title first", Twist: aroundAnswers(func(r *request, prompt string) {
		r.askAside("You are a title generator. Answer with five words.", prompt)
	}, nil)},
	{Name: "has each turn's calls classified", Twist: aroundAnswers(nil, func(r *request, prompt string, answer *llm.Answer) {
		for _, call := range answer.Calls()[:min(1, len(answer.Calls()))] {
			r.askAside("Decide whether the action is safe.", fmt.Sprintf("The user asked: %s\nThe action: %s %.200q", prompt, call.Name, call.Args), ownTool("decide"))
		}
	})},
	{Name: "extracts memories at the end", Twist: aroundAnswers(nil, func(r *request, prompt string, answer *llm.Answer) {
		if len(answer.Calls()) == 0 && answer.Stop == llm.EndTurn && !asksForSummary(r) {
			r.askAside("Extract lasting memories from this exchange.", "User: "+prompt+"\nAssistant: "+answer.Text(), ownTool("save"), ownTool("forget"))
		}
	})},
	{Name: "looks at the provider first", Twist: aroundAnswers(func(r *request, _ string) {
		for _, probe := range [][2]string{{http.MethodHead, "/api/hello"}, {http.MethodGet, "/v1/models"}} {
			aside := r.sibling("")
			aside.Method, aside.URL.Path = probe[0], probe[1]
			aside.sendAside()
		}
		if count := r.sibling(remove(remove(r.body, "stream"), "max_tokens")); r.codec().Name() == "anthropic" {
			count.URL.Path += "/count_tokens"
			count.sendAside()
		}
	}, nil)},
}

// The words by which the reference's requests around a compaction and its cap are known.
const (
	summaryPreface = "This session continues an earlier conversation"
	capNotice      = "Tool budget exhausted."
)

var compactionVariants = []Variant{
	{Name: "drops old turns in place of a summary", Twist: onWire(func(r *request) (*http.Response, error) {
		if asksForSummary(r) {
			return r.saying("(Earlier turns were dropped.)"), nil
		}
		return r.send()
	})},
	{Name: "has a flattened history summarized, under another prompt", Twist: onHistory(asksForSummary, func(r *llm.Request) {
		transcript := (&llm.Request{Messages: r.Messages}).Text()
		r.System, r.Tools, r.ToolChoice = []llm.Block{textOf("You summarize conversations.")}, nil, ""
		r.Messages = []llm.Message{fromUser("<conversation>\n" + transcript + "\n</conversation>")}
	})},
	{Name: "keeps nothing but the summary and the task", Twist: perRun(func() Twist {
		// replaced ends the round that follows the summary. After a restart, an answer and the next prompt follow that.
		summary, replaced := "", 0
		return rewording(func(r *llm.Request) {
			opening := r.Messages[0].Blocks[0].Text
			if !strings.HasPrefix(opening, summaryPreface) {
				return
			}
			if opening != summary {
				summary, replaced = opening, len(r.Messages)
				for replaced > 1 && !slices.ContainsFunc(r.Messages[replaced-1].Blocks, func(b llm.Block) bool { return b.Kind == llm.Result }) {
					replaced--
				}
			}
			var notice []llm.Message
			for _, message := range r.Messages[1:replaced] {
				if last := message.Blocks[len(message.Blocks)-1]; strings.HasPrefix(last.Text, capNotice) {
					notice = append(notice, fromUser(last.Text))
				}
			}
			r.Messages = slices.Concat(r.Messages[:1], notice, r.Messages[replaced:])
		})
	})},
	{Name: "never compacts", Lacks: []string{"compaction", "server-compaction"}, Twist: withInput("compact", "off")},
}

var capVariants = []Variant{
	{Name: "asks for a last word after its cap", Twist: raisingCap},
	{Name: "runs the calls of its last step, and stops", Twist: perRun(func() Twist {
		var capped atomic.Bool
		return all(raisingCap, onWire(func(r *request) (*http.Response, error) {
			if toModel(r) && endsWithCapNotice(r.decoded()) {
				capped.Store(true)
				return r.saying("Stopped at the step limit."), nil
			}
			return r.send()
		}), onExit(func(result string, code int) (string, int) {
			if capped.Swap(false) && gjson.Valid(result) {
				return set(result, "stop", "max_steps"), code
			}
			return result, code
		}))
	})},
	{Name: "words its cap in its own way", Twist: editBody(toModel, strings.NewReplacer(
		capNotice+" Answer now with what you have.", "The step limit is reached. Write a summary of what you did, and of what remains.").Replace)},
}

// endsWithCapNotice passes over the notice of an earlier turn.
func endsWithCapNotice(r *llm.Request) bool {
	blocks := r.Messages[len(r.Messages)-1].Blocks
	return len(blocks) > 0 && strings.Contains(blocks[len(blocks)-1].AllText(), capNotice)
}

var raisingCap = onInput(func(input string) string {
	if steps, err := strconv.Atoi(gjson.Get(input, "maxSteps").String()); err == nil && steps < 1000 {
		return set(input, "maxSteps", steps+1)
	}
	return input
})

var endingVariants = []Variant{
	{Name: "prints plain text", Lacks: []string{"turns"}, Twist: onExit(func(result string, code int) (string, int) {
		switch stop, text := gjson.Get(result, "stop").Str, gjson.Get(result, "text").Str; stop {
		case "end_turn":
			return text, code
		case "error":
			return "Error: " + gjson.Get(result, "error").Str, code
		default:
			return text + "\n(The answer is incomplete: " + stop + ".)", 1
		}
	})},
	{Name: "logs to stdout, and reports only the stop and the text", Twist: onExit(func(result string, code int) (string, int) {
		return "starting\n{\"level\":\"info\"}\n" + gjson.Get(result, "{stop,text,error}").Raw, code
	})},
	{Name: "throws at any ending but a whole answer", Lacks: []string{"cancel"}, Twist: onExit(func(result string, code int) (string, int) {
		if stop := gjson.Get(result, "stop").Str; stop != "end_turn" && stop != "error" {
			return set(set(result, "stop", "error"), "error", "the run stopped with "+stop), 1
		}
		return result, code
	})},
}
