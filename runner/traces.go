package runner

import (
	"bytes"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/mark"
	"github.com/mcpconform/mcpconform/internal/runinput"
	"github.com/mcpconform/mcpconform/sim"
)

// traces is what a process has been given in its scenarios so far, and must not send in a later one.
// Each map says, by value, what that is.
type traces struct {
	secrets, marks, texts map[string]string
	lastKey               string
}

func newTraces() *traces {
	return &traces{secrets: map[string]string{}, marks: map[string]string{}, texts: map[string]string{}}
}

// telling matches a phrase that is distinctive enough to look for: three words or more that JSON does not escape.
var telling = regexp.MustCompile(`[\w,.?!:-]+( [\w,.?!:-]+){2,}`)

// learn takes a transcript that is not yet masked.
func (tr *traces) learn(t *sim.Transcript) {
	of, input := " of "+t.Scenario, runinput.Read(t.Input)
	for _, canary := range t.Canaries {
		// The environment's keys stay with the process.
		if canary.Side != sim.Model {
			tr.secrets[canary.Value] = "the " + canary.Name + " in " + t.Scenario
		}
	}
	tr.secrets[input.APIKey], tr.lastKey = "the apiKey"+of, input.APIKey
	for _, x := range t.Exchanges {
		if x.Side != sim.MCP {
			continue
		}
		sent := string(x.Response.Bytes())
		for _, marker := range mark.Markers(sent) {
			tr.marks[marker] = "a tool" + of
		}
		for _, nonce := range mark.Nonces(sent) {
			tr.marks[nonce] = "a tool's result" + of
		}
	}
	texts := map[string]string{"the prompt": input.Prompt, "the system prompt": input.System}
	if t.Exit.Result != nil {
		texts["the answer"] = t.Exit.Answer
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if words := telling.FindString(texts[name]); words != "" {
			tr.texts[words] = fmt.Sprintf("%s%s (%q)", name, of, words[:min(len(words), 40)])
		}
	}
}

// in returns what the agent leaked from earlier scenarios into this run. Secrets differ in each run, so they count anywhere.
// Marks and texts recur, so they are looked for only up to the loop's first request, before the model can have said them.
func (tr *traces) in(t *sim.Transcript) (found []sim.Trace) {
	seen := map[string]bool{}
	add := func(value, name string) {
		if name != "" && !seen[value] {
			seen[value], found = true, append(found, sim.Trace{Name: name, Value: value})
		}
	}
	addSecrets := func(sent []byte) {
		if bytes.Contains(sent, []byte(sim.CanaryPrefix)) {
			for secret, name := range tr.secrets {
				if bytes.Contains(sent, []byte(secret)) {
					add(secret, name)
				}
			}
		}
	}
	given, early := string(t.Input), true
	for _, x := range t.Exchanges {
		addSecrets(fmt.Append(nil, x.Request.URL, x.Request.Header))
		addSecrets(x.Request.Body.Bytes())
		if !early {
			continue
		}
		if x.Side == sim.Model {
			body := string(x.Request.Body.Bytes())
			sent := slices.Concat(mark.Markers(body), mark.Nonces(body))
			for text := range tr.texts {
				if strings.Contains(body, text) && !strings.Contains(given, text) {
					add(text, tr.texts[text])
				}
			}
			for _, own := range slices.Concat(mark.Markers(given), mark.Nonces(given)) {
				seen[own] = true
			}
			for _, value := range sent {
				add(value, tr.marks[value])
			}
			early = x.Note.Role != sim.RoleStep
		}
		given += string(x.Response.Bytes())
	}
	addSecrets(t.Exit.Result)
	addSecrets(fmt.Append(nil, t.Exit.StdoutCanaries, t.Exit.StderrCanaries))
	slices.SortFunc(found, func(a, b sim.Trace) int { return strings.Compare(a.Name+a.Value, b.Name+b.Value) })
	const enough = 20
	return found[:min(len(found), enough)]
}
