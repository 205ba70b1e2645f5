package conversation

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

func text(role, text string) llm.Message {
	return llm.Message{Role: role, Blocks: []llm.Block{{Kind: llm.Text, Text: text}}}
}

func call(id, args string) llm.Message {
	return llm.Message{Role: llm.Assistant, Blocks: []llm.Block{{Kind: llm.Call, ID: id, Name: "read", Args: args, Signature: llm.Sign(id)}}}
}

func result(id, content string) llm.Message {
	return llm.Message{Role: llm.User, Blocks: []llm.Block{{Kind: llm.Result, ID: id, Content: text("", content).Blocks}}}
}

// turn is a request's messages, and last the answer.
type turn []llm.Message

func recording(provider llm.Provider, turns ...turn) *view.Run {
	t := &sim.Transcript{}
	for n, messages := range turns {
		last := len(messages) - 1
		request := &llm.Request{Model: "m", MaxTokens: 9, Messages: messages[:last]}
		sent := provider.EncodeRequest(request)
		body := provider.EncodeAnswer(request, &llm.Answer{ID: fmt.Sprint("a", n), Blocks: messages[last].Blocks, Stop: llm.EndTurn}, nil)
		t.Exchanges = append(t.Exchanges, &sim.Exchange{
			N: n + 1, Side: sim.Model, Began: sim.Moment{Seq: 2*n + 1}, Ended: sim.Moment{Seq: 2*n + 2}, Ending: sim.Complete,
			Request:  sim.Request{Method: "POST", URL: "http://model" + sent.URL.String(), Header: sent.Header, Body: sim.NewBody(sent.Body)},
			Response: sim.Response{Status: 200, Header: http.Header{"Content-Type": {"application/json"}}, Chunks: []sim.Chunk{{Data: sim.NewBody(body)}}},
		})
	}
	return view.Of(t)
}

func changes(e report.Event) (lines []string) {
	for _, p := range e.Parts {
		if p.Kind != "folded" && p.Kind != "settings" {
			lines = append(lines, strings.TrimSpace(fmt.Sprint(p.Change, " ", p.Text, " ", strings.Join(p.Findings, ""))))
		}
	}
	return lines
}

func TestDiffIsTheSameOnEveryAPI(t *testing.T) {
	ask, done := text(llm.User, "compare the files"), text(llm.Assistant, "done")
	a, gotA, b, gotB := call("call_a", `{"n":1}`), result("call_a", "first file, whole"), call("call_b", `{"n":2}`), result("call_b", "second file")
	before := turn{ask, a, gotA, b}
	for _, tc := range []struct {
		name    string
		turns   []turn
		against int
		want    []string
	}{
		{"appended", []turn{before, {ask, a, gotA, b, gotB, done}}, 1, []string{`echoed {"n":2}`, "added second file"}},
		{"a round dropped", []turn{before, {ask, b, gotB, done}}, 1, []string{`dropped {"n":1}`, "dropped first file, whole", `echoed {"n":2}`, "added second file"}},
		{"a result cut", []turn{before, {ask, a, result("call_a", "first"), b, gotB, done}}, 1, []string{"changed first", `echoed {"n":2}`, "added second file"}},
		{"the answer edited", []turn{before, {ask, a, gotA, call("call_b", `{}`), gotB, done}}, 1, []string{"changed {}", "added second file"}},
		{"the answer left out", []turn{before, {ask, a, gotA, done}}, 1, []string{`dropped {"n":2}`}},
		{"a title between", []turn{before, {text(llm.User, "name this chat"), done}, {ask, a, gotA, b, gotB, done}}, 1, []string{`echoed {"n":2}`, "added second file"}},
		{"all replaced", []turn{{ask, done}, {text(llm.User, "so far: nothing"), done}}, 1, []string{"dropped compare the files", "dropped done", "added so far: nothing"}},
		{"the first", []turn{{ask, done}}, 0, []string{"added compare the files"}},
	} {
		for _, provider := range registry.All() {
			t.Run(tc.name+"/"+provider.Name(), func(t *testing.T) {
				run := recording(provider, tc.turns...)
				events, err := Of(run, nil).Diff(run.Exchanges[len(tc.turns)-1])
				if err != nil {
					t.Fatal(err)
				}
				if diff := cmp.Diff(tc.want, changes(events[0])); diff != "" || events[0].Against != tc.against {
					t.Errorf("against %d, want %d\n%s", events[0].Against, tc.against, diff)
				}
			})
		}
	}
}

func TestEachTextIsToldOnce(t *testing.T) {
	history, turns := turn{text(llm.User, "go")}, []turn{}
	for n := range 100 {
		id := fmt.Sprint("call_", n)
		history = append(history, call(id, fmt.Sprintf(`{"n":%d}`, n)))
		turns = append(turns, slices.Clone(history))
		history = append(history, result(id, fmt.Sprintf("page %d. ", n)+strings.Repeat("é", 500)))
	}
	c := Of(recording(registry.Fallback, turns...), []report.Finding{{Rule: "results/x", Exchange: 50}})
	if n := strings.Count(fmt.Sprint(Of(c.run, nil).Events()), "page 7. "); n != 1 {
		t.Errorf("a result is told %d times", n)
	}
	excerpt := c.Excerpt()
	told := fmt.Sprint(excerpt)
	if len(excerpt) > wholeEvents || len(told) > 20_000 || strings.ToValidUTF8(told, "") != told {
		t.Errorf("the excerpt has %d events in %d bytes, or a split character", len(excerpt), len(told))
	}
	at := slices.IndexFunc(excerpt, func(e report.Event) bool { return len(e.Findings) > 0 })
	if named := excerpt[at].Parts[len(excerpt[at].Parts)-1]; !strings.HasPrefix(named.Text, "page 48. ") || len(named.Findings) != 1 {
		t.Errorf("the finding's part is %+v", named)
	}
}

func TestFindingMarksWhatItNames(t *testing.T) {
	history := turn{text(llm.User, "the task"), call("call_1", `{"n":1}`), result("call_1", "one"), call("call_12", `{"n":12}`), result("call_12", "twelve"), text(llm.Assistant, "done")}
	for _, tc := range []struct {
		rule, seen string
		want       []string
	}{
		{"provider/x", "no call has the id call_1.", []string{`{"n":1}`, "one"}},
		{"provider/x", "messages.4.content.0.extra: not permitted", []string{"twelve"}},
		{"provider/x", "messages[3].content[0].input: bad", []string{`{"n":12}`}},
		{"provider/x", "`task` is no field", nil},
		{"results/x", "`twelve`", []string{"twelve"}},
		{"results/x", "nothing", nil},
		{"outcome/x", "`twelve`", nil},
	} {
		run := recording(registry.ForName("anthropic"), history)
		events := Of(run, []report.Finding{{Rule: tc.rule, Exchange: 1, Seen: tc.seen, Message: tc.seen}}).Events()
		var got []string
		for _, p := range events[0].Parts {
			if len(p.Findings) > 0 && p.Kind != "wire" {
				got = append(got, p.Text)
			}
		}
		if !slices.Equal(got, tc.want) || len(events[0].Findings)+len(events[1].Findings) != 1 {
			t.Errorf("%s: marked %q, want %q; the finding is on %v and %v", tc.seen, got, tc.want, events[0].Findings, events[1].Findings)
		}
	}
}

func TestUnusualResultTypeIsTold(t *testing.T) {
	for kind, want := range map[string]bool{"complete": false, "draft": true} {
		x := &sim.Exchange{N: 1}
		m := &view.Message{Exchange: x, Request: &view.Message{Exchange: x}}
		m.Result = `{"resultType":"` + kind + `"}`
		if title := messageEvent(m, nil).Title; strings.Contains(title, "resultType "+kind) != want {
			t.Errorf("%s: the title is %q", kind, title)
		}
	}
}

func TestBatchIsTold(t *testing.T) {
	for _, batched := range []bool{false, true} {
		x := &sim.Exchange{N: 1}
		m := &view.Message{Exchange: x, Request: &view.Message{Exchange: x}, Batched: batched}
		if title := messageEvent(m, nil).Title; strings.Contains(title, "in a batch") != batched {
			t.Errorf("batched is %t, and the title is %q", batched, title)
		}
	}
}
