package anthropic

import (
	"slices"
	"strings"
	"time"

	"github.com/mcpconform/mcpconform/internal/llm"
	"github.com/mcpconform/mcpconform/internal/llm/codec"
	"github.com/mcpconform/mcpconform/internal/wire"
)

const (
	// strictVersion is the first API version without the sampling fields. Versions are dates, and sort as text.
	strictVersion      = "2026-10-21"
	maxCacheMarks      = 4
	maxName            = 128
	maxPropertyNameLen = 64
	maxStrictTools     = 20
	maxStrictOptionals = 24
	maxStrictUnions    = 16
)

var (
	earlierVersions = []string{"2023-01-01", "2023-06-01", "vertex-2023-10-16", "bedrock-2023-05-31"}
	knownFields     = strings.Fields(`model messages max_tokens system stream stop_sequences metadata temperature top_p top_k tools
		tool_choice thinking service_tier cache_control container inference_geo speed diagnostics output_config`)
	toolFields = strings.Fields(`type name description input_schema cache_control strict defer_loading allowed_callers
		input_examples eager_input_streaming`)
)

type checker struct {
	*codec.Checker
	strict bool
	// beta says that the request opts in to fields beyond those that are listed here.
	beta bool
	// interleaved is the beta under which a thinking budget spans a whole turn, and may exceed max_tokens.
	interleaved bool
	// generation is the model's, in tenths: 46 for Claude 4.6. It is zero for a model that is not known to be Claude.
	generation int
	// skipped is how many of the wire's messages went into the system prompt.
	skipped int
}

func (provider API) Check(request *llm.Request, ledger *llm.Ledger) []llm.Objection {
	c := checker{Checker: codec.NewChecker(provider, request, ledger)}
	header := c.Request.Origin.Header
	version := header.Get("Anthropic-Version")
	c.strict = version >= strictVersion
	c.generation = ClaudeGeneration(c.Request.Model)
	c.skipped = c.Body.Get("messages").Len() - len(c.Request.Messages)
	// A recording may have been stripped of all its headers.
	c.beta = header.Get("Anthropic-Beta") != "" || len(header) == 0
	c.interleaved = len(header) == 0 || strings.Contains(strings.Join(header.Values("Anthropic-Beta"), ","), "interleaved-thinking")
	if version == "" && len(header) > 0 {
		c.Object(llm.RequiredFields, "anthropic-version: header is required")
	}
	c.checkVersion(version)
	c.checkFields()
	c.checkModelSettings()
	c.checkTools()
	c.checkStrictTools()
	c.checkToolChoice()
	c.checkMessages()
	c.checkPairing()
	c.checkThinking()
	c.checkPrefill()
	c.checkCacheMarks()
	c.checkCompaction()
	return c.FirmFirst()
}

// checkVersion lets in a date after the newest known version, and the versions of the clouds.
func (c checker) checkVersion(version string) {
	_, notDate := time.Parse(time.DateOnly, version)
	if version != "" && !slices.Contains(earlierVersions, version) && (notDate != nil || version < strictVersion) {
		c.Object(llm.FieldsSupported, "anthropic-version: %q is not a valid version", version)
	}
}

func (c checker) checkFields() {
	for _, field := range []string{"model", "max_tokens", "messages"} {
		if !c.Body.Get(field).Given() {
			c.Object(llm.RequiredFields, "%s: Field required", field)
		}
	}
	if v := c.Body.Get("max_tokens"); !v.IsNumber() {
		c.Object(llm.RequiredFields, "max_tokens: Input should be a valid integer")
	}
	if c.Request.Model == "" {
		c.Object(llm.RequiredFields, "model: String should have at least 1 character")
	}
	for name, value := range c.Body.Fields() {
		switch {
		case c.strict && value.Given() && (name == "temperature" || name == "top_p" || name == "top_k"):
			c.Object(llm.FieldsSupported, "%s: not supported in API version %s and later", name, strictVersion)
		case (name == "temperature" || name == "top_p") && (value.Float() < 0 || value.Float() > 1):
			c.Object(llm.FieldsSupported, "%s: range: 0..1", name)
		case !c.beta && !slices.Contains(knownFields, name):
			c.Object(llm.FieldsKnown, "%s: Extra inputs are not permitted", name)
		}
	}
}

func (c checker) checkTools() {
	list := c.Body.Get("tools")
	if list.Exists() && !list.Given() {
		c.Object(llm.ToolListPortable, "tools: Input should be a valid list")
	} else if list.Given() && !list.IsArray() {
		c.Object(llm.RequiredFields, "tools: Input should be a valid list")
	}
	names, loaded := make(map[string]bool, len(c.Request.Tools)), false
	for i, v := range list.Items() {
		tool := &c.Request.Tools[i]
		if names[tool.Name] && v.Get("name").Exists() {
			c.Object(llm.ToolNamesUnique, "tools: Tool names must be unique. %q is used twice.", tool.Name)
		}
		names[tool.Name], loaded = true, loaded || !tool.Deferred
		if tool.Deferred && tool.CacheMark {
			c.Object(llm.ToolSearchLegal, "tools.%d: Tools with defer_loading cannot use prompt caching.", i)
		}
		if tool.Kind == llm.Function {
			c.checkFunction(i, tool, v)
		}
	}
	if len(names) > 0 && !loaded {
		c.Object(llm.ToolSearchLegal, "All tools have defer_loading set. At least one tool must be non-deferred.")
	}
	for _, name := range c.undefinedReferences(names) {
		c.Object(llm.ToolSearchLegal, "Tool reference '%s' has no corresponding tool definition", name)
	}
}

// undefinedReferences returns nothing where tools may be defined elsewhere: by a block, a server or a thread.
func (c checker) undefinedReferences(defined map[string]bool) []string {
	var names []string
	elsewhere := c.Request.PreviousID != "" || codec.HasAny(c.Body, "mcp_servers")
	for _, message := range c.Request.Messages {
		for i := range message.Blocks {
			b := &message.Blocks[i]
			elsewhere = elsewhere || b.Kind == llm.Other && strings.Contains(b.Text, "tool_addition")
			for _, tool := range b.Tools {
				if !defined[tool.Name] {
					names = append(names, tool.Name)
				}
			}
		}
	}
	if elsewhere {
		return nil
	}
	return names
}

func (c checker) checkFunction(i int, tool *llm.Tool, v wire.Value) {
	if !codec.SpelledWith(tool.Name, "_-") || len(tool.Name) > maxName {
		c.Object(llm.ToolNameLegal, "tools.%d.custom.name: String should match pattern '^[a-zA-Z0-9_-]{1,128}$' (got %q)", i, tool.Name)
	}
	for field := range v.Fields() {
		if !c.beta && !slices.Contains(toolFields, field) {
			c.Object(llm.FieldsKnown, "tools.%d.custom.%s: Extra inputs are not permitted", i, field)
		}
	}
	schema := v.Get("input_schema")
	switch {
	case !schema.Given():
		c.Object(llm.SchemaRootObject, "tools.%d.custom.input_schema: Field required", i)
		return
	case schema.Type() != "object":
		c.Object(llm.SchemaRootObject, "tools.%d.custom.input_schema.type: Input should be 'object'", i)
		return
	case codec.HasAny(schema, "oneOf", "allOf", "anyOf"):
		c.Object(llm.SchemaRootObject, "tools.%d.custom.input_schema: input_schema does not support oneOf, allOf, or anyOf at the top level", i)
	}
	for key := range schema.Get("properties").Fields() {
		if !codec.SpelledWith(key, "_.-") || len(key) > maxPropertyNameLen {
			c.Object(llm.SchemaValid, "tools.%d.custom.input_schema.properties: Property keys should match pattern '^[a-zA-Z0-9_.-]{1,64}$' (got %q)", i, key)
		}
	}
	faults := codec.InspectSchema(schema, tool.Strict)
	if faults.Invalid != "" {
		c.Object(llm.SchemaValid, "tools.%d.custom.input_schema: JSON schema is invalid. It must match JSON Schema draft 2020-12 (see %q).", i, faults.Invalid)
	}
	if faults.Dangling != "" {
		c.Object(llm.SchemaPortable, "tools.%d.custom.input_schema: Reference %q does not resolve", i, faults.Dangling)
	}
	if faults.Open {
		c.Object(llm.SchemaPortable, "tools.%d.custom: For 'object' type, 'additionalProperties' must be explicitly set to false", i)
	}
}

// checkStrictTools holds the strict tools to the limits of the one grammar that is compiled for all that the model sees.
func (c checker) checkStrictTools() {
	var tools, optionals, unions int
	for i, tool := range c.Body.Get("tools").Items() {
		if !tool.Get("strict").True() || tool.Get("defer_loading").True() {
			continue
		}
		schema := tool.Get("input_schema")
		faults := codec.InspectSchema(schema, true)
		tools, optionals, unions = tools+1, optionals+faults.Optionals, unions+faults.Unions
		if codec.IsRecursive(schema) {
			c.Object(llm.SchemaValid, "tools.%d.custom: Circular reference detected in schema definitions. Recursive schemas are not supported.", i)
		}
	}
	switch {
	case tools > maxStrictTools:
		c.Object(llm.SchemaValid, "Too many strict tools (%d). The maximum number of strict tools supported is %d.", tools, maxStrictTools)
	case optionals > maxStrictOptionals:
		c.Object(llm.SchemaValid, "Schemas contains too many optional parameters (%d). Reduce the number of optional parameters in your tool schemas (limit: %d).", optionals, maxStrictOptionals)
	case unions > maxStrictUnions:
		c.Object(llm.SchemaValid, "Schemas contains too many parameters with union types (%d). Reduce their number (limit: %d).", unions, maxStrictUnions)
	}
}

func (c checker) checkToolChoice() {
	r := c.Request
	switch {
	case r.ToolChoice == "" || r.ToolChoice == "none" || r.PreviousID != "":
	case len(r.Tools) == 0:
		c.Object(llm.ToolChoiceLegal, "tool_choice may only be specified while providing tools")
	case r.ToolChoice != "auto" && c.Body.Get("thinking").Type() == "enabled":
		c.Object(llm.ToolChoiceLegal, "Thinking may not be enabled when tool_choice forces tool use.")
	case r.ForcesAbsentTool():
		c.Object(llm.ToolListPortable, "Tool '%s' not found in provided tools", r.ForcedTool)
	}
}

func (c checker) checkCacheMarks() {
	marks := countCacheMarks(c.Request.System)
	for i := range c.Request.Tools {
		if c.Request.Tools[i].CacheMark {
			marks++
		}
	}
	for _, message := range c.Request.Messages {
		marks += countCacheMarks(message.Blocks)
	}
	// The request's own mark goes on the last block, unless that has one.
	if spoken := llm.Spoken(c.Request.Messages); c.Request.AutoCache && len(spoken) > 0 && !spoken[len(spoken)-1].CacheMark {
		marks++
	}
	if marks > maxCacheMarks {
		c.Object(llm.CacheMarksLegal, "A maximum of %d blocks with cache_control may be provided. Found %d.", maxCacheMarks, marks)
	}
}

func countCacheMarks(blocks []llm.Block) (marks int) {
	for i := range blocks {
		if marks += countCacheMarks(blocks[i].Content); blocks[i].CacheMark {
			marks++
		}
	}
	return marks
}

func (c checker) checkCompaction() {
	if c.Body.Get("compaction").Given() && c.Body.Get("context_management").Given() {
		c.Object(llm.CompactionLegal, "compaction: cannot be combined with context_management")
	}
	for i, edit := range c.Body.Get("context_management").Get("edits").Items() {
		if trigger := edit.Get("trigger"); edit.Type() == compactEdit && trigger.Given() && trigger.Get("value").Int() < compactAtLeast {
			c.Object(llm.CompactionLegal, "context_management.edits.%d.%s.trigger.value: must be at least %d", i, compactEdit, compactAtLeast)
		}
	}
}
