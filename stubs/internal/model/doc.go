// Package model plays the model of a scenario, on every provider's API.
//
//	stub := model.New(scenario, model.Options{})
//	server := &http.Server{Handler: recorder.Handler(sim.Model, "", stub.Answer)}
//
// A request is read (reading.go, history.go), placed in the script (turns.go, place.go, compaction.go), given a
// reply (decide.go, compose.go) and answered (deliver.go). Only the middle two share state between requests.
//
// # Endpoints
//
// Beside each API's inference path, the stub counts tokens (/v1/messages/count_tokens, /v1/responses/input_tokens,
// :countTokens, /count-tokens), compacts (/v1/responses/compact) and lists the run's model (/v1/models). Any prefix and
// query string will do. Other paths get 404 in the provider's error shape, and a missing or wrong key gets 401. A request
// that the provider would refuse uses up none of the step's faults.
//
// # Finding the step
//
// The history decides. The call id toolu_mcs3a1n2 is the second call of the first attempt at step 3, so a request that
// holds it asks for step 4. Answers without such an id are found by their text or their calls. The transcript's note
// gives each request's step and its role:
//
//   - step: it continues the conversation, and gets the script's answer.
//   - summary: it asks for a summary, and gets one with a nonce.
//   - reach: its tools are hidden, or it forces a tool that the step does not call. It gets a call of the agent's
//     search tool, or of the forced one.
//   - side: it forces one of the agent's own tools, asks for a title or memories, lacks the prompt, follows the final
//     answer, or looks less like the loop than another request at the same place. It gets OK, or the scenario's side.
//
// A step that cannot be played has a miss in its note, and gets plain text that says why: a tool was not offered, the
// script has ended, or five answers to the step never came back in the history.
//
// # Finding a tool
//
// The model calls the tool whose description has the marker. If tools are in a namespace, it names that. If they are
// deferred to the provider's search, it runs that search in the same answer. If the agent has a search tool, it searches
// up to three times: by the listed name or the marker, by server and tool name, and by the marker. Some search tools
// do not say what they can find; the model then assumes that they have every tool that the servers last listed. If the
// agent has a dispatcher that takes a name and arguments, the model calls it with the name that stands beside the marker.
//
// Under tool_choice none, or when an agent takes all tools away at its step cap, the step's calls are left out, unless it
// has insist. A forced call of a tool that the step does not call gets harmless arguments, and uses up no step.
//
// # Compaction
//
// A compaction is due after a step with summary, and after a request was refused as too long. A request that then adds an
// instruction to the old history, or carries it under another prompt, gets the summary. Any other gets the next step, so
// an agent may truncate, and expect.compactions judges one that does nothing. At other times a request gets a summary only
// if its words ask for one. A step's compaction block goes to a request that asks for server-side compaction.
//
// # Tokens, window and cache
//
// A token is four bytes of text, tool definitions included, and an image is 1,500. A request over the window is refused,
// unless it asks the provider to truncate or compact. If the agent's own system prompt and tools take over half of the
// window, that refusal makes the result inconclusive.
//
// The cache matches prefixes in the order tools, system, messages. It holds one for five minutes from its last use, for an
// hour under ttl "1h", and for a day under prompt_cache_retention "24h". The shortest is 1,024 tokens, but 512 on Opus 5,
// Fable 5 and Mythos 5; 2,048 on Opus 4.7, Mythos Preview and Haiku 3.5; and 4,096 on Opus 4.5, Opus 4.6 and Haiku 4.5.
// Claude Code's x-anthropic-billing-header block is no part of the prompt.
//
// Anthropic and Bedrock write at each cache mark, and read the longest written prefix within 20 blocks before a mark, where
// a run of calls or results counts as one block. OpenAI and Gemini write at every block without reporting it, and read the
// longest prefix, OpenAI in steps of 128 tokens.
//
// # Faults
//
// In an answer that is not streamed, reset, close and stall fall in the middle of the body, and error is an HTTP error. A
// stream that lacks the place that a fault names is cut before its stop reason. A retryAfter in seconds or as a date is
// rounded up.
package model
