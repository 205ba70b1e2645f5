package mcpclient

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"

	"github.com/mcpconform/mcpconform/reference/internal/fetch"
	"github.com/mcpconform/mcpconform/reference/internal/rawjson"
	"github.com/mcpconform/mcpconform/reference/oauth"
)

// wording is an error in the words that the model reads, which are the same on every platform.
type wording string

func (w wording) Error() string { return string(w) }

const (
	errBroken  = wording("connection failed")
	errLost    = wording("connection failed; the call may have run")
	errInvalid = wording("invalid answer")
)

// statusError is an HTTP answer that is not 2xx.
type statusError struct {
	status      int
	rpc         *jsonrpc.Error // from the body, if it had one
	body        []byte
	sessionGone bool
}

func (e *statusError) Error() string { return fmt.Sprintf("HTTP %d", e.status) }

func (e *statusError) Unwrap() error {
	if e.rpc == nil {
		return nil
	}
	return e.rpc
}

// unknownSession matches the words of the many servers that give 400, and not 404, for a session that they do not know.
var unknownSession = regexp.MustCompile(`(?i)(no valid|invalid|unknown) session|session (not found|(has )?expired)`)

func (e *statusError) disownsSession() bool {
	return e.status == http.StatusNotFound || e.status == http.StatusBadRequest && unknownSession.Match(e.body)
}

// readStatusError consumes the response.
func readStatusError(response *http.Response) *statusError {
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body) // the status is enough if the body is cut
	failure := &statusError{status: response.StatusCode, body: body}
	if reported := rawjson.ParseObject(body).Object("error"); reported.Has("code") && reported.Has("message") {
		failure.rpc = &jsonrpc.Error{Code: int64(reported.Number("code")), Message: reported.String("message"), Data: reported["data"]}
	}
	return failure
}

// SuggestsSSE reports whether a handshake failed as it does at a server of the HTTP+SSE transport.
func SuggestsSSE(err error) bool {
	failure, ok := errors.AsType[*statusError](err)
	return ok && (failure.status == http.StatusBadRequest || failure.status == http.StatusNotFound || failure.status == http.StatusMethodNotAllowed)
}

func isLoginFailure(err error) bool {
	_, ok := errors.AsType[*oauth.Error](err)
	return ok
}

func isSessionGone(err error) bool {
	status, ok := errors.AsType[*statusError](err)
	return ok && status.sessionGone
}

// cause picks out of a transport's error the part that the agent words, or returns errBroken.
// go-sdk wraps them in JSON-RPC errors of its own making, which must not pass for the server's.
func cause(err error) error {
	if status, ok := errors.AsType[*statusError](err); ok {
		return status
	}
	if refusal, ok := errors.AsType[fetch.Refusal](err); ok {
		return refusal
	}
	if refused, ok := errors.AsType[*oauth.Error](err); ok {
		return refused
	}
	if worded, ok := errors.AsType[wording](err); ok {
		return worded
	}
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return wording(fmt.Sprintf("the answer is over %d MiB", fetch.MaxBodyBytes>>20))
	}
	return errBroken
}

// Describe words an error of this package's for the model and the result.
func Describe(err error) string {
	if rpc, ok := errors.AsType[*jsonrpc.Error](err); ok {
		return fmt.Sprintf("%s (%d)", rpc.Message, rpc.Code)
	}
	return err.Error()
}

func withDeadline(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	return context.WithTimeoutCause(ctx, timeout, wording(fmt.Sprintf("timed out after %d ms", timeout.Milliseconds())))
}
