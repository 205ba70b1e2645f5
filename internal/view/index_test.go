package view

import (
	"math/rand/v2"
	"slices"
	"strconv"
	"testing"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/sim"
)

func TestGroupedResultsGiveTheCallThatAScanGives(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	texts := []string{"a", "b", "ab", "gone"}
	var calls []*candidate
	for n := range 200 {
		c := &candidate{ModelCall: &ModelCall{}, n: n}
		if n%7 > 0 {
			c.Result, c.result, c.beside.images = &llm.Block{}, texts[random.IntN(len(texts))], random.IntN(2)
		}
		calls = append(calls, c)
	}
	groups, taken := groupByResult(calls), map[*candidate]bool{}
	free := func(c *candidate) bool { return !taken[c] }
	for n := range 300 {
		part := []Part{{Kind: "text", Text: "a"}, {Kind: "text", Text: "b"}, {Kind: "image", Text: "data"}}[random.IntN(3)]
		sent := &arrival{ToolCall: &ToolCall{Parts: []Part{part}}}
		fits := func(c *candidate) bool { return free(c) && c.n%5 != n%5 }
		want := lastOf(calls, func(c *candidate) bool { return c.carries(sent) && fits(c) })
		if got := lastCarrier(groups, sent, free, fits); got != want {
			t.Fatalf("answer %d went to %v, want %v", n, got, want)
		}
		taken[want] = true
	}
}

func TestQuestionsFindTheirCalls(t *testing.T) {
	var calls []*ModelCall
	for n, args := range []string{`{"n":1}`, `{"n": 2}`, `{"n":2}`, `{"n":2}`} {
		calls = append(calls, &ModelCall{Block: llm.Block{ID: strconv.Itoa(n), Name: "pay", Args: args}})
	}
	index := indexCalls(calls)
	for n, c := range []struct {
		id, tool, args string
		want           int
	}{
		{"2", "pay", `{"n":1}`, 2},
		{"", "pay", `{"n":2}`, 1},
		{"", "pay", `{"n":2}`, 3},
		{"", "pay", `{"n":2}`, 1},
		{"", "other", `{}`, -1},
		{"", "pay", `{"n":9}`, 0},
	} {
		q := &Question{Question: &sim.Question{CallID: c.id, Tool: c.tool}}
		call := index.find(q, c.args)
		if got := slices.Index(calls, call); got != c.want {
			t.Fatalf("question %d is about call %d, want %d", n, got, c.want)
		}
		if call != nil {
			call.Question = q
		}
	}
}

func TestBlocksBesideACall(t *testing.T) {
	h := &history{others: []*llm.Block{{Text: "prompt"}, {Kind: llm.Image}, {Text: "label"}, {Kind: llm.Image}}}
	want := []beside{{}, {"\n", 1}, {"\nlabel\n", 1}, {"\n\nlabel\n", 2}, {"\nprompt\n\nlabel\n", 2}}
	for _, n := range []int{2, 0, 1, 4, 3} {
		if got := h.tail(n); got != want[n] {
			t.Errorf("the last %d blocks hold %+v, want %+v", n, got, want[n])
		}
	}
}
