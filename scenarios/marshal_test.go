package scenarios

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
)

const tidy = `about: Every shorthand is used.
needs: stream
servers:
  calc:
    tools:
      sub: "1"
      add:
        schema: null
        structured: {z: 9007199254740993, a: 1.0}
        delay: 1.5s
      fail: {error: boom}
prompt: |-
  two
  lines
input:
  stream: true
model:
  - think: hm
    calls: [calc/sub, calc/fail]
  - call: {tool: calc/add, args: {b: "2", a: null}}
  - say: ""
expect:
  stop: end_turn
  steps: 3
  calls:
    calc/add: {min: 1}
    calc/sub: 0
`

func checkRoundTrip(t *testing.T, s *Scenario) {
	t.Helper()
	text, err := Marshal(s)
	if err != nil {
		t.Fatalf("%s: %v", s.ID, err)
	}
	if diff := cmp.Diff(s, mustParse(t, string(text)), ignoreOrigin); diff != "" {
		t.Errorf("%s changed (-before +after):\n%s\nin:\n%s", s.ID, diff, text)
	}
}

func TestMarshalIsTidy(t *testing.T) {
	got, err := Marshal(mustParse(t, tidy))
	if err != nil || string(got) != tidy {
		t.Errorf("got %v\n%s\nwant\n%s", err, got, tidy)
	}
}

func TestMarshalKeepsBuiltinScenarios(t *testing.T) {
	all, err := Builtin()
	if err != nil {
		t.Fatal(err)
	}
	for _, s := range all {
		checkRoundTrip(t, s)
	}
}

// Recordings bring any text, so this joins the pieces that mean something in YAML.
func TestMarshalKeepsAnyText(t *testing.T) {
	pieces := strings.Split("a| |\n|\t|\r|:|#|-|?|,|[|{|}|'|\"|\\|&|*|!|%|@|>|~|<<|---|null|true|no|1|0x1|1e3|.5|2026-01-02|é|😀|\x00|\x1b|\x7f|\u0085|\u00a0|\uFEFF", "|")
	random := rand.New(rand.NewPCG(1, 2))
	text := func() (text string) {
		for range random.IntN(5) {
			text += pieces[random.IntN(len(pieces))]
		}
		return text
	}
	for i := 0; i < 400 && !t.Failed(); i++ {
		var args strings.Builder
		encoder := json.NewEncoder(&args)
		encoder.SetEscapeHTML(false)
		if err := encoder.Encode(map[string]any{text(): text(), text(): []string{text()}}); err != nil {
			t.Fatal(err)
		}
		name := text()
		checkRoundTrip(t, &Scenario{
			About:   text(),
			Prompt:  text() + "p" + text(),
			Servers: []Server{{Name: "s", Cursors: []string{text(), text()}, Tools: []Tool{{Name: name, Reply: Reply{Result: new(text())}}}}},
			Model:   []Turn{{Say: new(text()), Calls: []Call{{Tool: ToolRef("s/" + name), Args: []byte(strings.TrimSpace(args.String()))}}}},
		})
	}
}

func TestMarshalRefuses(t *testing.T) {
	for want, spoil := range map[string]func(*Scenario){
		"Go function": func(s *Scenario) {
			s.Servers[0].Tools[0].Func = func(context.Context, json.RawMessage) Reply { return Reply{} }
		},
		"unknown tool":   func(s *Scenario) { s.Servers = nil },
		"given twice":    func(s *Scenario) { s.Input = []byte(`{"a":1,"a":2}`) },
		"limit of 4 MiB": func(s *Scenario) { s.About = strings.Repeat("a", 4<<20) },
	} {
		s := mustParse(t, secondPage)
		spoil(s)
		if _, err := Marshal(s); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}
