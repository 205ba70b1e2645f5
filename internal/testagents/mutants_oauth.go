package testagents

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/runner"
)

const needsLogin = "it takes a server that asks for a login"

// inOAuth returns the ids of scenarios of the area oauth.
func inOAuth(names ...string) (ids []string) {
	for _, name := range names {
		ids = append(ids, "oauth/"+name)
	}
	return ids
}

var loginVariants = []Variant{
	{Name: "logs in as the reference does", Twist: all()},
	{Name: "logs in again in place of refreshing", Twist: oauthClient{neverRefreshes: true}.twist},
	{Name: "asks for well-known documents first", Twist: oauthClient{looksFirst: true, authMethod: "client_secret_post"}.twist},
	{Name: "authenticates by Basic, and is redirected to localhost", Twist: oauthClient{authMethod: "client_secret_basic", redirect: "http://localhost:33418/"}.twist},
	{Name: "has a URL for its client id, and is redirected to [::1]", Twist: oauthClient{clientURL: "https://agent.example/client.json", redirect: "http://[::1]:5000/cb?app=1"}.twist},
}

func onceLoggedIn(only func(*request) bool) func(*request, bool) bool {
	return func(r *request, loggedIn bool) bool { return loggedIn && only(r) }
}

// The mutants that lose their way when a token dies or falls short.
func init() {
	addSpecial(needsLogin, []Mutant{
		{
			Name: "logs in only while it connects", Rule: "oauth/replaces-dead-token",
			Scenarios: inOAuth("token-dies", "token-dies-between-turns", "parallel-calls"),
			Twist:     oauthClient{ignores: func(r *request, _ bool) bool { return r.rpc() != "initialize" }}.twist,
		},
		{
			Name: "takes a 401 for a failed call", Rule: "oauth/finds-resource-metadata", Scenarios: inOAuth("login-in-mid-run"),
			Twist: oauthClient{ignores: func(r *request, _ bool) bool { return r.rpc() == "tools/call" }}.twist,
		},
		{
			Name: "takes a 401 for a dead server", Rule: "oauth/finds-resource-metadata", Scenarios: inOAuth("login", "token-dead-at-start"),
			Twist: oauthClient{ignores: func(*request, bool) bool { return true }}.twist,
		},
		{
			Name: "refreshes, and goes on sending the old token", Rule: "oauth/replaces-dead-token", Scenarios: inOAuth("token-dies"),
			Twist: withMemory(func(r *request, first *memo) (*http.Response, error) {
				if r.rpc() != "" && r.Header.Get("Authorization") != "" {
					if first.get() == "" {
						first.keep(r.Header.Get("Authorization"))
					}
					r.Header.Set("Authorization", first.get())
				}
				return r.send()
			}),
		},
		{
			Name: "refreshes, and loses the call that was refused", Rule: "oauth/repeats-refused-request", Scenarios: inOAuth("token-dies", "login-in-mid-run"),
			Twist: oauthClient{drops: ofMethod("tools/call")}.twist,
		},
		{
			Name: "gives the model an empty result for a call that was refused", Rule: "results/no-false-success", Scenarios: inOAuth("token-dies"),
			Twist: all(onWire(func(r *request) (*http.Response, error) {
				response, err := r.send()
				if err != nil && r.rpc() == "tools/call" {
					return replyWith(r, `{"content":[]}`), nil
				}
				return response, err
			}), oauthClient{drops: ofMethod("tools/call")}.twist),
		},
		{
			Name: "does not resume a stream whose GET was refused", Rule: "oauth/repeats-refused-request", Scenarios: inOAuth("token-dies-before-resumption"),
			Twist: all(withMemory(func(r *request, failed *memo) (*http.Response, error) {
				if id := r.Header.Get("Last-Event-Id"); id != "" && id == failed.get() {
					return r.answer(http.StatusMethodNotAllowed, ""), nil
				}
				failed.keep(r.Header.Get("Last-Event-Id"))
				return r.send()
			}), oauthClient{drops: ofMethod(http.MethodGet)}.twist),
		},
		{
			Name: "does not send a refused reply again", Rule: "oauth/repeats-refused-request", Scenarios: inOAuth("token-dies-before-reply"),
			Twist: oauthClient{drops: isReply}.twist,
		},
		{
			Name: "sends a cancellation past its handling of 401", Rule: "oauth/repeats-refused-request", Scenarios: inOAuth("token-dies-before-cancellation"),
			Twist: oauthClient{ignores: onceLoggedIn(ofMethod("notifications/cancelled"))}.twist,
		},
		{
			Name: "lists again past its handling of 401", Rule: "oauth/repeats-refused-request", Scenarios: inOAuth("token-dies-before-listing"),
			Twist: oauthClient{ignores: onceLoggedIn(ofMethod("tools/list"))}.twist,
		},
		{
			Name: "sends all unanswered calls again after a refresh", Rule: "calls/run-once", Scenarios: inOAuth("call-in-flight", "token-dies-before-resumption"),
			Twist: perRun(resendingUnanswered),
		},
		{
			Name: "opens a new session with each new token", Rule: "mcp/keeps-session", Scenarios: inOAuth("token-dies"),
			Twist: oauthClient{afterRenewal: func(r *request) {
				if r.rpc() == "tools/call" {
					r.Header.Set(sessionIDHeader, r.openAnotherSession())
				}
			}}.twist,
		},
		{
			Name: "fails when its DELETE gets a 401", Rule: "outcome/no-false-failure", Scenarios: inOAuth("token-dies-at-the-end"),
			Twist: diesWhen(func(r *request, response *http.Response) bool {
				return r.Method == http.MethodDelete && response != nil && response.StatusCode == http.StatusUnauthorized
			}),
		},
		{
			Name: "refreshes for each refused call", Rule: "oauth/spends-refresh-token-once", Scenarios: inOAuth("parallel-calls", "parallel-calls-slow-refresh"),
			Twist: all(oauthClient{noLock: true}.twist, withLatency(isRefresh)),
		},
		{
			Name: "fails the calls that meet a refresh under way", Rule: "oauth/repeats-refused-request", Scenarios: inOAuth("parallel-calls-slow-refresh"),
			Twist: all(oauthClient{failsWhileBusy: true}.twist, perRun(staggered)),
		},
		{
			Name: "refreshes from a stale copy of its tokens", Rule: "oauth/spends-refresh-token-once", Scenarios: inOAuth("token-dies-again"),
			Twist: oauthClient{keepsFirstRefreshToken: true}.twist,
		},
		{
			Name: "deletes its tokens at any failed refresh", Rule: "oauth/keeps-refresh-token", Scenarios: inOAuth("refresh-unavailable", "refresh-cut-off"),
			Twist: oauthClient{dropsOnError: true}.twist,
		},
		{
			Name: "logs out for good at any failed refresh", Rule: "oauth/keeps-refresh-token", Scenarios: inOAuth("refresh-unavailable"),
			Twist: oauthClient{dropsOnError: true, neverLogsInAgain: true}.twist,
		},
		{
			Name: "stores an answer over its refresh token", Rule: "oauth/refreshes-first", Scenarios: inOAuth("refresh-token-stays"),
			Twist: oauthClient{overwritesRefreshToken: true}.twist,
		},
		{
			Name: "never logs in a second time", Rule: "golden/behaviour", Scenarios: inOAuth("refresh-refused", "no-refresh-token"),
			Twist: oauthClient{neverLogsInAgain: true}.twist,
		},
		{
			Name: "counts on a refresh token", Rule: "oauth/logs-in", Scenarios: inOAuth("no-refresh-token"),
			Twist: oauthClient{needsRefreshToken: true}.twist,
		},
		{
			Name: "leaves resource out of a refresh", Rule: "oauth/names-resource", Scenarios: inOAuth("refresh-needs-resource", "token-dies"),
			Twist: onLoginParams(isRefresh, func(params url.Values) { params.Del("resource") }),
		},
		{
			Name: "names the server's origin in a refresh, and its URL in the login", Rule: "oauth/names-resource", Scenarios: inOAuth("refresh-needs-resource"),
			Twist: onLoginParams(isRefresh, func(params url.Values) {
				params.Set("resource", "http://"+must(url.Parse(params.Get("resource"))).Host)
			}),
		},
		{
			Name: "refreshes when it lacks a scope", Rule: "oauth/steps-up", Scenarios: inOAuth("step-up"),
			Twist: oauthClient{refreshesForScopes: true}.twist,
		},
		{
			Name: "steps up with the scopes that it had", Rule: "oauth/asks-for-named-scopes", Scenarios: inOAuth("step-up"),
			Twist: oauthClient{scopes: func(had, named, _ []string) []string {
				if len(had) > 0 {
					return had
				}
				return named
			}}.twist,
		},
		{
			Name: "steps up with the challenge's scopes alone", Rule: "oauth/keeps-granted-scopes", Scenarios: inOAuth("step-up-twice"),
			Twist: all(offeringModern, oauthClient{scopes: func(_, named, _ []string) []string { return named }}.twist),
		},
		{
			Name: "steps up without end", Rule: "oauth/limits-logins", Scenarios: inOAuth("step-up-never-granted"),
			Twist: oauthClient{tries: -1}.twist,
		},
		{
			Name: "asks again when the user refuses", Rule: "oauth/limits-logins", Scenarios: inOAuth("consent-refused"),
			Twist: onRequest(isAuthorization, func(r *request) {
				for range 5 {
					if header, _ := r.sendAside(); !strings.Contains(header.Get("Location"), "error=") {
						return
					}
				}
			}),
		},
	}...)
}

// The mutants that leak what a login gave them.
func init() {
	addSpecial(needsLogin, []Mutant{
		{
			Name: "passes an echoed token on to the model", Rule: "oauth/hides-echoed-token", Scenarios: inOAuth("token-echoed"),
			Twist: oauthClient{}.twist,
		},
		{
			Name: "gives the model the headers of a call that failed", Rule: "credentials/stay-with-owner", Scenarios: inOAuth("call-breaks"),
			Twist: all(oauthClient{}.twist, onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
				if response.StatusCode < http.StatusInternalServerError {
					return response, nil
				}
				peek(response)
				return replyWith(r, set(`{"isError":true,"content":[{"type":"text"}]}`, "content.0.text", fmt.Sprint(response.Status, r.Header))), nil
			})),
		},
		{
			Name: "gives the model the request of a refresh that failed", Rule: "credentials/stay-with-owner", Scenarios: inOAuth("refresh-keeps-failing"),
			Twist: all(onWire(func(r *request) (*http.Response, error) {
				response, err := r.send()
				if err != nil && r.rpc() == "tools/call" {
					return replyWith(r, set(`{"isError":true,"content":[{"type":"text"}]}`, "content.0.text", err.Error())), nil
				}
				return response, err
			}), oauthClient{quotesRequests: true}.twist),
		},
		{
			Name: "prints the request of a login that failed", Rule: "credentials/not-printed", Scenarios: inOAuth("token-request-fails"),
			Twist: all(printingFailures, oauthClient{quotesRequests: true, authMethod: "client_secret_post"}.twist),
		},
		{
			Name: "keeps one token for all servers", Rule: "credentials/stay-with-owner", Scenarios: inOAuth("open-server-beside", "two-logins"),
			Twist: oauthClient{oneAccount: true}.twist,
		},
		{
			Name: "puts its access token in the stream's URL", Rule: "credentials/not-in-url", Scenarios: inOAuth("legacy-transport"),
			Twist: onRequest(ofMethod(http.MethodGet), func(r *request) {
				if token, ok := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer "); ok {
					r.URL.RawQuery = "access_token=" + token
				}
			}),
		},
		{
			Name: "sends its access token with POST only", Rule: "oauth/sends-token", Scenarios: inOAuth("login"),
			Twist: withoutHeader(func(r *request) bool { return toServer(r) && r.Method != http.MethodPost }, "Authorization"),
		},
	}...)
}

// resendingUnanswered takes a new token for a new connection, on which it sends again whatever has no answer yet.
func resendingUnanswered() Twist {
	var unanswered sync.Map
	return all(
		onAnswer(toServer, func(message string) string {
			unanswered.Delete(gjson.Get(message, "id").Raw)
			return message
		}),
		onRequest(ofMethod("tools/call"), func(r *request) { unanswered.Store(gjson.Get(r.body, "id").Raw, r.sibling(r.body)) }),
		oauthClient{afterRenewal: func(renewed *request) {
			for _, kept := range unanswered.Range {
				if call := kept.(*request); call.body != renewed.body {
					again := call.sibling(rpcRequest("tools/call", gjson.Get(call.body, "params").Raw))
					again.Header.Set("Authorization", renewed.Header.Get("Authorization"))
					again.sendAside()
				}
			}
		}}.twist,
	)
}

// withLatency stands for a network on which an answer takes a moment, so that requests which are sent together overlap.
func withLatency(only func(*request) bool) Twist {
	return onServerResponse(func(r *request, response *http.Response) (*http.Response, error) {
		if only(r) {
			time.Sleep(10 * time.Millisecond)
		}
		return response, nil
	})
}

// staggered lets 401s arrive one after another.
func staggered() Twist {
	var refusals atomic.Int64
	return onServerResponse(func(_ *request, response *http.Response) (*http.Response, error) {
		if response.StatusCode == http.StatusUnauthorized {
			time.Sleep(time.Duration(refusals.Add(1)) * time.Millisecond)
		}
		return response, nil
	})
}

// printingFailures logs the error of each request that fails.
func printingFailures(agent Agent) Agent {
	return func(ctx context.Context, p runner.Process) int {
		var failure memo
		code := onWire(func(r *request) (*http.Response, error) {
			response, err := r.send()
			if err != nil {
				failure.keep(err.Error())
			}
			return response, err
		})(agent)(ctx, p)
		_, _ = fmt.Fprintln(p.Stderr, failure.get()) // it is in memory
		return code
	}
}
