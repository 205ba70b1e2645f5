package core

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/reference/internal/provider"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

// maxImageBytes is Anthropic's limit on an image in base64, the lower of the two providers'.
const maxImageBytes = 5 << 20

// renderResult turns the result of tools/call into what the model reads.
func renderResult(callID string, raw rawjson.Object, takesImages bool) provider.Result {
	result := provider.Result{CallID: callID, IsError: raw.Bool("isError")}
	if raw.Has("structuredContent") {
		result.Text = rawjson.Canonical(raw["structuredContent"])
		return result
	}
	var lines []string
	for _, block := range raw.Objects("content") {
		switch kind, resource := block.String("type"), block.Object("resource"); {
		case kind == "text":
			lines = append(lines, block.String("text"))
		case kind == "resource" && resource.Has("text"):
			lines = append(lines, resource.String("text"))
		case kind == "image" && takesImages && !result.IsError && isAcceptedImage(block):
			result.Images = append(result.Images, provider.Image{MediaType: block.String("mimeType"), Data: block.String("data")})
		default:
			lines = append(lines, mention(block))
		}
	}
	if text := strings.Join(lines, "\n"); strings.TrimSpace(text) != "" {
		result.Text = text
	} else if len(result.Images) == 0 {
		result.Text = "(no output)"
	}
	return result
}

// isAcceptedImage keeps out of the transcript an image that would have every later request refused.
func isAcceptedImage(block rawjson.Object) bool {
	data := block.String("data")
	_, err := base64.StdEncoding.DecodeString(data)
	return err == nil && data != "" && len(data) <= maxImageBytes &&
		slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, block.String("mimeType"))
}

// mention stands in for a block that the model cannot be shown.
func mention(block rawjson.Object) string {
	resource := block.Object("resource")
	words := strings.Fields(strings.Join([]string{
		cmp.Or(block.String("type"), "unknown"),
		cmp.Or(block.String("uri"), resource.String("uri")),
		cmp.Or(block.String("mimeType"), resource.String("mimeType")),
		block.String("name"),
	}, " "))
	return "[" + strings.Join(words, " ") + "]"
}

func cut(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	for limit > 0 && !utf8.RuneStart(text[limit]) {
		limit--
	}
	return fmt.Sprintf("%s[cut: %d more bytes]", text[:limit], len(text)-limit)
}
