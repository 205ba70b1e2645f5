package cassette

import (
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/mcpconform/mcpconform/stubs/cassette/internal/player"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

const sessionHeader = player.SessionHeader

// sessions lets [RecordMissing] send a request of an MCP session whose handshake was replayed, and
// which the real server therefore does not know: it shakes hands again, and changes the session's id.
type sessions struct {
	mu   sync.Mutex
	byID map[string]*session
}

type session struct {
	mu        sync.Mutex
	handshake []sentRequest
	live      bool
	liveID    string
}

type sentRequest struct {
	*http.Request
	raw []byte
}

func isHandshake(e *tape.Entry) bool {
	method := tape.RPCMethod(e.Request.Body)
	return method == "initialize" || method == "notifications/initialized"
}

func sessionKey(req *http.Request, id string) string { return req.URL.Host + req.URL.Path + " " + id }

func (s *sessions) of(req *http.Request) *session {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.byID[sessionKey(req, req.Header.Get(sessionHeader))]
}

func (s *sessions) replayed(req *http.Request, raw []byte, live, recorded *tape.Entry) {
	if !isHandshake(live) {
		return
	}
	sent := sentRequest{req.Clone(req.Context()), raw}
	if known := s.of(req); known != nil {
		known.mu.Lock()
		defer known.mu.Unlock()
		known.handshake = append(known.handshake, sent)
	} else if id := recorded.Response.Header.Get(sessionHeader); id != "" {
		s.mu.Lock()
		defer s.mu.Unlock()
		if s.byID == nil {
			s.byID = map[string]*session{}
		}
		s.byID[sessionKey(req, id)] = &session{handshake: []sentRequest{sent}}
	}
}

// isLive reports whether the request belongs to a session that the real server has been told of.
func (s *sessions) isLive(req *http.Request) bool {
	known := s.of(req)
	if known == nil {
		return false
	}
	known.mu.Lock()
	defer known.mu.Unlock()
	return known.live
}

// catchUp returns the request as the real server can take it.
func (s *sessions) catchUp(req *http.Request, transport http.RoundTripper) (*http.Request, error) {
	known := s.of(req)
	if known == nil {
		return req, nil
	}
	known.mu.Lock()
	defer known.mu.Unlock()
	for ; len(known.handshake) > 0; known.handshake = known.handshake[1:] {
		sent := known.handshake[0]
		again := known.rename(withBody(sent.WithContext(req.Context()), sent.raw))
		if token := req.Header.Get("Authorization"); token != "" {
			again.Header.Set("Authorization", token) // the agent may have logged in since
		}
		resp, err := transport.RoundTrip(again)
		if err != nil {
			return nil, err
		}
		_, _ = io.Copy(io.Discard, io.LimitReader(resp.Body, tape.MaxBodyBytes)) // the agent has the recorded answer
		resp.Body.Close()
		if resp.StatusCode == http.StatusUnauthorized {
			break // so that the agent's own request gets the challenge
		} else if resp.StatusCode >= http.StatusMultipleChoices {
			return nil, fmt.Errorf("the server refused a new session with status %d", resp.StatusCode)
		}
		if !known.live {
			known.live, known.liveID = true, resp.Header.Get(sessionHeader)
		}
	}
	return known.rename(req.Clone(req.Context())), nil
}

func (s *session) rename(req *http.Request) *http.Request {
	if req.Header.Del(sessionHeader); s.liveID != "" {
		req.Header.Set(sessionHeader, s.liveID)
	}
	return req
}
