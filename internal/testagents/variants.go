package testagents

import (
	"bytes"
	"cmp"
	"io"
	"net/http"
	"slices"
	"testing/iotest"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/mark"
)

// aspects holds the variants by what they change. Those of one aspect exclude each other, and any others can be
// combined, in this order: the first is nearest to the reference, and the last to the wire.
var aspects = [][]Variant{
	capVariants, endingVariants, compactionVariants, resultVariants, orderVariants, nameVariants, reachVariants, promptVariants,
	historyVariants, streamVariants, retryVariants, sideVariants, callVariants, handshakeVariants, sessionVariants, loginVariants,
}

func init() { variants = append(variants, slices.Concat(aspects...)...) }

// translating changes each inference request on its way out, and each whole answer on its way back. Either
// function may be nil. The reference then reads the answer as JSON; one that broke off is passed on as it came.
func translating(out func(llm.Provider, *llm.Request), back func(*llm.Answer)) Twist {
	return onWire(func(r *request) (*http.Response, error) {
		if !toModel(r) {
			return r.send()
		}
		codec := r.codec()
		conversation := r.decoded()
		if out != nil {
			out(codec, conversation)
			r.body = string(codec.EncodeRequest(conversation).Body)
		}
		response, err := r.send()
		if err != nil || back == nil {
			return response, err
		}
		answer := codec.DecodeAnswer(response.StatusCode, response.Header, []byte(reread(response)))
		if !answer.Finished || answer.Failure != nil {
			return response, nil
		}
		back(answer)
		return r.answer(http.StatusOK, string(codec.EncodeAnswer(conversation, answer, nil))), nil
	})
}

// rewording changes each inference request.
func rewording(change func(*llm.Request)) Twist {
	return translating(func(_ llm.Provider, r *llm.Request) { change(r) }, nil)
}

// eachOfKind visits the blocks of one kind in a history.
func eachOfKind(r *llm.Request, kind llm.Kind, visit func(*llm.Block)) {
	for _, message := range r.Messages {
		for i := range message.Blocks {
			if message.Blocks[i].Kind == kind {
				visit(&message.Blocks[i])
			}
		}
	}
}

func textOf(text string) llm.Block { return llm.Block{Kind: llm.Text, Text: text} }

func fromUser(text string) llm.Message {
	return llm.Message{Role: llm.User, Blocks: []llm.Block{textOf(text)}}
}

func isOfServer(tool llm.Tool) bool { return len(mark.Markers(tool.Description)) > 0 }

// reread returns a body as far as it goes, and leaves it to be read again with the same ending.
func reread(response *http.Response) string {
	body, broke := io.ReadAll(response.Body)
	_ = response.Body.Close() // it has been read
	response.Body = io.NopCloser(io.MultiReader(bytes.NewReader(body), iotest.ErrReader(cmp.Or(broke, io.EOF))))
	return string(body)
}
