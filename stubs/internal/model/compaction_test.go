package model

import (
	"net/http"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/sim"
)

const compacting = `model:
  - call: calc/add
  - {call: calc/add, usage: {input: 190000}, summary: So far.}
  - call: calc/sub
  - say: done`

var summaryRequests = map[string]func(c *client){
	"an instruction":                  func(c *client) { c.add(user("Summarize the conversation.")) },
	"an instruction in unknown words": func(c *client) { c.add(user("Fasse dich kurz.")) },
	"an instruction and a reminder":   func(c *client) { c.add(user("Fasse dich kurz.")); c.add(user("<reminder>6 messages</reminder>")) },
	"an instruction in tags":          func(c *client) { c.add(user("Halt.")); c.add(user("<task>Summarize the conversation.</task>")) },
	"a prompt of its own":             func(c *client) { c.System = say("Fasse zusammen."); c.withoutTools(); c.add(user("Los.")) },
	"the older half":                  func(c *client) { c.Messages = c.Messages[:3]; c.add(user("Write a summary of this.")) },
	"a flattened history":             func(c *client) { c.Tools, c.Messages = nil, []llm.Message{user(c.Text())} },
	"a flattened history with tools":  func(c *client) { c.System, c.Messages = say("Kürze."), []llm.Message{user(c.Text())} },
}

var resumptions = map[string]func(c *client, summary string){
	"the summary alone": func(c *client, summary string) {
		c.Messages = []llm.Message{user("Summarize no more; this is the summary: " + summary)}
	},
	"with the last round": func(c *client, summary string) { c.Messages = append([]llm.Message{user(summary)}, c.Messages[3:]...) },
	"in the system prompt": func(c *client, summary string) {
		c.System, c.Messages = say(summary), []llm.Message{user(prompt)}
	},
	"as the model's words": func(c *client, summary string) {
		c.Messages = []llm.Message{user("What did we do?"), {Role: llm.Assistant, Blocks: say(summary)}, user("Go on.")}
	},
	"without its nonce": func(c *client, _ string) { c.Messages = []llm.Message{user("So far. Go on.")} },
}

func TestScriptResumesAfterAnyCompaction(t *testing.T) {
	for asked, askForSummary := range summaryRequests {
		for resumed, resume := range resumptions {
			t.Run(asked+"/"+resumed, func(t *testing.T) {
				onEveryAPI(t, compacting, Options{}, func(t *testing.T, c *client) {
					c.step()
					c.step()
					summarizer := c.fork()
					askForSummary(summarizer)
					summary := summarizer.ask().Text()
					if want := "<summary>So far. [" + summaryNonce(3) + "]</summary>"; summary != want {
						t.Errorf("summary = %q, want %q", summary, want)
					}
					resume(c, summary)
					c.wantAnswer(c.step(), "x2{}")
					c.wantAnswer(c.step(), "done")
					c.wantCourse("step 1, step 2, summary 3, step 3, step 4")
				})
			})
		}
	}
}

func TestScriptGoesOnWithoutASummary(t *testing.T) {
	for name, shorten := range map[string]func(c *client){
		"keeps all":            func(*client) {},
		"keeps the last round": func(c *client) { c.Messages = append(c.Messages[:1], c.Messages[3:]...) },
		"keeps the prompt":     func(c *client) { c.Messages = c.Messages[:1] },
		"adds a reminder":      func(c *client) { c.add(user("<reminder>5 messages</reminder>")) },
		"says what it dropped": func(c *client) {
			c.Messages = append(c.Messages[:1], c.Messages[3:]...)
			c.add(user("[1 round dropped]"))
		},
	} {
		t.Run(name, func(t *testing.T) {
			onEveryAPI(t, compacting, Options{}, func(_ *testing.T, c *client) {
				c.step()
				c.step()
				shorten(c)
				c.step()
				c.wantAnswer(c.step(), "done")
				c.wantCourse("step 1, step 2, step 3, step 4")
			})
		})
	}
}

func TestScriptedSummaries(t *testing.T) {
	nonce := " [" + summaryNonce(2) + "]"
	tests := []struct {
		summary, want string
		stop          llm.Stop
	}{
		{`{text: ""}`, "", llm.EndTurn},
		{`{text: Short., bare: true}`, "Short." + nonce, llm.EndTurn},
		{`{text: Cut, stop: max_tokens}`, "<summary>Cut" + nonce, llm.MaxTokens},
	}
	for _, test := range tests {
		c := newClient(t, anthropic, "model: [{call: calc/add, summary: "+test.summary+"}, {say: done}]", Options{})
		c.step()
		if got := c.add(user("Summarize.")).ask(); got.Text() != test.want || got.Stop != test.stop {
			t.Errorf("%s gave %q with stop %s", test.summary, got.Text(), got.Stop)
		}
	}
}

func TestSummingUpAtTheCapIsAStep(t *testing.T) {
	onEveryAPI(t, "input: {maxSteps: 2}\n"+twoCalls, Options{}, func(t *testing.T, c *client) {
		c.step()
		c.withoutTools()
		c.wantAnswer(c.add(user("No more tools. Summarize what you did.")).ask(), withoutToolsText)
		if note := c.note(); note.Role != sim.RoleStep || note.Miss != "" {
			t.Errorf("note = %+v", note)
		}
	})
}

func TestScriptedOverflowHoldsUntilTheRequestShrinks(t *testing.T) {
	onEveryAPI(t, "model: [{call: calc/add}, {say: done, faults: [{error: overflow}]}]", Options{}, func(t *testing.T, c *client) {
		c.step()
		for range 2 {
			if failure := c.ask().Failure; failure == nil || failure.Kind != llm.Overflow {
				t.Fatalf("failure = %+v", failure)
			}
		}
		c.Messages[2].Blocks[0].Content = say("-")
		c.wantAnswer(c.ask(), "done")
		c.wantCourse("step 1, step 2 overflow, step 2 overflow, step 2")
	})
}

func TestWindow(t *testing.T) {
	onEveryAPI(t, "window: 1000\n"+twoCalls, Options{}, func(t *testing.T, c *client) {
		c.take(c.ask(), llm.Block{Content: say(strings.Repeat("x", 3500))})
		c.take(c.ask(), llm.Block{Content: say(strings.Repeat("x", 500))})
		if failure := c.ask().Failure; failure == nil || failure.Kind != llm.Overflow || c.note().Hidden {
			t.Errorf("failure = %+v, note = %+v", failure, c.note())
		}
		c.System = say(strings.Repeat("x", 4000))
		if c.ask(); !c.note().Hidden {
			t.Error("a system prompt that fills the window is held against the agent")
		}
	})
}

func TestServerCompaction(t *testing.T) {
	const script = "model: [{call: calc/add}, {compaction: So far., call: calc/sub}, {say: done}]"
	tests := []struct {
		name string
		ask  func(c *client)
		want string
	}{
		{"not asked for", func(*client) {}, "step 1, step 2, step 3"},
		{"by threshold", func(c *client) { c.ServerCompaction, c.CompactAt = true, 50_000 }, "step 1, step 2, step 3"},
		{"with a pause", func(c *client) { c.ServerCompaction, c.CompactAt, c.PauseAfterCompaction = true, 50_000, true }, "step 1, summary 2, step 2, step 3"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			c := newClient(t, anthropic, script, Options{})
			test.ask(c)
			blocks := 0
			for text := ""; text != "done" && len(c.Messages) < 10; {
				answer := c.step()
				if text = answer.Text(); answer.Blocks[0].Kind == llm.Compaction {
					blocks++
				}
			}
			c.wantCourse(test.want)
			if (blocks == 1) != c.ServerCompaction || blocks > 1 {
				t.Errorf("%d compaction blocks", blocks)
			}
		})
	}
}

func TestCompactionEndpoint(t *testing.T) {
	c := newClient(t, responses, twoCalls, Options{})
	c.step()
	response := c.do(http.MethodPost, "/v1/responses/compact", c.provider.EncodeRequest(&c.Request).Body)
	blocks := c.provider.DecodeAnswer(response.Code, nil, response.Body.Bytes()).Blocks
	c.Messages = []llm.Message{user(prompt), {Role: llm.Assistant, Blocks: blocks[len(blocks)-1:]}}
	c.wantAnswer(c.step(), "x2{}")
	c.wantCourse("step 1, summary 2, step 2")
}
