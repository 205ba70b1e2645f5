package scenarios

import (
	"strings"
	"testing"
)

func TestStatefulServersAreChecked(t *testing.T) {
	peer := func(turn string) string { return "relay: {daemons: {lab: {agents: {a: {turn: " + turn + "}}}}}" }
	for server, want := range map[string]string{
		"relay: {}, batch: {}":                                     "give relay or batch, not both",
		"relay: {}, tools: {send: x}":                              "already has a tool send",
		"relay: {self: main}":                                      "expected daemon/agent",
		"relay: {time: noon}":                                      "expected a time such as",
		"relay: {daemons: {a/b: {}}}":                              "the daemon name",
		"relay: {daemons: {lab: {agents: {a b: {}}}}}":             "the agent name",
		"relay: {daemons: {local: {agents: {main: {}}}}}":          "local/main is the agent under test",
		peer("{reply: x, model: [{say: x}]}"):                      "give reply or model, not both",
		peer("{denied: x}"):                                        "denied needs asks",
		peer("{model: [{call: s/sned}]}"):                          `did you mean "s/send"?`,
		peer("{model: [&a {say: x, repeat: 999}, *a, *a]}"):        "the limit is 2000",
		"batch: {lease: 1ms}":                                      "lease must be at least 10ms",
		"filters: [{on: call}]":                                    "a filter needs one of: block, replace, fail",
		"filters: [{on: call, replace: x}]":                        "replace needs match",
		"filters: [{on: send, block: x}]":                          "needs a server with relay",
		"batch: {}, filters: [{on: call, tool: remvoe, block: x}]": `did you mean "remove"?`,
		"filters: [{on: call, command: ./filter}]":                 `unknown key "command"`,
	} {
		_, err := Parse("f.yaml", []byte("prompt: x\nmodel: [{say: x}]\nservers: {s: {"+server+"}}"))
		if err == nil || !strings.HasPrefix(err.Error(), "f.yaml:3: ") || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want line 3 and %q", server, err, want)
		}
	}
}
