package bedrock

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/anthropic"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/wire"
)

const (
	maxName    = 64
	constraint = "1 validation error detected: Value %q at '%s' failed to satisfy constraint: Member must %s"
)

type checker struct {
	*codec.Checker
	claude bool
}

func (provider API) Check(request *llm.Request, ledger *llm.Ledger) []llm.Objection {
	c := checker{Checker: codec.NewChecker(provider, request, ledger)}
	c.claude = strings.Contains(c.Request.Model, "claude")
	c.checkTools()
	c.checkMessages()
	c.checkPairing()
	if c.claude {
		for _, o := range (anthropic.API{}).Check(c.Request, ledger) {
			if strings.HasSuffix(refuses[o.Ground], asAnthropic) {
				c.Object(o.Ground, "The model returned the following errors: %s", []byte(o.Failure.Message)) // a string would be cut short
			}
		}
	}
	return c.FirmFirst()
}

func (c checker) checkName(at, name string) {
	if !codec.SpelledWith(name, "_-") {
		c.Object(llm.ToolNameLegal, constraint, name, at, "satisfy regular expression pattern: [a-zA-Z0-9_-]+")
	} else if len(name) > maxName {
		c.Object(llm.ToolNameLegal, constraint, name, at, "have length less than or equal to 64")
	}
}

func (c checker) checkTools() {
	const notEmpty = "have length greater than or equal to 1"
	config := c.Body.Get("toolConfig")
	if config.Given() && config.Get("tools").Len() == 0 {
		c.Object(llm.FieldsSupported, constraint, "[]", "toolConfig.tools", notEmpty)
	}
	for i, tool := range config.Get("tools").Items() {
		spec, at := tool.Get("toolSpec"), fmt.Sprintf("toolConfig.tools.%d.member.toolSpec", i+1)
		if codec.HasAny(tool, "name", "function") {
			c.Object(llm.RequiredFields, "The value at toolConfig.tools.%d must set one of the following keys: toolSpec, systemTool, cachePoint.", i)
		}
		if !spec.Given() {
			continue
		}
		c.checkName(at+".name", spec.Get("name").Str())
		if description := spec.Get("description"); description.IsString() && description.Empty() {
			c.Object(llm.FieldsSupported, constraint, "", at+".description", notEmpty)
		}
		if spec.Get("inputSchema").Get("json").Type() != "object" {
			c.Object(llm.SchemaRootObject, "The value at toolConfig.tools.%d.toolSpec.inputSchema.json.type must be one of the following: object.", i)
		}
	}
	if choice := config.Get("toolChoice"); choice.Given() && !codec.HasAny(choice, "auto", "any", "tool") {
		c.Object(llm.ToolChoiceLegal, "The value at toolConfig.toolChoice must set one of the following keys: auto, any, tool.")
	}
}

func (c checker) checkMessages() {
	for i, block := range c.Body.Get("system").Items() {
		if text := block.Get("text"); text.IsString() && text.Empty() {
			c.Object(llm.TextNotEmpty, "The system field can't be blank at system.%d.text. Add text and try again.", i)
		}
	}
	// A managed prompt has its messages with it.
	if c.Body.Get("messages").Len() == 0 && !strings.Contains(c.Request.Model, ":prompt/") {
		c.Object(llm.MessagesNotEmpty, "A conversation must start with a user message. Try again with a conversation that starts with a user message.")
	}
	for m, message := range c.Body.Get("messages").Items() {
		role, content := message.Get("role").Str(), message.Get("content")
		switch {
		case role != llm.User && role != llm.Assistant && role != llm.System:
			c.Object(llm.RequiredFields, constraint, role, fmt.Sprintf("messages.%d.member.role", m+1), "satisfy enum value set: [user, assistant]")
		case content.Given() && !content.IsArray():
			c.Object(llm.RequiredFields, "The content field at messages.%d must be a list of ContentBlock objects.", m)
		case content.Empty():
			c.Object(llm.MessagesNotEmpty, "The content field in the Message object at messages.%d is empty. Add a ContentBlock object to the content field and try again.", m)
		}
		for i, block := range content.Items() {
			c.checkBlock(fmt.Sprintf("messages.%d.content.%d", m, i), block, content)
		}
	}
}

func hasText(blocks wire.Value) bool {
	for _, block := range blocks.Items() {
		if !block.Get("text").Blank() {
			return true
		}
	}
	return false
}

func (c checker) checkBlock(at string, block, siblings wire.Value) {
	const blank = "The text field in the ContentBlock object at %s is blank. Add text to the text field, and try again."
	c.checkMedia(at, block)
	if c.claude && inS3(block.Get("document")) {
		c.Object(llm.ContentSupported, "The model returned the following errors: %s.document.source.type: Field required", at)
	}
	// White space beside other text has been seen to pass.
	if text := block.Get("text"); text.IsString() && text.Blank() && (text.Empty() || !hasText(siblings)) {
		c.Object(llm.TextNotEmpty, blank, at)
	}
	call, result := block.Get("toolUse"), block.Get("toolResult")
	if (call.Given() || result.Given()) && !c.Body.Get("toolConfig").Given() {
		c.Object(llm.ToolsStayDefined, "The toolConfig field must be defined when using toolUse and toolResult content blocks.")
	}
	if call.Given() {
		c.checkName(at+".toolUse.name", call.Get("name").Str())
		if id := call.Get("toolUseId").Str(); !codec.SpelledWith(id, "_.:-") || len(id) > maxName {
			c.Object(llm.IDsPortable, constraint, id, at+".toolUse.toolUseId", "satisfy regular expression pattern: [a-zA-Z0-9_.:-]{1,64}")
		}
		if !call.Get("input").IsObject() {
			c.Object(llm.ArgumentsAreObject, "The format of the value at %s.toolUse.input is invalid. Provide a json object for the field and try again.", at)
		}
	}
	if content := result.Get("content"); result.Given() && !content.IsArray() {
		c.Object(llm.RequiredFields, "The content field at %s.toolResult must be a list.", at)
	} else if result.Get("status").Str() == "error" && content.Empty() {
		c.Object(llm.ContentPortable, "The content field at %s.toolResult cannot be empty when status value is error.", at)
	}
	for i, part := range result.Get("content").Items() {
		if v := part.Get("json"); v.Exists() && !v.IsObject() {
			c.Object(llm.ContentSupported, "The format of the value at %s.toolResult.content.%d.json is invalid. Provide a json object for the field and try again.", at, i)
		}
		if strings.Contains(c.Request.Model, "amazon.nova") && (inS3(part.Get("document")) || inS3(part.Get("video"))) {
			c.Object(llm.ContentSupported, "The model returned the following errors: Malformed input request: %s: extraneous key [toolResult] is not permitted.", at)
		}
		c.checkMedia(at+".toolResult.content", part)
	}
}

func inS3(media wire.Value) bool { return media.Get("source").Get("s3Location").Given() }

func (c checker) checkMedia(at string, block wire.Value) {
	switch image := block.Get("image"); {
	case block.Empty() || !block.IsObject() || block.Get("type").Exists() && !block.Get("text").Exists():
		c.Object(llm.ContentSupported, "The ContentBlock object at %s must set one of the following keys: text, image, document, video, toolUse, toolResult.", at)
	case image.Given() && !slices.Contains(codec.ImageTypes, "image/"+image.Get("format").Str()):
		c.Object(llm.ContentSupported, constraint, image.Get("format").Str(), at+".image.format", "satisfy enum value set: [gif, jpeg, png, webp]")
	case c.claude && block.Get("video").Given():
		c.Object(llm.ContentSupported, "This model doesn't support the video content block that you provided. Update the content block and try again.")
	case c.claude && inS3(image):
		c.Object(llm.ContentSupported, "This model doesn't support the s3Uri field. Remove s3Uri and try again.")
	}
}

// checkPairing wants all the results of a turn's calls in the one message that follows it.
func (c checker) checkPairing() {
	skipped := c.Body.Get("messages").Len() - len(c.Request.Messages)
	p := codec.Pairing{
		Unanswered: func(ground llm.Ground, calls codec.Place, ids string) {
			c.Object(ground, "Expected toolResult blocks at messages.%d.content for the following Ids: %s", calls.Message+1, ids)
		},
		Stray: func(_ llm.Ground, at codec.Place, _ string) {
			c.Object(llm.ResultsHaveCalls, "The number of toolResult blocks at messages.%d.content exceeds the number of toolUse blocks of previous turn.", at.Message)
		},
	}
	for m, message := range c.Request.Messages {
		for i := range message.Blocks {
			switch b, at := &message.Blocks[i], (codec.Place{Message: m + skipped, Block: i}); {
			case b.Via.Hosted():
			case b.Kind == llm.Call:
				p.Call(b.ID, at)
			case b.Kind == llm.Result:
				p.Result(b.ID, at)
			}
		}
		if message.Role == llm.User {
			p.EndTurn()
		}
	}
	p.EndTurn()
}
