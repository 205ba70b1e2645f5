package scenarios

import (
	"context"
	"encoding/json"
)

// Tool is a tool of an MCP stub. A plain string stands for its result.
type Tool struct {
	// Name is its key in the scenario.
	Name string `yaml:"-" mapkey:"true"`
	// ListedAs is its name on the wire where that differs from its key, as for two tools of one name.
	ListedAs string `yaml:"listedAs"`
	// Description is the tool's description. The kit puts a marker before it, by which the model stub finds the tool.
	Description string `yaml:"description"`
	// Schema is the input schema, as written; null lists the tool without one.
	// Absent means an object with the properties that the script's calls use.
	Schema json.RawMessage `yaml:"schema"`
	// OutputSchema is the schema of the structured result.
	OutputSchema json.RawMessage `yaml:"outputSchema"`
	// Extra holds further fields of the listing, such as title, annotations or _meta.
	// Here and in the schemas, ${NAME.origin} stands for a server's address.
	Extra json.RawMessage `yaml:"extra"`
	// Hidden keeps it out of the listing until a reply names it under show.
	Hidden bool `yaml:"hidden"`
	// Reply is its answer where no case matches.
	Reply `yaml:",inline"`
	// Cases are answers for particular calls. The first that matches applies.
	Cases []Case `yaml:"cases"`
	// Func, which only Go code can set, answers in place of the reply and the cases.
	Func func(ctx context.Context, args json.RawMessage) Reply `yaml:"-"`
}

// Case is a tool's answer to the calls that match all of its conditions.
type Case struct {
	// When matches calls whose arguments hold these values.
	When json.RawMessage `yaml:"when"`
	// Nth matches the tool's nth call of the run, from 1.
	Nth int `yaml:"nth" range:"1 10000"`
	// After matches once this tool of the same server has been called in the same session.
	After string `yaml:"after"`
	Reply `yaml:",inline"`
}

// Reply is the answer to a call. The kit adds a unique word, a nonce, to each part, to see whether that part reaches the model.
type Reply struct {
	// Result is one text block; ${args.NAME} stands for an argument.
	Result *string `yaml:"result" shorthand:"true"`
	// Size pads the result to this many bytes.
	Size int `yaml:"size" range:"0 33554432"`
	// Fill is the text to pad with. Absent means lines of plain words.
	Fill string `yaml:"fill"`
	// Content is further blocks. With no result, content or structured, the content is empty.
	Content []Content `yaml:"content"`
	// Structured is the structuredContent, with key order and numbers as written.
	Structured json.RawMessage `yaml:"structured"`
	// Mirror repeats the structured content as a text block, as the specification advises.
	Mirror bool `yaml:"mirror"`
	// IsError marks the result as the tool's failure.
	IsError bool `yaml:"isError"`
	// Verbatim adds no nonces.
	Verbatim bool `yaml:"verbatim"`
	Delivery `yaml:",inline"`
}

// Content is one block of a result. A plain string stands for its text.
type Content struct {
	// Text is a text block, or with resource the text of an embedded resource.
	Text *string `yaml:"text" shorthand:"true"`
	// Image is the media type of a small stock image, such as image/png.
	Image string `yaml:"image"`
	// Audio is the media type of a short stock sound.
	Audio string `yaml:"audio"`
	// Resource is the URI of an embedded resource; without text it is a blob.
	Resource string `yaml:"resource"`
	// Link is the URI of a resource link.
	Link string `yaml:"link"`
	// Raw is a block to send as written.
	Raw json.RawMessage `yaml:"raw"`
}
