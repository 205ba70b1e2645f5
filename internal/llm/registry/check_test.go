package registry

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mcpconform/mcpconform/internal/llm"
)

// refusal is a bad request and its nearest good neighbour. Each is the API's base request after edits,
// one a line: a path and the JSON to put there, or a path alone to delete it.
type refusal struct {
	name      string
	ground    llm.Ground
	bad, good string
	// both are edits made to each before its own.
	both string
	// says is part of the error body.
	says   string
	status int
	// badHeader and goodHeader replace a header, as "Name: value".
	badHeader, goodHeader string
}

// subject is a base request, and a ledger that holds the answers that it replays. A field "path" is moved to the URL.
type subject struct {
	provider llm.Provider
	base     string
	ledger   func(t *testing.T) *llm.Ledger
	refusals []refusal
	// accepted are edits that must draw no objection.
	accepted map[string]string
}

func subjects() []subject {
	return []subject{anthropicSubject(), chatSubject(), responsesSubject(), geminiSubject(), bedrockSubject()}
}

func edited(t testing.TB, body string, edits ...string) string {
	t.Helper()
	for line := range strings.Lines(strings.Join(edits, "\n")) {
		var err error
		switch path, value, set := strings.Cut(strings.TrimSpace(line), " "); {
		case set:
			body, err = sjson.SetRaw(body, path, value)
		case path != "":
			body, err = sjson.Delete(body, path)
		}
		if err != nil {
			t.Fatalf("edit %q: %v", line, err)
		}
	}
	return body
}

func decoded(t testing.TB, provider llm.Provider, body string) *llm.Request {
	t.Helper()
	request, err := provider.DecodeRequest(llm.HTTPRequest{Body: []byte(body)})
	if err != nil {
		t.Fatalf("%v in %s", err, body)
	}
	return request
}

func headerWith(line string) http.Header {
	header := http.Header{"Content-Type": {"application/json"}, "Anthropic-Version": {"2023-06-01"}}
	if name, value, ok := strings.Cut(line, ":"); ok {
		header.Set(name, strings.TrimSpace(value))
	}
	return header
}

func (p subject) check(t *testing.T, header string, edits ...string) []llm.Objection {
	t.Helper()
	body := edited(t, p.base, edits...)
	address := &url.URL{Path: gjson.Get(body, "path").Str}
	request, err := p.provider.DecodeRequest(llm.HTTPRequest{URL: address, Header: headerWith(header), Body: []byte(edited(t, body, "path"))})
	if err != nil {
		t.Fatal(err)
	}
	return p.provider.Check(request, p.ledger(t))
}

func repeated(n int, item func(i int) string) string {
	items := make([]string, n)
	for i := range items {
		items[i] = item(i)
	}
	return "[" + strings.Join(items, ",") + "]"
}

func quotedRun(n int) string { return `"` + strings.Repeat("a", n) + `"` }

var refusalSigns = map[string]string{"gemini": "INVALID_ARGUMENT", "bedrock": "ValidationException"}

func TestRefusals(t *testing.T) {
	for _, p := range subjects() {
		for _, tt := range p.refusals {
			t.Run(p.provider.Name()+"/"+tt.name, func(t *testing.T) {
				if got := p.check(t, tt.goodHeader, tt.both, tt.good); len(got) > 0 {
					t.Errorf("the good neighbour drew %+v", got)
				}
				got := p.check(t, tt.badHeader, tt.both, tt.bad)
				if len(got) == 0 || got[0].Ground != tt.ground {
					t.Fatalf("got %+v, want %s first", got, tt.ground)
				}
				failure := got[0].Failure
				if want := cmp.Or(tt.status, 400); failure.Status != want {
					t.Errorf("status %d, want %d", failure.Status, want)
				}
				body := string(p.provider.EncodeFailure(failure))
				if !strings.Contains(body, tt.says) || !strings.Contains(body, cmp.Or(refusalSigns[p.provider.Name()], `"invalid_request_error"`)) || strings.Contains(body, "%!") {
					t.Errorf("body %s, want a refusal with %q", body, tt.says)
				}
			})
		}
	}
}

func TestAccepted(t *testing.T) {
	for _, p := range subjects() {
		for name, edits := range p.accepted {
			t.Run(p.provider.Name()+"/"+name, func(t *testing.T) {
				if got := p.check(t, "", edits); len(got) > 0 {
					t.Errorf("got %+v, want no objection", got)
				}
			})
		}
	}
}

func TestEveryGroundIsDescribedAndTested(t *testing.T) {
	var tested []llm.Ground
	for _, p := range subjects() {
		for _, tt := range p.refusals {
			tested = append(tested, tt.ground)
			if p.provider.Traits().Refuses[tt.ground] == "" {
				t.Errorf("the traits of %s lack the ground %s", p.provider.Name(), tt.ground)
			}
		}
	}
	for _, g := range llm.Grounds() {
		if !slices.Contains(tested, g.Ground) {
			t.Errorf("no request draws %s", g.Ground)
		}
		if slices.Contains([]string{g.Requirement, g.Evidence, g.Why, g.Fix}, "") {
			t.Errorf("%s lacks a text: %+v", g.Ground, g)
		}
	}
}

func TestFirmObjectionsComeFirst(t *testing.T) {
	got := anthropicSubject().check(t, "", `frobnicate 1`, `messages.0.content ""`)
	if len(got) != 2 || got[0].Disputed || !got[1].Disputed {
		t.Errorf("got %+v, want a firm objection and then a disputed one", got)
	}
}

func TestObjectionsQuoteLittle(t *testing.T) {
	got := anthropicSubject().check(t, "", "tools.0.name "+quotedRun(100_000))
	if len(got) != 1 || len(got[0].Failure.Message) > 400 {
		t.Errorf("got %d objections, or a long message", len(got))
	}
}

func TestCheckOfBuiltRequest(t *testing.T) {
	request := &llm.Request{Model: "m", MaxTokens: 1, Tools: []llm.Tool{{Name: "add", Schema: addSchema}}, Messages: []llm.Message{{Role: llm.User, Blocks: []llm.Block{{Kind: llm.Result, ID: "c1"}}}}}
	for _, provider := range All() {
		if got := provider.Check(request, nil); len(got) != 1 || got[0].Ground != llm.ResultsHaveCalls {
			t.Errorf("%s: got %+v, want %s", provider.Name(), got, llm.ResultsHaveCalls)
		}
	}
}
