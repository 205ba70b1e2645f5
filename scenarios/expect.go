package scenarios

import (
	"encoding/json"

	"github.com/mcpconform/mcpconform/internal/yamlfile"
)

// AllSteps is the step of an expectation that holds at every step. A file spells it all.
const AllSteps = yamlfile.WordValue

// Expect is what must happen in a run. Wherever a list of strings is expected, one string will do.
type Expect struct {
	// Stop lists the accepted stop reasons: end_turn, max_steps, max_tokens, refusal, error or cancelled.
	// For an agent that prints plain text it is read from the traffic and the exit code.
	Stop []string `yaml:"stop" oneof:"end_turn max_steps max_tokens refusal error cancelled"`
	// Text lists what the agent's answer contains.
	Text []string `yaml:"text"`
	// NoText lists what the agent's answer does not contain.
	NoText []string `yaml:"noText"`
	// Visible requires a sign that the task did not succeed: a stop other than end_turn, or an exit status other than 0.
	Visible bool `yaml:"visible"`
	// Turns says how turns of a conversation end, by their number from 1. The four keys above are about the last.
	Turns map[int]Ending `yaml:"turns"`
	// Steps is how many steps the model answered.
	Steps *Count `yaml:"steps"`
	// Attempts is how often the agent asked for a step, by the step's number.
	Attempts map[int]Count `yaml:"attempts"`
	// Calls is how many calls reached each tool.
	Calls map[ToolRef]Count `yaml:"calls"`
	// Order lists calls in the order in which they reach their servers, each answered before the next is sent.
	// A tool may be called several times in a row. Calls to other tools are ignored.
	Order []ToolRef `yaml:"order"`
	// Compactions is how often the history shrank.
	Compactions *Count `yaml:"compactions"`
	// Offered says which tools the model is offered.
	Offered []Offer `yaml:"offered"`
	// Sees says what the model's requests hold.
	Sees []Sight `yaml:"sees"`
	// Asks says which model the agent asks, and with which settings.
	Asks []Ask `yaml:"asks"`
	// Told says what the model is given as a call's result.
	Told []Telling `yaml:"told"`
	// Requests counts the messages that reach a server.
	Requests []RequestCount `yaml:"requests"`
	// Holds lists the rules that the scenario tests. Breaking one counts at least at the level of these expectations, so a
	// should can become a must.
	Holds []string `yaml:"holds"`
	// Should holds expectations of level should.
	Should *Expect `yaml:"should"`
	// Note holds expectations of level note.
	Note *Expect `yaml:"note"`
	// Why explains these expectations in a failure. Absent means the scenario's about.
	Why string `yaml:"why"`
}

// Ending is how one turn of a conversation must end.
type Ending struct {
	// Stop lists the accepted stop reasons.
	Stop []string `yaml:"stop" oneof:"end_turn max_steps max_tokens refusal error cancelled"`
	// Text lists what the turn's answer contains.
	Text []string `yaml:"text"`
	// NoText lists what the turn's answer does not contain.
	NoText []string `yaml:"noText"`
	// Visible requires a sign that the task did not succeed: a stop other than end_turn, or an exit status other than 0.
	Visible bool `yaml:"visible"`
}

// Count is a range of whole numbers. A plain number stands for exactly that.
type Count struct {
	// Min is the least.
	Min int `yaml:"min" shorthand:"true" range:"0 1000000000"`
	// Max is the most. Absent means no limit.
	Max *int `yaml:"max" shorthand:"true" range:"0 1000000000"`
}

// Offer is an expectation about a tool in a request. A plain string stands for its tool.
type Offer struct {
	// Tool is the tool.
	Tool ToolRef `yaml:"tool" shorthand:"true" required:"true"`
	// Step is the request, or all for each one. Absent means the last.
	Step int `yaml:"step" range:"1 2000" word:"all"`
	// Not expects the tool to be absent.
	Not bool `yaml:"not"`
	// InFull says whether the request defines the tool, or only lets the model find it by a search. Absent means either.
	InFull *bool `yaml:"inFull"`
	// Keeps lists text that its description or schema still holds.
	Keeps []string `yaml:"keeps"`
}

// Sight is an expectation about the text of a request. A plain string stands for its text.
// Exactly one of text and matches is set.
type Sight struct {
	// Text is what to look for, however it is spaced or escaped.
	Text string `yaml:"text" shorthand:"true"`
	// Matches is a regular expression to look for, in the syntax of RE2.
	Matches string `yaml:"matches"`
	// In limits the search to the system prompt, the user's messages, the tools' definitions, or the results of calls.
	// Absent means the system prompt and all messages.
	In string `yaml:"in" oneof:"system user tools results"`
	// Step is the request, or all for each one. Absent means the last.
	Step int `yaml:"step" range:"1 2000" word:"all"`
	// Times is how often it occurs. Absent means at least once.
	Times *Count `yaml:"times"`
}

// Ask is an expectation about the settings of a request. Only body and headers differ by API.
type Ask struct {
	// Step is the request. Absent means all.
	Step int `yaml:"step" range:"1 2000" word:"all"`
	// Model is the model's name.
	Model string `yaml:"model"`
	// Temperature is the sampling temperature. A request that leaves it to the provider does not meet this.
	Temperature *float64 `yaml:"temperature"`
	// TopP is the share of probability that is sampled from.
	TopP *float64 `yaml:"topP"`
	// MaxTokens is the limit on the answer's tokens, which the request must set.
	MaxTokens *Count `yaml:"maxTokens"`
	// ToolChoice says whether the model may call tools (auto), may not (none), must call any (required) or a named one (tool).
	ToolChoice string `yaml:"toolChoice" oneof:"auto none required tool"`
	// Stream says whether the answer is to be streamed.
	Stream *bool `yaml:"stream"`
	// Body holds other fields of the request, as its API spells them. The request may have more keys than are given.
	Body json.RawMessage `yaml:"body"`
	// Headers are HTTP headers that the request has.
	Headers map[string]string `yaml:"headers"`
}

// Telling is an expectation about the result that the model got for a call. The call must have one.
type Telling struct {
	// Step is the step that made the call. Absent means 1.
	Step int `yaml:"step" range:"1 2000"`
	// Call is the call's position in that answer. Absent means 1.
	Call int `yaml:"call" range:"1 10000"`
	// Error says whether the result is marked as a failure, by the API's flag or else in words.
	Error *bool `yaml:"error"`
	// Text lists what the result contains, in this order.
	Text []string `yaml:"text"`
	// NoText lists what the result does not contain.
	NoText []string `yaml:"noText"`
	// Image says whether an image reaches the model as an image.
	Image *bool `yaml:"image"`
	// Bytes is the length of the result's text.
	Bytes *Count `yaml:"bytes"`
}

// RequestCount is an expectation about how often a server got a message.
type RequestCount struct {
	// Server is the server's name.
	Server string `yaml:"server" required:"true"`
	// Method is a JSON-RPC method, GET, DELETE, SPAWN (a stdio process), or * for any traffic.
	Method string `yaml:"method" required:"true"`
	// Params counts only messages whose params hold these values. A map may have more keys than are given; a list must have
	// the same length.
	Params json.RawMessage `yaml:"params"`
	// Headers counts only requests that have these HTTP headers. ${NAME.token} stands for a server's bearer token.
	Headers map[string]string `yaml:"headers"`
	// Times is how often. Absent means at least once.
	Times *Count `yaml:"times"`
}
