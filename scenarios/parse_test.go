package scenarios

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"golang.org/x/text/encoding/unicode"
)

const secondPage = `about: A tool on the second page is offered to the model and can be called.
servers:
  calc:
    pageSize: 1
    tools:
      sub: {result: "1"}
      add: {result: "5"}
prompt: add 2 and 3
model:
  - call: {tool: calc/add, args: {a: 2, b: 3}}
  - say: 2 + 3 = 5
expect:
  stop: end_turn
`

var ignoreOrigin = cmpopts.IgnoreFields(Scenario{}, "ID", "File", "Source")

func mustParse(t testing.TB, text string) *Scenario {
	t.Helper()
	s, err := Parse("f.yaml", []byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func edited(from, to string) string { return strings.Replace(secondPage, from, to, 1) }

func TestParse(t *testing.T) {
	want := &Scenario{
		ID: "f", File: "f.yaml", Source: secondPage,
		About: "A tool on the second page is offered to the model and can be called.",
		Servers: []Server{{Name: "calc", PageSize: 1, Tools: []Tool{
			{Name: "sub", Reply: Reply{Result: new("1")}},
			{Name: "add", Reply: Reply{Result: new("5")}},
		}}},
		Prompt: "add 2 and 3",
		Model:  []Turn{{Calls: []Call{{Tool: "calc/add", Args: json.RawMessage(`{"a":2,"b":3}`)}}}, {Say: new("2 + 3 = 5")}},
		Expect: Expect{Stop: []string{"end_turn"}},
	}
	if diff := cmp.Diff(want, mustParse(t, secondPage)); diff != "" {
		t.Errorf("(-want +got):\n%s", diff)
	}
}

func TestParseReadsOtherSpellingsAlike(t *testing.T) {
	windows := strings.ReplaceAll(secondPage, "\n", "\r\n")
	wide, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	if err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{
		"byte order mark": "\uFEFF" + secondPage,
		"CRLF":            windows,
		"UTF-16":          wide,
		"comments":        "# café\n---\n" + edited("pageSize: 1", "pageSize: 1 # small"),
		"number for text": edited(`"5"`, "5"),
		"shorthand":       edited(`{result: "5"}`, "5"),
		"merge key":       "x-paged: &paged {pageSize: 1}\n" + edited("pageSize: 1", "<<: *paged"),
		"lists":           edited("stop: end_turn", "stop: [end_turn]"),
	} {
		t.Run(name, func(t *testing.T) {
			got := mustParse(t, text)
			if diff := cmp.Diff(mustParse(t, secondPage), got, ignoreOrigin); diff != "" {
				t.Errorf("(-want +got):\n%s", diff)
			}
			if !strings.Contains(got.Source, "\nprompt: add 2 and 3\n") {
				t.Errorf("Source is not plain UTF-8: %q", got.Source)
			}
		})
	}
}

// Each of these puts its text on the line that its name says, of an otherwise valid scenario.
func withServerOn4(text string) string { return edited("pageSize: 1", text) }
func withToolOn6(text string) string   { return edited(`{result: "1"}`, text) }
func withTurnOn11(text string) string  { return edited("say: 2 + 3 = 5", text) }
func withExpectOn13(text string) string {
	return edited("stop: end_turn", text)
}

func manyServers(count int, server string) string {
	text := "prompt: p\nmodel: [{}]\nservers:\n"
	for i := range count {
		text += fmt.Sprintf("  s%d: %s\n", i, server)
	}
	return text
}

var refused = []struct {
	name, input string
	line        int
	wantErr     string
}{
	{"misspelt key", withServerOn4("pagesize: 1"), 4, `unknown key "pagesize"; did you mean "pageSize"?`},
	{"misspelt inline key", withToolOn6("{dealy: 1s}"), 6, `did you mean "delay"?`},
	{"wrong type", withServerOn4("pageSize: few"), 4, `pageSize must be a whole number, not "few"`},
	{"newer version", "later: key\nversion: 2\n", 2, "format version 2, and this mcpconform reads up to version 1"},
	{"no prompt", edited("prompt: add 2 and 3", ""), 1, `lacks the key "prompt"`},
	{"empty prompt", edited("add 2 and 3", `""`), 8, "prompt is missing or empty"},
	{"blank prompt", edited("add 2 and 3", `" "`), 8, "prompt is empty"},
	{"no turns", "prompt: p\nmodel:\n", 2, "model is missing or empty"},
	{"unknown feature", secondPage + "needs:\n- sse\n- studio", 16, `unknown feature "studio"; did you mean "stdio"?`},
	{"input is a list", secondPage + "input: [1]", 14, "input must be a map"},
	{"misspelt input", secondPage + "input:\n  own: 1\n  max_steps: 2", 16, `did you mean "maxSteps"?`},
	{"address in input", secondPage + `input: {a: "${clac.url}"}`, 14, `unknown server "clac"; did you mean "calc"?`},

	{"server name", edited("calc:", "my calc:"), 3, "must be 1 to 32 characters"},
	{"reserved server name", edited("calc:", "model:"), 3, "reserved for the fake model"},
	{"revision", withServerOn4("revision: 2025-11-05"), 4, "unknown revision"},
	{"both eras", withServerOn4("bothEras: true"), 4, "needs revision: 2026-07-28"},
	{"stdio over http", withServerOn4("stdio: {stderr: 1}"), 4, "stdio needs transport: stdio, and server calc has http"},
	{"hook over http", withServerOn4("hook: h"), 4, "hook needs transport: hook"},
	{"variable name", withServerOn4("transport: stdio\n    stdio: {env: {A=B: c}}"), 5, "name of an environment variable"},
	{"resource without a URI", withServerOn4("resources: {r: null}"), 4, "uri is missing"},
	{"misspelt method", withServerOn4("faults: [{on: tool/list}]"), 4, `did you mean "tools/list"?`},
	{"times and always", withServerOn4("faults: [{on: GET, times: 2, always: true}]"), 4, "give times or always, not both"},
	{"tool named as filler", "prompt: p\nmodel: [{}]\nservers: {s: {filler: 1, tools: {filler_1: a}}}", 3, "already gives server s a tool filler_1"},
	{"show", withToolOn6("{show: ad}"), 6, `server calc has no tool "ad"; did you mean "add"?`},
	{"after", withToolOn6("{cases: [{after: mul}]}"), 6, `no tool "mul"`},
	{"redirect", withToolOn6("{redirect: other}"), 6, `unknown server "other"`},
	{"two answers", withToolOn6("{hang: true, error: e}"), 6, "give hang or error, not both"},
	{"exit over http", withToolOn6("{cut: exit}"), 6, "needs transport: stdio"},
	{"mirror", withToolOn6("{mirror: true}"), 6, "mirror needs structured"},
	{"content", withToolOn6("{content: [{image: image/png, link: l}]}"), 6, "give image or link, not both"},
	{"action", withToolOn6("{before: [{onGet: true}]}"), 6, "needs one of: request, notify"},
	{"header name", withToolOn6("{headers: {a b: c}}"), 6, "name of an HTTP header"},
	{"header value", withToolOn6(`{headers: {a: "b\nc"}}`), 6, "must be one line"},
	{"event", withToolOn6("{until: canceled calc/add}"), 6, `did you mean "cancelled"?`},
	{"event's tool", withToolOn6("{until: called calc/mul}"), 6, `unknown tool "calc/mul"`},
	{"event's server", withToolOn6("{until: relisted docs}"), 6, `unknown server "docs"`},
	{"event's step", withToolOn6("{until: step 3}"), 6, "no step 3; the model's steps are 1 to 2"},
	{"event's number", withToolOn6("{until: step two}"), 6, "needs a number"},

	{"unknown tool", edited("calc/add", "calc/ad"), 10, `unknown tool "calc/ad"; did you mean "calc/add"?`},
	{"tool without its server", withTurnOn11("call: add"), 11, `did you mean "calc/add"?`},
	{"tool under an agent's name", withTurnOn11("call: calc__add"), 11, `did you mean "calc/add"?`},
	{"filler that is not there", withTurnOn11("call: calc/filler_1"), 11, "unknown tool"},
	{"call of nothing", withTurnOn11("call: {args: {}}"), 11, "a call needs one of: tool, builtin, unknown"},
	{"arguments twice", withTurnOn11("call: {tool: calc/add, args: {}, rawArgs: a}"), 11, "give args or rawArgs"},
	{"arguments as text", withTurnOn11(`call: {tool: calc/add, args: "{}"}`), 11, "args must be a map"},
	{"blocks beside say", withTurnOn11("{say: a, blocks: [{say: b}]}"), 11, "give say or blocks"},
	{"block of two", withTurnOn11("blocks: [{say: a, think: b}]"), 11, "give think or say"},
	{"misspelt stop", withTurnOn11("stop: max_token"), 11, `did you mean "max_tokens"?`},
	{"tool in a fault", withTurnOn11("faults: [{cut: close, instead: [{call: a/b}]}]"), 11, `unknown tool "a/b"`},

	{"expected tool", withExpectOn13("should: {calls: {calc/mul: 1}}"), 13, `unknown tool "calc/mul"`},
	{"expected steps", withExpectOn13("steps: 3"), 13, "the script under model has only 2"},
	{"attempts", withExpectOn13("attempts: {4: 1}"), 13, "no step 4"},
	{"offer's step", withExpectOn13("offered: [{tool: calc/add, step: 3}]"), 13, "no step 3"},
	{"sight's step", withExpectOn13("sees: [{text: a, step: 3}]"), 13, "no step 3"},
	{"told of no call", withExpectOn13("told: [{step: 2}]"), 13, "step 2 has no call 1"},
	{"a step that is no number", withExpectOn13("sees: [{text: a, step: every}]"), 13, "write 1 to 2000, or all"},
	{"the number behind all", withExpectOn13("sees: [{text: a, step: -1}]"), 13, "write 1 to 2000, or all"},
	{"a sight of nothing", withExpectOn13("sees: [{in: system}]"), 13, "needs one of: text, matches"},
	{"text and a pattern", withExpectOn13("sees: [{text: a, matches: b}]"), 13, "not both"},
	{"a bad pattern", withExpectOn13("sees: [{matches: 'a(?=b)'}]"), 13, "not a valid regular expression"},
	{"a pattern that cannot fail", withExpectOn13("sees: [{matches: 'a|'}]"), 13, "matches even an empty text"},
	{"a pattern in double quotes", withExpectOn13(`sees: [{matches: "\bword"}]`), 13, "single quotes"},
	{"an ask of nothing", withExpectOn13("asks: [{step: 1}]"), 13, "needs a setting"},
	{"an order of one", withExpectOn13("order: calc/add"), 13, "at least two"},
	{"an order with an unknown tool", withExpectOn13("order: [calc/add, calc/ad]"), 13, `did you mean "calc/add"`},
	{"arguments in place of params", withExpectOn13("requests: [{server: calc, method: tools/call, params: {a: 2}}]"), 13, "arguments: {...}"},
	{"params of an unknown tool", withExpectOn13("requests: [{server: calc, method: tools/call, params: {name: ad}}]"), 13, `did you mean "add"`},
	{"params of a GET", withExpectOn13("requests: [{server: calc, method: GET, params: {a: 2}}]"), 13, "GET has no params"},
	{"a token that no server has", withExpectOn13("requests: [{server: calc, method: GET, headers: {a: '${calc.token}'}}]"), 13, "bearer: true"},
	{"requests", withExpectOn13("requests: [{server: docs, method: GET}]"), 13, `unknown server "docs"`},
	{"empty range", withExpectOn13("calls: {calc/add: {min: 2, max: 1}}"), 13, "min is 2, which is more than max, 1"},
	{"nested levels", withExpectOn13("should: {note: {steps: 1}}"), 13, "not inside each other"},

	{"size", withToolOn6("{size: 1e12}"), 6, "size must be from 0 to 33554432"},
	{"duration", withToolOn6("{delay: 25h}"), 6, "longer than the limit"},
	{"progress", withToolOn6("{delay: 1h, progress: 1ms}"), 6, "at most 10000 times"},
	{"servers", manyServers(maxServers+1, "{}"), 3, "101 servers, and the limit is 100"},
	{"tools", manyServers(3, "{filler: 10000}"), 3, "30000 tools, and the limit is 20000"},
	{"steps", withTurnOn11("repeat: 1000\n  - repeat: 1000"), 9, "2001 steps, and the limit is 2000"},
	{"calls", withTurnOn11("{repeat: 1000, calls: [" + strings.Repeat("calc/add, ", 10) + "]}"), 11, "10001 calls, and the limit is 10000"},
	{"bytes of results", "servers: {s: {tools: {t: {cases: [{size: 1e6}]}}}}\nprompt: p\nmodel:\n- {call: s/t, repeat: 100}", 4, "96 MiB, and the limit is 64 MiB"},
	{"bytes of answers", withTurnOn11("{repeat: 1000, say: " + strings.Repeat("a", 70_000) + "}"), 11, "the limit is 64 MiB"},
}

func TestParseRefuses(t *testing.T) {
	for _, test := range refused {
		t.Run(test.name, func(t *testing.T) {
			_, err := Parse("f.yaml", []byte(test.input))
			start := fmt.Sprintf("f.yaml:%d: ", test.line)
			if err == nil || !strings.HasPrefix(err.Error(), start) || !strings.Contains(err.Error(), test.wantErr) {
				t.Errorf("got %v, want %s...%s", err, start, test.wantErr)
			}
		})
	}
}

func TestParseAccepts(t *testing.T) {
	for name, text := range map[string]string{
		"filler":                    strings.Replace(withServerOn4("filler: 12"), "calc/add", "calc/filler_12", 1),
		"any revision, insisted on": withServerOn4("revision: 1999\n    insist: true"),
		"an extension's method":     withServerOn4("faults: [{on: acme/refresh}]"),
		"a stop reason of its own":  withTurnOn11("stop: sunspots"),
		"the model's address":       secondPage + `input: {a: "${model.origin}", b: "${HOME}"}`,
		"a repeated step":           withTurnOn11("{call: calc/add, repeat: 3}") + "  told: [{step: 4}]\n  attempts: {5: 0}",
	} {
		if _, err := Parse("f.yaml", []byte(text)); err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

func TestImpliedNeeds(t *testing.T) {
	for text, want := range map[string]string{
		"input: {maxSteps: 2, system: s, mcp: []}":                    "system max-steps",
		"needs: [host, stream]\ninput: {stream: true, messages: []}":  "host stream history",
		"input: {compact: server, contextWindow: 1000}":               "server-compaction",
		"input: {dynamicMcp: false, system: null}":                    "",
		"servers: {a: {transport: sse}, b: {transport: webrtc}}":      "sse host",
		"servers: {a: {transport: stdio, revision: 2026-07-28}}":      "stdio mcp-2026",
		"servers: {a: {revision: 2026-07-28, bothEras: true}, b: {}}": "",
	} {
		if got := strings.Join(mustParse(t, "prompt: p\nmodel: [{}]\n"+text).Needs, " "); got != want {
			t.Errorf("%s: got %q, want %q", text, got, want)
		}
	}
}

func TestValidateNamesThePath(t *testing.T) {
	for want, spoil := range map[string]func(*Scenario){
		`model[0].calls[0].tool: unknown tool "calc/ad"`: func(s *Scenario) { s.Model[0].Calls[0].Tool = "calc/ad" },
		`model[0].calls[0].args: "{" is not valid JSON`:  func(s *Scenario) { s.Model[0].Calls[0].Args = []byte("{") },
		`servers.calc.tools: the name "add" is given`:    func(s *Scenario) { s.Servers[0].Tools[0].Name = "add" },
		`servers.calc.transport: transport cannot be`:    func(s *Scenario) { s.Servers[0].Transport = "ws" },
		`timeout: timeout cannot be negative`:            func(s *Scenario) { s.Timeout = -time.Second },
	} {
		s := mustParse(t, secondPage)
		spoil(s)
		if err := s.Validate(); err == nil || !strings.HasPrefix(err.Error(), "scenario f: "+want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(secondPage))
	for _, test := range refused {
		if len(test.input) < 1000 {
			f.Add([]byte(test.input))
		}
	}
	f.Add([]byte(tidy))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, err := Parse("f.yaml", data)
		switch {
		case err == nil:
			checkRoundTrip(t, s)
		case !strings.HasPrefix(err.Error(), "f.yaml:"):
			t.Errorf("the error does not name the file: %v", err)
		}
	})
}
