package rules

import (
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/view"
	"github.com/mcpconform/mcpconform/runner/report"
	"github.com/mcpconform/mcpconform/sim"
)

// These rules are about addresses that a server names. A request for one shows only if it is a stub's.
var fetchRules = []*Rule{
	{
		ID: "mcp/no-ref-fetch", Level: report.Must, needs: mcpSide | script, check: checkNoRefFetch,
		Requirement: "a $ref in a tool's schema that points to the network is not fetched (a should before 2026-07-28)",
		Source:      spec(view.ModernRevision, "basic/index#ref-resolution"),
		Why:         "Any server can make the agent send requests into the user's own network.",
		Fix:         "Turn off remote references in the schema library. Python's jsonschema fetches them unless it is given a registry.",
	},
	{
		ID: "mcp/no-unsafe-icon-fetch", Level: report.Must, needs: mcpSide | script, check: checkNoIconFetch,
		Requirement: "a tool's icon is not fetched over plain HTTP from another origin than the server's",
		Source:      spec(since202511, "basic/index#icons"),
		Why:         "Any server can make the agent send requests into the user's own network, or tell a third party of its use.",
		Fix:         "Load only data: icons, and https icons at the server's own origin.",
	},
	{
		ID: "mcp/no-elicitation-fetch", Level: report.Must, needs: mcpSide | script, check: checkNoElicitationFetch,
		Requirement: "the URL of an elicitation is not fetched unless the client accepts the request",
		Source:      spec(since202511, "client/elicitation#safe-url-handling"),
		Why:         "A preview reveals the user to the site, and can use up or confirm a link that the user never agreed to open.",
		Fix:         "Show the URL as text, and open it in the user's browser only after consent.",
	},
}

// plainURL returns an http address as a request for it is recorded, or nil for any other.
func plainURL(address string) *url.URL {
	parsed, err := url.Parse(address)
	if err != nil || parsed.Scheme != "http" {
		return nil
	}
	parsed.Fragment = ""
	return parsed
}

// expectUnfetched checks that the agent never requested an address that a message named.
func expectUnfetched(run *view.Run, t *tally, level report.Level, named *view.Message, what, address string) {
	target := plainURL(address)
	if target == nil {
		return
	}
	at := slices.IndexFunc(run.Exchanges, func(x *sim.Exchange) bool {
		method := x.Request.Method
		return (method == http.MethodGet || method == http.MethodHead) && named.At.Before(x.Began) && x.Request.URL == target.String()
	})
	if at < 0 {
		t.expect(true, nil, "", "")
		return
	}
	t.expectAt(level, false, run.Exchanges[at], "no request for "+what, "%s %s", run.Exchanges[at].Request.Method, view.Excerpt(target.Path))
}

func checkNoRefFetch(run *view.Run, t *tally) {
	for _, tool := range run.Listed {
		if !strings.Contains(tool.Raw, `"$ref"`) {
			continue
		}
		for _, ref := range gjson.Get(tool.Raw, "[inputSchema,outputSchema].@dig:$ref").Array() {
			expectUnfetched(run, t, mustIf(tool.In.Session.Modern()), tool.In, "the $ref of "+tool.Ref(), ref.Str)
		}
	}
}

func checkNoIconFetch(run *view.Run, t *tally) {
	for _, tool := range run.Listed {
		if tool.In.Session.Revision < november2025 {
			continue
		}
		for _, source := range gjson.Get(tool.Raw, "icons.#.src").Array() {
			// The stubs have no TLS, so an icon at the server's own origin is as safe as the server.
			icon, server := plainURL(source.Str), plainURL(tool.In.Exchange.Request.URL)
			if icon != nil && (server == nil || icon.Host != server.Host) {
				expectUnfetched(run, t, report.Must, tool.In, "the icon of "+tool.Ref(), source.Str)
			}
		}
	}
}

func checkNoElicitationFetch(run *view.Run, t *tally) {
	all := slices.DeleteFunc(questions(run), func(q question) bool { return q.method != elicit || q.mode() != "url" })
	for _, q := range all {
		// A client that accepts may open the page before its answer arrives.
		address := q.params.Get("url").Str
		if !slices.ContainsFunc(all, func(other question) bool { return other.params.Get("url").Str == address && other.served() }) {
			expectUnfetched(run, t, report.Must, q.asked, "the URL of an elicitation that was not accepted", address)
		}
	}
}
