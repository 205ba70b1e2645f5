//go:build sdk

package cassette_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/anthropics/anthropic-sdk-go/v2"
	anthropicoption "github.com/anthropics/anthropic-sdk-go/v2/option"
	"github.com/openai/openai-go/v3"
	openaioption "github.com/openai/openai-go/v3/option"

	"github.com/mcpconform/mcpconform/stubs/cassette"
)

func TestSDKsDoNotRetryAMiss(t *testing.T) {
	c := open(t, recordNumbered(t, 1), cassette.Options{})
	client := &http.Client{Transport: c}

	claude := anthropic.NewClient(anthropicoption.WithHTTPClient(client), anthropicoption.WithBaseURL("https://provider.test"), anthropicoption.WithAPIKey("k"))
	_, err := claude.Messages.New(t.Context(), anthropic.MessageNewParams{Model: "m", MaxTokens: 9})
	contains(t, "Anthropic's error", fmt.Sprint(err), "no recorded exchange matches POST /v1/messages")

	gpt := openai.NewClient(openaioption.WithHTTPClient(client), openaioption.WithBaseURL("https://provider.test/v1"), openaioption.WithAPIKey("k"))
	_, err = gpt.Chat.Completions.New(t.Context(), openai.ChatCompletionNewParams{Model: "m"})
	contains(t, "OpenAI's error", fmt.Sprint(err), "400 Bad Request")

	equal(t, "the count of misses", finish(t, c).Missed, 2)
}
