package stubs_test

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/wire"
	"github.com/mcpconform/mcpconform/reference"
	"github.com/mcpconform/mcpconform/scenarios"
	"github.com/mcpconform/mcpconform/stubs"
)

// recorded is a request that a live service accepted or refused, or an answer that it gave.
type recorded struct {
	API, Path, Error  string
	Headers           map[string]string
	Request           json.RawMessage
	Status            int
	ContentType, Body string
	BodyBase64        []byte
	Source            struct {
		File  string
		Index int
	}
}

func (r recorded) String() string { return fmt.Sprintf("%s #%d", r.Source.File, r.Source.Index) }

// liveTraffic reads NAME.jsonl.gz from the folder of recordings. API.jsonl.gz has one request a line, with path, headers,
// request, status and error. answers.jsonl.gz has api, contentType, and body or bodyBase64.
func liveTraffic(t *testing.T, name string) (all []recorded) {
	t.Helper()
	folder := os.Getenv("MCPCONFORM_LIVE_TRAFFIC")
	if folder == "" {
		t.Skip("MCPCONFORM_LIVE_TRAFFIC names no folder of recordings")
	}
	packed, err := os.ReadFile(filepath.Join(folder, name+".jsonl.gz"))
	if err != nil {
		t.Fatal(err)
	}
	text, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		t.Fatal(err)
	}
	for lines := json.NewDecoder(text); lines.More(); {
		var r recorded
		if err := lines.Decode(&r); err != nil {
			t.Fatal(err)
		}
		all = append(all, r)
	}
	return all
}

// notInTheRequest says, by words of the live error, why a stub cannot know to refuse.
var notInTheRequest = map[string]string{
	"model identifier is invalid":             "the stubs play any model, whatever its name",
	"Cannot fetch content":                    "the file is behind a URL, and the stubs fetch nothing",
	"API key not valid":                       "the recording has no key",
	"does not exist":                          "the stubs play any model, whatever its name",
	"file type you uploaded is not supported": "the file is behind a URL, and the stubs fetch nothing",
}

func TestStubRefusesWhatLiveServicesDid(t *testing.T) {
	for _, api := range registry.Names() {
		t.Run(api, func(t *testing.T) {
			requests := liveTraffic(t, api)
			world, err := stubs.Start(&scenarios.Scenario{ID: "live", Prompt: "hi", Model: []scenarios.Turn{{Say: new("Hello.")}}}, stubs.Options{Repeat: true})
			if err != nil {
				t.Fatal(err)
			}
			defer world.Close()
			live, matched := map[int]int{}, map[int]int{}
			for _, r := range requests {
				status, answer := resend(t, world.URL(), r)
				if live[r.Status]++; status == r.Status {
					matched[status]++
				} else if reason := whyNotRefused(r); reason != "" && status == http.StatusOK {
					t.Logf("%s is not refused: %s", r, reason)
				} else {
					t.Errorf("%s: live %d %s; here %d %.300s", r, r.Status, r.Error, status, answer)
				}
			}
			t.Logf("accepted %d of %d, refused %d of %d", matched[200], live[200], matched[400], live[400])
		})
	}
}

func whyNotRefused(r recorded) string {
	for words, reason := range notInTheRequest {
		if strings.Contains(r.Error, words) {
			return reason
		}
	}
	return ""
}

func resend(t *testing.T, origin string, r recorded) (int, []byte) {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, origin+r.Path, bytes.NewReader(r.Request))
	if err != nil {
		t.Fatal(err)
	}
	// Recorders strip keys, and most strip the version.
	request.Header = http.Header{"Authorization": {"Bearer any"}, "X-Goog-Api-Key": {"any"}, "Anthropic-Version": {"2023-06-01"}}
	for name, value := range r.Headers {
		request.Header.Set(name, value)
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	answer, _ := io.ReadAll(response.Body)
	return response.StatusCode, answer
}

// The codecs and the reference share no code, so each checks the other's reading.
func TestCodecAndReferenceReadLiveAnswersAlike(t *testing.T) {
	for _, r := range liveTraffic(t, "answers") {
		provider := registry.ForName(r.API)
		if provider == nil {
			continue
		}
		header, body := http.Header{"Content-Type": {r.ContentType}}, append(r.BodyBase64, r.Body...)
		answer := provider.DecodeAnswer(http.StatusOK, header, body)
		if answer.Failure == nil && (!answer.Finished || len(answer.Blocks) == 0) {
			t.Errorf("%s: the codec reads %+v", r, answer)
		}
		sent, result := answerReference(t, provider, header, body)
		var got []string
		if sent != nil {
			got = callsIn(sent.Messages[llm.LatestAssistant(sent.Messages)].Blocks)
		}
		switch want := callsIn(answer.Blocks); {
		case answer.Failure != nil:
			if sent == nil && result.Stop != "error" {
				t.Errorf("%s: the codec reads the error %q, the reference %+v", r, answer.Failure.Message, result)
			}
		case !slices.Equal(got, want):
			t.Errorf("%s: the codec reads the calls %q, the reference %q (%s %s)", r, want, got, result.Stop, result.Error)
		case sent == nil && strings.Join(strings.Fields(result.Text), "") != strings.Join(strings.Fields(answer.Text()), ""):
			t.Errorf("%s: the codec reads %.200q, the reference %.200q (%s)", r, answer.Text(), result.Text, result.Error)
		}
	}
}

func callsIn(blocks []llm.Block) (calls []string) {
	for _, b := range blocks {
		if b.Kind == llm.Call && b.Via == llm.Function {
			calls = append(calls, b.Name+" "+wire.Canonical(cmp.Or(b.Args, "{}")))
		}
	}
	return calls
}

type transport func(*http.Request) *http.Response

func (f transport) RoundTrip(r *http.Request) (*http.Response, error) { return f(r), nil }

// answerReference gives the reference one answer, and returns its result and the request that follows, if it sends one with a history.
func answerReference(t *testing.T, provider llm.Provider, header http.Header, body []byte) (next *llm.Request, result reference.Result) {
	t.Helper()
	asked := 0
	host := reference.Host{Environ: []string{provider.Traits().KeyVar + "=any"}, Transport: transport(func(r *http.Request) *http.Response {
		if asked++; asked == 1 {
			return &http.Response{StatusCode: http.StatusOK, Header: header, Body: io.NopCloser(bytes.NewReader(body))}
		}
		sent, _ := io.ReadAll(r.Body)
		if request, err := provider.DecodeRequest(llm.HTTPRequest{URL: r.URL, Header: r.Header, Body: sent}); err == nil && len(request.Messages) > 1 {
			next = request
		}
		return &http.Response{StatusCode: http.StatusBadRequest, Body: http.NoBody}
	})}
	result, err := host.Run(t.Context(), reference.Input{
		Prompt: "hi", Provider: provider.Name(), Model: "any", Endpoint: "http://127.0.0.1:1", Stream: !strings.Contains(header.Get("Content-Type"), "json"),
	})
	if err != nil {
		t.Fatal(err)
	}
	return next, result
}
