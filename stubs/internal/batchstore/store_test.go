package batchstore

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpconform/mcpconform/stubs/internal/typedtool/tooltest"
)

const untouched = `{"entries":1,"undoSteps":0}`

// open returns the tools of a store, behind a filter that blocks the key "locked".
func open(t *testing.T, spec string) tooltest.Tools {
	store := New(tooltest.Server(t, "{batch: "+spec+"}").Batch, func(context.Context, int, int) {})
	t.Cleanup(store.Close)
	return store.Tools(func(_ context.Context, _ string, args json.RawMessage) (json.RawMessage, error) {
		if strings.Contains(string(args), "locked") {
			return nil, errors.New("blocked")
		}
		return args, nil
	})
}

func call(tool, key string) string {
	if tool == "create" || tool == "update" {
		return fmt.Sprintf(`{"tool":%q,"args":{"key":%q,"value":"by %[1]s"}}`, tool, key)
	}
	return fmt.Sprintf(`{"tool":%q,"args":{"key":%q}}`, tool, key)
}

func batch(onRefusal string, calls ...string) string {
	return fmt.Sprintf(`{"onRefusal":%q,"calls":[%s]}`, onRefusal, strings.Join(calls, ","))
}

func creates(n int) (calls []string) {
	for i := range n {
		calls = append(calls, call("create", fmt.Sprint("k", i)))
	}
	return calls
}

func TestEachChangeIsAnUndoStep(t *testing.T) {
	tools := open(t, "{entries: {a: first}}")
	tools.Want(t, "create", `{"key":"a","value":"x"}`, `error: there is already an entry "a"`)
	tools.Want(t, "update", `{"key":"b","value":"x"}`, `error: there is no entry "b"`)
	tools.Want(t, "update", `{"key":"a","value":"second"}`, "updated a")
	tools.Want(t, "remove", `{"key":"a"}`, "removed a")
	tools.Want(t, "list", `{}`, `{"keys":[]}`)
	tools.Want(t, "undo", `{}`, `{"entries":1,"undoSteps":1}`)
	tools.Want(t, "get", `{"key":"a"}`, `{"key":"a","value":"second"}`)
	tools.Want(t, "undo", `{}`, untouched)
	tools.Want(t, "get", `{"key":"a","value":null}`, `{"key":"a","value":"first"}`)
	tools.Want(t, "undo", `{}`, "error: there is nothing to undo")
}

func TestOldUndoStepsAreDropped(t *testing.T) {
	tools := open(t, "{}")
	for i := range maxUndoSteps + 1 {
		tools.Want(t, "create", fmt.Sprintf(`{"key":"k%d","value":""}`, i), "created…")
	}
	tools.Want(t, "status", `{}`, `{"entries":101,"undoSteps":100}`)
}

func TestBatch(t *testing.T) {
	const rejected = "error: the batch is rejected at call 2, and nothing was applied: "
	create := call("create", "b")
	for _, test := range []struct{ name, args, want, status string }{
		{"each call sees those before it", batch("stop", create, call("update", "b"), call("get", "b"), `{"tool":"list"}`),
			`{"applied":4,"skipped":0,"results":[{"result":"created b"},{"result":"updated b"},` +
				`{"result":{"key":"b","value":"by update"}},{"result":{"keys":["a","b"]}}]}`, `{"entries":2,"undoSteps":1}`},
		{"stop applies nothing", batch("stop", create, create),
			`error: the batch stopped at call 2 (create), and nothing was applied: there is already an entry "b"`, untouched},
		{"stop is the default", `{"calls":[` + create + "," + create + `]}`, "error: the batch stopped at call 2…", untouched},
		{"skip applies the rest", batch("skip", create, create, call("create", "c")),
			`{"applied":2,"skipped":1,"results":[{"result":"created b"},{"refused":"there is already an entry \"b\""},{"result":"created c"}]}`,
			`{"entries":3,"undoSteps":1}`},
		{"a filter's block is a refusal", batch("skip", call("create", "locked")),
			`{"applied":0,"skipped":1,"results":[{"refused":"blocked"}]}`, untouched},
		{"reads are no undo step", batch("stop", call("get", "a")), `{"applied":1,…`, untouched},
		{"unknown tool", batch("skip", create, call("remvoe", "a")), rejected + `a batch has no tool "remvoe"; did you mean "remove"?`, untouched},
		{"undo inside", batch("skip", create, `{"tool":"undo"}`), rejected + `a batch has no tool "undo"…`, untouched},
		{"invalid input", batch("skip", create, `{"tool":"create","args":{"key":"c"}}`), rejected + "invalid input for create…", untouched},
		{"nested", batch("skip", create, `{"tool":"run_batch","args":`+batch("stop", create)+`}`), rejected + "a batch cannot hold a batch", untouched},
		{"no calls", batch("stop"), "error: invalid input for run_batch…", untouched},
		{"64 calls", batch("stop", creates(64)...), `{"applied":64,…`, `{"entries":65,"undoSteps":1}`},
		{"65 calls", batch("stop", creates(65)...), "error: invalid input for run_batch…", untouched},
		{"unknown policy", batch("ignore", create), "error: invalid input for run_batch…", untouched},
	} {
		t.Run(test.name, func(t *testing.T) {
			tools := open(t, "{entries: {a: first}}")
			tools.Want(t, "run_batch", test.args, test.want)
			tools.Want(t, "status", `{}`, test.status)
			if test.status != untouched {
				tools.Want(t, "undo", `{}`, untouched)
			}
		})
	}
}

func TestLeaseLapsesInALongBatchUnlessItPauses(t *testing.T) {
	for _, test := range []struct{ pause, lease, next string }{
		{"0s", "lapsed", "error: the store's lease of 5s has lapsed; call take_lease, then try again"},
		{"1ms", "held", "removed k0"},
	} {
		synctest.Test(t, func(t *testing.T) {
			tools := open(t, "{lease: 5s, work: 200ms, pause: "+test.pause+"}")
			time.Sleep(time.Minute)
			tools.Want(t, "status", `{}`, `{"lease":"held","entries":0,"undoSteps":0}`)
			tools.Want(t, "run_batch", batch("stop", creates(64)...), `{"applied":64,…`)
			time.Sleep(time.Minute)
			tools.Want(t, "status", `{}`, `{"lease":"`+test.lease+`","entries":64,"undoSteps":1}`)
			tools.Want(t, "remove", `{"key":"k0"}`, test.next)
			tools.Want(t, "take_lease", `{}`, `{"lease":"held",…`)
			tools.Want(t, "remove", `{"key":"k1"}`, "removed k1")
		})
	}
}

func TestOthersSeeTheStoreAsTheBatchFoundIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tools := open(t, "{entries: {a: first}, pause: 1s}")
		go tools.Want(t, "run_batch", batch("stop", call("remove", "a"), call("create", "b"), call("create", "c")), `{"applied":3,…`)
		time.Sleep(1500 * time.Millisecond)
		tools.Want(t, "list", `{}`, `{"keys":["a"]}`)
		tools.Want(t, "status", `{}`, untouched)
		// A change waits its turn, so it cannot take the key from under the batch.
		tools.Want(t, "create", `{"key":"c","value":"mine"}`, `error: there is already an entry "c"`)
		tools.Want(t, "list", `{}`, `{"keys":["b","c"]}`)
	})
}

func TestPausesChangeNoAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(1, 2))
		pick := func(words ...string) string { return words[random.IntN(len(words))] }
		plain, pausing := open(t, "{work: 1ms}"), open(t, "{work: 1ms, pause: 1ms}")
		for range 200 {
			calls := make([]string, 1+random.IntN(6))
			for i := range calls {
				calls[i] = call(pick("create", "create", "update", "remove", "get"), pick("a", "b", "c", "locked"))
			}
			args := batch(pick("stop", "skip"), calls...)
			pausing.Want(t, "run_batch", args, plain.Call(t.Context(), "run_batch", args))
			after := pick("list", "status", "undo")
			pausing.Want(t, after, `{}`, plain.Call(t.Context(), after, `{}`))
		}
	})
}
