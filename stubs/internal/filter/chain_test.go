package filter

import (
	"context"
	"encoding/json"
	"errors"
	"log"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/typedtool/tooltest"
)

func outcome(data json.RawMessage, err error) string {
	if err != nil {
		return "error: " + err.Error()
	}
	return string(data)
}

func wantLog(t *testing.T, got string, want ...string) {
	t.Helper()
	if lines := strings.Count(got, "\n"); lines != len(want) {
		t.Errorf("%d lines in the log, want %d:\n%s", lines, len(want), got)
	}
	for _, part := range want {
		if !strings.Contains(got, part) {
			t.Errorf("no %q in the log:\n%s", part, got)
		}
	}
}

// signing adds its name to a call's argument "by".
func signing(name string) Extension {
	return Extension{Name: name, Filter: func(_ context.Context, e Event) (Verdict, error) {
		return Verdict{Data: json.RawMessage(strings.Replace(string(e.Data), `"}`, name+`"}`, 1))}, nil
	}}
}

func TestALinkBetweenTwoOthers(t *testing.T) {
	giving := func(v Verdict, err error) Extension {
		return Extension{Filter: func(context.Context, Event) (Verdict, error) { return v, err }}
	}
	const both = `{"by":"ac"}`
	for _, test := range []struct {
		name      string
		link      Extension
		want, log string
	}{
		{"passes", giving(Verdict{}, nil), both, ""},
		{"transforms", signing("b"), `{"by":"abc"}`, ""},
		{"blocks", giving(Verdict{Block: "not today"}, nil), "error: call blocked by filter b: not today", ""},
		{"fails", giving(Verdict{Block: "ignored"}, errors.New("no\ndisk")), both, `filter b is passed over on the call of s/add: no\ndisk`},
		{"gives no object", giving(Verdict{Data: json.RawMessage("[1]")}, nil), both, "its data is not a JSON object"},
		{"scribbles and panics", Extension{Filter: func(_ context.Context, e Event) (Verdict, error) {
			clear(e.Data)
			panic("oops")
		}}, both, "it panicked: oops"},
		{"hangs", Extension{Filter: func(context.Context, Event) (Verdict, error) {
			time.Sleep(time.Minute)
			return Verdict{Block: "too late"}, nil
		}}, both, "it did not answer in 5s"},
		{"is for other events", Extension{On: []string{"result"}, Filter: signing("b").Filter}, both, ""},
		{"is for another server", Extension{Servers: []string{"other"}, Filter: signing("b").Filter}, both, ""},
		{"fails to load", Extension{On: []string{"cal"}, Filter: signing("b").Filter}, both, `filter b is skipped: on has "cal"`},
	} {
		t.Run(test.name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				var logged strings.Builder
				test.link.Name = "b"
				lastRan := false
				witness := Extension{Filter: func(context.Context, Event) (Verdict, error) {
					lastRan = true
					return Verdict{}, nil
				}}
				chain := NewChain(&scenarios.Server{Name: "s"}, []Extension{signing("a"), test.link, signing("c"), witness}, log.New(&logged, "", 0))
				if got := outcome(chain.Call(t.Context(), "add", json.RawMessage(`{"by":""}`))); got != test.want {
					t.Errorf("got %s, want %s", got, test.want)
				}
				if blocked := strings.HasPrefix(test.want, "error"); lastRan == blocked {
					t.Errorf("blocked: %t, and the last link ran: %t", blocked, lastRan)
				}
				wantLog(t, logged.String(), strings.FieldsFunc(test.log, func(r rune) bool { return r == '\n' })...)
				time.Sleep(time.Minute)
			})
		})
	}
}

func TestCancellationLetsNothingThrough(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		chain := NewChain(tooltest.Server(t, "{filters: [{on: call, fail: hang}]}"), nil, nil)
		if got := outcome(chain.Call(ctx, "add", json.RawMessage(`{}`))); got != "error: cancelled" {
			t.Error(got)
		}
	})
}

func TestScriptedFilters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var logged strings.Builder
		chain := NewChain(tooltest.Server(t, `{relay: {}, filterTimeout: 1s, filters: [
			{on: call, tool: logs, block: no logs}, {on: call, match: a, replace: b},
			{on: send, fail: crash}, {on: send, fail: hang}, {on: send, match: lab, block: no shop talk}, {on: send, match: a, replace: ""},
			{on: result, match: text, replace: words}]}`), nil, log.New(&logged, "", 0))
		ctx := t.Context()
		sent, sendErr := chain.Send(ctx, "local/main", "lab/peer", "banana")
		for want, got := range map[string]string{
			"error: call blocked by filter 1: no logs":   outcome(chain.Call(ctx, "logs", json.RawMessage(`{}`))),
			`{"z":9007199254740993,"a":["b",{"a":"b"}]}`: outcome(chain.Call(ctx, "wait", json.RawMessage(`{"z":9007199254740993, "a":["a",{"a":"a"}]}`))),
			"bnn": outcome(json.RawMessage(sent), sendErr),
			`{"content":[{"type":"text","text":"words"}],"structuredContent":{"text":"words"}}`: outcome(chain.Result(ctx, "wait",
				json.RawMessage(`{"content":[{"type":"text","text":"text"}],"structuredContent":{"text":"text"}}`))),
		} {
			if got != want {
				t.Errorf("got %s, want %s", got, want)
			}
		}
		wantLog(t, logged.String(), "filter 3 is passed over on the send of s/send: it crashed", "filter 4 is passed over on the send of s/send: it did not answer in 1s")
	})
}

func TestAddTools(t *testing.T) {
	var logged strings.Builder
	server := tooltest.Server(t, "{tools: {own: kept, declared: {}}}")
	x := Extension{Name: "x", Tools: []scenarios.Tool{{Name: "new", Description: "x"}, {Name: "declared", Description: "x"}, {Name: "own", Description: "x"}}}
	var got []string
	for _, tool := range NewChain(server, []Extension{x}, log.New(&logged, "", 0)).AddTools(server.Tools) {
		got = append(got, tool.Name+":"+tool.Description)
	}
	if want := "own: declared:x new:x"; strings.Join(got, " ") != want || server.Tools[1].Description != "" {
		t.Errorf("got %q, want %q and the scenario unchanged", got, want)
	}
	wantLog(t, logged.String(), "the tool own of filter x is skipped")
}
