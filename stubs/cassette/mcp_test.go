package cassette_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"net/http"
	"os"
	"strings"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/stubs/cassette"
)

const stdioRole = "stdio-server"

type words struct {
	Text string `json:"text"`
}

// newServer has a tool that pings the client before it answers, so that a replay must wait for the pong.
func newServer() *mcp.Server {
	server := mcp.NewServer(&mcp.Implementation{Name: "shouter"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "shout"}, func(ctx context.Context, req *mcp.CallToolRequest, in words) (*mcp.CallToolResult, words, error) {
		if in.Text == "ping" {
			return nil, in, req.Session.Ping(ctx, nil)
		}
		return nil, words{strings.ToUpper(in.Text)}, nil
	})
	return server
}

func serveStdio(in io.ReadCloser, out io.WriteCloser) {
	_ = newServer().Run(context.Background(), &mcp.IOTransport{Reader: in, Writer: out}) // the test sees what went wrong
}

func stdioServer(t *testing.T) cassette.Server {
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return cassette.Server{Name: "s", Command: []string{self, stdioRole}, Env: []string{"GORACE=atexit_sleep_ms=0"}}
}

func relay(t *testing.T, url string) (io.ReadCloser, io.WriteCloser) {
	in, toServer := io.Pipe()
	fromServer, out := io.Pipe()
	go func() { out.CloseWithError(cassette.Relay(t.Context(), url, in, out)) }()
	return fromServer, toServer
}

// shout makes one session of calls through a cassette, and returns their results.
func shout(t *testing.T, c *cassette.Cassette, sse bool, texts ...string) string {
	t.Helper()
	address, client := listen(t, c).Servers[0], &http.Client{Transport: wire}
	var transport mcp.Transport = &mcp.StreamableClientTransport{Endpoint: address.URL, HTTPClient: client}
	if address.Stdio {
		from, to := relay(t, address.URL)
		transport = &mcp.IOTransport{Reader: from, Writer: to}
	} else if sse {
		transport = &mcp.SSEClientTransport{Endpoint: address.URL, HTTPClient: client}
	}
	session, err := mcp.NewClient(&mcp.Implementation{Name: "test"}, nil).Connect(t.Context(), transport, &mcp.ClientSessionOptions{ProtocolVersion: "2025-11-25"})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	var results []string
	for _, text := range texts {
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "shout", Arguments: words{text}})
		if err != nil {
			return err.Error()
		}
		results = append(results, gjson.Get(result.Content[0].(*mcp.TextContent).Text, "text").Str)
	}
	return strings.Join(results, " ")
}

func TestMCPTransports(t *testing.T) {
	serve := func(*http.Request) *mcp.Server { return newServer() }
	for name, server := range map[string]cassette.Server{
		"http":  {Name: "s", URL: upstream(t, mcp.NewStreamableHTTPHandler(serve, nil).ServeHTTP).URL + "/mcp"},
		"sse":   {Name: "s", URL: upstream(t, mcp.NewSSEHandler(serve, nil).ServeHTTP).URL + "/sse"},
		"stdio": stdioServer(t),
	} {
		t.Run(name, func(t *testing.T) {
			path, sse := scratch(t), name == "sse"
			c := open(t, path, cassette.Options{Mode: cassette.Record, Servers: []cassette.Server{server}})
			equal(t, "the live results", shout(t, c, sse, "a", "ping", "b"), "A ping B")
			finish(t, c)

			// In another order, each call has another id.
			c = open(t, path, cassette.Options{})
			equal(t, "the replayed results", shout(t, c, sse, "b", "a", "ping"), "B A ping")
			contains(t, "the summary", finish(t, c).String(), " 0 missed, 0 unused")

			c = open(t, path, cassette.Options{})
			shout(t, c, sse, "c")
			if misses := finish(t, c).Misses; len(misses) != 1 || !strings.Contains(misses[0].Diff, `+ "c"`) {
				t.Errorf("the misses are %v, want one for the new argument", misses)
			}
			if sse {
				return // a recorded stream cannot carry a real server's answers
			}

			c = open(t, path, cassette.Options{Mode: cassette.RecordMissing, Servers: []cassette.Server{server}})
			equal(t, "the results with one missing", shout(t, c, sse, "a", "c", "b"), "A C B")
			finish(t, c)
			c = open(t, path, cassette.Options{})
			equal(t, "the results once it is added", shout(t, c, sse, "c", "b", "a"), "C B A")
			equal(t, "the count of misses", finish(t, c).Missed, 0)
		})
	}
}

func TestPingThatWasNotRecordedIsAnswered(t *testing.T) {
	path := scratch(t)
	c := open(t, path, cassette.Options{Mode: cassette.Record, Servers: []cassette.Server{stdioServer(t)}})
	shout(t, c, false)
	finish(t, c)

	c = open(t, path, cassette.Options{})
	from, to := relay(t, listen(t, c).Servers[0].URL)
	fmt.Fprintln(to, `{"jsonrpc":"2.0","id":"p","method":"ping"}`)
	line, _ := bufio.NewReader(from).ReadString('\n')
	equal(t, "the answer", line, `{"jsonrpc":"2.0","id":"p","result":{}}`+"\n")
	to.Close()
	equal(t, "the count of misses", finish(t, c).Missed, 0)
}

func TestServerThatDoesNotStart(t *testing.T) {
	c := open(t, scratch(t), cassette.Options{Mode: cassette.Record, Servers: []cassette.Server{{Name: "s", Command: []string{"./no-such-server"}}}})
	from, to := relay(t, listen(t, c).Servers[0].URL)
	defer to.Close()
	_, _ = io.Copy(io.Discard, from)
	_, err := c.Close()
	contains(t, "the error", fmt.Sprint(err), "server s does not start")
}
