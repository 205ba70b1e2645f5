package scenarios

import (
	"slices"
	"strings"
)

// stopReasons are translated for each provider.
var stopReasons = []string{
	"end_turn", "tool_use", "max_tokens", "refusal", "content_filter", "pause_turn", "stop_sequence", "context_window", "compaction", "malformed_call",
}

func (t Turn) plays() int { return max(1, t.Repeat) }

func (v *validator) checkTurn(t *Turn) {
	for _, part := range []given{{"think", t.Think != nil}, {"say", t.Say != nil}, {"calls", len(t.Calls) > 0}} {
		v.atMostOne(part, given{"blocks", len(t.Blocks) > 0})
	}
	v.each("until", t.Until, v.checkEvent)
	v.in(func() { v.checkSpelling("stop reason", t.Stop, stopReasons) }, "stop")
	if t.Summary != nil {
		v.in(func() { v.checkSpelling("stop reason", t.Summary.Stop, stopReasons) }, "summary", "stop")
	}
}

// checkAgents sees that a script changes its agent only once the model has called on another.
func (v *validator) checkAgents(script []Turn) {
	for n, t := range script {
		if t.Agent != script[0].Agent {
			v.in(func() {
				v.fail("no earlier step hands over to the agent %.80q; first call the tool that hands over, as in call: {builtin: transfer_to_billing}", t.Agent)
			}, "model", n)
		}
		if slices.ContainsFunc(t.Parts(), func(b Block) bool { return b.Call != nil && b.Call.Builtin != "" }) {
			return
		}
	}
}

func (v *validator) checkCall(c *Call) {
	v.exactlyOne("a call", given{"tool", c.Tool != ""}, given{"builtin", c.Builtin != ""}, given{"unknown", c.Unknown != ""})
	v.atMostOne(given{"args", len(c.Args) > 0}, given{"rawArgs", c.RawArgs != nil})
	if len(c.Args) > 0 && !strings.HasPrefix(strings.TrimSpace(string(c.Args)), "{") {
		v.failAt("args", "args must be a map; rawArgs sends any other text")
	}
	v.checkAddresses("args", string(c.Args))
}

func (v *validator) checkModelFault(f *ModelFault) {
	v.atMostOne(given{"times", f.Times != 0}, given{"always", f.Always})
	v.checkHeaders(f.Headers)
}
