package scenarios

import (
	"encoding/json"
	"slices"
	"strings"
)

// FeatureNames returns the name of every feature: something that not every agent has.
// A scenario that needs one is skipped unless the agent declares it.
func FeatureNames() []string {
	return []string{
		"system",            // It sends `system` as the system prompt.
		"history",           // It starts from the earlier conversation in `messages`.
		"stream",            // It asks for streamed answers or not, as `stream` says.
		"max-steps",         // It stops after `maxSteps` requests to the model.
		"compaction",        // It shortens its history, by `contextWindow` and `compactAt`.
		"server-compaction", // It leaves that to the provider when `compact` is `server`.
		"deadlines",         // It gives up on an MCP request after `requestTimeoutMs`.
		"wait-deadlines",    // It gives a call with `waitMs` or `timeoutMs` up to `maxWaitMs` more, and gives up on a model that is silent for both limits together.
		"dynamic-mcp",       // With `dynamicMcp`, it offers the tools `mcp_connect` and `mcp_disconnect`.
		"stdio",             // It starts servers that have `command`, `args`, `env` and `cwd`.
		"sse",               // It connects to servers whose `transport` is `sse`.
		"mcp-2026",          // It connects to servers that speak only MCP 2026-07-28.
		"indexed-tools",     // It honours `toolIndex` and `skills`, as the reference agent does.
		"host",              // It honours `allow`, `hooks`, `fetchers` and `budget` under `host`.
		"handoffs",          // It offers a tool `transfer_to_NAME` for each entry of `handoffs`.
		"turns",             // It takes further prompts, and keeps its history.
		"cancel",            // It ends a turn when the user cancels it.
		"approval",          // It asks the user before each call.
		"resume",            // It carries on from a saved conversation after a restart.
		"oauth",             // It logs in to a server that answers 401.
	}
}

var (
	inputFeatures = map[string]string{
		"system": "system", "messages": "history", "stream": "stream", "maxSteps": "max-steps",
		"contextWindow": "compaction", "compactAt": "compaction", "compactPrompt": "compaction", "compact": "compaction",
		"requestTimeoutMs": "deadlines", "maxWaitMs": "wait-deadlines", "dynamicMcp": "dynamic-mcp", "host": "host",
		"toolIndex": "indexed-tools", "skills": "indexed-tools", "handoffs": "handoffs",
	}
	transportFeatures = map[string]string{"stdio": "stdio", "sse": "sse", "hook": "host", "webrtc": "host", "iroh": "host"}
)

// AllNeeds returns Needs, followed by the features that the input, the servers and the turns imply, less Wants.
// [Parse] stores this in Needs.
func (s *Scenario) AllNeeds() []string {
	implied := s.inputNeeds()
	for _, server := range s.Servers {
		implied[transportFeatures[server.Transport]] = true
		implied["oauth"] = implied["oauth"] || server.OAuth != nil
		if server.Revision == statelessRevision && !server.BothEras && !server.Insist {
			implied["mcp-2026"] = true
		}
	}
	for _, turn := range s.Turns() {
		_, event := turn.Interruption()
		asks := len(turn.Allow)+len(turn.Deny) > 0 || strings.HasPrefix(event, "asked ") || strings.HasPrefix(turn.At, "asked ")
		for name, used := range map[string]bool{"cancel": turn.Cancel != "", "approval": asks, "resume": turn.Restart, "turns": event != "" || len(s.Then) > 0} {
			implied[name] = implied[name] || used
			implied["turns"] = implied["turns"] || used || slices.Contains(s.Needs, name)
		}
	}
	needs := slices.Clone(s.Needs)
	for _, name := range FeatureNames() {
		if implied[name] && !slices.Contains(needs, name) && !slices.Contains(s.Wants, name) {
			needs = append(needs, name)
		}
	}
	return needs
}

func (s *Scenario) inputFields() (fields map[string]json.RawMessage) {
	_ = json.Unmarshal(s.Input, &fields) // an input that is no object has none
	return fields
}

func (s *Scenario) inputNeeds() map[string]bool {
	input, implied := s.inputFields(), map[string]bool{}
	for key, value := range input {
		// Any agent has no dynamic servers, but not every agent can be told not to stream or compact.
		if text := string(value); text != "null" && (key != "dynamicMcp" || text != "false") {
			implied[inputFeatures[key]] = true
		}
	}
	if string(input["compact"]) == `"server"` {
		implied["compaction"], implied["server-compaction"] = false, true
	}
	return implied
}
