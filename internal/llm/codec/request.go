// Package codec is what the providers' packages share to read, write and check their APIs. Only they import it.
package codec

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// DefaultCompactAt is the threshold of a request that names none. It is Anthropic's; OpenAI does not publish one.
const DefaultCompactAt = 150_000

// OpenRequest parses a body and reads the fields that most APIs have in common.
func OpenRequest(provider llm.Provider, sent llm.HTTPRequest) (*llm.Request, wire.Value, error) {
	root, err := wire.Parse(payload.Text(sent.Body))
	if err != nil {
		return nil, root, fmt.Errorf("request body: %w", err)
	}
	if !root.IsObject() {
		return nil, root, errors.New("request body: not a JSON object")
	}
	return &llm.Request{
		Model: root.Get("model").Str(), Stream: root.Get("stream").True(),
		Temperature: root.Get("temperature").Raw(), TopP: root.Get("top_p").Raw(),
		Origin: llm.Origin{Provider: provider, Header: sent.Header, Body: root},
	}, root, nil
}

// IfGiven writes JSON that a request held, and leaves the field out if it held none.
func IfGiven(raw string) any { return wire.If(raw != "", wire.Raw(raw)) }

// ReadContent reads a string, or a list of parts. An empty string has no blocks.
func ReadContent(content wire.Value, readPart func(wire.Value) llm.Block) []llm.Block {
	switch {
	case content.Empty():
		return nil
	case content.IsString():
		return []llm.Block{{Kind: llm.Text, Text: content.Str()}}
	case !content.IsArray():
		return []llm.Block{OtherBlock(content)}
	}
	blocks := make([]llm.Block, 0, content.Len())
	for _, part := range content.Items() {
		blocks = append(blocks, readPart(part))
	}
	return blocks
}

func OtherBlock(v wire.Value) llm.Block { return llm.Block{Kind: llm.Other, Text: v.Raw()} }

// TextOrJSON reads a field that should be a string, and keeps whatever else it is.
func TextOrJSON(v wire.Value) string {
	if v.IsString() || !v.Given() {
		return v.Str()
	}
	return v.Raw()
}

// AsJSON writes a text as the JSON that it is, or else as a string.
func AsJSON(text string) any {
	if wire.Lenient(text).Exists() {
		return wire.Raw(text)
	}
	return text
}

func ArgsAsJSON(args string) any { return AsJSON(cmp.Or(args, "{}")) }

func SchemaField(tool llm.Tool) any { return wire.If(tool.Schema != "", AsJSON(tool.Schema)) }

// WriteEach writes the values, less those for which write returns nil.
func WriteEach[T any](values []T, write func(T) any) wire.Array {
	array := make(wire.Array, 0, len(values))
	for _, value := range values {
		if written := write(value); written != nil {
			array = append(array, written)
		}
	}
	return array
}

func UnlessEmpty(array wire.Array) any { return wire.If(len(array) > 0, array) }
