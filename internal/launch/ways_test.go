package launch

import (
	"fmt"
	"net"
	"os"
	"os/signal"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
)

// turn is a command that takes one prompt. To "hold ADDRESS" or "ignore ADDRESS" it connects there, and waits.
func turn(args []string) {
	file := filepath.Join(os.Getenv("HOME"), "seen")
	seen, _ := os.ReadFile(file)
	verb, address, _ := strings.Cut(args[len(args)-1], " ")
	seen = fmt.Append(seen, strings.Join(args[:len(args)-1], ""), verb, " ")
	_ = os.WriteFile(file, seen, 0o600)
	interrupted := make(chan os.Signal, 1)
	if verb == "ignore" {
		signal.Notify(interrupted, os.Interrupt)
	}
	if address != "" {
		conn, _ := net.Dial("tcp", address)
		defer conn.Close()
		go conn.Read(make([]byte, 1)) //nolint:errcheck // it only keeps the runtime from seeing a deadlock
		<-interrupted
	}
	fmt.Printf("{\"stop\": \"end_turn\", \"text\": %q}\n", seen)
}

func TestCommandForEachPrompt(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("the cancel is SIGINT")
	}
	spec := withCommand(t, "turn", `
args: [{unless: turns, args: "once:"}, "{{.prompt}}"]
resume: {args: [+, "{{.prompt}}"]}`)
	expect(t, begin(t, spec, "one"), "end_turn once:one", "exit 0")

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	session := begin(t, spec, "one", Turns, Cancel, Resume)
	midTurn := func(verb string) {
		session.Prompt("", verb+" "+listener.Addr().String())
		conn, err := listener.Accept()
		if err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() { conn.Close() })
	}
	expect(t, session, "end_turn one")
	midTurn("hold")
	session.Cancel("")
	expect(t, session, "cancelled")
	midTurn("ignore")
	session.Cancel("")
	expect(t, session, "end_turn one +hold +ignore")
	session.Kill()
	expect(t, session, "exit -1 "+Killed)
	restart(t, session, `{"prompt": "two"}`, Turns, Resume)
	expect(t, session, "end_turn one +hold +ignore +two")
	midTurn("hold")
	session.Kill()
	expect(t, session, "exit -1 "+Killed)
	restart(t, session, `{"prompt": "three"}`, Turns, Resume)
	expect(t, session, "end_turn one +hold +ignore +two +hold +three")
	session.End()
	expect(t, session, "exit 0")
}

func TestWhatEachWayCarries(t *testing.T) {
	for _, test := range []struct {
		file           string
		cannot, offers string
	}{
		{"", "users", ""},
		{"stdin: hi", "turns cancel approval resume early users", ""},
		{"resume: {args: [-c]}", "approval early users", "turns cancel resume"},
		{"protocol: acp", "early", "turns cancel"},
		{"stdin: hi\nacp: {args: [acp]}", "early", "turns cancel"},
		{"http: {path: /}", "approval early users", ""},
		{"http: {path: '/{{.conversation}}'}", "approval early", "turns"},
	} {
		spec := withCommand(t, "mirror", test.file)
		cannot := slices.DeleteFunc([]Need{Turns, Cancel, Approval, Resume, Early, Users}, func(n Need) bool { return spec.Cannot(n) == "" })
		if got, want := fmt.Sprint(cannot, spec.Offers()), "["+test.cannot+"] ["+test.offers+"]"; got != want {
			t.Errorf("%q cannot carry, and offers: got %s, want %s", test.file, got, want)
		}
	}
}

func TestMistakesInAWayAreFoundAtLoad(t *testing.T) {
	for text, want := range map[string]string{
		"http: {path: chat}":                                    ":3: path must start with a slash",
		"http: {path: /, ready: healthz}":                       ":3: ready must be a plain path",
		"http: {path: '/?q={{.prompt}}'}":                       "{{urlquery .prompt}}",
		"http: {path: /, headers: {'a b': c}}":                  "cannot name a header",
		"http:\n  path: /\n  body: '{\"q\": \"{{.prompt}}\"}'":  ":5: the body is not JSON for every prompt",
		"http:\n  path: /\n  body: '{{json .conversaton}}'":     `:5: bad template: unknown field "conversaton"`,
		"http: {path: /}\nresume: {}":                           "cannot be used with resume",
		"protocol: acp\nstdin: hi":                              ":3: ACP uses the agent's stdin",
		"resume:\n  args:\n    - a\n    - '{{.promt}}'":         `:6: bad template: unknown field "promt"`,
		"acp:\n  args: [{unless: aprove, args: --yes}]":         `:4: unless needs the name of a field`,
		"env: {A: '{{if .turns}}a{{else}}{{.nothing}}{{end}}'}": `unknown field "nothing"`,
	} {
		_, err := Load(write(t, "version: 1\ncommand: agent\n"+text))
		checkError(t, err, want)
	}
}

func TestTells(t *testing.T) {
	for file, want := range map[string]bool{
		"": true, "resume: {}": true, "protocol: acp": false, "http: {path: /}": false,
		"stdin: hi\nargs: ['{{.model}}']\nresume: {args: [-c]}": false,
		"stdin: hi\nresume: {args: ['{{.model}}']}":             true,
		"protocol: acp\nenv: {M: '{{.model}}'}":                 true,
		"http: {path: '/{{.model}}'}":                           true,
	} {
		if got := withCommand(t, "mirror", file).Tells("model"); got != want {
			t.Errorf("%q tells the model: got %t, want %t", file, got, want)
		}
	}
	if acpAgent(t, "{}").Tells("model") {
		t.Error("a plain command over ACP is taken to know the model")
	}
}
