package codec

import (
	"fmt"
	"net/http"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/wire"
)

// maxQuoted is how much of an agent's value an error message repeats.
const maxQuoted = 200

// Checker gathers the objections to one request: the first on each ground.
type Checker struct {
	Request    *llm.Request
	Body       wire.Value
	Ledger     *llm.Ledger
	objections []llm.Objection
}

func NewChecker(provider llm.Provider, request *llm.Request, ledger *llm.Ledger) *Checker {
	// Checks read the wire form, which a request that was built, or decoded by another provider, lacks.
	if request.Origin.Provider != provider || request.Origin.Resolved || request.Origin.Kept {
		if decoded, err := provider.DecodeRequest(provider.EncodeRequest(request)); err == nil {
			decoded.Origin.Resolved, decoded.Origin.Partial = request.Origin.Resolved, request.Origin.Partial
			if request.Origin.Provider == provider {
				decoded.Origin.Header = request.Origin.Header
			}
			request = decoded
		}
	}
	return &Checker{Request: request, Body: request.Origin.Body, Ledger: ledger}
}

// Object adds a 400 with this message.
func (c *Checker) Object(ground llm.Ground, format string, args ...any) {
	c.ObjectWith(ground, llm.Failure{}, format, args...)
}

// ObjectAt adds a 400 that has OpenAI's param and code.
func (c *Checker) ObjectAt(ground llm.Ground, param, code, format string, args ...any) {
	c.ObjectWith(ground, llm.Failure{Param: clipped(param), Code: code}, format, args...)
}

func (c *Checker) ObjectWith(ground llm.Ground, failure llm.Failure, format string, args ...any) {
	if slices.ContainsFunc(c.objections, func(o llm.Objection) bool { return o.Ground == ground }) {
		return
	}
	if failure.Status == 0 {
		failure.Status, failure.Kind = http.StatusBadRequest, llm.Invalid
	}
	quoted := slices.Clone(args)
	for i, arg := range quoted {
		if text, ok := arg.(string); ok {
			quoted[i] = clipped(text)
		}
	}
	failure.Message = fmt.Sprintf(format, quoted...)
	c.objections = append(c.objections, llm.Objection{Ground: ground, Disputed: ground.Disputed(), Failure: failure})
}

func clipped(text string) string {
	if len(text) <= maxQuoted {
		return text
	}
	return strings.ToValidUTF8(text[:maxQuoted], "") + "..."
}

func (c *Checker) FirmFirst() []llm.Objection {
	var firm, disputed []llm.Objection
	for _, o := range c.objections {
		if o.Disputed {
			disputed = append(disputed, o)
		} else {
			firm = append(firm, o)
		}
	}
	return append(firm, disputed...)
}

// SpelledWith says that a text is not empty and has only ASCII letters, digits and the extra characters.
func SpelledWith(text, extra string) bool {
	for i := range len(text) {
		if c := text[i]; (c|0x20)-'a' >= 26 && c-'0' >= 10 && strings.IndexByte(extra, c) < 0 {
			return false
		}
	}
	return text != ""
}

func Length(text string) int { return utf8.RuneCountInString(text) }

var ImageTypes = []string{"image/jpeg", "image/png", "image/gif", "image/webp"}

// McpOnlyTypes are MCP's content types that no provider has. Other unknown types are let in, since providers add types.
var McpOnlyTypes = []string{"audio", "resource", "resource_link"}
