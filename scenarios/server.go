package scenarios

import (
	"encoding/json"
	"time"
)

// Server is an MCP stub.
type Server struct {
	// Name is the server's key in the scenario, and its name in the agent's configuration.
	Name string `yaml:"-" mapkey:"true"`
	// Transport is http (Streamable HTTP, the default), sse (HTTP+SSE), stdio, or one that a host routes:
	// hook, webrtc or iroh.
	Transport string `yaml:"transport" oneof:"http sse stdio hook webrtc iroh"`
	// Hook is the hook's name for transport hook. Absent means the default hook.
	Hook string `yaml:"hook"`
	// Unlisted keeps the server out of the run input: it is there to be connected later, or redirected to.
	Unlisted bool `yaml:"unlisted"`
	// Real names a real server, whose traffic the kit passes on and records, in place of a stub. It needs --allow-real.
	Real *Real `yaml:"real"`
	// Revision is the newest protocol revision that it speaks; it also speaks older ones, except that a 2026-07-28 server
	// needs bothEras for that. Absent means 2025-11-25.
	Revision string `yaml:"revision"`
	// Insist answers initialize with revision whatever the client offered. The revision may then be any text.
	Insist bool `yaml:"insist"`
	// BothEras makes a 2026-07-28 server accept initialize too.
	BothEras bool `yaml:"bothEras"`
	// Discover is how an older server refuses server/discover: typescript (the default), plain, not-found, invalid-params or silence.
	Discover string `yaml:"discover" oneof:"typescript plain not-found invalid-params silence"`
	// Stateless gives no session id.
	Stateless bool `yaml:"stateless"`
	// SessionID is how its session ids begin, in visible ASCII. Absent means "session".
	SessionID string `yaml:"sessionId"`
	// PostTo makes the endpoint event of transport sse an absolute URL, at the origin of this server: itself or another.
	PostTo string `yaml:"postTo"`
	// Lenient serves requests that a real server refuses for a missing header, session id or handshake. The rules still see them.
	Lenient bool `yaml:"lenient"`
	// Answer is the form of the answers to POSTs: json (the default) or sse.
	Answer string `yaml:"answer" oneof:"json sse"`
	// Stream chooses how its event streams are written.
	Stream StreamStyle `yaml:"stream"`
	// Get is what the optional GET gets: refuse (405), open, or close (a stream that ends at once).
	// Absent means open if the server declares listChanged, else refuse.
	Get string `yaml:"get" oneof:"refuse open close"`
	// ListChanged declares tools.listChanged. A reply that changes the tools implies it.
	ListChanged bool `yaml:"listChanged"`
	// Capabilities replaces the capabilities that it would declare.
	Capabilities json.RawMessage `yaml:"capabilities"`
	// Instructions is the server's advice to the model.
	Instructions string `yaml:"instructions"`
	// Bearer requires a token of its own on every request; the run input carries the header.
	Bearer bool `yaml:"bearer"`
	// OAuth requires a login. In a result, ${token} stands for the access token that the call came with.
	OAuth *OAuth `yaml:"oauth"`
	// Dead refuses connections, or for stdio exits at once.
	Dead bool `yaml:"dead"`
	// PageSize is the number of entries on a page. Zero means one page.
	PageSize int `yaml:"pageSize" range:"0 10000"`
	// Cursors are the cursors to give, in order, in place of made-up ones.
	Cursors []string `yaml:"cursors"`
	// Paging is an oddity of the listing: loop (the last page points back), empty-page, null-cursor, overlap or shuffle (another order each time).
	Paging string `yaml:"paging" oneof:"loop empty-page null-cursor overlap shuffle"`
	// TTL is how long a client may keep a listing or a resource, under 2026-07-28. Absent means not at all.
	TTL time.Duration `yaml:"ttl"`
	// Tools is written as a map by name and kept in that order.
	Tools []Tool `yaml:"tools"`
	// Filler adds this many plain tools, named filler_1 and so on, before the others.
	Filler int `yaml:"filler" range:"0 10000"`
	// Prompts is written as a map by name.
	Prompts []Prompt `yaml:"prompts"`
	// Resources is written as a map by name.
	Resources []Resource `yaml:"resources"`
	// Relay gives it the tools of a relay between agents; {} is one with no peers.
	Relay *Relay `yaml:"relay"`
	// Batch gives it the tools of a store with batches and undo; {} is an empty one.
	Batch *Batch `yaml:"batch"`
	// Filters are the first links of its filter chain, in order.
	Filters []Filter `yaml:"filters"`
	// FilterTimeout is how long a filter, or an executable's tool, may take. Absent means 5s.
	FilterTimeout time.Duration `yaml:"filterTimeout"`
	// Stdio is how the process behaves, for transport stdio.
	Stdio Stdio `yaml:"stdio"`
	// Faults change how chosen requests are answered. The first that matches applies.
	Faults []ServerFault `yaml:"faults"`
}

// Stdio is the behaviour of a stdio server's process.
type Stdio struct {
	// Noise is lines that are not messages, printed on stdout at the start and before each answer.
	Noise []string `yaml:"noise"`
	// Stderr is how many bytes it writes to stderr before each answer to a call.
	Stderr int `yaml:"stderr" range:"0 33554432"`
	// Linger keeps it running after its stdin closes: stdin (until SIGTERM) or sigterm (until SIGKILL).
	Linger string `yaml:"linger" oneof:"stdin sigterm"`
	// Launcher starts it through a parent process, as npx would.
	Launcher bool `yaml:"launcher"`
	// Env is configured for the server in the run input; it refuses to start without it.
	Env map[string]string `yaml:"env"`
	// Args is configured for the server in the run input; it refuses to start unless they arrive unchanged.
	Args []string `yaml:"args"`
}

// Prompt is a prompt that a server offers.
type Prompt struct {
	// Name is its key in the scenario.
	Name string `yaml:"-" mapkey:"true"`
	// Description is shown in the listing.
	Description string `yaml:"description"`
	// Text is its one message; ${args.NAME} stands for an argument.
	Text string `yaml:"text"`
	// Arguments maps each argument to the values that completion offers for it.
	Arguments map[string][]string `yaml:"arguments"`
}

// Resource is a resource that a server offers, or a template if its URI has {variables}.
type Resource struct {
	// Name is its key in the scenario.
	Name string `yaml:"-" mapkey:"true"`
	// URI is its address or template.
	URI string `yaml:"uri" required:"true"`
	// MimeType is its media type.
	MimeType string `yaml:"mimeType"`
	// Text is its content; ${args.NAME} stands for a variable.
	Text string `yaml:"text"`
	// Arguments maps each variable to the values that completion offers for it.
	Arguments map[string][]string `yaml:"arguments"`
}

// ServerFault changes how a server answers the requests that it matches.
type ServerFault struct {
	// On is a JSON-RPC method, or GET or DELETE.
	On string `yaml:"on" required:"true"`
	// Skip lets this many matching requests pass first.
	Skip int `yaml:"skip" range:"0 10000"`
	// Times is how many requests it applies to. Absent means one.
	Times int `yaml:"times" range:"1 1000"`
	// Always applies it to every matching request.
	Always   bool `yaml:"always"`
	Delivery `yaml:",inline"`
}

// Delivery is what a server does around an answer, or in place of it.
type Delivery struct {
	// Before is what the server sends first, in order. It waits a short time for the replies to its requests.
	Before []Action `yaml:"before"`
	// Delay holds the answer back.
	Delay time.Duration `yaml:"delay"`
	// Progress is the interval of progress notifications during the delay, if the request has a token.
	Progress time.Duration `yaml:"progress"`
	// Until holds the answer until these events have happened, or for a short time at most, since a correct agent may never
	// cause them. The events are (S is a server, T a tool): "called S/T", "answered S/T", "cancelled S/T", "asked S/T",
	// "listening S", "relisted S" or "step N".
	Until []string `yaml:"until"`
	// Hang never answers.
	Hang bool `yaml:"hang"`
	// Error answers with a JSON-RPC error.
	Error *RPCError `yaml:"error"`
	// Status answers with this HTTP status and no JSON-RPC message, unless error is given too.
	Status int `yaml:"status" range:"200 599"`
	// Headers are added to the HTTP answer.
	Headers map[string]string `yaml:"headers"`
	// Redirect sends the request on to this server, with status or else 307.
	Redirect string `yaml:"redirect"`
	// Raw is sent in place of the JSON-RPC message; ${id} stands for the request's id.
	Raw *string `yaml:"raw"`
	// Cut breaks off after the request was taken: reset (the connection), close (a stream, cleanly), partial
	// (inside the message), resumable (after an event id; the answer waits for a GET) or exit (a stdio process).
	Cut string `yaml:"cut" oneof:"reset close partial resumable exit"`
	// Retry is the SSE retry value sent before a resumable cut.
	Retry time.Duration `yaml:"retry"`
	// KeepOpen leaves the answer's event stream open after the answer, until the client hangs up or 8s have passed.
	KeepOpen bool `yaml:"keepOpen"`
	// Batch sends the answer inside a JSON-RPC batch, as 2025-03-26 allows.
	Batch bool `yaml:"batch"`
	// Expire ends the session: before (this request gets status, or else 404, and is not run) or after (the next one gets 404).
	Expire string `yaml:"expire" oneof:"before after"`
	// Show adds these hidden tools to the listing, and says so before the answer.
	Show []string `yaml:"show"`
	// Hide takes these tools out of the listing, and says so before the answer.
	Hide []string `yaml:"hide"`
}

// Action is a message that a server sends by itself. Exactly one of request and notify is set.
// A plain string stands for a request.
type Action struct {
	// Request is a method to ask the client for. One that needs a capability is sent only to a client that declared it,
	// and as input_required under 2026-07-28.
	Request string `yaml:"request" shorthand:"true"`
	// Notify is the method of a notification.
	Notify string `yaml:"notify"`
	// Params replaces the method's stock parameters. ${NAME.origin} stands for a server's address.
	Params json.RawMessage `yaml:"params"`
	// ID replaces the request's id; "same" reuses the id of the client's request.
	ID json.RawMessage `yaml:"id"`
	// Undeclared sends the request even to a client that did not declare the capability.
	Undeclared bool `yaml:"undeclared"`
	// OnGet sends it on the GET stream, if one is open.
	OnGet bool `yaml:"onGet"`
}

// RPCError is a JSON-RPC error. A plain string stands for its message.
type RPCError struct {
	// Code is -32603 if absent.
	Code int `yaml:"code"`
	// Message gets a nonce when it answers a call.
	Message string `yaml:"message" shorthand:"true"`
	// Data is passed on as written.
	Data json.RawMessage `yaml:"data"`
}
