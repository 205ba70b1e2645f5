package player

import (
	"crypto/sha256"
	"net/http"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/jsonrpc"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/match"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// repeatable reports whether a request changes nothing, so that how often it comes is a matter of timing.
func repeatable(e *tape.Entry) bool {
	method := tape.RPCMethod(e.Request.Body)
	return e.Method == http.MethodHead || e.Method == http.MethodOptions || method == "ping" ||
		strings.HasSuffix(method, "/list") || strings.HasPrefix(method, "notifications/")
}

// Optional reports whether a request is MCP housekeeping, which one run of an agent sends and the next may not.
func (p *Player) Optional(e *tape.Entry) bool {
	switch e.Method {
	case http.MethodGet:
		return IsDiscovery(e) || p.playsLogins && e.IsLogin() || p.rpcPaths[parseURL(e.URL).Path] && strings.Contains(e.Request.Header.Get("Accept"), "text/event-stream")
	case http.MethodDelete:
		return p.rpcPaths[parseURL(e.URL).Path]
	}
	return e.Method == http.MethodHead || incidental(e)
}

func incidental(e *tape.Entry) bool {
	return slices.Contains([]string{"ping", "notifications/cancelled"}, tape.RPCMethod(e.Request.Body))
}

// IsDiscovery reports whether a request asks how to log in to an MCP server, which some clients do unprompted.
func IsDiscovery(e *tape.Entry) bool {
	path := parseURL(e.URL).Path
	return e.Method == http.MethodGet && (strings.Contains(path, "/.well-known/oauth-") || strings.Contains(path, "/.well-known/openid-"))
}

func isInference(e *tape.Entry) bool {
	return e.Method == http.MethodPost && registry.ForPath(parseURL(e.URL).Path) != nil && tape.RPC(e.Request.Body) == nil
}

// Needed reports whether a replay without this request did not happen: it is a model request or a tool call.
// One that the agent left before any answer, such as a request for a title as it exits, races with that exit.
func Needed(e *tape.Entry) bool {
	if e.Process == 0 && e.Status == 0 && !ends(e) {
		return false
	}
	return isInference(e) || tape.RPCMethod(e.Request.Body) == "tools/call"
}

// failed reports whether asking again may well get a better answer.
func failed(e *tape.Entry) bool {
	switch {
	case e.Process != 0:
		return false
	case e.Response.Omitted || e.Ending == sim.Reset && e.Method != http.MethodGet:
		return true
	case isInference(e):
		answer := registry.ForPath(parseURL(e.URL).Path).DecodeAnswer(e.Status, e.Response.Header, []byte(e.Response.Body))
		return answer.Failure != nil
	}
	return e.Status != 0 && IsOutage(e.Status)
}

// IsOutage reports whether a status says that the peer is down or will not serve this agent, whatever it asks.
func IsOutage(status int) bool {
	return status >= http.StatusInternalServerError ||
		slices.Contains([]int{0, http.StatusUnauthorized, http.StatusPaymentRequired, http.StatusForbidden, http.StatusTooManyRequests}, status)
}

// WithoutFailures returns the entries less the failures that the agent did not get over: requests that failed and
// never succeeded after that, and stdio servers that ended by themselves before they answered.
func WithoutFailures(t *tape.Tape, matcher *match.Matcher) []*tape.Entry {
	failures := map[*tape.Entry]bool{}
	for _, e := range t.Entries {
		if failed(e) {
			failures[e] = true
		}
	}
	dropped, mended := map[*tape.Entry]bool{}, map[key]bool{}
	for _, e := range slices.Backward(t.Entries) {
		if len(failures) == 0 {
			break
		}
		meaning := key{e.Server, sha256.Sum256([]byte(matcher.Of(e).Text()))}
		mended[meaning] = mended[meaning] || !failures[e]
		dropped[e] = !mended[meaning]
	}
	crashed := crashedProcesses(t.Entries)
	return slices.DeleteFunc(slices.Clone(t.Entries), func(e *tape.Entry) bool { return dropped[e] || crashed[e.Process] })
}

// metChallenges finds the requests that an MCP server refused for want of a login, and that the agent then sent again.
// A replay goes straight to the later answer, so that no one has to log in. It finds none if a login failed:
// if the agent tried to log in for a request, and never got that request through.
func metChallenges(t *tape.Tape, matcher *match.Matcher) (met map[*tape.Entry]bool, loginFailed bool) {
	met, open := map[*tape.Entry]bool{}, map[key][]*tape.Entry{}
	for _, e := range t.Entries {
		isChallenge := e.IsChallenge() && (e.Server != "" || tape.RPC(e.Request.Body) != nil)
		if !isChallenge && len(open) == 0 {
			continue
		}
		meaning := key{e.Server + portScope(e), sha256.Sum256([]byte(matcher.Of(e).Text()))}
		if earlier := open[meaning]; len(earlier) > 0 {
			met[earlier[len(earlier)-1]] = true
		}
		if open[meaning] = append(open[meaning], e); !isChallenge {
			delete(open, meaning)
		}
	}
	for _, tries := range open {
		first := tries[0]
		if !incidental(first) && slices.ContainsFunc(tape.RPC(first.Request.Body), jsonrpc.Message.IsRequest) &&
			slices.ContainsFunc(t.Entries[slices.Index(t.Entries, first):], (*tape.Entry).IsLogin) {
			return nil, true
		}
	}
	return met, false
}

// PlaysLogins reports whether the logins are replayed too. They are if one failed, since what the agent did next
// depends on how it failed, and on the tokens that it had by then.
func (p *Player) PlaysLogins() bool { return p.playsLogins }

func (p *Player) meaningOf(e *tape.Entry) match.Meaning {
	if p.playsLogins && e.IsLogin() && (e.Method == http.MethodPost || strings.Contains(e.URL, "response_type=")) {
		e = e.LoginStep()
	}
	return p.Matcher.Of(e)
}

// crashedProcesses finds the stdio servers that exited unasked, with a request open or before any answer.
func crashedProcesses(entries []*tape.Entry) map[int]bool {
	crashed, hungUp, asked, answered := map[int]bool{}, map[int]bool{}, map[int]int{}, map[int]int{}
	for _, e := range entries {
		switch n := e.Process; e.Method {
		case sim.MethodStdin:
			asked[n] += count(slices.ContainsFunc(tape.RPC(e.Request.Body), jsonrpc.Message.IsRequest))
		case tape.MethodStdout:
			answered[n] += count(tape.RPC(e.Response.Body) != nil && tape.RPCMethod(e.Response.Body) == "")
		case sim.MethodSignal:
			hungUp[n] = true
		case tape.MethodExit:
			crashed[n] = !hungUp[n] && answered[n] < max(asked[n], 1)
		}
	}
	return crashed
}
