package input

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// Host is the input's host field: what a Go caller passes as values, given by URL.
type Host struct {
	Allow    map[string]Grant // nil: the default list
	Hooks    map[string]HookRoute
	Fetchers map[string]string
	Budget   Budget
}

// Grant allows one origin.
type Grant struct {
	Headers map[string]string `json:"headers"`
}

// HookRoute says where a hook's messages go.
type HookRoute struct {
	Handler string `json:"handler"`
	URL     string `json:"url"`
}

// Budget bounds a run. A field is [Unlimited] unless it was given.
type Budget struct{ Calls, Events, WallMs int }

func (r *reader) host() Host {
	fields := &reader{fields: r.object("host")}
	r.refuseUnknown("host", fields.fields, "allow", "hooks", "fetchers", "budget")
	var host Host
	r.require(fields.decode("allow", &host.Allow), "host.allow must map origins to {headers?}")
	for _, origin := range slices.Sorted(maps.Keys(host.Allow)) {
		u := ParseURL(origin)
		r.require(u != nil && (u.Path == "" || u.Path == "/"), "host.allow: %s is not an origin", origin)
	}

	ok := fields.decode("hooks", &host.Hooks)
	for _, route := range host.Hooks {
		ok = ok && isHTTPURL(route.URL)
	}
	r.require(ok, "host.hooks must map hooks to {handler, url}")

	ok = fields.decode("fetchers", &host.Fetchers)
	for _, target := range host.Fetchers {
		ok = ok && isHTTPURL(target)
	}
	r.require(ok, "host.fetchers must map schemes to URLs")

	fields.prefix = "host."
	budget := &reader{fields: fields.object("budget"), prefix: "host.budget."}
	r.refuseUnknown("host.budget", budget.fields, "calls", "events", "wallMs")
	host.Budget = Budget{
		Calls:  budget.whole("calls", Unlimited, 0, 1_000_000_000),
		Events: budget.whole("events", Unlimited, 0, 1_000_000_000),
		WallMs: budget.whole("wallMs", Unlimited, 0, 1_000_000_000),
	}
	r.keep(fields.err)
	r.keep(budget.err)
	return host
}

// refuseUnknown is for limits, which a misspelled key would lift in silence.
func (r *reader) refuseUnknown(path string, fields rawjson.Object, known ...string) {
	last := len(known) - 1
	for _, key := range unknownKeys(fields, known) {
		r.keep(fmt.Errorf("%s has no field %s: %s or %s", path, key, strings.Join(known[:last], ", "), known[last]))
	}
}

func isHTTPURL(text string) bool {
	u := ParseURL(text)
	return u != nil && IsHTTP(u)
}
