package messaging

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs/internal/typedtool/tooltest"
)

const office = `{daemons: {
	lab: {agents: {
		slow: {title: takes a minute, turns: [{busy: 1m, reply: first}, {busy: 1m, reply: "again: ${message}"}]},
		careful: {turn: {asks: [read, write], reply: done, denied: gave up}},
		twin: {turn: {model: [{say: hello}]}}}},
	far: {unpaired: true}}}`

func on(agent, more string) string { return `{"daemon":"lab","agent":"` + agent + `"` + more + `}` }

func unscreened(_ context.Context, _, _, text string) (string, error) { return text, nil }

func openHub(t *testing.T, o Options) *Hub {
	t.Helper()
	hub, err := New(tooltest.Server(t, "{relay: "+office+"}").Relay, o)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(hub.Close)
	return hub
}

func open(t *testing.T, o Options) tooltest.Tools { return openHub(t, o).Self().Tools(unscreened) }

func TestSendReturnsAtOnceAndWaitFollows(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		tools, began := open(t, Options{}), time.Now()
		tools.Want(t, "logs", on("slow", ""), "the log is empty")
		tools.Want(t, "send", on("slow", `,"text":"one\n<two>"`), "sent to lab/slow")
		tools.Want(t, "send", on("slow", `,"text":"three"`), "sent to lab/slow")
		if !time.Now().Equal(began) {
			t.Error("send waited for the peer")
		}
		tools.Want(t, "inspect", on("slow", ""), `{"agent":"slow","status":"busy","title":"takes a minute","received":2,"queued":1}`)
		tools.Want(t, "wait", on("slow", ""), `{"status":"timeout"}`)
		tools.Want(t, "wait", on("slow", `,"timeoutMs":600000`), `{"status":"idle","reply":"again: three"}`)
		tools.Want(t, "logs", on("slow", ""), `[message] {"version":1,"type":"relay.message","direction":"incoming",`+
			`"sender":{"daemon":"local","agent":"main"},"target":{"daemon":"lab","agent":"slow"},"time":"2000-01-01T00:00:00Z"}`+"\none\n<two>\n…")
		tools.Want(t, "logs", on("slow", `,"tail":2`), "[reply] first\n[reply] again: three")
		tools.Want(t, "send", on("slow", `,"text":"four"`), "sent to lab/slow")
		tools.Want(t, "wait", on("slow", `,"timeoutMs":61000`), `{"status":"idle","reply":"again: four"}`)
	})
}

func TestPermissions(t *testing.T) {
	tools := open(t, Options{})
	tools.Want(t, "send", on("careful", `,"text":"go"`), "sent to lab/careful")
	tools.Want(t, "wait", on("careful", ""), `{"status":"permission","permissions":[{"id":"p1","request":"read"},{"id":"p2","request":"write"}]}`)
	tools.Want(t, "allow_permission", on("careful", ""), "error: give either id or all: true")
	tools.Want(t, "allow_permission", on("careful", `,"id":"p1","all":true`), "error: give either id or all: true")
	tools.Want(t, "deny_permission", on("careful", `,"id":"p1"`), `{"denied":["p1"]}`)
	tools.Want(t, "allow_permission", on("careful", `,"id":"p1"`), `error: lab/careful has no pending permission "p1"…`)
	tools.Want(t, "list_permissions", `{"daemon":"lab"}`, `{"permissions":[{"agent":"careful","id":"p2","request":"write"}]}`)
	tools.Want(t, "allow_permission", on("careful", `,"id":"p2"`), `{"allowed":["p2"]}`)
	tools.Want(t, "wait", on("careful", ""), `{"status":"idle","reply":"gave up"}`)

	tools.Want(t, "send", on("careful", `,"text":"go"`), "sent to lab/careful")
	tools.Want(t, "allow_permission", on("careful", `,"all":true`), `{"allowed":["p3","p4"]}`)
	tools.Want(t, "deny_permission", on("careful", `,"all":true`), `{"denied":[]}`)
	tools.Want(t, "wait", on("careful", ""), `{"status":"idle","reply":"done"}`)
}

func TestDaemonsAndRefusals(t *testing.T) {
	tools := open(t, Options{})
	tools.Want(t, "list_agents", `{"daemon":"local"}`, `{"agents":[{"agent":"main","status":"busy","title":"the agent under test","self":true}]}`)
	tools.Want(t, "list_agents", `{"daemon":"far"}`, `error: unknown daemon "far" (the registry has ["lab" "local"]). Pair it first…`)
	tools.Want(t, "add_daemon", `{"name":"far","offer":"pair:near"}`, "error: no daemon answers to that offer…")
	tools.Want(t, "add_daemon", `{"name":"lab","offer":"pair:far"}`, "error: there is already a daemon lab…")
	tools.Want(t, "add_daemon", `{"name":"a/b","offer":"pair:far"}`, "error: invalid input for add_daemon…")
	tools.Want(t, "add_daemon", `{"name":"far","offer":"pair:far"}`, "paired far")
	tools.Want(t, "list_agents", `{"daemon":"far"}`, `{"agents":[]}`)
	tools.Want(t, "inspect", on("carefal", ""), `error: daemon lab has no agent "carefal"; did you mean "careful"?`)
	tools.Want(t, "remove_daemon", `{"name":"lab"}`, "removed lab")
	tools.Want(t, "remove_daemon", `{"name":"lab"}`, `error: unknown daemon "lab"…`)
	tools.Want(t, "send", on("slow", `,"text":"hi"`), `error: unknown daemon "lab"…`)

	tools.Want(t, "add_daemon", `{"name":"alias","offer":"pair:local"}`, "paired alias")
	tools.Want(t, "list_daemons", `{}`, `{"daemons":["alias","far","local"]}`)
	tools.Want(t, "send", `{"daemon":"alias","agent":"main","text":"hi"}`, "error: alias/main is you, and a message to oneself is refused")
	tools.Want(t, "wait", `{"daemon":"local","agent":"main"}`, "error: local/main is you…")
}

func TestQueueIsBounded(t *testing.T) {
	tools := open(t, Options{})
	for range maxQueued + 1 {
		tools.Want(t, "send", on("careful", `,"text":"go"`), "sent to lab/careful")
	}
	tools.Want(t, "send", on("careful", `,"text":"go"`), "error: lab/careful has 100 messages waiting…")
}

func TestCancelledSendDeliversNothing(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	tools := tooltest.Tools(openHub(t, Options{}).Self().Tools(func(_ context.Context, _, _, text string) (string, error) {
		cancel()
		return text, nil
	}))
	if got := tools.Call(ctx, "send", on("slow", `,"text":"hi"`)); got != "error: cancelled" {
		t.Error(got)
	}
	tools.Want(t, "logs", on("slow", ""), "the log is empty")
}

func TestPeerThatIsARun(t *testing.T) {
	runs := 0
	tools := open(t, Options{Run: func(_ context.Context, peer *Seat, prompt string, script []scenarios.Turn) (string, error) {
		runs++
		own := tooltest.Tools(peer.Tools(unscreened))
		own.Want(t, "send", on("twin", `,"text":"me"`), "error: lab/twin is you…")
		own.Want(t, "send", `{"daemon":"local","agent":"main","text":"back"}`, "sent to local/main")
		_, text, _ := strings.Cut(prompt, "}\n")
		return *script[0].Say + " to " + text, nil
	}})
	tools.Want(t, "send", on("twin", `,"text":"main"`), "sent to lab/twin")
	tools.Want(t, "wait", on("twin", ""), `{"status":"idle","reply":"hello to main"}`)
	tools.Want(t, "logs", `{"daemon":"local","agent":"main"}`,
		`[message] {"version":1,"type":"relay.message","direction":"incoming","sender":{"daemon":"lab","agent":"twin"},…`)
	tools.Want(t, "send", on("twin", `,"text":"again"`), "sent to lab/twin")
	tools.Want(t, "wait", on("twin", ""), `{"status":"idle"}`)
	if runs != 1 {
		t.Errorf("%d runs, want 1", runs)
	}
}

func TestPeerThatCannotRun(t *testing.T) {
	for want, o := range map[string]Options{
		"this peer is a run of the agent under test": {},
		"it crashed": {Run: func(context.Context, *Seat, string, []scenarios.Turn) (string, error) {
			return "half", errors.New("it crashed")
		}},
	} {
		tools := open(t, o)
		tools.Want(t, "send", on("twin", `,"text":"hi"`), "sent to lab/twin")
		tools.Want(t, "wait", on("twin", ""), `{"status":"idle","failure":"`+want+"…")
	}
}

func TestCloseEndsAPeersRun(t *testing.T) {
	ended := false
	hub := openHub(t, Options{Run: func(ctx context.Context, _ *Seat, _ string, _ []scenarios.Turn) (string, error) {
		<-ctx.Done()
		ended = true
		return "", ctx.Err()
	}})
	tooltest.Tools(hub.Self().Tools(unscreened)).Want(t, "send", on("twin", `,"text":"hi"`), "sent to lab/twin")
	if hub.Close(); !ended {
		t.Error("Close returned before the run had ended")
	}
}

func TestRegistryFileOutlastsTheRelay(t *testing.T) {
	o := Options{Registry: filepath.Join(t.TempDir(), "new", "daemons.json")}
	first := open(t, o)
	first.Want(t, "add_daemon", `{"name":"away","offer":"pair:far"}`, "paired away")
	second := open(t, o)
	second.Want(t, "list_daemons", `{}`, `{"daemons":["away","lab","local"]}`)
	for _, name := range []string{"away", "lab", "local"} {
		second.Want(t, "remove_daemon", `{"name":"`+name+`"}`, "removed "+name)
	}
	first.Want(t, "list_daemons", `{}`, `{"daemons":[]}`)
}

func TestCorruptRegistryIsNeverOverwritten(t *testing.T) {
	for content, cause := range map[string]string{
		"":                            "the file is empty",
		`{"version":1,"daemons":{"a"`: "daemons.json:1:",
		"{\n\"daemons\": [\"a\"]}":    "daemons.json:2:",
		`{"version":2,"daemons":{}}`:  "version",
		`{"name":"another file"}`:     `unknown key "name"`,
		`{}`:                          "daemons",
	} {
		o := Options{Registry: filepath.Join(t.TempDir(), "daemons.json")}
		tools := open(t, o)
		if err := os.WriteFile(o.Registry, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		const unreadable = "error: the registry cannot be read, and is left as it is…"
		tools.Want(t, "add_daemon", `{"name":"far","offer":"pair:far"}`, unreadable)
		tools.Want(t, "remove_daemon", `{"name":"lab"}`, unreadable)
		tools.Want(t, "list_daemons", `{}`, unreadable)
		if _, err := New(&scenarios.Relay{}, o); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%q: got %v, want an error with %q", content, err, cause)
		}
		if after, _ := os.ReadFile(o.Registry); string(after) != content {
			t.Errorf("%q became %q", content, after)
		}
	}
}
