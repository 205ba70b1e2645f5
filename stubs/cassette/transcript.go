package cassette

import (
	"cmp"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/registry"
	"github.com/mcpconform/mcpconform/internal/payload"
	"github.com/mcpconform/mcpconform/internal/secrets"
	"github.com/mcpconform/mcpconform/sim"
	"github.com/mcpconform/mcpconform/stubs/cassette/internal/tape"
)

// ErrNoTraffic matches the error of [ReadTranscript] for a file that is sound, but is no recording or has no model or MCP traffic.
var ErrNoTraffic = tape.ErrNoTraffic

// ReadTranscript reads a transcript or a recording: a cassette of go-vcr, vcrpy or VCR, or a HAR file, as of Polly.JS.
// Of a recording it keeps the inference and MCP traffic, with secrets removed, and says in
// [sim.Captured] what the file cannot show.
func ReadTranscript(path string) (*sim.Transcript, error) {
	source, err := tape.Open(path)
	if err != nil {
		return nil, err
	}
	defer source.Close()
	if isTranscript(source.JSON()) {
		return sim.DecodeTranscript(path, source.JSON())
	}
	requests := &shelf{bodies: map[*tape.Entry]payload.Body{}}
	t, err := source.Decode(requests.put)
	if err != nil {
		return nil, err
	}
	transcript := transcribe(t, requests)
	if len(transcript.Exchanges) == 0 {
		return nil, tape.NoTraffic("%s: none of its %d exchanges is a request, with its body, to an inference API or an MCP server", path, len(t.Entries))
	}
	return transcript, nil
}

func isTranscript(text []byte) bool {
	return gjson.GetBytes(text, "captured").Exists() || gjson.GetBytes(text, "exchanges").Exists()
}

// shelf keeps the bodies of requests as what each changes in an earlier one, since each repeats the history.
type shelf struct {
	sharer payload.Sharer
	bodies map[*tape.Entry]payload.Body
}

// put leaves a JSON-RPC message with its entry, where it tells which addresses are servers.
func (s *shelf) put(e *tape.Entry) {
	if e.Request.Body != "" && tape.RPCMethod(e.Request.Body) == "" {
		s.bodies[e], e.Request.Body = s.sharer.Share([]byte(e.Request.Body), 0), ""
	}
}

func (s *shelf) body(e *tape.Entry) sim.Body {
	if body, shelved := s.bodies[e]; shelved {
		return sim.Body(body)
	}
	return sim.NewBody([]byte(e.Request.Body))
}

// each gives every entry its body back for the time of a visit, which may change it.
func (s *shelf) each(t *tape.Tape, visit func(*tape.Entry)) {
	for _, e := range t.Entries {
		if body, shelved := s.bodies[e]; shelved {
			e.Request.Body = string(body.Bytes())
		}
		delete(s.bodies, e)
		visit(e)
		s.put(e)
	}
}

type transcriber struct {
	*sim.Transcript
	parents map[*tape.Entry]*tape.Entry
	// peers names the MCP servers by their endpoints, for entries that do not.
	peers      map[string]string
	exchangeOf map[*tape.Entry]*sim.Exchange
	// challenger is the server that asked for a login, if only one did. Steps of a login that name no server are its.
	challenger string
	// lacking has the sides of which the file left out a body.
	lacking map[sim.Side]bool
}

func transcribe(t *tape.Tape, requests *shelf) *sim.Transcript {
	// Another program's file holds real keys, which must not reach a report.
	if t.End == "" {
		c := cleaner{Redactor: secrets.New()}
		requests.each(t, c.learn)
		requests.each(t, c.clean)
	}
	w := transcriber{
		Transcript: &sim.Transcript{}, parents: t.Parents(),
		exchangeOf: map[*tape.Entry]*sim.Exchange{}, lacking: map[sim.Side]bool{},
	}
	w.Captured = sim.Captured{Start: t.End != "" && t.End != tape.Extended, End: t.End == tape.Finished, Timing: t.Timed && t.End != tape.Extended}
	w.Captured.Filtered, w.peers = isFiltered(t), findServers(t, w.parents)
	w.challenger = onlyChallenger(t, w.peers)
	requests.each(t, w.add)
	for e, x := range w.exchangeOf {
		x.Request.Body = requests.body(e)
	}
	w.order()
	w.Captured.Model, w.Captured.MCP = w.Captured.Model && !w.lacking[sim.Model], w.Captured.MCP && !w.lacking[sim.MCP]
	return w.Transcript
}

func onlyChallenger(t *tape.Tape, peers map[string]string) (only string) {
	for _, e := range t.Entries {
		if peer := peers[endpointOf(e.URL)]; peer != "" && e.IsChallenge() {
			if only != "" && only != peer {
				return ""
			}
			only = peer
		}
	}
	return only
}

// isFiltered reports whether a recording may lack headers. Recorders for tests let their users filter any.
// Browsers and proxies keep all but the credentials, and the User-Agent of every request shows such a file.
func isFiltered(t *tape.Tape) bool {
	anonymous := func(e *tape.Entry) bool {
		return e.Method == http.MethodPost && e.Request.Header.Get("User-Agent") == ""
	}
	return t.End == "" && (t.Format != tape.HAR || slices.ContainsFunc(t.Entries, anonymous))
}

// dropScrubbed takes a body for left out if it cannot have been on the wire as it stands.
func dropScrubbed(e *tape.Entry) {
	if e.Status/100 != 2 {
		return
	}
	if e.Method == http.MethodPost && !gjson.Valid(e.Request.Body) {
		e.Request.Omitted = true
	}
	if strings.Contains(e.Response.Header.Get("Content-Type"), "json") && e.Status == http.StatusOK && e.Response.Body != "" &&
		!gjson.Valid(e.Response.Body) && !strings.Contains(e.Response.Body, "data:") {
		e.Response.Body, e.Response.Omitted, e.Chunks = "", true, nil
	}
}

func (w *transcriber) add(e *tape.Entry) {
	parent := w.exchangeOf[w.parents[e]]
	if parent != nil && (e.Method == tape.MethodStdout || e.Method == tape.MethodExit) {
		addOutput(parent, e)
		return
	}
	side, peer := w.sideOf(e)
	if side == "" {
		return
	}
	if w.Captured.Filtered && side != sim.Auth {
		dropScrubbed(e)
	}
	// The answer to such a request went by an event stream that the capture missed.
	astray := !w.Captured.Start && parent == nil && e.Status == http.StatusAccepted && requestID(e) != ""
	w.lacking[side] = w.lacking[side] || e.Request.Omitted || e.Response.Omitted || astray
	if e.Request.Omitted {
		return
	}
	x := &sim.Exchange{
		N: len(w.Exchanges) + 1, Side: side, Peer: peer, Place: e.Place, Ending: e.Ending, Began: sim.Moment{Time: e.Began}, Ended: sim.Moment{Time: e.Ended},
		Request:  sim.Request{Method: e.Method, URL: e.URL, Header: e.Request.Header},
		Response: sim.Response{Status: e.Status, Header: e.Response.Header},
	}
	if parent != nil {
		x.Parent = parent.N
	}
	if e.Method == sim.MethodSpawn || e.Response.Omitted {
		x.Ending = sim.Open
	}
	start := 0
	for _, chunk := range e.Chunks {
		x.Response.Chunks = append(x.Response.Chunks, sim.Chunk{At: sim.Moment{Time: chunk.At}, Data: sim.NewBody([]byte(e.Response.Body[start:chunk.End]))})
		start = chunk.End
	}
	w.Exchanges, w.exchangeOf[e] = append(w.Exchanges, x), x
	w.Captured.Model, w.Captured.MCP = w.Captured.Model || side == sim.Model, w.Captured.MCP || side == sim.MCP
}

func addOutput(process *sim.Exchange, e *tape.Entry) {
	process.Ended.Time = e.Began
	if e.Method == tape.MethodExit {
		process.Ending = sim.Complete
		return
	}
	process.Response.Chunks = append(process.Response.Chunks, sim.Chunk{At: sim.Moment{Time: e.Began}, Data: sim.NewBody([]byte(e.Response.Body + "\n"))})
}

// sideOf returns no side for other traffic, such as a browser's.
func (w *transcriber) sideOf(e *tape.Entry) (side sim.Side, peer string) {
	root := cmp.Or(w.parents[e], e)
	if peer = w.peers[endpointOf(root.URL)]; peer != "" || root.Process != 0 {
		peer = cmp.Or(root.Server, peer)
	}
	u, err := url.Parse(e.URL)
	switch {
	case err == nil && peer == "" && e.IsLogin() && cmp.Or(e.Server, w.challenger) != "":
		return sim.Auth, cmp.Or(e.Server, w.challenger)
	case err != nil || e.Method == http.MethodOptions || e.Status/100 == 3:
		return "", ""
	case peer != "":
		return sim.MCP, peer
	case e.Method != http.MethodPost || registry.ForPath(u.Path) == nil:
		return "", ""
	// Many a web application has a path that ends in /messages.
	case strings.Contains(u.Path, "/v1/") && strings.Count(u.Path, "/") == 2, strings.HasSuffix(u.Path, "/chat/completions"), gjson.Get(e.Request.Body, "model").Exists(), namesModel(u):
		if w.Provider == "" {
			w.Provider = registry.ForPath(u.Path).Name()
		}
		return sim.Model, ""
	}
	return "", ""
}

// namesModel reports whether the URL of an inference request names a model by itself.
func namesModel(u *url.URL) bool {
	request, err := registry.ForPath(u.Path).DecodeRequest(llm.HTTPRequest{URL: u, Body: []byte("{}")})
	return err == nil && request.Model != ""
}

// order numbers the moments by their times. Equal times keep the order of the file.
func (w *transcriber) order() {
	var moments []*sim.Moment
	var latest sim.Moment
	for _, x := range w.Exchanges {
		moments = append(moments, &x.Began)
		for i := range x.Response.Chunks {
			moments = append(moments, &x.Response.Chunks[i].At)
			x.Ended.Time = max(x.Ended.Time, x.Response.Chunks[i].At.Time)
		}
		latest.Time = max(latest.Time, x.Ended.Time)
		moments = append(moments, &x.Ended)
	}
	for _, x := range w.Exchanges {
		if x.Ending == sim.Open {
			x.Ended.Time = latest.Time + 1
		}
	}
	slices.SortStableFunc(moments, func(a, b *sim.Moment) int { return cmp.Compare(a.Time, b.Time) })
	for i, moment := range moments {
		moment.Seq = i + 1
	}
}
