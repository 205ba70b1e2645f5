package scenarios

import (
	"slices"
	"strings"
	"testing"
)

func withOAuth(block string) string { return edited("pageSize: 1", "oauth: "+block) }

func TestOAuthImpliesItsFeature(t *testing.T) {
	if needs := mustParse(t, withOAuth("{}")).Needs; !slices.Equal(needs, []string{"oauth"}) {
		t.Errorf("needs %q, want oauth", needs)
	}
}

func TestBadOAuthIsRefusedAtItsLine(t *testing.T) {
	for block, want := range map[string]string{
		"":                                     "write oauth: {}",
		"true":                                 "must be a map",
		"{}\n    bearer: true":                 "bearer or oauth",
		"{}\n    transport: stdio":             "needs transport: http or sse",
		"{issuerPath: tenant/}":                "a path such as /tenant",
		"{discovery: origin, issuerPath: /t}":  "leave out issuerPath",
		"{discovery: defaults, wrong: issuer}": "needs a server that publishes metadata",
		"{clients: [dinamic]}":                 `did you mean "dynamic"`,
		"{clients: [preset], authMethods: [client_secret_post]}": "add none to authMethods",
		"{scopes: [read write]}":                                 "without spaces",
		"{toolScopes: {ad: [write]}}":                            `did you mean "add"`,
		"{expire: [{race: 2}]}":                                  "needs one of: after, on",
		"{expire: [{on: step 9}]}":                               "there is no step 9",
		"{expire: [{on: start, always: true}]}":                  "always can be set only on the last entry",
		"{clients: [preset], expire: [{after: 1, move: true}]}":  "move needs dynamic or url",
		"{faults: [{on: refresh}]}":                              "a fault needs one of",
		"{faults: [{on: refresh, hang: true, status: 500}]}":     "not both",
		"{faults: [{on: login, status: 500}]}":                   "login",
	} {
		_, err := Parse("f.yaml", []byte(withOAuth(block)))
		if err == nil || !strings.HasPrefix(err.Error(), "f.yaml:4:") || !strings.Contains(err.Error(), want) {
			t.Errorf("oauth: %s: got %v, want line 4 and %q", block, err, want)
		}
	}
}
