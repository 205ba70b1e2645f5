package input

import (
	"bytes"
	"encoding/binary"
	"encoding/json"
	"errors"
	"maps"
	"slices"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// SyntaxError is input that is not one JSON object. Its message leaves out the details, which no
// two languages' parsers word alike.
type SyntaxError struct {
	Line  int
	Cause string
}

func (*SyntaxError) Error() string { return "input must be one JSON object" }

// ParseObject reads a file that is one JSON object. Its error is a [SyntaxError].
func ParseObject(data []byte) (rawjson.Object, error) {
	data = ToUTF8(data)
	errorAt := func(offset int, cause string) error {
		return &SyntaxError{Line: 1 + bytes.Count(data[:offset], []byte("\n")), Cause: cause}
	}
	for offset := 0; offset < len(data); {
		r, width := utf8.DecodeRune(data[offset:])
		if r == utf8.RuneError && width == 1 {
			return nil, errorAt(offset, "not UTF-8") // encoding/json would change the text silently
		}
		offset += width
	}
	var fields rawjson.Object
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, &fields)); ok {
		return nil, errorAt(max(int(syntax.Offset)-1, 0), syntax.Error())
	} else if fields == nil {
		return nil, errorAt(0, "not an object")
	}
	return fields, nil
}

// ToUTF8 follows a byte order mark, which Windows editors and PowerShell write.
func ToUTF8(data []byte) []byte {
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if len(data) >= 2 && len(data)%2 == 0 && order.Uint16(data) == '\ufeff' {
			var units []uint16
			for pair := range slices.Chunk(data[2:], 2) {
				units = append(units, order.Uint16(pair))
			}
			return []byte(string(utf16.Decode(units)))
		}
	}
	return bytes.TrimPrefix(data, []byte("\ufeff"))
}

var knownKeys = []string{
	"prompt", "provider", "endpoint", "model", "system", "messages", "maxTokens", "maxSteps", "maxToolCalls", "stream", "mcp",
	"dynamicMcp", "compact", "compactAt", "contextWindow", "compactPrompt", "requestTimeoutMs", "maxWaitMs", "host",
	"toolIndex", "skills", "reasoningEffort", "approve", "state", "resume", "handoffs", "apiKey",
}

func unknownKeys(fields rawjson.Object, known []string) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(fields)), func(key string) bool { return slices.Contains(known, key) })
}
