package mcpclient

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
)

const (
	offeredRevision   = "2025-11-25"
	statelessRevision = "2026-07-28"

	// probeTimeout bounds a leading server/discover, which some old servers never answer.
	probeTimeout = 10 * time.Second
)

// session is one connection and the go-sdk session on it.
type session struct {
	options Options
	tap     *tap
	http    *streamable // nil on the other transports
	sdk     *mcp.ClientSession
	close   func()

	version                    string
	hasTools, announcesChanges bool
}

func openSession(ctx context.Context, options Options, onToolsChanged func()) (*session, error) {
	ctx, cancel := withDeadline(ctx, options.Timeout)
	defer cancel()
	link, err := options.Dial(ctx)
	if ctx.Err() != nil && err != nil {
		return nil, context.Cause(ctx)
	} else if err != nil {
		options.Logger.Warn("cannot reach the server", "error", err)
		return nil, cause(err)
	}
	s := &session{options: options, tap: newTap(link, options, onToolsChanged)}
	s.http, _ = link.(*streamable)
	s.close = sync.OnceFunc(func() {
		s.tap.close()
		if s.sdk != nil {
			s.sdk.Close()
		}
	})

	if err := s.negotiate(ctx); err != nil {
		s.close()
		return nil, err
	}
	// Servers send their own requests on the GET stream too.
	if s.http != nil && !s.isStateless() && (s.announcesChanges || options.Handlers.servesAny()) {
		s.http.listen(ctx)
	}
	return s, nil
}

// negotiate finds out whether the server wants initialize or server/discover.
func (s *session) negotiate(ctx context.Context) error {
	if s.options.DiscoverFirst {
		probe, cancel := withDeadline(ctx, min(probeTimeout, s.options.Timeout/2))
		defer cancel()
		if err := s.handshake(probe, statelessRevision); err == nil || isLoginFailure(err) {
			return err
		}
	}
	err := s.handshake(ctx, offeredRevision)
	if !suggestsStateless(err) || s.handshake(ctx, statelessRevision) != nil {
		return err
	}
	if s.http != nil {
		s.http.forgetSession()
	}
	return nil
}

func (s *session) handshake(ctx context.Context, revision string) error {
	x := &exchange{handshake: true, refuseInitialize: revision == statelessRevision}
	sdk, err := s.options.Handlers.newClient().Connect(x.attach(ctx), s.tap, &mcp.ClientSessionOptions{ProtocolVersion: revision})
	if err != nil {
		result, failure := s.tap.settle(ctx, x)
		if version := result.String("protocolVersion"); failure == nil && version != "" && !isKnownRevision(version) {
			return wording(fmt.Sprintf("unsupported protocol version %q", version))
		} else if failure == nil {
			return errInvalid
		}
		return failure
	}
	agreed := sdk.InitializeResult()
	s.sdk, s.version = sdk, agreed.ProtocolVersion
	s.hasTools = agreed.Capabilities != nil && agreed.Capabilities.Tools != nil
	s.announcesChanges = s.hasTools && agreed.Capabilities.Tools.ListChanged
	return nil
}

func isKnownRevision(version string) bool {
	return slices.Contains([]string{"2024-11-05", "2025-03-26", "2025-06-18", offeredRevision, statelessRevision}, version)
}

// suggestsStateless reports whether a refused handshake may come from a server that has none.
func suggestsStateless(err error) bool {
	// go-sdk's servers answer initialize even so, and refuse the next message in plain text.
	if status, ok := errors.AsType[*statusError](err); ok && bytes.Contains(status.body, []byte(statelessRevision)) {
		return true
	}
	rpc, ok := errors.AsType[*jsonrpc.Error](err)
	return ok && (rpc.Code == jsonrpc.CodeMethodNotFound || rpc.Code == mcp.CodeHeaderMismatch ||
		strings.Contains(rpc.Message, statelessRevision) || bytes.Contains(rpc.Data, []byte(statelessRevision)))
}

func (s *session) isStateless() bool { return s.version >= statelessRevision }

func (s *session) hasExpired() bool { return s.http != nil && s.http.expired.Load() }

// listPage asks for the page after the last of cursors. next is nil on the last page.
func (s *session) listPage(ctx context.Context, cursors []string) (tools []json.RawMessage, next *string, err error) {
	ctx, cancel := withDeadline(ctx, s.options.Timeout)
	defer cancel()
	x, params := &exchange{}, &mcp.ListToolsParams{}
	if len(cursors) > 0 {
		// go-sdk would leave out an empty cursor, so it gets a stand-in and the tap the real one.
		params.Cursor, x.cursor = fmt.Sprint("page ", len(cursors)), &cursors[len(cursors)-1]
	}
	checked, _ := s.sdk.ListTools(x.attach(ctx), params) // the exchange has the outcome
	page, err := s.tap.settle(ctx, x)
	if err != nil {
		return nil, nil, err
	}
	if tools = page.List("tools"); tools == nil && page.Has("tools") {
		return nil, nil, errInvalid
	}
	if s.isStateless() && s.http != nil && checked != nil {
		// This transport requires leaving out a tool whose x-mcp-header is invalid. go-sdk checks all but its place.
		tools = slices.DeleteFunc(tools, func(raw json.RawMessage) bool {
			name := rawjson.ParseObject(raw).String("name")
			return !slices.ContainsFunc(checked.Tools, func(tool *mcp.Tool) bool { return tool.Name == name && !misplacesHeader(tool.InputSchema, true) })
		})
	}
	if cursor := page.String("nextCursor"); cursor != "" || s.isStateless() && rawjson.IsString(page["nextCursor"]) {
		next = &cursor
	}
	return tools, next, nil
}

func (s *session) callTool(ctx context.Context, name string, arguments json.RawMessage) (json.RawMessage, error) {
	x, params := &exchange{toolCall: true}, &mcp.CallToolParams{Name: name, Arguments: arguments}
	if s.options.Handlers.Progress != nil {
		params.SetProgressToken(s.tap.newProgressToken())
	}
	_, _ = s.sdk.CallTool(x.attach(ctx), params) // the exchange has the outcome
	result, err := s.tap.settle(ctx, x)
	switch kind := result.String("resultType"); {
	case err != nil:
		return nil, err
	case kind == "input_required":
		return nil, wording("the server needs input that this host cannot give")
	case kind != "" && kind != "complete":
		return nil, errInvalid
	}
	return x.rawResult, nil
}
