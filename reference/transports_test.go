package reference_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/reference"
)

// newSDKServer is a server that the tests did not write, limited to one revision.
func newSDKServer(revision string) *mcp.Server {
	options := &mcp.ServerOptions{PageSize: 1, SupportedProtocolVersions: []string{revision}}
	server := mcp.NewServer(&mcp.Implementation{Name: "sdk", Version: "1"}, options)
	add := func(name string, run func(context.Context, *mcp.CallToolRequest) string) {
		tool := &mcp.Tool{Name: name, InputSchema: json.RawMessage(`{"type":"object"}`)}
		server.AddTool(tool, func(ctx context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: run(ctx, request)}}}, nil
		})
	}
	cancelled := make(chan struct{})
	add("echo", func(_ context.Context, request *mcp.CallToolRequest) string { return string(request.Params.Arguments) })
	add("hang", func(ctx context.Context, _ *mcp.CallToolRequest) string { <-ctx.Done(); close(cancelled); return "" })
	add("was.cancelled", func(context.Context, *mcp.CallToolRequest) string { <-cancelled; return "yes" })
	return server
}

func serveSDKStdio(args []string) {
	server := newSDKServer(args[0])
	server.AddReceivingMiddleware(func(next mcp.MethodHandler) mcp.MethodHandler {
		return func(ctx context.Context, method string, request mcp.Request) (mcp.Result, error) {
			if method == "initialize" && args[0] == "2026-07-28" { // on stdio go-sdk would go along with it
				return nil, &jsonrpc.Error{Code: jsonrpc.CodeMethodNotFound, Message: "Method not found"}
			}
			return next(ctx, method, request)
		}
	})
	if err := server.Run(context.Background(), &mcp.StdioTransport{}); err != nil {
		log.Fatal(err)
	}
}

func sdkHandler(transport, revision string) http.Handler {
	server := newSDKServer(revision)
	find := func(*http.Request) *mcp.Server { return server }
	if transport == "sse" {
		return mcp.NewSSEHandler(find, nil)
	}
	stateless := revision == "2026-07-28"
	return mcp.NewStreamableHTTPHandler(find, &mcp.StreamableHTTPOptions{Stateless: stateless, PropagateRequestCancellation: stateless})
}

func TestEveryTransportAndRevision(t *testing.T) {
	for transport, revisions := range map[string][]string{
		"stdio": {"2024-11-05", "2025-11-25", "2026-07-28"},
		"http":  {"2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"},
		"sse":   {"2024-11-05"},
	} {
		for _, revision := range revisions {
			t.Run(transport+"/"+revision, func(t *testing.T) {
				server := self("s", "sdk-server", revision)
				if transport != "stdio" {
					listening := httptest.NewServer(sdkHandler(transport, revision))
					defer listening.Close()
					server = reference.Server{Name: "s", URL: listening.URL, Transport: transport}
				}
				const exact = `{"n":9007199254740993,"a":1.0}`
				result := complete(t, reference.Host{}, script(use("s__echo", exact)+","+use("s__echo", "{}"), say("done")), server)

				check(t, "revision", result.Servers[0].ProtocolVersion, revision)
				check(t, "tools", result.Tools, []string{"s__echo", "s__hang", "s__was_cancelled"})
				check(t, "results", toolResults(result), []string{exact, "{}"})
			})
		}
	}
}

func TestDeadlineReachesTheServer(t *testing.T) {
	for _, peer := range []string{"http 2025-11-25", "http 2026-07-28", "sse 2024-11-05"} {
		inBubble(t, peer, func(t *testing.T, n *network) {
			transport, revision, _ := strings.Cut(peer, " ")
			n.Handle("s.test/", sdkHandler(transport, revision))
			n.Handle("model.test/", script(use("s__hang", "{}"), use("s__was_cancelled", "{}"), say("done")))
			result, _ := n.run(t.Context(), t, fmt.Sprintf(`{"prompt":"go","mcp":[{"name":"s","url":"http://s.test/mcp","transport":%q}]}`, transport))

			check(t, "results", toolResults(result), []string{"!timed out after 120000 ms", "yes"})
		})
	}
}

func TestToolsThatChangeAreListedAgain(t *testing.T) {
	for _, revision := range []string{"2025-11-25", "2026-07-28"} {
		inBubble(t, revision, func(t *testing.T, n *network) {
			server := newSDKServer(revision)
			mcp.AddTool(server, &mcp.Tool{Name: "shrink"}, func(context.Context, *mcp.CallToolRequest, any) (*mcp.CallToolResult, any, error) {
				server.RemoveTools("hang", "was.cancelled", "shrink")
				return &mcp.CallToolResult{}, nil, nil
			})
			options := &mcp.StreamableHTTPOptions{Stateless: revision == "2026-07-28"}
			n.Handle("s.test/", mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return server }, options))
			n.Handle("model.test/", script(use("s__shrink", "{}"), use("s__hang", "{}"), say("done")))
			result, _ := n.run(t.Context(), t, withServer(""))

			check(t, "results", toolResults(result), []string{"(no output)", "!unknown tool s__hang"})
			check(t, "tools", result.Tools, []string{"s__echo"})
		})
	}
}

func TestDiscoverFirstFallsBack(t *testing.T) {
	for name, answer := range map[string]func(http.ResponseWriter, *http.Request, rpc){
		"refused": func(w http.ResponseWriter, _ *http.Request, _ rpc) { w.WriteHeader(http.StatusBadRequest) },
		"silent":  neverAnswer,
	} {
		inBubble(t, name, func(t *testing.T, n *network) {
			s := on("server/discover", answer)
			n.Handle("s.test/", s)
			host := reference.Host{Transport: n.transport, DiscoverFirst: true}
			complete(t, host, script(say("done")), reference.Server{Name: "s", URL: "http://s.test/mcp"})

			check(t, "traffic", s.all(), []string{"server/discover", "initialize", "notifications/initialized s1", "tools/list s1", "DELETE s1"})
		})
	}
}
