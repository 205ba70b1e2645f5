package llm

import (
	"slices"
	"strings"
)

const (
	bytesPerToken = 4
	// imageTokens is about what Anthropic and OpenAI charge for a large image, whatever its encoded size.
	imageTokens = 1500
)

// Text returns all the text of the system prompt and the messages, results and call arguments too, a block a line.
func (r *Request) Text() string { return strings.Join(r.Texts(), "\n") }

// Texts returns the lines of [Request.Text], without copying them.
func (r *Request) Texts() []string {
	texts := appendTexts(nil, r.System)
	for _, message := range r.Messages {
		texts = appendTexts(texts, message.Blocks)
	}
	return texts
}

// SystemText returns the system prompt and any later system messages, a block a line.
func (r *Request) SystemText() string {
	texts := appendTexts(nil, r.System)
	for _, message := range r.Messages {
		if message.Role == System {
			texts = appendTexts(texts, message.Blocks)
		}
	}
	return strings.Join(texts, "\n")
}

// AllText returns the block's text, a call's arguments, or the text of a result's blocks, a block a line.
func (b Block) AllText() string { return strings.Join(appendTexts(nil, []Block{b}), "\n") }

func appendTexts(texts []string, blocks []Block) []string {
	for i := range blocks {
		b := &blocks[i]
		if b.Text != "" {
			texts = append(texts, b.Text)
		}
		if b.Args != "" {
			texts = append(texts, b.Args)
		}
		texts = appendTexts(texts, b.Content)
	}
	return texts
}

// Tokens estimates the size of the input: a token for four bytes, and a fixed cost for an image.
func (r *Request) Tokens() int {
	size := blocksSize(r.System)
	for i := range r.Tools {
		size += len(r.Tools[i].Name) + len(r.Tools[i].Description) + len(r.Tools[i].Schema)
	}
	for _, message := range r.Messages {
		size += len(message.Role) + blocksSize(message.Blocks)
	}
	return (size + bytesPerToken - 1) / bytesPerToken
}

func blocksSize(blocks []Block) (size int) {
	for i := range blocks {
		b := &blocks[i]
		size += len(b.Text) + len(b.Name) + len(b.Args) + blocksSize(b.Content)
		if b.Kind == Image {
			size += imageTokens * bytesPerToken
		}
	}
	return size
}

// Calls returns the answer's calls in order, those that the provider runs itself too (see [Block.Via]).
func (a *Answer) Calls() []Block {
	if !a.HasCalls() {
		return nil
	}
	return slices.DeleteFunc(slices.Clone(a.Blocks), func(b Block) bool { return b.Kind != Call })
}

// HasCalls reports whether [Answer.Calls] has any, without copying them.
func (a *Answer) HasCalls() bool {
	return slices.ContainsFunc(a.Blocks, func(b Block) bool { return b.Kind == Call })
}

// Text returns the answer's text blocks, joined with nothing between them.
func (a *Answer) Text() string { return JoinKind(a.Blocks, Text) }

func JoinKind(blocks []Block, kind Kind) string {
	var texts []string
	for i := range blocks {
		if blocks[i].Kind == kind {
			texts = append(texts, blocks[i].Text)
		}
	}
	return strings.Join(texts, "")
}

func (u Usage) WholeInput() int { return u.Input + u.CacheRead + u.CacheWrite }
