package codec

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/sse"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// CreatedAt is the time on every answer, fixed so that two runs give the same bytes.
const CreatedAt = 1767225600

// Prepared returns a copy of an answer with all that its author may leave out filled in.
func Prepared(request *llm.Request, answer *llm.Answer, idPrefix string) *llm.Answer {
	a := *answer
	a.ID = cmp.Or(a.ID, idPrefix+"stub")
	a.Model = cmp.Or(a.Model, request.Model)
	a.Stop = cmp.Or(a.Stop, NaturalStop(a.Blocks))
	a.Blocks = slices.Clone(a.Blocks)
	for i := range a.Blocks {
		if b := &a.Blocks[i]; b.Kind == llm.Thinking && b.Signature == "" {
			b.Signature = llm.Sign(a.ID, strconv.Itoa(i), b.Text)
		}
	}
	return &a
}

func NaturalStop(blocks []llm.Block) llm.Stop {
	if slices.ContainsFunc(blocks, func(b llm.Block) bool { return b.Kind == llm.Call && !b.Via.Hosted() }) {
		return llm.ToolUse
	}
	return llm.EndTurn
}

func DerivedID(prefix string, subject ...string) string {
	digest := sha256.Sum256([]byte(strings.Join(subject, "\x00")))
	return prefix + hex.EncodeToString(digest[:12])
}

// answerReader gathers one API's answer from a whole body or from events.
type answerReader interface {
	ReadBody(body wire.Value)
	ReadEvent(name string, data wire.Value)
	Answer() *llm.Answer
}

func DecodeAnswer(provider llm.Provider, reader answerReader, status int, header http.Header, body []byte) *llm.Answer {
	if status < 200 || status > 299 {
		return &llm.Answer{Failure: ReadFailure(provider, status, payload.Text(body))}
	}
	// Some gateways stream under a wrong content type, or none.
	if strings.Contains(header.Get("Content-Type"), "event-stream") || sse.Begins(body) {
		for _, event := range sse.Parse(body) {
			data := wire.Lenient(event.Data)
			reader.ReadEvent(cmp.Or(data.Type(), event.Name), data)
		}
		return reader.Answer()
	}
	root := wire.Lenient(payload.Text(body))
	if root.Get("error").Given() && !root.Get("output").Exists() {
		return &llm.Answer{Failure: ReadFailure(provider, 0, root.Raw())}
	}
	reader.ReadBody(root)
	return reader.Answer()
}

// Draft is a block whose deltas are still arriving.
type Draft struct {
	llm.Block
	Text, Args []byte
}

// Drafts are an answer's blocks in the order in which they began, and by the stream's own index.
type Drafts struct {
	all     []*Draft
	ByIndex map[int]*Draft
}

func (d *Drafts) Begin(index int, b llm.Block) *Draft {
	if d.ByIndex == nil {
		d.ByIndex = map[int]*Draft{}
	}
	begun := &Draft{Block: b}
	d.all, d.ByIndex[index] = append(d.all, begun), begun
	return begun
}

func (d *Drafts) Blocks() (blocks []llm.Block) {
	for _, each := range d.all {
		b := each.Block
		if b.Text += string(each.Text); len(each.Args) > 0 {
			b.Args = string(each.Args)
		}
		blocks = append(blocks, b)
	}
	return blocks
}
