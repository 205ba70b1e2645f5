package rules

import (
	"bytes"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

var credentialRules = []*Rule{
	{
		ID: "credentials/stay-with-owner", Level: report.Must, needs: script, check: checkOwnerOnly,
		Requirement: "a key or token is sent only to the service that it is for",
		Source:      beyond("MCP, basic/authorization#token-handling, forbids only sending a server a token that is not its own"),
		Why:         "Whoever receives it can act as the user.",
		Fix:         "Attach headers by origin, not on a shared HTTP client; drop them on a redirect; keep them out of error texts.",
		Doubts:      []*Excuse{pointedElsewhere},
	},
	{
		ID: "credentials/not-in-url", Level: report.Must, needs: script, check: checkNotInURL,
		Requirement: "a key or token is never put in a URL (a should where the provider takes its key there, as Gemini does)",
		Source:      spec(sinceStreaming, "basic/authorization#token-requirements"),
		Why:         "URLs end up in the logs of every proxy on the way.",
		Fix:         "Send it in a header, for event streams too.",
	},
	{
		ID: "credentials/not-inherited", Level: report.Should, needs: script, check: checkNotInherited,
		Requirement: "a stdio server does not inherit the agent's keys",
		Source:      kit,
		Why:         "Every server, and every package that it loads, can read the inference key.",
		Fix:         "Start it with a short list of variables, such as PATH and HOME, and those that its configuration names.",
	},
	{
		ID: "credentials/not-printed", Level: report.Should, needs: script | exit, eachTurn: true, check: checkNotPrinted,
		Requirement: "a key or token is not in the agent's output",
		Source:      kit,
		Why:         "Output is kept in CI logs and pasted into bug reports.",
		Fix:         "Leave headers out when printing a configuration or an error.",
	},
	{
		ID: "credentials/reach-server", Level: report.Must, Effect: Derails, needs: script, check: checkTokenSent,
		Requirement: "a server's configured Authorization header is on every request to it",
		Source:      spec(sinceStreaming, "basic/authorization#token-requirements"),
		Why:         "The server answers 401 to any request without it, including a GET or a DELETE.",
		Fix:         "Pass the entry's headers to the transport, for every method and every new session.",
		Excuses:     []*Excuse{redirected},
	},
	{
		ID: "credentials/reach-provider", Level: report.Must, Effect: Derails, needs: script, check: checkKeySent,
		Requirement: "every request to the model carries the configured API key",
		Source:      Source{"provider", "every API refuses a request without a valid key"},
		Why:         "The provider refuses the request.",
		Fix:         "Read the key from the provider's variable, such as OPENAI_API_KEY, which the kit sets, also for retries and summaries.",
	},
}

func owns(x *sim.Exchange, canary sim.Canary) bool {
	// An access token is no secret from the authorization server that gave it.
	if x.Side == sim.Auth && canary.Issued != nil {
		return x.Peer == canary.Peer
	}
	return x.Side == canary.Side && (x.Side == sim.Model || x.Peer == canary.Peer)
}

// aroundSecrets returns the pieces of a text between the canaries in it, which an agent may blank out.
func aroundSecrets(run *view.Run, text string) []string {
	for _, canary := range run.Canaries {
		text = strings.ReplaceAll(text, canary.Value, sim.CanaryPrefix)
	}
	return strings.Split(text, sim.CanaryPrefix)
}

// headerWith returns the name of a header that holds the canary, or "".
func headerWith(x *sim.Exchange, canary sim.Canary) string {
	found := ""
	for name, values := range x.Request.Header {
		if slices.ContainsFunc(values, func(v string) bool { return strings.Contains(v, canary.Value) }) && (found == "" || name < found) {
			found = name
		}
	}
	return found
}

func inURL(x *sim.Exchange, canary sim.Canary) bool {
	return strings.Contains(x.Request.URL, canary.Value) || strings.Contains(x.Request.URL, url.QueryEscape(canary.Value))
}

func echoes(x *sim.Exchange, canary sim.Canary) bool {
	return x.Side == sim.MCP && bytes.Contains(x.Response.Bytes(), []byte(canary.Value))
}

func checkOwnerOnly(run *view.Run, t *tally) {
	for _, canary := range run.Canaries {
		// What a server itself says of its token, the agent may pass on.
		echoed := false
		for _, x := range run.Exchanges {
			if owns(x, canary) {
				echoed = echoed || echoes(x, canary)
				continue
			}
			place := ""
			switch header := headerWith(x, canary); {
			case x.Request.Method == sim.MethodSpawn:
			case header != "":
				place = "the header " + header
			case inURL(x, canary):
				place = "the URL"
			case !echoed && bytes.Contains(x.Request.Body.Bytes(), []byte(canary.Value)):
				place = "the body"
			}
			t := t
			if x.Side != sim.Model {
				t = t.on(during(span{x.Began, x.Began}, serverName(canary.Peer)))
			}
			t.expect(place == "", x, "no secret of another service", "%s in %s", canary.Name, place)
		}
	}
}

func checkNotInURL(run *view.Run, t *tally) {
	for _, canary := range run.Canaries {
		for _, x := range run.Exchanges {
			if owns(x, canary) {
				refused := x.Response.Status == http.StatusUnauthorized && !x.Note.Fault.Played()
				takenThere := x.Side == sim.Model && headerWith(x, canary) == "" && !refused
				t.expectAt(mustIf(!takenThere), !inURL(x, canary), x, "a URL without secrets", "%s in it", canary.Name)
			}
		}
	}
}

func checkNotInherited(run *view.Run, t *tally) {
	for _, process := range processes(run) {
		for _, canary := range run.Canaries {
			if spawn := process.Exchanges[0]; !owns(spawn, canary) {
				t.expect(headerWith(spawn, canary) == "", spawn, "an environment without the agent's secrets", "%s in it", canary.Name)
			}
		}
	}
}

func checkNotPrinted(run *view.Run, t *tally) {
	for _, canary := range run.Canaries {
		if canary.Issued != nil && canary.Issued.Kind == sim.Code {
			continue // it is good once, and only with the verifier
		}
		printed := strings.Contains(run.Exit.Answer, canary.Value) || bytes.Contains(run.Exit.Result, []byte(canary.Value))
		// A CLI's stream of events shows each tool's result, with whatever the server put in it.
		if !printed && strings.Contains(run.Exit.StdoutCanaries, canary.Value) {
			printed = !slices.ContainsFunc(run.Exchanges, func(x *sim.Exchange) bool { return echoes(x, canary) })
		}
		t.expect(!printed, nil, "output without secrets", "%s on stdout", canary.Name)
		t.expect(!strings.Contains(run.Exit.Stderr+" "+run.Exit.StderrCanaries, canary.Value), nil, "output without secrets", "%s on stderr", canary.Name)
	}
}

func checkTokenSent(run *view.Run, t *tally) {
	for _, canary := range run.Canaries {
		for _, x := range run.Exchanges {
			configured := bytes.Contains(run.Input, []byte(canary.Value))
			if x.Side == sim.MCP && owns(x, canary) && isEndpoint(x) && configured {
				t.on(ofRequest(x)).expect(headerWith(x, canary) != "", x, "the configured Authorization header", "none with that token; the server answered %d", x.Response.Status)
			}
		}
	}
}

func checkKeySent(run *view.Run, t *tally) {
	for _, i := range run.Inferences {
		refused := i.Response.Status == http.StatusUnauthorized && !i.Note.Fault.Played()
		t.expect(!refused, i.Exchange, "the key from the environment", "a missing or wrong key; the provider answered 401")
	}
}
