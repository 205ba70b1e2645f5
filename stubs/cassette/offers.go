package cassette

import (
	"io"
	"net/http"
	"strings"

	"github.com/tidwall/gjson"
	"github.com/tidwall/sjson"

	"github.com/mcpconform/mcpconform/internal/sse"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// withOffered returns a message of the server's without the tools that it is not to offer.
// They go before anything is recorded, so that a replay and a check see what the agent saw.
func (s Server) withOffered(message string) string {
	if s.Offers == nil || !gjson.Get(message, "result.tools").IsArray() {
		return message
	}
	var kept []string
	for _, tool := range gjson.Get(message, "result.tools").Array() {
		if s.Offers(tool.Get("name").Str) {
			kept = append(kept, tool.Raw)
		}
	}
	message, _ = sjson.SetRaw(message, "result.tools", "["+strings.Join(kept, ",")+"]") // the path exists
	return message
}

// sendLive makes a real request. An answer that may list a server's tools is asked for uncompressed, and passes withOffered.
func (c *Cassette) sendLive(out *http.Request, live *tape.Entry) (*http.Response, error) {
	var server Server
	for _, s := range c.options.Servers {
		if s.Name == live.Server {
			server = s
		}
	}
	isListing := tape.RPCMethod(live.Request.Body) == "tools/list"
	if server.Offers == nil || !isListing && out.Method != http.MethodGet {
		return c.options.Transport.RoundTrip(out)
	}
	out.Header.Del("Accept-Encoding")
	resp, err := c.options.Transport.RoundTrip(out)
	if err != nil {
		return nil, err
	}
	real := resp.Body
	if (tape.Message{Header: resp.Header}).IsEventStream() {
		resp.Body = sse.Rewrite(real, tape.MaxBodyBytes, func(b sse.Block) string {
			if data := server.withOffered(b.Data); data != b.Data {
				return b.WithData(data)
			}
			return b.Raw
		})
	} else {
		defer real.Close()
		body, err := io.ReadAll(io.LimitReader(real, tape.MaxBodyBytes+1))
		if err != nil {
			return nil, err
		}
		resp.Body = io.NopCloser(strings.NewReader(server.withOffered(string(body))))
	}
	resp.ContentLength = -1
	resp.Header.Del("Content-Length")
	return resp, nil
}
