package cassette

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/match"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/player"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

const (
	// maxMisses is how many misses get a diff, which takes a search of the whole cassette.
	maxMisses = 20
	// maxListed is how many unused exchanges a summary's text names.
	maxListed = 10

	rpcInvalidRequest = -32600
)

// Summary is what came of a run.
type Summary struct {
	// Recorded and Replayed count exchanges, and Missed the requests that the cassette could not answer.
	Recorded, Replayed, Missed int
	// Misses are the first 20 of those.
	Misses []Miss
	// Unused are the recorded requests that never came, less MCP's optional ones.
	Unused []Unused
	// Failure says why a recording failed; empty if it did not.
	Failure string
	// KeptAt is the file that has a failed recording, if an older cassette was left in its place.
	KeptAt string
}

// Miss is a request that the cassette could not answer.
type Miss struct {
	// Request describes it, such as "POST /v1/messages".
	Request string
	// Nearest is the place in the cassette, from 1, of the request that is most like it; 0 if there is none.
	Nearest int
	// Place says where the file has that request, such as "line 12".
	Place string
	// Diff shows the recorded request as "-" and this one as "+". It is empty if the two are equal, and that one was used up.
	Diff string
	// Reason says why the cassette cannot answer it, if that is not for a difference.
	Reason string
}

// Unused is a recorded exchange that was not replayed.
type Unused struct {
	// Exchange is its place in the cassette, from 1.
	Exchange int
	Request  string
	// Needed says that a replay without it fails: it is a model request or a tool call.
	Needed bool
}

// Incomplete reports whether a needed exchange is unused.
func (s Summary) Incomplete() bool {
	return slices.ContainsFunc(s.Unused, func(u Unused) bool { return u.Needed })
}

// String gives the counts on one line, and then the unused exchanges.
func (s Summary) String() string {
	text := fmt.Sprintf("%d recorded", s.Recorded)
	if s.Replayed+s.Missed+len(s.Unused) > 0 {
		text = fmt.Sprintf("%d replayed, %d missed, %d unused", s.Replayed, s.Missed, len(s.Unused))
		if s.Recorded > 0 {
			text += fmt.Sprintf(", %d recorded", s.Recorded)
		}
	}
	if s.Failure != "" {
		text += "\n  the recording failed: " + s.Failure
	}
	if s.KeptAt != "" {
		text += "\n  the cassette is left as it was, and this recording is in " + s.KeptAt
	}
	for _, unused := range s.Unused[:min(len(s.Unused), maxListed)] {
		text += fmt.Sprintf("\n  unused: exchange %d, %s", unused.Exchange, unused.Request)
	}
	if more := len(s.Unused) - maxListed; more > 0 {
		text += fmt.Sprintf("\n  and %d more", more)
	}
	return text
}

// String says what was missed, with the diff.
func (m Miss) String() string {
	text := "no recorded exchange matches " + m.Request
	switch {
	case m.Reason != "":
		return text + ": " + m.Reason
	case m.Nearest == 0:
		return text
	case m.Diff == "":
		return fmt.Sprintf("%s\n  it equals exchange %d, at %s, but has now come more often than it was recorded", text, m.Nearest, m.Place)
	}
	return fmt.Sprintf("%s\n  the nearest is exchange %d, at %s (- recorded, + now):\n  %s", text, m.Nearest, m.Place, strings.ReplaceAll(m.Diff, "\n", "\n  "))
}

func (c *Cassette) miss(live *tape.Entry, process *player.Playback) Miss {
	miss := Miss{Request: c.describe(live)}
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.summary.Missed++; c.summary.Missed <= maxMisses {
		miss.Nearest, miss.Diff = c.player.Nearest(live, process)
		miss.Reason = c.player.Unmatchable(live, process)
		if miss.Nearest > 0 {
			nearest := c.recorded[miss.Nearest-1]
			if miss.Place = nearest.Place; miss.Diff == "" && nearest.Response.Omitted {
				miss.Reason = fmt.Sprintf("it equals exchange %d, at %s, but the body of that answer was not kept", miss.Nearest, miss.Place)
			}
		}
		// Some agents answer a 400 with variants of the request, whose diffs would bury the first.
		if n := len(c.summary.Misses); n > 0 && miss.Nearest > 0 && c.summary.Misses[n-1].Nearest == miss.Nearest {
			fmt.Fprintf(c.options.Log, "MISS %s, again nearest to exchange %d\n", miss.Request, miss.Nearest)
		} else {
			fmt.Fprintln(c.options.Log, "MISS", miss)
		}
		c.summary.Misses = append(c.summary.Misses, miss)
	}
	return miss
}

// problem notes, once, a reason not to rely on the run.
func (c *Cassette) problem(err error) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.problems) < maxMisses && !slices.ContainsFunc(c.problems, func(known error) bool { return known.Error() == err.Error() }) {
		c.problems = append(c.problems, err)
	}
}

func (c *Cassette) reach(server string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.reached[server] = true
}

// problemsAt adds to the run's problems each peer that a recording has gone round, and that its replay would call live.
func (c *Cassette) problemsAt(end tape.End) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	problems := slices.Clone(c.problems)
	if c.store == nil || len(c.reached) == 0 {
		return errors.Join(problems...)
	}
	for _, server := range c.options.Servers {
		if !c.reached[server.Name] {
			problems = append(problems, fmt.Errorf("server %s got no traffic, so the agent may be calling it directly, and would in a replay too: give the agent the recorder's address for it, or leave it out", server.Name))
		}
	}
	if c.options.Upstream != "" && !c.reached[""] && end == tape.Finished {
		problems = append(problems, errors.New("the upstream got no traffic, so the agent may be calling it directly, and would in a replay too: give the agent the recorder's address for it, or leave it out"))
	}
	return errors.Join(problems...)
}

func (c *Cassette) describe(e *tape.Entry) string {
	words := []string{e.Method}
	if u, err := url.Parse(c.secrets.url(e.URL)); err == nil && e.Server == "" {
		words = append(words, u.Path)
	}
	if messages := tape.RPC(e.Request.Body); messages != nil {
		words = append(words, messages[0].Method, messages[0].Param("name").String())
	}
	if e.Method == sim.MethodSpawn {
		words = []string{"the start of server", e.Server}
	} else if e.Server != "" {
		words = append(words, "to server", e.Server)
	}
	return match.Visible(strings.Join(strings.Fields(strings.Join(words, " ")), " "))
}

// response is an error that the providers' SDKs show and do not retry.
func (m Miss) response(req *http.Request, live *tape.Entry) *http.Response {
	resp := jsonResponse(req, http.StatusBadRequest, m.body(live))
	resp.Header.Set("X-Should-Retry", "false")
	return resp
}

// body keeps the diff out of the message, in which agents look for words such as "too long".
func (m Miss) body(live *tape.Entry) string {
	message := "mcpconform replay: no recorded exchange matches " + m.Request
	if id := requestID(live); json.Valid([]byte(id)) {
		return encodeJSON(object{"jsonrpc": "2.0", "id": json.RawMessage(id), "error": object{
			"code": rpcInvalidRequest, "message": message, "data": object{"diff": m.Diff},
		}})
	}
	return encodeJSON(object{"type": "error", "diff": m.Diff, "error": object{"type": "invalid_request_error", "code": "cassette_miss", "message": message}})
}

type object = map[string]any

func encodeJSON(value object) string {
	text, _ := json.Marshal(value) // strings, numbers and valid JSON encode
	return string(text)
}
