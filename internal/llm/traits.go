package llm

import "net/http"

// Traits are the ways in which APIs differ. Code outside a provider's package asks for one, and never for the name.
type Traits struct {
	*Vendor
	// AnswerPrefix and CallPrefix begin the ids that the service gives.
	AnswerPrefix, CallPrefix string
	// ItemID, if the API stores items, gives the id under which it stores a block of an answer.
	ItemID func(answerID string, index int, b Block) string
	// FailureHeader, if the API has no Retry-After, gives the headers of an error. [Failure.Wait] then says how long to wait.
	FailureHeader func(Failure) http.Header
	// Quirks are the oddities that explore draws from, each as often as it is listed.
	Quirks []Quirk
	// Refuses says, for each ground on which its Check can object, what a request has that draws the objection.
	Refuses map[Ground]string

	// ErrorFlag says that a tool's result has a flag for failure.
	ErrorFlag bool
	// ObjectArgs says that a call's arguments are a JSON object in the body, and not a text that should hold one.
	ObjectArgs bool
	// WholeCalls says that a call comes whole or not at all, in a stream too.
	WholeCalls bool
	// BareSchemas says that a tool's schema is known to need no properties.
	BareSchemas bool
	// ThinkingInPlace says that thinking must go back between the same calls as it came.
	ThinkingInPlace bool
	// WordedRefusals says that a refusal is a whole answer in words of its own.
	WordedRefusals bool
	// SeparateTexts says that each text of an answer is a message of its own.
	SeparateTexts bool
	// Pauses says that an answer may stop with [PauseTurn].
	Pauses bool
	// ReadableCompaction says that a compaction block holds its summary as text.
	ReadableCompaction bool
	// CompactionKeepsUser says that the user's own words outlast a compaction.
	CompactionKeepsUser bool
	// Imitated says that other servers speak the API too, and are looser about ids and stop reasons.
	Imitated bool
}

// Vendor is what the APIs of one company share.
type Vendor struct {
	Name string
	// BaseURLVar and KeyVar are the environment variables that its SDKs read. A base URL is an origin and then BasePath.
	BaseURLVar, KeyVar, BasePath string
	// OtherURLVars and OtherKeyVars are more names for the first two.
	OtherURLVars, OtherKeyVars []string
	// Settings are what else its SDKs need to reach a stub, as NAME=value. $KEY stands for the key.
	Settings []string
	// Origin is that of its own service, and KeyPrefix begins keys that can only be its own.
	Origin, KeyPrefix string
	// Domain, if set, holds all its hosts. Its users often have keys for other work, so a recorder leaves its variables
	// alone unless the upstream may be its own.
	Domain string
	// Headers are those, in lower case, that carry its key or choose a version.
	Headers []string
	// DefaultModel is one to which agents that choose their traffic by the model offer MCP tools in the plainest way.
	DefaultModel string
	// FormerDefault is the default with which users may have written their exact goldens.
	FormerDefault string
	// Statuses has the kinds of failure to which it gives another HTTP status than the usual.
	Statuses map[FailureKind]int
	// NoKey is its message for a request without a key.
	NoKey string
	Cache Cache
}

// URLVars returns every variable that takes the base URL.
func (v *Vendor) URLVars() []string { return append([]string{v.BaseURLVar}, v.OtherURLVars...) }

// KeyVars returns every variable that takes the key.
func (v *Vendor) KeyVars() []string { return append([]string{v.KeyVar}, v.OtherKeyVars...) }

// Framing is how an API sends a stream, where a scenario's style of server-sent events does not apply.
type Framing struct {
	ContentType string
	// Encode writes the nth frame, from 0, and End follows the last.
	Encode func(n int, f Frame) []byte
	End    string
	// Decode reads the frames that arrived whole.
	Decode func(body []byte) []Frame
}
