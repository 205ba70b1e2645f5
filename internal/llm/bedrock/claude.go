package bedrock

import (
	"encoding/base64"
	"fmt"
	"net/http"
	"strings"

	"github.com/mcpconform/mcpconform/internal/awsframe"
	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/anthropic"
	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// Claude is Anthropic's Messages API behind InvokeModel, with Bedrock's paths, keys, frames and errors.
type Claude struct{ anthropic.API }

const (
	invokeVerb       = "invoke"
	invokeStreamVerb = "invoke-with-response-stream"
	chunkEvent       = "chunk"
)

var claudeTraits = func() *llm.Traits {
	t := *anthropic.API{}.Traits()
	t.Vendor, t.FailureHeader = traits.Vendor, failureHeader
	return &t
}()

// chunks holds each of Anthropic's events in base64.
var chunks = &llm.Framing{
	ContentType: streamType,
	Encode: func(n int, f llm.Frame) []byte {
		if !isException(f) {
			f = llm.Frame{Event: chunkEvent, Data: wire.Object{"bytes", base64.StdEncoding.EncodeToString(f.Data)}.JSON()}
		}
		return encodeFrame(n, f)
	},
	Decode: func(body []byte) []llm.Frame {
		frames := decodeFrames(body)
		for i, f := range frames {
			if f.Event == chunkEvent {
				frames[i].Data, _ = base64.StdEncoding.DecodeString(wire.Lenient(payload.Text(f.Data)).Get("bytes").Str()) // a broken event reads as none
			}
		}
		return frames
	},
}

func (Claude) Traits() *llm.Traits { return claudeTraits }

// Route leaves other makers' models out, whose bodies differ. An application's inference profile does not tell.
func (Claude) Route(path string) llm.Endpoint {
	_, model, verb := split(path)
	if (verb == invokeVerb || verb == invokeStreamVerb) && (strings.Contains(model, "claude") || strings.Contains(model, "application-inference-profile")) {
		return llm.Inference
	}
	return llm.NoEndpoint
}

func (Claude) BasePath(path string) (string, bool)  { return API{}.BasePath(path) }
func (Claude) Claims(llm.HTTPRequest) bool          { return false }
func (Claude) Keys(sent llm.HTTPRequest) []string   { return API{}.Keys(sent) }
func (Claude) Overflowed(n, window int) llm.Failure { return API{}.Overflowed(n, window) }
func (Claude) EncodeFailure(f llm.Failure) []byte   { return API{}.EncodeFailure(f) }

func (Claude) EncodeStreamFailure(f llm.Failure, sent []llm.Frame, quirks []llm.Quirk) []llm.Frame {
	return API{}.EncodeStreamFailure(f, sent, quirks)
}

func (Claude) DecodeRequest(sent llm.HTTPRequest) (*llm.Request, error) {
	_, model, verb := split(sent.URL.Path)
	r, err := anthropic.DecodeHosted(sent, model)
	if err == nil {
		r.Stream, r.Origin.Framing = verb == invokeStreamVerb, chunks
	}
	return r, err
}

func (c Claude) DecodeAnswer(status int, header http.Header, body []byte) *llm.Answer {
	if status < 200 || status > 299 {
		return API{}.DecodeAnswer(status, header, body)
	}
	if !awsframe.Begins(body) {
		return c.API.DecodeAnswer(status, header, body)
	}
	var events []byte
	var failure *llm.Failure
	for _, f := range chunks.Decode(body) {
		if isException(f) {
			failure = readFailure(0, nil, f.Event, string(f.Data))
		} else {
			events = fmt.Appendf(events, "data: %s\n\n", f.Data)
		}
	}
	a := c.API.DecodeAnswer(status, nil, events)
	if failure != nil {
		a.Failure = failure
	}
	return a
}
