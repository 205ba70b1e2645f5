package scenarios

import (
	"slices"
	"strings"
	"testing"
)

// conversation has its first turn's acts on line 6, and further keys of its second turn from line 10.
func conversation(first, second string) string {
	return `servers: {bank: {tools: {pay: paid, balance: "120"}}}
prompt: pay the bill
model:
  - call: bank/pay
  - {say: paid, faults: [{status: 429}]}
` + first + `
then:
  - prompt: what is left
    model: [call: bank/balance, say: "120"]
    ` + second + "\n"
}

func TestConversationImpliesItsFeatures(t *testing.T) {
	for _, test := range []struct{ first, second, want string }{
		{"", "", "turns"},
		{"cancel: retry 2", "at: retry 2", "turns cancel"},
		{"kill: step 1 at arguments", "", "turns resume"},
		{"quit: asked bank/pay", "", "turns approval resume"},
		{"deny: bank/pay", "allow: [{tool: bank/balance, until: asked bank/pay}]", "turns approval"},
		{"", "switch: {provider: other}", "turns resume"},
		{"", "user: bob", "turns"},
	} {
		s := mustParse(t, conversation(test.first, test.second))
		if !slices.Equal(s.Needs, strings.Fields(test.want)) {
			t.Errorf("%q, %q: got the needs %v, want %s", test.first, test.second, s.Needs, test.want)
		}
		text, err := Marshal(s)
		if err != nil || !slices.Equal(mustParse(t, string(text)).Needs, s.Needs) {
			t.Errorf("%q, %q: written as %s, %v", test.first, test.second, text, err)
		}
	}
}

func TestConversationIsRefused(t *testing.T) {
	for _, test := range []struct{ text, line, want string }{
		{conversation("cancel: caled bank/pay", ""), ":6:", `did you mean "called"`},
		{conversation("cancel: called bank/balance", ""), ":6:", "does not call bank/balance in that turn"},
		{conversation("cancel: called pay", ""), ":6:", `did you mean "bank/pay"`},
		{conversation("cancel: true", ""), ":6:", "unknown event"},
		{conversation("cancel: step 3", ""), ":6:", "whose steps are 1 to 2"},
		{conversation("cancel: step 1 at txt", ""), ":6:", `did you mean "text"`},
		{conversation("cancel: retry 1", ""), ":6:", "step 1 has no faults"},
		{conversation("cancel: summary\nkill: summary", ""), ":7:", "give cancel or kill, not both"},
		{conversation("deny: {tool: bank/pay, args: 7}", ""), ":6:", "args must be a map"},
		{conversation("expect: {turns: {3: {stop: error}}}", ""), ":6:", "there is no turn 3"},
		{conversation("", "kill: step 3"), ":10:", "kill needs a later turn"},
		{conversation("", "at: step 3"), ":10:", "whose steps are 1 to 2"},
		{conversation("kill: step 1", "at: step 1"), ":10:", "the agent is restarted after that turn"},
		{conversation("", "switch: {provider: antropic}"), ":10:", `did you mean "anthropic"`},
		{conversation("kill: step 1", "user: bob"), ":8:", "both a restart and a second user"},
		{strings.Replace(conversation("", ""), "what is left", "pay the bill again", 1), ":8:", "that of turn 1 cannot be told apart"},
		{strings.Replace(conversation("", ""), "{say: paid, faults: [{status: 429}]}", "call: bank/pay", 1), ":5:", "add a step with say"},
		{conversation("", "") + "  - {prompt: again, model: [{call: bank/pay, repeat: 1000}, {say: x, repeat: 1000}]}\n", ":3:", "the limit is 2000"},
	} {
		if _, err := Parse("talk.yaml", []byte(test.text)); err == nil || !strings.Contains(err.Error(), "talk.yaml"+test.line) || !strings.Contains(err.Error(), test.want) {
			t.Errorf("got %v, want line %s and %q", err, test.line, test.want)
		}
	}
}
