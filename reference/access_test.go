package reference

import (
	"testing"

	"github.com/mcpconform/mcpconform/reference/internal/input"
)

func TestEndpoint(t *testing.T) {
	both := []string{"ANTHROPIC_BASE_URL=http://a.test/", "OPENAI_BASE_URL=http://o.test/v1"}
	tests := []struct {
		provider, given string
		environ         []string
		want            string
	}{
		{input.Anthropic, "", nil, "https://api.anthropic.com"},
		{input.Chat, "", nil, "https://api.openai.com/v1"},
		{input.Anthropic, "", both, "http://a.test"},
		{input.Responses, "", both, "http://o.test/v1"},
		{input.Chat, "http://own.test//", both, "http://own.test"},
		{input.Chat, "", []string{"OPENAI_BASE_URL=v1"}, "OPENAI_BASE_URL must be a URL"},
	}
	for _, test := range tests {
		var in input.Input
		in.Provider, in.Endpoint = test.provider, test.given
		got, err := Host{Environ: test.environ}.endpoint(in)
		if err != nil {
			got = err.Error()
		}
		if got != test.want {
			t.Errorf("%s, %q, %q: got %q, want %q", test.provider, test.given, test.environ, got, test.want)
		}
	}
}
