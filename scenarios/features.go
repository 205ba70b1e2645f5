package scenarios

import (
	"encoding/json"
	"maps"
	"slices"
)

// Feature is something that not every agent has. A scenario that needs one is skipped unless the agent declares it.
type Feature struct {
	// Name is how needs, launch files and the command line spell it.
	Name string
	// About says in a line what the agent does.
	About string
}

// Features returns every feature.
func Features() []Feature {
	return []Feature{
		{"system", "sends the run input's system as the system prompt"},
		{"history", "continues from the run input's messages"},
		{"stream", "asks for streamed answers when stream is true"},
		{"max-steps", "stops after maxSteps steps"},
		{"compaction", "shrinks its history by contextWindow and compactAt"},
		{"server-compaction", "leaves compaction to the provider when compact is server"},
		{"deadlines", "gives up an MCP request after requestTimeoutMs"},
		{"wait-deadlines", "extends a call's deadline by its waitMs or timeoutMs, up to maxWaitMs"},
		{"dynamic-mcp", "offers the tools mcp_connect and mcp_disconnect when dynamicMcp is on"},
		{"stdio", "starts servers that are given as a command"},
		{"sse", "connects to servers over the HTTP+SSE transport of 2024-11-05"},
		{"mcp-2026", "connects to servers that speak only 2026-07-28"},
		{"indexed-tools", "shows tools and skills as cards by toolIndex and skills, with search_tools, read_skill and write_skill"},
		{"host", "honours host.allow, host.hooks, host.fetchers and host.budget"},
	}
}

// FeatureNames returns the name of every feature.
func FeatureNames() []string {
	var names []string
	for _, feature := range Features() {
		names = append(names, feature.Name)
	}
	return names
}

var (
	inputFeatures = map[string]string{
		"system": "system", "messages": "history", "stream": "stream", "maxSteps": "max-steps",
		"contextWindow": "compaction", "compactAt": "compaction", "compactPrompt": "compaction", "compact": "compaction",
		"requestTimeoutMs": "deadlines", "maxWaitMs": "wait-deadlines", "dynamicMcp": "dynamic-mcp", "host": "host",
		"toolIndex": "indexed-tools", "skills": "indexed-tools",
	}
	inputKeys         = append(slices.Sorted(maps.Keys(inputFeatures)), "prompt", "provider", "endpoint", "model", "mcp", "maxTokens", "maxToolCalls")
	transportFeatures = map[string]string{"stdio": "stdio", "sse": "sse", "hook": "host", "webrtc": "host", "iroh": "host"}
)

// AllNeeds returns Needs, followed by the features that the input and the servers imply, less Wants.
// [Parse] stores this in Needs.
func (s *Scenario) AllNeeds() []string {
	implied := s.inputNeeds()
	for _, server := range s.Servers {
		implied[transportFeatures[server.Transport]] = true
		if server.Revision == statelessRevision && !server.BothEras && !server.Insist {
			implied["mcp-2026"] = true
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
